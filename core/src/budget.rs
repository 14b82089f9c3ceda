//! Budgets for deferred work.
//!
//! Work is cut into small units that run in waves, in queue order. The clock is read only between waves: with a
//! deadline inside a wave, which units finish would depend on the race between workers.

use std::time::Instant;

use serde::{Deserialize, Serialize};

/// What is left in each frame of the memory of a costly wave.
const FADE: f32 = 0.95;

/// Seconds of a timed budget that are kept back, for a last unit that is unusually costly; but at most a fifth of it.
const RESERVE: f32 = 15e-6;

/// The most units in the first wave of a timed frame.
const FIRST_WAVE: usize = 8;

/// On a tape, this ends each run of waves. A frame may have several.
const END_OF_WAVES: u16 = 0;

/// How much of one kind of deferred work a frame may do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Budget {
    /// A ceiling in milliseconds. At least one unit runs in each frame, however low it is.
    Milliseconds(f32),
    /// A count of units, which is the same on every machine.
    Units(u32),
}

/// The size of each wave of a frame. It is all that the clock decides, so with it a timed run can be repeated.
#[derive(Default)]
pub enum Tape {
    /// Nobody asks.
    #[default]
    Off,
    /// The waves of the last frame.
    Noting(Vec<u16>),
    /// The waves that the next frame must run, whatever the budget.
    Playing(Vec<u16>),
}

/// Spends a [`Budget`], frame after frame.
pub struct Meter {
    budget: Budget,
    largest_wave: usize,
    /// The most that a wave has cost of late, in seconds a unit. A mean would not do: cheap and costly units come in
    /// runs, as when a queue reaches a crowded town. It only sizes waves, so it is not state.
    costliest: f32,
    /// The same of the last wave.
    latest: f32,
    /// The units that this frame has run, the seconds that they took, and how far it has come in a tape that is playing.
    done: usize,
    seconds: f32,
    waves_played: usize,
    /// The share of the budget that the last frame used.
    used: f32,
    /// Notes or dictates the waves.
    pub tape: Tape,
}

impl Meter {
    /// A meter whose waves have at most `largest_wave` units.
    pub fn new(budget: Budget, largest_wave: usize) -> Self {
        Self {
            budget,
            largest_wave,
            costliest: 20e-6,
            latest: 0.0,
            done: 0,
            seconds: 0.0,
            waves_played: 0,
            used: 0.0,
            tape: Tape::Off,
        }
    }

    /// Begins a frame, and calls `wave` until the budget or the work runs out. It is told how many units it may run, and returns
    /// how many it ran. Returns the units run in all.
    pub fn spend(&mut self, wave: impl FnMut(usize) -> usize) -> usize {
        self.begin_frame();
        self.spend_rest(wave)
    }

    /// Makes the whole budget available again.
    pub fn begin_frame(&mut self) {
        self.done = 0;
        self.seconds = 0.0;
        self.waves_played = 0;
        self.latest = self.costliest;
        self.costliest *= FADE;
        if let Tape::Noting(sizes) = &mut self.tape {
            sizes.clear();
        }
    }

    /// Spends what the frame has left of the budget, as [`Self::spend`] does.
    pub fn spend_rest(&mut self, mut wave: impl FnMut(usize) -> usize) -> usize {
        let start = Instant::now();
        let seconds_before = self.seconds;
        let done_before = self.done;
        let mut tape = std::mem::take(&mut self.tape);
        let elapsed = || seconds_before + start.elapsed().as_secs_f32();
        match &mut tape {
            Tape::Off => self.spend_by(elapsed, wave),
            Tape::Noting(sizes) => {
                self.spend_by(elapsed, |size| {
                    // What it is offered, and not what it runs: even a wave that finds nothing to do may tidy its queue.
                    sizes.push(size as u16);
                    wave(size)
                });
                sizes.push(END_OF_WAVES);
            }
            Tape::Playing(sizes) => {
                let left = sizes.iter().skip(self.waves_played);
                for &size in left.take_while(|&&size| size != END_OF_WAVES) {
                    self.done += wave(usize::from(size).min(self.largest_wave));
                    self.waves_played += 1;
                }
                self.waves_played += 1;
            }
        }
        self.tape = tape;
        self.seconds = elapsed();
        self.used = match self.budget {
            Budget::Units(units) => self.done as f32 / units as f32,
            Budget::Milliseconds(ms) => self.seconds * 1e3 / ms,
        };
        self.done - done_before
    }

