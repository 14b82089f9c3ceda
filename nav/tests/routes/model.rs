//! A plain, slow search, and random networks to compare it on. A fuzz target shares this.

use std::sync::Arc;

use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Jobs, NONE, Random};
use populace_nav::*;

pub fn network(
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

/// Dijkstra, over a list of links with their costs: the cost from `from` to every node.
fn plain_costs(nodes: usize, links: &[(u32, u32, u64)], from: u32) -> Vec<Option<u64>> {
    let mut leaving = vec![Vec::new(); nodes];
    let mut costs = vec![None; nodes];
    links
        .iter()
        .for_each(|&(from, to, cost)| leaving[from as usize].push((to, cost)));
    let mut open = std::collections::BTreeSet::from([(0, from)]);
    while let Some((cost, node)) = open.pop_first() {
        if costs[node as usize].is_none() {
            costs[node as usize] = Some(cost);
            open.extend(
                leaving[node as usize]
                    .iter()
                    .map(|&(to, step)| (cost + step, to)),
            );
        }
    }
    costs
}

/// Checks routes, costs to many and connectivity, given what each of `links` costs `traveller`.
pub fn check(
    routing: &Routing,
    traveller: &Traveller,
    links: &[(u32, u32, u64)],
    random: &mut Random,
) {
    let nodes = routing.network().links().nodes();
    let simd = Simd::best();
    let from = random.below(nodes) as u32;
    let targets = [(); 12].map(|()| random.below(nodes) as u32);
    let expected = plain_costs(nodes, links, from);
    assert_eq!(
        routing.costs(simd, traveller, from, &targets),
        targets.map(|to| expected[to as usize])
    );
    for to in targets {
        let route = routing.route(simd, traveller, from, to);
        assert_eq!(
            route.as_ref().map(|(cost, _)| *cost),
            expected[to as usize],
            "{from} to {to}"
        );
        assert_eq!(routing.connects(simd, traveller, from, to), route.is_some());
        assert_eq!(
            routing.route(Simd::PORTABLE, traveller, from, to),
            route,
            "back ends chose different routes"
        );
        let Some((cost, route)) = route else { continue };
        let steps = std::iter::once(&from).chain(&route).zip(&route);
        assert_eq!(
            steps
                .map(|(&a, &b)| routing.link_cost(traveller, a, b).expect("a link"))
                .sum::<u64>(),
            cost
        );
        assert_eq!(*route.last().unwrap_or(&from), to);
    }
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
        let positions: Vec<_> = (0..nodes)
            .map(|_| Vec3::new(random.between(0.0, 17.0), 0.0, random.between(0.0, 17.0)))
            .collect();
        let mut ways = Ways {
            properties: ["a", "b", "c"].map(String::from).into(),
            ..Ways::default()
        };
        let lanes = |properties| {
            vec![Lane {
                properties,
                offset: 0.0,
                width: 0.0,
            }]
        };
        ways.classes.extend([1, 2, 4].map(|bit| Class {
            lanes: lanes(bit),
            gate: NONE,
        }));
        let mut link = |number: usize| {
            let class = if number < GATES {
                5 + number
            } else {
                2 + random.below(3)
            } as u16;
            Link {
                from: random.below(nodes) as u32,
                to: random.below(nodes) as u32,
                length: random.below(dearest) as u32,
                class,
            }
        };
        let links: Vec<Link> = (0..GATES + count).map(&mut link).collect();
        for (link, gate) in links[..GATES].iter().zip(0..) {
            ways.classes.push(Class {
                lanes: lanes(0),
                gate,
            });
            ways.gates.push(Gate {
                doorway: None,
                key: gate.to_string(),
                kind: "k".into(),
                ends: [link.from, link.to],
                panels: [Vec3::ZERO; 2],
                state: GateState::Shut,
            });
        }
        let factors =
            [(); 2].map(|()| [(); 3].map(|()| [1.0, 1.0, 2.0, f32::INFINITY][random.below(4)]));
        let profiles = factors.map(|factors| Profile {
            costs: ways.properties.iter().cloned().zip(factors).collect(),
            ..Profile::default()
        });
        let manners = MANNERS.map(|cost| Manner {
            cost,
            ..Manner::default()
        });
        let crossing = Crossing {
            name: "k".into(),
            profiles: 3,
            restricted: true,
            manners,
            by: None,
        };
        let network = Arc::new(network(nodes, &links, positions.clone(), ways, 1).unwrap());
        let routing = Routing::new(
            network,
            &profiles,
            &[crossing],
            &mut Jobs::new(1, 0).unwrap(),
        )
        .unwrap();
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
        Area {
            centre,
            radius: random.between(0.0, 2.0),
            factor: [2.0, 64.0, f32::INFINITY][random.below(3)],
        }
    }

    fn change(&mut self, random: &mut Random) {
        let Link { from, to, .. } = self.links[random.below(self.links.len())];
        let both_ways = random.chance(0.5);
        match random.below(6) {
            0 | 1 => {
                self.routing.set_closed(from, to, both_ways, Some(u64::MAX));
                self.closed.extend(
                    [[from, to], [to, from]]
                        .into_iter()
                        .take(1 + usize::from(both_ways)),
                );
            }
            2 if let Some([from, to]) = self.closed.pop() => {
                self.routing.set_closed(from, to, false, None);
                self.closed.retain(|ends| *ends != [from, to]);
            }
            3 => {
                let area = Self::any_area(random);
                self.areas
                    .push((self.routing.add_area(area, u64::MAX).unwrap(), area));
            }
            4 if let Some((id, _)) = self.areas.pop() => assert!(self.routing.remove_area(id)),
            _ => {
                let gate = random.below(GATES);
                let state = [GateState::Open, GateState::Shut, GateState::Locked][random.below(3)];
                self.routing.set_gate(gate, state, u64::MAX);
                self.gates[gate] = state;
            }
        }
    }

    fn costs(&self, traveller: &Traveller) -> Vec<(u32, u32, u64)> {
        let cost = |&Link {
                        from,
                        to,
                        length,
                        class,
                    }: &Link| {
            let (mut factor, extra) = match usize::from(class)
                .checked_sub(5)
                .map(|gate| self.gates[gate])
            {
                None => (
                    self.factors[usize::from(traveller.profile)][usize::from(class) - 2],
                    0,
                ),
                Some(GateState::Open) => (1.0, 0),
                Some(GateState::Shut) if traveller.passes == 1 => {
                    (1.0, MANNERS[usize::from(traveller.combat)])
                }
                Some(_) => return None,
            };
            let [a, b] = [from.min(to), from.max(to)].map(|node| self.positions[node as usize]);
            let areas = self
                .areas
                .iter()
                .map(|(_, area)| area)
                .chain([&traveller.avoid]);
            areas
                .filter(|area| area.factor > 1.0 && area.meets(a, b))
                .for_each(|area| factor *= area.factor);
            let cost = (f64::from(length) * f64::from(factor)).min(u32::MAX.into()) as u64
                + u64::from(extra);
            (factor.is_finite() && !self.closed.contains(&[from, to])).then_some((from, to, cost))
        };
        self.links.iter().filter_map(cost).collect()
    }
}

/// Checks a random network of `count` links, each below `dearest`, as it is changed and repaired.
pub fn check_through_changes(nodes: usize, count: usize, dearest: usize, seed: u64) {
    let random = &mut Random::new(seed, 0);
    let mut model = Model::new(nodes, count, dearest, random);
    for _ in 0..12 {
        let mut traveller = Traveller::new(random.below(2) as u8, random.below(2) as u32);
        traveller.combat = random.below(2) as u8;
        if random.chance(0.4) {
            traveller.avoid = Model::any_area(random);
        }
        check(&model.routing, &traveller, &model.costs(&traveller), random);
        (0..random.below(4)).for_each(|_| model.change(random));
        model
            .routing
            .repair(Simd::best(), [usize::MAX, usize::MAX, 5][random.below(3)]);
    }
}
