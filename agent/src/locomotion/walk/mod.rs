//! Move, for bodies on the navmesh: each follows a corridor to a waypoint some way along its route, and steers round
//! the others.

pub mod arrival;
pub mod avoidance;
pub mod leg;
pub mod pack;
pub mod queue;
pub mod shuffle;
pub mod trouble;
pub mod turns;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use pack::{Gathering, GoalKind, Pack};
use populace_core::{Grid, Name, flat};
use populace_meta::Objects;
use populace_nav::{Ahead, Disc};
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
    /// Seconds for which it still reckons with someone coming the other way.
    wary: f32,
    /// The ends of the narrow place that it was last making for. They are the same if there was none.
    narrow: [Vec3; 2],
    /// How many came before it there.
    rank: u32,
    /// 1 if someone stood still in its way.
    pub(super) is_barred: u32,
    /// 1 if it touches one who stands on its goal, or who has arrived there.
    pub(super) touches_arrivals: u32,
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
    pub(crate) trouble: Trouble,
    pub(crate) right_of_way: RightOfWay,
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
        } else if self.right_of_way.is_waiting() {
            Some("it waits its turn at a place that is one body wide")
        } else {
            self.shuffle.explain()
        }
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
        let velocity = flat(position - std::mem::replace(&mut self.position, position)) / step;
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

/// What this frame has worked out for one body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    /// Whether it moves over the navmesh, and not along links.
    pub(crate) is_walking: bool,
    /// Whether it is to stop at its waypoint.
    pub(super) stops: bool,
    /// What kind of goal that is, if it has come up against anyone.
    pub(crate) goal_kind: GoalKind,
    /// How it may be moved, if it does not walk.
    pub(crate) footing: Footing,
    /// The fastest that it goes.
    pub(crate) speed: f32,
    ahead: Ahead,
    turn: Turn,
    signal: Signal,
    /// The velocity that takes it out of any bodies that it is inside.
    push: Vec2,
    /// The place of its intent among those of its chunk, unless it is suspended.
    pub(super) intent: Option<usize>,
    pub(super) draft: Draft,
}

/// What others know of a body, besides its disc.
#[derive(Clone, Copy, Default)]
pub(crate) struct Figure {
    pub(super) height: f32,
    pub(super) bearing: Vec2,
    pub(super) hindered: f32,
    /// The goal at which it has arrived, and still stands.
    pub(super) arrived_at: Option<Vec3>,
    /// The goal in whose crowd it stands, whether or not it has arrived.
    pub(super) crowd_at: Option<Vec3>,
    /// The goal that it is walking to, if it is to stop there.
    pub(super) goal: Option<Vec3>,
    pub(super) side: Name,
    pub(super) fights: bool,
    /// Whether it is under way and not waiting, and whether it does not move at all.
    pub(super) is_walking: bool,
    pub(super) is_still: bool,
    /// Its goal, if it has come up against the crowd round that.
    pub(super) packs_toward: Option<Vec3>,
    /// Whether it is held up by one who stands, and must pass.
    pub(super) needs_room: bool,
}

/// What one job of Move has worked out. It has its own cache lines, since each job writes its own.
#[repr(align(128))]
pub(crate) struct Chunk {
    /// Where its bodies start among the discs, and which intents are theirs.
    pub(super) first_place: usize,
    pub(super) first_intent: usize,
    intent_count: usize,
    /// One for each body.
    pub(super) paces: Vec<Pace>,
    /// Whether any of its bodies walks, or may be moved in this frame.
    pub(super) has_mover: bool,
    pub(super) updates: Vec<JourneyUpdate>,
    pub(super) queue_entries: Vec<QueueEntry>,
    pub(super) passers: Vec<Passer>,
    /// The intents that hazards and zones may change, and the bodies that ride others.
    pub(super) bounded: Vec<usize>,
    pub(super) riders: Vec<Rider>,
}

impl Chunk {
    fn new(first_place: usize) -> Self {
        Self {
            first_place,
            first_intent: 0,
            intent_count: 0,
            paces: Vec::with_capacity(GRAIN),
            has_mover: false,
            updates: Vec::with_capacity(GRAIN),
            queue_entries: Vec::with_capacity(GRAIN),
            passers: Vec::with_capacity(GRAIN),
            bounded: Vec::with_capacity(GRAIN),
            riders: Vec::with_capacity(GRAIN),
        }
    }

    fn clear(&mut self) {
        self.intent_count = 0;
        self.paces.clear();
        self.has_mover = false;
        self.updates.clear();
        self.queue_entries.clear();
        self.passers.clear();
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
    /// One of each for each body, in the order of the agents.
    pub(super) discs: Vec<Disc>,
    pub(super) figures: Vec<Figure>,
    /// For each agent, its place among those.
    places: Vec<u32>,
    queue_entries: Vec<QueueEntry>,
    passers: Vec<Passer>,
    sides: Vec<Side>,
    gatherings: Vec<Gathering>,
    grid: Grid,
    /// The rows whose routines are due.
    pub(super) due_rows: Vec<usize>,
}

impl Crowd {
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            chunks: (0..capacity).step_by(GRAIN).map(Chunk::new).collect(),
            discs: Vec::with_capacity(capacity),
            figures: Vec::with_capacity(capacity),
            places: vec![0; capacity],
            queue_entries: Vec::with_capacity(capacity),
            passers: Vec::with_capacity(capacity),
            sides: Vec::with_capacity(capacity),
            gatherings: Vec::with_capacity(pack::MOST_CROWDS),
            grid: Grid::with_capacity(capacity, 1),
            due_rows: Vec::with_capacity(capacity),
        }
    }

    /// Makes room for the bodies of `active`, and deals out the intents. Returns how many there are.
    pub(super) fn begin_frame(
        &mut self,
        objects: &Objects,
        brains: &Brains,
        active: &[u32],
    ) -> usize {
        self.discs.resize(active.len(), Disc::default());
        self.figures.resize(active.len(), Figure::default());
        self.chunks.iter_mut().for_each(Chunk::clear);
        let mut intents = 0;
        for (chunk, agents) in self.chunks.iter_mut().zip(active.chunks(GRAIN)) {
            chunk.first_intent = intents;
            for (place, &agent) in (chunk.first_place..).zip(agents) {
                let row = brains.object[agent as usize].index();
                self.places[agent as usize] = place as u32;
                chunk.intent_count += usize::from(!objects.is_suspended(row));
            }
            intents += chunk.intent_count;
        }
        intents
    }

    /// The place of the intent of the NPC `agent`, if it has one.
    pub(super) fn intent_of(&self, agent: usize) -> Option<usize> {
        let place = self.places[agent] as usize;
        let chunk = &self.chunks[place / GRAIN];
        Some(chunk.first_intent + chunk.paces[place % GRAIN].intent?)
    }
}
