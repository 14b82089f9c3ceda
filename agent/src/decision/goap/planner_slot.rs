//! The queue of requests for plans, and the few planner slots at which they are worked on, over as many frames as that takes.

use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use populace_core::validity::{Validity, are_blank};
use populace_core::{
    Cause, Column, Damage, Event, EventKind, Events, Jobs, Meter, ObjectId, Reason, Restore,
    Restorer, State, Ticket, Tickets, Time, Visitor, code, ensure, state,
};
use populace_meta::{Objects, Places};
use populace_planner::goap::{Cost, NEVER, Progress, Search};

use super::price::{Place, Pricing, cost_of};
use super::{Learning, MOST_SITES, Plan, Rest, STEPS};
use crate::decision::tree::candidates;
use crate::facts::values::{FactContext, View};
use crate::perception::contact::CONTACTS;
use crate::tables::Brains;
use crate::{AgentDefinitions, Decisions, Knowledge, Scene};

/// What saves call each planner slot.
const DESKS: [&str; 4] = ["first", "second", "third", "fourth"];
/// A unit of the budget is this many nodes of a search, or the travel costs from this many places.
const NODES: usize = 128;
const PLACES: usize = 4;

code! {
    /// What a planner slot does next.
    pub struct SlotStep {
        /// It takes a ticket.
        FREE = 0,
        /// It finds the places for its next candidate.
        PLACING = 1,
        /// It gathers travel costs.
        MEASURING = 2,
        /// It searches.
        SEARCHING = 3,
        /// It gives its answer.
        FINISHED = 4,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    ticket: Ticket,
    /// The candidates, of which the last is in hand.
    targets: [ObjectId; CONTACTS],
    /// The cheapest plan so far, and its cost with any penalty; and the cost of keeping the present plan.
    best: Plan,
    least: Cost,
    present: Cost,
    agent: u32,
    count: u8,
    stage: SlotStep,
    was_full: u8,
    /// 1 if the goal still had a candidate when its turn came.
    was_open: u8,
}

struct PlannerSlot {
    job: Column<Job>,
    places: Vec<Place>,
    /// From each place to each.
    metres: Vec<f32>,
    search: Search,
    costs: Vec<Cost>,
    start: Vec<u64>,
    /// The nodes of the searches that it has ended in this round.
    made: usize,
}

state!(PlannerSlot { "job" = job, "places" = places, "metres" = metres, "search" = search });

/// The requests for plans, and the searches that are under way.
pub struct PlannerSlots {
    /// Each ticket names an agent and a goal.
    pub(crate) tickets: Tickets<[u32; 2]>,
    slots: Vec<PlannerSlot>,
    nodes: usize,
}

impl State for PlannerSlots {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.field("tickets", &self.tickets);
        self.slots
            .iter()
            .zip(DESKS)
            .for_each(|(planner_slot, name)| visitor.field(name, planner_slot));
    }
}

impl Restore for PlannerSlots {
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
        from.field("tickets", &mut self.tickets)?;
        self.slots
            .iter_mut()
            .zip(DESKS)
            .try_for_each(|(planner_slot, name)| from.field(name, planner_slot))
    }
}

impl PlannerSlots {
    /// Desks with all the memory that they can need, or none if no tree plans.
    pub(crate) fn new(definitions: &AgentDefinitions, capacity: usize, nodes: usize) -> Self {
        let planner_slot = |_| {
            let mut search = Search::new(nodes);
            let mut costs = Vec::new();
            let mut start = Vec::new();
            for ground in &definitions.planning.grounds {
                search.reserve(&ground.domain, ground.operators.len());
                costs.reserve_exact(ground.operators.len());
                start.reserve_exact(ground.domain.words());
            }
            let places = Vec::with_capacity(MOST_SITES);
            let metres = Vec::with_capacity(MOST_SITES * MOST_SITES);
            PlannerSlot {
                job: Column::zeroed(1),
                places,
                metres,
                search,
                costs,
                start,
                made: 0,
            }
        };
        let count = if definitions.planning.lists.is_empty() {
            0
        } else {
            DESKS.len()
        };
        Self {
            tickets: Tickets::new(capacity, &[0]),
            slots: (0..count).map(planner_slot).collect(),
            nodes,
        }
    }

    /// Empty ones of the same size, for other content.
    pub(crate) fn renewed(&self, definitions: &AgentDefinitions, capacity: usize) -> Self {
        Self::new(definitions, capacity, self.nodes)
    }
}

impl PlannerSlot {
    fn clear(&mut self) {
        self.job[0] = Job::zeroed();
        self.places.clear();
        self.metres.clear();
        self.search.clear();
    }

