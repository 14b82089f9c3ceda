//! The ground that a scenario plays on: a network, walls and sites, generated, from a map or from a baked level.

mod baked;
mod country;
mod land;
mod settlement;
mod water;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use populace::internal::GridMap;
use populace::{Bake, Geometry, Host, LevelBuilder, Travel, Way, World};

use crate::scenario::Navmesh;
use crate::sites::{self, Site, SiteKind};
use crate::walls::Walls;
use crate::{Error, any_index, on_ground, on_map};

/// What a link of a terrain is.
#[derive(Clone, Copy, PartialEq)]
enum Going {
    Ground,
    Street,
    HighStreet,
    Road,
    Water,
}

/// A network with its walls, before anything is placed on it.
pub struct Terrain {
    nodes: Vec<Vec2>,
    links: Vec<([u32; 2], Going)>,
    /// Metres between the nodes of a site.
    pub(crate) spacing: f32,
    pub(crate) walls: Walls,
    pub(crate) sites: Vec<Site>,
    /// What is baked, each with the corners of the ground that it takes.
    pieces: Vec<(Geometry, [Vec2; 2])>,
    /// The side of a voxel for those, if that is not the default.
    voxel: Option<f32>,
    /// The game's own navmesh, as the corners of rectangles.
    polygons: Vec<[Vec2; 2]>,
    /// For a level that was baked already, a world that has all of its floors. It stands in for physics.
    pub(crate) survey: Option<World>,
}

impl Terrain {
    /// The open world of `seed`: 10 × 10 km of towns, forts, roads, wilderness and water, with about 500,000 nodes.
    pub fn open_world(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let land = land::Land::new(seed);
        let walls = Walls::new([land::SIZE as usize; 2], 1.0);
        let mut terrain = Self {
            spacing: settlement::SPACING,
            walls,
            voxel: Some(settlement::VOXEL),
            ..Self::field(0.0)
        };
        let sites = sites::plan(random, Vec2::splat(land::SIZE / 2.0), |random, radius| {
            land.dry_place(random, radius)
        });
        let gates: Vec<_> = sites
            .iter()
            .map(|site| settlement::build(&mut terrain, site, random))
            .collect();
        country::build(&mut terrain, &land, &sites, &gates, random);
        terrain.settle(sites, &terrain.mainland());
        water::build(&mut terrain, &land);
        terrain.spread(SiteKind::Road, Going::Road);
        terrain.spread(SiteKind::Water, Going::Water);
        terrain
    }

    /// The terrain of a map whose cells are `cell` metres wide. Its sites lie in its largest connected part.
    pub(crate) fn from_map(map: &GridMap, cell: f32, navmesh: Navmesh, seed: u64) -> Self {
        let [width, height] = map.size();
        let mut walls = Walls::new(map.size(), cell);
        let cells = (0..height).flat_map(|row| (0..width).map(move |column| [column, row]));
        cells
            .filter(|&cell| map.node(cell).is_none())
            .for_each(|cell| walls.block(cell));
        let nodes = map
            .open_cells()
            .map(|[column, row]| (Vec2::new(column as f32, row as f32) + 0.5) * cell)
            .collect();
        let mut terrain = Self {
            nodes,
            links: map.moves().map(|(ends, _)| (ends, Going::Street)).collect(),
            spacing: cell,
            walls,
            ..Self::field(0.0)
        };
        let whole = [Vec2::ZERO, Vec2::new(width as f32, height as f32) * cell];
        match navmesh {
            Navmesh::None => {}
            Navmesh::Baked => terrain.pieces.push((Geometry::from_map(map, cell), whole)),
            Navmesh::Host => terrain.polygons = rectangles(map, cell),
        }

        let mainland = terrain.mainland();
        let middle = Vec2::new(width as f32, height as f32) * cell / 2.0;
        if !mainland.is_empty() {
            let sites = sites::plan(&mut Rng::with_seed(seed), middle, |random, _| {
                on_map(mainland[any_index(random, mainland.len())])
            });
            terrain.settle(sites, &mainland);
        }
        terrain
    }

    /// The same walls, with no nodes and no sites.
    pub(crate) fn without_network(self) -> Self {
        Self {
            nodes: Vec::new(),
            links: Vec::new(),
            sites: Vec::new(),
            ..self
        }
    }

