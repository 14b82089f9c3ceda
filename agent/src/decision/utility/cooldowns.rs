//! The cooldowns of NPCs that are not real, which go on until those are real again.

use bytemuck::{Pod, Zeroable};
use populace_core::{ObjectId, Time};
use populace_meta::Population;

use crate::{Agents, Scene};

/// How many are kept for each agent. Beyond that, those that end first are forgotten.
pub(crate) const COOLDOWNS_PER_AGENT: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cooldown {
    object: ObjectId,
    /// The name of an option, or what the forest calls a node.
    key: u64,
    until: Time,
}

impl Agents {
    /// Has `visit` see the key and the end of each cooldown of the NPC `agent`.
    fn each_cooldown(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        agent: usize,
        mut visit: impl FnMut(&mut [Cooldown], u64, &mut Time),
    ) {
        let tree = scene
            .agent_type(&population.objects, self.brains.object[agent].index())
            .tree;
        for (option, readiness) in scene.definitions.options().zip(&mut self.readiness[agent]) {
            visit(
                &mut self.cooldowns,
                bytemuck::cast::<_, u32>(option).into(),
                &mut readiness.ready_at,
            );
        }
        for (key, word) in scene.definitions.forest.cooldowns(tree) {
            visit(&mut self.cooldowns, key, &mut self.cursors[agent][word]);
        }
    }

    /// Keeps those of an NPC that is about to leave its `agent`.
    pub(crate) fn shelve_cooldowns(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        agent: usize,
    ) {
        let object = self.brains.object[agent];
        self.each_cooldown(scene, population, agent, |shelf, key, &mut until| {
            if until > scene.now()
                && let Some(first) = shelf
                    .iter_mut()
                    .min_by_key(|kept| kept.until)
                    .filter(|kept| kept.until < until)
            {
                *first = Cooldown { object, key, until };
            }
        });
    }

    /// Gives them back to one that has just taken its `agent`.
    pub(crate) fn resume_cooldowns(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        agent: usize,
    ) {
        let object = self.brains.object[agent];
        if self.cooldowns.iter().any(|kept| kept.object == object) {
            self.each_cooldown(scene, population, agent, |shelf, key, until| {
                if let Some(kept) = shelf
                    .iter_mut()
                    .find(|kept| (kept.object, kept.key) == (object, key))
                {
                    *until = std::mem::replace(kept, Cooldown::zeroed()).until;
                }
            });
        }
    }
}
