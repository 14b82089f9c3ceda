//! Changing the network, errands, and swapping levels.

use crate::api::navigation::routes::{pop_area, pop_area_id};
use crate::api::objects::change::pop_object_id;
use crate::content::{pop_content, pop_name};
use crate::ffi::pointer::{
    borrow, borrow_mut, destroy, growing, handle, optional_out, out, pop_array, pop_bool,
    read_sized, text,
};
use crate::ffi::status::{Failure, guard, pop_status};
use crate::host::{pop_host, read_host};
use crate::level::authoring::read_state;
use crate::level::pop_level;
use crate::persist::save::Report;
use crate::world::{change, hold, pop_world};
use populace::{Area, Errand, PreparedLevel};
use std::ffi::c_char;

fn lasting(seconds: f32) -> Option<f32> {
    (seconds != 0.0).then_some(seconds)
}

/// Puts a gate in a `pop_gate_state`. After `seconds` it goes back to the last state that it was given for good. Here and
/// below, zero `seconds` is for good. Routes that may cross a change are found again, and all routes wait until the
/// hierarchy is repaired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_set_gate(
    world: *mut pop_world,
    key: *const c_char,
    state: u32,
    seconds: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_gate(text(key, "key")?, read_state(state)?, lasting(seconds))?)
    })
}

/// Closes the link from one node to another, and back if `both_ways`. The first link that is closed one way only can
/// double the memory of the hierarchy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_close_link(
    world: *mut pop_world,
    from: u32,
    to: u32,
    both_ways: pop_bool,
    seconds: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.close_link(from, to, both_ways != 0, lasting(seconds))?)
    })
}

/// Opens a link that was closed. Travellers take it when they next ask for more of their route.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_open_link(
    world: *mut pop_world,
    from: u32,
    to: u32,
    both_ways: pop_bool,
) -> pop_status {
    change(world, |world| {
        Ok(world.open_link(from, to, both_ways != 0)?)
    })
}

/// Makes an area costlier, or closes it. There can be 256 at once. `id`, which may be null, gets its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_area(
    world: *mut pop_world,
    area: pop_area,
    seconds: f32,
    id: *mut pop_area_id,
) -> pop_status {
    change(world, |world| {
        optional_out(id, "id")?(
            world
                .add_area(
                    Area::new(area.centre, area.radius, area.factor),
                    lasting(seconds),
                )?
                .into(),
        );
        Ok(())
    })
}

/// Undoes `pop_world_add_area`, unless that has run out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_remove_area(
    world: *mut pop_world,
    id: pop_area_id,
) -> pop_status {
    change(world, |world| Ok(world.remove_area(id.into())?))
}

/// Where you send an object.
#[repr(C)]
pub struct pop_errand {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Where to. The straight line from there to the nearest node of its profile must be clear.
    pub goal: [f32; 3],
    /// What to keep away from, if anything.
    pub avoid: pop_area,
    /// Whether to make do with the nearest place that can be reached.
    pub or_nearest: pop_bool,
    /// Whether to run.
    pub run: pop_bool,
}
growing!(pop_errand, run: pop_bool);

/// Has an object of any presence drop its need and go somewhere, in place of any earlier errand. An event says how that
/// ends. One that is suspended, or whose tree has left its routine, refuses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_send(
    world: *mut pop_world,
    object: pop_object_id,
    errand: *const pop_errand,
) -> pop_status {
    change(world, |world| {
        let given = read_sized(errand)?;
        let mut ours = Errand::new(given.goal);
        ours.avoid = given.avoid.optional();
        ours.or_nearest = given.or_nearest != 0;
        ours.run = given.run != 0;
        Ok(world.send(object.into(), &ours)?)
    })
}

/// Cancels the errand that an object is on, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_recall(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.recall(object.into())?))
}

/// Gives an object another profile, as when it mounts or boards. It goes on from the nearest node of that profile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_profile(
    world: *mut pop_world,
    object: pop_object_id,
    profile: pop_name,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_profile(object.into(), profile.into())?)
    })
}

/// A level that is priced for some content, ready to be swapped into one world.
pub struct pop_prepared_level(Option<PreparedLevel>);

/// Does the slow part of `pop_world_swap_level`. It needs no world, so it can run on another thread. `host` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_prepared_level_create(
    host: *const pop_host,
    level: *const pop_level,
    content: *const pop_content,
    prepared: *mut *mut pop_prepared_level,
) -> pop_status {
    guard(|| {
        let prepared = out(prepared, "prepared")?;
        let level = &borrow(level, "level")?.0;
        let content = &borrow(content, "content")?.content;
        prepared.write(handle(pop_prepared_level(Some(PreparedLevel::new(
            &read_host(host)?,
            level,
            content,
        )?))));
        Ok(())
    })
}

/// Destroys `prepared`, used or not, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_prepared_level_destroy(
    prepared: *mut pop_prepared_level,
) -> pop_status {
    destroy(prepared)
}

/// Gives a world another level between two frames, as when a piece is added, replaced or removed. That uses `prepared`
/// up, even if it is for other content. Bodies stay, and objects keep their needs and errands. Closed links, areas and
/// the states of gates carry over; the numbers of nodes, gates and static objects do not. `adjustments`, which may be
/// null, gets rows of `pop_adjustment`, which last until the next swap or load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_swap_level(
    world: *mut pop_world,
    prepared: *mut pop_prepared_level,
    adjustments: *mut pop_array,
) -> pop_status {
    hold(world, |inner| {
        let give = optional_out(adjustments, "adjustments")?;
        let world = inner.state.world_mut()?;
        let prepared = borrow_mut(prepared, "prepared")?
            .0
            .take()
            .ok_or_else(|| Failure::invalid("prepared", "it has been used"))?;
        inner.report = Report::new(Vec::new(), &world.swap_level(prepared)?);
        give(pop_array::of(&inner.report.adjustments));
        Ok(())
    })
}
