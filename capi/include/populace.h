// Populace: the NPC brain for open-world games. MIT or Apache-2.0.
// This header is generated from `capi/src`. Do not edit it.
//
// Make a `pop_content` and a `pop_level`, and from those a `pop_world`. Put objects in it, and call `pop_world_step`
// once a frame.
//
// UNITS. Times are seconds. Positions, directions and velocities are three floats in the space that `pop_host` names.
// Text is UTF-8, and ends with a zero.
//
// ERRORS. A call that can fail returns a `pop_status`, and `pop_last_error` says why. A call that fails changes
// nothing, and writes no output. A pointer may be null only where its comment says so. A bad row of an array is no
// error: it is skipped, and listed in `pop_output.bad_rows`.
//
// OWNERSHIP. Populace keeps no pointer that you give it beyond the call, except the callbacks and `user` of a
// `pop_host`. You own each handle that you are given, until you destroy it. Handles can be destroyed in any order: a
// world keeps its level and its content alive. Pointers in outputs belong to Populace, and their comments say how
// long they last.
//
// THREADS. Any call can be made on any thread. Different handles are independent. A level, a content and a condition
// never change, so they can be used from many threads at once. So can a world, by calls that take it as `const`. A
// call that changes a world needs it alone; if two overlap, one fails with `POP_ERROR_BUSY`. Never destroy a handle
// that another thread may still use.
//
// FLOATS. Each call and each job computes in the default float mode, whatever that of its thread is. You get your mode and
// your exception flags back when it returns, and inside each callback.
//
// STACK. A step and a job each need less than 32 KB, with what your callbacks need on top. The manual has the other calls.
//
// CALLBACKS. They may be called on any thread that runs a call or a job. They must not throw, jump out or move to
// another thread. From inside one, only `pop_job_run` and the calls that return no status work.
//
// VERSIONS. A struct that begins with `struct_size` may grow at its end. Prepare it with `POP_INIT`, after which every field
// is zero, which is the default unless the field or the struct says otherwise. Rows of a `pop_array` may grow too, so index them with `POP_ROW`. Other
// structs never change. Enums may gain values: ignore a row whose kind you do not know. A program that does so runs with
// every later library.

#ifndef POPULACE_H
#define POPULACE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Zeroes a struct, and sets its `struct_size`.
#define POP_INIT(value) (memset(&(value), 0, sizeof(value)), (value).struct_size = (uint32_t)sizeof(value))

// A pointer to row number `index` of a `pop_array` of `type`.
#define POP_ROW(type, array, index) ((const type *)(const void *)((const char *)(array).data + (index) * (array).stride))

// A small number that no two live objects share, for indexing your own arrays. It is below `pop_settings.objects`.
// A new object can get the index of one that you removed before that one's release comes, so compare whole ids too.
#define POP_OBJECT_INDEX(object) ((uint32_t)(object))

// The version of this header. `pop_version` gives that of the library.
#define POP_VERSION_MAJOR 0

// Its second number.
#define POP_VERSION_MINOR 2

// Its third.
#define POP_VERSION_PATCH 0

// Stands for no static object.
#define POP_NO_PLACE 4294967295

// How a call ended.
enum pop_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It did what it was asked.
  POP_OK = 0,
  // A pointer is null, a length or a `struct_size` is wrong, or a value cannot be used.
  POP_ERROR_INVALID = 1,
  // A file of content or of markers has problems.
  POP_ERROR_PROBLEMS = 2,
  // There is no room. The message names the limit, or the capacity to raise.
  POP_ERROR_FULL = 3,
  // The object has been removed, or never existed.
  POP_ERROR_STALE = 4,
  // A save, a level or a recording is not what was written.
  POP_ERROR_DAMAGED = 5,
  // A save, a level or a recording is from a later release.
  POP_ERROR_NEWER = 6,
  // A replay has parted from its recording.
  POP_ERROR_DIVERGED = 7,
  // Another thread is using the world, or a step has been started and not finished.
  POP_ERROR_BUSY = 8,
  // The call came from inside a callback.
  POP_ERROR_IN_CALLBACK = 9,
  // The system would not start a thread.
  POP_ERROR_SYSTEM = 10,
  // Populace met a fault of its own. If that was in a world, the world gives this status and the same message from
  // then on. It can still give up its recording, and be destroyed. Other worlds go on.
  POP_ERROR_PANIC = 11,
  // `pop_world_validate` has found a fault.
  POP_ERROR_UNSOUND = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_status pop_status;
#else
typedef uint32_t pop_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The instructions that kernels use. Each gives the same results.
enum pop_simd
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The best that the processor has.
  POP_SIMD_AUTO = 0,
  // Those that the library was built for: SSE2 or NEON by default.
  POP_SIMD_PORTABLE = 1,
  // AVX2.
  POP_SIMD_AVX2 = 2,
  // AVX-512.
  POP_SIMD_AVX512 = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_simd pop_simd;
#else
typedef uint32_t pop_simd;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much a line of the log matters.
enum pop_log_level
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Something that a programmer may want to know.
  POP_LOG_INFO = 0,
  // Something was skipped or dropped, and the world goes on.
  POP_LOG_WARNING = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_log_level pop_log_level;
#else
typedef uint32_t pop_log_level;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a position was dropped.
enum pop_dropped
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It was not.
  POP_DROPPED_NO = 0,
  // It is too low, too high, for players only, or has no firing point.
  POP_DROPPED_KIND = 1,
  // It is too far from the NPC, or too near.
  POP_DROPPED_REACH = 2,
  // It is too near to the target, or too far.
  POP_DROPPED_RANGE = 3,
  // It is behind the target.
  POP_DROPPED_BEHIND = 4,
  // It does not protect against the target.
  POP_DROPPED_EXPOSED = 5,
  // Another holds it, or a hostile holds one close by.
  POP_DROPPED_TAKEN = 6,
  // An ally holds one that is too near.
  POP_DROPPED_ALLY = 7,
  // It lies in a hazard or on closed ground, or its path leads through such.
  POP_DROPPED_HAZARD = 8,
  // A hard zone forbids it, or it is outside the area of a search.
  POP_DROPPED_ZONE = 9,
  // It has been seen in a search.
  POP_DROPPED_SEARCHED = 10,
  // There is no way there within the longest walk.
  POP_DROPPED_NO_ROUTE = 11,
  // The target cannot be seen from it.
  POP_DROPPED_NO_SIGHT = 12,
  // Its path passes close to the target.
  POP_DROPPED_PAST_TARGET = 13,
  // It was not among the best few, so its sight and its path were not tested.
  POP_DROPPED_OUTSCORED = 14,
  // It lies too straight toward the target.
  POP_DROPPED_STRAIGHT = 15,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_dropped pop_dropped;
#else
typedef uint32_t pop_dropped;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much of an object exists.
enum pop_presence
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Only Populace knows of it.
  POP_PRESENCE_VIRTUAL = 0,
  // Populace moves it, and you draw it from afar.
  POP_PRESENCE_BULK = 1,
  // You have a body for it.
  POP_PRESENCE_REAL = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_presence pop_presence;
#else
typedef uint32_t pop_presence;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a part of a drawing shows.
enum pop_draw_category
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The links of the network.
  POP_DRAW_NETWORK = 0,
  // The edges of the navmesh in memory.
  POP_DRAW_NAVMESH = 1,
  // Doors, jumps and other gates, with their keys.
  POP_DRAW_GATES = 2,
  // Covers and places in the open. For one NPC, the one that it holds.
  POP_DRAW_COVERS = 3,
  // Zones, hazards, smoke and props. For one NPC, its tether.
  POP_DRAW_VOLUMES = 4,
  // The slots of static objects, with their labels.
  POP_DRAW_STATICS = 5,
  // The viewers of the last frame.
  POP_DRAW_VIEWERS = 6,
  // Dynamic objects, with their types.
  POP_DRAW_OBJECTS = 7,
  // Their routes.
  POP_DRAW_ROUTES = 8,
  // What real NPCs could see.
  POP_DRAW_CONES = 9,
  // The last known positions of their enemies.
  POP_DRAW_CONTACTS = 10,
  // The candidates of the position query of each one's task, from red to green by score. This one is slow, and allocates.
  POP_DRAW_QUERIES = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_draw_category pop_draw_category;
#else
typedef uint32_t pop_draw_category;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of `pop_drawn_shape`.
enum pop_shape_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A ball round its position. Its radius is `size[0]`.
  POP_SHAPE_BALL = 0,
  // An upright box. Its position is the middle of its bottom, and `size` its length along `facing`, height and width.
  POP_SHAPE_BOX = 1,
  // A level slice of a disc, `angle` wide about `facing`. Its radius is `size[0]`.
  POP_SHAPE_SECTOR = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_shape_kind pop_shape_kind;
#else
typedef uint32_t pop_shape_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of `pop_command`.
enum pop_command_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Make a body of the type `name`, at `position` and `facing`: a corpse, if the command says `dead`. Its first pose
  // counts as the outcome "done". After a failure, or two seconds with neither, the object is released.
  POP_COMMAND_SPAWN = 0,
  // Take the body away, with any action that it plays. This needs no outcome.
  POP_COMMAND_RELEASE = 1,
  // Play the action `name`, from `elapsed` seconds in, and give an outcome when it ends.
  POP_COMMAND_START_ACTION = 2,
  // Stop the action `name` that was started with this `id`, by playing its exit. This needs no outcome.
  POP_COMMAND_CANCEL_ACTION = 3,
  // Put the body at `position` and `facing` at once. This needs no outcome.
  POP_COMMAND_TELEPORT = 4,
  // Take the body through the gate `place` by the action `name`, from `position` to `destination`, and give the outcome
  // "done" when it is there. For a ferry the action is boarding, and both are the near end. It is cancelled as an action is.
  POP_COMMAND_CROSS = 5,
  // Find a way to `destination` and take the body there, at the gait of its intent. Give the outcome "done" when it is
  // there. It is cancelled as an action is. Only a body whose profile has `host_moves` gets this.
  POP_COMMAND_MOVE = 6,
  // Attach the body to that of `target`, in its seat number `place`. From now on only the pose of the root counts. This
  // needs no outcome.
  POP_COMMAND_MOUNT = 7,
  // Take the body off that of `target`, which may be gone, and stand it by `position`. This needs no outcome.
  POP_COMMAND_DISMOUNT = 8,
  // Say the bark `name`, for about `remaining` seconds, and cut off any that is being said near by. This needs no outcome.
  POP_COMMAND_BARK = 9,
  // The action with this `id` is about to strike the ground within `angle` of `facing` from `position`, as far as `destination`.
  // Its `parameters` are those of the stimulus that NPCs get. This needs no outcome.
  POP_COMMAND_TELEGRAPH = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_command_kind pop_command_kind;
#else
typedef uint32_t pop_command_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How fast a body should go.
enum pop_gait
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Not at all.
  POP_GAIT_STAND = 0,
  // At its walking speed.
  POP_GAIT_WALK = 1,
  // At its running speed.
  POP_GAIT_RUN = 2,
  // At its strafing speed, facing its target whichever way it goes.
  POP_GAIT_STRAFE = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_gait pop_gait;
#else
typedef uint32_t pop_gait;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How high a cover is.
enum pop_cover_height
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It is no cover, but a place in the open.
  POP_COVER_OPEN = 0,
  // As a desk.
  POP_COVER_LOW = 1,
  // From 0.95 m. Over 1.25 m, it cannot be fired over.
  POP_COVER_NORMAL = 2,
  // From 1.75 m.
  POP_COVER_HIGH = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_cover_height pop_cover_height;
#else
typedef uint32_t pop_cover_height;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How alert an NPC is.
enum pop_alert_level
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It suspects nothing.
  POP_ALERT_IDLE = 0,
  // Something has caught its attention.
  POP_ALERT_INVESTIGATING = 1,
  // It knows that there are hostiles.
  POP_ALERT_COMBAT = 2,
  // It has lost them, and goes back either to combat or to idle.
  POP_ALERT_SEARCHING = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_alert_level pop_alert_level;
#else
typedef uint32_t pop_alert_level;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an object of any presence is doing, for an icon on a map or a cheap animation.
enum pop_object_state
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It has nothing in hand, or waits.
  POP_STATE_IDLE = 0,
  // It is on its way.
  POP_STATE_TRAVELLING = 1,
  // It is meeting a need, or its tree has it do something else.
  POP_STATE_BUSY = 2,
  // It has had a fright.
  POP_STATE_FLEEING = 3,
  // It is real, and has a target.
  POP_STATE_FIGHTING = 4,
  // It is a passenger, or a mount that is ridden.
  POP_STATE_CARRIED = 5,
  // It hibernates.
  POP_STATE_HIBERNATING = 6,
  // You have taken charge of it.
  POP_STATE_SUSPENDED = 7,
  // Its health is zero.
  POP_STATE_DEAD = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_object_state pop_object_state;
