//! Our side of the crowd: a `World`, and a stand-in host whose bodies follow their intents exactly.

use std::time::Duration;

use cpu_time::ThreadTime;
use glam::Vec3;
use populace::{
    CommandKind, Content, Errand, Error, EventKind, Host, Input, Level, NewObject, ObjectId, Pose,
    Settings, Simd, Source, Viewer, World,
};

use super::{Crowd, FRAME_SECONDS, FRAMES_A_SECOND, Order, RADIUS, SIDE, SPEED, WALKERS};

/// Frames in which every walker must have turned real.
const SPAWN_FRAMES: usize = FRAMES_A_SECOND;

/// A world of real walkers. An object's user data is its walker's number.
pub struct PopulaceCrowd {
    world: World,
    objects: Vec<ObjectId>,
    positions: Vec<Vec3>,
    /// The pose of each body that has been spawned.
    poses: Vec<Pose>,
    stopped: Vec<usize>,
}

impl PopulaceCrowd {
    /// Creates a walker at each start, and plays until they have bodies.
    pub fn new(level: &Level, starts: &[Vec3], simd: Simd) -> Result<Self, Error> {
        let text = format!(
            "presence = {{ real_cap = {WALKERS}, real_range = {SIDE}, spawns_at_once = {WALKERS} }}
            density.cap = {WALKERS}
            types.walker = {{ radius = {RADIUS}, walk_speed = {SPEED} }}"
        );
        let content = Content::parse(&[Source::new("crowd.toml", text)])?;
        let mut host = Host::with_threads(1);
        host.simd = simd;
        // Budgets that are counts give the same arrivals and overlaps on any machine.
        let mut world = World::new(&host, level, &content, &Settings::lockstep())?;
        let mut objects = Vec::new();
        for (walker, start) in starts.iter().enumerate() {
            let mut object = NewObject::new("walker", start.to_array());
            object.user_data = walker as u64;
            objects.push(world.create(&object)?);
        }
        let mut crowd = Self {
            world,
            objects,
            positions: starts.to_vec(),
            poses: Vec::new(),
            stopped: Vec::new(),
        };
        for _ in 0..SPAWN_FRAMES {
            crowd.play_frame(&[])?;
        }
        Ok(crowd)
    }

    fn play_frame(&mut self, orders: &[Order]) -> Result<Duration, Error> {
        let viewers = [Viewer::new([SIDE / 2.0, 2.0, SIDE / 2.0])];
        let mut input = Input::new(FRAME_SECONDS);
        input.viewers = &viewers;
        input.poses = &self.poses;

        let start = ThreadTime::now();
        for order in orders {
            self.world
                .send(self.objects[order.walker], &Errand::new(order.goal.into()))?;
        }
        self.world.step(&input)?;
        let time = start.elapsed();

        self.move_bodies();
        self.note_stopped();
        Ok(time)
    }

    fn move_bodies(&mut self) {
        let output = self.world.output();
        self.poses.clear();
        for intent in output.intents {
            let position = &mut self.positions[intent.user_data as usize];
            *position += Vec3::from(intent.velocity) * FRAME_SECONDS;
            self.poses
                .push(Pose::new(intent.object, position.to_array(), intent.facing));
        }
        for command in output.commands {
            if command.kind == CommandKind::Spawn {
                self.positions[command.user_data as usize] = command.position.into();
                self.poses.retain(|pose| pose.object != command.object);
                self.poses
                    .push(Pose::new(command.object, command.position, command.facing));
            }
        }
    }

    fn note_stopped(&mut self) {
        self.stopped.clear();
        for event in self.world.output().events {
            if matches!(
                event.kind,
                EventKind::Arrived | EventKind::NoRoute | EventKind::ErrandDropped
            ) {
                self.stopped.push(event.user_data as usize);
            }
        }
    }
}

impl Crowd for PopulaceCrowd {
    fn step(&mut self, orders: &[Order]) -> Result<Duration, String> {
        let time = self.play_frame(orders).map_err(|error| error.to_string())?;
        match self.world.output().intents.len() {
            WALKERS => Ok(time),
            real => Err(format!("only {real} of {WALKERS} walkers are real")),
        }
    }

    fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    fn stopped(&self) -> &[usize] {
        &self.stopped
    }
}
