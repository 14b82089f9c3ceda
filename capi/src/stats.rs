//! Counts of what a world holds and does.

use crate::content::pop_name;
use crate::pointer::{growing, list_out, sized_out};
use crate::status::pop_status;
use crate::world::{pop_world, read};

/// A kind of token, and its holders.
#[repr(C)]
pub struct pop_token {
    /// Its name in content.
    pub name: pop_name,
    /// How many NPCs hold one.
    pub held: u32,
}

/// `count` gets the number of kinds of token. `tokens` gets up to `capacity` of them, and may be null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_tokens(
    world: *const pop_world,
    tokens: *mut pop_token,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(tokens, capacity, count)?(
            world.tokens().map(|(name, held)| pop_token { name: name.index() as u32, held: held as u32 }),
        );
        Ok(())
    })
}

/// How a world is running. The counts of work are totals over all frames.
#[repr(C)]
pub struct pop_stats {
    /// Set by `POP_INIT`.
    pub size: u32,
    /// The time of day, from 0 up to 24.
    pub hour: f32,
    /// Frames so far.
    pub frames: u64,
    /// Dynamic objects, of any presence.
    pub dynamic: u64,
    /// Bulk objects.
    pub bulk: u64,
    /// Real objects.
    pub real: u64,
    /// Slots, covers and tokens that are held.
    pub claims: u64,
    /// Routes, rays, position queries, plans and commands that await an answer.
    pub tickets: u64,
    /// Ticks of single objects.
    pub meta_ticks: u64,
    /// Routes found.
    pub routes: u64,
    /// Tests of one target against one cone.
    pub cone_tests: u64,
    /// Rays that were cast, or that you were asked.
    pub rays: u64,
    /// Position queries answered.
    pub position_queries: u64,
    /// Units of repair after changes to the network.
    pub repairs: u64,
    /// Events that did not fit.
    pub events_dropped: u64,
    /// Bad rows of input.
    pub bad_rows: u64,
    /// Milliseconds that the meta tick took in the last frame.
    pub meta_ms: f32,
    /// Milliseconds that routes took in the last frame.
    pub route_ms: f32,
    /// Seconds since the last tick of the virtual object that has waited longest.
    pub oldest_update: f32,
    /// Seconds that the oldest request for a route has waited.
    pub longest_route_wait: f32,
    /// Bytes for the level's network, with its hierarchy.
    pub network_bytes: u64,
    /// Bytes for static objects.
    pub static_bytes: u64,
    /// Bytes for dynamic objects, with their routes.
    pub dynamic_bytes: u64,
    /// Bytes for all tables of the level and the world.
    pub total_bytes: u64,
    /// Bytes for the navmesh of the tiles in memory.
    pub navmesh_bytes: u64,
    /// Bytes for their sight.
    pub sight_bytes: u64,
    /// Bytes for their positions, and for the covers that you placed.
    pub position_bytes: u64,
    /// Ways over the navmesh that NPCs were given.
    pub paths: u64,
    /// Tiles in memory.
    pub tiles: u64,
    /// Tiles that came into memory.
    pub tiles_loaded: u64,
    /// Tiles that made room for others.
    pub tiles_evicted: u64,
    /// Searches for plans that ended.
    pub plans: u64,
    /// How many times its period `oldest_update` is, or else 1. It is more when the meta tick is overloaded.
    pub stretch: f32,
}
growing!(pop_stats, stretch: f32);

/// Counts, timings and memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_stats(world: *const pop_world, stats: *mut pop_stats) -> pop_status {
    read(world, |world| {
        let (ours, memory) = (world.stats(), world.memory());
        macro_rules! stats {
            ($($field:ident),+; $($name:ident: $bytes:expr),+) => {
                pop_stats { size: 0, $($field: ours.$field as _,)+ $($name: $bytes as u64,)+ }
            };
        }
        sized_out(stats)?(stats!(
            hour, frames, dynamic, bulk, real, claims, tickets, meta_ticks, routes, cone_tests, rays, position_queries,
            events_dropped, bad_rows, repairs, route_ms, meta_ms, oldest_update, longest_route_wait, paths, tiles,
            tiles_loaded, tiles_evicted, plans, stretch;
            network_bytes: memory.network, static_bytes: memory.statics, dynamic_bytes: memory.dynamic,
            total_bytes: memory.total, navmesh_bytes: memory.navmesh, sight_bytes: memory.sight,
            position_bytes: memory.positions
        ));
        Ok(())
    })
}
