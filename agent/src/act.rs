//! Act: running tasks take their next step, one batch for each kind.
//!
//! A task writes only its own row here. For a claim, a ticket or a command it moves to a step that Resolve looks for.

use bumpalo::collections::Vec;
use populace_core::{Duration, Jobs, Parts};
use populace_meta::Objects;
use populace_nav::{Journey, Stage};
use populace_planner::{CHANNELS, Status};
use populace_tactics::PositionQuery;

use crate::brains::{BrainsPart, GRAIN};
use crate::task::{Step, Task};
use crate::{Agents, Scene, TaskKind};

/// A seat and a channel.
type Place = (usize, usize);

impl Agents {
    /// Steps the tasks of all `seats`.
    pub fn act(&mut self, scene: &Scene<'_>, objects: &Objects, seats: &[u32], jobs: &mut Jobs) {
        jobs.for_each(c"act", self.brains.part().deal(seats, GRAIN), |(seats, mut brains), arena| {
            let room = seats.len() * CHANNELS;
            let mut waits = Vec::with_capacity_in(room, arena);
            let mut covers = Vec::with_capacity_in(room, arena);
            let mut trips = Vec::with_capacity_in(room, arena);
            let mut actions = Vec::with_capacity_in(room, arena);
            for seat in seats.iter().map(|&seat| seat as usize) {
                for (channel, task) in brains.tasks[seat].iter_mut().enumerate().take_while(|(_, task)| task.is_live())
                {
                    match scene.library.kind(task) {
                        TaskKind::Wait(time) => waits.push(((seat, channel), time)),
                        TaskKind::TakeCover(query, _) => {
                            covers.push(((seat, channel), &scene.library.queries[query].1))
                        }
                        TaskKind::Act(action) => {
                            actions.push(((seat, channel), scene.library.performances[action].1.loops))
                        }
                        TaskKind::GoTo(_) => trips.push(((seat, channel), ())),
                        // The meta tick runs the routine, and a token is only held.
                        TaskKind::Routine | TaskKind::HoldToken(_) => {}
                    }
                }
            }
            batch(&mut brains, &waits, |_, _, task, time| wait(scene, task, time));
            batch(&mut brains, &covers, |brains, seat, task, query| {
                take_cover(scene, objects, brains, seat, task, query)
            });
            batch(&mut brains, &trips, |brains, seat, task, ()| {
                go_to(&objects.journey[brains.object[seat].index()], task)
            });
            batch(&mut brains, &actions, |_, _, task, loops| act(scene, task, loops));
        });
    }

    /// The arena in which no job of real NPCs allocates.
    pub const ARENA_BYTES: usize = GRAIN * CHANNELS * 4 * size_of::<(Place, Duration)>() + crate::walk::ARENA_BYTES;
}

/// Steps each of `tasks`. One whose status changes wakes its tree, and one that has moved on calls Resolve.
fn batch<P: Copy>(
    brains: &mut BrainsPart<'_>,
    tasks: &[(Place, P)],
    step: impl Fn(&BrainsPart<'_>, usize, &mut Task, P),
) {
    for &((seat, channel), parameters) in tasks {
        let before = brains.tasks[seat][channel];
        let mut task = before;
        step(brains, seat, &mut task, parameters);
        brains.tasks[seat][channel] = task;
        brains.awake[seat] |= u8::from(task.status != before.status);
        brains.unresolved[seat] |= u8::from(task.step != before.step);
    }
}

fn wait(scene: &Scene<'_>, task: &mut Task, time: Duration) {
    let now = scene.setting.clocks.now(time.clock);
    if task.step == Step::NEW {
        task.deadline = now + time.length;
    } else if now >= task.deadline {
        task.status = Status::DONE;
    }
}

fn act(scene: &Scene<'_>, task: &mut Task, loops: bool) {
    if task.step == Step::WAITING && task.status == Status::RUNNING && scene.now() >= task.deadline {
        task.status = if loops { Status::DONE } else { Status::FAILED };
    }
}

fn go_to(journey: &Journey, task: &mut Task) {
    match journey.stage {
        _ if task.step != Step::WAITING || task.status != Status::RUNNING => {}
        Stage::ARRIVED if journey.fell_short == 0 => task.status = Status::DONE,
        Stage::ARRIVED | Stage::NO_ROUTE | Stage::STILL => task.status = Status::FAILED,
        _ => {}
    }
}

fn take_cover(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &BrainsPart<'_>,
    seat: usize,
    task: &mut Task,
    query: &PositionQuery,
) {
    let Some(target) = brains.contacts[seat][0].if_known() else {
        task.status = Status::FAILED;
        return;
    };
    match task.step {
        Step::ANSWERED => task.step = Step::CLAIMING,
        Step::HOLDING => {
            let (cover, &Journey { stage, goal, .. }) =
                (scene.cover_of(task), &objects.journey[brains.object[seat].index()]);
            if !cover.is_some_and(|cover| query.still_holds(cover, target.position)) || stage == Stage::NO_ROUTE {
                task.status = Status::FAILED;
            } else if cover.is_some_and(|cover| cover.position.distance(goal) > 0.5)
                && task.cover(scene.library).is_some_and(|cover| scene.covers.rides(cover))
            {
                task.step = Step::FOLLOWING;
            } else if stage == Stage::ARRIVED && task.status == Status::RUNNING {
                task.status = Status::DONE;
            }
        }
        _ => {}
    }
}
