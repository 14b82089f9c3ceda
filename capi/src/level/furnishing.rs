//! Markers, tactical positions and the host's own polygons.

use std::ffi::{c_char, c_void};

use populace::{CoverHeight, FiringPoints, Marker, MarkerKind, Position};

use crate::ffi::pointer::{
    c_text, growing, optional_text, pop_bool, pop_column, read_sized, read_sized_rows, text, vector,
};
use crate::ffi::status::{Failure, call_back, pop_status};
use crate::frame::output::same_values;
use crate::level::authoring::build;
use crate::level::pop_level_builder;
use crate::world::{pop_world, read};

/// The kinds of `pop_marker`.
#[repr(u32)]
pub enum pop_marker_kind {
    /// A static object with one slot, whose label is `what`. Its `points` are entry points.
    POP_MARKER_STATION = 0,
    /// A static object whose `points` are walked in a loop. Its label is `what`, or else "patrol".
    POP_MARKER_PATROL = 1,
    /// Makes what `what` names, `count` times: a spawner or else a type in content. Half of its length is the radius over
    /// which it spreads them, if it has a size.
    POP_MARKER_SPAWNER = 2,
    /// A box that you can read. In a bake, its floor gets the property `what`, if that is given.
    POP_MARKER_VOLUME = 3,
    /// A gate that fills a box, and is passed along its facing. Its kind of crossing is `what`, or else "door".
    POP_MARKER_DOOR = 4,
    /// A gate that leaves the navmesh, and leads to its one point. Its kind of crossing is `what`, or else "jump".
    POP_MARKER_JUMP = 5,
    /// A cover of normal height.
    POP_MARKER_COVER = 6,
}
same_values!(pop_marker_kind, MarkerKind: POP_MARKER_STATION = Station, POP_MARKER_PATROL = Patrol,
    POP_MARKER_SPAWNER = Spawner, POP_MARKER_VOLUME = Volume, POP_MARKER_DOOR = Door, POP_MARKER_JUMP = Jump,
    POP_MARKER_COVER = Cover);

/// Something that a designer placed. Its kind says which fields count.
#[repr(C)]
pub struct pop_marker {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// A `pop_marker_kind`.
    pub kind: u32,
    /// A name or a GUID that no other marker has.
    pub key: *const c_char,
    /// A label, a type, a property or a kind of crossing. It may be null.
    pub what: *const c_char,
    /// Where it stands. For a box, the middle of its bottom.
    pub position: [f32; 3],
    /// Which way it faces. Zero stands for the X axis.
    pub facing: [f32; 3],
    /// A box's length along its facing, its height and its width.
    pub size: [f32; 3],
    /// How many objects a spawner stands for. Zero stands for 1.
    pub count: u32,
    /// How many other points it has.
    pub point_count: usize,
    /// Three floats for each.
    pub points: pop_column,
    /// Whether a jump leads only from its position, as a drop does.
    pub one_way: pop_bool,
}
growing!(pop_marker, one_way: pop_bool);

pub(crate) unsafe fn read_marker(marker: *const pop_marker) -> Result<Marker, Failure> {
    let given = read_sized(marker)?;
    let kind = MarkerKind::ALL.get(given.kind as usize);
    let kind =
        *kind.ok_or_else(|| Failure::invalid("pop_marker.kind", "it is not a pop_marker_kind"))?;
    let key = text(given.key, "pop_marker.key")?;
    let what = optional_text(given.what, "pop_marker.what")?;
    let mut marker = Marker::new(key, kind, what, given.position);
    marker.facing = if given.facing == [0.0; 3] {
        marker.facing
    } else {
        given.facing
    };
    marker.points = given
        .points
        .read(given.point_count, "pop_marker.points")?
        .collect();
    marker.size = given.size;
    marker.count = given.count.max(1);
    marker.one_way = given.one_way != 0;
    Ok(marker)
}

/// Adds what a marker stands for. Spawners and volumes can be read with
/// `pop_world_markers` too. A door bars the navmesh only if it was baked with that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_marker(
    builder: *mut pop_level_builder,
    marker: *const pop_marker,
) -> pop_status {
    build(builder, |builder| {
        read_marker(marker).map(|marker| builder.add_marker(marker))
    })
}

/// Calls `visit` with each spawner and each volume of the level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_markers(
    world: *const pop_world,
    visit: pop_marker_fn,
    user: *mut c_void,
) -> pop_status {
    read(world, |world| {
        let visit = visit.ok_or_else(|| Failure::null("visit"))?;
        for Marker {
            key,
            kind,
            what,
            position,
            facing,
            size,
            points,
            count,
            one_way,
            ..
        } in world.markers()
        {
            let key = c_text(&key);
            let what = c_text(&what);
            let marker = pop_marker {
                struct_size: size_of::<pop_marker>() as u32,
                kind: kind as u32,
                key: key.as_ptr(),
                what: what.as_ptr(),
                position,
                facing,
                size,
                count,
                point_count: points.len(),
                points: pop_column::of(&points),
                one_way: one_way.into(),
            };
            call_back(|| visit(user, &raw const marker));
        }
        Ok(())
    })
}

