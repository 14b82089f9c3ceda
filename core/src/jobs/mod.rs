//! The work-stealing job system, with nested fork and join.
//!
//! There are two kinds of work. A **job** is one item of a [batch](Jobs::for_each), and forks nothing. A **branch** is one
//! side of a [`Jobs::join`], and may have batches and joins of its own.
//!
//! A fork allocates nothing, and each thread has an arena. Whoever forks works too, and waits only for what another thread
//! has already begun, so a worker that wakes late costs nothing. A thread that waits may help with jobs, but never with another's
//! branch, which bounds its stack.

#![expect(unsafe_code, reason = "jobs borrow from the caller's stack")]

mod crew;
mod governor;
mod hosted;
mod share;
mod shared;
mod timing;

use std::ffi::CStr;
use std::sync::Arc;
use std::time::Instant;

use bumpalo::Bump;
pub use crew::{Awake, Crew};
use governor::Governor;
use hosted::Helper;
pub use hosted::{Executor, Job};
pub use shared::BackgroundTask;
use shared::{Local, Shared, Work};
pub use timing::Timing;
use timing::{Stopwatch, Tally};

use crate::profile::{self, Profile};
use crate::sync::{Mutex, WaitGroup, thread};

/// Runs batches and branches on the caller's thread and on any others.
pub struct Jobs {
    crew: Arc<Crew>,
    /// Empty in the handle that a branch gets on another thread.
    workers: Vec<thread::JoinHandle<()>>,
    /// Reached only through `&mut self`. The mutex is never locked, and only makes `Jobs` `Sync`.
    local: Mutex<Local>,
    stopwatch: Stopwatch,
    governor: Governor,
    /// When the step began that the governor is timing.
    step_began: Option<Instant>,
    /// Whether all work stays on this thread.
    is_alone: bool,
    /// Where the zone of each job goes. With a profiler, work is also [timed](Self::timing).
    pub profile: Profile,
}

impl Jobs {
    fn with(crew: Crew, arena_bytes: usize) -> Self {
        profile::start();
        Self {
            governor: Governor::default(),
            step_began: None,
            is_alone: crew.shared.threads() == 1,
            local: Mutex::new(Local::new(crew.shared.threads(), arena_bytes)),
            crew: Arc::new(crew),
            workers: Vec::new(),
            stopwatch: Stopwatch::default(),
            profile: Profile::default(),
        }
    }

    /// Starts `threads - 1` workers. Each thread gets an arena of `arena_bytes`, which grows if a job needs more.
    pub fn new(threads: usize, arena_bytes: usize) -> std::io::Result<Self> {
        let crew = Crew {
            shared: Arc::new(Shared::new(threads)),
            executor: None,
            helpers: Vec::new(),
        };
        let mut jobs = Self::with(crew, arena_bytes);
        if threads <= 1 {
            return Ok(jobs);
        }
        let ready = WaitGroup::new();
        for thread in 1..threads {
            let name = format!("populace worker {thread}");
            let shared = Arc::clone(&jobs.crew.shared);
            let local = Local::new(thread, arena_bytes);
            let ready = ready.clone();
            let builder = thread::Builder::new().name(name.clone());
            jobs.workers.push(builder.spawn(move || {
                profile::name_thread(&name);
                shared.rehearse_sleep();
                drop(ready);
                shared.work(local);
            })?);
        }
        ready.wait();
        jobs.crew.shared.rehearse_sleep();
        Ok(jobs)
    }

    /// Starts no thread, and asks `executor` for help instead, so that up to `threads` work at once.
    pub fn hosted(executor: Arc<dyn Executor>, threads: usize, arena_bytes: usize) -> Self {
        let shared = Arc::new(Shared::new(threads));
        let helper = |thread| Helper::new(&shared, Local::new(thread, arena_bytes));
        let helpers = (0..shared.threads()).map(helper).collect();
        let crew = Crew {
            shared,
            executor: Some(executor),
            helpers,
        };
        Self::with(crew, arena_bytes)
    }

    /// The other threads.
    pub fn crew(&self) -> &Arc<Crew> {
        &self.crew
    }

    /// Begins a step that may be too small to gain from other threads. Returns whether it stays on this one, until [`Self::end_step`].
    pub fn begin_small_step(&mut self) -> bool {
        if self.crew.shared.threads() > 1 {
            self.step_began = Some(Instant::now());
            self.is_alone = self.governor.picks_alone();
        }
        self.is_alone
    }

    /// Whether all jobs run on this thread for now.
    #[inline]
    fn is_alone(&self) -> bool {
        self.is_alone || self.crew.shared.threads() == 1
    }

    /// Whether work need not be cut into jobs at all: one thread does it, and nobody measures what more would gain.
    #[inline]
    pub fn is_undivided(&self) -> bool {
        self.is_alone() && !self.profile.takes_plots()
    }

    /// Ends a step of any size.
    pub fn end_step(&mut self) {
        if let Some(began) = self.step_began.take() {
            self.governor.note(began.elapsed());
            self.is_alone = false;
        }
    }

    /// Starts the clock for [`Self::timing`], if there is a profiler.
    pub fn start_timing(&mut self) {
        self.stopwatch = Stopwatch::start(self.profile.takes_plots());
    }

    /// How much work there has been since [`Self::start_timing`], and how much of it had to run in turn.
    pub fn timing(&self) -> Timing {
        self.stopwatch.read()
    }

