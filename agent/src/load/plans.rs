//! Reading actions, and the objects and items that they use.

use std::num::NonZeroU8;

use populace_core::schema::{ByFact, ByHand, FactValue, OneOrMore};
use populace_core::{
    Change, FactId, FactNames, FactType, Metres, Name, PlayDuration, Reader, SECOND, Value, Within,
    keys_of, one_or_more, seconds, without,
};
use populace_planner::goap::{Requirement, Requirements, read_requirements};
use populace_planner::tree::Region;
use populace_planner::{Curves, PointsIf, Score};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Loader, Node, or_else};
use crate::decision::goap::{Learner, PlanAction, Station, Variant};
use crate::tasks::action::ActionEntry;
use crate::tasks::kinds::{Approach, TaskKind, Visit};
use crate::tasks::task::Reach;

pub(super) type Cost = Within<0, 1_000_000>;

const MOST_VARIANTS: usize = 64;

/// What an action, an object or an item asks and gives.
#[derive(Clone)]
pub(super) struct Terms {
    requires: Vec<Vec<Requirement>>,
    effects: Vec<(FactId, Change)>,
    cost: f32,
    station: Option<usize>,
    item: Name,
}

/// The keys of an action that only plans read.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub(crate) struct PlannedEntry {
    /// What it costs in a plan, in seconds (1).
    cost: ByHand<Cost>,
    /// What must hold first, by fact. Of a list of tables, any one will do.
    requires: ByHand<Requirements>,
    /// What it changes, by fact: a value, or a step such as "-1".
    effects: ByHand<ByFact<FactValue>>,
    /// What is added, by condition.
    cost_if: ByHand<PointsIf>,
    /// What is added, by a curve over a fact.
    cost_by: ByHand<Curves>,
    /// The objects at which it can be taken.
    at: ByHand<OneOrMore<String>>,
    /// The items with which it can be taken.
    with: ByHand<OneOrMore<String>>,
    /// What it runs, instead of being played by the host.
    r#do: ByHand<Node>,
    /// How near to the target it is taken.
    range: Option<Metres>,
    /// Whether the target must be visible too (true).
    in_sight: Option<bool>,
    /// Makes it open-ended, with this cost while it runs.
    remaining: Option<Cost>,
    /// How long it is not planned in the same way after it failed (3 s).
    retry_after: Option<PlayDuration>,
    /// Makes its cost follow its rate of success.
    learns: Option<LearnerEntry>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "learner", deny_unknown_fields)]
struct LearnerEntry {
    /// The rate at which it costs what is written (1).
    expected: Option<Within<0, 1>>,
    /// The share of the rate that each outcome makes up (0.2).
    weight: Option<Within<0, 1>>,
    /// The least factor (0.5).
    least: Option<Within<0, 1>>,
    /// The greatest factor (4).
    most: Option<Within<1, 1000>>,
}

/// What an item adds to an action, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "item", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct ItemEntry {
    /// What it adds to an action that is taken with it.
    cost: ByHand<Cost>,
    /// What must hold first, by fact. Of a list of tables, any one will do.
    requires: ByHand<Requirements>,
    /// What it changes, by fact: a value, or a step such as "-1".
    effects: ByHand<ByFact<FactValue>>,
}

/// What the static objects with one label add to an action, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "static", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct ObjectEntry {
    /// How far off one may be (100).
    within: Option<Metres>,
    /// How many of the nearest are weighed (3).
    choices: Option<NonZeroU8>,
    /// What it adds to an action that is taken at it.
    cost: ByHand<Cost>,
    /// What must hold first, by fact. Of a list of tables, any one will do.
    requires: ByHand<Requirements>,
    /// What it changes, by fact: a value, or a step such as "-1".
    effects: ByHand<ByFact<FactValue>>,
}

impl Terms {
    /// Both together. Two steps of one fact add up, and otherwise the effect of `other` wins.
    fn and(&self, other: &Self) -> Self {
        let mut effects = self.effects.clone();
        for &(fact, change) in &other.effects {
            match (effects.iter_mut().find(|effect| effect.0 == fact), change) {
                (Some((_, Change::Add(own))), Change::Add(step)) => *own += step,
                (Some(effect), _) => effect.1 = change,
                (None, _) => effects.push((fact, change)),
            }
        }
        let requires = self.requires.iter().flat_map(|own| {
            other
                .requires
                .iter()
                .map(move |more| [&own[..], more].concat())
        });
        Self {
            requires: requires.collect(),
            effects,
            cost: self.cost + other.cost,
            station: self.station.or(other.station),
            item: self.item.max(other.item),
        }
    }
}

