//! Counts of what a world holds and does.

use crate::content::pop_name;
use crate::ffi::pointer::{growing, list_out, sized_out};
use crate::ffi::status::pop_status;
use crate::world::{pop_world, read};

/// A struct whose fields have the values of those of the same names.
macro_rules! copied {
    ($type:ident from $world:ident.$call:ident(): $($field:ident),+) => {{
        let ours = $world.$call();
        $type { struct_size: 0, $($field: ours.$field as _,)+ }
    }};
}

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
        list_out(tokens, capacity, count)?(world.tokens().map(|(name, held)| pop_token {
            name: name.into(),
            held: held as u32,
        }));
        Ok(())
    })
}

/// How a world is running.
#[repr(C)]
pub struct pop_stats {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Frames so far.
    pub frames: u64,
    /// The time of day, from 0 up to 24.
    pub hour: f32,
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
    /// Ticks of single objects, in all frames.
    pub meta_ticks: u64,
    /// Routes found, in all frames.
    pub routes: u64,
    /// Ways over the navmesh that NPCs were given, in all frames.
    pub paths: u64,
    /// Tiles in memory.
    pub tiles: u64,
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
    /// Events that did not fit, in all frames. Raise `pop_settings.events`.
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
growing!(pop_stats, longest_route_wait: f32);

/// Counts and timings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_stats(
    world: *const pop_world,
    stats: *mut pop_stats,
) -> pop_status {
    read(world, |world| {
        sized_out(stats)?(copied! {
            pop_stats from world.stats():
            frames, hour, dynamic, bulk, real, claims, tickets, meta_ticks, routes,
            paths, tiles, tiles_loaded, tiles_evicted, cone_tests, rays, position_queries, plans, plan_nodes,
            links_relaxed, repairs, events_dropped, bad_rows, meta_ms, route_ms, oldest_update, stretch, longest_route_wait
        });
        Ok(())
    })
}

/// Bytes of memory, by what they are for.
#[repr(C)]
pub struct pop_memory {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// The level's network, with a hierarchy for each profile and the scratch memory of searches and repairs.
    pub network: u64,
    /// The level's static objects, with their indexes.
    pub statics: u64,
    /// Dynamic objects, with their routes, queues and claims.
    pub dynamic: u64,
    /// The navmesh of the tiles in memory.
    pub navmesh: u64,
    /// Their sight.
    pub sight: u64,
    /// Their positions, and the covers that the host placed.
    pub positions: u64,
    /// Those, the level's files of tiles and the tables of real NPCs. Buffers for one frame are left out.
    pub total: u64,
}
growing!(pop_memory, total: u64);

/// The memory that the world and its level have reserved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_memory(
    world: *const pop_world,
    memory: *mut pop_memory,
) -> pop_status {
    read(world, |world| {
        sized_out(memory)?(copied! {
            pop_memory from world.memory():
            network, statics, dynamic, navmesh, sight, positions, total
        });
        Ok(())
    })
}
