//! Utility: an NPC scores its options against each candidate target, and runs the best.

use bytemuck::{Pod, Zeroable};
use populace_core::{Cause, EventKind, Events, NONE, Name, ObjectId, Reason, Rows, Time, code};
use populace_meta::Population;
use populace_planner::tree::{Order, Report, Status};

use crate::decision::tree::{DeferredCommand, Thinker};
use crate::decision::utility::option::{Aim, Choosable, Readiness};
use crate::decision::utility::overrides;
use crate::directive::Layer;
use crate::facts::values::View;
use crate::perception::contact::CONTACTS;
use crate::tasks::kinds::{Act, TaskKind};
use crate::tasks::task::{Reach, Step};
use crate::{Brains, Knowledge, Scene};

/// The labels of `choose` nodes that are no names: the one that weighs all options, and the one that runs what is ordered.
pub(crate) const ALL: u32 = 0;
pub(crate) const ORDERED: u32 = u32::MAX;

/// An option by its number, and its target.
type Pick = (usize, ObjectId);

/// An NPC that waits longer than this for an ordered option fights on meanwhile.
const LONG_WAIT: Time = 3 * populace_core::SECOND;

code! {
    /// How far an option has come.
    pub struct OptionPhase {
        /// None runs.
        NONE = 0,
        /// It gets within range.
        APPROACHING = 1,
        /// It runs its `prepare`.
        PREPARING = 2,
        /// It has paid, and no other can take its place.
        COMMITTED = 3,
    }
}

/// What an NPC has chosen.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Choice {
    /// Null, unless the option picks among targets.
    pub(crate) target: ObjectId,
    /// When it committed.
    pub(crate) committed_at: Time,
    /// The option, by its name. It stays when that is over.
    pub(crate) option: Name,
    pub(crate) stage: OptionPhase,
    /// 1 while a `choose` node runs.
    pub(crate) is_open: u8,
    pub(crate) bill: Bill,
    /// 1 if the target is an ally.
    pub(crate) is_for_ally: u8,
    /// 1 if the option is that of an order.
    pub(crate) is_ordered: u8,
    padding: [u8; 7],
}

code! {
    /// How the cost of an option stands.
    pub struct Bill {
        /// It is paid, or not yet due.
        SETTLED = 0,
        /// The option has committed in this frame.
        DUE = 1,
        /// Another NPC has just used up what both would pay with.
        REFUSED = 2,
    }
}

impl Choosable {
    /// Whether a `choose` node with this `label` may run it.
    pub(crate) fn is_under(&self, label: u32) -> bool {
        label == ALL || label == ORDERED || Name::from(label) == self.label
    }

    /// Whether it may run while an ordered option has this long to `wait` for its cooldown. A movement or a reaction always may.
    /// Any other must cost nothing, and have time to finish.
    pub(crate) fn fills(&self, wait: Time) -> bool {
        self.yields || self.interrupts || (self.costs.is_empty() && wait > LONG_WAIT)
    }
}

/// How long the option of its order has yet to cool down.
pub(crate) fn ordered_wait(
    view: &View<'_>,
    readiness: &[crate::decision::utility::option::Readiness],
) -> Time {
    let scene = view.fact_context.scene;
    let name = view.directive(Layer::Order).map(|order| order.option().0);
    let number = scene
        .definitions
        .options()
        .position(|other| Some(other) == name);
    number.map_or(0, |number| {
        readiness[number].ready_at.saturating_sub(scene.now())
    })
}

impl Thinker<'_, '_> {
    /// The best of the options that `fits` takes, if it scores over `least`. Of two alike, the first by name wins.
    fn best_above(&self, least: f32, fits: impl Fn(usize, &Choosable) -> bool) -> Option<Pick> {
        let view = self.view();
        let choice = &self.brains.choice[self.agent];
        let mut best = (least, None);
        for (number, (option, readiness)) in self
            .definitions
            .options
            .iter()
            .zip(&*self.readiness)
            .enumerate()
        {
            if readiness.is_owned == 1 && fits(number, option) {
                option.each_target(&view, |view| {
                    if let Some(score) = option
                        .weigh(view, readiness, choice)
                        .ok()
                        .filter(|&score| score > best.0)
                    {
                        best = (score, Some((number, option.target(view))));
                    }
                });
            }
        }
        best.1
    }

