//! Act: each running task takes its next step.
//!
//! A task writes only its own row here. For a claim, a ticket or a command it moves to a step that Resolve looks for.

use populace_core::{Jobs, Parts};
use populace_meta::Population;
use populace_planner::tree::Status;

use crate::facts::values::FactContext;
use crate::tables::{BrainsPart, GRAIN};
use crate::tactical::search::Struck;
use crate::tasks::context::StepContext;
use crate::tasks::course::Bound;
use crate::tasks::kinds::TaskKind;
use crate::tasks::task::Step;
use crate::{Agents, Scene};

impl Agents {
    /// Steps the tasks of all `active`. One whose status changes wakes its tree, and one that has moved on calls Resolve.
    pub fn act(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        active: &[u32],
        jobs: &mut Jobs,
    ) {
        let Self {
            brains,
            memories,
            announcements,
            volumes,
            squads,
            struck,
            ..
        } = self;
        let fact_context = &FactContext {
            scene,
            population,
            memories,
            announcements,
            volumes,
            squads,
        };
        jobs.for_each(
            c"act",
            brains.part().deal(active, GRAIN),
            |(active, mut brains), _| {
                for agent in active.iter().map(|&agent| agent as usize) {
                    for channel in brains.tasks[agent].channels() {
                        step_task(fact_context, struck, &mut brains, agent, channel);
                    }
                }
            },
        );
    }

    /// The arena in which no job of real NPCs allocates.
    pub const ARENA_BYTES: usize = crate::locomotion::walk::ARENA_BYTES;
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
        && let Some(bound) = view.bound_ahead(brains.locomotion[agent].asked)
    {
        task.fail(bound.reason());
        if let Bound::Hazard(hazard) = bound
            && let Some(goal) = view.approached_place(kind)
        {
            let position = view.position();
            brains.barrier[agent].note_stop(hazard, position, goal, scene.now());
        }
    }
    brains.tasks[agent][channel] = task;
    brains.awake[agent] |= u8::from(task.status != before.status);
    brains.unresolved[agent] |= u8::from(task.step != before.step);
}
