//! Asking about the network and changing it, errands, and swapping levels.

use std::ffi::c_char;

use populace::{Area, Errand, PreparedLevel, Travel};

use crate::authoring::read_state;
use crate::content::{pop_content, pop_name};
use crate::host::{pop_host, read_host};
use crate::level::pop_level;
use crate::object::pop_object_id;
use crate::pointer::{
    borrow, borrow_mut, destroy, growing, handle, list_out, optional_out, out, pop_array, pop_bool, pop_bytes,
    pop_column, read_sized, sized_out, text, vector,
};
use crate::save::Report;
use crate::status::{Failure, guard, pop_status};
use crate::world::{change, hold, pop_world, read};

/// A ball in which travel is dearer. Each link that touches it costs `factor` times as much.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct pop_area {
    /// Its middle.
    pub centre: [f32; 3],
    /// In your units.
    pub radius: f32,
    /// At least 1. Infinity closes the links. Where an area is optional, zero stands for none.
    pub factor: f32,
}

impl pop_area {
    fn optional(self) -> Option<Area> {
        (self.factor != 0.0).then(|| Area::new(self.centre, self.radius, self.factor))
    }
}

/// Who travels, in a question about routes. Null stands for one of the default profile who may pass every gate that is
/// not locked. Each question is answered at once and exactly, and allocates. One that comes while a repair is pending
/// takes a plain search, which is slow over a long way. A point stands for its nearest node.
#[repr(C)]
pub struct pop_travel {
    /// Set by `POP_INIT`.
    pub size: u32,
    /// Another profile, or zero. Some type or ferry must use it.
    pub profile: pop_name,
    /// An object whose profile, faction, items and state count, or zero.
    pub object: pop_object_id,
    /// What to keep away from, if anything.
    pub avoid: pop_area,
    /// Whether a route makes do with the nearest place that can be reached.
    pub or_nearest: pop_bool,
    /// The radius by which a size of navmesh is picked. Zero stands for that of the object, or else for the smallest.
    pub radius: f32,
}
growing!(pop_travel, radius: f32);

pub(crate) unsafe fn read_travel(travel: *const pop_travel) -> Result<Travel, Failure> {
    let mut ours = Travel::default();
    if !travel.is_null() {
        let given = read_sized(travel)?;
        ours.radius = given.radius;
        (ours.profile, ours.object, ours.avoid, ours.or_nearest) =
            (given.profile.into(), given.object.into(), given.avoid.optional(), given.or_nearest != 0);
    }
    Ok(ours)
}

/// The number of the node nearest to `point` that has a link for the profile of `travel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_nearest_node(
    world: *const pop_world,
    travel: *const pop_travel,
    point: *const f32,
    node: *mut u32,
) -> pop_status {
    read(world, |world| {
        out(node, "node")?.write(world.nearest_node(&read_travel(travel)?, vector(point, "point")?)?);
        Ok(())
    })
}

/// Writes the three floats of where `node` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_node_position(world: *const pop_world, node: u32, position: *mut f32) -> pop_status {
    read(world, |world| {
        out(position.cast(), "position")?.write(
            world.node_position(node).ok_or_else(|| Failure::invalid("node", "there is none with that number"))?,
        );
        Ok(())
    })
}

/// Whether there is a route. That is a look-up in the usual case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_connected(
    world: *const pop_world,
    travel: *const pop_travel,
    from: *const f32,
    to: *const f32,
    connected: *mut pop_bool,
) -> pop_status {
    read(world, |world| {
        out(connected, "connected")?
            .write(world.connected(&read_travel(travel)?, vector(from, "from")?, vector(to, "to")?)?.into());
        Ok(())
    })
}

/// What is known of a route besides its points.
#[repr(C)]
pub struct pop_route {
    /// Set by `POP_INIT`.
    pub size: u32,
    /// What it costs, in your units of plain going; or infinity if there is none.
    pub cost: f32,
    /// Its number of points, which is zero if there is none.
    pub count: usize,
    /// Whether it ends at the nearest place that can be reached, and not at the goal.
    pub fell_short: pop_bool,
}
growing!(pop_route, fell_short: pop_bool);

