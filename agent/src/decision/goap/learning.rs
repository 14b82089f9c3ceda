//! Success rates for each type, which make actions costlier or cheaper within bounds.

use populace_core::{Column, Name, state};
use populace_meta::Rules;

use crate::AgentDefinitions;

/// How an action learns.
#[derive(Clone, Copy)]
pub(crate) struct Learner {
    /// The rate at which it costs what content says. It starts with that.
    pub(crate) expected: f32,
    /// The share of its rate that each outcome makes up.
    pub(crate) weight: f32,
    /// The least and the most that its cost is multiplied by.
    pub(crate) bounds: [f32; 2],
}

/// How often an action has succeeded of late for the NPCs of one type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct SuccessRate {
    /// The type.
    pub type_name: Name,
    /// The action.
    pub action: Name,
    /// From 0 to 1.
    pub rate: f32,
    /// What that multiplies the action's cost by.
    pub factor: f32,
}

/// How often each action succeeds, for each type.
pub struct Learning {
    /// The numbers of each type and action that learn, ascending.
    pairs: Vec<(u16, usize)>,
    rates: Column<f32>,
    pub(crate) is_frozen: u32,
}

state!(Learning { "rates" = rates, "is_frozen" = is_frozen });

impl Learning {
    pub(crate) fn new(definitions: &AgentDefinitions) -> Self {
        let all = definitions
            .agent_types
            .iter()
            .zip(0..)
            .flat_map(|(agent_type, kind)| {
                agent_type.actions.iter().map(move |&action| (kind, action))
            });
        let learners = all.filter_map(|pair| {
            Some((pair, definitions.planning.actions[pair.1].learner?.expected))
        });
        let (pairs, rates): (_, Vec<_>) = learners.unzip();
        Self {
            pairs,
            rates: rates.into_iter().collect(),
            is_frozen: 0,
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.rates.iter().all(|rate| (0.0..=1.0).contains(rate))
    }

    /// What the cost of `action` is multiplied by for the type `kind`.
    pub(crate) fn factor(&self, definitions: &AgentDefinitions, kind: u16, action: usize) -> f32 {
        let Some(Learner {
            expected,
            bounds: [least, most],
            ..
        }) = definitions.planning.actions[action].learner
        else {
            return 1.0;
        };
        self.pairs
            .binary_search(&(kind, action))
            .map_or(1.0, |place| {
                (expected / self.rates[place]).clamp(least, most)
            })
    }

    /// Moves the type's rate of success for `action` toward one outcome, unless rates are frozen.
    pub fn learn(
        &mut self,
        definitions: &AgentDefinitions,
        kind: u16,
        action: usize,
        succeeded: bool,
    ) {
        if self.is_frozen == 0
            && let Ok(place) = self.pairs.binary_search(&(kind, action))
            && let Some(learner) = definitions.planning.actions[action].learner
        {
            self.rates[place] += (f32::from(succeeded) - self.rates[place]) * learner.weight;
        }
    }
}

/// The rate of each action that learns, for each type that has it.
pub fn success_rates<'a>(
    rules: &'a Rules,
    definitions: &'a AgentDefinitions,
    learning: &'a Learning,
) -> impl Iterator<Item = SuccessRate> + 'a {
    learning
        .pairs
        .iter()
        .zip(learning.rates.iter())
        .map(|(&(kind, action), &rate)| SuccessRate {
            type_name: rules.object_types[usize::from(kind)].name,
            action: definitions.planning.actions[action].name,
            rate,
            factor: learning.factor(definitions, kind, action),
        })
}

/// Sets one of those. Returns false if there is none such.
pub fn set_success_rate(
    rules: &Rules,
    definitions: &AgentDefinitions,
    learning: &mut Learning,
    type_name: Name,
    action: Name,
    rate: f32,
) -> bool {
    let place = success_rates(rules, definitions, learning)
        .position(|other| (other.type_name, other.action) == (type_name, action));
    place
        .map(|place| learning.rates[place] = rate + 0.0)
        .is_some()
}

/// Stops all rates from changing, or lets them again.
pub fn freeze_learning(learning: &mut Learning, is_frozen: bool) {
    learning.is_frozen = is_frozen.into();
}

/// Puts all rates back to where content starts them.
pub fn reset_learning(definitions: &AgentDefinitions, learning: &mut Learning) {
    *learning = Learning {
        is_frozen: learning.is_frozen,
        ..Learning::new(definitions)
    };
}
