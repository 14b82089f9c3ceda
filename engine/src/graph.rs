//! Route costs on a grid map or a road graph, apart from any world.

use std::collections::BTreeSet;

use bumpalo::Bump;
use glam::Vec3;
use populace_bake::{GridMap, RoadGraph};
use populace_core::Source;
use populace_core::lanes::Simd;
use populace_nav::{Link, Links, Network};

use crate::{Error, Host};

/// What a straight and a diagonal move cost on a map. Their ratio is √2 to within 4 parts in 10 million.
const STRAIGHT: u32 = 985;
const DIAGONAL: u32 = 1393;

/// A network with the costs that its file gives, and the same hierarchy over it as a level has.
pub struct Graph {
    network: Network,
    /// The file's number for node 0.
    first: u32,
    /// What the network's costs are divided by.
    unit: f64,
    /// Every link of the file, from the first time that one is closed.
    all_links: Option<Links>,
    closed: BTreeSet<(u32, u32)>,
    /// Whether `closed` has changed since the hierarchy was priced.
    stale: bool,
    arena: Bump,
}

impl Graph {
    /// The graph of a map, with costs in cells. Its nodes are numbered as [`GridMap::node`] does.
    pub fn from_map(map: &GridMap, threads: usize, progress: impl FnMut(f32)) -> Result<Self, Error> {
        let positions: Vec<_> =
            map.open_cells().map(|[column, row]| Vec3::new(column as f32, 0.0, row as f32)).collect();
        let links = map.moves().flat_map(|([a, b], diagonal)| {
            [(a, b), (b, a)].map(|(from, to)| Link { from, to, cost: if diagonal { DIAGONAL } else { STRAIGHT } })
        });
        let links = Links::new(positions.len(), links.collect());
        Ok(Self { unit: STRAIGHT.into(), ..Self::build("the map", positions, links, threads, progress)? })
    }

    /// Reads a `.gr` file of `a FROM TO COST` lines. Its nodes keep the file's own numbers: from 1 under a DIMACS
    /// `p` line, and otherwise from 0.
    pub fn from_gr(source: &Source, threads: usize, progress: impl FnMut(f32)) -> Result<Self, Error> {
        let RoadGraph { first, nodes, links } = RoadGraph::parse(source)?;
        Ok(Self { first, ..Self::build(source.name(), Vec::new(), Links::new(nodes, links), threads, progress)? })
    }

    fn build(
        name: &str,
        positions: Vec<Vec3>,
        links: Links,
        threads: usize,
        mut progress: impl FnMut(f32),
    ) -> Result<Self, Error> {
        let network = Network::build(positions, links, &mut Host::with_threads(threads).start_jobs(0)?, &mut progress);
        let network = network.map_err(|error| Error::invalid(name, error))?;
        Ok(Self {
            network,
            first: 0,
            unit: 1.0,
            all_links: None,
            closed: BTreeSet::new(),
            stale: false,
            arena: Bump::new(),
        })
    }

    /// The numbers of its nodes.
    pub fn nodes(&self) -> std::ops::Range<u32> {
        self.first..self.first + self.network.links().nodes() as u32
    }

    fn ends(&self, from: u32, to: u32) -> Result<(u32, u32), Error> {
        let nodes = self.nodes();
        match [from, to].into_iter().find(|node| !nodes.contains(node)) {
            Some(node) => {
                let cause = format!("it is out of range: expected {} to {}", nodes.start, nodes.end.saturating_sub(1));
                Err(Error::invalid(format!("node {node}"), cause))
            }
            None => Ok((from - self.first, to - self.first)),
        }
    }

    /// The cost of the cheapest route, or `None` if there is no route.
    pub fn cost(&mut self, from: u32, to: u32) -> Result<Option<f64>, Error> {
        let (from, to) = self.ends(from, to)?;
        if let (true, Some(all)) = (std::mem::take(&mut self.stale), &self.all_links) {
            let open = all.iter().filter(|link| !self.closed.contains(&(link.from, link.to)));
            self.network.relink(Links::new(all.nodes(), open.collect()));
        }
        self.arena.reset();
        let mut search = self.network.search(Simd::best(), 0, &self.arena);
        Ok(self.network.cost(&mut search, from, to).map(|cost| cost as f64 / self.unit))
    }

    /// Closes or opens every link from one node to another. The next [`Self::cost`] prices the whole hierarchy again.
    pub fn set_open(&mut self, from: u32, to: u32, open: bool) -> Result<(), Error> {
        let (ends, links) = (self.ends(from, to)?, self.network.links());
        let all = self.all_links.get_or_insert_with(|| Links::new(links.nodes(), links.iter().collect()));
        // A self-loop is never on a route, and is not kept.
        if from != to && all.cost(ends.0, ends.1).is_none() {
            return Err(Error::invalid(format!("the link from {from} to {to}"), "there is none"));
        }
        self.stale |= if open { self.closed.remove(&ends) } else { self.closed.insert(ends) };
        Ok(())
    }
}
