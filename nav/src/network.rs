//! The AI network: nodes, links and the hierarchy over them.

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Grid, Jobs, State, Visitor, flat};

use crate::components::components;
use crate::hierarchy::{Costs, Fronts, INFINITE};
use crate::{Links, Search, TooDense, dijkstra};

/// The most nodes in a network.
pub const MAX_NODES: usize = 1 << 24;

/// Where objects can travel, at any distance from a viewer.
pub struct Network {
    /// Empty for a bare graph.
    positions: Vec<Vec3>,
    grid: Grid,
    links: Links,
    component: Vec<u32>,
    fronts: Fronts,
    costs: Costs,
    /// Whether a route might cost more than the hierarchy can count.
    may_overflow: bool,
}

impl Network {
    /// Builds the hierarchy over `links`. `positions` has one for each node, or none at all. `progress` hears of
    /// the share that is done.
    pub fn build(
        mut positions: Vec<Vec3>,
        links: Links,
        jobs: &mut Jobs,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Self, TooDense> {
        let fronts = Fronts::build(&links, &positions, jobs, &mut |share| progress(share * 0.85))?;
        progress(0.9);
        positions.shrink_to_fit();
        let network = Self {
            grid: Grid::new(positions.len(), 4, |node| flat(positions[node])),
            positions,
            component: components(&links),
            costs: Costs::new(&fronts, &links),
            may_overflow: links.cost_bound() >= u64::from(INFINITE),
            fronts,
            links,
        };
        progress(1.0);
        Ok(network)
    }

    /// Swaps in other links, and prices the hierarchy again. They must join only nodes that were linked, one way or
    /// the other, when it was built.
    pub fn relink(&mut self, links: Links) {
        self.component = components(&links);
        self.costs = Costs::new(&self.fronts, &links);
        self.may_overflow = links.cost_bound() >= u64::from(INFINITE);
        self.links = links;
    }

    /// The links.
    pub fn links(&self) -> &Links {
        &self.links
    }

    /// Where each node is.
    #[inline]
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// A number that two nodes share exactly if one can go from either to the other and back.
    #[inline]
    pub fn component(&self, node: u32) -> u32 {
        self.component[node as usize]
    }

    /// The node nearest to `point`, unless there are no positions.
    pub fn nearest(&self, point: Vec3) -> Option<u32> {
        let mut best = (f32::INFINITY, 0);
        for radius in self.grid.radii(flat(point), 0.0, f32::INFINITY) {
            for &node in self.grid.spans(flat(point), radius).flat_map(|span| &self.grid.order()[span]) {
                let candidate = (self.positions[node as usize].distance_squared(point), node);
                if candidate < best {
                    best = candidate;
                }
            }
            if best.0 <= radius * radius {
                break;
            }
        }
        best.0.is_finite().then_some(best.1)
    }

    /// Scratch memory for any number of routes, each of which gives at most `limit` nodes.
    pub fn search<'a>(&'a self, simd: Simd, limit: usize, arena: &'a Bump) -> Search<'a> {
        Search::new(&self.fronts, &self.costs, simd, limit, arena)
    }

    /// The arena that [`Self::search`] needs so as never to allocate, for a small `limit`.
    pub fn search_bytes(&self, limit: usize) -> usize {
        Search::bytes(&self.fronts, limit)
    }

    /// The cost of the cheapest route, however large.
    pub fn cost(&self, search: &mut Search<'_>, from: u32, to: u32) -> Option<u64> {
        match search.cost(from, to) {
            None if self.may_overflow && self.fronts.share_a_root(from, to) => dijkstra::cost(&self.links, from, to),
            cost => cost.map(u64::from),
        }
    }
}

impl State for Network {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        let parts: [&dyn State; _] =
            [&self.positions, &self.grid, &self.links, &self.component, &self.fronts, &self.costs];
        parts.into_iter().for_each(|part| part.visit(visitor));
    }
}
