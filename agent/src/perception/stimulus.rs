//! Stimuli: noises, hits and whatever else a game declares, and what NPCs remember of them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::{are_tame, is_point};
use populace_core::{
    Cause, Cuboid, Duration, Event, EventKind, Events, FactType, Fault, NONE, Name, ObjectId, Time,
    seconds,
};
use populace_meta::Population;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::subject::Spot;
use crate::perception::alert::FULL;
use crate::perception::contact::Contact;
use crate::perception::sector::Sector;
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
    /// With both of these it covers only a slice of that circle: the way that this points, and its whole opening in degrees.
    pub facing: [f32; 3],
    /// Zero stands for all round.
    pub angle: f32,
    /// Its parameters, in the places that `Content::stimulus_parameter` gives. NaN stands for the default of one, and
    /// `None` for those of all.
    pub parameters: Option<[f32; PARAMETERS]>,
}

impl Stimulus {
    /// One that nobody caused, with all that content says of its kind.
    pub fn new(name: Name, position: [f32; 3]) -> Self {
        Self {
            name,
            position,
            source: ObjectId::NULL,
            target: ObjectId::NULL,
            radius: 0.0,
            facing: [0.0; 3],
            angle: 0.0,
            parameters: None,
        }
    }
}

/// A kind of stimulus.
pub(crate) struct StimulusKind {
    pub(crate) name: Name,
    pub(crate) radius: f32,
    pub(crate) memory: Time,
    pub(crate) is_urgent: bool,
    /// Each with its default.
    pub(crate) parameters: Vec<(Name, FactType, f32)>,
    /// A place in `AgentDefinitions::writes`.
    pub(crate) writes: usize,
    /// What it adds to alertness, and the highest level that it can lead to.
    pub(crate) alertness: f32,
    pub(crate) cap: AlertLevel,
    /// What it adds to the threat of its source, and the parameter that this is multiplied by.
    pub(crate) threat: f32,
    pub(crate) threat_by: Option<usize>,
    /// Whether it tells where its source is. Otherwise that is taken to be where it happened.
    pub(crate) reveals: bool,
    /// How much later one at the end of its radius senses it than one at its middle.
    pub(crate) stagger: Time,
    pub(crate) reaches: Reaches,
    /// Whether it passes on the hostiles that its source knows of.
    pub(crate) tells: bool,
    /// Whether it is damage that its source has done to its target.
    pub(crate) harms: bool,
    /// The kind of volume that it leaves, and for how long.
    pub(crate) leaves: Option<(Name, Duration)>,
}

/// Who senses a stimulus, by how they stand to its source.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reaches {
    #[default]
    All,
    Allies,
    Foes,
}

impl StimulusKind {
    /// The memory of one with the default parameters.
    pub(crate) fn memory(&self, at: Time, position: Vec3, source: ObjectId) -> Memory {
        let parameters = std::array::from_fn(|nth| {
            self.parameters
                .get(nth)
                .map_or(0.0, |parameter| parameter.2)
        });
        Memory {
            at,
            source,
            position,
            parameters,
            area: Sector::new(self.radius, Vec3::ZERO, 0.0),
            state: Memory::SENSED,
        }
    }
}

/// The last stimulus of one kind that an NPC sensed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Memory {
    at: Time,
    pub(crate) source: ObjectId,
    pub(crate) position: Vec3,
    pub(crate) parameters: [f32; PARAMETERS],
    pub(crate) area: Sector,
    /// Zero until there has been one.
    state: u32,
}

impl Memory {
    const SENSED: u32 = 1;
    /// It will be sensed at its time.
    const PUT_OFF: u32 = 2;

    #[inline]
    pub(crate) fn if_fresh(&self, kind: &StimulusKind, now: Time) -> Option<&Self> {
        (self.state == Self::SENSED && now - self.at < kind.memory).then_some(self)
    }

    pub(crate) fn is_valid(&self, now: Time) -> bool {
        (self.state != Self::SENSED || self.at <= now)
            && is_point(self.position)
            && are_tame(&self.area)
            && self.parameters.iter().all(|value| value.is_finite())
    }

    /// Where it was and who caused it, however long ago.
    pub(crate) fn spot(&self) -> Option<Spot> {
        (self.state != 0).then_some(Spot {
            place: self.position,
            object: self.source,
        })
    }

