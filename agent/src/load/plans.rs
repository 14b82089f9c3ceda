//! Reading actions, the objects and items that they use, and goals.

use std::num::NonZeroU8;

use populace_core::schema::{ByFact, ByHand, FactValue, OneOrMore};
use populace_core::{
    Change, FactId, FactType, Metres, Name, PlayDuration, Reader, SECOND, Spanned, Value, Within,
    keys_of, one_or_more, seconds, without,
};
use populace_planner::goap::{Requirement, Requirements, read_requirements};
use populace_planner::tree::{Region, TreeId};
use populace_planner::{Curves, PointsIf, Score};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Loader, Node, Targets, or_else};
use crate::decision::goap::{Goal, Learner, MOST_SITES, PlanAction, Station, Variant};
use crate::tasks::action::ActionEntry;
use crate::tasks::kinds::{Act, Approach, TaskKind, Visit};
use crate::tasks::task::Reach;

type Cost = Within<0, 1_000_000>;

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

/// A goal, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "goal", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct GoalEntry {
    /// What must come to hold, by fact. Of a list of tables, any one will do.
    #[schemars(required)]
    wants: ByHand<Requirements>,
    /// When it may be taken up.
    #[serde(rename = "if")]
    opens: Option<Spanned<String>>,
    /// How long it may be kept, if not as long as `if` holds.
    #[serde(rename = "while")]
    lasts: Option<Spanned<String>>,
    /// Whom it picks among.
    targets: Option<Targets>,
    /// What another target or another plan must save (1).
    switch_cost: Option<Cost>,
    /// How often a cheaper plan is sought (0.5 s).
    review: Option<PlayDuration>,
    /// How long it is left alone when it has no plan (1 s).
    retry_after: Option<PlayDuration>,
    /// Whether its walks are runs (if it has targets).
    run: Option<bool>,
    /// How far allies hear of it (30).
    earshot: Option<Metres>,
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