/// How high a cover is.
#[repr(u32)]
pub enum pop_cover_height {
    /// It is no cover, but a place in the open.
    POP_COVER_OPEN = 0,
    /// As a desk.
    POP_COVER_LOW = 1,
    /// From 0.95 m. Over 1.25 m, it cannot be fired over.
    POP_COVER_NORMAL = 2,
    /// From 1.75 m.
    POP_COVER_HIGH = 3,
}
same_values!(pop_cover_height, CoverHeight: POP_COVER_OPEN = Open, POP_COVER_LOW = Low, POP_COVER_NORMAL = Normal,
    POP_COVER_HIGH = High);

/// The bits of a set of ways to fire from a cover.
#[repr(u32)]
pub enum pop_firing_point {
    /// Stepping out to the left, to aim.
    POP_FIRE_LEFT = 1,
    /// Rising, to aim.
    POP_FIRE_OVER = 2,
    /// Stepping out to the right, to aim.
    POP_FIRE_RIGHT = 4,
    /// Reaching round to the left.
    POP_FIRE_LEFT_BLIND = 8,
    /// Reaching over.
    POP_FIRE_OVER_BLIND = 16,
    /// Reaching round to the right.
    POP_FIRE_RIGHT_BLIND = 32,
}

/// A place to stand in a fight: behind a cover, which is about 1 m wide, or in the open.
#[repr(C)]
pub struct pop_position {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Where the feet go.
    pub position: [f32; 3],
    /// The direction of what one stands behind. In the open it is zero.
    pub facing: [f32; 3],
    /// How thick that is, up to 3 m.
    pub depth: f32,
    /// A `pop_cover_height`.
    pub height: u32,
    /// Bits of `pop_firing_point`.
    pub firing_points: u32,
    /// Whether NPCs leave it alone, because it protects nothing or they cannot reach it.
    pub player_only: pop_bool,
}
growing!(pop_position, player_only: pop_bool);

/// Adds an array of covers of any kind, and of places in the open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_positions(
    builder: *mut pop_level_builder,
    positions: *const pop_position,
    count: usize,
) -> pop_status {
    build(builder, |builder| {
        read_positions(positions, count).map(|all| {
            all.into_iter()
                .for_each(|position| builder.add_position(position))
        })
    })
}

pub(crate) unsafe fn read_positions(
    positions: *const pop_position,
    count: usize,
) -> Result<Vec<Position>, Failure> {
    let ours = |given: pop_position| {
        let mut ours = Position::cover(given.position, given.facing);
        let height = CoverHeight::ALL.get(given.height as usize);
        ours.height = *height.ok_or_else(|| {
            Failure::invalid("pop_position.height", "it is not a pop_cover_height")
        })?;
        ours.depth = given.depth;
        ours.firing_points = FiringPoints(given.firing_points);
        ours.player_only = given.player_only != 0;
        Ok(ours)
    };
    read_sized_rows(positions, count)?
        .into_iter()
        .map(ours)
        .collect()
}

impl pop_position {
    pub(crate) fn of(
        &Position {
            position,
            facing,
            depth,
            height,
            firing_points,
            player_only,
            ..
        }: &Position,
    ) -> Self {
        let struct_size = size_of::<Self>() as u32;
        let height = height as u32;
        let firing_points = firing_points.0;
        Self {
            struct_size,
            position,
            facing,
            depth,
            height,
            firing_points,
            player_only: player_only.into(),
        }
    }
}

/// Adds a position of your own to a world, for the queries of NPCs. It counts as a prop, and `id`, which may be null, gets
/// its number for `pop_world_remove_prop`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_add_position(
    world: *mut pop_world,
    position: *const pop_position,
    id: *mut crate::streaming::pop_prop_id,
) -> pop_status {
    crate::world::change(world, |world| {
        let give = crate::ffi::pointer::optional_out(id, "id")?;
        give(world.add_position(&read_positions(position, 1)?[0])?.into());
        Ok(())
    })
}

/// Calls `visit` with each position in memory within `radius` of `centre`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_positions(
    world: *const pop_world,
    centre: *const f32,
    radius: f32,
    visit: pop_position_fn,
    user: *mut c_void,
) -> pop_status {
    read(world, |world| {
        let visit = visit.ok_or_else(|| Failure::null("visit"))?;
        for row in world
            .positions(vector(centre, "centre")?, radius)?
            .iter()
            .map(pop_position::of)
        {
            call_back(|| visit(user, &raw const row));
        }
        Ok(())
    })
}

/// Adds `count` polygons of your own navmesh, which is for agents of `radius`. `sides` has a `uint32_t` for each, and
/// `corners` three floats for each corner of one after the other. Each must be convex and flat, and may be wound either
/// way. They are joined wherever their edges run together. A null `property` stands for "ground".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_polygons(
    builder: *mut pop_level_builder,
    count: usize,
    sides: pop_column,
    corners: pop_column,
    property: *const c_char,
    radius: f32,
) -> pop_status {
    build(builder, |builder| {
        let total = sides
            .read::<u32>(count, "sides")?
            .fold(0_usize, |total, sides| total.saturating_add(sides as usize));
        let mut corners = corners.read(total, "corners")?;
        let property = optional_text(property, "property")?;
        for sides in sides.read::<u32>(count, "sides")? {
            builder.add_polygon(
                &corners.by_ref().take(sides as usize).collect::<Vec<_>>(),
                property,
                radius,
            );
        }
        Ok(())
    })
}

/// Hears of one marker, which lasts for the call.
pub type pop_marker_fn = Option<unsafe extern "C" fn(user: *mut c_void, marker: *const pop_marker)>;

/// Hears of one position, which lasts for the call.
pub type pop_position_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, position: *const pop_position)>;
