//! The routine: what an object has in hand.
//!
//! It is the same in every presence, so a goal outlasts each change. A virtual or bulk object has nothing else. A real
//! one follows it for as long as its tree runs the `routine` task.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Claim, ClockKind, Clocks, ObjectId, SECOND, Time, code};
use populace_nav::{Journey, Stage};

use crate::{Behaviour, Need, Rules};

/// How long an object waits before it chooses again, when nothing was free or its need fell through.
const PAUSE: Time = 2 * SECOND;

code! {
    /// Where a [`Routine`] is in its round.
    pub struct Phase {
        /// It has no need in hand, and chooses one when `until` has passed on the play clock.
        IDLE = 0,
        /// It is on its way.
        GOING = 1,
        /// It is meeting its need, up to `until`.
        USING = 2,
        /// Its tree or the host has other plans, or it is being carried.
        SUSPENDED = 3,
        /// It is on an errand for the host.
        SENT = 4,
    }
}

code! {
    /// Why an object has its need in hand.
    pub struct Motive {
        /// Its schedule has that.
        OWN = 0,
        /// Its leader does the same, or is to be kept up with.
        GROUP = 1,
        /// It has come into a mood.
        MOOD = 2,
        /// Its quest wants that.
        GOAL = 3,
        /// It has had a fright.
        FRIGHT = 4,
    }
}

code! {
    /// What the present journey is for, on the way to a goal.
    pub struct Stretch {
        /// It leads there.
        DIRECT = 0,
        /// It leads to the object's mount.
        FETCHING = 1,
        /// It leads to where the object gets off.
        RIDING = 2,
        /// There is none, until a companion has caught up.
        WAITING = 3,
    }
}

/// What one object is doing about its needs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Routine {
    /// When the phase ends.
    pub until: Time,
    /// When it next looks round, on the play clock; or zero.
    pub(crate) look_at: Time,
    /// The dynamic object that it is after, or null.
    pub target: ObjectId,
    /// Where it is making for. After an errand, this is the goal of that errand until it chooses a need.
    pub goal: Vec3,
    /// The slot that it holds.
    pub claim: Claim,
    /// The slot that it is at or heading for. On a circuit, that moves on from the one it holds.
    pub slot: u32,
    /// Seconds that the need takes this time, on its clock.
    pub length: f32,
    /// Metres a second at which it keeps up with another, or zero.
    pub(crate) pace: f32,
    /// One more than the number of the need in hand, and of the last one; or zero.
    pub(crate) need: u16,
    pub(crate) previous: u16,
    /// Its phase.
    pub phase: Phase,
    pub(crate) motive: Motive,
    pub(crate) stretch: Stretch,
    pub(crate) on_game_clock: u8,
    /// 1 if it moves about while it meets its need.
    pub(crate) roams: u8,
    pub(crate) hurries: u8,
    /// 1 if its errand has set out again from the nearest place, because a way had opened meanwhile.
    pub(crate) has_retried: u8,
    padding: u8,
}

impl Routine {
    /// What follows this one: a routine that chooses a need at once, or else soon.
    pub(crate) fn over(&self, clocks: &Clocks, at_once: bool) -> Self {
        let previous = if self.need == 0 {
            self.previous
        } else {
            self.need
        };
        Self {
            until: if at_once { 0 } else { clocks.play + PAUSE },
            previous,
            ..Self::zeroed()
        }
    }

    /// The number of the need in hand.
    #[inline]
    pub fn number(&self) -> Option<usize> {
        self.need.checked_sub(1).map(usize::from)
    }

    /// That need.
    #[inline]
    pub fn need<'a>(&self, rules: &'a Rules) -> Option<&'a Need> {
        self.number().map(|need| &rules.needs[need])
    }

    /// The clock that `until` is on.
    #[inline]
    pub fn clock(&self) -> ClockKind {
        if self.on_game_clock == 1 {
            ClockKind::Game
        } else {
            ClockKind::Play
        }
    }

    /// The slot that it stands in, or is going to.
    #[inline]
    pub fn station(&self) -> Option<usize> {
        if self.roams != 0 {
            return None;
        }
        self.claim.thing()
    }

    /// Whether it stays in one place to meet its need, and has got there.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.phase == Phase::USING && self.roams == 0
    }

    /// Whether it stands at its post: where it was made, for a need that takes place there.
    #[inline]
    pub fn is_at_post(&self, rules: &Rules) -> bool {
        let is_post = |need: &Need| {
            need.is_around_home && matches!(need.behaviour, Behaviour::Stand | Behaviour::Ambush)
        };
        self.is_still()
            && self.motive == Motive::OWN
            && self.claim.thing().is_none()
            && self.target.is_null()
            && self.need(rules).is_some_and(is_post)
    }

    /// Whether `journey` has brought it to where it meets its need.
    pub fn is_there(&self, journey: &Journey) -> bool {
        self.phase == Phase::GOING
            && self.stretch == Stretch::DIRECT
            && self.target.is_null()
            && journey.stage == Stage::ARRIVED
    }

    /// Whether it stands in a slot, meeting a need.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.is_still() && self.claim.thing().is_some()
    }

    /// The share of the time of its need that is left.
    pub(crate) fn left(&self, clocks: &Clocks) -> f32 {
        let left = || {
            populace_core::seconds(self.until.saturating_sub(clocks.now(self.clock())))
                / self.length
        };
        if self.phase == Phase::USING && self.length > 0.0 {
            left().min(1.0)
        } else {
            1.0
        }
    }

    /// Whether it is in a hurry.
    #[inline]
    pub fn runs(&self) -> bool {
        self.hurries == 1
    }

    /// Metres a second, for one that walks and runs at these `paces`.
    #[inline]
    pub fn speed(&self, paces: [f32; 2]) -> f32 {
        if self.pace > 0.0 {
            self.pace
        } else {
            paces[usize::from(self.hurries & 1)]
        }
    }

    /// Has a task that has set it aside run or walk.
    pub fn set_gait(&mut self, runs: bool) {
        if self.phase == Phase::SUSPENDED {
            self.hurries = runs.into();
        }
    }

    /// Whether a tick would find anything to do.
    #[inline]
    pub fn is_due(&self, journey: &Journey, clocks: &Clocks) -> bool {
        let stopped = journey.stage == Stage::ARRIVED || journey.stage == Stage::NO_ROUTE;
        let looks = self.look_at.wrapping_sub(1) < clocks.play;
        journey.wants_route()
            || match self.phase {
                Phase::SUSPENDED => false,
                Phase::GOING | Phase::SENT => stopped || looks,
                Phase::IDLE => self.until <= clocks.play,
                _ => stopped || looks || self.until <= clocks.now(self.clock()),
            }
    }
}