    /// The option of its order, if it has that and can pay. Its score and its condition do not count, and it may be cooling.
    fn ordered(&self) -> Option<Pick> {
        let view = self.view();
        let (name, target) = view.directive(Layer::Order)?.option();
        let number = self.definitions.options().position(|other| other == name)?;
        let option = &self.definitions.options[number];
        let readiness = &self.readiness[number];
        let target = match option.aim {
            None => ObjectId::NULL,
            Some(_) if !target.is_null() => target,
            Some(Aim::Allies) => self.brains.object[self.agent],
            Some(_) => view.target?.object,
        };
        let is_possible = readiness.is_owned == 1 && !readiness.has_failed(target, self.now());
        (is_possible && option.against(&view, target, |view| option.is_affordable(view))?)
            .then_some((number, target))
    }

    fn is_cooling(&self, option: usize) -> bool {
        self.readiness[option].ready_at > self.now()
    }

    /// What a `choose` node with this `label` would run. While an ordered option cools down, the NPC moves, reacts and defends itself.
    pub(crate) fn best_option(&self, label: u32) -> Option<Pick> {
        if label != ORDERED {
            return self.best_above(0.0, |_, option| option.is_under(label));
        }
        let ordered = self.ordered()?;
        if self.is_cooling(ordered.0) {
            let wait = ordered_wait(&self.view(), self.readiness);
            self.best_above(0.0, |_, option| option.fills(wait))
                .or(Some(ordered))
        } else {
            Some(ordered)
        }
    }

