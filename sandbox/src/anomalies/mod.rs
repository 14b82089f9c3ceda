//! The search for anomalies: things that NPCs do and that no designer would want.
//!
//! It compares where bodies really are and what they really do with what they were asked. It only reads the world,
//! between frames, so it works the same on a scenario and on a recording.

mod combat;
mod errands;
mod finding;
mod idleness;
mod movement;
mod overlaps;
mod placement;
mod restarts;

use std::collections::BTreeMap;

use glam::Vec3;
use populace::internal::Assignment;
use populace::{Event, Object, ObjectId, ObjectState, Presence, World};

use crate::Terrain;
pub(crate) use finding::Allowance;
pub use finding::{Anomaly, AnomalyKind};

/// Seconds from one look at the real and bulk objects to the next.
const LOOK_EVERY: f32 = 0.1;
/// In a world of more objects than this, the virtual ones get only every `FAR_LOOKS`th look.
const SMALL_WORLD: usize = 500;
const FAR_LOOKS: u64 = 20;
/// An NPC's anomaly of one kind is a new one only after this many seconds without any.
const QUIET_SECONDS: f32 = 30.0;
/// Two bodies touch if the gap between them is under this many metres.
const TOUCH: f32 = 0.6;
/// The most anomalies that are listed.
const MOST_ANOMALIES: usize = 10_000;

/// One NPC at one moment.
struct Sample<'a> {
    world: &'a World,
    /// What the sandbox knows of the ground. A recording has none.
    terrain: Option<&'a Terrain>,
    /// Seconds since the start.
    time: f32,
    id: ObjectId,
    object: Object,
    assignment: Assignment,
    position: Vec3,
}

impl<'a> Sample<'a> {
    /// `None` for one that is gone or dead, or that another carries.
    fn of(world: &'a World, terrain: Option<&'a Terrain>, time: f32, id: ObjectId) -> Option<Self> {
        let object = world.object(id)?;
        if object.health == 0.0
            || object.state == ObjectState::Carried
            || (object.suspended && !object.parent.is_null())
        {
            return None;
        }
        Some(Self {
            world,
            terrain,
            time,
            id,
            object,
            assignment: world.assignment(id)?,
            position: object.position.into(),
        })
    }

    fn text(&self, name: populace::Name) -> &'a str {
        self.world.content().text(name)
    }

    /// The world that knows most of the level's geometry.
    fn ground(&self) -> &'a World {
        self.terrain
            .and_then(|terrain| terrain.survey.as_ref())
            .unwrap_or(self.world)
    }

    fn travel(&self) -> populace::Travel {
        let mut travel = populace::Travel::default();
        travel.object = self.id;
        travel
    }

    /// The others whose bodies touch its own.
    fn touching(&self) -> impl Iterator<Item = Sample<'a>> {
        let others = self.world.objects().filter(|&id| id != self.id);
        others
            .filter_map(|id| Self::of(self.world, self.terrain, self.time, id))
            .filter(|other| {
                let reach = self.assignment.radius + other.assignment.radius + TOUCH;
                self.position.distance(other.position) < reach
            })
    }

    /// A real NPC that it touches while it is under way.
    fn obstructor(&self) -> Option<Sample<'a>> {
        self.assignment.destination?;
        self.touched_npc()
    }

    /// A real NPC that it touches.
    fn touched_npc(&self) -> Option<Sample<'a>> {
        self.touching()
            .find(|other| other.object.presence == Presence::Real && !other.object.suspended)
    }

    /// Whether it stands where an order has it stay.
    fn holds_ordered_place(&self) -> bool {
        /// The metres by which it may be outside the order's radius.
        const SLACK: f32 = 2.5;
        self.assignment.order.is_some_and(|order| {
            order.endures
                && order
                    .place
                    .is_some_and(|place| place.distance(self.position) <= order.radius + SLACK)
        })
    }

    /// The length of its shortest way between two points, if it has one.
    fn way_length(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let path = self
            .world
            .path(&self.travel(), from.into(), to.into())
            .ok()??;
        Some(
            path.points
                .windows(2)
                .map(|pair| Vec3::from(pair[0]).distance(pair[1].into()))
                .sum(),
        )
    }
}

/// What one check has found: the kind, and a clause that says what the NPC does.
type Finding = Option<(AnomalyKind, String)>;

/// What each check remembers of one NPC.
#[derive(Default)]
struct Record {
    headway: movement::Headway,
    pacing: movement::Pacing,
    errand: errands::ErrandWatch,
    order: errands::OrderWatch,
    placement: placement::PlacementWatch,
    restarts: restarts::Restarts,
    idleness: idleness::Idleness,
    under_fire: combat::UnderFire,
}

/// Watches a run or a replay, frame by frame.
#[derive(Default)]
pub struct Detector {
    records: BTreeMap<ObjectId, Record>,
    overlaps: overlaps::Overlaps,
    /// When each NPC last had each kind of anomaly.
    last_seen: BTreeMap<(ObjectId, AnomalyKind), f32>,
    allowed: Vec<Allowance>,
    next_look: f32,
    looks: u64,
    anomalies: Vec<Anomaly>,
}

