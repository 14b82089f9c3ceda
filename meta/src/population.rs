//! All dynamic objects of a world, and the changes to them that need the single thread.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{
    Budget, Claims, Clocks, EventKind, Events, IdPool, Jobs, ObjectId, Random, SECOND, State, Time, Visitor,
};
use populace_nav::{Journey, Network, Router, Urgency};

use crate::routine::stamp;
use crate::schedule::{FAR, Schedule};
use crate::{Objects, Phase, Presence, Routine, Rules, Statics};

/// What the meta AI reads and does not own.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// Content.
    pub rules: &'a Rules,
    /// The level's network.
    pub network: &'a Network,
    /// The level's static objects.
    pub statics: &'a Statics,
    /// The time.
    pub clocks: &'a Clocks,
    /// The back end for kernels.
    pub simd: Simd,
}

/// The dynamic objects.
pub struct Population {
    /// Which ids are live.
    pub ids: IdPool<ObjectId>,
    /// Their rows.
    pub objects: Objects,
    /// Room in the level's slots.
    pub slots: Claims,
    /// Their requests for routes.
    pub router: Router,
    pub(crate) schedule: Schedule,
    seed: u64,
}

impl Population {
    /// An empty population with room for `capacity` objects.
    pub fn new(setting: &Setting<'_>, capacity: usize, seed: u64, route_budget: Budget) -> Self {
        Self {
            ids: IdPool::with_capacity(capacity),
            objects: Objects::with_capacity(capacity),
            slots: Claims::new(setting.statics.slots().iter().map(|_| 1)),
            router: Router::new(capacity, route_budget),
            schedule: Schedule::new(capacity, &setting.rules.presence),
            seed,
        }
    }

    /// Adds a virtual object, unless the population is full.
    pub fn create(
        &mut self,
        setting: &Setting<'_>,
        kind: u16,
        position: Vec3,
        facing: Vec3,
        hosted: bool,
    ) -> Option<ObjectId> {
        let id = self.ids.allocate()?;
        let (row, lifestyle) = (id.index(), &setting.rules.lifestyles[usize::from(kind)]);
        let mut random = Random::new(self.seed, id.into());
        self.objects.zero_row(row);
        let objects = &mut self.objects.part();
        objects.set_position(row, position);
        (objects.facing[row], objects.kind[row], objects.hosted[row]) = (facing, kind, hosted.into());
        objects.moved_at[row] = setting.clocks.play;
        objects.journey[row] = Journey::at(setting.network.nearest(position).expect("the network has nodes"));
        objects.pace[row] = lifestyle.walk_speed * random.between(0.9, 1.1);
        for (met_at, &need) in objects.met_at[row].iter_mut().zip(&lifestyle.needs) {
            let need = &setting.rules.needs[need];
            let ago = random.below((need.every.length / (SECOND / 10)) as usize);
            *met_at = stamp(need, setting.clocks).wrapping_sub(ago as u32);
        }
        objects.random[row] = random;
        if hosted {
            objects.routine[row].phase = Phase::SUSPENDED;
        }
        self.schedule.book(row, FAR, setting.clocks.play);
        Some(id)
    }

    /// Removes a live object that is not bulk or real, and frees all that it holds.
    pub fn remove(&mut self, id: ObjectId) {
        let row = self.ids.release(id).expect("the object is live");
        self.slots.release(&mut self.objects.routine[row].claim);
        self.router.cancel(&mut self.objects.journey[row]);
        self.schedule.remove(row);
        self.objects.zero_row(row);
        self.objects.x[row] = f32::INFINITY;
    }

    /// The id of the object in `row`, which must be live.
    #[inline]
    pub fn id(&self, row: usize) -> ObjectId {
        self.ids.id(row).expect("the row is live")
    }

    /// Sends an object to `goal`, which lies by `node`.
    pub fn go(&mut self, setting: &Setting<'_>, row: usize, goal: Vec3, node: u32) {
        self.router.cancel(&mut self.objects.journey[row]);
        self.objects.journey[row].begin(setting.network, goal, node);
        self.ask_route(row, setting.clocks.play);
    }

    /// Stops an object where it is.
    pub fn halt(&mut self, row: usize) {
        let journey = &mut self.objects.journey[row];
        self.router.cancel(journey);
        *journey = Journey::at(journey.node);
    }

    /// Joins an object to the network again, after the host has put it somewhere else.
    pub fn rejoin(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        if self.objects.routine[row].is_settled() {
            self.end_need(setting, row, EventKind::NeedDropped, events);
        }
        let node = setting.network.nearest(self.objects.position(row)).expect("the network has nodes");
        self.router.cancel(&mut self.objects.journey[row]);
        self.objects.journey[row].restart(setting.network, node);
    }

    pub(crate) fn ask_route(&mut self, row: usize, now: Time) {
        let urgency = if self.objects.presence[row] == Presence::VIRTUAL { Urgency::Unseen } else { Urgency::Seen };
        self.router.ask(row, &mut self.objects.journey[row], urgency, now);
    }

    /// Ends the need in hand, if there is one, and gives back its slot. `why` is `NeedMet` or `NeedDropped`.
    pub fn end_need(&mut self, setting: &Setting<'_>, row: usize, why: EventKind, events: &mut Events) {
        let routine = &mut self.objects.routine[row];
        if routine.claim.thing().is_none() {
            return;
        }
        self.slots.release(&mut routine.claim);
        let (nth, slot) = (routine.need, routine.slot as usize);
        let need = setting.rules.need(self.objects.kind[row], nth);
        *routine = Routine::paused(setting.clocks);
        if why == EventKind::NeedMet {
            routine.until = 0;
            self.objects.met_at[row][usize::from(nth)] = stamp(need, setting.clocks);
        }
        events.note_at(why, self.id(row), need.name, setting.statics.slots()[slot].owner);
        self.halt(row);
    }

    /// Sets the routine aside, or takes it up again. Neither does anything twice.
    pub fn set_suspended(&mut self, setting: &Setting<'_>, row: usize, suspended: bool, events: &mut Events) {
        if suspended {
            self.end_need(setting, row, EventKind::NeedDropped, events);
            self.objects.routine[row].phase = Phase::SUSPENDED;
        } else if self.objects.routine[row].phase == Phase::SUSPENDED && self.objects.hosted[row] == 0 {
            self.objects.routine[row] = Routine::zeroed();
            self.halt(row);
        }
    }

    /// Asks for a tick of a bulk or real object.
    pub fn wake(&mut self, row: usize, now: Time) {
        self.schedule.wake(row, now);
    }

    /// Answers requests for routes, under their budget. Returns how many.
    pub fn answer_routes(&mut self, setting: &Setting<'_>, jobs: &mut Jobs) -> usize {
        self.router.answer(setting.network, setting.simd, jobs, &mut self.objects.journey, &mut self.objects.window)
    }

    /// The longest that any virtual object has gone without a tick.
    pub fn oldest_update(&self, now: Time) -> Time {
        self.schedule.oldest(now)
    }
}

impl State for Population {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        let parts: [&dyn State; _] = [&self.ids, &self.objects, &self.slots, &self.router, &self.schedule];
        parts.into_iter().for_each(|part| part.visit(visitor));
        visitor.value(&self.seed);
    }
}
