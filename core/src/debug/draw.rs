//! Debug drawing: lines, shapes and labels, as flat arrays.

use std::fmt::{Arguments, Write};

use glam::Vec3;

use crate::{Cuboid, ObjectId, flat, nearest_on_segment, worded};

worded! {
    /// What a part of a [`Drawing`] shows.
    pub enum DrawCategory {
        /// The links of the network.
        Network = "network",
        /// The edges of the navmesh in memory.
        Navmesh = "navmesh",
        /// Doors, jumps and other gates, with their keys.
        Gates = "gates",
        /// Covers and places in the open. For one NPC, the one that it holds.
        Covers = "covers",
        /// Zones, hazards, smoke and props. For one NPC, its tether.
        Volumes = "volumes",
        /// The slots of static objects, with their labels.
        Statics = "statics",
        /// The viewers of the last frame.
        Viewers = "viewers",
        /// Dynamic objects, with their types.
        Objects = "objects",
        /// Their routes.
        Routes = "routes",
        /// What real NPCs could see.
        Cones = "cones",
        /// The last known positions of their enemies.
        Contacts = "contacts",
        /// The candidates of the position query of each one's task, from red to green by score. This one is slow, and allocates.
        Queries = "queries",
    }
}

worded! {
    /// The kinds of [`DrawnShape`].
    pub enum ShapeKind {
        /// A ball round its position. Its radius is `size[0]`.
        Ball = "ball",
        /// An upright box. Its position is the middle of its bottom, and `size` its length along `facing`, height and width.
        Box = "box",
        /// A level slice of a disc, `angle` wide about `facing`. Its radius is `size[0]`.
        Sector = "sector",
    }
}

/// Red, green, blue and opacity.
pub type Colour = [u8; 4];

/// The colours that drawings use.
pub mod colours {
    use super::Colour;

    /// What is always there.
    pub const GREY: Colour = [110, 125, 150, 255];
    /// Walls and viewers.
    pub const WHITE: Colour = [225, 230, 240, 255];
    /// Danger, and what is closed.
    pub const RED: Colour = [255, 107, 107, 255];
    /// What is real, or shut.
    pub const ORANGE: Colour = [255, 159, 67, 255];
    /// Sight.
    pub const YELLOW: Colour = [247, 220, 111, 255];
    /// Ways, and what is open.
    pub const GREEN: Colour = [88, 214, 141, 255];
    /// Zones.
    pub const BLUE: Colour = [111, 177, 255, 255];
    /// Tethers, and what is virtual.
    pub const VIOLET: Colour = [195, 155, 255, 255];
}

/// A straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct DrawnLine {
    /// Whose it is, or null.
    pub object: ObjectId,
    /// What it shows.
    pub category: DrawCategory,
    /// Red, green, blue and opacity.
    pub colour: Colour,
    /// One end.
    pub from: [f32; 3],
    /// The other.
    pub to: [f32; 3],
}

/// A ball, a box or a sector.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct DrawnShape {
    /// Whose it is, or null.
    pub object: ObjectId,
    /// What it shows.
    pub category: DrawCategory,
    /// Red, green, blue and opacity.
    pub colour: Colour,
    /// Which of the other fields count.
    pub kind: ShapeKind,
    /// Where it is.
    pub position: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// How large it is.
    pub size: [f32; 3],
    /// The whole opening of a sector, in degrees.
    pub angle: f32,
}

/// Some text at a point. One that names a shape has that shape's position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct DrawnLabel {
    /// Whose it is, or null.
    pub object: ObjectId,
    /// What it shows.
    pub category: DrawCategory,
    /// Red, green, blue and opacity.
    pub colour: Colour,
    /// Where it goes.
    pub position: [f32; 3],
    /// The byte of [`Drawing::text`] at which it begins.
    pub start: u32,
}

/// A picture of a world. Keep one from frame to frame, and it allocates only when it must grow.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// The lines.
    pub lines: Vec<DrawnLine>,
    /// The shapes.
    pub shapes: Vec<DrawnShape>,
    /// The labels.
    pub labels: Vec<DrawnLabel>,
    /// The text of all labels, each followed by a zero.
    pub text: String,
}

