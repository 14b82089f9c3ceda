//! Compiling what the meta AI uses, but for types: factions, labels, needs, schedules, moods and interiors.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use populace_core::{Metres, Name, Names, Problems, Reader};
use populace_meta::{Behaviour, Mood, MoodEntry, Need, NeedEntry, Rules, Schedule};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::load::Reference;
use super::sections::{Sections, Value};

/// A condition can tell this many apart.
const MAX_MOODS: usize = 63;
/// The need of a group's members to keep up with their leader.
const KEEP_UP: &str = "keep_up";
/// The needs that any content has.
pub(super) const BUILT_IN_NEEDS: [&str; 1] = [KEEP_UP];

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "faction", deny_unknown_fields)]
pub(super) struct FactionEntry {
    /// The factions that its members take as targets.
    #[serde(default)]
    hostile_to: Vec<Reference>,
    /// The factions that they fight out of sight.
    #[serde(default)]
    fights_unseen: Vec<Reference>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "interior", deny_unknown_fields)]
pub(super) struct InteriorEntry {
    /// How many it takes (as a cell).
    cap: Option<NonZeroU32>,
    /// From how near a viewer sees in (8).
    seen_from: Option<Metres>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "label", deny_unknown_fields)]
pub(super) struct LabelEntry {}

/// For each faction, those that it takes as targets, and those that it fights out of sight.
pub(super) fn factions(sections: &Sections<'_>, problems: &mut Problems) -> Vec<[Vec<usize>; 2]> {
    let all = sections.read("factions", problems, |reader, _, value| {
        let FactionEntry {
            hostile_to,
            fights_unseen,
        } = reader.read(value)?;
        let [hostile, fought] = [hostile_to, fights_unseen]
            .map(|list| reader.find_all("faction", &list, sections.names("factions")));
        Some([hostile?, fought?])
    });
    all.into_iter().map(Option::unwrap_or_default).collect()
}

pub(super) fn whole<T: DeserializeOwned + Default>(
    sections: &Sections<'_>,
    table: &str,
    problems: &mut Problems,
) -> T {
    sections
        .read(table, problems, |reader, _, value| reader.read(value))
        .into_iter()
        .flatten()
        .next()
        .unwrap_or_default()
}

/// Reads all of that. An entry that has problems keeps its place and its name.
pub(super) fn load(sections: &Sections<'_>, problems: &mut Problems, names: &mut Names) -> Rules {
    let mut rules = Rules {
        presence: whole(sections, "presence", problems),
        detail: whole(sections, "detail", problems),
        density: whole(sections, "density", problems),
        groups: whole(sections, "groups", problems),
        items: sections
            .names("items")
            .map(|name| names.intern(name))
            .collect(),
        factions: sections
            .names("factions")
            .map(|name| names.intern(name))
            .collect(),
        ..Rules::default()
    };
    let labels = labels(sections, problems);
    rules.labels = labels.iter().map(|label| names.intern(label)).collect();
    let keep_up = sections.renamed.get("needs", KEEP_UP);
    sections.read("needs", problems, |reader, name, value| {
        let need = reader.read::<NeedEntry>(value).and_then(|need| {
            let of_pauses = need.pauses.iter().map(|pause| &pause.action);
            for action in of_pauses.chain([&need.action]) {
                reader.find_all("action", action.as_slice(), sections.names("actions"));
            }
            reader.find_all(
                "label",
                need.target.as_slice(),
                labels.iter().map(String::as_str),
            );
            reader.find_all("stimulus", &need.on, sections.names("stimuli"));
            need.compile(reader, names, name, value.span())
        });
        rules.needs.push(need.unwrap_or_else(|| Need {
            name: names.intern(name),
            behaviour: Behaviour::Flee,
            on: vec![Name::default()],
            ..Need::default()
        }));
        (name == keep_up).then(|| {
            reader.fail::<()>(
                value.span(),
                format!("`{KEEP_UP}` is built in; choose another name"),
            )
        })
    });
    rules.needs.push(Need {
        name: names.intern(keep_up),
        behaviour: Behaviour::Follow,
        distance: rules.groups.distance.0,
        ..Need::default()
    });
    let schedules = sections.read("schedules", problems, |reader, name, value| {
        Schedule::load(reader, names.intern(name), value, sections.names("needs"))
    });
    rules.schedules = schedules
        .into_iter()
        .map(Option::unwrap_or_default)
        .collect();
    sections.read("moods", problems, |reader, name, value| {
        let plain = Mood {
            name: names.intern(name),
            needs: Vec::new(),
            options: Vec::new(),
            joins: None,
            factions: None,
        };
        if name == "none" || rules.moods.len() == MAX_MOODS {
            return reader.fail(
                value.span(),
                format!("there can be {MAX_MOODS} moods, of which none is called `none`"),
            );
        }
        rules
            .moods
            .push(mood(reader, sections, names, plain.name, value).unwrap_or(plain));
        Some(())
    });
    sections.read("interiors", problems, |reader, name, value| {
        let InteriorEntry { cap, seen_from } = reader.read(value)?;
        rules.interiors.push((
            names.intern(name),
            cap.map(NonZeroU32::get),
            seen_from.map_or(8.0, |metres| metres.0),
        ));
        Some(())
    });
    rules
}

/// The labels that are declared, and those that types and needs give.
fn labels(sections: &Sections<'_>, problems: &mut Problems) -> BTreeSet<String> {
    sections.read("labels", problems, |reader, _, value| {
        reader.read::<LabelEntry>(value)
    });
    let mut all: BTreeSet<_> = sections.names("labels").map(str::to_owned).collect();
    for table in ["types", "modifiers", "needs"] {
        sections.read(table, problems, |_, _, value| {
            let list = value.get_ref().get("labels")?.get_ref().as_array()?;
            all.extend(
                list.iter()
                    .filter_map(|label| label.get_ref().as_str())
                    .filter(|&label| label != "...")
                    .map(str::to_owned),
            );
            Some(())
        });
    }
    all
}

fn mood(
    reader: &mut Reader<'_>,
    sections: &Sections<'_>,
    names: &mut Names,
    name: Name,
    value: &Value<'_>,
) -> Option<Mood> {
    let MoodEntry {
        needs,
        options,
        joins,
        share,
        factions,
    } = reader.read(value)?;
    let [needs, joins] = [&needs[..], joins.as_slice()]
        .map(|list| reader.find_all("need", list, sections.names("needs")));
    let mut interned = |what, table, list: &[Reference]| {
        reader.find_all(what, list, sections.names(table)).map(|_| {
            list.iter()
                .map(|name| names.intern(name.get_ref()))
                .collect()
        })
    };
    let options = interned("option", "options", &options);
    let factions = factions.map(|list| interned("faction", "factions", &list));
    let joins = joins?
        .pop()
        .map(|need| (need, share.map_or(1.0, |share| share.0)));
    Some(Mood {
        name,
        needs: needs?,
        options: options?,
        joins,
        factions: factions.map_or(Some(None), |list| list.map(Some))?,
    })
}
