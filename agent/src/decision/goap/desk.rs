//! The queue of requests for plans, and the few desks at which they are worked on, over as many frames as that takes.

use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use populace_core::validity::{Soundness, are_blank};
use populace_core::{
    Cause, Column, Damage, Event, EventKind, Events, Jobs, Meter, ObjectId, Reason, Restore,
    Restorer, State, Ticket, Tickets, Time, Visitor, code, ensure, state,
};
use populace_meta::Population;
use populace_planner::goap::{Cost, NEVER, Progress, Search};

use super::price::{Place, Pricing, cost_of};
use super::{Learning, MOST_SITES, Plan, Rest, STEPS};
use crate::decision::tree::candidates;
use crate::facts::values::{Outlook, View};
use crate::perception::contact::CONTACTS;
use crate::tables::Brains;
use crate::{Agents, Library, Scene};

/// What saves call each desk.
const DESKS: [&str; 4] = ["first", "second", "third", "fourth"];
/// A unit of the budget is this many nodes of a search, or the travel costs from this many places.
const NODES: usize = 128;
const PLACES: usize = 4;

code! {
    /// What a desk does next.
    pub struct Stage {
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
    seat: u32,
    count: u8,
    stage: Stage,
    was_full: u8,
    /// 1 if the goal still had a candidate when its turn came.
    was_open: u8,
}

struct Desk {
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

state!(Desk { "job" = job, "places" = places, "metres" = metres, "search" = search });

pub(crate) struct Desks {
    /// Each asks for a seat and a goal.
    pub(crate) tickets: Tickets<[u32; 2]>,
    desks: Vec<Desk>,
    nodes: usize,
}

impl State for Desks {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.field("tickets", &self.tickets);
        self.desks
            .iter()
            .zip(DESKS)
            .for_each(|(desk, name)| visitor.field(name, desk));
    }
}

impl Restore for Desks {
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
        from.field("tickets", &mut self.tickets)?;
        self.desks
            .iter_mut()
            .zip(DESKS)
            .try_for_each(|(desk, name)| from.field(name, desk))
    }
}

impl Desks {
    /// Desks with all the memory that they can need, or none if no tree plans.
    pub(crate) fn new(library: &Library, seats: usize, nodes: usize) -> Self {
        let desk = |_| {
            let mut search = Search::new(nodes);
            let mut costs = Vec::new();
            let mut start = Vec::new();
            for ground in &library.planning.grounds {
                search.reserve(&ground.domain, ground.operators.len());
                costs.reserve_exact(ground.operators.len());
                start.reserve_exact(ground.domain.words());
            }
            let places = Vec::with_capacity(MOST_SITES);
            let metres = Vec::with_capacity(MOST_SITES * MOST_SITES);
            Desk {
                job: Column::zeroed(1),
                places,
                metres,
                search,
                costs,
                start,
                made: 0,
            }
        };
        let count = if library.planning.lists.is_empty() {
            0
        } else {
            DESKS.len()
        };
        Self {
            tickets: Tickets::new(seats, &[0]),
            desks: (0..count).map(desk).collect(),
            nodes,
        }
    }

    /// Empty ones of the same size, for other content.
    pub(crate) fn renewed(&self, library: &Library, seats: usize) -> Self {
        Self::new(library, seats, self.nodes)
    }
}

impl Desk {
    fn clear(&mut self) {
        self.job[0] = Job::zeroed();
        self.places.clear();
        self.metres.clear();
        self.search.clear();
    }

    /// Whether it can go on with its question, for an NPC of the type `kind`.
    fn is_sound(&self, scene: &Scene<'_>, kind: u16) -> bool {
        let job = &self.job[0];
        let planning = &scene.library.planning;
        let ground =
            &planning.grounds[planning.ground_of[usize::from(kind)][job.best.goal as usize]];
        let sites = ground.sites.len();
        let has_places = || {
            self.places.len() == sites
                && self
                    .places
                    .iter()
                    .zip(&ground.sites)
                    .all(|(place, &site)| place.is_sound(scene, site))
                && self.metres.iter().all(|&metres| metres >= 0.0)
        };
        (1..=CONTACTS).contains(&job.count.into())
            && job.best.is_sound(scene)
            && match job.stage {
                Stage::PLACING => true,
                Stage::MEASURING => {
                    has_places()
                        && self.metres.len().is_multiple_of(sites)
                        && self.metres.len() < sites * sites
                }
                Stage::SEARCHING => {
                    has_places()
                        && self.metres.len() == sites * sites
                        && self.search.is_sound(&ground.domain, ground.operators.len())
                }
                _ => false,
            }
    }

    fn begin(
        &mut self,
        outlook: &Outlook<'_>,
        brains: &Brains,
        ticket: Ticket,
        [seat, goal]: [u32; 2],
    ) {
        let job = &mut self.job[0];
        let view = brains.view(outlook, seat as usize);
        let plan = &brains.agenda[seat as usize].plan;
        job.ticket = ticket;
        job.seat = seat;
        job.best.goal = goal;
        job.least = NEVER;
        job.present = NEVER;
        let is_review = plan.goal() == Some(goal as usize);
        let goal = &outlook.scene.library.planning.goals[goal as usize];
        for target in candidates(&brains.contacts[seat as usize], goal.is_targeted) {
            let view = View { target, ..view };
            let target = target
                .filter(|_| goal.is_targeted)
                .map_or(ObjectId::NULL, |target| target.object);
            if goal.is_open(&view) || (is_review && target == plan.target) {
                job.targets[usize::from(job.count)] = target;
                job.count += 1;
            }
        }
        job.targets[..job.count.into()].reverse();
        job.was_open = (job.count > 0).into();
        job.stage = if job.count == 0 {
            Stage::FINISHED
        } else {
            Stage::PLACING
        };
    }

