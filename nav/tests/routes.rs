//! The hierarchy against a plain, slow search.

use std::sync::Arc;

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Jobs, NONE, Random};
use populace_nav::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn network(
    nodes: usize,
    links: &[Link],
    positions: Vec<Vec3>,
    ways: Ways,
    threads: usize,
) -> Result<Network, TooDense> {
    Network::build(
        positions,
        Links::measured(nodes, links.to_vec()),
        ways,
        &mut Jobs::new(threads, 0).unwrap(),
        &mut |_| {},
    )
}

fn build(nodes: usize, links: &[Link], positions: Vec<Vec3>) -> Routing {
    let network = Arc::new(network(nodes, links, positions, Ways::default(), 1).unwrap());
    Routing::new(network, &[Profile::default()], &[], &mut Jobs::new(1, 0).unwrap()).unwrap()
}

/// Dijkstra, over a list of links with their costs: the cost from `from` to every node.
fn plain_costs(nodes: usize, links: &[(u32, u32, u64)], from: u32) -> Vec<Option<u64>> {
    let (mut leaving, mut costs) = (vec![Vec::new(); nodes], vec![None; nodes]);
    links.iter().for_each(|&(from, to, cost)| leaving[from as usize].push((to, cost)));
    let mut open = std::collections::BTreeSet::from([(0, from)]);
    while let Some((cost, node)) = open.pop_first() {
        if costs[node as usize].is_none() {
            costs[node as usize] = Some(cost);
            open.extend(leaving[node as usize].iter().map(|&(to, step)| (cost + step, to)));
        }
    }
    costs
}

/// Checks routes, costs to many and connectivity, given what each of `links` costs `traveller`.
fn check(routing: &Routing, traveller: &Traveller, links: &[(u32, u32, u64)], random: &mut Random) {
    let (nodes, simd) = (routing.network().links().nodes(), Simd::best());
    let (from, targets) = (random.below(nodes) as u32, [(); 12].map(|()| random.below(nodes) as u32));
    let expected = plain_costs(nodes, links, from);
    assert_eq!(routing.costs(simd, traveller, from, &targets), targets.map(|to| expected[to as usize]));
    for to in targets {
        let route = routing.route(simd, traveller, from, to);
        assert_eq!(route.as_ref().map(|(cost, _)| *cost), expected[to as usize], "{from} to {to}");
        assert_eq!(routing.connects(simd, traveller, from, to), route.is_some());
        assert_eq!(routing.route(Simd::PORTABLE, traveller, from, to), route, "back ends chose different routes");
        let Some((cost, route)) = route else { continue };
        let steps = std::iter::once(&from).chain(&route).zip(&route);
        assert_eq!(steps.map(|(&a, &b)| routing.link_cost(traveller, a, b).expect("a link")).sum::<u64>(), cost);
        assert_eq!(*route.last().unwrap_or(&from), to);
    }
}

fn plain(links: &[Link]) -> Vec<(u32, u32, u64)> {
    links.iter().map(|link| (link.from, link.to, link.length.into())).collect()
}