#else
typedef uint32_t pop_object_state;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of `pop_event`.
enum pop_event_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It became virtual.
  POP_EVENT_VIRTUAL = 0,
  // It became bulk.
  POP_EVENT_BULK = 1,
  // It became real.
  POP_EVENT_REAL = 2,
  // It set out to meet the need `name`: at `place`, where it has claimed a slot, or with `other`.
  POP_EVENT_NEED_CHOSEN = 3,
  // It reached `place`, and began to meet the need `name`.
  POP_EVENT_NEED_STARTED = 4,
  // It has met the need `name`, and left `place`.
  POP_EVENT_NEED_MET = 5,
  // It gave up `place` and the need `name`, because there was no route or its tree had other plans.
  POP_EVENT_NEED_DROPPED = 6,
  // It began the task `name`.
  POP_EVENT_TASK_STARTED = 7,
  // The task `name` succeeded.
  POP_EVENT_TASK_DONE = 8,
  // The task `name` failed, for the `reason` that is given.
  POP_EVENT_TASK_FAILED = 9,
  // The task `name` was cut short, for the `reason` that is given.
  POP_EVENT_TASK_INTERRUPTED = 10,
  // `other` became its target.
  POP_EVENT_TARGET_CHOSEN = 11,
  // It forgot `other`, its last target.
  POP_EVENT_TARGET_LOST = 12,
  // It has reached the place that you sent it to, or that of its quest's goal `name`.
  POP_EVENT_ARRIVED = 13,
  // There is no route to the place that you sent it to. If it was to make do, it is as near as it can get.
  POP_EVENT_NO_ROUTE = 14,
  // It gave up your errand, because its tree or you had other plans, or for the `reason` that is given.
  POP_EVENT_ERRAND_DROPPED = 15,
  // Its tree entered the state `name`.
  POP_EVENT_STATE_ENTERED = 16,
  // It chose the option `name`, against `other`.
  POP_EVENT_OPTION_CHOSEN = 17,
  // It is in position, has paid for the option `name`, and will see that through.
  POP_EVENT_OPTION_COMMITTED = 18,
  // The option `name` succeeded.
  POP_EVENT_OPTION_DONE = 19,
  // It left the option `name`, for the `reason` that is given.
  POP_EVENT_OPTION_DROPPED = 20,
  // It announces a plan for the goal `name`, against `other`. It expects to be at its last `place` in `seconds`.
  POP_EVENT_PLAN_STARTED = 21,
  // It began the step `name` of its plan, at `place`. If that is a walk, it expects to take `seconds`.
  POP_EVENT_STEP_STARTED = 22,
  // It has finished its plan for the goal `name`. If that is still not met, `cause` is the missing fact.
  POP_EVENT_PLAN_DONE = 23,
  // It left its plan for the goal `name`, for the `reason` that is given.
  POP_EVENT_PLAN_DROPPED = 24,
  // It found no plan for the goal `name`. This is said once, until it has had one again.
  POP_EVENT_NO_PLAN = 25,
  // It sensed the stimulus `name`, which came from `other`.
  POP_EVENT_SENSED = 26,
  // Its level of alert became `name`, because of `other`. If a post did that, the `reason` is the host.
  POP_EVENT_ALERT_CHANGED = 27,
  // A spawner made it, or the NPC `other` did. It is of the type `name`.
  POP_EVENT_CREATED = 28,
  // It is gone: it was far from every viewer, or its spawner has replaced it.
  POP_EVENT_REMOVED = 29,
  // Its health has run out. If that was in a fight out of sight, `other` won.
  POP_EVENT_DIED = 30,
  // It has begun to hibernate.
  POP_EVENT_HIBERNATED = 31,
  // It hibernates no longer.
  POP_EVENT_WOKE = 32,
  // It has got on `other`.
  POP_EVENT_MOUNTED = 33,
  // It has got off `other`.
  POP_EVENT_DISMOUNTED = 34,
  // Its group's leader is now `other`, which may be itself. With zero, it is in no group any more.
  POP_EVENT_REGROUPED = 35,
  // It has done its quest's goal, the need `name`.
  POP_EVENT_QUEST_GOAL_DONE = 36,
  // It has given up that goal, for the `reason` that is given.
  POP_EVENT_QUEST_GOAL_FAILED = 37,
  // It has carried out the order `name`.
  POP_EVENT_ORDER_DONE = 38,
  // That order is over, for the `reason` that is given.
  POP_EVENT_ORDER_FAILED = 39,
  // Its group has met the objective `name`. This is said once, of one member.
  POP_EVENT_OBJECTIVE_DONE = 40,
  // That objective is over, for the `reason` that is given. This too is said once.
  POP_EVENT_OBJECTIVE_FAILED = 41,
  // It has been given the role `name` in a disturbance, which `other` caused.
  POP_EVENT_ROLE_TAKEN = 42,
  // It says the bark `name`, for `seconds`. Its target is `other`.
  POP_EVENT_BARKED = 43,
  // It has no way to `other`, its target.
  POP_EVENT_TARGET_UNREACHABLE = 44,
  // It has one again.
  POP_EVENT_TARGET_REACHABLE = 45,
  // It was left behind, and has been moved up to `other`, the player of its party.
  POP_EVENT_CAUGHT_UP = 46,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_event_kind pop_event_kind;
#else
typedef uint32_t pop_event_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why something failed or was cut short.
enum pop_reason
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Nothing was.
  POP_REASON_NONE = 0,
  // There is no route.
  POP_REASON_NO_ROUTE = 1,
  // The network has a route, but the navmesh has no way along it, or you found none.
  POP_REASON_BLOCKED = 2,
  // Its body made no headway, whichever way it tried.
  POP_REASON_STUCK = 3,
  // You failed to take it through a gate.
  POP_REASON_GATE = 4,
  // The condition or the requirement `cause` stopped holding.
  POP_REASON_CONDITION = 5,
  // The branch, state, option or goal `cause` took its place.
  POP_REASON_OUTRANKED = 6,
  // Its time ran out.
  POP_REASON_TIMEOUT = 7,
  // You said that it failed or was interrupted, or brought it about.
  POP_REASON_HOST = 8,
  // What it wanted is taken, or there is none.
  POP_REASON_UNAVAILABLE = 9,
  // It has no target any more, or cannot find that.
  POP_REASON_TARGET_LOST = 10,
  // What it belongs to has ended: the task round it, one beside it, or the step or option `cause`.
  POP_REASON_ENDED = 11,
  // The plan no longer needs it.
  POP_REASON_NEEDLESS = 12,
  // A cheaper plan was found.
  POP_REASON_CHEAPER = 13,
  // Its health is zero.
  POP_REASON_DIED = 14,
  // It is no longer real, or was removed.
  POP_REASON_PRESENCE = 15,
  // You took charge of it.
  POP_REASON_SUSPENDED = 16,
  // The content or the level was replaced.
  POP_REASON_RELOAD = 17,
  // The search has no room for more nodes: raise `pop_settings.plan_nodes`.
  POP_REASON_TOO_LARGE = 18,
  // The way leads into a hazard, or ground that is closed to its side.
  POP_REASON_HAZARD = 19,
  // A hard zone forbids it.
  POP_REASON_ZONE = 20,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_reason pop_reason;
#else
typedef uint32_t pop_reason;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a command ended.
enum pop_outcome_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It was carried out.
  POP_OUTCOME_DONE = 0,
  // It could not be.
  POP_OUTCOME_FAILED = 1,
  // Something in the game cut it short.
  POP_OUTCOME_INTERRUPTED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_outcome_kind pop_outcome_kind;
#else
typedef uint32_t pop_outcome_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the player wants of an option that an NPC has.
enum pop_preference
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It is chosen by its score.
  POP_PREFERENCE_ENABLED = 0,
  // It is used only when that is ordered.
  POP_PREFERENCE_DISABLED = 1,
  // It scores more, and may have a looser condition.
  POP_PREFERENCE_PREFERRED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_preference pop_preference;
#else
typedef uint32_t pop_preference;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which of its party's foes a member goes for.
enum pop_targeting
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The target of some character.
  POP_TARGETING_FOLLOW = 0,
  // The nearest of those who target some character.
  POP_TARGETING_DEFEND = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_targeting pop_targeting;
#else
typedef uint32_t pop_targeting;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which axis points up.
enum pop_up
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // As in Unity, Godot and Bevy.
  POP_UP_Y = 0,
  // As in Unreal and Blender.
  POP_UP_Z = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_up pop_up;
#else
typedef uint32_t pop_up;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A direction along one of your axes.
enum pop_axis
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // None is named.
  POP_AXIS_NONE = 0,
  // +X.
  POP_AXIS_PLUS_X = 1,
  // -X.
  POP_AXIS_MINUS_X = 2,
  // +Y.
  POP_AXIS_PLUS_Y = 3,
  // -Y.
  POP_AXIS_MINUS_Y = 4,
  // +Z.
  POP_AXIS_PLUS_Z = 5,
  // -Z.
  POP_AXIS_MINUS_Z = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_axis pop_axis;
#else
typedef uint32_t pop_axis;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What is known of a segment.
enum pop_line_state
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Something stops it.
  POP_LINE_BLOCKED = 0,
  // Nothing in the level stops it, and no prop does.
  POP_LINE_CLEAR = 1,
  // Nothing in memory stops it, but it crosses a tile that you stream and have not added.
  POP_LINE_UNKNOWN = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_line_state pop_line_state;
#else
typedef uint32_t pop_line_state;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The arrays of a `pop_input`.
enum pop_input_array
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Viewers.
  POP_INPUT_VIEWERS = 0,
  // Poses.
  POP_INPUT_POSES = 1,
  // Outcomes.
  POP_INPUT_OUTCOMES = 2,
  // RayAnswers.
  POP_INPUT_RAY_ANSWERS = 3,
  // Facts.
  POP_INPUT_FACTS = 4,
  // The costs of paths.
  POP_INPUT_PATH_ANSWERS = 5,
  // Stimuli.
  POP_INPUT_STIMULI = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_input_array pop_input_array;
#else
typedef uint32_t pop_input_array;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a row of input was not taken.
enum pop_fault
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The object has been removed, or never existed.
  POP_FAULT_NO_OBJECT = 0,
  // The command or the ticket is not open. That is harmless for one that was cancelled or timed out meanwhile.
  POP_FAULT_NOT_OPEN = 1,
  // A number is a NaN or infinite.
  POP_FAULT_NOT_FINITE = 2,
  // A position is more than 16,384 m from the origin on some axis.
  POP_FAULT_TOO_FAR = 3,
  // A facing is zero or vertical.
  POP_FAULT_NO_DIRECTION = 4,
  // Only a real object has a body.
  POP_FAULT_NOT_REAL = 5,
  // Content has no fact of that name.
  POP_FAULT_NO_FACT = 6,
  // Populace works the fact out itself.
  POP_FAULT_READ_ONLY = 7,
  // The value is not one that the fact or the enum has.
  POP_FAULT_OUT_OF_RANGE = 8,
  // The object carries as many kinds of item as it can.
  POP_FAULT_INVENTORY_FULL = 9,
  // Content has no stimulus of that name.
  POP_FAULT_NO_STIMULUS = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_fault pop_fault;
#else
typedef uint32_t pop_fault;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which way a lane is travelled, compared with the order in which its link or road was given.
enum pop_direction
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Either way.
  POP_DIRECTION_BOTH = 0,
  // From the first end to the last.
  POP_DIRECTION_FORWARD = 1,
  // From the last end to the first.
  POP_DIRECTION_BACKWARD = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_direction pop_direction;
#else
typedef uint32_t pop_direction;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether a gate can be passed.
enum pop_gate_state
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Those who may pass cross it in the manner of its kind. A ferry is never more open than this.
  POP_GATE_SHUT = 0,
  // Anyone walks through, at no extra cost.
  POP_GATE_OPEN = 1,
  // Nobody passes.
  POP_GATE_LOCKED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_gate_state pop_gate_state;
#else
typedef uint32_t pop_gate_state;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of `pop_adjustment`.
enum pop_adjustment_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The object is gone, because content no longer has its type, `name`.
  POP_ADJUSTMENT_REMOVED = 0,
  // The object was moved: with the static object `name` that it was using, or, if `name` is empty, to the nearest
  // node, because the one that it stood by is gone.
  POP_ADJUSTMENT_MOVED = 1,
  // The object dropped the need in hand, because `name`, that need or the static object, is gone or no longer fits.
  POP_ADJUSTMENT_NEED_DROPPED = 2,
  // The object, or the world if that is zero, lost its value of the fact, the item, the option or the profile `name`.
  POP_ADJUSTMENT_VALUE_LOST = 3,
  // The object was real, and its tree starts afresh. After a load it will be spawned again, unless
  // `pop_object.own_body` is set.
  POP_ADJUSTMENT_RESTARTED = 4,
  // You wanted the object real, but `presence.real_cap` has no room for that.
  POP_ADJUSTMENT_NOT_KEPT = 5,
  // The static object `name` had been added to the running world. The level now has that key, and its own is used.
  POP_ADJUSTMENT_STATIC_REPLACED = 6,
  // The level no longer has the gate `name`, whose state had been changed; or, if `name` is empty, a link that had been
  // closed.
  POP_ADJUSTMENT_CHANGE_LOST = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_adjustment_kind pop_adjustment_kind;
#else
typedef uint32_t pop_adjustment_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of `pop_marker`.
enum pop_marker_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A static object with one slot, whose label is `what`. Its `points` are entry points.
  POP_MARKER_STATION = 0,
  // A static object whose `points` are walked in a loop. Its label is `what`, or else "patrol".
  POP_MARKER_PATROL = 1,
  // Makes what `what` names, `count` times: a spawner or else a type in content. Half of its length is the radius over
  // which it spreads them, if it has a size.
  POP_MARKER_SPAWNER = 2,
  // A box that you can read. In a bake, its floor gets the property `what`, if that is given.
  POP_MARKER_VOLUME = 3,
  // A gate that fills a box, and is passed along its facing. Its kind of crossing is `what`, or else "door".
  POP_MARKER_DOOR = 4,
  // A gate that leaves the navmesh, and leads to its one point. Its kind of crossing is `what`, or else "jump".
  POP_MARKER_JUMP = 5,
  // A cover of normal height.
  POP_MARKER_COVER = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_marker_kind pop_marker_kind;
#else
typedef uint32_t pop_marker_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The bits of a set of ways to fire from a cover.
enum pop_firing_point
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Stepping out to the left, to aim.
  POP_FIRE_LEFT = 1,
  // Rising, to aim.
  POP_FIRE_OVER = 2,
  // Stepping out to the right, to aim.
  POP_FIRE_RIGHT = 4,
  // Reaching round to the left.
  POP_FIRE_LEFT_BLIND = 8,
  // Reaching over.
  POP_FIRE_OVER_BLIND = 16,
  // Reaching round to the right.
  POP_FIRE_RIGHT_BLIND = 32,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_firing_point pop_firing_point;
#else
typedef uint32_t pop_firing_point;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a segment stands for.
enum pop_line_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A look, which passes through glass.
  POP_LINE_SIGHT = 0,
  // A shot, which passes through a bush.
  POP_LINE_FIRE = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_line_kind pop_line_kind;
#else
typedef uint32_t pop_line_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a `pop_note` is about.
enum pop_topic
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Its presence, its routine, its way or its cover. Only the text says more.
  POP_TOPIC_STATE = 0,
  // The fact `name` has this `value`.
  POP_TOPIC_FACT = 1,
  // It knows of `other`, whom it saw `value` seconds ago.
  POP_TOPIC_CONTACT = 2,
  // A node of its tree, in preorder. It is the state or the subtree `name`, or would start that first.
  POP_TOPIC_NODE = 3,
  // The option `name` scores `value` against `other`. Its parts follow.
  POP_TOPIC_OPTION = 4,
  // A part of that score is `value`. If it comes from a curve, `name` is the fact.
  POP_TOPIC_PART = 5,
  // The goal `name`. If it has the plan, that is against `other`, and it expects to arrive in `value` seconds.
  POP_TOPIC_GOAL = 6,
  // The step `name` of its plan is taken at `place`, and was expected to cost `value`.
  POP_TOPIC_STEP = 7,
  // The `event` happened `value` seconds ago.
  POP_TOPIC_HISTORY = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_topic pop_topic;
