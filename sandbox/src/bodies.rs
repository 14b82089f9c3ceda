//! The bodies of real NPCs. They lag behind their intents and turn slowly, as animated ones do.

use std::collections::BTreeMap;

use glam::Vec2;
use populace::{Command, CommandId, CommandKind, Content, Intent, ObjectId, Outcome, OutcomeKind, Pose};
use serde::{Deserialize, Serialize};

use crate::walls::Walls;
use crate::{on_ground, on_map};

/// Seconds in which a body takes up most of a change of velocity.
const LAG: f32 = 0.1;
/// Radians a second.
const TURN_RATE: f32 = 8.0;

#[derive(Clone, Serialize, Deserialize)]
struct Body {
    place: Vec2,
    velocity: Vec2,
    facing: Vec2,
    /// The actions that it plays, each with the seconds that it has left.
    actions: Vec<(CommandId, f32)>,
    /// Its last crossing, and where that ends.
    crossing: (CommandId, Vec2),
}

impl Body {
    fn put(&mut self, command: &Command) {
        (self.place, self.facing, self.velocity) = (on_map(command.position), on_map(command.facing), Vec2::ZERO);
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Bodies(BTreeMap<ObjectId, Body>);

impl Bodies {
    /// Carries out a command.
    ///
    /// # Panics
    /// If Populace sends one that makes no sense, which would be a fault of its own.
    pub(crate) fn obey(&mut self, command: &Command, content: &Content, outcomes: &mut Vec<Outcome>) {
        let before = match command.kind {
            CommandKind::Spawn => {
                let (place, facing) = (on_map(command.position), on_map(command.facing));
                let body =
                    Body { place, velocity: Vec2::ZERO, facing, actions: Vec::new(), crossing: Default::default() };
                assert!(self.0.insert(command.object, body).is_none(), "{command:?} is for a body that exists");
                return outcomes.push(Outcome::new(command.id, OutcomeKind::Done));
            }
            CommandKind::Release => self.0.remove(&command.object).map(drop),
            CommandKind::StartAction | CommandKind::Cross => self.0.get_mut(&command.object).map(|body| {
                let length = content.stand_in(command.name).unwrap_or(f32::INFINITY);
                body.actions.push((command.id, length - command.elapsed));
                if command.kind == CommandKind::Cross {
                    body.crossing = (command.id, on_map(command.destination));
                } else if command.place != u32::MAX {
                    body.put(command);
                }
            }),
            CommandKind::Teleport => self.0.get_mut(&command.object).map(|body| body.put(command)),
            _ => self.0.get_mut(&command.object).map(|body| body.actions.retain(|(id, _)| *id != command.id)),
        };
        assert!(before.is_some(), "{command:?} is for a body that does not exist");
    }

    /// Moves a body toward its intent for `seconds`, and plays its actions. Returns its pose.
    pub(crate) fn follow(&mut self, intent: &Intent, seconds: f32, walls: &Walls, outcomes: &mut Vec<Outcome>) -> Pose {
        let body = self.0.get_mut(&intent.object).expect("an intent is for a body that exists");
        body.velocity += (on_map(intent.velocity) - body.velocity) * (seconds / LAG).min(1.0);
        body.place = walls.slide(body.place, body.velocity * seconds);

        let (wanted, (sine, cosine)) = (on_map(intent.facing), libm::sincosf(TURN_RATE * seconds));
        body.facing = match body.facing.dot(wanted) >= cosine {
            true => wanted,
            false => body.facing.rotate(Vec2::new(cosine, sine.copysign(body.facing.perp_dot(wanted)))),
        };

        body.actions.iter_mut().for_each(|(_, left)| *left -= seconds);
        if body.actions.iter().any(|&(id, left)| id == body.crossing.0 && left <= 0.0) {
            body.place = body.crossing.1;
        }
        let over = body.actions.extract_if(.., |(_, left)| *left <= 0.0);
        outcomes.extend(over.map(|(id, _)| Outcome::new(id, OutcomeKind::Done)));
        Pose::new(intent.object, on_ground(body.place), on_ground(body.facing))
    }
}
