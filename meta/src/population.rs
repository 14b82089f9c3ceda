//! The tables of the meta AI, and what it reads besides.

use populace_core::lanes::Simd;
use populace_core::{Claims, Clocks, Column, Marker, Names, state};
use populace_nav::mesh::Navmesh;
use populace_nav::{Corridor, Network, Router, Routing};

use crate::density::Cells;
use crate::needs::bounds::Bounds;
use crate::needs::flee::Alarms;
use crate::scheduler::turns::Turns;
use crate::spawning::spawner::{self, Spawners};
use crate::travel::obstacles::{self, ObstacleChange};
use crate::{Ambience, Eye, MAX_VIEWERS, Objects, Rules, Skip, Statics};

/// The most volumes that have a mood.
const MOST_AMBIENCES: usize = 1024;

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

/// Where objects may go: the room in slots and in density cells, the moods, and tethers and zones.
pub struct Places {
    /// Room in the level's slots.
    pub slots: Claims,
    /// Who counts in each cell of the density cap.
    pub cells: Cells,
    /// The volumes that have a mood. The engine keeps this list up to date.
    pub ambiences: Vec<Ambience>,
    /// Tethers and hard zones.
    pub bounds: Bounds,
}

/// The four tables that change together when an object starts or stops doing something.
///
/// A system that writes all four takes them as one parameter. Any other system takes only the tables that it needs.
pub struct ObjectTables<'a> {
    /// The dynamic objects.
    pub objects: &'a mut Objects,
    /// Slots, density cells and moods.
    pub places: &'a mut Places,
    /// The objects' requests for routes.
    pub router: &'a mut Router,
    /// When each object has its next meta tick.
    pub turns: &'a mut Turns,
}

/// Borrows the [`ObjectTables`] of a [`Population`]. Unlike a method, this leaves the other tables free to be borrowed.
#[macro_export]
macro_rules! object_tables {
    ($population:expr) => {
        &mut $crate::ObjectTables {
            objects: &mut $population.objects,
            places: &mut $population.places,
            router: &mut $population.router,
            turns: &mut $population.turns,
        }
    };
}

/// Owns the tables of the meta AI. It has no behaviour: each system takes the tables that it needs.
pub struct Population {
    /// The dynamic objects.
    pub objects: Objects,
    /// Slots, density cells and moods.
    pub places: Places,
    /// The viewers of the last frame.
    pub viewers: Column<Eye>,
    /// The objects' requests for routes.
    pub router: Router,
    /// For each agent, the place and the way of its body on the navmesh.
    pub corridors: Column<Corridor>,
    /// When each object has its next meta tick.
    pub turns: Turns,
    /// The level's spawners and the host's.
    pub spawners: Spawners,
    /// The frights that are spreading through a dense crowd.
    pub alarms: Alarms,
    /// Where obstacles have come that objects have yet to heed.
    pub obstacle_changes: Column<ObstacleChange>,
}

impl Population {
    /// Empty tables with room for `capacity` objects.
    pub fn new(setting: &Setting<'_>, capacity: usize, seed: u64) -> Self {
        let presence = &setting.rules.presence;
        Self {
            objects: Objects::new(setting, capacity, seed),
            places: Places {
                slots: Claims::new(setting.statics.slots().iter().map(|_| 1)),
                cells: Cells::new(setting),
                ambiences: Vec::with_capacity(MOST_AMBIENCES),
                bounds: Bounds::new(),
            },
            viewers: Column::with_capacity(MAX_VIEWERS),
            router: Router::new(setting.routing, capacity, presence.real_cap.into()),
            corridors: Column::filled(presence.real_cap.into(), Corridor::default()),
            turns: Turns::new(capacity, presence),
            spawners: spawner::spawners_of(setting, |_, _| {}),
            alarms: Alarms::new(capacity),
            obstacle_changes: obstacles::no_changes(),
        }
    }
}

state!(Population {
    "ids" = objects.ids,
    "alarms" = alarms.spreading,
    "obstacle_changes" = obstacle_changes,
    "objects" = objects,
    "own_facts" = objects.facts.own,
    "own_times" = objects.facts.own_times,
    "body_facts" = objects.facts.body,
    "relations" = objects.relations,
    "world_facts" = objects.facts.world,
    "world_times" = objects.facts.world_times,
    "slots" = places.slots,
    "router" = router,
    "corridors" = corridors,
    "turns" = turns,
    "seed" = objects.seed,
    "viewers" = viewers,
    "cells" = places.cells,
    "spawners" = spawners,
    "directives" = objects.directives,
    "given" = objects.given,
    "sought" = objects.sought,
    "trails" = objects.trails,
    "has_regrouped" = objects.has_regrouped,
});
