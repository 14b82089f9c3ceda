//! Finding the dead. An NPC looks for those of its side as it does for hostiles, by cones and rays.

use populace_core::{Events, SECOND, Time};
use populace_meta::{Control, Population};

use crate::{Agents, Scene};

/// For this long after the first has seen a body, others can. From then on it is old news.
const NEWS: Time = 2 * SECOND;

impl Agents {
    /// Whether the dead object `agent` could still be found.
    #[inline]
    pub(crate) fn is_news(&self, population: &Population, agent: usize, now: Time) -> bool {
        let found_at = self.squads.duties[agent].found_at;
        !population.objects.control[self.brains.object[agent].index()].has(Control::FOUND)
            || (found_at > 0 && now < found_at + NEWS)
    }

    /// Has the NPC `agent` sense each body of its side that its rays have reached.
    #[inline]
    pub(crate) fn find_bodies(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        events: &mut Events,
    ) {
        for place in 0..self.brains.contacts[agent].len() {
            let contact = &mut self.brains.contacts[agent][place];
            let row = self.brains.object[agent].index();
            if std::mem::take(&mut contact.is_body) == 1
                && let Some(kind) = scene.agent_type(&population.objects, row).senses.finds
                && let Some(other) = population.ids.row(contact.object)
                && let Some(theirs) = population.objects.agent_of(other)
                && scene.are_allies(population, row, other)
            {
                let memory = scene.definitions.stimuli[kind].memory(
                    scene.now(),
                    population.objects.position(other),
                    contact.object,
                );
                let control = &mut population.objects.control[other];
                if !control.has(Control::FOUND) {
                    control.set(Control::FOUND, true);
                    self.squads.duties[theirs].found_at = scene.now();
                }

                self.reach_with(scene, population, agent, kind, memory, events);
            }
        }
    }
}
