//! Decide: each thinker's tree says which tasks end and start.

use bytemuck::Zeroable;
use populace_core::{
    Cause, Event, EventKind, FactId, Jobs, Name, ObjectId, Parts, Reason, RowsPart,
};
use populace_meta::{Objects, Places};
use populace_planner::tree::{Brain, Call, Order, Report, Status};

use crate::decision::goap::Rest;
use crate::decision::utility::choose::Bill;
use crate::decision::utility::option::Readiness;
use crate::facts::values::{FactContext, View};
use crate::perception::contact::{CONTACTS, Contact};
use crate::select::thinker_grain;
use crate::tables::BrainsPart;
use crate::tasks::kinds::{Finish, TaskKind};
use crate::tasks::task::{Step, Task};
use crate::{AgentDefinitions, Brains, Decisions, Knowledge, Scene};

/// What a thought leaves for Resolve to do.
pub enum DeferredCommand {
    /// A task has ended. `RUNNING` means that it was cut short.
    End(Task, Cause),
    /// Tell the host of this event.
    Note(Event),
    /// Make the changes at this place in `AgentDefinitions::writes`.
    Write(usize),
    /// The action with this number succeeded, or failed.
    Learn(usize, bool),
    /// It wants another plan than it has asked for, or none.
    Ask,
    /// It has committed to an option.
    Pay,
}

/// The rows that one job decides for.
struct Share<'a> {
    brains: BrainsPart<'a>,
    cursors: RowsPart<'a, u64>,
    readiness: RowsPart<'a, Readiness>,
    rests: RowsPart<'a, Rest>,
}

impl Parts for Share<'_> {
    fn take_before(&mut self, row: usize) -> Self {
        Self {
            brains: self.brains.take_before(row),
            cursors: self.cursors.take_before(row),
            readiness: self.readiness.take_before(row),
            rests: self.rests.take_before(row),
        }
    }
}

/// One NPC, while it thinks.
pub(crate) struct Thinker<'a, 'p> {
    pub(crate) fact_context: &'a FactContext<'a>,
    pub(crate) definitions: &'a AgentDefinitions,
    pub(crate) agent: usize,
    pub(crate) brains: &'a mut BrainsPart<'p>,
    pub(crate) readiness: &'a mut [Readiness],
    pub(crate) rests: &'a mut [Rest],
    deferred_commands: &'a mut Vec<(u32, DeferredCommand)>,
    /// Why the last task failed or was cut short.
    pub(crate) last_cause: Cause,
}

impl Share<'_> {
    /// Ticks the tree of the NPC `agent` with `tick`.
    #[inline]
    fn think(
        &mut self,
        fact_context: &FactContext<'_>,
        agent: usize,
        deferred_commands: &mut Vec<(u32, DeferredCommand)>,
        tick: impl FnOnce(&mut Thinker<'_, '_>, &mut [u64]),
    ) {
        let definitions = fact_context.scene.definitions;
        let readiness = self.readiness.row(agent);
        let rests = self.rests.row(agent);
        let brains = &mut self.brains;
        let last_cause = Cause::default();
        tick(
            &mut Thinker {
                fact_context,
                definitions,
                agent,
                brains,
                readiness,
                rests,
                deferred_commands,
                last_cause,
            },
            self.cursors.row(agent),
        );
        self.brains.agenda[agent].drop_proposal();
        if self.brains.choice[agent].bill == Bill::DUE {
            deferred_commands.push((agent as u32, DeferredCommand::Pay));
        }
    }
}

/// Ticks the tree of each of this frame's thinkers for whom that could change anything.
pub fn decide(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    decisions: &mut Decisions,
    thinkers: &[u32],
    jobs: &mut Jobs,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let forest = &scene.definitions.forest;
    let all = Share {
        brains: brains.part(),
        cursors: decisions.cursors.part(),
        readiness: decisions.readiness.part(),
        rests: decisions.rests.part(),
    };
    let shares = all
        .deal(thinkers, thinker_grain(thinkers.len(), jobs))
        .zip(&decisions.truths)
        .zip(&mut decisions.deferred_commands);
    jobs.for_each(
        c"decide",
        shares,
        |(((thinkers, mut share), truths), deferred_commands), _| {
            for (nth, &agent) in thinkers.iter().enumerate() {
                let agent = agent as usize;
                let is_awake = std::mem::take(&mut share.brains.awake[agent]) == 1;
                if !is_awake && !truths.stir(forest, share.cursors.row(agent), nth) {
                    continue;
                }
                let row = share.brains.object[agent].index();
                let tree = scene.agent_type(objects, row).tree;
                share.think(fact_context, agent, deferred_commands, |thinker, cursor| {
                    if objects.decides(row) {
                        forest.tick(tree, cursor, truths, nth, scene.now(), thinker);
                    } else {
                        forest.stop(tree, cursor, scene.now(), thinker, Reason::Died.into());
                    }
                });
            }
        },
    );
}

/// Ends each running node of the tree of the NPC `agent`, and leaves the ends of its tasks as deferred commands.
pub(crate) fn abort(
    fact_context: &FactContext<'_>,
    brains: &mut Brains,
    decisions: &mut Decisions,
    agent: usize,
    reason: Reason,
) {
    let scene = fact_context.scene;
    let tree = scene
        .agent_type(fact_context.objects, brains.object[agent].index())
        .tree;
    let mut all = Share {
        brains: brains.part(),
        cursors: decisions.cursors.part(),
        readiness: decisions.readiness.part(),
        rests: decisions.rests.part(),
    };
    all.think(
        fact_context,
        agent,
        &mut decisions.deferred_commands[0],
        |thinker, cursor| {
            scene
                .definitions
                .forest
                .stop(tree, cursor, scene.now(), thinker, reason.into());
            thinker.wake();
        },
    );
}

