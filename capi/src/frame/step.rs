//! Running a frame.

use populace::{BadRow, Fault, InputArray};

use crate::ffi::pointer::{out, pop_array, pop_bool, sized_out};
use crate::ffi::status::{Failure, pop_status};
use crate::frame::input::pop_input;
use crate::frame::output::{pop_bad_row, pop_output};
use crate::world::{Inner, State, hold, locked, pop_world};

impl Inner {
    /// Ends a step that was started. It is never inlined, so that no copy of the world lies on the stack during the frame.
    #[inline(never)]
    fn take_world_back(&mut self) -> Result<(), Failure> {
        let State::Stepping(stepping) = std::mem::replace(&mut self.state, State::Gone) else {
            unreachable!("the caller has seen that a step was started");
        };
        let (world, result) = stepping.finish();
        self.state = State::Resting(world);
        Ok(result?)
    }

    /// The output of the frame that has just run.
    pub(crate) fn output(&mut self) -> Result<pop_output, Failure> {
        let output = self.state.world()?.output();
        self.bad_rows.clear();
        self.bad_rows.extend(output.bad_rows.iter().map(
            |&BadRow {
                 array,
                 index,
                 fault,
                 ..
             }| {
                let is_unknown = array == InputArray::Outcomes
                    && self.input.unknown_kinds.get(index) == Some(&true);
                let fault = if is_unknown { Fault::OutOfRange } else { fault };
                pop_bad_row {
                    array: array as u32,
                    fault: fault as u32,
                    index,
                    message: fault.text().as_ptr(),
                }
            },
        ));
        Ok(pop_output {
            struct_size: 0,
            commands: pop_array::of(output.commands),
            intents: pop_array::of(output.intents),
            bulk: pop_array::of(output.bulk),
            rays: pop_array::of(output.rays),
            events: pop_array::of(output.events),
            bad_rows: pop_array::of(&self.bad_rows),
            path_questions: pop_array::of(output.path_questions),
            tiles: pop_array::of(output.tiles),
            details: pop_array::of(output.details),
            sightings: pop_array::of(output.sightings),
        })
    }
}

/// Runs one frame. After the first few it allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_step(
    world: *mut pop_world,
    input: *const pop_input,
    output: *mut pop_output,
) -> pop_status {
    hold(world, |inner| {
        let output = sized_out(output)?;
        inner.state.world_mut()?.step(&inner.input.gather(input)?)?;
        inner.output().map(output)
    })
}

/// Takes in `input` at once, and leaves the rest of the frame to a worker thread or to your job system. With neither,
/// it runs in `pop_world_finish_step`. Until that call, the world takes no other but `pop_world_step_is_done` and
/// `pop_world_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_start_step(
    world: *mut pop_world,
    input: *const pop_input,
) -> pop_status {
    hold(world, |inner| {
        inner.state.world_mut()?;
        let input = inner.input.gather(input)?;
        input.check()?;
        if let State::Resting(world) = std::mem::replace(&mut inner.state, State::Gone) {
            inner.state = State::Stepping(world.start_step(&input));
        }
        Ok(())
    })
}

fn not_started() -> Failure {
    Failure::invalid("world", "no step has been started")
}

/// Whether the step that was started has ended, so that `pop_world_finish_step` will return at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_step_is_done(
    world: *const pop_world,
    done: *mut pop_bool,
) -> pop_status {
    pop_world::enter(world, |inner| match &locked(inner.try_read())?.state {
        State::Stepping(stepping) => {
            out(done, "done").map(|done| _ = done.write(stepping.is_done().into()))
        }
        _ => Err(not_started()),
    })
}

/// Waits for the step that was started, or runs it here if nobody has begun to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_finish_step(
    world: *mut pop_world,
    output: *mut pop_output,
) -> pop_status {
    hold(world, |inner| {
        let output = sized_out(output)?;
        let State::Stepping(stepping) = &inner.state else {
            return Err(not_started());
        };
        stepping.wait();
        inner.take_world_back()?;
        inner.output().map(output)
    })
}
