//! Recording and replay.

use std::ffi::c_void;

use populace::Replay;

use crate::ffi::pointer::{
    borrow, bytes, handle, optional_out, out, pop_array, pop_bool, sized_out,
};
use crate::ffi::status::{Failure, guard, pop_status};
use crate::frame::output::pop_output;
use crate::host::{pop_host, read_host};
use crate::world::{State, change, hold, locked, pop_world};

/// Begins a recording, from which `populace replay` can repeat all that happens from now on, without your game. Any
/// earlier one ends. After every `check_every` frames it notes a hash of each table, by which a replay finds where it
/// parts. With 1, that is the very frame, at a cost of several frames' time. With 0, nothing is checked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_start_recording(
    world: *mut pop_world,
    check_every: u32,
) -> pop_status {
    change(world, |world| {
        world.start_recording(check_every);
        Ok(())
    })
}

/// Gives the bytes that have been recorded since the last call, each as a row.
/// They last until the next, or until another recording
/// starts. Put end to end they are the recording, and one that is cut short replays up to the cut. Take them in each
/// frame, and recording allocates nothing. This works after a panic too, unless that was in a step that was started
/// apart, and the recording then ends with the input that led to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_take_recording(
    world: *mut pop_world,
    recorded: *mut pop_array,
) -> pop_status {
    guard(|| {
        let recorded = out(recorded, "recorded")?;
        let mut inner = locked(borrow(world, "world")?.inner.try_write())?;
        recorded.write(pop_array::of(inner.state.world_mut()?.take_recording()));
        Ok(())
    })
}

/// Ends the recording. What is left of it can still be taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_stop_recording(world: *mut pop_world) -> pop_status {
    change(world, |world| {
        world.stop_recording();
        Ok(())
    })
}

/// Makes the world as it was when a recording began, in the space of that recording. It can be read, saved and
/// destroyed as any other, but only `pop_replay_step` changes it. `host` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_replay_open(
    recording: *const c_void,
    length: usize,
    host: *const pop_host,
    world: *mut *mut pop_world,
) -> pop_status {
    guard(|| {
        let world = out(world, "world")?;
        let recording = bytes(recording, length, "recording")?.to_vec();
        let replay = Replay::open(recording, &read_host(host)?)?;
        world.write(handle(pop_world::new(State::Replaying(Box::new(replay)))));
        Ok(())
    })
}

/// Repeats the next frame of a recording. `stepped` gets whether there was one. `share`, which may be null, gets how
/// much of the recording has been played; at the end that is 1, unless it was cut short. With `POP_ERROR_DIVERGED` the
/// frame has run, and the message names the first table that differs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_replay_step(
    world: *mut pop_world,
    stepped: *mut pop_bool,
    share: *mut f64,
    output: *mut pop_output,
) -> pop_status {
    hold(world, |inner| {
        let stepped = out(stepped, "stepped")?;
        let share = optional_out(share, "share")?;
        let output = sized_out(output)?;
        let replay = replay_of(&mut inner.state)?;
        stepped.write(replay.step()?.into());
        share(replay.progress());
        inner.output().map(output)
    })
}

/// `exact` gets whether this release made the recording. Any other gives the world the same input, checks no hash, and
/// passes over each call that is refused, so the run may go another way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_replay_is_exact(
    world: *mut pop_world,
    exact: *mut pop_bool,
) -> pop_status {
    hold(world, |inner| {
        out(exact, "exact")?.write(replay_of(&mut inner.state)?.is_exact().into());
        Ok(())
    })
}

fn replay_of(state: &mut State) -> Result<&mut Replay, Failure> {
    match state {
        State::Replaying(replay) => Ok(replay),
        _ => Err(Failure::invalid("world", "it is not a replay")),
    }
}