/// A lattice with holes, on which a share of the links is one-way or dearer one way.
fn lattice(side: u32, lopsided: f32, random: &mut Random) -> (Vec<Vec3>, Vec<Link>) {
    let positions = (0..side * side).map(|node| Vec3::new((node % side) as f32, 0.0, (node / side) as f32)).collect();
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

/// A random network with three properties and a few gates, and beside it a plain account of all that was done to it.
struct Model {
    routing: Routing,
    positions: Vec<Vec3>,
    links: Vec<Link>,
    /// For each profile and property; infinite if it may not be used.
    factors: [[f32; 3]; 2],
    closed: Vec<[u32; 2]>,
    areas: Vec<(populace_core::AreaId, Area)>,
    gates: [GateState; GATES],
}

const GATES: usize = 3;
const MANNERS: [u32; 2] = [40, 5];

impl Model {
    fn new(nodes: usize, count: usize, dearest: usize, random: &mut Random) -> Self {
        let positions: Vec<_> =
            (0..nodes).map(|_| Vec3::new(random.between(0.0, 17.0), 0.0, random.between(0.0, 17.0))).collect();
        let mut ways = Ways { properties: ["a", "b", "c"].map(String::from).into(), ..Ways::default() };
        let lanes = |properties| vec![Lane { properties, offset: 0.0, width: 0.0 }];
        ways.classes.extend([1, 2, 4].map(|bit| Class { lanes: lanes(bit), gate: NONE }));
        let mut link = |number: usize| {
            let class = if number < GATES { 5 + number } else { 2 + random.below(3) } as u16;
            Link {
                from: random.below(nodes) as u32,
                to: random.below(nodes) as u32,
                length: random.below(dearest) as u32,
                class,
            }
        };
        let links: Vec<Link> = (0..GATES + count).map(&mut link).collect();
        for (link, gate) in links[..GATES].iter().zip(0..) {
            ways.classes.push(Class { lanes: lanes(0), gate });
            ways.gates.push(Gate {
                doorway: None,
                key: gate.to_string(),
                kind: "k".into(),
                ends: [link.from, link.to],
                panels: [Vec3::ZERO; 2],
                state: GateState::Shut,
            });
        }
        let factors = [(); 2].map(|()| [(); 3].map(|()| [1.0, 1.0, 2.0, f32::INFINITY][random.below(4)]));
        let profiles = factors.map(|factors| Profile {
            costs: ways.properties.iter().cloned().zip(factors).collect(),
            ..Profile::default()
        });
        let manners = MANNERS.map(|cost| Manner { cost, ..Manner::default() });
        let crossing = Crossing { name: "k".into(), profiles: 3, restricted: true, manners, by: None };
        let network = Arc::new(network(nodes, &links, positions.clone(), ways, 1).unwrap());
        let routing = Routing::new(network, &profiles, &[crossing], &mut Jobs::new(1, 0).unwrap()).unwrap();
        Self {
            routing,
            positions,
            links,
            factors,
            closed: Vec::new(),
            areas: Vec::new(),
            gates: [GateState::Shut; GATES],
        }
    }

    fn any_area(random: &mut Random) -> Area {
        let centre = Vec3::new(random.between(0.0, 17.0), 0.0, random.between(0.0, 17.0));
        Area { centre, radius: random.between(0.0, 2.0), factor: [2.0, 64.0, f32::INFINITY][random.below(3)] }
    }

    fn change(&mut self, random: &mut Random) {
        let (Link { from, to, .. }, both_ways) = (self.links[random.below(self.links.len())], random.chance(0.5));
        match random.below(6) {
            0 | 1 => {
                self.routing.set_closed(from, to, both_ways, Some(u64::MAX));
                self.closed.extend([[from, to], [to, from]].into_iter().take(1 + usize::from(both_ways)));
            }
            2 if let Some([from, to]) = self.closed.pop() => {
                self.routing.set_closed(from, to, false, None);
                self.closed.retain(|ends| *ends != [from, to]);
            }
            3 => {
                let area = Self::any_area(random);
                self.areas.push((self.routing.add_area(area, u64::MAX).unwrap(), area));
            }
            4 if let Some((id, _)) = self.areas.pop() => assert!(self.routing.remove_area(id)),
            _ => {
                let (gate, state) =
                    (random.below(GATES), [GateState::Open, GateState::Shut, GateState::Locked][random.below(3)]);
                self.routing.set_gate(gate, state, u64::MAX);
                self.gates[gate] = state;
            }
        }
    }

    fn costs(&self, traveller: &Traveller) -> Vec<(u32, u32, u64)> {
        let cost = |&Link { from, to, length, class }: &Link| {
            let (mut factor, extra) = match usize::from(class).checked_sub(5).map(|gate| self.gates[gate]) {
                None => (self.factors[usize::from(traveller.profile)][usize::from(class) - 2], 0),
                Some(GateState::Open) => (1.0, 0),
                Some(GateState::Shut) if traveller.passes == 1 => (1.0, MANNERS[usize::from(traveller.combat)]),
                Some(_) => return None,
            };
            let [a, b] = [from.min(to), from.max(to)].map(|node| self.positions[node as usize]);
            let areas = self.areas.iter().map(|(_, area)| area).chain([&traveller.avoid]);
            areas.filter(|area| area.factor > 1.0 && area.meets(a, b)).for_each(|area| factor *= area.factor);
            let cost = (f64::from(length) * f64::from(factor)).min(u32::MAX.into()) as u64 + u64::from(extra);
            (factor.is_finite() && !self.closed.contains(&[from, to])).then_some((from, to, cost))
        };
        self.links.iter().filter_map(cost).collect()
    }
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
        let random = &mut Random::new(seed, 0);
        let mut model = Model::new(nodes, (nodes as f32 * density) as usize, dearest, random);
        for _ in 0..12 {
            let mut traveller = Traveller::new(random.below(2) as u8, random.below(2) as u32);
            traveller.combat = random.below(2) as u8;
            if random.chance(0.4) {
                traveller.avoid = Model::any_area(random);
            }
            check(&model.routing, &traveller, &model.costs(&traveller), random);
            (0..random.below(4)).for_each(|_| model.change(random));
            model.routing.repair(Simd::best(), [usize::MAX, usize::MAX, 5][random.below(3)]);
        }
    }
}

