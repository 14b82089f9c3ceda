//! Move, for bodies that keep to the network's links: on foot where there is no navmesh, in the air, and on wheels.

use glam::{Vec2, Vec3};
use populace_core::flat;
use populace_nav::{Journey, Routing, Stage, Window};

use crate::locomotion::steer::reaches_corner;
use crate::locomotion::walk::{ARRIVED, LocomotionState};

/// Metres that a vehicle goes back or forth in one stroke of a turn on the spot.
const STROKE: f32 = 1.2;

/// One body in one frame.
pub(crate) struct Mover<'a> {
    pub(crate) routing: &'a Routing,
    pub(crate) journey: &'a mut Journey,
    pub(crate) window: &'a Window,
    pub(crate) locomotion: &'a mut LocomotionState,
    pub(crate) position: Vec3,
    /// Its own speed, and the seconds of the frame.
    pub(crate) pace: f32,
    pub(crate) step: f32,
}

impl Mover<'_> {
    /// The velocity that leads straight to its waypoint.
    #[inline]
    pub(crate) fn follow_links(&mut self) -> Vec3 {
        while self.journey.is_moving() {
            let offset = self.journey.waypoint - self.position;
            let speed = self.journey.speed(self.routing, self.pace);
            let distance = if self.journey.is_flying() {
                offset.length()
            } else {
                flat(offset).length()
            };
            let stops = self.journey.stops_at_waypoint()
                && !matches!(self.journey.stage, Stage::RISING | Stage::CRUISING);
            // A flier comes to each corner slowly, since only the way straight up or down is known to be clear.
            let brakes = stops || self.journey.is_flying();
            if if stops {
                distance > ARRIVED
            } else {
                !reaches_corner(distance, if brakes { 0.0 } else { speed })
            } {
                // Never so fast as to pass the waypoint within a frame, however long that is.
                let most = if brakes {
                    self.locomotion.braking(distance, self.step)
                } else {
                    distance / self.step
                };
                return offset * (speed.min(most) / offset.length());
            } else if !self.journey.pass_waypoint(self.routing, self.window, true) {
                break;
            }
        }
        Vec3::ZERO
    }

    /// The same for a vehicle that starts out `facing` one way, and turns no tighter than `radius`. It leaves its
    /// heading in its [`LocomotionState`]. Where it cannot turn in one sweep, it goes back and forth.
    pub(crate) fn drive(&mut self, facing: Vec3, radius: f32) -> Vec3 {
        let Self {
            routing,
            journey,
            window,
            locomotion,
            position,
            pace,
            step,
        } = self;
        let speed = journey.speed(routing, *pace);
        let heading = if locomotion.asked != Vec2::ZERO
            && let Some(heading) = locomotion.heading.try_normalize()
        {
            heading
        } else {
            flat(facing)
        };
        let stops = |journey: &Journey| {
            journey.stops_at_waypoint() || journey.has_gate_ahead(routing, window)
        };
        let is_reached = |journey: &Journey| {
            let metres = flat(journey.waypoint - *position).length();
            if stops(journey) {
                metres <= ARRIVED.max(0.2 * radius)
            } else {
                reaches_corner(metres - radius, speed)
            }
        };
        while journey.is_moving()
            && is_reached(journey)
            && journey.pass_waypoint(routing, window, true)
        {}
        locomotion.heading = heading;
        if !journey.is_moving() || is_reached(journey) {
            locomotion.stroke = 0.0;
            return Vec3::ZERO;
        }

        let offset = journey.waypoint - *position;
        let along = heading.dot(flat(offset));
        let aside = heading.perp_dot(flat(offset));
        let squared = flat(offset).length_squared();
        // The arc through the waypoint has this curvature.
        let bend = 2.0 * aside / squared;
        let mut speed = speed.min(squared.sqrt() / step.max(1e-6));
        let is_sweep =
            along > 0.0 && bend.abs() * radius <= if locomotion.stroke == 0.0 { 1.3 } else { 0.9 };
        let mut turn = 1_f32.copysign(aside) / radius;
        if is_sweep && (locomotion.stroke == 0.0 || along > aside.abs()) {
            // It steers for a point that is only a little way toward the waypoint, and so keeps in its lane.
            locomotion.stroke = 0.0;
            turn = (bend * (squared.sqrt() / radius.max(speed * 2.0 * *step)).max(2.0))
                .clamp(-1.0 / radius, 1.0 / radius);
            speed = if stops(journey) {
                speed.min(locomotion.braking(squared.sqrt(), *step))
            } else {
                speed
            };
        } else {
            let left = if locomotion.stroke == 0.0 {
                -STROKE
            } else {
                locomotion.stroke
            };
            speed = speed
                .min(1.5)
                .min(left.abs() / step.max(1e-6))
                .copysign(left);
            locomotion.stroke = Some(left - speed * *step)
                .filter(|rest| rest.abs() > 0.01)
                .unwrap_or(-STROKE.copysign(left));
        }
        // The tangent of an angle is more than the angle, so this never turns too far.
        locomotion.heading = (heading + heading.perp() * (turn * speed.abs() * *step)).normalize();
        Vec3::new(
            locomotion.heading.x,
            offset.y * speed.signum() / squared.sqrt(),
            locomotion.heading.y,
        ) * speed
    }
}