    /// Whether it can go on with its question, for an NPC of the type `kind`.
    fn is_valid(&self, scene: &Scene<'_>, kind: u16) -> bool {
        let job = &self.job[0];
        let planning = &scene.definitions.planning;
        let ground =
            &planning.grounds[planning.ground_of[usize::from(kind)][job.best.goal as usize]];
        let sites = ground.sites.len();
        let has_places = || {
            self.places.len() == sites
                && self
                    .places
                    .iter()
                    .zip(&ground.sites)
                    .all(|(place, &site)| place.is_valid(scene, site))
                && self.metres.iter().all(|&metres| metres >= 0.0)
        };
        (1..=CONTACTS).contains(&job.count.into())
            && job.best.is_valid(scene)
            && match job.stage {
                SlotStep::PLACING => true,
                SlotStep::MEASURING => {
                    has_places()
                        && self.metres.len().is_multiple_of(sites)
                        && self.metres.len() < sites * sites
                }
                SlotStep::SEARCHING => {
                    has_places()
                        && self.metres.len() == sites * sites
                        && self.search.is_valid(&ground.domain, ground.operators.len())
                }
                _ => false,
            }
    }

    fn begin(
        &mut self,
        fact_context: &FactContext<'_>,
        brains: &Brains,
        ticket: Ticket,
        agent: u32,
        goal: u32,
    ) {
        let job = &mut self.job[0];
        let view = brains.view(fact_context, agent as usize);
        let plan = &brains.agenda[agent as usize].plan;
        job.ticket = ticket;
        job.agent = agent;
        job.best.goal = goal;
        job.least = NEVER;
        job.present = NEVER;
        let is_review = plan.goal() == Some(goal as usize);
        let goal = &fact_context.scene.definitions.planning.goals[goal as usize];
        for target in candidates(&brains.contacts[agent as usize], goal.is_targeted) {
            let view = View { target, ..view };
            let target = match target {
                Some(target) if goal.is_targeted => target.object,
                _ => ObjectId::NULL,
            };
            if goal.is_open(&view) || (is_review && target == plan.target) {
                job.targets[usize::from(job.count)] = target;
                job.count += 1;
            }
        }
        job.targets[..job.count.into()].reverse();
        job.was_open = (job.count > 0).into();
        job.stage = if job.count == 0 {
            SlotStep::FINISHED
        } else {
            SlotStep::PLACING
        };
    }

    /// Does one unit of work.
    fn work(
        &mut self,
        fact_context: &FactContext<'_>,
        brains: &Brains,
        learning: &Learning,
        arena: &Bump,
    ) {
        let Self {
            job,
            places,
            metres,
            search,
            costs,
            start,
            made,
        } = self;
        let job = &mut job[0];
        let planning = &fact_context.scene.definitions.planning;
        let Some(&target) = job.targets[..job.count.into()].last() else {
            return;
        };
        let agent = job.agent as usize;
        let number = job.best.goal as usize;
        let agenda = &brains.agenda[agent];
        let own = brains.view(fact_context, agent);
        let is_review = agenda.plan.goal() == Some(number);
        if let Some(view) = own.against(target) {
            let goal = &planning.goals[number];
            let kind = fact_context.objects.kind[view.row];
            let ground = &planning.grounds[planning.ground_of[usize::from(kind)][number]];
            let pricing = Pricing {
                view,
                agenda,
                learning,
                goal,
                ground,
                target,
                is_present: is_review && target == agenda.plan.target,
            };
            if job.stage == SlotStep::PLACING {
                pricing.find_places(places);
                metres.clear();
                job.stage = SlotStep::MEASURING;
            }
            if job.stage == SlotStep::MEASURING {
                (metres.len() / places.len()..places.len())
                    .take(PLACES)
                    .for_each(|from| pricing.measure(places, from, metres, arena));
                if metres.len() < places.len() * places.len() {
                    return;
                } else if pricing.is_present {
                    job.present = pricing.remaining(places, metres).unwrap_or(NEVER);
                }
                pricing.price(places, metres, costs);
                ground.domain.state(
                    ground
                        .facts
                        .iter()
                        .map(|&fact| view.value(fact) as u32)
                        .chain([0]),
                    start,
                );
                search.begin(&ground.domain, costs, start, &ground.goals);
                job.stage = SlotStep::SEARCHING;
            }
            let is_switch = is_review || (goal.is_targeted && target != own.target_id());
            match (
                search.run(&ground.domain, NODES),
                if is_switch {
                    cost_of(goal.switch_cost)
                } else {
                    0
                },
            ) {
                (Progress::Unfinished, _) => return,
                (Progress::Found(cost), penalty) if cost + penalty < job.least => {
                    let step = |operator: usize| {
                        let operator = ground.operators[operator];
                        pricing.step(
                            operator,
                            pricing.action_cost(operator.variant, false),
                            places,
                            metres,
                        )
                    };
                    let mut plan = Plan {
                        target,
                        goal: number as u32,
                        ..Plan::zeroed()
                    };
                    for step in search.steps().take(STEPS).map_while(step) {
                        plan.list[usize::from(plan.count)] = step;
                        plan.count += 1;
                    }
                    plan.is_cut = search.steps().nth(plan.count.into()).is_some().into();
                    job.best = plan;
                    job.least = cost + penalty;
                }
                (progress, _) => job.was_full |= u8::from(progress == Progress::Full),
            }
            *made += search.nodes();
        }
        job.count -= 1;
        job.stage = if job.count == 0 {
            SlotStep::FINISHED
        } else {
            SlotStep::PLACING
        };
    }
}

