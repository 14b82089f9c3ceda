//! The content that real NPCs use.

use populace_core::{Name, Time};
use populace_planner::Tree;
use populace_tactics::{Cone, PositionQuery};

use crate::{Action, Catalogue, Destination, TaskKind};

/// What a real NPC's type gives it.
#[derive(Clone, Debug)]
pub struct Mind {
    /// A place in [`Library::trees`].
    pub tree: usize,
    /// Frames from one thought to the next, unless something wakes it.
    pub think_frames: u32,

    /// Metres above its feet, from where it looks and where others see it.
    pub eye_height: f32,
    /// Metres from its middle to its side.
    pub radius: f32,
    /// Whether it steers round others.
    pub gives_way: bool,
    /// How long it pushes on with no headway before it tries another way.
    pub patience: Time,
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
    /// Each action as a task plays it, with that task's parameters.
    pub performances: Vec<(Name, Action)>,
    /// For each need, the stance of its action.
    pub need_stances: Vec<Name>,
    /// Where `go_to` tasks go.
    pub destinations: Vec<Destination>,
    /// Every fact.
    pub facts: Catalogue,
    /// The kinds of token, and how many of each there are.
    pub tokens: Vec<(Name, u16)>,
    /// The position queries.
    pub queries: Vec<(Name, PositionQuery)>,
}
