//! Following a straight line over the navmesh, and finding the walls nearby.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3};
use populace_core::{flat, nearest_on_segment, sides};

use super::tile::Edge;
use super::{Navmesh, Passage, PolygonId, Portal, Spot};

/// How a line ended.
#[derive(Clone, Copy, Debug)]
pub struct Trace {
    /// As far as it got.
    pub end: Spot,
    /// Whether that is all the way.
    pub is_clear: bool,
}

/// The first of `edges` at whose start `off` is not above zero and at whose end it is, with the edge after that. Which one that is
/// cannot be predicted, so the search has no branch.
#[inline(always)]
fn first_crossing(edges: &[Edge], off: impl Fn(Vec3) -> f32) -> Option<(&Edge, &Edge)> {
    let mut found = usize::MAX;
    let mut ends_above = off(edges.first()?.start) > 0.0;
    for (nth, edge) in edges.iter().enumerate().rev() {
        let starts_above = off(edge.start) > 0.0;
        found = select_unpredictable(ends_above & !starts_above, nth, found);
        ends_above = starts_above;
    }
    Some((edges.get(found)?, edges.get(found + 1).unwrap_or(&edges[0])))
}

impl Navmesh {
    /// Walks straight from `from` toward `to`, until it is there or meets a wall.
    pub fn trace(&self, passage: &Passage<'_>, from: Spot, to: Vec2) -> Trace {
        self.trace_portals(passage, from, to, |_| {})
    }

    /// The same, and calls `visit` with each portal that it passes.
    #[inline(always)]
    pub(crate) fn trace_portals(
        &self,
        passage: &Passage<'_>,
        from: Spot,
        to: Vec2,
        mut visit: impl FnMut(Portal),
    ) -> Trace {
        let start = flat(from.point);
        let mut id = from.polygon;
        let along = to - start;
        let mut reached = start;
        // A line cannot come back to a convex polygon, so only rounding could make this many steps.
        for _ in 0..100_000 {
            let Some((tile, polygon)) = self.get(id) else {
                break;
            };
            let exit_at = |shift: f32| {
                let off = |point: Vec3| along.perp_dot(flat(point) - start) + shift;
                first_crossing(tile.edges(polygon), off).map(|edge| (edge, shift))
            };
            // A line that runs along an edge is taken to lie a hair inside.
            let (exit, shift) = exit_at(0.0)
                .or_else(|| {
                    [2e-3, -2e-3]
                        .into_iter()
                        .find_map(|hair| exit_at(hair * along.length()))
                })
                .unzip();
            let off = |point: Vec3| along.perp_dot(flat(point) - start) + shift.unwrap_or(0.0);
            let is_inside = |a: Vec2, b: Vec2| (b - a).perp_dot(to - a) >= -1e-3 * a.distance(b);
            let has_end = match exit {
                Some((a, b)) => is_inside(flat(a.start), flat(b.start)),
                None => tile.sides(polygon).all(|(a, b)| is_inside(a, b)),
            };
            if has_end {
                return Trace {
                    end: self.spot(id, to),
                    is_clear: true,
                };
            }
            let Some((a, b)) = exit else { break };
            let point = a
                .start
                .lerp(b.start, off(a.start) / (off(a.start) - off(b.start)));
            reached = flat(point);
            let portal = Portal {
                into: a.across,
                ends: [a.start, b.start],
            };
            let mut next = self.get(a.across).map(|(_, other)| (other, portal));
            if next.take_if(|(other, _)| other.is_cut()).is_some() {
                self.pieces_along(id, portal, &mut |piece, portal| {
                    if off(portal.ends[0]) <= 0.0 && off(portal.ends[1]) > 0.0 {
                        next = piece.map(|piece| (piece, portal));
                    }
                });
            }
            let Some((_, next)) = next.filter(|(other, _)| passage.may_step(polygon, other)) else {
                break;
            };
            visit(next);
            id = next.into;
        }
        Trace {
            end: self.spot(id, reached),
            is_clear: false,
        }
    }

    /// Calls `visit` with the nearest point of each wall within `reach` of `from`, and the unit vector into that wall.
    /// It looks at a few polygons at most.
    #[inline]
    pub(crate) fn walls(
        &self,
        passage: &Passage<'_>,
        from: Spot,
        reach: f32,
        mut visit: impl FnMut(Vec2, Vec2),
    ) {
        // A hazard that it is in is no wall, from any side.
        let own_hazards = self
            .get(from.polygon)
            .map_or(0, |(_, polygon)| polygon.hazards());
        let passage = &Passage {
            shuns: passage.shuns & !own_hazards,
            ..*passage
        };
        let place = flat(from.point);
        let mut found = [from.polygon; 8];
        let mut count = 1;
        for done in 0..found.len() {
            let Some((tile, polygon)) = found[..count].get(done).and_then(|&id| self.get(id))
            else {
                return;
            };
            let mut is_open = false;
            for (edge, next) in sides(tile.edges(polygon)) {
                let a = flat(edge.start);
                let b = flat(next.start);
                let off = (b - a).perp_dot(place - a);
                if off * off > reach * reach * a.distance_squared(b) || off < -0.02 {
                    continue;
                }
                let near = nearest_on_segment(a, b, place);
                match self.get(edge.across) {
                    _ if near.distance_squared(place) > reach * reach => {}
                    Some((_, other)) if passage.may_step(polygon, other) => is_open = true,
                    // The mesh goes on there, though it is not in memory.
                    None if edge.across != PolygonId::NONE => {}
                    _ => visit(near, -(b - a).perp().normalize_or_zero()),
                }
            }
            if is_open {
                self.neighbours(found[done], |other, portal| {
                    let [a, b] = portal.ends.map(flat);
                    let near = nearest_on_segment(a, b, place);
                    let Some(other) = other.filter(|_| near.distance(place) < reach) else {
                        return;
                    };
                    if passage.balks(polygon, other) {
                        visit(near, -(b - a).perp().normalize_or_zero());
                    } else if count < found.len()
                        && passage.may_enter(other)
                        && !found[..count].contains(&portal.into)
                    {
                        found[count] = portal.into;
                        count += 1;
                    }
                });
            }
        }
    }
}
