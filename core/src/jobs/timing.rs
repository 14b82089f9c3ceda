//! How much work a graph of jobs has, and how long its longest dependent chain is. Both leave out the time that threads
//! wait, so they are much the same on any number of threads.

use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::time::Instant;

/// The times of a stretch of work, in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// All work, on whichever thread.
    pub work: i64,
    /// The longest chain of work in which each part must wait for the one before.
    pub chain: i64,
    /// The work that had nothing beside it.
    pub serial: i64,
}

fn nanoseconds_since(start: Option<Instant>) -> i64 {
    start.map_or(0, |start| start.elapsed().as_nanos() as i64)
}

/// Times one job or branch. One that is off never reads the clock.
#[derive(Default)]
pub(super) struct Stopwatch {
    start: Option<Instant>,
    /// What its forks add to the time on the clock, which may be below zero.
    corrections: Timing,
}

/// The times of the jobs or branches of one fork.
pub(super) struct Tally {
    start: Option<Instant>,
    count: AtomicUsize,
    work: AtomicI64,
    longest_chain: AtomicI64,
}

impl Stopwatch {
    #[inline]
    pub(super) fn start(is_on: bool) -> Self {
        Self {
            start: is_on.then(Instant::now),
            corrections: Timing::default(),
        }
    }

    pub(super) fn read(&self) -> Timing {
        let elapsed = nanoseconds_since(self.start);
        Timing {
            work: elapsed + self.corrections.work,
            chain: elapsed + self.corrections.chain,
            serial: elapsed + self.corrections.serial,
        }
    }

    #[inline]
    pub(super) fn fork(&self) -> Tally {
        Tally {
            start: self.start.map(|_| Instant::now()),
            count: AtomicUsize::new(0),
            work: AtomicI64::new(0),
            longest_chain: AtomicI64::new(0),
        }
    }

    /// Counts what the fork's parts took, in place of the time that the fork took.
    pub(super) fn join(&mut self, tally: &Tally) {
        if tally.count.load(Ordering::Relaxed) < 2 {
            return;
        }
        let elapsed = nanoseconds_since(tally.start);
        self.corrections.work += tally.work.load(Ordering::Relaxed) - elapsed;
        self.corrections.chain += tally.longest_chain.load(Ordering::Relaxed) - elapsed;
        self.corrections.serial -= elapsed;
    }
}

impl Tally {
    /// A stopwatch for one of its parts.
    #[inline]
    pub(super) fn start(&self) -> Stopwatch {
        Stopwatch::start(self.start.is_some())
    }

    /// Counts a part that has ended.
    #[inline]
    pub(super) fn add(&self, part: &Stopwatch) {
        if self.start.is_some() {
            let timing = part.read();
            self.count.fetch_add(1, Ordering::Relaxed);
            self.work.fetch_add(timing.work, Ordering::Relaxed);
            self.longest_chain
                .fetch_max(timing.chain, Ordering::Relaxed);
        }
    }
}