impl Detector {
    pub(crate) fn allowing(allowed: Vec<Allowance>) -> Self {
        Self {
            allowed,
            ..Self::default()
        }
    }

    /// What it has found so far, in the order of time.
    pub fn anomalies(&self) -> &[Anomaly] {
        &self.anomalies
    }

    /// Takes in the frame that `world` has just run, which ended `time` seconds from the start. The world must answer in
    /// metres with Y up.
    pub fn take_frame(&mut self, world: &World, time: f32) {
        self.observe(world, None, time, world.output().events, &|_| None);
    }

    pub(crate) fn observe(
        &mut self,
        world: &World,
        terrain: Option<&Terrain>,
        time: f32,
        events: &[Event],
        name_of: &dyn Fn(ObjectId) -> Option<String>,
    ) {
        let first_new = self.anomalies.len();
        for command in world
            .output()
            .commands
            .iter()
            .filter(|it| it.kind == populace::CommandKind::StartAction)
        {
            self.records
                .entry(command.object)
                .or_default()
                .under_fire
                .note_action();
        }
        for event in events {
            if let Some(sample) = Sample::of(world, terrain, time, event.object)
                && !sample.object.suspended
            {
                self.take_event(&sample, event);
            }
        }
        if time >= self.next_look {
            self.next_look = time + 0.99 * LOOK_EVERY;
            self.look(world, terrain, time);
        }
        for anomaly in &mut self.anomalies[first_new..] {
            anomaly.name = name_of(anomaly.object);
        }
    }

    fn take_event(&mut self, sample: &Sample<'_>, event: &Event) {
        let record = self.records.entry(sample.id).or_default();
        record.under_fire.take_event(sample, event);
        record.headway.take_event(event);
        record.pacing.take_event(sample, event);
        let findings = [
            record.errand.take_event(sample, event),
            record.order.take_event(sample, event),
            errands::judge_start_of_need(sample, event),
            record.restarts.take_event(sample, event),
        ];
        findings
            .into_iter()
            .for_each(|finding| self.note(sample, finding));
    }

    fn look(&mut self, world: &World, terrain: Option<&Terrain>, time: f32) {
        let sees_all = world.stats().dynamic <= SMALL_WORLD || self.looks.is_multiple_of(FAR_LOOKS);
        self.looks += 1;
        let ids: Vec<ObjectId> = if sees_all {
            self.records.retain(|&id, _| world.object(id).is_some());
            world.objects().collect()
        } else {
            let output = world.output();
            output
                .intents
                .iter()
                .map(|intent| intent.object)
                .chain(output.bulk.iter().map(|it| it.object))
                .collect()
        };
        let props: Vec<_> = world.solid_props().collect();
        let mut samples = Vec::with_capacity(ids.len());
        for id in ids {
            match Sample::of(world, terrain, time, id) {
                Some(sample) => samples.push(sample),
                None => _ = self.records.remove(&id),
            }
        }
        for sample in &samples {
            if sample.object.suspended {
                self.records.remove(&sample.id);
                continue;
            }
            let record = self.records.entry(sample.id).or_default();
            let findings = [
                record.headway.look(sample),
                record.pacing.look(sample),
                record.errand.look(sample),
                record.order.look(sample),
                record.placement.look_at_floor(sample),
                record.placement.look_at_walls(sample),
                record.placement.look_at_props(sample, &props),
                record.placement.look_at_hazards(sample),
                record.idleness.look(sample),
                record.under_fire.look(sample),
            ];
            findings
                .into_iter()
                .for_each(|finding| self.note(sample, finding));
        }
        for (sample, finding) in self.overlaps.look(&samples) {
            self.note(sample, finding);
        }
    }

    /// Lists what a check has found, unless that goes on from an anomaly which is listed already.
    fn note(&mut self, sample: &Sample<'_>, finding: Finding) {
        let Some((kind, detail)) = finding else {
            return;
        };
        let presence = sample.object.presence;
        let last = self.last_seen.insert((sample.id, kind), sample.time);
        let is_new = last.is_none_or(|last| sample.time - last > QUIET_SECONDS);
        let is_allowed = self
            .allowed
            .iter()
            .any(|allowance| allowance.covers(kind, presence));
        if is_new && !is_allowed && self.anomalies.len() < MOST_ANOMALIES {
            self.anomalies.push(Anomaly {
                kind,
                time: sample.time,
                object: sample.id,
                type_name: sample.text(sample.object.type_name).to_owned(),
                name: None,
                presence,
                position: sample.position.into(),
                detail,
            });
        }
    }
}

/// Counts the seconds for which something has held without a break.
#[derive(Default)]
struct Spell {
    since: Option<f32>,
}

impl Spell {
    /// How long it has held by `time`, which is zero if it does not hold now.
    fn update(&mut self, holds: bool, time: f32) -> f32 {
        self.since = holds.then(|| self.since.unwrap_or(time));
        self.since.map_or(0.0, |since| time - since)
    }
}

/// Whether a player could see an object of this `presence`.
fn is_shown(presence: Presence) -> bool {
    presence != Presence::Virtual
}
