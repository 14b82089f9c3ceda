//! The routine: an object's day, as a round of needs.
//!
//! It is the same in every presence, so a goal outlasts each change. A virtual or bulk object has nothing else. A real
//! one follows it for as long as its tree runs the `routine` task.

use bytemuck::{Pod, Zeroable};
use populace_core::{Claim, ClaimRequest, Claims, ClockKind, Clocks, EventKind, Reason, SECOND, Time, code, flat};
use populace_nav::{Journey, Stage, Traveller};

use crate::{MAX_NEEDS, Need, ObjectsPart, Presence, Setting};

/// How many slots a request lists.
const SLOT_CHOICES: usize = 4;
/// How long an object waits before it chooses again, when nothing was free or its need fell through.
const PAUSE: Time = 2 * SECOND;

code! {
    /// Where a [`Routine`] is in its round.
    pub struct Phase {
        /// It has no need in hand, and chooses one when `until` has passed on the play clock.
        IDLE = 0,
        /// It holds a slot, and is on its way there.
        GOING = 1,
        /// It is meeting its need, up to `until` on the clock of the need's `lasts`.
        USING = 2,
        /// Its tree or the host has other plans.
        SUSPENDED = 3,
        /// It is on an errand for the host.
        SENT = 4,
    }
}

/// What one object is doing about its needs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Routine {
    /// When the phase ends.
    pub until: Time,
    /// The slot that it holds.
    pub claim: Claim,
    /// The slot that it is at or heading for. On a circuit, that moves on from the one it holds.
    pub slot: u32,
    /// Its phase.
    pub phase: Phase,
    /// Which of its type's needs it has in hand. On an errand, 1 if it runs. While it is set aside, 1 if it walks.
    pub need: u8,
    /// 1 if `until` is on the game clock.
    on_game_clock: u8,
    /// 1 if it is at or heading for a circuit.
    pub circuit: u8,
    /// Seconds that the need takes this time, on its clock.
    pub length: f32,
}

impl Routine {
    /// A routine that will choose a need soon, though not at once.
    pub(crate) fn paused(clocks: &Clocks) -> Self {
        Self { until: clocks.play + PAUSE, ..Self::zeroed() }
    }

    /// The clock that `until` is on.
    #[inline]
    pub fn clock(&self) -> ClockKind {
        if self.on_game_clock == 1 { ClockKind::Game } else { ClockKind::Play }
    }

    /// Whether it stands in a slot, meeting a need.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.phase == Phase::USING && self.circuit == 0
    }

    /// Whether it is in a hurry.
    #[inline]
    pub fn runs(&self) -> bool {
        (self.phase == Phase::SUSPENDED && self.need == 0) || (self.phase == Phase::SENT && self.need == 1)
    }

    /// Has a task that has set it aside run or walk.
    pub fn set_gait(&mut self, runs: bool) {
        if self.phase == Phase::SUSPENDED {
            self.need = (!runs).into();
        }
    }

    /// Whether a tick would find anything to do.
    #[inline]
    pub fn is_due(&self, journey: &Journey, clocks: &Clocks) -> bool {
        let stopped = journey.stage == Stage::ARRIVED || journey.stage == Stage::NO_ROUTE;
        journey.wants_route()
            || match self.phase {
                Phase::SUSPENDED => false,
                Phase::GOING | Phase::SENT => stopped,
                _ => stopped || self.until <= clocks.now(self.clock()),
            }
    }
}

/// Now on the clock of `need`, as `met_at` counts.
pub(crate) fn stamp(need: &Need, clocks: &Clocks) -> u32 {
    (clocks.now(need.every.clock) / (SECOND / 10)) as u32
}

/// How much of its period has passed since `need` was met.
pub(crate) fn urgency(need: &Need, met_at: u32, clocks: &Clocks) -> f32 {
    stamp(need, clocks).wrapping_sub(met_at) as f32 / (need.every.length as f32 / (SECOND / 10) as f32)
}

/// What one tick of one object leaves for the single thread to do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wishes {
    /// It reached its slot, and began its need.
    pub(crate) started: bool,
    /// Its need or its errand is over, and why.
    pub(crate) ended: Option<EventKind>,
    /// The slot of a circuit to walk on to.
    pub(crate) onward: Option<u32>,
    /// A need, and the slots that it wants for it.
    pub(crate) next: Option<(u8, ClaimRequest)>,
}

/// What a tick reads, besides the object's own row.
pub(crate) struct Outlook<'a> {
    pub(crate) setting: &'a Setting<'a>,
    pub(crate) slots: &'a Claims,
    /// For each need, its label's number in the level.
    pub(crate) labels: &'a [Option<usize>],
}