    pub(crate) fn age(&self, now: Time) -> f32 {
        seconds(now - self.at)
    }
}

impl Agents {
    /// Lets a stimulus bear on the alertness of the NPC `agent`, and in combat on what that knows of its `source`.
    fn take_alarm(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        agent: usize,
        kind: &StimulusKind,
        memory: &Memory,
    ) {
        let source = memory.source;
        let vigilance = self
            .brains
            .view(&self.fact_context(scene, population), agent)
            .vigilance();
        let row = self.brains.object[agent].index();
        let alert = &mut self.brains.alert[agent];
        if kind.alertness > 0.0 {
            if self.brains.contacts[agent][0].known == 0 {
                alert.attend_to(source, memory.position, scene.now());
            }
            // What starts a fight by itself does so however lax the NPC is.
            let amount = if kind.alertness < FULL {
                kind.alertness * vigilance
            } else {
                FULL
            };
            alert.raise(
                &scene.agent_type(&population.objects, row).senses.temper,
                amount,
                kind.cap,
                scene.now(),
            );
        }
        let is_news =
            alert.level() == AlertLevel::Combat && (kind.alertness > 0.0 || kind.threat != 0.0);
        if let Some(other) = scene.hostile(population, row, source).filter(|_| is_news) {
            let place = if kind.reveals {
                population.objects.position(other)
            } else {
                memory.position
            };
            let threat = kind.threat * kind.threat_by.map_or(1.0, |nth| memory.parameters[nth]);
            self.make_room(
                agent,
                source,
                if kind.reveals { f32::INFINITY } else { threat },
            );
            if let Some(contact) = self
                .learn_of(scene, population, agent, other, place)
                .filter(|contact| contact.is_fixed == 0)
            {
                contact.threat = (contact.threat + threat).clamp(-1e9, 1e9);
            }
        }
        if let Some(teller) = population
            .ids
            .row(source)
            .and_then(|row| population.objects.agent_of(row))
            .filter(|_| kind.tells)
        {
            for contact in self.brains.contacts[teller] {
                if contact.known == 1 && scene.hostile(population, row, contact.object).is_some() {
                    self.learn(
                        scene,
                        agent,
                        &Contact {
                            is_first_hand: 0,
                            ..contact
                        },
                    );
                }
            }
        }
    }

    /// Has the object in `row` sense a stimulus of the kind with this `number` now.
    fn sense_stimulus(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        row: usize,
        number: usize,
        memory: Memory,
        events: &mut Events,
    ) {
        let kind = &scene.definitions.stimuli[number];
        if let Some(agent) = population.objects.agent_of(row) {
            self.memories[agent][number] = memory;
            self.brains.awake[agent] |= u8::from(kind.is_urgent);
            if population.objects.decides(row) {
                self.take_alarm(scene, population, agent, kind, &memory);
            }
        }
        let event = Event::new(
            EventKind::Sensed,
            population.id(row),
            kind.name,
            Cause::default(),
        );
        events.push(event.with(memory.source, NONE, 0.0));
        self.write_all(scene, population, row, kind.writes, events);
    }

    /// The same for the NPC `agent`, but the first of a run comes later the farther off that is.
    pub(crate) fn reach_with(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        number: usize,
        memory: Memory,
        events: &mut Events,
    ) {
        let kind = &scene.definitions.stimuli[number];
        let row = self.brains.object[agent].index();
        let last = &mut self.memories[agent][number];
        if kind.stagger == 0 || last.if_fresh(kind, scene.now()).is_some() {
            return self.sense_stimulus(scene, population, row, number, memory, events);
        }
        let share = population.objects.position(row).distance(memory.position)
            / memory.area.radius.max(1e-3);
        let at = scene.now() + 1 + (kind.stagger as f32 * share.min(1.0)) as Time;
        let at = if last.state == Memory::PUT_OFF {
            last.at.min(at)
        } else {
            at
        };
        let due_at = &mut self.squads.duties[agent].due_at;
        *last = Memory {
            at,
            state: Memory::PUT_OFF,
            ..memory
        };
        *due_at = if *due_at == 0 { at } else { at.min(*due_at) };
    }