impl<'i> Loader<'_, 'i> {
    fn terms(&self, reader: &mut Reader<'_>, value: Option<&Value<'_>>) -> Terms {
        let [cost, requires, effects] =
            ["cost", "requires", "effects"].map(|key| value?.get_ref().get(key));
        Terms {
            requires: read_requirements(reader, requires, self.facts()),
            effects: reader.by_fact(effects, self.facts(), |reader, _, kind, value| {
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
    pub fn item(&mut self, reader: &mut Reader<'_>, name: &str, value: &Value<'_>) -> Option<()> {
        let mut terms = Terms {
            item: self.names.intern(name),
            ..self.terms(reader, Some(value))
        };
        let fact = self
            .definitions
            .facts
            .find(self.names.find(&format!("inventory.{name}"))?)?;
        terms
            .requires
            .iter_mut()
            .for_each(|set| set.push((fact.0, !1)));
        self.items.insert(name.into(), terms);
        reader
            .table(value)
            .map(|table| reader.only(table, keys_of::<ItemEntry>()))
    }

    /// Reads what the static objects with `label` add to an action that is taken `at` one.
    pub fn object(
        &mut self,
        reader: &mut Reader<'_>,
        label: &str,
        value: &Value<'_>,
    ) -> Option<()> {
        let entry: ObjectEntry = reader.read(value).unwrap_or_default();
        let terms = Terms {
            station: Some(self.definitions.planning.stations.len()),
            ..self.terms(reader, Some(value))
        };
        let within = entry.within.map_or(100.0, |within| within.0);
        let choices = entry.choices.map_or(3, |count| count.get().into());
        let on_objects = self
            .definitions
            .renamed
            .original("statics", label)
            .to_owned();
        self.definitions.planning.stations.push(Station {
            label: on_objects,
            within,
            choices,
        });
        self.objects.insert(label.into(), terms).map(drop)
    }

    /// Reads what the host needs to know of an action. Plans get the rest from [`Self::planned_action`].
    pub fn action(&mut self, reader: &mut Reader<'_>, name: &str, value: &Value<'_>) -> Option<()> {
        let action = reader
            .read_but::<ActionEntry>(value, keys_of::<PlannedEntry>())
            .and_then(|entry| entry.compile(reader, self.names, &self.definitions));
        let is_task = self.definitions.built_in_tasks().any(|task| task == name);
        if is_task && value.get_ref().get("do").is_none() {
            return reader.fail(
                value.span(),
                format!("`{name}` is a task that is built in; choose another name"),
            );
        } else if value.get_ref().get("do").is_none() {
            self.definitions
                .actions
                .push((self.names.intern(name), action.unwrap_or_default()));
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
            self.composites.push(name.into());
        }
        Some(())
    }

    /// A tree that has the host play the action `name` with its defaults.
    pub(super) fn played(&mut self, region: Region, name: &str) -> Option<TreeId> {
        self.definitions
            .performances
            .push(*self.definitions.action(self.names.find(name)?)?);
        Some(
            self.lone_task(
                region,
                name,
                TaskKind::Act(Act(self.definitions.performances.len() - 1)),
                None,
            )
            .0,
        )
    }

    /// Reads an action as plans take it, and gives its number among those. One that has no effects has none.
    pub fn planned_action(
        &mut self,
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
        let own = self.terms(reader, Some(value));
        let cost = Score::load(
            reader,
            if table.contains_key("cost") {
                own.cost
            } else {
                1.0
            },
            [table.get("cost_if"), table.get("cost_by")],
            self.facts(),
        );
        let tree = match table.get("do") {
            Some(tree) => self.tree(reader, Region::Step, tree),
            None => self.played(Region::Step, name),
        };
        let mut all = vec![Terms { cost: 0.0, ..own }];
        for (key, what, known) in [
            ("at", "object", &self.objects),
            ("with", "item", &self.items),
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
            if !(1..=MOST_VARIANTS)
                .contains(&(sets(&mut all.iter()) * sets(&mut more.iter().copied())))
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
        let number = self.definitions.planning.actions.len();
        let reach = entry.range.map(|range| Reach::new(range, entry.in_sight));
        let walk = match (table.get("at"), reach) {
            _ if all.iter().all(|terms| terms.effects.is_empty())
                && !table.contains_key("effects") =>
            {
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
                Some(self.lone_task(Region::Step, "visit", TaskKind::Visit(Visit(None)), None))
            }
            (None, reach) => reach.map(|reach| {
                self.lone_task(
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
        let start = self.definitions.planning.variants.len();
        all.iter()
            .for_each(|terms| self.add_variants(number, terms));
        let stand_in = table
            .get("stand_in")
            .and_then(|time| reader.read::<PlayDuration>(time));
        let action = PlanAction {
            name: self.names.intern(name),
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
            variants: start..self.definitions.planning.variants.len(),
        };
        self.definitions.planning.actions.push(action);
        Some(Some(number))
    }

    fn add_variants(&mut self, action: usize, terms: &Terms) {
        let facts = &self.definitions.facts;
        // A count cannot go below zero.
        let used_up = terms.effects.iter().filter_map(|&(fact, change)| {
            match (&facts.words[fact.0].1, change) {
                (FactType::Count(_), Change::Add(step)) if step < 0.0 => {
                    Some((fact.0, !0 << (-step as u32).min(FactType::HIGHEST)))
                }
                _ => None,
            }
        });
        let used_up: Vec<_> = used_up.collect();
        let price = |&(fact, change): &(FactId, Change)| match (&facts.words[fact.0].1, change) {
            (FactType::Count(_), Change::Add(step)) if -step > FactType::HIGHEST as f32 => {
                Some((fact, -step))
            }
            _ => None,
        };
        let prices: Vec<_> = terms.effects.iter().filter_map(price).collect();
        let writes = self.add_writes(
            terms
                .effects
                .iter()
                .filter_map(|&(fact, change)| {
                    Some((self.definitions.facts.property(fact)?, change))
                })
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
        self.definitions
            .planning
            .variants
            .extend(terms.requires.iter().map(variant));
    }

    /// Reads a goal.
    pub fn goal(&mut self, reader: &mut Reader<'_>, name: &str, value: &Value<'_>) -> Option<()> {
        let entry = reader.read::<GoalEntry>(value);
        let wants = value.get_ref().as_table()?.get("wants");
        let wants = wants.or_else(|| reader.fail(value.span(), "a goal needs `wants`"))?;
        let wants = read_requirements(reader, Some(wants), self.facts());
        let entry = entry?;
        let opens = self.condition(reader, entry.opens.as_ref());
        let goal = Goal {
            name: self.names.intern(name),
            lasts: self
                .condition(reader, entry.lasts.as_ref())
                .or(opens.clone()),
            opens,
            wants,
            is_targeted: entry.targets.is_some(),
            switch_cost: entry.switch_cost.map_or(1.0, |cost| cost.0),
            review: or_else(entry.review, SECOND / 2),
            retry_after: or_else(entry.retry_after, SECOND),
            runs: entry.run.unwrap_or(entry.targets.is_some()),
            earshot: entry.earshot.map_or(30.0, |metres| metres.0),
        };
        self.definitions.planning.goals.push(goal);
        Some(())
    }

    /// Whether any action changes something that the goal with this number wants. All of both must be valid.
    pub fn serves(&self, goal: usize) -> bool {
        let planning = &self.definitions.planning;
        !planning
            .relevant(
                &planning.goals[goal],
                &Vec::from_iter(0..planning.actions.len()),
            )
            .0
            .is_empty()
    }

    /// Sets up a problem for each goal, for the next type, which has these `actions`. All goals and actions must be valid.
    pub fn ground(&mut self, kind: usize, actions: &[usize]) -> Result<(), String> {
        let planning = &mut self.definitions.planning;
        let mut places = Vec::new();
        for number in 0..planning.goals.len() {
            let goal = &planning.goals[number];
            let (variants, facts) = planning.relevant(goal, actions);
            if !self.grounds.contains_key(&(number, variants.clone())) {
                let ground = planning.ground(&self.definitions.facts, goal, &variants, facts).ok_or_else(|| {
                    format!(
                        "its plans for `{}` would weigh over {MOST_SITES} places: lower the `choices` of their objects",
                        self.names.text(goal.name)
                    )
                })?;
                self.grounds
                    .insert((number, variants.clone()), planning.grounds.len());
                planning.grounds.push(ground);
            }
            places.push(self.grounds[&(number, variants)]);
        }
        planning
            .ground_of
            .resize(planning.ground_of.len().max(kind + 1), Vec::new());
        planning.ground_of[kind] = places;
        Ok(())
    }
}
