//! Choosing an object's next need. A choice only reads, so it runs in jobs.

use std::cell::Cell;

use glam::Vec3;
use populace_core::lanes::prefetch;
use populace_core::{ClaimRequest, NONE, ObjectId, Random, flat};

use crate::needs::bounds::Zone;
use crate::needs::{flee, mood, retry, stroll};
use crate::routine::{self, Motive, goal};
use crate::travel::{self, nearby, obstacles};
use crate::{Behaviour, Cohesion, Objects, Places, Setting, density, group};

/// How many slots a choice lists, and how many spots are tried for a stroll.
const SLOT_CHOICES: usize = 4;

/// A search that has met this many slots with no room round them gives up, and tries once more from a random distance on.
/// Otherwise each choice in a full city would look at all of it.
const MOST_REFUSALS: usize = 200;
/// A member leaves a soft group for a need that its leader lacks, once that need has gone unmet for
/// this many periods.
const STARVED: f32 = 2.0;

/// A need, and where or with whom to meet it.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    /// The need, as an index into `Rules::needs`.
    pub need: usize,
    pub(crate) motive: Motive,
    /// The slots that would do, if the need takes a slot.
    pub slots: ClaimRequest,
    /// Where the need is met, unless it takes a slot.
    pub goal: Vec3,
    /// The object that the need is after, or null.
    pub target: ObjectId,
}

impl Choice {
    /// Prefetches what setting out for it reads of the level.
    #[inline]
    pub(crate) fn prefetch_goal(&self, setting: &Setting<'_>) {
        if let Some(&slot) = self.slots.choices().first() {
            let slot = &setting.statics.slots()[slot as usize];
            setting.network.prefetch_place(slot.position, slot.node);
        }
    }
}

/// What a quest, a mood or a group prescribes about a need's target.
#[derive(Clone, Copy)]
struct Hint {
    motive: Motive,
    position: Option<Vec3>,
    within: Option<f32>,
    /// The least metres to a slot.
    beyond: f32,
    place: u32,
    target: ObjectId,
}

impl Hint {
    fn of(motive: Motive) -> Self {
        Self {
            motive,
            position: None,
            within: None,
            beyond: 0.0,
            place: NONE,
            target: ObjectId::NULL,
        }
    }
}

/// The inputs to one object's choice.
pub struct Chooser<'a> {
    /// The dynamic objects.
    pub objects: &'a Objects,
    /// Slots, density cells and moods.
    pub places: &'a Places,
    /// Content, the level and the time.
    pub setting: &'a Setting<'a>,
    /// For each need, its label's number in the level.
    pub labels: &'a [Option<usize>],
    /// The row of the object that chooses.
    pub row: usize,
    /// The slot that the object has just left. It is not offered again, so that others get their
    /// turn.
    pub left: u32,
}

