//! What the threads of one job system share: the work of each fork, and the means to sleep and wake.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bumpalo::Bump;
use crossbeam::utils::CachePadded;

use super::share::Share;
use crate::FloatMode;
use crate::sync::{
    ArrayQueue, AtomicBool, AtomicUsize, Backoff, Condvar, Mutex, NESTING, Ordering, SPIN, fence,
    thread,
};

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

/// What one thread has to itself.
#[derive(Default)]
pub(super) struct Local {
    /// The number of its thread, which picks its share of each batch.
    thread: usize,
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
            thread,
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
    /// What the jobs of a batch run. Only a thread that has taken one of them may read it.
    batch: CachePadded<Mutex<Option<Work<'static>>>>,
    /// The jobs, in a share for each thread. An idle thread looks at those only while `may_have_jobs` is set.
    shares: Box<[Share]>,
    may_have_jobs: CachePadded<AtomicBool>,
    /// The branch of a join, until a thread takes it.
    offer: ArrayQueue<Work<'static>>,
    /// The first panic, which the thread that forked raises again.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Latch {
    /// Takes a job for `thread`: the next of its own share, or else the last of another's.
    fn take_job(&self, thread: usize) -> Option<usize> {
        let (before, from_own) = self.shares.split_at(thread % self.shares.len());
        let mut others = from_own[1..].iter().chain(before);
        from_own[0]
            .take_first()
            .or_else(|| others.find_map(Share::take_last))
    }

    fn has_jobs(&self) -> bool {
        self.may_have_jobs.load(Ordering::Relaxed) && !self.shares.iter().all(Share::is_empty)
    }

    /// Runs jobs of the batch until none is left to begin. Returns whether there was any.
    fn run_jobs(&self, local: &mut Local) -> bool {
        let mut job = self.take_job(local.thread);
        if job.is_none() {
            return false;
        }
        // The batch cannot end before this thread has lowered the latch, so each job that it takes is of the same one.
        let work = self.batch.lock().expect("a batch is dealt with its work");
        let mut count = 0;
        while let Some(index) = job {
            self.guard(|| work(index, local));
            count += 1;
            job = self.take_job(local.thread);
        }
        self.unfinished.fetch_sub(count, Ordering::Release);
        true
    }

    /// Runs the branch that is on offer. Returns whether there was one.
    fn run_branch(&self, local: &mut Local) -> bool {
        let Some(branch) = take(&self.offer) else {
            return false;
        };
        self.guard(|| branch(0, local));
        self.unfinished.fetch_sub(1, Ordering::Release);
        true
    }

    /// Runs `work`, and keeps a panic for the thread that forked.
    fn guard(&self, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            self.panic.lock().get_or_insert(panic);
        }
    }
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
            batch: CachePadded::new(Mutex::new(None)),
            shares: (0..threads).map(|_| Share::empty()).collect(),
            may_have_jobs: CachePadded::new(AtomicBool::new(false)),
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

    /// Lets any thread take the `count` jobs of a batch.
    pub(super) fn deal(&self, latch: usize, work: Work<'static>, count: usize) {
        let latch = &self.latches[latch];
        *latch.batch.lock() = Some(work);
        let start_of = |thread: usize| (count * thread).div_ceil(self.threads);
        for (thread, share) in latch.shares.iter().enumerate() {
            share.deal(start_of(thread)..start_of(thread + 1));
        }
        latch.may_have_jobs.store(true, Ordering::Relaxed);
    }

    /// Works until all jobs of the batch have ended. It does no other work, so that a budget round it measures nothing else.
    pub(super) fn finish_batch(&self, latch: usize, local: &mut Local) {
        let own = &self.latches[latch];
        own.run_jobs(local);
        own.may_have_jobs.store(false, Ordering::Relaxed);
        self.close_latch(latch, local, |_| false);
    }

    /// Lets any idle thread take a branch.
    pub(super) fn offer(&self, latch: usize, branch: Work<'static>) {
        self.latches[latch].offer.force_push(branch);
    }

    /// Runs the branch that was offered, or helps with any batch until another thread has.
    pub(super) fn finish_join(&self, latch: usize, local: &mut Local) {
        self.latches[latch].run_branch(local);
        self.close_latch(latch, local, |local| self.help_with_jobs(local));
    }

    /// Waits until all parts of the fork have ended, and raises the first panic of any. `help` returns whether it found other work.
    fn close_latch(&self, latch: usize, local: &mut Local, help: impl Fn(&mut Local) -> bool) {
        let own = &self.latches[latch];
        let backoff = Backoff::new();
        while own.unfinished.load(Ordering::Acquire) > 0 {
            if !help(local) {
                backoff.snooze();
            }
        }
        local.latches.start = latch;
        let panic = own.panic.lock().take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }

    pub(super) fn has_work(&self) -> bool {
        let is_busy = |latch: &Latch| !latch.offer.is_empty() || latch.has_jobs();
        !self.background.is_empty() || self.latches.iter().any(is_busy)
    }

    /// Runs a branch, some jobs or the background task, for a thread that is idle. Returns whether there was any. A branch comes
    /// first, because it is the longer chain.
    pub(super) fn help(&self, local: &mut Local) -> bool {
        self.latches.iter().any(|latch| latch.run_branch(local))
            || self.help_with_jobs(local)
            || take(&self.background).map(|task| task.run()).is_some()
    }

    fn help_with_jobs(&self, local: &mut Local) -> bool {
        let is_open = |latch: &&Latch| latch.may_have_jobs.load(Ordering::Relaxed);
        let mut open = self.latches.iter().filter(is_open);
        open.any(|latch| latch.run_jobs(local))
    }

    /// Runs `work`, and keeps a panic for the owner of `latch`.
    pub(super) fn guard(&self, latch: usize, work: impl FnOnce()) {
        self.latches[latch].guard(work);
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
