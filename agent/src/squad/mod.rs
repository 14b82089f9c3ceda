//! What NPCs have to do with each other: tokens, barks, disturbances, and what they have made.

pub mod bark;
pub mod creations;
pub mod disturbance;
pub mod token;

use bytemuck::{Pod, Zeroable};
use populace_core::{Column, Name, ObjectId, Rows, Time, state};

use crate::AgentDefinitions;
use crate::directive::Directives;
use crate::facts::reachability::Stall;
use crate::facts::subject::SubjectSearch;
use crate::party::{Allegiance, Fighter};
use crate::squad::bark::{MOST_SPOKEN, Spoken};
use crate::squad::creations::Creation;
use crate::squad::disturbance::{Disturbance, MOST_DISTURBANCES};

/// What the coordinator knows of one agent. An empty one is all zeros.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Duty {
    /// The ids of the order and the objective that its tree has been shown.
    pub(crate) directives: [u64; 2],
    /// When its first stimulus that is put off comes due, or zero.
    pub(crate) due_at: Time,
    /// What raised its alertness up to this time is dealt with.
    pub(crate) heeded_at: Time,
    /// For one that is dead, when its side first saw that.
    pub(crate) found_at: Time,
    /// The target that it has no way to, or null.
    pub(crate) unreachable: ObjectId,
    /// The target for which that was last worked out.
    pub(crate) reach_target: ObjectId,
    pub(crate) stall: Stall,
    /// When a movement behaviour last had it move.
    pub(crate) moved_at: Time,
    /// The ally that the option which it runs is for, or null.
    pub(crate) helped: ObjectId,
    pub(crate) allegiance: Allegiance,
    /// One more than the place of its disturbance, and its role there.
    pub(crate) disturbance: u32,
    pub(crate) role: Name,
    /// The height of the last clear arc that it found.
    pub(crate) arc: f32,
    /// The speed that its movement behaviour has picked, or zero.
    pub(crate) speed: f32,
}

/// What the coordinator keeps: duties, subjects, directives, disturbances and barks.
pub struct Squads {
    pub(crate) duties: Column<Duty>,
    /// For each agent, whom it has as each subject that is sought.
    pub(crate) subjects: Rows<ObjectId>,
    pub(crate) directives: Directives,
    pub(crate) disturbances: Column<Disturbance>,
    pub(crate) creations: Column<Creation>,
    pub(crate) spoken: Column<Spoken>,

    /// The agents that want to bark in this frame, each with its bark.
    pub barks: Vec<(usize, usize)>,
    pub(crate) scratch: Vec<usize>,
    /// The agents that a step on one thread has selected to visit.
    pub(crate) selected: Vec<u32>,
    /// The agents that are making for a mount.
    pub(crate) mounting: Vec<u32>,
    pub(crate) subject_search: SubjectSearch,
    pub(crate) fighters: Vec<Fighter>,
}

state!(Squads {
    "duties" = duties,
    "subjects" = subjects,
    "directives" = directives,
    "disturbances" = disturbances,
    "creations" = creations,
    "spoken" = spoken,
});

impl Squads {
    pub(crate) fn new(definitions: &AgentDefinitions, capacity: usize) -> Self {
        Self {
            duties: Column::zeroed(capacity),
            subjects: Rows::new(capacity, definitions.sought.len()),
            directives: Directives::default(),
            disturbances: Column::zeroed(MOST_DISTURBANCES),
            creations: Column::with_capacity(capacity),
            spoken: Column::zeroed(MOST_SPOKEN),
            barks: Vec::with_capacity(capacity * populace_planner::tree::CHANNELS),
            scratch: Vec::with_capacity(capacity),
            selected: Vec::with_capacity(capacity),
            mounting: Vec::with_capacity(capacity),
            subject_search: SubjectSearch::new(capacity),
            fighters: Vec::with_capacity(capacity),
        }
    }

    pub(crate) fn vacate(&mut self, agent: usize) {
        self.duties[agent] = Duty::zeroed();
        self.subjects.clear(agent);
    }
}