    /// The share of the budget that the last frame used.
    pub fn used(&self) -> f32 {
        self.used
    }

    fn spend_by(&mut self, elapsed: impl Fn() -> f32, mut wave: impl FnMut(usize) -> usize) {
        loop {
            let size = match self.budget {
                Budget::Units(units) => units as usize - self.done,
                // A wave aims at half of what is left, so it may cost twice the estimate and still fit.
                Budget::Milliseconds(ms) => {
                    let left = (ms * 1e-3 - RESERVE).max(ms * 0.8e-3) - self.seconds;
                    let fits = |cost: f32| (left / (2.0 * cost)) as usize;
                    let size = fits(self.costliest.max(self.latest)).max(fits(self.latest).min(2));
                    size.clamp(usize::from(self.done == 0), FIRST_WAVE + 2 * self.done)
                }
            };
            let size = size.min(self.largest_wave);
            let ran = if size == 0 { 0 } else { wave(size) };
            if ran == 0 {
                return;
            }
            self.done += ran;
            if let Budget::Milliseconds(_) = self.budget {
                let before = std::mem::replace(&mut self.seconds, elapsed());
                self.latest = ((self.seconds - before) / ran as f32).max(1e-9);
                // A thread that was descheduled says nothing about the next frame, so one wave can only do so much.
                let most = (self.costliest * 4.0).max(1e-6);
                self.costliest = self.latest.clamp(self.costliest, most);
            }
            if ran < size {
                return;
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
        meter.begin_frame();
        meter.spend_by(|| clock.get(), wave);
        clock.get()
    }

    #[test]
    fn a_timed_budget_is_nearly_filled_and_not_passed() {
        let mut meter = Meter::new(Budget::Milliseconds(1.0), 256);
        let mut random = Random::new(1, 0);
        for _ in 0..500 {
            let spent =
                overloaded_frame(&mut meter, || if random.chance(0.1) { 8e-6 } else { 3e-7 });
            assert!((0.95e-3..1.02e-3).contains(&spent), "{spent}");
        }
    }

    #[test]
    fn a_frame_that_begins_with_far_dearer_units_keeps_its_budget() {
        let mut meter = Meter::new(Budget::Milliseconds(1.0), 256);
        for frame in 0..200 {
            let spent = overloaded_frame(&mut meter, || if frame % 50 == 49 { 2e-5 } else { 5e-7 });
            assert!(frame < 5 || (0.85e-3..1e-3).contains(&spent), "{spent}");
        }
    }

    #[test]
    fn cheap_units_at_the_front_of_the_queue_do_not_hide_the_dear_ones_behind() {
        let mut meter = Meter::new(Budget::Milliseconds(0.5), 256);
        for frame in 0..200 {
            let mut cheap = 0..300;
            let spent = overloaded_frame(&mut meter, || cheap.next().map_or(5e-6, |_| 1e-7));
            assert!(frame < 5 || (0.45e-3..0.5e-3).contains(&spent), "{spent}");
        }
    }

    #[test]
    fn a_budget_below_one_unit_still_makes_progress() {
        let mut meter = Meter::new(Budget::Milliseconds(0.0), 256);
        assert_eq!(overloaded_frame(&mut meter, || 1.0), 1.0);
    }

    #[test]
    fn two_runs_of_waves_share_a_budget_and_replay_apart() {
        let play = |meter: &mut Meter| {
            let first = meter.spend(|size| size.min(30));
            [first, meter.spend_rest(|size| size)]
        };
        let mut meter = Meter::new(Budget::Units(100), 64);
        meter.tape = Tape::Noting(Vec::new());
        assert_eq!(play(&mut meter), [30, 70]);
        let Tape::Noting(sizes) = meter.tape else {
            unreachable!()
        };
        let mut replay = Meter::new(Budget::Units(1), 64);
        replay.tape = Tape::Playing(sizes);
        assert_eq!(play(&mut replay), [30, 70]);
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
