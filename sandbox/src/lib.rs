//! A stand-in game with no graphics: bodies, walls, weapons, scripted players, a world generator and scenarios.
//!
//! It plays through the public API of `populace` alone, and makes no decision for an NPC. Only its checks and its
//! import of maps reach what is hidden. This crate is internal and may change
//! in any release.

mod anomalies;
mod bodies;
mod cast;
mod error;
mod expect;
mod flaws;
mod gunfire;
mod gunner;
mod melee;
mod missile;
mod pilot;
mod player;
mod populate;
mod rules;
mod run;
mod scenario;
mod scenes;
mod script;
mod sites;
mod stage;
mod terrain;
mod walls;

pub use anomalies::{Anomaly, AnomalyKind, Detector};
pub use error::{Error, read, toml_files};
pub use expect::Verdict;
pub use run::{FRAMES_PER_SECOND, Probe, Run};
pub use scenario::{Scenario, ScenarioFile};
pub use scenes::{KNOWN_ANOMALIES, random_scene};
pub use stage::{Overrides, Stage};
pub use terrain::Terrain;

/// A place on the map as a position on the ground.
fn on_ground(place: glam::Vec2) -> [f32; 3] {
    [place.x, 0.0, place.y]
}

/// A position as a place on the map.
fn on_map(position: impl Into<[f32; 3]>) -> glam::Vec2 {
    let [x, _, z] = position.into();
    glam::Vec2::new(x, z)
}

/// A unit vector in a random direction.
fn any_direction(random: &mut fastrand::Rng) -> glam::Vec2 {
    let (sine, cosine) = libm::sincosf(random.f32() * std::f32::consts::TAU);
    glam::Vec2::new(cosine, sine)
}

/// A random place in a list of `len`. It draws 32 bits on every platform.
fn any_index(random: &mut fastrand::Rng, len: usize) -> usize {
    random.u32(..len as u32) as usize
}
