//! The state of the tasks that run.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use populace_core::{Claim, CommandId, Metres, Name, Reason, Ticket, Time, code};
use populace_planner::tree::{CHANNELS, Status};

use crate::perception::contact::Contact;
use crate::tasks::kinds::TaskKind;
use crate::{AgentDefinitions, Brains};

/// Covers come after all tokens that content can have, among the things to claim.
pub(crate) const FIRST_COVER: usize = 1 << 12;

/// A task of some tree.
#[derive(Clone, Copy)]
pub(crate) struct TaskEntry {
    pub(crate) name: Name,
    /// What it is about, for explanations.
    pub(crate) subject: Name,
    pub(crate) kind: TaskKind,
    /// Whether it runs, if it moves. Otherwise the goal of its plan says.
    pub(crate) runs: Option<bool>,
    /// Whether it strafes instead.
    pub(crate) strafes: bool,
    /// What it says as it starts: a place in `AgentDefinitions::barks`.
    pub(crate) bark: Option<usize>,
    /// Whether it belongs to a step of a plan.
    pub(crate) is_in_step: bool,
}

/// How near to a target one must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reach {
    pub(crate) metres: f32,
    pub(crate) in_sight: bool,
}

impl Reach {
    /// From the keys `range` and `in_sight`.
    pub(crate) fn new(range: Metres, in_sight: Option<bool>) -> Self {
        Self {
            metres: range.0,
            in_sight: in_sight.unwrap_or(true),
        }
    }

    #[inline]
    pub(crate) fn takes_in(self, target: &Contact, from: glam::Vec3) -> bool {
        target.position.distance(from) <= self.metres && (target.visible == 1 || !self.in_sight)
    }
}

code! {
    /// How far a [`Task`] has come.
    ///
    /// Between frames a task rests at `WAITING` or `HOLDING`. One with a position query may also rest at `ANSWERED`, `DOUBTING` or
    /// `CLOSING`, and an action at `READY`. A world with a task at any other step is not valid.
    pub struct Step {
        /// The tree has started it in this frame. Resolve asks its question or sends its command.
        NEW = 0,
        /// It waits for an answer, an outcome or the clock.
        WAITING = 1,
        /// Its answer has come.
        ANSWERED = 2,
        /// It wants a claim from Resolve.
        CLAIMING = 3,
        /// It has had its answer to that.
        HOLDING = 4,
        /// Its action starts when the body is out of the last one.
        READY = 5,
        /// Its cover or its target has moved, and Resolve sends it after that. Or its next pick or its telegraph is due.
        FOLLOWING = 6,
        /// It wants Resolve to ask whether there is a better cover by now.
        DOUBTING = 7,
        /// It closes in on the fight, before it asks for a cover.
        CLOSING = 8,
        /// It wants Resolve to send it toward that.
        CHASING = 9,
    }
}

/// A task that runs, and all that it holds. Ending it gives that back.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Task {
    pub(crate) ticket: Ticket,
    pub(crate) command: CommandId,
    pub(crate) deadline: Time,
    /// A token or a cover.
    pub(crate) claim: Claim,
    /// A slot of a static object.
    pub(crate) slot: Claim,
    /// A number that its kind keeps, behind accessors of its own such as [`Self::planned_slot`].
    state: u32,
    /// The item that its plan has picked, the preset that found its position, or the side that shares its token.
    pub(crate) item: Name,
    /// Its place in `AgentDefinitions::tasks`.
    pub(crate) number: u32,
    pub(crate) step: Step,
    pub(crate) status: Status,
    /// Why it failed, as a place in `Reason::ALL`.
    reason: u8,
    pub(crate) runs: u8,
}

impl Task {
    /// Whether a movement circles the other way round.
    #[inline]
    pub(crate) fn circles_back(&self) -> bool {
        self.state == 1
    }

    #[inline]
    pub(crate) fn set_circles_back(&mut self, circles_back: bool) {
        self.state = circles_back.into();
    }

    /// The slot that a plan has picked for a visit.
    #[inline]
    pub(crate) fn planned_slot(&self) -> u32 {
        self.state
    }

    #[inline]
    pub(crate) fn set_planned_slot(&mut self, slot: u32) {
        self.state = slot;
    }

    /// One more than the row of the target for which a token is shared, or zero.
    #[inline]
    pub(crate) fn token_target(&self) -> u32 {
        self.state
    }

    #[inline]
    pub(crate) fn set_token_target(&mut self, target: u32) {
        self.state = target;
    }

    pub(crate) fn fail(&mut self, reason: Reason) {
        self.status = Status::FAILED;
        self.reason = reason as u8;
    }

    /// Notes why the task before it failed, for one that passes that on.
    pub(crate) fn recall(&mut self, reason: Reason) {
        self.reason = reason as u8;
    }

    pub(crate) fn reason(&self) -> Reason {
        Reason::ALL
            .get(usize::from(self.reason))
            .copied()
            .unwrap_or_default()
    }

    /// The cover that it holds, if any.
    #[inline]
    pub(crate) fn cover(&self) -> Option<usize> {
        self.claim.thing()?.checked_sub(FIRST_COVER)
    }
}

/// The tasks of one NPC, by channel. One that starts takes the lowest that is free, so an inner one comes later.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tasks {
    /// A bit for each channel that is in use.
    live: u32,
    /// A bit for each whose step is over, and which the plan keeps for what it holds.
    pub(crate) kept: u32,
    list: [Task; CHANNELS],
}

impl Tasks {
    /// The channels that are in use now, ascending.
    #[inline]
    pub(crate) fn channels(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let live = self.live;
        (0..(u32::BITS - live.leading_zeros()) as usize)
            .filter(move |channel| live >> channel & 1 == 1)
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Task> {
        self.channels().map(|channel| &self.list[channel])
    }

    #[inline]
    pub(crate) fn add(&mut self, task: Task) -> Option<usize> {
        let channel = self.live.trailing_ones() as usize;
        *self.list.get_mut(channel)? = task;
        self.live |= 1 << channel;
        Some(channel)
    }

    #[inline]
    pub(crate) fn take(&mut self, channel: usize) -> Task {
        self.live &= !(1 << channel);
        self.kept &= !(1 << channel);
        std::mem::replace(&mut self.list[channel], Task::zeroed())
    }

    /// Whether it uses only channels that there are, and keeps only those that it uses.
    pub(crate) fn is_valid(&self) -> bool {
        self.live >> CHANNELS == 0 && self.kept & !self.live == 0
    }

    /// Whether one of them holds this slot.
    pub(crate) fn hold_slot(&self, slot: u32) -> bool {
        self.iter()
            .any(|task| task.slot.thing() == Some(slot as usize))
    }
}

impl Index<usize> for Tasks {
    type Output = Task;

    #[inline]
    fn index(&self, channel: usize) -> &Task {
        &self.list[channel]
    }
}

impl IndexMut<usize> for Tasks {
    #[inline]
    fn index_mut(&mut self, channel: usize) -> &mut Task {
        &mut self.list[channel]
    }
}

impl AgentDefinitions {
    /// The kind of a live task.
    #[inline]
    pub(crate) fn kind(&self, task: &Task) -> TaskKind {
        self.tasks[task.number as usize].kind
    }
}

pub(crate) fn fail_task(brains: &mut Brains, agent: usize, channel: usize, reason: Reason) {
    brains.tasks[agent][channel].fail(reason);
    brains.wake(agent);
}
