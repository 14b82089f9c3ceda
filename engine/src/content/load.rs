//! Compiling content: each crate reads its own entries, and this joins them by name.

use std::collections::BTreeMap;

use populace_agent::{ActionEntry, Catalogue, Library, Mind, TaskKind};
use populace_core::{FactType, Name, Names, PlayDuration, Problems, Reader, SECOND, Source, Within};
use populace_meta::{Declared, Inventory, Lifestyle, MAX_NEEDS, NeedEntry, Rules};
use populace_planner::Tree;
use populace_tactics::Sight;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::Parts;
use super::sections::{Sections, Value};
use super::travel::Travel;

pub(super) type Reference = Spanned<String>;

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
    profile: Option<Reference>,
    sight: Option<Sight>,
    walk_speed: Option<Within<0, 200>>,
    run_speed: Option<Within<0, 200>>,
    eye_height: Option<Within<0, 100>>,
    radius: Option<Within<0, 50>>,
    gives_way: Option<bool>,
    patience: Option<PlayDuration>,
    think_frames: Option<std::num::NonZeroU8>,
    health: Option<Within<0, 1_000_000_000>>,
    #[serde(default)]
    inventory: BTreeMap<Reference, Spanned<Within<0, 16_777_216>>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ItemEntry {}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Owner {
    #[default]
    Object,
    World,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FactEntry {
    default: Spanned<toml::Value>,
    #[serde(default)]
    of: Owner,
}

pub(super) fn load(sources: &[Source]) -> Result<Parts, Problems> {
    let (mut problems, mut names) = (Problems::default(), Names::default());
    let sections = Sections::merge(sources, &mut problems);
    // After a syntax error a whole file is missing, and every name in it would be reported as unknown.
    let problems = &mut problems.or(Problems::default())?;

    let clock = sections.read("clock", problems, |reader, _, value| reader.read::<ClockEntry>(value));
    let presence = sections.read("presence", problems, |reader, _, value| reader.read(value));
    let mut rules = Rules { presence: presence.into_iter().flatten().next().unwrap_or_default(), ..Rules::default() };
    rules.items =
        plain(&sections, "items", problems, &mut names).into_iter().map(|(name, ItemEntry {})| name).collect();
    sections
        .read("facts", problems, |reader, name, value| load_fact(reader, &mut rules, names.intern(name), name, value));
    let actions = sections
        .read("actions", problems, |reader, _, value| reader.read::<ActionEntry>(value)?.compile(reader, &mut names));
    let mut library = Library {
        facts: Catalogue::new(&rules, &mut names),
        actions: named(&sections, "actions", actions, &mut names),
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
    let facts: Vec<_> = library.facts.texts(&names).into_iter().map(|(text, kind)| (text.to_owned(), kind)).collect();
    let facts: Vec<_> = facts.iter().map(|(text, kind)| (text.as_str(), *kind)).collect();
    let trees = sections.read("trees", problems, |reader, _, value| {
        Tree::load(reader, value, &facts, &mut |reader, task, value| library.load_task(reader, &mut names, task, value))
    });
    let mut travel = Travel::load(&sections, problems, &mut names);
    let types = sections.read("types", problems, |reader, name, value| {
        load_type(reader, &sections, &mut travel, names.intern(name), value)
    });
    std::mem::take(problems).or(())?;
    travel.finish(&mut rules);

    let routine = Tree::of_task(library.add_task(&mut names, TaskKind::Routine));
    library.trees = trees.into_iter().flatten().chain([routine]).collect();
    let hostilities: Vec<Vec<usize>> = hostilities.into_iter().flatten().collect();
    let (factions, (lifestyles, minds)): (Vec<_>, (Vec<_>, Vec<_>)) = types.into_iter().flatten().unzip();
    library.minds = minds;
    set_hostilities(&mut library.minds, &factions, &hostilities);
    (rules.needs, rules.lifestyles) = (needs.into_iter().flatten().collect(), lifestyles);
    library.need_stances = rules
        .needs
        .iter()
        .map(|need| library.action(need.action).map_or(Name::default(), |action| action.stance))
        .collect();
    let day = clock.into_iter().find_map(|clock| clock?.day).map_or(24 * 60 * SECOND, |day| day.0);
    Ok(Parts { names, day, rules, sources: sources.to_vec(), fingerprint: sections.fingerprint(), library })
}

/// The entries of a table that refer to nothing else.
fn plain<T: DeserializeOwned + Default>(
    sections: &Sections<'_>,
    table: &str,
    problems: &mut Problems,
    names: &mut Names,
) -> Vec<(Name, T)> {
    named(sections, table, sections.read(table, problems, |reader, _, value| reader.read(value)), names)
}

/// Gives the `entries` of a table their names. One that has problems keeps its name, so that what refers to it is not
/// reported too.
fn named<T: Default>(
    sections: &Sections<'_>,
    table: &str,
    entries: Vec<Option<T>>,
    names: &mut Names,
) -> Vec<(Name, T)> {
    sections.names(table).zip(entries).map(|(name, entry)| (names.intern(name), entry.unwrap_or_default())).collect()
}

/// The places of all `references`, each of which is checked.
pub(super) fn find_all<'a>(
    reader: &mut Reader<'_>,
    what: &str,
    references: &[Reference],
    known: impl Iterator<Item = &'a str> + Clone,
) -> Option<Vec<usize>> {
    let places: Vec<_> = references.iter().map(|reference| reader.find(what, reference, known.clone())).collect();
    places.into_iter().collect()
}

fn load_fact(reader: &mut Reader<'_>, rules: &mut Rules, name: Name, text: &str, value: &Value<'_>) -> Option<()> {
    let entry: FactEntry = reader.read(value)?;
    let (kind, default) = match *entry.default.get_ref() {
        _ if Catalogue::reserves(text) => {
            return reader.fail(value.span(), format!("`{text}` is built in; choose another name"));
        }
        _ if !is_word(text) => {
            return reader.fail(value.span(), "a fact's name can have only letters, digits, `_`, `-` and `.`");
        }
        toml::Value::Boolean(flag) => (FactType::Flag, flag.into()),
        toml::Value::Integer(number) => (FactType::Number, number as f32),
        toml::Value::Float(number) if (number as f32).is_finite() => (FactType::Number, number as f32),
        _ => return reader.fail(entry.default.span(), "expected true, false or a finite number"),
    };
    let facts = if entry.of == Owner::World { &mut rules.world_facts } else { &mut rules.own_facts };
    facts.push(Declared { name, kind, default });
    Some(())
}

/// Whether a condition can name `text`.
fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// A type's faction, and what the meta AI and real NPCs know of it.
fn load_type(
    reader: &mut Reader<'_>,
    sections: &Sections<'_>,
    travel: &mut Travel,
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
    let mut inventory = Inventory::default();
    for (item, count) in &entry.inventory {
        let place = reader.find("item", item, sections.names("items"))?;
        if count.get_ref().0.fract() != 0.0 {
            return reader.fail(count.span(), "expected a whole number");
        }
        if let Err(fault) = inventory.set(place as u16, count.get_ref().0 as u32) {
            return reader.fail(item.span(), fault.to_string());
        }
    }
    let (walk_speed, health) =
        (entry.walk_speed.map_or(1.4, |speed| speed.0), entry.health.map_or(100.0, |health| health.0));
    let mind = Mind {
        // The tree that only runs the routine comes after all of the content's.
        tree: tree?.pop().unwrap_or(sections.names("trees").count()),
        think_frames: entry.think_frames.map_or(4, |frames| frames.get().into()),

        eye_height: entry.eye_height.map_or(1.6, |height| height.0),
        radius: entry.radius.map_or(0.3, |radius| radius.0),
        gives_way: entry.gives_way.unwrap_or(true),
        patience: entry.patience.map_or(3 * SECOND / 2, |patience| patience.0.max(SECOND / 10)),
        sight: entry.sight.map(|sight| (sight.cone(), sight.memory.0)),
        hostile_to: Vec::new(),
        is_target: false,
    };
    let (faction, profile, run_speed) = (
        faction?.pop(),
        travel.profile(reader, sections, entry.profile.as_ref())?,
        entry.run_speed.map_or(4.5, |speed| speed.0),
    );
    Some((
        faction,
        (
            Lifestyle {
                name,
                walk_speed,
                run_speed,
                profile,
                passes: travel.passes(faction),
                needs,
                health,
                inventory,
            },
            mind,
        ),
    ))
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
