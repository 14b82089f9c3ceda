//! Stimuli: noises, hits and whatever else a game declares, and what NPCs remember of them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{
    Cause, Cuboid, Duration, Event, EventKind, Events, FactType, Fault, NONE, Name, ObjectId, Time, seconds,
};
use populace_meta::{Population, Presence};
use serde::{Deserialize, Serialize};

use crate::{Agents, AlertLevel, PARAMETERS, Scene, Volume};

/// Something that has happened in the game, of a kind that content declares.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stimulus {
    /// Its kind.
    pub name: Name,
    /// Where it happened.
    pub position: [f32; 3],
    /// Who caused it, or null. That one does not sense it.
    pub source: ObjectId,
    /// The only one who senses it, at any distance and in any presence. With null, all real NPCs in its radius do.
    pub target: ObjectId,
    /// That radius, or zero for the one in content.
    pub radius: f32,
    /// Its parameters in the order of their names, unless they are the defaults.
    pub parameters: Option<[f32; PARAMETERS]>,
}

impl Stimulus {
    /// One that nobody caused, with all that content says of its kind.
    pub fn new(name: Name, position: [f32; 3]) -> Self {
        Self { name, position, source: ObjectId::NULL, target: ObjectId::NULL, radius: 0.0, parameters: None }
    }
}

/// A kind of stimulus.
pub(crate) struct StimulusKind {
    pub(crate) name: Name,
    pub(crate) radius: f32,
    pub(crate) memory: Time,
    pub(crate) is_urgent: bool,
    /// Each with its default.
    pub(crate) parameters: Vec<(FactType, f32)>,
    /// A place in `Library::writes`.
    pub(crate) writes: usize,
    /// What it adds to alertness, and the highest level that it can lead to.
    pub(crate) alertness: f32,
    pub(crate) cap: AlertLevel,
    /// What it adds to the threat of its source, and the parameter that this is multiplied by.
    pub(crate) threat: f32,
    pub(crate) threat_by: Option<usize>,
    /// Whether it tells where its source is. Otherwise that is taken to be where it happened.
    pub(crate) reveals: bool,
    /// The kind of volume that it leaves, and for how long.
    pub(crate) leaves: Option<(Name, Duration)>,
}

/// The last stimulus of one kind that an NPC sensed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Memory {
    at: Time,
    pub(crate) position: Vec3,
    pub(crate) parameters: [f32; PARAMETERS],
    /// 1 once there has been one.
    is_set: u32,
}

impl Memory {
    #[inline]
    pub(crate) fn if_fresh(&self, kind: &StimulusKind, now: Time) -> Option<&Self> {
        (self.is_set == 1 && now - self.at < kind.memory).then_some(self)
    }

    /// Where it was, however long ago.
    pub(crate) fn place(&self) -> Option<Vec3> {
        (self.is_set == 1).then_some(self.position)
    }

    pub(crate) fn age(&self, now: Time) -> f32 {
        seconds(now - self.at)
    }
}

impl Agents {
    /// Lets a stimulus bear on the alertness of the NPC in `seat`, and in combat on what that knows of its `source`.
    fn take_alarm(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        seat: usize,
        (kind, memory): (&StimulusKind, &Memory),
        source: ObjectId,
    ) {
        let (row, alert) = (self.brains.object[seat].index(), &mut self.brains.alert[seat]);
        if kind.alertness > 0.0 {
            if self.brains.contacts[seat][0].known == 0 {
                alert.attend_to(source, memory.position, scene.now());
            }
            alert.raise(&scene.mind(&population.objects, row).senses.temper, kind.alertness, kind.cap, scene.now());
        }
        let is_news = alert.level() == AlertLevel::Combat && (kind.alertness > 0.0 || kind.threat != 0.0);
        if let Some(other) = scene.hostile(population, row, source).filter(|_| is_news) {
            let place = if kind.reveals { population.objects.position(other) } else { memory.position };
            let threat = kind.threat * kind.threat_by.map_or(1.0, |nth| memory.parameters[nth]);
            self.make_room(seat, source, if kind.reveals { f32::INFINITY } else { threat });
            if let Some(contact) =
                self.learn_of(scene, population, seat, (other, place)).filter(|contact| contact.is_fixed == 0)
            {
                contact.threat = (contact.threat + threat).clamp(-1e9, 1e9);
            }
        }
    }

    /// Has those sense a `stimulus`, which is in our space, whom it reaches.
    pub fn take_stimulus(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        seats: &[u32],
        stimulus: &Stimulus,
        events: &mut Events,
    ) -> Result<(), Fault> {
        let number =
            scene.library.stimuli.iter().position(|kind| kind.name == stimulus.name).ok_or(Fault::NoStimulus)?;
        let kind = &scene.library.stimuli[number];
        let mut memory = Memory { at: scene.now(), position: stimulus.position.into(), is_set: 1, ..Memory::zeroed() };
        for (nth, (kind, default)) in kind.parameters.iter().enumerate() {
            memory.parameters[nth] = match stimulus.parameters.map_or(*default, |given| given[nth]) {
                value if !value.is_finite() => return Err(Fault::NotFinite),
                value if !kind.has(value) => return Err(Fault::OutOfRange),
                value => value + 0.0,
            };
        }
        let radius = match stimulus.radius {
            0.0 => kind.radius,
            radius if radius > 0.0 => radius,
            _ => return Err(Fault::OutOfRange),
        };
        let mut sense = |agents: &mut Self, population: &mut Population, row: usize| {
            if population.objects.presence[row] == Presence::REAL {
                let seat = population.objects.seat[row] as usize;
                agents.memories[seat][number] = memory;
                agents.brains.awake[seat] |= u8::from(kind.is_urgent);
                if population.objects.decides(row) {
                    agents.take_alarm(scene, population, seat, (kind, &memory), stimulus.source);
                }
            }
            let event = Event::new(EventKind::Sensed, population.id(row), kind.name, Cause::default());
            events.push(event.with(stimulus.source, NONE, 0.0));
            agents.write_all(scene, population, row, kind.writes, events);
        };
        if !stimulus.target.is_null() {
            let row = population.ids.row(stimulus.target).ok_or(Fault::NoObject)?;
            sense(self, population, row);
            population.frighten(&scene.setting, row, (kind.name, memory.position), events);
            return Ok(());
        }
        for &seat in seats {
            let (object, objects) = (self.brains.object[seat as usize], &population.objects);
            let is_near = objects.position(object.index()).distance_squared(memory.position) <= radius * radius;
            if is_near && object != stimulus.source && objects.decides(object.index()) {
                sense(self, population, object.index());
            }
        }
        population.spread_fright(&scene.setting, (kind.name, memory.position), radius, stimulus.source, events);
        if let Some((name, lasts)) = kind.leaves {
            let (radius, until) =
                (radius.min(25_000.0), scene.now() + scene.setting.clocks.in_play(lasts.clock, lasts.length));
            let cuboid =
                Cuboid { base: memory.position - Vec3::Y * radius, facing: Vec3::X, size: Vec3::splat(2.0 * radius) };
            self.volumes.add(Volume { until, cuboid, name, ..Volume::zeroed() }).ok_or(Fault::OutOfRange)?;
        }
        Ok(())
    }
}
