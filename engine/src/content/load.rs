//! Compiling content: each crate reads its own entries, and this joins them by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use populace_agent::load::{calls, facts, goals, options, plans, squads, stimuli, tactical};
use populace_agent::{AgentDefinitions, AgentType, Layer, Loader, Token};
use populace_core::{
    Name, Names, PlayDuration, Problems, SECOND, Source, Spanned, Time, hash_bytes,
};
use populace_meta::{ObjectType, Rules, SpawnerKind};
use populace_planner::tree::{Region, Subtrees, TreeId};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::sections::{Sections, Value};
use super::travel::Travel;
use super::types::Types;
use super::{Parts, society, variants};

/// The most objects that all kinds of spawner stand for together.
const MAX_MEMBERS: usize = 1 << 20;

pub(super) type Reference = Spanned<String>;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "clock", deny_unknown_fields)]
pub(super) struct ClockEntry {
    /// How long a day lasts (24 min).
    day: Option<PlayDuration>,
}

/// Compiles `sources`. Each of `names` keeps its number.
pub(super) fn load(
    sources: &[Source],
    first_names: &str,
    names: Names,
) -> Result<Arc<Parts>, Problems> {
    let mut problems = Problems::default();
    let sections = Sections::merge(sources, first_names, &mut problems);
    compile(sources, &sections, problems, names)
}

/// Compiles the merged `sections` of `sources`, in which some `problems` may have been found.
pub(super) fn compile(
    sources: &[Source],
    sections: &Sections<'_>,
    problems: Problems,
    mut names: Names,
) -> Result<Arc<Parts>, Problems> {
    let texts = &bumpalo::Bump::new();
    // After a syntax error a whole file is missing, and every name in it would be reported as unknown.
    let problems = &mut if sections.is_whole {
        problems
    } else {
        return Err(problems);
    };

    let clock = sections.read("clock", problems, |reader, _, value| {
        let entry = Some(reader.read::<ClockEntry>(value)?)
            .filter(|it| it.day.is_none_or(|day| day.0 >= SECOND));
        entry.or_else(|| reader.fail(value.span(), "a day lasts at least a second"))
    });
    let mut rules = society::load(sections, problems, &mut names);
    let factions = society::factions(sections, problems);
    let travel = Travel::load(sections, problems, &mut names);

    let mut loader = Loader::new(&rules, &mut names, sections.renamed.clone());
    load_vocabulary(sections, problems, &mut loader, &mut rules);
    let trees = load_trees(sections, problems, &mut loader);
    sections.read("options", problems, |reader, name, value| {
        options::read_option(&mut loader, reader, name, value)
    });
    sections.read("goals", problems, |reader, name, value| {
        goals::read_goal(&mut loader, reader, name, value)
    });
    let actions = sections.read("actions", problems, |reader, name, value| {
        plans::read_planned_action(&mut loader, reader, name, value)
    });
    let routine = loader.routine();
    let own_trees = BTreeMap::new();
    let mut types = Types {
        sections,
        routine,
        own_trees,
        loader,
        rules: &rules,
        travel,
        trees,
        actions,
    };
    let valid = variants::load(&mut types, texts, problems);
    std::mem::take(problems).or(())?;
    let linked = link(types, valid, problems)?;
    let day = clock
        .into_iter()
        .find_map(|clock| clock?.day)
        .map_or(24 * 60 * SECOND, |day| day.0);
    Ok(assemble(
        sources, sections, linked, &factions, day, rules, names,
    ))
}

/// The entries of content, once all that they say of each other has been checked.
struct Linked {
    definitions: AgentDefinitions,
    travel: Travel,
    object_types: Vec<ObjectType>,
    agent_types: Vec<AgentType>,
    spawners: Vec<SpawnerKind>,
}

