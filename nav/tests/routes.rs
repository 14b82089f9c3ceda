//! The hierarchy against a plain, slow search.

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Jobs, Random};
use populace_nav::{Link, Links, Network, TooDense};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn build(nodes: usize, links: &[Link], positions: Vec<Vec3>, threads: usize) -> Result<Network, TooDense> {
    Network::build(positions, Links::new(nodes, links.to_vec()), &mut Jobs::new(threads, 0).unwrap(), &mut |_| {})
}

/// Bellman and Ford: the cost from `from` to every node.
fn plain_costs(nodes: usize, links: &[Link], from: u32) -> Vec<Option<u64>> {
    let mut costs = vec![None; nodes];
    costs[from as usize] = Some(0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for link in links {
            let Some(cost) = costs[link.from as usize].map(|cost| cost + u64::from(link.cost)) else { continue };
            if costs[link.to as usize].is_none_or(|old| cost < old) {
                (costs[link.to as usize], changed) = (Some(cost), true);
            }
        }
    }
    costs
}

/// Checks costs, whole routes, their first few nodes and connectivity, on every back end.
fn check(network: &Network, links: &[Link], starts: usize, random: &mut Random) {
    let (nodes, arena) = (network.links().nodes(), Bump::new());
    for _ in 0..starts {
        let from = random.below(nodes) as u32;
        let expected = plain_costs(nodes, links, from);
        for _ in 0..30 {
            let to = random.below(nodes) as u32;
            let mut routes = Vec::new();
            for simd in Simd::available() {
                let mut search = network.search(simd, usize::MAX, &arena);
                assert_eq!(network.cost(&mut search, from, to), expected[to as usize], "{from} to {to}");
                let returns = network.cost(&mut search, to, from).is_some();
                assert_eq!(
                    network.component(from) == network.component(to),
                    returns && expected[to as usize].is_some()
                );
                routes.push(search.route(from, to).map(|(cost, nodes)| (cost, nodes.to_vec())));
            }
            assert!(routes.iter().all(|route| *route == routes[0]), "back ends chose different routes");
            let Some((cost, route)) = &routes[0] else {
                assert!(expected[to as usize].is_none_or(|cost| cost >= u64::from(u32::MAX / 2)));
                continue;
            };
            let steps = std::iter::once(&from).chain(route).zip(route);
            assert_eq!(steps.map(|(&a, &b)| network.links().cost(a, b).expect("a link")).sum::<u32>(), *cost);
            assert_eq!(*route.last().unwrap_or(&from), to);
            let limit = 1 + random.below(12);
            let mut search = network.search(Simd::best(), limit, &arena);
            assert_eq!(search.route(from, to).unwrap().1, &route[..limit.min(route.len())]);
        }
    }
}

/// A lattice with holes, on which a share of the links is one-way or dearer one way.
fn lattice(side: u32, lopsided: f32, random: &mut Random) -> (Vec<Vec3>, Vec<Link>) {
    let positions = (0..side * side).map(|node| Vec3::new((node % side) as f32, 0.0, (node / side) as f32)).collect();
    let mut links = Vec::new();
    for from in 0..side * side {
        for to in [from + 1, from + side, from + side + 1] {
            if to < side * side && to % side >= from % side && random.chance(0.6) {
                let cost = 1 + random.below(100) as u32;
                links.push(Link { from, to, cost });
                match random.chance(lopsided) {
                    true if random.chance(0.5) => {}
                    true => links.push(Link { from: to, to: from, cost: cost * 3 }),
                    false => links.push(Link { from: to, to: from, cost }),
                }
            }
        }
    }
    (positions, links)
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn routes_are_shortest_on_any_directed_graph(
        nodes in 1usize..150,
        density in 0.3f32..5.0,
        dearest in prop::sample::select(vec![1usize, 3, 1000, 1 << 29, 1 << 32]),
        seed: u64,
    ) {
        let mut random = Random::new(seed, 0);
        let mut link = || Link {
            from: random.below(nodes) as u32,
            to: random.below(nodes) as u32,
            cost: random.below(dearest) as u32,
        };
        let links: Vec<Link> = (0..(nodes as f32 * density) as usize).map(|_| link()).collect();
        check(&build(nodes, &links, Vec::new(), 1).unwrap(), &links, 3, &mut random);
    }
}

