//! A `plan` node: it asks for plans, takes them up, and runs their steps.

use bytemuck::Zeroable;
use populace_core::{Cause, EventKind, NONE, ObjectId, Reason, SECOND, nanoseconds, seconds};
use populace_planner::tree::{Order, Report, Status};

use super::watch::check;
use super::{Agenda, Plan, PlanAction, PlanStep, Progress, Variant};
use crate::decision::tree::{DeferredCommand, Thinker, candidates};
use crate::facts::values::View;
use crate::tasks::kinds::{HoldToken, TaskKind};
use crate::tasks::task::{Task, TaskEntry};

impl<'a> Thinker<'a, '_> {
    pub(super) fn agenda(&mut self) -> &mut Agenda {
        &mut self.brains.agenda[self.agent]
    }

    /// The step that runs or is due.
    fn step(&self) -> Option<(PlanStep, &'a Variant, &'a PlanAction)> {
        let step = *self.brains.agenda[self.agent].steps_left().first()?;
        let planning = &self.definitions.planning;
        let variant = &planning.variants[step.variant as usize];
        Some((step, variant, &planning.actions[variant.action]))
    }

    /// Tells a task that begins what its step has picked, and lets go of what earlier steps hold in its way.
    pub(crate) fn fit_to_step(&mut self, task: &mut Task, entry: TaskEntry) {
        if let Some((step, variant, _)) = self.step() {
            let goal = &self.definitions.planning.goals[self.agenda().plan.goal as usize];
            task.set_planned_slot(step.slot);
            task.item = variant.item;
            task.runs = entry.runs.unwrap_or(goal.runs).into();
        }
        self.release_kept(|_, kind| match (kind, entry.kind) {
            (TaskKind::HoldToken(HoldToken(held)), TaskKind::HoldToken(HoldToken(wanted))) => {
                held == wanted
            }
            _ => kind.moves() && entry.kind.moves(),
        });
    }

    /// Whether a node that is not running has a plan for one of the goals in `list`. If not, it asks for one.
    pub(crate) fn has_plan_for(&mut self, list: usize) -> bool {
        let has_one = self.proposal_for(list).is_some();
        if !has_one {
            self.ask(list);
        }
        has_one
    }

    /// Directs a `plan` node. It goes on while any goal has a plan, and succeeds if it saw its last one through.
    pub(crate) fn follow_plan(&mut self, list: usize, report: Report) -> Order {
        let Agenda {
            progress,
            is_open,
            next,
            ..
        } = *self.agenda();
        match (report, self.step()) {
            (Report::Begins, _) if is_open == 1 => {
                return Order::End(Status::FAILED, Cause::default());
            }
            (Report::Begins, _) => {
                self.agenda().is_open = 1;
                self.agenda().has_won = 0;
            }
            (Report::Is(Status::DONE), _) if progress == Progress::WALKING => {
                self.agenda().progress = Progress::ARRIVED
            }
            (Report::Is(status @ (Status::DONE | Status::FAILED)), Some((_, variant, _))) => {
                if progress == Progress::ACTING {
                    self.defer(DeferredCommand::Learn(
                        variant.action,
                        status == Status::DONE,
                    ));
                }
                if status == Status::DONE {
                    self.defer(DeferredCommand::Write(variant.writes));
                    self.agenda().next = next + 1;
                    self.agenda().progress = Progress::SETTLING;
                } else {
                    self.bar(next.into());
                    self.end_plan(EventKind::PlanDropped, self.last_cause);
                }
                // Its facts are not what they will be until Resolve has run.
                self.wake();
                return Order::Pause(Cause::default());
            }
            _ => {}
        }
        self.release_kept(|task, _| task.status == Status::FAILED);
        let stopped = self.watch();
        let cause = self.take_proposal(list).or(stopped).unwrap_or_default();
        self.ask(list);
        match self.brains.agenda[self.agent] {
            Agenda {
                progress: Progress::WALKING | Progress::ACTING,
                ..
            } => Order::Stay,
            _ if self.step().is_some() => self.start_step(cause),
            Agenda {
                asking: 0, has_won, ..
            } => {
                self.stop_planning(cause);
                Order::End(
                    if has_won == 1 {
                        Status::DONE
                    } else {
                        Status::FAILED
                    },
                    cause,
                )
            }
            _ => Order::Pause(cause),
        }
    }

    pub(crate) fn stop_planning(&mut self, cause: Cause) {
        self.end_plan(EventKind::PlanDropped, cause);
        self.release_kept(|_, _| true);
        self.agenda().is_open = 0;
        if std::mem::take(&mut self.agenda().asking) != 0 {
            self.defer(DeferredCommand::Ask);
        }
    }

    /// Ends the plan, if there is one. A cover is kept for the next, and a token for the next with the same goal.
    pub(super) fn end_plan(&mut self, kind: EventKind, cause: Cause) {
        let plan = self.agenda().plan;
        self.agenda().plan = Plan {
            goal: plan.goal,
            ..Plan::zeroed()
        };
        let Some(goal) = plan.goal() else { return };
        self.release_kept(|_, kind| matches!(kind, TaskKind::Visit(_)));
        self.defer(DeferredCommand::Note(
            self.event(kind, self.definitions.planning.goals[goal].name, cause)
                .with(plan.target, NONE, 0.0),
        ));
        self.brains.focus[self.agent] = ObjectId::NULL;
        let agenda = self.agenda();
        agenda.next = 0;
        agenda.progress = Progress::DUE;
        agenda.has_won = (kind == EventKind::PlanDone).into();
    }

    /// Asks about the first goal of `list` that is open, down to the one in hand, which is reviewed now and then.
    fn ask(&mut self, list: usize) {
        let agenda = &self.brains.agenda[self.agent];
        let planning = &self.definitions.planning;
        let view = self.view();
        let is_due = |&goal: &usize| match agenda.plan.goal() == Some(goal) {
            true => agenda.review_at <= self.now() && self.can_switch(),
            false => {
                let mut targets = candidates(
                    &self.brains.contacts[self.agent],
                    planning.goals[goal].is_targeted,
                );
                self.rests[goal].until <= self.now()
                    && targets.any(|target| planning.goals[goal].is_open(&View { target, ..view }))
            }
        };
        let list = &planning.lists[list];
        let end = list
            .iter()
            .position(|&goal| Some(goal) == agenda.plan.goal())
            .map_or(list.len(), |place| place + 1);
        if agenda.asking == 0
            && let Some(goal) = list[..end].iter().copied().find(is_due)
        {
            let review_at = if agenda.plan.goal() == Some(goal) {
                self.now() + planning.goals[goal].review
            } else {
                agenda.review_at
            };
            self.agenda().asking = goal as u32 + 1;
            self.agenda().review_at = review_at;
            self.defer(DeferredCommand::Ask);
        }
    }

    /// Whether a cheaper plan may stop the running step: a walk, or an action that is open-ended.
    fn can_switch(&self) -> bool {
        self.brains.agenda[self.agent].progress != Progress::ACTING
            || self
                .step()
                .is_some_and(|(.., action)| action.remaining.is_some())
    }

    /// The place in `list` of the goal that a proposal has come for, if that still works.
    fn proposal_for(&mut self, list: usize) -> Option<usize> {
        let proposal = &self.brains.agenda[self.agent].proposal;
        let goal = proposal.goal()?;
        let rank = self.definitions.planning.lists[list]
            .iter()
            .position(|&other| other == goal)?;
        if self
            .view_against(proposal.target)
            .is_some_and(|view| check(&view, proposal, 0, Progress::DUE).is_ok())
        {
            return Some(rank);
        }
        self.rests[goal].until = self.now() + SECOND / 10;
        None
    }

    /// Takes up the proposal, if it should. Returns why the running step must then stop, if it must.
    fn take_proposal(&mut self, list: usize) -> Option<Cause> {
        let rank = self.proposal_for(list)?;
        let planning = &self.definitions.planning;
        let Agenda {
            plan,
            proposal,
            progress,
            ..
        } = *self.agenda();
        let goal = &planning.goals[proposal.goal as usize];
        let running = self
            .step()
            .map(|(step, ..)| (step.variant, step.slot, plan.target));
        self.agenda().drop_proposal();
        let cause = match planning.lists[list]
            .iter()
            .position(|&other| Some(other) == plan.goal())
        {
            Some(own) if own < rank || (own == rank && !self.can_switch()) => return None,
            Some(own) if own == rank => Reason::Cheaper.into(),
            _ => Cause(Reason::Outranked, goal.name),
        };
        let first = proposal.steps()[0];
        let goes_on = running == Some((first.variant, first.slot, proposal.target))
            && progress >= Progress::WALKING;
        // A step that goes on keeps its slot.
        let kept = if goes_on {
            std::mem::take(&mut self.brains.tasks[self.agent].kept)
        } else {
            0
        };
        self.end_plan(EventKind::PlanDropped, cause);
        if plan.goal != proposal.goal {
            self.release_kept(|_, kind| matches!(kind, TaskKind::HoldToken(_)));
        }
        self.brains.tasks[self.agent].kept |= kept;
        self.agenda().since = self.now();

        let review_at = self.now() + goal.review;
        let agenda = self.agenda();
        agenda.plan = proposal;
        agenda.review_at = review_at;
        agenda.progress = if goes_on { progress } else { Progress::DUE };
        self.focus_on(proposal.target);
        self.expect_arrival();
        let place = proposal
            .steps()
            .iter()
            .rfind(|step| step.slot != NONE)
            .map_or(NONE, |step| self.fact_context.scene.owner_of(step.slot));
        let wait = seconds(self.agenda().arrival - self.now());
        self.defer(DeferredCommand::Note(
            self.event(EventKind::PlanStarted, goal.name, Cause::default())
                .with(proposal.target, place, wait),
        ));
        if goes_on { None } else { Some(cause) }
    }

    fn expect_arrival(&mut self) {
        let agenda = &self.brains.agenda[self.agent];
        let planning = &self.definitions.planning;
        let mut spent = 0.0;
        let mut arrival = 0.0;
        for (nth, step) in agenda.steps_left().iter().enumerate() {
            if step.walk > 0.0 && (nth > 0 || agenda.progress < Progress::ARRIVED) {
                spent += step.walk;
                arrival = spent;
            }
            spent += planning.actions[planning.variants[step.variant as usize].action].seconds;
        }
        self.agenda().arrival = self.now() + nanoseconds(arrival);
    }

    /// Starts the step that is due: its walk, unless the NPC is there, or else its action.
    fn start_step(&mut self, cause: Cause) -> Order {
        let (step, variant, action) = self.step().expect("a step is due");
        let Agenda {
            plan: Plan { target, .. },
            progress,
            ..
        } = *self.agenda();
        self.focus_on(target);
        let view = self.view();
        let is_there = match action.reach {
            _ if progress == Progress::ARRIVED => true,
            Some(reach) => view
                .target
                .is_some_and(|target| reach.takes_in(target, view.position())),
            None => view.tasks.hold_slot(step.slot),
        };
        let (progress, (tree, name), seconds) = match action.walk {
            Some(walk) if !is_there => (Progress::WALKING, walk, step.walk),
            _ => (Progress::ACTING, (action.tree, action.name), 0.0),
        };
        self.agenda().progress = progress;
        self.expect_arrival();
        let event = self.event(
            EventKind::StepStarted,
            name,
            Cause(Reason::None, variant.item),
        );
        self.defer(DeferredCommand::Note(event.with(
            target,
            self.fact_context.scene.owner_of(step.slot),
            seconds,
        )));
        Order::Run(tree, cause)
    }
}