#else
typedef uint32_t pop_topic;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a node, an option, a goal or a step stands.
enum pop_verdict
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // There is nothing to say.
  POP_VERDICT_NONE = 0,
  // It is under way.
  POP_VERDICT_RUNNING = 1,
  // It is over, or what it wants holds already.
  POP_VERDICT_DONE = 2,
  // It could run, but is not asked for, is held up by the one that runs, or has yet to have its turn.
  POP_VERDICT_WAITING = 3,
  // Its condition does not hold.
  POP_VERDICT_GATED = 4,
  // Its cooldown has not ended.
  POP_VERDICT_COOLING = 5,
  // It failed, and is left alone for now.
  POP_VERDICT_FAILED = 6,
  // The NPC cannot pay for it.
  POP_VERDICT_UNAFFORDABLE = 7,
  // It scores zero or less.
  POP_VERDICT_WORTHLESS = 8,
  // It needs a target.
  POP_VERDICT_NO_TARGET = 9,
  // The one that runs scores at least as much, or comes earlier in the list.
  POP_VERDICT_OUTRANKED = 10,
  // The search for its plan is not finished yet.
  POP_VERDICT_SEARCHING = 11,
  // It has no plan.
  POP_VERDICT_NO_PLAN = 12,
  // Its search had no room for more nodes.
  POP_VERDICT_TOO_LARGE = 13,
  // The player has turned it off.
  POP_VERDICT_DISABLED = 14,
  // It would have to move toward a target that is outside its tether.
  POP_VERDICT_OUT_OF_BOUNDS = 15,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_verdict pop_verdict;
#else
typedef uint32_t pop_verdict;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A level of alert that a script holds an NPC at. It is taken up at once, and does not decay.
enum pop_script
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // There is none.
  POP_SCRIPT_NONE = 0,
  // It searches its zone.
  POP_SCRIPT_SEARCH = 1,
  // It is in combat, and with no target takes cover against a direction.
  POP_SCRIPT_HOLD = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_script pop_script;
#else
typedef uint32_t pop_script;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much of a real object you need show.
enum pop_detail
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Bulk animation will do.
  POP_DETAIL_LOW = 0,
  // It can do without its finer components.
  POP_DETAIL_MEDIUM = 1,
  // All of it.
  POP_DETAIL_HIGH = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum pop_detail pop_detail;
#else
typedef uint32_t pop_detail;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Owns the rows of a drawing. Keep one from frame to frame, and it allocates only when it must grow.
typedef struct pop_canvas pop_canvas;

// A compiled condition over the facts of an NPC.
typedef struct pop_condition pop_condition;

// Compiled content: the types, needs, actions and trees that designers write in TOML.
typedef struct pop_content pop_content;

// Owns the rows of one explanation.
typedef struct pop_explanation pop_explanation;

// The meshes and the markers that a level, or a piece of one, is baked from. Use it from one thread at a time. A
// library that was built without baking has none of the calls that take it.
typedef struct pop_geometry pop_geometry;

// A share of a frame's work.
typedef struct pop_job pop_job;

// A network, static objects, covers, and tiles of navmesh, sight and positions. It never changes, and worlds can share
// it.
typedef struct pop_level pop_level;

// Gathers the parts of a level, which are checked when it is built. It may also be a piece or a template.
// Use it from one thread at a time. A link longer than 25 m is cut by more nodes.
typedef struct pop_level_builder pop_level_builder;

// A level that is priced for some content, ready to be swapped into one world.
typedef struct pop_prepared_level pop_prepared_level;

// One running world. A process can hold any number.
typedef struct pop_world pop_world;

// Bytes that you own, until you give them to `pop_bytes_free`. A zero follows them, so text can be used as it is.
typedef struct pop_bytes {
  // The first byte.
  uint8_t *data;
  // How many there are, without the zero.
  size_t length;
} pop_bytes;

// Gives `size` bytes, aligned to `alignment`, which is a power of two. If it gives null, the process stops.
typedef void *(*pop_allocate_fn)(void *user, size_t size, size_t alignment);

// Takes back what `pop_allocate_fn` gave for the same `size` and `alignment`.
typedef void (*pop_free_fn)(void *user, void *memory, size_t size, size_t alignment);

// Hears of a panic in Populace. `message` lasts for the call.
typedef void (*pop_panic_fn)(void *user, const char *message);

// How much of one kind of deferred work a frame may do.
typedef struct pop_budget {
  // A ceiling in milliseconds. It is used if `units` is zero.
  float milliseconds;
  // A count of units, which is the same on every machine.
  uint32_t units;
} pop_budget;

// False if zero, and true otherwise.
typedef uint8_t pop_bool;

// What you decide about a world. Zero is not the default here: call `pop_settings_default` after `POP_INIT`.
typedef struct pop_settings {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // The time of day at the start, from 0 to 24.
  float hour;
  // Seeds every random stream.
  uint64_t seed;
  // For the meta tick. A unit is one object.
  struct pop_budget meta_budget;
  // For routes. A unit is one route, or one way over the navmesh.
  struct pop_budget route_budget;
  // For position queries. A unit is one query.
  struct pop_budget query_budget;
  // For repairs after the network has changed. A unit is one row of a hierarchy.
  struct pop_budget repair_budget;
  // The most rays that are cast, or that you are asked, in one frame. Others wait their turn.
  uint32_t rays_per_frame;
  // The most dynamic objects, with those that spawners make. Their memory is reserved at the start.
  uint32_t objects;
  // The most events in one frame. Others are counted in `pop_stats.events_dropped`.
  uint32_t events;
  // Whether you are asked every ray. Otherwise you are asked only those that leave the tiles in memory.
  pop_bool host_rays;
  // The most bytes for tiles of navmesh.
  size_t navmesh_memory;
  // The most bytes for the sight and the positions of those tiles.
  size_t sight_memory;
  // For plans. A unit is 128 nodes of a search, with the travel costs from up to 4 places.
  struct pop_budget plan_budget;
  // The most nodes in one search for a plan. Four searches have their memory reserved, if content plans.
  size_t plan_nodes;
  // The most objects in the lists of all viewers together.
  size_t sightings;
} pop_settings;

// One file of content.
typedef struct pop_source {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // What messages call it.
  const char *name;
  // Its bytes: UTF-8, or UTF-16 with a byte-order mark.
  const void *data;
  // How many there are.
  size_t length;
} pop_source;

// Hears of one problem in content. Lines and columns count from 1. The texts last for the call.
typedef void (*pop_problem_fn)(void *user, const char *file, uint32_t line, uint32_t column, const char *cause);

// A word from content, such as a type, an action or a fact. Zero is the empty name. Numbers differ from one content
// to another, so look them up after each parse and never store them. A reload keeps them.
typedef uint32_t pop_name;

// One field of each row of an array of yours, so that you need not repack it.
typedef struct pop_column {
  // The field of the first row. It need not be aligned, and may be null if there are no rows.
  const void *data;
  // Bytes from one row to the next, or zero if the values lie side by side.
  size_t stride;
} pop_column;

// Something that NPCs use to meet a need, such as a bed, a stall or a patrol route.
typedef struct pop_new_static {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Whether each user walks from slot to slot in a loop, instead of staying in one.
  pop_bool circuit;
  // A name or a GUID that no other has. Saves know the object by it.
  const char *key;
  // How many labels it has. A need is met at any object that has its label.
  size_t label_count;
  // A `const char *` for each.
  struct pop_column labels;
  // How many slots it has, each with room for one user.
  size_t slot_count;
  // Three floats for each. The line to the nearest node must be clear, unless the slot has entry points.
  struct pop_column slot_positions;
  // Three floats for each.
  struct pop_column slot_facings;
  // How many entry points its slots have. A user walks to the nearest, and its action takes it into the slot.
  size_t entry_count;
  // A `uint32_t` for each: the number of its slot.
  struct pop_column entry_slots;
  // Three floats for each. The line to the nearest node must be clear.
  struct pop_column entry_positions;
  // Its type, for you to tell it by. With null, that is its first label.
  const char *type_name;
} pop_new_static;

// The engine that Populace runs in. Fill one in once, and give it to each call that takes one; null stands for the
// defaults. Nothing in it changes what NPCs do. The callbacks may be null. They and `user` must stay usable until each
// world that was made with them is destroyed.
typedef struct pop_host {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // A `pop_up`.
  uint32_t up;
  // Whether the axes are left-handed, as in Unreal and Unity.
  pop_bool left_handed;
  // 100 for centimetres. Zero stands for 1. Content is always in metres.
  double units_per_metre;
  // The middle of the world, in your units and axes. All must lie within 16,384 m of it.
  double origin[3];
  // The most threads that work at once, the caller's included. Zero stands for 1. Without `submit`, each world starts
  // one less than this of its own.
  uint32_t threads;
  // A `pop_simd`.
  uint32_t simd;
  // Given to each callback.
  void *user;
  // Your job system. With it, Populace starts no thread. Give `job` to `pop_job_run` exactly once, on any thread.
  // That may be at once or late, even after the world is gone: a step never waits for a job that has not begun.
  void (*submit)(void *user, struct pop_job *job);
  // Your log. `line` has no line end, and lasts for the call.
  void (*log)(void *user, pop_log_level level, const char *line);
  // Your profiler: a zone begins on this thread. `name` lasts for the life of the process.
  uint64_t (*zone_begin)(void *user, const char *name);
  // The zone that began last on this thread ends. `zone` is what `zone_begin` returned for it. Zones nest, so a context
  // that needs more than 64 bits, as Tracy's can, fits on a stack that each thread keeps.
  void (*zone_end)(void *user, uint64_t zone);
  // A count or a share of a budget has this value, at the end of a frame. `name` lasts as that of a zone does.
  void (*plot)(void *user, const char *name, double value);
  // A `pop_axis` each: where you put the +X, +Y and +Z of a glTF file, and so of a level that was baked from one. The
  // second is up. For Unity they are -X, +Y and +Z. With these, `up` and `left_handed` can be left at zero. Without
  // them, the two X axes are the same.
  uint32_t axes[3];
} pop_host;

// Hears of the share of some long work that is done, from 0 to 1, on the thread that asked for the work.
typedef void (*pop_progress_fn)(void *user, float share);

// How much a level has.
typedef struct pop_level_counts {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Nodes.
  uint32_t nodes;
  // Links. One that runs both ways counts once.
  uint32_t links;
  // Static objects.
  uint32_t statics;
  // Tiles of navmesh, sight and positions.
  uint32_t tiles;
} pop_level_counts;

// A strip along a link, all of which must be clear. A traveller takes the lane that is cheapest for its profile, and
// keeps to a line of its own within it. A link has at most four each way.
typedef struct pop_lane {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // A `pop_direction`.
  uint32_t direction;
  // How far its middle is to the right of the link, looking forward.
  float offset;
  // How wide it is.
  float width;
  // How many properties it has, such as "road" or "water". A profile must allow them all, and pays for the costliest.
  size_t property_count;
  // A `const char *` for each.
  struct pop_column properties;
  // Whether its link keeps off the navmesh, as a waterway does. Any other is put on the navmesh wherever there is one.
  pop_bool off_mesh;
} pop_lane;

// A gate, a door, a climb, a jump or a ferry: a link of any length, between two points of the navmesh, or else between
// the nodes nearest to those.
typedef struct pop_gate {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // A `pop_gate_state`: its state at the start.
  uint32_t state;
  // A name or a GUID that no other gate in the level has.
  const char *key;
  // Its kind, among the crossings of content. That says who may pass, how, and at what cost.
  const char *kind;
  // Its two ends.
  float ends[2][3];
  // Where it is worked from on the side of each end.
  float panels[2][3];
  // Whether each of those is to be used. Otherwise it is worked from that end.
  pop_bool has_panel[2];
  // Whether it leads only from the first end to the second.
  pop_bool one_way;
} pop_gate;

// Triangles with one surface. By default NPCs walk on it where it is level enough, and it stops bodies, sight and bullets.
typedef struct pop_mesh {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Nobody stands on it.
  pop_bool unwalkable;
  // Sight passes, as through glass.
  pop_bool see_through;
  // Bullets pass, as through a bush.
  pop_bool shoot_through;
  // What errors call it.
  const char *name;
  // The property of its floor, which profiles put a cost on. Null stands for "ground".
  const char *property;
  // How many vertices it has.
  size_t vertex_count;
  // Three floats for each.
  struct pop_column vertices;
  // How many triangles it has.
  size_t triangle_count;
  // Three `uint32_t` for each. The top of a floor is where the cross product of `b - a` and `c - a` points.
  struct pop_column triangles;
} pop_mesh;

// Something that a designer placed. Its kind says which fields count.
typedef struct pop_marker {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // A `pop_marker_kind`.
  uint32_t kind;
  // A name or a GUID that no other marker has.
  const char *key;
  // A label, a type, a property or a kind of crossing. It may be null.
  const char *what;
  // Where it stands. For a box, the middle of its bottom.
  float position[3];
  // Which way it faces. Zero stands for the X axis.
  float facing[3];
  // A box's length along its facing, its height and its width.
  float size[3];
  // How many objects a spawner stands for. Zero stands for 1.
  uint32_t count;
  // How many other points it has.
  size_t point_count;
  // Three floats for each.
  struct pop_column points;
  // Whether a jump leads only from its position, as a drop does.
  pop_bool one_way;
} pop_marker;

// A size of agent to bake a navmesh for, in metres. Each zero stands for the number of a person: 0.3, 1.8, 0.6 and 45.
typedef struct pop_agent_size {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // How far it keeps from walls.
  float radius;
  // The headroom that it needs.
  float height;
  // The highest step that it takes.
  float climb;
  // The steepest floor that it walks on, in degrees.
  float slope;
} pop_agent_size;

// How to bake.
typedef struct pop_bake {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // The side of a voxel, in metres. Zero stands for half the smallest radius.
  float voxel;
  // Each gets a navmesh. All pieces of a level should have the same.
  const struct pop_agent_size *agents;
  // How many there are, up to 8. None stands for a person.
  size_t agent_count;
  // Two opposite corners of what is baked. The navmesh runs right up to their sides, and joins that of a piece whose
  // bounds lie against them.
  float bounds[2][3];
  // Whether those are to be used.
  pop_bool has_bounds;
} pop_bake;

// Hears of one marker, which lasts for the call.
typedef void (*pop_marker_fn)(void *user, const struct pop_marker *marker);