    /// Where each node is.
    pub fn nodes(&self) -> impl Iterator<Item = [f32; 3]> + '_ {
        self.nodes.iter().copied().map(on_ground)
    }

    /// The two-way links on land.
    pub fn links(&self) -> impl Iterator<Item = [u32; 2]> + '_ {
        self.links
            .iter()
            .filter(|link| link.1 != Going::Water)
            .map(|link| link.0)
    }

    /// Open ground of this `side` in metres, with no network.
    pub(crate) fn field(side: f32) -> Self {
        let walls = Walls::new([1, 1], side);
        Self {
            nodes: Vec::new(),
            links: Vec::new(),
            spacing: 4.0,
            walls,
            sites: Vec::new(),
            pieces: Vec::new(),
            voxel: None,
            polygons: Vec::new(),
            survey: None,
        }
    }

    /// The same, with a square network whose nodes are `step` metres apart.
    pub(crate) fn lattice(side: f32, step: f32) -> Self {
        let mut terrain = Self::field(side);
        let count = (side / step) as u32;
        for (row, column) in (0..count).flat_map(|row| (0..count).map(move |column| (row, column)))
        {
            let node = terrain.add_node((Vec2::new(column as f32, row as f32) + 0.5) * step);
            let before = [
                (column > 0).then(|| node - 1),
                (row > 0).then(|| node - count),
            ];
            terrain.links.extend(
                before
                    .into_iter()
                    .flatten()
                    .map(|other| ([other, node], Going::Ground)),
            );
        }
        terrain
    }

    /// Adds one site of `kind`, whose spots are all along the links of one `going`.
    fn spread(&mut self, kind: SiteKind, going: Going) {
        let spots: Vec<_> = self
            .links
            .iter()
            .filter(|link| link.1 == going)
            .map(|link| Vec3::from(on_ground(self.nodes[link.0[0] as usize])))
            .collect();
        self.sites
            .extend(spots.first().copied().map(on_map).map(|centre| Site {
                kind,
                centre,
                radius: 0.0,
                weight: 1.0,
                spots,
            }));
    }

    /// Whether `place` has a navmesh.
    pub(crate) fn is_baked_at(&self, place: Vec2) -> bool {
        !self.polygons.is_empty()
            || self
                .pieces
                .iter()
                .any(|(_, [low, high])| place.clamp(*low, *high) == place)
    }

    /// Whether `place` is in a wall. A level that was baked already has none that the game knows of.
    pub(crate) fn is_in_wall(&self, place: Vec2) -> bool {
        self.survey.is_none() && self.walls.contains(place)
    }

    /// Whether nothing stops a look from one point to another.
    pub(crate) fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        match &self.survey {
            Some(survey) => survey
                .test_lines(populace::LineKind::Sight, &[[from, to]])
                .is_ok_and(|clear| clear[0]),
            None => self.walls.is_clear(on_map(from), on_map(to)),
        }
    }

    /// Where a body ends that tries to move: it slides along walls, and keeps to the floor.
    pub(crate) fn slide(&self, from: Vec3, by: Vec2) -> Vec3 {
        let Some(survey) = &self.survey else {
            return on_ground(self.walls.slide(on_map(from), by)).into();
        };
        let to = from + Vec3::from(on_ground(by));
        // The navmesh keeps a body's radius from each wall, and a body can press into most of that.
        floor_by(survey, to).map_or(to, |floor| {
            floor + (to - floor).with_y(0.0).clamp_length_max(0.2)
        })
    }

    /// Its network, with what it has to bake as pieces. `progress` hears of the share that is done.
    pub(crate) fn to_level(
        &self,
        host: &Host,
        mut progress: impl FnMut(f32),
    ) -> Result<LevelBuilder, Error> {
        // In the order of `Going`. A street is clear for well over a third of the way between its nodes.
        let mut level = LevelBuilder::new();
        let narrow = self.spacing * 0.35;
        let ways = [
            ("ground", 0.0),
            ("street", narrow),
            ("road", narrow),
            ("road", 6.0),
            ("water", 10.0),
        ]
        .map(|(property, width)| Way::new(&[property], width))
        .map(|way| {
            if way == Way::new(&["water"], 10.0) {
                way.off_mesh()
            } else {
                way
            }
        });
        // Where there is a navmesh, the network of that stands for the plain streets.
        let is_baked: Vec<_> = self
            .nodes
            .iter()
            .map(|&node| self.is_baked_at(node))
            .collect();
        let mut is_used = vec![false; self.nodes.len()];
        let links = || {
            self.links.iter().filter(|(ends, going)| {
                *going != Going::Street || ends.iter().any(|&end| !is_baked[end as usize])
            })
        };
        links()
            .flat_map(|link| link.0)
            .for_each(|node| is_used[node as usize] = true);
        let number = |(node, position): (usize, [f32; 3])| {
            if is_used[node] || !is_baked[node] {
                level.add_node(position)
            } else {
                u32::MAX
            }
        };
        let numbers: Vec<_> = self.nodes().enumerate().map(number).collect();
        links().for_each(|&([a, b], going)| {
            level.add_way(
                numbers[a as usize],
                numbers[b as usize],
                &ways[going as usize],
            )
        });

        for &[low, high] in &self.polygons {
            level.add_polygon(
                &[
                    low,
                    Vec2::new(low.x, high.y),
                    high,
                    Vec2::new(high.x, low.y),
                ]
                .map(on_ground),
                "street",
                INSET,
            );
        }
        let area = |[low, high]: [Vec2; 2]| (high - low).element_product();
        let total = self.pieces.iter().map(|piece| area(piece.1)).sum::<f32>();
        let mut done = 0.0;
        for (number, (geometry, [low, high])) in self.pieces.iter().enumerate() {
            let mut bake = Bake::default();
            // A map has no neighbour to join.
            bake.voxel = self.voxel;
            bake.bounds = self
                .voxel
                .map(|_| [[low.x, -10.0, low.y], [high.x, 30.0, high.y]]);
            let piece = bake.run(host, geometry, |share| {
                progress((done + share * area([*low, *high])) / total)
            })?;
            level.set_piece(&format!("site {number}"), piece);
            done += area([*low, *high]);
        }
        Ok(level)
    }

    fn add_node(&mut self, place: Vec2) -> u32 {
        self.nodes.push(place);
        self.nodes.len() as u32 - 1
    }

    /// The nodes of the largest connected part.
    fn mainland(&self) -> Vec<Vec3> {
        fn root(parents: &mut [u32], mut node: u32) -> u32 {
            while parents[node as usize] != node {
                parents[node as usize] = parents[parents[node as usize] as usize];
                node = parents[node as usize];
            }
            node
        }
        let mut parents: Vec<u32> = (0..self.nodes.len() as u32).collect();
        for &([a, b], _) in &self.links {
            let a = root(&mut parents, a);
            let b = root(&mut parents, b);
            parents[a.max(b) as usize] = a.min(b);
        }
        let roots: Vec<u32> = (0..self.nodes.len() as u32)
            .map(|node| root(&mut parents, node))
            .collect();
        let mut sizes = vec![0; roots.len()];
        roots.iter().for_each(|&root| sizes[root as usize] += 1);
        let largest = roots.iter().max_by_key(|&&root| sizes[root as usize]);
        self.nodes
            .iter()
            .zip(&roots)
            .filter(|(_, root)| Some(*root) == largest)
            .map(|(&node, _)| on_ground(node).into())
            .collect()
    }

    /// Gives each site its spots on the `mainland`, and keeps those that have any.
    fn settle(&mut self, mut sites: Vec<Site>, mainland: &[Vec3]) {
        for site in &mut sites {
            let distance = |spot: &Vec3| on_map(*spot).distance_squared(site.centre);
            site.spots = mainland
                .iter()
                .copied()
                .filter(|spot| distance(spot) <= site.radius * site.radius)
                .collect();
            site.spots.sort_by_key(|spot| distance(spot).to_bits());
        }
        sites.retain(|site| !site.spots.is_empty());
        self.sites = sites;
    }
}

