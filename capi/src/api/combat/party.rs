//! What a player can do with a party.

use populace::{Preference, Targeting};

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::ffi::pointer::{out, pop_bool};
use crate::ffi::status::{Failure, pop_status};
use crate::world::{change, pop_world, read};

/// What the player wants of an option that an NPC has.
#[repr(u32)]
pub enum pop_preference {
    /// It is chosen by its score.
    POP_PREFERENCE_ENABLED = 0,
    /// It is used only when that is ordered.
    POP_PREFERENCE_DISABLED = 1,
    /// It scores more, and may have a looser condition.
    POP_PREFERENCE_PREFERRED = 2,
}

/// Which of its party's foes a member goes for.
#[repr(u32)]
pub enum pop_targeting {
    /// The target of some character.
    POP_TARGETING_FOLLOW = 0,
    /// The nearest of those who target some character.
    POP_TARGETING_DEFEND = 1,
}

/// Says that a player controls an object that has a body, so that the members of its group follow it. It is suspended, but the
/// action that it plays is not cancelled, and needs no outcome. Its direct orders fail, and its standing order waits. This may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_hand_to_player(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.hand_to_player(object.into())?))
}

/// Hands it back. It decides in the next frame, or once the `busy_seconds` are over that are left of what the player had it do.
/// If it is off the navmesh it is teleported to the nearest point on that. An order to hold a point now holds where it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_hand_to_ai(
    world: *mut pop_world,
    object: pop_object_id,
    busy_seconds: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.hand_to_ai(object.into(), busy_seconds)?)
    })
}

/// Sets a member's `pop_targeting`, which is about `other`. Zero stands for the nearest that a player controls. This may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_targeting(
    world: *mut pop_world,
    object: pop_object_id,
    targeting: u32,
    other: pop_object_id,
) -> pop_status {
    change(world, |world| {
        let ours = [Targeting::Follow, Targeting::Defend]
            .get(targeting as usize)
            .map(|kind| kind(other.into()));
        Ok(world.set_targeting(
            object.into(),
            ours.ok_or_else(|| Failure::invalid("targeting", "expected a `pop_targeting`"))?,
        )?)
    })
}

/// Sets the `pop_preference` of an option, for an object of any presence. This may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_preference(
    world: *mut pop_world,
    object: pop_object_id,
    option: pop_name,
    preference: u32,
) -> pop_status {
    change(world, |world| {
        let ours = Preference::ALL
            .get(preference as usize)
            .ok_or_else(|| Failure::invalid("preference", "expected a `pop_preference`"))?;
        Ok(world.set_preference(object.into(), option.into(), *ours)?)
    })
}

/// `preference` gets what that is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_preference(
    world: *const pop_world,
    object: pop_object_id,
    option: pop_name,
    preference: *mut u32,
) -> pop_status {
    read(world, |world| {
        out(preference, "preference")?
            .write(world.preference(object.into(), option.into())? as u32);
        Ok(())
    })
}

/// Has a real object pay for an option that a player uses, and starts its cooldown, so that both hold through a change of control.
/// `used` gets false, and neither is done, if it lacks the option, cannot pay or must wait. A shared cooldown binds only the AI.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_use_option(
    world: *mut pop_world,
    object: pop_object_id,
    option: pop_name,
    used: *mut pop_bool,
) -> pop_status {
    change(world, |world| {
        out(used, "used")?.write(world.use_option(object.into(), option.into())?.into());
        Ok(())
    })
}

/// `seconds` gets the time until that cooldown is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_cooldown(
    world: *const pop_world,
    object: pop_object_id,
    option: pop_name,
    seconds: *mut f32,
) -> pop_status {
    read(world, |world| {
        out(seconds, "seconds")?.write(world.cooldown(object.into(), option.into())?);
        Ok(())
    })
}
