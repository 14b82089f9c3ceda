//! What the threads of one job system share: the queues of each fork, and the means to sleep and wake.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bumpalo::Bump;
use crossbeam::utils::CachePadded;

use crate::FloatMode;
use crate::sync::{
    ArrayQueue, AtomicBool, AtomicUsize, Backoff, Condvar, Mutex, NESTING, Ordering, SPIN, fence,
    thread,
};

/// Jobs that one queue holds. Past that, the caller runs a job instead of queueing it.
const QUEUE_CAPACITY: usize = 256;
/// Bytes for the items of one batch. More are allocated if a batch needs them.
const STAGING_BYTES: usize = 1 << 17;

/// Work that is left to another thread while the caller does something else. It may be run late or twice, so it
/// must know when nothing is left to do.
pub trait BackgroundTask: Send + Sync {
    /// Does the work. It must not panic.
    fn run(&self);
}

/// Runs the job with this index, or a branch, with the memory of the thread that has taken it.
pub(super) type Work<'a> = &'a (dyn Fn(usize, &mut Local) + Sync);

/// One job or branch.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub(super) work: Work<'static>,
    pub(super) index: usize,
    pub(super) latch: usize,
}

/// What one thread has to itself.
#[derive(Default)]
pub(super) struct Local {
    /// Its latches that are not in use. Each fork that it is inside has taken one.
    latches: Range<usize>,
    /// Holds the items of its batch.
    pub(super) staging: Bump,
    /// Scratch memory for the job that it runs.
    pub(super) arena: Bump,
}

impl Local {
    /// The memory of the thread with this number. The caller's is one past the last, since a helper may stand in for it.
    pub(super) fn new(thread: usize, arena_bytes: usize) -> Self {
        Self {
            latches: thread * NESTING..(thread + 1) * NESTING,
            staging: Bump::with_capacity(STAGING_BYTES),
            arena: Bump::with_capacity(arena_bytes),
        }
    }

    /// Whether it can share out another fork. A deeper one runs on this thread alone.
    pub(super) fn can_nest(&self) -> bool {
        !self.latches.is_empty()
    }
}

