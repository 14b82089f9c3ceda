//! Keeping watch over a plan: its goal and its later steps can end the running step early, or cancel all.

use populace_core::{Cause, Change, EventKind, FactId, NONE, Reason};

use super::{Bar, Plan, Progress, unmet};
use crate::FactRegistry;
use crate::decision::tree::{DeferredCommand, Thinker};
use crate::facts::values::View;
use crate::tasks::task::Reach;

/// The most facts whose changes are followed through a plan. One that changes more is taken to work.
const FOLLOWED: usize = 48;

/// Whether the steps of `plan` from `first` on still lead to its goal. If not, the fact that stands in the way. The first
/// has made this much `progress`.
pub(super) fn check(
    view: &View<'_>,
    plan: &Plan,
    first: usize,
    progress: Progress,
) -> Result<(), FactId> {
    let definitions = view.fact_context.scene.definitions;
    let mut changed = [(FactId(0), 0.0); FOLLOWED];
    let mut count = 0;
    let value = |changed: &[(FactId, f32)], fact| {
        changed
            .iter()
            .find(|other| other.0 == fact)
            .map_or_else(|| view.value(fact), |other| other.1)
    };
    for (nth, step) in plan.steps()[first..].iter().enumerate() {
        let variant = &definitions.planning.variants[step.variant as usize];
        let progress = if nth == 0 { progress } else { Progress::DUE };
        let walk = (step.walk > 0.0 && progress < Progress::ARRIVED)
            .then_some((FactRegistry::IN_COVER, Change::Set(0.0)));
        // An action that has begun may have used up what it required, but an open-ended one requires that all along.
        let is_checked = progress != Progress::ACTING
            || definitions.planning.actions[variant.action]
                .remaining
                .is_some();
        if let Some(&(fact, _)) = variant
            .prices
            .iter()
            .find(|&&(fact, price)| is_checked && value(&changed[..count], fact) < price)
        {
            return Err(fact);
        }
        for (changes, requires) in [
            (walk.as_slice(), &variant.requires[..]),
            (&variant.effects[..], &[]),
        ] {
            for &(fact, change) in changes {
                let highest = definitions.facts.words[fact.0]
                    .1
                    .highest()
                    .map_or(f32::INFINITY, |most| most as f32);
                let place = changed[..count]
                    .iter()
                    .position(|other| other.0 == fact)
                    .unwrap_or(count);
                if place == FOLLOWED {
                    return Ok(());
                }
                changed[place] = (fact, change.of(value(&changed[..count], fact)).min(highest));
                count = count.max(place + 1);
            }
            if is_checked && let Some(fact) = unmet(requires, |fact| value(&changed[..count], fact))
            {
                return Err(fact);
            }
        }
    }
    let goal = &definitions.planning.goals[plan.goal as usize];
    let value = |fact| value(&changed[..count], fact);
    match unmet(&goal.wants[0], value) {
        Some(fact) if plan.is_cut == 0 && !goal.is_met(value) => Err(fact),
        _ => Ok(()),
    }
}

/// What the watch makes of a plan.
enum Finding {
    Valid,
    /// The steps before this one are needless.
    Skip(usize),
    Over(EventKind, Cause),
    /// The step before did not bring about this fact.
    Betrayed(FactId),
}

impl Thinker<'_, '_> {
    /// Checks the plan, if there is one. Returns why the running step must stop, if it must.
    pub(super) fn watch(&mut self) -> Option<Cause> {
        let cause = match self.finding()? {
            Finding::Valid => return None,
            Finding::Skip(next) => {
                self.agenda().next = next as u8;
                self.agenda().progress = Progress::DUE;
                return Some(Reason::Needless.into());
            }
            Finding::Over(EventKind::PlanDone, cause) => {
                self.end_plan(EventKind::PlanDone, cause);
                return Some(Reason::Needless.into());
            }
            Finding::Over(_, cause) => cause,
            Finding::Betrayed(fact) => {
                let before = usize::from(self.agenda().next) - 1;
                self.bar(before);
                let variant = self.agenda().plan.steps()[before].variant as usize;
                self.defer(DeferredCommand::Learn(
                    self.definitions.planning.variants[variant].action,
                    false,
                ));
                Cause(Reason::Condition, self.definitions.facts.origins[fact.0].0)
            }
        };
        self.end_plan(EventKind::PlanDropped, cause);
        Some(cause)
    }

