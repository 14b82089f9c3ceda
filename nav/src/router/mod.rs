//! Requests for routes, and for ways over the navmesh: a fair queue that is answered in jobs, under a budget.
//!
//! Nearly every request is answered by the hierarchy. The few that it cannot settle go to the back of a second line,
//! whose head is searched for over as many frames as that takes.

use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use parking_lot::Mutex;
use populace_core::lanes::Simd;
use populace_core::validity::Validity;
use populace_core::{Jobs, Meter, SECOND, Ticket, Tickets, Time, ensure, state};

use crate::detour::Detour;
use crate::journey::{Plan, Planner, Snag};
use crate::mesh::{Finder, Navmesh};
use crate::{Corridor, Journey, Routing, Stage, Traveller, WINDOW, Window};

/// Routes in one job.
const GRAIN: usize = 8;

/// While a repair is pending, a search of the second line gets this many units in a frame, and begins afresh in the next.
const PENDING_UNITS: u32 = 32;

/// The bit of a question that makes the rest an agent index, whose corridor wants a way. Any other question is a row.
const CORRIDOR: u32 = 1 << 31;

/// What decides whose request is served first, in the order of their weight.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    /// Whether the traveller has just had a route, or still has some of one.
    pub repeat: bool,
    /// Whether it is not in combat.
    pub civilian: bool,
    /// Whether no viewer is near.
    pub far: bool,
}

impl Rank {
    fn number(self) -> usize {
        usize::from(self.repeat) * 4 + usize::from(self.civilian) * 2 + usize::from(self.far)
    }
}

/// How much later than it was made a request of each rank is served. So waiting raises a request's rank.
const PATIENCE: [Time; 8] = {
    const STEP: Time = SECOND / 20;
    [
        0,
        STEP,
        2 * STEP,
        3 * STEP,
        20 * STEP,
        21 * STEP,
        22 * STEP,
        23 * STEP,
    ]
};

#[derive(Clone, Copy)]
struct Unit {
    ticket: Ticket,
    row: usize,
    start: Option<Start>,
    origin: u32,
    /// `None` if the hierarchy cannot tell. Otherwise what has come of its route, if there is one.
    answer: Option<Option<Result<Plan, Snag>>>,
    relaxed: usize,
}

/// The search at the head of the second line. The search itself is not saved: a load does as many units again.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Job {
    ticket: Ticket,
    /// That of the routing's changes when it began.
    epoch: u64,
    ends: [u32; 2],
    traveller: Traveller,
}

/// Answers requests for routes. Each traveller, named by its row, has at most one open.
pub struct Router {
    tickets: Tickets<u32>,
    /// None, or one.
    job: Vec<Job>,
    job_units: u32,
    detour: Detour,
    /// Reached only through `&mut self`. The mutex only makes `Router` `Sync`.
    arena: Mutex<Bump>,
    wave: Vec<Unit>,
    /// The corridors that have been answered and not yet handed out, with their agents.
    ways: Vec<(usize, Corridor)>,
}

state!(Router {
    "tickets" = tickets,
    "job" = job,
    "job_units" = job_units,
});

/// The travellers that a [`Router`] serves.
struct Clients<'a, F> {
    routing: &'a Routing,
    mesh: &'a Navmesh,
    simd: Simd,
    now: Time,
    journeys: &'a mut [Journey],
    windows: &'a mut [Window],
    corridors: &'a [Corridor],
    failed: F,
    position: &'a dyn Fn(usize) -> Option<Start>,
    /// Routes, ways over the navmesh, and arcs that were relaxed.
    answered: [usize; 3],
}

/// Where a traveller is when its route is answered.
#[derive(Clone, Copy)]
pub struct Start {
    /// Its position.
    pub position: Vec3,
    /// Whether it has a body, which finds its own way across the navmesh.
    pub has_body: bool,
}

impl<F: FnMut(usize)> Clients<'_, F> {
    /// Gives the traveller in `row` what has come of its route. Returns false if it needs another.
    fn answer(&mut self, row: usize, route: Option<&Result<Plan, Snag>>) -> bool {
        let journey = &mut self.journeys[row];
        let window = &mut self.windows[row];
        match route {
            Some(Err(Snag::OnLink)) => return false,
            Some(&Err(Snag::OnMesh(Some(place), _))) if journey.can_shun() => {
                journey.shun(place);
                return false;
            }
            Some(&Err(Snag::OnMesh(_, reason))) => {
                journey.answer(self.routing, window, None, self.now);
                if journey.stage == Stage::NO_ROUTE {
                    journey.fail(reason);
                }
            }
            Some(Ok(plan)) => {
                let was_travelling = journey.stage == Stage::TRAVELLING;
                journey.answer(self.routing, window, Some(plan), self.now);
                if let Some(start) = (self.position)(row).filter(|_| was_travelling) {
                    if !plan.has_corners {
                        journey.turn_about(self.routing, window, start);
                    }
                    if journey.stage == Stage::TRAVELLING || plan.has_corners {
                        journey.take_off(self.routing, start.position, plan.cost as f32 / 100.0);
                    }
                }
            }
            None => journey.answer(self.routing, window, None, self.now),
        }
        self.answered[0] += 1;
        if journey.stage == Stage::NO_ROUTE {
            (self.failed)(row);
        }
        true
    }
}

