//! From loose polygons to tiles: finding which share an edge, whatever tile or piece they are from.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3};
use populace_core::{NONE, TILE, flat, sides, tile_corner};
use serde::{Deserialize, Serialize};

use super::tile::Edge;
use super::{Floor, Polygon, PolygonId, Relief, Tile};

/// Edges that lie within this many metres of each other on the map can be one.
pub(super) const NEAR: f32 = 0.02;
/// The side of the squares by which edges find each other.
const BUCKET: f32 = 4.0;

/// A convex polygon within one tile, before it has neighbours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    /// Its corners, with the inside to the positive side of each edge.
    pub corners: Vec<Vec2>,
    /// As in [`Floor::plane`].
    pub plane: [f32; 3],
    /// How its floor differs from that.
    pub relief: Relief,
    /// As in [`Polygon`].
    pub property: u8,
    /// As in [`Polygon`].
    pub size: u8,
    /// As in [`Polygon`].
    pub gate: u32,
}

impl Outline {
    /// Whether its numbers can be used in the tile at `cell`.
    pub fn is_valid(&self, cell: IVec2) -> bool {
        let is_inside = |corner: &Vec2| {
            (*corner - tile_corner(cell) - TILE / 2.0)
                .abs()
                .cmple(Vec2::splat(TILE / 2.0 + 0.1))
                .all()
        };
        let [columns, rows] = self.relief.size.map(usize::from);
        (3..=256).contains(&self.corners.len())
            && self.corners.iter().all(is_inside)
            && sides(&self.corners).all(|(a, b)| a.distance(*b) > 0.0)
            && self.plane.iter().all(|number| number.abs() < 1e7)
            && self.relief.heights.len() == columns * rows
            && (columns == 0 || columns.min(rows) > 1)
    }

    /// A flat one of the smallest size, over a convex `ring` in the tile at `cell`, whichever way that is wound. `None`
    /// if it has no area.
    pub fn flat(ring: &[Vec3], cell: IVec2) -> Option<Self> {
        let normal: Vec3 = sides(ring)
            .map(|(&a, &b)| (a - ring[0]).cross(b - ring[0]))
            .sum();
        let mut corners: Vec<_> = ring.iter().copied().map(flat).collect();
        corners.dedup_by(|a, b| a.distance(*b) < 1e-3);
        corners.pop_if(|last| last.distance(flat(ring[0])) < 1e-3);
        if normal.y > 0.0 {
            corners.reverse();
        }
        let slope = -flat(normal) / normal.y;
        let middle = ring.iter().sum::<Vec3>() / ring.len() as f32;
        let plane = [
            middle.y - slope.dot(flat(middle) - tile_corner(cell)),
            slope.x,
            slope.y,
        ];
        (normal.y.abs() > 2e-3 && corners.len() > 2).then(|| Self {
            corners,
            plane,
            relief: Relief::default(),
            property: 0,
            size: 0,
            gate: NONE,
        })
    }
}

/// The stretch of the edge from `a` to `b`, in metres from `a`, along which another runs the other way.
#[inline]
pub(super) fn shared(a: Vec2, b: Vec2, c: Vec2, d: Vec2) -> Option<[f32; 2]> {
    let length = a.distance(b);
    let along = (b - a) / length;
    let start = along.dot(d - a);
    let end = along.dot(c - a);
    let from = start.max(0.0);
    let to = end.min(length);
    let off = |at: f32| {
        along
            .perp_dot(d.lerp(c, (at - start) / (end - start)) - a)
            .abs()
    };
    (to - from > NEAR && off(from) <= NEAR && off(to) <= NEAR).then_some([from, to])
}

