//! Budgets for deferred work.
//!
//! Work is cut into small units that run in waves, in queue order. The clock is read only between waves: with a
//! deadline inside a wave, which units finish would depend on the race between workers.

use std::time::Instant;

/// A wave of this many units counts for as much in the estimate of their cost as all waves before it.
const TRUSTED_UNITS: usize = 32;

/// The share of a timed budget that waves aim to fill. The rest is for a last wave of unusually dear units.
const AIM: f32 = 0.98;

/// How much of one kind of deferred work a frame may do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Budget {
    /// A ceiling in milliseconds. At least one unit runs in each frame, however low it is.
    Milliseconds(f32),
    /// A count of units, which is the same on every machine.
    Units(u32),
}

/// Spends a [`Budget`], frame after frame.
pub struct Meter {
    budget: Budget,
    largest_wave: usize,
    /// What a unit has cost of late, in seconds. It only sizes waves, so it is not state.
    unit_cost: f32,
}

impl Meter {
    /// A meter whose waves have at most `largest_wave` units.
    pub fn new(budget: Budget, largest_wave: usize) -> Self {
        Self { budget, largest_wave, unit_cost: 20e-6 }
    }

    /// Calls `wave` until the budget or the work runs out. It is told how many units it may run, and returns how
    /// many it ran. Returns the units run in all.
    pub fn spend(&mut self, wave: impl FnMut(usize) -> usize) -> usize {
        let start = Instant::now();
        self.spend_by(|| start.elapsed().as_secs_f32(), wave)
    }

    fn spend_by(&mut self, elapsed: impl Fn() -> f32, mut wave: impl FnMut(usize) -> usize) -> usize {
        let (mut done, mut spent) = (0, 0.0);
        loop {
            let size = match self.budget {
                Budget::Units(units) => units as usize - done,
                // A wave aims at half of what is left, so it may cost twice the estimate and still fit.
                Budget::Milliseconds(ms) => {
                    (((ms * 1e-3 * AIM - spent) / (2.0 * self.unit_cost)) as usize).max(usize::from(done == 0))
                }
            };
            let size = size.min(self.largest_wave);
            let ran = if size == 0 { 0 } else { wave(size) };
            if ran == 0 {
                return done;
            }
            done += ran;
            if let Budget::Milliseconds(_) = self.budget {
                let before = std::mem::replace(&mut spent, elapsed());
                // A thread that was descheduled says nothing about the next wave, so one wave can only do so much.
                let measured = ((spent - before) / ran as f32).clamp(1e-9, self.unit_cost * 8.0);
                // The last waves of a frame are small, and a few cheap units must not pass for the rule.
                self.unit_cost += (measured - self.unit_cost) * ran as f32 / (ran + TRUSTED_UNITS) as f32;
            }
            if ran < size {
                return done;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::Random;

    /// Spends one frame on endless work, by a clock that only the work moves. Returns the seconds spent.
    fn overloaded_frame(meter: &mut Meter, mut cost: impl FnMut() -> f32) -> f32 {
        let clock = Cell::new(0.0);
        let wave = |size| {
            (0..size).for_each(|_| clock.set(clock.get() + cost()));
            size
        };
        meter.spend_by(|| clock.get(), wave);
        clock.get()
    }

    #[test]
    fn a_timed_budget_is_nearly_filled_and_not_passed() {
        let mut meter = Meter::new(Budget::Milliseconds(1.0), 256);
        let mut random = Random::new(1, 0);
        for _ in 0..500 {
            let spent = overloaded_frame(&mut meter, || if random.chance(0.1) { 8e-6 } else { 3e-7 });
            assert!((0.95e-3..1.02e-3).contains(&spent), "{spent}");
        }
    }

    #[test]
    fn a_budget_below_one_unit_still_makes_progress() {
        let mut meter = Meter::new(Budget::Milliseconds(0.0), 256);
        assert_eq!(overloaded_frame(&mut meter, || 1.0), 1.0);
    }

    #[test]
    fn a_lockstep_budget_runs_its_count_in_fixed_waves() {
        let mut waves = Vec::new();
        let done = Meter::new(Budget::Units(600), 256).spend(|size| {
            waves.push(size);
            size
        });
        assert_eq!((done, waves), (600, vec![256, 256, 88]));
    }
}
