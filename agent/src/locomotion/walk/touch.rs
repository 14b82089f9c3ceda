//! Keeping bodies apart between two steerings.
//!
//! Avoidance has each of two take half of the effort, and takes each to keep its velocity. Neither holds for a body that does not steer
//! in this frame. So one that is about to touch another takes all of the effort, and has the other steer at once if that is not enough.

use glam::Vec2;
use populace_nav::{Disc, Wish};

use super::wish::slide;

/// Only this many of the nearest can be about to touch a body.
pub(super) const NEAREST: usize = 4;
/// Two are about to touch if they would do so within this many seconds.
const SOON: f32 = 0.12;
/// A body leaves free this share of what it covers in its lag.
const OVERRUN: f32 = 0.6;
/// Two may come this many metres inside each other in that time.
const SLACK: f32 = 0.02;

/// One who is near a body.
struct Near {
    agent: u32,
    /// The unit vector toward it, and the metres that are free on the way.
    toward: Vec2,
    gap: f32,
    /// Metres a second at which it moves away.
    leaving: f32,
}

/// Those of the nearest to the body of `wish` who could touch it soon. It takes `lag` seconds to stop.
#[inline]
fn nearest<'a>(discs: &'a [Disc], wish: &'a Wish, lag: f32) -> impl Iterator<Item = Near> {
    let range = wish.speed * (2.0 * SOON + OVERRUN * lag);
    let own = &discs[wish.disc as usize];
    let neighbours = &wish.neighbours.0[..wish.neighbours.1.min(NEAREST)];
    let near = move |(&agent, &squeeze): (&u32, &f32)| {
        let other = &discs[agent as usize];
        let (toward, distance) = (other.place - own.place).normalize_and_length();
        let gap = distance - (own.radius + other.radius) * (1.0 - squeeze.max(0.0));
        let overrun = OVERRUN * lag * own.velocity.dot(toward).max(0.0);
        (gap < range).then(|| Near {
            agent,
            toward,
            gap: gap.max(0.0) - overrun,
            leaving: other.velocity.dot(toward),
        })
    };
    neighbours.iter().zip(&wish.squeeze).map_while(near)
}

/// Whether the body of `wish` has others close by on all sides.
#[inline]
pub(super) fn is_in_crush(discs: &[Disc], wish: &Wish) -> bool {
    /// Metres from it to the farthest of those.
    const CLOSE: f32 = 1.5;
    let place = |agent: u32| discs[agent as usize].place;
    let (neighbours, count) = &wish.neighbours;
    *count >= NEAREST
        && place(neighbours[NEAREST - 1]).distance_squared(place(wish.disc)) < CLOSE * CLOSE
}

/// `velocity`, without what would take the body of `wish` into another soon, if it takes `lag` seconds to stop.
#[inline]
pub(super) fn keep_clear(discs: &[Disc], wish: &Wish, velocity: Vec2, lag: f32) -> Vec2 {
    let fastest = |near: &Near| (near.gap / SOON + near.leaving).max(0.0);
    let mut clear = velocity;
    for near in nearest(discs, wish, lag) {
        clear -= near.toward * (clear.dot(near.toward) - fastest(&near)).max(0.0);
    }
    if clear == velocity {
        return velocity;
    }
    clear = slide(clear, &wish.walls.0[..wish.walls.1]);
    // Sliding past one, or along a wall, may lead into another. Slowing down never does.
    for near in nearest(discs, wish, lag) {
        let closing = clear.dot(near.toward);
        let allowed = fastest(&near) + SLACK / SOON;
        if closing > allowed {
            clear *= allowed / closing;
        }
    }
    clear
}

/// The share of its `velocity` at which the body `own` keeps behind those of the `others` who go the same way. It is for one that
/// follows links, and so cannot step aside. It never stops, since nobody would make room.
#[inline]
pub(super) fn keep_behind<'a>(
    own: &Disc,
    others: impl Iterator<Item = &'a Disc>,
    velocity: Vec2,
) -> f32 {
    const SLOWEST: f32 = 0.3;
    /// The seconds in which it closes or opens a gap.
    const EASING: f32 = 0.5;
    let (direction, speed) = velocity.normalize_and_length();
    let mut fastest = speed;
    for other in others {
        let offset = other.place - own.place;
        let touching = own.radius + other.radius;
        let ahead = offset.dot(direction);
        let its_speed = other.velocity.dot(direction);
        if ahead >= 0.0
            && offset.perp_dot(direction).abs() < touching
            && its_speed > SLOWEST * speed
        {
            fastest = fastest.min(its_speed + (ahead - touching) / EASING);
        }
    }
    (fastest / speed).clamp(SLOWEST, 1.0)
}

/// Those who would walk into the body of `wish` soon, now that it has this `velocity`.
#[inline]
pub(super) fn endangered<'a>(
    discs: &'a [Disc],
    wish: &'a Wish,
    velocity: Vec2,
) -> impl Iterator<Item = u32> {
    let runs_in = move |near: &Near| {
        let closing = velocity.dot(near.toward) - near.leaving;
        near.leaving < 0.0 && closing * SOON > near.gap + SLACK
    };
    nearest(discs, wish, 0.0)
        .filter(runs_in)
        .map(|near| near.agent)
}
