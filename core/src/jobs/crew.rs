//! The threads other than the caller's, and calling them to work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::hosted::{Executor, Helper};
use super::shared::{BackgroundTask, Shared};

/// The threads other than the caller's: our own, or the host's.
pub struct Crew {
    pub(super) shared: Arc<Shared>,
    pub(super) executor: Option<Arc<dyn Executor>>,
    /// With an executor, one for each thread. The first stands in for the caller, on background tasks.
    pub(super) helpers: Vec<Arc<Helper>>,
}

/// Our own workers do not sleep while this lives.
#[must_use]
pub struct Awake(Arc<Shared>);

impl Drop for Awake {
    fn drop(&mut self) {
        self.0.set_busy(false);
    }
}

impl Crew {
    /// Calls for `count` more threads, because there is work for them.
    pub(super) fn call(&self, count: usize) {
        let Some(executor) = &self.executor else {
            return self.shared.wake();
        };
        let mut lacking = count;
        for helper in &self.helpers[1..] {
            if lacking == 0 {
                break;
            }
            lacking -= usize::from(helper.summon(&**executor));
        }
    }

    /// Wakes our own workers ahead of a run of batches, since waking takes longer than a small batch does. The host's
    /// threads are never held: it may run a helper on the very thread that would end the wait.
    pub fn keep_awake(&self) -> Awake {
        self.shared.set_busy(true);
        self.shared.wake();
        Awake(Arc::clone(&self.shared))
    }

    /// Offers `task` to another thread, if there is one. The caller must run it too, when it wants the result.
    pub fn send(&self, task: Arc<dyn BackgroundTask>) {
        self.shared.background.force_push(task);
        match &self.executor {
            // If the executor panics, the caller runs the background task all the same.
            Some(executor) => {
                _ = catch_unwind(AssertUnwindSafe(|| self.helpers[0].summon(&**executor)));
            }
            None => self.shared.wake(),
        }
    }
}
