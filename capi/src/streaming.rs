//! Streaming tiles, and props.

use std::ffi::c_void;

use populace::Prop;

use crate::ffi::pointer::{
    borrow, bytes, growing, handle, optional_out, out, pop_array, pop_bool, read_sized, vector,
};
use crate::ffi::status::{Failure, guard, pop_status};
use crate::level::pop_level;
use crate::world::{change, pop_world};

/// Makes the same level without the bytes of its tiles. A world then asks for each in `pop_output.tiles`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_without_tiles(
    level: *const pop_level,
    bare: *mut *mut pop_level,
) -> pop_status {
    guard(|| {
        out(bare, "bare")?.write(handle(pop_level(borrow(level, "level")?.0.without_tiles())));
        Ok(())
    })
}

/// The tile with this number as a file, for you to store and stream. The bytes last as long as `level`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_tile(
    level: *const pop_level,
    number: u32,
    file: *mut pop_array,
) -> pop_status {
    guard(|| {
        let found = borrow(level, "level")?
            .0
            .tile(number)
            .ok_or_else(|| Failure::invalid("number", "the level has no bytes of that tile"))?;
        out(file, "file").map(|file| _ = file.write(pop_array::of(found)))
    })
}

/// Gives a world the bytes of a tile that it has asked for, in any later frame. Tiles that are no longer wanted make room
/// for it. `taken`, which may be null, gets false if it is not wanted now and there is no room for it. This allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_tile(
    world: *mut pop_world,
    data: *const c_void,
    length: usize,
    taken: *mut pop_bool,
) -> pop_status {
    change(world, |world| {
        optional_out(taken, "taken")?(world.add_tile(bytes(data, length, "data")?)?.into());
        Ok(())
    })
}

/// Names a prop. Zero is none. It goes stale when the prop is removed.
pub type pop_prop_id = u64;

/// An upright box that bears on real NPCs: a crate, a vehicle, a fire. The network knows nothing of it, so use a
/// `pop_area` for what all travellers should keep away from. Props are saved, and the calls that change them allocate.
#[repr(C)]
pub struct pop_prop {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// The middle of its bottom.
    pub position: [f32; 3],
    /// Which way it faces. Zero stands for the X axis.
    pub facing: [f32; 3],
    /// Its length along that, its height and its width, up to 200 m each.
    pub size: [f32; 3],
    /// How many times costlier it makes the navmesh, from 1. With zero or infinity it blocks the way.
    pub factor: f32,
    /// Sight passes.
    pub see_through: pop_bool,
    /// Bullets pass.
    pub shoot_through: pop_bool,
    /// It has no covers round it.
    pub no_cover: pop_bool,
}
growing!(pop_prop, no_cover: pop_bool);

/// Adds a prop. There can be 1,024 at once. `id`, which may be null, gets its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_prop(
    world: *mut pop_world,
    prop: *const pop_prop,
    id: *mut pop_prop_id,
) -> pop_status {
    change(world, |world| {
        let give = optional_out(id, "id")?;
        let given = read_sized(prop)?;
        let mut ours = Prop::new(given.position, given.size);
        ours.facing = if given.facing == [0.0; 3] {
            ours.facing
        } else {
            given.facing
        };
        ours.factor = if given.factor == 0.0 {
            ours.factor
        } else {
            given.factor
        };
        [ours.see_through, ours.shoot_through, ours.no_cover] =
            [given.see_through, given.shoot_through, given.no_cover].map(|flag| flag != 0);
        give(world.add_prop(&ours)?.into());
        Ok(())
    })
}

/// Moves a prop. Those who hold its covers follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_move_prop(
    world: *mut pop_world,
    id: pop_prop_id,
    position: *const f32,
    facing: *const f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.move_prop(
            id.into(),
            vector(position, "position")?,
            vector(facing, "facing")?,
        )?)
    })
}

/// Removes a prop, with its covers. The navmesh is as it was before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_remove_prop(
    world: *mut pop_world,
    id: pop_prop_id,
) -> pop_status {
    change(world, |world| Ok(world.remove_prop(id.into())?))
}

/// Destroys for good each cover of the level within `radius` of `centre`, up to 1 km. What was baked there still blocks
/// the way and sight, so make a prop of what can be destroyed whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_destroy_covers(
    world: *mut pop_world,
    centre: *const f32,
    radius: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.destroy_covers(vector(centre, "centre")?, radius)?)
    })
}
