//! Whose turn it is to be ticked.

use populace_core::{Clocks, FairQueue, SECOND, Time, state};

use crate::PresenceRules;

/// The class of virtual objects that are near a viewer.
pub const NEAR: usize = 0;
/// The class of virtual objects that are far from all viewers.
pub const FAR: usize = 1;
/// Objects that have something to decide now. They go first, since someone may be looking.
const WOKEN: usize = 2;
/// The classes from this one on are a timing wheel, for what falls due before the period is over.
/// Each class is one notch of the wheel.
const WHEEL: usize = 3;
const NOTCHES: Time = 192;
const NOTCH: Time = SECOND / 8;
/// A class runs this far ahead for each of its objects, up to a sixteenth of its period. A fright in a dense crowd holds it up
/// for a time that grows with the population, and nobody is then late.
const LEAD: Time = SECOND / 128_000;
/// A new object in one of this many first rows is ticked within a second.
const PROMPT_ROWS: usize = 800;

/// When each object has its next meta tick.
pub struct Turns {
    queue: FairQueue,
    periods: [Time; 2],
    /// How many of each class may be ticked before they are due. A class earns its length in each period, so objects
    /// that joined together are spread evenly, and no frame gets them all.
    allowance: [f32; 2],
    /// No notch before this one has anyone, counted from the start. This only spares a search, so
    /// it is not state.
    notch: Time,
}

impl Turns {
    pub(crate) fn new(rows: usize, rules: &PresenceRules) -> Self {
        let periods = [rules.near_period.0, rules.far_period.0];
        Self {
            queue: FairQueue::new(rows, WHEEL + NOTCHES as usize),
            periods,
            allowance: [0.0; 2],
            notch: 0,
        }
    }

    pub(crate) fn set_periods(&mut self, rules: &PresenceRules) {
        self.periods = [rules.near_period.0, rules.far_period.0];
    }

    /// Books the next tick of a virtual object: a period from `now`, or when something is `due` if that is sooner.
    #[inline]
    pub fn book(&mut self, row: usize, class: usize, now: Time, due: Time) {
        if due < now + self.periods[class] {
            let notch = due
                .div_ceil(NOTCH)
                .clamp(now / NOTCH + 1, now / NOTCH + NOTCHES - 1);
            self.queue
                .push(row, WHEEL + (notch % NOTCHES) as usize, notch * NOTCH);
        } else {
            self.queue.push(row, class, now + self.periods[class]);
        }
    }

    /// Books the first tick of a new object. A small population starts its day at once, and a large one over a period.
    #[inline]
    pub(crate) fn book_first(&mut self, row: usize, now: Time) {
        let due = if row < PROMPT_ROWS {
            now + row as Time * SECOND / PROMPT_ROWS as Time
        } else {
            Time::MAX
        };
        self.book(row, FAR, now, due);
    }

    pub(crate) fn is_valid(&self, is_live: impl Fn(usize) -> bool) -> bool {
        let is_allowance = |allowance: &f32| (0.0..=1e9).contains(allowance);
        self.queue.is_valid()
            && self.queue.rows().all(is_live)
            && self.allowance.iter().all(is_allowance)
    }

    /// Whether a row has a turn.
    #[inline]
    pub(crate) fn has(&self, row: usize) -> bool {
        self.queue.class_of(row).is_some()
    }

    /// Asks for a tick as soon as may be.
    #[inline]
    pub fn wake(&mut self, row: usize, now: Time) {
        if self.queue.class_of(row) != Some(WOKEN) {
            self.queue.push(row, WOKEN, now);
        }
    }

    pub(crate) fn remove(&mut self, row: usize) {
        self.queue.remove(row);
    }

    /// Gives each class its share of this frame's early ticks.
    pub fn begin_frame(&mut self, clocks: &Clocks) {
        for class in [NEAR, FAR] {
            let waiting = self.queue.waiting(class);
            let period = self.periods[class];
            let lead = (waiting as Time * LEAD).min(period / 16);
            let share = (clocks.step as f32 / (period - lead) as f32).min(1.0);
            // What a busy frame has left unspent wins the lead back.
            let owed =
                self.allowance[class].min(1.0 + waiting as f32 * lead as f32 / period as f32);
            self.allowance[class] = owed + waiting as f32 * share;
        }
    }

    /// The class of the first notch that has anyone who is due.
    #[inline]
    fn turn_wheel(&mut self, now: Time) -> Option<usize> {
        let class = |notch: Time| WHEEL + (notch % NOTCHES) as usize;
        for passed in 0.. {
            if self
                .queue
                .front(class(self.notch))
                .is_some_and(|(due, _)| due <= self.notch * NOTCH)
            {
                return Some(class(self.notch));
            } else if self.notch >= now / NOTCH {
                break;
            }
            self.notch += 1;
            if passed == NOTCHES {
                // Much time has gone by at once.
                let first = (0..NOTCHES)
                    .filter_map(|notch| self.queue.front(class(notch)))
                    .min();
                self.notch = first.map_or(now, |(due, _)| due.min(now)) / NOTCH;
            }
        }
        None
    }

    /// Takes the next row to tick in this frame: the most overdue first.
    #[inline]
    pub fn take(&mut self, now: Time) -> Option<usize> {
        let row = self.queue.most_overdue([WOKEN]).or_else(|| {
            let notch = self.turn_wheel(now);
            let ready = |&class: &usize| {
                self.allowance[class] >= 1.0 || self.queue.front(class).is_some_and(|f| f.0 <= now)
            };
            self.queue
                .most_overdue([NEAR, FAR].into_iter().filter(ready).chain(notch))
        })?;
        if let Some(allowance) = self
            .queue
            .class_of(row)
            .and_then(|class| self.allowance.get_mut(class))
        {
            *allowance = (*allowance - 1.0).max(0.0);
        }
        self.queue.remove(row);
        Some(row)
    }

    /// The longest that any virtual object has gone without a tick.
    pub fn oldest(&self, now: Time) -> Time {
        let age = |class: usize| {
            self.queue.front(class).map_or(0, |(due, _)| {
                (now + self.periods[class]).saturating_sub(due)
            })
        };
        age(NEAR).max(age(FAR))
    }
}

state!(Turns { "queue" = queue, "allowance" = allowance });
