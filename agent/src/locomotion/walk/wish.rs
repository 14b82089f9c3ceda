//! From a body's corridor to the velocity that it would take if it were alone.

use glam::Vec2;
use populace_core::flat;
use populace_nav::mesh::{Navmesh, Passage};
use populace_nav::{Corridor, Finding, WALLS, Wish};

use super::{LocomotionState, Pace};
use crate::locomotion::steering::busy_seconds;

/// The most radians a second by which a body that is under way changes its wish, unless it turns about.
const TURNING: f32 = 9.0;
/// A change of its wish by more than this many radians is a sharp turn.
const SHARP_TURN: f32 = 0.2;
/// A body that has been held up for this many seconds goes right to the next corner, since cutting it may be what holds it.
const WEDGED: f32 = 2.0;
/// A body does not turn before a corner if a wall would leave it less than this share of its speed.
const HEAD_ON: f32 = 0.15;
/// For this many seconds, a body that has lost its way goes on as it was.
const COASTING: f32 = 0.25;

/// What is left of `velocity` along `walls`. Each is a normal, and the least speed along that.
#[inline]
pub(super) fn slide(velocity: Vec2, walls: &[(Vec2, f32)]) -> Vec2 {
    walls.iter().fold(velocity, |way, &(normal, least)| {
        way + normal * (least - way.dot(normal)).max(0.0)
    })
}

/// The velocity that a body would take if it were alone. It notes the way ahead in `pace`.
#[inline]
pub(super) fn wish(
    mesh: &Navmesh,
    passage: &Passage<'_>,
    corridor: &Corridor,
    locomotion: &mut LocomotionState,
    walls: &[(Vec2, f32)],
    pace: &mut Pace,
    step: f32,
) -> Vec2 {
    if let Some(dodge) = locomotion.trouble.dodge() {
        return dodge * pace.speed;
    } else if corridor.finding != Finding::WAY {
        return if locomotion.waited < COASTING {
            locomotion.asked.clamp_length_max(pace.speed)
        } else {
            Vec2::ZERO
        };
    }
    let keeps_right = locomotion.wary > 0.0 || pace.turn.is_in_line();
    pace.ahead = locomotion
        .known_corners
        .ahead(mesh, passage, corridor, keeps_right);
    let [first, second, ..] = pace.ahead.corners.map(flat);
    let place = flat(corridor.at.point);
    let (mut direction, distance) = (first - place).normalize_and_length();
    let mut speed = pace.speed.min(distance / step.max(1e-6));
    if pace.ahead.count > 1 && locomotion.hindered < WEDGED {
        // It begins to turn before the corner, and the sooner the more it lags.
        let share = (1.0 - distance / turning_metres(pace, locomotion)).max(0.0);
        let early_turn = direction
            .lerp((second - first).normalize_or_zero(), share)
            .normalize_or(direction);
        if slide(early_turn * pace.speed, walls).length() > HEAD_ON * pace.speed {
            direction = early_turn;
        }
        speed = pace.speed.min(distance.max(0.5) / step.max(1e-6));
    }
    direction = corridor.aim_through_portal(direction);
    if pace.stops {
        speed = speed.min(locomotion.braking(pace.ahead.length, step));
    }
    // One that is going the wrong way slows while it turns, and most of all near its goal, which it would circle.
    let alignment = if locomotion.velocity.length_squared() > 0.04 && step < 0.2 {
        locomotion.velocity.normalize().dot(direction)
    } else {
        1.0
    };
    // A sharp turn is spread over frames, in each of which it steers. In a crush, it is the others who decide where it goes.
    pace.is_turning = locomotion.asked.length_squared() > 0.04
        && locomotion.is_in_crush == 0
        && locomotion.bearing.distance(direction) > SHARP_TURN;
    let turning_seconds = if pace.is_turning {
        step
    } else {
        pace.elapsed.min(step.max(busy_seconds(pace.speed)))
    };
    // Where others turn it aside, what it last asked for is not what it wished.
    let is_diverted =
        locomotion.wary + locomotion.hindered > 0.0 || locomotion.pack.is_circling == 1;
    let before = if is_diverted {
        locomotion.bearing
    } else {
        locomotion.asked.normalize_or_zero()
    };
    if locomotion.asked.length_squared() > 0.04 && before.dot(direction) > -0.5 {
        direction = before
            .move_towards(direction, TURNING * turning_seconds)
            .normalize_or(direction);
    }
    direction
        * speed
        * if pace.stops && pace.ahead.length < 2.0 {
            alignment.max(0.1)
        } else {
            (0.7 + 0.4 * alignment).min(1.0)
        }
}

/// Keeps a body that is in a hazard from being jostled deeper into that. Returns whether it is in one.
#[inline]
pub(super) fn keep_leaving_hazard(
    mesh: &Navmesh,
    passage: &Passage<'_>,
    corridor: &Corridor,
    wish: &mut Wish,
) -> bool {
    if passage.shuns == 0 || passage.dares || !mesh.is_in_hazard(passage, corridor.at) {
        return false;
    }
    let (walls, count) = &mut wish.walls;
    if corridor.finding != Finding::WAY {
        // It must not coast on in.
        wish.velocity = Vec2::ZERO;
    } else if *count < WALLS
        && let Some(outward) = corridor.way_out_of_hazard(mesh, passage)
    {
        walls[*count] = (outward, 0.0);
        *count += 1;
    }
    true
}

/// Metres from a body to where it stops, as the crow flies.
#[inline]
pub(super) fn left(corridor: &Corridor, pace: &Pace) -> f32 {
    if pace.stops {
        flat(corridor.end - corridor.at.point).length()
    } else {
        f32::INFINITY
    }
}

/// The metres before a corner at which a body begins to turn.
#[inline]
fn turning_metres(pace: &Pace, locomotion: &LocomotionState) -> f32 {
    0.5 + pace.speed * (0.2 + locomotion.lag())
}

/// The metres that a body can go before it begins to turn or to brake.
#[inline]
pub(super) fn straight_metres(
    corridor: &Corridor,
    locomotion: &LocomotionState,
    pace: &Pace,
) -> f32 {
    if pace.ahead.count == 0 || !corridor.ticket.is_null() {
        return 0.0;
    }
    flat(pace.ahead.corners[0] - corridor.at.point).length() - turning_metres(pace, locomotion)
}
