//! What the host can do to one dynamic object, and read of it.

use std::ffi::c_char;

use populace::{Error, NewObject, ObjectState, Presence};

use crate::content::{pop_condition, pop_name};
use crate::ffi::pointer::{
    borrow, growing, list_out, optional_out, out, pop_bool, pop_bytes, read_sized, sized_out, text,
    vector,
};
use crate::ffi::status::{Failure, pop_status};
use crate::frame::output::same_values;
use crate::world::{change, pop_world, read};

/// Names a dynamic object. Zero is none. It goes stale when the object is removed, and is the same after a load.
pub type pop_object_id = u64;

/// A dynamic object to create. For a player, set `own_body` and `suspended`.
#[repr(C)]
pub struct pop_new_object {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Whether Populace adopts a body that you have already. The object is then real from the next frame, with no
    /// command to spawn it. It is released like any other when no viewer is near, unless it is kept real.
    pub own_body: pop_bool,
    /// Whether it starts suspended.
    pub suspended: pop_bool,
    /// Whether it starts kept real.
    pub kept_real: pop_bool,
    /// Its type, by its name in content.
    pub type_name: *const c_char,
    /// 64 bits of your own, such as an entity. Every row of output about the object has them.
    pub user_data: u64,
    /// Where its feet are. The straight line from here to the nearest node must be clear.
    pub position: [f32; 3],
    /// Which way it faces. Zero stands for along X.
    pub facing: [f32; 3],
}
growing!(pop_new_object, facing: [f32; 3]);

/// Adds a dynamic object. `object`, which may be null, gets its id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_create(
    world: *mut pop_world,
    description: *const pop_new_object,
    object: *mut pop_object_id,
) -> pop_status {
    change(world, |world| {
        let given = read_sized(description)?;
        let mut new = NewObject::new(
            text(given.type_name, "pop_new_object.type_name")?,
            given.position,
        );
        [new.own_body, new.suspended, new.kept_real] =
            [given.own_body, given.suspended, given.kept_real].map(|flag| flag != 0);
        new.user_data = given.user_data;
        new.facing = if given.facing == [0.0; 3] {
            new.facing
        } else {
            given.facing
        };
        optional_out(object, "object")?(world.create(&new)?.into());
        Ok(())
    })
}

/// Removes an object, and frees all that it holds. If it has a body, the next frame has the command to release that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_remove(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.remove(object.into())?))
}

/// Puts an object of any presence somewhere else, with all that it is on or carries. It goes on from there with what it
/// was doing. If the root has a body, the next frame has the command to move that, and takes no pose for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_teleport(
    world: *mut pop_world,
    object: pop_object_id,
    position: *const f32,
    facing: *const f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.teleport(
            object.into(),
            vector(position, "position")?,
            vector(facing, "facing")?,
        )?)
    })
}

/// Makes an object real however far it is from any viewer, or lets it go again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_keep_real(
    world: *mut pop_world,
    object: pop_object_id,
    keep: pop_bool,
) -> pop_status {
    change(
        world,
        |world| Ok(world.keep_real(object.into(), keep != 0)?),
    )
}

/// Takes charge of an object, for a cutscene, a dialogue or a ragdoll. Its tasks end, its actions are cancelled and it
/// gives back all that it holds. It gets no intents, its poses are still taken, and others still see it. If it has a
/// body now, it keeps that until it is handed back, and for that takes a place as one that is kept real does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_suspend(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.suspend(object.into())?))
}

/// Hands a suspended object back. It decides afresh, from wherever its last pose left it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_resume(
    world: *mut pop_world,
    object: pop_object_id,
) -> pop_status {
    change(world, |world| Ok(world.resume(object.into())?))
}

/// Replaces the 64 bits of your own that an object carries. They are saved and hashed with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_user_data(
    world: *mut pop_world,
    object: pop_object_id,
    user_data: u64,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_user_data(object.into(), user_data)?)
    })
}

/// Writes "health", "level", "unseen", "inventory.ITEM", or a fact or a motive that content declares: 1 for true, and for a word
/// its place among the `values`. For a fact of the world, `object` is not read.
/// `pop_input` does the same for many at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_fact(
    world: *mut pop_world,
    object: pop_object_id,
    fact: pop_name,
    value: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_fact(object.into(), fact.into(), value)?)
    })
}

/// Reads a fact. One that you can write is there in any presence, and any other only for a real NPC.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_fact(
    world: *const pop_world,
    object: pop_object_id,
    fact: pop_name,
    value: *mut f32,
) -> pop_status {
    read(world, |world| {
        out(value, "value")?.write(world.fact(object.into(), fact.into())?);
        Ok(())
    })
}

/// Whether `condition` holds for an object of which `pop_object_fact` can read all of its facts. Compile it again after a reload.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_holds(
    world: *const pop_world,
    object: pop_object_id,
    condition: *const pop_condition,
    holds: *mut pop_bool,
) -> pop_status {
    read(world, |world| {
        world
            .object(object.into())
            .ok_or(Error::Stale(object.into()))?;
        let answer = world.holds(object.into(), &borrow(condition, "condition")?.0);
        let answer = answer.ok_or_else(|| {
            Failure::invalid(
                "object",
                "it is not a real NPC with the content of the condition",
            )
        })?;
        out(holds, "holds").map(|holds| _ = holds.write(answer.into()))
    })
}

/// How much of an object exists.
#[repr(u32)]
pub enum pop_presence {
    /// Only Populace knows of it.
    POP_PRESENCE_VIRTUAL = 0,
    /// Populace moves it, and you draw it from afar.
    POP_PRESENCE_BULK = 1,
    /// You have a body for it.
    POP_PRESENCE_REAL = 2,
}

