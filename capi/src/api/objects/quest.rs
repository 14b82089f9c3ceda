//! Quests. One is only a number of the host's own, under which objects are held and given goals.

use populace::QuestGoal;

use crate::api::objects::change::pop_object_id;
use crate::api::objects::search::{pop_object_filter, read_filter};
use crate::content::pop_name;
use crate::ffi::pointer::{growing, list_out, out, pop_bool, read_sized};
use crate::ffi::status::pop_status;
use crate::world::{change, pop_world, read};

/// Lets `quest`, which is any number of yours but zero, hold a living object that no other holds. Each event about the
/// object then has that number. It neither vanishes nor hibernates, is exempt from the density cap, and is real before others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_quest_acquire(
    world: *mut pop_world,
    object: pop_object_id,
    quest: u64,
) -> pop_status {
    change(
        world,
        |world| Ok(world.quest_acquire(object.into(), quest)?),
    )
}

/// The same for the first that `filter` finds, of those that no quest holds and you have not suspended. A spawner that it
/// names is woken first. `object` gets zero if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_quest_acquire_any(
    world: *mut pop_world,
    filter: *const pop_object_filter,
    quest: u64,
    object: *mut pop_object_id,
) -> pop_status {
    change(world, |world| {
        out(object, "object")?.write(
            world
                .quest_acquire_any(&read_filter(filter)?, quest)?
                .unwrap_or_default()
                .into(),
        );
        Ok(())
    })
}

/// `count` gets the number of objects that `quest` holds. `objects` gets up to `capacity` of them, and may be null if that
/// is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_quest_held(
    world: *const pop_world,
    quest: u64,
    objects: *mut pop_object_id,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(objects, capacity, count).map(|list| list(world.quest_held(quest).map(u64::from)))
    })
}

/// Ends the hold on an object, if there is one. Its goals fail, and it goes back to its own day.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_quest_release(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.quest_release(object.into())?))
}

/// What a quest has an object do: a need from content, with any of its target given.
#[repr(C)]
pub struct pop_quest_goal {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// The need.
    pub need: pop_name,
    /// Whom to follow or hunt, or zero for the nearest that the need is after.
    pub target: pop_object_id,
    /// A companion, or zero.
    pub waits_for: pop_object_id,
    /// How far behind that may be before the object stops to wait. Zero stands for 25 m.
    pub waits_within: f32,
    /// Where to go, stand, wander or look for a slot; or what to flee from.
    pub position: [f32; 3],
    /// The number of the static object to use or go to.
    pub place: u32,
    /// It comes before all goals of a lower rank, and interrupts them.
    pub rank: i32,
    /// Whether `position` counts.
    pub has_position: pop_bool,
    /// Whether `place` does.
    pub has_place: pop_bool,
}
growing!(pop_quest_goal, has_place: pop_bool);

/// Gives an object that is held a goal, after those that it has of the same rank. It works on that in any presence, and
/// takes it up again after a fight or a fright. Events tell of its arrival, and of how the goal ends. This may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_quest_push_goal(
    world: *mut pop_world,
    object: pop_object_id,
    goal: *const pop_quest_goal,
) -> pop_status {
    change(world, |world| {
        let given = read_sized(goal)?;
        let mut ours = QuestGoal::new(given.need.into());
        ours.position = (given.has_position != 0).then_some(given.position);
        ours.place = (given.has_place != 0).then_some(given.place);
        ours.target = given.target.into();
        ours.rank = given.rank;
        ours.waits_for = given.waits_for.into();
        ours.waits_within = given.waits_within;
        Ok(world.quest_push_goal(object.into(), &ours)?)
    })
}

/// Has all goals of an object fail, and keeps the hold on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_quest_clear_goals(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.quest_clear_goals(object.into())?))
}

/// Has an object that is held live by a schedule from content while it has no goal, or with zero by its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_quest_set_schedule(
    world: *mut pop_world,
    object: pop_object_id,
    schedule: pop_name,
) -> pop_status {
    change(world, |world| {
        Ok(world.quest_set_schedule(object.into(), schedule.into())?)
    })
}
