//! Cutting obstacles out of the navmesh while the game runs.
//!
//! A polygon that is cut keeps its id, and lists the convex pieces that stand for it. Edges go on naming the whole
//! polygon, and whoever crosses one looks for the piece that lies along it. So no neighbour changes, in any tile.

use glam::{Vec2, Vec3};
use populace_core::{Cuboid, flat, nearest_in_ring, sides};

use super::tile::{Edge, mask, overlapping};
use super::weave::shared;
use super::{Navmesh, Polygon, PolygonId, Portal, Tile};
use crate::Area;

/// A corner this many metres from a cut is on it.
const SLACK: f32 = 0.004;
/// An obstacle bars a floor that is up to this many metres below it, and up to `KERB` below its top.
const HEADROOM: f32 = 1.8;
const KERB: f32 = 0.2;

/// Something that blocks or prices a part of the navmesh.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A box, with how many times costlier it makes the floor. Infinity blocks it.
    Box(Cuboid, f32),
    /// A ball.
    Ball(Area),
}

impl Obstacle {
    /// Its middle on the map, and how far from there it can bar an agent of `radius`.
    pub fn extent(&self, radius: f32) -> (Vec2, f32) {
        match self {
            Self::Box(cuboid, _) => (flat(cuboid.base), cuboid.radius() + 1.5 * radius),
            Self::Ball(area) => (flat(area.centre), (area.radius + radius) * 1.09),
        }
    }

    fn factor(&self) -> f32 {
        let (Self::Box(_, factor) | Self::Ball(Area { factor, .. })) = *self;
        factor
    }

    /// The lowest and the highest floor that it bears on.
    fn floors(&self) -> std::ops::RangeInclusive<f32> {
        match self {
            Self::Box(cuboid, _) => {
                cuboid.base.y - HEADROOM..=cuboid.base.y + (cuboid.size.y - KERB).max(KERB)
            }
            Self::Ball(area) => {
                area.centre.y - area.radius - KERB..=area.centre.y + area.radius + KERB
            }
        }
    }

    /// Its outline for an agent of `radius`.
    fn ring(&self, radius: f32) -> Vec<Vec2> {
        const TAN: f32 = std::f32::consts::SQRT_2 - 1.0;
        match self {
            Self::Box(cuboid, _) => cuboid.corners(radius).into(),
            Self::Ball(area) => {
                let half = [
                    Vec2::new(1.0, -TAN),
                    Vec2::new(1.0, TAN),
                    Vec2::new(TAN, 1.0),
                    Vec2::new(-TAN, 1.0),
                ];
                let all = half.into_iter().chain(half.map(|corner| -corner));
                all.map(|corner| flat(area.centre) + corner * (area.radius + radius))
                    .collect()
            }
        }
    }
}

/// A convex ring, with its factor.
type Piece = (Vec<Edge>, f32);

/// The part of `ring` to the positive side of the line from `a` to `b`. The new edge leads to `whole`.
fn half(ring: &[Edge], a: Vec2, b: Vec2, whole: PolygonId) -> Vec<Edge> {
    let along = (b - a).normalize_or_zero();
    let side = |edge: &Edge| {
        let off = along.perp_dot(flat(edge.start) - a);
        if off.abs() > SLACK { off } else { 0.0 }
    };
    if !ring.iter().any(|edge| side(edge) > 0.0) {
        return Vec::new();
    }
    let mut kept = Vec::new();
    for (edge, next) in sides(ring) {
        let here = side(edge);
        let there = side(next);
        let across = if here == 0.0 && there < 0.0 {
            whole
        } else {
            edge.across
        };
        kept.extend((here >= 0.0).then_some(Edge { across, ..*edge }));
        if here * there < 0.0 {
            let start = edge.start.lerp(next.start, here / (here - there));
            kept.push(Edge {
                start,
                across: if here > 0.0 { whole } else { edge.across },
            });
        }
    }
    kept
}

/// Makes walls of the stretches of `ring` that run along an obstacle's `outline`.
fn wall_off(ring: &[Edge], outline: &[Vec2]) -> Vec<Edge> {
    let mut walled = Vec::new();
    for (edge, next) in sides(ring) {
        let ends = [flat(edge.start), flat(next.start)];
        let length = flat(next.start - edge.start).length();
        let at = |metres: f32, across| Edge {
            start: edge.start.lerp(next.start, metres / length),
            across,
        };
        let Some([from, to]) = sides(outline).find_map(|(&a, &b)| shared(ends[0], ends[1], a, b))
        else {
            walled.push(*edge);
            continue;
        };
        walled.extend((from > SLACK).then_some(*edge));
        walled.push(at(if from > SLACK { from } else { 0.0 }, PolygonId::NONE));
        walled.extend((to < length - SLACK).then(|| at(to, edge.across)));
    }
    walled
}

