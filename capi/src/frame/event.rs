//! `pop_event`.

use std::mem::offset_of;

use populace::{Event, EventKind, Reason};

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::frame::output::{same_layout, same_values};

/// Why something failed or was cut short.
#[repr(u32)]
pub enum pop_reason {
    /// Nothing was.
    POP_REASON_NONE = 0,
    /// There is no route.
    POP_REASON_NO_ROUTE = 1,
    /// The network has a route, but the navmesh has no way along it, or you found none.
    POP_REASON_BLOCKED = 2,
    /// Its body made no headway, whichever way it tried.
    POP_REASON_STUCK = 3,
    /// You failed to take it through a gate.
    POP_REASON_GATE = 4,
    /// The condition or the requirement `cause` stopped holding.
    POP_REASON_CONDITION = 5,
    /// The branch, state, option or goal `cause` took its place.
    POP_REASON_OUTRANKED = 6,
    /// Its time ran out.
    POP_REASON_TIMEOUT = 7,
    /// You said that it failed or was interrupted, or brought it about.
    POP_REASON_HOST = 8,
    /// What it wanted is taken, or there is none.
    POP_REASON_UNAVAILABLE = 9,
    /// It has no target any more, or cannot find that.
    POP_REASON_TARGET_LOST = 10,
    /// What it belongs to has ended: the task round it, one beside it, or the step or option `cause`.
    POP_REASON_ENDED = 11,
    /// The plan no longer needs it.
    POP_REASON_NEEDLESS = 12,
    /// A cheaper plan was found.
    POP_REASON_CHEAPER = 13,
    /// Its health is zero.
    POP_REASON_DIED = 14,
    /// It is no longer real, or was removed.
    POP_REASON_PRESENCE = 15,
    /// You took charge of it.
    POP_REASON_SUSPENDED = 16,
    /// The content or the level was replaced.
    POP_REASON_RELOAD = 17,
    /// The search has no room for more nodes: raise `pop_settings.plan_nodes`.
    POP_REASON_TOO_LARGE = 18,
    /// The way leads into a hazard, or ground that is closed to its side.
    POP_REASON_HAZARD = 19,
    /// A hard zone forbids it.
    POP_REASON_ZONE = 20,
}
same_values!(pop_reason, Reason:
    POP_REASON_NONE = None, POP_REASON_NO_ROUTE = NoRoute,
    POP_REASON_BLOCKED = Blocked, POP_REASON_STUCK = Stuck,
    POP_REASON_GATE = Gate, POP_REASON_CONDITION = Condition,
    POP_REASON_OUTRANKED = Outranked, POP_REASON_TIMEOUT = Timeout,
    POP_REASON_HOST = Host, POP_REASON_UNAVAILABLE = Unavailable,
    POP_REASON_TARGET_LOST = TargetLost, POP_REASON_ENDED = Ended,
    POP_REASON_NEEDLESS = Needless, POP_REASON_CHEAPER = Cheaper,
    POP_REASON_DIED = Died, POP_REASON_PRESENCE = Presence,
    POP_REASON_SUSPENDED = Suspended, POP_REASON_RELOAD = Reload,
    POP_REASON_TOO_LARGE = TooLarge, POP_REASON_HAZARD = Hazard, POP_REASON_ZONE = Zone);
const _: () = assert!(Reason::ALL.len() == 21);

