//! The meta tick. A wave of objects catches up in jobs, goes on with its needs on one thread, chooses new ones in jobs,
//! and claims those on one thread.

use populace_core::{Events, Jobs, Meter, NONE, Parts, SECOND, Time, nanoseconds};

use crate::needs::choice::{Choice, Chooser};
use crate::needs::{conduct, start};
use crate::objects::family;
use crate::routine::{Motive, Stretch};
use crate::scheduler::turns::{FAR, NEAR};
use crate::spawning::spawner;
use crate::travel::motion::move_to_now;
use crate::travel::{self, motion};
use crate::{
    Eye, ObjectTables, Objects, Phase, Presence, Setting, Spawners, density, group, mortality,
};

/// Objects in one job.
const GRAIN: usize = 64;

/// One object's turn.
#[derive(Clone, Copy, Default)]
struct Turn {
    /// How long ago it arrived, and then how long ago it was free to go on.
    late: Time,
    /// The slot that it held.
    left: u32,
    /// How far it is from the nearest viewer, if it is virtual.
    distance: f32,
}

/// Runs the meta tick. It holds only scratch memory for one wave.
pub struct Ticker {
    /// For each need, its label's number in the level.
    labels: Vec<Option<usize>>,
    rows: Vec<u32>,
    turns: Vec<Turn>,
    /// Those who choose, each with the slot that it held.
    choices: Vec<(usize, u32, Option<Choice>)>,
}

impl Ticker {
    /// The most objects in a wave.
    pub const LARGEST_WAVE: usize = 256;

    /// A ticker for one content, and for the static objects as they are now.
    pub fn new(setting: &Setting<'_>) -> Self {
        Self {
            labels: setting
                .rules
                .needs
                .iter()
                .map(|need| setting.statics.find_label(&need.label))
                .collect(),
            rows: Vec::with_capacity(Self::LARGEST_WAVE),
            turns: Vec::with_capacity(Self::LARGEST_WAVE),
            choices: Vec::with_capacity(Self::LARGEST_WAVE),
        }
    }

    /// Ticks the objects whose turn it is, as far as the budget allows. Returns how many.
    pub fn tick(
        &mut self,
        tables: &mut ObjectTables<'_>,
        viewers: &[Eye],
        spawners: &mut Spawners,
        setting: &Setting<'_>,
        jobs: &mut Jobs,
        meter: &mut Meter,
        events: &mut Events,
    ) -> usize {
        tables.turns.begin_frame(setting.clocks);
        meter.spend(|size| self.wave(tables, viewers, spawners, setting, jobs, size, events))
    }

    /// Ticks up to `size` of them.
    pub(crate) fn wave(
        &mut self,
        tables: &mut ObjectTables<'_>,
        viewers: &[Eye],
        spawners: &mut Spawners,
        setting: &Setting<'_>,
        jobs: &mut Jobs,
        size: usize,
        events: &mut Events,
    ) -> usize {
        self.rows.clear();
        let due = std::iter::from_fn(|| tables.turns.take(setting.clocks.play));
        self.rows.extend(due.take(size).map(|row| row as u32));
        self.rows.sort_unstable();
        for row in self.rows.iter().map(|&row| row as usize) {
            tables.objects.prefetch_tick(row);
            tables.objects.ids.prefetch(row);
        }
        self.catch_up(tables.objects, viewers, setting, jobs);
        self.advance(tables, spawners, setting, events);
        self.choose(tables, setting, jobs, events);
        self.book(tables, viewers, spawners, setting, events);
        self.rows.len()
    }