impl Drawing {
    /// The text of one of its labels.
    pub fn text_of(&self, label: &DrawnLabel) -> &str {
        self.text
            .get(label.start as usize..)
            .and_then(|rest| rest.split('\0').next())
            .unwrap_or_default()
    }
}

/// Adds to a drawing whatever lies within a circle on the map.
pub struct Pen<'a> {
    drawing: &'a mut Drawing,
    /// The middle of that circle.
    pub centre: Vec3,
    /// Its radius.
    pub radius: f32,
    /// Whose things are being drawn.
    pub object: ObjectId,
    category: DrawCategory,
    wanted: u32,
}

impl<'a> Pen<'a> {
    /// Empties `drawing`. `wanted` has a bit for each category.
    pub fn new(drawing: &'a mut Drawing, wanted: u32, centre: Vec3, radius: f32) -> Self {
        drawing.lines.clear();
        drawing.shapes.clear();
        drawing.labels.clear();
        drawing.text.clear();
        Self {
            drawing,
            centre,
            radius,
            object: ObjectId::NULL,
            category: DrawCategory::Network,
            wanted,
        }
    }

    /// Goes on in `category`, and says whether that is wanted.
    pub fn turn_to(&mut self, category: DrawCategory) -> bool {
        self.category = category;
        self.wanted >> category as u32 & 1 == 1
    }

    /// Whether something that extends `reach` from `point` may be in range. All of an object's things are, if it is.
    pub fn reaches(&self, point: Vec3, reach: f32) -> bool {
        !self.object.is_null() || flat(point - self.centre).length() <= self.radius + reach
    }

    /// Adds a line.
    pub fn line(&mut self, colour: Colour, from: Vec3, to: Vec3) {
        let nearest = || nearest_on_segment(flat(from), flat(to), flat(self.centre));
        if self.reaches(from, 0.0) || nearest().distance(flat(self.centre)) <= self.radius {
            let object = self.object;
            let category = self.category;
            self.drawing.lines.push(DrawnLine {
                object,
                category,
                colour,
                from: from.into(),
                to: to.into(),
            });
        }
    }

    /// Adds a line from each point to the next.
    pub fn path(&mut self, colour: Colour, mut from: Vec3, points: impl IntoIterator<Item = Vec3>) {
        points
            .into_iter()
            .for_each(|to| self.line(colour, std::mem::replace(&mut from, to), to));
    }

    fn shape(&mut self, colour: Colour, kind: ShapeKind, cuboid: Cuboid, angle: f32) {
        if self.reaches(
            cuboid.base,
            if kind == ShapeKind::Box {
                cuboid.radius()
            } else {
                cuboid.size.x
            },
        ) {
            let [position, facing, size] =
                [cuboid.base, cuboid.facing, cuboid.size].map(Into::into);
            let object = self.object;
            let category = self.category;
            self.drawing.shapes.push(DrawnShape {
                object,
                category,
                colour,
                kind,
                position,
                facing,
                size,
                angle,
            });
        }
    }

    /// Adds a ball.
    pub fn ball(&mut self, colour: Colour, base: Vec3, radius: f32) {
        self.shape(
            colour,
            ShapeKind::Ball,
            Cuboid {
                base,
                facing: Vec3::X,
                size: Vec3::splat(radius),
            },
            0.0,
        );
    }

    /// Adds a box.
    pub fn cuboid(&mut self, colour: Colour, cuboid: Cuboid) {
        self.shape(colour, ShapeKind::Box, cuboid, 0.0);
    }

    /// Adds a sector.
    pub fn sector(&mut self, colour: Colour, base: Vec3, facing: Vec3, radius: f32, angle: f32) {
        self.shape(
            colour,
            ShapeKind::Sector,
            Cuboid {
                base,
                facing,
                size: Vec3::splat(radius),
            },
            angle,
        );
    }

    /// Adds a label.
    pub fn label(&mut self, colour: Colour, point: Vec3, text: Arguments<'_>) {
        if self.reaches(point, 0.0) {
            let object = self.object;
            let category = self.category;
            let start = self.drawing.text.len() as u32;
            self.drawing.labels.push(DrawnLabel {
                object,
                category,
                colour,
                position: point.into(),
                start,
            });
            write!(self.drawing.text, "{text}\0").expect("a string takes any text");
        }
    }
}
