//! Compiling content: each crate reads its own entries, and this joins them by name.

use std::collections::BTreeMap;

use populace_agent::{Loader, Mind};
use populace_core::{Name, Names, PlayDuration, Problems, SECOND, Source, hash_bytes};
use populace_meta::{Rules, SpawnerKind};
use populace_planner::tree::{Region, Subtrees, TreeId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::Parts;
use super::sections::{Sections, Value};
use super::society;
use super::travel::Travel;
use super::types::Types;

pub(super) type Reference = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClockEntry {
    day: Option<PlayDuration>,
}

/// Compiles `sources`. Each of `names` keeps its number.
pub(super) fn load(sources: &[Source], mut names: Names) -> Result<Parts, Problems> {
    let mut problems = Problems::default();
    let sections = &Sections::merge(sources, &mut problems);
    // After a syntax error a whole file is missing, and every name in it would be reported as unknown.
    let problems = &mut if sections.is_whole { problems } else { return Err(problems) };

    let clock = sections.read("clock", problems, |reader, _, value| reader.read::<ClockEntry>(value));
    let (mut rules, factions) = (society::load(sections, problems, &mut names), society::factions(sections, problems));
    let travel = Travel::load(sections, problems, &mut names);

    let mut loader = Loader::new(&rules, &mut names);
    load_vocabulary(sections, problems, &mut loader, &mut rules);
    let trees = load_trees(sections, problems, &mut loader);
    sections.read("options", problems, |reader, name, value| loader.option(reader, name, value));
    sections.read("goals", problems, |reader, name, value| loader.goal(reader, name, value));
    let actions = sections.read("actions", problems, |reader, name, value| loader.planned_action(reader, name, value));
    let mut types = Types { sections, routine: loader.routine(), loader, rules: &rules, travel, trees, actions };
    let (mut lifestyles, mut minds): (Vec<_>, Vec<_>) = types.load(problems).into_iter().unzip();
    let Types { mut loader, travel, .. } = types;
    std::mem::take(problems).or(())?;

    let mut all = minds.iter();
    sections.read("types", problems, |reader, _, value| {
        let mind = all.next()?;
        loader
            .ground(&mind.actions)
            .and_then(|()| loader.check_calls(mind))
            .map_or_else(|cause| reader.fail(value.span(), cause), Some)
    });
    let spawners = sections.read("spawners", problems, |reader, name, value| {
        let name = loader.names.intern(name);
        SpawnerKind::load(reader, loader.names, name, value, &lifestyles)
    });
    let mut goals = 0..;
    sections.read("goals", problems, |reader, _, value| {
        let refusal = "no action has an effect on anything that this goal wants, so it could never have a plan";
        loader.serves(goals.next()?).then_some(()).or_else(|| reader.fail(value.span(), refusal))
    });
    std::mem::take(problems).or(())?;
    let mut library =
        loader.finish(sections.fingerprint(|table| ["actions", "goals", "items", "objects"].contains(&table)));
    travel.finish(&mut rules);
    set_hostilities(&mut minds, &factions);
    for (lifestyle, mind) in lifestyles.iter_mut().zip(&minds) {
        let fights = |&(other, _): &(usize, &str)| {
            mind.faction.is_some_and(|own| factions[own][1].contains(&other) || factions[other][1].contains(&own))
        };
        lifestyle.foes =
            sections.names("factions").enumerate().filter(fights).map(|(_, name)| names.intern(name)).collect();
    }
    let of_types = lifestyles.iter().zip(0..).map(|(lifestyle, kind)| SpawnerKind::of_type(lifestyle.name, kind));
    rules.spawners = spawners.into_iter().flatten().chain(of_types).collect();
    (rules.lifestyles, library.minds) = (lifestyles, minds);
    let stances =
        rules.needs.iter().map(|need| library.action(need.action).map_or(Name::default(), |action| action.stance));
    library.need_stances = stances.collect();
    let day = clock.into_iter().find_map(|clock| clock?.day).map_or(24 * 60 * SECOND, |day| day.0);
    let fingerprint =
        names.texts().iter().fold(sections.fingerprint(|_| true), |hash, text| hash_bytes(text.as_bytes(), hash));
    Ok(Parts { names, day, rules, sources: sources.to_vec(), fingerprint, library })
}

/// Reads all that trees can name.
fn load_vocabulary<'i>(
    sections: &Sections<'i>,
    problems: &mut Problems,
    loader: &mut Loader<'_, 'i>,
    rules: &mut Rules,
) {
    sections.read("goals", problems, |reader, name, value| loader.declare_goal(reader, name, value));
    sections.read("stimuli", problems, |reader, name, value| loader.stimulus(reader, name, value));
    sections.read("facts", problems, |reader, name, value| loader.fact(reader, rules, name, value));
    sections.read("motives", problems, |reader, name, value| loader.motive(reader, rules, name, value));
    sections.read("facts", problems, |reader, name, value| loader.define_fact(reader, name, value));

    sections.read("items", problems, |reader, name, value| loader.item(reader, name, value));
    sections.read("objects", problems, |reader, name, value| loader.object(reader, name, value));
    sections.read("actions", problems, |reader, name, value| loader.action(reader, name, value));
    loader.library.tokens = plain(sections, "tokens", problems, loader.names);
    sections.read("position_queries", problems, |reader, name, value| {
        loader.position_query(reader, name, value, sections.names("position_queries"));
        Some(())
    });
    sections.read_in_order("position_queries", problems, |value| named_by(value, "otherwise"), |_, _, _| {});
    sections.read("volumes", problems, |reader, name, value| {
        loader.volume(reader, name, value, ["factions", "moods"].map(|table| sections.names(table)));
        Some(())
    });
    let mut numbers = 0..;
    sections.read("stimuli", problems, |reader, _, value| {
        numbers.next().map(|number| loader.define_stimulus(reader, number, value))
    });
    let labels = sections
        .read("options", problems, |_, _, value| Some(value.get_ref().get("label")?.get_ref().as_str()?.to_owned()));
    loader.labels = labels.into_iter().flatten().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
}