impl Router {
    /// The most units in a wave.
    pub const LARGEST_WAVE: usize = 64;

    /// The most polygons that an NPC's search looks at. The network does the long leg, so few come near this.
    pub const MOST_POLYGONS: usize = 1024;

    /// A router for `travellers` rows, of which `agents` can have a body.
    pub fn new(routing: &Routing, travellers: usize, agents: usize) -> Self {
        let mut detour = Detour::new(routing);
        detour.trusts_stale = true;
        Self {
            tickets: Tickets::new(travellers + agents, &PATIENCE),
            ways: Vec::with_capacity(agents),
            job: Vec::with_capacity(1),
            job_units: 0,
            detour,
            arena: Mutex::new(Bump::with_capacity(routing.arena_bytes())),
            wave: Vec::with_capacity(Self::LARGEST_WAVE),
        }
    }

    /// Asks for more of a journey's route. It must want some.
    #[inline]
    pub fn ask(&mut self, row: usize, journey: &mut Journey, rank: Rank, now: Time) {
        journey.ticket = self.tickets.ask(row as u32, rank.number(), now);
    }

    /// Asks for the way to the target of the `corridor` of `agent`. A request that is open keeps its place.
    pub fn ask_way(&mut self, agent: usize, corridor: &mut Corridor, rank: Rank, now: Time) {
        if corridor.ticket.is_null() {
            let question = CORRIDOR | agent as u32;
            corridor.ticket = self.tickets.ask(question, rank.number(), now);
        }
    }

    /// Withdraws the request with this `ticket`, unless that is null.
    pub fn withdraw(&mut self, ticket: Ticket) {
        self.tickets.close(ticket);
    }

    /// Gives the ways that [`Self::answer`] has found to their `corridors`.
    pub fn hand_out_ways(&mut self, corridors: &mut [Corridor]) {
        for (agent, corridor) in self.ways.drain(..) {
            corridors[agent] = corridor;
        }
    }

    /// Withdraws a journey's request, if it has one.
    pub fn cancel(&mut self, journey: &mut Journey) {
        self.tickets.close(journey.ticket);
        journey.ticket = Ticket::NULL;
    }

    /// Answers as many requests as the budget allows, and returns how many routes, ways and relaxed arcs. Each route starts from the
    /// node that its traveller is heading for by now. `position` says where that is, if it has a clear line to the node.
    /// `failed` hears of each row that has no route.
    /// Bodies may be walking by their `corridors` meanwhile, so those get their ways from
    /// [`Self::hand_out_ways`], which must follow.
    pub fn answer(
        &mut self,
        routing: &Routing,
        mesh: &Navmesh,
        simd: Simd,
        now: Time,
        jobs: &mut Jobs,
        meter: &mut Meter,
        journeys: &mut [Journey],
        windows: &mut [Window],
        corridors: &[Corridor],
        position: &dyn Fn(usize) -> Option<Start>,
        failed: impl FnMut(usize),
    ) -> [usize; 3] {
        let mut clients = Clients {
            routing,
            mesh,
            simd,
            now,
            journeys,
            windows,
            corridors,
            failed,
            position,
            answered: [0; 3],
        };
        // A search that spans frames could not be resumed after a load while a repair changes its heuristic.
        let is_pending = !routing.is_priced();
        if is_pending {
            self.job.clear();
        }
        let mut waves = 0;
        meter.spend(|size| {
            // The lines take turns to go first, and each gets what the other leaves.
            waves += 1;
            let first = if waves % 2 == 0 {
                self.search_on(&mut clients, size)
            } else {
                0
            };
            let second = self.serve(&mut clients, jobs, size - first);
            first + second + self.search_on(&mut clients, size - first - second)
        });
        if is_pending {
            self.job.clear();
        }
        clients.answered
    }

