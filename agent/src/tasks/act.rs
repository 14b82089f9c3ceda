//! Act: each running task takes its next step.
//!
//! A task writes only its own row here. For a claim, a ticket or a command it moves to a step that Resolve looks for.

use populace_core::{Jobs, Parts};
use populace_meta::{Objects, Places};
use populace_planner::tree::Status;

use crate::facts::values::FactContext;
use crate::select::light_grain;
use crate::tables::BrainsPart;
use crate::tactical::search::Struck;
use crate::tasks::context::StepContext;
use crate::tasks::course;
use crate::tasks::course::Bound;
use crate::tasks::kinds::TaskKind;
use crate::tasks::task::Step;
use crate::{Brains, Knowledge, Scene};

/// Steps the tasks of all `active`. One whose status changes wakes its tree, and one that has moved on calls Resolve.
pub fn act(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    struck: &[Struck],
    active: &[u32],
    jobs: &mut Jobs,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    jobs.for_each(
        c"act",
        brains.part().deal(active, light_grain(active.len(), jobs)),
        |(active, mut brains), _| {
            for agent in active.iter().map(|&agent| agent as usize) {
                for channel in brains.tasks[agent].channels() {
                    step_task(fact_context, struck, &mut brains, agent, channel);
                }
            }
        },
    );
}

/// Steps one task. One that moves fails before its body would enter a hazard or leave its zone.
#[inline]
fn step_task(
    fact_context: &FactContext<'_>,
    struck: &[Struck],
    brains: &mut BrainsPart<'_>,
    agent: usize,
    channel: usize,
) {
    let scene = fact_context.scene;
    let kind = scene.definitions.kind(&brains.tasks[agent][channel]);
    // Most NPCs run only this, and it has no step.
    if matches!(kind, TaskKind::Routine(_)) {
        return;
    }
    let view = brains.view(fact_context, agent);
    let before = view.tasks[channel];
    let mut task = before;
    kind.step(
        &StepContext {
            scene,
            view,
            struck,
        },
        &mut task,
    );
    if kind.moves()
        && task.status == Status::RUNNING
        && task.step != Step::NEW
        && let Some(bound) = course::bound_ahead(&view, &brains.locomotion[agent])
    {
        task.fail(bound.reason());
        if let Bound::Hazard(hazard) = bound
            && let Some(goal) = course::approached_place(&view, kind)
        {
            let position = view.position();
            brains.barrier[agent].note_stop(hazard, position, goal, scene.now());
        }
    }
    brains.tasks[agent][channel] = task;
    brains.awake[agent] |= u8::from(task.status != before.status);
    brains.unresolved[agent] |= u8::from(task.step != before.step);
}
