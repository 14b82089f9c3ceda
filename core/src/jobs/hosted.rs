//! Running on the host's job system.
//!
//! The host is never given a job or a branch. It is given helpers, each of which takes those until none
//! is left. So a helper that runs late, or never, only means that the caller does more.

use std::sync::Arc;

use super::shared::{Local, Shared};
use crate::FloatMode;
use crate::sync::{AtomicBool, Mutex, Ordering, fence};

/// The host's job system.
pub trait Executor: Send + Sync {
    /// Runs `job` soon, on any thread. It may also run at once on this one, late, or never: the results are the same.
    fn submit(&self, job: Job);
}

impl<F: Fn(Job) + Send + Sync> Executor for F {
    fn submit(&self, job: Job) {
        self(job);
    }
}

pub(super) struct Helper {
    shared: Arc<Shared>,
    /// Whether the host has a [`Job`] for it. There is never more than one, so `local` is never contended.
    lent: AtomicBool,
    local: Mutex<Local>,
}

impl Helper {
    pub(super) fn new(shared: &Arc<Shared>, local: Local) -> Arc<Self> {
        Arc::new(Self {
            shared: Arc::clone(shared),
            lent: AtomicBool::new(false),
            local: Mutex::new(local),
        })
    }

    /// Gives the host a job for this helper, unless it has one. Returns whether it did.
    pub(super) fn summon(self: &Arc<Self>, executor: &dyn Executor) -> bool {
        fence(Ordering::SeqCst);
        let is_free = !self.lent.swap(true, Ordering::Acquire);
        if is_free {
            let job = Job(Some(Arc::clone(self)));
            FloatMode::as_host(|| executor.submit(job));
        }
        is_free
    }
}

/// A share of a frame's work, for an [`Executor`] to run. It is safe to run or to drop at any time, even when its
/// world is gone.
pub struct Job(Option<Arc<Helper>>);

impl Job {
    /// Works until nothing is left to begin. It returns at once if it comes too late.
    pub fn run(mut self) {
        let Some(helper) = self.0.take() else { return };
        let _mode = FloatMode::enter();
        loop {
            let mut local = helper.local.lock();
            while helper.shared.help(&mut local) {}
            drop(local);
            helper.lent.store(false, Ordering::Release);
            // Pairs with the fence in `summon`: either this sees the new work, or the caller sees this helper free.
            fence(Ordering::SeqCst);
            if !helper.shared.has_work() || helper.lent.swap(true, Ordering::Acquire) {
                return;
            }
        }
    }

    /// The job as one pointer, for a job system that carries no more. Nothing is allocated.
    pub fn into_raw(mut self) -> *mut std::ffi::c_void {
        self.0
            .take()
            .map_or(std::ptr::null(), Arc::into_raw)
            .cast_mut()
            .cast()
    }

    /// The job that [`Self::into_raw`] gave.
    ///
    /// # Safety
    /// `raw` must come from that function, and be used only once.
    pub unsafe fn from_raw(raw: *mut std::ffi::c_void) -> Self {
        // SAFETY: the caller promises that this is the pointer of an `Arc`, and owns one count of it.
        Self(Some(unsafe { Arc::from_raw(raw.cast()) }))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(helper) = &self.0 {
            helper.lent.store(false, Ordering::Release);
        }
    }
}