/// The cheapest route, as for a guide line. `points` gets three floats for each node, up to `capacity` nodes, and may be
/// null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_route(
    world: *const pop_world,
    travel: *const pop_travel,
    from: *const f32,
    to: *const f32,
    points: *mut f32,
    capacity: usize,
    route: *mut pop_route,
) -> pop_status {
    read(world, |world| {
        let (give, found) =
            (sized_out(route)?, world.route(&read_travel(travel)?, vector(from, "from")?, vector(to, "to")?)?);
        let (cost, fell_short) =
            found.as_ref().map_or((f32::INFINITY, 0), |route| (route.cost, route.fell_short.into()));
        let mut count = 0;
        list_out(points.cast::<[f32; 3]>(), capacity, &raw mut count)?(
            found.into_iter().flat_map(|route| route.points),
        );
        give(pop_route { size: 0, cost, count, fell_short });
        Ok(())
    })
}

/// What it costs to get from one point to each of `count` targets of three floats, in one search. `costs` gets a float
/// for each, which is infinite if there is no route. `nearest`, which may be null, gets the place of the cheapest target,
/// or `count` if none can be reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_travel_costs(
    world: *const pop_world,
    travel: *const pop_travel,
    from: *const f32,
    count: usize,
    targets: pop_column,
    costs: *mut f32,
    nearest: *mut usize,
) -> pop_status {
    read(world, |world| {
        let (nearest, targets) =
            (optional_out(nearest, "nearest")?, targets.read(count, "targets")?.collect::<Vec<_>>());
        let found = world.travel_costs(&read_travel(travel)?, vector(from, "from")?, &targets)?;
        list_out(costs, count, &mut 0)?(found.iter().map(|cost| cost.unwrap_or(f32::INFINITY)));
        nearest(
            (0..count)
                .filter_map(|place| Some((found[place]?.to_bits(), place)))
                .min()
                .map_or(count, |(_, place)| place),
        );
        Ok(())
    })
}

/// The road ahead, for a mount that follows it by itself: points along the middle of its lanes, for about `distance`. At
/// each fork it takes the way that is straightest and cheapest. `count` gets their number, and `points` three floats for
/// each, up to `capacity` points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_road_ahead(
    world: *const pop_world,
    travel: *const pop_travel,
    position: *const f32,
    heading: *const f32,
    distance: f32,
    points: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        let ahead = world.road_ahead(
            &read_travel(travel)?,
            vector(position, "position")?,
            vector(heading, "heading")?,
            distance,
        )?;
        list_out(points.cast::<[f32; 3]>(), capacity, count).map(|list| list(ahead.into_iter()))
    })
}

/// The key of the gate with the number that a command gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_gate_key(world: *const pop_world, gate: u32, key: *mut pop_bytes) -> pop_status {
    read(world, |world| {
        let found = world.gate_key(gate).ok_or_else(|| Failure::invalid("gate", "there is none with that number"))?;
        out(key, "key").map(|key| _ = key.write(pop_bytes::of(found)))
    })
}

/// `state` gets the `pop_gate_state` of the gate with `key`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_gate_state(
    world: *const pop_world,
    key: *const c_char,
    state: *mut u32,
) -> pop_status {
    read(world, |world| {
        out(state, "state")?.write(world.gate_state(text(key, "key")?)? as u32);
        Ok(())
    })
}

fn lasting(seconds: f32) -> Option<f32> {
    (seconds != 0.0).then_some(seconds)
}

/// Puts a gate in a `pop_gate_state`. After `seconds` it goes back to the last state that it was given for good. Here and
/// below, zero `seconds` is for good. Routes that may cross a change are found again, and all routes wait until the
/// hierarchy is repaired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_set_gate(
    world: *mut pop_world,
    key: *const c_char,
    state: u32,
    seconds: f32,
) -> pop_status {
    change(world, |world| Ok(world.set_gate(text(key, "key")?, read_state(state)?, lasting(seconds))?))
}

/// Closes the link from one node to another, and back if `both_ways`. The first link that is closed one way only can
/// double the memory of the hierarchy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_close_link(
    world: *mut pop_world,
    from: u32,
    to: u32,
    both_ways: pop_bool,
    seconds: f32,
) -> pop_status {
    change(world, |world| Ok(world.close_link(from, to, both_ways != 0, lasting(seconds))?))
}

