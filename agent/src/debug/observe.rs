//! What the search for anomalies reads of real NPCs.

use glam::Vec3;
use populace_core::{Cuboid, Name};
use populace_meta::Objects;

use crate::{Brains, Scene, Volumes};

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

/// Whether `stimulus` is damage, and the object in the row `victim` takes `attacker` as an enemy.
/// A member of a party can fight any outsider, but a stray shot from a neutral makes no enemy of that.
pub fn is_attack(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    victim: usize,
    stimulus: Name,
    attacker: usize,
) -> bool {
    let is_known = objects.agent_of(victim).is_some_and(|agent| {
        let mut known = brains.contacts[agent].iter().filter_map(|it| it.if_known());
        known.any(|contact| contact.object == objects.id(attacker))
    });
    let is_stray = scene.agent_type(objects, victim).party.is_some()
        && !is_known
        && !scene.is_hostile(objects, attacker, victim);
    scene
        .definitions
        .stimuli
        .iter()
        .any(|kind| kind.name == stimulus && kind.harms)
        && scene.is_hostile(objects, victim, attacker)
        && !is_stray
}

/// The slot that a task of the NPC `agent` holds.
pub fn slot_of(brains: &Brains, agent: usize) -> Option<u32> {
    brains.tasks[agent]
        .iter()
        .find_map(|task| task.slot.thing())
        .map(|slot| slot as u32)
}

/// Whether the NPC `agent` waits in line for its turn at a narrow place.
pub fn waits_its_turn(brains: &Brains, agent: usize) -> bool {
    brains.locomotion[agent].right_of_way.is_waiting()
}

/// The volumes that the object in `row` must keep out of.
pub fn hazards_of(
    scene: &Scene<'_>,
    objects: &Objects,
    volumes: &Volumes,
    row: usize,
) -> Vec<Cuboid> {
    volumes
        .all()
        .iter()
        .filter(|volume| volume.is_hazard_to(scene.definitions, scene.sort(objects, row)))
        .map(|hazard| hazard.cuboid)
        .collect()
}
