//! Asking about the navmesh and sight.

use std::ffi::{c_char, c_void};

use populace::{LineKind, LineState, World};

use crate::api::navigation::routes::{pop_travel, read_travel};
use crate::ffi::pointer::{
    borrow, c_text, growing, handle, list_out, out, pop_bool, pop_column, sized_out, vector,
};
use crate::ffi::status::{Failure, call_back, guard, pop_status};
use crate::frame::output::same_values;
use crate::host::{pop_host, read_host};
use crate::level::pop_level;
use crate::world::{State, pop_world, read};

/// Makes a world for tools, which needs no content and has every tile of `level` in memory. It has one profile, which
/// goes anywhere, and passes every gate that is not locked. `host` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_for_tools(
    host: *const pop_host,
    level: *const pop_level,
    world: *mut *mut pop_world,
) -> pop_status {
    guard(|| {
        let world = out(world, "world")?;
        let level = &borrow(level, "level")?.0;
        world.write(handle(pop_world::new(State::Resting(World::for_tools(
            &read_host(host)?,
            level,
        )?))));
        Ok(())
    })
}

/// The answer to a question about the navmesh. Such questions are about the tiles in memory, are answered at once, and
/// allocate. A point that you give stands for the nearest one of the navmesh within 3 m.
#[repr(C)]
pub struct pop_spot {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// A point of the navmesh, if one was found.
    pub point: [f32; 3],
    /// Whether one was.
    pub found: pop_bool,
    /// For a line, whether it can be walked to its end.
    pub clear: pop_bool,
}
growing!(pop_spot, clear: pop_bool);

fn spot_of(point: Option<[f32; 3]>) -> pop_spot {
    pop_spot {
        struct_size: 0,
        point: point.unwrap_or_default(),
        found: point.is_some().into(),
        clear: 0,
    }
}

/// The nearest point of the navmesh within `reach`, on the floor that is nearest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_nearest_point(
    world: *const pop_world,
    travel: *const pop_travel,
    point: *const f32,
    reach: f32,
    spot: *mut pop_spot,
) -> pop_status {
    read(world, |world| {
        sized_out(spot)?(spot_of(world.nearest_point(
            &read_travel(travel)?,
            vector(point, "point")?,
            reach,
        )?));
        Ok(())
    })
}

/// How far one gets who walks straight from one point toward another. A door that is not open stops one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_walk_line(
    world: *const pop_world,
    travel: *const pop_travel,
    from: *const f32,
    to: *const f32,
    spot: *mut pop_spot,
) -> pop_status {
    read(world, |world| {
        let end = world.walk_line(
            &read_travel(travel)?,
            vector(from, "from")?,
            vector(to, "to")?,
        )?;
        let clear = end.is_some_and(|end| end.clear).into();
        sized_out(spot).map(|give| {
            give(pop_spot {
                clear,
                ..spot_of(end.map(|end| end.point))
            })
        })
    })
}

/// A point that can be reached from `centre` without leaving `radius`. The same `seed` gives the same point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_random_point(
    world: *const pop_world,
    travel: *const pop_travel,
    centre: *const f32,
    radius: f32,
    seed: u64,
    spot: *mut pop_spot,
) -> pop_status {
    read(world, |world| {
        sized_out(spot)?(spot_of(world.random_point(
            &read_travel(travel)?,
            vector(centre, "centre")?,
            radius,
            seed,
        )?));
        Ok(())
    })
}

/// What is known of a way over the navmesh besides its points and portals.
#[repr(C)]
pub struct pop_path {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// What it costs, in your units of plain going; or infinity if there is none.
    pub cost: f32,
    /// Its number of points: its start, each at which it turns or jumps, and its end. It is zero if there is none.
    pub count: usize,
    /// The number of edges that it crosses from one polygon to the next.
    pub portal_count: usize,
    /// Whether it leads beyond the tiles in memory, and so follows the network. It then has no portals.
    pub by_network: pop_bool,
}
growing!(pop_path, by_network: pop_bool);

/// A short path, by the doors and jumps that `travel` may take. `points` gets three floats for each point, up to
/// `capacity` points, and `portals` six for the ends of each portal, up to `portal_capacity`. Each may be null if its
/// capacity is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_path(
    world: *const pop_world,
    travel: *const pop_travel,
    from: *const f32,
    to: *const f32,
    points: *mut f32,
    capacity: usize,
    portals: *mut f32,
    portal_capacity: usize,
    path: *mut pop_path,
) -> pop_status {
    read(world, |world| {
        let give = sized_out(path)?;
        let mut count = 0;
        let mut portal_count = 0;
        let found = world.path(
            &read_travel(travel)?,
            vector(from, "from")?,
            vector(to, "to")?,
        )?;
        let list_points = list_out(points.cast::<[f32; 3]>(), capacity, &raw mut count)?;
        let list_portals = list_out(
            portals.cast::<[[f32; 3]; 2]>(),
            portal_capacity,
            &raw mut portal_count,
        )?;
        list_points(found.iter().flat_map(|path| &path.points).copied());
        list_portals(found.iter().flat_map(|path| &path.portals).copied());
        let (cost, by_network) = found.as_ref().map_or((f32::INFINITY, 0), |path| {
            (path.cost, path.by_network.into())
        });
        give(pop_path {
            struct_size: 0,
            cost,
            count,
            portal_count,
            by_network,
        });
        Ok(())
    })
}