// A place to stand in a fight: behind a cover, which is about 1 m wide, or in the open.
typedef struct pop_position {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Where the feet go.
  float position[3];
  // The direction of what one stands behind. In the open it is zero.
  float facing[3];
  // How thick that is, up to 3 m.
  float depth;
  // A `pop_cover_height`.
  uint32_t height;
  // Bits of `pop_firing_point`.
  uint32_t firing_points;
  // Whether NPCs leave it alone, because it protects nothing or they cannot reach it.
  pop_bool player_only;
} pop_position;

// Names a prop. Zero is none. It goes stale when the prop is removed.
typedef uint64_t pop_prop_id;

// Hears of one position, which lasts for the call.
typedef void (*pop_position_fn)(void *user, const struct pop_position *position);

// Rows that Populace owns. Read them with `POP_ROW`.
typedef struct pop_array {
  // The first row.
  const void *data;
  // How many there are.
  size_t count;
  // Bytes from one to the next.
  size_t stride;
} pop_array;

// Names a dynamic object. Zero is none. It goes stale when the object is removed, and is the same after a load.
typedef uint64_t pop_object_id;

// How often an action has succeeded of late for the NPCs of one type.
typedef struct pop_success_rate {
  // The type.
  pop_name type_name;
  // The action.
  pop_name action;
  // From 0 to 1.
  float rate;
  // What that multiplies the action's cost by.
  float factor;
} pop_success_rate;

// An order or an objective. It is about its target, or else its place, or else its position.
typedef struct pop_directive {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Its kind, from content.
  pop_name kind;
  // An object, or zero.
  pop_object_id target;
  // The number of a static object.
  uint32_t place;
  // A point. With none, it is where the object stands when it takes this up.
  float position[3];
  // The direction from which trouble is expected, or zero.
  float facing[3];
  // The distance round that which it is about, or zero for that of its kind.
  float radius;
  // How long it may take, or is to last, from when it is first in hand; or zero for no limit.
  float seconds;
  // It comes before all of a lower rank, and interrupts them.
  int32_t rank;
  // The option that is to be used, for a kind that needs one. Its target is the directive's.
  pop_name option;
  // Whether `position` counts.
  pop_bool has_position;
  // Whether `place` does.
  pop_bool has_place;
} pop_directive;

// Gives what the game adds to the score of a position. What is not finite counts as zero.
typedef float (*pop_term_fn)(void *user, const struct pop_position *position);

// A position query to run at once.
typedef struct pop_position_query {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // The preset to start with. With zero and an `object`, it is the query of that NPC's running task.
  pop_name preset;
  // The real NPC that it is for, with its place, its side, its zone and its profile. With zero, it is for nobody.
  pop_object_id object;
  // Where nobody would set out from.
  float from[3];
  // How many threats there are, up to 4. With none, they are those that the NPC knows of.
  size_t threat_count;
  // Three floats for where each stands. The first is the target.
  struct pop_column threats;
  // How many candidates you bring, besides those of the world.
  size_t point_count;
  // An array of those.
  const struct pop_position *points;
  // Your own term, or null.
  pop_term_fn term;
} pop_position_query;

// What a query makes of one position.
typedef struct pop_candidate {
  // The size of this struct in the library.
  uint32_t struct_size;
  // The preset that judged it: the first that kept any, or else the last.
  pop_name preset;
  // The position.
  const struct pop_position *position;
  // Why it was dropped, if it was.
  pop_dropped dropped;
  // The sum of all that follows.
  float score;
  // For its distance from the best range.
  float range;
  // For the straight distance to it.
  float travel;
  // For how it faces each threat.
  float protection;
  // For lying to the side of the target.
  float flank;
  // For the volumes that it lies in or near.
  float volumes;
  // For lying by a corner.
  float corner;
  // For what its path costs beyond that straight distance. Only the best few have this.
  float path;
  // Your own term.
  float own;
} pop_candidate;

// Hears of one candidate, which lasts for the call.
typedef void (*pop_candidate_fn)(void *user, const struct pop_candidate *candidate);

// An upright box with the rules of its kind: a zone, a hazard, smoke. It bears on real NPCs, and is saved.
typedef struct pop_volume {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Its kind, from content. For ground that deaths have closed, the faction that it is closed to.
  pop_name kind;
  // The middle of its bottom.
  float position[3];
  // Which way it faces. Zero stands for the X axis.
  float facing[3];
  // Its length along that, its height and its width.
  float size[3];
} pop_volume;

// Names a volume. Zero is none. It goes stale when the volume is removed or runs out.
typedef uint64_t pop_volume_id;

// Where a script posts an NPC. The default is nowhere.
typedef struct pop_post {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // A `pop_script`.
  uint32_t script;
  // The hard zone that binds it even from outside, or the volume that it searches; or zero.
  pop_volume_id zone;
  // The direction that it holds cover against.
  float facing[3];
} pop_post;

// A ball in which travel is costlier. Each link that touches it costs `factor` times as much.
typedef struct pop_area {
  // Its middle.
  float centre[3];
  // In your units.
  float radius;
  // At least 1. Infinity closes the links. Where an area is optional, zero stands for none.
  float factor;
} pop_area;

// Names an area. Zero is none. It goes stale when the area is removed or runs out.
typedef uint64_t pop_area_id;

// Where you send an object.
typedef struct pop_errand {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Where to. The straight line from there to the nearest node of its profile must be clear.
  float goal[3];
  // What to keep away from, if anything.
  struct pop_area avoid;
  // Whether to make do with the nearest place that can be reached.
  pop_bool or_nearest;
  // Whether to run.
  pop_bool run;
} pop_errand;

// Who travels, in a question about routes. Null stands for one of the default profile who may pass every gate that is
// not locked. Each question is answered at once and exactly, and allocates. One that comes while a repair is pending
// takes a plain search, which is slow over a long way. A point stands for its nearest node.
typedef struct pop_travel {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Another profile, or zero. Some type or ferry must use it.
  pop_name profile;
  // An object whose profile, faction, items and state count, or zero.
  pop_object_id object;
  // What to keep away from, if anything.
  struct pop_area avoid;
  // Whether a route makes do with the nearest place that can be reached.
  pop_bool or_nearest;
  // The radius by which a size of navmesh is picked. Zero stands for that of the object, or else for the smallest.
  float radius;
} pop_travel;

// The answer to a question about the navmesh. Such questions are about the tiles in memory, are answered at once, and
// allocate. A point that you give stands for the nearest one of the navmesh within 3 m.
typedef struct pop_spot {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // A point of the navmesh, if one was found.
  float point[3];
  // Whether one was.
  pop_bool found;
  // For a line, whether it can be walked to its end.
  pop_bool clear;
} pop_spot;

// What is known of a way over the navmesh besides its points and portals.
typedef struct pop_path {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // What it costs, in your units of plain going; or infinity if there is none.
  float cost;
  // Its number of points: its start, each at which it turns or jumps, and its end. It is zero if there is none.
  size_t count;
  // The number of edges that it crosses from one polygon to the next.
  size_t portal_count;
  // Whether it leads beyond the tiles in memory, and so follows the network. It then has no portals.
  pop_bool by_network;
} pop_path;

// A polygon of the navmesh, for drawing.
typedef struct pop_polygon {
  // The size of this struct in the library.
  uint32_t struct_size;
  // How many corners it has.
  uint32_t corner_count;
  // Three floats for each.
  const float *corners;
  // For each, whether the side that follows it is a wall.
  const pop_bool *walls;
  // Its property.
  const char *property;
  // The radius of the agents that it is for.
  float radius;
  // How many times costlier props and areas make it.
  float factor;
  // No path leads to a polygon with another number.
  uint32_t island;
  // Whether a door stands on it.
  pop_bool is_door;
} pop_polygon;

// Hears of one polygon, which lasts for the call.
typedef void (*pop_polygon_fn)(void *user, const struct pop_polygon *polygon);

// One direction of a link of the network.
typedef struct pop_link {
  // The size of this struct in the library.
  uint32_t struct_size;
  // The node that it leaves, as `pop_world_close_link` takes it.
  uint32_t from;
  // The node that it reaches.
  uint32_t to;
  // Where the first of those is.
  float from_position[3];
  // Where the second is.
  float to_position[3];
  // The number of the gate on it, which `pop_world_gate_key` names, or `POP_NO_PLACE`.
  uint32_t gate;
  // Whether there is no link back.
  pop_bool one_way;
  // Whether `pop_world_close_link` has closed it. Gates and areas do not count.
  pop_bool closed;
} pop_link;

// Hears of one link, which lasts for the call.
typedef void (*pop_link_fn)(void *user, const struct pop_link *link);

// What is known of a route besides its points.
typedef struct pop_route {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // What it costs, in your units of plain going; or infinity if there is none.
  float cost;
  // Its number of points, which is zero if there is none.
  size_t count;
  // Whether it ends at the nearest place that can be reached, and not at the goal.
  pop_bool fell_short;
} pop_route;

// A dynamic object to create. For a player, set `own_body` and `suspended`.
typedef struct pop_new_object {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Whether Populace adopts a body that you have already. The object is then real from the next frame, with no
  // command to spawn it. It is released like any other when no viewer is near, unless it is kept real.
  pop_bool own_body;
  // Whether it starts suspended.
  pop_bool suspended;
  // Whether it starts kept real.
  pop_bool kept_real;
  // Its type, by its name in content.
  const char *type_name;
  // 64 bits of your own, such as an entity. Every row of output about the object has them.
  uint64_t user_data;
  // Where its feet are. The straight line from here to the nearest node must be clear.
  float position[3];
  // Which way it faces. Zero stands for along X.
  float facing[3];
} pop_new_object;

// A dynamic object, as of now.
typedef struct pop_object {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Its type.
  pop_name type_name;
  // Your own 64 bits.
  uint64_t user_data;
  // How much of it exists.
  pop_presence presence;
  // Where it is now, even if it is virtual.
  float position[3];
  // A level unit vector.
  float facing[3];
  // Its health.
  float health;
  // Its innermost task, which may be an action, or else the need that it has in hand.
  pop_name doing;
  // Whether `doing` is a need that it has yet to reach.
  pop_bool on_its_way;
  // Whether you have taken charge of it.
  pop_bool suspended;
  // Whether you keep it real.
  pop_bool kept_real;
  // Whether its body is one that you brought, and never spawned. After a load, you make such a body again yourself.
  pop_bool own_body;
  // Whether it is under way, and not waiting for a route or at a gate.
  pop_bool moving;
  // The profile in which it travels.
  pop_name profile;
  // The leader of its group, or zero.
  pop_object_id leader;
  // Whom it fights, if it is real; or zero.
  pop_object_id target;
  // The object that its need is after, or zero.
  pop_object_id need_target;
  // What it is on, or zero.
  pop_object_id parent;
  // The quest that holds it, or zero.
  uint64_t quest;
  // Its faction, or zero.
  pop_name faction;
  // Its level.
  uint32_t level;
  // A `pop_object_state`.
  uint32_t state;
  // The static object at which it has a slot for its need, or `POP_NO_PLACE`.
  uint32_t place;
  // A `pop_detail`. That of one that is not real is low.
  uint32_t detail;
  // Whether it is real or bulk, and in the view of a viewer.
  pop_bool visible;
  // The kind of the order that it has in hand, or zero.
  pop_name order;
  // The same for its objective.
  pop_name objective;
} pop_object;

// Which objects to find. The default is every living object.
typedef struct pop_object_filter {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // A label that they have, or zero.
  pop_name label;
  // Their type, or zero.
  pop_name type_name;
  // Their faction, or zero.
  pop_name faction;
  // The key of the spawner that has made them, or null.
  const char *spawner;
  // A place.
  float centre[3];
  // The most distance from that on the map, which may be infinite. With zero, the place does not count.
  float radius;
  // Whether the dead count too.
  pop_bool with_dead;
} pop_object_filter;

// What a quest has an object do: a need from content, with any of its target given.
typedef struct pop_quest_goal {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // The need.
  pop_name need;
  // Whom to follow or hunt, or zero for the nearest that the need is after.
  pop_object_id target;
  // A companion, or zero.
  pop_object_id waits_for;
  // How far behind that may be before the object stops to wait. Zero stands for 25 m.
  float waits_within;
  // Where to go, stand, wander or look for a slot; or what to flee from.
  float position[3];
  // The number of the static object to use or go to.
  uint32_t place;
  // It comes before all goals of a lower rank, and interrupts them.
  int32_t rank;
  // Whether `position` counts.
  pop_bool has_position;
  // Whether `place` does.
  pop_bool has_place;
} pop_quest_goal;

// Some of one item.
typedef struct pop_item {
  // Its name in content.
  pop_name name;
  // How many.
  uint32_t count;
} pop_item;

// A static object, as of now.
typedef struct pop_static_object {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Where its first slot is, if it has one.
  float position[3];
  // How many slots it has.
  uint32_t slots;
  // How many of those are claimed, for a need or by a task.
  uint32_t claimed;
  // How many of those who have one for a need have arrived.
  uint32_t occupied;
  // Whether its slots can be claimed.
  pop_bool enabled;
} pop_static_object;

// An upright box that bears on real NPCs: a crate, a vehicle, a fire. The network knows nothing of it, so use a
// `pop_area` for what all travellers should keep away from. Props are saved, and the calls that change them allocate.
typedef struct pop_prop {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // The middle of its bottom.
  float position[3];
  // Which way it faces. Zero stands for the X axis.
  float facing[3];
  // Its length along that, its height and its width, up to 200 m each.
  float size[3];
  // How many times costlier it makes the navmesh, from 1. With zero or infinity it blocks the way.
  float factor;
  // Sight passes.
  pop_bool see_through;
  // Bullets pass.
  pop_bool shoot_through;
  // It has no covers round it.
  pop_bool no_cover;
} pop_prop;

// What to draw. With all of it zero, that is every category but the queries, everywhere.
typedef struct pop_draw_filter {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // `1u << category` for each that is wanted.
  uint32_t categories;
  // With an object, only what belongs to that, at any distance.
  pop_object_id object;
  // The middle of a circle on the map.
  float centre[3];
  // Its radius.
  float radius;
} pop_draw_filter;

// A picture of a world. It lasts until its canvas is drawn on again, or destroyed.
typedef struct pop_drawing {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Rows of `pop_drawn_line`.
  struct pop_array lines;
  // Rows of `pop_drawn_shape`.
  struct pop_array shapes;
  // Rows of `pop_drawn_label`.
  struct pop_array labels;
  // The text of all labels, each followed by a zero.
  const char *text;
} pop_drawing;

// A kind of token, and its holders.
typedef struct pop_token {
  // Its name in content.
  pop_name name;
  // How many NPCs hold one.
  uint32_t held;
} pop_token;

