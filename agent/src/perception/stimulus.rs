//! Stimuli: noises, hits and whatever else a game declares, and what NPCs remember of them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::{are_tame, is_point};
use populace_core::{Duration, FactType, Name, ObjectId, Time, seconds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::subject::Spot;
use crate::perception::sector::Sector;
use crate::{AlertLevel, PARAMETERS};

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
pub struct Memory {
    pub(crate) at: Time,
    pub(crate) source: ObjectId,
    pub(crate) position: Vec3,
    pub(crate) parameters: [f32; PARAMETERS],
    pub(crate) area: Sector,
    /// Zero until there has been one.
    pub(crate) state: u32,
}

impl Memory {
    pub(super) const SENSED: u32 = 1;
    /// It will be sensed at its time.
    pub(super) const PUT_OFF: u32 = 2;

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
