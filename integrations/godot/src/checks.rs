//! Watches a scene, and says what went wrong in it. Lengths are metres.

use std::collections::BTreeMap;

use godot::prelude::*;
use populace::{EventKind, ObjectId};
use populace_sandbox::{Anomaly, AnomalyKind, Detector};

use crate::host::Npcs;

/// How far from its goal a walker may end, on the map and in height.
const GOAL_REACH: f32 = 1.0;
const GOAL_HEIGHT: f32 = 0.05;
/// For how long Godot may find no floor under a body.
const AIRBORNE_SECONDS: f32 = 0.5;
/// Every chaser must end this near to the player. Sixty capsules that touch would fill a radius of 2.5 m.
const CROWD_RADIUS: f32 = 5.0;
/// At least `FEWEST_ATTACKERS` must end this near to the player, and have attacked in the last `STILL_SECONDS`.
const ATTACK_REACH: f32 = 1.5;
const FEWEST_ATTACKERS: usize = 5;
/// In the last `STILL_SECONDS`, no body may travel farther than `STILL_TRAVEL`.
const STILL_SECONDS: f32 = 5.0;
const STILL_TRAVEL: f32 = 0.05;

/// What must hold at the end of a scene.
pub enum Aim {
    /// Each of these NPCs has arrived at its goal.
    Arrive(BTreeMap<ObjectId, Vector3>),
    /// All the others stand still round this player.
    Surround(ObjectId),
}

/// What is remembered of one body.
#[derive(Default)]
struct Record {
    position: Option<Vector3>,
    on_floor_at: f32,
    arrived_at: Option<f32>,
    acted_at: Option<f32>,
    /// How far it has travelled in the last `STILL_SECONDS` of the scene.
    late_travel: f32,
}

pub struct Checks {
    aim: Aim,
    /// The length of the scene.
    seconds: f32,
    /// Finds NPCs that are stuck, that pace, or that are in a body, in a wall or off the navmesh.
    detector: Detector,
    records: BTreeMap<ObjectId, Record>,
    /// The least distance that there has been between the feet of two bodies.
    closest: f32,
    /// The first failure of each NPC.
    pub failures: BTreeMap<ObjectId, String>,
}

impl Checks {
    pub fn new(aim: Aim, seconds: f32) -> Self {
        Self {
            aim,
            seconds,
            detector: Detector::default(),
            records: BTreeMap::new(),
            closest: f32::INFINITY,
            failures: BTreeMap::new(),
        }
    }

    /// Takes in the frame that ended `time` seconds from the start.
    pub fn take_frame(&mut self, npcs: &Npcs, time: f32) {
        let known = self.detector.anomalies().len();
        self.detector.take_frame(&npcs.world, time);
        for anomaly in self.detector.anomalies().split_at(known).1.to_vec() {
            if !self.waits_in_crowd(npcs, &anomaly) {
                self.fail(npcs, anomaly.object, &anomaly.to_string());
            }
        }
        self.take_events(npcs, time);
        self.take_bodies(npcs, time);
    }

    /// Those at the back of the crowd round a player are meant to stand, though the detector counts them as held up.
    fn waits_in_crowd(&self, npcs: &Npcs, anomaly: &Anomaly) -> bool {
        let Aim::Surround(player) = self.aim else {
            return false;
        };
        let offset = Vector3::from_array(anomaly.position) - npcs.bodies[&player].position();
        anomaly.kind == AnomalyKind::HeldUp && offset.length() <= CROWD_RADIUS
    }

    fn take_events(&mut self, npcs: &Npcs, time: f32) {
        for event in npcs.world.output().events {
            match event.kind {
                EventKind::Arrived => {
                    self.records.entry(event.object).or_default().arrived_at = Some(time);
                }
                EventKind::NoRoute | EventKind::ErrandDropped => {
                    let what = format!("its errand fails at {time:.1} s: {:?}", event.reason);
                    self.fail(npcs, event.object, &what);
                }
                _ => {}
            }
        }
    }

