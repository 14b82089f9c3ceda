//! What the threads of one job system share: the queues, and the means to sleep and wake.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bumpalo::Bump;
use crossbeam::utils::CachePadded;

use crate::FloatMode;
use crate::sync::{ArrayQueue, AtomicBool, AtomicUsize, Condvar, Mutex, Ordering, SPIN, fence};

/// Jobs that one queue holds. Past that, the caller runs a job instead of queueing it.
const QUEUE_CAPACITY: usize = 256;

/// Work that is left to another thread while the caller does something else. It may be run late or twice, so it
/// must know when nothing is left to do.
pub trait Errand: Send + Sync {
    /// Does the work. It must not panic.
    fn run(&self);
}

pub(super) type Batch<'a> = &'a (dyn Fn(usize, &Bump) + Sync);

#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub(super) batch: Batch<'static>,
    pub(super) index: usize,
}

pub(super) struct Shared {
    /// The caller's comes first.
    pub(super) queues: Box<[ArrayQueue<Unit>]>,
    pub(super) unfinished: CachePadded<AtomicUsize>,
    pub(super) errand: ArrayQueue<Arc<dyn Errand>>,
    sleepers: AtomicUsize,
    pub(super) stopping: AtomicBool,
    bed: Mutex<()>,
    alarm: Condvar,
    /// The first panic of the batch, which the caller raises again.
    pub(super) panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Shared {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            queues: (0..threads.max(1))
                .map(|_| ArrayQueue::new(QUEUE_CAPACITY))
                .collect(),
            unfinished: CachePadded::default(),
            errand: ArrayQueue::new(1),
            sleepers: AtomicUsize::new(0),
            stopping: AtomicBool::new(false),
            bed: Mutex::new(()),
            alarm: Condvar::new(),
            panic: Mutex::new(None),
        }
    }

    pub(super) fn has_work(&self) -> bool {
        !self.errand.is_empty() || !self.queues.iter().all(ArrayQueue::is_empty)
    }

    /// Runs one job or the errand, for a thread that is not the caller's. Returns whether there was any.
    pub(super) fn help(&self, thread: usize, arena: &mut Bump) -> bool {
        match self.find(thread) {
            Some(job) => self.finish(job, arena),
            None => return self.errand.pop().map(|errand| errand.run()).is_some(),
        }
        true
    }

    /// Runs a job that was counted as unfinished.
    pub(super) fn finish(&self, job: Unit, arena: &mut Bump) {
        self.execute(job, arena);
        self.unfinished.fetch_sub(1, Ordering::Release);
    }

    /// Runs `work`, and keeps a panic for the caller.
    pub(super) fn guard(&self, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            self.panic.lock().get_or_insert(panic);
        }
    }

    pub(super) fn find(&self, thread: usize) -> Option<Unit> {
        self.queues[thread..]
            .iter()
            .chain(&self.queues[..thread])
            .find_map(ArrayQueue::pop)
    }

    pub(super) fn execute(&self, job: Unit, arena: &mut Bump) {
        arena.reset();
        self.guard(|| (job.batch)(job.index, arena));
    }

    pub(super) fn work(&self, thread: usize, mut arena: Bump) {
        let _mode = FloatMode::enter();
        let mut idle_since = Instant::now();
        while !self.stopping.load(Ordering::Relaxed) {
            if self.help(thread, &mut arena) {
                idle_since = Instant::now();
            } else if idle_since.elapsed() < SPIN {
                std::hint::spin_loop();
            } else {
                self.sleep();
                idle_since = Instant::now();
            }
        }
    }

    fn sleep(&self) {
        let mut bed = self.bed.lock();
        self.sleepers.fetch_add(1, Ordering::Relaxed);
        // Pairs with the fence in `wake`: either this sees the new job, or the caller sees this sleeper.
        fence(Ordering::SeqCst);
        if !self.has_work() && !self.stopping.load(Ordering::Relaxed) {
            self.alarm.wait(&mut bed);
        }
        self.sleepers.fetch_sub(1, Ordering::Relaxed);
    }

    /// Parks for no time. A thread's first parking allocates, and that must not happen in a frame.
    pub(super) fn rehearse_sleep(&self) {
        self.alarm.wait_for(&mut self.bed.lock(), Duration::ZERO);
    }

    pub(super) fn wake(&self) {
        fence(Ordering::SeqCst);
        if self.sleepers.load(Ordering::Relaxed) > 0 {
            let _bed = self.bed.lock();
            self.alarm.notify_all();
        }
    }
}
