//! Joining a level's navmesh with its network, and packing its tiles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bumpalo::Bump;
use glam::{Vec2, Vec3};
use populace_core::lanes::{MAX_WIDTH, Simd};
use populace_core::{Jobs, NONE, flat, ring_area, tile_of};
use populace_nav::mesh::{
    Atlas, Derived, Finder, Jump, MAX_POLYGONS, MAX_TILES, Navmesh, Passage, Plots, Portal, Sheet,
    Spot, pull, weave,
};
use populace_nav::{Class, Lane, Link, MAX_NODES, Ways};
use populace_tactics::sight::{LineKind, Tree, test_segments};
use populace_tactics::{Cover, CoverBlock};

use super::join::Joined;
use super::tile_file::TileParts;
use crate::Error;

/// A node or the end of a gate within this many metres of the navmesh is put on it.
const SNAP: f32 = 1.0;

/// An end of an authored link.
#[derive(Clone, Copy)]
struct LinkEnd {
    position: Vec3,
    /// Where the end lies on the navmesh, if it does.
    spot: Option<Spot>,
}

/// The whole navmesh of a level that is being built.
pub(super) struct Floors {
    pub(super) mesh: Navmesh,
    trees: Vec<Tree>,
    covers: Vec<Vec<Cover>>,
    /// Places that NPCs are known to get to.
    pub(super) anchors: Vec<Vec3>,
}

impl Floors {
    /// Weaves the tiles of `joined`, whose gates are sorted, and gives the ends of those gates nodes.
    pub(super) fn new(joined: &mut Joined) -> Result<Self, Error> {
        let tiles = std::mem::take(&mut joined.tiles);
        let mut sheets = Vec::new();
        let mut cells = Vec::new();
        let mut trees = Vec::new();
        let mut covers = Vec::new();
        let has_nodes = !joined.nodes.is_empty();
        joined.gates.retain(|(gate, _)| {
            !tiles.seam_gates.contains(&gate.key)
                || gate.ends.iter().all(|&end| tiles.cover(end.into()))
        });
        let mut radii = tiles.radii.clone();
        radii.sort_by(f32::total_cmp);
        let gate = |key: &String| {
            joined
                .gates
                .binary_search_by(|(gate, _)| gate.key.cmp(key))
                .map_or(NONE, |gate| gate as u32)
        };
        for mut patch in tiles.patches.into_values() {
            for outline in &mut patch.outlines {
                outline.size = radii
                    .partition_point(|&radius| radius < tiles.radii[usize::from(outline.size)])
                    as u8;
                outline.gate = tiles.doors.get(outline.gate as usize).map_or(NONE, gate);
            }
            let sizes: BTreeSet<_> = patch.outlines.iter().map(|outline| outline.size).collect();
            if patch.outlines.len() > MAX_POLYGONS || !patch.tree.is_valid() {
                let cause = format!(
                    "the limits are {MAX_POLYGONS} polygons, for its {} sizes of agent together, and 32 pieces",
                    sizes.len()
                );
                return Err(Error::invalid(
                    format!("the tile at {}", populace_core::tile_corner(patch.cell)),
                    cause,
                ));
            }
            sheets.push(Sheet {
                cell: patch.cell,
                seen: patch.seen,
                top: patch.top,
                ..bytemuck::Zeroable::zeroed()
            });
            cells.push((patch.cell, patch.outlines));
            trees.push(patch.tree);
            covers.push(patch.covers);
        }
        let atlas = Atlas::new(sheets, radii).ok_or_else(|| {
            Error::invalid(
                "the level",
                format!("the limit is {MAX_TILES} tiles, within 16 km of the origin"),
            )
        })?;
        let mut mesh = Navmesh::new(Arc::new(atlas), Arc::default());
        weave(&cells, tiles.step)
            .into_iter()
            .enumerate()
            .for_each(|(number, tile)| _ = mesh.set_tile(number, Some(tile)));

        let anchors = joined
            .markers
            .iter()
            .map(|marker| Vec3::from(marker.position))
            .chain(joined.nodes.iter().copied())
            .collect();
        let floors = Self {
            mesh,
            trees,
            covers,
            anchors,
        };
        let grid = populace_core::Grid::new(
            if floors.trees.is_empty() {
                0
            } else {
                joined.nodes.len()
            },
            4,
            |node| flat(joined.nodes[node]),
        );
        for (gate, side) in (0..joined.gates.len()).flat_map(|gate| [(gate, 0), (gate, 1)]) {
            let end = Vec3::from(joined.gates[gate].0.ends[side]);
            let has_node = grid
                .spans(flat(end), SNAP)
                .flat_map(|span| &grid.order()[span])
                .any(|&node| joined.nodes[node as usize].distance(end) <= SNAP / 2.0);
            match floors.snap(end) {
                Some(spot) if !has_node => {
                    joined.gates[gate].0.ends[side] = spot.point.into();
                    joined.add_node(spot.point, NONE)?;
                }
                None if (floors.is_over_geometry(end) || !has_nodes) && !has_node => {
                    let cause = format!(
                        "its end at {end:.1} is more than {SNAP} m from the navmesh, or from a node"
                    );
                    return Err(Error::invalid(
                        format!("gate `{}`", joined.gates[gate].0.key),
                        cause,
                    ));
                }
                _ => {}
            }
        }
        Ok(floors)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.mesh
            .tiles()
            .iter()
            .all(|tile| tile.polygons().is_empty())
    }

