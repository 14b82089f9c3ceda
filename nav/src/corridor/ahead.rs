//! The corners of a corridor's way, which a body keeps until it is near the first.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{TILE, flat};

use super::{Corridor, LENGTH};
use crate::mesh::{Navmesh, Passage, Portal, pull};

/// A body aims this many metres wide of a corner, where there is room.
const WALL_MARGIN: f32 = 0.4;
/// The same for the end of a narrow portal on the border of a tile. That is most likely a sliver of open ground.
const BORDER_MARGIN: f32 = 0.1;
/// Two streams of bodies keep apart in a place that is narrower than this many metres.
const NARROW: f32 = 3.0;
/// The width of a gap is measured this many metres beyond its portal.
const BEYOND: f32 = 0.01;
/// Corners hold while the body is at least `NEAR_CORNER` metres short of the first, and within `ASIDE` of its line to that.
const NEAR_CORNER: f32 = 1.0;
const ASIDE: f32 = 0.3;

/// The way ahead.
#[derive(Clone, Copy, Default)]
pub struct Ahead {
    /// Its next points.
    pub corners: [Vec3; 4],
    /// How many of those there are.
    pub count: usize,
    /// Metres to its end. It is an underestimate if there are more corners.
    pub length: f32,
    /// The left and the right end of the first narrow place on it. Only [`KnownCorners::ahead`] gives that.
    pub narrow: Option<[Vec3; 2]>,
}

/// The way ahead as a body last worked it out. All zeros is none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct KnownCorners {
    /// Where the body stood then.
    origin: Vec3,
    corners: [Vec3; 4],
    /// Metres from the first to the end.
    rest: f32,
    narrow: [Vec3; 2],
    /// The corridor's revision then.
    revision: u8,
    count: u8,
    has_narrow: u8,
    keeps_right: u8,
}

impl KnownCorners {
    /// The second corner of `corridor`, if the first may be one only because a border of tiles splits the ground there.
    #[inline]
    pub fn beyond_false_corner(&self, corridor: &Corridor) -> Option<Vec3> {
        let is_current = self.count > 1 && self.revision == corridor.revision;
        (is_current && from_border(self.corners[0]) < 1.1 * WALL_MARGIN).then_some(self.corners[1])
    }

    /// The [way ahead](Corridor::ahead) of `corridor`. It is worked out anew only where these corners may no longer hold.
    #[inline]
    pub fn ahead(
        &mut self,
        mesh: &Navmesh,
        passage: &Passage<'_>,
        corridor: &Corridor,
        keeps_right: bool,
    ) -> Ahead {
        let here = corridor.at.point;
        let line = flat(self.corners[0] - self.origin);
        let left = flat(self.corners[0] - here);
        let aside = line.perp_dot(left);
        let holds = self.count > 0
            && self.revision == corridor.revision
            && (self.keeps_right == u8::from(keeps_right) || self.has_narrow == 0)
            && corridor.is_in_line == 0
            && line.dot(left) > 0.0
            && left.length_squared() > NEAR_CORNER * NEAR_CORNER
            && aside * aside < ASIDE * ASIDE * line.length_squared();
        if holds {
            return Ahead {
                corners: self.corners,
                count: usize::from(self.count).min(self.corners.len()),
                length: left.length() + self.rest,
                narrow: (self.has_narrow == 1).then_some(self.narrow),
            };
        }
        let mut way = corridor.portals_ahead().iter().zip(0..);
        let (narrow, first_narrow) = way
            .find_map(|(portal, nth)| Some((narrow_place(mesh, passage, portal)?, nth)))
            .unzip();
        let mut ahead = corridor.ahead(if keeps_right { first_narrow } else { None });
        ahead.narrow = narrow;
        *self = Self {
            origin: here,
            corners: ahead.corners,
            rest: ahead.length - flat(ahead.corners[0] - here).length(),
            narrow: ahead.narrow.unwrap_or_default(),
            revision: corridor.revision,
            count: ahead.count as u8,
            has_narrow: ahead.narrow.is_some().into(),
            keeps_right: keeps_right.into(),
        };
        ahead
    }
}

/// Metres from `point` to the nearest border of a tile.
#[inline]
fn from_border(point: Vec3) -> f32 {
    let from_line = |axis: f32| (axis.abs() - (axis.abs() / TILE + 0.5) as i32 as f32 * TILE).abs();
    from_line(point.x).min(from_line(point.z))
}