/// The nearest floor on the map that a body at `point` could step onto.
pub(crate) fn floor_by(world: &World, point: Vec3) -> Option<Vec3> {
    let near = |rise: f32| {
        world
            .nearest_point(&Travel::default(), (point + Vec3::Y * rise).into(), 1.5)
            .ok()
            .flatten()
            .map(Vec3::from)
    };
    let level = near(0.0)?;
    let aside = |floor: &Vec3| on_map(*floor - point).length();
    let is_off_floor = aside(&level) > 0.0;
    if !is_off_floor {
        return Some(level);
    }
    let steps = [0.4, -0.4]
        .into_iter()
        .filter_map(near)
        .filter(|floor| (floor.y - point.y).abs() < 0.75);
    [level]
        .into_iter()
        .chain(steps)
        .min_by_key(|floor| aside(floor).to_bits())
}

/// Metres that the game's own navmesh keeps from walls.
const INSET: f32 = 0.3;

/// A navmesh for a map, as an engine might have it: the middle of each open cell, and strips that join those.
fn rectangles(map: &GridMap, cell: f32) -> Vec<[Vec2; 2]> {
    let of_cell = |[column, row]: [usize; 2]| {
        let corner = Vec2::new(column as f32, row as f32) * cell;
        let inset = INSET.min(cell / 4.0);
        let is_whole = move |&[right, down]: &[usize; 2]| {
            (0..=right).all(|x| (0..=down).all(|y| map.node([column + x, row + y]).is_some()))
        };
        [[0, 0], [1, 0], [0, 1], [1, 1]]
            .into_iter()
            .filter(is_whole)
            .map(move |[right, down]| {
                let spans = [right, down].map(|is_strip| {
                    if is_strip == 1 {
                        [cell - inset, cell + inset]
                    } else {
                        [inset, cell - inset]
                    }
                });
                [0, 1].map(|end| corner + Vec2::new(spans[0][end], spans[1][end]))
            })
    };
    map.open_cells().flat_map(of_cell).collect()
}
