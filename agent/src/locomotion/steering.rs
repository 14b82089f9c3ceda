//! A body holds the motion that it last steered for, until that may no longer serve.
//!
//! Steering is most of what a body costs: its corridor, its walls and its neighbours. So it works out how long its answer holds. A
//! change of its journey, or a push from the host, has it steer again at once.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_nav::{Corridor, Journey};

use crate::Intent;
use crate::locomotion::steer::{CORNERS, Motion};

/// The seconds for which a motion holds while a body turns, brakes or avoids others.
const BUSY: f32 = 0.14;
/// The metres that it may cover in those: where it turns or brakes, and where its way is straight.
const BUSY_METRES: f32 = 0.4;
const AVOIDING_METRES: f32 = 0.7;
/// The metres that a body covers on one motion, where nothing is in its way.
const CLEAR_METRES: f32 = 1.3;
/// A body steers again when it is this many metres farther from where it last did than its motion can have taken it.
const PUSHED: f32 = 0.25;
/// A motion may be held for this many times as long as was meant, because frames differ in length, and because a body that has just
/// steered out of turn skips a turn.
const OVERTIME: f32 = 1.4;
/// It does so within this share of the longest hold.
const JUST_STEERED: f32 = 0.2;
/// The most frames from one steering to the next.
const LONGEST_PERIOD: u32 = 64;

/// The seconds for which a motion holds while a body at `speed` turns or brakes.
#[inline]
pub(crate) fn busy_seconds(speed: f32) -> f32 {
    BUSY.min(BUSY_METRES / speed)
}

/// The seconds for which a motion holds while a body at `speed` has this many `metres` of straight way.
#[inline]
pub(crate) fn clear_seconds(speed: f32, metres: f32) -> f32 {
    (metres.min(CLEAR_METRES) / speed).max(busy_seconds(speed))
}

/// The seconds for which a motion holds while a body at `speed` avoids others, and has this many `metres` of straight way.
#[inline]
pub(crate) fn avoiding_seconds(speed: f32, metres: f32) -> f32 {
    BUSY.min(metres.min(AVOIDING_METRES) / speed.max(1e-3))
}

/// The frames for which a motion is held that serves for some `seconds`. It is a power of two, so that bodies spread evenly over the
/// frames whatever their periods.
#[inline]
pub(crate) fn period(seconds: f32, step: f32) -> u32 {
    1 << ((seconds / step) as u32).clamp(1, LONGEST_PERIOD).ilog2()
}

/// What a body's motion was worked out from.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cues {
    waypoint: Vec3,
    goal: Vec3,
    speed: f32,
    /// The stage of its journey, what its corridor knows, whether it is held, and whether by an action.
    codes: u32,
}

impl Cues {
    #[inline]
    pub(crate) fn new(
        journey: &Journey,
        corridor: &Corridor,
        speed: f32,
        is_held: bool,
        is_halted: bool,
    ) -> Self {
        Self {
            waypoint: journey.waypoint,
            goal: journey.goal,
            speed,
            codes: u32::from_le_bytes([
                bytemuck::cast(journey.stage),
                bytemuck::cast(corridor.finding),
                is_held.into(),
                is_halted.into(),
            ]),
        }
    }
}

/// What a body last steered for. One that is all zeros steers at once.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Steering {
    cues: Cues,
    /// Where it was then, and the square of the metres that it can have come since.
    position: Vec3,
    reach: f32,
    /// Seconds since then, and the most that may pass.
    pub(crate) elapsed: f32,
    lifetime: f32,
    /// One less than its period in frames.
    phase_mask: u8,
    /// 1 if it walks over the navmesh, and if it is to stop at its waypoint.
    pub(crate) is_walking: u8,
    pub(crate) stops: u8,
    /// 1 if it steered in the last frame, so that others have yet to learn what came of that.
    pub(crate) is_fresh: u8,
    /// 1 if it may be in line for a narrow place, and if it may be near one that is one body wide.
    pub(crate) queues: u8,
    pub(crate) passes: u8,
    /// 1 if it has come up against the crowd round its goal.
    pub(crate) is_packed: u8,
    /// 1 if it walks along links.
    pub(crate) follows_links: u8,
    corner_count: u8,
    padding: [u8; 3],
    /// Those of its disc.
    pub(crate) radius: f32,
    pub(crate) yields: f32,
    /// What takes the place of that while it is in a line, or zero.
    pub(crate) yields_in_line: f32,
    pub(crate) motion: Motion,
    corners: [Vec3; CORNERS],
}

