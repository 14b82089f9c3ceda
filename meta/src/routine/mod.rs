//! The routine: what an object is doing about its needs, and how that is ended or set aside.
//!
//! The routine is the same in every presence, so a goal outlasts each change. A virtual or bulk
//! object has nothing else. A real one follows it for as long as its tree runs the `routine` task.

pub mod ending;
pub mod errand;
pub mod goal;
pub mod obstruction;
pub mod relocation;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{
    Cause, Claim, ClockKind, Clocks, Event, EventKind, Events, NONE, Name, ObjectId, Reason,
    SECOND, Time, code, nanoseconds,
};
use populace_nav::{Journey, Stage};

use crate::needs::pause::Pause;
use crate::needs::schedule::Schedule;
use crate::{Behaviour, Need, Objects, Presence, Rules, Setting};

/// How long an object waits before it chooses again, when nothing was free or its need fell through.
const PAUSE: Time = 2 * SECOND;

code! {
    /// Where a [`Routine`] is in its round.
    pub struct Phase {
        /// The object has no current need, and chooses one when `until` has passed on the play
        /// clock.
        IDLE = 0,
        /// The object is on its way to meet its need.
        GOING = 1,
        /// The object is meeting its need, up to `until`.
        USING = 2,
        /// The object's tree or the host has other plans, or the object is being carried.
        SUSPENDED = 3,
        /// The object is on an errand for the host.
        SENT = 4,
    }
}

code! {
    /// Why an object has its current need.
    pub struct Motive {
        /// The need is in the object's schedule.
        OWN = 0,
        /// The object's leader has the same need, or is to be kept up with.
        GROUP = 1,
        /// The object has come into a mood.
        MOOD = 2,
        /// The need is a goal of the object's quest.
        GOAL = 3,
        /// The object has had a fright.
        FRIGHT = 4,
    }
}

code! {
    /// What the present journey is for, on the way to a goal.
    pub struct Stretch {
        /// The journey leads to the goal itself.
        DIRECT = 0,
        /// The journey leads to the object's mount.
        FETCHING = 1,
        /// The journey leads to where the object gets off its mount.
        RIDING = 2,
        /// There is no journey until a companion has caught up.
        WAITING = 3,
    }
}

/// What one object is doing about its needs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Routine {
    /// When the phase ends.
    pub until: Time,
    /// When the object next looks round, on the play clock; or zero.
    pub(crate) look_at: Time,
    /// The dynamic object that the need targets, or null.
    pub target: ObjectId,
    /// Where the object is heading. After an errand, this stays the errand's goal until the object
    /// chooses a need.
    pub goal: Vec3,
    /// The slot that the object holds.
    pub claim: Claim,
    /// The slot that the object is at or heading for. On a circuit, this moves on from the slot
    /// that it holds.
    pub slot: u32,
    /// Seconds that the need takes this time, on the need's clock. For an idle routine, see `needs::retry`.
    pub length: f32,
    /// Metres a second at which the object keeps up with another, or zero.
    pub(crate) pace: f32,
    /// One more than the number of the current need, and of the previous need; or zero.
    pub(crate) need: u16,
    pub(crate) previous: u16,
    /// Where the routine is in its round.
    pub phase: Phase,
    pub(crate) motive: Motive,
    pub(crate) stretch: Stretch,
    pub(crate) on_game_clock: u8,
    /// 1 if the object moves about while it meets its need.
    pub(crate) roams: u8,
    pub(crate) hurries: u8,
    /// 1 if the object has set out on its errand again from the nearest place, because a way had
    /// opened meanwhile. For a need, how many places it has tried in vain.
    pub(crate) has_retried: u8,
    /// One more than the number of its need's pause while it makes that, or zero.
    pub(crate) pause: u8,
}

impl Routine {
    /// The routine that follows this one. It chooses a need `at_once`, or else soon.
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

    /// The number of the current need.
    #[inline]
    pub fn number(&self) -> Option<usize> {
        self.need.checked_sub(1).map(usize::from)
    }

