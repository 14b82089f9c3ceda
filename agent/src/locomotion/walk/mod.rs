//! Move, for bodies on the navmesh: each follows a corridor to a waypoint some way along its route, and steers round
//! the others.

pub mod arrival;
pub mod crowd;
pub mod leg;
pub mod queue;
pub mod trouble;

use bytemuck::{Pod, Zeroable};
pub use crowd::ARENA_BYTES;
use glam::{Vec2, Vec3};
use populace_core::{Grid, Jobs, Parts, flat, seconds};
use populace_meta::{Objects, Places};
use populace_nav::{Ahead, Disc, Router};
use queue::{Comer, Turn};
use trouble::Trouble;

use crate::tables::GRAIN;
use crate::tasks::command::Commands;
use crate::{Brains, Knowledge, Scene};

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
    hindered: f32,
    /// Seconds for which it still reckons with someone coming the other way.
    wary: f32,
    /// The ends of the narrow place that it was last making for. They are the same if there was none.
    narrow: [Vec3; 2],
    /// How many came before it there.
    rank: u32,
    /// 1 if someone stood still in its way.
    is_barred: u32,
    /// 1 if it touches one who stands on its goal, or who has arrived there.
    touches_arrivals: u32,
    /// The goal at which it has arrived, while `has_arrived` is 1.
    arrived_at: Vec3,
    has_arrived: u32,
    /// Which way it last wished to go, or zero.
    bearing: Vec2,
    /// Seconds for which it has had no way.
    waited: f32,
    /// The waypoint to which it goes straight, while `is_direct` is 1.
    direct_to: Vec3,
    is_direct: u32,
    /// 1 if it is off the ground.
    pub(crate) is_aloft: u32,
    pub(crate) trouble: Trouble,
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
    fn measure(&mut self, position: Vec3, step: f32) {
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
    stops: bool,
    /// The fastest that it goes.
    speed: f32,
    pub(crate) velocity: Vec3,
    /// Which way it is making for, or zero.
    pub(crate) heading: Vec2,
    pub(crate) ahead: Ahead,
    turn: Turn,
}

/// What others know of a body, besides its disc.
#[derive(Clone, Copy)]
struct Figure {
    height: f32,
    bearing: Vec2,
    hindered: f32,
    /// The goal at which it has arrived, and still stands.
    arrived_at: Option<Vec3>,
}

/// The scratch memory of Move.
pub struct Crowd {
    /// One of each for each agent, in order.
    pub(crate) paces: Vec<Pace>,
    discs: Vec<Disc>,
    figures: Vec<Figure>,
    comers: Vec<Comer>,
    grid: Grid,
    /// For each agent, its place among those.
    pub(crate) places: Vec<u32>,
    /// Copies of the locomotion states, in the order of the objects' rows.
    pub(crate) locomotion_states: Vec<LocomotionState>,
}

impl Crowd {
    pub(crate) fn new(capacity: usize) -> Self {
        let paces = Vec::with_capacity(capacity);
        let discs = Vec::with_capacity(capacity);
        let figures = Vec::with_capacity(capacity);
        Self {
            paces,
            discs,
            figures,
            comers: Vec::with_capacity(capacity),
            grid: Grid::with_capacity(capacity, 1),
            places: vec![0; capacity],
            locomotion_states: Vec::with_capacity(capacity),
        }
    }
}

/// Works out the velocity of each body of `active` that is on the navmesh, and sees to those that are stuck.
pub fn walk(
    scene: &Scene<'_>,
    objects: &mut Objects,
    places: &Places,
    router: &mut Router,
    brains: &mut Brains,
    knowledge: &Knowledge,
    commands: &Commands,
    crowd: &mut Crowd,
    active: &[u32],
    jobs: &mut Jobs,
) {
    let step = seconds(scene.setting.clocks.step);
    let routing = scene.setting.routing;
    let mesh = scene.setting.mesh;
    let who = &brains.object;
    let gates = routing.open_gates();
    let runs = brains
        .locomotion
        .part()
        .deal(active, GRAIN)
        .zip(router.corridors.part().deal(active, GRAIN));
    jobs.for_each(
        c"footing",
        runs,
        |((active, mut locomotion_states), (_, mut corridors)), _| {
            for agent in active.iter().map(|&agent| agent as usize) {
                let row = who[agent].index();
                let corridor = &mut corridors[agent];
                if step > 0.0 {
                    locomotion_states[agent].measure(objects.position(row), step);
                }
                if !mesh.tiles().is_empty() {
                    corridor.traveller = objects.journey[row].traveller;
                    corridor.size = mesh.atlas().size_for(scene.radius(objects, row));
                    corridor.follow(
                        mesh,
                        &routing.passage(&corridor.traveller, corridor.size, &gates),
                        objects.position(row),
                    );
                }
            }
        },
    );

    crowd.paces.clear();
    for (place, agent) in active.iter().map(|&agent| agent as usize).enumerate() {
        let row = brains.object[agent].index();
        let is_held = !objects.decides(row)
            || objects.mover(row) != row
            || commands.is_exiting(agent, scene.now())
            || brains.overrides[agent].halts == 1;
        if !is_held {
            trouble::watch(scene, objects, router, brains, agent, step);
        }
        let pace = if is_held {
            Pace::default()
        } else {
            leg::lead(
                scene, objects, places, router, brains, knowledge, agent, step,
            )
        };
        crowd.paces.push(pace);
        crowd.places[agent] = place as u32;
    }
    if crowd.paces.iter().any(|pace| pace.is_walking) {
        crowd::avoid_neighbours(scene, objects, router, brains, crowd, active, jobs);
    }
}
