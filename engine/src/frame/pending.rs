//! A frame that runs on another thread while the host does something else.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use populace_core::{BackgroundTask, FloatMode};

use super::input;
use crate::{Error, Input, World};

/// Holds a world while its frame is under way.
#[derive(Default)]
pub(crate) struct PendingStep {
    /// Whoever locks this first runs the frame.
    parked: Mutex<Option<Parked>>,
    /// Whether a thread has set out to do so. Others then keep away from the lock: the host may run a helper on the very thread
    /// that holds it.
    is_claimed: AtomicBool,
}

struct Parked {
    world: World,
    /// How the frame ended, once it has.
    result: Option<Ending>,
}

/// A frame ends with its result, or with a panic.
type Ending = std::thread::Result<Result<(), Error>>;

impl PendingStep {
    fn lock(&self) -> MutexGuard<'_, Option<Parked>> {
        self.parked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs the frame, or waits for the thread that does.
    fn finish(&self) {
        self.is_claimed.store(true, Ordering::Relaxed);
        if let Some(Parked {
            world,
            result: result @ None,
        }) = &mut *self.lock()
        {
            *result = Some(catch_unwind(AssertUnwindSafe(|| {
                let profile = world.jobs.profile.clone();
                let _zone = profile.zone(c"World::step");
                let awake = world.wake_workers();
                world.run_phases(&profile, awake);
                Ok(())
            })));
        }
    }
}

impl BackgroundTask for PendingStep {
    fn run(&self) {
        if !self.is_claimed.swap(true, Ordering::Relaxed) {
            self.finish();
        }
    }
}

/// A world whose frame is under way. Dropping this waits for the frame, if that has begun, and drops the world.
#[must_use = "it holds the world"]
pub struct Stepping(Arc<PendingStep>);

impl World {
    /// Takes in `input` at once, and leaves the rest of the frame to a worker thread or to the host's job system.
    /// With neither, the frame runs in [`Stepping::finish`]. The result is that of [`Self::step`].
    pub fn start_step(mut self, input: &Input<'_>) -> Stepping {
        let _mode = FloatMode::enter();
        let crew = Arc::clone(self.jobs.crew());
        let profile = self.jobs.profile.clone();
        let result = input::run(&mut self, input, &profile)
            .err()
            .map(|error| Ok(Err(error)));
        let pending = self.park(result);
        crew.send(Arc::<PendingStep>::clone(&pending));
        Stepping(pending)
    }

    /// Moves the world into its [`PendingStep`]. It is never inlined, so that no copy of the world lies on the stack during the frame.
    #[inline(never)]
    fn park(self, result: Option<Ending>) -> Arc<PendingStep> {
        let pending = Arc::clone(&self.pending);
        *pending.lock() = Some(Parked {
            world: self,
            result,
        });
        pending.is_claimed.store(false, Ordering::Relaxed);
        pending
    }
}

impl Stepping {
    /// Whether the frame has ended, so that [`Self::finish`] will return at once.
    pub fn is_done(&self) -> bool {
        match self.0.parked.try_lock() {
            Ok(parked) => parked
                .as_ref()
                .is_some_and(|parked| parked.result.is_some()),
            Err(error) => matches!(error, TryLockError::Poisoned(_)),
        }
    }

    /// The first half of [`Self::finish`], after which that returns at once.
    #[doc(hidden)]
    pub fn wait(&self) {
        let _mode = FloatMode::enter();
        self.0.finish();
    }

    /// Waits for the frame, or runs it here if nobody has begun to. Gives the world back, with its
    /// [output](World::output), and the error if the input was refused.
    pub fn finish(self) -> (World, Result<(), Error>) {
        let _mode = FloatMode::enter();
        self.wait();
        self.take_world()
    }

    /// It is never inlined, so that no copy of the world lies on the stack during the frame.
    #[inline(never)]
    fn take_world(&self) -> (World, Result<(), Error>) {
        let parked = self.0.lock().take();
        match parked {
            Some(Parked {
                world,
                result: Some(Ok(result)),
            }) => (world, result),
            Some(Parked {
                result: Some(Err(panic)),
                ..
            }) => resume_unwind(panic),
            _ => unreachable!("the frame has run, and only this takes the world"),
        }
    }
}

impl Drop for Stepping {
    /// The world holds the pending step that holds it.
    fn drop(&mut self) {
        let parked = self.0.lock().take();
        drop(parked);
    }
}