    /// Does one unit of work.
    fn work(&mut self, outlook: &Outlook<'_>, brains: &Brains, learning: &Learning, arena: &Bump) {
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
        let planning = &outlook.scene.library.planning;
        let Some(&target) = job.targets[..job.count.into()].last() else {
            return;
        };
        let seat = job.seat as usize;
        let number = job.best.goal as usize;
        let agenda = &brains.agenda[seat];
        let own = brains.view(outlook, seat);
        let is_review = agenda.plan.goal() == Some(number);
        if let Some(view) = own.against(target) {
            let goal = &planning.goals[number];
            let kind = outlook.population.objects.kind[view.row];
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
            if job.stage == Stage::PLACING {
                pricing.find_places(places);
                metres.clear();
                job.stage = Stage::MEASURING;
            }
            if job.stage == Stage::MEASURING {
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
                job.stage = Stage::SEARCHING;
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
            Stage::FINISHED
        } else {
            Stage::PLACING
        };
    }
}

impl Agents {
    /// The most units of planning in a wave.
    pub const LARGEST_PLAN_WAVE: usize = 32;

    pub(crate) fn validate_desks(&self, scene: &Scene<'_>, population: &Population) -> Soundness {
        let Desks { tickets, desks, .. } = &self.desks;
        let agendas = &self.brains.agenda;
        let held = agendas
            .iter()
            .filter(|agenda| !agenda.ticket.is_null())
            .count();
        tickets.validate(scene.now(), held, |ticket, &[seat, goal]| {
            let at_desks = desks
                .iter()
                .filter(|desk| desk.job[0].ticket == ticket)
                .count();
            agendas
                .get(seat as usize)
                .is_some_and(|it| (it.ticket, it.asking()) == (ticket, Some(goal as usize)))
                && at_desks == usize::from(tickets.is_taken(ticket))
        })?;
        let is_sound = |desk: &Desk| match (&desk.job[0], tickets.question(desk.job[0].ticket)) {
            (job, None) => job.stage != Stage::FREE || are_blank(&desk.job),
            (job, Some(question)) => {
                question == [job.seat, job.best.goal]
                    && desk.is_sound(
                        scene,
                        population.objects.kind[self.brains.object[job.seat as usize].index()],
                    )
            }
        };
        ensure! { "each search can go on": desks.iter().all(is_sound) }
        Ok(())
    }

    /// Works on plans, under their budget. Returns how many searches ended, how many of those for want of room, and the
    /// nodes that they made. They wait while a repair is pending.
    pub fn answer_plans(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        jobs: &mut Jobs,
        meter: &mut Meter,
        events: &mut Events,
    ) -> [usize; 3] {
        let mut counts = [0; 3];
        meter.spend(|size| {
            let mut units = 0;
            while units < size && scene.setting.routing.is_priced() {
                let Self {
                    desks: Desks { tickets, desks, .. },
                    brains,
                    learning,
                    memories,
                    announcements,
                    volumes,
                    squads,
                    ..
                } = self;
                let outlook = &Outlook {
                    scene,
                    population,
                    memories,
                    announcements,
                    volumes,
                    squads,
                };
                for desk in desks
                    .iter_mut()
                    .filter(|desk| desk.job[0].stage != Stage::FREE)
                {
                    if tickets.question(desk.job[0].ticket).is_none() {
                        desk.clear();
                    }
                }
                for desk in desks
                    .iter_mut()
                    .filter(|desk| desk.job[0].stage == Stage::FREE)
                {
                    tickets
                        .take(Time::MAX)
                        .into_iter()
                        .for_each(|(ticket, question)| {
                            desk.begin(outlook, brains, ticket, question)
                        });
                }
                let busy = desks
                    .iter()
                    .filter(|desk| desk.job[0].stage != Stage::FREE)
                    .count()
                    .min(size - units);
                if busy == 0 {
                    break;
                }
                let round = desks
                    .iter_mut()
                    .filter(|desk| desk.job[0].stage != Stage::FREE)
                    .take(busy);
                jobs.for_each(c"plans", round, |desk, arena| {
                    desk.work(outlook, brains, learning, arena)
                });
                // One long search must not keep the others from their turn.
                desks.rotate_left(busy);
                units += busy;
                for desk in 0..self.desks.desks.len() {
                    let job = self.desks.desks[desk].job[0];
                    counts[2] += std::mem::take(&mut self.desks.desks[desk].made);
                    if job.stage == Stage::FINISHED {
                        self.desks.desks[desk].clear();
                        self.answer(scene, &job, events);
                        counts[0] += 1;
                        counts[1] += usize::from(job.was_full);
                    }
                }
            }
            units
        });
        counts
    }

    fn answer(&mut self, scene: &Scene<'_>, job: &Job, events: &mut Events) {
        let seat = job.seat as usize;
        let number = job.best.goal as usize;
        let agenda = &mut self.brains.agenda[seat];
        let goal = &scene.library.planning.goals[number];
        self.desks.tickets.close(std::mem::take(&mut agenda.ticket));
        agenda.asking = 0;
        self.brains.awake[seat] = 1;
        let rest = &mut self.rests[seat][number];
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
                    self.brains.object[seat],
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
}
