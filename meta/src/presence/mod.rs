//! Who is real, bulk or virtual, and what the host is told of that.

pub mod contest;
pub mod detail;
pub mod rules;
pub mod sighting;
pub mod viewer;

use bytemuck::Zeroable;
use contest::Contest;
pub use detail::{Detail, DetailChange};
use populace_core::validity::{Validity, ascend};
use populace_core::{Column, Events, Jobs, NONE, SECOND, Time, ensure, state};
pub use rules::{DetailRules, PresenceRules};
use sighting::Pair;
pub use sighting::Sighting;

use crate::needs::mood;
use crate::objects::family;
use crate::routine::{ending, obstruction};
use crate::scheduler::turns::NEAR;
use crate::travel::motion::move_to_now;
use crate::travel::traffic::Traffic;
use crate::travel::{spacing, trail};
use crate::{Control, Eye, ObjectTables, Objects, Places, Presence, Setting, Turns, density};

/// Frames from one review to the next.
const REVIEW_FRAMES: u64 = 6;
/// Frames from one look at whether a bulk object stands inside another to the next.
const SPACING_FRAMES: u64 = 48;
/// An object keeps its presence up to this many times the range, and counts as this much nearer than it is in the
/// contest for a place. So nobody flickers at a boundary.
const STICKINESS: f32 = 1.1;
/// Seconds for which an object is not made real again, after the host refused to spawn it.
const BARRED_SECONDS: u32 = 5;

/// An object whose presence has just changed.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// The object's row.
    pub row: usize,
    /// The presence that the object had.
    pub from: Presence,
    /// The presence that the object has now.
    pub to: Presence,
    /// The agent index that the object took or left, if `from` or `to` is real.
    pub agent: usize,
}

/// The lists of real and bulk objects.
pub struct Presences {
    /// The row of the object with each agent index, or `NONE`. A real object keeps its index for as long as it is real.
    agent_rows: Column<u32>,
    /// The agent indices that are taken, ascending.
    taken: Column<u32>,
    /// The rows of the real objects, ascending.
    real: Column<u32>,
    /// The rows of the bulk objects, ascending.
    bulk: Column<u32>,
    /// The rows of the objects that are to be real wherever they are.
    pinned: Column<u32>,
    /// The share of each object's bulk range that the next review looks at first. In a crowd the cap is reached well within that.
    horizon: f32,
    next_review: u64,
    /// Each viewer that has an id with each object in its range, ascending.
    pairs: Vec<Pair>,
    // The rest is scratch memory.
    contest: Contest,
    changes: Vec<Change>,
    next_pairs: Vec<Pair>,
    ranks: Vec<u64>,
}

impl Presences {
    /// Empty lists, for a population of at most `objects`. The viewers' lists can hold `pairs`
    /// objects.
    pub fn new(rules: &PresenceRules, objects: usize, pairs: usize) -> Self {
        let real = usize::from(rules.real_cap);
        let bulk = usize::from(rules.bulk_cap);
        Self {
            agent_rows: Column::filled(real, NONE),
            taken: Column::with_capacity(real),
            real: Column::with_capacity(real),
            bulk: Column::with_capacity(bulk),
            pinned: Column::with_capacity(real),
            horizon: STICKINESS,
            next_review: 0,
            pairs: Vec::with_capacity(pairs),
            contest: Contest::new(objects, real, bulk),
            next_pairs: Vec::with_capacity(pairs),
            ranks: Vec::with_capacity(real.max(crate::MAX_VIEWERS)),
            changes: Vec::with_capacity(2 * (real + bulk)),
        }
    }

    /// The row of the object with each agent index, or `NONE`.
    #[inline]
    pub fn agent_rows(&self) -> &[u32] {
        &self.agent_rows
    }

    /// The agent indices that are taken, ascending.
    #[inline]
    pub fn taken(&self) -> &[u32] {
        &self.taken
    }

    /// The rows of the real objects, ascending.
    pub fn real(&self) -> &[u32] {
        &self.real
    }

    /// The rows of the bulk objects, ascending.
    pub fn bulk(&self) -> &[u32] {
        &self.bulk
    }

    /// Checks the lists against a population that is valid. No list has room for more than its cap.
    pub fn validate(&self, objects: &Objects) -> Validity {
        let rows = || objects.ids.iter().map(|id| id.index());
        let lists = |list: &[u32], has: &dyn Fn(usize) -> bool| {
            list.iter()
                .map(|&row| row as usize)
                .eq(rows().filter(|&row| has(row)))
        };
        let mut pinned = self.pinned.to_vec();
        pinned.sort_unstable();
        ensure! {
            "the real and the bulk are within their caps, and listed":
                lists(&self.real, &|row| objects.presence[row] == Presence::REAL)
                    && lists(&self.bulk, &|row| objects.presence[row] == Presence::BULK),
            "each real object has an agent index of its own": self.taken.len() == self.real.len()
                && self.real.iter().all(|&row| self.agent_rows.get(objects.agent[row as usize] as usize) == Some(&row))
                && self.taken.iter().copied().eq((0..).zip(&*self.agent_rows).filter(|it| *it.1 != NONE).map(|it| it.0)),
            "those who are kept real are listed": lists(&pinned, &|row| objects.control[row].pins(objects.presence[row])),
            "each viewer has each object once": ascend(&self.pairs, Pair::key) && (0.0..=STICKINESS).contains(&self.horizon),
        }
        Ok(())
    }