    fn take_bodies(&mut self, npcs: &Npcs, time: f32) {
        let mut positions: Vec<Vector3> = Vec::new();
        for (&object, body) in &npcs.bodies {
            let position = body.position();
            for other in &positions {
                self.closest = self.closest.min(other.distance_to(position));
            }
            positions.push(position);

            let record = self.records.entry(object).or_default();
            let before = record.position.replace(position);
            if time > self.seconds - STILL_SECONDS {
                record.late_travel += before.unwrap_or(position).distance_to(position);
            }
            if body.action.is_some() {
                record.acted_at = Some(time);
            }
            // The player never moves, so Godot never looks for its floor.
            let is_player = matches!(self.aim, Aim::Surround(player) if player == object);
            if body.node.is_on_floor() || before.is_none() || is_player {
                record.on_floor_at = time;
            }
            if time - record.on_floor_at > AIRBORNE_SECONDS {
                self.fail(npcs, object, &format!("is in the air at {time:.1} s"));
            }
        }
    }

    /// Notes a failure, with the NPC's explanation at this moment, less its long list of facts.
    fn fail(&mut self, npcs: &Npcs, object: ObjectId, what: &str) {
        self.failures.entry(object).or_insert_with(|| {
            let explanation = npcs.world.explain(object).unwrap_or_default();
            let lines = explanation
                .lines()
                .filter(|line| !line.starts_with("fact "));
            format!(
                "{object}: {what}\n    {}",
                Vec::from_iter(lines).join("\n    ")
            )
        });
    }

    /// Checks the end of the scene, and gives its measurements.
    pub fn finish(&mut self, npcs: &Npcs) -> String {
        let outcome = match &self.aim {
            Aim::Arrive(goals) => self.check_arrivals(npcs, &goals.clone()),
            &Aim::Surround(player) => self.check_crowd(npcs, player),
        };
        let mut most_travel = 0.0_f32;
        for &object in npcs.bodies.keys() {
            let travel = self.records[&object].late_travel;
            most_travel = most_travel.max(travel);
            if travel > STILL_TRAVEL {
                let what = format!("travels {travel:.2} m in the last {STILL_SECONDS} s");
                self.fail(npcs, object, &what);
            }
        }
        format!(
            "{outcome}; most travel in the last {STILL_SECONDS} s {most_travel:.2} m; closest pair {:.2} m",
            self.closest
        )
    }

    fn check_arrivals(&mut self, npcs: &Npcs, goals: &BTreeMap<ObjectId, Vector3>) -> String {
        let mut times = Vec::new();
        for (&object, &goal) in goals {
            let record = self.records.entry(object).or_default();
            let offset = record.position.unwrap_or(Vector3::INF) - goal;
            let is_there = offset.length() <= GOAL_REACH && offset.y.abs() <= GOAL_HEIGHT;
            match record.arrived_at {
                Some(time) if is_there => times.push(time),
                Some(_) => self.fail(npcs, object, &format!("ends {offset} from its goal")),
                None => self.fail(npcs, object, &format!("never arrives at {goal}")),
            }
        }
        let last = times.iter().copied().fold(0.0, f32::max);
        let count = times.len();
        format!("{count} of {} arrive, the last at {last:.1} s", goals.len())
    }

    fn check_crowd(&mut self, npcs: &Npcs, player: ObjectId) -> String {
        let middle = npcs.bodies[&player].position();
        let mut farthest = 0.0_f32;
        let mut attackers = 0;
        let mut quarters = [[0; 2]; 2];
        for object in npcs.world.objects().filter(|&object| object != player) {
            let record = self.records.entry(object).or_default();
            let offset = record.position.unwrap_or(Vector3::INF) - middle;
            let distance = offset.length();
            let still_attacks = record.acted_at > Some(self.seconds - STILL_SECONDS);
            farthest = farthest.max(distance);
            attackers += usize::from(still_attacks && distance <= ATTACK_REACH);
            quarters[usize::from(offset.x > 0.0)][usize::from(offset.z > 0.0)] += 1;
            if distance > CROWD_RADIUS {
                let what = format!("ends {distance:.1} m from the player");
                self.fail(npcs, object, &what);
            }
        }
        let quarters = quarters.as_flattened();
        let outcome = format!(
            "{attackers} attack, the farthest stands at {farthest:.1} m, and the quarters hold {quarters:?}"
        );
        if attackers < FEWEST_ATTACKERS || quarters.contains(&0) {
            self.fail(npcs, player, &format!("is not surrounded: {outcome}"));
        }
        outcome
    }
}
