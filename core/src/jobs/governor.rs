//! Decides whether a short step is shared between threads, by timing it both ways.
//!
//! Sharing moves rows from one core's cache to another's. Between cores that share no cache, that can cost a short step more than the
//! second core gains. Results never depend on the threads, so the clock may decide this.

use std::time::Duration;

/// Steps from one trial to the next.
const ROUND: u32 = 480;
/// A trial has this many runs of steps, and every other one goes the way that is not preferred.
const RUNS: u32 = 4;
/// Steps in one run. The first is not counted, since it refills the caches.
const RUN: u32 = 13;
/// Steps that take longer than this many seconds are always shared.
const LONG: f32 = 0.0006;

/// The recent times of steps that were run in one way.
#[derive(Clone, Copy, Default)]
struct Record {
    seconds: f32,
    steps: f32,
}

impl Record {
    fn fade(&mut self) {
        self.seconds /= 2.0;
        self.steps /= 2.0;
    }
}

/// Picks the quicker of sharing a step and running it alone.
#[derive(Default)]
pub(super) struct Governor {
    /// The place of the next step in its round, which ends with a trial.
    step: u32,
    prefers_alone: bool,
    shared: Record,
    alone: Record,
    /// A fading mean of the seconds that steps take.
    recent: f32,
}

impl Governor {
    /// The place of the next step in the trial, if it is part of that.
    fn trial_step(&self) -> Option<u32> {
        self.step.checked_sub(ROUND - RUNS * RUN)
    }

    /// Whether the next step should run on the caller's thread alone.
    pub(super) fn picks_alone(&self) -> bool {
        let tries_other = self
            .trial_step()
            .is_some_and(|step| (step / RUN).is_multiple_of(2));
        self.recent < LONG && self.prefers_alone != tries_other
    }

    /// Notes the `time` of a step that was run as [`Self::picks_alone`] said.
    pub(super) fn note(&mut self, time: Duration) {
        let seconds = time.as_secs_f32();
        if self.trial_step().is_some_and(|step| step % RUN > 0) {
            let record = if self.picks_alone() {
                &mut self.alone
            } else {
                &mut self.shared
            };
            record.seconds += seconds;
            record.steps += 1.0;
        }
        self.recent += (seconds - self.recent) / 8.0;
        self.step = (self.step + 1) % ROUND;
        if self.step == 0 {
            self.prefers_alone =
                self.alone.seconds * self.shared.steps < self.shared.seconds * self.alone.steps;
            self.alone.fade();
            self.shared.fade();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of steps that run alone in the last of three rounds, if a step takes these microseconds each way.
    fn share_alone(governor: &mut Governor, shared: u64, alone: u64) -> f32 {
        let mut count = 0;
        for step in 0..3 * ROUND {
            let is_alone = governor.picks_alone();
            count += u32::from(is_alone && step >= 2 * ROUND);
            governor.note(Duration::from_micros(if is_alone { alone } else { shared }));
        }
        count as f32 / ROUND as f32
    }

    #[test]
    fn short_steps_go_the_quicker_way_as_that_changes() {
        let mut governor = Governor::default();
        assert!(share_alone(&mut governor, 300, 350) < 0.06);
        assert!(share_alone(&mut governor, 400, 350) > 0.94);
        assert!(share_alone(&mut governor, 300, 350) < 0.06);
    }

    #[test]
    fn long_steps_are_never_tried_alone() {
        assert_eq!(share_alone(&mut Governor::default(), 900, 800), 0.0);
    }
}
