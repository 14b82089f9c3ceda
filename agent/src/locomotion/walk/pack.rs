//! A crowd packs round its goal. A body that comes up against it goes round to where it is thinnest, and then stands still until there
//! is a gap.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::flat;
use populace_nav::{Corridor, Disc, Wish};

use super::figure::Figure;

/// Two bodies touch if the gap between them is under this many metres. Arriving uses the same, or one could wait for ever just out of touch.
pub(super) const TOUCH: f32 = 0.45;
/// The same for one that goes round a crowd. It would else lose touch at each step, and turn back.
const TOUCH_WHILE_CIRCLING: f32 = 0.9;
/// One who fights within this many metres of a loose goal, besides the two radii, is at the front of its crowd.
const FRONT: f32 = 2.0;
/// Two goals within these metres draw the same crowd: exact ones, and loose ones.
const SAME_PLACE: f32 = 0.5;
pub(super) const SAME_CROWD: f32 = 2.5;
/// A body stands when it has been held up for this many seconds, and gains fewer metres a second than `STALLED`.
const SETTLING: f32 = 0.6;
const STALLED: f32 = 0.2;
/// It walks on when it could have gained `GAP` metres a second for `GAP_SECONDS`.
const GAP: f32 = 0.4;
const GAP_SECONDS: f32 = 0.3;
/// The share of the ground in a packed crowd that bodies cover.
const DENSITY: f32 = 0.5;
/// A body goes round a crowd for up to this many seconds. Each second for which it is held up in that counts `HELD_UP` times.
const CIRCLING: f32 = 12.0;
const HELD_UP: f32 = 5.0;
/// One that could not get round asks the crowd for room, for this many seconds.
const PUSHING: f32 = 4.0;
/// A body is at a door within this many metres of its entry.
const AT_DOOR: f32 = 0.6;
/// A body skirts a crowd if it goes across its way by over this many metres a second.
const SKIRTING: f32 = 0.5;
/// The cosine and the sine of the turn from its way that takes it round.
const TANGENT: Vec2 = Vec2::new(0.1, 0.995);
/// The most crowds that are counted in one frame.
pub(super) const MOST_CROWDS: usize = 32;

/// What kind of goal a body stops at.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum GoalKind {
    /// A slot or a cover of its own, or none at all. It asks all who stand in its way for room.
    #[default]
    Own,
    /// A point to which others may be sent too.
    Exact,
    /// A character, or a spot to stroll or flee to. Near it is as good.
    Loose,
}

/// A body's place in a crowd.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pack {
    /// 1 if it has come up against the crowd round its goal.
    pub(crate) is_packed: u8,
    /// 1 if it stands there.
    pub(crate) is_waiting: u8,
    /// 1 if it is going round that.
    pub(crate) is_circling: u8,
    /// 1 if it goes round to the right, 2 if to the left, or zero.
    side: u8,
    /// 1 if it asks that for room, since it stands too far out and cannot get round.
    pub(crate) is_pushing: u32,
    /// Seconds for which there has been a gap, for which it has gone round and then pushed, and for which it has pushed at a door.
    gap_seconds: f32,
    circled: f32,
    pushed: f32,
}

/// Those who stand round one goal.
#[derive(Clone, Copy)]
pub(crate) struct Gathering {
    goal: Vec3,
    /// The sum of the squares of their radii.
    cover: f32,
    /// Metres from the goal to the nearest.
    hollow: f32,
}

/// Adds to `crowds` those that any of the `active` bodies has come up against.
pub(super) fn count_crowds(
    discs: &[Disc],
    figures: &[Figure],
    active: &[u32],
    crowds: &mut Vec<Gathering>,
) {
    let bodies = || {
        active
            .iter()
            .map(|&agent| (&discs[agent as usize], &figures[agent as usize]))
    };
    for goal in bodies().filter_map(|(_, figure)| figure.packs_toward()) {
        if crowds.len() < MOST_CROWDS
            && !crowds
                .iter()
                .any(|crowd| crowd.goal.distance(goal) < SAME_CROWD)
        {
            crowds.push(Gathering {
                goal,
                cover: 0.0,
                hollow: FRONT,
            });
        }
    }
    for (disc, figure) in bodies().filter(|(_, figure)| figure.is_still()) {
        for crowd in &mut *crowds {
            let distance = disc.place.distance(flat(crowd.goal));
            if figure
                .crowd_at()
                .is_some_and(|its| its.distance(crowd.goal) < SAME_CROWD)
            {
                crowd.cover += disc.radius * disc.radius;
                crowd.hollow = crowd.hollow.min(distance);
            }
        }
    }
}

