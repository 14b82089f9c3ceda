//! Posts: the zone that a level's script has given an NPC, and the alert that it holds it at.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{ObjectId, VolumeId, worded};
use populace_meta::{Objects, Presence};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Brains;

worded! {
    /// A level of alert that a script holds an NPC at. It is taken up at once, and does not decay.
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Script {
        /// There is none.
        #[default]
        None = "none",
        /// It searches its zone.
        Search = "search",
        /// It is in combat, and with no target takes cover against a direction.
        Hold = "hold",
    }
}

/// One object's post. All zeros is none.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Posting {
    pub(crate) object: ObjectId,
    pub(crate) zone: VolumeId,
    /// A level unit vector, for `Hold`.
    pub(crate) facing: Vec3,
    script: u32,
}

impl Posting {
    /// A post for `object`.
    pub fn new(object: ObjectId, zone: VolumeId, script: Script, facing: Vec3) -> Self {
        Self {
            object,
            zone,
            facing,
            script: script as u32,
        }
    }

    #[inline]
    pub(crate) fn script(&self) -> Script {
        Script::ALL
            .get(self.script as usize)
            .copied()
            .unwrap_or_default()
    }
}

/// Gives a live object of any presence its post.
pub fn post(objects: &Objects, brains: &mut Brains, postings: &mut Vec<Posting>, posting: Posting) {
    postings.retain(|other| other.object != posting.object);
    if !posting.zone.is_null() || posting.script() != Script::None {
        postings.insert(
            postings.partition_point(|other| other.object < posting.object),
            posting,
        );
    }
    let row = posting.object.index();
    if objects.presence[row] == Presence::REAL {
        take_post(brains, postings, objects.agent[row] as usize);
    }
}

pub(crate) fn take_post(brains: &mut Brains, postings: &[Posting], agent: usize) {
    let place = postings.binary_search_by_key(&brains.object[agent], |posting| posting.object);
    brains.post[agent] = place.map_or(Posting::zeroed(), |place| postings[place]);
    brains.wake(agent);
}
