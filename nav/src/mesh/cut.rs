//! Cutting obstacles out of the navmesh while the game runs.
//!
//! A polygon that is cut keeps its id, and lists the convex pieces that stand for it. Edges go on naming the whole
//! polygon, and whoever crosses one looks for the piece that lies along it. So no neighbour changes, in any tile.
//!
//! A change cuts again only the polygons that it touches. The pieces of a tile stay in the order of their polygons, so their ids
//! depend on the obstacles alone, and a load gives the same ids.

use std::ops::Range;

use glam::{Vec2, Vec3};
use populace_core::{flat, nearest_in_ring, sides, tiles_over};

use super::clip::{Clipper, bounds, may_touch};
use super::obstacle::Footprint;
use super::spare::Spares;
use super::tile::{mask, overlapping};
use super::weave::{NEAR, shared};
use super::{Navmesh, Obstacle, ObstacleKey, Polygon, PolygonId, Portal, Tile};

/// Pieces lie along all of a portal if less than this many metres of it are left.
const COVERED: f32 = 1e-3;

/// How cutting one polygon again has changed the ids of its tile.
#[derive(Clone, Debug)]
pub struct Recut {
    polygon: PolygonId,
    /// The pieces that it had, and how many it has now.
    old_pieces: Range<usize>,
    new_count: usize,
}

impl Recut {
    /// What `id` has become, unless that is gone or has another shape.
    #[inline]
    pub(crate) fn renumber(&self, id: PolygonId) -> Option<PolygonId> {
        if id.tile() != self.polygon.tile() {
            Some(id)
        } else if id.index() >= self.old_pieces.end {
            let index = id.index() + self.new_count - self.old_pieces.len();
            Some(PolygonId::new(id.tile(), index))
        } else {
            (id != self.polygon && id.index() < self.old_pieces.start).then_some(id)
        }
    }
}

/// Scratch memory for cutting.
#[derive(Clone)]
pub(super) struct Cutter {
    clipper: Clipper,
    touched: Vec<PolygonId>,
    obstacles: Vec<(ObstacleKey, Obstacle)>,
    recuts: Vec<Recut>,
    pub(super) spares: Spares,
}

impl Cutter {
    pub(super) fn new(tiles: usize) -> Self {
        Self {
            spares: Spares::new(tiles),
            clipper: Clipper::new(),
            touched: Vec::with_capacity(1024),
            obstacles: Vec::with_capacity(1024),
            recuts: Vec::with_capacity(1024),
        }
    }
}

impl Navmesh {
    /// Puts `obstacle` in the place of the one with this `key`. Whoever holds ids must follow the recuts that this returns, in order.
    /// It allocates only past the room of the spare lists.
    pub fn set_obstacle(&mut self, key: ObstacleKey, obstacle: Option<Obstacle>) -> &[Recut] {
        let before = self.obstacles.replace(key, obstacle);
        self.cutter.touched.clear();
        if before != obstacle {
            [before, obstacle]
                .iter()
                .flatten()
                .for_each(|changed| self.list_touched(changed));
        }
        self.cut_touched()
    }

    /// Cuts the obstacles out of a tile that nothing cuts yet.
    pub(super) fn cut_tile(&mut self, number: usize) {
        self.cutter.touched.clear();
        if !self.obstacles.is_empty() {
            let ids = (0..self.tiles[number].whole).map(|index| PolygonId::new(number, index));
            self.cutter.touched.extend(ids);
        }
        self.cut_touched();
    }

    fn cut_touched(&mut self) -> &[Recut] {
        self.cutter.touched.sort_unstable();
        self.cutter.touched.dedup();
        self.cutter.recuts.clear();
        for place in 0..self.cutter.touched.len() {
            self.cut_polygon(self.cutter.touched[place]);
        }
        &self.cutter.recuts
    }

    /// The tile whose heights cuts go by. Those of an outline do not change as tiles are streamed.
    fn steady_tile(&self, number: usize) -> &Tile {
        self.outlines.get(number).unwrap_or(&self.tiles[number])
    }

