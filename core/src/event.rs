//! What happened in a frame.

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::{NONE, Name, ObjectId, state};

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u32)]
#[non_exhaustive]
pub enum EventKind {
    /// It became virtual.
    Virtual,
    /// It became bulk.
    Bulk,
    /// It became real.
    Real,
    /// It claimed a slot of `place` for the need `name`.
    NeedChosen,
    /// It reached `place`, and began to meet the need `name`.
    NeedStarted,
    /// It has met the need `name`, and left `place`.
    NeedMet,
    /// It gave up `place` and the need `name`, because there was no route or its tree had other plans.
    NeedDropped,
    /// It began the task `name`.
    TaskStarted,
    /// The task `name` succeeded.
    TaskDone,
    /// The task `name` failed.
    TaskFailed,
    /// The task `name` was cut short.
    TaskInterrupted,
    /// `other` became its target.
    TargetChosen,
    /// It forgot `other`, its last target.
    TargetLost,
    /// It has reached the place that the host sent it to.
    Arrived,
    /// There is no route to the place that the host sent it to. If it was to make do, it is as near as it can get.
    NoRoute,
    /// It gave up the host's errand, because its tree or the host had other plans, or for the `reason` that is given.
    ErrandDropped,
}

impl EventKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Virtual,
        Self::Bulk,
        Self::Real,
        Self::NeedChosen,
        Self::NeedStarted,
        Self::NeedMet,
        Self::NeedDropped,
        Self::TaskStarted,
        Self::TaskDone,
        Self::TaskFailed,
        Self::TaskInterrupted,
        Self::TargetChosen,
        Self::TargetLost,
        Self::Arrived,
        Self::NoRoute,
        Self::ErrandDropped,
    ];

    /// Its name in traces and scenarios.
    pub fn name(self) -> &'static str {
        match self {
            Self::Virtual => "virtual",
            Self::Bulk => "bulk",
            Self::Real => "real",
            Self::NeedChosen => "need_chosen",
            Self::NeedStarted => "need_started",
            Self::NeedMet => "need_met",
            Self::NeedDropped => "need_dropped",
            Self::TaskStarted => "task_started",
            Self::TaskDone => "task_done",
            Self::TaskFailed => "task_failed",
            Self::TaskInterrupted => "task_interrupted",
            Self::TargetChosen => "target_chosen",
            Self::TargetLost => "target_lost",
            Self::Arrived => "arrived",
            Self::NoRoute => "no_route",
            Self::ErrandDropped => "errand_dropped",
        }
    }
}

/// Why a journey failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u32)]
#[non_exhaustive]
pub enum Reason {
    /// None did.
    #[default]
    None,
    /// There is no route.
    NoRoute,
    /// The network has a route, but the navmesh has no way along it, or the host found none.
    Blocked,
    /// Its body made no headway, whichever way it tried.
    Stuck,
    /// The host failed to take it through a gate.
    Gate,
}

impl Reason {
    /// Every reason, in the order of their numbers.
    pub const ALL: &[Self] = &[Self::None, Self::NoRoute, Self::Blocked, Self::Stuck, Self::Gate];

    /// Its name in traces and scenarios.
    pub fn name(self) -> &'static str {
        ["", "no_route", "blocked", "stuck", "gate"][self as usize]
    }
}

/// Something that happened to a dynamic object. Its kind says which other fields are set.
#[derive(Clone, Copy, Debug, PartialEq, NoUninit, CheckedBitPattern)]
#[repr(C)]
#[non_exhaustive]
pub struct Event {
    /// Whom it happened to.
    pub object: ObjectId,
    /// That object's user data.
    pub user_data: u64,
    /// Another object, or null.
    pub other: ObjectId,
    /// What happened.
    pub kind: EventKind,
    /// A need or a task, or the empty name.
    pub name: Name,
    /// The number of a static object in the level, or `u32::MAX`.
    pub place: u32,
    /// Why a task failed, or a need or an errand ended, if that was for want of a way.
    pub reason: Reason,
}

/// The events since the last frame's output, in a buffer of fixed capacity.
pub struct Events {
    events: Vec<Event>,
    capacity: usize,
    dropped: u64,
}

impl Events {
    /// A buffer for `capacity` events.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { events: Vec::with_capacity(capacity), capacity, dropped: 0 }
    }

    /// Notes an event about `object` alone, or about a need or a task.
    pub fn note(&mut self, kind: EventKind, object: ObjectId, name: Name) {
        self.note_at(kind, object, name, NONE);
    }

    /// Notes an event at a static object.
    pub fn note_at(&mut self, kind: EventKind, object: ObjectId, name: Name, place: u32) {
        self.note_end(kind, object, name, place, Reason::None);
    }

    /// Notes an event between two objects.
    pub fn note_with(&mut self, kind: EventKind, object: ObjectId, other: ObjectId) {
        self.push(Event {
            object,
            user_data: 0,
            other,
            kind,
            name: Name::default(),
            place: NONE,
            reason: Reason::None,
        });
    }

    /// Notes how a task, a need or an errand ended.
    pub fn note_end(&mut self, kind: EventKind, object: ObjectId, name: Name, place: u32, reason: Reason) {
        self.push(Event { object, user_data: 0, other: ObjectId::NULL, kind, name, place, reason });
    }

    fn push(&mut self, event: Event) {
        if self.events.len() < self.capacity {
            self.events.push(event);
        } else {
            self.dropped += 1;
        }
    }

    /// The events that the host has not had, oldest first.
    pub fn pending(&mut self) -> &mut Vec<Event> {
        &mut self.events
    }

    /// How many events have not fitted, in all frames.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }
}

state!(Events { events });
