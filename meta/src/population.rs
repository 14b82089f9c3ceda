//! All dynamic objects of a world, and the changes to them that need the single thread.

use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{
    Claims, Clocks, Column, Events, Facts, IdPool, Jobs, Marker, MarkerKind, Meter, Names,
    ObjectId, Random, Reason, Rows, Time, state,
};
use populace_nav::mesh::Navmesh;
use populace_nav::{Journey, Network, Router, Routing};

use crate::needs::flee::{Alarm, MOST_ALARMS};
use crate::objects::label::Given;
use crate::objects::property::Written;
use crate::objects::relation::Relation;
use crate::scheduler::turns::{FAR, Turns};
use crate::spawning::density::Cells;
use crate::spawning::spawner::Spawners;
use crate::travel::trail::{Trail, trails};
use crate::{
    Ambience, Eye, MAX_VIEWERS, ObjectType, Objects, QuestDirective, Rules, Skip, Statics,
};

/// The most objects that Populace removes in one frame, and the most volumes.
const MOST: usize = 1024;

/// What the meta AI reads and does not own.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The content that the meta AI uses.
    pub rules: &'a Rules,
    /// The level's network.
    pub network: &'a Network,
    /// The level's network with its present costs.
    pub routing: &'a Routing,
    /// The tiles of navmesh that are resident.
    pub mesh: &'a Navmesh,
    /// The level's static objects.
    pub statics: &'a Statics,
    /// The level's spawners and volumes.
    pub markers: &'a [Marker],
    /// The names of the content.
    pub names: &'a Names,
    /// Which part of a skip is under way.
    pub skip: Skip,
    /// The time.
    pub clocks: &'a Clocks,
    /// The back end for kernels.
    pub simd: Simd,
}