    /// The footprint of `obstacle` on the polygon `id`, if it bears on that.
    fn footprint_on(&self, id: PolygonId, obstacle: &Obstacle) -> Option<Footprint> {
        let tile = self.steady_tile(id.tile());
        let polygon = &tile.polygons[id.index()];
        let radius = self.atlas.radii().get(usize::from(polygon.size));
        let footprint = obstacle.footprint(radius.copied().unwrap_or(0.0));
        let is_on_floor = || {
            let near = nearest_in_ring(tile.sides(polygon), obstacle.extent(0.0).0);
            obstacle.floors().contains(&tile.height(polygon, near))
        };
        (may_touch(tile.edges(polygon), footprint.corners()) && is_on_floor()).then_some(footprint)
    }

    fn list_touched(&mut self, obstacle: &Obstacle) {
        let (middle, reach) = self.obstacles.extent(obstacle);
        let [low, high] = self.atlas.bounds();
        let low = (middle - reach).max(low);
        let high = (middle + reach).min(high);
        let mut touched = std::mem::take(&mut self.cutter.touched);
        for number in tiles_over(low, high).filter_map(|cell| self.atlas.find(cell)) {
            let tile = &self.tiles[number];
            let near = overlapping(&tile.masks[..tile.whole], mask(tile.corner, low, high));
            let ids = near.map(|index| PolygonId::new(number, index));
            touched.extend(ids.filter(|&id| self.footprint_on(id, obstacle).is_some()));
        }
        self.cutter.touched = touched;
    }

