//! The ground that a scenario plays on: a network, walls and sites, generated or from a map.

mod country;
mod land;
mod settlement;
mod water;

use fastrand::Rng;
use glam::Vec2;
use populace::{GridMap, LevelBuilder, Way};

use crate::sites::{self, Site, SiteKind};
use crate::walls::Walls;
use crate::{any_index, on_ground};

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
}

impl Terrain {
    /// The open world of `seed`: 10 × 10 km of towns, forts, roads, wilderness and water, with about 500,000 nodes.
    pub fn open_world(seed: u64) -> Self {
        let (random, land) = (&mut Rng::with_seed(seed), land::Land::new(seed));
        let walls = Walls::new([land::SIZE as usize; 2], 1.0);
        let mut terrain =
            Self { nodes: Vec::new(), links: Vec::new(), spacing: settlement::SPACING, walls, sites: Vec::new() };
        let sites = sites::plan(random, Vec2::splat(land::SIZE / 2.0), |random, radius| land.dry_place(random, radius));
        let gates: Vec<_> = sites.iter().map(|site| settlement::build(&mut terrain, site, random)).collect();
        country::build(&mut terrain, &land, &sites, &gates, random);
        terrain.settle(sites, &terrain.mainland());
        water::build(&mut terrain, &land);
        terrain.spread(SiteKind::Road, Going::Road);
        terrain.spread(SiteKind::Water, Going::Water);
        terrain
    }

    /// The terrain of a map whose cells are `cell` metres wide. Its sites lie in its largest connected part.
    pub(crate) fn from_map(map: &GridMap, cell: f32, seed: u64) -> Self {
        let [width, height] = map.size();
        let mut walls = Walls::new(map.size(), cell);
        let cells = (0..height).flat_map(|row| (0..width).map(move |column| [column, row]));
        cells.filter(|&cell| map.node(cell).is_none()).for_each(|cell| walls.block(cell));
        let nodes = map.open_cells().map(|[column, row]| (Vec2::new(column as f32, row as f32) + 0.5) * cell).collect();
        let mut terrain = Self {
            nodes,
            links: map.moves().map(|(ends, _)| (ends, Going::Street)).collect(),
            spacing: cell,
            walls,
            sites: Vec::new(),
        };

        let (mainland, middle) = (terrain.mainland(), Vec2::new(width as f32, height as f32) * cell / 2.0);
        if !mainland.is_empty() {
            let sites =
                sites::plan(&mut Rng::with_seed(seed), middle, |random, _| mainland[any_index(random, mainland.len())]);
            terrain.settle(sites, &mainland);
        }
        terrain
    }

    /// Where each node is.
    pub fn nodes(&self) -> impl Iterator<Item = [f32; 3]> + '_ {
        self.nodes.iter().copied().map(on_ground)
    }

    /// The two-way links on land.
    pub fn links(&self) -> impl Iterator<Item = [u32; 2]> + '_ {
        self.links.iter().filter(|link| link.1 != Going::Water).map(|link| link.0)
    }

    /// Open ground of this `side` in metres, with no network.
    pub(crate) fn field(side: f32) -> Self {
        let walls = Walls::new([1, 1], side);
        Self { nodes: Vec::new(), links: Vec::new(), spacing: 4.0, walls, sites: Vec::new() }
    }

    /// Adds one site of `kind`, whose spots are all along the links of one `going`.
    fn spread(&mut self, kind: SiteKind, going: Going) {
        let spots: Vec<_> =
            self.links.iter().filter(|link| link.1 == going).map(|link| self.nodes[link.0[0] as usize]).collect();
        self.sites.extend(spots.first().copied().map(|centre| Site { kind, centre, radius: 0.0, weight: 1.0, spots }));
    }

    pub(crate) fn to_level(&self) -> LevelBuilder {
        let mut level = LevelBuilder::new();
        for node in self.nodes() {
            level.add_node(node);
        }
        // In the order of `Going`. A street is clear for well over a third of the way between its nodes.
        let narrow = self.spacing * 0.35;
        let ways = [("ground", 0.0), ("street", narrow), ("road", narrow), ("road", 6.0), ("water", 10.0)]
            .map(|(property, width)| Way::new(&[property], width));
        self.links.iter().for_each(|&([a, b], going)| level.add_way(a, b, &ways[going as usize]));
        level
    }

    fn add_node(&mut self, place: Vec2) -> u32 {
        self.nodes.push(place);
        self.nodes.len() as u32 - 1
    }

    /// The nodes of the largest connected part.
    fn mainland(&self) -> Vec<Vec2> {
        fn root(parents: &mut [u32], mut node: u32) -> u32 {
            while parents[node as usize] != node {
                parents[node as usize] = parents[parents[node as usize] as usize];
                node = parents[node as usize];
            }
            node
        }
        let mut parents: Vec<u32> = (0..self.nodes.len() as u32).collect();
        for &([a, b], _) in &self.links {
            let (a, b) = (root(&mut parents, a), root(&mut parents, b));
            parents[a.max(b) as usize] = a.min(b);
        }
        let roots: Vec<u32> = (0..self.nodes.len() as u32).map(|node| root(&mut parents, node)).collect();
        let mut sizes = vec![0; roots.len()];
        roots.iter().for_each(|&root| sizes[root as usize] += 1);
        let largest = roots.iter().max_by_key(|&&root| sizes[root as usize]);
        self.nodes.iter().zip(&roots).filter(|(_, root)| Some(*root) == largest).map(|(&node, _)| node).collect()
    }

    /// Gives each site its spots on the `mainland`, and keeps those that have any.
    fn settle(&mut self, mut sites: Vec<Site>, mainland: &[Vec2]) {
        for site in &mut sites {
            let distance = |spot: &Vec2| spot.distance_squared(site.centre);
            site.spots = mainland.iter().copied().filter(|spot| distance(spot) <= site.radius * site.radius).collect();
            site.spots.sort_by_key(|spot| distance(spot).to_bits());
        }
        sites.retain(|site| !site.spots.is_empty());
        self.sites = sites;
    }
}
