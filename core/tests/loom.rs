//! The job system's own source, with loom's types in the place of its atomics, locks and threads.

#![expect(
    dead_code,
    unused_imports,
    reason = "the models use a part of the job system"
)]

#[path = "../src/jobs/mod.rs"]
mod jobs;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use jobs::{BackgroundTask, Job, Jobs};
use loom::cell::UnsafeCell;
use sync::{AtomicBool, Ordering, thread};

mod profile {
    pub use populace_core::profile::Profile;

    pub fn start() {}
    pub fn name_thread(_: &str) {}
}

/// Loom runs all its threads on one real thread, which has only one float mode.
struct FloatMode;

impl FloatMode {
    fn enter() -> Self {
        Self
    }

    fn as_host(callback: impl FnOnce()) {
        callback();
    }
}

mod sync {
    use std::collections::VecDeque;
    use std::ops::{Deref, DerefMut};
    use std::time::Duration;

    pub use loom::sync::atomic::{AtomicU64, AtomicUsize, Ordering, fence};
    pub use loom::thread;

    pub const SPIN: Duration = Duration::ZERO;
    pub const NESTING: usize = 1;

    /// Loom lets a plain store come between the two halves of another thread's swap, which no processor does.
    pub struct AtomicBool(loom::sync::atomic::AtomicBool);

    impl AtomicBool {
        pub fn new(value: bool) -> Self {
            Self(value.into())
        }

        pub fn load(&self, order: Ordering) -> bool {
            self.0.load(order)
        }

        pub fn swap(&self, value: bool, order: Ordering) -> bool {
            self.0.swap(value, order)
        }

        pub fn store(&self, value: bool, order: Ordering) {
            self.swap(value, order);
        }
    }

    /// It promises less order than the real one: a push is only a release, and a look at it may be stale.
    pub struct ArrayQueue<T>(AtomicUsize, std::sync::Mutex<VecDeque<T>>);

    impl<T> ArrayQueue<T> {
        const CAPACITY: usize = 1;

        pub fn new(_: usize) -> Self {
            Self(AtomicUsize::new(0), Default::default())
        }

        pub fn is_empty(&self) -> bool {
            self.0.load(Ordering::Relaxed) == 0
        }

        pub fn push(&self, item: T) -> Result<(), T> {
            if self.1.lock().unwrap().len() == Self::CAPACITY {
                return Err(item);
            }
            self.1.lock().unwrap().push_back(item);
            self.0.fetch_add(1, Ordering::Release);
            Ok(())
        }

        pub fn force_push(&self, item: T) {
            assert!(self.push(item).is_ok());
        }

        pub fn pop(&self) -> Option<T> {
            self.0
                .fetch_update(Ordering::Acquire, Ordering::Relaxed, |count| {
                    count.checked_sub(1)
                })
                .ok()?;
            self.1.lock().unwrap().pop_front()
        }
    }

    pub struct Mutex<T>(loom::sync::Mutex<T>);
    pub struct Guard<'a, T>(Option<loom::sync::MutexGuard<'a, T>>);

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> Guard<'_, T> {
            Guard(self.0.lock().ok())
        }

        pub fn get_mut(&mut self) -> &mut T {
            self.0.get_mut().unwrap()
        }
    }

    impl<T> Deref for Guard<'_, T> {
        type Target = T;

        fn deref(&self) -> &T {
            self.0.as_ref().unwrap()
        }
    }

    impl<T> DerefMut for Guard<'_, T> {
        fn deref_mut(&mut self) -> &mut T {
            self.0.as_mut().unwrap()
        }
    }

    pub struct Condvar(loom::sync::Condvar);

    impl Condvar {
        pub fn new() -> Self {
            Self(loom::sync::Condvar::new())
        }

        pub fn wait(&self, guard: &mut Guard<'_, ()>) {
            guard.0 = self.0.wait(guard.0.take().unwrap()).ok();
        }

        pub fn wait_for(&self, _: &mut Guard<'_, ()>, _: Duration) {}

        pub fn notify_all(&self) {
            self.0.notify_all();
        }
    }

    /// Nobody waits, so a worker may start as late as it likes.
    #[derive(Clone)]
    pub struct WaitGroup(Box<()>);

    impl WaitGroup {
        pub fn new() -> Self {
            Self(Box::new(()))
        }

        pub fn wait(self) {}
    }

    pub struct Backoff;

    impl Backoff {
        pub fn new() -> Self {
            Self
        }

        pub fn snooze(&self) {
            thread::yield_now();
        }
    }
}