    /// Whether there is an agent index for one more object that is to be real wherever it is.
    pub fn can_pin(&self) -> bool {
        !self.pinned.is_full()
    }

    /// Gives an object another `control`, and pins or unpins it to suit. Returns false, and changes nothing, if every
    /// agent index is pinned already.
    #[must_use]
    pub fn set_control(&mut self, objects: &mut Objects, row: usize, control: Control) -> bool {
        match (
            control.pins(objects.presence[row]),
            self.pinned.contains(&(row as u32)),
        ) {
            (true, false) if !self.can_pin() => return false,
            (true, false) => self.pinned.push(row as u32),
            (false, true) => self.pinned.retain(|other| other != row as u32),
            _ => {}
        }
        objects.control[row] = control;
        self.hurry();
        true
    }

    /// Whether it is time to review who is what.
    pub fn is_due(&self, setting: &Setting<'_>) -> bool {
        setting.clocks.frame >= self.next_review || setting.is_skipping()
    }

    /// Makes the next frame review every object's presence.
    pub fn hurry(&mut self) {
        self.next_review = 0;
    }

    /// Takes the body from an object that the host could not spawn, in this frame's review.
    pub fn refuse(&mut self, objects: &mut Objects, setting: &Setting<'_>, row: usize) {
        objects.barred_until[row] = (setting.clocks.play / SECOND) as u32 + BARRED_SECONDS;
        self.hurry();
    }

    /// Strikes an object that is about to be removed from every list.
    pub fn forget(&mut self, objects: &Objects, row: usize) {
        if objects.presence[row] == Presence::REAL {
            self.agent_rows[objects.agent[row] as usize] = NONE;
            self.taken.retain(|agent| agent != objects.agent[row]);
        }
        self.pinned.retain(|other| other != row as u32);
        if objects.presence[row] != Presence::VIRTUAL {
            [&mut self.real, &mut self.bulk]
                .into_iter()
                .for_each(|list| list.retain(|other| other != row as u32));
        }
    }

    /// Every few frames, works out who should be what, and makes it so. Those who stop being real come first. In a skip,
    /// only those who are pinned are anything but virtual. `None` means that it is not the time.
    pub fn review(
        &mut self,
        tables: &mut ObjectTables<'_>,
        viewers: &[Eye],
        setting: &Setting<'_>,
        events: &mut Events,
        jobs: &mut Jobs,
    ) -> Option<&[Change]> {
        let objects = &mut *tables.objects;
        if std::mem::take(&mut objects.has_regrouped) == 0 && !self.is_due(setting) {
            return None;
        }
        self.next_review = if setting.is_skipping() {
            0
        } else {
            setting.clocks.frame + REVIEW_FRAMES
        };
        self.horizon = self.contest.run(
            objects,
            &tables.places.cells,
            viewers,
            setting,
            &self.pinned,
            self.horizon,
            jobs,
        );
        // An object that a spawner has just replaced stays virtual until it is removed.
        for doomed in &objects.doomed {
            self.contest
                .chosen
                .iter_mut()
                .for_each(|chosen| chosen.retain(|&row| row as usize != doomed.index()));
        }
        self.apply(objects, tables.turns, setting);
        self.pinned
            .retain(|row| objects.control[row as usize].pins(objects.presence[row as usize]));
        for &Change { row, from, to, .. } in &self.changes {
            if tables.objects.mover(row) == row {
                family::carry(setting, tables.objects, &mut tables.places.cells, row);
            }
            if to == Presence::REAL {
                obstruction::step_out_of_prop(setting, tables, row);
                trail::resume_trail(tables.objects, row);
            }
            if from == Presence::VIRTUAL && !tables.objects.control[row].has(Control::OWN_BODY) {
                spacing::stand_clear(setting, tables.objects, &tables.places.cells, row);
            }
            if to != Presence::VIRTUAL {
                ending::rouse(setting, tables, row, events);
            }
        }
        Some(&self.changes)
    }

