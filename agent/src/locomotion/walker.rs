//! One body as a job of Move sees it. The job works on a copy of the journey, and leaves what it wants of the router as an
//! update, which is applied afterwards on one thread.

use glam::Vec3;
use populace_core::Ticket;
use populace_meta::{Objects, travel};
use populace_nav::{Corridor, Journey, Rank, Router};

use crate::Scene;
use crate::locomotion::walk::LocomotionState;

/// What a body wants of the router.
#[derive(Clone, Copy, Default)]
pub(crate) struct RouterRequests {
    /// The requests for a way and for a route that it has withdrawn, or null.
    withdrawn_way: Ticket,
    withdrawn_route: Ticket,
    /// Whether it has rejoined the network, and so needs a new route.
    asks_route: bool,
    /// The rank of its request for a way over the navmesh.
    pub(crate) asks_way: Option<Rank>,
}

/// The rows of one real body that Move changes.
pub(crate) struct Walker<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) objects: &'a Objects,
    pub(crate) row: usize,
    pub(crate) position: Vec3,
    /// Metres a second at which it goes, unless its profile says otherwise.
    pub(crate) own_speed: f32,
    /// Seconds since it last steered.
    pub(crate) elapsed: f32,
    /// Takes the place of the one in `objects`.
    pub(crate) journey: Journey,
    pub(crate) corridor: &'a mut Corridor,
    pub(crate) locomotion: &'a mut LocomotionState,
    pub(crate) requests: RouterRequests,
}

/// Moves `ticket` into `withdrawn`, unless it is null.
fn withdraw(ticket: Ticket, withdrawn: &mut Ticket) -> Ticket {
    if !ticket.is_null() {
        *withdrawn = ticket;
    }
    Ticket::NULL
}

impl Walker<'_> {
    /// Forgets its way over the navmesh, and withdraws any request for one.
    pub(crate) fn drop_way(&mut self) {
        self.corridor.ticket = withdraw(self.corridor.ticket, &mut self.requests.withdrawn_way);
        self.corridor.forget();
    }

    /// Withdraws any request for a route.
    pub(crate) fn cancel_route(&mut self) {
        self.journey.ticket = withdraw(self.journey.ticket, &mut self.requests.withdrawn_route);
    }

    /// Joins the network again where it stands, and asks for a route from there.
    pub(crate) fn rejoin(&mut self) {
        self.cancel_route();
        self.journey
            .rejoin(self.scene.setting.routing, self.position);
        self.requests.asks_route = true;
    }

    /// What must be applied for the NPC `agent`, if anything has changed or its routine is due.
    #[inline]
    pub(crate) fn update(&self, agent: usize) -> Option<JourneyUpdate> {
        let requests = self.requests;
        let stored = &self.objects.journey[self.row];
        let has_news = bytemuck::bytes_of(&self.journey) != bytemuck::bytes_of(stored)
            || !requests.withdrawn_way.is_null()
            || requests.asks_route
            || requests.asks_way.is_some()
            || self.objects.routine[self.row].is_due(&self.journey, self.scene.setting.clocks);
        has_news.then_some(JourneyUpdate {
            agent,
            row: self.row,
            journey: self.journey,
            requests,
        })
    }
}

/// A journey as Move has left it, and what its body wants of the router.
pub(crate) struct JourneyUpdate {
    agent: usize,
    pub(crate) row: usize,
    journey: Journey,
    requests: RouterRequests,
}

impl JourneyUpdate {
    pub(crate) fn apply(
        &self,
        scene: &Scene<'_>,
        objects: &mut Objects,
        router: &mut Router,
        corridors: &mut [Corridor],
    ) {
        objects.journey[self.row] = self.journey;
        router.withdraw(self.requests.withdrawn_way);
        router.withdraw(self.requests.withdrawn_route);
        if self.requests.asks_route {
            travel::ask_route(&scene.setting, objects, router, self.row);
        }
        if let Some(rank) = self.requests.asks_way {
            router.ask_way(self.agent, &mut corridors[self.agent], rank, scene.now());
        }
    }
}
