//! Move, for bodies on the navmesh: each follows a corridor to a waypoint some way along its route, and steers round
//! the others.

pub mod arrival;
pub mod avoidance;
pub mod figure;
pub mod foes;
mod give_way;
mod lane;
pub mod leg;
pub mod lines;
mod motion;
mod neighbours;
pub mod pack;
pub mod queue;
pub mod shuffle;
mod standers;
mod touch;
pub mod trouble;
pub mod turns;
mod wish;

use bytemuck::{Pod, Zeroable};
use give_way::GiveWay;
use glam::{Vec2, Vec3};
use lines::PlaceInLine;
use pack::{Gathering, GoalKind, Pack};
use populace_core::{NONE, SECOND, Time, flat, table};
use populace_meta::Objects;
use populace_nav::{Ahead, Disc, KnownCorners, ProximityGrid};
use queue::{QueueEntry, Turn};
use shuffle::{Footing, Shuffle};
use trouble::Trouble;
use turns::{Passer, RightOfWay, Side, Signal};

use crate::Brains;
use crate::locomotion::ride::Rider;
use crate::locomotion::steer::{Draft, Intent};
use crate::locomotion::walker::JourneyUpdate;
use crate::tables::GRAIN;

/// A body this many metres from its goal is there.
pub(crate) const ARRIVED: f32 = 0.15;
/// Faster than this many metres a second, a body was put there.
const JUMP: f32 = 60.0;

/// How one body has been moving.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LocomotionState {
    /// Where it was in the last frame.
    position: Vec3,
    /// Its velocity as its poses show it, and as its last intent had it.
    pub(crate) velocity: Vec2,
    pub(crate) asked: Vec2,
    /// Fading sums of how far its velocity has followed its intents, and of how far it had to and for how long.
    response: [f32; 2],
    /// Seconds for which others have held it up.
    pub(super) hindered: f32,
    /// How hard it presses past those, from 0 to 1.
    pressing: f32,
    /// Seconds for which it still reckons with someone coming the other way.
    wary: f32,
    /// The ends of the narrow place that it was last making for. They are the same if there was none.
    narrow: [Vec3; 2],
    /// 1 if it has others close by on all sides.
    is_in_crush: u32,
    /// How many came before it there.
    rank: u32,
    /// 1 if someone stood still in its way.
    pub(super) is_barred: u32,
    /// 1 if that one is its enemy, who makes no room.
    is_opposed: u32,
    /// The second of play until which its NPC would rather fight such a one than its target, since it has found no way past.
    clears_way_until: u32,
    /// 1 if it touches one who stands on its goal, or who has arrived there.
    pub(super) touches_arrivals: u32,
    /// 1 if others have kept it for so long from a goal, near which is as good, that it stops where it is.
    pub(super) stops_short: u32,
    /// 1 if it is on its way out of a hazard.
    is_in_hazard: u32,
    /// The goal at which it has arrived, while `has_arrived` is 1.
    pub(super) arrived_at: Vec3,
    pub(super) has_arrived: u32,
    /// Which way it last wished to go, or zero.
    pub(super) bearing: Vec2,
    /// Seconds for which it has had no way.
    waited: f32,
    /// The waypoint to which it goes straight, while `is_direct` is 1.
    direct_to: Vec3,
    is_direct: u32,
    /// 1 if its way over the navmesh keeps it out of hazards.
    pub(crate) skirts_hazards: u32,
    /// 1 if it is off the ground.
    pub(crate) is_aloft: u32,
    pub(super) known_corners: KnownCorners,
    pub(crate) line: PlaceInLine,
    pub(crate) trouble: Trouble,
    pub(crate) right_of_way: RightOfWay,
    pub(crate) give_way: GiveWay,
    pub(crate) pack: Pack,
    pub(crate) shuffle: Shuffle,
    /// For a vehicle, which way it points, and the metres that it has left of a stroke back (below zero) or forth.
    pub(crate) heading: Vec2,
    pub(crate) stroke: f32,
}

