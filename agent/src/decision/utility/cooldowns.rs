//! The cooldowns of NPCs that are not real, which go on until those are real again.

use bytemuck::{Pod, Zeroable};
use populace_core::{ObjectId, Time};
use populace_meta::Objects;

use crate::{Brains, Decisions, Scene};

/// How many are kept for each agent. Beyond that, those that end first are forgotten.
pub(crate) const COOLDOWNS_PER_AGENT: usize = 8;

/// One cooldown of an NPC that has stopped being real.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cooldown {
    object: ObjectId,
    /// The name of an option, or what the forest calls a node.
    key: u64,
    until: Time,
}

/// Has `visit` see the key and the end of each cooldown of the NPC `agent`.
fn each_cooldown(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    decisions: &mut Decisions,
    agent: usize,
    mut visit: impl FnMut(&mut [Cooldown], u64, &mut Time),
) {
    let tree = scene.agent_type(objects, brains.object[agent].index()).tree;
    for (option, readiness) in scene
        .definitions
        .options()
        .zip(&mut decisions.readiness[agent])
    {
        visit(
            &mut decisions.cooldowns,
            bytemuck::cast::<_, u32>(option).into(),
            &mut readiness.ready_at,
        );
    }
    for (key, word) in scene.definitions.forest.cooldowns(tree) {
        visit(
            &mut decisions.cooldowns,
            key,
            &mut decisions.cursors[agent][word],
        );
    }
}

/// Keeps those of an NPC that is about to leave its `agent`.
pub(crate) fn shelve_cooldowns(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    decisions: &mut Decisions,
    agent: usize,
) {
    let object = brains.object[agent];
    each_cooldown(
        scene,
        objects,
        brains,
        decisions,
        agent,
        |shelf, key, &mut until| {
            if until > scene.now()
                && let Some(first) = shelf
                    .iter_mut()
                    .min_by_key(|kept| kept.until)
                    .filter(|kept| kept.until < until)
            {
                *first = Cooldown { object, key, until };
            }
        },
    );
}

/// Gives them back to one that has just taken its `agent`.
pub(crate) fn resume_cooldowns(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    decisions: &mut Decisions,
    agent: usize,
) {
    let object = brains.object[agent];
    if decisions.cooldowns.iter().any(|kept| kept.object == object) {
        each_cooldown(
            scene,
            objects,
            brains,
            decisions,
            agent,
            |shelf, key, until| {
                if let Some(kept) = shelf
                    .iter_mut()
                    .find(|kept| (kept.object, kept.key) == (object, key))
                {
                    *until = std::mem::replace(kept, Cooldown::zeroed()).until;
                }
            },
        );
    }
}