    fn catch_up(
        &mut self,
        objects: &mut Objects,
        viewers: &[Eye],
        setting: &Setting<'_>,
        jobs: &mut Jobs,
    ) {
        self.turns.resize(self.rows.len(), Turn::default());
        let runs = objects
            .part()
            .deal(&self.rows, GRAIN)
            .zip(self.turns.chunks_mut(GRAIN));
        jobs.for_each(c"meta tick", runs, |((rows, mut objects), turns), _| {
            for row in rows.iter().map(|&row| row as usize) {
                objects.journey[row].prefetch(setting.routing, &objects.window[row]);
            }
            for (&row, turn) in rows.iter().zip(turns) {
                let presence = objects.presence[row as usize];
                let row = row as usize;
                turn.late = if presence == Presence::REAL {
                    0
                } else {
                    move_to_now(&mut objects, row, setting)
                };
                turn.left = objects.routine[row]
                    .claim
                    .thing()
                    .map_or(NONE, |slot| slot as u32);
                turn.distance = if presence == Presence::VIRTUAL {
                    crate::presence::viewer::distance(viewers, objects.position(row))
                } else {
                    0.0
                };
            }
        });
    }

    fn advance(
        &mut self,
        tables: &mut ObjectTables<'_>,
        spawners: &mut Spawners,
        setting: &Setting<'_>,
        events: &mut Events,
    ) {
        for &row in &self.rows {
            density::prefetch_cells(tables.objects, &tables.places.cells, row as usize);
        }
        for (row, turn) in self
            .rows
            .iter()
            .map(|&row| row as usize)
            .zip(&mut self.turns)
        {
            density::enter_grid(setting.rules, tables.objects, &mut tables.places.cells, row);
            if tables.objects.riding[row].has_kin() && tables.objects.mover(row) == row {
                family::carry(setting, tables.objects, &mut tables.places.cells, row);
            }
            if tables.objects.hibernates[row] == 0 {
                if !tables
                    .objects
                    .object_type(setting.rules, row)
                    .foes
                    .is_empty()
                {
                    mortality::skirmish(setting, tables, spawners, row, events);
                }
                turn.late = conduct::advance(setting, tables, row, turn.late, events);
            }
        }
    }

    fn choose(
        &mut self,
        tables: &mut ObjectTables<'_>,
        setting: &Setting<'_>,
        jobs: &mut Jobs,
        events: &mut Events,
    ) {
        let chooses = |objects: &Objects, row: usize| {
            let routine = &objects.routine[row];
            routine.phase == Phase::IDLE
                && routine.until <= setting.clocks.play
                && objects.hibernates[row] == 0
        };
        let all = self
            .rows
            .iter()
            .zip(&self.turns)
            .map(|(&row, turn)| (row as usize, turn.left, None));
        self.choices.clear();
        self.choices
            .extend(all.filter(|&(row, ..)| chooses(tables.objects, row)));
        self.choices
            .iter()
            .for_each(|&(row, ..)| tables.objects.prefetch_choice(row));
        let labels = &self.labels[..];
        jobs.for_each(
            c"meta choice",
            self.choices.chunks_mut(GRAIN / 2),
            |choices, _| {
                for (row, left, choice) in choices {
                    *choice = Chooser {
                        objects: tables.objects,
                        places: tables.places,
                        setting,
                        labels,
                        row: *row,
                        left: *left,
                    }
                    .choose();
                }
            },
        );
        for choice in self
            .choices
            .iter()
            .filter_map(|(.., choice)| choice.as_ref())
        {
            choice.prefetch_goal(setting);
        }
        // Quests have the first pick.
        for is_pressing in [true, false] {
            for (row, _, choice) in &self.choices {
                let motive = choice.map_or(Motive::OWN, |choice| choice.motive);
                // What the others have just begun may have ended its group.
                let is_stale =
                    motive == Motive::GROUP && group::followed(tables.objects, *row).is_none();
                if (motive >= Motive::GOAL) == is_pressing
                    && chooses(tables.objects, *row)
                    && !is_stale
                {
                    start::begin(setting, tables, *row, choice.as_ref(), events);
                }
            }
        }
    }

