//! Resolve, on one thread: what ended gives back what it held, and then what began gets what it asks for.

use bytemuck::Zeroable;
use populace_core::{ClaimRequest, EventKind, Events, NONE, ObjectId, Reason, seconds};
use populace_meta::{Phase, Population, Trip};
use populace_nav::Area;
use populace_planner::{CHANNELS, Status};
use populace_tactics::{Cover, Situation};

use crate::positions::Question;
use crate::task::{Step, Task};
use crate::{Agents, Command, Destination, Scene, TaskKind};

impl Agents {
    /// Releases, then claims, and then writes to shared state.
    pub fn resolve(&mut self, scene: &Scene<'_>, population: &mut Population, seats: &[u32], events: &mut Events) {
        for thinker in 0..self.thinkers.len() {
            let seat = self.thinkers[thinker] as usize;
            self.ask_rays(scene, population, seat);
            self.announce_target(seat, events);
            population.objects.journey[self.brains.object[seat].index()].traveller.combat =
                self.brains.contacts[seat][0].known;
            // Its tree has had its say, even if that is to run nothing.
            let in_routine = |task: &Task| task.is_live() && matches!(scene.library.kind(task), TaskKind::Routine);
            let suspended = !self.brains.tasks[seat].iter().any(in_routine);
            if self.brains.unresolved[seat] == 1 {
                self.release(scene, population, seat, events);
            }
            population.set_suspended(&scene.setting, self.brains.object[seat].index(), suspended, events);
        }

        self.requests.clear();
        for seat in seats.iter().map(|&seat| seat as usize) {
            if std::mem::take(&mut self.brains.unresolved[seat]) == 1 {
                (0..CHANNELS).for_each(|channel| self.serve(scene, population, seat, channel, events));
            }
        }

        let (brains, objects) = (&mut self.brains, &population.objects);
        self.claims.resolve(&mut self.requests, |request, claim| {
            let seat = objects.seat[request.owner as usize] as usize;
            let task = brains.tasks[seat].iter_mut().find(|task| task.step == Step::CLAIMING);
            task.expect("a task made the request").claim = claim;
        });
        for row in self.requests.iter().map(|request| request.owner as usize) {
            let seat = population.objects.seat[row] as usize;
            for task in brains.tasks[seat].iter_mut().filter(|task| task.step == Step::CLAIMING) {
                task.step = Step::HOLDING;
                match scene.cover_of(task) {
                    Some(cover) => go_to_cover(scene, population, row, cover),
                    None if task.cover(scene.library).is_some() => {
                        (task.status, brains.awake[seat]) = (Status::FAILED, 1)
                    }
                    None => {
                        task.status = if task.claim.thing().is_some() { Status::DONE } else { Status::FAILED };
                        brains.awake[seat] = 1;
                    }
                }
            }
        }
    }

    fn announce_target(&mut self, seat: usize, events: &mut Events) {
        let target = self.brains.contacts[seat][0].if_known().map_or(ObjectId::NULL, |target| target.object);
        match std::mem::replace(&mut self.brains.announced[seat], target) {
            before if before == target => {}
            before if target.is_null() => events.note_with(EventKind::TargetLost, self.brains.object[seat], before),
            _ => events.note_with(EventKind::TargetChosen, self.brains.object[seat], target),
        }
    }

    fn release(&mut self, scene: &Scene<'_>, population: &mut Population, seat: usize, events: &mut Events) {
        let ended = std::mem::replace(&mut self.brains.ended[seat], Zeroable::zeroed());
        for task in ended.into_iter().rev().filter(Task::is_live) {
            let how = match task.status {
                Status::DONE => EventKind::TaskDone,
                Status::FAILED => EventKind::TaskFailed,
                _ => EventKind::TaskInterrupted,
            };
            self.end_task(scene, population, seat, task, how, events);
        }
    }

