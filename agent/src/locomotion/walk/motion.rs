//! From the avoidance kernel's answer to the motion of a body that walks, and for how long it holds that.

use glam::{Vec2, Vec3};
use populace_core::flat;
use populace_nav::{Finding, Wish};

use super::avoidance::{CLEAR_OF_WALLS, CRAMPED, Neighbourhood};
use super::neighbours::stands_beyond;
use super::turns::Signal;
use super::wish::{left, slide, straight_metres};
use super::{LocomotionState, Pace, touch};
use crate::locomotion::steer::Motion;
use crate::locomotion::steering;

/// A body that lags by over this many seconds has little room in a crush.
const SLUGGISH: f32 = 0.2;
/// So has one within `NEAR_LINE` metres of where it would wait in a line, if another is within `COMPANY` metres.
const NEAR_LINE: f32 = 2.0;
const COMPANY: f32 = 1.5;
/// A line leaves a body's way clear while it is this many metres off.
const FAR_FROM_LINE: f32 = 5.0;
/// A body goes as it wishes if others change its velocity by less than this share of its speed, and if its pose shows a velocity that
/// is within `FOLLOWS` of that.
const UNHINDERED: f32 = 0.1;
const FOLLOWS: f32 = 0.25;
/// The most seconds that count of being held up.
const LONGEST_HOLD_UP: f32 = 4.0;
/// A body that others have kept on the spot for this many seconds presses past them, and does so fully after `PRESSING` more.
const DEADLOCK: f32 = 9.0;
const PRESSING: f32 = 1.5;
/// A body that waits in a crowd looks for a gap once in this many seconds.
const LOOKS_FOR_GAP: f32 = 0.14;

impl Neighbourhood<'_> {
    /// How a body moves, now that the kernel has answered its `wish` with a `velocity`, and for how many frames.
    #[inline]
    pub(super) fn settle(
        &self,
        wish: &Wish,
        velocity: Vec2,
        locomotion: &mut LocomotionState,
        pace: &Pace,
    ) -> (Motion, u32) {
        let corridor = &self.corridors[pace.agent];
        let own = &self.discs[pace.agent];
        // With nobody ahead, it is the walls that hold it, and waiting would not help.
        let is_ahead = |&other: &u32| {
            let other = &self.discs[other as usize];
            (other.place - own.place).dot(wish.velocity) > 0.0
                && !stands_beyond(own, other, left(corridor, pace))
        };
        let is_held_up = velocity.dot(wish.velocity) < 0.4 * wish.velocity.length_squared()
            && wish.neighbours.0[..wish.neighbours.1].iter().any(is_ahead);
        let change = if is_held_up {
            pace.elapsed
        } else {
            -pace.elapsed
        };
        locomotion.hindered = (locomotion.hindered + change).clamp(0.0, LONGEST_HOLD_UP);
        let presses = locomotion.hindered > 0.0 && locomotion.trouble.pinned() > DEADLOCK;
        let change = if presses { pace.elapsed } else { -pace.elapsed };
        locomotion.pressing = (locomotion.pressing + change / PRESSING).clamp(0.0, 1.0);
        if locomotion
            .pack
            .holds_back(wish.velocity, velocity, locomotion.hindered, pace.elapsed)
        {
            locomotion.hindered = locomotion.hindered.max(1.0);
            locomotion.asked = pace.push;
            let motion = Motion {
                velocity: Vec3::new(pace.push.x, 0.0, pace.push.y),
                heading: pace.push.normalize_or_zero(),
            };
            return (motion, self.period(pace, LOOKS_FOR_GAP));
        }
        let velocity = (velocity + pace.push).clamp_length_max(pace.speed);
        let velocity = touch::keep_clear(self.discs, wish, velocity, locomotion.lag());
        let (floor, period) = self.look_ahead(wish, velocity, locomotion, pace);
        // It is drawn back onto the mesh and to the floor, if it has strayed from either.
        let seconds = Vec3::new(0.3, 0.1, 0.3).max(Vec3::splat(period as f32 * self.step));
        let back = (floor - self.positions[pace.agent]) / seconds;
        let drawn_back = Vec3::new(velocity.x, 0.0, velocity.y) + back.clamp_length_max(pace.speed);
        locomotion.asked = flat(drawn_back);
        // One that is only jostled keeps facing where it is making for. An animation may take it that way, so that is
        // never into a wall.
        let walls = &wish.walls.0[..wish.walls.1];
        let heading = slide(velocity + wish.velocity * 0.25, walls).normalize_or_zero();
        let motion = Motion {
            velocity: drawn_back,
            heading: (heading + flat(back) * 2.0).normalize_or_zero(),
        };
        (motion, period)
    }

    /// A body's point on the navmesh, at the height to which this `velocity` takes it, and the frames for which it can hold that.
    #[inline]
    fn look_ahead(
        &self,
        wish: &Wish,
        velocity: Vec2,
        locomotion: &LocomotionState,
        pace: &Pace,
    ) -> (Vec3, u32) {
        let corridor = &self.corridors[pace.agent];
        let is_within = |other: Vec2, share: f32| {
            velocity.distance_squared(other) < (share * pace.speed) * (share * pace.speed)
        };
        let place = self.discs[pace.agent].place;
        let room = pace.turn.room(place);
        let is_clear = is_within(wish.velocity, UNHINDERED)
            && is_within(locomotion.velocity, FOLLOWS)
            && locomotion.hindered == 0.0
            && locomotion.give_way.priority() == 0
            && pace.turn.rank == 0
            && room > FAR_FROM_LINE;
        // One that does not steer, such as a player, gives no warning of a change.
        let is_unsteered = |&other: &u32| {
            let other = &self.discs[other as usize];
            other.yields == 0.0 && other.velocity != Vec2::ZERO
        };
        let is_clear = is_clear
            && !wish.neighbours.0[..wish.neighbours.1]
                .iter()
                .any(is_unsteered);
        let has_company = || {
            let nearest = wish.neighbours.0[..wish.neighbours.1].first();
            nearest.is_some_and(|&other| {
                self.discs[other as usize].place.distance_squared(place) < COMPANY * COMPANY
            })
        };
        let is_cramped = (room < NEAR_LINE && has_company())
            || pace.signal != Signal::NONE
            || (locomotion.is_in_crush == 1 && locomotion.lag() > SLUGGISH);
        let busy = steering::busy_seconds(pace.speed);
        let seconds = match corridor.finding {
            _ if pace.is_turning && locomotion.hindered == 0.0 => 0.0,
            _ if is_cramped => CRAMPED.min(busy),
            Finding::WAY if is_clear => {
                steering::clear_seconds(pace.speed, straight_metres(corridor, locomotion, pace))
            }
            Finding::WAY => {
                let speed = velocity.length().max(locomotion.velocity.length());
                let metres = straight_metres(corridor, locomotion, pace);
                steering::avoiding_seconds(speed, metres).max(busy)
            }
            _ => busy,
        };
        let period = self.period(pace, seconds);
        let seconds = period as f32 * self.step;
        let floor = corridor.at.point;
        if seconds <= CLEAR_OF_WALLS {
            return (floor, period);
        }
        let setting = &self.scene.setting;
        let gates = setting.routing.open_gates();
        let passage = corridor.passage(setting.routing, &gates);
        let trace = setting
            .mesh
            .trace(&passage, corridor.at, flat(floor) + velocity * seconds);
        let period = if trace.is_clear {
            period
        } else {
            self.period(pace, CRAMPED.min(busy))
        };
        (floor.with_y(trace.end.point.y), period)
    }
}