fn model(check: impl Fn() + Copy + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(2);
    // Loom's own stack for the first thread is too small to unwind on.
    builder.check(move || {
        thread::Builder::new()
            .stack_size(1 << 14)
            .spawn(check)
            .unwrap()
            .join()
            .unwrap()
    });
}

/// Loom checks each access to a cell for a race.
fn count_once(jobs: &mut Jobs, items: usize) {
    let mut cells = Vec::from_iter((0..items).map(|_| UnsafeCell::new(0)));
    #[expect(unsafe_code, reason = "loom's cells give pointers")]
    // SAFETY: the pointer is to the cell's own value, and loom fails the test on a race.
    let raise =
        |cell: &UnsafeCell<u32>| cell.with_mut(|count| unsafe { count.replace(*count + 1) });
    jobs.for_each(c"count", &mut cells, |cell, _| assert_eq!(raise(cell), 0));
    assert!(cells.iter().all(|cell| raise(cell) == 1));
}

struct Flag(AtomicBool, thread::Thread);

impl BackgroundTask for Flag {
    fn run(&self) {
        self.0.store(true, Ordering::Release);
        self.1.unpark();
    }
}

/// The caller does not help, so a wake-up that is lost is a deadlock.
fn await_task(jobs: &Jobs) {
    let flag = Arc::new(Flag(AtomicBool::new(false), thread::current()));
    jobs.crew().send(flag.clone());
    while !flag.0.load(Ordering::Acquire) {
        thread::park();
    }
}

fn hosted() -> Jobs {
    Jobs::hosted(Arc::new(|job: Job| _ = thread::spawn(|| job.run())), 2, 0)
}

#[test]
fn each_job_runs_once_and_the_caller_sees_what_it_wrote() {
    model(|| count_once(&mut Jobs::new(2, 0).unwrap(), 3));
    model(|| count_once(&mut hosted(), 2));
}

#[test]
fn a_batch_is_safe_from_a_worker_that_is_late_for_the_one_before() {
    model(|| {
        let mut jobs = Jobs::new(2, 0).unwrap();
        (0..2).for_each(|_| count_once(&mut jobs, 2));
    });
}

#[test]
fn both_branches_of_a_join_run_once_with_batches_of_their_own() {
    let check = |mut jobs: Jobs| {
        let mut done = [false; 2];
        let [first, second] = &mut done;
        jobs.join(
            |_| *first = true,
            |jobs| {
                count_once(jobs, 2);
                *second = true;
            },
        );
        assert_eq!(done, [true; 2]);
    };
    model(move || check(Jobs::new(2, 0).unwrap()));
    model(move || check(hosted()));
}

#[test]
fn a_panic_in_the_first_branch_waits_for_the_second() {
    model(|| {
        let mut jobs = Jobs::new(2, 0).unwrap();
        let has_run = AtomicBool::new(false);
        let join = || {
            jobs.join(
                |_| resume_unwind(Box::new(7)),
                |_| has_run.store(true, Ordering::Relaxed),
            )
        };
        assert!(catch_unwind(AssertUnwindSafe(join)).is_err());
        assert!(has_run.load(Ordering::Relaxed));
    });
}

#[test]
fn no_wake_up_is_lost() {
    model(|| await_task(&Jobs::new(2, 0).unwrap()));
    model(|| {
        let jobs = hosted();
        (0..2).for_each(|_| await_task(&jobs));
    });
}

#[test]
fn a_panic_reaches_the_caller_and_nothing_hangs() {
    model(|| {
        let mut jobs = Jobs::new(2, 0).unwrap();
        let batch = || {
            jobs.for_each(c"panic", 0..2, |item, _| {
                if item == 1 {
                    resume_unwind(Box::new(7))
                }
            })
        };
        assert_eq!(
            catch_unwind(AssertUnwindSafe(batch))
                .unwrap_err()
                .downcast_ref(),
            Some(&7)
        );
    });
}
