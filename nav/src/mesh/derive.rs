//! The network of a navmesh: a node in each polygon of the smallest size, and links that can be walked straight.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use populace_core::{NONE, flat};

use super::{Navmesh, Passage, PolygonId, Portal, Spot};

/// No link is longer than this many metres, and none strays farther from the floor than `SAG`.
const LONGEST: f32 = 25.0;
const SAG: f32 = 0.4;
/// Two links get a third across their corner if they are this many times as long, and this many metres longer.
const DETOUR: f32 = 1.3;
const SAVING: f32 = 4.0;

/// Nodes and two-way links.
#[derive(Default)]
pub struct Derived {
    /// The nodes that are added, numbered from `first`.
    pub nodes: Vec<Vec3>,
    /// The number of the first of them.
    pub first: u32,
    /// Each with its property.
    pub links: Vec<([u32; 2], u8)>,
}

impl Derived {
    /// Adds a node, and gives its number.
    pub fn add_node(&mut self, point: Vec3) -> u32 {
        self.nodes.push(point);
        self.first + self.nodes.len() as u32 - 1
    }

    /// The nodes that a link between two spots needs, so as to be short and to follow the floor.
    pub fn between(&mut self, mesh: &Navmesh, from: Spot, to: Vec3) -> Vec<u32> {
        // Halving on the map always comes to an end, whatever the heights.
        if flat(to - from.point).length() < 1.0 {
            return Vec::new();
        }
        let middle = mesh.trace(&Passage::free(0), from, flat(from.point.midpoint(to)));
        let length = from.point.distance(to);
        let sag = (middle.end.point.y - from.point.y.midpoint(to.y)).abs();
        if length <= LONGEST && (sag <= SAG || length < 2.0 || !middle.is_clear) {
            return Vec::new();
        }
        let middle = if middle.is_clear {
            middle.end
        } else {
            Spot {
                point: from.point.midpoint(to),
                ..from
            }
        };
        let mut nodes = self.between(mesh, from, middle.point);
        nodes.push(self.add_node(middle.point));
        nodes.extend(self.between(mesh, middle, to));
        nodes
    }

    /// Links the node `start`, at `from`, to the node `end`, at `to`, which can be walked to straight.
    pub fn link(
        &mut self,
        mesh: &Navmesh,
        start: u32,
        from: Spot,
        end: u32,
        to: Vec3,
        property: u8,
    ) {
        let mut last = start;
        for node in self.between(mesh, from, to).into_iter().chain([end]) {
            self.links.push(([last, node], property));
            last = node;
        }
    }
}