/// Those whom a goal is weighed against: each known hostile if it `is_targeted`, or else only the target
/// that the NPC has, if any. That one comes first.
pub(crate) fn candidates(
    contacts: &[Contact; CONTACTS],
    is_targeted: bool,
) -> impl Iterator<Item = Option<&Contact>> {
    let count = if is_targeted { CONTACTS } else { 1 };
    contacts[..count]
        .iter()
        .map(Contact::if_known)
        .filter(move |contact| contact.is_some() || !is_targeted)
}

impl Thinker<'_, '_> {
    #[inline]
    pub(crate) fn now(&self) -> populace_core::Time {
        self.fact_context.scene.now()
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        self.brains.view(self.fact_context, self.agent)
    }

    /// Its facts against `target`, unless it has forgotten that. Null stands for whichever it has.
    pub(crate) fn view_against(&self, target: ObjectId) -> Option<View<'_>> {
        self.view().against(target)
    }

    /// Makes `target` its own, or with null lets its senses pick again.
    pub(crate) fn focus_on(&mut self, target: ObjectId) {
        let contacts = &mut self.brains.contacts[self.agent];
        let place = contacts
            .iter()
            .position(|contact| contact.known == 1 && contact.object == target);
        contacts.swap(0, place.unwrap_or(0));
        self.brains.focus[self.agent] = target;
    }

    pub(crate) fn defer(&mut self, deferred: DeferredCommand) {
        self.deferred_commands.push((self.agent as u32, deferred));
    }

    pub(crate) fn event(&self, kind: EventKind, name: Name, cause: Cause) -> Event {
        Event::new(kind, self.brains.object[self.agent], name, cause)
    }

    /// Has it think again in the next frame.
    pub(crate) fn wake(&mut self) {
        self.brains.awake[self.agent] = 1;
    }

    /// Ends each task that its plan has kept, of those that `is_over` takes.
    pub(crate) fn release_kept(&mut self, is_over: impl Fn(&Task, TaskKind) -> bool) {
        for channel in self.brains.tasks[self.agent].channels().rev() {
            let tasks = &mut self.brains.tasks[self.agent];
            if tasks.kept >> channel & 1 == 1
                && is_over(&tasks[channel], self.definitions.kind(&tasks[channel]))
            {
                let task = tasks.take(channel);
                self.defer(DeferredCommand::End(task, task.reason().into()));
            }
        }
    }
}

impl Brain for Thinker<'_, '_> {
    #[inline]
    fn start(&mut self, number: u32) -> Option<usize> {
        let entry = self.definitions.tasks[number as usize];
        let mut task = Task::zeroed();
        task.number = number;
        task.runs = entry.runs.unwrap_or(true).into();
        if let TaskKind::Finish(Finish { fails: true, .. }) = entry.kind {
            task.recall(
                if matches!(self.last_cause.0, Reason::Outranked | Reason::Ended) {
                    Reason::Condition
                } else {
                    self.last_cause.0
                },
            );
        }
        if entry.is_in_step {
            self.fit_to_step(&mut task, entry);
        }
        self.brains.unresolved[self.agent] = 1;
        self.brains.tasks[self.agent].add(task)
    }

    #[inline]
    fn status(&self, channel: usize) -> Status {
        self.brains.tasks[self.agent][channel].status
    }

    #[inline]
    fn end(&mut self, channel: usize, status: Status, cause: Cause) {
        let tasks = &mut self.brains.tasks[self.agent];
        let holds = tasks[channel]
            .claim
            .thing()
            .or(tasks[channel].slot.thing())
            .is_some();
        if status == Status::DONE
            && holds
            && self.definitions.tasks[tasks[channel].number as usize].is_in_step
        {
            tasks.kept |= 1 << channel;
            return;
        }
        let mut task = tasks.take(channel);
        let cause = match status {
            Status::RUNNING => cause,
            _ => task.reason().into(),
        };
        task.status = status;
        if status != Status::DONE
            && (cause.0 != Reason::Ended || self.last_cause == Cause::default())
        {
            self.last_cause = cause;
        }
        // Nobody has heard of one that began in this very thought.
        if task.step != Step::NEW {
            self.defer(DeferredCommand::End(task, cause));
        }
    }

    fn enter_state(&mut self, name: Name) {
        self.defer(DeferredCommand::Note(self.event(
            EventKind::StateEntered,
            name,
            Cause::default(),
        )));
    }

    fn lot(&mut self) -> f32 {
        self.brains.random[self.agent].between(0.0, 1.0)
    }

    fn is_ready(&mut self, call: Call) -> bool {
        match call {
            Call::Choose(label) => self.best_option(label).is_some(),
            Call::Plan(goals) => self.has_plan_for(goals as usize),
        }
    }

    fn direct(&mut self, call: Call, report: Report) -> Order {
        match call {
            Call::Choose(label) => self.choose(label, report),
            Call::Plan(goals) => self.follow_plan(goals as usize, report),
        }
    }

    fn leave(&mut self, call: Call, cause: Cause) {
        match call {
            Call::Choose(_) => self.stop_choosing(cause),
            Call::Plan(_) => self.stop_planning(cause),
        }
    }

    fn value(&self, fact: FactId) -> f32 {
        self.view().value(fact)
    }
}