/// The dynamic objects.
pub struct Population {
    /// Which ids are live.
    pub ids: IdPool<ObjectId>,
    /// The table with a row for each object.
    pub objects: Objects,
    /// Each object's values of the facts that content declares.
    pub(crate) own_facts: Facts,
    /// When each of `own_facts` was set, for the facts that drift.
    pub(crate) own_times: Facts<Time>,
    /// The facts of each body, in a row for each agent.
    pub(crate) body_facts: Rows<Written>,
    /// Where the host has changed who is hostile to whom; ascending.
    pub(crate) relations: Vec<Relation>,
    pub(crate) world_facts: Column<f32>,
    pub(crate) world_times: Column<Time>,
    /// Room in the level's slots.
    pub slots: Claims,
    /// The objects' requests for routes.
    pub router: Router,
    pub(crate) turns: Turns,
    pub(crate) seed: u64,
    pub(crate) viewers: Column<Eye>,
    pub(crate) cells: Cells,
    pub(crate) spawners: Spawners,
    /// The goals of quests, by row and then in their order.
    pub(crate) directives: Vec<QuestDirective>,
    /// The labels that the host has given, ascending.
    pub(crate) given: Vec<Given>,
    /// A bit for each row that has, or has had, a label that some need is after.
    pub(crate) sought: Column<u64>,
    pub(crate) trails: Column<Trail>,
    /// The frights that are spreading through a dense crowd, the oldest first.
    pub(crate) alarms: Column<Alarm>,
    /// 1 if presence should be reviewed at once.
    pub(crate) has_regrouped: u32,
    /// The volumes that have a mood. The engine keeps this list up to date.
    pub ambiences: Vec<Ambience>,
    /// The objects that the engine is to remove before the frame ends.
    pub doomed: Vec<ObjectId>,
    pub(crate) scratch: Vec<u32>,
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
            body_facts: Self::fresh_bodies(setting),
            relations: Vec::new(),
            world_facts,
            world_times,
            slots: Claims::new(setting.statics.slots().iter().map(|_| 1)),
            router: Router::new(
                setting.routing,
                capacity,
                setting.rules.presence.real_cap.into(),
            ),
            turns: Turns::new(capacity, &setting.rules.presence),
            seed,
            viewers: Column::with_capacity(MAX_VIEWERS),
            cells: Cells::new(setting),
            spawners: Self::spawners_of(setting, |_, _| {}),
            directives: Vec::new(),
            given: Vec::new(),
            sought: Column::with_capacity(capacity.div_ceil(64)),
            trails: trails(setting.rules.presence.real_cap.into()),
            alarms: Column::with_capacity(MOST_ALARMS),
            has_regrouped: 0,
            ambiences: Vec::with_capacity(MOST),
            doomed: Vec::with_capacity(MOST),
            scratch: Vec::with_capacity(capacity),
        }
    }

    /// The spawners of the level. `refused` hears of each marker that content has no use for, and
    /// why.
    pub(crate) fn spawners_of(
        setting: &Setting<'_>,
        mut refused: impl FnMut(&Marker, String),
    ) -> Spawners {
        let mut spawners = Spawners::default();
        for marker in setting
            .markers
            .iter()
            .filter(|marker| marker.kind == MarkerKind::Spawner)
        {
            spawners
                .add_marker(setting, marker, false)
                .unwrap_or_else(|cause| refused(marker, cause));
        }
        spawners
    }

    /// Says what is wrong with each spawner of the level that makes nothing.
    pub fn check_spawners(setting: &Setting<'_>, refused: impl FnMut(&Marker, String)) {
        Self::spawners_of(setting, refused);
    }

    /// The type of the object in `row`.
    #[inline]
    pub fn object_type<'a>(&self, rules: &'a Rules, row: usize) -> &'a ObjectType {
        &rules.object_types[usize::from(self.objects.kind[row])]
    }

    /// The row of `object`, if it is there and alive.
    #[inline]
    pub fn living(&self, object: ObjectId) -> Option<usize> {
        self.ids
            .row(object)
            .filter(|&row| self.objects.health[row] > 0.0)
    }

    /// Gives an object the paces of its type. Each object walks a little faster or slower than
    /// others.
    pub(crate) fn draw_paces(&mut self, setting: &Setting<'_>, row: usize) {
        let object_type = self.object_type(setting.rules, row);
        self.objects.paces[row] = [
            object_type.walk_speed * self.objects.random[row].between(0.9, 1.1),
            object_type.run_speed,
        ];
    }

    pub(crate) fn fresh_bodies(setting: &Setting<'_>) -> Rows<Written> {
        Rows::new(
            setting.rules.presence.real_cap.into(),
            setting.rules.body_facts.len(),
        )
    }

    pub(crate) fn fresh_facts(
        setting: &Setting<'_>,
        capacity: usize,
    ) -> (Facts, Facts<Time>, Column<f32>, Column<Time>) {
        let own = setting.rules.own_facts.iter();
        let world = setting.rules.world_facts.iter();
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
            self.own_times
                .set(fact, row, declared.stamp(setting.clocks));
        }
        setting.rules.object_types[usize::from(kind)]
            .facts
            .iter()
            .for_each(|&(fact, value)| self.own_facts.set(fact, row, value));
    }

    pub(crate) fn clear_facts(&mut self, row: usize) {
        self.own_facts.clear(row);
        self.own_times.clear(row);
    }

    /// Adds a virtual object, unless the population is full.
    pub fn create(
        &mut self,
        setting: &Setting<'_>,
        kind: u16,
        position: Vec3,
        facing: Vec3,
    ) -> Option<ObjectId> {
        let id = self.ids.allocate()?;
        self.fill_row(setting, id, kind, position, facing);
        self.enter_grid(setting.rules, id.index());
        Some(id)
    }

    /// Makes the row of `id` that of a new object.
    pub(crate) fn fill_row(
        &mut self,
        setting: &Setting<'_>,
        id: ObjectId,
        kind: u16,
        position: Vec3,
        facing: Vec3,
    ) {
        let row = id.index();
        let object_type = &setting.rules.object_types[usize::from(kind)];

        self.empty_row(row);
        let objects = &mut self.objects.part();
        objects.set_position(row, position);
        objects.facing[row] = facing;
        objects.kind[row] = kind;
        objects.moved_at[row] = setting.clocks.play;
        objects.health[row] = object_type.health;
        objects.inventory[row] = object_type.inventory;
        objects.journey[row] = Journey::new(
            setting.routing.nearest(object_type.profile, position),
            object_type.profile,
            Random::new(!self.seed, id.into()).between(-1.0, 1.0),
        );
        objects.home[row] = position;
        objects.level[row] = object_type.level;
        objects.random[row] = Random::new(self.seed, id.into());
        objects.home_facing[row] = facing.into();
        objects.reach[row] = setting.rules.presence.reach(object_type.size);
        self.draw_paces(setting, row);
        self.note_labels(setting.rules, row, &object_type.labels);
        for (met_at, &need) in self.objects.met_at[row]
            .iter_mut()
            .zip(&object_type.schedule.needs)
        {
            let need = &setting.rules.needs[need];
            *met_at = need
                .stamp(setting.clocks)
                .wrapping_sub(self.objects.random[row].below(need.period() as usize) as u32);
        }
        self.reset_facts(setting, row, kind);
        self.turns.book(row, FAR, setting.clocks.play, Time::MAX);
    }

    /// Resets `row` to a free row.
    pub(crate) fn empty_row(&mut self, row: usize) {
        self.turns.remove(row);
        self.objects.zero_row(row);
        self.objects.x[row] = f32::INFINITY;
        let bits = self
            .sought
            .get(row / 64)
            .map_or(0, |bits| bits & !(1 << (row % 64)));
        self.sought.set(row / 64, bits, 0);
        self.clear_facts(row);
    }

    /// Ends all that ties a live object to others, before it is removed.
    pub fn untie(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        self.fail_goals(setting, row, Reason::Presence, events);
        self.leave_family(setting, row, events);
        self.leave_group(setting, row, events);
        self.note_fate(setting, row, true);
        self.leave_spawn_slot(row);
    }

    /// Removes an object that is untied and is not bulk or real, and frees all that it holds.
    pub fn remove(&mut self, id: ObjectId) {
        let row = self.ids.release(id).expect("the object is live");
        self.slots.release(&mut self.objects.routine[row].claim);
        self.router.cancel(&mut self.objects.journey[row]);
        self.given.retain(|given| given.row as usize != row);
        self.leave_grid(row);
        self.empty_row(row);
    }

    /// The id of the object in `row`, which must be live.
    #[inline]
    pub fn id(&self, row: usize) -> ObjectId {
        self.ids.id(row).expect("the row is live")
    }

    /// The user data of `object`, or zero if the object is gone.
    #[inline]
    pub fn user_data(&self, object: ObjectId) -> u64 {
        self.ids
            .row(object)
            .map_or(0, |row| self.objects.user_data[row])
    }

    /// Lets the slots of a static object be claimed, or not. Disabling it drops the need of each
    /// object that holds one of its slots.
    pub fn enable_static(
        &mut self,
        setting: &Setting<'_>,
        object: usize,
        enabled: bool,
        events: &mut Events,
    ) {
        setting
            .statics
            .slots_of(object)
            .for_each(|slot| self.slots.set_closed(slot, !enabled));
        if enabled {
            return;
        }
        for row in 0..self.ids.rows() {
            if self.place(setting, row) as usize == object {
                self.catch_up(setting, row);
                self.drop_need(setting, row, Reason::Unavailable, events);
                self.rethink(setting, row, events);
            }
        }
    }

    /// Asks for a tick of an object of any presence.
    pub fn wake(&mut self, row: usize, now: Time) {
        self.turns.wake(row, now);
    }

    /// Answers requests for routes and for ways over the navmesh, under their budget. Returns how many of each.
    pub fn answer_routes(
        &mut self,
        setting: &Setting<'_>,
        jobs: &mut Jobs,
        meter: &mut Meter,
    ) -> [usize; 3] {
        let now = setting.clocks.play;
        let Objects {
            x,
            y,
            z,
            stray,
            presence,
            journey,
            window,
            ..
        } = &mut self.objects;
        let position = |row: usize| {
            (stray[row].crumbs == 0).then(|| populace_nav::Start {
                position: Vec3::new(x[row], y[row], z[row]),
                has_body: presence[row] == crate::Presence::REAL,
            })
        };
        let failed = |row| self.turns.wake(row, now);
        self.router.answer(
            setting.routing,
            setting.mesh,
            setting.simd,
            now,
            jobs,
            meter,
            journey,
            window,
            &position,
            failed,
        )
    }

    /// The longest that any virtual object has gone without a tick.
    pub fn oldest_update(&self, now: Time) -> Time {
        self.turns.oldest(now)
    }
}

state!(Population {
    "ids" = ids,
    "alarms" = alarms,
    "objects" = objects,
    "own_facts" = own_facts,
    "own_times" = own_times,
    "body_facts" = body_facts,
    "relations" = relations,
    "world_facts" = world_facts,
    "world_times" = world_times,
    "slots" = slots,
    "router" = router,
    "turns" = turns,
    "seed" = seed,
    "viewers" = viewers,
    "cells" = cells,
    "spawners" = spawners,
    "directives" = directives,
    "given" = given,
    "sought" = sought,
    "trails" = trails,
    "has_regrouped" = has_regrouped,
});
