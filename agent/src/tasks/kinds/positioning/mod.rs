//! `take_cover` and `search`, and the steps that they share: closing in on the fight, asking a position query, claiming one of
//! its answers, and going there.

pub(super) mod search;
pub(super) mod take_cover;

use populace_core::Reason;

use super::{Started, TaskKind};
use crate::tactical::positions;
use crate::tactical::positions::{query_context, sight_checks};
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::course;
use crate::tasks::task::{Step, Task};

/// One that closes in takes a new route when its goal has moved this many metres.
const GOAL_DRIFT: f32 = 10.0;

fn start(kind: TaskKind, context: &TaskContext<'_>) -> Result<Started, Reason> {
    context.ask(|view| {
        query_context::danger(view, kind).ok_or(Reason::TargetLost)?;
        let is_far = query_context::rally(view, kind).is_some();
        Ok(Started::At(if is_far {
            Step::CHASING
        } else {
            Step::DOUBTING
        }))
    })
}

/// The step of a task that is [`Step::CLOSING`].
#[inline]
fn close_in(kind: TaskKind, context: &StepContext<'_>, task: &mut Task) {
    let journey = context.journey();
    match query_context::rally(&context.view, kind) {
        Some(goal) if journey.is_under_way() => {
            if goal.distance(journey.goal) > GOAL_DRIFT {
                task.step = Step::CHASING;
            }
        }
        _ => task.step = Step::DOUBTING,
    }
}

fn resolve(kind: TaskKind, context: &mut TaskContext<'_>) {
    match context.task().step {
        Step::CHASING => {
            context.task().step = Step::CLOSING;
            if let Some(goal) = context.ask(|view| query_context::rally(view, kind)) {
                context.go(goal);
            }
        }
        Step::DOUBTING => ask_query(context),
        Step::CLAIMING => claim_answer(context),
        Step::FOLLOWING => course::go_to_position(
            context.scene,
            &mut context.population.objects,
            &context.population.places,
            &mut context.population.router,
            &mut context.agents.brains,
            &context.agents.knowledge,
            &context.agents.queries,
            context.agent,
            context.channel,
        ),
        _ => {}
    }
}

fn ask_query(context: &mut TaskContext<'_>) {
    let agents = &mut *context.agents;
    // What the host has said of sight holds for one query. Any other task that waits for it asks anew.
    sight_checks::resume_queries(
        context.scene,
        &context.population.objects,
        &mut agents.brains,
        &mut agents.queries,
        context.agent,
    );
    sight_checks::forget_sight_checks(&mut agents.brains, &mut agents.rays, context.agent);
    positions::ask_query(
        context.scene,
        &context.population.objects,
        &mut agents.brains,
        &mut agents.queries,
        context.agent,
        context.channel,
    );
    let task = context.task();
    task.step = if task.cover().is_some() {
        Step::HOLDING
    } else {
        Step::WAITING
    };
}

/// Gives up the cover that it has, which is the last of the answers, and asks for the best that is free.
fn claim_answer(context: &mut TaskContext<'_>) {
    let agents = &mut *context.agents;
    agents
        .claims
        .release(&mut agents.brains.tasks[context.agent][context.channel].claim);
    let answers = agents.brains.covers[context.agent];
    context.claim(0, answers.choices().iter().copied());
}
