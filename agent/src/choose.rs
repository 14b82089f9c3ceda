//! Utility: an NPC scores its options against each candidate target, and runs the best.

use bytemuck::{Pod, Zeroable};
use populace_core::{Cause, Condition, Event, EventKind, Events, FactId, NONE, Name, ObjectId, Reason, Time, code};
use populace_meta::Population;
use populace_planner::Score;
use populace_planner::tree::{Order, Report, Status, TreeId};

use crate::contact::CONTACTS;
use crate::decide::{Deed, Thinker, candidates};
use crate::fact::View;
use crate::task::{Reach, Step, TaskKind};
use crate::{Agents, Scene, Verdict};

/// An option. With a range, a cost and a cooldown it is an ability.
pub(crate) struct Choosable {
    pub(crate) name: Name,
    /// Which `choose` nodes weigh it, besides those that weigh all.
    pub(crate) label: Name,
    pub(crate) gate: Option<Condition>,
    pub(crate) score: Score,
    /// Points for being the last that was chosen, against the same target.
    pub(crate) stickiness: f32,
    pub(crate) is_targeted: bool,
    /// What it uses up, and that as a place in `Library::writes`.
    pub(crate) costs: Vec<(FactId, f32)>,
    pub(crate) payment: usize,
    pub(crate) cooldown: Time,
    /// How long it is left alone after it has failed.
    pub(crate) retry_after: Time,
    /// Its range, with the tree that closes in.
    pub(crate) approach: Option<(Reach, TreeId)>,
    pub(crate) prepare: Option<TreeId>,
    pub(crate) tree: TreeId,
}

/// How one option stands for one NPC.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Readiness {
    pub(crate) ready_at: Time,
    /// Until when it is left alone against those against whom it has failed. Null stands for no target.
    pub(crate) retry_at: Time,
    failed: [ObjectId; CONTACTS],
    /// 1 if the NPC has it.
    pub(crate) is_owned: u64,
}