#[inline]
fn is_on_border(point: Vec3) -> bool {
    from_border(point) == 0.0
}

/// The ends of the gap that `portal` lies in, if that is narrow. The border of a tile can split a gap, and a portal then spans only a part.
#[inline]
fn narrow_place(mesh: &Navmesh, passage: &Passage<'_>, portal: &Portal) -> Option<[Vec3; 2]> {
    let is_narrow = |[a, b]: &[Vec3; 2]| flat(*b - *a).length_squared() < NARROW * NARROW;
    if !is_narrow(&portal.ends) {
        return None;
    }
    let [a, b] = portal.ends.map(flat);
    let widen = |end: Vec3, side: f32| {
        if !is_on_border(end) {
            return end;
        }
        let across = (b - a).normalize_or_zero();
        let beyond = -across.perp() * BEYOND;
        let from = mesh.spot(portal.into, a.midpoint(b) + beyond);
        let wall = mesh.trace(passage, from, flat(from.point) + across * (side * NARROW));
        let metres = (flat(wall.end.point) - flat(end)).dot(across * side);
        let place = flat(end) + across * (side * metres.max(0.0));
        Vec3::new(place.x, end.y, place.y)
    };
    let ends = [widen(portal.ends[0], -1.0), widen(portal.ends[1], 1.0)];
    is_narrow(&ends).then_some(ends)
}

impl Corridor {
    /// The way ahead, kept wide of the walls. It must have one. From the portal `shared_from` on, it leaves the left
    /// half of each narrow one to those who come the other way.
    #[inline]
    pub fn ahead(&self, shared_from: Option<usize>) -> Ahead {
        /// Most ways have no more portals than this, and are quicker to copy.
        const SHORT: usize = 8;
        let way = self.portals_ahead();
        if way.len() <= SHORT {
            self.ahead_through(way, &mut [Portal::zeroed(); SHORT], shared_from)
        } else {
            self.ahead_through(way, &mut [Portal::zeroed(); LENGTH], shared_from)
        }
    }

    /// The portals that the body has yet to steer through.
    #[inline]
    fn portals_ahead(&self) -> &[Portal] {
        let next = if self.is_in_line == 1 {
            self.len
        } else {
            self.next
        };
        &self.portals[next.into()..self.len.into()]
    }

    /// The way ahead through the portals of `way`, which it narrows in `scratch`.
    fn ahead_through(
        &self,
        way: &[Portal],
        scratch: &mut [Portal],
        shared_from: Option<usize>,
    ) -> Ahead {
        let mut ahead = Ahead::default();
        let mut last = self.at.point;
        let portals = &mut scratch[..way.len()];
        portals.copy_from_slice(way);
        for (nth, Portal { ends: [a, b], .. }) in portals.iter_mut().enumerate() {
            let width = flat(*b - *a).length().max(1e-6);
            let margin = (WALL_MARGIN / width).min(0.4);
            let least = if width < NARROW {
                (BORDER_MARGIN / width).min(margin)
            } else {
                margin
            };
            let margins = [*a, *b].map(|end| if is_on_border(end) { least } else { margin });
            let is_shared = shared_from.is_some_and(|first| nth >= first) && width < NARROW;
            let shares = if is_shared {
                [0.8, (1.0 - margin).max(0.85)]
            } else if nth == 0 {
                // A body that is already nearer to the wall does not go back to keep its margin.
                let along = flat(*b - *a) / (width * width);
                let offset = flat(self.at.point - *a);
                let own = along.dot(offset);
                let slack = along.perp_dot(offset).abs();
                [
                    (own + slack).clamp(0.0, margins[0]),
                    (own - slack).clamp(1.0 - margins[1], 1.0),
                ]
            } else {
                [margins[0], 1.0 - margins[1]]
            };
            [*a, *b] = shares.map(|share| a.lerp(*b, share));
        }
        let end = match portals.last() {
            Some(last) if self.is_whole == 0 => last.ends[0].midpoint(last.ends[1]),
            _ => self.end,
        };
        for corner in pull(self.at.point, portals, end) {
            let metres = flat(corner.point - last).length();
            if metres > 0.15 || corner.side == 0.0 {
                ahead.corners[ahead.count] = corner.point;
                ahead.length += metres;
                last = corner.point;
                ahead.count += 1;
                if ahead.count == ahead.corners.len() {
                    break;
                }
            }
        }
        ahead.length += flat(self.end - last).length();
        ahead
    }
}
