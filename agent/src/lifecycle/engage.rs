//! Keeping real those whom a chase takes far from every viewer, and those of a player's party.

use populace_core::Jobs;
use populace_meta::{Control, Objects, Places, Presences, riding};

use crate::facts::subject::Subject;
use crate::facts::values::FactContext;
use crate::select::select_agents;
use crate::tasks::kinds::{Mount, TaskKind};
use crate::{Brains, Knowledge, Scene};

/// Whether it is in a player's party, or a task keeps the object `agent` real: its own, or one of the `mounting`, who may yet get on it.
fn is_engaged(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    agent: usize,
    mounting: &[u32],
) -> bool {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let own = brains.view(fact_context, agent);
    let is_wanted = |&other: &u32| {
        let view = brains.view(fact_context, other as usize);
        view.tasks
            .iter()
            .any(|task| match scene.definitions.kind(task) {
                // The one that it is making for may fill up.
                TaskKind::Mount(Mount(Subject::Sought(kind))) => {
                    let sought = &scene.definitions.sought[kind];
                    view.position().distance(own.position()) <= sought.within
                        && riding::free_seats(&scene.setting, objects, own.row) > 0
                        && sought.gate.as_ref().is_none_or(|gate| own.holds(gate))
                }
                TaskKind::Mount(Mount(subject)) => view
                    .locate(subject)
                    .is_some_and(|spot| spot.object == brains.object[agent]),
                _ => false,
            })
    };
    let party = &knowledge.squads.duties[agent].allegiance;
    (party.is_member == 1 && !party.player.is_null() && objects.health[own.row] > 0.0)
        || own
            .tasks
            .iter()
            .any(|task| matches!(scene.definitions.kind(task), TaskKind::KeepReal(_)))
        || mounting.iter().any(is_wanted)
}

/// Pins each real object that a task keeps real, and lets the others go.
pub fn keep_engaged(
    scene: &Scene<'_>,
    objects: &mut Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &mut Knowledge,
    presences: &mut Presences,
    jobs: &mut Jobs,
) {
    let mut mounting = std::mem::take(&mut knowledge.squads.mounting);
    let mut changed = std::mem::take(&mut knowledge.squads.selected);
    let active = presences.taken();
    select_agents(c"list mounting", active, &mut mounting, jobs, |agent| {
        brains.tasks[agent]
            .iter()
            .any(|task| matches!(scene.definitions.kind(task), TaskKind::Mount(_)))
    });
    select_agents(c"list engaged", active, &mut changed, jobs, |agent| {
        let control = objects.control[brains.object[agent].index()];
        control.has(Control::ENGAGED)
            != is_engaged(scene, objects, places, brains, knowledge, agent, &mounting)
    });
    for &agent in &changed {
        let row = brains.object[agent as usize].index();
        let mut control = objects.control[row];
        control.set(Control::ENGAGED, !control.has(Control::ENGAGED));
        // With every agent index pinned, it has to win its own as others do.
        _ = presences.set_control(objects, row, control);
    }
    knowledge.squads.mounting = mounting;
    knowledge.squads.selected = changed;
}