#[test]
fn routes_are_shortest_on_lattices_with_and_without_positions() {
    for (seed, lopsided) in [(1, 0.0), (2, 0.3)] {
        let mut random = Random::new(seed, 0);
        let (positions, links) = lattice(60, lopsided, &mut random);
        for positions in [positions, Vec::new()] {
            check(&build(3600, &links, positions, 1).unwrap(), &links, 8, &mut random);
        }
    }
}

#[test]
fn routes_stay_shortest_when_links_are_taken_away() {
    let mut random = Random::new(3, 0);
    let (positions, mut links) = lattice(40, 0.0, &mut random);
    let mut network = build(1600, &links, positions, 1).unwrap();
    links.retain(|_| random.chance(0.85));
    network.relink(Links::new(1600, links.clone()));
    check(&network, &links, 8, &mut random);
}

#[test]
fn the_hierarchy_is_the_same_on_any_number_of_threads() {
    let (positions, links) = lattice(220, 0.1, &mut Random::new(4, 0));
    let [one, three] = [1, 3].map(|threads| build(220 * 220, &links, positions.clone(), threads).unwrap());
    assert_eq!(populace_core::hash(&one), populace_core::hash(&three));
}

#[test]
fn a_long_chain_and_a_wide_star_build_and_route() {
    let count = 200_000;
    let chain: Vec<_> = (1..count).map(|to| Link { from: to - 1, to, cost: 2 }).collect();
    let star: Vec<_> = (1..count).flat_map(|n| [(0, n), (n, 0)]).map(|(from, to)| Link { from, to, cost: 2 }).collect();
    for (links, cost) in [(chain, 2 * (count - 2)), (star, 4)] {
        let (network, arena) = (build(count as usize, &links, Vec::new(), 1).unwrap(), Bump::new());
        let mut search = network.search(Simd::best(), usize::MAX, &arena);
        let (found, route) = search.route(1, count - 1).unwrap();
        assert_eq!((found, route.len()), (cost, cost as usize / 2));
    }
}

#[test]
fn a_network_with_no_small_separators_is_refused() {
    let (mut random, nodes) = (Random::new(5, 0), 60_000);
    let mut link = |_| Link { from: random.below(nodes) as u32, to: random.below(nodes) as u32, cost: 1 };
    let links: Vec<Link> = (0..nodes * 5).map(&mut link).collect();
    assert_eq!(build(nodes, &links, Vec::new(), 2).err(), Some(TooDense));
}

#[test]
fn a_short_search_stays_within_the_arena_that_it_asks_for() {
    let mut random = Random::new(6, 0);
    let (positions, links) = lattice(100, 0.0, &mut random);
    let network = build(10_000, &links, positions, 1).unwrap();
    let arena = Bump::with_capacity(network.search_bytes(32));
    arena.set_allocation_limit(Some(arena.allocated_bytes()));
    let mut search = network.search(Simd::best(), 32, &arena);
    let found = (0..2000).filter(|_| search.route(random.below(10_000) as u32, random.below(10_000) as u32).is_some());
    assert!(found.count() > 1000);
}

#[test]
fn the_nearest_node_is_found_from_anywhere() {
    let mut random = Random::new(7, 0);
    let mut point =
        |reach: f32| Vec3::new(random.between(-reach, reach), random.between(0.0, 30.0), random.between(0.0, reach));
    let positions: Vec<Vec3> = (0..500).map(|node| point(if node % 5 == 0 { 900.0 } else { 20.0 })).collect();
    let network = build(500, &[], positions.clone(), 1).unwrap();
    for query in (0..500).map(|n| point(n as f32 * 8.0)) {
        let nearest = positions.iter().map(|position| position.distance(query)).fold(f32::MAX, f32::min);
        assert_eq!(positions[network.nearest(query).unwrap() as usize].distance(query), nearest);
    }
}
