//! All dynamic objects of a world, and the changes to them that need the single thread.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{
    Claims, Clocks, Column, EventKind, Events, FactId, Facts, IdPool, Jobs, Meter, ObjectId, Random, SECOND, Time,
    state,
};
use populace_nav::{Journey, Network, Router, Urgency};

use crate::motion::catch_up;
use crate::routine::stamp;
use crate::schedule::{FAR, Schedule};
use crate::{Control, Objects, Phase, Presence, Routine, Rules, Statics};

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
    /// Their values of the facts that content declares.
    pub(crate) own_facts: Facts,
    pub(crate) world_facts: Column<f32>,
    /// Room in the level's slots.
    pub slots: Claims,
    /// Their requests for routes.
    pub router: Router,
    pub(crate) schedule: Schedule,
    pub(crate) seed: u64,
}

impl Population {
    /// An empty population with room for `capacity` objects.
    pub fn new(setting: &Setting<'_>, capacity: usize, seed: u64) -> Self {
        Self {
            ids: IdPool::with_capacity(capacity),
            objects: Objects::with_capacity(capacity),
            own_facts: Facts::with_capacity(setting.rules.own_facts.len(), capacity),
            world_facts: setting.rules.world_facts.iter().map(|fact| fact.default).collect(),
            slots: Claims::new(setting.statics.slots().iter().map(|_| 1)),
            router: Router::new(capacity),
            schedule: Schedule::new(capacity, &setting.rules.presence),
            seed,
        }
    }

    /// Adds a virtual object, unless the population is full.
    pub fn create(&mut self, setting: &Setting<'_>, kind: u16, position: Vec3, facing: Vec3) -> Option<ObjectId> {
        let id = self.ids.allocate()?;
        self.fill_row(setting, id, kind, position, facing);
        Some(id)
    }

    /// Makes the row of `id` that of a new object.
    pub(crate) fn fill_row(&mut self, setting: &Setting<'_>, id: ObjectId, kind: u16, position: Vec3, facing: Vec3) {
        let (row, lifestyle) = (id.index(), &setting.rules.lifestyles[usize::from(kind)]);
        let mut random = Random::new(self.seed, id.into());
        self.objects.zero_row(row);
        let objects = &mut self.objects.part();
        objects.set_position(row, position);
        (objects.facing[row], objects.kind[row], objects.moved_at[row]) = (facing, kind, setting.clocks.play);
        (objects.health[row], objects.inventory[row]) = (lifestyle.health, lifestyle.inventory);
        objects.journey[row] = Journey::at(setting.network.nearest(position).expect("the network has nodes"));
        objects.pace[row] = lifestyle.walk_speed * random.between(0.9, 1.1);
        for (met_at, &need) in objects.met_at[row].iter_mut().zip(&lifestyle.needs) {
            let need = &setting.rules.needs[need];
            let ago = random.below((need.every.length / (SECOND / 10)) as usize);
            *met_at = stamp(need, setting.clocks).wrapping_sub(ago as u32);
        }
        objects.random[row] = random;
        for (fact, declared) in setting.rules.own_facts.iter().enumerate() {
            self.own_facts.set(FactId(fact), row, declared.default);
        }
        self.schedule.book(row, FAR, setting.clocks.play);
    }

    /// Makes `row` a free one.
    pub(crate) fn empty_row(&mut self, row: usize) {
        self.schedule.remove(row);
        self.objects.zero_row(row);
        self.objects.x[row] = f32::INFINITY;
    }

    /// Removes a live object that is not bulk or real, and frees all that it holds.
    pub fn remove(&mut self, id: ObjectId) {
        let row = self.ids.release(id).expect("the object is live");
        self.slots.release(&mut self.objects.routine[row].claim);
        self.router.cancel(&mut self.objects.journey[row]);
        self.empty_row(row);
    }

    /// The id of the object in `row`, which must be live.
    #[inline]
    pub fn id(&self, row: usize) -> ObjectId {
        self.ids.id(row).expect("the row is live")
    }

