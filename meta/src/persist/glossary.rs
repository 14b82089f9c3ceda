//! The names that a save holds beside its tables, so that it can be loaded under other content.
//!
//! These chunks are a lasting part of the format: their layout never changes.

use populace_core::{Claims, ClockKind, Duration, FactType, Name, Names, Writer};
use serde::{Deserialize, Serialize};

use crate::persist::{references, relocate};
use crate::{Declared, Drift, Objects, Setting, Spawners};

/// The names that the numbers in a save stand for.
#[derive(Serialize, Deserialize)]
pub(crate) struct Glossary {
    pub(super) types: Vec<TypeWords>,
    pub(super) needs: Vec<String>,
    pub(super) profiles: Vec<String>,
    pub(super) items: Vec<String>,
    pub(super) own_facts: Vec<FactWords>,
    pub(super) world_facts: Vec<FactWords>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FactWords {
    pub(crate) name: String,
    kind: FactType,
    pub(super) default: f32,
    /// 0 if the fact fades, 1 if it rises and 2 if it decays; whether the drift is on the game
    /// clock; and its duration.
    pub(super) drift: Option<(u8, bool, u64)>,
}

impl FactWords {
    pub(crate) fn of(fact: &Declared, names: &Names) -> Self {
        let drift = fact
            .drift
            .map(|(drift, time)| (drift as u8, time.clock == ClockKind::Game, time.length));
        Self {
            name: names.text(fact.name).into(),
            kind: fact.kind.clone(),
            default: fact.default,
            drift,
        }
    }

    pub(crate) fn declared(&self) -> Declared {
        let drift = self.drift.and_then(|(drift, on_game_clock, length)| {
            let clock = if on_game_clock {
                ClockKind::Game
            } else {
                ClockKind::Play
            };
            Some((
                *[Drift::Fades, Drift::Rises, Drift::Decays].get(usize::from(drift))?,
                Duration { clock, length },
            ))
        });
        Declared {
            name: Name::default(),
            kind: self.kind.clone(),
            default: self.default,
            is_shared: false,
            is_motive: false,
            per_level: 0.0,
            drift,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TypeWords {
    pub(super) name: String,
    pub(super) walk_speed: f32,
    pub(super) profile: String,
    /// The name of each need, with whether its period is on the game clock.
    pub(super) needs: Vec<(String, bool)>,
}

/// Adds to a save what [`carry_over`](super::carry_over::carry_over) needs besides the tables.
pub fn write_names(
    setting: &Setting<'_>,
    objects: &Objects,
    slots: &Claims,
    spawners: &Spawners,
    names: &Names,
    out: &mut Writer,
) {
    let rules = setting.rules;
    let text = |name: Name| names.text(name).to_owned();
    let need = |&need: &usize| {
        (
            text(rules.needs[need].name),
            rules.needs[need].clock() == ClockKind::Game,
        )
    };
    let facts = |list: &[Declared]| list.iter().map(|fact| FactWords::of(fact, names)).collect();
    let types = rules.object_types.iter().map(|kind| TypeWords {
        name: text(kind.name),
        walk_speed: kind.walk_speed,
        profile: text(rules.profiles[usize::from(kind.profile)].name),
        needs: kind.schedule.needs.iter().map(need).collect(),
    });
    let profiles = rules
        .profiles
        .iter()
        .map(|profile| text(profile.name))
        .collect();
    let items = rules.items.iter().copied().map(text).collect();
    let own_facts = facts(&rules.own_facts);
    let world_facts = facts(&rules.world_facts);
    out.value(
        "glossary",
        &Glossary {
            types: types.collect(),
            needs: rules.needs.iter().map(|need| text(need.name)).collect(),
            profiles,
            items,
            own_facts,
            world_facts,
        },
    );

    let references = references::references(setting, objects, slots, spawners);
    out.value("ties", &references);
    out.value("vanished", &references.vanished);
    let whereabouts = objects
        .ids
        .iter()
        .map(|id| relocate::whereabouts(setting, objects, id.index()));
    out.value("whereabouts", &whereabouts.collect::<Vec<_>>());
}