impl Steering {
    pub(crate) fn is_valid(&self) -> bool {
        use populace_core::validity::are_tame;
        usize::from(self.corner_count) <= CORNERS
            && are_tame(&self.corners)
            && are_tame(&self.motion)
            && are_tame(&[self.radius, self.yields, self.yields_in_line])
            && (0.0..=1e7).contains(&self.elapsed)
    }

    /// Whether the body at `position` must steer in a frame of this `step`. `phase` is the frame's number plus the agent's index.
    #[inline]
    pub(crate) fn is_due(&self, cues: Cues, position: Vec3, phase: u64, step: f32) -> bool {
        ((phase as u8 & self.phase_mask == 0) & (self.elapsed >= JUST_STEERED * self.lifetime))
            | (self.elapsed + step > self.lifetime)
            | (position.distance_squared(self.position) > self.reach)
            | (cues != self.cues)
    }

    /// Has the body steer in the next frame.
    #[inline]
    pub(crate) fn expire(&mut self) {
        self.lifetime = 0.0;
    }

    /// Notes that the body steers in this frame, at `position`.
    #[inline]
    pub(crate) fn begin(&mut self, cues: Cues, position: Vec3) {
        self.cues = cues;
        self.position = position;
        self.elapsed = 0.0;
        self.is_fresh = 1;
    }

    /// Holds a `motion`, and the corners of its `intent`, for a `period` of frames of this `step`.
    #[inline]
    pub(crate) fn hold(&mut self, motion: Motion, intent: &Intent, period: u32, step: f32) {
        self.motion = motion;
        self.corners = intent.corners.map(Vec3::from);
        self.corner_count = intent.corner_count as u8;
        self.phase_mask = (period - 1) as u8;
        self.lifetime = OVERTIME * period as f32 * step;
        let reach = motion.velocity.length() * self.lifetime + PUSHED;
        self.reach = reach * reach;
    }

    /// Gives the `intent` of a body at `position` the corners that are held.
    #[inline]
    pub(crate) fn show_corners(&self, intent: &mut Intent, position: Vec3) {
        intent.corner_count = self.corner_count.into();
        intent.corners = if self.corner_count == 0 {
            [position.into(); CORNERS]
        } else {
            self.corners.map(Into::into)
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f32 = 1.0 / 60.0;

    /// A body at the origin that walks along X, and holds that for 16 frames.
    fn walking() -> Steering {
        let mut steering = Steering::zeroed();
        let motion = Motion {
            velocity: Vec3::X,
            ..Motion::default()
        };
        steering.hold(motion, &Intent::default(), 16, STEP);
        steering.elapsed = 8.0 * STEP;
        steering
    }

    #[test]
    fn a_period_is_the_longest_power_of_two_that_fits() {
        let periods = [0.0, 0.02, 0.07, 0.28, 9.0].map(|seconds| period(seconds, STEP));
        assert_eq!(periods, [1, 1, 4, 16, 64]);
        assert_eq!(period(0.28, 0.5), 1);
    }

    #[test]
    fn a_body_steers_once_in_its_period() {
        let is_due = |&phase: &u64| walking().is_due(Cues::zeroed(), Vec3::ZERO, phase, STEP);
        assert!((250..290).filter(is_due).eq([256, 272, 288]));
    }

    #[test]
    fn a_new_goal_a_push_or_a_long_frame_has_it_steer_at_once() {
        let same = Cues::zeroed();
        let other = Cues {
            goal: Vec3::X,
            ..same
        };
        assert!(!walking().is_due(same, Vec3::X * 0.3, 1, STEP));
        assert!(walking().is_due(other, Vec3::ZERO, 1, STEP));
        assert!(walking().is_due(same, Vec3::Z, 1, STEP));
        assert!(walking().is_due(same, Vec3::ZERO, 1, 0.5));
    }
}