    /// Gives back all that a task holds.
    pub(crate) fn end_task(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        seat: usize,
        mut task: Task,
        how: EventKind,
        events: &mut Events,
    ) {
        let object = self.brains.object[seat];
        // A routine that runs inside this task has a journey of its own.
        let was_moving = task.cover(scene.library).is_some() || matches!(scene.library.kind(&task), TaskKind::GoTo(_));
        let has_failed = was_moving && how == EventKind::TaskFailed;
        let reason = if has_failed { population.objects.journey[object.index()].reason() } else { Reason::None };
        if was_moving && population.objects.routine[object.index()].phase == Phase::SUSPENDED {
            population.halt(object.index());
        }
        self.claims.release(&mut task.claim);
        self.queries.tickets.close(task.ticket);
        self.commands.cancel(&mut task.command, scene.now());
        events.note_end(how, object, scene.library.tasks[task.number as usize].0, NONE, reason);
    }

    /// Does for one task what it cannot do in a job.
    fn serve(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        seat: usize,
        channel: usize,
        events: &mut Events,
    ) {
        let (object, task) = (self.brains.object[seat], &mut self.brains.tasks[seat][channel]);
        let (row, target) = (object.index(), self.brains.contacts[seat][0].if_known());
        if task.step == Step::CLAIMING {
            self.requests.push(self.brains.covers[seat]);
        } else if task.step == Step::FOLLOWING {
            task.step = Step::HOLDING;
            scene.cover_of(task).into_iter().for_each(|cover| go_to_cover(scene, population, row, cover));
        }
        let (position, facing) = (population.objects.position(row), population.objects.facing[row]);
        if task.step == Step::NEW {
            task.step = Step::WAITING;
            let (name, kind) = scene.library.tasks[task.number as usize];
            events.note(EventKind::TaskStarted, object, name);
            match (kind, target) {
                (TaskKind::HoldToken(token), _) => {
                    task.step = Step::CLAIMING;
                    self.requests.push(ClaimRequest::new(row as u32, 0, [token as u32]));
                }
                (TaskKind::TakeCover(query, _), Some(target)) => {
                    let situation = Situation { from: position, target: target.position };
                    let question =
                        Question { situation, query: query as u32, seat: seat as u32, channel: channel as u32 };
                    task.ticket = self.queries.tickets.ask(question, 0, scene.now());
                }
                (TaskKind::GoTo(destination), _) => {
                    let Destination { label, beyond, avoid_target, or_nearest } =
                        &scene.library.destinations[destination];
                    let avoid = avoid_target.zip(target).map_or(Area::default(), |(avoid, target)| Area {
                        centre: target.position,
                        radius: avoid.radius.0,
                        factor: avoid.cost.0,
                    });
                    match population.find_labelled(
                        &scene.setting,
                        row,
                        label,
                        [beyond.map_or(0.0, |beyond| beyond.0), f32::INFINITY],
                    ) {
                        Some(goal) => population.set_out(
                            &scene.setting,
                            row,
                            &Trip { goal, avoid, or_nearest: *or_nearest, run: true },
                        ),
                        None => population.halt(row),
                    }
                }
                (TaskKind::Act(_), _) => {
                    // The action of a need that has just been dropped must stop first.
                    self.commands.cancel(&mut self.brains.need_action[seat], scene.now());
                    task.step = Step::READY;
                }
                _ => {}
            }
        }
        if task.step == Step::READY
            && let TaskKind::Act(action) = scene.library.kind(task)
        {
            if self.commands.is_exiting(seat, scene.now()) {
                self.brains.unresolved[seat] = 1;
                return;
            }
            let (name, action) = &scene.library.performances[action];
            let mut start = Command::start(object, *name, action, position, facing);
            start.target = target.map_or(ObjectId::NULL, |target| target.object);
            start.remaining = if action.loops { seconds(action.timeout) } else { 0.0 };
            task.command = self.commands.send(seat, start, scene.now());
            (task.step, task.deadline) = (Step::WAITING, scene.now() + action.timeout);
        }
    }
}

fn go_to_cover(scene: &Scene<'_>, population: &mut Population, row: usize, cover: Cover) {
    let node = scene.setting.routing.nearest(population.objects.journey[row].own_profile, cover.position);
    population.go(&scene.setting, row, cover.position, node);
}