impl LocomotionState {
    /// That of a body which stands at `position`.
    pub(crate) fn at(position: Vec3) -> Self {
        Self {
            position,
            response: [1.0, 0.1],
            ..Self::zeroed()
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        populace_core::validity::are_tame(self) && self.trouble.is_valid()
    }

    /// Says what others make the body do, if anything.
    pub(crate) fn explain_crowd(&self) -> Option<&'static str> {
        if self.pack.is_waiting == 1 {
            Some("it stands in the crowd round its goal, until there is a gap")
        } else if self.give_way.is_giving_way() {
            Some("it gives way to one who is held up")
        } else if self.right_of_way.is_waiting() {
            Some("it waits its turn at a place that is one body wide")
        } else {
            self.shuffle.explain()
        }
    }

    /// Whether it has lately given up a journey because an enemy stood in its way.
    #[inline]
    pub(crate) fn must_clear_way(&self, now: Time) -> bool {
        now / SECOND < Time::from(self.clears_way_until)
    }

    /// About how many seconds the body takes to follow a change of velocity.
    #[inline]
    pub(crate) fn lag(&self) -> f32 {
        (self.response[1] / self.response[0].max(1e-6)).min(0.5)
    }

    /// The speed from which it can stop within `metres`, with no more than one `step` of that in a frame.
    #[inline]
    pub(crate) fn braking(&self, metres: f32, step: f32) -> f32 {
        // It stops later than it is told to, by about what it covers in its lag.
        let overrun = self.velocity.length() * (self.lag() - step).max(0.0);
        (metres - overrun).max(0.15 * metres) / step.max(0.3)
    }

    #[inline]
    pub(super) fn measure(&mut self, position: Vec3, step: f32) {
        let velocity =
            flat(position - std::mem::replace(&mut self.position, position)) * (1.0 / step);
        let velocity = if velocity.length_squared() < JUMP * JUMP {
            velocity
        } else {
            Vec2::ZERO
        };
        let lack = self.asked - self.velocity;
        let gained = velocity - self.velocity;
        if lack.length_squared() > 0.05 {
            let [followed, owed] = self.response.map(|sum| sum * 0.97);
            self.response = [
                followed + gained.dot(lack).max(0.0),
                owed + lack.length_squared() * step.min(0.05),
            ];
        }
        self.velocity = velocity;
    }
}

/// What this frame has worked out for one body that steers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    pub(super) agent: usize,
    /// Seconds since it last steered, and the most for which it may hold a motion.
    pub(super) elapsed: f32,
    pub(super) longest_hold: f32,
    /// Whether it moves over the navmesh, and not along links.
    pub(crate) is_walking: bool,
    /// Whether it walks along links, where there is no navmesh.
    pub(crate) follows_links: bool,
    /// Whether it is to stop at its waypoint.
    pub(super) stops: bool,
    /// What kind of goal that is, if it has come up against anyone.
    pub(crate) goal_kind: GoalKind,
    /// How it may be moved, if it does not walk.
    pub(crate) footing: Footing,
    /// The fastest that it goes.
    pub(crate) speed: f32,
    pub(crate) foes: foes::Foes,
    ahead: Ahead,
    /// Whether it is in a sharp turn.
    is_turning: bool,
    turn: Turn,
    signal: Signal,
    /// The velocity that takes it out of any bodies that it is inside.
    push: Vec2,
    /// The place of its intent among those of its chunk, unless it is suspended.
    pub(super) intent: Option<usize>,
    pub(super) draft: Draft,
}

table! {
    /// Each real body in this frame, by its agent index.
    pub struct Bodies, BodiesPart {
        /// Where it is. One that is not solid is infinitely high.
        position: Vec3 as "position",
        /// What local avoidance knows of it.
        disc: Disc as "disc",
        /// The place of its intent, or `NONE` if it is suspended.
        intent: u32 as "intent",
    }
}

