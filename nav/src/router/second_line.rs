//! The second line: requests that the hierarchy cannot settle. The first of them is searched for over as many frames as that takes.

use bumpalo::Bump;
use populace_core::lanes::Simd;

use super::{Clients, Job, Router};
use crate::journey::Planner;
use crate::mesh::{Finder, Navmesh};
use crate::{Journey, Routing};

/// While a repair is pending, a search of the second line gets this many units in a frame, and begins afresh in the next.
const PENDING_UNITS: u32 = 32;

impl Router {
    /// Spends up to `size` units on the second line, and returns how many.
    pub(super) fn search_on(&mut self, clients: &mut Clients<'_>, size: usize) -> usize {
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
}