    /// The nearest spot of the smallest size that is in no door.
    fn snap(&self, point: Vec3) -> Option<Spot> {
        self.mesh.nearest_with_node(point, SNAP, |_| true)
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        [LineKind::Sight, LineKind::Fire].into_iter().all(|line| {
            let mut clear = [true];
            test_segments(
                Simd::PORTABLE,
                self.mesh.atlas(),
                &self.trees,
                line,
                &[[from, to]],
                &mut clear,
            );
            clear[0]
        })
    }

    /// Whether something was baked above or below `point`.
    pub(super) fn is_over_geometry(&self, point: Vec3) -> bool {
        let is_within =
            |[low, high]: [Vec2; 2]| low.cmple(flat(point)).all() && flat(point).cmple(high).all();
        self.mesh
            .atlas()
            .find(tile_of(flat(point)))
            .is_some_and(|tile| is_within(self.mesh.atlas().sheets()[tile].seen))
            && !self.is_clear(point + Vec3::Y * 500.0, point - Vec3::Y * 500.0)
    }

    /// Adds the network of the navmesh to the authored `links`, and puts those on it.
    pub(super) fn join(&mut self, joined: &mut Joined, links: &mut Vec<Link>) -> Result<(), Error> {
        if self.trees.is_empty() {
            return Ok(());
        }
        let mut derived = self.mesh.derive(joined.nodes.len() as u32);
        let is_plain = |link: &Link| {
            joined.ways.classes[usize::from(link.class)].gate == NONE && link.class != Ways::ANY
        };
        // Whether each node has a link that is not kept off the navmesh, and whether it has one that is.
        let mut kinds = vec![[false; 2]; joined.nodes.len()];
        for link in links.iter().filter(|link| is_plain(link)) {
            [link.from, link.to].into_iter().for_each(|node| {
                kinds[node as usize][usize::from(joined.off_mesh.contains(&link.class))] = true
            });
        }
        let mut spots = vec![None; joined.nodes.len()];
        for node in (0..joined.nodes.len()).filter(|&node| kinds[node] != [false, true]) {
            let point = joined.nodes[node];
            spots[node] = self.snap(point);
            let Some(spot) = spots[node] else {
                if kinds[node] == [true, false] && self.is_over_geometry(point) {
                    let cause = format!(
                        "it is more than {SNAP} m from the navmesh: move it, or mark its ways as off the mesh"
                    );
                    return Err(Error::invalid(format!("the node at {point:.1}"), cause));
                }
                continue;
            };
            if flat(spot.point) != flat(point) || (spot.point.y - point.y).abs() > 0.15 {
                joined.nodes[node] = spot.point;
            }
            let (_, polygon) = self.mesh.get(spot.polygon).expect("every tile is resident");
            derived.link(
                &self.mesh,
                node as u32,
                spot,
                polygon.node,
                self.mesh.middle(spot.polygon).point,
                polygon.property,
            );
        }

        self.bend_all(joined, &spots, links, &mut derived)?;

        if joined.nodes.len() + derived.nodes.len() > MAX_NODES {
            return Err(Error::invalid(
                "the level",
                format!("the limit is {MAX_NODES} nodes"),
            ));
        }
        // The navmesh keeps a radius from each wall, so a lane that is twice as wide meets none.
        let width = 2.0 * self.mesh.atlas().radii()[0];
        let mut classes = BTreeMap::new();
        for &([a, b], property) in &derived.links {
            let class = || {
                joined.class(Class {
                    lanes: vec![Lane {
                        properties: 1 << property,
                        offset: 0.0,
                        width,
                    }],
                    gate: NONE,
                })
            };
            let class = classes
                .entry(property)
                .or_insert_with(class)
                .clone()
                .map_err(|cause| Error::invalid("the level", cause))?;
            links.extend([(a, b), (b, a)].map(|(from, to)| Link {
                from,
                to,
                length: 0,
                class,
            }));
        }
        joined.nodes.extend(derived.nodes);
        self.add_jumps(joined, links);
        self.mesh.find_islands();
        Ok(())
    }