/// The kinds of `pop_event`.
#[repr(u32)]
pub enum pop_event_kind {
    /// It became virtual.
    POP_EVENT_VIRTUAL = 0,
    /// It became bulk.
    POP_EVENT_BULK = 1,
    /// It became real.
    POP_EVENT_REAL = 2,
    /// It set out to meet the need `name`: at `place`, where it has claimed a slot, or with `other`.
    POP_EVENT_NEED_CHOSEN = 3,
    /// It reached `place`, and began to meet the need `name`.
    POP_EVENT_NEED_STARTED = 4,
    /// It has met the need `name`, and left `place`.
    POP_EVENT_NEED_MET = 5,
    /// It gave up `place` and the need `name`, because there was no route or its tree had other plans.
    POP_EVENT_NEED_DROPPED = 6,
    /// It began the task `name`.
    POP_EVENT_TASK_STARTED = 7,
    /// The task `name` succeeded.
    POP_EVENT_TASK_DONE = 8,
    /// The task `name` failed, for the `reason` that is given.
    POP_EVENT_TASK_FAILED = 9,
    /// The task `name` was cut short, for the `reason` that is given.
    POP_EVENT_TASK_INTERRUPTED = 10,
    /// `other` became its target.
    POP_EVENT_TARGET_CHOSEN = 11,
    /// It forgot `other`, its last target.
    POP_EVENT_TARGET_LOST = 12,
    /// It has reached the place that you sent it to, or that of its quest's goal `name`.
    POP_EVENT_ARRIVED = 13,
    /// There is no route to the place that you sent it to. If it was to make do, it is as near as it can get.
    POP_EVENT_NO_ROUTE = 14,
    /// It gave up your errand, because its tree or you had other plans, or for the `reason` that is given.
    POP_EVENT_ERRAND_DROPPED = 15,
    /// Its tree entered the state `name`.
    POP_EVENT_STATE_ENTERED = 16,
    /// It chose the option `name`, against `other`.
    POP_EVENT_OPTION_CHOSEN = 17,
    /// It is in position, has paid for the option `name`, and will see that through.
    POP_EVENT_OPTION_COMMITTED = 18,
    /// The option `name` succeeded.
    POP_EVENT_OPTION_DONE = 19,
    /// It left the option `name`, for the `reason` that is given.
    POP_EVENT_OPTION_DROPPED = 20,
    /// It announces a plan for the goal `name`, against `other`. It expects to be at its last `place` in `seconds`.
    POP_EVENT_PLAN_STARTED = 21,
    /// It began the step `name` of its plan, at `place`. If that is a walk, it expects to take `seconds`.
    POP_EVENT_STEP_STARTED = 22,
    /// It has finished its plan for the goal `name`. If that is still not met, `cause` is the missing fact.
    POP_EVENT_PLAN_DONE = 23,
    /// It left its plan for the goal `name`, for the `reason` that is given.
    POP_EVENT_PLAN_DROPPED = 24,
    /// It found no plan for the goal `name`. This is said once, until it has had one again.
    POP_EVENT_NO_PLAN = 25,
    /// It sensed the stimulus `name`, which came from `other`.
    POP_EVENT_SENSED = 26,
    /// Its level of alert became `name`, because of `other`. If a post did that, the `reason` is the host.
    POP_EVENT_ALERT_CHANGED = 27,
    /// A spawner made it, or the NPC `other` did. It is of the type `name`.
    POP_EVENT_CREATED = 28,
    /// It is gone: it was far from every viewer, or its spawner has replaced it.
    POP_EVENT_REMOVED = 29,
    /// Its health has run out. If that was in a fight out of sight, `other` won.
    POP_EVENT_DIED = 30,
    /// It has begun to hibernate.
    POP_EVENT_HIBERNATED = 31,
    /// It hibernates no longer.
    POP_EVENT_WOKE = 32,
    /// It has got on `other`.
    POP_EVENT_MOUNTED = 33,
    /// It has got off `other`.
    POP_EVENT_DISMOUNTED = 34,
    /// Its group's leader is now `other`, which may be itself. With zero, it is in no group any more.
    POP_EVENT_REGROUPED = 35,
    /// It has done its quest's goal, the need `name`.
    POP_EVENT_QUEST_GOAL_DONE = 36,
    /// It has given up that goal, for the `reason` that is given.
    POP_EVENT_QUEST_GOAL_FAILED = 37,
    /// It has carried out the order `name`.
    POP_EVENT_ORDER_DONE = 38,
    /// That order is over, for the `reason` that is given.
    POP_EVENT_ORDER_FAILED = 39,
    /// Its group has met the objective `name`. This is said once, of one member.
    POP_EVENT_OBJECTIVE_DONE = 40,
    /// That objective is over, for the `reason` that is given. This too is said once.
    POP_EVENT_OBJECTIVE_FAILED = 41,
    /// It has been given the role `name` in a disturbance, which `other` caused.
    POP_EVENT_ROLE_TAKEN = 42,
    /// It says the bark `name`, for `seconds`. Its target is `other`.
    POP_EVENT_BARKED = 43,
    /// It has no way to `other`, its target.
    POP_EVENT_TARGET_UNREACHABLE = 44,
    /// It has one again.
    POP_EVENT_TARGET_REACHABLE = 45,
    /// It was left behind, and has been moved up to `other`, the player of its party.
    POP_EVENT_CAUGHT_UP = 46,
}
same_values!(pop_event_kind, EventKind:
    POP_EVENT_VIRTUAL = Virtual, POP_EVENT_BULK = Bulk,
    POP_EVENT_REAL = Real, POP_EVENT_NEED_CHOSEN = NeedChosen,
    POP_EVENT_NEED_STARTED = NeedStarted, POP_EVENT_NEED_MET = NeedMet,
    POP_EVENT_NEED_DROPPED = NeedDropped, POP_EVENT_TASK_STARTED = TaskStarted,
    POP_EVENT_TASK_DONE = TaskDone, POP_EVENT_TASK_FAILED = TaskFailed,
    POP_EVENT_TASK_INTERRUPTED = TaskInterrupted, POP_EVENT_TARGET_CHOSEN = TargetChosen,
    POP_EVENT_TARGET_LOST = TargetLost, POP_EVENT_ARRIVED = Arrived,
    POP_EVENT_NO_ROUTE = NoRoute, POP_EVENT_ERRAND_DROPPED = ErrandDropped,
    POP_EVENT_STATE_ENTERED = StateEntered, POP_EVENT_OPTION_CHOSEN = OptionChosen,
    POP_EVENT_OPTION_COMMITTED = OptionCommitted, POP_EVENT_OPTION_DONE = OptionDone,
    POP_EVENT_OPTION_DROPPED = OptionDropped, POP_EVENT_PLAN_STARTED = PlanStarted,
    POP_EVENT_STEP_STARTED = StepStarted, POP_EVENT_PLAN_DONE = PlanDone,
    POP_EVENT_PLAN_DROPPED = PlanDropped, POP_EVENT_NO_PLAN = NoPlan,
    POP_EVENT_SENSED = Sensed, POP_EVENT_ALERT_CHANGED = AlertChanged,
    POP_EVENT_CREATED = Created, POP_EVENT_REMOVED = Removed,
    POP_EVENT_DIED = Died, POP_EVENT_HIBERNATED = Hibernated,
    POP_EVENT_WOKE = Woke, POP_EVENT_MOUNTED = Mounted,
    POP_EVENT_DISMOUNTED = Dismounted, POP_EVENT_REGROUPED = Regrouped,
    POP_EVENT_QUEST_GOAL_DONE = QuestGoalDone, POP_EVENT_QUEST_GOAL_FAILED = QuestGoalFailed,
    POP_EVENT_ORDER_DONE = OrderDone, POP_EVENT_ORDER_FAILED = OrderFailed,
    POP_EVENT_OBJECTIVE_DONE = ObjectiveDone, POP_EVENT_OBJECTIVE_FAILED = ObjectiveFailed,
    POP_EVENT_ROLE_TAKEN = RoleTaken, POP_EVENT_BARKED = Barked,
    POP_EVENT_TARGET_UNREACHABLE = TargetUnreachable, POP_EVENT_TARGET_REACHABLE = TargetReachable, POP_EVENT_CAUGHT_UP = CaughtUp);
const _: () = assert!(EventKind::ALL.len() == 47);

/// Something that happened to a dynamic object. Its kind says which other fields are set.
#[repr(C)]
pub struct pop_event {
    /// Whom it happened to.
    pub object: pop_object_id,
    /// That object's user data.
    pub user_data: u64,
    /// Another object, or zero.
    pub other: pop_object_id,
    /// What happened.
    pub kind: pop_event_kind,
    /// What its kind speaks of, or zero.
    pub name: pop_name,
    /// The number of a static object, or `POP_NO_PLACE`.
    pub place: u32,
    /// Why something failed or was cut short.
    pub reason: pop_reason,
    /// What that reason speaks of, or zero.
    pub cause: pop_name,
    /// How long something is expected to take.
    pub seconds: f32,
    /// The quest that holds the object, or zero.
    pub quest: u64,
}
same_layout!(pop_event, Event: object, user_data, other, kind, name, place, reason, cause, seconds, quest);
