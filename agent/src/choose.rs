//! Utility: an NPC scores its options against each candidate target, and runs the best.

use bytemuck::{Pod, Zeroable};
use populace_core::{Cause, Condition, EventKind, FactId, NONE, Name, ObjectId, Reason, Time, code};
use populace_planner::Score;
use populace_planner::tree::{Order, Report, Status, TreeId};

use crate::Verdict;
use crate::decide::{Deed, Thinker, candidates};
use crate::fact::View;
use crate::task::Reach;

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
    /// 1 if the NPC has it.
    pub(crate) is_owned: u32,
    /// 1 if it waits because it failed.
    has_failed: u32,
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
    padding: [u8; 2],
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

    /// Its score, or why it cannot be chosen.
    pub(crate) fn weigh(&self, view: &View<'_>, readiness: &Readiness, choice: &Choice) -> Result<f32, Verdict> {
        if readiness.ready_at > view.outlook.scene.now() {
            Err(if readiness.has_failed == 1 { Verdict::Failed } else { Verdict::Cooling })
        } else if self.gate.as_ref().is_some_and(|gate| !view.holds(gate)) {
            Err(Verdict::Gated)
        } else if self.costs.iter().any(|&(fact, amount)| view.value(fact) < amount) {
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
            (Report::Is(Status::RUNNING), Stage::COMMITTED) => return Order::Stay,
            (Report::Is(Status::DONE), Stage::COMMITTED) => {
                self.end_option(EventKind::OptionDone, Cause::default());
                self.stop_choosing(Cause::default());
                return Order::End(Status::DONE, Cause::default());
            }
            (Report::Is(Status::FAILED), _) => {
                if let Some(option) = self.chosen() {
                    let (readiness, retry_at) = (
                        &mut self.readiness[option],
                        self.outlook.scene.now() + self.library.options[option].retry_after,
                    );
                    (readiness.has_failed, readiness.ready_at) =
                        ((retry_at > readiness.ready_at).into(), readiness.ready_at.max(retry_at));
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
        let is_far =
            |(reach, _): &(Reach, _)| !view.target.is_some_and(|target| reach.takes_in(target, view.position()));
        let (stage, tree) = match (option.approach.filter(is_far), option.prepare) {
            (Some((_, tree)), _) if stage < Stage::APPROACHING => (Stage::APPROACHING, tree),
            (_, Some(tree)) if stage < Stage::PREPARING => (Stage::PREPARING, tree),
            _ => {
                self.readiness[number] =
                    Readiness { ready_at: self.now() + option.cooldown, is_owned: 1, has_failed: 0 };
                self.leave_deed(Deed::Write(option.payment));
                self.note_choice(EventKind::OptionCommitted, Cause::default());
                (Stage::COMMITTED, option.tree)
            }
        };
        self.brains.choice[self.seat].stage = stage;
        Order::Run(tree, cause)
    }
}
