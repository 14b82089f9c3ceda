//! What happened in a frame.

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::{NONE, Name, ObjectId, state};

/// Defines an enum whose values have names, for traces and scenarios.
#[macro_export]
macro_rules! worded {
    ($(#[$attribute:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ::bytemuck::NoUninit, ::bytemuck::CheckedBitPattern)]
        #[repr(u32)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            /// Every value, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its name in traces, scenarios and explanations.
            pub fn name(self) -> &'static str {
                [$($word),+][self as usize]
            }
        }
    };
}

worded! {
    /// The kinds of [`Event`].
    pub enum EventKind {
        /// It became virtual.
        Virtual = "virtual",
        /// It became bulk.
        Bulk = "bulk",
        /// It became real.
        Real = "real",
        /// It set out to meet the need `name`: at `place`, where it has claimed a slot, or with `other`.
        NeedChosen = "need_chosen",
        /// It reached `place`, and began to meet the need `name`.
        NeedStarted = "need_started",
        /// It has met the need `name`, and left `place`.
        NeedMet = "need_met",
        /// It gave up `place` and the need `name`, because there was no route or its tree had other plans.
        NeedDropped = "need_dropped",
        /// It began the task `name`.
        TaskStarted = "task_started",
        /// The task `name` succeeded.
        TaskDone = "task_done",
        /// The task `name` failed, for the `reason` that is given.
        TaskFailed = "task_failed",
        /// The task `name` was cut short, for the `reason` that is given.
        TaskInterrupted = "task_interrupted",
        /// `other` became its target.
        TargetChosen = "target_chosen",
        /// It forgot `other`, its last target.
        TargetLost = "target_lost",
        /// It has reached the place that the host sent it to, or that of its quest's goal `name`.
        Arrived = "arrived",
        /// There is no route to the place that the host sent it to. If it was to make do, it is as near as it can get.
        NoRoute = "no_route",
        /// It gave up the host's errand, because its tree or the host had other plans, or for the `reason` that is given.
        ErrandDropped = "errand_dropped",
        /// Its tree entered the state `name`.
        StateEntered = "state_entered",
        /// It chose the option `name`, against `other`.
        OptionChosen = "option_chosen",
        /// It is in position, has paid for the option `name`, and will see that through.
        OptionCommitted = "option_committed",
        /// The option `name` succeeded.
        OptionDone = "option_done",
        /// It left the option `name`, for the `reason` that is given.
        OptionDropped = "option_dropped",
        /// It announces a plan for the goal `name`, against `other`. It expects to be at its last `place` in `seconds`.
        PlanStarted = "plan_started",
        /// It began the step `name` of its plan, at `place`. If that is a walk, it expects to take `seconds`.
        StepStarted = "step_started",
        /// It has finished its plan for the goal `name`. If that is still not met, `cause` is the missing fact.
        PlanDone = "plan_done",
        /// It left its plan for the goal `name`, for the `reason` that is given.
        PlanDropped = "plan_dropped",
        /// It found no plan for the goal `name`. This is said once, until it has had one again.
        NoPlan = "no_plan",
        /// It sensed the stimulus `name`, which came from `other`.
        Sensed = "sensed",
        /// Its level of alert became `name`, because of `other`. If a script did that, the `reason` is the host.
        AlertChanged = "alert_changed",
        /// A spawner made it, or the NPC `other` did. It is of the type `name`.
        Created = "created",
        /// It is gone: it was far from every viewer, or its spawner has replaced it.
        Removed = "removed",
        /// Its health has run out. If that was in a fight out of sight, `other` won.
        Died = "died",
        /// It has begun to hibernate.
        Hibernated = "hibernated",
        /// It hibernates no longer.
        Woke = "woke",
        /// It has got on `other`.
        Mounted = "mounted",
        /// It has got off `other`.
        Dismounted = "dismounted",
        /// Its group's leader is now `other`, which may be itself. With null, it is in no group any more.
        Regrouped = "regrouped",
        /// It has done its quest's goal, the need `name`.
        QuestGoalDone = "quest_goal_done",
        /// It has given up that goal, for the `reason` that is given.
        QuestGoalFailed = "quest_goal_failed",
        /// It has carried out the order `name`.
        OrderDone = "order_done",
        /// That order is over, for the `reason` that is given.
        OrderFailed = "order_failed",
        /// Its group has met the objective `name`. This is said once, of one member.
        ObjectiveDone = "objective_done",
        /// That objective is over, for the `reason` that is given. This too is said once.
        ObjectiveFailed = "objective_failed",
        /// It has been given the role `name` in a disturbance, which `other` caused.
        RoleTaken = "role_taken",
        /// It says the bark `name`, for `seconds`. Its target is `other`.
        Barked = "barked",
        /// It has no way to `other`, its target.
        TargetUnreachable = "target_unreachable",
        /// It has one again.
        TargetReachable = "target_reachable",
        /// It was left behind, and has been moved up to `other`, the player of its party.
        CaughtUp = "caught_up",
    }
}

