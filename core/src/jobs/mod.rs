//! The work-stealing job system.
//!
//! Each thread has a queue of fixed capacity and an arena. The caller deals a batch into the queues and then works
//! on it too; a thread whose queue is empty steals from the others. The caller waits only for jobs that another
//! thread has already begun, so a worker that wakes late costs nothing.

#![expect(unsafe_code, reason = "jobs borrow from the caller's stack")]

mod hosted;
mod shared;

use std::ffi::CStr;
use std::panic::resume_unwind;
use std::sync::Arc;

use bumpalo::Bump;

use crate::profile::{self, Profile};
use crate::sync::{Backoff, Mutex, Ordering, WaitGroup, thread};
use hosted::Helper;
pub use hosted::{Executor, Job};
pub use shared::Errand;
use shared::{Batch, Shared, Unit};

/// The threads other than the caller's: our own, or the host's.
pub struct Crew {
    shared: Arc<Shared>,
    executor: Option<Arc<dyn Executor>>,
    /// With an executor, one for each thread. The first stands in for the caller, on errands.
    helpers: Vec<Arc<Helper>>,
}

impl Crew {
    /// Calls for help with `jobs` that have been queued.
    fn call(&self, jobs: usize) {
        match &self.executor {
            Some(executor) => self
                .helpers
                .iter()
                .take(jobs)
                .skip(1)
                .for_each(|helper| helper.summon(&**executor)),
            None => self.shared.wake(),
        }
    }

    /// Offers `errand` to another thread, if there is one. The caller must run it too, when it wants the result.
    pub fn send(&self, errand: Arc<dyn Errand>) {
        self.shared.errand.force_push(errand);
        match &self.executor {
            Some(executor) => self.helpers[0].summon(&**executor),
            None => self.shared.wake(),
        }
    }
}

/// Runs batches of jobs on the caller's thread and on any others.
pub struct Jobs {
    crew: Arc<Crew>,
    workers: Vec<thread::JoinHandle<()>>,
    /// The caller's arenas: one for the items of a batch, and one for the jobs that it runs. They are reached only
    /// through `&mut self`; the mutex is never locked, and only makes `Jobs` `Sync`.
    arenas: Mutex<(Bump, Bump)>,
    /// Where the zone of each job goes.
    pub profile: Profile,
}

impl Jobs {
    fn with(crew: Crew, arena_bytes: usize) -> Self {
        profile::start();
        let arenas = Mutex::new((
            Bump::with_capacity(1 << 17),
            Bump::with_capacity(arena_bytes),
        ));
        Self {
            crew: Arc::new(crew),
            workers: Vec::new(),
            arenas,
            profile: Profile::default(),
        }
    }

    /// Starts `threads - 1` workers. Each thread gets an arena of `arena_bytes`, which grows if a job needs more.
    pub fn new(threads: usize, arena_bytes: usize) -> std::io::Result<Self> {
        let mut jobs = Self::with(
            Crew {
                shared: Arc::new(Shared::new(threads)),
                executor: None,
                helpers: Vec::new(),
            },
            arena_bytes,
        );
        if threads <= 1 {
            return Ok(jobs);
        }
        let ready = WaitGroup::new();
        for thread in 1..threads {
            let name = format!("populace worker {thread}");
            let shared = Arc::clone(&jobs.crew.shared);
            let arena = Bump::with_capacity(arena_bytes);
            let ready = ready.clone();
            jobs.workers
                .push(thread::Builder::new().name(name.clone()).spawn(move || {
                    profile::name_thread(&name);
                    shared.rehearse_sleep();
                    drop(ready);
                    shared.work(thread, arena);
                })?);
        }
        ready.wait();
        jobs.crew.shared.rehearse_sleep();
        Ok(jobs)
    }

    /// Starts no thread, and asks `executor` for help instead, so that up to `threads` work at once.
    pub fn hosted(executor: Arc<dyn Executor>, threads: usize, arena_bytes: usize) -> Self {
        let shared = Arc::new(Shared::new(threads));
        let helper = |thread| Helper::new(&shared, thread, Bump::with_capacity(arena_bytes));
        let helpers = (0..shared.queues.len()).map(helper).collect();
        Self::with(
            Crew {
                shared,
                executor: Some(executor),
                helpers,
            },
            arena_bytes,
        )
    }

    /// The other threads.
    pub fn crew(&self) -> &Arc<Crew> {
        &self.crew
    }

    /// Runs `job` once for each item, in any order and on any thread, and returns when all have run. A job gets an
    /// empty arena, and a profiler zone called `name`. A batch of several has a zone round it too.
    ///
    /// # Panics
    /// If a job does, once no other job is running.
    pub fn for_each<T: Send>(
        &mut self,
        name: &'static CStr,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T, &Bump) + Sync,
    ) {
        let (staging, arena) = self.arenas.get_mut();
        let run = |item: T, arena: &Bump| {
            let _zone = self.profile.zone(name);
            job(item, arena);
        };
        let shared = &*self.crew.shared;
        let zone = || self.profile.zone(c"Shared batch");
        if shared.queues.len() == 1 {
            let mut items = items.into_iter().peekable();
            let first = items.next();
            let _zone = items.peek().map(|_| zone());
            for item in first.into_iter().chain(items) {
                arena.reset();
                run(item, arena);
            }
            return;
        }

        staging.reset();
        let items = items.into_iter().map(|item| Mutex::new(Some(item)));
        let items = &bumpalo::collections::Vec::from_iter_in(items, staging)[..];
        let _zone = (items.len() > 1).then(zone);
        let batch: Batch<'_> =
            &|index, arena| run(items[index].lock().take().expect("a job runs once"), arena);
        // SAFETY: a job is used only between leaving a queue and lowering `unfinished`. Nothing below can unwind or
        // return before that count is zero, so no job outlives what `batch` borrows.
        let batch = unsafe { std::mem::transmute::<Batch<'_>, Batch<'static>>(batch) };
        match items.len() {
            0 => return,
            1 => shared.execute(Unit { batch, index: 0 }, arena),
            count => {
                shared.unfinished.store(count, Ordering::Relaxed);

                for (index, queue) in (0..count).zip(shared.queues.iter().cycle()) {
                    if let Err(job) = queue.push(Unit { batch, index }) {
                        self.crew.call(count);
                        shared.finish(job, arena);
                    }
                }
                self.crew.call(count);
                while let Some(job) = shared.find(0) {
                    shared.finish(job, arena);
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
        self.crew.shared.stopping.store(true, Ordering::Relaxed);
        self.crew.shared.wake();
        for worker in self.workers.drain(..) {
            // A worker catches the panics of its jobs, so there is nothing to report.
            let _ = worker.join();
        }
    }
}