/// Where the one is, from the body of `wish`, that it touches ahead and that stands at its `goal` or in the crowd round that.
#[inline]
pub(super) fn touched_member(
    discs: &[Disc],
    figures: &[Figure],
    wish: &Wish,
    goal: Vec3,
    kind: GoalKind,
    pack: &Pack,
) -> Option<Vec2> {
    if kind == GoalKind::Own {
        return None;
    }
    let own = &discs[wish.disc as usize];
    let distance = own.place.distance(flat(goal));
    let gap = if pack.is_circling == 1 {
        TOUCH_WHILE_CIRCLING
    } else {
        TOUCH
    };
    let touches = |&&other: &&u32| {
        let other = &discs[other as usize];
        let metres = own.radius + other.radius + gap;
        other.place.distance_squared(own.place) < metres * metres
    };
    wish.neighbours.0[..wish.neighbours.1]
        .iter()
        .filter(touches)
        .find_map(|&other| {
            let disc = &discs[other as usize];
            let figure = &figures[other as usize];
            let touching = own.radius + disc.radius;
            let (front, same_goal) = if kind == GoalKind::Exact {
                (SAME_PLACE.max(disc.radius), SAME_PLACE)
            } else {
                (FRONT + touching, SAME_CROWD)
            };
            let offset = disc.place - own.place;
            let theirs = disc.place.distance(flat(goal));
            let is_ahead =
                offset.dot(wish.velocity) > 0.0 && (theirs < distance || distance > 2.0 * FRONT);
            // One who merely stands near a loose goal is in the way, and no crowd.
            let front = if figure.fights() {
                front
            } else {
                front.min(SAME_PLACE + touching)
            };
            let is_member = (!figure.is_walking() && theirs < front)
                || figure
                    .crowd_at()
                    .is_some_and(|its| its.distance(goal) < same_goal);
            (is_ahead && is_member).then_some(offset)
        })
}

impl Pack {
    /// Whether its body should look for a crowd round its goal, even if nothing holds it up.
    #[inline]
    pub(crate) fn has_met_crowd(&self) -> bool {
        self.side != 0
    }

    /// Notes the `member` of a crowd that the body with this `disc` touches, if any. Returns its `wish`, turned so as to go round that
    /// crowd if it stands farther out than a round one would reach.
    #[inline]
    pub(super) fn steer(
        &mut self,
        member: Option<Vec2>,
        disc: &Disc,
        corridor: &Corridor,
        kind: GoalKind,
        crowds: &[Gathering],
        wish: Vec2,
        step: f32,
    ) -> Vec2 {
        let was_packed = std::mem::replace(&mut self.is_packed, member.is_some().into()) == 1;
        self.is_circling = 0;
        self.is_pushing = 0;
        let Some(member) = member else {
            self.circled = (self.circled - step / HELD_UP).max(0.0);
            return wish;
        };
        // One that already skirts the crowd goes on that way. It would else turn back at each touch.
        let across = wish.normalize_or_zero().perp_dot(disc.velocity);
        if !was_packed && across.abs() > SKIRTING {
            self.side = 1 + u8::from(across < 0.0);
        } else if self.side == 0 {
            self.side = 1 + u8::from(wish.perp_dot(member) > 0.0);
        }
        let goal = corridor.target;
        // A crowd is counted only once somebody has come up against it.
        let uncounted = if was_packed || kind != GoalKind::Exact {
            f32::INFINITY
        } else {
            SAME_PLACE + 2.0 * disc.radius
        };
        let reach = crowds
            .iter()
            .find(|crowd| crowd.goal.distance(goal) < SAME_CROWD)
            .map_or(uncounted, |crowd| {
                (crowd.cover / DENSITY + crowd.hollow * crowd.hollow).sqrt() + 2.0 * disc.radius
            });
        // There is no way round a crowd that reaches into a door. One who is at that door pushes, and those behind it wait.
        let door = if kind == GoalKind::Exact {
            corridor.single_file()
        } else {
            None
        };
        let is_at_door = door.is_some_and(|door| {
            let is_near = |[left, right]: [Vec3; 2]| {
                flat(left.midpoint(right)).distance(disc.place) < AT_DOOR
            };
            door.entry.is_none_or(is_near)
        });
        if is_at_door && self.pushed < PUSHING {
            self.is_pushing = 1;
            self.is_waiting = 0;
            self.pushed += step;
        }
        if door.is_some() || self.is_waiting == 1 || disc.place.distance(flat(goal)) <= reach {
            return wish;
        } else if self.circled >= CIRCLING {
            if kind == GoalKind::Exact && self.circled < CIRCLING + PUSHING {
                self.is_pushing = 1;
                self.circled += step;
            }
            return wish;
        }
        self.is_circling = 1;
        // One that is quick uses up its time in one round.
        let rounds =
            wish.length() * CIRCLING / (std::f32::consts::TAU * disc.place.distance(flat(goal)));
        self.circled += step * (rounds - 1.0).max(0.0);
        let sign = if self.side == 1 { 1.0 } else { -1.0 };
        (TANGENT * Vec2::new(1.0, sign)).rotate(wish)
    }

    /// Whether a body stands, that could take this `velocity` for its `wish`, and that has been `hindered` for some seconds.
    #[inline]
    pub(super) fn holds_back(
        &mut self,
        wish: Vec2,
        velocity: Vec2,
        hindered: f32,
        step: f32,
    ) -> bool {
        let (direction, speed) = wish.normalize_and_length();
        let gain = velocity.dot(direction);
        if self.is_circling == 1 {
            self.circled += if gain < STALLED { HELD_UP * step } else { step };
            self.circled = self.circled.min(CIRCLING);
            return false;
        } else if self.is_pushing == 1 {
            return false;
        }
        let has_gap = gain >= GAP.min(0.8 * speed) || -gain > GAP;
        self.gap_seconds = if has_gap && self.is_waiting == 1 {
            self.gap_seconds + step
        } else {
            0.0
        };
        let waits = if self.is_waiting == 1 {
            self.gap_seconds < GAP_SECONDS
        } else {
            hindered > SETTLING && gain < STALLED && !has_gap
        };
        self.is_waiting = u8::from(waits && self.is_packed == 1);
        self.is_waiting == 1
    }
}