    /// The option that has committed, unless another takes its place, or it gives way with none to do so.
    fn survivor(&self, label: u32, number: usize, target: ObjectId) -> Option<Pick> {
        let option = &self.definitions.options[number];
        let readiness = &self.readiness[number];
        let is_ordered = self.brains.choice[self.agent].is_ordered == 1;
        if label == ORDERED && !is_ordered && !option.interrupts {
            let ordered = self.ordered();
            if ordered.is_none_or(|(option, _)| !self.is_cooling(option)) {
                return ordered;
            }
        }
        let wait = if label == ORDERED {
            ordered_wait(&self.view(), self.readiness)
        } else {
            0
        };
        let rivals = |least| {
            self.best_above(least, |other, rival| {
                let may_run = if label == ORDERED {
                    rival.fills(wait)
                } else {
                    rival.is_under(label)
                };
                other != number && (option.yields || rival.interrupts) && may_run
            })
        };
        let merit = |view: &View<'_>| match option.merit(
            view,
            readiness,
            &self.brains.choice[self.agent],
        ) {
            Ok(score) if readiness.is_owned == 1 => Some(score),
            _ => (!option.yields).then(|| option.score.base.max(0.0)),
        };
        match option.against(&self.view(), target, merit) {
            Some(_) if is_ordered => Some((number, target)),
            Some(Some(score)) => rivals(score).or(Some((number, target))),
            None if self.follows_through() && is_ordered => Some((number, target)),
            None if self.follows_through() => rivals(option.score.base).or(Some((number, target))),
            _ => self.best_option(label),
        }
    }

    fn chosen(&self) -> Option<usize> {
        let choice = self.brains.choice[self.agent];
        if choice.stage == OptionPhase::NONE {
            return None;
        }
        self.definitions
            .options()
            .position(|name| name == choice.option)
    }

    fn note_choice(&mut self, kind: EventKind, cause: Cause) {
        let Choice { target, option, .. } = self.brains.choice[self.agent];
        self.defer(DeferredCommand::Note(
            self.event(kind, option, cause).with(target, NONE, 0.0),
        ));
    }

    /// Ends the option that runs, if any.
    fn end_option(&mut self, kind: EventKind, cause: Cause) {
        if std::mem::take(&mut self.brains.choice[self.agent].stage) != OptionPhase::NONE {
            self.brains.choice[self.agent].bill = Bill::SETTLED;
            self.brains.choice[self.agent].is_for_ally = 0;
            self.note_choice(kind, cause);
            self.focus_on(self.brains.agenda[self.agent].plan.target);
        }
    }

    pub(crate) fn stop_choosing(&mut self, cause: Cause) {
        self.end_option(EventKind::OptionDropped, cause);
        self.brains.choice[self.agent].is_open = 0;
    }

    /// Directs a `choose` node. It succeeds when an option has, and fails when none can be chosen.
    pub(crate) fn choose(&mut self, label: u32, report: Report) -> Order {
        let choice = self.brains.choice[self.agent];
        match (report, choice.stage) {
            (Report::Begins, _) if choice.is_open == 1 => {
                return Order::End(Status::FAILED, Cause::default());
            }
            (Report::Begins, _) => self.brains.choice[self.agent].is_open = 1,
            _ if choice.bill == Bill::REFUSED => {
                self.end_option(EventKind::OptionDropped, Reason::Unavailable.into());
                self.wake();
                return Order::Pause(Reason::Unavailable.into());
            }
            (Report::Is(Status::DONE), OptionPhase::COMMITTED)
                if label == ORDERED && choice.is_ordered == 0 =>
            {
                self.end_option(EventKind::OptionDone, Cause::default());
                self.wake();
                return Order::Pause(Cause::default());
            }
            (Report::Is(Status::DONE), OptionPhase::COMMITTED) => {
                self.end_option(EventKind::OptionDone, Cause::default());
                self.stop_choosing(Cause::default());
                return Order::End(Status::DONE, Cause::default());
            }
            (Report::Is(Status::FAILED), _) => {
                if let Some(option) = self.chosen() {
                    let now = self.now();
                    let readiness = &mut self.readiness[option];
                    if readiness.retry_at <= now {
                        readiness.failed = [ObjectId::NULL; CONTACTS];
                    }
                    readiness.failed.rotate_right(1);
                    readiness.failed[0] = choice.target;
                    readiness.retry_at = now + self.definitions.options[option].retry_after;
                }
                self.end_option(EventKind::OptionDropped, self.last_cause);
                self.wake();
                return Order::Pause(Cause::default());
            }
            _ => {}
        }

        let present = self.chosen().map(|option| (option, choice.target));
        let best = match present {
            Some((option, target))
                if report == Report::Is(Status::RUNNING)
                    && choice.stage == OptionPhase::COMMITTED =>
            {
                self.survivor(label, option, target)
            }
            _ => self.best_option(label),
        };
        if best == present
            && let Some((option, _)) = best
        {
            return if report == Report::Is(Status::RUNNING) {
                Order::Stay
            } else {
                self.advance(option, Cause::default())
            };
        }
        let cause = present.map_or(Cause::default(), |(option, target)| {
            self.why_dropped(option, target, best)
        });
        self.end_option(EventKind::OptionDropped, cause);
        let Some((option, target)) = best else {
            self.stop_choosing(cause);
            return Order::End(Status::FAILED, cause);
        };
        // What is ordered waits for its cooldown.
        if self.is_cooling(option) {
            return Order::Pause(cause);
        }
        let is_ordered = label == ORDERED && self.ordered() == best;
        let choice = &mut self.brains.choice[self.agent];
        let aim = self.definitions.options[option].aim;
        choice.option = self.definitions.options[option].name;
        choice.target = target;
        choice.is_for_ally = u8::from(aim == Some(Aim::Allies));
        choice.is_ordered = is_ordered.into();
        // One that goes by its own target leaves that to its senses, until it commits.
        if aim == Some(Aim::Hostiles)
            || (aim == Some(Aim::Target) && (is_ordered || target != self.view().target_id()))
        {
            self.focus_on(target);
        }
        self.note_choice(EventKind::OptionChosen, Cause::default());
        self.advance(option, cause)
    }

    /// Whether it is in the middle of an action that ends by itself, such as the blow that has killed its target.
    fn follows_through(&self) -> bool {
        let Some(own) = self.chosen().map(|option| {
            &self
                .definitions
                .forest
                .tree(self.definitions.options[option].tree)
                .tasks
        }) else {
            return false;
        };
        self.brains.tasks[self.agent].iter().any(|task| {
            own.contains(&task.number)
                && task.step == Step::WAITING
                && matches!(self.definitions.kind(task), TaskKind::Act(Act(action)) if !self.definitions.performances[action].loops)
        })
    }

    fn why_dropped(&self, number: usize, target: ObjectId, best: Option<Pick>) -> Cause {
        let option = &self.definitions.options[number];
        let readiness = &self.readiness[number];
        let choice = &self.brains.choice[self.agent];
        let weigh = |view: &View<'_>| {
            if choice.stage == OptionPhase::COMMITTED {
                option.merit(view, readiness, choice)
            } else {
                option.weigh(view, readiness, choice)
            }
        };
        let Some(score) = option.against(&self.view(), target, weigh) else {
            return Reason::TargetLost.into();
        };
        match (score, best) {
            _ if readiness.is_owned == 0 => Reason::Unavailable.into(),
            (Err(crate::Verdict::OutOfBounds), _) => Reason::Zone.into(),
            (Ok(_), Some((best, _))) => {
                Cause(Reason::Outranked, self.definitions.options[best].name)
            }
            _ => Reason::Condition.into(),
        }
    }

    /// Starts the next stage of an option that has none running.
    fn advance(&mut self, number: usize, cause: Cause) -> Order {
        let option = &self.definitions.options[number];
        let view = self.view();
        let Choice { stage, target, .. } = self.brains.choice[self.agent];
        // Once it has been within reach, only a target that has clearly got away sends it off again.
        let is_far = |&(reach, _): &(Reach, _)| {
            let reach = if stage == OptionPhase::NONE {
                reach
            } else {
                Reach {
                    metres: 1.2 * reach.metres,
                    in_sight: false,
                }
            };
            option.against(&view, target, |view| {
                view.target
                    .is_some_and(|it| reach.takes_in(it, view.position()))
            }) != Some(true)
        };
        let (stage, tree) = match (option.approach.filter(is_far), option.prepare) {
            (Some((_, tree)), _) => (OptionPhase::APPROACHING, tree),
            (_, Some(tree)) if stage < OptionPhase::PREPARING => (OptionPhase::PREPARING, tree),
            _ => {
                self.brains.choice[self.agent].bill = Bill::DUE;
                self.brains.choice[self.agent].committed_at = self.now();
                if option.aim == Some(Aim::Target) {
                    self.focus_on(target);
                }
                (OptionPhase::COMMITTED, option.tree)
            }
        };
        self.brains.choice[self.agent].stage = stage;
        Order::Run(tree, cause)
    }
}