/// Makes a tile of each list of outlines. Polygons are joined where their floors are within `step` metres.
pub fn weave(cells: &[(IVec2, Vec<Outline>)], step: f32) -> Vec<Tile> {
    let loose: Vec<Tile> = cells
        .iter()
        .map(|(cell, outlines)| lay(*cell, outlines))
        .collect();
    let numbers: BTreeMap<_, _> = cells
        .iter()
        .enumerate()
        .map(|(number, (cell, _))| (cell.to_array(), number))
        .collect();
    let indexes: Vec<_> = loose
        .iter()
        .enumerate()
        .map(|(number, tile)| index(number, tile))
        .collect();
    let join = |(number, tile): (usize, &Tile)| {
        let mut joined = Tile {
            corner: tile.corner,
            whole: tile.whole,
            relief: tile.relief.clone(),
            ..Tile::default()
        };
        let around = (0..9).filter_map(|step| {
            numbers.get(&(cells[number].0 + IVec2::new(step % 3, step / 3) - 1).to_array())
        });
        let around: Vec<_> = around.map(|&other| &indexes[other]).collect();
        for (own, polygon) in tile.polygons.iter().enumerate() {
            let mut edges = Vec::new();
            for (a, b) in sides(tile.edges(polygon)).map(|(a, b)| (flat(a.start), flat(b.start))) {
                let at = |metres: f32| a + (b - a) * (metres / a.distance(b));
                let mut stretches = Vec::new();
                let near = buckets(a, b).flat_map(|bucket| {
                    around
                        .iter()
                        .filter_map(move |index| index.get(&bucket))
                        .flatten()
                });
                for &(id, ends) in near.filter(|(id, _)| *id != PolygonId::new(number, own)) {
                    let other_tile = &loose[id.tile()];
                    let other = &loose[id.tile()].polygons[id.index()];
                    if other.size == polygon.size
                        && let Some([from, to]) = shared(a, b, ends[0], ends[1])
                    {
                        let middle = at(from.midpoint(to));
                        let is_level =
                            (tile.height(polygon, middle) - other_tile.height(other, middle)).abs()
                                <= step;
                        stretches.extend(is_level.then_some((from, to, id)));
                    }
                }
                stretches.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
                let edge = |metres: f32, across| Edge {
                    start: Vec3::new(at(metres).x, tile.height(polygon, at(metres)), at(metres).y),
                    across,
                };
                let mut done = 0.0;
                for (from, to, id) in stretches {
                    if to > done + NEAR {
                        let has_gap = from > done + NEAR;
                        edges.extend(has_gap.then(|| edge(done, PolygonId::NONE)));
                        edges.push(edge(if has_gap { from } else { done }, id));
                        done = to;
                    }
                }
                edges.extend(
                    (done == 0.0 || a.distance(b) > done + NEAR)
                        .then(|| edge(done, PolygonId::NONE)),
                );
            }
            joined.push(*polygon, &edges);
        }
        joined
    };
    loose.iter().enumerate().map(join).collect()
}

/// A tile whose polygons have no neighbours.
fn lay(cell: IVec2, outlines: &[Outline]) -> Tile {
    let mut tile = Tile {
        corner: tile_corner(cell),
        whole: outlines.len(),
        ..Tile::default()
    };
    for &Outline {
        ref corners,
        plane,
        ref relief,
        property,
        size,
        gate,
    } in outlines
    {
        let floor = Floor {
            plane,
            first: tile.relief.len() as u32,
            low: relief.low,
            size: relief.size,
        };
        tile.relief.extend(&relief.heights);
        let edges: Vec<_> = corners
            .iter()
            .map(|at| Edge {
                start: Vec3::new(at.x, 0.0, at.y),
                across: PolygonId::NONE,
            })
            .collect();
        tile.push(
            Polygon {
                property,
                size,
                gate,
                factor: 1.0,
                floor,
                ..bytemuck::Zeroable::zeroed()
            },
            &edges,
        );
    }
    tile
}

type Index = BTreeMap<[i32; 2], Vec<(PolygonId, [Vec2; 2])>>;

fn index(number: usize, tile: &Tile) -> Index {
    let mut index = Index::new();
    for (own, polygon) in tile.polygons.iter().enumerate() {
        for (a, b) in tile.sides(polygon) {
            buckets(a, b).for_each(|bucket| {
                index
                    .entry(bucket)
                    .or_default()
                    .push((PolygonId::new(number, own), [a, b]))
            });
        }
    }
    index
}

/// The squares that an edge passes near.
fn buckets(a: Vec2, b: Vec2) -> impl Iterator<Item = [i32; 2]> {
    let [low, high] =
        [a.min(b) - NEAR, a.max(b) + NEAR].map(|place| (place / BUCKET).floor().as_ivec2());
    let is_near = move |bucket: &[i32; 2]| {
        let middle = (IVec2::from(*bucket).as_vec2() + 0.5) * BUCKET;
        populace_core::nearest_on_segment(a, b, middle).distance(middle) < BUCKET * 0.75
    };
    (low.y..=high.y)
        .flat_map(move |row| (low.x..=high.x).map(move |column| [column, row]))
        .filter(is_near)
}
