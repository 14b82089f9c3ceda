//! How much of a baked navmesh is joined together.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use populace_core::{flat, ring_area, sides, tile_corner};
use populace_tactics::Patch;

/// The square metres that the smallest size of agent can walk on.
#[derive(Clone, Copy)]
pub(crate) struct Walkable {
    pub(crate) total: f32,
    /// Of the largest island.
    pub(crate) largest: f32,
}

/// An edge of a polygon on the rim of a tile, from and to some way along that.
struct RimEdge {
    from: f32,
    to: f32,
    height: f32,
    polygon: usize,
}

/// Measures the navmesh of `patches`. Polygons that meet are joined if they are less than `headroom` apart in height.
pub(crate) fn measure(patches: &[Patch], headroom: f32) -> Walkable {
    let mut islands = Islands::default();
    let mut rims = BTreeMap::<(usize, u32), Vec<RimEdge>>::new();
    for patch in patches {
        let mut corners = BTreeMap::<[u32; 2], Vec<(f32, usize)>>::new();
        for outline in patch.outlines.iter().filter(|outline| outline.size == 0) {
            let [base, slope @ ..] = outline.plane;
            let raised = |at: &Vec2| {
                Vec3::new(
                    at.x,
                    base + Vec2::from(slope).dot(*at - tile_corner(patch.cell)),
                    at.y,
                )
            };
            let ring: Vec<Vec3> = outline.corners.iter().map(raised).collect();
            let polygon = islands.add(ring_area(&ring));
            for (&corner, &next) in sides(&ring) {
                let met = corners
                    .entry(flat(corner).to_array().map(f32::to_bits))
                    .or_default();
                for &(_, other) in met
                    .iter()
                    .filter(|(height, _)| (height - corner.y).abs() < headroom)
                {
                    islands.join(polygon, other);
                }
                met.push((corner.y, polygon));
                let [a, b] = [corner, next].map(flat);
                for axis in (0..2).filter(|&axis| {
                    a[axis] == b[axis] && patch.seen.iter().any(|rim| rim[axis] == a[axis])
                }) {
                    let along = [a[1 - axis], b[1 - axis]];
                    let height = corner.y.midpoint(next.y);
                    let edge = RimEdge {
                        from: along[0].min(along[1]),
                        to: along[0].max(along[1]),
                        height,
                        polygon,
                    };
                    rims.entry((axis, a[axis].to_bits()))
                        .or_default()
                        .push(edge);
                }
            }
        }
    }
    rims.values_mut()
        .for_each(|edges| islands.join_along(edges, headroom));
    let roots = (0..islands.areas.len()).filter(|&polygon| islands.parents[polygon] == polygon);
    let areas: Vec<f64> = roots.map(|root| islands.areas[root]).collect();
    Walkable {
        total: areas.iter().sum::<f64>() as f32 + 0.0,
        largest: areas.into_iter().fold(0.0, f64::max) as f32,
    }
}

/// A union-find over polygons. The root of each island has its area.
#[derive(Default)]
struct Islands {
    parents: Vec<usize>,
    areas: Vec<f64>,
}

impl Islands {
    fn add(&mut self, area: f32) -> usize {
        self.parents.push(self.areas.len());
        self.areas.push(area.into());
        self.areas.len() - 1
    }

    fn root(&mut self, mut polygon: usize) -> usize {
        while self.parents[polygon] != polygon {
            self.parents[polygon] = self.parents[self.parents[polygon]];
            polygon = self.parents[polygon];
        }
        polygon
    }

    fn join(&mut self, one: usize, other: usize) {
        let [one, other] = [one, other].map(|polygon| self.root(polygon));
        if one != other {
            self.parents[one] = other;
            self.areas[other] += self.areas[one];
        }
    }

    /// Joins the polygons whose `edges` overlap on one line between tiles.
    fn join_along(&mut self, edges: &mut [RimEdge], headroom: f32) {
        edges.sort_by(|a, b| a.from.total_cmp(&b.from));
        for (nth, edge) in edges.iter().enumerate() {
            let overlapping = edges[nth + 1..]
                .iter()
                .take_while(|other| other.from < edge.to);
            for other in overlapping.filter(|other| (other.height - edge.height).abs() < headroom) {
                self.join(edge.polygon, other.polygon);
            }
        }
    }
}
