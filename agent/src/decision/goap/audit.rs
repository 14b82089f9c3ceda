//! Which goals a type pursues, and which of those its actions cannot reach.

use populace_core::{Change, FactId, FactType, Name};
use populace_meta::{Property, Rules};
use populace_planner::goap::Requirement;
use populace_planner::tree::Call;

use super::Variant;
use crate::{AgentDefinitions, AgentType};

/// Why a goal is out of reach.
pub enum Obstacle<'a> {
    /// No action of the type gives it what it wants.
    NoAction,
    /// This action would, but requires a value of this fact that no action of the type can bring about.
    Requirement(Name, &'a str),
    /// This action would, but is taken at a static object with this label, and there is none.
    Station(Name, &'a str),
}

impl AgentDefinitions {
    /// The numbers of the goals of each `plan` node that one with this `agent_type` and these `options` can come to.
    pub(crate) fn goals_of(
        &self,
        agent_type: &AgentType,
        options: impl Iterator<Item = usize>,
    ) -> Vec<usize> {
        let trees = options
            .map(|option| &self.options[option])
            .flat_map(|it| it.prepare.into_iter().chain([it.tree]));
        let mut goals = Vec::new();
        for call in [agent_type.tree]
            .into_iter()
            .chain(trees)
            .flat_map(|tree| self.forest.calls(tree))
        {
            let Call::Plan(list) = call else { continue };
            for &goal in &self.planning.lists[list as usize] {
                goals.extend((!goals.contains(&goal)).then_some(goal));
            }
        }
        goals
    }

    /// The names of the actions that a type plans with, and of its options.
    pub fn repertoire(&self, kind: usize) -> [Vec<Name>; 2] {
        let AgentType {
            actions, options, ..
        } = &self.agent_types[kind];
        let actions = actions
            .iter()
            .map(|&action| self.planning.actions[action].name);
        [
            actions.collect(),
            options
                .iter()
                .map(|&option| self.options[option].name)
                .collect(),
        ]
    }

    /// A bit for each value that `fact` can have before any action. One that only actions change has its first value, and so
    /// has one that nothing in content changes, unless the game does.
    fn first_values(
        &self,
        rules: &Rules,
        kind: usize,
        fact: usize,
        is_set: impl Fn(&str) -> bool,
    ) -> u64 {
        let object_type = &rules.object_types[kind];
        let name = &self.facts.words[fact].0;
        let Some(property) = self.facts.property(FactId(fact)) else {
            return u64::MAX;
        };
        let first = match property {
            Property::Own(place)
                if rules.own_facts[place].drift.is_none() && !rules.own_facts[place].is_shared =>
            {
                object_type
                    .facts
                    .iter()
                    .find(|own| own.0 == place)
                    .map_or(rules.own_facts[place].default, |own| own.1)
            }
            Property::Item(item) if !is_set(name) => object_type
                .inventory
                .iter()
                .find(|held| held.0 == item)
                .map_or(0.0, |held| held.1 as f32),
            _ => return u64::MAX,
        };
        let mut writers = (0..self.writes.len())
            .filter(|&list| self.writes[list].iter().any(|it| it.0 == property))
            .peekable();
        let is_known = writers.peek().is_some() || !is_set(name);
        if is_known && writers.all(|list| self.planning.variants.iter().any(|it| it.writes == list))
        {
            bit(first)
        } else {
            u64::MAX
        }
    }

    /// Each goal of a type that no plan can reach, even if no action undid another's work. `is_set` says which facts the game sets.
    pub fn hopeless_goals(
        &self,
        rules: &Rules,
        kind: usize,
        has_label: impl Fn(&str) -> bool,
        is_set: impl Fn(&str) -> bool,
    ) -> Vec<(Name, Obstacle<'_>)> {
        let agent_type = &self.agent_types[kind];
        let planning = &self.planning;
        let goals = self.goals_of(agent_type, agent_type.options.iter().copied());
        let own = agent_type
            .actions
            .iter()
            .flat_map(|&action| &planning.variants[planning.actions[action].variants.clone()]);
        let own: Vec<_> = if goals.is_empty() {
            Vec::new()
        } else {
            own.collect()
        };
        let lacked = |variant: &Variant| {
            Some(&planning.stations[variant.station?].label).filter(|label| !has_label(label))
        };
        let mut values: Vec<_> = (0..self.facts.words.len())
            .map(|fact| self.first_values(rules, kind, fact, &is_set))
            .collect();
        let unmet = |values: &[u64], all: &[Requirement]| {
            all.iter()
                .copied()
                .find(|&(fact, allowed)| values[fact] & allowed == 0)
        };
        for _ in 0..own.len() {
            for variant in own.iter().filter(|variant| lacked(variant).is_none()) {
                if unmet(&values, &variant.requires).is_none() {
                    variant
                        .effects
                        .iter()
                        .for_each(|&(fact, change)| values[fact.0] |= outcomes(change));
                }
            }
        }

        let gives = |variant: &Variant, (fact, allowed): Requirement| {
            variant
                .effects
                .iter()
                .any(|&(other, change)| other.0 == fact && outcomes(change) & allowed != 0)
        };
        let obstacle_to = |wanted: &[Requirement]| {
            let helpers = own
                .iter()
                .filter(|variant| wanted.iter().any(|&want| gives(variant, want)));
            let obstacles = helpers.map(|variant| {
                let name = planning.actions[variant.action].name;
                let requirement =
                    |(fact, _): Requirement| Obstacle::Requirement(name, &self.facts.words[fact].0);
                lacked(variant)
                    .map(|label| Obstacle::Station(name, label))
                    .or(unmet(&values, &variant.requires).map(requirement))
            });
            Some(
                obstacles
                    .collect::<Option<Vec<_>>>()?
                    .into_iter()
                    .next()
                    .unwrap_or(Obstacle::NoAction),
            )
        };
        let hopeless = |goal: &super::Goal| {
            let each = goal.wants.iter().map(|wants| {
                unmet(&values, wants)
                    .map_or_else(|| obstacle_to(wants), |want| obstacle_to(&[want]))
            });
            Some((
                goal.name,
                each.collect::<Option<Vec<_>>>()?.into_iter().next()?,
            ))
        };
        goals
            .into_iter()
            .filter_map(|goal| hopeless(&planning.goals[goal]))
            .collect()
    }
}

fn bit(value: f32) -> u64 {
    1 << (value as u32).min(FactType::HIGHEST)
}

/// A bit for each value that repeating a change can lead to.
fn outcomes(change: Change) -> u64 {
    match change {
        Change::Set(value) => bit(value),
        Change::Add(step) if step > 0.0 => !1,
        Change::Add(_) => u64::MAX,
    }
}