impl Navmesh {
    fn ids(&self) -> impl Iterator<Item = PolygonId> + '_ {
        self.tiles.iter().enumerate().flat_map(|(number, tile)| {
            (0..tile.whole).map(move |index| PolygonId::new(number, index))
        })
    }

    /// The middle of a polygon, which must be resident.
    pub fn middle(&self, id: PolygonId) -> Spot {
        let (tile, polygon) = self.get(id).expect("the tile is resident");
        self.spot(id, tile.middle(polygon))
    }

    /// Whether one can walk straight from one spot to the floor of another.
    pub fn is_straight(&self, passage: &Passage<'_>, from: Spot, to: Spot) -> bool {
        let trace = self.trace(passage, from, flat(to.point));
        trace.is_clear
            && (trace.end.polygon == to.polygon || (trace.end.point.y - to.point.y).abs() < 0.5)
    }

    /// Gives each polygon its node, the first of which is number `first`. A door's polygons get none, and no link
    /// crosses one. All tiles must be resident and whole.
    pub fn derive(&mut self, first: u32) -> Derived {
        let mut derived = Derived {
            first,
            ..Derived::default()
        };
        let ids = self.ids().collect::<Vec<_>>();
        for &id in &ids {
            let middle = self.middle(id);
            let polygon = &mut self.tiles[id.tile()].polygons[id.index()];
            polygon.node = if polygon.size == 0 && polygon.gate == NONE {
                derived.add_node(middle.point)
            } else {
                NONE
            };
        }
        let polygon = |id: PolygonId| &self.tiles[id.tile()].polygons[id.index()];
        let is_straight = |a: PolygonId, b: PolygonId| {
            let costs = &std::array::from_fn(|property| {
                if property == usize::from(polygon(a).property) {
                    1.0
                } else {
                    f32::INFINITY
                }
            });
            self.is_straight(
                &Passage {
                    costs,
                    gate: &|_| None,
                    ..Passage::free(0)
                },
                self.middle(a),
                self.middle(b),
            )
        };
        let link = |derived: &mut Derived, id: PolygonId, end: u32, to: Vec3| {
            let start = polygon(id);
            derived.link(self, start.node, self.middle(id), end, to, start.property);
        };

        // For each polygon, those that it is linked to and how far that is.
        let mut linked = BTreeMap::<PolygonId, BTreeMap<PolygonId, f32>>::new();
        for (a, Portal { into: b, ends }) in self
            .tiles
            .iter()
            .enumerate()
            .flat_map(|(number, tile)| tile.borders(number))
        {
            if polygon(a).node == NONE
                || polygon(b).node == NONE
                || linked.get(&a).is_some_and(|others| others.contains_key(&b))
            {
                continue;
            }
            let [from, to] = [a, b].map(|id| self.middle(id).point);
            let door = self.spot(a, flat(ends[0].midpoint(ends[1]))).point;
            let length = if is_straight(a, b) {
                link(&mut derived, a, polygon(b).node, to);
                from.distance(to)
            } else {
                let node = derived.add_node(door);
                link(&mut derived, a, node, door);
                link(&mut derived, b, node, door);
                from.distance(door) + door.distance(to)
            };
            [(a, b), (b, a)]
                .into_iter()
                .for_each(|(a, b)| _ = linked.entry(a).or_default().insert(b, length));
        }
        for &a in linked.keys() {
            let mut tried = BTreeSet::new();
            for &b in linked[&a]
                .keys()
                .flat_map(|by| linked[by].keys())
                .filter(|&&b| a < b && !linked[&a].contains_key(&b) && tried.insert(b))
            {
                let round = linked[&a]
                    .iter()
                    .filter_map(|(by, first)| Some(first + linked[by].get(&b)?))
                    .fold(f32::MAX, f32::min);
                let straight = self.middle(a).point.distance(self.middle(b).point);
                if round > (straight * DETOUR).max(straight + SAVING)
                    && straight <= 2.0 * LONGEST
                    && is_straight(a, b)
                {
                    link(&mut derived, a, polygon(b).node, self.middle(b).point);
                }
            }
        }
        derived
    }

    /// Numbers the islands, over edges and jumps either way. All tiles must be resident and whole.
    pub fn find_islands(&mut self) {
        let mut beside = BTreeMap::<PolygonId, Vec<PolygonId>>::new();
        for (number, tile) in self.tiles.iter().enumerate() {
            let jumps = tile
                .jumps
                .iter()
                .map(|jump| jump.ends.map(|end| end.polygon));
            for [a, b] in tile
                .borders(number)
                .map(|(id, portal)| [id, portal.into])
                .chain(jumps)
            {
                [(a, b), (b, a)]
                    .into_iter()
                    .for_each(|(a, b)| beside.entry(a).or_default().push(b));
            }
        }
        let mut islands = 0;
        for id in self.ids().collect::<Vec<_>>() {
            let mut open = vec![id];
            islands += u32::from(self.tiles[id.tile()].polygons[id.index()].island == 0);
            while let Some(id) = open.pop() {
                if let island @ 0 = &mut self.tiles[id.tile()].polygons[id.index()].island {
                    *island = islands;
                    open.extend(beside.get(&id).into_iter().flatten());
                }
            }
        }
    }
}
