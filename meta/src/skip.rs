//! Letting much time pass at once.
//!
//! Trips take the time that they are likely to, and need no route. Only those that are still under way at the end get one.

use populace_core::{Budget, Events, Jobs, Meter};
use populace_nav::Router;

use crate::{Population, Presence, Setting, Ticker};

/// The most ticks of one object in a step, on average.
const TICKS: usize = 32;

/// Which part of a skip is under way.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Skip {
    /// None is.
    #[default]
    None,
    /// Time passes.
    Leaping,
    /// Travellers make up what they are behind by, on real routes.
    Settling,
}

impl Setting<'_> {
    #[inline]
    pub(crate) fn is_skipping(&self) -> bool {
        self.skip != Skip::None
    }
}

impl Ticker {
    /// Ticks each virtual object that is behind, with no budget. Returns whether there was any.
    pub fn make_up(
        &mut self,
        population: &mut Population,
        setting: &Setting<'_>,
        jobs: &mut Jobs,
        events: &mut Events,
    ) -> bool {
        let (now, mut is_behind) = (setting.clocks.play, false);
        for row in 0..population.ids.rows() {
            if population.ids.id(row).is_some()
                && population.objects.presence[row] == Presence::VIRTUAL
                && population.objects.moved_at[row] < now
            {
                population.wake(row, now);
                is_behind = true;
            }
        }
        let mut left = TICKS * population.ids.live();
        while let ran @ 1.. = self.wave(population, setting, jobs, left.min(Self::LARGEST_WAVE), events) {
            left -= ran;
        }
        population.answer_routes(setting, jobs, &mut Meter::new(Budget::Units(u32::MAX), Router::LARGEST_WAVE));
        is_behind
    }
}

impl Population {
    /// Forgets whatever time anyone has still to make up.
    pub fn end_skip(&mut self, setting: &Setting<'_>) {
        self.objects.moved_at.fill(setting.clocks.play);
    }
}