#[test]
fn routes_are_shortest_on_lattices_with_and_without_positions_and_so_are_their_first_nodes() {
    for (seed, lopsided) in [(1, 0.0), (2, 0.3)] {
        let (random, arena) = (&mut Random::new(seed, 0), Bump::new());
        let (positions, links) = lattice(60, lopsided, random);
        for positions in [positions, Vec::new()] {
            let routing = build(3600, &links, positions);
            (0..20).for_each(|_| check(&routing, &Traveller::default(), &plain(&links), random));
            for (simd, limit) in Simd::available().cycle().zip(1..60) {
                let (from, to) = (random.below(3600) as u32, random.below(3600) as u32);
                let whole = routing
                    .route(Simd::PORTABLE, &Traveller::default(), from, to)
                    .map(|(_, nodes)| nodes[..limit.min(nodes.len())].to_vec());
                assert_eq!(
                    routing.search(0, simd, limit, &arena).route(from, to).map(|(_, nodes)| nodes.to_vec()),
                    whole
                );
            }
        }
    }
}

#[test]
fn a_repaired_hierarchy_gives_the_very_routes_of_a_fresh_one_after_little_work() {
    let (random, simd, traveller) = (&mut Random::new(3, 0), Simd::best(), Traveller::default());
    let (positions, links) = lattice(50, 0.0, random);
    let (mut routing, fresh) = (build(2500, &links, positions.clone()), build(2500, &links, positions));
    let (mut open, mut units) = (links.clone(), 0);
    for _ in 0..100 {
        let Link { from, to, .. } = links[random.below(links.len())];
        routing.set_closed(from, to, true, Some(7));
        open.retain(|link| [link.from, link.to] != [from, to] && [link.to, link.from] != [from, to]);
        units += routing.repair(simd, usize::MAX);
        check(&routing, &traveller, &plain(&open), random);
    }
    assert!(units < 100 * 40, "{units}");
    routing.expire(7, |_| unreachable!("nothing is dearer for that"));
    routing.repair(simd, usize::MAX);
    for (from, to) in (0..2000).map(|_| (random.below(2500) as u32, random.below(2500) as u32)) {
        assert_eq!(routing.route(simd, &traveller, from, to), fresh.route(simd, &traveller, from, to));
        assert!(routing.reaches(&traveller, from, to).is_some(), "it is a look-up");
    }
}

#[test]
fn the_hierarchy_is_the_same_on_any_number_of_threads() {
    let (positions, links) = lattice(220, 0.1, &mut Random::new(4, 0));
    let [one, three] =
        [1, 3].map(|threads| network(220 * 220, &links, positions.clone(), Ways::default(), threads).unwrap());
    assert_eq!(populace_core::hash(&one), populace_core::hash(&three));
}

#[test]
fn a_long_chain_and_a_wide_star_build_and_route() {
    let count = 200_000;
    let chain: Vec<_> = (1..count).map(|to| Link::plain(to - 1, to, 2)).collect();
    let star: Vec<_> = (1..count).flat_map(|node| [Link::plain(0, node, 2), Link::plain(node, 0, 2)]).collect();
    for (links, cost) in [(chain, 2 * (count - 2)), (star, 4)] {
        let (found, route) =
            build(count as usize, &links, Vec::new()).route(Simd::best(), &Traveller::default(), 1, count - 1).unwrap();
        assert_eq!((found, route.len()), (cost.into(), cost as usize / 2));
    }
}

#[test]
fn a_network_with_no_small_separators_is_refused() {
    let (mut random, nodes) = (Random::new(5, 0), 60_000);
    let links: Vec<Link> =
        (0..nodes * 5).map(|_| Link::plain(random.below(nodes) as u32, random.below(nodes) as u32, 1)).collect();
    assert_eq!(network(nodes, &links, Vec::new(), Ways::default(), 2).err(), Some(TooDense));
}

#[test]
fn the_nearest_node_is_found_from_anywhere() {
    let mut random = Random::new(7, 0);
    let mut point =
        |reach: f32| Vec3::new(random.between(-reach, reach), random.between(0.0, 30.0), random.between(0.0, reach));
    let positions: Vec<Vec3> = (0..500).map(|node| point(if node % 5 == 0 { 900.0 } else { 20.0 })).collect();
    let network = network(500, &[], positions.clone(), Ways::default(), 1).unwrap();
    for query in (0..500).map(|n| point(n as f32 * 8.0)) {
        let nearest = positions.iter().map(|position| position.distance(query)).fold(f32::MAX, f32::min);
        assert_eq!(positions[network.nearest(query).unwrap() as usize].distance(query), nearest);
    }
}
