//! Act: running tasks take their next step, one batch for each kind.
//!
//! A task writes only its own row here. For a claim, a ticket or a command it moves to a step that Resolve looks for.

use bumpalo::collections::Vec;
use populace_core::{Duration, Jobs, Parts, Reason};
use populace_meta::Population;
use populace_nav::{Journey, Stage};
use populace_planner::tree::{CHANNELS, Status};

use crate::facts::subject::Subject;
use crate::facts::values::{FactContext, View};
use crate::tables::GRAIN;
use crate::tactical::search::is_struck;
use crate::tasks::course::Bound;
use crate::tasks::task::{Reach, Step, Task, TaskKind};
use crate::{Action, Agents, Scene};

/// The kinds of task that have something to do here.
const BATCHES: usize = 6;

/// How near one must be to get on something.
const BESIDE: Reach = Reach {
    metres: 2.5,
    in_sight: false,
};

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
        let objects = &population.objects;
        jobs.for_each(
            c"act",
            brains.part().deal(active, GRAIN),
            |(active, mut brains), arena| {
                let mut batches =
                    [(); BATCHES].map(|()| Vec::with_capacity_in(active.len() * CHANNELS, arena));
                for &agent in active {
                    let tasks = &brains.tasks[agent as usize];
                    for channel in tasks.channels() {
                        let batch = match scene.definitions.kind(&tasks[channel]) {
                            TaskKind::Wait(_) | TaskKind::LookAt { .. } => 0,
                            TaskKind::TakeCover { .. } | TaskKind::Search { .. } => 1,
                            TaskKind::Act(_) => 2,
                            TaskKind::GoTo(_)
                            | TaskKind::Visit(_)
                            | TaskKind::Flee(..)
                            | TaskKind::Hover => 3,
                            TaskKind::Approach(..) | TaskKind::Mount(_) => 4,
                            TaskKind::Move(_) => 5,
                            // The meta tick runs the routine, and Resolve does all that the others do.
                            _ => continue,
                        };
                        batches[batch].push([agent, channel as u32]);
                    }
                }
                for [agent, channel] in batches
                    .iter()
                    .flatten()
                    .map(|place| place.map(|number| number as usize))
                {
                    let row = brains.object[agent].index();
                    let view = brains.view(fact_context, agent);
                    let task = &mut { view.tasks[channel] };
                    let status = task.status;
                    let step = task.step;
                    let kind = scene.definitions.kind(task);
                    match kind {
                        TaskKind::Wait(time) | TaskKind::LookAt { time, .. } => {
                            wait(scene, task, time)
                        }
                        _ if step == Step::CLOSING => close_in(&view, task, kind),
                        TaskKind::TakeCover { reconsider, .. } => {
                            take_cover(&view, task, reconsider)
                        }
                        TaskKind::Search { .. } => {
                            let is_seen = task.cover().is_some_and(|cover| {
                                is_struck(struck, scene.agent_type(objects, row).side, cover)
                            });
                            search(scene, &objects.journey[row], task, is_seen);
                        }
                        TaskKind::Act(action) => {
                            act(scene, task, &scene.definitions.performances[action])
                        }
                        TaskKind::Move(movement) => crate::tasks::movement::act(
                            &view,
                            task,
                            &scene.definitions.movements[movement],
                        ),
                        TaskKind::Approach(reach, subject) => approach(&view, task, reach, subject),
                        TaskKind::Mount(subject) => approach(&view, task, BESIDE, subject),
                        _ => go_to(&objects.journey[row], task),
                    }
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
                    brains.tasks[agent][channel] = *task;
                    brains.awake[agent] |= u8::from(task.status != status);
                    brains.unresolved[agent] |= u8::from(task.step != step);
                }
            },
        );
    }

    /// The arena in which no job of real NPCs allocates.
    pub const ARENA_BYTES: usize =
        GRAIN * CHANNELS * BATCHES * size_of::<[u32; 2]>() + crate::locomotion::walk::ARENA_BYTES;
}

fn wait(scene: &Scene<'_>, task: &mut Task, time: Duration) {
    let now = scene.setting.clocks.now(time.clock);
    if task.step == Step::NEW {
        task.deadline = now + time.length;
    } else if now >= task.deadline && task.status == Status::RUNNING {
        task.status = Status::DONE;
    }
}

fn act(scene: &Scene<'_>, task: &mut Task, action: &Action) {
    match task.step {
        _ if task.status != Status::RUNNING => {}
        Step::WAITING if scene.now() >= task.deadline && action.loops => task.status = Status::DONE,
        // An action that ends right at its timeout is reported a frame later.
        Step::WAITING if scene.now() >= task.deadline + scene.setting.clocks.step => {
            task.fail(Reason::Timeout)
        }
        Step::WAITING if action.is_announced_now(scene, task) => task.step = Step::FOLLOWING,
        _ => {}
    }
}

fn go_to(journey: &Journey, task: &mut Task) {
    match journey.stage {
        _ if !matches!(task.step, Step::WAITING | Step::HOLDING)
            || task.status != Status::RUNNING => {}
        Stage::ARRIVED if journey.fell_short == 0 => task.status = Status::DONE,
        Stage::ARRIVED => task.fail(Reason::NoRoute),
        Stage::NO_ROUTE | Stage::STILL => task.fail(journey.reason()),
        _ => {}
    }
}

