//! `pop_world`: making one, and guarding it.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{OnceLock, RwLock, TryLockError, TryLockResult};

use populace::{Replay, Stepping, World};

use crate::content::pop_content;
use crate::ffi::pointer::{borrow, destroy, handle, optional_out, out, pop_bytes, text};
use crate::ffi::status::pop_status::*;
use crate::ffi::status::{Failure, guard, pop_status};
use crate::frame::input::Gathered;
use crate::frame::output::pop_bad_row;
use crate::host::settings::{pop_settings, read_settings};
use crate::host::{pop_host, read_host};
use crate::level::{pop_level, pop_new_static, read_static};
use crate::persist::save::Report;

/// One running world. A process can hold any number.
pub struct pop_world {
    pub(crate) inner: RwLock<Inner>,
    /// The message of the panic after which it does nothing more.
    fault: OnceLock<String>,
}

pub(crate) struct Inner {
    pub(crate) state: State,
    pub(crate) input: Gathered,
    pub(crate) bad_rows: Vec<pop_bad_row>,
    pub(crate) report: Report,
}

#[expect(
    clippy::large_enum_variant,
    reason = "a box would be an allocation in each frame"
)]
pub(crate) enum State {
    Resting(World),
    Stepping(Stepping),
    Replaying(Box<Replay>),
    /// A panic took the world with it.
    Gone,
}

impl State {
    fn refusal(&self) -> Failure {
        match self {
            Self::Replaying(_) => Failure::invalid(
                "world",
                "it is a replay, which only pop_replay_step changes",
            ),
            Self::Gone => Failure(POP_ERROR_PANIC, "the world was lost in a panic".into()),
            _ => Failure(
                POP_ERROR_BUSY,
                "a step has been started: call pop_world_finish_step first".into(),
            ),
        }
    }

    pub(crate) fn world(&self) -> Result<&World, Failure> {
        match self {
            Self::Resting(world) => Ok(world),
            Self::Replaying(replay) => Ok(replay.world()),
            other => Err(other.refusal()),
        }
    }

    pub(crate) fn world_mut(&mut self) -> Result<&mut World, Failure> {
        match self {
            Self::Resting(world) => Ok(world),
            other => Err(other.refusal()),
        }
    }
}

pub(crate) fn locked<T>(lock: TryLockResult<T>) -> Result<T, Failure> {
    match lock {
        Ok(inner) => Ok(inner),
        Err(TryLockError::Poisoned(inner)) => Ok(inner.into_inner()),
        Err(TryLockError::WouldBlock) => Err(Failure(
            POP_ERROR_BUSY,
            "another thread is using the world".into(),
        )),
    }
}

impl pop_world {
    pub(crate) fn new(state: State) -> Self {
        let inner = Inner {
            state,
            input: Gathered::new(),
            bad_rows: Vec::with_capacity(64),
            report: Report::default(),
        };
        Self {
            inner: RwLock::new(inner),
            fault: OnceLock::new(),
        }
    }

    /// Does the `work` of a call on `world`, unless that has panicked. If the work does, so has the world.
    pub(crate) unsafe fn enter(
        world: *const Self,
        work: impl FnOnce(&RwLock<Inner>) -> Result<(), Failure>,
    ) -> pop_status {
        guard(|| {
            let Self { inner, fault } = borrow(world, "world")?;
            let message = match fault.get() {
                Some(message) => message,
                None => match catch_unwind(AssertUnwindSafe(|| work(inner))) {
                    Ok(result) => return result,
                    Err(panic) => fault.get_or_init(|| Failure::of_panic(&*panic).1),
                },
            };
            Err(Failure(POP_ERROR_PANIC, message.clone()))
        })
    }
}

/// A call that reads a world.
pub(crate) unsafe fn read(
    world: *const pop_world,
    work: impl FnOnce(&World) -> Result<(), Failure>,
) -> pop_status {
    pop_world::enter(world, |inner| {
        work(locked(inner.try_read())?.state.world()?)
    })
}