    fn finding(&self) -> Option<Finding> {
        let agenda = &self.brains.agenda[self.agent];
        let planning = &self.definitions.planning;
        let plan = &agenda.plan;
        let goal = &planning.goals[agenda.plan.goal()?];
        let next = usize::from(agenda.next);
        let done = Finding::Over(EventKind::PlanDone, Cause::default());
        let dropped = |cause| Some(Finding::Over(EventKind::PlanDropped, cause));
        let Some(step) = agenda.steps_left().first() else {
            let view = self
                .view_against(plan.target)
                .filter(|view| !goal.is_met(|fact| view.value(fact)));
            let missing = view.and_then(|view| unmet(&goal.wants[0], |fact| view.value(fact)));
            let cause = missing.map_or(Cause::default(), |fact| {
                Cause(Reason::Condition, self.definitions.facts.origins[fact.0].0)
            });
            return if plan.is_cut == 0 {
                Some(Finding::Over(EventKind::PlanDone, cause))
            } else {
                dropped(Cause::default())
            };
        };
        let Some(view) = self.view_against(plan.target) else {
            return dropped(Reason::TargetLost.into());
        };
        let is_taken = |slot: u32| {
            slot != NONE
                && !self.fact_context.places.slots.has_room(slot as usize)
                && !view.tasks.hold_slot(slot)
        };
        if goal.is_met(|fact| view.value(fact)) {
            return Some(done);
        } else if goal
            .lasts
            .as_ref()
            .is_some_and(|condition| !view.holds(condition))
        {
            return dropped(Cause(Reason::Condition, goal.name));
        } else if agenda.steps_left().iter().any(|step| is_taken(step.slot)) {
            return dropped(Reason::Unavailable.into());
        }
        let mut later = (next + 1..plan.steps().len()).rev();
        if plan.is_cut == 0
            && let Some(later) =
                later.find(|&later| check(&view, plan, later, Progress::DUE).is_ok())
        {
            return Some(Finding::Skip(later));
        }
        let action = &planning.actions[planning.variants[step.variant as usize].action];
        let is_within = |reach: Reach| {
            view.target.is_some_and(|target| {
                Reach {
                    metres: 1.2 * reach.metres,
                    ..reach
                }
                .takes_in(target, view.position())
            })
        };
        let was_promised = |fact| {
            let before = &planning.variants[plan.steps()[next - 1].variant as usize];
            before.effects.iter().any(|effect| effect.0 == fact)
        };
        match check(&view, plan, next, agenda.progress) {
            Err(fact) if agenda.progress == Progress::SETTLING && was_promised(fact) => {
                Some(Finding::Betrayed(fact))
            }
            Err(fact) => dropped(Cause(
                Reason::Condition,
                self.definitions.facts.origins[fact.0].0,
            )),
            Ok(())
                if agenda.progress == Progress::ACTING
                    && action.remaining.is_some()
                    && !action.reach.is_none_or(is_within) =>
            {
                dropped(Reason::TargetLost.into())
            }
            Ok(()) => Some(Finding::Valid),
        }
    }

    /// Keeps step `nth` of the plan from being planned again in the same way, in place of the bar that ends first.
    /// The bars that this plan was made under last as long, or two ways that fail slowly would take turns for ever.
    pub(super) fn bar(&mut self, nth: usize) {
        let scene = self.fact_context.scene;
        let agenda = &mut self.brains.agenda[self.agent];
        let step = agenda.plan.steps()[nth];
        let planning = &scene.definitions.planning;
        let until = scene.now()
            + planning.actions[planning.variants[step.variant as usize].action].retry_after;
        let bar = Bar {
            until,
            target: agenda.plan.target,
            variant: step.variant,
            place: scene.owner_of(step.slot),
        };
        agenda
            .bars
            .iter_mut()
            .filter(|bar| bar.until > agenda.since)
            .for_each(|bar| bar.until = bar.until.max(until));
        agenda
            .bars
            .iter_mut()
            .min_by_key(|bar| bar.until)
            .into_iter()
            .for_each(|oldest| *oldest = bar);
    }
}