    /// The user data of `object`, or zero if that is gone.
    #[inline]
    pub fn user_data(&self, object: ObjectId) -> u64 {
        self.ids.row(object).map_or(0, |row| self.objects.user_data[row])
    }

    /// Sends an object to `goal`, which lies by `node`.
    pub fn go(&mut self, setting: &Setting<'_>, row: usize, goal: Vec3, node: u32) {
        self.router.cancel(&mut self.objects.journey[row]);
        self.objects.journey[row].begin(setting.network, goal, node);
        self.ask_route(row, setting.clocks.play);
    }

    /// Sends an object to a slot, by the nearest of its entry points.
    pub(crate) fn head_for(&mut self, setting: &Setting<'_>, row: usize, slot: u32) {
        self.objects.routine[row].slot = slot;
        let (goal, node) = setting.statics.approach(slot, self.objects.position(row));
        self.go(setting, row, goal, node);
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
        self.ask_route(row, setting.clocks.play);
    }

    /// Puts an object of any presence somewhere else. It goes on from there with what it was doing.
    pub fn teleport(&mut self, setting: &Setting<'_>, row: usize, position: Vec3, facing: Vec3, events: &mut Events) {
        if self.objects.routine[row].is_settled() {
            self.end_need(setting, row, EventKind::NeedDropped, events);
        }
        self.objects.part().set_position(row, position);
        (self.objects.facing[row], self.objects.moved_at[row]) = (facing, setting.clocks.play);
        self.rejoin(setting, row, events);
    }

    /// Stops an object of any presence where it is by now, and sets its routine aside until [`Self::resume`].
    pub fn suspend(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        if self.objects.presence[row] == Presence::VIRTUAL {
            catch_up(&mut self.objects.part(), row, setting);
        }
        self.set_suspended(setting, row, true, events);
        self.halt(row);
        self.objects.control[row].set(Control::SUSPENDED, true);
    }

    /// Lets a suspended object go on with its routine, from wherever the host has left it.
    pub fn resume(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        self.objects.control[row].set(Control::SUSPENDED, false);
        self.set_suspended(setting, row, false, events);
        self.rejoin(setting, row, events);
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
        let (nth, slot, settled) = (routine.need, routine.slot as usize, routine.is_settled());
        let need = setting.rules.need(self.objects.kind[row], nth);
        *routine = Routine::paused(setting.clocks);
        if why == EventKind::NeedMet {
            routine.until = 0;
            self.objects.met_at[row][usize::from(nth)] = stamp(need, setting.clocks);
        }
        events.note_at(why, self.id(row), need.name, setting.statics.slots()[slot].owner);
        if settled && self.objects.presence[row] != Presence::REAL {
            // It leaves by the entry point through which it came.
            let entry = self.objects.journey[row].goal;
            self.objects.part().set_position(row, entry);
        }
        self.halt(row);
    }

    /// Sets the routine aside, or takes it up again. Neither does anything twice.
    pub fn set_suspended(&mut self, setting: &Setting<'_>, row: usize, suspended: bool, events: &mut Events) {
        if suspended {
            self.end_need(setting, row, EventKind::NeedDropped, events);
            self.objects.routine[row].phase = Phase::SUSPENDED;
        } else if self.objects.routine[row].phase == Phase::SUSPENDED && !self.objects.is_suspended(row) {
            self.objects.routine[row] = Routine::zeroed();
            self.halt(row);
        }
    }

    /// Asks for a tick of a bulk or real object.
    pub fn wake(&mut self, row: usize, now: Time) {
        self.schedule.wake(row, now);
    }

    /// Answers requests for routes, under their budget. Returns how many.
    pub fn answer_routes(&mut self, setting: &Setting<'_>, jobs: &mut Jobs, meter: &mut Meter) -> usize {
        self.router.answer(
            setting.network,
            setting.simd,
            jobs,
            meter,
            &mut self.objects.journey,
            &mut self.objects.window,
        )
    }

    /// The longest that any virtual object has gone without a tick.
    pub fn oldest_update(&self, now: Time) -> Time {
        self.schedule.oldest(now)
    }
}

state!(Population { ids, objects, own_facts, world_facts, slots, router, schedule, seed });