// How a world is running.
typedef struct pop_stats {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Frames so far.
  uint64_t frames;
  // The time of day, from 0 up to 24.
  float hour;
  // Dynamic objects, of any presence.
  uint64_t dynamic;
  // Bulk objects.
  uint64_t bulk;
  // Real objects.
  uint64_t real;
  // Slots, covers and tokens that are held.
  uint64_t claims;
  // Routes, rays, position queries, plans and commands that await an answer.
  uint64_t tickets;
  // Ticks of single objects, in all frames.
  uint64_t meta_ticks;
  // Routes found, in all frames.
  uint64_t routes;
  // Ways over the navmesh that NPCs were given, in all frames.
  uint64_t paths;
  // Tiles in memory.
  uint64_t tiles;
  // Tiles that came into memory, in all frames.
  uint64_t tiles_loaded;
  // Tiles that made room for others, in all frames.
  uint64_t tiles_evicted;
  // Tests of one target against one cone, in all frames.
  uint64_t cone_tests;
  // Rays that were cast or that the host was asked, in all frames.
  uint64_t rays;
  // Position queries answered, in all frames.
  uint64_t position_queries;
  // Searches for plans that ended, in all frames.
  uint64_t plans;
  // Nodes that those searches made.
  uint64_t plan_nodes;
  // Links of the hierarchy that the routes of objects relaxed, in all frames.
  uint64_t links_relaxed;
  // Units of repair after changes to the network, in all frames.
  uint64_t repairs;
  // Events that did not fit, in all frames. Raise `pop_settings.events`.
  uint64_t events_dropped;
  // Bad rows of input, in all frames. A frame lists only its first 64.
  uint64_t bad_rows;
  // Milliseconds that the meta tick took in the last frame.
  float meta_ms;
  // Milliseconds that routes took in the last frame.
  float route_ms;
  // Seconds since the last tick of the virtual object that has waited longest. It passes the period when the meta
  // tick is overloaded.
  float oldest_update;
  // How many times its period that is, or else 1.
  float stretch;
  // Seconds that the oldest request for a route had waited by the end of the last frame.
  float longest_route_wait;
} pop_stats;

// Bytes of memory, by what they are for.
typedef struct pop_memory {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // The level's network, with a hierarchy for each profile and the scratch memory of searches and repairs.
  uint64_t network;
  // The level's static objects, with their indexes.
  uint64_t statics;
  // Dynamic objects, with their routes, queues and claims.
  uint64_t dynamic;
  // The navmesh of the tiles in memory.
  uint64_t navmesh;
  // Their sight.
  uint64_t sight;
  // Their positions, and the covers that the host placed.
  uint64_t positions;
  // Those, the level's files of tiles and the tables of real NPCs. Buffers for one frame are left out.
  uint64_t total;
} pop_memory;

// All that you give to one frame. Each array is a count, and a column for each of its fields.
typedef struct pop_input {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // The time step. Zero pauses both clocks.
  float seconds;
  // Whether `hour` is to be used.
  pop_bool has_hour;
  // Moves the game clock forward to this time of day, from 0 to 24.
  float hour;
  // From now on, a day lasts this many seconds of play. Zero leaves it as it is.
  float day_seconds;
  // The points round which objects become bulk and real: cameras, or players on a server. At most 1,024.
  // A viewer is no object, so nobody can target it.
  size_t viewer_count;
  // Three floats.
  struct pop_column viewer_positions;
  // Three floats: which way it looks. With zero, or with no column, it sees all round.
  struct pop_column viewer_facings;
  // A float: the degrees from the left of its view to the right. With no column that is 120.
  struct pop_column viewer_angles;
  // A `uint64_t` of your own, under which it gets its own list in `pop_output.sightings`. With zero, or with no
  // column, it has none.
  struct pop_column viewer_ids;
  // Where bodies are, which is taken as the truth. One that is left out has not moved.
  size_t pose_count;
  // A `pop_object_id`.
  struct pop_column pose_objects;
  // Three floats: where its feet are.
  struct pop_column pose_positions;
  // Three floats, of any length. With zero, or with no column, its facing stays.
  struct pop_column pose_facings;
  // How earlier commands ended. One may come in any later frame.
  size_t outcome_count;
  // A `pop_command_id`.
  struct pop_column outcome_commands;
  // A `pop_outcome_kind`, as a `uint32_t`.
  struct pop_column outcome_kinds;
  // What earlier rays met. A ray with no answer after a second counts as blocked.
  size_t ray_answer_count;
  // A `pop_ticket`.
  struct pop_column ray_answer_tickets;
  // A `pop_bool`: whether nothing blocks it.
  struct pop_column ray_answer_clear;
  // Health, inventory and facts that have changed, as for `pop_object_set_fact`.
  size_t fact_count;
  // A `pop_object_id`.
  struct pop_column fact_objects;
  // A `pop_name`.
  struct pop_column fact_names;
  // A float.
  struct pop_column fact_values;
  // What the paths of earlier questions cost. A question with no answer after a second is answered by straight lines.
  size_t path_answer_count;
  // A `pop_ticket`.
  struct pop_column path_answer_tickets;
  // Eight floats: the cost to each goal, as a distance. It is infinite or below zero where there is no path.
  struct pop_column path_answer_costs;
  // Noises, hits and whatever else content declares. Each column but the first two may be null.
  size_t stimulus_count;
  // A `pop_name`: its kind.
  struct pop_column stimulus_names;
  // Three floats.
  struct pop_column stimulus_positions;
  // A `pop_object_id`: who caused it, and does not sense it; or zero.
  struct pop_column stimulus_sources;
  // A `pop_object_id`: the only one who senses it, at any distance. With zero, all real NPCs in its radius do.
  struct pop_column stimulus_targets;
  // A float: that radius, or zero for the one in content.
  struct pop_column stimulus_radii;
  // Four floats: its parameters, in the places that `pop_content_stimulus_parameter` gives.
  // NaN stands for the default of one, and no column for those of all.
  struct pop_column stimulus_parameters;
  // Three floats, and a float. With both, it covers only a slice of its circle: the way that this points, and its whole
  // opening in degrees.
  struct pop_column stimulus_facings;
  // Zero stands for all round.
  struct pop_column stimulus_angles;
} pop_input;

// All that one frame gives you. Its rows last until the world next starts a step, loads or is destroyed, so you can
// change objects while you read them.
typedef struct pop_output {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Of `pop_command`. Carry them out in order.
  struct pop_array commands;
  // Of `pop_intent`: one for each real NPC that is not suspended.
  struct pop_array intents;
  // Of `pop_bulk`: one for each bulk object.
  struct pop_array bulk;
  // Of `pop_ray`: lines of sight that Populace has no tiles for.
  struct pop_array rays;
  // Of `pop_event`, in order.
  struct pop_array events;
  // Of `pop_bad_row`: the first 64.
  struct pop_array bad_rows;
  // Of `pop_path_question`.
  struct pop_array path_questions;
  // Of `uint32_t`: the tiles to give to `pop_world_add_tile`, the most urgent first, if the level has none of its own.
  // Each is listed in every frame until it comes or is no longer wanted.
  struct pop_array tiles;
  // Of `pop_detail_change`.
  struct pop_array details;
  // Of `pop_sighting`: who has entered or left the range of each viewer that has an id, in the order of those.
  struct pop_array sightings;
} pop_output;

// What came of a load. Its rows last until the world's next load, reload or swap, or its end.
typedef struct pop_loaded {
  // Set by `POP_INIT`.
  uint32_t struct_size;
  // Whether the save had the same level, content and release. The world then goes on from where it was.
  // Otherwise its objects were carried over by name and by key, and none is real until the next frame.
  pop_bool exact;
  // Of `pop_command`: what you must do before the next frame, if you have cleared your scene. They spawn each body
  // that Populace had you spawn, and start each action under way. A spawn whose `id` is zero takes no outcome.
  struct pop_array commands;
  // Of `pop_adjustment`: what had to be reset, moved or dropped.
  struct pop_array adjustments;
  // Of `uint32_t`: the tiles that were in memory, if you stream those. To go on exactly, add them before the next frame.
  struct pop_array tiles;
  // Of `pop_object_id`: those whose bodies you brought, such as players. No command brings those back.
  struct pop_array own_bodies;
} pop_loaded;

// A straight line.
typedef struct pop_drawn_line {
  // Whose it is, or zero.
  pop_object_id object;
  // What it shows.
  pop_draw_category category;
  // Red, green, blue and opacity.
  uint8_t colour[4];
  // One end.
  float from[3];
  // The other.
  float to[3];
} pop_drawn_line;

// A ball, a box or a sector.
typedef struct pop_drawn_shape {
  // Whose it is, or zero.
  pop_object_id object;
  // What it shows.
  pop_draw_category category;
  // Red, green, blue and opacity.
  uint8_t colour[4];
  // Which of the other fields count.
  pop_shape_kind kind;
  // Where it is.
  float position[3];
  // A level unit vector.
  float facing[3];
  // How large it is.
  float size[3];
  // The whole opening of a sector, in degrees.
  float angle;
} pop_drawn_shape;

// Some text at a point. One that names a shape has that shape's position.
typedef struct pop_drawn_label {
  // Whose it is, or zero.
  pop_object_id object;
  // What it shows.
  pop_draw_category category;
  // Red, green, blue and opacity.
  uint8_t colour[4];
  // Where it goes.
  float position[3];
  // Its text is the C string at `drawing.text + start`.
  uint32_t start;
} pop_drawn_label;

// Names a command. Zero is none. It goes stale when the command has an outcome, is cancelled or times out.
typedef uint64_t pop_command_id;

// One parameter of an action.
typedef struct pop_parameter {
  // Its name, or zero in a place that is not used.
  pop_name name;
  // Its value, if that is a word.
  pop_name word;
  // Its value, if that is a number; or 1 for true and 0 for false.
  float number;
} pop_parameter;

// Something that you should do to a body.
typedef struct pop_command {
  // What its outcome must quote.
  pop_command_id id;
  // Whose body it is for.
  pop_object_id object;
  // That object's user data.
  uint64_t user_data;
  // Whom an action is aimed at, or zero.
  pop_object_id target;
  // What to do.
  pop_command_kind kind;
  // A type or an action.
  pop_name name;
  // Where the body is to be, or where the action is played.
  float position[3];
  // Which way it faces there.
  float facing[3];
  // Where a crossing or a move ends. For an action, where its subject or its target is, or where one that evades ends.
  float destination[3];
  // Seconds for which the action has gone on already, when an object turns real in the middle of one.
  float elapsed;
  // Seconds until the action is likely to be cancelled, or zero if it is for you to end it.
  float remaining;
  // Seconds that the action's entry takes. Skip it if `elapsed` is past that.
  float entry;
  // Seconds that its exit takes. After a cancellation the NPC stands still for that long.
  float exit;
  // From when until when, in seconds from its start, Populace does not cancel it for a change of mind.
  float uninterruptible[2];
  // The static object in whose slot it is played, or `POP_NO_PLACE`. If there is one, `position` and `facing` are
  // the slot's pose, and the entry should take the body there. For a crossing, it is the number of the gate.
  uint32_t place;
  // Its parameters. Find each by its name, as its place changes when content adds another.
  struct pop_parameter parameters[4];
  // The degrees from one side of a telegraph to the other, or zero for all round.
  float angle;
  // Whether its middle repeats until it is cancelled.
  pop_bool loops;
  // For a spawn, whether the object is dead. Its body is then a corpse, and no event of its death need follow.
  pop_bool dead;
} pop_command;

// What a real NPC wants of its body in this frame. The body may lag: the pose that you give back is the truth.
typedef struct pop_intent {
  // Whose body.
  pop_object_id object;
  // That object's user data.
  uint64_t user_data;
  // Whom it is watching, or zero.
  pop_object_id target;
  // Distance a second.
  float velocity[3];
  // A level unit vector.
  float facing[3];
  // The point to turn its head to: what it is told to look at, its aim, what it has noticed, or else along its way.
  float look[3];
  // The point to aim at: its target's eyes, or where those would show over or beside its last known cover. With no target,
  // straight ahead.
  float aim[3];
  // The next points of its route. Those from `corner_count` on repeat the last, or are where it stands.
  float corners[4][3];
  // How many of those it knows.
  uint32_t corner_count;
  // Where it means to stop.
  float stop_position[3];
  // Which way it means to face there, or zero if it does not care.
  float stop_facing[3];
  // The stance that it means to take there.
  pop_name stop_stance;
  // Its stance now: a word from content, such as "crouch". Zero is upright.
  pop_name stance;
  // How fast to go.
  pop_gait gait;
  // The profile in which it travels, which on a ferry is the ferry's.
  pop_name profile;
  // How high the cover is that it holds. It is `POP_COVER_OPEN` if it holds none.
  pop_cover_height cover_height;
  // How it can fire from there, as bits of `pop_firing_point`.
  uint32_t firing_points;
  // Whether it is in the air, or taking off. The height of its velocity then matters too.
  pop_bool flying;
  // How alert it is, from 0 to 100: for a detection meter.
  float alertness;
  // The level that this has led to.
  pop_alert_level alert;
  // Whom it looks at: its target, or else whoever it is noticing or has heard; or zero.
  pop_object_id attention;
} pop_intent;

// A bulk object, for you to draw from afar.
typedef struct pop_bulk {
  // Which.
  pop_object_id object;
  // Its user data.
  uint64_t user_data;
  // Its type.
  pop_name type_name;
  // Where its feet are.
  float position[3];
  // A level unit vector.
  float facing[3];
  // Distance a second, or zero if it is going nowhere.
  float speed;
  // The profile in which it travels.
  pop_name profile;
  // What it is doing.
  pop_object_state state;
  // The action of the need that it is meeting, or zero.
  pop_name action;
  // What it is on, or zero. Its position is then that of the root.
  pop_object_id parent;
  // Seconds since it was at `position`: up to a frame if it is visible, and otherwise up to one.
  float age;
  // Whether it is in the view of a viewer.
  pop_bool visible;
} pop_bulk;

// Names a question that you answer in a later frame.
typedef uint64_t pop_ticket;

// A question for you: is the line from `from` to `to` clear?
typedef struct pop_ray {
  // What its answer must quote.
  pop_ticket ticket;
  // Who is looking. Its body does not block the ray.
  pop_object_id object;
  // That object's user data.
  uint64_t user_data;
  // Whom it is looking at, or the looker again if it looks at a place. Nor does that body.
  pop_object_id target;
  // That object's user data.
  uint64_t target_user_data;
  // The looker's eyes, or where those would be at a position that it thinks of taking.
  float from[3];
  // The target's.
  float to[3];
} pop_ray;