/// The pieces that are left of one when an obstacle with this `outline` and `factor` is laid over it.
fn split(piece: Piece, outline: &[Vec2], factor: f32, whole: PolygonId) -> Vec<Piece> {
    let (ring, own) = piece;
    let mut inside = ring.clone();
    let mut pieces = Vec::new();
    for (&a, &b) in sides(outline) {
        pieces.push((half(&inside, b, a, whole), own));
        inside = half(&inside, a, b, whole);
    }
    if inside.len() < 3 {
        pieces = vec![(ring, own)];
    } else if factor < f32::INFINITY {
        pieces.push((inside, (own * factor).min(1e9)));
    }
    pieces.retain(|(ring, _)| ring.len() > 2);
    if factor == f32::INFINITY {
        for (ring, _) in &mut pieces {
            *ring = wall_off(ring, outline);
        }
    }
    pieces
}

impl Navmesh {
    /// Restores a tile, and cuts `obstacles` out of it in their order. This allocates, unless none bears on the tile.
    pub fn cut(&mut self, number: usize, obstacles: impl Iterator<Item = Obstacle>) {
        let tile = &mut self.tiles[number];
        let radii = self.atlas.radii();
        tile.restore();
        let mut cut = std::collections::BTreeMap::<usize, Vec<Piece>>::new();
        for obstacle in obstacles {
            let (middle, reach) = obstacle.extent(radii.last().copied().unwrap_or(0.0));
            if middle
                .clamp(tile.corner, tile.corner + populace_core::TILE)
                .distance(middle)
                > reach
            {
                continue;
            }
            for index in overlapping(
                &tile.masks,
                mask(tile.corner, middle - reach, middle + reach),
            ) {
                let polygon = &tile.polygons[index];
                let id = PolygonId::new(number, index);
                let near = nearest_in_ring(tile.sides(polygon), middle);
                if near.distance(middle) <= reach
                    && obstacle.floors().contains(&tile.height(polygon, near))
                {
                    let outline =
                        obstacle.ring(radii.get(usize::from(polygon.size)).copied().unwrap_or(0.0));
                    let pieces = cut
                        .entry(index)
                        .or_insert_with(|| vec![(tile.edges(polygon).to_vec(), 1.0)]);
                    *pieces = pieces
                        .drain(..)
                        .flat_map(|piece| split(piece, &outline, obstacle.factor(), id))
                        .collect();
                }
            }
        }
        for (index, pieces) in cut {
            let model = tile.polygons[index];
            let first = tile.polygons.len();
            // With no ids left, the polygon is lost whole, which errs on the safe side.
            if first + pieces.len() < PolygonId::PER_TILE {
                for (mut ring, factor) in pieces {
                    ring.iter_mut()
                        .for_each(|edge| edge.start.y = tile.height(&model, flat(edge.start)));
                    tile.push(Polygon { factor, ..model }, &ring);
                }
            }
            tile.polygons[index].pieces = [first as u16, tile.polygons.len() as u16];
        }
    }

    /// Calls `visit` with each piece that lies along `portal`, which leads from `from` into a polygon that is cut.
    #[inline(never)]
    pub(super) fn pieces_along<'a>(
        &'a self,
        from: PolygonId,
        portal: Portal,
        visit: &mut dyn FnMut(Option<&'a Polygon>, Portal),
    ) {
        let Some((tile, whole)) = self.get(portal.into) else {
            return;
        };
        let [a, b] = portal.ends;
        let length = flat(portal.ends[1] - portal.ends[0]).length();
        for index in usize::from(whole.pieces[0])..whole.pieces[1].into() {
            let piece = &tile.polygons[index];
            let into = PolygonId::new(portal.into.tile(), index);
            for (edge, next) in sides(tile.edges(piece))
                .filter(|(edge, _)| edge.across != PolygonId::NONE && into != from)
            {
                if let Some(stretch) = shared(flat(a), flat(b), flat(edge.start), flat(next.start))
                {
                    visit(
                        Some(piece),
                        Portal {
                            into,
                            ends: stretch.map(|metres| a.lerp(b, metres / length)),
                        },
                    );
                }
            }
        }
    }

    /// The polygon or the piece of it that has `point`, unless an obstacle is there.
    pub(super) fn piece_at(&self, id: PolygonId, point: Vec3) -> Option<PolygonId> {
        let (tile, whole) = self.get(id)?;
        let has = |&index: &usize| {
            nearest_in_ring(tile.sides(&tile.polygons[index]), flat(point)).distance(flat(point))
                < 0.02
        };
        let piece = || (usize::from(whole.pieces[0])..whole.pieces[1].into()).find(has);
        if whole.is_cut() {
            piece().map(|index| PolygonId::new(id.tile(), index))
        } else {
            Some(id)
        }
    }
}

impl Tile {
    /// Undoes every cut.
    pub fn restore(&mut self) {
        if let Some(first) = self.polygons.get(self.whole) {
            self.edges.truncate(first.first_edge as usize);
        }
        self.polygons.truncate(self.whole);
        self.masks.truncate(self.whole);
        self.polygons
            .iter_mut()
            .for_each(|polygon| polygon.pieces = [0; 2]);
    }
}
