//! Resolve, on one thread: what ended gives back what it held, and then what began gets what it asks for.

use populace_core::{Cause, ClaimRequest, Event, EventKind, Events, Fault, NONE, ObjectId, Reason};
use populace_meta::{Phase, Population, Presence, Property};
use populace_planner::tree::{CHANNELS, Status};

use crate::decision::tree::DeferredCommand;
use crate::tasks::context::TaskContext;
use crate::tasks::kinds::{Started, TaskKind};
use crate::tasks::task::{FIRST_COVER, Step, Task};
use crate::{Agents, Scene};

impl Agents {
    /// Releases, then claims, and then writes to shared state.
    pub fn resolve(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        active: &[u32],
        events: &mut Events,
    ) {
        for thinker in 0..self.thinkers.len() {
            let agent = self.thinkers[thinker] as usize;
            self.ask_rays(scene, population, agent);
            self.find_bodies(scene, population, agent, events);
            self.show_directives(population, agent);
            let choice = &self.brains.choice[agent];
            self.squads.duties[agent].helped = if choice.is_for_ally == 1 {
                choice.target
            } else {
                ObjectId::NULL
            };
            self.announce_alert(scene, population, agent, events);
            self.announce_target(agent, events);
            self.tell_allies(scene, population, agent, active);
            population.objects.journey[self.brains.object[agent].index()]
                .traveller
                .combat = self.brains.contacts[agent][0].known;
        }
        self.carry_out(scene, population, events);
        for agent in self.thinkers.iter().map(|&agent| agent as usize) {
            // Its tree has had its say, even if that is to run nothing.
            let in_routine = self.brains.tasks[agent]
                .iter()
                .any(|task| matches!(scene.definitions.kind(task), TaskKind::Routine(_)));
            population.set_suspended(
                &scene.setting,
                self.brains.object[agent].index(),
                !in_routine,
                events,
            );
        }

        self.requests.iter_mut().for_each(Vec::clear);
        for agent in active.iter().map(|&agent| agent as usize) {
            if std::mem::take(&mut self.brains.unresolved[agent]) == 1 {
                for channel in self.brains.tasks[agent].channels() {
                    serve(&mut TaskContext {
                        scene,
                        agents: self,
                        population,
                        events,
                        active,
                        agent,
                        channel,
                    });
                }
                self.update_overrides(scene, population, agent);
            }
        }
        (0..self.thinkers.len())
            .for_each(|nth| self.update_overrides(scene, population, self.thinkers[nth] as usize));
        self.grant(scene, population);
        self.grant_barks(scene, population, events);
        self.announce_plans(scene, active);
    }

    /// Does what the thoughts since the last call have left to do.
    pub(crate) fn carry_out(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        events: &mut Events,
    ) {
        for job in 0..self.deferred_commands.len() {
            let mut deferred_commands = std::mem::take(&mut self.deferred_commands[job]);
            for (agent, deferred) in deferred_commands.drain(..) {
                let row = self.brains.object[agent as usize].index();
                let agent = agent as usize;
                match deferred {
                    DeferredCommand::End(task, cause) => {
                        self.end_task(scene, population, agent, task, cause, events)
                    }
                    DeferredCommand::Note(event) => events.push(event),
                    DeferredCommand::Write(list) => {
                        self.write_all(scene, population, row, list, events)
                    }
                    DeferredCommand::Learn(action, succeeded) => self.learning.learn(
                        scene.definitions,
                        population.objects.kind[row],
                        action,
                        succeeded,
                    ),
                    DeferredCommand::Pay => self.settle_bill(scene, population, agent, events),
                    DeferredCommand::Ask => self.ask_for_plan(agent, scene.now()),
                }
            }
            self.deferred_commands[job] = deferred_commands;
        }
    }

    /// Sets a fact of an object of any presence. A real one whose own fact changes thinks at once, and one whose health
    /// runs out dies.
    pub fn write(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        row: usize,
        property: Property,
        value: f32,
        events: &mut Events,
    ) -> Result<(), Fault> {
        let before = population.property(&scene.setting, row, property);
        population.set_property(&scene.setting, row, property, value)?;
        if property == Property::Health && value < before {
            self.note_harm(scene, population, row, ObjectId::NULL);
        }
        if property == Property::Health && (before == 0.0) != (value == 0.0) {
            population.heed_health(&scene.setting, row, ObjectId::NULL, events);
            if value == 0.0 && population.objects.presence[row] == Presence::REAL {
                self.mourn(scene, population, row);
            }
        }
        if before != value
            && !matches!(property, Property::World(_))
            && population.objects.presence[row] == Presence::REAL
        {
            self.wake(population.objects.agent[row] as usize);
        }
        Ok(())
    }

    /// Makes the changes at the place `list` in `AgentDefinitions::writes`, as far as each range allows. An item for which an
    /// inventory has no room is not gained.
    pub(crate) fn write_all(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        row: usize,
        list: usize,
        events: &mut Events,
    ) {
        for &(property, change) in &scene.definitions.writes[list] {
            let value = population.changed(&scene.setting, row, property, change);
            let agent = population.objects.agent_of(row);
            let was_awake = agent.map(|agent| self.brains.awake[agent]);
            _ = self.write(scene, population, row, property, value, events);
            // What caused the change says whether that is urgent.
            if property != Property::Health
                && let Some((agent, was_awake)) = agent.zip(was_awake)
            {
                self.brains.awake[agent] = was_awake;
            }
        }
    }

