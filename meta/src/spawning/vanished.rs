//! The facts and labels of objects that have vanished. Their spawners give these back when they make them again.

use bytemuck::Zeroable;
use populace_core::validity::Validity;
use populace_core::{Name, ObjectId, Time, ensure, state};
use serde::{Deserialize, Serialize};

use crate::objects::label::Given;
use crate::objects::property::Written;
use crate::objects::{label, property};
use crate::persist::glossary::FactWords;
use crate::{Objects, Setting, Spawners};

/// What has been kept for each spawn slot.
#[derive(Default)]
pub(crate) struct Vanished {
    /// For each spawn slot, a value for each of `Rules::own_facts`. A fact that is not set has the
    /// value that the object's type starts with.
    facts: Vec<Written>,
    /// The kept labels, ascending. The `row` of each is the number of a spawn slot.
    pub(crate) labels: Vec<Given>,
}

state!(Vanished { "facts" = facts, "labels" = labels });

/// What has been kept for one spawn slot, by name. Saves hold this, so its layout never changes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct KeptTraits {
    /// Each fact with its stored value, and when that value was set.
    facts: Vec<(FactWords, f32, Time)>,
    labels: Vec<String>,
}

impl Vanished {
    /// Makes room for this many spawn slots in all.
    pub(crate) fn resize(&mut self, setting: &Setting<'_>, spawn_slots: usize) {
        self.facts.resize(
            spawn_slots * setting.rules.own_facts.len(),
            Written::zeroed(),
        );
    }

    fn fact_range(setting: &Setting<'_>, spawn_slot: usize) -> std::ops::Range<usize> {
        let count = setting.rules.own_facts.len();
        spawn_slot * count..(spawn_slot + 1) * count
    }

    fn label_range(&self, spawn_slot: usize) -> std::ops::Range<usize> {
        let end_of = |slot: usize| {
            self.labels
                .partition_point(|given| (given.row as usize) < slot)
        };
        end_of(spawn_slot)..end_of(spawn_slot + 1)
    }

    fn keep_label(&mut self, spawn_slot: usize, label: Name) {
        let given = Given {
            row: spawn_slot as u32,
            label,
        };
        if let Err(place) = self.labels.binary_search(&given) {
            self.labels.insert(place, given);
        }
    }

    pub(crate) fn validate(&self, setting: &Setting<'_>, spawn_slots: usize) -> Validity {
        let declared = setting.rules.own_facts.iter().cycle();
        let is_label = |given: &Given| {
            (given.row as usize) < spawn_slots && setting.rules.labels.contains(&given.label)
        };
        ensure! {
            "what has vanished keeps a value of each fact": self.facts.len() == spawn_slots * setting.rules.own_facts.len()
                && self.facts.iter().zip(declared).all(|(it, fact)| it.is_set == 0 || (it.value.is_finite() && fact.has(it.value))),
            "what has vanished keeps labels of the content": self.labels.is_sorted() && self.labels.iter().all(is_label),
        }
        Ok(())
    }

    /// Writes down what is kept for one spawn slot.
    pub(crate) fn by_name(&self, setting: &Setting<'_>, spawn_slot: usize) -> KeptTraits {
        let facts = self.facts[Self::fact_range(setting, spawn_slot)]
            .iter()
            .zip(&setting.rules.own_facts);
        let set = facts.filter(|(written, _)| written.is_set == 1);
        let labels = self.labels[self.label_range(spawn_slot)].iter();
        KeptTraits {
            facts: set
                .map(|(written, fact)| {
                    (
                        FactWords::of(fact, setting.names),
                        written.value,
                        written.time,
                    )
                })
                .collect(),
            labels: labels
                .map(|given| setting.names.text(given.label).to_owned())
                .collect(),
        }
    }

    /// Takes in what [`Self::by_name`] wrote, under other content. The name of each value that no longer fits goes into `lost`.
    pub(crate) fn restore<'a>(
        &mut self,
        setting: &Setting<'_>,
        spawn_slot: usize,
        kept: &'a KeptTraits,
        lost: &mut Vec<(ObjectId, &'a str)>,
    ) {
        let rules = setting.rules;
        for (words, value, time) in &kept.facts {
            let fact = rules
                .own_facts
                .iter()
                .position(|fact| Some(fact.name) == setting.names.find(&words.name));
            let inherited = |fact: usize| {
                rules.own_facts[fact].inherit(&words.declared(), *value, *time, setting.clocks)
            };
            match fact.and_then(|fact| Some((fact, inherited(fact)?))) {
                Some((fact, written)) => {
                    self.facts[Self::fact_range(setting, spawn_slot)][fact] = written
                }
                None => lost.push((ObjectId::NULL, &words.name)),
            }
        }
        for text in &kept.labels {
            match setting
                .names
                .find(text)
                .filter(|label| rules.labels.contains(label))
            {
                Some(label) => self.keep_label(spawn_slot, label),
                None => lost.push((ObjectId::NULL, text)),
            }
        }
    }
}

/// Stores the facts and labels of the object in `row`, which is about to vanish, in its spawn
/// slot.
pub(crate) fn keep_traits(
    setting: &Setting<'_>,
    objects: &Objects,
    spawners: &mut Spawners,
    row: usize,
) {
    let Some(spawn_slot) = (objects.spawn_slot[row] as usize).checked_sub(1) else {
        return;
    };
    let rules = setting.rules;
    for (fact, declared) in rules.own_facts.iter().enumerate() {
        let keeper = property::keeper(rules, objects, row, fact);
        let value = objects.facts.own.column(fact)[keeper];
        let time = objects
            .facts
            .own_times
            .column(fact)
            .get(keeper)
            .copied()
            .unwrap_or(0);
        let of_type = objects
            .object_type(rules, row)
            .facts
            .iter()
            .find(|start| start.0 == fact);
        let is_set =
            declared.drift.is_some() || value != of_type.map_or(declared.default, |start| start.1);
        spawners.vanished.facts[Vanished::fact_range(setting, spawn_slot)][fact] = Written {
            time,
            value,
            is_set: is_set.into(),
        };
    }
    for given in objects
        .given
        .iter()
        .filter(|given| given.row as usize == row)
    {
        spawners.vanished.keep_label(spawn_slot, given.label);
    }
}

/// Gives the object in `row`, which has just been made, what its spawn slot has kept.
pub(crate) fn return_traits(
    setting: &Setting<'_>,
    objects: &mut Objects,
    spawners: &mut Spawners,
    row: usize,
    spawn_slot: usize,
) {
    let kept = &mut spawners.vanished.facts[Vanished::fact_range(setting, spawn_slot)];
    for (fact, written) in kept
        .iter()
        .enumerate()
        .filter(|(_, written)| written.is_set == 1)
    {
        objects.facts.own.set(fact, row, written.value);
        objects.facts.own_times.set(fact, row, written.time);
    }
    kept.fill(Written::zeroed());
    while let Some(place) = spawners.vanished.label_range(spawn_slot).next_back() {
        let label = spawners.vanished.labels.remove(place).label;
        label::set_label(setting.rules, objects, spawners, row, label, true);
    }
}
