//! Clipping the convex pieces of one polygon by the footprints of obstacles. All rings lie in one list of edges, which is used again for
//! the next polygon.

use std::ops::Range;

use glam::Vec2;
use populace_core::{flat, sides};

use super::PolygonId;
use super::tile::Edge;
use super::weave::{NEAR, shared};

/// A corner this many metres from a cut is on it.
const SLACK: f32 = 0.004;

/// A convex part of a polygon.
#[derive(Clone)]
pub(super) struct Piece {
    /// Its place among the clipper's edges.
    pub(super) ring: Range<usize>,
    pub(super) factor: f32,
    pub(super) hazards: u16,
    /// Opposite corners of a rectangle that holds it.
    bounds: [Vec2; 2],
}

/// The pieces of one polygon.
#[derive(Clone)]
pub(super) struct Clipper {
    pub(super) edges: Vec<Edge>,
    pub(super) pieces: Vec<Piece>,
    next_pieces: Vec<Piece>,
    /// The polygon. A new edge between two pieces leads to that.
    whole: PolygonId,
}

pub(super) fn bounds(corners: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    corners.fold([Vec2::MAX, Vec2::MIN], |[low, high], corner| {
        [low.min(corner), high.max(corner)]
    })
}

/// Whether `footprint` may overlap or touch a convex `ring`.
pub(super) fn may_touch(ring: &[Edge], footprint: &[Vec2]) -> bool {
    let corners = || ring.iter().map(|edge| flat(edge.start));
    let is_clear = |a: Vec2, b: Vec2, others: &mut dyn Iterator<Item = Vec2>| {
        let gap = -2.0 * NEAR * a.distance(b);
        others.fold(true, |all, corner| {
            all & ((b - a).perp_dot(corner - a) < gap)
        })
    };
    !sides(footprint).any(|(&a, &b)| is_clear(a, b, &mut corners()))
        && !sides(ring)
            .any(|(a, b)| is_clear(flat(a.start), flat(b.start), &mut footprint.iter().copied()))
}

impl Clipper {
    pub(super) fn new() -> Self {
        Self {
            edges: Vec::with_capacity(4096),
            pieces: Vec::with_capacity(256),
            next_pieces: Vec::with_capacity(256),
            whole: PolygonId::NONE,
        }
    }

    /// Starts on the polygon `whole`, which has this `ring`.
    pub(super) fn begin(&mut self, whole: PolygonId, ring: &[Edge]) {
        self.whole = whole;
        self.edges.clear();
        self.edges.extend_from_slice(ring);
        self.pieces.clear();
        self.pieces.push(self.piece(0..ring.len(), 1.0, 0));
    }

    fn piece(&self, ring: Range<usize>, factor: f32, hazards: u16) -> Piece {
        Piece {
            bounds: bounds(self.edges[ring.clone()].iter().map(|edge| flat(edge.start))),
            ring,
            factor,
            hazards,
        }
    }

    /// Lays an obstacle with this `footprint`, `factor` and `hazards` over the pieces.
    pub(super) fn clip(&mut self, footprint: &[Vec2], factor: f32, hazards: u16) {
        let [low, high] = bounds(footprint.iter().copied());
        self.next_pieces.clear();
        for place in 0..self.pieces.len() {
            let piece = self.pieces[place].clone();
            let is_near = piece.bounds[0].cmple(high + 2.0 * NEAR).all()
                && piece.bounds[1].cmpge(low - 2.0 * NEAR).all();
            let is_alike = factor == 1.0 && piece.hazards & hazards == hazards;
            if is_near && !is_alike && may_touch(&self.edges[piece.ring.clone()], footprint) {
                self.split(piece, footprint, factor, hazards);
            } else {
                self.next_pieces.push(piece);
            }
        }
        std::mem::swap(&mut self.pieces, &mut self.next_pieces);
    }

    /// Adds to the next pieces what is left of one.
    fn split(&mut self, piece: Piece, footprint: &[Vec2], factor: f32, hazards: u16) {
        let first = self.next_pieces.len();
        let mut inside = piece.ring.clone();
        for (&a, &b) in sides(footprint) {
            let outside = self.half(inside.clone(), b, a);
            if outside.len() > 2 {
                let outside = self.piece(outside, piece.factor, piece.hazards);
                self.next_pieces.push(outside);
                inside = self.half(inside, a, b);
            }
        }
        if inside.len() < 3 {
            self.next_pieces.truncate(first);
            self.next_pieces.push(piece);
        } else if factor < f32::INFINITY {
            let factor = (piece.factor * factor).min(1e9);
            let inside = self.piece(inside, factor, piece.hazards | hazards);
            self.next_pieces.push(inside);
        }
        if factor == f32::INFINITY {
            for place in first..self.next_pieces.len() {
                self.next_pieces[place].ring =
                    self.wall_off(self.next_pieces[place].ring.clone(), footprint);
            }
        }
    }

    /// The edge at `place` in `ring`, and the next.
    fn side(&self, ring: &Range<usize>, place: usize) -> [Edge; 2] {
        let next = if place + 1 == ring.end {
            ring.start
        } else {
            place + 1
        };
        [self.edges[place], self.edges[next]]
    }

    /// The part of `ring` to the positive side of the line from `a` to `b`.
    fn half(&mut self, ring: Range<usize>, a: Vec2, b: Vec2) -> Range<usize> {
        let along = (b - a).normalize_or_zero();
        let offset = |edge: &Edge| {
            let off = along.perp_dot(flat(edge.start) - a);
            if off.abs() > SLACK { off } else { 0.0 }
        };
        let first = self.edges.len();
        if !self.edges[ring.clone()]
            .iter()
            .any(|edge| offset(edge) > 0.0)
        {
            return first..first;
        }
        for place in ring.clone() {
            let [edge, next] = self.side(&ring, place);
            let here = offset(&edge);
            let there = offset(&next);
            if here >= 0.0 {
                let follows_cut = here == 0.0 && there < 0.0;
                let across = if follows_cut { self.whole } else { edge.across };
                self.edges.push(Edge { across, ..edge });
            }
            if here * there < 0.0 {
                self.edges.push(Edge {
                    start: edge.start.lerp(next.start, here / (here - there)),
                    across: if here > 0.0 { self.whole } else { edge.across },
                });
            }
        }
        first..self.edges.len()
    }

    /// `ring`, with walls for the stretches that run along `footprint`.
    fn wall_off(&mut self, ring: Range<usize>, footprint: &[Vec2]) -> Range<usize> {
        let first = self.edges.len();
        for place in ring.clone() {
            let [edge, next] = self.side(&ring, place);
            let [start, end] = [edge.start, next.start].map(flat);
            let Some([from, to]) = sides(footprint).find_map(|(&a, &b)| shared(start, end, a, b))
            else {
                self.edges.push(edge);
                continue;
            };
            let length = start.distance(end);
            let at = |metres: f32, across| Edge {
                start: edge.start.lerp(next.start, metres / length),
                across,
            };
            if from > SLACK {
                self.edges.extend([edge, at(from, PolygonId::NONE)]);
            } else {
                self.edges.push(at(0.0, PolygonId::NONE));
            }
            if to < length - SLACK {
                self.edges.push(at(to, edge.across));
            }
        }
        first..self.edges.len()
    }
}
