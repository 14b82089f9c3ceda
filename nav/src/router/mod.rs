//! Requests for routes, and for ways over the navmesh: a fair queue that is answered in jobs, under a budget.
//!
//! Nearly every request is answered by the hierarchy. The few that it cannot settle go to the back of a second line,
//! whose head is searched for over as many frames as that takes.

mod batch;
mod clients;
mod second_line;

pub use batch::RouteBatch;
use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
pub use clients::{Answered, Clients, Start};
use parking_lot::Mutex;
use populace_core::validity::Validity;
use populace_core::{Jobs, Meter, SECOND, Ticket, Tickets, Time, ensure, state};

use crate::detour::Detour;
use crate::{Corridor, Journey, Routing, Traveller};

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
    wave: RouteBatch,
    /// The corridors that have been answered and not yet handed out, with their agents.
    ways: Vec<(usize, Corridor)>,
}

state!(Router {
    "tickets" = tickets,
    "job" = job,
    "job_units" = job_units,
});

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
            wave: RouteBatch::new(),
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

    /// Gives the ways that have been found to their `corridors`.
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

    /// Copies the requests whose turn it is into `batch`, to be searched while the tables change. [`Self::commit`] must follow.
    /// While the second line waits, the batch stays empty, so that [`Self::answer`] can share the budget between both lines.
    pub fn fill(&self, batch: &mut RouteBatch, clients: &Clients<'_>) {
        let is_second_line_idle = self.tickets.expired(0).is_none();
        let size = usize::from(is_second_line_idle) * Self::LARGEST_WAVE;
        batch.fill(&self.tickets, clients, size);
    }

    /// Hands out what the searches of `batch` have found. A request that has changed since it was copied keeps its place in the
    /// queue. Returns whether older requests than those made since may still be waiting.
    pub fn commit(&mut self, batch: &RouteBatch, clients: &mut Clients<'_>) -> bool {
        let mut has_backlog = batch.leaves_some();
        for way in batch.searched_ways() {
            if self.tickets.question(way.ticket).is_none() {
                continue;
            }
            if way.is_stale(clients) {
                has_backlog = true;
                continue;
            }
            self.tickets.close(way.ticket);
            self.ways.push((way.agent, way.found));
            clients.answered.ways += 1;
        }
        for route in batch.searched_routes() {
            clients.answered.relaxed += route.relaxed;
            if self.tickets.question(route.ticket).is_none() {
                continue;
            }
            if route.is_stale(clients) {
                has_backlog = true;
            } else if let Some(answer) = &route.answer
                && clients.answer(route.row, answer.as_ref())
            {
                self.tickets.close(route.ticket);
            } else {
                self.tickets.take_out_of_turn(route.ticket, 0);
            }
        }
        has_backlog
    }

    /// Spends what is left of the frame's budget on the second line, and on the first if that `has_backlog`.
    /// Bodies may be walking by their corridors meanwhile, so those get their ways from [`Self::hand_out_ways`], which must follow.
    pub fn answer(
        &mut self,
        clients: &mut Clients<'_>,
        has_backlog: bool,
        jobs: &mut Jobs,
        meter: &mut Meter,
    ) {
        // A search that spans frames could not be resumed after a load while a repair changes its heuristic.
        let is_pending = !clients.routing.is_priced();
        if is_pending {
            self.job.clear();
        }
        let mut waves = 0;
        meter.spend_rest(|size| {
            // The lines take turns to go first, and each gets what the other leaves.
            waves += 1;
            let mut spent = 0;
            if waves % 2 == 0 {
                spent += self.search_on(clients, size);
            }
            if has_backlog {
                spent += self.serve(clients, jobs, size - spent);
            }
            spent + self.search_on(clients, size - spent)
        });
        if is_pending {
            self.job.clear();
        }
    }

    /// Answers up to `size` requests by the hierarchy, and returns how many it tried.
    fn serve(&mut self, clients: &mut Clients<'_>, jobs: &mut Jobs, size: usize) -> usize {
        let mut batch = std::mem::take(&mut self.wave);
        batch.fill(&self.tickets, clients, size);
        let tried = batch.search(clients.routing, clients.mesh, clients.simd, jobs, size);
        self.commit(&batch, clients);
        self.wave = batch;
        tried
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
