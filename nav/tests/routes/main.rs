//! The hierarchy against a plain, slow search.

mod model;

use std::sync::Arc;

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Jobs, Random};
use populace_nav::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use model::{check, check_through_changes, network};

fn build(nodes: usize, links: &[Link], positions: Vec<Vec3>) -> Routing {
    let network = Arc::new(network(nodes, links, positions, Ways::default(), 1).unwrap());
    Routing::new(
        network,
        &[Profile::default()],
        &[],
        &mut Jobs::new(1, 0).unwrap(),
    )
    .unwrap()
}

fn plain(links: &[Link]) -> Vec<(u32, u32, u64)> {
    links
        .iter()
        .map(|link| (link.from, link.to, link.length.into()))
        .collect()
}

/// A lattice with holes, on which a share of the links is one-way or dearer one way.
fn lattice(side: u32, lopsided: f32, random: &mut Random) -> (Vec<Vec3>, Vec<Link>) {
    let positions = (0..side * side)
        .map(|node| Vec3::new((node % side) as f32, 0.0, (node / side) as f32))
        .collect();
    let mut links = Vec::new();
    for from in 0..side * side {
        for to in [from + 1, from + side, from + side + 1] {
            if to < side * side && to % side >= from % side && random.chance(0.6) {
                let length = 1 + random.below(9) as u32;
                links.push(Link::plain(from, to, length));
                match random.chance(lopsided) {
                    true if random.chance(0.5) => {}
                    true => links.push(Link::plain(to, from, length * 3)),
                    false => links.push(Link::plain(to, from, length)),
                }
            }
        }
    }
    (positions, links)
}

proptest! {
    #![proptest_config(Config { cases: 250, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Small `dearest` gives zero costs and ties, high `density` parallel links, and large `dearest` overflows.
    #[test]
    fn routes_are_cheapest_on_any_directed_graph_under_any_profile_change_and_penalty(
        nodes in 1usize..150,
        density in 0.3f32..6.0,
        dearest in prop::sample::select(vec![1usize, 3, 1000, 1 << 29, 1 << 32]),
        seed: u64,
    ) {
        check_through_changes(nodes, (nodes as f32 * density) as usize, dearest, seed);
    }
}

#[test]
fn routes_are_shortest_on_lattices_with_and_without_positions_and_so_are_their_first_nodes() {
    for (seed, lopsided) in [(1, 0.0), (2, 0.3)] {
        let random = &mut Random::new(seed, 0);
        let arena = Bump::new();
        let (positions, links) = lattice(60, lopsided, random);
        for positions in [positions, Vec::new()] {
            let routing = build(3600, &links, positions);
            (0..20).for_each(|_| check(&routing, &Traveller::default(), &plain(&links), random));
            for (simd, limit) in Simd::available().cycle().zip(1..60) {
                let from = random.below(3600) as u32;
                let to = random.below(3600) as u32;
                let whole = routing
                    .route(Simd::PORTABLE, &Traveller::default(), from, to)
                    .map(|(_, nodes)| nodes[..limit.min(nodes.len())].to_vec());
                assert_eq!(
                    routing
                        .search(0, simd, limit, &arena)
                        .route(from, to)
                        .map(|(_, nodes)| nodes.to_vec()),
                    whole
                );
            }
        }
    }
}

#[test]
fn a_repaired_hierarchy_gives_the_very_routes_of_a_fresh_one_after_little_work() {
    let random = &mut Random::new(3, 0);
    let simd = Simd::best();
    let traveller = Traveller::default();
    let (positions, links) = lattice(50, 0.0, random);
    let mut routing = build(2500, &links, positions.clone());
    let fresh = build(2500, &links, positions);
    let mut open = links.clone();
    let mut units = 0;
    for _ in 0..100 {
        let Link { from, to, .. } = links[random.below(links.len())];
        routing.set_closed(from, to, true, Some(7));
        open.retain(|link| {
            [link.from, link.to] != [from, to] && [link.to, link.from] != [from, to]
        });
        units += routing.repair(simd, usize::MAX);
        check(&routing, &traveller, &plain(&open), random);
    }
    assert!(units < 100 * 40, "{units}");
    routing.expire(7, |_| unreachable!("nothing is dearer for that"));
    routing.repair(simd, usize::MAX);
    for (from, to) in (0..2000).map(|_| (random.below(2500) as u32, random.below(2500) as u32)) {
        assert_eq!(
            routing.route(simd, &traveller, from, to),
            fresh.route(simd, &traveller, from, to)
        );
        assert!(
            routing.reaches(&traveller, from, to).is_some(),
            "it is a look-up"
        );
    }
}

#[test]
fn the_hierarchy_is_the_same_on_any_number_of_threads() {
    let (positions, links) = lattice(220, 0.1, &mut Random::new(4, 0));
    let [one, three] = [1, 3].map(|threads| {
        network(
            220 * 220,
            &links,
            positions.clone(),
            Ways::default(),
            threads,
        )
        .unwrap()
    });
    assert_eq!(populace_core::hash(&one), populace_core::hash(&three));
}

#[test]
fn a_long_chain_and_a_wide_star_build_and_route() {
    let count = 200_000;
    let chain: Vec<_> = (1..count).map(|to| Link::plain(to - 1, to, 2)).collect();
    let star: Vec<_> = (1..count)
        .flat_map(|node| [Link::plain(0, node, 2), Link::plain(node, 0, 2)])
        .collect();
    for (links, cost) in [(chain, 2 * (count - 2)), (star, 4)] {
        let (found, route) = build(count as usize, &links, Vec::new())
            .route(Simd::best(), &Traveller::default(), 1, count - 1)
            .unwrap();
        assert_eq!((found, route.len()), (cost.into(), cost as usize / 2));
    }
}

#[test]
fn a_network_with_no_small_separators_is_refused() {
    let mut random = Random::new(5, 0);
    let nodes = 60_000;
    let links: Vec<Link> = (0..nodes * 5)
        .map(|_| Link::plain(random.below(nodes) as u32, random.below(nodes) as u32, 1))
        .collect();
    assert_eq!(
        network(nodes, &links, Vec::new(), Ways::default(), 2).err(),
        Some(TooDense)
    );
}

#[test]
fn the_nearest_node_is_found_from_anywhere() {
    let mut random = Random::new(7, 0);
    let mut point = |reach: f32| {
        Vec3::new(
            random.between(-reach, reach),
            random.between(0.0, 30.0),
            random.between(0.0, reach),
        )
    };
    let positions: Vec<Vec3> = (0..500)
        .map(|node| point(if node % 5 == 0 { 900.0 } else { 20.0 }))
        .collect();
    let network = network(500, &[], positions.clone(), Ways::default(), 1).unwrap();
    for query in (0..500).map(|n| point(n as f32 * 8.0)) {
        let nearest = positions
            .iter()
            .map(|position| position.distance(query))
            .fold(f32::MAX, f32::min);
        assert_eq!(
            positions[network.nearest(query).unwrap() as usize].distance(query),
            nearest
        );
    }
}

/// Such a network often costs the same each way at first, and no longer when a one-way gate changes.
#[test]
fn routes_are_cheapest_where_the_only_links_are_one_way_gates() {
    (0..600).for_each(|seed| check_through_changes(2 + seed as usize % 2, 0, 1, seed));
}