impl Chooser<'_> {
    /// Picks the next need. A fright comes first, then a quest's goal, a mood, the object's leader,
    /// and last its own schedule.
    pub fn choose(&self) -> Option<Choice> {
        let Self {
            objects,
            places,
            setting,
            row,
            ..
        } = *self;
        let rules = setting.rules;
        if objects.fright[row].until() > setting.clocks.play {
            let hint = Hint {
                position: Some(objects.fright[row].place(objects.position(row))),
                ..Hint::of(Motive::FRIGHT)
            };
            return self.offer(objects.fright[row].need as usize, hint);
        } else if let Some(goal) = goal::goals(objects, row).first() {
            let position = (goal.has_position == 1).then_some(goal.position);
            return self.offer(
                goal.need as usize,
                Hint {
                    position,
                    place: goal.place,
                    target: goal.target,
                    ..Hint::of(Motive::GOAL)
                },
            );
        } else if objects.is_steed[row] == 1 {
            // A mount waits for its rider.
            return None;
        }
        let joined = mood::mood_to_join(rules, objects, &places.ambiences, row).and_then(
            |(ambience, need)| {
                let position = (rules.needs[need].behaviour != Behaviour::Stand)
                    .then_some(ambience.cuboid.base);
                self.offer(
                    need,
                    Hint {
                        position,
                        within: Some(ambience.cuboid.radius()),
                        ..Hint::of(Motive::MOOD)
                    },
                )
            },
        );
        let own = || {
            let aim = objects.membership[row];
            let mut ranked = routine::schedule(rules, objects, row).ranked(
                &rules.needs,
                &objects.met_at[row],
                setting.clocks,
            );
            if let Some((need, beyond)) = retry::pending(&objects.routine[row]) {
                let hint = Hint {
                    beyond,
                    ..Hint::of(Motive::OWN)
                };
                let mut others = ranked.filter(|&other| other != need);
                let another = || others.find_map(|need| self.offer(need, Hint::of(Motive::OWN)));
                return self.offer(need, hint).or_else(another);
            }
            let resumed = usize::from(aim.need).checked_sub(1).and_then(|need| {
                self.offer(
                    need,
                    Hint {
                        place: aim.place,
                        ..Hint::of(Motive::OWN)
                    },
                )
            });
            resumed.or_else(|| ranked.find_map(|need| self.offer(need, Hint::of(Motive::OWN))))
        };
        joined
            .or_else(|| {
                if objects.schedule[row] != 0 {
                    return None;
                }
                self.keep_up(group::followed(objects, row)?)
            })
            .or_else(own)
    }

    /// Chooses for a group member. First comes a need that it leaves the group for, then its
    /// leader's need at a slot near by, and last keeping up with the leader.
    fn keep_up(&self, leader: usize) -> Option<Choice> {
        let objects = self.objects;
        let rules = self.setting.rules;
        let hint = Hint::of(Motive::GROUP);
        let theirs = &objects.routine[objects.mover(leader)];
        let is_shareable = theirs.is_settled() && theirs.need != objects.routine[self.row].previous;
        let shared = if is_shareable { theirs.number() } else { None };
        let objects = self.objects;
        let clocks = self.setting.clocks;
        let own = routine::schedule(rules, objects, self.row);
        let shared_needs = routine::schedule(rules, objects, leader);
        let is_starved = |&need: &usize| {
            let urgency =
                |nth: usize| rules.needs[need].urgency(objects.met_at[self.row][nth], clocks);
            shared_needs.nth(need).is_none()
                && own.nth(need).is_some_and(|nth| urgency(nth) >= STARVED)
        };
        let mut pressing = own
            .ranked(&rules.needs, &objects.met_at[self.row], clocks)
            .filter(is_starved);
        let may_leave = objects.membership[self.row].cohesion == Cohesion::SOFT;
        if may_leave
            && let Some(choice) = pressing.find_map(|need| self.offer(need, Hint::of(Motive::OWN)))
        {
            return Some(choice);
        }
        let near = Hint {
            position: Some(objects.position(leader)),
            within: Some(rules.groups.spread.0),
            ..hint
        };
        shared.and_then(|need| self.offer(need, near)).or_else(|| {
            self.offer(
                rules.needs.len() - 1,
                Hint {
                    target: self.objects.id(leader),
                    ..hint
                },
            )
        })
    }

    /// The tether or the hard zone that binds the object in a need with this `motive`. None holds it against a quest or in a hazard.
    fn zone(&self, motive: Motive) -> Option<Zone> {
        let zone = self
            .places
            .bounds
            .zone(self.setting.rules, self.objects, self.row)?;
        let here = self.objects.position(self.row);
        (motive != Motive::GOAL
            && !obstacles::is_in_hazard(self.setting, self.objects, self.row, here))
        .then_some(zone)
    }

    /// Whether its `zone`, hazards, moods and the density cap let the object meet `need` at `goal`.
    #[inline]
    fn is_welcome(&self, zone: Option<Zone>, need: usize, motive: Motive, goal: Vec3) -> bool {
        motive >= Motive::GOAL
            || (zone.is_none_or(|zone| zone.allows(self.objects.position(self.row), goal))
                && !obstacles::is_in_hazard(self.setting, self.objects, self.row, goal)
                && density::has_room(self.objects, &self.places.cells, self.row, goal)
                && (motive == Motive::MOOD
                    || mood::mood_allows(
                        self.setting.rules,
                        self.objects,
                        &self.places.ambiences,
                        self.row,
                        need,
                        goal,
                    )))
    }

    /// A choice for the need with this number, if that need can be met now.
    fn offer(&self, number: usize, hint: Hint) -> Option<Choice> {
        let Self {
            objects,
            places,
            setting,
            row,
            ..
        } = *self;
        let need = &setting.rules.needs[number];
        let here = objects.position(row);
        let centre = hint.position.unwrap_or(retry::centre(objects, row, need));
        let [least, most] = hint.within.map_or(need.range, |within| [0.0, within]);
        let range = [least.max(hint.beyond.min(most)), most];
        let choice = Choice {
            need: number,
            motive: hint.motive,
            goal: here,
            ..Choice::default()
        };
        let mut random = lots(setting, objects, row);
        let at_place = (hint.place != NONE)
            .then(|| setting.statics.slots_of(hint.place as usize).next())
            .flatten();
        let given = hint
            .position
            .or(at_place.map(|slot| setting.statics.approach(slot as u32, here).0));
        let zone = self.zone(hint.motive);
        let goal = match need.behaviour {
            Behaviour::Use | Behaviour::Ambush if !need.label.is_empty() => {
                let slots = self.slots(number, hint, centre, range, true)?;
                return Some(Choice { slots, ..choice });
            }
            Behaviour::Follow | Behaviour::Hunt => {
                let found = || {
                    nearby::nearest_labelled(
                        setting,
                        objects,
                        &places.cells,
                        row,
                        need.target,
                        centre,
                        range,
                    )
                };
                let target = if hint.target.is_null() {
                    found()?
                } else {
                    objects.living(hint.target)?
                };
                let is_out_of_bounds = hint.motive != Motive::GROUP
                    && zone.is_some_and(|zone| !zone.allows(here, objects.position(target)));
                if objects.mover(target) == row || is_out_of_bounds {
                    return None;
                }
                return Some(Choice {
                    target: objects.id(target),
                    ..choice
                });
            }
            Behaviour::Wander => {
                let is_welcome = |spot| self.is_welcome(zone, number, hint.motive, spot);
                let centre = given.unwrap_or(centre);
                let (centre, range) = zone.map_or((centre, range), |zone| zone.fit(centre, range));
                match stroll::stroll(
                    setting,
                    objects,
                    &places.cells,
                    row,
                    centre,
                    range,
                    &mut random,
                    is_welcome,
                ) {
                    Some(spot) => spot,
                    None if hint.motive == Motive::OWN => stroll::stroll_near_by(
                        setting,
                        objects,
                        &places.cells,
                        row,
                        centre,
                        range,
                        &mut random,
                        is_welcome,
                    )?,
                    None => return None,
                }
            }
            Behaviour::Flee => flee::refuge(
                setting,
                objects,
                row,
                given.unwrap_or(here),
                need.distance,
                zone,
                &mut random,
            )
            .unwrap_or(here),
            Behaviour::GoTo if given.is_none() && !need.label.is_empty() => {
                setting
                    .statics
                    .approach(
                        self.slots(number, hint, centre, range, false)?.choices()[0],
                        here,
                    )
                    .0
            }
            // An object that joins a mood is counted there already.
            _ if hint.motive == Motive::MOOD => given.unwrap_or(here),
            _ => {
                let mut goal = given.unwrap_or(centre);
                if let Some(zone) = zone.filter(|zone| given.is_none() && !zone.holds(goal)) {
                    goal = zone.middle(goal);
                }
                if hint.motive < Motive::GOAL && obstacles::is_barred(setting, objects, row, goal) {
                    goal = obstacles::way_out(setting, objects, row, goal, false)?;
                }
                if !self.is_welcome(zone, number, hint.motive, goal) {
                    return None;
                }
                goal
            }
        };
        Some(Choice { goal, ..choice })
    }

    /// The nearest slots for a need that are in range, welcome and in reach. If the object `claims`
    /// a slot, they must also be free.
    fn slots(
        &self,
        need: usize,
        hint: Hint,
        centre: Vec3,
        range: [f32; 2],
        claims: bool,
    ) -> Option<ClaimRequest> {
        let Self {
            objects,
            places,
            setting,
            row,
            ..
        } = *self;
        let statics = setting.statics;
        let reach = travel::slot_reach(setting, objects, row);
        let refusals = Cell::new(0);
        let zone = self.zone(hint.motive);
        let usable = |slot: u32| {
            let is_free = if claims {
                places.slots.has_room(slot as usize)
            } else {
                !places.slots.is_closed(slot as usize)
            };
            is_free && (slot != self.left || hint.motive == Motive::GOAL) && {
                let is_welcome = self.is_welcome(
                    zone,
                    need,
                    hint.motive,
                    statics.slots()[slot as usize].position,
                );
                refusals.set(refusals.get() + usize::from(!is_welcome));
                is_welcome
                    && reach(slot)
                    && !obstacles::is_buried(setting, slot, objects.position(row))
            }
        };
        let nearest = |range| {
            refusals.set(0);
            // Taking any slot is what ends the search.
            let ends = |slot| refusals.get() > MOST_REFUSALS || usable(slot);
            let notice = |slot: u32| {
                places.slots.prefetch(slot as usize);
                prefetch(statics.slots(), slot as usize);
            };
            let index = statics.labelled(self.labels[need]?);
            let found = index.nearest_with_notice::<SLOT_CHOICES>(
                setting.simd,
                flat(centre),
                range,
                notice,
                ends,
            );
            let is_sure = refusals.get() <= MOST_REFUSALS;
            Some(ClaimRequest::new(
                0,
                0,
                found.filter(|&slot| is_sure || usable(slot)),
            ))
            .filter(|request| !request.choices().is_empty())
        };
        if hint.place != NONE {
            let slots = statics
                .slots_of(hint.place as usize)
                .map(|slot| slot as u32)
                .filter(|&slot| usable(slot));
            let request = ClaimRequest::new(0, 0, slots);
            if request.choices().is_empty() {
                return None;
            }
            return Some(request);
        }
        let farther = || {
            [
                lots(setting, objects, row).between(range[0], range[1].min(range[0] + 1000.0)),
                range[1],
            ]
        };
        nearest(range).or_else(|| {
            (refusals.get() > MOST_REFUSALS)
                .then(farther)
                .and_then(nearest)
        })
    }
}

/// Random numbers for the object in `row` in this frame, which leave its own stream as it is.
pub(crate) fn lots(setting: &Setting<'_>, objects: &Objects, row: usize) -> Random {
    Random::new({ objects.random[row] }.bits(), setting.clocks.play)
}
