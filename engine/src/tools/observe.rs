//! What the search for anomalies reads: what each object has been asked to do, and what the ground is like where it is.
//!
//! It is all in metres with Y up, and may change in any release.

use glam::Vec3;
use populace_agent::debug::observe;
use populace_agent::directive::queue;
use populace_core::{Cuboid, FloatMode, Name, ObjectId, flat, nearest_on_segment};
use populace_meta::Phase;
use populace_meta::travel::motion;
use populace_nav::Stage;
use populace_nav::mesh::Passage;

use crate::World;

/// A body within this many metres of the line of a jump, a climb or a ferry is crossing it.
const CROSSING_WIDTH: f32 = 1.5;
/// How far from a body the floor is looked for, in metres.
const FLOOR_REACH: f32 = 4.0;

/// The build of one object, and what it is supposed to be doing.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    /// The radius of its body.
    pub radius: f32,
    /// The height of its eyes.
    pub eye_height: f32,
    /// Metres a second at which it walks.
    pub walk_speed: f32,
    /// Whether its profile has a turn radius.
    pub is_vehicle: bool,
    /// Whether its profile can fly.
    pub is_flier: bool,
    /// Whether it is at a gate, or on a ferry.
    pub is_crossing: bool,
    /// Whether it waits in line for its turn at a narrow place.
    pub waits_its_turn: bool,
    /// Whether it is on an errand for the host.
    pub is_on_errand: bool,
    /// Whether that errand makes do with the nearest place that can be reached.
    pub or_nearest: bool,
    /// The goal of the errand that it is on, or that has just ended. There is none once a need has begun.
    pub errand_goal: Option<Vec3>,
    /// Where it is under way to, for any purpose.
    pub destination: Option<Vec3>,
    /// The slot that it holds, and the point from which that is entered.
    pub slot: Option<[Vec3; 2]>,
    /// The order that it has in hand, if that is about a fixed place or an option.
    pub order: Option<populace_agent::OpenOrder>,
}

/// The floor that is nearest to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Floor {
    /// The level has no geometry there, or its tile is not in memory.
    Unknown,
    /// There is none near by.
    Missing,
    /// This is the nearest point of the navmesh.
    At(Vec3),
}

#[doc(hidden)]
impl World {
    /// The build of `object`, and what it is supposed to be doing.
    pub fn assignment(&self, object: ObjectId) -> Option<Assignment> {
        let _mode = FloatMode::enter();
        let population = &self.tables.population;
        let objects = &population.objects;
        let scene = self.tables.environment.scene();
        let row = population.objects.ids.row(object)?;
        let agent_type = &scene.definitions.agent_types[usize::from(objects.kind[row])];
        let routine = &objects.routine[row];
        let (position, journey) = motion::standing(&scene.setting, &population.objects, row);
        let profile = scene.setting.routing.profile(journey.traveller.profile);
        let statics = scene.setting.statics;
        let task_slot = || {
            populace_agent::debug::observe::slot_of(
                &self.tables.agents.brains,
                self.tables.agent(row)?,
            )
        };
        let slot = routine
            .claim
            .thing()
            .map(|_| routine.slot)
            .or_else(task_slot);
        Some(Assignment {
            radius: agent_type.radius,
            eye_height: agent_type.eye_height,
            walk_speed: profile.speed.unwrap_or(objects.paces[row][0]),
            is_vehicle: profile.turn_radius.is_some(),
            is_flier: profile.flight.is_some(),
            is_crossing: matches!(journey.stage, Stage::AT_GATE | Stage::CROSSING)
                || journey.shore() != journey.node,
            waits_its_turn: objects
                .agent_of(row)
                .is_some_and(|agent| observe::waits_its_turn(&self.tables.agents.brains, agent)),
            is_on_errand: routine.phase == Phase::SENT,
            or_nearest: journey.or_nearest == 1,
            errand_goal: routine.number().is_none().then_some(routine.goal),
            destination: journey.is_under_way().then_some(journey.goal),
            slot: slot.map(|slot| {
                [
                    statics.slots()[slot as usize].position,
                    statics.approach(slot, position).0,
                ]
            }),
            order: queue::open_order(
                &scene,
                &population.objects,
                &population.places.slots,
                &self.tables.agents.knowledge.squads,
                object,
            ),
        })
    }

