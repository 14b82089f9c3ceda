//! Objects that NPCs make, such as turrets.

use bytemuck::{Pod, Zeroable};
use populace_core::{Cause, Event, EventKind, Events, NONE, ObjectId, Reason};
use populace_meta::objects::lifecycle;
use populace_meta::{Cells, Objects, Population, Property, Turns};
use serde::{Deserialize, Serialize};

use crate::facts::write;
use crate::squad::Squads;
use crate::tactical::evade;
use crate::{Brains, Knowledge, Scene};

/// How many metres in front of its maker an object is made.
const AHEAD: f32 = 1.2;

/// A living object that a living NPC has made.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Creation {
    made: ObjectId,
    maker: ObjectId,
}

impl Squads {
    /// The maker of `object`, or else the last that it has made.
    pub(crate) fn partner(&self, object: ObjectId, wants_maker: bool) -> Option<ObjectId> {
        let pairs = self.creations.iter().map(|it| {
            if wants_maker {
                [it.made, it.maker]
            } else {
                [it.maker, it.made]
            }
        });
        pairs
            .rev()
            .find(|pair| pair[0] == object)
            .map(|pair| pair[1])
    }
}

/// Has the NPC `agent` make what its type `makes`, at its own level.
pub fn make(
    scene: &Scene<'_>,
    objects: &mut Objects,
    cells: &mut Cells,
    turns: &mut Turns,
    brains: &Brains,
    squads: &mut Squads,
    agent: usize,
    events: &mut Events,
) -> Result<(), Reason> {
    let maker = brains.object[agent];
    let row = maker.index();
    let facing = objects.facing[maker.index()];
    if squads.creations.is_full() {
        return Err(Reason::Unavailable);
    }
    let kind = scene
        .agent_type(objects, row)
        .makes
        .ok_or(Reason::Unavailable)?;
    let place =
        evade::trace_from(scene, objects, row, facing * AHEAD).unwrap_or(objects.position(row));
    let made = lifecycle::create(&scene.setting, objects, cells, turns, kind, place, facing)
        .ok_or(Reason::Unavailable)?;
    objects.level[made.index()] = objects.level[row];
    squads.creations.push(Creation { made, maker });
    let name = scene.setting.rules.object_types[usize::from(kind)].name;
    events
        .push(Event::new(EventKind::Created, made, name, Cause::default()).with(maker, NONE, 0.0));
    Ok(())
}

/// Forgets each pair of which one is dead or gone. What cannot do without its maker dies too, in any presence.
pub fn review_creations(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    events: &mut Events,
) {
    for place in 0..knowledge.squads.creations.len() {
        let Creation { made, maker } = knowledge.squads.creations[place];
        if let Some(row) = population.objects.living(made)
            && population.objects.living(maker).is_none()
            && scene.agent_type(&population.objects, row).needs_maker
        {
            _ = write::write(
                scene,
                population,
                brains,
                knowledge,
                row,
                Property::Health,
                0.0,
                events,
            );
        }
    }
    knowledge.squads.creations.retain(|it| {
        population
            .objects
            .living(it.made)
            .and(population.objects.living(it.maker))
            .is_some()
    });
}