// Something that happened to a dynamic object. Its kind says which other fields are set.
typedef struct pop_event {
  // Whom it happened to.
  pop_object_id object;
  // That object's user data.
  uint64_t user_data;
  // Another object, or zero.
  pop_object_id other;
  // What happened.
  pop_event_kind kind;
  // What its kind speaks of, or zero.
  pop_name name;
  // The number of a static object, or `POP_NO_PLACE`.
  uint32_t place;
  // Why something failed or was cut short.
  pop_reason reason;
  // What that reason speaks of, or zero.
  pop_name cause;
  // How long something is expected to take.
  float seconds;
  // The quest that holds the object, or zero.
  uint64_t quest;
} pop_event;

// A row of input that was skipped.
typedef struct pop_bad_row {
  // A `pop_input_array`: the array that has it.
  uint32_t array;
  // A `pop_fault`: what is wrong with it.
  uint32_t fault;
  // Its place in the array.
  size_t index;
  // The fault, for a person. It lasts for the life of the process.
  const char *message;
} pop_bad_row;

// Something that a load could not keep as it was.
typedef struct pop_adjustment {
  // To whom it happened, or zero.
  pop_object_id object;
  // That object's user data.
  uint64_t user_data;
  // A `pop_adjustment_kind`.
  uint32_t kind;
  // The name or the key that its kind speaks of.
  const char *name;
  // All of that, for a person.
  const char *message;
} pop_adjustment;

// A question for you about an NPC whose profile has `host_moves`: how far is it to each of some goals?
typedef struct pop_path_question {
  // What its answer must quote.
  pop_ticket ticket;
  // Who would go.
  pop_object_id object;
  // That object's user data.
  uint64_t user_data;
  // Where it stands.
  float from[3];
  // Where it might go.
  float goals[8][3];
  // How many of those there are.
  uint32_t goal_count;
} pop_path_question;

// One row of an explanation. Its topic says which fields are set.
typedef struct pop_note {
  // Another object, or zero.
  pop_object_id other;
  // What happened, in a row of history. Otherwise it is null.
  const struct pop_event *event;
  // All of it, for a person. Positions in it are in metres with Y up.
  const char *text;
  // What it is about.
  pop_topic topic;
  // How that stands.
  pop_verdict verdict;
  // How many rows enclose it.
  uint32_t depth;
  // A name from content, or zero.
  pop_name name;
  // The number of a static object, or `POP_NO_PLACE`.
  uint32_t place;
  // A number.
  float value;
} pop_note;

// An object that has just turned real, or whose level of detail or visibility has changed.
typedef struct pop_detail_change {
  // Which.
  pop_object_id object;
  // Its user data.
  uint64_t user_data;
  // A `pop_detail`.
  uint32_t detail;
  // Whether it is in the view of a viewer.
  pop_bool visible;
} pop_detail_change;

// An object that has entered or left the range of a viewer.
typedef struct pop_sighting {
  // The viewer's id.
  uint64_t viewer;
  // The object, which may have been removed.
  pop_object_id object;
  // Its user data.
  uint64_t user_data;
  // Whether it is now real or bulk, and within its range of that viewer.
  pop_bool entered;
} pop_sighting;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Frees `bytes`, and empties them. They may be empty already.
pop_status pop_bytes_free(struct pop_bytes *bytes);

// Has all memory come from you, for the life of the process. It must be the first call to Populace, and can be made
// only once. Once every handle is destroyed, at most a few kilobytes stay allocated.
pop_status pop_set_allocator(pop_allocate_fn allocate, pop_free_fn free, void *user);

// Has `handler` told of each panic, with its cause and its place in the source, and when memory runs out. Without
// one, that goes to standard error. A library that was built with `panic=abort` stops the process when the handler
// returns. It can be set once for the process.
pop_status pop_set_panic_handler(pop_panic_fn handler, void *user);

// The version of the library, such as "1.2.3". It lasts for the life of the process.
const char *pop_version(void);

// Why the last call that failed on this thread did so, in at most 2,047 bytes. It is never null, and lasts until
// the next failure on this thread.
const char *pop_last_error(void);

// What `POP_SIMD_AUTO` stands for on this processor. It has all that come before that too.
pop_simd pop_simd_best(void);

// Runs a job that `pop_host.submit` was given, and frees it. It returns at once if it comes too late, or is null.
void pop_job_run(struct pop_job *job);

// Fills in the defaults. With `lockstep`, budgets are counts of units, so the same seed and input give the same hash
// on any machine and any number of threads. Otherwise they are ceilings in milliseconds.
pop_status pop_settings_default(struct pop_settings *settings, pop_bool lockstep);

// Compiles `count` sources as one whole, on top of the stock content if `with_stock`. An entry replaces one of the
// same name in an earlier source. `on_problem`, which may be null, hears of every problem.
pop_status pop_content_parse(const struct pop_source *sources,
                             size_t count,
                             pop_bool with_stock,
                             pop_problem_fn on_problem,
                             void *user,
                             struct pop_content **content);

// The name and the text of file number `index` of the stock content, to copy and make your own. Past the last it fails.
pop_status pop_content_stock_source(size_t index, struct pop_bytes *name, struct pop_bytes *text);

// Destroys `content`, unless it is null.
pop_status pop_content_destroy(struct pop_content *content);

// Finds the name with the text `word`. It fails if content has none.
pop_status pop_content_name(const struct pop_content *content, const char *word, pop_name *name);

// The text of `name`, which lasts as long as the handle. Names count up from 1, and past the last it is empty. It is
// empty for a null `content` too.
const char *pop_content_text(const struct pop_content *content, pop_name name);

// The seconds that `action` takes in a game that has no animation for it, or zero if content does not say.
float pop_content_stand_in(const struct pop_content *content, pop_name action);

// `place` gets that of a parameter among the four floats of a stimulus. It changes when content adds another.
pop_status pop_content_stimulus_parameter(const struct pop_content *content,
                                          pop_name stimulus,
                                          pop_name parameter,
                                          size_t *place);

// Compiles a condition such as "target.distance < 10 and not in_cover", for `pop_object_holds`.
pop_status pop_content_condition(const struct pop_content *content,
                                 const char *source,
                                 struct pop_condition **condition);

// Destroys `condition`, unless it is null.
pop_status pop_condition_destroy(struct pop_condition *condition);

// Makes a builder with nothing in it.
pop_status pop_level_builder_create(struct pop_level_builder **builder);

// Destroys `builder`, unless it is null.
pop_status pop_level_builder_destroy(struct pop_level_builder *builder);

// Adds nodes to the network, with three floats for each. Nodes are numbered from 0, in the order of their adding.
pop_status pop_level_builder_add_nodes(struct pop_level_builder *builder, size_t count, struct pop_column positions);

// Says that one can walk straight between pairs of nodes, with a `uint32_t` for each end. The links have the
// property "ground" and no width.
pop_status pop_level_builder_add_links(struct pop_level_builder *builder,
                                       size_t count,
                                       struct pop_column from,
                                       struct pop_column to,
                                       pop_bool one_way);

// Adds a static object. `place`, which may be null, gets the number by which events and commands refer to it.
pop_status pop_level_builder_add_static(struct pop_level_builder *builder,
                                        const struct pop_new_static *object,
                                        uint32_t *place);

// Adds covers, with three floats for where to stand, and three for the direction of what one stands behind. They
// are of normal height, and can be fired over. Each must be on the navmesh, or else have a clear line to its nearest node.
pop_status pop_level_builder_add_covers(struct pop_level_builder *builder,
                                        size_t count,
                                        struct pop_column positions,
                                        struct pop_column facings);

// Checks the parts in `builder`, and builds a level from them. Half a million nodes take a few seconds. `host` and
// `on_progress` may be null.
pop_status pop_level_builder_build(const struct pop_level_builder *builder,
                                   const struct pop_host *host,
                                   pop_progress_fn on_progress,
                                   void *user,
                                   struct pop_level **level);

// Reads what `pop_level_to_bytes` gave, on any platform and in any space. The hierarchy is not built again.
pop_status pop_level_from_bytes(const void *data, size_t length, struct pop_level **level);

// The level as a file.
pop_status pop_level_to_bytes(const struct pop_level *level, struct pop_bytes *file);

// Destroys `level`, unless it is null.
pop_status pop_level_destroy(struct pop_level *level);

// Counts the parts of a level.
pop_status pop_level_count(const struct pop_level *level, struct pop_level_counts *counts);

// Says that one can go straight between pairs of nodes, with a `uint32_t` for each end, on an array of `lanes`.
pop_status pop_level_builder_add_ways(struct pop_level_builder *builder,
                                      size_t count,
                                      struct pop_column from,
                                      struct pop_column to,
                                      const struct pop_lane *lanes,
                                      size_t lane_count);

// Adds a road through `count` points of three floats, with an array of `lanes`. Each point is a seam.
pop_status pop_level_builder_add_road(struct pop_level_builder *builder,
                                      size_t count,
                                      struct pop_column points,
                                      const struct pop_lane *lanes,
                                      size_t lane_count);

// Makes nodes seams, with a `uint32_t` for each. A seam is joined to the nearest node within 1 m of each other road,
// template and piece.
pop_status pop_level_builder_mark_seams(struct pop_level_builder *builder, size_t count, struct pop_column nodes);

// Adds a gate.
pop_status pop_level_builder_add_gate(struct pop_level_builder *builder, const struct pop_gate *gate);

// Adds a copy of `parts`, with its origin at `position` and its X axis along `facing`. The keys of its static objects
// and gates get `prefix` in front.
pop_status pop_level_builder_add_template(struct pop_level_builder *builder,
                                          const struct pop_level_builder *parts,
                                          const char *prefix,
                                          const float *position,
                                          const float *facing);

// Adds a copy of `piece`, or replaces the piece called `name`. With a null `piece`, it takes that out.
pop_status pop_level_builder_set_piece(struct pop_level_builder *builder,
                                       const char *name,
                                       const struct pop_level_builder *piece);

// All that is in a builder as a file, so that pieces can be made apart. It stays in the space in which it was given.
pop_status pop_level_builder_to_bytes(const struct pop_level_builder *builder, struct pop_bytes *file);

// Makes a builder from what `pop_level_builder_to_bytes` gave.
pop_status pop_level_builder_from_bytes(const void *data, size_t length, struct pop_level_builder **builder);

// Makes a geometry with nothing in it.
pop_status pop_geometry_create(struct pop_geometry **geometry);

// Destroys `geometry`, unless it is null.
pop_status pop_geometry_destroy(struct pop_geometry *geometry);

// Adds a copy of a mesh.
pop_status pop_geometry_add_mesh(struct pop_geometry *geometry, const struct pop_mesh *mesh);

// Adds a marker.
pop_status pop_geometry_add_marker(struct pop_geometry *geometry, const struct pop_marker *marker);

// Adds the meshes and the markers of the OBJ, glTF, GLB or `.map` file at `path`. `scale` is the metres for one of its
// units or cells, `up` is its `pop_up`, and `flip` turns its triangles over. They come in metres with Y up, so bake
// them with a host of the default space. The level that comes of that runs in any.
pop_status pop_geometry_import(struct pop_geometry *geometry,
                               const char *path,
                               float scale,
                               uint32_t up,
                               pop_bool flip);

// Adds the markers of a TOML file, and marks the meshes that are there already as it says.
pop_status pop_geometry_add_markers(struct pop_geometry *geometry, const struct pop_source *source);

// Bakes navmesh, sight and positions on the threads of `host`, whose log hears what is likely wrong if little can be
// walked on. The same input gives the same bytes. The new builder can be built as it is, have more added, or be a
// piece of another. `bake`, `host` and `on_progress` may be null.
pop_status pop_bake_run(const struct pop_geometry *geometry,
                        const struct pop_bake *bake,
                        const struct pop_host *host,
                        pop_progress_fn on_progress,
                        void *user,
                        struct pop_level_builder **builder);

// Adds what a marker stands for. Spawners and volumes can be read with
// `pop_world_markers` too. A door bars the navmesh only if it was baked with that.
pop_status pop_level_builder_add_marker(struct pop_level_builder *builder, const struct pop_marker *marker);

// Calls `visit` with each spawner and each volume of the level.
pop_status pop_world_markers(const struct pop_world *world, pop_marker_fn visit, void *user);

// Adds an array of covers of any kind, and of places in the open.
pop_status pop_level_builder_add_positions(struct pop_level_builder *builder,
                                           const struct pop_position *positions,
                                           size_t count);

// Adds a position of your own to a world, for the queries of NPCs. It counts as a prop, and `id`, which may be null, gets
// its number for `pop_world_remove_prop`.
pop_status pop_world_add_position(struct pop_world *world,
                                  const struct pop_position *position,
                                  pop_prop_id *id);

// Calls `visit` with each position in memory within `radius` of `centre`.
pop_status pop_world_positions(const struct pop_world *world,
                               const float *centre,
                               float radius,
                               pop_position_fn visit,
                               void *user);

// Adds `count` polygons of your own navmesh, which is for agents of `radius`. `sides` has a `uint32_t` for each, and
// `corners` three floats for each corner of one after the other. Each must be convex and flat, and may be wound either
// way. They are joined wherever their edges run together. A null `property` stands for "ground".
pop_status pop_level_builder_add_polygons(struct pop_level_builder *builder,
                                          size_t count,
                                          struct pop_column sides,
                                          struct pop_column corners,
                                          const char *property,
                                          float radius);

// Makes a world with no dynamic objects yet, and reserves the memory of its frames. `host` and `settings` may be null.
pop_status pop_world_create(const struct pop_host *host,
                            const struct pop_level *level,
                            const struct pop_content *content,
                            const struct pop_settings *settings,
                            struct pop_world **world);

// Destroys `world`, unless it is null. If a step is running, this waits for it.
pop_status pop_world_destroy(struct pop_world *world);

// Panics on purpose, so that you can try what your game does about `POP_ERROR_PANIC`.
pop_status pop_world_simulate_panic(struct pop_world *world);

// A new handle to the content of `world`.
pop_status pop_world_content(const struct pop_world *world, struct pop_content **content);

// A hash of all state that later frames depend on. It reads every table, so it costs more than a frame does.
pop_status pop_world_hash(const struct pop_world *world, uint64_t *hash);

// Checks all that must hold between two frames: each claim, ticket and command has a live owner, parents and groups are
// whole, caps hold, and every number is finite. No call should be able to make it give `POP_ERROR_UNSOUND`, so that is
// a fault of Populace's own, or of something that has written over its memory. It reads every table and allocates.
pop_status pop_world_validate(const struct pop_world *world);