/// What the path from one point to each of `count` goals of three floats costs. `costs` gets a float for
/// each, which is infinite if the tiles in memory have no path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_path_costs(
    world: *const pop_world,
    travel: *const pop_travel,
    from: *const f32,
    count: usize,
    goals: pop_column,
    costs: *mut f32,
) -> pop_status {
    read(world, |world| {
        let goals: Vec<_> = goals.read(count, "goals")?.collect();
        let found = world.path_costs(&read_travel(travel)?, vector(from, "from")?, &goals)?;
        list_out(costs, count, &mut 0)
            .map(|list| list(found.into_iter().map(|cost| cost.unwrap_or(f32::INFINITY))))
    })
}

/// What a segment stands for.
#[repr(u32)]
pub enum pop_line_kind {
    /// A look, which passes through glass.
    POP_LINE_SIGHT = 0,
    /// A shot, which passes through a bush.
    POP_LINE_FIRE = 1,
}
same_values!(pop_line_kind, LineKind: POP_LINE_SIGHT = Sight, POP_LINE_FIRE = Fire);

/// What is known of a segment.
#[repr(u32)]
pub enum pop_line_state {
    /// Something stops it.
    POP_LINE_BLOCKED = 0,
    /// Nothing in the level stops it, and no prop does.
    POP_LINE_CLEAR = 1,
    /// Nothing in memory stops it, but it crosses a tile that you stream and have not added.
    POP_LINE_UNKNOWN = 2,
}
same_values!(pop_line_state, LineState: POP_LINE_BLOCKED = Blocked, POP_LINE_CLEAR = Clear, POP_LINE_UNKNOWN = Unknown);

fn read_line_kind(line: u32) -> Result<LineKind, Failure> {
    let kind = [LineKind::Sight, LineKind::Fire]
        .get(line as usize)
        .copied();
    kind.ok_or_else(|| Failure::invalid("line", "it is not a pop_line_kind"))
}

unsafe fn read_segments(
    count: usize,
    from: pop_column,
    to: pop_column,
) -> Result<Vec<[[f32; 3]; 2]>, Failure> {
    Ok(from
        .read(count, "from")?
        .zip(to.read(count, "to")?)
        .map(Into::into)
        .collect())
}

/// As `pop_world_classify_lines`, but `clear` gets for each segment whether it is `POP_LINE_CLEAR`. So one that is
/// unknown counts as blocked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_test_lines(
    world: *const pop_world,
    line: u32,
    count: usize,
    from: pop_column,
    to: pop_column,
    clear: *mut pop_bool,
) -> pop_status {
    read(world, |world| {
        let found = world.test_lines(read_line_kind(line)?, &read_segments(count, from, to)?)?;
        list_out(clear, count, &mut 0).map(|list| list(found.into_iter().map(Into::into)))
    })
}

/// Tests `count` segments of a `pop_line_kind`, with three floats for each end, against what was baked, props, and doors
/// that are not open. `states` gets a `pop_line_state` for each. A tile that is not in memory is unpacked from the level
/// for this call, if the level has its bytes. Give many at once: they are tested side by side.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_classify_lines(
    world: *const pop_world,
    line: u32,
    count: usize,
    from: pop_column,
    to: pop_column,
    states: *mut u32,
) -> pop_status {
    read(world, |world| {
        let found =
            world.classify_lines(read_line_kind(line)?, &read_segments(count, from, to)?)?;
        list_out(states, count, &mut 0)
            .map(|list| list(found.into_iter().map(|state| state as u32)))
    })
}

/// A polygon of the navmesh, for drawing.
#[repr(C)]
pub struct pop_polygon {
    /// The size of this struct in the library.
    pub struct_size: u32,
    /// How many corners it has.
    pub corner_count: u32,
    /// Three floats for each.
    pub corners: *const f32,
    /// For each, whether the side that follows it is a wall.
    pub walls: *const pop_bool,
    /// Its property.
    pub property: *const c_char,
    /// The radius of the agents that it is for.
    pub radius: f32,
    /// How many times costlier props and areas make it.
    pub factor: f32,
    /// No path leads to a polygon with another number.
    pub island: u32,
    /// Whether a door stands on it.
    pub is_door: pop_bool,
}

/// Calls `visit` with the polygons of each tile within `radius` of `centre`, as props and areas have left them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_polygons(
    world: *const pop_world,
    centre: *const f32,
    radius: f32,
    visit: pop_polygon_fn,
    user: *mut c_void,
) -> pop_status {
    read(world, |world| {
        let visit = visit.ok_or_else(|| Failure::null("visit"))?;
        for ours in world.polygons(vector(centre, "centre")?, radius)? {
            let corners = &ours.corners;
            let walls = Vec::from_iter(ours.walls.iter().copied().map(u8::from));
            let property = c_text(&ours.property);
            let polygon = pop_polygon {
                struct_size: size_of::<pop_polygon>() as u32,
                corner_count: corners.len() as u32,
                corners: corners.as_ptr().cast(),
                walls: walls.as_ptr(),
                property: property.as_ptr(),
                radius: ours.radius,
                factor: ours.factor,
                island: ours.island,
                is_door: ours.is_door.into(),
            };
            call_back(|| visit(user, &raw const polygon));
        }
        Ok(())
    })
}

/// Hears of one polygon, which lasts for the call.
pub type pop_polygon_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, polygon: *const pop_polygon)>;
