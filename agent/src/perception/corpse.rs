//! Finding the dead. An NPC looks for those of its side as it does for hostiles, by cones and rays.

use populace_core::{Events, SECOND, Tickets, Time};
use populace_meta::{Control, Objects, Population};

use crate::perception::delivery;
use crate::perception::rays::RayQuestion;
use crate::squad::Squads;
use crate::{Brains, Knowledge, Scene};

/// For this long after the first has seen a body, others can. From then on it is old news.
const NEWS: Time = 2 * SECOND;

/// Whether the dead real object in `row` could still be found.
#[inline]
pub fn is_news(objects: &Objects, squads: &Squads, row: usize, now: Time) -> bool {
    let found_at = squads.duties[objects.agent[row] as usize].found_at;
    !objects.control[row].has(Control::FOUND) || (found_at > 0 && now < found_at + NEWS)
}

/// Has the NPC `agent` sense each body of its side that its rays have reached.
#[inline]
pub fn find_bodies(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    events: &mut Events,
) {
    for place in 0..brains.contacts[agent].len() {
        let contact = &mut brains.contacts[agent][place];
        let row = brains.object[agent].index();
        if std::mem::take(&mut contact.is_body) == 1
            && let Some(kind) = scene.agent_type(&population.objects, row).senses.finds
            && let Some(other) = population.objects.ids.row(contact.object)
            && let Some(theirs) = population.objects.agent_of(other)
            && scene.are_allies(&population.objects, row, other)
        {
            let memory = scene.definitions.stimuli[kind].memory(
                scene.now(),
                population.objects.position(other),
                contact.object,
            );
            let control = &mut population.objects.control[other];
            if !control.has(Control::FOUND) {
                control.set(Control::FOUND, true);
                knowledge.squads.duties[theirs].found_at = scene.now();
            }

            delivery::deliver_staggered(
                scene, population, brains, knowledge, rays, agent, kind, memory, events,
            );
        }
    }
}