// Adds a static object to this world alone. It is saved with the world. `place`, which may be null, gets its number.
pop_status pop_world_add_static(struct pop_world *world, const struct pop_new_static *object, uint32_t *place);

// The key of the static object with the number `place`.
pop_status pop_world_static_key(const struct pop_world *world, uint32_t place, struct pop_bytes *key);

// The number of the static object with `key`.
pop_status pop_world_find_static(const struct pop_world *world, const char *key, uint32_t *place);

// Compiles sources as `pop_content_parse` does, and puts them in the place of the content of `world`.
//
// Each name keeps its number, and `pop_world_content` has the new ones. Objects keep their bodies, facts, needs and
// inventories. A real NPC goes on where it was if its tree, its option and its plan are written as before, and otherwise
// starts its tree afresh. `adjustments`, which may be null, gets rows of `pop_adjustment` as for a load.
pop_status pop_world_reload(struct pop_world *world,
                            const struct pop_source *sources,
                            size_t count,
                            pop_bool with_stock,
                            pop_problem_fn on_problem,
                            void *user,
                            struct pop_array *adjustments);

// Gives an object of any presence an option that content declares, or takes it away, whatever its type says.
pop_status pop_object_set_option(struct pop_world *world, pop_object_id object, pop_name option, pop_bool has);

// Whether an object has an option.
pop_status pop_object_has_option(const struct pop_world *world, pop_object_id object, pop_name option, pop_bool *has);

// Puts an object in the group of `other`, who leads a new one if it has none. With zero, the object only leaves its
// group, and keeps what that knew. When a leader leaves or is removed, another member leads.
pop_status pop_object_set_group(struct pop_world *world, pop_object_id object, pop_object_id other);

// `count` gets the number of actions that learn, once for each type that has them. `rates` gets up to `capacity` of
// them, and may be null if that is zero. They are saved with the world.
pop_status pop_world_success_rates(const struct pop_world *world,
                                   struct pop_success_rate *rates,
                                   size_t capacity,
                                   size_t *count);

// Sets one of those, from 0 to 1.
pop_status pop_world_set_success_rate(struct pop_world *world, pop_name type_name, pop_name action, float rate);

// Stops outcomes from changing those rates, or lets them again.
pop_status pop_world_freeze_learning(struct pop_world *world, pop_bool frozen);

// Puts each rate back to where content starts it.
pop_status pop_world_reset_learning(struct pop_world *world);

// Solves the planning problem in `source`, apart from any world. `cost` gets that of a cheapest plan, or -1 if there is
// none, and `steps` the name of each of its actions, a line for each. `on_problem` may be null.
pop_status pop_plan_solve(const struct pop_source *source,
                          pop_problem_fn on_problem,
                          void *user,
                          double *cost,
                          struct pop_bytes *steps);

// Gives one NPC an order, after those that it has of the same rank. Its tree carries that out whenever it is real. An event
// tells of its end. This may allocate.
pop_status pop_object_give_order(struct pop_world *world,
                                 pop_object_id object,
                                 const struct pop_directive *order);

// The same for an objective, which all share who are in the group of `object` now. Its end is told once.
pop_status pop_object_give_objective(struct pop_world *world,
                                     pop_object_id object,
                                     const struct pop_directive *objective);

// Has all orders of an object fail.
pop_status pop_object_clear_orders(struct pop_world *world, pop_object_id object);

// Has all objectives of an object fail, for all who share them.
pop_status pop_object_clear_objectives(struct pop_world *world, pop_object_id object);

// Has the members of `faction` take those of `other` as targets, or not, whatever content says. That is one way only. This
// may allocate.
pop_status pop_world_set_hostile(struct pop_world *world,
                                 pop_name faction,
                                 pop_name other,
                                 pop_bool hostile);

// `hostile` gets whether they do.
pop_status pop_world_is_hostile(const struct pop_world *world, pop_name faction, pop_name other, pop_bool *hostile);

// Says that a player controls an object that has a body, so that the members of its group follow it. It is suspended, but the
// action that it plays is not cancelled, and needs no outcome. Its direct orders fail, and its standing order waits. This may allocate.
pop_status pop_object_hand_to_player(struct pop_world *world,
                                     pop_object_id object);

// Hands it back. It decides in the next frame, or once the `busy_seconds` are over that are left of what the player had it do.
// If it is off the navmesh it is teleported to the nearest point on that. An order to hold a point now holds where it stands.
pop_status pop_object_hand_to_ai(struct pop_world *world,
                                 pop_object_id object,
                                 float busy_seconds);

// Sets a member's `pop_targeting`, which is about `other`. Zero stands for the nearest that a player controls. This may allocate.
pop_status pop_object_set_targeting(struct pop_world *world,
                                    pop_object_id object,
                                    uint32_t targeting,
                                    pop_object_id other);

// Sets the `pop_preference` of an option, for an object of any presence. This may allocate.
pop_status pop_object_set_preference(struct pop_world *world,
                                     pop_object_id object,
                                     pop_name option,
                                     uint32_t preference);

// `preference` gets what that is.
pop_status pop_object_preference(const struct pop_world *world,
                                 pop_object_id object,
                                 pop_name option,
                                 uint32_t *preference);

// Has a real object pay for an option that a player uses, and starts its cooldown, so that both hold through a change of control.
// `used` gets false, and neither is done, if it lacks the option, cannot pay or must wait. A shared cooldown binds only the AI.
pop_status pop_object_use_option(struct pop_world *world,
                                 pop_object_id object,
                                 pop_name option,
                                 pop_bool *used);

// `seconds` gets the time until that cooldown is over.
pop_status pop_object_cooldown(const struct pop_world *world, pop_object_id object, pop_name option, float *seconds);

// Calls `visit` with each candidate in the reach of a query. Those that it keeps come first, and the best of those first.
// `user` goes to its `term` too. It claims nothing, and allocates.
pop_status pop_world_query_positions(const struct pop_world *world,
                                     const struct pop_position_query *query,
                                     pop_candidate_fn visit,
                                     void *user);

// Adds a volume for some `seconds` of play, or with zero for good. There can be 1,024 at once, with those of the level:
// each of its volume markers whose `what` is a kind in content. `id` may be null.
pop_status pop_world_add_volume(struct pop_world *world,
                                const struct pop_volume *volume,
                                float seconds,
                                pop_volume_id *id);

// Removes a volume. One of the level's comes back with a reload, a swap, or a load after a patch.
pop_status pop_world_remove_volume(struct pop_world *world, pop_volume_id id);

// `id` gets the volume of the level's marker with this key, or zero.
pop_status pop_world_find_volume(const struct pop_world *world, const char *key, pop_volume_id *id);

// `count` gets the number of volumes, and `ids` up to `capacity` of them. It may be null if that is zero.
pop_status pop_world_volumes(const struct pop_world *world, pop_volume_id *ids, size_t capacity, size_t *count);

// Reads a volume.
pop_status pop_world_volume(const struct pop_world *world, pop_volume_id id, struct pop_volume *volume);

// Gives an object of any presence a post, in place of its last. It holds whenever the object is real. This may allocate.
pop_status pop_object_post(struct pop_world *world,
                           pop_object_id object,
                           const struct pop_post *post);

// Adds to the threat that `other` is to a real NPC. That decays. The NPC learns where `other` is, and is in combat.
pop_status pop_object_add_threat(struct pop_world *world, pop_object_id object, pop_object_id other, float amount);

// The same, but all of that threat is fixed at `threat` and `other` is not forgotten, until this is called with `fixed`
// false or either is no longer real.
pop_status pop_object_fix_threat(struct pop_world *world,
                                 pop_object_id object,
                                 pop_object_id other,
                                 pop_bool fixed,
                                 float threat);

// Puts a gate in a `pop_gate_state`. After `seconds` it goes back to the last state that it was given for good. Here and
// below, zero `seconds` is for good. Routes that may cross a change are found again, and all routes wait until the
// hierarchy is repaired.
pop_status pop_world_set_gate(struct pop_world *world,
                              const char *key,
                              uint32_t state,
                              float seconds);

// Closes the link from one node to another, and back if `both_ways`. The first link that is closed one way only can
// double the memory of the hierarchy.
pop_status pop_world_close_link(struct pop_world *world, uint32_t from, uint32_t to, pop_bool both_ways, float seconds);

// Opens a link that was closed. Travellers take it when they next ask for more of their route.
pop_status pop_world_open_link(struct pop_world *world, uint32_t from, uint32_t to, pop_bool both_ways);

// Makes an area costlier, or closes it. There can be 256 at once. `id`, which may be null, gets its number.
pop_status pop_world_add_area(struct pop_world *world, struct pop_area area, float seconds, pop_area_id *id);

// Undoes `pop_world_add_area`, unless that has run out.
pop_status pop_world_remove_area(struct pop_world *world, pop_area_id id);

// Has an object of any presence drop its need and go somewhere, in place of any earlier errand. An event says how that
// ends. One that is suspended, or whose tree has left its routine, refuses.
pop_status pop_object_send(struct pop_world *world, pop_object_id object, const struct pop_errand *errand);

// Cancels the errand that an object is on, if any.
pop_status pop_object_recall(struct pop_world *world, pop_object_id object);

// Gives an object another profile, as when it mounts or boards. It goes on from the nearest node of that profile.
pop_status pop_object_set_profile(struct pop_world *world, pop_object_id object, pop_name profile);

// Does the slow part of `pop_world_swap_level`. It needs no world, so it can run on another thread. `host` may be null.
pop_status pop_prepared_level_create(const struct pop_host *host,
                                     const struct pop_level *level,
                                     const struct pop_content *content,
                                     struct pop_prepared_level **prepared);

// Destroys `prepared`, used or not, unless it is null.
pop_status pop_prepared_level_destroy(struct pop_prepared_level *prepared);

// Gives a world another level between two frames, as when a piece is added, replaced or removed. That uses `prepared`
// up, even if it is for other content. Bodies stay, and objects keep their needs and errands. Closed links, areas and
// the states of gates carry over; the numbers of nodes, gates and static objects do not. `adjustments`, which may be
// null, gets rows of `pop_adjustment`, which last until the next swap or load.
pop_status pop_world_swap_level(struct pop_world *world,
                                struct pop_prepared_level *prepared,
                                struct pop_array *adjustments);

// Makes a world for tools, which needs no content and has every tile of `level` in memory. It has one profile, which
// goes anywhere, and passes every gate that is not locked. `host` may be null.
pop_status pop_world_for_tools(const struct pop_host *host, const struct pop_level *level, struct pop_world **world);

// The nearest point of the navmesh within `reach`, on the floor that is nearest.
pop_status pop_world_nearest_point(const struct pop_world *world,
                                   const struct pop_travel *travel,
                                   const float *point,
                                   float reach,
                                   struct pop_spot *spot);

// How far one gets who walks straight from one point toward another. A door that is not open stops one.
pop_status pop_world_walk_line(const struct pop_world *world,
                               const struct pop_travel *travel,
                               const float *from,
                               const float *to,
                               struct pop_spot *spot);

// A point that can be reached from `centre` without leaving `radius`. The same `seed` gives the same point.
pop_status pop_world_random_point(const struct pop_world *world,
                                  const struct pop_travel *travel,
                                  const float *centre,
                                  float radius,
                                  uint64_t seed,
                                  struct pop_spot *spot);

// A short path, by the doors and jumps that `travel` may take. `points` gets three floats for each point, up to
// `capacity` points, and `portals` six for the ends of each portal, up to `portal_capacity`. Each may be null if its
// capacity is zero.
pop_status pop_world_path(const struct pop_world *world,
                          const struct pop_travel *travel,
                          const float *from,
                          const float *to,
                          float *points,
                          size_t capacity,
                          float *portals,
                          size_t portal_capacity,
                          struct pop_path *path);

// What the path from one point to each of `count` goals of three floats costs. `costs` gets a float for
// each, which is infinite if the tiles in memory have no path.
pop_status pop_world_path_costs(const struct pop_world *world,
                                const struct pop_travel *travel,
                                const float *from,
                                size_t count,
                                struct pop_column goals,
                                float *costs);

// As `pop_world_classify_lines`, but `clear` gets for each segment whether it is `POP_LINE_CLEAR`. So one that is
// unknown counts as blocked.
pop_status pop_world_test_lines(const struct pop_world *world,
                                uint32_t line,
                                size_t count,
                                struct pop_column from,
                                struct pop_column to,
                                pop_bool *clear);

// Tests `count` segments of a `pop_line_kind`, with three floats for each end, against what was baked, props, and doors
// that are not open. `states` gets a `pop_line_state` for each. A tile that is not in memory is unpacked from the level
// for this call, if the level has its bytes. Give many at once: they are tested side by side.
pop_status pop_world_classify_lines(const struct pop_world *world,
                                    uint32_t line,
                                    size_t count,
                                    struct pop_column from,
                                    struct pop_column to,
                                    uint32_t *states);

// Calls `visit` with the polygons of each tile within `radius` of `centre`, as props and areas have left them.
pop_status pop_world_polygons(const struct pop_world *world,
                              const float *centre,
                              float radius,
                              pop_polygon_fn visit,
                              void *user);

// The number of the node nearest to `point` that has a link for the profile of `travel`.
pop_status pop_world_nearest_node(const struct pop_world *world,
                                  const struct pop_travel *travel,
                                  const float *point,
                                  uint32_t *node);

// Writes the three floats of where `node` is.
pop_status pop_world_node_position(const struct pop_world *world, uint32_t node, float *position);

// Calls `visit` with each link that comes within `radius` of `centre`, in the order of their nodes. A two-way link comes
// once for each direction. To close some, note their nodes, and do so after this returns.
pop_status pop_world_links(const struct pop_world *world,
                           const float *centre,
                           float radius,
                           pop_link_fn visit,
                           void *user);

// Whether there is a route. That is a look-up in the usual case.
pop_status pop_world_connected(const struct pop_world *world,
                               const struct pop_travel *travel,
                               const float *from,
                               const float *to,
                               pop_bool *connected);

// The cheapest route, as for a guide line. `points` gets three floats for each node, up to `capacity` nodes, and may be
// null if that is zero.
pop_status pop_world_route(const struct pop_world *world,
                           const struct pop_travel *travel,
                           const float *from,
                           const float *to,
                           float *points,
                           size_t capacity,
                           struct pop_route *route);

// What it costs to get from one point to each of `count` targets of three floats, in one search. `costs` gets a float
// for each, which is infinite if there is no route. `nearest`, which may be null, gets the place of the cheapest target,
// or `count` if none can be reached.
pop_status pop_world_travel_costs(const struct pop_world *world,
                                  const struct pop_travel *travel,
                                  const float *from,
                                  size_t count,
                                  struct pop_column targets,
                                  float *costs,
                                  size_t *nearest);

