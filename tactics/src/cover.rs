//! The covers of a level.

use glam::Vec3;
use populace_core::{Column, Grid, Points, State, Visitor, flat};
use populace_nav::Network;

/// A place to stand behind something.
#[derive(Clone, Copy, Debug)]
pub struct Cover {
    /// Where the feet go.
    pub position: Vec3,
    /// The level unit vector toward what it stands behind.
    pub facing: Vec3,
}

/// Covers sorted by grid cell. A cover is known by its row here.
pub struct Covers {
    pub(crate) grid: Grid,
    pub(crate) positions: Points,
    pub(crate) facing_x: Column<f32>,
    pub(crate) facing_z: Column<f32>,
    nodes: Vec<u32>,
}

impl Covers {
    /// Sorts `covers`, and joins each to its nearest node. The network must have positions.
    pub fn new(covers: &[Cover], network: &Network) -> Self {
        let grid = Grid::new(covers.len(), 1, |cover| flat(covers[cover].position));
        let sorted = || grid.order().iter().map(|&cover| covers[cover as usize]);
        Self {
            positions: sorted().map(|cover| cover.position).collect(),
            facing_x: sorted().map(|cover| cover.facing.x).collect(),
            facing_z: sorted().map(|cover| cover.facing.z).collect(),
            nodes: sorted().map(|cover| network.nearest(cover.position).expect("the network has nodes")).collect(),
            grid,
        }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// The cover in `row`.
    #[inline]
    pub fn get(&self, row: usize) -> Cover {
        Cover { position: self.positions.get(row), facing: Vec3::new(self.facing_x[row], 0.0, self.facing_z[row]) }
    }

    /// The node from which the cover in `row` is approached.
    #[inline]
    pub fn node(&self, row: usize) -> u32 {
        self.nodes[row]
    }
}

impl State for Covers {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        let parts: [&dyn State; _] = [&self.grid, &self.positions, &self.facing_x, &self.facing_z, &self.nodes];
        parts.into_iter().for_each(|part| part.visit(visitor));
    }
}