/// Reads each named tree with the defaults of its parameters, which finds its problems where they are written.
fn load_trees<'i>(
    sections: &Sections<'i>,
    problems: &mut Problems,
    loader: &mut Loader<'_, 'i>,
) -> BTreeMap<String, Option<TreeId>> {
    let mut trees = BTreeMap::new();
    sections.read("trees", problems, |_, name, value| loader.subtrees.0.insert(name.into(), Some(value.clone())));
    sections.read_in_order("trees", problems, Subtrees::named_in, |reader, name, value| {
        let tree = value
            .and_then(|value| Subtrees::root(reader, value, None))
            .and_then(|root| loader.tree(reader, Region::Type, &root));
        if tree.is_none() {
            loader.subtrees.0.insert(name.into(), None);
        }
        trees.insert(name.into(), tree);
    });
    trees
}

/// The entries of a table that refer to nothing else. One that has problems keeps its name, so that what refers to it is
/// not reported too.
fn plain<T: DeserializeOwned + Default>(
    sections: &Sections<'_>,
    table: &str,
    problems: &mut Problems,
    names: &mut Names,
) -> Vec<(Name, T)> {
    let entries = sections.read(table, problems, |reader, _, value| reader.read(value));
    sections.names(table).zip(entries).map(|(name, entry)| (names.intern(name), entry.unwrap_or_default())).collect()
}

/// The name that the `key` of `value` has, if it has one.
pub(super) fn named_by(value: &Value<'_>, key: &str) -> Vec<Reference> {
    value
        .get_ref()
        .get(key)
        .and_then(|name| Some(Spanned::new(name.span(), name.get_ref().as_str()?.into())))
        .into_iter()
        .collect()
}

/// Turns hostility between factions into hostility between types.
fn set_hostilities(minds: &mut [Mind], hostilities: &[[Vec<usize>; 2]]) {
    let factions: Vec<_> = minds.iter().map(|mind| mind.faction).collect();
    let hostile =
        |own: Option<usize>, other: Option<usize>| own.zip(other).is_some_and(|(a, b)| hostilities[a][0].contains(&b));
    for mind in minds {
        mind.hostile_to = factions.iter().map(|&other| hostile(mind.faction, other)).collect();
    }
}
