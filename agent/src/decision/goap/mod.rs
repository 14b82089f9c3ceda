//! Planning for NPCs: goals, actions and objects from content, and the plan that each NPC follows.
//!
//! An NPC asks for a plan by a ticket, and goes on with what it does. A planner slot gathers the places and their travel costs,
//! and searches a closed problem. What it finds is a proposal, which the NPC checks and takes up at its next thought.

pub mod audit;
pub mod follow;
pub mod ground;
pub mod learning;
pub mod planner_slot;
pub mod price;
pub mod watch;

use std::ops::Range;

pub use audit::Obstacle;
use bytemuck::{Pod, Zeroable};
pub(crate) use ground::{Ground, MOST_SITES};
pub use learning::SuccessRate;
pub(crate) use learning::{Learner, Learning};
pub(crate) use planner_slot::PlannerSlots;
use populace_core::validity::Validity;
use populace_core::{
    Change, Condition, FactId, FactType, Name, ObjectId, Ticket, Time, code, ensure,
};
use populace_planner::Score;
use populace_planner::goap::Requirement;
use populace_planner::tree::TreeId;

use crate::facts::values::View;
use crate::tasks::task::Reach;
use crate::{Brains, Scene};

/// The most steps that an NPC keeps. It plans again for the rest of a longer plan.
const STEPS: usize = 16;

/// All content about plans.
#[derive(Default)]
pub(crate) struct Planning {
    pub(crate) goals: Vec<Goal>,
    /// The goals of each `plan` node, the most urgent first.
    pub(crate) lists: Vec<Vec<usize>>,
    pub(crate) actions: Vec<PlanAction>,
    pub(crate) variants: Vec<Variant>,
    pub(crate) stations: Vec<Station>,
    pub(crate) grounds: Vec<Ground>,
    /// For each type and each goal, a place in `grounds`.
    pub(crate) ground_of: Vec<Vec<usize>>,
    /// A plan means the same under two contents if they have this alike.
    pub(crate) hash: u64,
}

pub(crate) struct Goal {
    pub(crate) name: Name,
    /// When it may be taken up, and how long it may be kept.
    pub(crate) opens: Option<Condition>,
    pub(crate) lasts: Option<Condition>,
    /// Any one will do. Their facts are numbered as in the fact registry.
    pub(crate) wants: Vec<Vec<Requirement>>,
    pub(crate) is_targeted: bool,
    pub(crate) switch_cost: f32,
    pub(crate) review: Time,
    pub(crate) retry_after: Time,
    pub(crate) runs: bool,
    pub(crate) earshot: f32,
}

/// An action that plans can use.
pub(crate) struct PlanAction {
    pub(crate) name: Name,
    pub(crate) cost: Score,
    /// If it is open-ended, what stands for the base of its cost while it runs.
    pub(crate) remaining: Option<f32>,
    pub(crate) reach: Option<Reach>,
    /// The tree that gets to its object or within its range, with the name of that task.
    pub(crate) walk: Option<(TreeId, Name)>,
    pub(crate) tree: TreeId,
    /// How long it is taken to last, for times of arrival.
    pub(crate) seconds: f32,
    pub(crate) retry_after: Time,
    pub(crate) learner: Option<Learner>,
    pub(crate) variants: Range<usize>,
}

/// One way to take an action: with one set of requirements, one kind of object and one item.
pub(crate) struct Variant {
    pub(crate) action: usize,
    pub(crate) requires: Vec<Requirement>,
    pub(crate) effects: Vec<(FactId, Change)>,
    /// Those of its effects that Populace brings about, as a place in `AgentDefinitions::writes`.
    pub(crate) writes: usize,
    /// What its object and its item add.
    pub(crate) cost: f32,
    pub(crate) station: Option<usize>,
    pub(crate) item: Name,
    /// What it uses up of each count, where that is more than a search tells apart.
    pub(crate) prices: Vec<(FactId, f32)>,
}

/// A kind of static object at which actions are taken.
pub(crate) struct Station {
    pub(crate) label: String,
    pub(crate) within: f32,
    /// How many of the nearest are weighed.
    pub(crate) choices: usize,
}

/// The first of some `requirements` that does not hold.
fn unmet(requirements: &[Requirement], value: impl Fn(FactId) -> f32) -> Option<FactId> {
    let is_unmet = |&&(fact, allowed): &&Requirement| {
        allowed >> (value(FactId(fact)) as u32).min(FactType::HIGHEST) & 1 == 0
    };
    requirements
        .iter()
        .find(is_unmet)
        .map(|&(fact, _)| FactId(fact))
}

impl Goal {
    pub(crate) fn is_met(&self, value: impl Fn(FactId) -> f32 + Copy) -> bool {
        self.wants.iter().any(|wants| unmet(wants, value).is_none())
    }

    pub(crate) fn is_valid(&self, view: &View<'_>) -> bool {
        self.opens
            .iter()
            .chain(&self.lasts)
            .all(|condition| view.holds(condition))
    }

    pub(crate) fn is_open(&self, view: &View<'_>) -> bool {
        self.is_valid(view) && !self.is_met(|fact| view.value(fact))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlanStep {
    pub(crate) variant: u32,
    /// The slot at which it is taken, or `NONE`.
    pub(crate) slot: u32,
    /// What it was expected to cost, and how many of those seconds are the walk to it.
    pub(crate) cost: f32,
    pub(crate) walk: f32,
}

/// Some steps toward a goal. One with none is no plan.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Plan {
    /// Null, unless its goal picks among targets.
    pub(crate) target: ObjectId,
    pub(crate) goal: u32,
    count: u16,
    /// 1 if more steps would follow.
    is_cut: u16,
    list: [PlanStep; STEPS],
}

impl Plan {
    pub(crate) fn steps(&self) -> &[PlanStep] {
        &self.list[..self.count.into()]
    }