/// What one job of Move has worked out. It has its own cache lines, since each job writes its own.
#[repr(align(128))]
pub(crate) struct Chunk {
    /// Which intents are those of its bodies.
    pub(super) first_intent: usize,
    intent_count: usize,
    /// One for each body that steers round others in this frame.
    pub(super) paces: Vec<Pace>,
    /// Whether any of its bodies has come up against the crowd round its goal.
    pub(super) has_packed: bool,
    pub(super) updates: Vec<JourneyUpdate>,
    pub(super) queue_entries: Vec<QueueEntry>,
    pub(super) passers: Vec<Passer>,
    /// The agents who must steer in the next frame, because one of its bodies has come into their way.
    endangered: Vec<u32>,
    /// The intents that hazards and zones may change, and the bodies that ride others.
    pub(super) bounded: Vec<usize>,
    pub(super) riders: Vec<Rider>,
}

impl Chunk {
    fn new() -> Self {
        Self {
            first_intent: 0,
            intent_count: 0,
            paces: Vec::with_capacity(GRAIN),
            has_packed: false,
            updates: Vec::with_capacity(GRAIN),
            queue_entries: Vec::with_capacity(GRAIN),
            passers: Vec::with_capacity(GRAIN),
            endangered: Vec::with_capacity(GRAIN * touch::NEAREST),
            bounded: Vec::with_capacity(GRAIN),
            riders: Vec::with_capacity(GRAIN),
        }
    }

    fn clear(&mut self) {
        self.intent_count = 0;
        self.paces.clear();
        self.has_packed = false;
        self.updates.clear();
        self.queue_entries.clear();
        self.passers.clear();
        self.endangered.clear();
        self.bounded.clear();
        self.riders.clear();
    }

    /// Splits its own intents off the front of those that are `left`.
    pub(super) fn take_intents<'a>(&self, left: &mut &'a mut [Intent]) -> &'a mut [Intent] {
        left.split_off_mut(..self.intent_count)
            .expect("each chunk has its intents")
    }
}

/// The scratch memory of Move.
pub struct Crowd {
    pub(super) chunks: Vec<Chunk>,
    pub(super) bodies: Bodies,
    queue_entries: Vec<QueueEntry>,
    passers: Vec<Passer>,
    sides: Vec<Side>,
    gatherings: Vec<Gathering>,
    grid: ProximityGrid,
    /// The rows whose routines are due.
    pub(super) due_rows: Vec<usize>,
}

impl Crowd {
    pub(crate) fn new(capacity: usize) -> Self {
        let mut bodies = Bodies::with_capacity(capacity);
        (0..capacity).for_each(|agent| bodies.zero_row(agent));
        Self {
            chunks: (0..capacity).step_by(GRAIN).map(|_| Chunk::new()).collect(),
            bodies,
            queue_entries: Vec::with_capacity(capacity),
            passers: Vec::with_capacity(capacity),
            sides: Vec::with_capacity(capacity),
            gatherings: Vec::with_capacity(pack::MOST_CROWDS),
            grid: ProximityGrid::with_capacity(capacity),
            due_rows: Vec::with_capacity(capacity),
        }
    }

    /// Deals out the intents to the bodies of `active`. Returns how many there are.
    pub(super) fn begin_frame(
        &mut self,
        objects: &Objects,
        brains: &Brains,
        active: &[u32],
    ) -> usize {
        self.chunks.iter_mut().for_each(Chunk::clear);
        let mut intents = 0;
        for (chunk, agents) in self.chunks.iter_mut().zip(active.chunks(GRAIN)) {
            chunk.first_intent = intents;
            for agent in agents.iter().map(|&agent| agent as usize) {
                let has_intent = !objects.is_suspended(brains.object[agent].index());
                self.bodies.intent[agent] = if has_intent { intents as u32 } else { NONE };
                intents += usize::from(has_intent);
            }
            chunk.intent_count = intents - chunk.first_intent;
        }
        intents
    }

    /// Whether a hazard, a zone or a rider may change any intent of this frame.
    pub fn has_amendments(&self) -> bool {
        let has_some = |chunk: &Chunk| !chunk.bounded.is_empty() || !chunk.riders.is_empty();
        self.chunks.iter().any(has_some)
    }

    /// The place of the intent of the NPC `agent`, if it has one.
    pub(super) fn intent_of(&self, agent: usize) -> Option<usize> {
        let place = self.bodies.intent[agent];
        (place != NONE).then_some(place as usize)
    }
}
