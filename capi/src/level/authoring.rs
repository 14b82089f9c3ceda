//! Ways, roads, gates, templates and pieces.

use std::ffi::{c_char, c_void};

use populace::{Direction, Gate, GateState, LevelBuilder, Way};

use crate::ffi::pointer::{
    borrow, borrow_mut, bytes, growing, handle, out, pop_bool, pop_bytes, pop_column, read_sized,
    read_sized_rows, text, vector,
};
use crate::ffi::status::{Failure, guard, pop_status};
use crate::level::pop_level_builder;

/// Which way a lane is travelled, compared with the order in which its link or road was given.
#[repr(u32)]
pub enum pop_direction {
    /// Either way.
    POP_DIRECTION_BOTH = 0,
    /// From the first end to the last.
    POP_DIRECTION_FORWARD = 1,
    /// From the last end to the first.
    POP_DIRECTION_BACKWARD = 2,
}

/// A strip along a link, all of which must be clear. A traveller takes the lane that is cheapest for its profile, and
/// keeps to a line of its own within it. A link has at most four each way.
#[repr(C)]
pub struct pop_lane {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// A `pop_direction`.
    pub direction: u32,
    /// How far its middle is to the right of the link, looking forward.
    pub offset: f32,
    /// How wide it is.
    pub width: f32,
    /// How many properties it has, such as "road" or "water". A profile must allow them all, and pays for the costliest.
    pub property_count: usize,
    /// A `const char *` for each.
    pub properties: pop_column,
    /// Whether its link keeps off the navmesh, as a waterway does. Any other is put on the navmesh wherever there is one.
    pub off_mesh: pop_bool,
}
growing!(pop_lane, off_mesh: pop_bool);

unsafe fn read_way(lanes: *const pop_lane, count: usize) -> Result<Way, Failure> {
    if count > 8 {
        return Err(Failure::invalid(
            "lane_count",
            "a link has at most four lanes each way",
        ));
    }
    read_sized_rows(lanes, count)?
        .into_iter()
        .try_fold(Way::default(), |way, lane| {
            let way = if lane.off_mesh != 0 {
                way.off_mesh()
            } else {
                way
            };
            let direction = [Direction::Both, Direction::Forward, Direction::Backward]
                .get(lane.direction as usize)
                .copied();
            let direction = direction.ok_or_else(|| {
                Failure::invalid("pop_lane.direction", "it is not a pop_direction")
            })?;
            let properties = lane
                .properties
                .read(lane.property_count, "pop_lane.properties")?
                .map(|property| text(property, "pop_lane.properties"));
            Ok(way.lane(
                &properties.collect::<Result<Vec<_>, _>>()?,
                lane.offset,
                lane.width,
                direction,
            ))
        })
}

pub(crate) unsafe fn build(
    builder: *mut pop_level_builder,
    work: impl FnOnce(&mut LevelBuilder) -> Result<(), Failure>,
) -> pop_status {
    guard(|| work(&mut borrow_mut(builder, "builder")?.0))
}

/// Says that one can go straight between pairs of nodes, with a `uint32_t` for each end, on an array of `lanes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_ways(
    builder: *mut pop_level_builder,
    count: usize,
    from: pop_column,
    to: pop_column,
    lanes: *const pop_lane,
    lane_count: usize,
) -> pop_status {
    build(builder, |builder| {
        let way = read_way(lanes, lane_count)?;
        let ends = from.read(count, "from")?.zip(to.read(count, "to")?);
        ends.for_each(|(from, to)| builder.add_way(from, to, &way));
        Ok(())
    })
}

/// Adds a road through `count` points of three floats, with an array of `lanes`. Each point is a seam.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_road(
    builder: *mut pop_level_builder,
    count: usize,
    points: pop_column,
    lanes: *const pop_lane,
    lane_count: usize,
) -> pop_status {
    build(builder, |builder| {
        builder.add_road(
            &points.read(count, "points")?.collect::<Vec<_>>(),
            &read_way(lanes, lane_count)?,
        );
        Ok(())
    })
}

/// Makes nodes seams, with a `uint32_t` for each. A seam is joined to the nearest node within 1 m of each other road,
/// template and piece.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_mark_seams(
    builder: *mut pop_level_builder,
    count: usize,
    nodes: pop_column,
) -> pop_status {
    build(builder, |builder| {
        nodes
            .read(count, "nodes")
            .map(|nodes| nodes.for_each(|node| builder.mark_seam(node)))
    })
}