    /// Answers up to `size` requests by the hierarchy, and returns how many it tried.
    fn serve(
        &mut self,
        clients: &mut Clients<'_, impl FnMut(usize)>,
        jobs: &mut Jobs,
        size: usize,
    ) -> usize {
        let routing = clients.routing;
        let simd = clients.simd;
        let journeys = &*clients.journeys;
        let is_pending = !routing.is_priced();
        self.wave.clear();
        let earlier_ways = self.ways.len();
        for _ in 0..size {
            let Some((ticket, question)) = self.tickets.take(0) else {
                break;
            };
            match question.checked_sub(CORRIDOR).map(|agent| agent as usize) {
                Some(agent) => {
                    self.tickets.close(ticket);
                    self.ways.push((agent, clients.corridors[agent]));
                }
                None => self.wave.push(Unit {
                    ticket,
                    row: question as usize,
                    start: (clients.position)(question as usize),
                    origin: 0,
                    answer: None,
                    relaxed: 0,
                }),
            }
        }
        let mesh = clients.mesh;
        let ways = &mut self.ways[earlier_ways..];
        let way_count = ways.len();
        jobs.for_each(c"ways", ways.chunks_mut(4 * GRAIN), |ways, arena| {
            let finder = &mut Finder::new(mesh, Self::MOST_POLYGONS, arena);
            ways.iter_mut()
                .for_each(|(_, corridor)| corridor.find(routing, mesh, finder));
        });
        clients.answered[1] += way_count;
        jobs.for_each(c"routes", self.wave.chunks_mut(GRAIN), |units, arena| {
            let mut last = None;
            let mut finder = None;
            for unit in &mut *units {
                let journey = &journeys[unit.row];
                unit.origin = journey.origin(routing, unit.start);
                routing.prefetch_ends(journey.traveller.profile, unit.origin, journey.wanted().1);
            }
            for unit in units {
                let journey = &journeys[unit.row];
                let traveller = &journeys[unit.row].traveller;
                let from = unit.origin;
                let (_, to) = journey.wanted();
                let is_special = is_pending || routing.has_own_costs(traveller);
                if routing.reaches(traveller, from, to) == Some(false) {
                    unit.answer = journey.will_settle_near().is_none().then_some(None);
                    continue;
                }
                // To know that a route costs this traveller no more than others, all of it must be seen.
                let kind = (
                    traveller.profile,
                    if is_special { usize::MAX } else { WINDOW },
                );
                last.take_if(|(other, _)| *other != kind);
                let (_, search) =
                    last.get_or_insert_with(|| (kind, routing.search(kind.0, simd, kind.1, arena)));
                let is_plain = |&(cost, nodes): &(u32, &[u32])| {
                    !is_special || routing.suits(traveller, from, cost, nodes)
                };
                let before = search.relaxed();
                let route = search.route(from, to);
                let is_refused = route.is_none()
                    && !is_pending
                    && journey.will_settle_near().is_none()
                    && !routing.may_overflow(kind.0);
                let planner = Planner {
                    routing,
                    mesh,
                    journey,
                    start: unit.start,
                    origin: from,
                    is_searched: false,
                };
                if is_refused {
                    unit.answer = Some(None);
                } else if let Some((cost, nodes)) = route.filter(is_plain) {
                    routing.prefetch_nodes(&nodes[..nodes.len().min(WINDOW)]);
                    let new_finder = || Finder::new(mesh, Self::MOST_POLYGONS, arena);
                    let plan =
                        planner.plan(cost.into(), nodes, || finder.get_or_insert_with(new_finder));
                    unit.answer = Some(Some(plan));
                }
                unit.relaxed = search.relaxed() - before;
            }
        });
        for unit in &self.wave {
            clients.answered[2] += unit.relaxed;
            if let Some(answer) = &unit.answer
                && clients.answer(unit.row, answer.as_ref())
            {
                self.tickets.close(unit.ticket);
            }
        }
        self.wave.len() + way_count
    }

