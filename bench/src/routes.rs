//! Whole routes between random nodes of the open world.

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Jobs, Random};
use populace_nav::{Links, Network, Search};
use populace_sandbox::Terrain;

use crate::race::{Runner, Times, compare, race};

/// A start and a goal.
pub type Pair = (u32, u32);

/// A network, and pairs of its nodes that have a route.
pub struct Routes {
    /// The network, as a level builds it.
    pub network: Network,
    /// The questions. There are too many for a cache to remember their routes.
    pub pairs: Vec<Pair>,
}

impl Routes {
    /// The network of the scenario `open-world`, or the middle `side` metres of it.
    pub fn new(side: f32) -> Self {
        let terrain = Terrain::open_world(1);
        let (mut positions, mut numbers) = (Vec::new(), Vec::new());
        for position in terrain.nodes().map(Vec3::from) {
            let inside = (position - Vec3::new(5000.0, 0.0, 5000.0)).abs().max_element() <= side / 2.0;
            numbers.push(inside.then_some(positions.len() as u32));
            positions.extend(inside.then_some(position));
        }
        let kept = terrain.links().iter().filter_map(|&[a, b]| numbers[a as usize].zip(numbers[b as usize]));
        let links = Links::by_length(&positions, kept.flat_map(|(a, b)| [[a, b], [b, a]]));
        let mut jobs = Jobs::new(2, 0).expect("a thread can be started");
        let network = Network::build(positions, links, &mut jobs, &mut |_| {}).expect("the open world is not dense");

        let mut random = Random::new(3, 0);
        let mut node = || random.below(network.positions().len()) as u32;
        let pairs = std::iter::repeat_with(|| (node(), node()));
        let pairs = pairs.filter(|&(from, to)| network.component(from) == network.component(to)).take(50_000).collect();
        Self { network, pairs }
    }

    /// What the links from `from` through `nodes` cost, if they all exist and end at `to`.
    fn walk(&self, (from, to): Pair, nodes: impl IntoIterator<Item = u32>) -> Option<u32> {
        let step = |(at, cost), next| Some((next, cost + self.network.links().cost(at, next)?));
        nodes.into_iter().try_fold((from, 0), step).filter(|&(end, _)| end == to).map(|(_, cost)| cost)
    }

    /// Compares the routes and times them, against a `peer` that gives each node of a route, the start included.
    /// Each round has `count` new pairs. A slow peer gets through only one in `stride` of them.
    fn race(
        &self,
        simd: Simd,
        [rounds, count, stride]: [usize; 3],
        mut peer: impl FnMut(Pair) -> Vec<u32>,
    ) -> Result<Times, String> {
        let arena = Bump::new();
        let mut search = self.network.search(simd, usize::MAX, &arena);
        let round = |round: usize| &self.pairs[round * count..][..count];
        let checked: Vec<Pair> = (0..rounds).flat_map(|n| round(n).iter().step_by(stride)).copied().collect();
        let walk_ours = |search: &mut Search<'_>, pair: Pair| {
            let (cost, nodes) = search.route(pair.0, pair.1)?;
            self.walk(pair, nodes.iter().copied()).filter(|&walked| walked == cost)
        };
        let walk_peer = |&pair: &Pair| self.walk(pair, peer(pair).into_iter().skip(1)).ok_or("no route");
        compare(&checked, |&pair| walk_ours(&mut search, pair).ok_or("no sound route"), walk_peer)?;

        let mut length = |&(from, to): &Pair| search.route(from, to).map_or(0, |(_, nodes)| nodes.len());
        let ours = |n| round(n).iter().map(&mut length).sum::<usize>();
        let peer = |n| round(n).iter().step_by(stride).map(|&pair| peer(pair).len()).sum::<usize>();
        Ok(race(rounds, Runner(ours, count), Runner(peer, count.div_ceil(stride))))
    }

    /// Against the A* of the `pathfinding` crate, on the same arrays, with the straight line as its heuristic.
    pub fn race_a_star(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        let (links, positions) = (self.network.links(), self.network.positions());
        // Costs are rounded to the centimetre, so the heuristic is scaled by the least that a metre costs.
        let metres = |from: u32, to: u32| positions[from as usize].distance(positions[to as usize]);
        let rate = links.iter().map(|link| link.cost as f32 / metres(link.from, link.to)).fold(100.0, f32::min);
        self.race(simd, [rounds, 4000, 100], |(from, to)| {
            let onward = |&node: &u32| links.leaving(node).map(|link| (link.to, link.cost));
            let found = pathfinding::prelude::astar(
                &from,
                onward,
                |&node| (metres(node, to) * rate) as u32,
                |&node| node == to,
            );
            found.map_or(Vec::new(), |(nodes, _)| nodes)
        })
    }

    /// Against the contraction hierarchy of the `fast_paths` crate, with one calculator for all routes.
    pub fn race_fast_paths(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        let mut input = fast_paths::InputGraph::new();
        for link in self.network.links().iter() {
            input.add_edge(link.from as usize, link.to as usize, link.cost as usize);
        }
        input.freeze();
        let graph = fast_paths::prepare(&input);
        let mut calculator = fast_paths::create_calculator(&graph);
        self.race(simd, [rounds, 4000, 1], |(from, to)| {
            match calculator.calc_path(&graph, from as usize, to as usize) {
                Some(path) => path.get_nodes().iter().map(|&node| node as u32).collect(),
                None => Vec::new(),
            }
        })
    }
}
