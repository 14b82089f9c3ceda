//! The bodies of real NPCs. They lag behind their intents and turn slowly, as animated ones do.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use populace::{
    Command, CommandId, CommandKind, Content, CoverHeight, Gait, Intent, Name, ObjectId, Outcome,
    OutcomeKind, Pose,
};
use serde::{Deserialize, Serialize};

use crate::pilot::Pilot;
use crate::scenario::BodiesEntry;
use crate::{Stage, on_ground, on_map};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Body {
    position: Vec3,
    /// What it is trying to move at, and what it did move at in the last frame.
    velocity: Vec3,
    moved: Vec2,
    facing: Vec2,
    /// The actions that it plays, each with the seconds that it has left.
    actions: Vec<(CommandId, f32)>,
    /// Its last crossing, and where that ends.
    crossing: (CommandId, Vec3),
    /// The move that the game makes by itself.
    pilot: Option<Pilot>,
    /// The body that it is attached to, or null.
    parent: ObjectId,
    /// The action that carries it, and at what velocity.
    leap: (CommandId, Vec3),
    /// If it is in a cover: which way that faces, and whether it is down behind it.
    cover: Option<(Vec2, bool)>,
}

impl Body {
    fn play(&mut self, seconds: f32, outcomes: &mut Vec<Outcome>) {
        self.actions
            .iter_mut()
            .for_each(|(_, left)| *left -= seconds);
        if self
            .actions
            .iter()
            .any(|&(id, left)| id == self.crossing.0 && left <= 0.0)
        {
            self.position = self.crossing.1;
        }
        let over = self.actions.extract_if(.., |(_, left)| *left <= 0.0);
        outcomes.extend(over.map(|(id, _)| Outcome::new(id, OutcomeKind::Done)));
    }

