//! The world out of sight: static objects and spawners, parents, and the passing of time.

use std::ffi::c_char;

use crate::api::objects::change::pop_object_id;
use crate::content::pop_content;
use crate::ffi::pointer::{borrow, growing, out, pop_bool, pop_bytes, sized_out, text};
use crate::ffi::status::{Failure, guard, pop_status};
use crate::level::furnishing::{pop_marker, read_marker};
use crate::world::{change, pop_world, read};

/// A static object, as of now.
#[repr(C)]
pub struct pop_static_object {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Where its first slot is, if it has one.
    pub position: [f32; 3],
    /// How many slots it has.
    pub slots: u32,
    /// How many of those are claimed, for a need or by a task.
    pub claimed: u32,
    /// How many of those who have one for a need have arrived.
    pub occupied: u32,
    /// Whether its slots can be claimed.
    pub enabled: pop_bool,
}
growing!(pop_static_object, enabled: pop_bool);

/// Reads the static object with this number. `words`, which may be null, gets its type and then its labels, a line for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_static_object(
    world: *const pop_world,
    place: u32,
    result: *mut pop_static_object,
    words: *mut pop_bytes,
) -> pop_status {
    read(world, |world| {
        let ours = world
            .static_object(place)
            .ok_or_else(|| Failure::invalid("place", "no static object has this number"))?;
        let give = sized_out(result)?;
        let words = (!words.is_null())
            .then(|| out(words, "words"))
            .transpose()?;
        let [slots, claimed, occupied] =
            [ours.slots, ours.claimed, ours.occupied].map(|count| count as u32);
        give(pop_static_object {
            struct_size: 0,
            position: ours.position.unwrap_or_default(),
            slots,
            claimed,
            occupied,
            enabled: ours.enabled.into(),
        });
        let lines = [ours.type_name]
            .into_iter()
            .chain(ours.labels.iter().map(String::as_str))
            .flat_map(|word| [word, "\n"]);
        words
            .into_iter()
            .for_each(|words| _ = words.write(pop_bytes::of(lines.clone().collect::<String>())));
        Ok(())
    })
}

/// Switches the static object or the spawner with this key on or off. Whoever uses a static object that is switched off
/// leaves it. What a spawner has made stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_set_enabled(
    world: *mut pop_world,
    key: *const c_char,
    enabled: pop_bool,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_enabled(text(key, "key")?, enabled != 0)?)
    })
}

/// Adds a spawner to this world alone. It is saved with the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_spawner(
    world: *mut pop_world,
    marker: *const pop_marker,
) -> pop_status {
    change(world, |world| Ok(world.add_spawner(&read_marker(marker)?)?))
}

/// `size` gets how many objects a spawner of this kind or type makes for each of its `count`. `pop_settings.objects` needs
/// room for those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_spawner_size(
    content: *const pop_content,
    what: *const c_char,
    size: *mut usize,
) -> pop_status {
    guard(|| {
        out(size, "size")?.write(
            borrow(content, "content")?
                .content
                .spawner_size(text(what, "what")?)?,
        );
        Ok(())
    })
}

/// Has a spawner make what it lacks at once, however far the viewers are and however full its cell is. Its dead stay dead
/// until their time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_wake_spawner(
    world: *mut pop_world,
    key: *const c_char,
) -> pop_status {
    change(world, |world| Ok(world.wake_spawner(text(key, "key")?)?))
}

/// Puts an object on a `parent` at once, whatever the presence of each. The parent's type needs a free seat.
///
/// If it `drives`, its own goals move the parent. It gets off by itself to use a slot or take cover, and fetches the parent
/// again for a long way. Otherwise it is a passenger, and stays aboard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_mount(
    world: *mut pop_world,
    object: pop_object_id,
    parent: pop_object_id,
    drives: pop_bool,
) -> pop_status {
    change(world, |world| {
        Ok(world.mount(object.into(), parent.into(), drives != 0)?)
    })
}

/// Takes an object off its parent, where that is, if it is on one. It does not come back to that by itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_dismount(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.dismount(object.into())?))
}

/// Lets `seconds` of play pass at once, up to 86,400, as when the player sleeps. It runs under no budget, and allocates.
///
/// Only those who are kept real or are suspended keep their bodies. The next frame has the commands to release all others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_skip(world: *mut pop_world, seconds: f32) -> pop_status {
    change(world, |world| Ok(world.skip(seconds)?))
}

/// Spreads a new world's objects over their day: a skip of up to 100 `steps` of 75 to 150 s each, after which it is the same
/// hour as before. About ten steps do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_pre_roll(world: *mut pop_world, steps: u32) -> pop_status {
    change(world, |world| Ok(world.pre_roll(steps)?))
}
