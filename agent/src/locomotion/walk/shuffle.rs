//! A body that stands steps out of another, makes room for one who must pass, and then goes back to where it stood.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use populace_core::code;
use populace_nav::Disc;

use super::figure::Figure;
use super::foes::Foes;
use super::wish::slide;

/// Two that stand step apart when they are nearer than this share of their two radii, and until they are `APART`.
const TOO_NEAR: f32 = 0.92;
const APART: f32 = 0.98;
/// The least metres a second at which a body steps out of another, and the seconds in which it means to be out.
const CREEP: f32 = 0.35;
const PARTING: f32 = 0.4;
/// A body makes room for one who is held up within this many metres of touching it, and goes on while any comes at it within `IN_THE_WAY`.
const ASKED_WITHIN: f32 = 0.6;
const IN_THE_WAY: f32 = 1.2;
/// It is ahead of another if the cosine between that one's way and the line to it is above this.
const AHEAD: f32 = 0.5;
/// The metres that it leaves between itself and one who passes.
const ELBOW_ROOM: f32 = 0.1;
/// Seconds for which nobody must walk near it before it goes back, and for which it tries to part or to go back beyond what that takes.
const QUIET: f32 = 1.5;
const PATIENCE: f32 = 4.0;
/// A body is back where it stood within this many metres.
const BACK: f32 = 0.15;
/// The metres round it in which a body that stands looks for others, besides its radius.
pub(super) const RANGE: f32 = 2.0;

code! {
    /// Why a body that stands is moving.
    pub struct Purpose {
        /// It is not.
        NONE = 0,
        /// It is inside another.
        PARTING = 1,
        /// Another must pass.
        MAKING_ROOM = 2,
        /// It has made room, and stands until all have passed.
        ASIDE = 3,
        /// It goes back.
        RETURNING = 4,
        /// It could not part from another, and stands before it tries again.
        RESTING = 5,
        /// It goes on ahead of one who leaves a hazard.
        CLEARING = 6,
    }
}

/// How a body that stands may be moved.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Footing {
    /// Not at all: it is in furniture, or does not give way.
    #[default]
    Fixed,
    /// Only for one who insists, and then back, since it is in a slot or a cover.
    Posted,
    /// Only out of another body, since it plays an action or has no navmesh under it.
    Busy,
    /// And outward for one who leaves the hazard at whose edge it is. Making room for others could take it inside.
    Wary,
    /// For anyone who must pass too.
    Free,
}

/// The small steps of a body that stands.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shuffle {
    /// Where it stood before it made room.
    home: Vec2,
    /// Seconds that are left for its purpose.
    left: f32,
    purpose: Purpose,
    padding: [u8; 3],
}

/// One body that stands, among its neighbours.
pub(super) struct Stander<'a> {
    pub(super) discs: &'a [Disc],
    pub(super) figures: &'a [Figure],
    pub(super) own: usize,
    pub(super) neighbours: &'a [u32],
    pub(super) foes: Foes,
    pub(super) footing: Footing,
    /// The fastest that it goes.
    pub(super) speed: f32,
}

/// Which way a body that stands should go, before walls have a say.
pub(super) enum Step {
    Straight(Vec2),
    /// Out of the way of one who goes in this direction, to this side if it can.
    Aside {
        along: Vec2,
        side: Vec2,
    },
}

impl Shuffle {
    /// Whether its body stands quite still.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        matches!(
            self.purpose,
            Purpose::NONE | Purpose::ASIDE | Purpose::RESTING
        )
    }

    #[inline]
    pub(crate) fn is_making_room(&self) -> bool {
        matches!(self.purpose, Purpose::MAKING_ROOM | Purpose::CLEARING)
    }

    #[inline]
    pub(super) fn is_clearing(&self) -> bool {
        self.purpose == Purpose::CLEARING
    }

    #[inline]
    pub(super) fn is_parting(&self) -> bool {
        self.purpose == Purpose::PARTING
    }

    /// Says why its body moves, if it does.
    pub(crate) fn explain(&self) -> Option<&'static str> {
        match self.purpose {
            Purpose::PARTING => Some("it steps out of another body"),
            Purpose::MAKING_ROOM | Purpose::ASIDE => Some("it makes room for one who must pass"),
            Purpose::CLEARING => Some("it clears the way out of a hazard"),
            Purpose::RETURNING => Some("it goes back to where it stood"),
            _ => None,
        }
    }

    fn turn_to(&mut self, purpose: Purpose, seconds: f32) {
        self.purpose = purpose;
        self.left = seconds;
    }

    /// Moves on by some `seconds`, and says where its body should step.
    pub(super) fn review(&mut self, stander: &Stander<'_>, seconds: f32) -> Option<Step> {
        let place = stander.discs[stander.own].place;
        self.left = (self.left - seconds).max(0.0);
        if stander.footing != Footing::Busy
            && let Some(way) = stander.way_to_clear()
        {
            if matches!(
                self.purpose,
                Purpose::NONE | Purpose::PARTING | Purpose::RESTING
            ) {
                self.home = place;
            }
            self.turn_to(Purpose::CLEARING, 0.0);
            return Some(Step::Straight(way * stander.speed));
        }
        if matches!(stander.footing, Footing::Free | Footing::Posted)
            && let Some(step) = stander.room_to_make(self.is_making_room())
        {
            if matches!(
                self.purpose,
                Purpose::NONE | Purpose::PARTING | Purpose::RESTING
            ) {
                self.home = place;
            }
            self.turn_to(Purpose::MAKING_ROOM, 0.0);
            return Some(step);
        }
        let way_out = match self.purpose {
            // Slots lie where a designer put them.
            _ if stander.footing == Footing::Posted => None,
            Purpose::PARTING => stander.way_out(APART),
            _ => stander.way_out(TOO_NEAR),
        };
        match (self.purpose, way_out) {
            (Purpose::RESTING, _) if self.left > 0.0 => {}
            (Purpose::PARTING, Some(_)) if self.left == 0.0 => {
                self.turn_to(Purpose::RESTING, QUIET)
            }
            (Purpose::PARTING, Some(way)) => return Some(Step::Straight(way)),
            (_, Some(_)) => self.turn_to(Purpose::PARTING, PATIENCE),
            (Purpose::MAKING_ROOM | Purpose::CLEARING, None) => self.turn_to(Purpose::ASIDE, QUIET),
            (Purpose::ASIDE, None) if stander.has_walker_near() => self.left = QUIET,
            (Purpose::ASIDE, None) if self.left > 0.0 => {}
            (Purpose::ASIDE, None) => {
                self.turn_to(
                    Purpose::RETURNING,
                    PATIENCE + place.distance(self.home) / stander.speed.max(CREEP),
                );
            }
            (Purpose::RETURNING, None)
                if self.left > 0.0
                    && stander.footing != Footing::Busy
                    && place.distance(self.home) > BACK =>
            {
                let way = (self.home - place) / PARTING;
                return Some(Step::Straight(way.clamp_length_max(stander.speed)));
            }
            (Purpose::RETURNING, None)
                if stander.footing == Footing::Posted && place.distance(self.home) > BACK =>
            {
                self.turn_to(Purpose::ASIDE, QUIET);
            }
            _ => self.turn_to(Purpose::NONE, 0.0),
        }
        None
    }
}

