//! Reading position queries and kinds of volume.

use populace_core::{Reader, Spanned, Value};

use super::Loader;
use crate::tactical::positions::Preset;
use crate::tactical::volume::VolumeKind;

/// Reads a position query, which may name one of `all` to fall back on. One that has problems keeps its name.
pub fn read_position_query<'k>(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
    all: impl Iterator<Item = &'k str> + Clone,
) {
    let query = reader.read(value).unwrap_or_default();
    let otherwise = find_named(reader, value, "otherwise", "position query", all);
    loader.definitions.queries.push(Preset {
        name: loader.names.intern(name),
        query,
        otherwise,
    });
}

/// Reads a kind of volume, which may name some of the `factions` and one of the `moods`.
pub fn read_volume<'k>(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
    factions: impl Iterator<Item = &'k str> + Clone,
    moods: impl Iterator<Item = &'k str> + Clone,
) {
    let rules = reader.read(value).unwrap_or_default();
    let mood = find_named(reader, value, "mood", "mood", moods);
    let sides = value
        .get_ref()
        .get("factions")
        .and_then(|names| reader.read::<Vec<Spanned<String>>>(names));
    let mut side = |name: &Spanned<String>| {
        reader
            .find("faction", name, factions.clone())
            .map(|_| loader.names.intern(name.get_ref()))
    };
    let sides = sides.map(|sides| sides.iter().filter_map(&mut side).collect());
    let labels = value
        .get_ref()
        .get("labels")
        .and_then(|names| reader.read::<Vec<String>>(names));
    let labels = labels.map(|labels| {
        labels
            .iter()
            .map(|label| loader.names.intern(label))
            .collect()
    });
    loader.definitions.volumes.push(VolumeKind {
        name: loader.names.intern(name),
        rules,
        sides,
        labels,
        mood,
    });
}

/// The place among `known` of the `what` that `key` names, if `table` has that key.
fn find_named<'k>(
    reader: &mut Reader<'_>,
    table: &Value<'_>,
    key: &str,
    what: &str,
    known: impl Iterator<Item = &'k str> + Clone,
) -> Option<usize> {
    let name = reader.read(table.get_ref().get(key)?)?;
    reader.find(what, &name, known)
}
