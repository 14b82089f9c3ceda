//! What others know of a body, besides its disc.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::validity::are_tame;

use super::LocomotionState;
use crate::locomotion::steering::Steering;

/// A body asks for room when those who stand have held it up for this many seconds.
const ASKS_AFTER: f32 = 0.6;

/// What a body is doing, as of when it last steered.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Figure {
    /// Which way it wishes to go, or zero.
    pub(super) bearing: Vec2,
    /// How hard it presses past others, from 0 to 1.
    pub(super) pressing: f32,
    /// The priority with which it insists on its way, or zero.
    pub(super) priority: u32,
    /// The target of its corridor, and the goal at which it last arrived.
    target: Vec3,
    arrived_at: Vec3,
    flags: u32,
}

const HAS_ARRIVED: u32 = 1;
const STOPS: u32 = 1 << 1;
const IS_WAITING: u32 = 1 << 2;
const IS_PACKED: u32 = 1 << 3;
const IS_WALKING: u32 = 1 << 4;
const IS_STILL: u32 = 1 << 5;
const FIGHTS: u32 = 1 << 6;
const NEEDS_ROOM: u32 = 1 << 7;
const KEEPS_PLACE: u32 = 1 << 8;
const ESCAPES: u32 = 1 << 9;

impl Figure {
    /// That of a body whose corridor leads to `target`.
    #[inline]
    pub(crate) fn new(
        locomotion: &LocomotionState,
        steering: &Steering,
        target: Vec3,
        fights: bool,
        keeps_place: bool,
    ) -> Self {
        let has_way = steering.is_walking == 1;
        let is_waiting = locomotion.pack.is_waiting == 1;
        let is_packed = locomotion.pack.is_packed == 1;
        let is_making_room = locomotion.shuffle.is_making_room();
        let stands = !has_way && locomotion.shuffle.is_at_rest();
        let is_carried_along = stands && locomotion.velocity.length_squared() > 0.25;
        let must_pass = if has_way {
            locomotion.hindered > ASKS_AFTER && (!is_packed || locomotion.pack.is_pushing == 1)
        } else {
            is_making_room
        };
        let flags = [
            (HAS_ARRIVED, locomotion.has_arrived == 1),
            (STOPS, steering.stops == 1),
            (IS_WAITING, is_waiting),
            (IS_PACKED, is_packed),
            (IS_WALKING, (has_way && !is_waiting) || is_carried_along),
            (IS_STILL, is_waiting || stands),
            (FIGHTS, fights),
            (KEEPS_PLACE, keeps_place),
            (
                ESCAPES,
                (has_way && locomotion.is_in_hazard == 1) || locomotion.shuffle.is_clearing(),
            ),
            (NEEDS_ROOM, locomotion.is_barred == 1 && must_pass),
        ];
        Self {
            bearing: if has_way || is_making_room {
                locomotion.bearing
            } else {
                Vec2::ZERO
            },
            pressing: if has_way { locomotion.pressing } else { 0.0 },
            priority: locomotion.give_way.priority(),
            target,
            arrived_at: locomotion.arrived_at,
            flags: flags
                .into_iter()
                .map(|(flag, is_set)| flag * u32::from(is_set))
                .sum(),
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        are_tame(&self.bearing)
            && are_tame(&self.pressing)
            && are_tame(&[self.target, self.arrived_at])
    }

    #[inline]
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The goal at which it has arrived, and still stands.
    #[inline]
    pub(super) fn arrived_at(&self) -> Option<Vec3> {
        self.has(HAS_ARRIVED).then_some(self.arrived_at)
    }

    /// The goal in whose crowd it stands, whether or not it has arrived.
    #[inline]
    pub(super) fn crowd_at(&self) -> Option<Vec3> {
        if self.has(IS_WAITING) {
            Some(self.target)
        } else {
            self.arrived_at()
        }
    }

    /// The goal that it is walking to, if it is to stop there.
    #[inline]
    pub(super) fn goal(&self) -> Option<Vec3> {
        self.has(STOPS).then_some(self.target)
    }

    /// Its goal, if it has come up against the crowd round that.
    #[inline]
    pub(super) fn packs_toward(&self) -> Option<Vec3> {
        self.has(IS_PACKED).then_some(self.target)
    }

    /// Whether it is under way, and not waiting.
    #[inline]
    pub(super) fn is_walking(&self) -> bool {
        self.has(IS_WALKING)
    }

    /// Whether it does not move at all.
    #[inline]
    pub(super) fn is_still(&self) -> bool {
        self.has(IS_STILL)
    }

    #[inline]
    pub(super) fn fights(&self) -> bool {
        self.has(FIGHTS)
    }

    /// Whether it sets its speed so as to keep its place behind a leader.
    #[inline]
    pub(super) fn keeps_place(&self) -> bool {
        self.has(KEEPS_PLACE)
    }

    /// Whether it is on its way out of a hazard, or clears the way for one who is.
    #[inline]
    pub(super) fn escapes(&self) -> bool {
        self.has(ESCAPES)
    }

    /// Whether it is held up by one who stands, and must pass.
    #[inline]
    pub(super) fn needs_room(&self) -> bool {
        self.has(NEEDS_ROOM)
    }
}
