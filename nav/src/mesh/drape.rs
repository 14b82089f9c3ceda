//! Laying a straightened path on the floor, for one who has no body to keep it there.

use glam::{Vec2, Vec3};
use populace_core::flat;

use super::{Navmesh, PolygonId, Portal, Spot, pull};

/// The line between two points strays no more than this many metres above or below the floor.
const SAG: f32 = 0.12;
/// Metres from one look at a floor that is no plane to the next.
const STRIDE: f32 = 1.0;
/// A step between two polygons is taken within this many metres.
const RISER: f32 = 0.3;

/// Picks from the spots along one straight stretch those at which its slope must change.
struct Profile<F> {
    /// The last spot that was picked, and the last that was offered.
    anchor: Vec3,
    last: Spot,
    /// The slopes from the anchor between which a line passes near all spots since.
    slopes: [f32; 2],
    pick: F,
}

impl<F: FnMut(Spot)> Profile<F> {
    fn offer(&mut self, spot: Spot) {
        let run = |anchor: Vec3| flat(spot.point - anchor).length().max(1e-3);
        let slope = (spot.point.y - self.anchor.y) / run(self.anchor);
        if slope < self.slopes[0] || slope > self.slopes[1] {
            self.pick_last();
        }
        let [least, most] =
            [-SAG, SAG].map(|sag| (spot.point.y + sag - self.anchor.y) / run(self.anchor));
        self.slopes = [self.slopes[0].max(least), self.slopes[1].min(most)];
        self.last = spot;
    }

    fn pick_last(&mut self) {
        if self.last.point.distance_squared(self.anchor) > 1e-4 {
            (self.pick)(self.last);
        }
        self.anchor = self.last.point;
        self.slopes = [f32::MIN, f32::MAX];
    }
}

/// Calls `pick` with the spots of the shortest line from `from` through `portals` to `to`: its corners, where its slope changes,
/// and its end.
pub(crate) fn drape(
    mesh: &Navmesh,
    from: Spot,
    portals: &[Portal],
    to: Vec3,
    pick: impl FnMut(Spot),
) {
    let mut profile = Profile {
        anchor: from.point,
        last: from,
        slopes: [f32::MIN, f32::MAX],
        pick,
    };
    let mut polygon = from.polygon;
    let mut start = flat(from.point);
    let mut passed = 0;
    for corner in pull(from.point, portals, to) {
        let (direction, length) = (flat(corner.point) - start).normalize_and_length();
        let mut done = 0.0;
        for portal in &portals[passed..corner.passed] {
            let metres = crossing(portal, start, direction).max(done).min(length);
            sample(
                mesh,
                polygon,
                start,
                direction,
                [done, metres],
                &mut profile,
            );
            done = metres;
            polygon = portal.into;
        }
        sample(
            mesh,
            polygon,
            start,
            direction,
            [done, length],
            &mut profile,
        );
        profile.pick_last();
        start = flat(corner.point);
        passed = corner.passed;
    }
}

/// The metres along a line at which that crosses `portal`. A portal that lies along the line is crossed where it begins.
fn crossing(portal: &Portal, start: Vec2, direction: Vec2) -> f32 {
    let [a, b] = portal.ends.map(|end| flat(end) - start);
    let metres = a.perp_dot(b - a) / direction.perp_dot(b - a);
    let ends = [a, b].map(|end| end.dot(direction));
    metres.max(ends[0].min(ends[1])).min(ends[0].max(ends[1]))
}

/// Offers the floor of a polygon over a `span` of metres along a line.
fn sample(
    mesh: &Navmesh,
    id: PolygonId,
    start: Vec2,
    direction: Vec2,
    span: [f32; 2],
    profile: &mut Profile<impl FnMut(Spot)>,
) {
    let [from, to] = span;
    let is_plane = mesh.get(id).is_none_or(|(_, polygon)| polygon.is_plane());
    let mut metres = from + RISER;
    while metres < to {
        profile.offer(mesh.spot(id, start + direction * metres));
        metres += if is_plane { f32::INFINITY } else { STRIDE };
    }
    if to > from {
        profile.offer(mesh.spot(id, start + direction * to));
    }
}
