//! Orders, objectives, and who is hostile to whom.

use populace::Directive;

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::ffi::pointer::{growing, out, pop_bool, read_sized};
use crate::ffi::status::{Failure, pop_status};
use crate::world::{change, pop_world, read};

/// An order or an objective. It is about its target, or else its place, or else its position.
#[repr(C)]
pub struct pop_directive {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Its kind, from content.
    pub kind: pop_name,
    /// An object, or zero.
    pub target: pop_object_id,
    /// The number of a static object.
    pub place: u32,
    /// A point. With none, it is where the object stands when it takes this up.
    pub position: [f32; 3],
    /// The direction from which trouble is expected, or zero.
    pub facing: [f32; 3],
    /// The distance round that which it is about, or zero for that of its kind.
    pub radius: f32,
    /// How long it may take, or is to last, from when it is first in hand; or zero for no limit.
    pub seconds: f32,
    /// It comes before all of a lower rank, and interrupts them.
    pub rank: i32,
    /// The option that is to be used, for a kind that needs one. Its target is the directive's.
    pub option: pop_name,
    /// Whether `position` counts.
    pub has_position: pop_bool,
    /// Whether `place` does.
    pub has_place: pop_bool,
}
growing!(pop_directive, has_place: pop_bool);

unsafe fn read_directive(directive: *const pop_directive) -> Result<Directive, Failure> {
    let given = read_sized(directive)?;
    let mut ours = Directive::new(given.kind.into());
    ours.target = given.target.into();
    ours.facing = given.facing;
    ours.rank = given.rank;
    ours.option = given.option.into();
    ours.position = (given.has_position != 0).then_some(given.position);
    ours.place = (given.has_place != 0).then_some(given.place);
    [ours.radius, ours.seconds] =
        [given.radius, given.seconds].map(|number| (number != 0.0).then_some(number));
    Ok(ours)
}

/// Gives one NPC an order, after those that it has of the same rank. Its tree carries that out whenever it is real. An event
/// tells of its end. This may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_give_order(
    world: *mut pop_world,
    object: pop_object_id,
    order: *const pop_directive,
) -> pop_status {
    change(world, |world| {
        Ok(world.give_order(object.into(), &read_directive(order)?)?)
    })
}

/// The same for an objective, which all share who are in the group of `object` now. Its end is told once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_give_objective(
    world: *mut pop_world,
    object: pop_object_id,
    objective: *const pop_directive,
) -> pop_status {
    change(world, |world| {
        Ok(world.give_objective(object.into(), &read_directive(objective)?)?)
    })
}

/// Has all orders of an object fail.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_clear_orders(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.clear_orders(object.into())?))
}

/// Has all objectives of an object fail, for all who share them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_clear_objectives(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.clear_objectives(object.into())?))
}

/// Has the members of `faction` take those of `other` as targets, or not, whatever content says. That is one way only. This
/// may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_set_hostile(
    world: *mut pop_world,
    faction: pop_name,
    other: pop_name,
    hostile: pop_bool,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_hostile(faction.into(), other.into(), hostile != 0)?)
    })
}

/// `hostile` gets whether they do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_is_hostile(
    world: *const pop_world,
    faction: pop_name,
    other: pop_name,
    hostile: *mut pop_bool,
) -> pop_status {
    read(world, |world| {
        out(hostile, "hostile")?.write(world.is_hostile(faction.into(), other.into())?.into());
        Ok(())
    })
}