    /// Cuts the polygon `id` by all obstacles that bear on it.
    fn cut_polygon(&mut self, id: PolygonId) {
        let tile = &self.tiles[id.tile()];
        let ring = tile.edges(&tile.polygons[id.index()]);
        let [low, high] = bounds(ring.iter().map(|edge| flat(edge.start)));
        let near = &mut self.cutter.obstacles;
        near.clear();
        self.obstacles
            .for_each_near(low, high, |key, obstacle| near.push((key, *obstacle)));
        near.sort_unstable_by_key(|&(key, _)| key);
        self.cutter.clipper.begin(id, ring);
        let mut is_cut = false;
        for place in 0..self.cutter.obstacles.len() {
            let (_, obstacle) = self.cutter.obstacles[place];
            if let Some(footprint) = self.footprint_on(id, &obstacle) {
                let clipper = &mut self.cutter.clipper;
                clipper.clip(footprint.corners(), obstacle.factor(), obstacle.hazards());
                is_cut = true;
            }
        }
        if !is_cut {
            self.cutter.clipper.pieces.clear();
        }
        let steady = self
            .outlines
            .get(id.tile())
            .unwrap_or(&self.tiles[id.tile()]);
        let Clipper { edges, pieces, .. } = &mut self.cutter.clipper;
        for piece in &*pieces {
            for edge in &mut edges[piece.ring.clone()] {
                edge.start.y = steady.height(&steady.polygons[id.index()], flat(edge.start));
            }
        }
        let tile = &mut self.tiles[id.tile()];
        if is_cut || tile.polygons[id.index()].is_cut() {
            self.cutter.spares.lend(id.tile(), tile);
            let recut = tile.replace_pieces(id, &self.cutter.clipper, is_cut);
            self.cutter.spares.take_back(id.tile(), tile);
            self.cutter.recuts.push(recut);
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
        let [start, end] = portal.ends.map(flat);
        let length = start.distance(end);
        let along = (end - start) / length;
        let is_on_line = |point: Vec2| along.perp_dot(point - start).abs();
        let pieces = whole.pieces();
        let near = mask(tile.corner, start.min(end) - NEAR, start.max(end) + NEAR);
        let is_sibling = from.tile() == portal.into.tile() && pieces.contains(&from.index());
        let mut left = length;
        for index in overlapping(&tile.masks[pieces.clone()], near).map(|nth| pieces.start + nth) {
            if left < COVERED {
                return;
            }
            let piece = &tile.polygons[index];
            let into = PolygonId::new(portal.into.tile(), index);
            for (edge, next) in sides(tile.edges(piece)) {
                if (edge.across == portal.into) != is_sibling {
                    continue;
                }
                let [c, d] = [edge.start, next.start].map(flat);
                // This spares most edges the exact test. One that is far longer than the portal may end farther from its line.
                let may_share = is_on_line(c).min(is_on_line(d)) < 1.0 && along.dot(d - c) < 0.0;
                if may_share
                    && edge.across != PolygonId::NONE
                    && into != from
                    && let Some(stretch) = shared(start, end, c, d)
                {
                    left -= (stretch[1] - stretch[0]).abs();
                    let ends = stretch.map(|metres| a.lerp(b, metres / length));
                    visit(Some(piece), Portal { into, ends });
                }
            }
        }
    }

    /// The polygon or the piece of it that has `point`, unless an obstacle is there.
    pub(super) fn piece_at(&self, id: PolygonId, point: Vec3) -> Option<PolygonId> {
        let (tile, whole) = self.get(id)?;
        if !whole.is_cut() {
            return Some(id);
        }
        let place = flat(point);
        let has = |&index: &usize| {
            nearest_in_ring(tile.sides(&tile.polygons[index]), place).distance(place) < 0.02
        };
        whole
            .pieces()
            .find(has)
            .map(|index| PolygonId::new(id.tile(), index))
    }
}

impl Tile {
    /// Gives the polygon `id` the pieces of `clipper`, in place of those that it has. Unless it `is_cut`, there are none.
    fn replace_pieces(&mut self, id: PolygonId, clipper: &Clipper, is_cut: bool) -> Recut {
        let model = self.polygons[id.index()];
        let later = id.index() + 1..self.whole;
        let old_pieces = if model.is_cut() {
            model.pieces()
        } else {
            let next = self.polygons[later.clone()]
                .iter()
                .find(|other| other.is_cut());
            let place = next.map_or(self.polygons.len(), |next| next.pieces().start);
            place..place
        };
        // With no ids left, the polygon is lost whole, which errs on the safe side.
        let room = PolygonId::PER_TILE - 1 - (self.polygons.len() - old_pieces.len());
        let pieces = if clipper.pieces.len() <= room {
            &clipper.pieces[..]
        } else {
            &[]
        };

        let first_edge = |index: usize| {
            self.polygons
                .get(index)
                .map_or(self.edges.len(), |piece| piece.first_edge as usize)
        };
        let old_edges = first_edge(old_pieces.start)..first_edge(old_pieces.end);
        let edge_count: usize = pieces.iter().map(|piece| piece.ring.len()).sum();
        let filler = self.edges[model.first_edge as usize];
        self.edges
            .splice(old_edges.clone(), std::iter::repeat_n(filler, edge_count));
        self.polygons
            .splice(old_pieces.clone(), std::iter::repeat_n(model, pieces.len()));
        self.masks
            .splice(old_pieces.clone(), std::iter::repeat_n(0, pieces.len()));
        let mut next_edge = old_edges.start;
        for (index, piece) in (old_pieces.start..).zip(pieces) {
            let ring = &clipper.edges[piece.ring.clone()];
            self.edges[next_edge..][..ring.len()].copy_from_slice(ring);
            self.masks[index] = self.mask_of(ring);
            self.polygons[index] = Polygon {
                first_edge: next_edge as u32,
                edge_count: ring.len() as u16,
                factor: piece.factor,
                pieces: [0, piece.hazards],
                ..model
            };
            next_edge += ring.len();
        }

        let end = old_pieces.start + pieces.len();
        for piece in &mut self.polygons[end..] {
            piece.first_edge = (piece.first_edge as usize + edge_count - old_edges.len()) as u32;
        }
        for other in self.polygons[later]
            .iter_mut()
            .filter(|other| other.is_cut())
        {
            other.pieces = other
                .pieces
                .map(|index| (usize::from(index) + end - old_pieces.end) as u16);
        }
        self.polygons[id.index()].pieces = if is_cut {
            [old_pieces.start as u16, end as u16]
        } else {
            [0; 2]
        };
        Recut {
            polygon: id,
            old_pieces,
            new_count: pieces.len(),
        }
    }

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
