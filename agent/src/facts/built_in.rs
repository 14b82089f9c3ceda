//! The facts that any content has. Each is one entry, from which its name in conditions, its value and its row in the reference follow.

use populace_core::FactType;
use populace_meta::{Control, Property, riding};

use super::registry::Origin;
use super::values::View;
use crate::facts::{reachability, zone};
use crate::{AlertLevel, Script};

pub(crate) struct BuiltInFact {
    pub(crate) name: &'static str,
    /// What the reference says of it.
    pub(crate) meaning: &'static str,
    source: Source,
}

/// A fact's type, and how it is worked out. A number about what is not there is infinite.
enum Source {
    Flag(fn(&View<'_>) -> bool),
    Number(fn(&View<'_>) -> f32),
    /// One of some `words`, which may depend on the moods of the content.
    Word {
        words: fn(&[String]) -> Vec<String>,
        number: fn(&View<'_>) -> usize,
    },
    /// It has an origin that other code must be able to recognise, such as a property that can be written.
    Shared(FactType, Origin),
}

impl BuiltInFact {
    /// Its type, if these are the words of `local_mood`.
    pub(crate) fn fact_type(&self, moods: &[String]) -> FactType {
        match &self.source {
            Source::Flag(_) => FactType::Flag,
            Source::Number(_) => FactType::Number,
            Source::Word { words, .. } => FactType::Choice(words(moods)),
            Source::Shared(fact_type, _) => fact_type.clone(),
        }
    }

    /// Its origin, if it has this `place` in [`BUILT_IN`].
    pub(crate) fn origin(&self, place: usize) -> Origin {
        match self.source {
            Source::Shared(_, origin) => origin,
            Source::Flag(_) | Source::Number(_) | Source::Word { .. } => Origin::BuiltIn(place),
        }
    }

    #[inline]
    pub(crate) fn value(&self, view: &View<'_>) -> f32 {
        match self.source {
            Source::Flag(value) => value(view).into(),
            Source::Number(value) => value(view),
            Source::Word { number, .. } => number(view) as f32,
            Source::Shared(..) => unreachable!("its own origin gives the value"),
        }
    }
}

/// In the order of their `FactId`s, and of the reference.
pub(crate) static BUILT_IN: &[BuiltInFact] = &[
    BuiltInFact {
        name: "target.known",
        meaning: "Whether it has a target",
        source: Source::Flag(|view| view.target.is_some()),
    },
    BuiltInFact {
        name: "target.visible",
        meaning: "Whether it sees that now",
        source: Source::Flag(|view| view.target.is_some_and(|target| target.visible == 1)),
    },
    BuiltInFact {
        name: "target.distance",
        meaning: "To where it last knew the target to be",
        source: Source::Number(|view| view.distance_to(view.target.map(|target| target.position))),
    },
    BuiltInFact {
        name: "target.unseen_seconds",
        meaning: "Since it last saw the target itself, or first learnt of it",
        source: Source::Number(|view| match view.target {
            None => f32::INFINITY,
            Some(target) if target.visible == 1 => 0.0,
            Some(target) => view.seconds_since(target.sighted_at),
        }),
    },
    BuiltInFact {
        name: "in_cover",
        meaning: "Whether it has reached a cover that is not in the open",
        source: Source::Flag(|view| view.is_in_cover()),
    },
    BuiltInFact {
        name: "moving",
        meaning: "Whether it has somewhere to go",
        source: Source::Flag(|view| view.journey().is_moving()),
    },
    BuiltInFact {
        name: "hour",
        meaning: "The time of day, from 0 up to 24",
        source: Source::Number(|view| view.fact_context.scene.setting.clocks.hour()),
    },
    BuiltInFact {
        name: "health",
        meaning: "What was last written. At zero it is dead: it does nothing, and is nobody's target",
        source: Source::Shared(FactType::Number, Origin::Written(Property::Health)),
    },
    BuiltInFact {
        name: "target.health",
        meaning: "Its target's health",
        source: Source::Shared(FactType::Number, Origin::OfTarget(Property::Health)),
    },
    BuiltInFact {
        name: "unseen",
        meaning: "The host can write this, so that it thinks less often",
        source: Source::Shared(
            FactType::Flag,
            Origin::Written(Property::Flag(Control::UNSEEN)),
        ),
    },
    BuiltInFact {
        name: "in_low_cover",
        meaning: "The host can write this of a player who is down behind low cover",
        source: Source::Shared(
            FactType::Flag,
            Origin::Written(Property::Flag(Control::IN_LOW_COVER)),
        ),
    },
    BuiltInFact {
        name: "target.in_cover",
        meaning: "Whether its target was in cover when last seen",
        source: Source::Flag(|view| view.target.is_some_and(|target| target.in_cover == 1)),
    },
    BuiltInFact {
        name: "target.threat",
        meaning: "Its target's threat",
        source: Source::Shared(FactType::Number, Origin::TargetThreat),
    },
    BuiltInFact {
        name: "alertness",
        meaning: "From 0 to 100",
        source: Source::Number(|view| view.alert.value),
    },
    BuiltInFact {
        name: "alert",
        meaning: "The level that this has led to",
        source: Source::Word {
            words: |_| {
                AlertLevel::ALL
                    .iter()
                    .map(|level| level.name().into())
                    .collect()
            },
            number: |view| view.alert.level() as usize,
        },
    },
    BuiltInFact {
        name: "alert.seconds",
        meaning: "How long it has had that level",
        source: Source::Number(|view| view.seconds_since(view.alert.since)),
    },
    BuiltInFact {
        name: "alert.script",
        meaning: "The level that a post holds it at. Test it to skip an entry reaction",
        source: Source::Word {
            words: |_| {
                Script::ALL
                    .iter()
                    .map(|script| script.name().into())
                    .collect()
            },
            number: |view| view.post.script() as usize,
        },
    },
    BuiltInFact {
        name: "interest.distance",
        meaning: "To its point of interest",
        source: Source::Number(|view| view.distance_to(view.alert.interest())),
    },
    BuiltInFact {
        name: "interest.seconds",
        meaning: "Since that last moved by over 4 m",
        source: Source::Number(|view| match view.alert.interest() {
            Some(_) => view.seconds_since(view.alert.moved_at),
            None => f32::INFINITY,
        }),
    },
    BuiltInFact {
        name: "in_hazard",
        meaning: "Whether it stands in a hazard",
        source: Source::Flag(|view| zone::hazard(view).is_some()),
    },
    BuiltInFact {
        name: "level",
        meaning: "A whole number from 1, which the host can write",
        source: Source::Shared(FactType::Number, Origin::Written(Property::Level)),
    },
    BuiltInFact {
        name: "target.level",
        meaning: "Its target's level",
        source: Source::Shared(FactType::Number, Origin::OfTarget(Property::Level)),
    },
    BuiltInFact {
        name: "mounted",
        meaning: "Whether it is on another object",
        source: Source::Flag(|view| view.is_mounted(view.row)),
    },
    BuiltInFact {
        name: "local_mood",
        meaning: "The mood where it is, or `none`",
        source: Source::Word {
            words: <[String]>::to_vec,
            number: |view| view.mood().map_or(0, |mood| mood + 1),
        },
    },
    BuiltInFact {
        name: "target.seen_seconds",
        meaning: "How long it has had its target in sight",
        source: Source::Number(|view| view.target.map_or(0.0, |target| target.steady)),
    },
    BuiltInFact {
        name: "target.reachable",
        meaning: "Whether it has a way to its target that no hazard has just barred",
        source: Source::Flag(|view| {
            view.target
                .is_none_or(|target| reachability::can_reach(view, target))
        }),
    },
    BuiltInFact {
        name: "target.mounted",
        meaning: "Whether its target is on another object",
        source: Source::Flag(|view| view.target_row().is_some_and(|row| view.is_mounted(row))),
    },
    BuiltInFact {
        name: "target.health_share",
        meaning: "The same as `health_share`, of its target",
        source: Source::Number(|view| view.health_share(view.target_row())),
    },
    BuiltInFact {
        name: "health_share",
        meaning: "Its health over what its type starts with",
        source: Source::Number(|view| view.health_share(Some(view.row))),
    },
    BuiltInFact {
        name: "acting",
        meaning: "Whether it plays an action",
        source: Source::Flag(|view| view.is_acting()),
    },
    BuiltInFact {
        name: "driving",
        meaning: "Whether it drives what it is on",
        source: Source::Flag(|view| view.objects().drives(view.row)),
    },
    BuiltInFact {
        name: "driven",
        meaning: "Whether anyone does",
        source: Source::Flag(|view| {
            view.objects().mover(view.row) != view.objects().root(view.row)
        }),
    },
    BuiltInFact {
        name: "free_seats",
        meaning: "How many more it can carry",
        source: Source::Number(|view| {
            let setting = &view.fact_context.scene.setting;
            riding::free_seats(setting, view.objects(), view.row) as f32
        }),
    },
    BuiltInFact {
        name: "arc.height",
        meaning: "What its last `find_arc` found",
        source: Source::Number(|view| view.duty().arc),
    },
    BuiltInFact {
        name: "controlled",
        meaning: "Whether a player controls it",
        source: Source::Flag(|view| view.duty().allegiance.standing.is_player == 1),
    },
    BuiltInFact {
        name: "party.in_combat",
        meaning: "Whether anyone attacks its party, or did within 1.5 s",
        source: Source::Flag(|view| view.duty().allegiance.is_in_combat == 1),
    },
    BuiltInFact {
        name: "party.provoked",
        meaning: "Whether its party has dealt or taken damage",
        source: Source::Flag(|view| view.duty().allegiance.is_provoked == 1),
    },
    BuiltInFact {
        name: "flying",
        meaning: "Whether it is in the air",
        source: Source::Flag(|view| view.is_hovering() || view.journey().is_flying()),
    },
    BuiltInFact {
        name: "in_tether",
        meaning: "Whether it is inside its tether. With no tether it is",
        source: Source::Flag(|view| {
            zone::tether(view).is_none_or(|tether| tether.holds(view.position()))
        }),
    },
    BuiltInFact {
        name: "target.in_tether",
        meaning: "The same of its target",
        source: Source::Flag(|view| {
            view.target.is_some_and(|target| {
                zone::tether(view).is_none_or(|tether| tether.holds(target.position))
            })
        }),
    },
    BuiltInFact {
        name: "tether.reachable",
        meaning: "Whether it has a route to the middle of its tether. With no tether it has",
        source: Source::Flag(|view| {
            zone::tether(view)
                .is_none_or(|tether| !reachability::is_cut_off(view, tether.cuboid.base))
        }),
    },
    BuiltInFact {
        name: "target.bearing",
        meaning: "The degrees from its facing to its target, which are above zero to the right",
        source: Source::Number(|view| {
            view.target
                .map_or(f32::INFINITY, |target| view.bearing(target.position))
        }),
    },
];

#[cfg(test)]
mod tests {
    use super::BUILT_IN;
    use crate::FactRegistry;

    #[test]
    fn each_fixed_id_is_that_of_its_fact() {
        assert_eq!(
            BUILT_IN[FactRegistry::TARGET_VISIBLE.0].name,
            "target.visible"
        );
        assert_eq!(
            BUILT_IN[FactRegistry::TARGET_DISTANCE.0].name,
            "target.distance"
        );
        assert_eq!(BUILT_IN[FactRegistry::IN_COVER.0].name, "in_cover");
    }
}
