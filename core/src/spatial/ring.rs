//! Convex polygons on the map. Their inside is to the positive side of each edge, by `perp_dot`.

use glam::{Vec2, Vec3};

use crate::flat;

/// Each item of a ring with the next.
#[inline]
pub fn sides<T>(ring: &[T]) -> impl Iterator<Item = (&T, &T)> + Clone {
    let after = move |nth: usize| if nth + 1 < ring.len() { nth + 1 } else { 0 };
    (0..ring.len()).map(move |nth| (&ring[nth], &ring[after(nth)]))
}

/// The point of a segment that is nearest to `place`.
#[inline]
pub fn nearest_on_segment(a: Vec2, b: Vec2, place: Vec2) -> Vec2 {
    a + (b - a) * ((place - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0)
}

/// The point of a convex polygon that is nearest to `place`, given its sides.
#[inline]
pub fn nearest_in_ring(sides: impl Iterator<Item = (Vec2, Vec2)>, place: Vec2) -> Vec2 {
    let mut best = (f32::INFINITY, place);
    for (a, b) in sides.filter(|&(a, b)| (b - a).perp_dot(place - a) < 0.0) {
        let point = nearest_on_segment(a, b, place);
        if point.distance_squared(place) < best.0 {
            best = (point.distance_squared(place), point);
        }
    }
    best.1
}

/// The area of a polygon on the map, which is negative if it is wound the other way.
pub fn ring_area(ring: &[Vec3]) -> f32 {
    sides(ring)
        .map(|(&a, &b)| flat(a - ring[0]).perp_dot(flat(b - ring[0])))
        .sum::<f32>()
        / 2.0
}

/// The part of a convex polygon that lies over the rectangle from `low` to `high` on the map.
pub fn clip_ring(ring: &[Vec3], low: Vec2, high: Vec2) -> Vec<Vec3> {
    let mut ring = ring.to_vec();
    for (axis, bound, sign) in [
        (0, low.x, 1.0),
        (0, high.x, -1.0),
        (2, low.y, 1.0),
        (2, high.y, -1.0),
    ] {
        let mut kept = Vec::with_capacity(ring.len() + 1);
        for (&a, &b) in sides(&ring) {
            let [here, there] = [a, b].map(|point| (point[axis] - bound) * sign);
            kept.extend((here >= 0.0).then_some(a));
            if here * there < 0.0 {
                let mut point = a.lerp(b, here / (here - there));
                point[axis] = bound;
                kept.push(point);
            }
        }
        ring = kept;
    }
    ring
}
