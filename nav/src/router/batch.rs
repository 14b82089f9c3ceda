//! A batch holds copies of the requests whose turn it is. Its searches read only those and the level, so they can run beside systems
//! that change the tables of objects.

use bumpalo::Bump;
use bytemuck::bytes_of;
use populace_core::lanes::Simd;
use populace_core::{Jobs, Ticket, Tickets};

use super::{CORRIDOR, Clients, Router, Start};
use crate::journey::{Plan, Planner, Snag};
use crate::mesh::{Finder, Navmesh};
use crate::{Corridor, Journey, Routing, WINDOW};

/// Routes in one job, and ways in one job.
const ROUTES_PER_JOB: usize = 8;
const WAYS_PER_JOB: usize = 32;

/// A request for a route.
pub(super) struct RouteRequest {
    pub(super) ticket: Ticket,
    pub(super) row: usize,
    journey: Journey,
    start: Option<Start>,
    origin: u32,
    /// `None` if the hierarchy cannot tell. Otherwise what has come of its route, if there is one.
    pub(super) answer: Option<Option<Result<Plan, Snag>>>,
    pub(super) relaxed: usize,
}

impl RouteRequest {
    /// Whether its traveller has changed since it was copied.
    pub(super) fn is_stale(&self, clients: &Clients<'_>) -> bool {
        bytes_of(&self.journey) != bytes_of(&clients.journeys[self.row])
            || self.start != (clients.position)(self.row)
    }
}

/// A request for a way over the navmesh.
pub(super) struct WayRequest {
    pub(super) ticket: Ticket,
    pub(super) agent: usize,
    asked: Corridor,
    pub(super) found: Corridor,
}

impl WayRequest {
    /// Whether its corridor has changed since it was copied.
    pub(super) fn is_stale(&self, clients: &Clients<'_>) -> bool {
        bytes_of(&self.asked) != bytes_of(&clients.corridors[self.agent])
    }
}

/// Copies of the first requests in a router's queue. It is scratch memory, of one frame.
#[derive(Default)]
pub struct RouteBatch {
    routes: Vec<RouteRequest>,
    ways: Vec<WayRequest>,
    /// For each request in the order of the queue, whether it is for a way.
    is_way: Vec<bool>,
    /// How many of `routes` and of `ways` have been searched.
    routes_searched: usize,
    ways_searched: usize,
    /// Whether the queue had more than was copied.
    is_cut_short: bool,
}

impl RouteBatch {
    /// A batch with room for the largest wave.
    pub fn new() -> Self {
        Self {
            routes: Vec::with_capacity(Router::LARGEST_WAVE),
            ways: Vec::with_capacity(Router::LARGEST_WAVE),
            is_way: Vec::with_capacity(Router::LARGEST_WAVE),
            ..Self::default()
        }
    }

    /// Whether it has no request.
    pub fn is_empty(&self) -> bool {
        self.is_way.is_empty()
    }

    /// Copies the first `size` requests of `tickets`.
    pub(super) fn fill(&mut self, tickets: &Tickets<u32>, clients: &Clients<'_>, size: usize) {
        self.routes.clear();
        self.ways.clear();
        self.is_way.clear();
        self.routes_searched = 0;
        self.ways_searched = 0;
        for (ticket, question) in tickets.in_turn().take(size) {
            self.is_way.push(question >= CORRIDOR);
            if let Some(agent) = question.checked_sub(CORRIDOR) {
                let corridor = clients.corridors[agent as usize];
                self.ways.push(WayRequest {
                    ticket,
                    agent: agent as usize,
                    asked: corridor,
                    found: corridor,
                });
            } else {
                let row = question as usize;
                self.routes.push(RouteRequest {
                    ticket,
                    row,
                    journey: clients.journeys[row],
                    start: (clients.position)(row),
                    origin: 0,
                    answer: None,
                    relaxed: 0,
                });
            }
        }
        self.is_cut_short = tickets.open() > self.is_way.len();
    }

    /// Searches for up to `size` more of its requests, and returns how many.
    pub fn search(
        &mut self,
        routing: &Routing,
        mesh: &Navmesh,
        simd: Simd,
        jobs: &mut Jobs,
        size: usize,
    ) -> usize {
        let left = &self.is_way[self.routes_searched + self.ways_searched..];
        let wave = &left[..size.min(left.len())];
        let way_count = wave.iter().filter(|&&is_way| is_way).count();
        let ways = &mut self.ways[self.ways_searched..][..way_count];
        let routes = &mut self.routes[self.routes_searched..][..wave.len() - way_count];
        self.ways_searched += ways.len();
        self.routes_searched += routes.len();
        jobs.for_each(c"ways", ways.chunks_mut(WAYS_PER_JOB), |ways, arena| {
            let finder = &mut Finder::new(mesh, Router::MOST_POLYGONS, arena);
            for way in ways {
                way.found.find(routing, mesh, finder);
            }
        });
        let shares = routes.chunks_mut(ROUTES_PER_JOB);
        jobs.for_each(c"routes", shares, |routes, arena| {
            search_routes(routing, mesh, simd, routes, arena);
        });
        wave.len()
    }

    /// Whether any request that was waiting when the batch was filled has not been searched.
    pub(super) fn leaves_some(&self) -> bool {
        self.is_cut_short || self.routes_searched + self.ways_searched < self.is_way.len()
    }

    pub(super) fn searched_routes(&self) -> &[RouteRequest] {
        &self.routes[..self.routes_searched]
    }

    pub(super) fn searched_ways(&self) -> &[WayRequest] {
        &self.ways[..self.ways_searched]
    }
}

/// Answers each of `requests` that the hierarchy can settle. Its route starts from the node that its traveller is heading for.
fn search_routes(
    routing: &Routing,
    mesh: &Navmesh,
    simd: Simd,
    requests: &mut [RouteRequest],
    arena: &Bump,
) {
    let is_pending = !routing.is_priced();
    let mut last = None;
    let mut finder = None;
    for request in &mut *requests {
        let journey = &request.journey;
        request.origin = journey.origin(routing, request.start);
        routing.prefetch_ends(
            journey.traveller.profile,
            request.origin,
            journey.wanted().1,
        );
    }
    for request in requests {
        let journey = &request.journey;
        let traveller = &journey.traveller;
        let from = request.origin;
        let (_, to) = journey.wanted();
        let is_special = is_pending || routing.has_own_costs(traveller);
        if routing.reaches(traveller, from, to) == Some(false) {
            request.answer = journey.will_settle_near().is_none().then_some(None);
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
            start: request.start,
            origin: from,
            is_searched: false,
        };
        if is_refused {
            request.answer = Some(None);
        } else if let Some((cost, nodes)) = route.filter(is_plain) {
            routing.prefetch_nodes(&nodes[..nodes.len().min(WINDOW)]);
            let new_finder = || Finder::new(mesh, Router::MOST_POLYGONS, arena);
            let plan = planner.plan(cost.into(), nodes, || finder.get_or_insert_with(new_finder));
            request.answer = Some(Some(plan));
        }
        request.relaxed = search.relaxed() - before;
    }
}