/// Has the NPC `agent` pay for the option to which it has committed, whose tree has started. If what it would pay
/// with is gone, the tasks of that tree fail before they begin.
pub(crate) fn settle_bill(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    readiness: &mut Rows<Readiness>,
    agent: usize,
    events: &mut Events,
) {
    let choice = brains.choice[agent];
    let object = brains.object[agent];
    let Some(number) = scene
        .definitions
        .options()
        .position(|name| name == choice.option)
    else {
        return;
    };
    let option = &scene.definitions.options[number];
    if overrides::pay(
        scene,
        population,
        brains,
        knowledge,
        readiness,
        agent,
        number,
        choice.target,
        events,
    ) {
        let all = scene.definitions.options.iter().zip(&mut readiness[agent]);
        if option.shared_cooldown > 0 {
            for (_, readiness) in all.filter(|(other, _)| other.label == option.label) {
                readiness.held_until = readiness
                    .held_until
                    .max(scene.now() + option.shared_cooldown);
            }
        }
        return brains.choice[agent].bill = Bill::SETTLED;
    }
    brains.choice[agent].bill = Bill::REFUSED;
    brains.awake[agent] = 1;
    for channel in brains.tasks[agent].channels() {
        let task = &mut brains.tasks[agent][channel];
        if scene
            .definitions
            .forest
            .tree(option.tree)
            .tasks
            .contains(&task.number)
        {
            events.note(
                EventKind::TaskStarted,
                object,
                scene.definitions.tasks[task.number as usize].name,
            );
            task.step = Step::WAITING;
            task.fail(Reason::Unavailable);
        }
    }
}
