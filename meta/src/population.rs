//! All dynamic objects of a world, and the changes to them that need the single thread.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{
    Claims, Clocks, Column, EventKind, Events, Facts, IdPool, Jobs, Meter, ObjectId, Random, SECOND, Time, state,
};
use populace_nav::mesh::Navmesh;
use populace_nav::{Journey, Network, Router, Routing};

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
    /// That network with its present costs.
    pub routing: &'a Routing,
    /// The tiles of navmesh that are resident.
    pub mesh: &'a Navmesh,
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
    /// When each was set, for those that drift.
    pub(crate) own_times: Facts<Time>,
    pub(crate) world_facts: Column<f32>,
    pub(crate) world_times: Column<Time>,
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
        let (own_facts, own_times, world_facts, world_times) = Self::fresh_facts(setting, capacity);
        Self {
            ids: IdPool::with_capacity(capacity),
            objects: Objects::with_capacity(capacity),
            own_facts,
            own_times,
            world_facts,
            world_times,
            slots: Claims::new(setting.statics.slots().iter().map(|_| 1)),
            router: Router::new(setting.routing, capacity, setting.rules.presence.real_cap.into()),
            schedule: Schedule::new(capacity, &setting.rules.presence),
            seed,
        }
    }

    pub(crate) fn fresh_facts(
        setting: &Setting<'_>,
        capacity: usize,
    ) -> (Facts, Facts<Time>, Column<f32>, Column<Time>) {
        let (own, world) = (setting.rules.own_facts.iter(), setting.rules.world_facts.iter());
        (
            Facts::with_capacities(own.clone().map(|_| capacity)),
            Facts::with_capacities(own.map(|fact| fact.drift.map_or(0, |_| capacity))),
            world.clone().map(|fact| fact.default).collect(),
            world.map(|fact| fact.stamp(setting.clocks)).collect(),
        )
    }

    /// Gives `row` the facts that the type `kind` starts with.
    pub(crate) fn reset_facts(&mut self, setting: &Setting<'_>, row: usize, kind: u16) {
        for (fact, declared) in setting.rules.own_facts.iter().enumerate() {
            self.own_facts.set(fact, row, declared.default);
            self.own_times.set(fact, row, declared.stamp(setting.clocks));
        }
        setting.rules.lifestyles[usize::from(kind)]
            .facts
            .iter()
            .for_each(|&(fact, value)| self.own_facts.set(fact, row, value));
    }

    pub(crate) fn clear_facts(&mut self, row: usize) {
        self.own_facts.clear(row);
        self.own_times.clear(row);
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
        objects.journey[row] = Journey::new(
            setting.routing.nearest(lifestyle.profile, position),
            lifestyle.profile,
            Random::new(!self.seed, id.into()).between(-1.0, 1.0),
        );
        objects.pace[row] = lifestyle.walk_speed * random.between(0.9, 1.1);
        for (met_at, &need) in objects.met_at[row].iter_mut().zip(&lifestyle.needs) {
            let need = &setting.rules.needs[need];
            let ago = random.below((need.every.length / (SECOND / 10)) as usize);
            *met_at = stamp(need, setting.clocks).wrapping_sub(ago as u32);
        }
        objects.random[row] = random;
        self.reset_facts(setting, row, kind);
        self.schedule.book(row, FAR, setting.clocks.play);
    }

    /// Makes `row` a free one.
    pub(crate) fn empty_row(&mut self, row: usize) {
        self.schedule.remove(row);
        self.objects.zero_row(row);
        self.objects.x[row] = f32::INFINITY;
        self.clear_facts(row);
    }

    /// Removes a live object that is not bulk or real, and frees all that it holds.
    pub fn remove(&mut self, rules: &Rules, id: ObjectId) {
        self.leave_group(rules, id.index());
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
        events.note_end(
            why,
            self.id(row),
            need.name,
            setting.statics.slots()[slot].owner,
            self.objects.journey[row].reason(),
        );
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
            self.end_errand(setting, row, EventKind::ErrandDropped, events);
            self.end_need(setting, row, EventKind::NeedDropped, events);
            self.objects.routine[row].phase = Phase::SUSPENDED;
        } else if self.objects.routine[row].phase == Phase::SUSPENDED && self.objects.decides(row) {
            self.objects.routine[row] = Routine::zeroed();
            self.halt(row);
        }
    }

    /// Asks for a tick of a bulk or real object.
    pub fn wake(&mut self, row: usize, now: Time) {
        self.schedule.wake(row, now);
    }

    /// Answers requests for routes and for ways over the navmesh, under their budget. Returns how many of each.
    pub fn answer_routes(&mut self, setting: &Setting<'_>, jobs: &mut Jobs, meter: &mut Meter) -> [usize; 2] {
        let (now, travellers) = (setting.clocks.play, (&mut self.objects.journey[..], &mut self.objects.window[..]));
        self.router.answer((setting.routing, setting.mesh, setting.simd, now), (jobs, meter), travellers, |row| {
            self.schedule.wake(row, now)
        })
    }

    /// The longest that any virtual object has gone without a tick.
    pub fn oldest_update(&self, now: Time) -> Time {
        self.schedule.oldest(now)
    }
}

state!(Population { ids, objects, own_facts, own_times, world_facts, world_times, slots, router, schedule, seed });
