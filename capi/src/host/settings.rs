//! `pop_settings`.

use populace::{Budget, Settings};

use crate::ffi::pointer::{growing, pop_bool, read_sized, sized_out};
use crate::ffi::status::{Failure, guard, pop_status};

/// How much of one kind of deferred work a frame may do.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct pop_budget {
    /// A ceiling in milliseconds. It is used if `units` is zero.
    pub milliseconds: f32,
    /// A count of units, which is the same on every machine.
    pub units: u32,
}

/// What you decide about a world. Zero is not the default here: call `pop_settings_default` after `POP_INIT`.
#[repr(C)]
pub struct pop_settings {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// The time of day at the start, from 0 to 24.
    pub hour: f32,
    /// Seeds every random stream.
    pub seed: u64,
    /// For the meta tick. A unit is one object.
    pub meta_budget: pop_budget,
    /// For routes. A unit is one route, or one way over the navmesh.
    pub route_budget: pop_budget,
    /// For position queries. A unit is one query.
    pub query_budget: pop_budget,
    /// For repairs after the network has changed. A unit is one row of a hierarchy.
    pub repair_budget: pop_budget,
    /// The most rays that are cast, or that you are asked, in one frame. Others wait their turn.
    pub rays_per_frame: u32,
    /// The most dynamic objects, with those that spawners make. Their memory is reserved at the start.
    pub objects: u32,
    /// The most events in one frame. Others are counted in `pop_stats.events_dropped`.
    pub events: u32,
    /// Whether you are asked every ray. Otherwise you are asked only those that leave the tiles in memory.
    pub host_rays: pop_bool,
    /// The most bytes for tiles of navmesh.
    pub navmesh_memory: usize,
    /// The most bytes for the sight and the positions of those tiles.
    pub sight_memory: usize,
    /// For plans. A unit is 128 nodes of a search, with the travel costs from up to 4 places.
    pub plan_budget: pop_budget,
    /// The most nodes in one search for a plan. Four searches have their memory reserved, if content plans.
    pub plan_nodes: usize,
    /// The most objects in the lists of all viewers together.
    pub sightings: usize,
}
growing!(pop_settings, sightings: usize);

/// Fills in the defaults. With `lockstep`, budgets are counts of units, so the same seed and input give the same hash
/// on any machine and any number of threads. Otherwise they are ceilings in milliseconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_settings_default(
    settings: *mut pop_settings,
    lockstep: pop_bool,
) -> pop_status {
    guard(|| {
        let ours = if lockstep != 0 {
            Settings::lockstep()
        } else {
            Settings::default()
        };
        let [
            meta_budget,
            route_budget,
            query_budget,
            repair_budget,
            plan_budget,
        ] = [
            ours.meta_budget,
            ours.route_budget,
            ours.query_budget,
            ours.repair_budget,
            ours.plan_budget,
        ]
        .map(|budget| match budget {
            Budget::Units(units) => pop_budget {
                milliseconds: 0.0,
                units,
            },
            Budget::Milliseconds(milliseconds) => pop_budget {
                milliseconds,
                units: 0,
            },
            _ => unreachable!("no default is of another kind"),
        });
        let [rays_per_frame, objects, events] =
            [ours.rays_per_frame, ours.objects, ours.events].map(|count| count as u32);
        let Settings {
            hour,
            seed,
            host_rays,
            navmesh_memory,
            sight_memory,
            plan_nodes,
            sightings,
            ..
        } = ours;
        sized_out(settings)?(pop_settings {
            struct_size: 0,
            hour,
            seed,
            meta_budget,
            route_budget,
            query_budget,
            repair_budget,
            rays_per_frame,
            objects,
            events,
            host_rays: host_rays.into(),
            navmesh_memory,
            sight_memory,
            plan_budget,
            plan_nodes,
            sightings,
        });
        Ok(())
    })
}

pub(crate) unsafe fn read_settings(settings: *const pop_settings) -> Result<Settings, Failure> {
    let mut ours = Settings::default();
    if !settings.is_null() {
        let given = read_sized(settings)?;
        if (given.objects, given.events, given.rays_per_frame) == (0, 0, 0) {
            return Err(Failure::invalid(
                "pop_settings",
                "it is empty: call `pop_settings_default` after POP_INIT",
            ));
        }
        let budget = |given: pop_budget| {
            if given.units > 0 {
                Budget::Units(given.units)
            } else {
                Budget::Milliseconds(given.milliseconds)
            }
        };
        ours.hour = given.hour;
        ours.seed = given.seed;
        ours.host_rays = given.host_rays != 0;
        ours.navmesh_memory = given.navmesh_memory;
        ours.sight_memory = given.sight_memory;
        [
            ours.meta_budget,
            ours.route_budget,
            ours.query_budget,
            ours.repair_budget,
        ] = [
            given.meta_budget,
            given.route_budget,
            given.query_budget,
            given.repair_budget,
        ]
        .map(budget);
        ours.plan_budget = budget(given.plan_budget);
        ours.plan_nodes = given.plan_nodes;
        ours.sightings = given.sightings;
        [ours.rays_per_frame, ours.objects, ours.events] =
            [given.rays_per_frame, given.objects, given.events].map(|count| count as usize);
    }
    Ok(ours)
}
