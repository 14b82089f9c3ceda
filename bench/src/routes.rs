//! Whole routes between random nodes of the open world.

use std::sync::Arc;

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Jobs, Random};
use populace_nav::{Link, Links, Network, Profile, Routing, Search, Traveller, Ways};
use populace_sandbox::Terrain;

use crate::race::{Runner, Times, compare, race};

/// A start and a goal.
pub type Pair = (u32, u32);

/// The nodes of a route and its cost, if there is one.
type Found = Option<(Vec<u32>, u32)>;

/// A network, and pairs of its nodes that have a route.
pub struct Routes {
    /// The network, as a world has it.
    pub routing: Routing,
    /// For the peers: where each node's links start in `onward`, and the end and cost of each link.
    first: Vec<u32>,
    onward: Vec<(u32, u32)>,
    /// The questions. There are too many for a cache to remember their routes.
    pub pairs: Vec<Pair>,
}

impl Routes {
    /// The network of the scenario `open-world`, or the middle `side` metres of it.
    pub fn new(side: f32) -> Self {
        let terrain = Terrain::open_world(1);
        let mut positions = Vec::new();
        let mut numbers = Vec::new();
        for position in terrain.nodes().map(Vec3::from) {
            let inside = (position - Vec3::new(5000.0, 0.0, 5000.0))
                .abs()
                .max_element()
                <= side / 2.0;
            numbers.push(inside.then_some(positions.len() as u32));
            positions.extend(inside.then_some(position));
        }
        let kept = terrain
            .links()
            .filter_map(|[a, b]| numbers[a as usize].zip(numbers[b as usize]));
        let links = Links::straight(
            positions.len(),
            kept.flat_map(|(a, b)| [Link::plain(a, b, 0), Link::plain(b, a, 0)])
                .collect(),
        );
        let jobs = &mut Jobs::new(2, 0).expect("a thread can be started");
        let network = Network::build(positions, links, Ways::default(), jobs, &mut |_| {})
            .expect("the open world is not dense");
        let links = network.links();
        let nodes = network.positions().len();
        let first = (0..nodes as u32)
            .map(|node| links.leaving(node).start as u32)
            .chain([links.iter().count() as u32])
            .collect();
        let onward = links
            .iter()
            .map(|(from, link)| (links.target(link), network.length(from, link)))
            .collect();
        let routing = Routing::new(Arc::new(network), &[Profile::default()], &[], jobs)
            .expect("it has no gates");

        let mut random = Random::new(3, 0);
        let mut node = || random.below(nodes) as u32;
        let pairs = std::iter::repeat_with(|| (node(), node()));
        let pairs = pairs
            .filter(|&(from, to)| routing.reaches(&Traveller::default(), from, to) == Some(true))
            .take(50_000)
            .collect();
        Self {
            routing,
            first,
            onward,
            pairs,
        }
    }

    fn leaving(&self, node: u32) -> std::ops::Range<usize> {
        self.first[node as usize] as usize..self.first[node as usize + 1] as usize
    }

    /// What the links from `from` through `nodes` cost, if they are all open and end at `to`.
    fn walk(&self, (from, to): Pair, nodes: impl IntoIterator<Item = u32>) -> Option<u32> {
        let step = |(at, cost), next| {
            Some((
                next,
                cost + self.routing.link_cost(&Traveller::default(), at, next)? as u32,
            ))
        };
        nodes
            .into_iter()
            .try_fold((from, 0), step)
            .filter(|&(end, _)| end == to)
            .map(|(_, cost)| cost)
    }

    /// Compares the routes and times them, against a `peer` whose answer has the `nodes` of a route, the start included.
    /// Each round has `count` new pairs. A slow peer gets through only one in `stride` of them.
    fn race<T>(
        &self,
        simd: Simd,
        [rounds, count, stride]: [usize; 3],
        mut peer: impl FnMut(Pair) -> Option<T>,
        nodes: impl Fn(T) -> Vec<u32>,
    ) -> Result<Times, String> {
        let arena = Bump::new();
        let mut search = self.routing.search(0, simd, usize::MAX, &arena);
        let round = |round: usize| &self.pairs[round * count..][..count];
        let checked: Vec<Pair> = (0..rounds)
            .flat_map(|n| round(n).iter().step_by(stride))
            .copied()
            .collect();
        let walk_ours = |search: &mut Search<'_>, pair: Pair| {
            let (cost, nodes) = search.route(pair.0, pair.1)?;
            self.walk(pair, nodes.iter().copied())
                .filter(|&walked| walked == cost)
        };
        let walk_peer = |&pair: &Pair| {
            peer(pair)
                .and_then(|found| self.walk(pair, nodes(found).into_iter().skip(1)))
                .ok_or("no route")
        };
        compare(
            &checked,
            |&pair| walk_ours(&mut search, pair).ok_or("no sound route"),
            walk_peer,
        )?;

