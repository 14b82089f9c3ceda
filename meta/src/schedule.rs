//! Whose turn it is to be ticked.

use populace_core::{Clocks, FairQueue, Time, state};

use crate::PresenceRules;

/// The classes of virtual objects: near a viewer, and far from all.
pub(crate) const NEAR: usize = 0;
pub(crate) const FAR: usize = 1;
/// Bulk and real objects that have something to decide. They go first, since someone may be looking.
const WOKEN: usize = 2;

pub(crate) struct Schedule {
    queue: FairQueue,
    periods: [Time; 2],
    /// How many of each class may be ticked before they are due. A class earns its length in each period, so objects
    /// that joined together are spread evenly, and no frame gets them all.
    allowance: [f32; 2],
}

impl Schedule {
    pub(crate) fn new(rows: usize, rules: &PresenceRules) -> Self {
        let periods = [rules.near_period.0, rules.far_period.0];
        Self { queue: FairQueue::new(rows, 3), periods, allowance: [0.0; 2] }
    }

    pub(crate) fn set_periods(&mut self, rules: &PresenceRules) {
        self.periods = [rules.near_period.0, rules.far_period.0];
    }

    /// Books the next tick of a virtual object.
    #[inline]
    pub(crate) fn book(&mut self, row: usize, class: usize, now: Time) {
        self.queue.push(row, class, now + self.periods[class]);
    }

    /// Asks for a tick as soon as may be.
    #[inline]
    pub(crate) fn wake(&mut self, row: usize, now: Time) {
        if self.queue.class_of(row) != Some(WOKEN) {
            self.queue.push(row, WOKEN, now);
        }
    }

    pub(crate) fn remove(&mut self, row: usize) {
        self.queue.remove(row);
    }

    pub(crate) fn begin_frame(&mut self, clocks: &Clocks) {
        for class in [NEAR, FAR] {
            let share = (clocks.step as f32 / self.periods[class] as f32).min(1.0);
            self.allowance[class] = self.allowance[class].fract() + self.queue.waiting(class) as f32 * share;
        }
    }

    /// Takes the next row to tick in this frame: the most overdue first.
    #[inline]
    pub(crate) fn take(&mut self, now: Time) -> Option<usize> {
        let ready =
            |&class: &usize| self.allowance[class] >= 1.0 || self.queue.front(class).is_some_and(|f| f.0 <= now);
        let row = self
            .queue
            .most_overdue([WOKEN])
            .or_else(|| self.queue.most_overdue([NEAR, FAR].into_iter().filter(ready)))?;
        if let Some(allowance) = self.queue.class_of(row).and_then(|class| self.allowance.get_mut(class)) {
            *allowance = (*allowance - 1.0).max(0.0);
        }
        self.queue.remove(row);
        Some(row)
    }

    /// The longest that any virtual object has gone without a tick.
    pub(crate) fn oldest(&self, now: Time) -> Time {
        let age = |class: usize| {
            self.queue.front(class).map_or(0, |(due, _)| (now + self.periods[class]).saturating_sub(due))
        };
        age(NEAR).max(age(FAR))
    }
}

state!(Schedule { queue, allowance });