fn read_terms(facts: &FactNames, reader: &mut Reader<'_>, value: Option<&Value<'_>>) -> Terms {
    let [cost, requires, effects] =
        ["cost", "requires", "effects"].map(|key| value?.get_ref().get(key));
    Terms {
        requires: read_requirements(reader, requires, facts),
        effects: reader.by_fact(effects, facts, |reader, _, kind, value| {
            kind.read_change(reader, value)
        }),
        cost: cost
            .and_then(|cost| reader.read::<Cost>(cost))
            .map_or(0.0, |cost| cost.0),
        station: None,
        item: Name::default(),
    }
}

/// Reads what an item adds to an action that is taken `with` it. That includes having one.
pub fn read_item(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let mut terms = Terms {
        item: loader.names.intern(name),
        ..read_terms(loader.facts(), reader, Some(value))
    };
    let fact = loader
        .definitions
        .facts
        .find(loader.names.find(&format!("inventory.{name}"))?)?;
    terms
        .requires
        .iter_mut()
        .for_each(|set| set.push((fact.0, !1)));
    loader.items.insert(name.into(), terms);
    reader
        .table(value)
        .map(|table| reader.only(table, keys_of::<ItemEntry>()))
}

/// Reads what the static objects with `label` add to an action that is taken `at` one.
pub fn read_object(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    label: &str,
    value: &Value<'_>,
) -> Option<()> {
    let entry: ObjectEntry = reader.read(value).unwrap_or_default();
    let terms = Terms {
        station: Some(loader.definitions.planning.stations.len()),
        ..read_terms(loader.facts(), reader, Some(value))
    };
    let within = entry.within.map_or(100.0, |within| within.0);
    let choices = entry.choices.map_or(3, |count| count.get().into());
    let on_objects = loader
        .definitions
        .renamed
        .original("statics", label)
        .to_owned();
    loader.definitions.planning.stations.push(Station {
        label: on_objects,
        within,
        choices,
    });
    loader.objects.insert(label.into(), terms).map(drop)
}

/// Reads what the host needs to know of an action. Plans get the rest from [`read_planned_action`].
pub fn read_action(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let action = reader
        .read_but::<ActionEntry>(value, keys_of::<PlannedEntry>())
        .and_then(|entry| entry.compile(reader, loader.names, &loader.definitions));
    let is_task = loader.definitions.built_in_tasks().any(|task| task == name);
    if is_task && value.get_ref().get("do").is_none() {
        return reader.fail(
            value.span(),
            format!("`{name}` is a task that is built in; choose another name"),
        );
    } else if value.get_ref().get("do").is_none() {
        loader
            .definitions
            .actions
            .push((loader.names.intern(name), action.unwrap_or_default()));
    } else if let Some(key) = without(value, keys_of::<PlannedEntry>())
        .get_ref()
        .as_table()?
        .keys()
        .find(|key| action.is_some() && *key.get_ref() != "stand_in")
    {
        return reader.fail(
            key.span(),
            "the host does not play an action that has a `do`, so this has no effect",
        );
    } else if !is_task {
        loader.composites.push(name.into());
    }
    Some(())
}

