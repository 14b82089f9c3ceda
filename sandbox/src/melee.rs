//! Blows that are announced, and what counters them.

use glam::Vec3;
use populace::{Command, Content, ObjectId};
use serde::{Deserialize, Serialize};

use crate::gunfire::Field;
use crate::{Error, on_map};

/// The radius of a body, for being hit.
const GIRTH: f32 = 0.3;
/// A counter that must face the blow works within the angle that has this cosine.
const FACING: f32 = 0.7;

/// The ground that a blow will land on.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sweep {
    place: Vec3,
    /// From there to the middle of its far edge.
    reach: Vec3,
    degrees: f32,
    /// The names of its parameters that are true.
    counters: Vec<String>,
}

/// What a body plays against a blow: the counter's name, and whether that works from any side.
pub(crate) type Guard<'a> = (&'a str, bool);

impl Sweep {
    pub(crate) fn of(content: &Content, command: &Command) -> Self {
        let counters = command
            .parameters
            .iter()
            .filter(|it| it.number != 0.0)
            .map(|it| content.text(it.name).into());
        let place = Vec3::from(command.position);
        Self {
            place,
            reach: Vec3::from(command.destination) - place,
            degrees: command.angle,
            counters: counters.collect(),
        }
    }

    fn covers(&self, body: Vec3) -> bool {
        let offset = body - self.place;
        let is_within_angle = || {
            on_map(offset)
                .normalize_or_zero()
                .dot(on_map(self.reach).normalize_or_zero())
                >= libm::cosf(self.degrees.to_radians() / 2.0)
        };
        offset.length() <= self.reach.length() + GIRTH && (self.degrees == 0.0 || is_within_angle())
    }
}

impl Field<'_> {
    /// Lands a blow on all of other factions who are in its `sweep`, unless they counter it.
    pub(crate) fn strike<'a>(
        &mut self,
        attacker: ObjectId,
        sweep: &Sweep,
        damage: f32,
        guard: impl Fn(ObjectId) -> Option<Guard<'a>>,
    ) -> Result<(), Error> {
        let side = self.world.object(attacker).map(|object| object.faction);
        for victim in self.everyone() {
            let is_hit = |it: &populace::Object| {
                Some(it.faction) != side && it.health > 0.0 && sweep.covers(it.position.into())
            };
            let Some(object) = self.world.object(victim).filter(is_hit) else {
                continue;
            };
            let place = Vec3::from(object.position);
            let works = |counter: &str| sweep.counters.iter().any(|it| it == counter);
            let faces = on_map(sweep.place - place)
                .normalize_or_zero()
                .dot(on_map(object.facing))
                >= FACING;
            let is_countered = match self.players.iter().find(|player| player.id == victim) {
                Some(player) => match player.counters.as_ref().filter(|it| works(it.get_ref())) {
                    Some(option) => self
                        .world
                        .use_option(victim, self.stage.name(self.world.content(), option)?)?,
                    None => false,
                },
                None => guard(victim)
                    .is_some_and(|(counter, any_side)| works(counter) && (any_side || faces)),
            };
            if is_countered {
                self.afflict("countered", victim, place, attacker, None);
            } else {
                self.wound(victim, attacker, sweep.place, damage)?;
            }
        }
        Ok(())
    }
}