worded! {
    /// Why something failed or was cut short.
    #[derive(Default)]
    pub enum Reason {
        /// Nothing was.
        #[default]
        None = "",
        /// There is no route.
        NoRoute = "no_route",
        /// The network has a route, but the navmesh has no way along it, or the host found none.
        Blocked = "blocked",
        /// Its body made no headway, whichever way it tried.
        Stuck = "stuck",
        /// The host failed to take it through a gate.
        Gate = "gate",
        /// The condition or the requirement `cause` stopped holding.
        Condition = "condition",
        /// The branch, state, option or goal `cause` took its place.
        Outranked = "outranked",
        /// Its time ran out.
        Timeout = "timeout",
        /// The host said that it failed or was interrupted, or brought it about.
        Host = "host",
        /// What it wanted is taken, or there is none.
        Unavailable = "unavailable",
        /// It has no target any more, or cannot find that.
        TargetLost = "target_lost",
        /// What it belongs to has ended: the task round it, one beside it, or the step or option `cause`.
        Ended = "ended",
        /// The plan no longer needs it.
        Needless = "needless",
        /// A cheaper plan was found.
        Cheaper = "cheaper",
        /// Its health is zero.
        Died = "died",
        /// It is no longer real, or was removed.
        Presence = "presence",
        /// The host took charge of it.
        Suspended = "suspended",
        /// The content or the level was replaced.
        Reload = "reload",
        /// The search has no room for more nodes: raise `Settings::plan_nodes`.
        TooLarge = "too_large",
        /// The way leads into a hazard, or ground that is closed to its side.
        Hazard = "hazard",
        /// A hard zone forbids it.
        Zone = "zone",
    }
}

/// A reason, with the name that it speaks of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cause(pub Reason, pub Name);

impl From<Reason> for Cause {
    fn from(reason: Reason) -> Self {
        Self(reason, Name::default())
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
    /// What its kind speaks of, or the empty name.
    pub name: Name,
    /// The number of a static object in the level, or `NO_PLACE`.
    pub place: u32,
    /// Why something failed or was cut short.
    pub reason: Reason,
    /// What that reason speaks of, or the empty name.
    pub cause: Name,
    /// How long something is expected to take.
    pub seconds: f32,
    /// The quest that holds the object, or zero.
    pub quest: u64,
}

impl Event {
    /// Itself, with another object, a place and a time.
    #[doc(hidden)]
    pub fn with(self, other: ObjectId, place: u32, seconds: f32) -> Self {
        Self {
            other,
            place,
            seconds,
            ..self
        }
    }

    /// One with no other object and no place.
    #[doc(hidden)]
    pub fn new(kind: EventKind, object: ObjectId, name: Name, Cause(reason, cause): Cause) -> Self {
        Self {
            object,
            user_data: 0,
            other: ObjectId::NULL,
            kind,
            name,
            place: NONE,
            reason,
            cause,
            seconds: 0.0,
            quest: 0,
        }
    }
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
        Self {
            events: Vec::with_capacity(capacity),
            capacity,
            dropped: 0,
        }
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
            other,
            ..Event::new(kind, object, Name::default(), Cause::default())
        });
    }

    /// Notes how a task, a need or an errand ended.
    pub fn note_end(
        &mut self,
        kind: EventKind,
        object: ObjectId,
        name: Name,
        place: u32,
        reason: Reason,
    ) {
        self.push(Event {
            place,
            ..Event::new(kind, object, name, reason.into())
        });
    }

    /// Notes any event.
    pub fn push(&mut self, event: Event) {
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

state!(Events { "events" = events });