    /// The floor that is nearest to `point`, leaving props aside.
    pub fn floor_near(&self, point: Vec3) -> Floor {
        let _mode = FloatMode::enter();
        let environment = &self.tables.environment;
        let network = environment.routing.network();
        let is_on_crossing = |gate: &populace_nav::Gate| {
            let [from, to] = gate.ends.map(|end| flat(network.positions()[end as usize]));
            gate.doorway.is_none()
                && nearest_on_segment(from, to, flat(point)).distance(flat(point)) < CROSSING_WIDTH
        };
        let mut tiles =
            populace_core::tiles_over(flat(point) - FLOOR_REACH, flat(point) + FLOOR_REACH)
                .filter_map(|cell| network.atlas().find(cell));
        if network.atlas().radii().is_empty()
            || tiles.any(|tile| !environment.resident.held.contains(&(tile as u32)))
        {
            return Floor::Unknown;
        }
        let nearest = environment
            .resident
            .mesh
            .nearest_uncut(&Passage::free(0), point, FLOOR_REACH)
            .map(|spot| spot.point);
        if nearest.is_none_or(|floor| floor.distance(point) > 0.1) {
            // Authored links lead over water, and over ground that was never baked.
            let is_by_authored_link = environment.level.0.has_links
                && (!environment.resident.scenery.knows(point, point)
                    || network
                        .nearest_where(point, |_| true)
                        .is_some_and(|node| !network.is_mesh_node(node)));
            if is_by_authored_link || network.ways().gates.iter().any(is_on_crossing) {
                return Floor::Unknown;
            }
        }
        nearest.map_or(Floor::Missing, Floor::At)
    }

    /// Whether `point` is on the strip of floor that belongs to a door.
    pub fn is_in_doorway(&self, point: Vec3) -> bool {
        let _mode = FloatMode::enter();
        let mesh = &self.tables.environment.resident.mesh;
        let open = Passage::free(0);
        let shut = Passage {
            gate: &|_| None,
            ..open
        };
        let nearest = mesh.nearest(&open, point, FLOOR_REACH);
        let outside = mesh.nearest_open(&shut, point, FLOOR_REACH);
        nearest.map(|spot| spot.polygon) != outside.map(|spot| spot.polygon)
    }

    /// The props that block the way.
    pub fn solid_props(&self) -> impl Iterator<Item = Cuboid> + '_ {
        let _mode = FloatMode::enter();
        self.tables.environment.resident.solid_props()
    }

    /// Whether `task` is an action that ends by itself.
    pub fn is_finite_action(&self, task: populace_core::Name) -> bool {
        let _mode = FloatMode::enter();
        let definitions = self.tables.environment.scene().definitions;
        definitions.action(task).is_some_and(|action| !action.loops)
    }

    /// The volumes that `object` must keep out of.
    pub fn hazards_of(&self, object: ObjectId) -> Vec<Cuboid> {
        let _mode = FloatMode::enter();
        let population = &self.tables.population;
        let hazards = |row| {
            populace_agent::debug::observe::hazards_of(
                &self.tables.environment.scene(),
                &population.objects,
                &self.tables.agents.knowledge.volumes,
                row,
            )
        };
        population
            .objects
            .ids
            .row(object)
            .map(hazards)
            .unwrap_or_default()
    }

    /// The places at which `object` could meet a need of its schedule now, each with that need, however they are reached.
    pub fn free_places(&self, object: ObjectId) -> Vec<(Name, Vec3)> {
        let _mode = FloatMode::enter();
        let population = &self.tables.population;
        let places = |row| {
            populace_meta::debug::observe::free_places(
                &self.tables.environment.scene().setting,
                &population.objects,
                &population.places,
                row,
            )
        };
        population
            .objects
            .ids
            .row(object)
            .map(places)
            .unwrap_or_default()
    }

    /// Whether the `stimulus` that `object` has sensed is damage from `source`, and that is an enemy.
    pub fn is_attack(&self, object: ObjectId, stimulus: Name, source: ObjectId) -> bool {
        let _mode = FloatMode::enter();
        let population = &self.tables.population;
        let rows = population
            .objects
            .living(object)
            .zip(population.objects.living(source));
        rows.is_some_and(|(victim, attacker)| {
            observe::is_attack(
                &self.tables.environment.scene(),
                &population.objects,
                &self.tables.agents.brains,
                victim,
                stimulus,
                attacker,
            )
        })
    }
}