/// What an object of any presence is doing, for an icon on a map or a cheap animation.
#[repr(u32)]
pub enum pop_object_state {
    /// It has nothing in hand, or waits.
    POP_STATE_IDLE = 0,
    /// It is on its way.
    POP_STATE_TRAVELLING = 1,
    /// It is meeting a need, or its tree has it do something else.
    POP_STATE_BUSY = 2,
    /// It has had a fright.
    POP_STATE_FLEEING = 3,
    /// It is real, and has a target.
    POP_STATE_FIGHTING = 4,
    /// It is a passenger, or a mount that is ridden.
    POP_STATE_CARRIED = 5,
    /// It hibernates.
    POP_STATE_HIBERNATING = 6,
    /// You have taken charge of it.
    POP_STATE_SUSPENDED = 7,
    /// Its health is zero.
    POP_STATE_DEAD = 8,
}
same_values!(pop_object_state, ObjectState:
    POP_STATE_IDLE = Idle, POP_STATE_TRAVELLING = Travelling, POP_STATE_BUSY = Busy,
    POP_STATE_FLEEING = Fleeing, POP_STATE_FIGHTING = Fighting, POP_STATE_CARRIED = Carried,
    POP_STATE_HIBERNATING = Hibernating, POP_STATE_SUSPENDED = Suspended, POP_STATE_DEAD = Dead);
const _: () = assert!(ObjectState::ALL.len() == 9);

/// A dynamic object, as of now.
#[repr(C)]
pub struct pop_object {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Its type.
    pub type_name: pop_name,
    /// Your own 64 bits.
    pub user_data: u64,
    /// How much of it exists.
    pub presence: pop_presence,
    /// Where it is now, even if it is virtual.
    pub position: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// Its health.
    pub health: f32,
    /// Its innermost task, which may be an action, or else the need that it has in hand.
    pub doing: pop_name,
    /// Whether `doing` is a need that it has yet to reach.
    pub on_its_way: pop_bool,
    /// Whether you have taken charge of it.
    pub suspended: pop_bool,
    /// Whether you keep it real.
    pub kept_real: pop_bool,
    /// Whether its body is one that you brought, and never spawned. After a load, you make such a body again yourself.
    pub own_body: pop_bool,
    /// Whether it is under way, and not waiting for a route or at a gate.
    pub moving: pop_bool,
    /// The profile in which it travels.
    pub profile: pop_name,
    /// The leader of its group, or zero.
    pub leader: pop_object_id,
    /// Whom it fights, if it is real; or zero.
    pub target: pop_object_id,
    /// The object that its need is after, or zero.
    pub need_target: pop_object_id,
    /// What it is on, or zero.
    pub parent: pop_object_id,
    /// The quest that holds it, or zero.
    pub quest: u64,
    /// Its faction, or zero.
    pub faction: pop_name,
    /// Its level.
    pub level: u32,
    /// A `pop_object_state`.
    pub state: u32,
    /// The static object at which it has a slot for its need, or `POP_NO_PLACE`.
    pub place: u32,
    /// A `pop_detail`. That of one that is not real is low.
    pub detail: u32,
    /// Whether it is real or bulk, and in the view of a viewer.
    pub visible: pop_bool,
    /// The kind of the order that it has in hand, or zero.
    pub order: pop_name,
    /// The same for its objective.
    pub objective: pop_name,
}
growing!(pop_object, objective: pop_name);

/// Reads an object of any presence.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_get(
    world: *const pop_world,
    object: pop_object_id,
    result: *mut pop_object,
) -> pop_status {
    read(world, |world| {
        let ours = world
            .object(object.into())
            .ok_or(Error::Stale(object.into()))?;
        sized_out(result)?(pop_object {
            struct_size: 0,
            type_name: ours.type_name.into(),
            user_data: ours.user_data,
            presence: match ours.presence {
                Presence::Real => pop_presence::POP_PRESENCE_REAL,
                Presence::Bulk => pop_presence::POP_PRESENCE_BULK,
                _ => pop_presence::POP_PRESENCE_VIRTUAL,
            },
            position: ours.position,
            facing: ours.facing,
            health: ours.health,
            doing: ours.doing.into(),
            on_its_way: ours.on_its_way.into(),
            suspended: ours.suspended.into(),
            kept_real: ours.kept_real.into(),
            own_body: ours.own_body.into(),
            moving: ours.moving.into(),
            profile: ours.profile.into(),
            leader: ours.leader.into(),
            target: ours.target.into(),
            need_target: ours.need_target.into(),
            parent: ours.parent.into(),
            quest: ours.quest,
            faction: ours.faction.into(),
            level: ours.level,
            state: ours.state as u32,
            place: ours.place,
            detail: ours.detail as u32,
            visible: ours.visible.into(),
            order: ours.order.into(),
            objective: ours.objective.into(),
        });
        Ok(())
    })
}

/// What an object is doing and why, as text for a person. Positions in it are in metres with Y up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_explain(
    world: *const pop_world,
    object: pop_object_id,
    explanation: *mut pop_bytes,
) -> pop_status {
    read(world, |world| {
        let text = world
            .explain(object.into())
            .ok_or(Error::Stale(object.into()))?;
        out(explanation, "explanation")
            .map(|explanation| _ = explanation.write(pop_bytes::of(text)))
    })
}

/// `count` gets the number of dynamic objects. `objects` gets up to `capacity` of them, and may be null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_objects(
    world: *const pop_world,
    objects: *mut pop_object_id,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(objects, capacity, count).map(|list| list(world.objects().map(u64::from)))
    })
}