fn approach(view: &View<'_>, task: &mut Task, reach: Reach, subject: Subject) {
    let journey = &view.fact_context.population.objects.journey[view.row];
    let position = view.position();
    // It comes well inside what has a radius, however small that is.
    let radius = match subject {
        Subject::Directive(layer) => view
            .directive(layer)
            .map(|it| it.radius(view.fact_context.scene.definitions)),
        Subject::Tether => view
            .tether()
            .map(|it| it.cuboid.size.x.min(it.cuboid.size.z) / 2.0),
        _ => None,
    };
    let reach = Reach {
        metres: radius.map_or(reach.metres, |radius| reach.metres.min(0.7 * radius)),
        ..reach
    };
    let is_there = |place: glam::Vec3| match view
        .target
        .filter(|_| subject == Subject::Target && view.helped().is_none())
    {
        Some(target) => reach.takes_in(target, position),
        None => place.distance(position) <= reach.metres,
    };
    match view.locate(subject).map(|spot| spot.place) {
        _ if task.step != Step::WAITING || task.status != Status::RUNNING => {}
        // One whose tether is taken away, as between two orders, is no longer outside it.
        None if subject == Subject::Tether => {
            task.status = Status::DONE;
            task.step = Step::READY;
        }
        None => task.fail(Reason::TargetLost),
        Some(place) if is_there(place) => {
            task.status = Status::DONE;
            task.step = Step::READY;
        }
        // The farther off it is, the more its target may move before that is worth a new route.
        Some(place)
            if place.distance(journey.goal)
                > (0.2 * place.distance(position)).max(0.5 * reach.metres.min(1.0)) =>
        {
            task.step = Step::FOLLOWING;
        }
        Some(_) => match journey.stage {
            Stage::NO_ROUTE => task.fail(journey.reason()),
            Stage::ARRIVED if journey.fell_short == 1 => task.fail(Reason::NoRoute),
            Stage::ARRIVED | Stage::STILL => task.fail(Reason::TargetLost),
            _ => {}
        },
    }
}

fn close_in(view: &View<'_>, task: &mut Task, kind: TaskKind) {
    let journey = &view.fact_context.population.objects.journey[view.row];
    match view.rally(kind).filter(|_| journey.is_under_way()) {
        None => task.step = Step::DOUBTING,
        Some(goal) if goal.distance(journey.goal) > 10.0 => task.step = Step::CHASING,
        Some(_) => {}
    }
}

fn search(scene: &Scene<'_>, journey: &Journey, task: &mut Task, is_seen: bool) {
    match task.step {
        Step::ANSWERED => task.step = Step::CLAIMING,
        Step::HOLDING if task.status != Status::RUNNING => {}
        Step::HOLDING if is_seen => task.status = Status::DONE,
        Step::HOLDING if journey.stage == Stage::NO_ROUTE => task.fail(journey.reason()),
        Step::HOLDING if scene.cover_of(task).is_none() => task.fail(Reason::Unavailable),
        _ => {}
    }
}

fn take_cover(view: &View<'_>, task: &mut Task, reconsider: Option<u64>) {
    let scene = view.fact_context.scene;
    let journey = &view.fact_context.population.objects.journey[view.row];
    let Some([danger, _]) = view.danger(scene.definitions.kind(task)) else {
        return task.fail(Reason::TargetLost);
    };
    let is_valid = |cover: &populace_tactics::Cover| {
        let mut hazards = view
            .fact_context
            .volumes
            .hazards(scene.definitions, view.sort());
        scene
            .definitions
            .query(task.item)
            .still_holds(*cover, danger)
            && hazards.all(|hazard| hazard.distance(cover.position) > 0.0)
    };
    match (task.step, scene.cover_of(task).filter(is_valid)) {
        (Step::ANSWERED, _) => task.step = Step::CLAIMING,
        (Step::HOLDING, _) if journey.stage == Stage::NO_ROUTE => task.fail(journey.reason()),
        (Step::HOLDING, Some(cover)) => {
            // It has come to a cover on the way, or its own has moved.
            let is_due = (journey.stage == Stage::ARRIVED && task.status == Status::RUNNING)
                || task.cover().is_some_and(|cover| {
                    scene.covers.rides(cover) && !scene.definitions.query(task.item).hops
                });
            if cover.position.distance(journey.goal) > 0.5 && is_due {
                task.step = Step::FOLLOWING;
            } else if task.status != Status::RUNNING {
            } else if journey.stage == Stage::ARRIVED {
                task.status = Status::DONE;
            } else if let Some(period) =
                reconsider.filter(|_| task.ticket.is_null() && scene.now() >= task.deadline)
            {
                task.step = if task.deadline == 0 {
                    Step::HOLDING
                } else {
                    Step::DOUBTING
                };
                task.deadline = scene.now() + period;
            }
        }
        (Step::HOLDING, None) => task.fail(Reason::Unavailable),
        _ => {}
    }
}