    fn put(&mut self, command: &Command) {
        self.position = command.position.into();
        self.facing = on_map(command.facing);
        self.velocity = Vec3::ZERO;
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Bodies(BTreeMap<ObjectId, Body>);

impl Bodies {
    /// Carries out a command.
    ///
    /// # Panics
    /// If Populace sends one that makes no sense, which would be a fault of its own.
    pub(crate) fn obey(
        &mut self,
        command: &Command,
        stage: &Stage,
        content: &Content,
        outcomes: &mut Vec<Outcome>,
    ) {
        if command.kind == CommandKind::Spawn {
            assert!(
                self.0.insert(command.object, Body::default()).is_none(),
                "{command:?} is for a body that exists"
            );
            outcomes.push(Outcome::new(command.id, OutcomeKind::Done));
        }
        let body = self
            .0
            .get_mut(&command.object)
            .unwrap_or_else(|| panic!("{command:?} is for a body that does not exist"));
        match command.kind {
            CommandKind::Spawn | CommandKind::Teleport => body.put(command),
            CommandKind::Release => _ = self.0.remove(&command.object),
            CommandKind::StartAction | CommandKind::Cross => {
                let length = content.stand_in(command.name).unwrap_or(f32::INFINITY);
                body.actions.push((command.id, length - command.elapsed));
                if command.kind == CommandKind::Cross {
                    body.crossing = (command.id, command.destination.into());
                } else if stage
                    .scenario
                    .rules(content.text(command.name))
                    .any(|rule| rule.leaps)
                {
                    body.leap = (
                        command.id,
                        (Vec3::from(command.destination) - body.position) / length,
                    );
                } else if command.place != populace::NO_PLACE {
                    body.put(command);
                }
            }
            CommandKind::Bark | CommandKind::Telegraph => {}
            CommandKind::Mount => body.parent = command.target,
            CommandKind::Dismount => {
                body.put(command);
                body.parent = ObjectId::NULL;
                body.position = stage.terrain.slide(body.position, body.facing.perp() * 0.1);
            }
            CommandKind::Move => {
                body.pilot = Pilot::new(
                    command.id,
                    &stage.terrain.walls,
                    on_map(body.position),
                    on_map(command.destination),
                );
                outcomes.extend(
                    body.pilot
                        .is_none()
                        .then(|| Outcome::new(command.id, OutcomeKind::Failed)),
                );
            }
            _ => {
                body.actions.retain(|(id, _)| *id != command.id);
                body.pilot.take_if(|pilot| pilot.command == command.id);
            }
        }
    }

    /// Moves a body toward its intent for `seconds`, and plays its actions. Returns its pose.
    pub(crate) fn follow(
        &mut self,
        intent: &Intent,
        seconds: f32,
        stage: &Stage,
        outcomes: &mut Vec<Outcome>,
    ) -> Pose {
        let carrier = self
            .0
            .get(&intent.object)
            .and_then(|body| self.0.get(&body.parent))
            .map(|parent| parent.position);
        let body = self
            .0
            .get_mut(&intent.object)
            .expect("an intent is for a body that exists");
        let BodiesEntry {
            lag,
            turn_rate,
            root_motion,
        } = stage.scenario.file.bodies;
        let mut velocity = Vec3::from(intent.velocity);
        let mut facing = on_map(intent.facing);
        if let Some(pilot) = &mut body.pilot {
            match pilot.steer(
                on_map(body.position),
                if intent.gait == Gait::Run { 4.0 } else { 1.4 },
                lag.0,
            ) {
                Some(own) => {
                    velocity = on_ground(own).into();
                    facing = own.normalize_or(facing);
                }
                None => outcomes.extend(
                    body.pilot
                        .take()
                        .map(|pilot| Outcome::new(pilot.command, OutcomeKind::Done)),
                ),
            }
        }

        let (sine, cosine) = libm::sincosf((turn_rate.0.to_radians() * seconds).min(3.0));
        body.facing = match body.facing.dot(facing) >= cosine {
            true => facing,
            false => body.facing.rotate(Vec2::new(
                cosine,
                sine.copysign(body.facing.perp_dot(facing)),
            )),
        };
        let is_there = on_map(intent.stop_position).distance(on_map(body.position)) < 1.0
            && intent.gait == Gait::Stand;
        body.cover = (is_there && intent.cover_height != CoverHeight::Open).then(|| {
            (
                on_map(intent.stop_facing),
                intent.stance == intent.stop_stance && intent.stance != Name::default(),
            )
        });
        if body.actions.iter().any(|&(id, _)| id == body.leap.0) {
            velocity = body.leap.1;
            body.velocity = body.leap.1;
        } else if root_motion && !intent.flying && intent.gait != Gait::Strafe {
            // Its animation takes it forward, or backward, at whatever of the intent lies that way.
            let along = on_map(velocity).dot(body.facing);
            velocity = on_ground(
                body.facing
                    * if on_map(velocity).dot(facing) < 0.0 {
                        along
                    } else {
                        along.max(0.0)
                    },
            )
            .into();
        }
        body.velocity += (velocity - body.velocity) * (seconds / lag.0).min(1.0);
        let before = body.position;
        let by = body.velocity * seconds;
        body.position = carrier.unwrap_or_else(|| {
            if intent.flying {
                before + by
            } else {
                stage.terrain.slide(before, on_map(by))
            }
        });
        body.moved = on_map(body.position - before) / seconds;

        body.play(seconds, outcomes);
        Pose::new(intent.object, body.position.into(), on_ground(body.facing))
    }

    /// Makes a player's body one of these, if it is not yet. Returns the seconds for which it still plays something.
    pub(crate) fn adopt(&mut self, pose: &Pose) -> f32 {
        let body = self.0.entry(pose.object).or_default();
        body.position = pose.position.into();
        body.facing = on_map(pose.facing);
        body.actions.retain(|(_, left)| left.is_finite());
        body.actions
            .iter()
            .map(|&(_, left)| left)
            .fold(0.0, f32::max)
    }

    /// Knocks a body some way over the floor.
    pub(crate) fn push(&mut self, stage: &Stage, object: ObjectId, by: Vec2) {
        if let Some(body) = self.0.get_mut(&object) {
            body.position = stage.terrain.slide(body.position, by);
        }
    }

    /// Puts a body where a player has moved it in some `seconds`, if it is one of these. What it plays goes on.
    pub(crate) fn drive(&mut self, pose: &Pose, seconds: f32, outcomes: &mut Vec<Outcome>) {
        if let Some(body) = self.0.get_mut(&pose.object) {
            body.play(seconds, outcomes);
            body.position = pose.position.into();
            body.facing = on_map(pose.facing);
            body.velocity = Vec3::ZERO;
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.0.keys().copied()
    }

    pub(crate) fn has(&self, object: ObjectId) -> bool {
        self.0.contains_key(&object)
    }

    /// If a body is in a cover: which way that faces, and whether it is down behind it.
    pub(crate) fn cover(&self, object: ObjectId) -> Option<(Vec2, bool)> {
        self.0.get(&object)?.cover
    }

    /// Whether a body neither moves nor plays an action.
    pub(crate) fn is_idle(&self, object: ObjectId) -> bool {
        self.0
            .get(&object)
            .is_some_and(|body| body.actions.is_empty() && body.moved.length() < 0.3)
    }

    /// How fast a body moved in the last frame.
    pub(crate) fn velocity(&self, object: ObjectId) -> Option<Vec2> {
        Some(self.0.get(&object)?.moved)
    }

    /// How far a body is from the nearest other.
    pub(crate) fn room(&self, object: ObjectId) -> Option<f32> {
        let own = self.0.get(&object)?.position;
        self.0
            .iter()
            .filter(|(other, _)| **other != object)
            .map(|(_, other)| other.position.distance(own))
            .reduce(f32::min)
    }
}
