//! Ending a deadlock between bodies that walk. One that makes no headway insists, and those of lower priority who are in its way step
//! aside or back. They insist in turn with its priority, so the first body of any jam gets through.
//!
//! This is the priority inheritance of Okumura, Machida, Défago and Tamura (2019), for discs.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use populace_nav::{Disc, Wish};

use super::figure::Figure;
use super::shuffle::Step;

/// A body insists when others have kept it on the spot for this many seconds, or half as long if it has the turn at a narrow place.
/// It goes on for `INSISTING` after that.
pub(super) const PINNED: f32 = 3.0;
const INSISTING: f32 = 2.0;
/// A body gives way to one within this many metres of touching it, and for `GIVING` seconds after that.
const ASKED_WITHIN: f32 = 0.4;
const GIVING: f32 = 0.6;
/// It does so at up to this many metres a second. At a run, it would go metres too far.
const FASTEST: f32 = 1.6;
/// The metres that it leaves between itself and the line of one who passes.
const ELBOW_ROOM: f32 = 0.05;
/// Two go the same way if the cosine between their ways is above this.
const SAME_WAY: f32 = 0.3;
/// The priority of one who has the turn at a narrow place is this much higher.
const HAS_TURN: u32 = 1 << 20;

/// A body's part in a deadlock.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GiveWay {
    /// The priority with which it insists, or zero; and the seconds that are left of that.
    priority: u32,
    left: f32,
    /// The way of the one to whom it gives way, or zero; and the side to which it steps.
    along: Vec2,
    side: Vec2,
}

impl GiveWay {
    /// The priority with which its body insists, or zero.
    #[inline]
    pub(super) fn priority(&self) -> u32 {
        self.priority
    }

    #[inline]
    pub(super) fn is_giving_way(&self) -> bool {
        self.along != Vec2::ZERO
    }

    /// Moves on by the seconds that have `elapsed`, for a body that has been `pinned` for some. It changes the velocity of the `wish` of
    /// one that gives way. It `is_asked` if any of its neighbours insists.
    #[inline]
    pub(super) fn steer(
        &mut self,
        discs: &[Disc],
        figures: &[Figure],
        wish: &mut Wish,
        is_asked: bool,
        has_turn: bool,
        pinned: f32,
        elapsed: f32,
    ) {
        self.left -= elapsed;
        if self.left <= 0.0 {
            *self = Self::zeroed();
        }
        let own_priority = 1 + wish.disc + HAS_TURN * u32::from(has_turn);
        let patience = if has_turn { PINNED / 2.0 } else { PINNED };
        if pinned > patience && self.priority <= own_priority {
            self.priority = own_priority;
            self.left = INSISTING;
        }
        let own = &discs[wish.disc as usize];
        let count = if is_asked { wish.neighbours.1 } else { 0 };
        for &other in &wish.neighbours.0[..count] {
            let figure = &figures[other as usize];
            if figure.priority <= own_priority || figure.priority < self.priority {
                continue;
            }
            let disc = &discs[other as usize];
            let offset = own.place - disc.place;
            let touching = own.radius + disc.radius;
            let across = figure.bearing.perp_dot(offset);
            let is_in_the_way = figure.bearing.dot(offset) > 0.0
                && across.abs() < touching + ELBOW_ROOM
                && offset.length() < touching + ASKED_WITHIN;
            if !is_in_the_way {
                continue;
            }
            self.priority = figure.priority;
            self.left = GIVING;
            let own_bearing = wish.velocity.normalize_or_zero();
            self.along = Vec2::ZERO;
            if figure.bearing.dot(own_bearing) < SAME_WAY {
                self.along = figure.bearing;
                self.side = figure.bearing.perp() * 1_f32.copysign(across);
            } else if own_bearing.dot(offset) < 0.0 {
                // The two are wedged side by side in a gap, so this one backs out.
                self.along = -own_bearing;
                self.side = (offset.normalize_or_zero() - own_bearing).normalize_or_zero();
            }
            break;
        }
        if self.is_giving_way() {
            let step = Step::Aside {
                along: self.along,
                side: self.side,
            };
            wish.velocity = step.velocity(wish.speed.min(FASTEST), &wish.walls.0[..wish.walls.1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The wish of the body `own`, one of two that touch head on along X, of which the other insists.
    fn wish_of(own: u32) -> Vec2 {
        let other = 1 - own;
        let mut discs = [Disc {
            radius: 0.3,
            ..Disc::default()
        }; 2];
        discs[other as usize].place = Vec2::new(0.6, 0.1);
        let mut figures = [Figure::zeroed(); 2];
        figures[other as usize].bearing = -Vec2::X;
        figures[other as usize].priority = 1 + other;
        let mut wish = Wish {
            disc: own,
            velocity: Vec2::X,
            speed: 1.0,
            neighbours: ([other; populace_nav::NEIGHBOURS], 1),
            ..Wish::default()
        };
        GiveWay::zeroed().steer(&discs, &figures, &mut wish, true, false, 9.0, 0.1);
        wish.velocity
    }

    #[test]
    fn of_two_that_are_deadlocked_only_the_one_of_lower_priority_steps_aside() {
        assert_eq!(wish_of(1), Vec2::X);
        assert!(wish_of(0).x < 0.0 && wish_of(0).y < -0.9);
    }
}
