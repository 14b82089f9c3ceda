//! Sending objects somewhere, stopping and moving them, and keeping their routes right.

pub(crate) mod motion;
pub(crate) mod traffic;
pub(crate) mod trail;

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{EventKind, Events, NONE, Name, flat};
use populace_nav::{Area, Rank, Traveller};
use serde::{Deserialize, Serialize};

use crate::travel::motion::catch_up;
use crate::{Control, Phase, Population, Presence, Property, Routine, Setting, Slot};

/// Two goals within this many metres are the same.
const SAME_GOAL: f32 = 0.05;

/// Where an object is sent, and how.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Trip {
    /// Where the trip ends.
    pub goal: Vec3,
    /// What to keep away from, unless its factor is zero.
    pub avoid: Area,
    /// Whether to make do with the nearest place that can be reached.
    pub or_nearest: bool,
    /// Whether to run.
    pub run: bool,
}

impl Population {
    /// Sends an object to `goal`, which lies by `node`.
    pub fn go(&mut self, setting: &Setting<'_>, row: usize, goal: Vec3, node: u32) {
        let position = self.objects.position(row);
        let journey = &mut self.objects.journey[row];
        let was_waiting = journey.ahead() == 0;
        let goes_on = journey.begin(setting.routing, position, goal, node);
        let is_short =
            self.objects.stray[row].crumbs == 0 && journey.cut_short(setting.routing, position);
        // An object that changes its mind while it waits keeps its place in the queue. Otherwise it
        // could starve itself.
        if is_short || (!goes_on && (!was_waiting || journey.has_route())) {
            self.router.cancel(journey);
        }
        self.ask_route(setting, row);
    }

    /// Sends an object on `trip`.
    pub fn set_out(&mut self, setting: &Setting<'_>, row: usize, trip: &Trip) {
        let journey = &mut self.objects.journey[row];
        journey.traveller.avoid = trip.avoid;
        journey.or_nearest = trip.or_nearest.into();
        let node = setting.routing.nearest(journey.own_profile, trip.goal);
        self.go(setting, row, trip.goal, node);
    }

