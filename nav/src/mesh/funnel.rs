//! Straightening a path through a row of polygons, by the funnel algorithm of Lee and Preparata (1984).

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::flat;

use super::PolygonId;

/// The stretch of edge by which a polygon is entered.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Portal {
    /// That polygon.
    pub into: PolygonId,
    /// The end to the negative side of one who passes, by `perp_dot`, and then the end to the positive side.
    pub ends: [Vec3; 2],
}

/// A point at which a straightened path turns, or its end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Corner {
    /// Where.
    pub point: Vec3,
    /// -1 or 1 for the side of the path that the wall is on, or 0 at the end.
    pub side: f32,
    /// How many metres wide the portal is that it is an end of.
    pub room: f32,
    /// How many portals the path has passed, once it is beyond this corner.
    pub passed: usize,
}

/// The corners of the shortest line from `from` through `portals` to `to`, the last being `to`.
#[inline]
pub fn pull(from: Vec3, portals: &[Portal], to: Vec3) -> impl Iterator<Item = Corner> + '_ {
    let count = portals.len();
    let mut rest = Some((flat(from), portals));
    std::iter::from_fn(move || {
        let (apex, portals) = rest.take()?;
        let Some((side, place)) = turn(apex, portals, flat(to)) else {
            return Some(Corner {
                point: to,
                passed: count,
                ..Corner::default()
            });
        };
        let ends = portals[place].ends;
        rest = Some((flat(ends[side]), &portals[place + 1..]));
        Some(Corner {
            point: ends[side],
            side: side as f32 * 2.0 - 1.0,
            room: flat(ends[1] - ends[0]).length(),
            passed: count - portals.len() + place + 1,
        })
    })
}

/// The side and the place of the portal at whose end the line from `apex` first turns, if it does.
#[inline]
fn turn(apex: Vec2, portals: &[Portal], to: Vec2) -> Option<(usize, usize)> {
    // A portal that the apex lies on, or that it has all but passed, narrows nothing.
    let is_behind = |portal: &&Portal| {
        let [a, b] = portal.ends.map(flat);
        populace_core::nearest_on_segment(a, b, apex).distance_squared(apex) < 1e-5
    };
    let first = portals.iter().take_while(is_behind).count();
    let mut sides = portals.get(first)?.ends.map(|end| flat(end) - apex);
    let mut places = [first; 2];
    let later = portals[first + 1..]
        .iter()
        .map(|portal| portal.ends.map(flat))
        .chain([[to; 2]]);
    for (place, ends) in (first + 1..).zip(later) {
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let end = ends[side] - apex;
            if sides[side].perp_dot(end) * sign >= 0.0 {
                if end.perp_dot(sides[1 - side]) * sign < 0.0 {
                    return Some((1 - side, places[1 - side]));
                }
                sides[side] = end;
                places[side] = place;
            }
        }
    }
    None
}
