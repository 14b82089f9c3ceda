//! Resolve, on one thread: what ended gives back what it held, and then what began gets what it asks for.

use populace_core::lanes::{prefetch, prefetch_all};
use populace_core::{Cause, Claims, Event, EventKind, Events, NONE, ObjectId, Reason};
use populace_meta::objects::family;
use populace_meta::routine::ending;
use populace_meta::{Objects, Phase, Population, object_tables, riding, travel};
use populace_nav::Router;
use populace_planner::tree::Status;

use crate::decision::tree::DeferredCommand;
use crate::decision::utility::choose;
use crate::decision::{goap, tree};
use crate::directive::queue;
use crate::facts::values::FactContext;
use crate::facts::write;
use crate::locomotion::overrides;
use crate::perception::{alert, corpse, rays, report};
use crate::squad::bark;
use crate::tactical::positions::PositionQueries;
use crate::tasks::claims;
use crate::tasks::command::Commands;
use crate::tasks::context::TaskContext;
use crate::tasks::kinds::{Started, TaskKind};
use crate::tasks::task::{Step, Task};
use crate::{Agents, Brains, Scene};

/// The rows of the thinker this many places ahead are prefetched.
const PREFETCH_AHEAD: usize = 3;

/// Releases, then claims, and then writes to shared state.
pub fn resolve(
    scene: &Scene<'_>,
    population: &mut Population,
    agents: &mut Agents,
    active: &[u32],
    events: &mut Events,
) {
    for thinker in 0..agents.thinkers.len() {
        let agent = agents.thinkers[thinker] as usize;
        if let Some(&later) = agents.thinkers.get(thinker + PREFETCH_AHEAD) {
            prefetch_thinker(&population.objects, agents, later as usize);
        }
        rays::ask_rays(
            scene,
            &population.objects,
            &mut agents.brains,
            &mut agents.rays,
            agent,
        );
        corpse::find_bodies(
            scene,
            population,
            &mut agents.brains,
            &mut agents.knowledge,
            &mut agents.rays,
            agent,
            events,
        );
        queue::show_directives(
            &population.objects,
            &mut agents.brains,
            &mut agents.knowledge.squads,
            agent,
        );
        let choice = &agents.brains.choice[agent];
        agents.knowledge.squads.duties[agent].helped = if choice.is_for_ally == 1 {
            choice.target
        } else {
            ObjectId::NULL
        };
        alert::announce_alert(
            scene,
            &population.objects,
            &mut agents.brains,
            agent,
            events,
        );
        announce_target(&mut agents.brains, agent, events);
        population.objects.journey[agents.brains.object[agent].index()]
            .traveller
            .combat = agents.brains.contacts[agent][0].known;
    }
    if report::are_due(scene.setting.clocks) {
        report::tell_allies(
            scene,
            &population.objects,
            &mut agents.brains,
            &agents.knowledge.squads,
            &mut agents.reports,
            active,
        );
    }
    carry_out(scene, population, agents, events);
    for agent in agents.thinkers.iter().map(|&agent| agent as usize) {
        // Its tree has had its say, even if that is to run nothing.
        let in_routine = agents.brains.tasks[agent]
            .iter()
            .any(|task| matches!(scene.definitions.kind(task), TaskKind::Routine(_)));
        let row = agents.brains.object[agent].index();
        let tables = object_tables!(population);
        ending::set_suspended(&scene.setting, tables, row, !in_routine, events);
    }

    agents.requests.iter_mut().for_each(Vec::clear);
    for agent in active.iter().map(|&agent| agent as usize) {
        if std::mem::take(&mut agents.brains.unresolved[agent]) == 1 {
            for channel in agents.brains.tasks[agent].channels() {
                serve(&mut TaskContext {
                    scene,
                    agents,
                    population,
                    events,
                    active,
                    agent,
                    channel,
                });
            }
            overrides::update_overrides(
                scene,
                &population.objects,
                &population.places,
                &mut agents.brains,
                &agents.knowledge,
                agent,
            );
        }
    }
    (0..agents.thinkers.len()).for_each(|nth| {
        overrides::update_overrides(
            scene,
            &population.objects,
            &population.places,
            &mut agents.brains,
            &agents.knowledge,
            agents.thinkers[nth] as usize,
        )
    });
    claims::grant(
        scene,
        &mut population.objects,
        &mut population.places,
        &mut population.router,
        &mut agents.brains,
        &agents.knowledge,
        &agents.queries,
        &mut agents.claims,
        &mut agents.requests,
    );
    bark::grant_barks(
        scene,
        &population.objects,
        &agents.brains,
        &mut agents.knowledge.squads,
        &mut agents.commands,
        events,
    );
    goap::announce_plans(
        scene,
        &agents.brains,
        &mut agents.knowledge.announcements,
        active,
    );
}

/// Prefetches what Resolve reads of a thinker. Another core may have written it last.
#[inline]
fn prefetch_thinker(objects: &Objects, agents: &Agents, agent: usize) {
    let brains = &agents.brains;
    prefetch_all(&brains.contacts[agent]);
    prefetch_all(bytemuck::bytes_of(&agents.knowledge.squads.duties[agent]));
    prefetch(&brains.tasks, agent);
    prefetch(&brains.alert, agent);
    prefetch(&brains.choice, agent);
    prefetch(&brains.overrides, agent);
    prefetch(&objects.journey, brains.object[agent].index());
    prefetch(&objects.routine, brains.object[agent].index());
}

