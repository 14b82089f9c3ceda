//! Asking about the network.

use std::ffi::{c_char, c_void};

use populace::{Area, Travel};

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::ffi::pointer::{
    growing, list_out, optional_out, out, pop_bool, pop_bytes, pop_column, read_sized, sized_out,
    text, vector,
};
use crate::ffi::status::{Failure, call_back, pop_status};
use crate::frame::output::POP_NO_PLACE;
use crate::level::authoring::state_value;
use crate::world::{pop_world, read};

/// Names an area. Zero is none. It goes stale when the area is removed or runs out.
pub type pop_area_id = u64;

/// A ball in which travel is costlier. Each link that touches it costs `factor` times as much.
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
    pub(crate) fn optional(self) -> Option<Area> {
        (self.factor != 0.0).then(|| Area::new(self.centre, self.radius, self.factor))
    }
}

/// Who travels, in a question about routes. Null stands for one of the default profile who may pass every gate that is
/// not locked. Each question is answered at once and exactly, and allocates. One that comes while a repair is pending
/// takes a plain search, which is slow over a long way. A point stands for its nearest node.
#[repr(C)]
pub struct pop_travel {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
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
        ours.profile = given.profile.into();
        ours.object = given.object.into();
        ours.avoid = given.avoid.optional();
        ours.or_nearest = given.or_nearest != 0;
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
        out(node, "node")?
            .write(world.nearest_node(&read_travel(travel)?, vector(point, "point")?)?);
        Ok(())
    })
}

/// Writes the three floats of where `node` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_node_position(
    world: *const pop_world,
    node: u32,
    position: *mut f32,
) -> pop_status {
    read(world, |world| {
        out(position.cast(), "position")?.write(
            world
                .node_position(node)
                .ok_or_else(|| Failure::invalid("node", "there is none with that number"))?,
        );
        Ok(())
    })
}

/// One direction of a link of the network.
#[repr(C)]
pub struct pop_link {
    /// The size of this struct in the library.
    pub struct_size: u32,
    /// The node that it leaves, as `pop_world_close_link` takes it.
    pub from: u32,
    /// The node that it reaches.
    pub to: u32,
    /// Where the first of those is.
    pub from_position: [f32; 3],
    /// Where the second is.
    pub to_position: [f32; 3],
    /// The number of the gate on it, which `pop_world_gate_key` names, or `POP_NO_PLACE`.
    pub gate: u32,
    /// Whether there is no link back.
    pub one_way: pop_bool,
    /// Whether `pop_world_close_link` has closed it. Gates and areas do not count.
    pub closed: pop_bool,
}

/// Hears of one link, which lasts for the call.
pub type pop_link_fn = Option<unsafe extern "C" fn(user: *mut c_void, link: *const pop_link)>;

/// Calls `visit` with each link that comes within `radius` of `centre`, in the order of their nodes. A two-way link comes
/// once for each direction. To close some, note their nodes, and do so after this returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_links(
    world: *const pop_world,
    centre: *const f32,
    radius: f32,
    visit: pop_link_fn,
    user: *mut c_void,
) -> pop_status {
    read(world, |world| {
        let visit = visit.ok_or_else(|| Failure::null("visit"))?;
        for ours in world.links(vector(centre, "centre")?, radius)? {
            let link = pop_link {
                struct_size: size_of::<pop_link>() as u32,
                from: ours.from,
                to: ours.to,
                from_position: ours.ends[0],
                to_position: ours.ends[1],
                gate: ours.gate.unwrap_or(POP_NO_PLACE),
                one_way: ours.one_way.into(),
                closed: ours.closed.into(),
            };
            call_back(|| visit(user, &raw const link));
        }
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
        out(connected, "connected")?.write(
            world
                .connected(
                    &read_travel(travel)?,
                    vector(from, "from")?,
                    vector(to, "to")?,
                )?
                .into(),
        );
        Ok(())
    })
}

/// What is known of a route besides its points.
#[repr(C)]
pub struct pop_route {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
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
        let give = sized_out(route)?;
        let found = world.route(
            &read_travel(travel)?,
            vector(from, "from")?,
            vector(to, "to")?,
        )?;
        let (cost, fell_short) = found.as_ref().map_or((f32::INFINITY, 0), |route| {
            (route.cost, route.fell_short.into())
        });
        let mut count = 0;
        list_out(points.cast::<[f32; 3]>(), capacity, &raw mut count)?(
            found.into_iter().flat_map(|route| route.points),
        );
        give(pop_route {
            struct_size: 0,
            cost,
            count,
            fell_short,
        });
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
        let nearest = optional_out(nearest, "nearest")?;
        let targets = targets.read(count, "targets")?.collect::<Vec<_>>();
        let found = world.travel_costs(&read_travel(travel)?, vector(from, "from")?, &targets)?;
        list_out(costs, count, &mut 0)?(found.iter().map(|cost| cost.unwrap_or(f32::INFINITY)));
        // No cost is negative, so they sort as their bits do.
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
pub unsafe extern "C" fn pop_world_gate_key(
    world: *const pop_world,
    gate: u32,
    key: *mut pop_bytes,
) -> pop_status {
    read(world, |world| {
        let found = world
            .gate_key(gate)
            .ok_or_else(|| Failure::invalid("gate", "there is none with that number"))?;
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
        out(state, "state")?.write(state_value(world.gate_state(text(key, "key")?)?));
        Ok(())
    })
}
