//! What the search for anomalies reads of real NPCs.

use glam::Vec3;
use populace_core::{Cuboid, Name};
use populace_meta::Population;

use crate::{Agents, Scene};

/// An order that an NPC has in hand, and that is about a fixed place or an option.
#[derive(Clone, Copy, Debug)]
pub struct OpenOrder {
    /// No other order has the same.
    pub id: u64,
    /// Its kind.
    pub kind: Name,
    /// Where it sends the NPC, unless it is about an option.
    pub place: Option<Vec3>,
    /// The metres round that place.
    pub radius: f32,
    /// The option that is to be used, or the empty name.
    pub option: Name,
    /// Whether the NPC is to stay until it is told otherwise.
    pub endures: bool,
    /// Whether the host has given it a time.
    pub is_timed: bool,
}

impl Scene<'_> {
    /// Whether `stimulus` is damage, and the object in the row `victim` takes `attacker` as a target.
    pub fn is_attack(
        &self,
        population: &Population,
        victim: usize,
        stimulus: Name,
        attacker: usize,
    ) -> bool {
        self.definitions
            .stimuli
            .iter()
            .any(|kind| kind.name == stimulus && kind.harms)
            && self.is_hostile(population, victim, attacker)
    }
}

impl Agents {
    /// The slot that a task of the NPC `agent` holds.
    pub fn slot_of(&self, agent: usize) -> Option<u32> {
        self.brains.tasks[agent]
            .iter()
            .find_map(|task| task.slot.thing())
            .map(|slot| slot as u32)
    }

    /// The volumes that the object in `row` must keep out of.
    pub fn hazards_of(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        row: usize,
    ) -> Vec<Cuboid> {
        self.volumes
            .hazards(scene.definitions, scene.sort(&population.objects, row))
            .map(|hazard| hazard.cuboid)
            .collect()
    }
}