/// Does what the thoughts since the last call have left to do.
fn carry_out(
    scene: &Scene<'_>,
    population: &mut Population,
    agents: &mut Agents,
    events: &mut Events,
) {
    let Agents {
        brains,
        knowledge,
        decisions,
        queries,
        commands,
        claims,
        ..
    } = agents;
    for job in 0..decisions.deferred_commands.len() {
        let mut deferred_commands = std::mem::take(&mut decisions.deferred_commands[job]);
        for (agent, deferred) in deferred_commands.drain(..) {
            let row = brains.object[agent as usize].index();
            let agent = agent as usize;
            match deferred {
                DeferredCommand::End(task, cause) => end_task(
                    scene,
                    &mut population.objects,
                    &mut population.places.slots,
                    &mut population.router,
                    brains,
                    queries,
                    commands,
                    claims,
                    agent,
                    task,
                    cause,
                    events,
                ),
                DeferredCommand::Note(event) => events.push(event),
                DeferredCommand::Write(list) => {
                    write::write_all(scene, population, brains, knowledge, row, list, events)
                }
                DeferredCommand::Learn(action, succeeded) => decisions.learning.learn(
                    scene.definitions,
                    population.objects.kind[row],
                    action,
                    succeeded,
                ),
                DeferredCommand::Pay => choose::settle_bill(
                    scene,
                    population,
                    brains,
                    knowledge,
                    &mut decisions.readiness,
                    agent,
                    events,
                ),
                DeferredCommand::Ask => {
                    goap::ask_for_plan(brains, &mut decisions.planner_slots, agent, scene.now())
                }
            }
        }
        decisions.deferred_commands[job] = deferred_commands;
    }
}

fn announce_target(brains: &mut Brains, agent: usize, events: &mut Events) {
    let target = brains.contacts[agent][0]
        .if_known()
        .map_or(ObjectId::NULL, |target| target.object);
    match std::mem::replace(&mut brains.announced[agent], target) {
        before if before == target => {}
        before if target.is_null() => {
            events.note_with(EventKind::TargetLost, brains.object[agent], before)
        }
        _ => events.note_with(EventKind::TargetChosen, brains.object[agent], target),
    }
}

/// Gives back all that a task holds.
fn end_task(
    scene: &Scene<'_>,
    objects: &mut Objects,
    slots: &mut Claims,
    router: &mut Router,
    brains: &Brains,
    queries: &mut PositionQueries,
    commands: &mut Commands,
    claims: &mut Claims,
    agent: usize,
    mut task: Task,
    cause: Cause,
    events: &mut Events,
) {
    let object = brains.object[agent];
    let entry = scene.definitions.tasks[task.number as usize];
    // A routine that runs inside this task has a journey of its own, and so has a task that has begun since.
    let is_steered = || {
        brains.tasks[agent].iter().any(|other| {
            other.step != Step::NEW
                && other.status == Status::RUNNING
                && scene.definitions.kind(other).moves()
        })
    };
    if entry.kind.moves()
        && objects.routine[object.index()].phase == Phase::SUSPENDED
        && !is_steered()
    {
        travel::halt(objects, router, object.index());
    }
    let place = task
        .slot
        .thing()
        .map_or(NONE, |slot| scene.owner_of(slot as u32));
    claims.release(&mut task.claim);
    slots.release(&mut task.slot);
    queries.tickets.close(task.ticket);
    commands.cancel(&mut task.command, scene.now());
    let how = match task.status {
        Status::DONE => EventKind::TaskDone,
        Status::FAILED => EventKind::TaskFailed,
        _ => EventKind::TaskInterrupted,
    };
    events.push(Event::new(how, object, entry.name, cause).with(ObjectId::NULL, place, 0.0));
}

/// Does for one task what it cannot do in a job.
fn serve(context: &mut TaskContext<'_>) {
    let entry = context.scene.definitions.tasks[context.task().number as usize];
    if context.task().step == Step::NEW {
        context.task().step = Step::WAITING;
        context
            .events
            .note(EventKind::TaskStarted, context.object(), entry.name);
        match start(context, entry.kind) {
            Ok(()) => context
                .agents
                .knowledge
                .squads
                .barks
                .extend(entry.bark.map(|bark| (context.agent, bark))),
            Err(reason) => context.fail(reason),
        }
    }
    entry.kind.resolve(context);
}

/// Starts a task. A rider gets off for one that needs its feet, and a passenger can go nowhere.
fn start(context: &mut TaskContext<'_>, kind: TaskKind) -> Result<(), Reason> {
    let row = context.row();
    let setting = &context.scene.setting;
    let population = &mut *context.population;
    let is_carried = population.objects.mover(row) != row;
    if kind.needs_feet() && family::may_alight(setting, &population.objects, row) {
        riding::dismount(setting, object_tables!(population), row, context.events);
    } else if (kind.moves() && is_carried) || (kind.needs_feet() && population.objects.drives(row))
    {
        return Err(Reason::Unavailable);
    }
    match kind.start(context)? {
        Started::At(step) => context.task().step = step,
        Started::Done => {
            context.task().status = Status::DONE;
            context.agents.brains.awake[context.agent] = 1;
        }
    }
    Ok(())
}

/// Cuts short all that the NPC `agent` does, outside of Decide. Its tree will start afresh.
pub(crate) fn stop(
    scene: &Scene<'_>,
    population: &mut Population,
    agents: &mut Agents,
    agent: usize,
    reason: Reason,
    events: &mut Events,
) {
    let fact_context = &FactContext::new(
        scene,
        &population.objects,
        &population.places,
        &agents.knowledge,
    );
    tree::abort(
        fact_context,
        &mut agents.brains,
        &mut agents.decisions,
        agent,
        reason,
    );
    carry_out(scene, population, agents, events);
    goap::forget_question(
        &mut agents.brains,
        &mut agents.decisions.planner_slots,
        agent,
    );
}