/// Opens a link that was closed. Travellers take it when they next ask for more of their route.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_open_link(
    world: *mut pop_world,
    from: u32,
    to: u32,
    both_ways: pop_bool,
) -> pop_status {
    change(world, |world| Ok(world.open_link(from, to, both_ways != 0)?))
}

/// Makes an area dearer, or closes it. There can be 256 at once. `id`, which may be null, gets its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_area(
    world: *mut pop_world,
    area: pop_area,
    seconds: f32,
    id: *mut u64,
) -> pop_status {
    change(world, |world| {
        optional_out(id, "id")?(
            world.add_area(Area::new(area.centre, area.radius, area.factor), lasting(seconds))?.into(),
        );
        Ok(())
    })
}

/// Undoes `pop_world_add_area`, unless that has run out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_remove_area(world: *mut pop_world, id: u64) -> pop_status {
    change(world, |world| Ok(world.remove_area(id.into())?))
}

/// Where you send an object.
#[repr(C)]
pub struct pop_errand {
    /// Set by `POP_INIT`.
    pub size: u32,
    /// Where to. The straight line from there to the nearest node of its profile must be clear.
    pub goal: [f32; 3],
    /// What to keep away from, if anything.
    pub avoid: pop_area,
    /// Whether to make do with the nearest place that can be reached.
    pub or_nearest: pop_bool,
    /// Whether to run.
    pub run: pop_bool,
}
growing!(pop_errand, run: pop_bool);

/// Has an object of any presence drop its need and go somewhere, in place of any earlier errand. An event says how that
/// ends. One that is suspended, or whose tree has left its routine, refuses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_send(
    world: *mut pop_world,
    object: pop_object_id,
    errand: *const pop_errand,
) -> pop_status {
    change(world, |world| {
        let given = read_sized(errand)?;
        let mut ours = Errand::new(given.goal);
        (ours.avoid, ours.or_nearest, ours.run) = (given.avoid.optional(), given.or_nearest != 0, given.run != 0);
        Ok(world.send(object.into(), &ours)?)
    })
}

/// Cancels the errand that an object is on, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_recall(world: *mut pop_world, object: pop_object_id) -> pop_status {
    change(world, |world| Ok(world.recall(object.into())?))
}

/// Gives an object another profile, as when it mounts or boards. It goes on from the nearest node of that profile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_profile(
    world: *mut pop_world,
    object: pop_object_id,
    profile: pop_name,
) -> pop_status {
    change(world, |world| Ok(world.set_profile(object.into(), profile.into())?))
}

/// A level that is priced for some content, ready to be swapped into one world.
pub struct pop_prepared_level(Option<PreparedLevel>);

/// Does the slow part of `pop_world_swap_level`. It needs no world, so it can run on another thread. `host` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_prepare(
    host: *const pop_host,
    level: *const pop_level,
    content: *const pop_content,
    prepared: *mut *mut pop_prepared_level,
) -> pop_status {
    guard(|| {
        let (prepared, level, content) =
            (out(prepared, "prepared")?, &borrow(level, "level")?.0, &borrow(content, "content")?.content);
        prepared.write(handle(pop_prepared_level(Some(PreparedLevel::new(&read_host(host)?, level, content)?))));
        Ok(())
    })
}

/// Destroys `prepared`, used or not, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_prepared_level_destroy(prepared: *mut pop_prepared_level) -> pop_status {
    destroy(prepared)
}

/// Gives a world another level between two frames, as when a piece is added, replaced or removed. That uses `prepared`
/// up, even if it is for other content. Bodies stay, and objects keep their needs and errands. Closed links, areas and
/// the states of gates carry over; the numbers of nodes, gates and static objects do not. `adjustments`, which may be
/// null, gets rows of `pop_adjustment`, which last until the next swap or load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_swap_level(
    world: *mut pop_world,
    prepared: *mut pop_prepared_level,
    adjustments: *mut pop_array,
) -> pop_status {
    hold(world, |inner| {
        let (give, world) = (optional_out(adjustments, "adjustments")?, inner.state.world_mut()?);
        let prepared = borrow_mut(prepared, "prepared")?
            .0
            .take()
            .ok_or_else(|| Failure::invalid("prepared", "it has been used"))?;
        inner.report = Report::new(Vec::new(), &world.swap_level(prepared)?);
        give(pop_array::of(&inner.report.adjustments));
        Ok(())
    })
}