    /// Makes each authored link walkable that has an end among the `spots`.
    fn bend_all(
        &self,
        joined: &Joined,
        spots: &[Option<Spot>],
        links: &mut Vec<Link>,
        derived: &mut Derived,
    ) -> Result<(), Error> {
        let arena = Bump::new();
        let mut bends = BTreeMap::new();
        let finder = &mut Finder::new(&self.mesh, 4096, &arena);
        for link in std::mem::take(links) {
            let ends = [link.from.min(link.to), link.from.max(link.to)];
            let is_free = joined.ways.classes[usize::from(link.class)].gate != NONE
                || joined.off_mesh.contains(&link.class);
            if is_free || ends.iter().all(|&end| spots[end as usize].is_none()) {
                links.push(link);
                continue;
            }
            let [a, b] = ends.map(|end| LinkEnd {
                position: joined.nodes[end as usize],
                spot: spots[end as usize],
            });
            match bends
                .entry(ends)
                .or_insert_with(|| self.bend(a, b, finder, derived))
            {
                Some(between) => {
                    let mut nodes = [&ends[..1], between, &ends[1..]].concat();
                    if link.from > link.to {
                        nodes.reverse();
                    }
                    links.extend(nodes.windows(2).map(|pair| Link {
                        from: pair[0],
                        to: pair[1],
                        ..link
                    }));
                }
                // A seam through a wall was never meant.
                None if link.class == Ways::ANY => {}
                None => {
                    let cause = "it cannot be walked on the navmesh: move it, put a gate there, or mark its way as off the mesh";
                    return Err(Error::invalid(
                        format!("the link from {:.1} to {:.1}", a.position, b.position),
                        cause,
                    ));
                }
            }
        }
        Ok(())
    }

    /// The nodes that an authored link needs between its ends, so that it can be walked. `None` if it cannot be.
    fn bend(
        &self,
        a: LinkEnd,
        b: LinkEnd,
        finder: &mut Finder<'_>,
        derived: &mut Derived,
    ) -> Option<Vec<u32>> {
        let passage = &Passage {
            gate: &|_| None,
            jumps: false,
            ..Passage::free(0)
        };
        let (mut from, to) = match (a.spot, b.spot) {
            (Some(from), Some(to)) if self.mesh.is_straight(passage, from, to) => {
                return Some(derived.between(&self.mesh, from, to.point));
            }
            (Some(from), Some(to)) => (from, to),
            (None, Some(_)) => {
                return self
                    .bend(b, a, finder, derived)
                    .map(|nodes| nodes.into_iter().rev().collect());
            }
            // One that leads off the navmesh must do so where that ends, and not through a wall.
            (from, _) => {
                let is_rim = |point: Vec3| {
                    point.distance(b.position) <= 2.0 * SNAP
                        || !self.is_over_geometry(point.move_towards(b.position, 2.0 * SNAP))
                };
                if is_rim(self.mesh.trace(passage, from?, flat(b.position)).end.point) {
                    return Some(Vec::new());
                }
                let mut inward = (0..(4.0 * b.position.distance(a.position)) as u32)
                    .map(|step| b.position.move_towards(a.position, step as f32 / 4.0));
                let exit = inward
                    .find_map(|point| self.snap(point))
                    .filter(|exit| is_rim(exit.point))?;
                let rim = LinkEnd {
                    position: exit.point,
                    spot: Some(exit),
                };
                let nodes = self.bend(a, rim, finder, derived)?;
                return Some([nodes, vec![derived.add_node(exit.point)]].concat());
            }
        };
        let narrowed = |&Portal { into, ends: [a, b] }: &Portal| {
            let inset = (a.distance(b) / 2.0).min(0.3);
            Portal {
                into,
                ends: [a.move_towards(b, inset), b.move_towards(a, inset)],
            }
        };
        let portals: Vec<_> = finder
            .path(passage, from, to)
            .ok()?
            .portals
            .iter()
            .map(narrowed)
            .collect();
        let mut nodes = Vec::new();
        for corner in pull(from.point, &portals, to.point) {
            let spot = self.mesh.nearest(passage, corner.point, 3.0)?;
            nodes.extend(derived.between(
                &self.mesh,
                std::mem::replace(&mut from, spot),
                spot.point,
            ));
            nodes.extend((corner.side != 0.0).then(|| derived.add_node(spot.point)));
        }
        Some(nodes)
    }

