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
/// The zone round a batch that has work for more than one thread.
const SHARED: &CStr = c"Shared batch";

/// A profiler that sums the nanoseconds of each phase, and then those of shared batches. It allocates nothing.
pub(crate) struct Stopwatch(Instant, [AtomicU64; PHASES.len() + 1]);

impl Stopwatch {
    pub(crate) fn new() -> Self {
        Self(Instant::now(), Default::default())
    }

    /// The milliseconds of each phase since the last call, and how many of all those were in shared batches.
    pub(crate) fn take(&self) -> ([f32; PHASES.len()], f32) {
        let [phases @ .., shared] = self
            .1
            .each_ref()
            .map(|sum| sum.swap(0, Ordering::Relaxed) as f32 / 1e6);
        (phases, shared)
    }
}

impl Profiler for Stopwatch {
    /// A zone is its start, above four bits for its phase.
    fn begin(&self, name: &'static CStr) -> u64 {
        let phase = PHASES
            .into_iter()
            .chain([SHARED])
            .position(|phase| phase == name);
        phase.map_or(15, |phase| {
            (self.0.elapsed().as_nanos() as u64) << 4 | phase as u64
        })
    }

    fn end(&self, zone: u64) {
        if let Some(sum) = self.1.get(zone as usize & 15) {
            sum.fetch_add(
                self.0.elapsed().as_nanos() as u64 - (zone >> 4),
                Ordering::Relaxed,
            );
        }
    }
}