/// Reads an action as plans take it, and gives its number among those. One that has no effects has none.
pub fn read_planned_action<'i>(
    loader: &mut Loader<'_, 'i>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'i>,
) -> Option<Option<usize>> {
    let table = value.get_ref().as_table()?;
    let Some(first) = table
        .keys()
        .find(|key| keys_of::<PlannedEntry>().contains(&key.get_ref().as_ref()))
    else {
        return Some(None);
    };
    let entry = reader.read_part::<PlannedEntry>(value);
    let own = read_terms(loader.facts(), reader, Some(value));
    let cost = Score::load(
        reader,
        if table.contains_key("cost") {
            own.cost
        } else {
            1.0
        },
        table.get("cost_if"),
        table.get("cost_by"),
        loader.facts(),
    );
    let tree = match table.get("do") {
        Some(tree) => loader.tree(reader, Region::Step, tree),
        None => loader.played(Region::Step, name),
    };
    let mut all = vec![Terms { cost: 0.0, ..own }];
    for (key, what, known) in [
        ("at", "object", &loader.objects),
        ("with", "item", &loader.items),
    ] {
        let Some(names) = table.get(key) else {
            continue;
        };
        let find = |name| {
            reader.read(name).and_then(|name| {
                reader
                    .find(what, &name, known.keys().map(String::as_str))
                    .map(|_| &known[name.get_ref()])
            })
        };
        let more: Vec<_> = one_or_more(names)
            .iter()
            .map(find)
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Option<_>>()?;
        let sets = |all: &mut dyn Iterator<Item = &Terms>| {
            all.map(|terms| terms.requires.len()).sum::<usize>()
        };
        if !(1..=MOST_VARIANTS).contains(&(sets(&mut all.iter()) * sets(&mut more.iter().copied())))
        {
            return reader.fail(
                names.span(),
                format!("an action has from 1 to {MOST_VARIANTS} ways to be taken"),
            );
        }
        all = all
            .iter()
            .flat_map(|terms| more.iter().map(|more| terms.and(more)))
            .collect();
    }
    let entry = entry?;
    let number = loader.definitions.planning.actions.len();
    let reach = entry.range.map(|range| Reach::new(range, entry.in_sight));
    let walk = match (table.get("at"), reach) {
        _ if all.iter().all(|terms| terms.effects.is_empty()) && !table.contains_key("effects") => {
            return reader.fail(
                first.span(),
                "only a plan reads this, and it would never take an action that has no `effects`",
            );
        }
        (Some(at), Some(_)) => {
            return reader.fail(
                at.span(),
                "an action is taken `at` an object or within `range` of a target, and not both",
            );
        }
        (Some(_), None) => {
            Some(loader.lone_task(Region::Step, "visit", TaskKind::Visit(Visit(None)), None))
        }
        (None, reach) => reach.map(|reach| {
            loader.lone_task(
                Region::Step,
                "approach",
                TaskKind::Approach(Approach {
                    reach,
                    subject: crate::facts::subject::Subject::Target,
                }),
                None,
            )
        }),
    };
    let start = loader.definitions.planning.variants.len();
    all.iter()
        .for_each(|terms| add_variants(loader, number, terms));
    let stand_in = table
        .get("stand_in")
        .and_then(|time| reader.read::<PlayDuration>(time));
    let action = PlanAction {
        name: loader.names.intern(name),
        seconds: stand_in.map_or(cost.base, |time| seconds(time.0)),
        cost,
        remaining: entry.remaining.map(|cost| cost.0),
        reach,
        walk,
        tree: tree?,
        retry_after: or_else(entry.retry_after, 3 * SECOND),
        learner: entry.learns.map(
            |LearnerEntry {
                 expected,
                 weight,
                 least,
                 most,
             }| Learner {
                expected: expected.map_or(1.0, |rate| rate.0.max(0.01)),
                weight: weight.map_or(0.2, |weight| weight.0),
                bounds: [
                    least.map_or(0.5, |factor| factor.0),
                    most.map_or(4.0, |factor| factor.0),
                ],
            },
        ),
        variants: start..loader.definitions.planning.variants.len(),
    };
    loader.definitions.planning.actions.push(action);
    Some(Some(number))
}

fn add_variants(loader: &mut Loader<'_, '_>, action: usize, terms: &Terms) {
    let facts = &loader.definitions.facts;
    // A count cannot go below zero.
    let used_up =
        terms
            .effects
            .iter()
            .filter_map(|&(fact, change)| match (&facts.words[fact.0].1, change) {
                (FactType::Count(_), Change::Add(step)) if step < 0.0 => {
                    Some((fact.0, !0 << (-step as u32).min(FactType::HIGHEST)))
                }
                _ => None,
            });
    let used_up: Vec<_> = used_up.collect();
    let price = |&(fact, change): &(FactId, Change)| match (&facts.words[fact.0].1, change) {
        (FactType::Count(_), Change::Add(step)) if -step > FactType::HIGHEST as f32 => {
            Some((fact, -step))
        }
        _ => None,
    };
    let prices: Vec<_> = terms.effects.iter().filter_map(price).collect();
    let writes = loader.add_writes(
        terms
            .effects
            .iter()
            .filter_map(|&(fact, change)| Some((loader.definitions.facts.property(fact)?, change)))
            .collect(),
    );
    let Terms {
        cost,
        station,
        item,
        ref effects,
        ..
    } = *terms;
    let variant = |set: &Vec<_>| Variant {
        action,
        requires: [&set[..], &used_up].concat(),
        effects: effects.clone(),
        writes,
        cost,
        station,
        item,
        prices: prices.clone(),
    };
    loader
        .definitions
        .planning
        .variants
        .extend(terms.requires.iter().map(variant));
}
