//! Joins a Populace world to Godot's physics. It decides nothing for an NPC.

use std::collections::BTreeMap;

use godot::classes::{CollisionShape3D, ConcavePolygonShape3D, StaticBody3D};
use godot::prelude::*;
use populace::{
    Bake, CommandKind, Content, Geometry, Host, Input, Mesh, NewObject, ObjectId, Outcome,
    OutcomeKind, Pose, Settings, Viewer, World,
};

use crate::Result;
use crate::body::{Action, Body};

pub struct Npcs {
    pub world: World,
    pub bodies: BTreeMap<ObjectId, Body>,
    /// The parent of the level and the bodies. It must lie at the origin.
    root: Gd<Node3D>,
    /// What the next step will be told of the actions that have ended.
    outcomes: Vec<Outcome>,
}

impl Npcs {
    /// Makes `mesh` both Godot's collider and Populace's level.
    pub fn new(
        mut root: Gd<Node3D>,
        mesh: &Mesh,
        content: &Content,
        settings: &Settings,
    ) -> Result<Self> {
        let host = Host::with_threads(1);
        let mut geometry = Geometry::default();
        geometry.meshes.push(mesh.clone());
        let baked = Bake::default().run(&host, &geometry, |_| {})?;
        let level = baked.build(&host, |_| {})?;
        root.add_child(&collider(mesh));
        Ok(Self {
            world: World::new(&host, &level, content, settings)?,
            bodies: BTreeMap::new(),
            root,
            outcomes: Vec::new(),
        })
    }

    /// Adds a body that NPCs notice and avoid, and that gets no intents.
    pub fn add_player(&mut self, position: Vector3) -> Result<ObjectId> {
        let player = NewObject::player("player", position.to_array());
        let object = self.world.create(&player)?;
        let pose = Pose::new(object, player.position, player.facing);
        self.bodies.insert(object, Body::new(&mut self.root, &pose));
        Ok(object)
    }

    /// Runs one frame. Call it from `_physics_process`.
    pub fn step(&mut self, seconds: f32, camera: Vector3) -> Result<()> {
        let poses = self.poses();
        let viewers = [Viewer::new(camera.to_array())];
        let mut input = Input::new(seconds);
        input.viewers = &viewers;
        input.poses = &poses;
        input.outcomes = &self.outcomes;
        self.world.step(&input)?;
        self.outcomes.clear();

        self.obey_commands();
        self.follow_intents(seconds);
        self.play_actions(seconds);
        Ok(())
    }

    fn poses(&self) -> Vec<Pose> {
        let pose = |(&object, body): (&ObjectId, &Body)| {
            Pose::new(object, body.position().to_array(), body.facing().to_array())
        };
        self.bodies.iter().map(pose).collect()
    }

    fn obey_commands(&mut self) {
        for command in self.world.output().commands {
            let object = command.object;
            let pose = Pose::new(object, command.position, command.facing);
            match (command.kind, self.bodies.get_mut(&object)) {
                (CommandKind::Spawn, None) => {
                    self.bodies.insert(object, Body::new(&mut self.root, &pose));
                }
                (CommandKind::Release, Some(body)) => {
                    body.node.queue_free();
                    self.bodies.remove(&object);
                }
                (CommandKind::Teleport, Some(body)) => body.place(&pose),
                (CommandKind::StartAction, Some(body)) => {
                    let length = self.world.content().stand_in(command.name);
                    body.action = length.map(|seconds| Action {
                        command: command.id,
                        seconds_left: seconds - command.elapsed,
                    });
                }
                (CommandKind::CancelAction, Some(body)) => body.action = None,
                _ => {}
            }
        }
    }

    fn follow_intents(&mut self, seconds: f32) {
        for intent in self.world.output().intents {
            if let Some(body) = self.bodies.get_mut(&intent.object) {
                body.follow(intent, seconds);
            }
        }
    }

    fn play_actions(&mut self, seconds: f32) {
        for body in self.bodies.values_mut() {
            let Some(action) = &mut body.action else {
                continue;
            };
            action.seconds_left -= seconds;
            if action.seconds_left <= 0.0 {
                self.outcomes
                    .push(Outcome::new(action.command, OutcomeKind::Done));
                body.action = None;
            }
        }
    }
}

fn collider(mesh: &Mesh) -> Gd<StaticBody3D> {
    // The front of a triangle is wound clockwise in Godot, and anticlockwise in Populace.
    let corners = mesh.triangles.iter().flat_map(|&[a, b, c]| [a, c, b]);
    let faces: PackedVector3Array = corners
        .map(|corner| Vector3::from_array(mesh.vertices[corner as usize]))
        .collect();
    let mut triangles = ConcavePolygonShape3D::new_gd();
    triangles.set_faces(&faces);
    let mut shape = CollisionShape3D::new_alloc();
    shape.set_shape(&triangles);
    let mut level = StaticBody3D::new_alloc();
    level.add_child(&shape);
    level
}
