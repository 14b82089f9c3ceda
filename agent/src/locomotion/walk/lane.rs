//! A narrow place that two streams share has a lane for each. A body keeps to the right of the divider, as if that were a wall.
//!
//! Without it, avoidance spreads a stream over the whole width, and the two then have to wriggle through each other.

use glam::Vec2;
use populace_core::flat;
use populace_nav::{WALLS, Wish};

use super::queue::Turn;

/// A body keeps this many times its radius from the divider, and a place has lanes if each half of its navmesh is `LEAST_WIDTH` radii wide.
const CLEARANCE: f32 = 1.1;
const LEAST_WIDTH: f32 = 1.25;
/// The divider begins this many metres before a narrow place.
const BEGINS: f32 = 4.0;
/// A body that is not yet in its lane goes no nearer to the place than this many metres.
const MERGES_BY: f32 = 1.2;
/// The seconds for which a velocity must keep a body in its lane, besides those by which it lags.
const HORIZON: f32 = 0.25;
/// A body that is in front of its lane aims this many metres into it.
const LEAD: f32 = 0.5;
/// A wall that is within this many metres of where the narrow place has its own is part of that place.
const SAME_WALL: f32 = 0.3;

/// Where a body is, in the frame of the narrow place that it is making for.
pub(super) struct Lane {
    right: Vec2,
    /// Metres to the right of where its lane begins, and before the portal.
    aside: f32,
    before: f32,
    /// Which way its lane leads, if its corridor would lead it through the other.
    pub(super) direction: Option<Vec2>,
    /// Whether it is between the walls of the place already.
    pub(super) is_inside: bool,
}

impl Lane {
    /// That of a body with this `radius` at `place`, which has this `turn` and heads for `corner`. `meets_wall` says whether a wall lies
    /// between it and a point.
    #[inline]
    pub(super) fn of(
        turn: &Turn,
        place: Vec2,
        radius: f32,
        corner: Vec2,
        meets_wall: impl Fn(Vec2) -> bool,
    ) -> Option<Self> {
        if turn.half_width < LEAST_WIDTH * radius {
            return None;
        }
        let right = turn.right;
        let back = right.perp();
        let offset = place - flat(turn.middle);
        let aside = offset.dot(right);
        let reach = turn.half_width + SAME_WALL;
        let is_inside = aside.abs() < reach
            && meets_wall(place - right * (reach + aside))
            && meets_wall(place + right * (reach - aside));
        let before = offset.dot(back);
        if before < 0.0 || (!is_inside && before > BEGINS) {
            return None;
        }
        let clearance = CLEARANCE * radius;
        let mut direction = None;
        if (corner - flat(turn.middle)).dot(right) < clearance {
            let gate = flat(turn.middle) + right * clearance.midpoint(turn.half_width);
            // A way that bends before the place may have to cross the line of the divider.
            if meets_wall(gate) {
                return None;
            }
            let lead = LEAD * f32::from((0.0..turn.half_width).contains(&aside));
            direction = (gate - back * lead - place).try_normalize();
        }
        Some(Self {
            right,
            aside: aside - clearance,
            before,
            direction,
            is_inside,
        })
    }

    /// Has the body of `wish`, which takes `lag` seconds to stop, stay in its lane or make for that.
    #[inline]
    pub(super) fn keep(&self, wish: &mut Wish, radius: f32, lag: f32) {
        let seconds = HORIZON + lag;
        let (walls, count) = &mut wish.walls;
        if *count < WALLS {
            walls[*count] = (self.right, -self.aside.max(0.0) / seconds);
            *count += 1;
        }
        if self.aside > -0.3 * radius {
            return;
        }
        let ahead = -self.right.perp();
        let mut onward = wish.velocity.dot(ahead);
        if !self.is_inside {
            onward = onward.min((self.before - MERGES_BY) / seconds);
        }
        let across = wish.velocity.dot(self.right).max(0.6 * wish.speed);
        wish.velocity = (ahead * onward + self.right * across).clamp_length_max(wish.speed);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    const RADIUS: f32 = 0.3;

    /// The wish of a body at `place` that would walk along X, through a gap at the origin whose navmesh is this `wide`.
    fn wish_at(place: Vec2, wide: f32) -> Option<Wish> {
        let turn = Turn::before([-Vec3::Z * wide / 2.0, Vec3::Z * wide / 2.0], 1);
        let lane = Lane::of(&turn, place, RADIUS, Vec2::Y * 0.5, |_| false)?;
        let mut wish = Wish {
            velocity: Vec2::X,
            speed: 1.0,
            ..Wish::default()
        };
        lane.keep(&mut wish, RADIUS, 0.0);
        Some(wish)
    }

    #[test]
    fn a_body_in_its_lane_goes_on_with_the_divider_for_a_wall() {
        let wish = wish_at(Vec2::new(-1.0, CLEARANCE * RADIUS), 1.4).unwrap();
        assert_eq!(wish.velocity, Vec2::X);
        assert_eq!(wish.walls.0[..wish.walls.1], [(Vec2::Y, 0.0)]);
    }

    #[test]
    fn a_body_in_front_of_the_other_lane_backs_off_to_its_right() {
        let velocity = wish_at(Vec2::new(-1.0, -0.4), 1.4).unwrap().velocity;
        assert!(velocity.x < 0.0 && velocity.y > 0.0);
    }

    #[test]
    fn there_is_no_lane_far_off_or_where_two_cannot_pass() {
        assert!(wish_at(Vec2::new(-6.0, 0.0), 1.4).is_none());
        assert!(wish_at(Vec2::new(-1.0, 0.0), 0.6).is_none());
    }
}