/// Holds the parts of one fork that have not begun, and tells when all have ended.
struct Latch {
    unfinished: CachePadded<AtomicUsize>,
    /// The jobs of a batch that the thread which forked does first, and those that the others do first.
    kept: ArrayQueue<Unit>,
    dealt: ArrayQueue<Unit>,
    /// The branch of a join, until a thread takes it.
    offer: ArrayQueue<Unit>,
    /// The first panic, which the thread that forked raises again.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

pub(super) struct Shared {
    threads: usize,
    latches: Box<[Latch]>,
    pub(super) background: ArrayQueue<Arc<dyn BackgroundTask>>,
    sleepers: AtomicUsize,
    /// Whether a step is under way, so that an idle worker stays awake.
    is_busy: AtomicBool,
    is_stopping: AtomicBool,
    bed: Mutex<()>,
    alarm: Condvar,
}

impl Shared {
    pub(super) fn new(threads: usize) -> Self {
        let threads = threads.max(1);
        let latch = |_| Latch {
            unfinished: CachePadded::default(),
            kept: ArrayQueue::new(QUEUE_CAPACITY),
            dealt: ArrayQueue::new(QUEUE_CAPACITY),
            offer: ArrayQueue::new(1),
            panic: Mutex::new(None),
        };
        let latches = if threads == 1 {
            0
        } else {
            (threads + 1) * NESTING
        };
        Self {
            threads,
            latches: (0..latches).map(latch).collect(),
            background: ArrayQueue::new(1),
            sleepers: AtomicUsize::new(0),
            is_busy: AtomicBool::new(false),
            is_stopping: AtomicBool::new(false),
            bed: Mutex::new(()),
            alarm: Condvar::new(),
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.threads
    }

    /// Takes a latch of this thread for a fork of `count` parts.
    pub(super) fn open_latch(&self, local: &mut Local, count: usize) -> usize {
        let latch = local.latches.next().expect("the thread can nest");
        let unfinished = &self.latches[latch].unfinished;
        unfinished.store(count, Ordering::Relaxed);
        latch
    }

    /// Works until all parts of the fork have ended, and raises the first panic of any. A batch does only its own jobs, so
    /// that a budget round it measures nothing else. A join `helps_others` too.
    pub(super) fn close_latch(&self, latch: usize, local: &mut Local, helps_others: bool) {
        let own = &self.latches[latch];
        while let Some(unit) = take(&own.kept)
            .or_else(|| take(&own.dealt))
            .or_else(|| take(&own.offer))
        {
            self.finish(unit, local);
        }
        let backoff = Backoff::new();
        while own.unfinished.load(Ordering::Acquire) > 0 {
            match helps_others.then(|| self.find_job()).flatten() {
                Some(job) => self.finish(job, local),
                None => backoff.snooze(),
            }
        }
        local.latches.start = latch;
        let panic = own.panic.lock().take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }

    /// Queues a job, or gives it back if there is no room. One that `is_kept` is meant for the thread that forks.
    pub(super) fn push(&self, job: Unit, is_kept: bool) -> Result<(), Unit> {
        let latch = &self.latches[job.latch];
        let queue = if is_kept { &latch.kept } else { &latch.dealt };
        queue.push(job)
    }

    /// Lets any idle thread take a branch.
    pub(super) fn offer(&self, branch: Unit) {
        self.latches[branch.latch].offer.force_push(branch);
    }

    pub(super) fn has_work(&self) -> bool {
        let is_idle = |it: &Latch| it.offer.is_empty() && it.dealt.is_empty() && it.kept.is_empty();
        !self.background.is_empty() || !self.latches.iter().all(is_idle)
    }

    /// Runs a branch, a job or the background task, for a thread that is idle. Returns whether there was any. A branch comes first,
    /// because it is the longer chain.
    pub(super) fn help(&self, local: &mut Local) -> bool {
        let branch = self.latches.iter().find_map(|latch| take(&latch.offer));
        if let Some(unit) = branch.or_else(|| self.find_job()) {
            self.finish(unit, local);
            return true;
        }
        take(&self.background).map(|task| task.run()).is_some()
    }

    fn find_job(&self) -> Option<Unit> {
        let job_of = |latch: &Latch| take(&latch.dealt).or_else(|| take(&latch.kept));
        self.latches.iter().find_map(job_of)
    }

    /// Runs a unit, and lowers its latch.
    pub(super) fn finish(&self, unit: Unit, local: &mut Local) {
        self.guard(unit.latch, || (unit.work)(unit.index, local));
        let unfinished = &self.latches[unit.latch].unfinished;
        unfinished.fetch_sub(1, Ordering::Release);
    }

    /// Runs `work`, and keeps a panic for the owner of `latch`.
    pub(super) fn guard(&self, latch: usize, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            self.latches[latch].panic.lock().get_or_insert(panic);
        }
    }

    /// The life of one of our own workers.
    pub(super) fn work(&self, mut local: Local) {
        let _mode = FloatMode::enter();
        let mut worked_at = None::<Instant>;
        while !self.is_stopping.load(Ordering::Relaxed) {
            if self.help(&mut local) {
                worked_at = Some(Instant::now());
            } else if self.is_busy.load(Ordering::Relaxed) {
                // It gives way in place of spinning, because the system may have woken it on the caller's own core.
                thread::yield_now();
                worked_at = None;
            } else if worked_at.is_some_and(|time| time.elapsed() < SPIN) {
                thread::yield_now();
            } else {
                self.sleep();
                worked_at = None;
            }
        }
    }

    pub(super) fn set_busy(&self, is_busy: bool) {
        self.is_busy.store(is_busy, Ordering::Relaxed);
    }

    /// Has each worker end.
    pub(super) fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        self.wake();
    }

    fn sleep(&self) {
        let mut bed = self.bed.lock();
        self.sleepers.fetch_add(1, Ordering::Relaxed);
        // Pairs with the fence in `wake`: either this sees the new job, or the caller sees this sleeper.
        fence(Ordering::SeqCst);
        if !self.has_work() && !self.is_stopping.load(Ordering::Relaxed) {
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

/// Pops from a queue. Looking first is cheaper when it is empty, as most are.
fn take<T>(queue: &ArrayQueue<T>) -> Option<T> {
    if queue.is_empty() { None } else { queue.pop() }
}
