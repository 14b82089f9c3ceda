//! The meta tick: waves of objects catch up and decide in jobs, and then their wishes are granted on one thread.

use glam::Vec3;
use populace_core::{ClaimRequest, EventKind, Events, Jobs, Meter, Parts, flat};

use crate::motion::catch_up;
use crate::routine::{Outlook, Wishes};
use crate::schedule::{FAR, NEAR};
use crate::{Phase, Population, Presence, Setting};

/// Objects in one job.
const GRAIN: usize = 64;

/// Runs the meta tick. It holds only scratch memory for one wave.
pub struct Ticker {
    /// For each need, its label's number in the level.
    labels: Vec<Option<usize>>,
    rows: Vec<u32>,
    wishes: Vec<Wishes>,
    requests: Vec<ClaimRequest>,
}

impl Ticker {
    /// The most objects in a wave.
    pub const LARGEST_WAVE: usize = 256;

    /// A ticker for one content, and for the static objects as they are now.
    pub fn new(setting: &Setting<'_>) -> Self {
        Self {
            labels: setting.rules.needs.iter().map(|need| setting.statics.find_label(&need.label)).collect(),
            rows: Vec::with_capacity(Self::LARGEST_WAVE),
            wishes: Vec::with_capacity(Self::LARGEST_WAVE),
            requests: Vec::with_capacity(Self::LARGEST_WAVE),
        }
    }

    /// Ticks the objects whose turn it is, as far as the budget allows. Returns how many.
    pub fn tick(
        &mut self,
        population: &mut Population,
        setting: &Setting<'_>,
        viewers: &[Vec3],
        jobs: &mut Jobs,
        meter: &mut Meter,
        events: &mut Events,
    ) -> usize {
        population.schedule.begin_frame(setting.clocks);
        meter.spend(|size| {
            self.rows.clear();
            let turns = std::iter::from_fn(|| population.schedule.take(setting.clocks.play));
            self.rows.extend(turns.take(size).map(|row| row as u32));
            self.rows.sort_unstable();
            self.decide(population, setting, jobs);
            self.grant(population, setting, events);
            self.book(population, setting, viewers);
            self.rows.len()
        })
    }

    fn decide(&mut self, population: &mut Population, setting: &Setting<'_>, jobs: &mut Jobs) {
        self.wishes.resize(self.rows.len(), Wishes::default());
        let outlook = Outlook { setting, slots: &population.slots, labels: &self.labels };
        let runs = population.objects.part().deal(&self.rows, GRAIN).zip(self.wishes.chunks_mut(GRAIN));
        jobs.for_each(c"meta tick", runs, |((rows, mut objects), wishes), _| {
            for (&row, wishes) in rows.iter().zip(wishes) {
                let row = row as usize;
                let late = match objects.presence[row] {
                    Presence::VIRTUAL => catch_up(&mut objects, row, setting),
                    _ => 0,
                };
                *wishes = outlook.advance(&mut objects, row, late);
            }
        });
    }

    /// Releases, and then claims.
    fn grant(&mut self, population: &mut Population, setting: &Setting<'_>, events: &mut Events) {
        let slots = setting.statics.slots();
        let note = |population: &Population, events: &mut Events, kind, row: usize| {
            let routine = population.objects.routine[row];
            let need = setting.rules.need(population.objects.kind[row], routine.need);
            events.note_at(kind, population.id(row), need.name, slots[routine.slot as usize].owner);
        };

        self.requests.clear();
        for (&row, wishes) in self.rows.iter().zip(&self.wishes) {
            let row = row as usize;
            if wishes.started {
                note(population, events, EventKind::NeedStarted, row);
            }
            if let Some(why) = wishes.ended {
                population.end_errand(setting, row, why, events);
                population.end_need(setting, row, why, events);
            }
            if let Some(slot) = wishes.onward {
                population.head_for(setting, row, slot);
            }
            if let Some((need, request)) = wishes.next {
                population.objects.routine[row].need = need;
                self.requests.push(request);
            }
        }
        let routines = &mut population.objects.routine;
        population.slots.resolve(&mut self.requests, |request, claim| routines[request.owner as usize].claim = claim);
        for row in self.requests.iter().map(|request| request.owner as usize) {
            let routine = &mut population.objects.routine[row];
            if let Some(slot) = routine.claim.thing() {
                (routine.phase, routine.circuit) =
                    (Phase::GOING, setting.statics.next_in_circuit(slot).is_some().into());
                population.head_for(setting, row, slot as u32);
                note(population, events, EventKind::NeedChosen, row);
            }
        }
    }

    /// Asks for routes that are running out, and books the next tick of those who are virtual.
    fn book(&self, population: &mut Population, setting: &Setting<'_>, viewers: &[Vec3]) {
        let near = setting.rules.presence.near_range.0 * setting.rules.presence.near_range.0;
        for row in self.rows.iter().map(|&row| row as usize) {
            population.ask_route(setting, row);
            if population.objects.presence[row] == Presence::VIRTUAL {
                let place = flat(population.objects.position(row));
                // One that outran the part of its route that it held has time to make up.
                let is_behind = population.objects.moved_at[row] < setting.clocks.play;
                let is_near = is_behind || viewers.iter().any(|&viewer| flat(viewer).distance_squared(place) <= near);
                population.schedule.book(row, if is_near { NEAR } else { FAR }, setting.clocks.play);
            }
        }
    }
}