    fn is_valid(&self, scene: &Scene<'_>) -> bool {
        let planning = &scene.definitions.planning;
        let slots = scene.setting.statics.slots().len();
        let is_step = |step: &PlanStep| {
            let has_slot = |variant: &Variant| {
                variant
                    .station
                    .map_or(step.slot == populace_core::NONE, |_| {
                        (step.slot as usize) < slots
                    })
            };
            planning
                .variants
                .get(step.variant as usize)
                .is_some_and(has_slot)
                && (0.0..=f32::MAX).contains(&step.walk)
        };
        self.goal().is_none_or(|goal| goal < planning.goals.len())
            && self
                .list
                .get(..self.count.into())
                .is_some_and(|steps| steps.iter().all(is_step))
    }

    pub(crate) fn goal(&self) -> Option<usize> {
        (self.count > 0).then_some(self.goal as usize)
    }
}

code! {
    /// How far the next step of a plan has come.
    pub struct Progress {
        /// It has not begun.
        DUE = 0,
        /// Nor has it begun, and the effects of the one before have only just been applied.
        SETTLING = 1,
        /// The NPC is on its way there.
        WALKING = 2,
        /// It has got there.
        ARRIVED = 3,
        /// Its action runs.
        ACTING = 4,
    }
}

/// A step that failed, and is not planned again in the same way for a time.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bar {
    pub(crate) until: Time,
    target: ObjectId,
    pub(crate) variant: u32,
    /// The static object, or `NONE`.
    pub(crate) place: u32,
}

/// All that one NPC keeps about planning.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Agenda {
    /// One more than the goal for which it wants a plan, or zero.
    asking: u32,
    /// The step of its plan that runs or is due.
    pub(crate) next: u8,
    pub(crate) progress: Progress,
    /// 1 while a `plan` node runs, and if that has seen its last plan through.
    pub(crate) is_open: u8,
    has_won: u8,
    pub(crate) plan: Plan,
    ticket: Ticket,
    review_at: Time,
    /// When it took up its plan.
    since: Time,
    /// When it expects to be at the last place of its plan.
    pub(crate) arrival: Time,
    /// The answer to its ticket, until its next thought.
    proposal: Plan,
    pub(crate) bars: [Bar; 8],
}

impl Agenda {
    pub(crate) fn validate(&self, scene: &Scene<'_>) -> Validity {
        let goals = scene.definitions.planning.goals.len();
        let next = u16::from(self.next);
        ensure! {
            "its plans are steps toward a goal": self.plan.is_valid(scene) && self.proposal.is_valid(scene) && self.asking as usize <= goals,
            "it is at a step of its plan": next <= self.plan.count && (self.progress != Progress::SETTLING || next > 0),
        }
        Ok(())
    }

    pub(crate) fn has_plan(&self) -> bool {
        self.plan.count > 0
    }

    pub(crate) fn asking(&self) -> Option<usize> {
        (self.asking as usize).checked_sub(1)
    }

    #[inline]
    pub(crate) fn drop_proposal(&mut self) {
        self.proposal.count = 0;
    }

    fn steps_left(&self) -> &[PlanStep] {
        &self.plan.steps()[self.next.into()..]
    }
}

/// What came of the last search for one goal of one NPC.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rest {
    /// It is not tried again before this.
    pub(crate) until: Time,
    /// 1 if there was no plan, and 1 if that is not known for want of room.
    pub(crate) has_no_plan: u32,
    pub(crate) was_full: u32,
}

/// What an NPC has told its allies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Announcement {
    pub(crate) object: ObjectId,
    pub(crate) arrival: Time,
    pub(crate) goal: u64,
}

/// Notes who has a plan now, for the next frame's facts.
pub(crate) fn announce_plans(
    scene: &Scene<'_>,
    brains: &Brains,
    announcements: &mut Vec<Announcement>,
    active: &[u32],
) {
    announcements.clear();
    if scene.definitions.planning.lists.is_empty() {
        return;
    }
    for agent in active.iter().map(|&agent| agent as usize) {
        let object = brains.object[agent];
        let agenda = &brains.agenda[agent];
        announcements.extend(agenda.plan.goal().map(|goal| Announcement {
            object,
            arrival: agenda.arrival,
            goal: goal as u64,
        }));
    }
}

/// Has the ticket of the NPC `agent` say what that wants now.
pub(crate) fn ask_for_plan(
    brains: &mut Brains,
    planner_slots: &mut PlannerSlots,
    agent: usize,
    now: Time,
) {
    let agenda = &mut brains.agenda[agent];
    planner_slots
        .tickets
        .close(std::mem::take(&mut agenda.ticket));
    if let Some(goal) = agenda.asking() {
        agenda.ticket = planner_slots
            .tickets
            .ask([agent as u32, goal as u32], 0, now);
    }
}

/// Drops the question that the NPC `agent` has asked, or its answer.
pub(crate) fn forget_question(brains: &mut Brains, planner_slots: &mut PlannerSlots, agent: usize) {
    brains.agenda[agent].asking = 0;
    brains.agenda[agent].proposal.count = 0;
    ask_for_plan(brains, planner_slots, agent, 0);
}
