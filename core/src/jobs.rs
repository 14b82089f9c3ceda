//! The work-stealing job system.
//!
//! Each thread has a queue of fixed capacity and an arena. The caller deals a batch into the queues and then works
//! on it too; a thread whose queue is empty steals from the others. The caller waits only for jobs that another
//! thread has already begun, so a worker that wakes late costs nothing.

#![expect(unsafe_code, reason = "jobs borrow from the caller's stack")]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering, fence};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bumpalo::Bump;
use crossbeam::queue::ArrayQueue;
use crossbeam::sync::WaitGroup;
use crossbeam::utils::{Backoff, CachePadded};
use parking_lot::{Condvar, Mutex};

use crate::profile;

/// Jobs that one queue holds. Past that, the caller runs a job instead of queueing it.
const QUEUE_CAPACITY: usize = 256;
/// How long an idle worker looks for the next batch before it sleeps: about what waking it would cost.
const SPIN: Duration = Duration::from_micros(50);

type Batch<'a> = &'a (dyn Fn(usize, &Bump) + Sync);

#[derive(Clone, Copy)]
struct Job {
    batch: Batch<'static>,
    index: usize,
}

struct Shared {
    /// The caller's comes first.
    queues: Box<[ArrayQueue<Job>]>,
    unfinished: CachePadded<AtomicUsize>,
    sleepers: AtomicUsize,
    stopping: AtomicBool,
    bed: Mutex<()>,
    alarm: Condvar,
    /// The first panic of the batch, which the caller raises again.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Shared {
    fn find(&self, thread: usize) -> Option<Job> {
        self.queues[thread..].iter().chain(&self.queues[..thread]).find_map(ArrayQueue::pop)
    }

    fn execute(&self, job: Job, arena: &mut Bump) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(move || {
            arena.reset();
            (job.batch)(job.index, arena);
        })) {
            self.panic.lock().get_or_insert(panic);
        }
    }

    fn work(&self, thread: usize, mut arena: Bump) {
        let mut idle_since = Instant::now();
        while !self.stopping.load(Ordering::Relaxed) {
            if let Some(job) = self.find(thread) {
                self.execute(job, &mut arena);
                self.unfinished.fetch_sub(1, Ordering::Release);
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
        if self.queues.iter().all(ArrayQueue::is_empty) && !self.stopping.load(Ordering::Relaxed) {
            self.alarm.wait(&mut bed);
        }
        self.sleepers.fetch_sub(1, Ordering::Relaxed);
    }

    /// Parks for no time. A thread's first parking allocates, and that must not happen in a frame.
    fn rehearse_sleep(&self) {
        self.alarm.wait_for(&mut self.bed.lock(), Duration::ZERO);
    }

    fn wake(&self) {
        fence(Ordering::SeqCst);
        if self.sleepers.load(Ordering::Relaxed) > 0 {
            let _bed = self.bed.lock();
            self.alarm.notify_all();
        }
    }
}

/// Runs batches of jobs on the caller's thread and on any workers.
pub struct Jobs {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
    /// The caller's arenas: one for the items of a batch, and one for the jobs that it runs. They are reached only
    /// through `&mut self`; the mutex is never locked, and only makes `Jobs` `Sync`.
    arenas: Mutex<(Bump, Bump)>,
}

impl Jobs {
    /// Starts `threads - 1` workers. Each thread gets an arena of `arena_bytes`, which grows if a job needs more.
    pub fn new(threads: usize, arena_bytes: usize) -> std::io::Result<Self> {
        let shared = Arc::new(Shared {
            queues: (0..threads.max(1)).map(|_| ArrayQueue::new(QUEUE_CAPACITY)).collect(),
            unfinished: CachePadded::default(),
            sleepers: AtomicUsize::new(0),
            stopping: AtomicBool::new(false),
            bed: Mutex::new(()),
            alarm: Condvar::new(),
            panic: Mutex::new(None),
        });
        let arenas = Mutex::new((Bump::with_capacity(1 << 17), Bump::with_capacity(arena_bytes)));
        let mut jobs = Self { shared, workers: Vec::new(), arenas };
        profile::name_thread("populace caller");
        let ready = WaitGroup::new();
        for thread in 1..threads {
            let name = format!("populace worker {thread}");
            let (shared, arena, ready) = (Arc::clone(&jobs.shared), Bump::with_capacity(arena_bytes), ready.clone());
            jobs.workers.push(std::thread::Builder::new().name(name.clone()).spawn(move || {
                profile::name_thread(&name);
                shared.rehearse_sleep();
                drop(ready);
                shared.work(thread, arena);
            })?);
        }
        ready.wait();
        jobs.shared.rehearse_sleep();
        Ok(jobs)
    }

    /// The number of threads, the caller's included.
    pub fn threads(&self) -> usize {
        self.shared.queues.len()
    }

    /// Runs `job` once for each item, in any order and on any thread, and returns when all have run. A job gets an
    /// empty arena, and a profiler zone called `name`.
    ///
    /// # Panics
    /// If a job does, once no other job is running.
    pub fn for_each<T: Send>(
        &mut self,
        name: &'static str,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T, &Bump) + Sync,
    ) {
        let (staging, arena) = self.arenas.get_mut();
        let run = |item: T, arena: &Bump| {
            let _zone = profile::zone(name);
            job(item, arena);
        };
        if self.workers.is_empty() {
            for item in items {
                arena.reset();
                run(item, arena);
            }
            return;
        }

        staging.reset();
        let items = items.into_iter().map(|item| Mutex::new(Some(item)));
        let items = &bumpalo::collections::Vec::from_iter_in(items, staging)[..];
        let batch: Batch<'_> = &|index, arena| run(items[index].lock().take().expect("a job runs once"), arena);
        // SAFETY: a job is used only between leaving a queue and lowering `unfinished`. Nothing below can unwind or
        // return before that count is zero, so no job outlives what `batch` borrows.
        let batch = unsafe { std::mem::transmute::<Batch<'_>, Batch<'static>>(batch) };
        let shared = &*self.shared;
        match items.len() {
            0 => return,
            1 => shared.execute(Job { batch, index: 0 }, arena),
            count => {
                shared.unfinished.store(count, Ordering::Relaxed);
                let mut run_here = |job| {
                    shared.execute(job, arena);
                    shared.unfinished.fetch_sub(1, Ordering::Release);
                };
                for (index, queue) in (0..count).zip(shared.queues.iter().cycle()) {
                    if let Err(job) = queue.push(Job { batch, index }) {
                        shared.wake();
                        run_here(job);
                    }
                }
                shared.wake();
                while let Some(job) = shared.find(0) {
                    run_here(job);
                }
                let backoff = Backoff::new();
                while shared.unfinished.load(Ordering::Acquire) > 0 {
                    backoff.snooze();
                }
            }
        }
        let panic = shared.panic.lock().take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Ordering::Relaxed);
        self.shared.wake();
        for worker in self.workers.drain(..) {
            // A worker catches the panics of its jobs, so there is nothing to report.
            let _ = worker.join();
        }
    }
}
