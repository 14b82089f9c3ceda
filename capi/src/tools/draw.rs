//! Debug drawing, for your own renderer.

use std::ffi::c_char;
use std::mem::offset_of;

use populace::{DrawCategory, DrawFilter, Drawing, DrawnLabel, DrawnLine, DrawnShape, ShapeKind};

use crate::api::objects::change::pop_object_id;
use crate::ffi::pointer::{
    borrow_mut, destroy, growing, handle, out, pop_array, read_sized, sized_out,
};
use crate::ffi::status::{guard, pop_status};
use crate::frame::output::{same_layout, same_values};
use crate::world::{pop_world, read};

/// What a part of a drawing shows.
#[repr(u32)]
pub enum pop_draw_category {
    /// The links of the network.
    POP_DRAW_NETWORK = 0,
    /// The edges of the navmesh in memory.
    POP_DRAW_NAVMESH = 1,
    /// Doors, jumps and other gates, with their keys.
    POP_DRAW_GATES = 2,
    /// Covers and places in the open. For one NPC, the one that it holds.
    POP_DRAW_COVERS = 3,
    /// Zones, hazards, smoke and props. For one NPC, its tether.
    POP_DRAW_VOLUMES = 4,
    /// The slots of static objects, with their labels.
    POP_DRAW_STATICS = 5,
    /// The viewers of the last frame.
    POP_DRAW_VIEWERS = 6,
    /// Dynamic objects, with their types.
    POP_DRAW_OBJECTS = 7,
    /// Their routes.
    POP_DRAW_ROUTES = 8,
    /// What real NPCs could see.
    POP_DRAW_CONES = 9,
    /// The last known positions of their enemies.
    POP_DRAW_CONTACTS = 10,
    /// The candidates of the position query of each one's task, from red to green by score. This one is slow, and allocates.
    POP_DRAW_QUERIES = 11,
}
same_values!(pop_draw_category, DrawCategory:
    POP_DRAW_NETWORK = Network, POP_DRAW_NAVMESH = Navmesh, POP_DRAW_GATES = Gates,
    POP_DRAW_COVERS = Covers, POP_DRAW_VOLUMES = Volumes, POP_DRAW_STATICS = Statics,
    POP_DRAW_VIEWERS = Viewers, POP_DRAW_OBJECTS = Objects, POP_DRAW_ROUTES = Routes,
    POP_DRAW_CONES = Cones, POP_DRAW_CONTACTS = Contacts, POP_DRAW_QUERIES = Queries);
const _: () = assert!(DrawCategory::ALL.len() == 12);

/// The kinds of `pop_drawn_shape`.
#[repr(u32)]
pub enum pop_shape_kind {
    /// A ball round its position. Its radius is `size[0]`.
    POP_SHAPE_BALL = 0,
    /// An upright box. Its position is the middle of its bottom, and `size` its length along `facing`, height and width.
    POP_SHAPE_BOX = 1,
    /// A level slice of a disc, `angle` wide about `facing`. Its radius is `size[0]`.
    POP_SHAPE_SECTOR = 2,
}
same_values!(pop_shape_kind, ShapeKind: POP_SHAPE_BALL = Ball, POP_SHAPE_BOX = Box, POP_SHAPE_SECTOR = Sector);
const _: () = assert!(ShapeKind::ALL.len() == 3);

/// A straight line.
#[repr(C)]
pub struct pop_drawn_line {
    /// Whose it is, or zero.
    pub object: pop_object_id,
    /// What it shows.
    pub category: pop_draw_category,
    /// Red, green, blue and opacity.
    pub colour: [u8; 4],
    /// One end.
    pub from: [f32; 3],
    /// The other.
    pub to: [f32; 3],
}
same_layout!(pop_drawn_line, DrawnLine: object, category, colour, from, to);

/// A ball, a box or a sector.
#[repr(C)]
pub struct pop_drawn_shape {
    /// Whose it is, or zero.
    pub object: pop_object_id,
    /// What it shows.
    pub category: pop_draw_category,
    /// Red, green, blue and opacity.
    pub colour: [u8; 4],
    /// Which of the other fields count.
    pub kind: pop_shape_kind,
    /// Where it is.
    pub position: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// How large it is.
    pub size: [f32; 3],
    /// The whole opening of a sector, in degrees.
    pub angle: f32,
}
same_layout!(pop_drawn_shape, DrawnShape: object, category, colour, kind, position, facing, size, angle);

/// Some text at a point. One that names a shape has that shape's position.
#[repr(C)]
pub struct pop_drawn_label {
    /// Whose it is, or zero.
    pub object: pop_object_id,
    /// What it shows.
    pub category: pop_draw_category,
    /// Red, green, blue and opacity.
    pub colour: [u8; 4],
    /// Where it goes.
    pub position: [f32; 3],
    /// Its text is the C string at `drawing.text + start`.
    pub start: u32,
}
same_layout!(pop_drawn_label, DrawnLabel: object, category, colour, position, start);

/// What to draw. With all of it zero, that is every category but the queries, everywhere.
#[repr(C)]
pub struct pop_draw_filter {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// `1u << category` for each that is wanted.
    pub categories: u32,
    /// With an object, only what belongs to that, at any distance.
    pub object: pop_object_id,
    /// The middle of a circle on the map.
    pub centre: [f32; 3],
    /// Its radius.
    pub radius: f32,
}
growing!(pop_draw_filter, radius: f32);

/// A picture of a world. It lasts until its canvas is drawn on again, or destroyed.
#[repr(C)]
pub struct pop_drawing {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Rows of `pop_drawn_line`.
    pub lines: pop_array,
    /// Rows of `pop_drawn_shape`.
    pub shapes: pop_array,
    /// Rows of `pop_drawn_label`.
    pub labels: pop_array,
    /// The text of all labels, each followed by a zero.
    pub text: *const c_char,
}
growing!(pop_drawing, text: *const c_char);

/// Owns the rows of a drawing. Keep one from frame to frame, and it allocates only when it must grow.
pub struct pop_canvas(Drawing);

/// Makes an empty canvas.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_canvas_create(canvas: *mut *mut pop_canvas) -> pop_status {
    guard(|| {
        out(canvas, "canvas").map(|canvas| _ = canvas.write(handle(pop_canvas(Drawing::default()))))
    })
}

/// Destroys `canvas`, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_canvas_destroy(canvas: *mut pop_canvas) -> pop_status {
    destroy(canvas)
}

/// Draws the world as it is now on `canvas`, in your space. That changes nothing in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_draw(
    world: *const pop_world,
    filter: *const pop_draw_filter,
    canvas: *mut pop_canvas,
    drawing: *mut pop_drawing,
) -> pop_status {
    read(world, |world| {
        let given = read_sized(filter)?;
        let pop_canvas(ours) = borrow_mut(canvas, "canvas")?;
        let give = sized_out(drawing)?;
        let mut filter = DrawFilter::new(&[]).of(given.object.into());
        filter.categories = if given.categories == 0 {
            !(1 << DrawCategory::Queries as u32)
        } else {
            given.categories
        };
        world.draw(
            &if given.radius == 0.0 {
                filter
            } else {
                filter.near(given.centre, given.radius)
            },
            ours,
        )?;
        give(pop_drawing {
            struct_size: 0,
            lines: pop_array::of(&ours.lines),
            shapes: pop_array::of(&ours.shapes),
            labels: pop_array::of(&ours.labels),
            text: ours.text.as_ptr().cast(),
        });
        Ok(())
    })
}