    /// Runs `job` once for each item, in any order and on any thread, and returns when all have run. A job gets an
    /// empty arena, and a profiler zone called `name`.
    ///
    /// # Panics
    /// If a job does, once no other job is running.
    pub fn for_each<T: Send>(
        &mut self,
        name: &'static CStr,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T, &Bump) + Sync,
    ) {
        let is_alone = self.is_alone();
        let local = self.local.get_mut();
        let tally = self.stopwatch.fork();
        let run = |item: T, arena: &mut Bump| {
            let stopwatch = tally.start();
            arena.reset();
            job(item, arena);
            tally.add(&stopwatch);
        };
        let mut items = items.into_iter();
        if is_alone || items.size_hint().1.is_some_and(|most| most <= 1) {
            let mut zone = None;
            for item in items.by_ref() {
                zone.get_or_insert_with(|| self.profile.zone(name));
                run(item, &mut local.arena);
            }
        } else {
            let mut staging = std::mem::take(&mut local.staging);
            staging.reset();
            let items = items.map(|item| Mutex::new(Some(item)));
            let items = bumpalo::collections::Vec::from_iter_in(items, &staging);
            let staged = &items[..];
            let work = |index: usize, local: &mut Local| {
                let _zone = self.profile.zone(name);
                let item = staged[index].lock().take();
                run(item.expect("a job runs once"), &mut local.arena);
            };
            run_batch(&self.crew, local, &work, staged.len());
            drop(items);
            local.staging = staging;
        }
        self.stopwatch.join(&tally);
    }

    /// Runs `first` on this thread, and `second` on another if one is free. Returns when both have run.
    ///
    /// # Panics
    /// If a branch does, once the other has ended.
    pub fn join(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self) + Send) {
        let mut first = Some(first);
        let second = Mutex::new(Some(second));
        self.join_branches(
            &mut |jobs| first.take().expect("a branch runs once")(jobs),
            &|jobs| second.lock().take().expect("a branch runs once")(jobs),
        );
    }

    /// The same as [`Self::join`] if the work `is_shared`. Otherwise the branches run in turn on this thread.
    #[inline]
    pub fn join_if(
        &mut self,
        is_shared: bool,
        first: impl FnOnce(&mut Self),
        second: impl FnOnce(&mut Self) + Send,
    ) {
        if is_shared {
            self.join(first, second);
        } else {
            first(self);
            second(self);
        }
    }

    fn join_branches(
        &mut self,
        first: &mut dyn FnMut(&mut Self),
        second: &(dyn Fn(&mut Self) + Sync),
    ) {
        let tally = self.stopwatch.fork();
        let crew = &self.crew;
        let profile = &self.profile;
        let local = self.local.get_mut();
        let is_alone = self.is_alone;
        let work = |_, local: &mut Local| {
            run_branch(crew, profile, is_alone, local, &tally, &mut { second })
        };
        if is_alone || !local.can_nest() {
            run_branch(crew, profile, is_alone, local, &tally, first);
            work(0, local);
        } else {
            let latch = crew.shared.open_latch(local, 1);
            // SAFETY: the branch is used only between leaving its offer and lowering the latch. Nothing below can unwind or
            // return before the latch is down, so it does not outlive what `work` borrows.
            let work = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(&work) };
            crew.shared.offer(latch, work);
            crew.shared.guard(latch, || crew.call(1));
            crew.shared.guard(latch, || {
                run_branch(crew, profile, is_alone, local, &tally, first)
            });
            crew.shared.finish_join(latch, local);
        }
        self.stopwatch.join(&tally);
    }
}

/// Deals out `count` jobs, and works until all have run.
fn run_batch(crew: &Crew, local: &mut Local, work: Work<'_>, count: usize) {
    if count <= 1 || !local.can_nest() {
        return (0..count).for_each(|index| work(index, local));
    }
    let shared = &*crew.shared;
    let latch = shared.open_latch(local, count);
    // SAFETY: a job is used only between leaving its share and lowering the latch. Nothing below can unwind or return before
    // the latch is down, so no job outlives what `work` borrows.
    let work = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
    shared.deal(latch, work, count);
    shared.guard(latch, || crew.call(count - 1));
    shared.finish_batch(latch, local);
}

/// Runs a branch with a handle of its own, which borrows this thread's `local` memory.
fn run_branch(
    crew: &Arc<Crew>,
    profile: &Profile,
    is_alone: bool,
    local: &mut Local,
    tally: &Tally,
    branch: &mut dyn FnMut(&mut Jobs),
) {
    /// Gives the memory back, even after a panic.
    struct Loan<'a>(Jobs, &'a mut Local);

    impl Drop for Loan<'_> {
        fn drop(&mut self) {
            std::mem::swap(self.0.local.get_mut(), self.1);
        }
    }

    let jobs = Jobs {
        crew: Arc::clone(crew),
        workers: Vec::new(),
        local: Mutex::new(std::mem::take(local)),
        stopwatch: tally.start(),
        governor: Governor::default(),
        step_began: None,
        is_alone,
        profile: profile.clone(),
    };
    let mut loan = Loan(jobs, local);
    branch(&mut loan.0);
    tally.add(&loan.0.stopwatch);
}

impl Drop for Jobs {
    fn drop(&mut self) {
        if self.workers.is_empty() {
            return;
        }
        self.crew.shared.stop();
        for worker in self.workers.drain(..) {
            // A worker catches the panics of its jobs, so there is nothing to report.
            let _ = worker.join();
        }
    }
}