        let mut length =
            |&(from, to): &Pair| search.route(from, to).map_or(0, |(_, nodes)| nodes.len());
        let ours = |n| round(n).iter().map(&mut length).sum::<usize>();
        let peer = |n| {
            round(n)
                .iter()
                .step_by(stride)
                .filter_map(|&pair| std::hint::black_box(peer(pair)))
                .count()
        };
        Ok(race(
            rounds,
            Runner(ours, count),
            Runner(peer, count.div_ceil(stride)),
        ))
    }

    /// The A* of the `pathfinding` crate, on flat arrays, with the straight line as its heuristic. It takes the links, of
    /// which one that costs `u32::MAX` is closed.
    fn a_star(&self) -> impl Fn(&[(u32, u32)], Pair) -> Found + use<> {
        let first = self.first.clone();
        let positions = self.routing.network().positions().to_vec();
        // Costs are rounded to the centimetre, so the heuristic is scaled by the least that a metre costs.
        let rates = |from: u32| {
            self.onward[self.leaving(from)]
                .iter()
                .map(move |&(to, cost)| (from, to, cost))
        };
        let rate = |(from, to, cost): (u32, u32, u32)| {
            cost as f32 / positions[from as usize].distance(positions[to as usize])
        };
        let rate = (0..positions.len() as u32)
            .flat_map(rates)
            .map(rate)
            .fold(100.0, f32::min);
        move |links, (from, to)| {
            let onward = |&node: &u32| {
                links[first[node as usize] as usize..first[node as usize + 1] as usize]
                    .iter()
                    .copied()
                    .filter(|link| link.1 != u32::MAX)
            };
            let estimate = |&node: &u32| {
                (positions[node as usize].distance(positions[to as usize]) * rate) as u32
            };
            pathfinding::prelude::astar(&from, onward, estimate, |&node| node == to)
        }
    }

    /// Against that A*.
    pub fn race_a_star(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        let a_star = self.a_star();
        self.race(
            simd,
            [rounds, 4000, 100],
            |pair| a_star(&self.onward, pair),
            |(nodes, _)| nodes,
        )
    }

    /// Against that A*, on `count` routes right after closing 100 links that lie on them. Our time has the closing and all
    /// repairs in it. The peer needs none, and gets through one route in ten.
    pub fn race_closed(
        &mut self,
        simd: Simd,
        rounds: usize,
        count: usize,
    ) -> Result<Times, String> {
        let a_star = self.a_star();
        let mut random = Random::new(4, 0);
        let mut times = Vec::new();
        for pairs in self.pairs.clone().chunks(count).take(rounds) {
            let on_route = |&(from, to): &Pair| {
                let (_, nodes) = self.routing.route(simd, &Traveller::default(), from, to)?;
                nodes
                    .windows(2)
                    .nth(random.below(nodes.len().saturating_sub(1)))
                    .map(|pair| (pair[0], pair[1]))
            };
            let closed: Vec<Pair> = pairs.iter().filter_map(on_route).take(100).collect();
            let mut links = self.onward.clone();
            for (from, to) in closed.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
                links[self.leaving(from)]
                    .iter_mut()
                    .filter(|link| link.0 == to)
                    .for_each(|link| link.1 = u32::MAX);
            }

            let routing = &mut self.routing;
            let mut ours = Vec::new();
            let mut theirs = Vec::new();
            let close_and_route = |_| {
                closed
                    .iter()
                    .for_each(|&(from, to)| routing.set_closed(from, to, true, Some(u64::MAX)));
                routing.repair(simd, usize::MAX);
                let arena = Bump::new();
                let mut search = routing.search(0, simd, usize::MAX, &arena);
                ours.extend(
                    pairs
                        .iter()
                        .map(|&(from, to)| search.route(from, to).map(|(cost, _)| cost)),
                );
            };
            let search = |_| {
                theirs.extend(
                    pairs
                        .iter()
                        .step_by(10)
                        .map(|&pair| a_star(&links, pair).map(|(_, cost)| cost)),
                )
            };
            times.push(race(
                1,
                Runner(close_and_route, count),
                Runner(search, count.div_ceil(10)),
            ));
            compare(
                &(0..theirs.len()).collect::<Vec<_>>(),
                |&nth| ours[nth * 10],
                |&nth| theirs[nth],
            )?;
            closed
                .iter()
                .for_each(|&(from, to)| routing.set_closed(from, to, true, None));
            routing.repair(simd, usize::MAX);
        }
        times.sort_by(|a, b| (a.peer / a.ours).total_cmp(&(b.peer / b.ours)));
        Ok(times[rounds / 2])
    }

    /// Against the contraction hierarchy of the `fast_paths` crate, with one calculator for all routes.
    pub fn race_fast_paths(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        let mut input = fast_paths::InputGraph::new();
        for from in 0..self.first.len() - 1 {
            for &(to, cost) in &self.onward[self.leaving(from as u32)] {
                input.add_edge(from, to as usize, cost as usize);
            }
        }
        input.freeze();
        let graph = fast_paths::prepare(&input);
        let mut calculator = fast_paths::create_calculator(&graph);
        let peer = |(from, to): Pair| calculator.calc_path(&graph, from as usize, to as usize);
        self.race(simd, [rounds, 4000, 1], peer, |path| {
            path.get_nodes().iter().map(|&node| node as u32).collect()
        })
    }
}