/// Checks and reads what depends on the compiled types.
///
/// It is never inlined, so that its large values do not lie on the stack while trees are read.
#[inline(never)]
fn link<'i>(
    types: Types<'_, 'i>,
    valid: BTreeMap<String, variants::ValidType<'i>>,
    problems: &mut Problems,
) -> Result<Box<Linked>, Problems> {
    let Types {
        sections,
        mut loader,
        travel,
        ..
    } = types;
    for table in ["types", "variants"] {
        sections.read(table, problems, |reader, name, value| {
            let is_its =
                |(_, (own, it)): &(usize, (&String, &variants::ValidType<'_>))| match &it.family {
                    Some(family) => table == "variants" && family == name,
                    None => table == "types" && *own == name,
                };
            let mut agent_types = valid
                .iter()
                .enumerate()
                .filter(is_its)
                .map(|(kind, (_, it))| (kind, &it.compiled.1));
            let checked = agent_types.try_for_each(|(kind, agent_type)| {
                goals::ground(&mut loader, kind, &agent_type.actions).and_then(|()| {
                    calls::check_calls(&loader.definitions, loader.names, agent_type)
                })
            });
            checked.map_or_else(|cause| reader.fail(value.span(), cause), Some)
        });
    }
    let (object_types, agent_types): (Vec<_>, Vec<_>) =
        valid.into_values().map(|it| it.compiled).unzip();
    let mut members = 0;
    let spawners = sections.read("spawners", problems, |reader, name, value| {
        let name = loader.names.intern(name);
        let kind = (members <= MAX_MEMBERS)
            .then(|| SpawnerKind::load(reader, loader.names, name, value, &object_types))??;
        members += kind.size();
        let limit =
            || format!("the limit is {MAX_MEMBERS} members, of all kinds of spawner together");
        if members > MAX_MEMBERS {
            reader.fail(value.span(), limit())
        } else {
            Some(kind)
        }
    });
    sections.read("volumes", problems, |reader, _, value| {
        let given: Vec<Reference> = reader.read(value.get_ref().get("labels")?)?;
        let known = agent_types.iter().flat_map(|agent_type| &agent_type.labels);
        reader.find_all(
            "label of a type",
            &given,
            known.map(|&label| loader.names.text(label)),
        )
    });
    let mut goals = 0..;
    sections.read("goals", problems, |reader, _, value| {
        let refusal = "no action has an effect on anything that this goal wants, so it could never have a plan";
        goals::is_served(&loader.definitions, goals.next()?).then_some(()).or_else(|| reader.fail(value.span(), refusal))
    });
    std::mem::take(problems).or(())?;
    let definitions = loader.finish(
        sections.fingerprint(|table| ["actions", "goals", "items", "statics"].contains(&table)),
    );
    let spawners = spawners.into_iter().flatten().collect();
    Ok(Box::new(Linked {
        definitions,
        travel,
        object_types,
        agent_types,
        spawners,
    }))
}

/// Gives each crate its tables. It is never inlined, for the same reason as [`link`].
#[inline(never)]
fn assemble(
    sources: &[Source],
    sections: &Sections<'_>,
    linked: Box<Linked>,
    factions: &[[Vec<usize>; 2]],
    day: Time,
    mut rules: Rules,
    mut names: Names,
) -> Arc<Parts> {
    let Linked {
        mut definitions,
        travel,
        mut object_types,
        agent_types,
        spawners,
    } = *linked;
    travel.finish(&mut rules);
    rules.hostilities = factions
        .iter()
        .flat_map(|own| (0..factions.len()).map(|other| own[0].contains(&other)))
        .collect();
    for (object_type, agent_type) in object_types.iter_mut().zip(&agent_types) {
        let fights = |&(other, _): &(usize, &str)| {
            agent_type.faction.is_some_and(|own| {
                factions[own][1].contains(&other) || factions[other][1].contains(&own)
            })
        };
        object_type.foes = sections
            .names("factions")
            .enumerate()
            .filter(fights)
            .map(|(_, name)| names.intern(name))
            .collect();
    }
    let of_types = object_types
        .iter()
        .zip(0..)
        .map(|(object_type, kind)| SpawnerKind::of_type(object_type.name, kind));
    rules.spawners = spawners.into_iter().chain(of_types).collect();
    rules.object_types = object_types;
    definitions.set_agent_types(agent_types);
    for (kind, object_type) in (0..).zip(&mut rules.object_types) {
        object_type.hard_zones = populace_agent::tactical::volume::hard_zones(&definitions, kind);
    }
    let stances = rules.needs.iter().map(|need| {
        definitions
            .action(need.action)
            .map_or(Name::default(), |action| action.stance)
    });
    definitions.need_stances = stances.collect();
    let fingerprint = names
        .texts()
        .iter()
        .fold(sections.fingerprint(|_| true), |hash, text| {
            hash_bytes(text.as_bytes(), hash)
        });
    Arc::new(Parts {
        names,
        day,
        rules,
        sources: sources.to_vec(),
        fingerprint,
        definitions,
    })
}

/// Reads all that trees can name.
fn load_vocabulary<'i>(
    sections: &Sections<'i>,
    problems: &mut Problems,
    loader: &mut Loader<'_, 'i>,
    rules: &mut Rules,
) {
    let layers = [("orders", Layer::Order), ("objectives", Layer::Objective)];
    layers.into_iter().for_each(|(table, layer)| {
        squads::declare_words(loader, Some(layer), sections.names(table))
    });
    squads::declare_words(loader, None, sections.names("roles"));
    sections.read("subjects", problems, |reader, name, value| {
        squads::declare_subject(loader, reader, name, value)
    });
    sections.read("goals", problems, |reader, name, value| {
        goals::declare_goal(loader, reader, name, value)
    });
    sections.read("stimuli", problems, |reader, name, value| {
        stimuli::declare_stimulus(loader, reader, name, value)
    });
    sections.read("facts", problems, |reader, name, value| {
        facts::declare_fact(loader, reader, rules, name, value)
    });
    sections.read("motives", problems, |reader, name, value| {
        facts::declare_motive(loader, reader, rules, name, value)
    });
    sections.read("facts", problems, |reader, name, value| {
        facts::define_fact(loader, reader, name, value)
    });

    let mut numbers = 0..;
    sections.read("subjects", problems, |reader, _, value| {
        numbers
            .next()
            .map(|number| squads::define_subject(loader, reader, number, value))
    });
    sections.read("roles", problems, |reader, name, value| {
        squads::read_role(loader, reader, name, value)
    });
    for (table, layer) in layers {
        sections.read(table, problems, |reader, name, value| {
            squads::read_directive(loader, reader, layer, name, value)
        });
    }
    loader.definitions.disturbances = society::whole(sections, "disturbances", problems);
    loader.definitions.barks = plain(sections, "barks", problems, loader.names);

    sections.read("items", problems, |reader, name, value| {
        plans::read_item(loader, reader, name, value)
    });
    sections.read("statics", problems, |reader, name, value| {
        plans::read_object(loader, reader, name, value)
    });
    sections.read("actions", problems, |reader, name, value| {
        plans::read_action(loader, reader, name, value)
    });
    let tokens = sections.read("tokens", problems, |reader, name, value| {
        Some(Token::load(reader, loader.names.intern(name), value))
    });
    loader.definitions.tokens = tokens.into_iter().flatten().collect();
    sections.read("position_queries", problems, |reader, name, value| {
        tactical::read_position_query(
            loader,
            reader,
            name,
            value,
            sections.names("position_queries"),
        );
        Some(())
    });
    sections.read_in_order(
        "position_queries",
        problems,
        |value| named_by(value, "otherwise"),
        |_, _, _| {},
    );
    sections.read("volumes", problems, |reader, name, value| {
        tactical::read_volume(
            loader,
            reader,
            name,
            value,
            sections.names("factions"),
            sections.names("moods"),
        );
        Some(())
    });
    let mut numbers = 0..;
    sections.read("stimuli", problems, |reader, _, value| {
        numbers
            .next()
            .map(|number| stimuli::define_stimulus(loader, reader, number, value))
    });
    let labels = sections.read("options", problems, |_, _, value| {
        Some(value.get_ref().get("label")?.get_ref().as_str()?.to_owned())
    });
    loader.labels = labels
        .into_iter()
        .flatten()
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect();
}

/// Reads each named tree with the defaults of its parameters, which finds its problems where they are written.
fn load_trees<'i>(
    sections: &Sections<'i>,
    problems: &mut Problems,
    loader: &mut Loader<'_, 'i>,
) -> BTreeMap<String, Option<TreeId>> {
    let mut trees = BTreeMap::new();
    sections.read("trees", problems, |_, name, value| {
        loader.subtrees.0.insert(name.into(), Some(value.clone()))
    });
    sections.read_in_order(
        "trees",
        problems,
        Subtrees::named_in,
        |reader, name, value| {
            let tree = value
                .and_then(|value| Subtrees::root(reader, value, None))
                .and_then(|root| loader.tree(reader, Region::Type, &root));
            if tree.is_none() {
                loader.subtrees.0.insert(name.into(), None);
            }
            trees.insert(name.into(), tree);
        },
    );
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
    sections
        .names(table)
        .zip(entries)
        .map(|(name, entry)| (names.intern(name), entry.unwrap_or_default()))
        .collect()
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