    /// Asks for routes that are running out, and books the next tick of those who are virtual.
    fn book(
        &self,
        tables: &mut ObjectTables<'_>,
        viewers: &[Eye],
        spawners: &mut Spawners,
        setting: &Setting<'_>,
        events: &mut Events,
    ) {
        let now = setting.clocks.play;
        for (row, turn) in self.rows.iter().map(|&row| row as usize).zip(&self.turns) {
            travel::ask_route(setting, tables.objects, tables.router, row);
            if tables.objects.presence[row] != Presence::VIRTUAL {
                continue;
            } else if mortality::heed_distance(setting, tables, viewers, row, turn.distance, events)
            {
                spawner::vanish(setting, tables.objects, spawners, row, events);
            }
            let objects = &mut *tables.objects;
            let due = Self::due(objects, setting, row);
            let goes_on = setting.is_skipping()
                && turn.late > SECOND
                && objects.journey[row].is_moving()
                && objects.moved_at[row] == now;
            if goes_on {
                objects.moved_at[row] -= turn.late.min(now);
            }
            // One that outran the part of its route that it held has time to make up.
            let is_near =
                objects.moved_at[row] < now || turn.distance <= setting.rules.presence.near_range.0;
            if goes_on
                || (setting.is_skipping()
                    && due <= now
                    && matches!(objects.routine[row].phase, Phase::USING | Phase::IDLE))
            {
                tables.turns.wake(row, now);
            } else if !tables.turns.has(row) {
                tables
                    .turns
                    .book(row, if is_near { NEAR } else { FAR }, now, due);
            }
        }
    }

    /// When a virtual object next has something to do, on the play clock. An arrival is dated back by the tick that finds it,
    /// so it counts only if something hangs on it.
    #[inline]
    fn due(objects: &Objects, setting: &Setting<'_>, row: usize) -> Time {
        let clocks = setting.clocks;
        let rules = setting.rules;
        let routine = &objects.routine[row];
        let journey = &objects.journey[row];
        let speed = || {
            journey
                .speed(setting.routing, motion::own_speed(objects, row))
                .max(1e-3)
        };
        let arrival = || {
            let left = objects.position(row).distance(journey.goal) / speed();
            clocks.play + nanoseconds(left.clamp(0.5, 3600.0))
        };
        let end = match routine.phase {
            Phase::IDLE if routine.until == 0 && objects.hibernates[row] == 0 => clocks.play,
            // It is getting out of a hazard.
            Phase::IDLE if journey.is_under_way() => routine.until,
            Phase::USING => clocks.play.saturating_add(clocks.in_play(
                routine.clock(),
                routine.until.saturating_sub(clocks.now(routine.clock())),
            )),
            Phase::GOING | Phase::SENT if journey.is_moving() => {
                let lasts = routine
                    .need(rules)
                    .and_then(|need| need.lasts)
                    .map_or(0, |lasts| clocks.in_play(lasts.clock, lasts.length));
                let is_awaited = routine.motive != Motive::OWN
                    || routine.stretch != Stretch::DIRECT
                    || routine.is_on_circuit()
                    || !objects.leader[row].is_null();
                if is_awaited || lasts < rules.presence.far_period.0 {
                    arrival()
                } else {
                    Time::MAX
                }
            }
            _ => Time::MAX,
        };

        let may_meet = journey.is_moving() && !objects.object_type(rules, row).foes.is_empty();
        // It must not pass a foe between two ticks.
        let passing = if may_meet {
            clocks.play
                + nanoseconds((1.5 * rules.presence.fight_range.0 / speed()).clamp(1.0, 3600.0))
        } else {
            Time::MAX
        };
        // A patrol would else stand at each point of its round until its next tick.
        let is_patrolling =
            routine.is_on_circuit() && routine.phase == Phase::USING && journey.is_moving();
        let next_point = if is_patrolling { arrival() } else { Time::MAX };
        end.min(routine.look_at.wrapping_sub(1))
            .min(passing)
            .min(next_point)
    }
}
