//! Route costs on a grid map or a road graph, apart from any world.

use std::ops::Range;
use std::sync::Arc;

use bumpalo::Bump;
use glam::Vec3;
use populace_bake::{GridMap, RoadGraph};
use populace_core::{FloatMode, Source};
use populace_nav::{Link, Links, Network, Profile, Routing, Traveller, Ways};

use crate::host::hosted_progress;
use crate::{Error, Host, Simd};

/// What a straight and a diagonal move cost on a map. Their ratio is √2 to within 4 parts in 10 million.
const STRAIGHT: u32 = 985;
const DIAGONAL: u32 = 1393;

/// A network with the costs that its file gives, and the same hierarchy over it as a level has.
pub struct Graph {
    routing: Routing,
    nodes: Range<u32>,
    /// If most nodes have no link: those that have, in order. The network is of them alone.
    linked: Option<Vec<u32>>,
    /// What the network's costs are divided by.
    unit: f64,
    simd: Simd,
    arena: Bump,
}

impl Graph {
    /// The graph of a map, with costs in cells. Its nodes are numbered as [`GridMap::node`] does.
    pub fn from_map(map: &GridMap, host: &Host, progress: impl FnMut(f32)) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        let positions: Vec<_> = map
            .open_cells()
            .map(|[column, row]| Vec3::new(column as f32, 0.0, row as f32))
            .collect();
        let links = map.moves().flat_map(|([a, b], diagonal)| {
            [(a, b), (b, a)]
                .map(|(from, to)| Link::plain(from, to, if diagonal { DIAGONAL } else { STRAIGHT }))
        });
        let links = Links::measured(positions.len(), links.collect());
        Ok(Self {
            unit: STRAIGHT.into(),
            ..Self::build("the map", positions, links, host, progress)?
        })
    }

    /// Reads a `.gr` file of `a FROM TO COST` lines. Its nodes keep the file's own numbers: from 1 under a DIMACS
    /// `p` line, and otherwise from 0.
    pub fn from_gr(source: &Source, host: &Host, progress: impl FnMut(f32)) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        let mut file = RoadGraph::parse(source)?;
        let nodes = file.first..file.first + file.nodes as u32;
        let linked = file.compact();
        let links = Links::measured(file.nodes, file.links);
        Ok(Self {
            nodes,
            linked,
            ..Self::build(source.name(), Vec::new(), links, host, progress)?
        })
    }

    fn build(
        name: &str,
        positions: Vec<Vec3>,
        links: Links,
        host: &Host,
        progress: impl FnMut(f32),
    ) -> Result<Self, Error> {
        let jobs = &mut host.start_jobs(0)?;
        let nodes = 0..links.nodes() as u32;
        let network = Network::build(
            positions,
            links,
            Ways::default(),
            jobs,
            &mut hosted_progress(progress),
        )
        .map_err(|error| Error::invalid(name, error))?;
        let routing = Routing::new(Arc::new(network), &[Profile::default()], &[], jobs)
            .expect("it has no gates");
        Ok(Self {
            routing,
            nodes,
            linked: None,
            unit: 1.0,
            simd: host.simd,
            arena: Bump::new(),
        })
    }

    /// The numbers of its nodes.
    pub fn nodes(&self) -> Range<u32> {
        self.nodes.clone()
    }

    /// The network's numbers for two nodes, if it has both.
    fn ends(&self, from: u32, to: u32) -> Result<Option<(u32, u32)>, Error> {
        let nodes = self.nodes();
        match [from, to].into_iter().find(|node| !nodes.contains(node)) {
            Some(node) => {
                let cause = format!(
                    "it is out of range: expected {} to {}",
                    nodes.start,
                    nodes.end.saturating_sub(1)
                );
                Err(Error::invalid(format!("node {node}"), cause))
            }
            None => {
                let inner = |node: u32| match &self.linked {
                    Some(linked) => linked
                        .binary_search(&(node - nodes.start))
                        .ok()
                        .map(|place| place as u32),
                    None => Some(node - nodes.start),
                };
                Ok(inner(from).zip(inner(to)))
            }
        }
    }

    /// The cost of the cheapest route, or `None` if there is no route.
    pub fn cost(&mut self, from: u32, to: u32) -> Result<Option<f64>, Error> {
        let _mode = FloatMode::enter();
        let Some((from, to)) = self.ends(from, to)? else {
            return Ok((from == to).then_some(0.0));
        };
        while !self.routing.is_priced() {
            self.routing.repair(self.simd, 64);
        }
        self.arena.reset();
        let quick = self
            .routing
            .search(0, self.simd, 0, &self.arena)
            .cost(from, to)
            .map(u64::from);
        // There is no route, or one too costly for the hierarchy to count.
        let cost = quick.or_else(|| {
            self.routing.repair(self.simd, usize::MAX);
            self.routing
                .route(self.simd, &Traveller::default(), from, to)
                .map(|(cost, _)| cost)
        });
        Ok(cost.map(|cost| cost as f64 / self.unit))
    }

    /// Closes or opens every link from one node to another, and back if `both_ways`.
    pub fn set_open(
        &mut self,
        from: u32,
        to: u32,
        both_ways: bool,
        open: bool,
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let ends = self.ends(from, to)?;
        // A self-loop is never on a route, and is not kept.
        if from != to {
            let ends = ends.filter(|ends| self.routing.network().links().joins(ends.0, ends.1));
            let ends = ends.ok_or_else(|| {
                Error::invalid(format!("the link from {from} to {to}"), "there is none")
            })?;
            self.routing
                .set_closed(ends.0, ends.1, both_ways, (!open).then_some(u64::MAX));
        }
        Ok(())
    }
}
