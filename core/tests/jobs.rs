//! The job system.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::thread;

use populace_core::{Column, Jobs, Parts};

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
        thread::sleep(std::time::Duration::from_millis(5));
        // Items 0 and 2 are dealt to one queue, and neither ends until both have begun.
        let mut threads = [None; 4];
        jobs.for_each(c"meet", threads.iter_mut().enumerate(), |(item, id), _| {
            if item % 2 == 0 {
                meeting.wait();
            }
            *id = Some(thread::current().id());
        });
        assert_ne!(threads[0], threads[2]);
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