// The road ahead, for a mount that follows it by itself: points along the middle of its lanes, for about `distance`. At
// each fork it takes the way that is straightest and cheapest. `count` gets their number, and `points` three floats for
// each, up to `capacity` points.
pop_status pop_world_road_ahead(const struct pop_world *world,
                                const struct pop_travel *travel,
                                const float *position,
                                const float *heading,
                                float distance,
                                float *points,
                                size_t capacity,
                                size_t *count);

// The key of the gate with the number that a command gives.
pop_status pop_world_gate_key(const struct pop_world *world, uint32_t gate, struct pop_bytes *key);

// `state` gets the `pop_gate_state` of the gate with `key`.
pop_status pop_world_gate_state(const struct pop_world *world, const char *key, uint32_t *state);

// Adds a dynamic object. `object`, which may be null, gets its id.
pop_status pop_object_create(struct pop_world *world, const struct pop_new_object *description, pop_object_id *object);

// Removes an object, and frees all that it holds. If it has a body, the next frame has the command to release that.
pop_status pop_object_remove(struct pop_world *world, pop_object_id object);

// Puts an object of any presence somewhere else, with all that it is on or carries. It goes on from there with what it
// was doing. If the root has a body, the next frame has the command to move that, and takes no pose for it.
pop_status pop_object_teleport(struct pop_world *world,
                               pop_object_id object,
                               const float *position,
                               const float *facing);

// Makes an object real however far it is from any viewer, or lets it go again.
pop_status pop_object_keep_real(struct pop_world *world, pop_object_id object, pop_bool keep);

// Takes charge of an object, for a cutscene, a dialogue or a ragdoll. Its tasks end, its actions are cancelled and it
// gives back all that it holds. It gets no intents, its poses are still taken, and others still see it. If it has a
// body now, it keeps that until it is handed back, and for that takes a place as one that is kept real does.
pop_status pop_object_suspend(struct pop_world *world, pop_object_id object);

// Hands a suspended object back. It decides afresh, from wherever its last pose left it.
pop_status pop_object_resume(struct pop_world *world, pop_object_id object);

// Replaces the 64 bits of your own that an object carries. They are saved and hashed with it.
pop_status pop_object_set_user_data(struct pop_world *world, pop_object_id object, uint64_t user_data);

// Writes "health", "level", "unseen", "inventory.ITEM", or a fact or a motive that content declares: 1 for true, and for a word
// its place among the `values`. For a fact of the world, `object` is not read.
// `pop_input` does the same for many at once.
pop_status pop_object_set_fact(struct pop_world *world,
                               pop_object_id object,
                               pop_name fact,
                               float value);

// Reads a fact. One that you can write is there in any presence, and any other only for a real NPC.
pop_status pop_object_fact(const struct pop_world *world, pop_object_id object, pop_name fact, float *value);

// Whether `condition` holds for an object of which `pop_object_fact` can read all of its facts. Compile it again after a reload.
pop_status pop_object_holds(const struct pop_world *world,
                            pop_object_id object,
                            const struct pop_condition *condition,
                            pop_bool *holds);

// Reads an object of any presence.
pop_status pop_object_get(const struct pop_world *world, pop_object_id object, struct pop_object *result);

// What an object is doing and why, as text for a person. Positions in it are in metres with Y up.
pop_status pop_object_explain(const struct pop_world *world, pop_object_id object, struct pop_bytes *explanation);

// `count` gets the number of dynamic objects. `objects` gets up to `capacity` of them, and may be null if that is zero.
pop_status pop_world_objects(const struct pop_world *world, pop_object_id *objects, size_t capacity, size_t *count);

// Lets `quest`, which is any number of yours but zero, hold a living object that no other holds. Each event about the
// object then has that number. It neither vanishes nor hibernates, is exempt from the density cap, and is real before others.
pop_status pop_quest_acquire(struct pop_world *world,
                             pop_object_id object,
                             uint64_t quest);

// The same for the first that `filter` finds, of those that no quest holds and you have not suspended. A spawner that it
// names is woken first. `object` gets zero if there is none.
pop_status pop_quest_acquire_any(struct pop_world *world,
                                 const struct pop_object_filter *filter,
                                 uint64_t quest,
                                 pop_object_id *object);

// `count` gets the number of objects that `quest` holds. `objects` gets up to `capacity` of them, and may be null if that
// is zero.
pop_status pop_quest_held(const struct pop_world *world,
                          uint64_t quest,
                          pop_object_id *objects,
                          size_t capacity,
                          size_t *count);

// Ends the hold on an object, if there is one. Its goals fail, and it goes back to its own day.
pop_status pop_quest_release(struct pop_world *world, pop_object_id object);

// Gives an object that is held a goal, after those that it has of the same rank. It works on that in any presence, and
// takes it up again after a fight or a fright. Events tell of its arrival, and of how the goal ends. This may allocate.
pop_status pop_quest_push_goal(struct pop_world *world, pop_object_id object, const struct pop_quest_goal *goal);

// Has all goals of an object fail, and keeps the hold on it.
pop_status pop_quest_clear_goals(struct pop_world *world, pop_object_id object);

// Has an object that is held live by a schedule from content while it has no goal, or with zero by its own.
pop_status pop_quest_set_schedule(struct pop_world *world, pop_object_id object, pop_name schedule);

// `count` gets the number of objects of any presence that fit, by where they are in this frame. `objects` gets up to
// `capacity` of them, the nearest first, and may be null if that is zero.
pop_status pop_world_find_objects(const struct pop_world *world,
                                  const struct pop_object_filter *filter,
                                  pop_object_id *objects,
                                  size_t capacity,
                                  size_t *count);

// `count` gets the number of labels that an object has: from its type, from its need and from you. `labels` gets up to
// `capacity` of them, and may be null if that is zero.
pop_status pop_object_labels(const struct pop_world *world,
                             pop_object_id object,
                             pop_name *labels,
                             size_t capacity,
                             size_t *count);

// Gives an object a label that content has, or takes away one that was given so. This may allocate.
pop_status pop_object_set_label(struct pop_world *world, pop_object_id object, pop_name label, pop_bool has);

// `count` gets the number of kinds of item that an object has. `items` gets up to `capacity` of them, and may be null if
// that is zero.
pop_status pop_object_inventory(const struct pop_world *world,
                                pop_object_id object,
                                struct pop_item *items,
                                size_t capacity,
                                size_t *count);

// How many objects are in or heading for the cell or the interior at `position`, and how many may be.
pop_status pop_world_density(const struct pop_world *world, const float *position, uint32_t *count, uint32_t *cap);

// Reads the static object with this number. `words`, which may be null, gets its type and then its labels, a line for each.
pop_status pop_world_static_object(const struct pop_world *world,
                                   uint32_t place,
                                   struct pop_static_object *result,
                                   struct pop_bytes *words);

// Switches the static object or the spawner with this key on or off. Whoever uses a static object that is switched off
// leaves it. What a spawner has made stays.
pop_status pop_world_set_enabled(struct pop_world *world, const char *key, pop_bool enabled);

// Adds a spawner to this world alone. It is saved with the world.
pop_status pop_world_add_spawner(struct pop_world *world, const struct pop_marker *marker);

// `size` gets how many objects a spawner of this kind or type makes for each of its `count`. `pop_settings.objects` needs
// room for those.
pop_status pop_content_spawner_size(const struct pop_content *content,
                                    const char *what,
                                    size_t *size);

// Has a spawner make what it lacks at once, however far the viewers are and however full its cell is. Its dead stay dead
// until their time.
pop_status pop_world_wake_spawner(struct pop_world *world,
                                  const char *key);

// Puts an object on a `parent` at once, whatever the presence of each. The parent's type needs a free seat.
//
// If it `drives`, its own goals move the parent. It gets off by itself to use a slot or take cover, and fetches the parent
// again for a long way. Otherwise it is a passenger, and stays aboard.
pop_status pop_object_mount(struct pop_world *world,
                            pop_object_id object,
                            pop_object_id parent,
                            pop_bool drives);

// Takes an object off its parent, where that is, if it is on one. It does not come back to that by itself.
pop_status pop_object_dismount(struct pop_world *world, pop_object_id object);

// Lets `seconds` of play pass at once, up to 86,400, as when the player sleeps. It runs under no budget, and allocates.
//
// Only those who are kept real or are suspended keep their bodies. The next frame has the commands to release all others.
pop_status pop_world_skip(struct pop_world *world,
                          float seconds);

// Spreads a new world's objects over their day: a skip of up to 100 `steps` of 75 to 150 s each, after which it is the same
// hour as before. About ten steps do.
pop_status pop_world_pre_roll(struct pop_world *world,
                              uint32_t steps);

// Makes the same level without the bytes of its tiles. A world then asks for each in `pop_output.tiles`.
pop_status pop_level_without_tiles(const struct pop_level *level, struct pop_level **bare);

// The tile with this number as a file, for you to store and stream. The bytes last as long as `level`.
pop_status pop_level_tile(const struct pop_level *level, uint32_t number, struct pop_array *file);

// Gives a world the bytes of a tile that it has asked for, in any later frame. Tiles that are no longer wanted make room
// for it. `taken`, which may be null, gets false if it is not wanted now and there is no room for it. This allocates.
pop_status pop_world_add_tile(struct pop_world *world,
                              const void *data,
                              size_t length,
                              pop_bool *taken);

// Adds a prop. There can be 1,024 at once. `id`, which may be null, gets its number.
pop_status pop_world_add_prop(struct pop_world *world, const struct pop_prop *prop, pop_prop_id *id);

// Moves a prop. Those who hold its covers follow.
pop_status pop_world_move_prop(struct pop_world *world, pop_prop_id id, const float *position, const float *facing);

// Removes a prop, with its covers. The navmesh is as it was before.
pop_status pop_world_remove_prop(struct pop_world *world, pop_prop_id id);

// Destroys for good each cover of the level within `radius` of `centre`, up to 1 km. What was baked there still blocks
// the way and sight, so make a prop of what can be destroyed whole.
pop_status pop_world_destroy_covers(struct pop_world *world, const float *centre, float radius);

// Makes an empty canvas.
pop_status pop_canvas_create(struct pop_canvas **canvas);

// Destroys `canvas`, unless it is null.
pop_status pop_canvas_destroy(struct pop_canvas *canvas);

// Draws the world as it is now on `canvas`, in your space. That changes nothing in the world.
pop_status pop_world_draw(const struct pop_world *world,
                          const struct pop_draw_filter *filter,
                          struct pop_canvas *canvas,
                          struct pop_drawing *drawing);

// What an object is doing and why. `notes` gets rows of `pop_note`: its routine; for a real NPC its facts, its tree,
// each option's score in parts, each goal and its plan; and its last 48 events. They last as long as `explanation`.
pop_status pop_object_notes(const struct pop_world *world,
                            pop_object_id object,
                            struct pop_explanation **explanation,
                            struct pop_array *notes);

// Destroys `explanation`, unless it is null.
pop_status pop_explanation_destroy(struct pop_explanation *explanation);

// `count` gets the number of kinds of token. `tokens` gets up to `capacity` of them, and may be null if that is zero.
pop_status pop_world_tokens(const struct pop_world *world, struct pop_token *tokens, size_t capacity, size_t *count);

// Counts and timings.
pop_status pop_world_stats(const struct pop_world *world, struct pop_stats *stats);

// The memory that the world and its level have reserved.
pop_status pop_world_memory(const struct pop_world *world, struct pop_memory *memory);

// Runs one frame. After the first few it allocates nothing.
pop_status pop_world_step(struct pop_world *world, const struct pop_input *input, struct pop_output *output);

// Takes in `input` at once, and leaves the rest of the frame to a worker thread or to your job system. With neither,
// it runs in `pop_world_finish_step`. Until that call, the world takes no other but `pop_world_step_is_done` and
// `pop_world_destroy`.
pop_status pop_world_start_step(struct pop_world *world, const struct pop_input *input);

// Whether the step that was started has ended, so that `pop_world_finish_step` will return at once.
pop_status pop_world_step_is_done(const struct pop_world *world, pop_bool *done);

// Waits for the step that was started, or runs it here if nobody has begun to.
pop_status pop_world_finish_step(struct pop_world *world, struct pop_output *output);

// Begins a recording, from which `populace replay` can repeat all that happens from now on, without your game. Any
// earlier one ends. After every `check_every` frames it notes a hash of each table, by which a replay finds where it
// parts. With 1, that is the very frame, at a cost of several frames' time. With 0, nothing is checked.
pop_status pop_world_start_recording(struct pop_world *world, uint32_t check_every);

// Gives the bytes that have been recorded since the last call, each as a row.
// They last until the next, or until another recording
// starts. Put end to end they are the recording, and one that is cut short replays up to the cut. Take them in each
// frame, and recording allocates nothing. This works after a panic too, unless that was in a step that was started
// apart, and the recording then ends with the input that led to it.
pop_status pop_world_take_recording(struct pop_world *world, struct pop_array *recorded);

// Ends the recording. What is left of it can still be taken.
pop_status pop_world_stop_recording(struct pop_world *world);

// Makes the world as it was when a recording began, in the space of that recording. It can be read, saved and
// destroyed as any other, but only `pop_replay_step` changes it. `host` may be null.
pop_status pop_replay_open(const void *recording, size_t length, const struct pop_host *host, struct pop_world **world);

// Repeats the next frame of a recording. `stepped` gets whether there was one. `share`, which may be null, gets how
// much of the recording has been played; at the end that is 1, unless it was cut short. With `POP_ERROR_DIVERGED` the
// frame has run, and the message names the first table that differs.
pop_status pop_replay_step(struct pop_world *world, pop_bool *stepped, double *share, struct pop_output *output);

// `exact` gets whether this release made the recording. Any other gives the world the same input, checks no hash, and
// passes over each call that is refused, so the run may go another way.
pop_status pop_replay_is_exact(struct pop_world *world, pop_bool *exact);

// The whole world as bytes, with `length` bytes of your own attached. `attachment` may be null if that is zero.
pop_status pop_world_save(const struct pop_world *world, const void *attachment, size_t length, struct pop_bytes *save);

// Replaces all that is in `world` with a save. The level, the content and the settings stay the world's own, and need
// not be those that the save was made with.
pop_status pop_world_load(struct pop_world *world, const void *save, size_t length, struct pop_loaded *loaded);

// The bytes of your own that were attached to a save. No world is needed, so they can say which level to load.
pop_status pop_save_attachment(const void *save, size_t length, struct pop_bytes *attachment);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* POPULACE_H */
