//! Gathering the parts of a level.

use std::collections::BTreeMap;

use populace_core::{Archive, FloatMode, Format, Marker, Writer};
use serde::{Deserialize, Serialize};

use super::new_static::Placement;
use super::tiling::Tiling;
use super::{Direction, Gate, NewStatic, Position, Way};
use crate::Error;

const FORMAT: Format = Format {
    name: "piece",
    mark: *b"POP-PIEC",
    version: 1,
};
/// The property of a link that is given no way.
const GROUND: &str = "ground";

/// Gathers the parts of a [`Level`](super::Level), of one of its pieces, or of a template. They are checked when the
/// level is built. A bake gives one that has navmesh, sight and positions already.
///
/// A link longer than 25 m is cut by more nodes. A **seam** is a node that is joined to the nearest node within 1 m of
/// each other road, template and piece. Every point of a road is one, so roads meet where they share a point.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LevelBuilder {
    pub(super) nodes: Vec<[f32; 3]>,
    pub(super) seams: Vec<u32>,
    /// Two nodes and a place in `ways`.
    pub(super) links: Vec<[u32; 3]>,
    pub(super) roads: Vec<(Vec<[f32; 3]>, u32)>,
    pub(super) ways: Vec<Way>,
    pub(super) gates: Vec<Gate>,
    pub(super) statics: Vec<NewStatic>,
    pub(super) positions: Vec<Position>,
    pub(super) markers: Vec<Marker>,
    /// The host's own navmesh: corners, a property, and the radius of the agents that it is for.
    pub(super) polygons: Vec<(Vec<[f32; 3]>, String, f32)>,
    /// What was baked, which is in our space.
    pub(crate) tiling: Tiling,
    pub(super) templates: Vec<(String, Placement, LevelBuilder)>,
    pub(super) pieces: BTreeMap<String, LevelBuilder>,
}

impl LevelBuilder {
    /// An empty level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node to the network, and returns its number. Numbers count up from 0, and those of the builder that is
    /// built are the level's too.
    pub fn add_node(&mut self, position: [f32; 3]) -> u32 {
        self.nodes.push(position);
        (self.nodes.len() - 1) as u32
    }

    /// Makes a node a seam.
    pub fn mark_seam(&mut self, node: u32) {
        self.seams.push(node);
    }

    fn way(&mut self, way: &Way) -> u32 {
        let _mode = FloatMode::enter();
        // Links come in runs of a few ways.
        let recent = (0..self.ways.len())
            .rev()
            .take(16)
            .find(|&place| self.ways[place] == *way);
        recent.unwrap_or_else(|| {
            self.ways.push(way.clone());
            self.ways.len() - 1
        }) as u32
    }

    /// Says that one can go straight between two nodes, on the lanes of `way`.
    pub fn add_way(&mut self, from: u32, to: u32, way: &Way) {
        let way = self.way(way);
        self.links.push([from, to, way]);
    }

    /// Says that one can walk straight between two nodes, either way. The link has the property `ground` and no width.
    pub fn add_link(&mut self, a: u32, b: u32) {
        self.add_way(
            a,
            b,
            &Way::default().lane(&[GROUND], 0.0, 0.0, Direction::Both),
        );
    }

    /// The same, from one node to another only. An object does not choose a slot from which it cannot come back.
    pub fn add_one_way_link(&mut self, from: u32, to: u32) {
        self.add_way(
            from,
            to,
            &Way::default().lane(&[GROUND], 0.0, 0.0, Direction::Forward),
        );
    }

    /// Adds a road, a trail or a waterway through at least two `points`.
    pub fn add_road(&mut self, points: &[[f32; 3]], way: &Way) {
        let way = self.way(way);
        self.roads.push((points.to_vec(), way));
    }

    /// Adds a gate.
    pub fn add_gate(&mut self, gate: Gate) {
        self.gates.push(gate);
    }

    /// Adds a static object, and returns the number by which events refer to it. Numbers count up from 0, as those of
    /// nodes do. Each of its slots hangs from its nearest node, so no route passes through it.
    pub fn add_static(&mut self, object: NewStatic) -> u32 {
        self.statics.push(object);
        (self.statics.len() - 1) as u32
    }

    /// Adds a cover of normal height that can be fired over: where to stand, and the direction of what one stands behind.
    /// It must be on the navmesh, or else the straight line from there to the nearest node must be clear.
    pub fn add_cover(&mut self, position: [f32; 3], facing: [f32; 3]) {
        self.add_position(Position::cover(position, facing));
    }

    /// Adds any other cover, or a place in the open.
    pub fn add_position(&mut self, position: Position) {
        self.positions.push(position);
    }

    /// Adds what a marker stands for. The game can [read](crate::World::markers) spawners and volumes too, and so act on
    /// those that content has no use for. A door bars the navmesh only if it was baked with that.
    pub fn add_marker(&mut self, marker: Marker) {
        self.markers.push(marker);
    }

    /// Adds a polygon of the host's own navmesh, which is for agents of `radius`. It must be convex, flat, and wound either
    /// way. Polygons are joined wherever their edges run together, so those of the host's tiles need not match.
    pub fn add_polygon(&mut self, corners: &[[f32; 3]], property: &str, radius: f32) {
        self.polygons.push((
            corners.to_vec(),
            if property.is_empty() {
                GROUND
            } else {
                property
            }
            .into(),
            radius,
        ));
    }

    /// Adds a copy of `template`, which cannot be a baked one, with its origin at `position` and its X axis
    /// along `facing`. The keys of its static objects and gates get `prefix` in front.
    pub fn add_template(
        &mut self,
        template: &Self,
        prefix: &str,
        position: [f32; 3],
        facing: [f32; 3],
    ) {
        self.templates
            .push((prefix.to_owned(), (position, facing), template.clone()));
    }

    /// Adds a piece, or replaces the one of that name.
    pub fn set_piece(&mut self, name: &str, piece: Self) {
        self.pieces.insert(name.to_owned(), piece);
    }

    /// Takes out the piece of that name, if there is one.
    pub fn remove_piece(&mut self, name: &str) -> Option<Self> {
        self.pieces.remove(name)
    }

    /// All of it as a file, so that pieces can be made apart. It stays in the space in which it was given.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::new(&FORMAT);
        out.value("parts", self);
        out.finish()
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        Archive::open(&FORMAT, bytes)
            .and_then(|file| file.value("parts"))
            .map_err(|damage| Error::damaged(&FORMAT, damage))
    }
}