    /// Answers the requests for claims, whose owners are rows and channels, and sends each task to what it got.
    fn grant(&mut self, scene: &Scene<'_>, population: &mut Population) {
        let [mut things, mut slots] = std::mem::take(&mut self.requests);
        let place = |population: &Population, request: &ClaimRequest| {
            (
                population.objects.agent[request.owner as usize / CHANNELS] as usize,
                request.owner as usize % CHANNELS,
            )
        };
        // Two who asked at once know nothing of each other, so each position is checked against those granted before it.
        things.sort_unstable_by_key(|request| (std::cmp::Reverse(request.priority), request.owner));
        for request in &things {
            let (agent, channel) = place(population, request);
            let row = request.owner as usize / CHANNELS;
            let gap = scene
                .definitions
                .query(self.brains.tasks[agent][channel].item)
                .ally_gap
                .0;
            let token = request
                .choices()
                .first()
                .map(|&thing| thing as usize)
                .filter(|&thing| thing < FIRST_COVER);
            if token
                .is_some_and(|token| !self.has_token_left(scene, population, agent, channel, token))
            {
                continue;
            }
            let is_roomy = |number| {
                scene.covers.get(number).is_some_and(|cover| {
                    !self.is_crowded(scene, population, row, cover.position, gap)
                })
            };
            let choice = request
                .choices()
                .iter()
                .map(|&thing| thing as usize)
                .find(|&thing| {
                    self.claims.has_room(thing)
                        && thing.checked_sub(FIRST_COVER).is_none_or(is_roomy)
                });
            self.brains.tasks[agent][channel].claim = choice
                .and_then(|thing| self.claims.take(thing))
                .unwrap_or_default();
        }
        let tasks = &mut self.brains.tasks;
        let agent_of = &population.objects.agent;
        population.slots.resolve(&mut slots, |request, claim| {
            tasks[agent_of[request.owner as usize / CHANNELS] as usize]
                [request.owner as usize % CHANNELS]
                .slot = claim
        });
        for request in things.iter().chain(&slots) {
            let (agent, channel) = place(population, request);
            let task = &mut self.brains.tasks[agent][channel];
            let here = population
                .objects
                .position(request.owner as usize / CHANNELS);
            task.step = Step::HOLDING;
            match (task.cover(), task.slot.thing()) {
                (Some(_), _) => self.go_to_position(scene, population, agent, channel),
                (_, Some(slot)) => self.go(
                    scene,
                    population,
                    agent,
                    channel,
                    scene.setting.statics.approach(slot as u32, here).0,
                ),
                _ if task.claim.thing().is_some() => task.status = Status::DONE,
                // All that it found has just been taken, so it asks again.
                _ if request
                    .choices()
                    .first()
                    .is_some_and(|&thing| thing as usize >= FIRST_COVER)
                    && scene.definitions.kind(task).preset().is_some() =>
                {
                    task.step = Step::DOUBTING;
                    self.brains.unresolved[agent] = 1;
                }
                _ => task.fail(Reason::Unavailable),
            }
            self.brains.awake[agent] |=
                u8::from(self.brains.tasks[agent][channel].status != Status::RUNNING);
        }
        self.requests = [things, slots];
    }

    fn announce_target(&mut self, agent: usize, events: &mut Events) {
        let target = self.brains.contacts[agent][0]
            .if_known()
            .map_or(ObjectId::NULL, |target| target.object);
        match std::mem::replace(&mut self.brains.announced[agent], target) {
            before if before == target => {}
            before if target.is_null() => {
                events.note_with(EventKind::TargetLost, self.brains.object[agent], before)
            }
            _ => events.note_with(EventKind::TargetChosen, self.brains.object[agent], target),
        }
    }

    /// Gives back all that a task holds.
    fn end_task(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        mut task: Task,
        cause: Cause,
        events: &mut Events,
    ) {
        let object = self.brains.object[agent];
        let entry = scene.definitions.tasks[task.number as usize];
        // A routine that runs inside this task has a journey of its own, and so has a task that has begun since.
        let is_steered = || {
            self.brains.tasks[agent].iter().any(|other| {
                other.step != Step::NEW
                    && other.status == Status::RUNNING
                    && scene.definitions.kind(other).moves()
            })
        };
        if entry.kind.moves()
            && population.objects.routine[object.index()].phase == Phase::SUSPENDED
            && !is_steered()
        {
            population.halt(object.index());
        }
        let place = task
            .slot
            .thing()
            .map_or(NONE, |slot| scene.owner_of(slot as u32));
        self.claims.release(&mut task.claim);
        population.slots.release(&mut task.slot);
        self.queries.tickets.close(task.ticket);
        self.commands.cancel(&mut task.command, scene.now());
        let how = match task.status {
            Status::DONE => EventKind::TaskDone,
            Status::FAILED => EventKind::TaskFailed,
            _ => EventKind::TaskInterrupted,
        };
        events.push(Event::new(how, object, entry.name, cause).with(ObjectId::NULL, place, 0.0));
    }

    pub(crate) fn fail_task(&mut self, agent: usize, channel: usize, reason: Reason) {
        self.brains.tasks[agent][channel].fail(reason);
        self.wake(agent);
    }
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
    if kind.needs_feet() && population.may_alight(setting, row) {
        population.dismount(setting, row, context.events);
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
