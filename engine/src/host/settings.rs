//! What the host decides about a world.

use populace_core::Budget;
use serde::{Deserialize, Serialize};

use crate::Error;

const MAX_ROWS: usize = 1 << 24;

/// What the host decides about a world. Start from [`Settings::default`] or [`Settings::lockstep`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// Seeds every random stream.
    pub seed: u64,
    /// The time of day at the start, from 0 to 24.
    pub hour: f32,

    /// For the meta tick. A unit is one object.
    pub meta_budget: Budget,
    /// For routes. A unit is one route, one way over the navmesh, or a stretch of the search for a hard one.
    pub route_budget: Budget,
    /// For position queries. A unit is one query.
    pub query_budget: Budget,
    /// For repairs after the network has changed. A unit is one row of a hierarchy.
    pub repair_budget: Budget,
    /// For plans. A unit is 128 nodes of a search, with the travel costs from up to 4 places.
    pub plan_budget: Budget,
    /// The most nodes in one search for a plan. Four searches have their memory reserved, if content plans.
    pub plan_nodes: usize,
    /// The most rays that are cast, or that the host is asked, in one frame. Others wait their turn.
    pub rays_per_frame: usize,
    /// The most dynamic objects, with those that spawners make. Their memory is reserved at the start.
    pub objects: usize,
    /// The most events in one frame. Others are counted in [`Stats::events_dropped`](crate::Stats::events_dropped).
    pub events: usize,
    /// The most objects in the [lists](crate::Output::sightings) of all viewers together.
    pub sightings: usize,
    /// The most bytes for tiles of navmesh.
    pub navmesh_memory: usize,
    /// The most bytes for the sight and the positions of those tiles.
    pub sight_memory: usize,
    /// Whether the host is asked every ray. Otherwise it is asked only those that leave the tiles in memory.
    pub host_rays: bool,
}

impl Default for Settings {
    /// Timed budgets: each is a ceiling in milliseconds.
    fn default() -> Self {
        Self {
            seed: 1,
            hour: 9.0,

            meta_budget: Budget::Milliseconds(1.0),
            route_budget: Budget::Milliseconds(1.0),
            query_budget: Budget::Milliseconds(0.25),
            repair_budget: Budget::Milliseconds(1.0),
            plan_budget: Budget::Milliseconds(0.25),
            plan_nodes: 4096,
            rays_per_frame: 256,
            objects: 16_384,
            events: 16_384,
            sightings: 8192,
            navmesh_memory: 20_000_000,
            sight_memory: 100_000_000,
            host_rays: false,
        }
    }
}

impl Settings {
    /// Budgets that are counts of units. The same seed and input then give the same [hash](crate::World::hash) on
    /// any number of threads and on any SIMD back end.
    pub fn lockstep() -> Self {
        let meta_budget = Budget::Units(2048);
        let route_budget = Budget::Units(256);
        let query_budget = Budget::Units(128);
        Self {
            meta_budget,
            route_budget,
            query_budget,
            repair_budget: Budget::Units(256),
            plan_budget: Budget::Units(32),
            ..Self::default()
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_hour("Settings::hour", self.hour)?;
        for (name, count) in [
            ("rays_per_frame", self.rays_per_frame),
            ("objects", self.objects),
            ("events", self.events),
            ("sightings", self.sightings),
            ("plan_nodes", self.plan_nodes),
        ] {
            check_count(&format!("Settings::{name}"), count, MAX_ROWS)?;
        }
        let budgets = [
            ("meta", self.meta_budget),
            ("route", self.route_budget),
            ("query", self.query_budget),
            ("repair", self.repair_budget),
            ("plan", self.plan_budget),
        ];
        let usable = |budget| match budget {
            Budget::Milliseconds(ms) => ms > 0.0 && ms.is_finite(),
            units => units != Budget::Units(0),
        };
        match budgets.into_iter().find(|&(_, budget)| !usable(budget)) {
            Some((name, budget)) => Err(Error::invalid(
                format!("Settings::{name}_budget"),
                format!("{budget:?} is not a number above zero"),
            )),
            None => Ok(()),
        }
    }
}

pub(crate) fn check_hour(place: &str, hour: f32) -> Result<(), Error> {
    match (0.0..=24.0).contains(&hour) {
        true => Ok(()),
        false => Err(Error::invalid(
            place,
            format!("{hour} is out of range: expected 0 to 24"),
        )),
    }
}

pub(crate) fn check_count(place: &str, count: usize, most: usize) -> Result<(), Error> {
    match (1..=most).contains(&count) {
        true => Ok(()),
        false => Err(Error::invalid(
            place,
            format!("{count} is out of range: expected 1 to {most}"),
        )),
    }
}

/// Refuses to let time pass up to these `clocks`, if one would have run out.
pub(crate) fn check_clocks(clocks: &populace_core::Clocks) -> Result<(), Error> {
    let limit = "the limits are 16 years of play, and 580 years on the game clock";
    clocks
        .is_valid()
        .then_some(())
        .ok_or_else(|| Error::invalid("the clocks", limit))
}