    /// Links the polygons at the ends of each gate that is no door.
    fn add_jumps(&mut self, joined: &Joined, links: &[Link]) {
        for link in links {
            let gate = joined.ways.classes[usize::from(link.class)].gate;
            let is_jump = joined
                .ways
                .gates
                .get(gate as usize)
                .is_some_and(|gate| gate.doorway.is_none());
            if !is_jump {
                continue;
            }
            for size in 0..self.mesh.atlas().radii().len() {
                let reach = SNAP / 2.0 + self.mesh.atlas().radii()[size];
                if let [Some(from), Some(to)] = [link.from, link.to].map(|end| {
                    self.mesh.nearest(
                        &Passage::free(size as u8),
                        joined.nodes[end as usize],
                        reach,
                    )
                }) {
                    self.mesh.tiles_mut()[from.polygon.tile()].jumps.push(Jump {
                        ends: [from, to],
                        gate,
                    });
                }
            }
        }
    }

    /// The square metres of each island of the smallest size.
    pub(super) fn areas(&self) -> BTreeMap<u32, f32> {
        let mut areas = BTreeMap::<u32, f32>::new();
        for tile in self.mesh.tiles() {
            for polygon in tile.polygons().iter().filter(|polygon| polygon.size == 0) {
                *areas.entry(polygon.island).or_default() += ring_area(
                    &tile
                        .corners(polygon)
                        .map(|(corner, _)| corner)
                        .collect::<Vec<_>>(),
                );
            }
        }
        areas
    }

    /// The list of tiles, the plots, and each tile as a file.
    pub(super) fn pack(self, jobs: &mut Jobs) -> (Atlas, Plots, Vec<Vec<u8>>) {
        let island = |point: Vec3| {
            Some(
                self.mesh
                    .get(self.mesh.nearest(&Passage::free(0), point, SNAP)?.polygon)?
                    .1
                    .island,
            )
        };
        let areas = self.areas();
        // NPCs get to the large islands, and to any on which something was placed for them.
        let large = areas.values().fold(0.0, |most: f32, &area| most.max(area)) / 4.0;
        let lived: BTreeSet<u32> = areas
            .iter()
            .filter(|(_, area)| **area >= large)
            .map(|(&island, _)| island)
            .chain(self.anchors.iter().filter_map(|&point| island(point)))
            .collect();
        let plots = Plots::new(&self.mesh, |point| {
            !self.is_clear(point + Vec3::Y, point + Vec3::Y * 500.0)
        });

        let mut sheets = self.mesh.atlas().sheets().to_vec();
        let mut files = vec![Vec::new(); self.trees.len()];
        jobs.for_each(
            c"pack",
            sheets.iter_mut().zip(&mut files).enumerate(),
            |(number, (sheet, file)), _| {
                let reached = |cover: &Cover| Cover {
                    player_only: cover.player_only
                        || island(cover.position).is_none_or(|island| !lived.contains(&island)),
                    ..*cover
                };
                let covers =
                    CoverBlock::pack(&self.covers[number].iter().map(reached).collect::<Vec<_>>());
                let parts = TileParts {
                    mesh: self.mesh.tiles()[number].clone(),
                    tree: self.trees[number].clone(),
                    covers,
                };
                *file = parts.write(number);
                sheet.checksum = populace_core::hash_bytes(file, 0);
                sheet.bytes = parts.bytes();
                sheet.positions_end = (parts.covers.len() * MAX_WIDTH) as u32;
            },
        );
        (1..sheets.len())
            .for_each(|tile| sheets[tile].positions_end += sheets[tile - 1].positions_end);
        (
            Atlas::new(sheets, self.mesh.atlas().radii().to_vec())
                .expect("the tiles are where they were"),
            plots,
            files,
        )
    }
}