    /// Spends up to `size` units on the second line, and returns how many.
    fn search_on(&mut self, clients: &mut Clients<'_, impl FnMut(usize)>, size: usize) -> usize {
        let routing = clients.routing;
        let mut spent = 0;
        let is_pending = !routing.is_priced();
        let has_given_up = |router: &Self| {
            is_pending && !router.job.is_empty() && router.job_units >= PENDING_UNITS
        };
        while spent < size
            && !has_given_up(self)
            && let Some(ticket) = self.tickets.expired(0)
        {
            let row = self.tickets.question(ticket).expect("the ticket is open") as usize;
            let journey = &mut clients.journeys[row];
            let start = (clients.position)(row);
            let origin = journey.origin(routing, start);
            let job_of = |journey: &Journey| {
                let ends = [origin, journey.wanted().1];
                let traveller = journey.traveller;
                Job {
                    ticket,
                    epoch: routing.changes.epoch,
                    ends,
                    traveller,
                }
            };
            let arena = self.arena.get_mut();
            arena.reset();
            let ending = if self.job != [job_of(journey)] {
                spent += 1;
                let [from, to] = job_of(journey).ends;
                let near = journey.will_settle_near();
                let reachable = if routing.is_labelled(journey.traveller.profile) {
                    self.detour
                        .nearest_reachable(routing, &journey.traveller, from, to, near)
                } else if is_pending {
                    Some(to)
                } else {
                    routing.nearest_priced(
                        journey.traveller.profile,
                        clients.simd,
                        from,
                        to,
                        near,
                        arena,
                    )
                };
                if let Some(node) = reachable.filter(|&node| node != to) {
                    journey.settle_for(routing, node);
                }
                self.detour
                    .begin(journey.traveller, from, reachable.unwrap_or(to));
                self.job.clear();
                self.job.push(job_of(journey));
                reachable.is_none().then_some(None)
            } else {
                let left = if is_pending {
                    PENDING_UNITS - self.job_units
                } else {
                    u32::MAX
                };
                let ending = self.detour.advance(
                    routing,
                    Some(clients.mesh.obstacles()),
                    clients.simd,
                    left.min((size - spent) as u32),
                    arena,
                );
                spent += self.detour.units.saturating_sub(self.job_units) as usize;
                ending
            };
            self.job_units = self.detour.units;
            if matches!(ending, Some(None))
                && self.detour.units > 0
                && let Some(goal) = journey.will_settle_near()
                && let Some((node, _)) = routing
                    .network()
                    .nearest_floor(goal, |node| self.detour.cost(node).is_some())
            {
                // The search has been everywhere that this traveller can go. The next one ends at the nearest of that.
                journey.settle_for(routing, node);
            } else if let Some(found) = ending {
                self.job.clear();
                let mesh = clients.mesh;
                let planner = Planner {
                    routing,
                    mesh,
                    journey,
                    start,
                    origin,
                    is_searched: true,
                };
                let finder = &mut Finder::new(mesh, Self::MOST_POLYGONS, arena);
                let route = found.map(|found| planner.plan(found.cost, found.nodes, || finder));
                if clients.answer(row, route.as_ref()) {
                    self.tickets.close(ticket);
                }
            }
        }
        spent
    }

    /// After a load, takes the search at the head of the second line as far as it had come.
    pub fn resume(&mut self, routing: &Routing, mesh: &Navmesh, simd: Simd) {
        if let [job] = self.job[..]
            && job.epoch == routing.changes.epoch
        {
            self.detour.begin(job.traveller, job.ends[0], job.ends[1]);
            self.detour.advance(
                routing,
                Some(mesh.obstacles()),
                simd,
                self.job_units,
                &Bump::new(),
            );
        }
    }

    /// Checks it, and that its tickets are just those of `journeys` and `corridors`.
    pub fn validate(
        &self,
        routing: &Routing,
        journeys: &[Journey],
        corridors: &[Corridor],
        now: Time,
    ) -> Validity {
        let is_job = |job: &Job| {
            job.traveller.is_valid(routing)
                && job
                    .ends
                    .iter()
                    .all(|&end| (end as usize) < routing.network.links().nodes())
        };
        ensure! {
            "each corridor is a row of portals": corridors.iter().all(|corridor| corridor.is_valid(routing)),
            "the search in hand is between nodes": self.job.len() <= 1 && self.job.iter().all(is_job),
        }
        let held = journeys
            .iter()
            .map(|it| it.ticket)
            .chain(corridors.iter().map(|it| it.ticket));
        self.tickets.validate(
            now,
            held.filter(|ticket| !ticket.is_null()).count(),
            |ticket, &question| match question
                .checked_sub(CORRIDOR)
                .map(|agent| corridors.get(agent as usize))
            {
                Some(corridor) => {
                    corridor.is_some_and(|it| it.ticket == ticket) && !self.tickets.is_taken(ticket)
                }
                None => {
                    journeys
                        .get(question as usize)
                        .map(|journey| journey.ticket)
                        == Some(ticket)
                }
            },
        )
    }

    /// How many requests are waiting.
    pub fn waiting(&self) -> usize {
        self.tickets.open()
    }

    /// How long the oldest of them has waited.
    pub fn longest_wait(&self, now: Time) -> Time {
        self.tickets.longest_wait(now)
    }

    /// The bytes of scratch memory that grow with the network.
    pub fn scratch_bytes(&self) -> usize {
        self.detour.bytes()
    }
}
