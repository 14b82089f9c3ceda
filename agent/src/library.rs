//! The content that real NPCs use.

use populace_core::{Name, PlayDuration, SECOND, Time};
use populace_planner::Tree;
use populace_tactics::{Cone, PositionQuery};
use serde::Deserialize;

use crate::TaskKind;

/// An action that the host can play, as content declares it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Action {
    /// How long an `act` task waits for the host's outcome before it fails.
    pub timeout: PlayDuration,
    /// How long it takes in a game that has no animation for it. Without this, it goes on until it is cancelled.
    pub stand_in: Option<PlayDuration>,
}

impl Default for Action {
    fn default() -> Self {
        Self { timeout: PlayDuration(10 * SECOND), stand_in: None }
    }
}

/// What a real NPC's type gives it.
#[derive(Clone, Debug)]
pub struct Mind {
    /// The type's name.
    pub name: Name,
    /// A place in [`Library::trees`].
    pub tree: usize,
    /// Frames from one thought to the next, unless something wakes it.
    pub think_frames: u32,
    /// Metres a second.
    pub run_speed: f32,
    /// Metres above its feet, from where it looks and where others see it.
    pub eye_height: f32,
    /// Its vision cone, and how long it remembers a target; or nothing, if it notices nobody.
    pub sight: Option<(Cone, Time)>,
    /// For each type, whether this one takes it as a target.
    pub hostile_to: Vec<bool>,
    /// Whether any type takes this one as a target.
    pub is_target: bool,
}

/// All content that real NPCs use.
#[derive(Default)]
pub struct Library {
    /// One for each type.
    pub minds: Vec<Mind>,
    /// Every tree.
    pub trees: Vec<Tree>,
    /// Every task of every tree, with its name.
    pub tasks: Vec<(Name, TaskKind)>,
    /// The actions.
    pub actions: Vec<(Name, Action)>,
    /// The kinds of token, and how many of each there are.
    pub tokens: Vec<(Name, u16)>,
    /// The position queries.
    pub queries: Vec<(Name, PositionQuery)>,
}
