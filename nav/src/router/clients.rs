//! The travellers that a router serves, and how one of them takes its answer.

use glam::Vec3;
use populace_core::Time;
use populace_core::lanes::Simd;

use crate::journey::{Plan, Snag};
use crate::mesh::Navmesh;
use crate::{Corridor, Journey, Routing, Stage, Window};

/// The travellers that a [`Router`](super::Router) serves, and where they travel.
pub struct Clients<'a> {
    /// The network.
    pub routing: &'a Routing,
    /// The navmesh.
    pub mesh: &'a Navmesh,
    /// The back end of the searches.
    pub simd: Simd,
    /// The time of play.
    pub now: Time,
    /// A journey for each row.
    pub journeys: &'a mut [Journey],
    /// The next nodes of each row's route.
    pub windows: &'a mut [Window],
    /// A corridor for each agent.
    pub corridors: &'a [Corridor],
    /// Where the traveller in a row is, if it has a clear line to the node that it is heading for.
    pub position: &'a dyn Fn(usize) -> Option<Start>,
    /// Hears of each row that has no route.
    pub failed: &'a mut dyn FnMut(usize),
    /// What they have been given so far.
    pub answered: Answered,
}

/// How much a router has answered.
#[derive(Clone, Copy, Default)]
pub struct Answered {
    /// Routes over the network.
    pub routes: usize,
    /// Ways over the navmesh.
    pub ways: usize,
    /// Arcs that the searches for routes relaxed.
    pub relaxed: usize,
}

/// Where a traveller is when its route is answered.
#[derive(Clone, Copy, PartialEq)]
pub struct Start {
    /// Its position.
    pub position: Vec3,
    /// Whether it has a body, which finds its own way across the navmesh.
    pub has_body: bool,
}

impl Clients<'_> {
    /// Gives the traveller in `row` what has come of its route. Returns false if it needs another.
    pub(super) fn answer(&mut self, row: usize, route: Option<&Result<Plan, Snag>>) -> bool {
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
                if was_travelling && let Some(start) = (self.position)(row) {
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
        self.answered.routes += 1;
        if journey.stage == Stage::NO_ROUTE {
            (self.failed)(row);
        }
        true
    }
}