/// A call that needs a world alone, in whatever state.
pub(crate) unsafe fn hold(
    world: *mut pop_world,
    work: impl FnOnce(&mut Inner) -> Result<(), Failure>,
) -> pop_status {
    pop_world::enter(world, |inner| work(&mut *locked(inner.try_write())?))
}

/// A call that changes a world between frames.
pub(crate) unsafe fn change(
    world: *mut pop_world,
    work: impl FnOnce(&mut World) -> Result<(), Failure>,
) -> pop_status {
    hold(world, |inner| work(inner.state.world_mut()?))
}

/// Makes a world with no dynamic objects yet, and reserves the memory of its frames. `host` and `settings` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_create(
    host: *const pop_host,
    level: *const pop_level,
    content: *const pop_content,
    settings: *const pop_settings,
    world: *mut *mut pop_world,
) -> pop_status {
    guard(|| {
        let world = out(world, "world")?;
        let level = &borrow(level, "level")?.0;
        let content = &borrow(content, "content")?.content;
        let made = World::new(&read_host(host)?, level, content, &read_settings(settings)?)?;
        world.write(handle(pop_world::new(State::Resting(made))));
        Ok(())
    })
}

/// Destroys `world`, unless it is null. If a step is running, this waits for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_destroy(world: *mut pop_world) -> pop_status {
    match guard(|| {
        world
            .as_ref()
            .map_or(Ok(()), |world| locked(world.inner.try_write()).map(drop))
    }) {
        POP_OK => destroy(world),
        refusal => refusal,
    }
}

/// Panics on purpose, so that you can try what your game does about `POP_ERROR_PANIC`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_simulate_panic(world: *mut pop_world) -> pop_status {
    hold(world, |_| panic!("the host asked for this"))
}

/// A new handle to the content of `world`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_content(
    world: *const pop_world,
    content: *mut *mut pop_content,
) -> pop_status {
    read(world, |world| {
        out(content, "content")
            .map(|content| _ = content.write(handle(pop_content::new(world.content().clone()))))
    })
}

/// A hash of all state that later frames depend on. It reads every table, so it costs more than a frame does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_hash(world: *const pop_world, hash: *mut u64) -> pop_status {
    read(world, |world| {
        out(hash, "hash").map(|hash| _ = hash.write(world.hash()))
    })
}

/// Checks all that must hold between two frames: each claim, ticket and command has a live owner, parents and groups are
/// whole, caps hold, and every number is finite. No call should be able to make it give `POP_ERROR_UNSOUND`, so that is
/// a fault of Populace's own, or of something that has written over its memory. It reads every table and allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_validate(world: *const pop_world) -> pop_status {
    read(world, |world| Ok(world.validate()?))
}

/// Adds a static object to this world alone. It is saved with the world. `place`, which may be null, gets its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_static(
    world: *mut pop_world,
    object: *const pop_new_static,
    place: *mut u32,
) -> pop_status {
    change(world, |world| {
        optional_out(place, "place")?(world.add_static(&read_static(object)?)?);
        Ok(())
    })
}

/// The key of the static object with the number `place`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_static_key(
    world: *const pop_world,
    place: u32,
    key: *mut pop_bytes,
) -> pop_status {
    read(world, |world| {
        let found = world
            .static_key(place)
            .ok_or_else(|| Failure::invalid("place", "no static object has that number"))?;
        out(key, "key").map(|key| _ = key.write(pop_bytes::of(found)))
    })
}

/// The number of the static object with `key`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_find_static(
    world: *const pop_world,
    key: *const c_char,
    place: *mut u32,
) -> pop_status {
    read(world, |world| {
        let found = world
            .find_static(text(key, "key")?)
            .ok_or_else(|| Failure::invalid("key", "no static object has it"))?;
        out(place, "place").map(|place| _ = place.write(found))
    })
}
