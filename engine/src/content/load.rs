//! Compiling content: each crate reads its own entries, and this joins them by name.

use populace_agent::{FACTS, Library, Mind, TaskKind};
use populace_core::{Name, Names, PlayDuration, Problems, Reader, SECOND, Source, Within};
use populace_meta::{Lifestyle, MAX_NEEDS, NeedEntry, Rules};
use populace_planner::Tree;
use populace_tactics::Sight;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::Parts;
use super::sections::{Sections, Value};

type Reference = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClockEntry {
    day: Option<PlayDuration>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FactionEntry {
    #[serde(default)]
    hostile_to: Vec<Reference>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypeEntry {
    faction: Option<Reference>,
    #[serde(default)]
    needs: Vec<Reference>,
    tree: Option<Reference>,
    sight: Option<Sight>,
    walk_speed: Option<Within<0, 200>>,
    run_speed: Option<Within<0, 200>>,
    eye_height: Option<Within<0, 100>>,
    think_frames: Option<std::num::NonZeroU8>,
}

pub(super) fn load(sources: &[Source]) -> Result<Parts, Problems> {
    let (mut problems, mut names) = (Problems::default(), Names::default());
    let sections = Sections::merge(sources, &mut problems);
    // After a syntax error a whole file is missing, and every name in it would be reported as unknown.
    let problems = &mut problems.or(Problems::default())?;

    let clock = sections.read("clock", problems, |reader, _, value| reader.read::<ClockEntry>(value));
    let presence = sections.read("presence", problems, |reader, _, value| reader.read(value));
    let mut library = Library {
        actions: plain(&sections, "actions", problems, &mut names),
        tokens: plain(&sections, "tokens", problems, &mut names),
        queries: plain(&sections, "position_queries", problems, &mut names),
        ..Library::default()
    };
    let hostilities = sections.read("factions", problems, |reader, _, value| {
        let faction: FactionEntry = reader.read(value)?;
        find_all(reader, "faction", &faction.hostile_to, sections.names("factions"))
    });
    let needs = sections.read("needs", problems, |reader, name, value| {
        let need: NeedEntry = reader.read(value)?;
        find_all(reader, "action", need.action.as_slice(), sections.names("actions"));
        need.compile(reader, &mut names, name)
    });
    let trees = sections.read("trees", problems, |reader, _, value| {
        Tree::load(reader, value, &FACTS, &mut |reader, task, value| library.load_task(reader, &mut names, task, value))
    });
    let types =
        sections.read("types", problems, |reader, name, value| load_type(reader, &sections, names.intern(name), value));
    std::mem::take(problems).or(())?;

    let routine = Tree::of_task(library.add_task(&mut names, TaskKind::Routine));
    library.trees = trees.into_iter().flatten().chain([routine]).collect();
    let hostilities: Vec<Vec<usize>> = hostilities.into_iter().flatten().collect();
    let (factions, (lifestyles, minds)): (Vec<_>, (Vec<_>, Vec<_>)) = types.into_iter().flatten().unzip();
    library.minds = minds;
    set_hostilities(&mut library.minds, &factions, &hostilities);
    let presence = presence.into_iter().flatten().next().unwrap_or_default();
    let day = clock.into_iter().find_map(|clock| clock?.day).map_or(24 * 60 * SECOND, |day| day.0);
    Ok(Parts {
        names,
        day,
        rules: Rules { presence, needs: needs.into_iter().flatten().collect(), lifestyles },
        library,
    })
}

/// The entries of a table that refer to nothing else. One that has problems keeps its name, so that what refers to it
/// is not reported too.
fn plain<T: DeserializeOwned + Default>(
    sections: &Sections<'_>,
    table: &str,
    problems: &mut Problems,
    names: &mut Names,
) -> Vec<(Name, T)> {
    let entries = sections.read(table, problems, |reader, _, value| reader.read(value));
    sections.names(table).zip(entries).map(|(name, entry)| (names.intern(name), entry.unwrap_or_default())).collect()
}

/// The places of all `references`, each of which is checked.
fn find_all<'a>(
    reader: &mut Reader<'_>,
    what: &str,
    references: &[Reference],
    known: impl Iterator<Item = &'a str> + Clone,
) -> Option<Vec<usize>> {
    let places: Vec<_> = references.iter().map(|reference| reader.find(what, reference, known.clone())).collect();
    places.into_iter().collect()
}

/// A type's faction, and what the meta AI and real NPCs know of it.
fn load_type(
    reader: &mut Reader<'_>,
    sections: &Sections<'_>,
    name: Name,
    value: &Value<'_>,
) -> Option<(Option<usize>, (Lifestyle, Mind))> {
    let entry: TypeEntry = reader.read(value)?;
    let faction = find_all(reader, "faction", entry.faction.as_slice(), sections.names("factions"));
    let tree = find_all(reader, "tree", entry.tree.as_slice(), sections.names("trees"));
    let needs = find_all(reader, "need", &entry.needs, sections.names("needs"))?;
    if let Some(extra) = entry.needs.get(MAX_NEEDS) {
        return reader.fail(extra.span(), format!("a type has at most {MAX_NEEDS} needs"));
    } else if let Some(nth) = (0..needs.len()).find(|&nth| needs[..nth].contains(&needs[nth])) {
        return reader.fail(entry.needs[nth].span(), "this need is listed twice");
    }
    let mind = Mind {
        name,
        // The tree that only runs the routine comes after all of the content's.
        tree: tree?.pop().unwrap_or(sections.names("trees").count()),
        think_frames: entry.think_frames.map_or(4, |frames| frames.get().into()),
        run_speed: entry.run_speed.map_or(4.5, |speed| speed.0),
        eye_height: entry.eye_height.map_or(1.6, |height| height.0),
        sight: entry.sight.map(|sight| (sight.cone(), sight.memory.0)),
        hostile_to: Vec::new(),
        is_target: false,
    };
    Some((faction?.pop(), (Lifestyle { walk_speed: entry.walk_speed.map_or(1.4, |speed| speed.0), needs }, mind)))
}

/// Turns hostility between factions into hostility between types.
fn set_hostilities(minds: &mut [Mind], factions: &[Option<usize>], hostilities: &[Vec<usize>]) {
    let hostile =
        |own: Option<usize>, other: Option<usize>| own.zip(other).is_some_and(|(a, b)| hostilities[a].contains(&b));
    for (mind, &faction) in minds.iter_mut().zip(factions) {
        mind.hostile_to = factions.iter().map(|&other| hostile(faction, other)).collect();
        mind.is_target = factions.iter().any(|&other| hostile(other, faction));
    }
}