impl Step {
    /// The velocity for it at up to `speed`, beside these `walls`.
    pub(super) fn velocity(&self, speed: f32, walls: &[(Vec2, f32)]) -> Vec2 {
        match *self {
            Self::Straight(velocity) => velocity,
            Self::Aside { along, side } => {
                let has_room = slide(side * speed, walls).dot(side) > 0.3 * speed;
                // Between walls, it goes ahead of the other until there is room.
                let direction = if has_room {
                    side + along * 0.3
                } else {
                    along + side * 0.3
                };
                direction.normalize() * speed
            }
        }
    }
}

impl Stander<'_> {
    /// Each neighbour, with where it is from here and the sum of the two radii.
    fn others(&self) -> impl Iterator<Item = (usize, Vec2, f32)> {
        let own = &self.discs[self.own];
        self.neighbours.iter().map(move |&other| {
            let disc = &self.discs[other as usize];
            (
                other as usize,
                disc.place - own.place,
                own.radius + disc.radius,
            )
        })
    }

    fn has_walker_near(&self) -> bool {
        self.others().any(|(other, ..)| {
            self.figures[other].bearing != Vec2::ZERO && !self.figures[other].is_still()
        })
    }

    /// The velocity that takes it out of the others, if any that stands is nearer than this `share` of their two radii.
    fn way_out(&self, share: f32) -> Option<Vec2> {
        /// The turn from one body's way out of a heap to the next one's, which is the golden angle.
        const FAN: f32 = 2.399_963;
        let is_inside = |&(other, offset, touching): &(usize, Vec2, f32)| {
            offset.length() < share * touching && !self.figures[other].is_walking()
        };
        self.others().find(is_inside)?;
        let (sine, cosine) = libm::sincosf(FAN * self.own as f32);
        let own_way = Vec2::new(cosine, sine);
        let mut push = own_way * 0.01;
        for (_, offset, touching) in self.others() {
            push += (-offset).normalize_or(own_way) * (touching - offset.length()).max(0.0);
        }
        let speed = (push.length() / PARTING).max(CREEP).min(self.speed);
        Some(push.normalize_or(own_way) * speed)
    }

    /// The direction in which it goes ahead of those who leave a hazard, if it is in the way of any. More come behind those, so a
    /// step aside would not do.
    fn way_to_clear(&self) -> Option<Vec2> {
        let mut way = Vec2::ZERO;
        for (other, offset, touching) in self.others() {
            let figure = &self.figures[other];
            let away = -offset.normalize_or_zero();
            if figure.escapes()
                && offset.length() < touching + ASKED_WITHIN
                && figure.bearing.dot(away) > AHEAD
                && !self.foes.contains(other as u32)
            {
                way += figure.bearing + away;
            }
        }
        way.try_normalize()
    }

    /// The step that makes room for the nearest who needs it. One that `has_begun` goes on until nobody comes at it.
    fn room_to_make(&self, has_begun: bool) -> Option<Step> {
        self.others().find_map(|(other, offset, touching)| {
            let figure = &self.figures[other];
            let along = figure.bearing;
            let gap = offset.length() - touching;
            let is_urgent = self.footing != Footing::Posted || figure.priority > 0;
            let is_asked = (figure.needs_room() && is_urgent && gap < ASKED_WITHIN)
                || (has_begun
                    && figure.is_walking()
                    && figure.packs_toward().is_none()
                    && gap < IN_THE_WAY);
            let across = along.perp_dot(-offset);
            let is_in_the_way = along.dot(offset) < 0.0 && across.abs() < touching + ELBOW_ROOM;
            let is_welcome = !self.foes.contains(other as u32);
            let side = along.perp() * if across < 0.0 { -1.0 } else { 1.0 };
            (is_asked && is_in_the_way && is_welcome).then_some(Step::Aside { along, side })
        })
    }
}
