//! Counts, timings and memory of a whole world.

use populace_agent::squad::token;
use populace_core::{FloatMode, Name, memory};

use crate::World;
use crate::world::Tables;

/// How a world is running.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Frames so far.
    pub frames: u64,
    /// The time of day, from 0 up to 24.
    pub hour: f32,
    /// Dynamic objects, of any presence.
    pub dynamic: usize,
    /// Bulk objects.
    pub bulk: usize,
    /// Real objects.
    pub real: usize,
    /// Slots, covers and tokens that are held.
    pub claims: usize,
    /// Routes, rays, position queries, plans and commands that await an answer.
    pub tickets: usize,
    /// Ticks of single objects, in all frames.
    pub meta_ticks: u64,
    /// Routes found, in all frames.
    pub routes: u64,
    /// Ways over the navmesh that NPCs were given, in all frames.
    pub paths: u64,
    /// Tiles in memory.
    pub tiles: usize,
    /// Tiles that came into memory, in all frames.
    pub tiles_loaded: u64,
    /// Tiles that made room for others, in all frames.
    pub tiles_evicted: u64,
    /// Tests of one target against one cone, in all frames.
    pub cone_tests: u64,
    /// Rays that were cast or that the host was asked, in all frames.
    pub rays: u64,
    /// Position queries answered, in all frames.
    pub position_queries: u64,
    /// Searches for plans that ended, in all frames.
    pub plans: u64,
    /// Nodes that those searches made.
    pub plan_nodes: u64,
    /// Links of the hierarchy that the routes of objects relaxed, in all frames.
    pub links_relaxed: u64,
    /// Units of repair after changes to the network, in all frames.
    pub repairs: u64,
    /// Events that did not fit, in all frames. Raise [`Settings::events`](crate::Settings::events).
    pub events_dropped: u64,
    /// Bad rows of input, in all frames. A frame lists only its first 64.
    pub bad_rows: u64,
    /// Milliseconds that the meta tick took in the last frame.
    pub meta_ms: f32,
    /// Milliseconds that routes took in the last frame.
    pub route_ms: f32,
    /// Seconds since the last tick of the virtual object that has waited longest. It passes the period when the meta
    /// tick is overloaded.
    pub oldest_update: f32,
    /// How many times its period that is, or else 1.
    pub stretch: f32,
    /// Seconds that the oldest request for a route had waited by the end of the last frame.
    pub longest_route_wait: f32,
}

/// Bytes of memory, by what they are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// The level's network, with a hierarchy for each profile and the scratch memory of searches and repairs.
    pub network: usize,
    /// The level's static objects, with their indexes.
    pub statics: usize,
    /// Dynamic objects, with their routes, queues and claims.
    pub dynamic: usize,
    /// The navmesh of the tiles in memory.
    pub navmesh: usize,
    /// Their sight.
    pub sight: usize,
    /// Their positions, and the covers that the host placed.
    pub positions: usize,
    /// Those, the level's files of tiles and the tables of real NPCs. Buffers for one frame are left out.
    pub total: usize,
}

impl World {
    /// Each kind of token in the content, with how many NPCs hold one.
    pub fn tokens(&self) -> impl Iterator<Item = (Name, usize)> + '_ {
        let definitions = &self.content().0.definitions;
        let agents = &self.tables.agents;
        definitions
            .tokens
            .iter()
            .enumerate()
            .map(|(number, token)| {
                (
                    token.name,
                    token::tokens_held(definitions, &agents.claims, number),
                )
            })
    }

    /// Counts and timings.
    pub fn stats(&self) -> Stats {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            presences,
            agents,
            ..
        } = &self.tables;
        let (claims, tickets) = agents.holdings();
        Stats {
            frames: environment.clocks.frame,
            hour: environment.clocks.hour(),
            dynamic: population.objects.ids.live(),
            tiles: environment.resident.held.len(),
            bulk: presences.bulk().len(),
            real: presences.real().len(),
            claims: claims + population.places.slots.held(),
            tickets: tickets + population.router.waiting(),
            ..self.stats
        }
    }

    /// The memory that the world and its level have reserved.
    pub fn memory(&self) -> Memory {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            presences,
            agents,
            ..
        } = &self.tables;
        let [navmesh, sight, positions] = environment.resident.memory();
        let network = environment.routing.bytes() + population.router.scratch_bytes();
        let statics = memory(&*environment.statics);
        let dynamic = memory(&**population) + memory(presences);
        let total = network
            + statics
            + dynamic
            + navmesh
            + sight
            + positions
            + memory(&**agents)
            + environment.level.source_bytes();
        Memory {
            network,
            statics,
            dynamic,
            navmesh,
            sight,
            positions,
            total,
        }
    }
}
