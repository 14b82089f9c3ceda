//! What a running task can read in Act, and change in Resolve.

use glam::Vec3;
use populace_core::{ClaimRequest, Events, ObjectId, Reason, SECOND};
use populace_meta::Population;
use populace_nav::Journey;
use populace_planner::tree::CHANNELS;

use crate::facts::subject::{Spot, Subject};
use crate::facts::values::{FactContext, View};
use crate::tactical::search::Struck;
use crate::tasks::task::Task;
use crate::tasks::{course, task};
use crate::{Agents, Scene};

/// What a task reads when it takes a step.
pub(crate) struct StepContext<'a> {
    pub(crate) scene: &'a Scene<'a>,
    /// What its NPC knows.
    pub(crate) view: View<'a>,
    /// The positions that searchers have seen.
    pub(crate) struck: &'a [Struck],
}

impl StepContext<'_> {
    #[inline]
    pub(crate) fn journey(&self) -> &Journey {
        self.view.journey()
    }

    /// Whether it is this NPC's turn for what it does once in so many short `frames`.
    #[inline]
    pub(crate) fn is_turn(&self, frames: u64) -> bool {
        let clocks = self.scene.setting.clocks;
        (clocks.frame + self.view.agent as u64).is_multiple_of(frames) || clocks.step > SECOND / 25
    }
}

/// One task of one NPC in Resolve, which runs on one thread.
pub(crate) struct TaskContext<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) agents: &'a mut Agents,
    pub(crate) population: &'a mut Population,
    pub(crate) events: &'a mut Events,
    /// All agents that are real, ascending.
    pub(crate) active: &'a [u32],
    pub(crate) agent: usize,
    pub(crate) channel: usize,
}

impl TaskContext<'_> {
    pub(crate) fn object(&self) -> ObjectId {
        self.agents.brains.object[self.agent]
    }

    pub(crate) fn row(&self) -> usize {
        self.object().index()
    }

    pub(crate) fn task(&mut self) -> &mut Task {
        &mut self.agents.brains.tasks[self.agent][self.channel]
    }

    /// Answers a `question` from what the NPC knows.
    pub(crate) fn ask<T>(&self, question: impl FnOnce(&View<'_>) -> T) -> T {
        let fact_context = FactContext::new(
            self.scene,
            &self.population.objects,
            &self.population.places,
            &self.agents.knowledge,
        );
        question(&self.agents.brains.view(&fact_context, self.agent))
    }

    /// Where the NPC takes `subject` to be.
    pub(crate) fn locate(&self, subject: Subject) -> Option<Spot> {
        self.ask(|view| view.locate(subject))
    }

    /// Sends the body to `goal`, or fails the task if its zone forbids that.
    pub(crate) fn go(&mut self, goal: Vec3) {
        course::go(
            self.scene,
            &mut self.population.objects,
            &self.population.places,
            &mut self.population.router,
            &mut self.agents.brains,
            &self.agents.knowledge,
            self.agent,
            self.channel,
            goal,
        );
    }

    /// Fails the task, and wakes its tree.
    pub(crate) fn fail(&mut self, reason: Reason) {
        task::fail_task(&mut self.agents.brains, self.agent, self.channel, reason);
    }

    /// Asks for the first free one of some tokens or covers. A higher `priority` is served first.
    pub(crate) fn claim(&mut self, priority: u16, choices: impl IntoIterator<Item = u32>) {
        let request = ClaimRequest::new(self.claim_owner(), priority, choices);
        self.agents.requests[0].push(request);
    }

    /// Asks for a slot of a static object.
    pub(crate) fn claim_slot(&mut self, slot: u32) {
        let request = ClaimRequest::new(self.claim_owner(), 0, [slot]);
        self.agents.requests[1].push(request);
    }

    fn claim_owner(&self) -> u32 {
        (self.row() * CHANNELS + self.channel) as u32
    }
}
