//! What an object is doing, in one word that the host can show.

use populace_core::worded;

use crate::routine::Motive;
use crate::{Objects, Phase};

worded! {
    /// What an object of any presence is doing, for an icon on a map or a cheap animation.
    #[derive(Default)]
    pub enum ObjectState {
        /// The object has no current need, or waits.
        #[default]
        Idle = "idle",
        /// The object is on its way.
        Travelling = "travelling",
        /// The object is meeting a need, or its tree has it do something else.
        Busy = "busy",
        /// The object has had a fright.
        Fleeing = "fleeing",
        /// The object is real, and has a target.
        Fighting = "fighting",
        /// The object is a passenger, or a mount that is ridden.
        Carried = "carried",
        /// The object hibernates.
        Hibernating = "hibernating",
        /// The host has taken charge of the object.
        Suspended = "suspended",
        /// The object's health is zero.
        Dead = "dead",
    }
}

/// The state of the object in `row`.
#[inline]
pub fn state(objects: &Objects, row: usize) -> ObjectState {
    let routine = &objects.routine[row];
    let journey = &objects.journey[row];
    match routine.phase {
        Phase::SUSPENDED if objects.health[row] == 0.0 => ObjectState::Dead,
        Phase::SUSPENDED if objects.is_suspended(row) => ObjectState::Suspended,
        _ if journey.traveller.combat == 1 => ObjectState::Fighting,
        Phase::SUSPENDED if objects.mover(row) != row => ObjectState::Carried,
        _ if routine.motive == Motive::FRIGHT => ObjectState::Fleeing,
        _ if journey.is_under_way() => ObjectState::Travelling,
        Phase::USING | Phase::SUSPENDED => ObjectState::Busy,
        _ if objects.hibernates[row] == 1 => ObjectState::Hibernating,
        _ => ObjectState::Idle,
    }
}