/// Whether a gate can be passed.
#[repr(u32)]
pub enum pop_gate_state {
    /// Those who may pass cross it in the manner of its kind. A ferry is never more open than this.
    POP_GATE_SHUT = 0,
    /// Anyone walks through, at no extra cost.
    POP_GATE_OPEN = 1,
    /// Nobody passes.
    POP_GATE_LOCKED = 2,
}

/// By their values in C, where zero has to be the default.
const STATES: [GateState; 3] = [GateState::Shut, GateState::Open, GateState::Locked];

pub(crate) fn state_value(state: GateState) -> u32 {
    STATES
        .iter()
        .position(|&other| other == state)
        .expect("each state has a value") as u32
}

pub(crate) fn read_state(state: u32) -> Result<GateState, Failure> {
    STATES
        .get(state as usize)
        .copied()
        .ok_or_else(|| Failure::invalid("state", "it is not a pop_gate_state"))
}

/// A gate, a door, a climb, a jump or a ferry: a link of any length, between two points of the navmesh, or else between
/// the nodes nearest to those.
#[repr(C)]
pub struct pop_gate {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// A `pop_gate_state`: its state at the start.
    pub state: u32,
    /// A name or a GUID that no other gate in the level has.
    pub key: *const c_char,
    /// Its kind, among the crossings of content. That says who may pass, how, and at what cost.
    pub kind: *const c_char,
    /// Its two ends.
    pub ends: [[f32; 3]; 2],
    /// Where it is worked from on the side of each end.
    pub panels: [[f32; 3]; 2],
    /// Whether each of those is to be used. Otherwise it is worked from that end.
    pub has_panel: [pop_bool; 2],
    /// Whether it leads only from the first end to the second.
    pub one_way: pop_bool,
}
growing!(pop_gate, one_way: pop_bool);

/// Adds a gate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_gate(
    builder: *mut pop_level_builder,
    gate: *const pop_gate,
) -> pop_status {
    build(builder, |builder| {
        let given = read_sized(gate)?;
        let mut gate = Gate::new(
            text(given.key, "pop_gate.key")?,
            text(given.kind, "pop_gate.kind")?,
            given.ends[0],
            given.ends[1],
        );
        gate.panels = [0, 1].map(|side| (given.has_panel[side] != 0).then_some(given.panels[side]));
        gate.state = read_state(given.state)?;
        gate.one_way = given.one_way != 0;
        builder.add_gate(gate);
        Ok(())
    })
}

/// Adds a copy of `parts`, with its origin at `position` and its X axis along `facing`. The keys of its static objects
/// and gates get `prefix` in front.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_template(
    builder: *mut pop_level_builder,
    parts: *const pop_level_builder,
    prefix: *const c_char,
    position: *const f32,
    facing: *const f32,
) -> pop_status {
    guard(|| {
        // A copy first, since the two may be one.
        let parts = borrow(parts, "parts")?.0.clone();
        borrow_mut(builder, "builder")?.0.add_template(
            &parts,
            text(prefix, "prefix")?,
            vector(position, "position")?,
            vector(facing, "facing")?,
        );
        Ok(())
    })
}

/// Adds a copy of `piece`, or replaces the piece called `name`. With a null `piece`, it takes that out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_set_piece(
    builder: *mut pop_level_builder,
    name: *const c_char,
    piece: *const pop_level_builder,
) -> pop_status {
    guard(|| {
        let name = text(name, "name")?;
        let piece = piece.as_ref().map(|piece| piece.0.clone());
        let builder = &mut borrow_mut(builder, "builder")?.0;
        builder.remove_piece(name);
        piece
            .into_iter()
            .for_each(|piece| builder.set_piece(name, piece));
        Ok(())
    })
}

/// All that is in a builder as a file, so that pieces can be made apart. It stays in the space in which it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_to_bytes(
    builder: *const pop_level_builder,
    file: *mut pop_bytes,
) -> pop_status {
    guard(|| {
        out(file, "file")?.write(pop_bytes::of(borrow(builder, "builder")?.0.to_bytes()));
        Ok(())
    })
}

/// Makes a builder from what `pop_level_builder_to_bytes` gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_from_bytes(
    data: *const c_void,
    length: usize,
    builder: *mut *mut pop_level_builder,
) -> pop_status {
    guard(|| {
        out(builder, "builder")?.write(handle(pop_level_builder(LevelBuilder::from_bytes(
            bytes(data, length, "data")?,
        )?)));
        Ok(())
    })
}
