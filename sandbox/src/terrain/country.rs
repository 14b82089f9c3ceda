//! Between the sites: a lattice over the wilderness, and roads as chains.

use fastrand::Rng;
use glam::Vec2;

use super::land::{Land, SIZE};
use super::{Going, Terrain};
use crate::sites::Site;

/// Metres between the nodes of the wilderness, and of a road.
const LATTICE: f32 = 20.0;
const ROAD: f32 = 2.0;
const SIDE: usize = (SIZE / LATTICE) as usize;

/// The node in each cell of the wilderness, if it has one.
struct Lattice(Vec<Option<u32>>);

impl Lattice {
    fn near(&self, place: Vec2) -> Option<u32> {
        let column = (place.x / LATTICE) as usize;
        let row = (place.y / LATTICE) as usize;
        self.0[row.min(SIDE - 1) * SIDE + column.min(SIDE - 1)]
    }
}

/// Joins the sites, each of which has its `rims`, to the wilderness and to each other.
pub(super) fn build(
    terrain: &mut Terrain,
    land: &Land,
    sites: &[Site],
    rims: &[Vec<u32>],
    random: &mut Rng,
) {
    let streets = terrain.links.len();
    let mut gates = vec![Vec::new(); sites.len()];
    let lattice = wilderness(terrain, land, sites, random);
    for (site, rim) in sites.iter().zip(rims) {
        for &node in rim.iter() {
            if random.f32() < 0.2 {
                let place = terrain.nodes[node as usize];
                side_path(
                    terrain,
                    node,
                    lattice.near(place + (place - site.centre).normalize() * LATTICE),
                    1.0,
                );
            }
        }
    }
    for a in 0..sites.len() {
        for b in 0..a {
            // Gabriel's rule: two sites get a road unless a third lies in the circle between them.
            let middle = (sites[a].centre + sites[b].centre) / 2.0;
            let half = sites[a].centre.distance(sites[b].centre) / 2.0;
            if (0..sites.len()).all(|c| c == a || c == b || sites[c].centre.distance(middle) > half)
            {
                let gate = |from: usize, to: usize| {
                    let distance = |&node: &u32| {
                        terrain.nodes[node as usize]
                            .distance(sites[to].centre)
                            .to_bits()
                    };
                    rims[from]
                        .iter()
                        .copied()
                        .min_by_key(distance)
                        .expect("a site has a rim")
                };
                let start = gate(a, b);
                let end = gate(b, a);
                gates[a].push(start);
                gates[b].push(end);
                road(terrain, land, &lattice, start, end);
            }
        }
    }
    high_streets(terrain, streets, &gates);
}

/// Makes a road of the shortest way between the `gates` of each site, by the first `streets` links.
fn high_streets(terrain: &mut Terrain, streets: usize, gates: &[Vec<u32>]) {
    let mut neighbours = vec![Vec::new(); terrain.nodes.len()];
    for (link, &([a, b], _)) in terrain.links[..streets].iter().enumerate() {
        neighbours[a as usize].push((b, link));
        neighbours[b as usize].push((a, link));
    }
    let mut came_by = vec![None; terrain.nodes.len()];
    for (&first, others) in gates.iter().filter_map(|gates| gates.split_first()) {
        let mut open = std::collections::VecDeque::from([first]);
        while let Some(node) = open.pop_front() {
            for &(next, link) in &neighbours[node as usize] {
                if next != first && came_by[next as usize].is_none() {
                    came_by[next as usize] = Some((node, link));
                    open.push_back(next);
                }
            }
        }
        for &gate in others {
            let way =
                std::iter::successors(came_by[gate as usize], |&(node, _)| came_by[node as usize]);
            way.for_each(|(_, link)| terrain.links[link].1 = Going::HighStreet);
        }
    }
}

fn wilderness(terrain: &mut Terrain, land: &Land, sites: &[Site], random: &mut Rng) -> Lattice {
    let mut cells = vec![None; SIDE * SIDE];
    for (row, column) in (1..SIDE).flat_map(|row| (1..SIDE).map(move |column| (row, column))) {
        let place = (Vec2::new(column as f32, row as f32)
            + 0.38
            + Vec2::new(random.f32(), random.f32()) * 0.24)
            * LATTICE;
        let settled = |site: &Site| {
            site.centre.distance_squared(place) < (site.radius + 8.0) * (site.radius + 8.0)
        };
        if land.is_water(place) || land.is_rough(place) || sites.iter().any(settled) {
            continue;
        }
        let node = terrain.add_node(place);
        let here = row * SIDE + column;
        cells[here] = Some(node);
        for (other, chance) in [(here - 1, 0.8), (here - SIDE, 0.8), (here - SIDE - 1, 0.05)] {
            if cells[other].is_some() && random.f32() < chance {
                side_path(terrain, node, cells[other], 1.0);
            }
        }
    }
    Lattice(cells)
}

/// Whether the line between two places is clear, also for one who is `room` metres off it at the edge of a lane.
pub(super) fn has_room(terrain: &Terrain, a: Vec2, b: Vec2, room: f32) -> bool {
    let aside = (b - a).perp().normalize_or_zero() * room;
    [-1.0, -0.5, 0.0, 0.5, 1.0]
        .iter()
        .all(|&share| terrain.walls.is_clear(a + aside * share, b + aside * share))
}

/// Links two nodes, if there is a second and no wall lies within `room` metres of the way between.
fn side_path(terrain: &mut Terrain, node: u32, other: Option<u32>, room: f32) {
    let clear = |&other: &u32| {
        has_room(
            terrain,
            terrain.nodes[node as usize],
            terrain.nodes[other as usize],
            room,
        )
    };
    terrain.links.extend(
        other
            .filter(clear)
            .map(|other| ([node, other], Going::Ground)),
    );
}

/// A winding road between two nodes, with bridges over any water, and side paths into the wilderness. It is left out
/// if it would run into a wall.
fn road(terrain: &mut Terrain, land: &Land, lattice: &Lattice, start: u32, end: u32) {
    let from = terrain.nodes[start as usize];
    let to = terrain.nodes[end as usize];
    let steps = (from.distance(to) / ROAD) as usize + 1;
    let bend = |step: usize| {
        let along = step as f32 / steps as f32;
        let straight = from.lerp(to, along);
        straight
            + (to - from).perp()
                * (land.noise(6, straight, 400.0) - 0.5)
                * along
                * (1.0 - along)
                * 0.6
    };
    let places: Vec<Vec2> = (0..=steps).map(bend).collect();
    if !places
        .windows(2)
        .all(|pair| has_room(terrain, pair[0], pair[1], 0.8))
    {
        return;
    }
    // Near a wall, only the middle of the road is clear.
    let is_roomy = |step: usize| has_room(terrain, places[step - 2], places[step + 2], 4.0);
    let goings: Vec<_> = (0..steps)
        .map(|step| {
            if step > 15 && steps - step > 15 && is_roomy(step) {
                Going::Road
            } else {
                Going::HighStreet
            }
        })
        .collect();
    let mut last = start;
    for (step, &place) in places[..steps].iter().enumerate().skip(1) {
        let node = terrain.add_node(place);
        terrain.links.push(([last, node], goings[step]));
        if step % 50 == 0 {
            side_path(terrain, node, lattice.near(place), 3.0);
        }
        last = node;
    }
    terrain.links.push(([last, end], Going::HighStreet));
}
