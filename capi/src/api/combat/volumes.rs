//! What a level's scripts can do to a fight: volumes, posts and threat.

use populace::{AlertLevel, Post, Script, Volume};

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::ffi::pointer::{
    growing, list_out, optional_out, out, pop_bool, read_sized, sized_out, text,
};
use crate::ffi::status::{Failure, pop_status};
use crate::frame::output::same_values;
use crate::world::{change, pop_world, read};

/// How alert an NPC is.
#[repr(u32)]
pub enum pop_alert_level {
    /// It suspects nothing.
    POP_ALERT_IDLE = 0,
    /// Something has caught its attention.
    POP_ALERT_INVESTIGATING = 1,
    /// It knows that there are hostiles.
    POP_ALERT_COMBAT = 2,
    /// It has lost them, and goes back either to combat or to idle.
    POP_ALERT_SEARCHING = 3,
}
same_values!(pop_alert_level, AlertLevel: POP_ALERT_IDLE = Idle, POP_ALERT_INVESTIGATING = Investigating,
    POP_ALERT_COMBAT = Combat, POP_ALERT_SEARCHING = Searching);

/// Names a volume. Zero is none. It goes stale when the volume is removed or runs out.
pub type pop_volume_id = u64;

/// An upright box with the rules of its kind: a zone, a hazard, smoke. It bears on real NPCs, and is saved.
#[repr(C)]
pub struct pop_volume {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Its kind, from content. For ground that deaths have closed, the faction that it is closed to.
    pub kind: pop_name,
    /// The middle of its bottom.
    pub position: [f32; 3],
    /// Which way it faces. Zero stands for the X axis.
    pub facing: [f32; 3],
    /// Its length along that, its height and its width.
    pub size: [f32; 3],
}
growing!(pop_volume, size: [f32; 3]);

/// Adds a volume for some `seconds` of play, or with zero for good. There can be 1,024 at once, with those of the level:
/// each of its volume markers whose `what` is a kind in content. `id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_volume(
    world: *mut pop_world,
    volume: *const pop_volume,
    seconds: f32,
    id: *mut pop_volume_id,
) -> pop_status {
    change(world, |world| {
        let give = optional_out(id, "id")?;
        let given = read_sized(volume)?;
        let mut ours = Volume::new(given.kind.into(), given.position, given.size);
        ours.facing = if given.facing == [0.0; 3] {
            ours.facing
        } else {
            given.facing
        };
        give(
            world
                .add_volume(&ours, Some(seconds).filter(|&seconds| seconds != 0.0))?
                .into(),
        );
        Ok(())
    })
}

/// Removes a volume. One of the level's comes back with a reload, a swap, or a load after a patch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_remove_volume(
    world: *mut pop_world,
    id: pop_volume_id,
) -> pop_status {
    change(world, |world| Ok(world.remove_volume(id.into())?))
}

/// `id` gets the volume of the level's marker with this key, or zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_find_volume(
    world: *const pop_world,
    key: *const std::ffi::c_char,
    id: *mut pop_volume_id,
) -> pop_status {
    read(world, |world| {
        out(id, "id")?.write(
            world
                .find_volume(text(key, "key")?)
                .unwrap_or_default()
                .into(),
        );
        Ok(())
    })
}

/// `count` gets the number of volumes, and `ids` up to `capacity` of them. It may be null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_volumes(
    world: *const pop_world,
    ids: *mut pop_volume_id,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(ids, capacity, count).map(|list| list(world.volumes().map(|(id, _)| id.into())))
    })
}

/// Reads a volume.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_volume(
    world: *const pop_world,
    id: pop_volume_id,
    volume: *mut pop_volume,
) -> pop_status {
    read(world, |world| {
        let found = world.volumes().find(|(other, _)| u64::from(*other) == id);
        let (
            _,
            Volume {
                kind,
                position,
                facing,
                size,
                ..
            },
        ) = found
            .ok_or_else(|| Failure::invalid("id", "the volume was removed, or has run out"))?;
        sized_out(volume).map(|give| {
            give(pop_volume {
                struct_size: 0,
                kind: kind.into(),
                position,
                facing,
                size,
            })
        })
    })
}

/// A level of alert that a script holds an NPC at. It is taken up at once, and does not decay.
#[repr(u32)]
pub enum pop_script {
    /// There is none.
    POP_SCRIPT_NONE = 0,
    /// It searches its zone.
    POP_SCRIPT_SEARCH = 1,
    /// It is in combat, and with no target takes cover against a direction.
    POP_SCRIPT_HOLD = 2,
}
same_values!(pop_script, Script: POP_SCRIPT_NONE = None, POP_SCRIPT_SEARCH = Search, POP_SCRIPT_HOLD = Hold);

/// Where a script posts an NPC. The default is nowhere.
#[repr(C)]
pub struct pop_post {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// A `pop_script`.
    pub script: u32,
    /// The hard zone that binds it even from outside, or the volume that it searches; or zero.
    pub zone: pop_volume_id,
    /// The direction that it holds cover against.
    pub facing: [f32; 3],
}
growing!(pop_post, facing: [f32; 3]);

/// Gives an object of any presence a post, in place of its last. It holds whenever the object is real. This may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_post(
    world: *mut pop_world,
    object: pop_object_id,
    post: *const pop_post,
) -> pop_status {
    change(world, |world| {
        let given = read_sized(post)?;
        let mut ours = Post::default();
        let script = Script::ALL.get(given.script as usize);
        ours.script =
            *script.ok_or_else(|| Failure::invalid("pop_post.script", "it is not a pop_script"))?;
        ours.zone = given.zone.into();
        ours.facing = given.facing;
        Ok(world.post(object.into(), &ours)?)
    })
}

/// Adds to the threat that `other` is to a real NPC. That decays. The NPC learns where `other` is, and is in combat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_add_threat(
    world: *mut pop_world,
    object: pop_object_id,
    other: pop_object_id,
    amount: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.add_threat(object.into(), other.into(), amount)?)
    })
}

/// The same, but all of that threat is fixed at `threat` and `other` is not forgotten, until this is called with `fixed`
/// false or either is no longer real.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_fix_threat(
    world: *mut pop_world,
    object: pop_object_id,
    other: pop_object_id,
    fixed: pop_bool,
    threat: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.fix_threat(object.into(), other.into(), (fixed != 0).then_some(threat))?)
    })
}
