//! Options, and how one stands for one NPC against each that it could be used on.

use bytemuck::{Pod, Zeroable};
use populace_core::{Condition, FactId, Name, ObjectId, Time, worded};
use populace_meta::group;
use populace_planner::Score;
use populace_planner::tree::TreeId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Verdict;
use crate::decision::utility::choose::Choice;
use crate::facts::values::View;
use crate::facts::{reachability, zone};
use crate::perception::contact::{CONTACTS, Contact};
use crate::tasks::task::Reach;

worded! {
    /// What the player wants of an option that an NPC has.
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Preference {
        /// It is chosen by its score.
        #[default]
        Enabled = "enabled",
        /// It is used only when that is ordered.
        Disabled = "disabled",
        /// It scores more, and may have a looser condition.
        Preferred = "preferred",
    }
}

impl Preference {
    pub(crate) fn numbered(number: u16) -> Self {
        Self::ALL
            .get(usize::from(number))
            .copied()
            .unwrap_or_default()
    }
}

/// Whom an option is weighed against.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aim {
    /// The NPC's target, or any other hostile if its tether rules that out.
    Target,
    Hostiles,
    /// Itself, and each of its group.
    Allies,
}

/// An option. With a range, a cost and a cooldown it is an ability.
pub(crate) struct Choosable {
    pub(crate) name: Name,
    /// Which `choose` nodes weigh it, besides those that weigh all.
    pub(crate) label: Name,
    pub(crate) gate: Option<Condition>,
    pub(crate) score: Score,
    /// The points for being preferred, and its gate then, if that is another.
    pub(crate) preferred: (f32, Option<Condition>),
    /// Points for being the last that was chosen, against the same target.
    pub(crate) stickiness: f32,
    pub(crate) aim: Option<Aim>,
    /// Whether any better one takes its place though it has committed, and whether it takes that of any worse one.
    pub(crate) yields: bool,
    pub(crate) interrupts: bool,
    /// What it uses up, and that as a place in `AgentDefinitions::writes`.
    pub(crate) costs: Vec<(FactId, f32)>,
    pub(crate) payment: usize,
    pub(crate) cooldown: Time,
    /// How long the NPC then chooses no option with the same label.
    pub(crate) shared_cooldown: Time,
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
pub struct Readiness {
    /// When its own cooldown ends, and the one that it shares.
    pub(crate) ready_at: Time,
    pub(crate) held_until: Time,
    /// Until when it is left alone against those against whom it has failed. Null stands for no target.
    pub(crate) retry_at: Time,
    pub(crate) failed: [ObjectId; CONTACTS],
    /// 1 if the NPC has it.
    pub(crate) is_owned: u16,
    pub(crate) preference: u16,
    padding: u32,
}

impl Readiness {
    pub(crate) fn preference(&self) -> Preference {
        Preference::numbered(self.preference)
    }

    /// Whether it has failed against `target` of late.
    pub(crate) fn has_failed(&self, target: ObjectId, now: Time) -> bool {
        self.retry_at > now && self.failed.contains(&target)
    }
}

impl Choosable {
    /// Whom a choice of it is against.
    pub(crate) fn target(&self, view: &View<'_>) -> ObjectId {
        self.aim.map_or(ObjectId::NULL, |_| view.target_id())
    }

    pub(crate) fn gate(&self, readiness: &Readiness) -> Option<&Condition> {
        match &self.preferred.1 {
            Some(gate) if readiness.preference() == Preference::Preferred => Some(gate),
            _ => self.gate.as_ref(),
        }
    }

    /// The points that it has for being preferred, and for being the last `choice`.
    pub(crate) fn bonuses(
        &self,
        view: &View<'_>,
        readiness: &Readiness,
        choice: &Choice,
    ) -> [f32; 2] {
        let is_last = (choice.option, choice.target) == (self.name, self.target(view));
        [
            self.preferred.0 * f32::from(readiness.preference() == Preference::Preferred),
            self.stickiness * f32::from(is_last),
        ]
    }

    /// The mood that rules it out, if one does. None does in combat.
    pub(crate) fn unfit_for(&self, view: &View<'_>) -> Option<Name> {
        let mood = &view.fact_context.scene.setting.rules.moods[view.mood()?];
        (view.alert.level() != crate::AlertLevel::Combat && !mood.options.contains(&self.name))
            .then_some(mood.name)
    }

    pub(crate) fn is_affordable(&self, view: &View<'_>) -> bool {
        self.costs
            .iter()
            .all(|&(fact, amount)| view.value(fact) >= amount)
    }

    /// Whether it would have to move toward a target that is outside its tether.
    fn is_out_of_bounds(&self, view: &View<'_>) -> bool {
        self.approach
            .zip(view.target)
            .is_some_and(|((reach, _), target)| {
                !reach.takes_in(target, view.position())
                    && zone::tether(view).is_some_and(|tether| !tether.holds(target.position))
            })
    }

