//! What a run measures: times, allocations and peaks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use populace::{Name, World};
use populace_sandbox::Probe;

use crate::allocations;
use crate::stopwatch::{PHASES, Stopwatch, Work};

/// Frames whose times and allocations are not counted.
pub(super) const WARM_UP: u64 = 600;

/// Times in milliseconds. They are counted by the tenth of a microsecond, so a run of weeks needs no more memory.
#[derive(Default)]
pub(super) struct Times {
    counts: BTreeMap<u32, u64>,
    samples: u64,
    sum: f64,
}

impl Times {
    fn add(&mut self, ms: f64) {
        *self.counts.entry((ms * 1e4).round() as u32).or_default() += 1;
        self.samples += 1;
        self.sum += ms;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.samples == 0
    }

    pub(super) fn mean(&self) -> f64 {
        (self.sum / self.samples.max(1) as f64 * 1e4).round() / 1e4
    }

    /// The least time that this share of the samples does not exceed.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        let mut left = (self.samples as f64 * share).ceil() as u64;
        let reached = self.counts.iter().find(|&(_, &count)| {
            left = left.saturating_sub(count);
            left == 0
        });
        reached.map_or(0.0, |(&time, _)| f64::from(time) / 1e4)
    }
}

/// How the work of a frame is made up.
pub(super) struct Phases {
    /// The name and the mean milliseconds of each phase.
    pub(super) means: [(&'static str, f64); PHASES.len()],
    /// The share of the work that has nothing beside it.
    pub(super) serial_share: f64,
    /// All work over its longest dependent chain.
    pub(super) parallelism: f64,
}

#[derive(Default)]
pub(super) struct Measure {
    /// The time and the count of allocations when this frame began.
    entered: Option<(Instant, u64)>,
    /// The milliseconds and the allocations of the last frame.
    last: (f64, u64),
    stopwatch: Option<Arc<Stopwatch>>,
    /// What it has found in all frames.
    work: Work,
    pub(super) frame: Times,
    pub(super) meta: Times,
    pub(super) routes: Times,
    pub(super) allocations: u64,
    pub(super) oldest_update: f32,
    pub(super) longest_route_wait: f32,
    /// The most dynamic, virtual, bulk and real objects.
    pub(super) peaks: [usize; 4],
    /// The most holders of each kind of token.
    pub(super) tokens: BTreeMap<Name, usize>,
}

impl Probe for Measure {
    fn enter(&mut self) {
        self.entered = Some((Instant::now(), allocations::count()));
    }

    fn leave(&mut self) {
        if let Some((time, count)) = self.entered {
            self.last = (
                time.elapsed().as_secs_f64() * 1e3,
                allocations::count() - count,
            );
        }
    }
}

impl Measure {
    pub(super) fn new(stopwatch: Option<Arc<Stopwatch>>) -> Self {
        Self {
            stopwatch,
            ..Self::default()
        }
    }

    /// How the frames' work is made up, if that was timed.
    pub(super) fn phases(&self) -> Option<Phases> {
        let work = &self.work;
        let mean = |nth: usize| (work.phases[nth] / self.frame.samples as f64 * 1e4).round() / 1e4;
        (work.whole > 0.0).then(|| Phases {
            means: std::array::from_fn(|nth| (PHASES[nth].to_str().unwrap_or_default(), mean(nth))),
            serial_share: work.serial / work.whole,
            parallelism: work.whole / work.chain,
        })
    }

    /// Takes in the frame that has just run, which makes this many since the start or the load.
    pub(super) fn take_frame(&mut self, world: &World, frames: u64) {
        let stats = world.stats();
        let counts = [
            stats.dynamic,
            stats.dynamic - stats.bulk - stats.real,
            stats.bulk,
            stats.real,
        ];
        self.peaks
            .iter_mut()
            .zip(counts)
            .for_each(|(peak, count)| *peak = count.max(*peak));
        for (token, held) in world.tokens() {
            let peak = self.tokens.entry(token).or_default();
            *peak = held.max(*peak);
        }
        let work = self
            .stopwatch
            .as_ref()
            .map(|stopwatch| stopwatch.take())
            .unwrap_or_default();
        if frames > WARM_UP {
            self.work.add(&work);
            self.frame.add(self.last.0);
            self.meta.add(stats.meta_ms.into());
            self.routes.add(stats.route_ms.into());
            self.allocations += self.last.1;
            self.oldest_update = self.oldest_update.max(stats.oldest_update);
            self.longest_route_wait = self.longest_route_wait.max(stats.longest_route_wait);
        }
    }
}

#[test]
fn quantiles_are_by_nearest_rank() {
    let mut times = Times::default();
    (1..=1000).for_each(|sample| times.add(f64::from(sample) / 100.0));
    assert_eq!(
        [0.5, 0.99, 0.999, 1.0].map(|share| times.quantile(share)),
        [5.0, 9.9, 9.99, 10.0]
    );
    assert_eq!(times.mean(), 5.005);
}