code! {
    /// How far an option has come.
    pub struct Stage {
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
    /// The option, by its name. It stays when that is over.
    pub(crate) option: Name,
    pub(crate) stage: Stage,
    /// 1 while a `choose` node runs.
    is_open: u8,
    pub(crate) bill: Bill,
    padding: u8,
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
    /// Whom a choice of it is against.
    pub(crate) fn target(&self, view: &View<'_>) -> ObjectId {
        if self.is_targeted { view.target_id() } else { ObjectId::NULL }
    }

    /// The points that it has for being the last `choice`.
    pub(crate) fn bonus(&self, view: &View<'_>, choice: &Choice) -> f32 {
        if (choice.option, choice.target) == (self.name, self.target(view)) { self.stickiness } else { 0.0 }
    }

    /// The mood that rules it out, if one does. None does in combat.
    pub(crate) fn unfit_for(&self, view: &View<'_>) -> Option<Name> {
        let mood = &view.outlook.scene.setting.rules.moods[view.mood()?];
        (view.alert.level() != crate::AlertLevel::Combat && !mood.options.contains(&self.name)).then_some(mood.name)
    }

    fn is_affordable(&self, view: &View<'_>) -> bool {
        self.costs.iter().all(|&(fact, amount)| view.value(fact) >= amount)
    }

    /// Its score, or why it cannot be chosen.
    pub(crate) fn weigh(&self, view: &View<'_>, readiness: &Readiness, choice: &Choice) -> Result<f32, Verdict> {
        let scene = view.outlook.scene;
        if readiness.retry_at > scene.now().max(readiness.ready_at) && readiness.failed.contains(&self.target(view)) {
            Err(Verdict::Failed)
        } else if readiness.ready_at > scene.now() {
            Err(Verdict::Cooling)
        } else if self.gate.as_ref().is_some_and(|gate| !view.holds(gate))
            || self.unfit_for(view).is_some()
            || (self.approach.is_none()
                && self.prepare.is_none()
                && !scene.library.forest.allows(self.tree, |fact| view.value(fact)))
        {
            Err(Verdict::Gated)
        } else if !self.is_affordable(view) {
            Err(Verdict::Unaffordable)
        } else {
            let score = Some(self.score.total(|fact| view.value(fact))).filter(|&score| score > 0.0);
            Ok(score.ok_or(Verdict::Worthless)? + self.bonus(view, choice))
        }
    }
}

impl Thinker<'_, '_> {
    /// The best option with `label`, or of all if that is empty, and its target. Of two alike, the first by name wins.
    pub(crate) fn best_option(&self, label: Name) -> Option<(usize, ObjectId)> {
        let (view, choice, mut best) = (self.view(), &self.brains.choice[self.seat], (0.0, None));
        for (number, (option, readiness)) in self.library.options.iter().zip(&*self.readiness).enumerate() {
            if readiness.is_owned == 1 && (label == Name::default() || label == option.label) {
                for target in candidates(&self.brains.contacts[self.seat], option.is_targeted) {
                    let view = View { target, ..view };
                    if let Some(score) = option.weigh(&view, readiness, choice).ok().filter(|&score| score > best.0) {
                        best = (score, Some((number, option.target(&view))));
                    }
                }
            }
        }
        best.1
    }

    fn chosen(&self) -> Option<usize> {
        let choice = self.brains.choice[self.seat];
        self.library.options().position(|name| name == choice.option).filter(|_| choice.stage != Stage::NONE)
    }

    fn note_choice(&mut self, kind: EventKind, cause: Cause) {
        let Choice { target, option, .. } = self.brains.choice[self.seat];
        self.leave_deed(Deed::Note(self.event(kind, option, cause).with(target, NONE, 0.0)));
    }

    /// Ends the option that runs, if any.
    fn end_option(&mut self, kind: EventKind, cause: Cause) {
        if std::mem::take(&mut self.brains.choice[self.seat].stage) != Stage::NONE {
            self.brains.choice[self.seat].bill = Bill::SETTLED;
            self.note_choice(kind, cause);
            self.focus_on(self.brains.agenda[self.seat].plan.target);
        }
    }

    pub(crate) fn stop_choosing(&mut self, cause: Cause) {
        self.end_option(EventKind::OptionDropped, cause);
        self.brains.choice[self.seat].is_open = 0;
    }

    /// Directs a `choose` node. It succeeds when an option has, and fails when none can be chosen.
    pub(crate) fn choose(&mut self, label: Name, report: Report) -> Order {
        let choice = self.brains.choice[self.seat];
        match (report, choice.stage) {
            (Report::Begins, _) if choice.is_open == 1 => return Order::End(Status::FAILED, Cause::default()),
            (Report::Begins, _) => self.brains.choice[self.seat].is_open = 1,
            _ if choice.bill == Bill::REFUSED => {
                self.end_option(EventKind::OptionDropped, Reason::Unavailable.into());
                self.wake();
                return Order::Pause(Reason::Unavailable.into());
            }
            (Report::Is(Status::RUNNING), Stage::COMMITTED)
                if self.view_against(choice.target).is_some() || self.follows_through() =>
            {
                return Order::Stay;
            }
            (Report::Is(Status::DONE), Stage::COMMITTED) => {
                self.end_option(EventKind::OptionDone, Cause::default());
                self.stop_choosing(Cause::default());
                return Order::End(Status::DONE, Cause::default());
            }
            (Report::Is(Status::FAILED), _) => {
                if let Some(option) = self.chosen() {
                    let (now, readiness) = (self.now(), &mut self.readiness[option]);
                    if readiness.retry_at <= now {
                        readiness.failed = [ObjectId::NULL; CONTACTS];
                    }
                    readiness.failed.rotate_right(1);
                    (readiness.failed[0], readiness.retry_at) =
                        (choice.target, now + self.library.options[option].retry_after);
                }
                self.end_option(EventKind::OptionDropped, self.last_cause);
                self.wake();
                return Order::Pause(Cause::default());
            }
            _ => {}
        }

        let (present, best) = (self.chosen().map(|option| (option, choice.target)), self.best_option(label));
        if let Some((option, _)) = best.filter(|_| best == present) {
            return if report == Report::Is(Status::RUNNING) {
                Order::Stay
            } else {
                self.advance(option, Cause::default())
            };
        }
        let cause = present.map_or(Cause::default(), |(option, target)| self.why_dropped(option, target, best));
        self.end_option(EventKind::OptionDropped, cause);
        let Some((option, target)) = best else {
            self.stop_choosing(cause);
            return Order::End(Status::FAILED, cause);
        };
        let choice = &mut self.brains.choice[self.seat];
        (choice.option, choice.target) = (self.library.options[option].name, target);
        if !target.is_null() {
            self.focus_on(target);
        }
        self.note_choice(EventKind::OptionChosen, Cause::default());
        self.advance(option, cause)
    }

    /// Whether it is in the middle of an action that ends by itself, such as the blow that has killed its target.
    fn follows_through(&self) -> bool {
        let Some(own) = self.chosen().map(|option| &self.library.forest.tree(self.library.options[option].tree).tasks)
        else {
            return false;
        };
        self.brains.tasks[self.seat].iter().any(|task| {
            own.contains(&task.number)
                && task.step == Step::WAITING
                && matches!(self.library.kind(task), TaskKind::Act(action) if !self.library.performances[action].loops)
        })
    }

    fn why_dropped(&self, number: usize, target: ObjectId, best: Option<(usize, ObjectId)>) -> Cause {
        let (option, readiness) = (&self.library.options[number], &self.readiness[number]);
        let Some(view) = self.view_against(target) else { return Reason::TargetLost.into() };
        match (option.weigh(&view, readiness, &self.brains.choice[self.seat]), best) {
            _ if readiness.is_owned == 0 => Reason::Unavailable.into(),
            (Ok(_), Some((best, _))) => Cause(Reason::Outranked, self.library.options[best].name),
            _ => Reason::Condition.into(),
        }
    }

    /// Starts the next stage of an option that has none running.
    fn advance(&mut self, number: usize, cause: Cause) -> Order {
        let (option, view, stage) = (&self.library.options[number], self.view(), self.brains.choice[self.seat].stage);
        // Once it has been within reach, only a target that has clearly got away sends it off again.
        let is_far = |&(reach, _): &(Reach, _)| {
            let reach =
                if stage == Stage::NONE { reach } else { Reach { metres: 1.2 * reach.metres, in_sight: false } };
            !view.target.is_some_and(|target| reach.takes_in(target, view.position()))
        };
        let (stage, tree) = match (option.approach.filter(is_far), option.prepare) {
            (Some((_, tree)), _) => (Stage::APPROACHING, tree),
            (_, Some(tree)) if stage < Stage::PREPARING => (Stage::PREPARING, tree),
            _ => {
                self.brains.choice[self.seat].bill = Bill::DUE;
                (Stage::COMMITTED, option.tree)
            }
        };
        self.brains.choice[self.seat].stage = stage;
        Order::Run(tree, cause)
    }
}

impl Agents {
    /// Has the NPC in `seat` pay for the option to which it has committed, whose tree has started. If what it would pay
    /// with is gone, the tasks of that tree fail before they begin.
    pub(crate) fn settle_bill(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        seat: usize,
        events: &mut Events,
    ) {
        let (choice, object) = (self.brains.choice[seat], self.brains.object[seat]);
        let Some(number) = scene.library.options().position(|name| name == choice.option) else { return };
        let option = &scene.library.options[number];
        if option.is_affordable(&self.brains.view(&self.outlook(scene, population), seat)) {
            let factor = scene.mind(&population.objects, object.index()).cooldown_factor;
            (self.brains.choice[seat].bill, self.readiness[seat][number].ready_at) =
                (Bill::SETTLED, scene.now() + (option.cooldown as f64 * f64::from(factor)) as Time);
            self.write_all(scene, population, object.index(), option.payment, events);
            let event = Event::new(EventKind::OptionCommitted, object, option.name, Cause::default());
            return events.push(event.with(choice.target, NONE, 0.0));
        }
        (self.brains.choice[seat].bill, self.brains.awake[seat]) = (Bill::REFUSED, 1);
        for channel in self.brains.tasks[seat].channels() {
            let task = &mut self.brains.tasks[seat][channel];
            if scene.library.forest.tree(option.tree).tasks.contains(&task.number) {
                events.note(EventKind::TaskStarted, object, scene.library.tasks[task.number as usize].name);
                task.step = Step::WAITING;
                task.fail(Reason::Unavailable);
            }
        }
    }
}