impl Outlook<'_> {
    /// Takes the routine in `row` as far as it can go by now. If it has arrived, that was `late` ago.
    pub(crate) fn advance(&self, objects: &mut ObjectsPart<'_>, row: usize, late: Time) -> Wishes {
        let Setting { rules, statics, clocks, .. } = *self.setting;
        let (routine, journey, mut wishes) = (&mut objects.routine[row], &mut objects.journey[row], Wishes::default());
        match routine.phase {
            Phase::SUSPENDED => return wishes,
            Phase::SENT => {
                let reached = if journey.fell_short == 0 { EventKind::Arrived } else { EventKind::NoRoute };
                wishes.ended = match journey.stage {
                    Stage::ARRIVED => Some(reached),
                    Stage::NO_ROUTE if journey.reason() == Reason::NoRoute => Some(EventKind::NoRoute),
                    Stage::NO_ROUTE => Some(EventKind::ErrandDropped),
                    _ => None,
                };
                return wishes;
            }
            Phase::IDLE if routine.until > clocks.play => return wishes,
            Phase::IDLE => {}
            _ if journey.stage == Stage::NO_ROUTE => {
                // Or it would stay the most urgent need, and starve the others.
                objects.met_at[row][usize::from(routine.need)] =
                    stamp(rules.need(objects.kind[row], routine.need), clocks);
                return Wishes { ended: Some(EventKind::NeedDropped), ..wishes };
            }
            _ => {
                let need = rules.need(objects.kind[row], routine.need);
                if journey.stage == Stage::ARRIVED {
                    journey.stage = Stage::STILL;
                    wishes.onward = statics.next_in_circuit(routine.slot as usize).map(|slot| slot as u32);
                    if routine.phase == Phase::GOING {
                        // A little longer or shorter each time, so that neighbours drift out of step.
                        let length = (need.lasts.length as f32 * objects.random[row].between(0.85, 1.15)) as Time;
                        routine.until = clocks.ago(need.lasts.clock, late) + length;
                        routine.length = populace_core::seconds(length);
                        routine.on_game_clock = u8::from(need.lasts.clock == ClockKind::Game);
                        (routine.phase, wishes.started) = (Phase::USING, true);
                        if routine.circuit == 0 && objects.presence[row] != Presence::REAL {
                            // A body gets from the entry point to the slot by its action. Any other object is put there.
                            (objects.x[row], objects.y[row], objects.z[row]) =
                                statics.slots()[routine.slot as usize].position.into();
                        }
                    }
                }
                if routine.phase == Phase::GOING || routine.until > clocks.now(routine.clock()) {
                    return wishes;
                }
                objects.met_at[row][usize::from(routine.need)] = stamp(need, clocks);
                (wishes.ended, wishes.onward) = (Some(EventKind::NeedMet), None);
            }
        }
        wishes.next = self.choose(objects, row);
        if wishes.next.is_none() && wishes.ended.is_none() {
            objects.routine[row] = Routine::paused(clocks);
        }
        wishes
    }

    /// The most urgent need that has a free slot in range and in reach, with the nearest such slots.
    fn choose(&self, objects: &ObjectsPart<'_>, row: usize) -> Option<(u8, ClaimRequest)> {
        let Setting { rules, statics, routing, clocks, simd, .. } = *self.setting;
        let (kind, met_at, position, journey) =
            (objects.kind[row], &objects.met_at[row], objects.position(row), &objects.journey[row]);
        let needs = &rules.lifestyles[usize::from(kind)].needs;
        let mut ranked = [(0.0, 0); MAX_NEEDS];
        let ranked = &mut ranked[..needs.len()];
        for (nth, &need) in needs.iter().enumerate() {
            ranked[nth] = (urgency(&rules.needs[need], met_at[nth], clocks), nth);
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

        let has = |item| objects.inventory[row].iter().any(|held| held.0 == item);
        let traveller = Traveller::new(journey.own_profile, rules.passes(kind, has));
        let usable = |slot: u32| {
            self.slots.has_room(slot as usize)
                && routing.may_visit(&traveller, journey.shore(), statics.slots()[slot as usize].node)
        };
        ranked.iter().find_map(|&(_, nth)| {
            let (index, range) = (statics.labelled(self.labels[needs[nth]]?), rules.needs[needs[nth]].range);
            let nearest = index.nearest::<SLOT_CHOICES>(simd, flat(position), range, usable);
            Some((nth as u8, ClaimRequest::new(row as u32, 0, nearest))).filter(|(_, wish)| !wish.choices().is_empty())
        })
    }
}