    /// The current need.
    #[inline]
    pub fn need<'a>(&self, rules: &'a Rules) -> Option<&'a Need> {
        self.number().map(|need| &rules.needs[need])
    }

    /// When the pause ends that the object is making on its patrol, on the play clock.
    #[inline]
    pub fn pause_end(&self) -> Option<Time> {
        (self.pause != 0 && self.phase == Phase::USING).then_some(self.look_at)
    }

    /// The pause that the object is making on its patrol.
    #[inline]
    pub fn pause<'a>(&self, rules: &'a Rules) -> Option<&'a Pause> {
        self.pause_end()?;
        self.need(rules)?.pauses.get(usize::from(self.pause) - 1)
    }

    /// What the host should play for the need that is being met, or the empty name.
    #[inline]
    pub fn action(&self, rules: &Rules) -> Name {
        match (self.pause(rules), self.need(rules)) {
            (Some(pause), _) => pause.action,
            (None, Some(need)) if self.phase == Phase::USING => need.action,
            (None, _) => Name::default(),
        }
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

    /// The slot that the object stands in, or is going to. An object that roams has none.
    #[inline]
    pub fn station(&self) -> Option<usize> {
        if self.roams != 0 {
            return None;
        }
        self.claim.thing()
    }

    /// Whether the object walks from slot to slot to meet its need.
    #[inline]
    pub(crate) fn is_on_circuit(&self) -> bool {
        self.roams == 1 && self.claim.thing().is_some()
    }

    /// Whether the object stays in one place to meet its need, and has got there.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.phase == Phase::USING && self.roams == 0
    }

    /// Whether the object stands at its post: where it was made, for a need that takes place there.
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

    /// Whether `journey` has brought the object to where it meets its need.
    pub fn is_there(&self, journey: &Journey) -> bool {
        self.phase == Phase::GOING
            && self.stretch == Stretch::DIRECT
            && self.target.is_null()
            && journey.stage == Stage::ARRIVED
    }

    /// Whether the object stands in a slot, meeting a need.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.is_still() && self.claim.thing().is_some()
    }

    /// The share of the current need's time that is left.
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

    /// Whether the object is in a hurry.
    #[inline]
    pub fn runs(&self) -> bool {
        self.hurries == 1
    }

    /// Whether the object sets its speed so as to keep its place by another.
    #[inline]
    pub fn keeps_place(&self) -> bool {
        self.pace > 0.0
    }

    /// Metres a second, for an object that walks and runs at these `paces`.
    #[inline]
    pub fn speed(&self, paces: [f32; 2]) -> f32 {
        if self.pace > 0.0 {
            self.pace
        } else {
            paces[usize::from(self.hurries & 1)]
        }
    }

    /// Sets whether the object runs or walks, for a task that has set the routine aside.
    pub fn set_gait(&mut self, runs: bool) {
        if self.phase == Phase::SUSPENDED {
            self.hurries = runs.into();
        }
    }

    /// Whether the object is running out of an obstacle.
    #[inline]
    pub(crate) fn is_escaping(&self) -> bool {
        self.phase == Phase::IDLE && self.hurries == 1
    }

    /// Whether the object is idle, and has run out of an obstacle as far as it could. It may still be inside.
    #[inline]
    pub(crate) fn has_escaped(&self, journey: &Journey) -> bool {
        self.hurries == 1 && journey.stage == Stage::ARRIVED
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
                Phase::IDLE => self.until <= clocks.play || self.has_escaped(journey),
                _ => stopped || looks || self.until <= clocks.now(self.clock()),
            }
    }
}

/// The static object whose slot the object in `row` holds, or `NONE`.
#[inline]
pub fn place(setting: &Setting<'_>, objects: &Objects, row: usize) -> u32 {
    objects.routine[row]
        .claim
        .thing()
        .map_or(NONE, |slot| setting.statics.slots()[slot].owner)
}

/// Sends the host an event about the current need. In a skip, only objects that a quest holds
/// send these.
pub(crate) fn tell(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    kind: EventKind,
    reason: Reason,
    events: &mut Events,
) {
    let routine = &objects.routine[row];
    let is_reported = !setting.is_skipping() || objects.quest[row] != 0;
    if is_reported && let Some(need) = routine.need(setting.rules) {
        events.push(
            Event::new(kind, objects.id(row), need.name, Cause::from(reason)).with(
                routine.target,
                place(setting, objects, row),
                0.0,
            ),
        );
    }
}

/// Schedules the object's next look round for no later than `at`.
pub(crate) fn look_in(objects: &mut Objects, row: usize, at: Time) {
    let look_at = &mut objects.routine[row].look_at;
    *look_at = at.max(1).min(look_at.wrapping_sub(1).saturating_add(1));
}

/// Schedules the object's next look round within `unseen` seconds if it is virtual, or else
/// within `seen` seconds.
pub(crate) fn look_soon(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    seen: f32,
    unseen: f32,
) {
    let wait = if objects.presence[row] == Presence::VIRTUAL {
        unseen
    } else {
        seen
    };
    look_in(
        objects,
        row,
        setting.clocks.play + nanoseconds(wait.min(3600.0)).max(SECOND / 8),
    );
}

/// The schedule that the object in `row` lives by.
#[inline]
pub(crate) fn schedule<'a>(rules: &'a Rules, objects: &Objects, row: usize) -> &'a Schedule {
    match objects.schedule[row].checked_sub(1) {
        Some(pushed) => &rules.schedules[usize::from(pushed)],
        None => &objects.object_type(rules, row).schedule,
    }
}
