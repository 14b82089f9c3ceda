//! Timing each phase of a frame.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use populace::Profiler;

pub(crate) const PHASES: [&CStr; 12] = [
    c"Input",
    c"Repair",
    c"Stream",
    c"Presence",
    c"Sense",
    c"Facts",
    c"Decide",
    c"Act",
    c"Resolve",
    c"Move",
    c"Deferred work",
    c"Output",
];
/// The plots that tell how much of a frame can run side by side, in the order of [`Work`]'s fields.
const WORK_PLOTS: [&CStr; 3] = [
    c"Populace: work (ms)",
    c"Populace: longest chain (ms)",
    c"Populace: serial work (ms)",
];
/// Stands for the phase of a zone that is none.
const NO_PHASE: u64 = 15;

/// Milliseconds of work.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    pub(crate) phases: [f64; PHASES.len()],
    /// All of it, its longest dependent chain, and what had no work beside it.
    pub(crate) whole: f64,
    pub(crate) chain: f64,
    pub(crate) serial: f64,
}

impl Work {
    pub(crate) fn add(&mut self, other: &Self) {
        for (sum, ms) in self.phases.iter_mut().zip(other.phases) {
            *sum += ms;
        }
        self.whole += other.whole;
        self.chain += other.chain;
        self.serial += other.serial;
    }
}

/// A profiler that sums nanoseconds. It allocates nothing.
pub(crate) struct Stopwatch {
    start: Instant,
    phases: [AtomicU64; PHASES.len()],
    plots: [AtomicU64; WORK_PLOTS.len()],
}

impl Stopwatch {
    pub(crate) fn new() -> Self {
        Self {
            start: Instant::now(),
            phases: Default::default(),
            plots: Default::default(),
        }
    }

    /// The work since the last call.
    pub(crate) fn take(&self) -> Work {
        let take = |sum: &AtomicU64| sum.swap(0, Ordering::Relaxed) as f64 / 1e6;
        let [whole, chain, serial] = self.plots.each_ref().map(take);
        Work {
            phases: self.phases.each_ref().map(take),
            whole,
            chain,
            serial,
        }
    }

    fn now(&self) -> u64 {
        self.start.elapsed().as_nanos() as u64
    }
}

impl Profiler for Stopwatch {
    /// A zone is its start, above four bits for its phase.
    fn begin(&self, name: &'static CStr) -> u64 {
        let phase = PHASES.into_iter().position(|phase| phase == name);
        phase.map_or(NO_PHASE, |phase| self.now() << 4 | phase as u64)
    }

    fn end(&self, zone: u64) {
        if let Some(sum) = self.phases.get(zone as usize & 15) {
            sum.fetch_add(self.now() - (zone >> 4), Ordering::Relaxed);
        }
    }

    fn plot(&self, name: &'static CStr, ms: f64) {
        if let Some(plot) = WORK_PLOTS.into_iter().position(|plot| plot == name) {
            self.plots[plot].fetch_add((ms * 1e6) as u64, Ordering::Relaxed);
        }
    }
}
