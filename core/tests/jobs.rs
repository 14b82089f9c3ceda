//! The job system.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use populace_core::profile::{Profile, Profiler};
use populace_core::{Column, Executor, Job, Jobs, Parts};

#[test]
fn each_item_runs_once_on_any_number_of_threads() {
    for threads in [1, 2, 5] {
        let mut jobs = Jobs::new(threads, 0).unwrap();
        // The longest batch overflows the queues.
        for count in [0, 1, 2, 7, 3000].repeat(20) {
            let mut runs = vec![0; count];
            jobs.for_each(c"count", &mut runs, |runs, _| *runs += 1);
            assert_eq!(runs, vec![1; count]);
        }
    }
}

#[test]
fn with_no_workers_all_runs_on_the_callers_thread() {
    let caller = thread::current().id();
    let mut threads = [None; 50];
    Jobs::new(1, 0)
        .unwrap()
        .for_each(c"who", &mut threads, |id, _| {
            *id = Some(thread::current().id())
        });
    assert_eq!(threads, [Some(caller); 50]);
}

#[test]
fn a_sleeping_worker_wakes_and_an_idle_one_steals() {
    let mut jobs = Jobs::new(2, 0).unwrap();
    let meeting = Barrier::new(2);
    for _ in 0..3 {
        thread::sleep(Duration::from_millis(5));
        // Items 0 and 1 are dealt to one queue, and neither ends until both have begun.
        let mut threads = [None; 4];
        jobs.for_each(c"meet", threads.iter_mut().enumerate(), |(item, id), _| {
            if item < 2 {
                meeting.wait();
            }
            *id = Some(thread::current().id());
        });
        assert_ne!(threads[0], threads[1]);
    }
}

#[test]
fn each_job_gets_an_empty_arena() {
    Jobs::new(3, 4096)
        .unwrap()
        .for_each(c"fill", 0..500, |_, arena| {
            assert!(arena.chunk_capacity() >= 4096);
            arena.alloc([0u8; 3000]);
        });
}

#[test]
fn a_panic_in_a_job_reaches_the_caller_and_the_next_batch_runs() {
    let mut jobs = Jobs::new(2, 0).unwrap();
    let result = catch_unwind(AssertUnwindSafe(|| {
        jobs.for_each(c"fail", 0..40, |item, _| assert!(item != 33, "33"))
    }));
    assert_eq!(result.unwrap_err().downcast_ref::<&str>(), Some(&"33"));
    let mut done = [false; 40];
    jobs.for_each(c"after", &mut done, |done, _| *done = true);
    assert_eq!(done, [true; 40]);
}

#[test]
fn jobs_write_their_own_rows_of_an_aligned_padded_column() {
    let mut column = Column::<u32>::zeroed(100);
    let rows: Vec<u32> = (1..100).step_by(7).collect();
    Jobs::new(2, 0).unwrap().for_each(
        c"write",
        column.part().deal(&rows, 4),
        |(rows, mut part), _| {
            rows.iter().for_each(|&row| part[row as usize] = row);
        },
    );
    assert!((0..100).all(|row| column[row as usize] == if rows.contains(&row) { row } else { 0 }));
    assert_eq!(
        (column.as_ptr().addr() % 64, column.padded().len()),
        (0, 116)
    );
}

/// Counts each of `runs` once, by joins nested to any depth with a batch at the bottom.
fn count_by_halves(jobs: &mut Jobs, runs: &mut [u32]) {
    if runs.len() <= 5 {
        return jobs.for_each(c"count", runs, |runs, _| *runs += 1);
    }
    let (left, right) = runs.split_at_mut(runs.len() / 2);
    jobs.join(
        |jobs| count_by_halves(jobs, left),
        |jobs| count_by_halves(jobs, right),
    );
}

#[test]
fn nested_joins_run_everything_once_whatever_the_scheduler_does() {
    let executors: [Arc<dyn Executor>; 3] = [
        Arc::new(Job::run),
        Arc::new(drop),
        Arc::new(|job: Job| _ = thread::spawn(|| job.run())),
    ];
    let hosted = executors.map(|executor| Jobs::hosted(executor, 3, 0));
    let own = [1, 2, 5].map(|threads| Jobs::new(threads, 0).unwrap());
    for mut jobs in hosted.into_iter().chain(own) {
        let mut runs = [0; 100];
        (0..30).for_each(|_| count_by_halves(&mut jobs, &mut runs));
        assert_eq!(runs, [30; 100]);
    }
}

#[test]
fn the_branches_of_a_join_run_side_by_side() {
    let meeting = Barrier::new(2);
    let mut jobs = Jobs::new(2, 0).unwrap();
    let mut threads = [None; 2];
    let [first, second] = &mut threads;
    let meet = || {
        meeting.wait();
        Some(thread::current().id())
    };
    jobs.join(|_| *first = meet(), |_| *second = meet());
    assert_ne!(threads[0], threads[1]);
}

#[test]
fn a_panic_in_a_branch_reaches_the_caller_and_the_next_join_runs() {
    let mut jobs = Jobs::new(2, 0).unwrap();
    for _ in 0..10 {
        let fail =
            |jobs: &mut Jobs| jobs.for_each(c"fail", 0..9, |item, _| assert!(item != 3, "3"));
        let result = catch_unwind(AssertUnwindSafe(|| jobs.join(|_| {}, fail)));
        assert_eq!(result.unwrap_err().downcast_ref::<&str>(), Some(&"3"));
    }
    let mut runs = [0; 40];
    count_by_halves(&mut jobs, &mut runs);
    assert_eq!(runs, [1; 40]);
}

#[test]
fn the_longest_chain_has_one_job_of_each_batch_and_the_longer_branch() {
    struct Silent;

    impl Profiler for Silent {
        fn begin(&self, _: &'static std::ffi::CStr) -> u64 {
            0
        }

        fn end(&self, _: u64) {}
    }

    const NAP: Duration = Duration::from_millis(1);
    let nap = NAP.as_nanos() as i64;
    let mut jobs = Jobs::new(1, 0).unwrap();
    jobs.profile = Profile(Some(Arc::new(Silent)));
    jobs.start_timing();
    thread::sleep(NAP);
    jobs.join(
        |jobs| jobs.for_each(c"nap", 0..4, |_, _| thread::sleep(NAP)),
        |_| thread::sleep(2 * NAP),
    );
    // A sleep may last any time longer, so only lower bounds hold.
    let timing = jobs.timing();
    assert!(timing.serial >= nap);
    assert!(timing.chain - timing.serial >= 2 * nap);
    assert!(timing.work - timing.chain >= 3 * nap);
}