    /// The rows of the real objects, and then of the bulk ones.
    fn present(&self) -> impl Iterator<Item = usize> + '_ {
        self.real
            .iter()
            .chain(self.bulk.iter())
            .map(|&row| row as usize)
    }

    /// In frames between reviews: counts the real and bulk objects in the cells where they are,
    /// wakes those that a mood overrules, and keeps bulk ones apart.
    pub fn look_after(
        &self,
        setting: &Setting<'_>,
        objects: &mut Objects,
        places: &mut Places,
        turns: &mut Turns,
        traffic: &mut Traffic,
    ) {
        let is_turn = |turn| {
            setting.clocks.frame % REVIEW_FRAMES == turn || setting.clocks.step > SECOND / 20
        };
        let share = (setting.clocks.frame % (4 * REVIEW_FRAMES)) as usize;
        let rows = || {
            self.present()
                .skip(share)
                .step_by(4 * REVIEW_FRAMES as usize)
        };
        rows().for_each(|row| objects.prefetch_grid_entry(row));
        for row in rows() {
            density::enter_grid(setting.rules, objects, &mut places.cells, row);
            if mood::mood_overrules(setting.rules, objects, &places.ambiences, row) {
                turns.wake(row, setting.clocks.play);
            }
        }
        let phase = (setting.clocks.frame % SPACING_FRAMES) as usize;
        for &row in self
            .bulk
            .iter()
            .skip(phase)
            .step_by(SPACING_FRAMES as usize)
        {
            spacing::step_clear(setting, objects, &places.cells, row as usize);
        }
        if is_turn(REVIEW_FRAMES / 2 + 1) {
            traffic
                .pedestrians
                .direct(objects, setting, &self.real, &self.bulk);
        }
        if is_turn(REVIEW_FRAMES / 2) {
            traffic.direct(
                objects,
                setting,
                self.real
                    .iter()
                    .chain(self.bulk.iter())
                    .map(|&row| row as usize),
            );
        }
    }

    fn apply(&mut self, objects: &mut Objects, turns: &mut Turns, setting: &Setting<'_>) {
        let [real, bulk] = &self.contest.chosen;
        let now = setting.clocks.play;
        self.changes.clear();
        let mut change = |row: u32, to: Presence| {
            let row = row as usize;
            let from = std::mem::replace(&mut objects.presence[row], to);
            if from == to {
                return;
            } else if from == Presence::REAL {
                self.agent_rows[objects.agent[row] as usize] = NONE;
                objects.moved_at[row] = now;
            } else {
                move_to_now(&mut objects.part(), row, setting);
                objects.moved_at[row] = now;
                turns.remove(row);
                // The object may not have meant to look round for a whole period.
                objects.routine[row].look_at = objects.routine[row].look_at.min(now + SECOND / 2);
            }
            let position = objects.position(row);
            let dodge = std::mem::replace(&mut objects.dodge[row], Zeroable::zeroed());
            // It stays where it was last seen, unless it has a way to go back to.
            if to == Presence::REAL || !objects.journey[row].is_under_way() {
                objects.part().set_position(row, position + dodge.offset());
            }
            objects.visible[row] = if to == Presence::REAL {
                detail::UNTOLD
            } else {
                0
            };
            match to {
                Presence::REAL => {
                    let agent = self
                        .agent_rows
                        .iter()
                        .position(|&agent| agent == NONE)
                        .expect("the cap leaves an agent index");
                    self.agent_rows[agent] = row as u32;
                    objects.agent[row] = agent as u32;
                }
                // What the object has to do soon is booked at its first tick.
                Presence::VIRTUAL if objects.routine[row].need == 0 => {
                    turns.book(row, NEAR, now, Time::MAX)
                }
                Presence::VIRTUAL => {
                    turns.book(row, NEAR, now, now + (row as Time % 8) * SECOND / 8)
                }
                _ => {}
            }
            self.changes.push(Change {
                row,
                from,
                to,
                agent: objects.agent[row] as usize,
            });
        };
        for row in without(&self.real, real) {
            change(
                row,
                if bulk.binary_search(&row).is_ok() {
                    Presence::BULK
                } else {
                    Presence::VIRTUAL
                },
            );
        }
        without(real, &self.real).for_each(|row| change(row, Presence::REAL));
        without(&self.bulk, bulk)
            .filter(|row| real.binary_search(row).is_err())
            .for_each(|row| change(row, Presence::VIRTUAL));
        without(bulk, &self.bulk).for_each(|row| change(row, Presence::BULK));
        self.real.replace(real.iter().copied());
        self.bulk.replace(bulk.iter().copied());
        self.taken.replace(
            (0..self.agent_rows.len() as u32)
                .filter(|&agent| self.agent_rows[agent as usize] != NONE),
        );
    }

    /// Whether the last frame has reviewed who is what, or this one must because of a sudden change.
    pub fn has_news(&self, setting: &Setting<'_>, objects: &Objects) -> bool {
        self.next_review == 0
            || self.next_review + 1 == setting.clocks.frame + REVIEW_FRAMES
            || objects.has_regrouped == 1
    }
}

/// The items of `all` that are not in `others`. Both ascend.
fn without<'a>(all: &'a [u32], others: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    let mut others = others.iter().peekable();
    all.iter().copied().filter(move |item| {
        while others.next_if(|&other| other < item).is_some() {}
        others.peek() != Some(&item)
    })
}

state!(Presences {
    "seats" = agent_rows,
    "taken" = taken,
    "real" = real,
    "bulk" = bulk,
    "pinned" = pinned,
    "horizon" = horizon,
    "next_review" = next_review,
    "pairs" = pairs,
});