/// The most units of planning in a wave.
pub const LARGEST_PLAN_WAVE: usize = 32;

pub(crate) fn validate_planner_slots(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    planner_slots: &PlannerSlots,
) -> Validity {
    let PlannerSlots { tickets, slots, .. } = planner_slots;
    let agendas = &brains.agenda;
    let held = agendas
        .iter()
        .filter(|agenda| !agenda.ticket.is_null())
        .count();
    tickets.validate(scene.now(), held, |ticket, &[agent, goal]| {
        let in_slots = slots
            .iter()
            .filter(|planner_slot| planner_slot.job[0].ticket == ticket)
            .count();
        agendas
            .get(agent as usize)
            .is_some_and(|it| (it.ticket, it.asking()) == (ticket, Some(goal as usize)))
            && in_slots == usize::from(tickets.is_taken(ticket))
    })?;
    let is_valid = |planner_slot: &PlannerSlot| match (
        &planner_slot.job[0],
        tickets.question(planner_slot.job[0].ticket),
    ) {
        (job, None) => job.stage != SlotStep::FREE || are_blank(&planner_slot.job),
        (job, Some(question)) => {
            question == [job.agent, job.best.goal]
                && planner_slot.is_valid(
                    scene,
                    objects.kind[brains.object[job.agent as usize].index()],
                )
        }
    };
    ensure! { "each search can go on": slots.iter().all(is_valid) }
    Ok(())
}

/// Works on plans, under their budget. Returns how many searches ended, how many of those for want of room, and the
/// nodes that they made.
pub fn answer_plans(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    decisions: &mut Decisions,
    jobs: &mut Jobs,
    meter: &mut Meter,
    events: &mut Events,
) -> [usize; 3] {
    let mut counts = [0; 3];
    meter.spend(|size| {
        let mut units = 0;
        while units < size {
            let PlannerSlots { tickets, slots, .. } = &mut decisions.planner_slots;
            let learning = &decisions.learning;
            let fact_context = &FactContext::new(scene, objects, places, knowledge);
            for planner_slot in slots
                .iter_mut()
                .filter(|planner_slot| planner_slot.job[0].stage != SlotStep::FREE)
            {
                if tickets.question(planner_slot.job[0].ticket).is_none() {
                    planner_slot.clear();
                }
            }
            for planner_slot in slots
                .iter_mut()
                .filter(|planner_slot| planner_slot.job[0].stage == SlotStep::FREE)
            {
                if let Some((ticket, [agent, goal])) = tickets.take(Time::MAX) {
                    planner_slot.begin(fact_context, brains, ticket, agent, goal);
                }
            }
            let busy = slots
                .iter()
                .filter(|planner_slot| planner_slot.job[0].stage != SlotStep::FREE)
                .count()
                .min(size - units);
            if busy == 0 {
                break;
            }
            let round = slots
                .iter_mut()
                .filter(|planner_slot| planner_slot.job[0].stage != SlotStep::FREE)
                .take(busy);
            jobs.for_each(c"plans", round, |planner_slot, arena| {
                planner_slot.work(fact_context, brains, learning, arena)
            });
            // One long search must not keep the others from their turn.
            slots.rotate_left(busy);
            units += busy;
            for planner_slot in 0..decisions.planner_slots.slots.len() {
                let job = decisions.planner_slots.slots[planner_slot].job[0];
                counts[2] += std::mem::take(&mut decisions.planner_slots.slots[planner_slot].made);
                if job.stage == SlotStep::FINISHED {
                    decisions.planner_slots.slots[planner_slot].clear();
                    answer(scene, brains, decisions, &job, events);
                    counts[0] += 1;
                    counts[1] += usize::from(job.was_full);
                }
            }
        }
        units
    });
    counts
}

fn answer(
    scene: &Scene<'_>,
    brains: &mut Brains,
    decisions: &mut Decisions,
    job: &Job,
    events: &mut Events,
) {
    let agent = job.agent as usize;
    let number = job.best.goal as usize;
    let agenda = &mut brains.agenda[agent];
    let goal = &scene.definitions.planning.goals[number];
    decisions
        .planner_slots
        .tickets
        .close(std::mem::take(&mut agenda.ticket));
    agenda.asking = 0;
    brains.awake[agent] = 1;
    let rest = &mut decisions.rests[agent][number];
    let is_review = agenda.plan.goal() == Some(number);
    if job.least < job.present {
        agenda.proposal = job.best;
        *rest = Rest::zeroed();
    } else if !is_review && job.was_open == 1 {
        if rest.has_no_plan == 0 {
            let cause = if job.was_full == 1 {
                Reason::TooLarge.into()
            } else {
                Cause::default()
            };
            events.push(Event::new(
                EventKind::NoPlan,
                brains.object[agent],
                goal.name,
                cause,
            ));
        }
        *rest = Rest {
            until: scene.now() + goal.retry_after,
            has_no_plan: 1,
            was_full: job.was_full.into(),
        };
    }
}