    /// Whether its target is out of range, and there is no route to it. One that is off the floor gets a try first, as it may be
    /// in range of the floor below.
    pub(crate) fn is_futile(&self, view: &View<'_>, readiness: &Readiness) -> bool {
        self.approach
            .zip(view.target)
            .is_some_and(|((reach, _), target)| {
                let has_failed = readiness.failed.contains(&target.object);
                let network = view.fact_context.scene.setting.network;
                !reach.takes_in(target, view.position())
                    && (has_failed
                        || (!reachability::can_reach(view, target)
                            && network.is_by_floor(target.position)))
                    && reachability::is_cut_off(view, target.position)
            })
    }

    /// Its score, if it is allowed at all. That is all that counts for one that is under way.
    pub(crate) fn merit(
        &self,
        view: &View<'_>,
        readiness: &Readiness,
        choice: &Choice,
    ) -> Result<f32, Verdict> {
        if readiness.preference() == Preference::Disabled {
            return Err(Verdict::Disabled);
        } else if self.gate(readiness).is_some_and(|gate| !view.holds(gate))
            || self.unfit_for(view).is_some()
        {
            return Err(Verdict::Gated);
        }
        let [preferred, last] = self.bonuses(view, readiness, choice);
        let score = Some(self.score.total(|fact| view.value(fact))).filter(|&score| score > 0.0);
        Ok(score.ok_or(Verdict::Worthless)? + preferred + last)
    }

    /// Its score, or why it cannot be chosen.
    pub(crate) fn weigh(
        &self,
        view: &View<'_>,
        readiness: &Readiness,
        choice: &Choice,
    ) -> Result<f32, Verdict> {
        let scene = view.fact_context.scene;
        let ready_at = readiness.ready_at.max(readiness.held_until);
        if readiness.has_failed(self.target(view), scene.now().max(ready_at)) {
            return Err(Verdict::Failed);
        } else if ready_at > scene.now() {
            return Err(Verdict::Cooling);
        }
        match self.merit(view, readiness, choice) {
            Err(verdict) if verdict != Verdict::Worthless => Err(verdict),
            _ if self.approach.is_none()
                && self.prepare.is_none()
                && !scene
                    .definitions
                    .forest
                    .allows(self.tree, |fact| view.value(fact)) =>
            {
                Err(Verdict::Gated)
            }
            _ if !self.is_affordable(view) => Err(Verdict::Unaffordable),
            Ok(_) if self.is_out_of_bounds(view) => Err(Verdict::OutOfBounds),
            Ok(_) if self.is_futile(view, readiness) => Err(Verdict::Failed),
            merit => merit,
        }
    }

    /// Has `visit` see the NPC's facts against each that the option could be used on. Its own target comes first.
    pub(crate) fn each_target(&self, view: &View<'_>, mut visit: impl FnMut(&View<'_>)) {
        match self.aim {
            None => visit(view),
            Some(Aim::Target) if view.target.is_some() && !self.is_out_of_bounds(view) => {
                visit(view)
            }
            Some(Aim::Allies) => {
                let rows = [view.row]
                    .into_iter()
                    .chain(group::group_mates(view.fact_context.objects, view.row));
                rows.filter_map(|row| ally(view, row)).for_each(|ally| {
                    visit(&View {
                        target: Some(&ally),
                        ..*view
                    })
                });
            }
            Some(_) if view.target.is_none() => {}
            Some(_) => {
                let known = view.contacts.iter().filter_map(Contact::if_known);
                let tether = zone::tether(view)
                    .filter(|tether| known.clone().any(|it| tether.holds(it.position)));
                let fit = known.filter(|it| tether.is_none_or(|tether| tether.holds(it.position)));
                fit.for_each(|target| {
                    visit(&View {
                        target: Some(target),
                        ..*view
                    })
                });
            }
        }
    }

    /// What `work` makes of the NPC's facts against `target`, unless the option cannot be used on that. Null stands for
    /// whichever target it has.
    pub(crate) fn against<T>(
        &self,
        view: &View<'_>,
        target: ObjectId,
        work: impl FnOnce(&View<'_>) -> T,
    ) -> Option<T> {
        match view.fact_context.objects.ids.row(target) {
            Some(row) if self.aim == Some(Aim::Allies) => {
                let scene = view.fact_context.scene;
                let objects = view.fact_context.objects;
                if row != view.row && !scene.are_allies(objects, view.row, row) {
                    return None;
                }
                let ally = ally(view, row)?;
                Some(work(&View {
                    target: Some(&ally),
                    ..*view
                }))
            }
            _ => view.against(target).map(|view| work(&view)),
        }
    }
}

/// The object in `row` as a target that is in sight, if it is real and alive.
fn ally(view: &View<'_>, row: usize) -> Option<Contact> {
    let objects = view.fact_context.objects;
    let seen = || Contact {
        known: 1,
        visible: 1,
        ..Contact::of(objects.id(row), objects.position(row))
    };
    (objects.agent_of(row).is_some() && objects.health[row] > 0.0).then(seen)
}