    /// Has each stimulus be sensed that was put off until now.
    pub(crate) fn deliver_stimuli(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        active: &[u32],
        events: &mut Events,
    ) {
        for agent in active.iter().map(|&agent| agent as usize) {
            if !(1..=scene.now()).contains(&self.squads.duties[agent].due_at) {
                continue;
            }
            let row = self.brains.object[agent].index();
            let mut next = None::<Time>;
            for number in 0..scene.definitions.stimuli.len() {
                match self.memories[agent][number] {
                    memory if memory.state != Memory::PUT_OFF => {}
                    memory if memory.at > scene.now() => {
                        next = next.into_iter().chain([memory.at]).min()
                    }
                    memory => {
                        let memory = Memory {
                            at: scene.now(),
                            state: Memory::SENSED,
                            ..memory
                        };
                        self.sense_stimulus(scene, population, row, number, memory, events);
                    }
                }
            }
            self.squads.duties[agent].due_at = next.unwrap_or(0);
        }
    }

    /// Has those sense a `stimulus`, which is in our space, whom it reaches.
    pub fn take_stimulus(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        active: &[u32],
        stimulus: &Stimulus,
        events: &mut Events,
    ) -> Result<(), Fault> {
        let number = scene
            .definitions
            .stimuli
            .iter()
            .position(|kind| kind.name == stimulus.name)
            .ok_or(Fault::NoStimulus)?;
        let kind = &scene.definitions.stimuli[number];
        let mut memory = kind.memory(scene.now(), stimulus.position.into(), stimulus.source);
        for (nth, (_, kind, default)) in kind.parameters.iter().enumerate() {
            memory.parameters[nth] = match stimulus.parameters.map_or(*default, |given| given[nth])
            {
                value if value.is_nan() => *default,
                value if !value.is_finite() => return Err(Fault::NotFinite),
                value if !kind.has(value) => return Err(Fault::OutOfRange),
                value => value + 0.0,
            };
        }
        let radius = match stimulus.radius {
            0.0 => kind.radius,
            radius if !radius.is_finite() => return Err(Fault::NotFinite),
            // That covers any level from anywhere in it.
            radius if radius > 0.0 => radius.min(60_000.0),
            _ => return Err(Fault::OutOfRange),
        };
        if !(0.0..=360.0).contains(&stimulus.angle) {
            return Err(Fault::OutOfRange);
        }
        memory.area = Sector::new(radius, stimulus.facing.into(), stimulus.angle);
        if !stimulus.target.is_null() {
            let row = population.ids.row(stimulus.target).ok_or(Fault::NoObject)?;
            if kind.harms {
                self.note_harm(scene, population, row, stimulus.source);
            }
            self.sense_stimulus(scene, population, row, number, memory, events);
            population.frighten(&scene.setting, row, (kind.name, memory.position), events);
            if kind.threat > 0.0 {
                self.avenge(scene, population, stimulus.target, stimulus.source);
            }
            return Ok(());
        }
        let source = population.ids.row(stimulus.source);
        for agent in active.iter().map(|&agent| agent as usize) {
            let row = self.brains.object[agent].index();
            let objects = &population.objects;
            let is_meant = || match kind.reaches {
                Reaches::All => source != Some(row),
                Reaches::Allies => {
                    source.is_some_and(|source| scene.are_allies(population, row, source))
                }
                Reaches::Foes => {
                    source.is_some_and(|source| scene.is_hostile(population, row, source))
                }
            };
            if memory.area.covers(
                objects.position(row) - memory.position,
                scene.radius(objects, row),
            ) && objects.decides(row)
                && is_meant()
            {
                self.reach_with(scene, population, agent, number, memory, events);
            }
        }
        population.spread_fright(
            &scene.setting,
            (kind.name, memory.position),
            radius,
            stimulus.source,
            events,
        );
        if let Some((name, lasts)) = kind.leaves {
            let radius = radius.min(25_000.0);
            let until = scene.now() + scene.setting.clocks.in_play(lasts.clock, lasts.length);
            let cuboid = Cuboid {
                base: memory.position - Vec3::Y * radius,
                facing: Vec3::X,
                size: Vec3::splat(2.0 * radius),
            };
            self.volumes
                .add(Volume {
                    until,
                    cuboid,
                    name,
                    ..Volume::zeroed()
                })
                .ok_or(Fault::OutOfRange)?;
        }
        Ok(())
    }
}
