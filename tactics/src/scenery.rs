//! All that blocks lines in a world: resident tiles, props and doors.

use std::sync::Arc;

use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Cuboid, TilesAlong, flat, nearest_on_segment, tile_of, tiles_over};
use populace_nav::Network;
use populace_nav::mesh::Atlas;

use crate::sight::{LineKind, Tree, test_segments};

/// What blocks lines.
#[derive(Clone)]
pub struct Scenery {
    atlas: Arc<Atlas>,
    trees: Vec<Tree>,
    is_resident: Vec<bool>,
    /// Each door by each cell that it touches, ascending.
    doors: Vec<([i32; 2], u32, Cuboid)>,
    /// For each prop, whether it stops each kind of line.
    props: Vec<(Cuboid, [bool; 2])>,
    /// How often any of that has changed. It is only for caches, and is not saved.
    pub epoch: u64,
}

impl Scenery {
    /// The doors of `network`, with no tile resident.
    pub fn new(network: &Network) -> Self {
        let doorways = network
            .ways()
            .gates
            .iter()
            .zip(0..)
            .filter_map(|(gate, number)| Some((number, gate.doorway?)));
        let by_cell = |(number, door): (u32, Cuboid)| {
            tiles_over(
                flat(door.base) - door.radius(),
                flat(door.base) + door.radius(),
            )
            .map(move |cell| (cell.to_array(), number, door))
        };
        let mut doors = doorways.flat_map(by_cell).collect::<Vec<_>>();
        let tiles = network.atlas().sheets().len();
        doors.sort_by_key(|door| door.0);
        Self {
            atlas: Arc::clone(network.atlas()),
            trees: vec![Tree::default(); tiles],
            is_resident: vec![false; tiles],
            doors,
            props: Vec::new(),
            epoch: 0,
        }
    }

    /// Puts the tree of a tile in its place, or takes it out.
    pub fn set_tile(&mut self, tile: usize, tree: Option<Tree>) {
        self.is_resident[tile] = tree.is_some();
        self.trees[tile] = tree.unwrap_or_default();
        self.epoch += 1;
    }

    /// The tree of a tile.
    pub fn tile(&self, tile: usize) -> &Tree {
        &self.trees[tile]
    }

    /// Says where the prop with this index is, and which kinds of line it stops.
    pub fn set_prop(&mut self, prop: usize, cuboid: Cuboid, stops: [bool; 2]) {
        self.props
            .resize(self.props.len().max(prop + 1), Default::default());
        self.props[prop] = (cuboid, stops);
        self.epoch += 1;
    }

    /// Whether it has all that could stop a segment: both ends are in baked pieces, and each tile between is resident.
    #[inline]
    pub fn knows(&self, from: Vec3, to: Vec3) -> bool {
        let is_seen = |point: Vec3| {
            let seen = self
                .atlas
                .find(tile_of(flat(point)))
                .map(|tile| self.atlas.sheets()[tile].seen);
            seen.is_some_and(|[low, high]| {
                low.cmple(flat(point)).all() && flat(point).cmple(high).all()
            })
        };
        is_seen(from)
            && is_seen(to)
            && TilesAlong::new(flat(from), flat(to))
                .filter_map(|cell| self.atlas.find(cell))
                .all(|tile| self.is_resident[tile])
    }

    /// Writes for each of `segments` whether it is clear of the resident tiles, of props, and of each door that `is_shut`.
    pub fn test(
        &self,
        simd: Simd,
        line: LineKind,
        is_shut: impl Fn(u32) -> bool,
        segments: &[[Vec3; 2]],
        clear: &mut [bool],
    ) {
        test_segments(simd, &self.atlas, &self.trees, line, segments, clear);
        if self.doors.is_empty() && self.props.is_empty() {
            return;
        }
        for (&[from, to], clear) in segments.iter().zip(clear).filter(|(_, clear)| **clear) {
            let doors = TilesAlong::new(flat(from), flat(to)).flat_map(|cell| {
                let first = self.doors.partition_point(|door| door.0 < cell.to_array());
                self.doors[first..]
                    .iter()
                    .take_while(move |door| door.0 == cell.to_array())
            });
            let props = self
                .props
                .iter()
                .filter(|prop| prop.1[line as usize])
                .map(|prop| &prop.0);
            let is_near = |cuboid: &&Cuboid| {
                let place = flat(cuboid.base);
                4.0 * nearest_on_segment(flat(from), flat(to), place).distance_squared(place)
                    <= flat(cuboid.size).length_squared()
            };
            *clear = !doors
                .filter(|door| is_shut(door.1))
                .map(|door| &door.2)
                .chain(props)
                .filter(is_near)
                .any(|cuboid| cuboid.stops(from, to));
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.trees.iter().map(Tree::bytes).sum::<usize>()
            + size_of_val(&self.trees[..])
            + size_of_val(&self.doors[..])
    }
}
