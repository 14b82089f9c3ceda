//! The level and the cast of each scene. Lengths are metres.

use std::ops::Range;

use godot::prelude::*;
use populace::Mesh;

use crate::Result;

/// The distance between neighbours in a group at the start.
const SPACING: f32 = 1.2;

/// An NPC that is sent from `start` to `goal`.
pub struct Walker {
    pub start: Vector3,
    pub goal: Vector3,
}

pub enum Cast {
    Walkers(Vec<Walker>),
    /// Where each chaser starts. The player stands at the origin.
    Chasers(Vec<Vector3>),
}

pub struct Scene {
    pub mesh: Mesh,
    pub cast: Cast,
    /// For how long it is played.
    pub seconds: f32,
}

impl Scene {
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "doorway" => Ok(doorway()),
            "stairs" => Ok(stairs()),
            "horde" => Ok(horde()),
            _ => Err(format!("expected doorway, stairs or horde, found `{name}`").into()),
        }
    }
}

/// Two groups of 10 change sides through a doorway 1.2 m wide.
fn doorway() -> Scene {
    let mut mesh = ground(10.0);
    for wall in [-10.0..-0.6, 0.6..10.0] {
        mesh.add_block(rectangle(-0.15..0.15, wall, 0.0), [0.0, 3.0, 0.0]);
    }
    let west = group(Vector3::new(-6.0, 0.0, 0.0), 2, 5);
    let east = group(Vector3::new(6.0, 0.0, 0.0), 2, 5);
    Scene {
        mesh,
        cast: change_places(&west, &east),
        seconds: 60.0,
    }
}

/// Twelve go up a flight 2 m wide to a landing, and twelve come down. There is floor under the landing too.
///
/// `CharacterBody3D` climbs no steps, so the flight is a ramp, as the colliders of stairs usually are in Godot.
fn stairs() -> Scene {
    const RISE: f32 = 3.0;
    const RUN: f32 = 5.0;
    const RAILING: [f32; 3] = [0.0, 1.1, 0.0];
    let slope = |z| rectangle(0.0..RUN, z, 0.0).map(|[x, _, z]| [x, x * RISE / RUN, z]);

    let mut mesh = ground(15.0);
    mesh.add_quad(slope(-1.0..1.0));
    mesh.add_block(slope(-1.1..-1.0), RAILING);
    mesh.add_block(slope(1.0..1.1), RAILING);
    mesh.add_quad(rectangle(RUN..14.0, -4.0..4.0, RISE));
    for (x, z) in [
        (RUN..5.1, -4.0..-1.0),
        (RUN..5.1, 1.0..4.0),
        (RUN..14.0, -4.1..-4.0),
        (RUN..14.0, 4.0..4.1),
        (14.0..14.1, -4.0..4.0),
    ] {
        mesh.add_block(rectangle(x, z, RISE), RAILING);
    }
    let below = group(Vector3::new(-6.0, 0.0, 0.0), 3, 4);
    let above = group(Vector3::new(11.0, RISE, 0.0), 3, 4);
    Scene {
        mesh,
        cast: change_places(&below, &above),
        seconds: 60.0,
    }
}

/// Sixty chasers come from one side at a player who stands.
fn horde() -> Scene {
    Scene {
        mesh: ground(25.0),
        cast: Cast::Chasers(group(Vector3::new(-16.0, 0.0, 0.0), 6, 10)),
        seconds: 40.0,
    }
}

/// A square floor that reaches this far from the origin.
fn ground(reach: f32) -> Mesh {
    let mut mesh = Mesh::new("level", Vec::new(), Vec::new());
    mesh.add_quad(rectangle(-reach..reach, -reach..reach, 0.0));
    mesh
}

/// The corners of a level rectangle that faces up.
fn rectangle(x: Range<f32>, z: Range<f32>, height: f32) -> [[f32; 3]; 4] {
    [
        [x.start, height, z.start],
        [x.start, height, z.end],
        [x.end, height, z.end],
        [x.end, height, z.start],
    ]
}

/// A grid of places round `middle`, with its ranks along X and its files along Z.
fn group(middle: Vector3, ranks: u16, files: u16) -> Vec<Vector3> {
    let offset = |nth: u16, count: u16| SPACING * (f32::from(nth) - f32::from(count - 1) / 2.0);
    let place = |nth| Vector3::new(offset(nth / files, ranks), 0.0, offset(nth % files, files));
    (0..ranks * files).map(|nth| middle + place(nth)).collect()
}

/// Sends each member of a group to where its counterpart in the other group starts.
fn change_places(first: &[Vector3], second: &[Vector3]) -> Cast {
    let trips = first.iter().zip(second).chain(second.iter().zip(first));
    Cast::Walkers(
        trips
            .map(|(&start, &goal)| Walker { start, goal })
            .collect(),
    )
}