    /// Tests whether the object in `row` may go somewhere and back, by itself or by what it drives.
    /// The returned closure takes a function that gives the node of that place for a profile.
    #[inline]
    pub(crate) fn reach<'a>(
        &self,
        setting: &Setting<'a>,
        row: usize,
    ) -> impl Fn(&dyn Fn(u8) -> Option<u32>) -> bool + use<'a> {
        let routing = setting.routing;
        let own = (
            self.traveller(setting, row),
            self.objects.journey[row].shore(),
        );
        let on_foot = self
            .objects
            .drives(row)
            .then_some(row)
            .filter(|&row| self.may_alight(setting, row))
            .map(|row| {
                let profile = self.object_type(setting.rules, row).profile;
                (
                    Traveller::new(profile, own.0.passes),
                    routing.nearest(profile, self.objects.position(row)),
                )
            });
        move |node_for| {
            let may_visit = |(traveller, from): (Traveller, u32)| {
                node_for(traveller.profile)
                    .is_some_and(|node| routing.may_visit(&traveller, from, node))
            };
            [own].into_iter().chain(on_foot).any(may_visit)
        }
    }

    /// Whether the object in `row` may go to `node` and back, by itself or by what it drives.
    pub(crate) fn may_visit(&self, setting: &Setting<'_>, row: usize, node: u32) -> bool {
        self.reach(setting, row)(&|_| Some(node))
    }

    /// Where the nearest slot with `label` in `range` is: of those that the object may reach, or else of all.
    pub fn find_labelled(
        &self,
        setting: &Setting<'_>,
        row: usize,
        label: &str,
        range: [f32; 2],
    ) -> Option<Vec3> {
        let index = setting.statics.labelled(setting.statics.find_label(label)?);
        let slots = setting.statics.slots();
        let traveller = self.traveller(setting, row);
        let from = self.objects.journey[row].shore();
        let place = flat(self.objects.position(row));
        let is_open = |slot: u32| !self.slots.is_closed(slot as usize);
        let may_reach = |slot: u32| {
            let node = || {
                setting
                    .statics
                    .node_for(setting.routing, traveller.profile, slot)
            };
            is_open(slot)
                && node().is_some_and(|node| {
                    setting.routing.reaches(&traveller, from, node) != Some(false)
                })
        };
        let nearest = index
            .nearest::<1>(setting.simd, place, range, may_reach)
            .next();
        let slot = nearest.or_else(|| {
            index
                .nearest::<1>(setting.simd, place, range, is_open)
                .next()
        })?;
        Some(slots[slot as usize].position)
    }

    /// The nearest slot with `label`, `within` some metres, that is free, that the object can visit, and that `accept` takes.
    pub fn free_slot(
        &self,
        setting: &Setting<'_>,
        row: usize,
        label: &str,
        within: f32,
        accept: impl Fn(&Slot) -> bool,
    ) -> Option<u32> {
        let index = setting.statics.labelled(setting.statics.find_label(label)?);
        let slots = setting.statics.slots();
        let traveller = self.traveller(setting, row);
        let from = self.objects.journey[row].shore();
        let usable = |slot: u32| {
            self.slots.has_room(slot as usize)
                && accept(&slots[slot as usize])
                && setting
                    .statics
                    .node_for(setting.routing, traveller.profile, slot)
                    .is_some_and(|node| setting.routing.may_visit(&traveller, from, node))
        };
        index
            .nearest::<1>(
                setting.simd,
                flat(self.objects.position(row)),
                [0.0, within],
                usable,
            )
            .next()
    }

    /// Makes an object that is not suspended drop what it does, and go on the host's errand
    /// instead. If it is on that errand already, only its gait can change.
    pub fn send(&mut self, setting: &Setting<'_>, row: usize, trip: &Trip, events: &mut Events) {
        let is_same = |errand: Trip| {
            errand.goal.distance(trip.goal) < SAME_GOAL
                && errand.avoid == trip.avoid
                && errand.or_nearest == trip.or_nearest
        };
        let errand = self.errand(row).map(|errand| Trip {
            avoid: errand.avoid.without_detour(),
            ..errand
        });
        if errand.is_some_and(is_same) {
            if self.objects.routine[row].runs() != trip.run {
                self.catch_up(setting, row);
                self.objects.routine[row].hurries = trip.run.into();
            }
            return;
        }
        self.rouse(setting, row, events);
        self.catch_up(setting, row);
        self.end_need(setting, row, EventKind::NeedDropped, events);
        self.objects.routine[row] = Routine::zeroed();
        self.objects.routine[row].phase = Phase::SENT;
        self.objects.routine[row].hurries = trip.run.into();
        self.objects.routine[row].goal = trip.goal;
        self.set_out(setting, row, trip);
    }

    /// The errand that an object is on.
    pub(crate) fn errand(&self, row: usize) -> Option<Trip> {
        let routine = self.objects.routine[row];
        let journey = &self.objects.journey[row];
        let goal = routine.goal;
        let avoid = journey.traveller.avoid;
        let or_nearest = journey.or_nearest == 1;
        (routine.phase == Phase::SENT).then_some(Trip {
            goal,
            avoid,
            or_nearest,
            run: routine.runs(),
        })
    }

    /// Whether an object that has made do with the nearest place could get to its goal by now.
    pub(crate) fn has_way_opened(&self, setting: &Setting<'_>, row: usize) -> bool {
        let forgone = self.objects.journey[row].forgone_node(setting.routing);
        self.objects.routine[row].has_retried == 0
            && forgone.is_some_and(|node| self.may_visit(setting, row, node))
    }

    /// Sends an object to the goal of its errand again, once.
    pub(crate) fn resume_errand(&mut self, setting: &Setting<'_>, row: usize) {
        if let Some(trip) = self.errand(row) {
            self.objects.routine[row].has_retried = 1;
            self.set_out(setting, row, &trip);
        }
    }

    /// Ends the errand that an object is on, if any, and says `why`.
    pub fn end_errand(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        why: EventKind,
        events: &mut Events,
    ) {
        if self.objects.routine[row].phase == Phase::SENT {
            self.catch_up(setting, row);
            let errand = self.objects.routine[row];
            self.objects.routine[row] = errand.over(setting.clocks, false);
            self.objects.routine[row].goal = errand.goal;
            events.note_end(
                why,
                self.id(row),
                Name::default(),
                NONE,
                self.objects.journey[row].reason(),
            );
            self.halt(row);
        }
    }

    /// Moves a virtual or bulk object on to where it is by now, and forgets any time that it has lost.
    pub(crate) fn catch_up(&mut self, setting: &Setting<'_>, row: usize) {
        if self.objects.presence[row] != Presence::REAL {
            catch_up(&mut self.objects.part(), row, setting, &self.trails);
            self.objects.moved_at[row] = setting.clocks.play;
        }
    }

    /// Stops an object where it is.
    pub fn halt(&mut self, row: usize) {
        self.router.cancel(&mut self.objects.journey[row]);
        self.objects.journey[row].halt();
        // Nodes left in the window would only make saves larger.
        self.objects.window[row] = Default::default();
    }

    /// Joins an object to the network again, after the host has put it somewhere else.
    pub fn rejoin(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        if self.objects.routine[row].is_settled() {
            self.end_need(setting, row, EventKind::NeedDropped, events);
        }
        self.regain(setting, row);
    }

    /// Restarts an object's journey from the node that it is by.
    pub fn regain(&mut self, setting: &Setting<'_>, row: usize) {
        let position = if self.objects.presence[row] == Presence::REAL {
            self.objects.position(row)
        } else {
            self.foothold(row)
        };
        self.router.cancel(&mut self.objects.journey[row]);
        self.objects.journey[row].rejoin(setting.routing, position);
        self.ask_route(setting, row);
    }

    /// Puts an object of any presence that is its own mover somewhere else, with its family. It goes on from there with what it was doing.
    pub fn teleport(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        position: Vec3,
        facing: Vec3,
        events: &mut Events,
    ) {
        if self.objects.routine[row].is_still() {
            self.end_need(setting, row, EventKind::NeedDropped, events);
        }
        self.objects.part().set_position(row, position);
        self.objects.facing[row] = facing;
        self.objects.moved_at[row] = setting.clocks.play;
        self.drop_trail(row);
        self.rejoin(setting, row, events);
        self.carry(setting, row);
        self.enter_grid(setting.rules, row);
    }

    /// Gives an object another profile, with which it goes on from where it is.
    pub fn set_profile(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        profile: u8,
        events: &mut Events,
    ) {
        self.catch_up(setting, row);
        self.objects.journey[row].own_profile = profile;
        self.rejoin(setting, row, events);
    }

    /// Stops an object of any presence where it is by now, and sets its routine aside until [`Self::resume`].
    pub fn suspend(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        self.rouse(setting, row, events);
        self.catch_up(setting, self.objects.mover(row));
        self.carry(setting, self.objects.mover(row));
        self.set_suspended(setting, row, true, events);
        self.halt(row);
        self.objects.control[row].set(Control::SUSPENDED, true);
        self.find_mover(setting, row, events);
        self.enter_grid(setting.rules, row);
    }

    /// Lets a suspended object go on with its routine, from wherever the host has left it.
    pub fn resume(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        self.objects.control[row].set(Control::SUSPENDED, false);
        self.find_mover(setting, row, events);
        self.set_suspended(setting, row, false, events);
        self.rejoin(setting, row, events);
    }

    /// The object in `row` as a traveller in its own profile.
    pub fn traveller(&self, setting: &Setting<'_>, row: usize) -> Traveller {
        let has = |item| self.property(setting, row, Property::Item(item)) > 0.0;
        let mut traveller = self.objects.journey[row].traveller;
        traveller.profile = self.objects.journey[row].own_profile;
        traveller.passes = setting.rules.passes(self.objects.kind[row], has);
        traveller
    }

    /// Asks for more of an object's route, if it wants some.
    #[inline]
    pub(crate) fn ask_route(&mut self, setting: &Setting<'_>, row: usize) {
        let objects = &self.objects;
        let journey = &self.objects.journey[row];
        if journey.wants_route()
            && !setting.leaps(journey, &objects.routine[row], objects.quest[row])
        {
            let passes = self.traveller(setting, row).passes;
            let now = setting.clocks.play;
            let journey = &mut self.objects.journey[row];
            let far = self.objects.presence[row] == Presence::VIRTUAL;
            journey.traveller.passes = passes;
            let rank = Rank {
                repeat: journey.would_repeat(now),
                civilian: journey.traveller.combat == 0,
                far,
            };
            self.router.ask(row, journey, rank, now);
        }
    }

    /// Finds a new route for each object whose route may touch `area`, which has just become
    /// costlier.
    pub fn heed(&mut self, setting: &Setting<'_>, area: &Area) {
        for row in 0..self.objects.journey.len() {
            let journey = &self.objects.journey[row];
            // The way to a waypoint that was leapt to can lie anywhere near.
            let is_near = || {
                let position = self.objects.position(row);
                position.distance(area.centre) - area.radius
                    < 1.5 * position.distance(journey.waypoint) + 10.0
            };
            if journey.has_leapt() && journey.follows_network() && is_near() {
                self.regain(setting, row);
            } else if journey.may_cross(setting.routing, area) {
                self.catch_up(setting, row);
                if self.objects.journey[row].may_cross(setting.routing, area) {
                    let here = self.objects.position(row);
                    self.objects.journey[row].heed(
                        setting.routing,
                        &self.objects.window[row],
                        here,
                        area,
                    );
                    self.ask_route(setting, row);
                }
            }
        }
    }
}
