//! Leaving the links: a body on the navmesh heads for a node some way ahead, and a flier straight for its goal.

use glam::Vec3;
use populace_core::flat;

use super::{Journey, Stage, Window};
use crate::Routing;

impl Journey {
    /// Whether it may be far from any link to its node.
    #[inline]
    pub fn has_leapt(&self) -> bool {
        self.leapt == 1
    }

    /// A node that it has a clear line to from `position`, where it is.
    #[inline]
    pub fn anchor(&self, routing: &Routing, position: Vec3) -> u32 {
        if self.leapt == 1 {
            routing.nearest(self.traveller.profile, position)
        } else {
            self.node
        }
    }

    /// Whether the link after its waypoint is a gate that must be crossed, or that leaves the navmesh.
    #[inline]
    pub fn has_gate_ahead(&self, routing: &Routing, window: &Window) -> bool {
        let bars = |gate: u32| {
            routing.open_gates()(gate).is_none()
                || routing.network().ways().gates[gate as usize]
                    .doorway
                    .is_none()
        };
        self.gate_ahead(routing, window).is_some_and(bars)
    }

    /// The gate on the link after its waypoint, open or not.
    pub fn gate_ahead(&self, routing: &Routing, window: &Window) -> Option<u32> {
        let has_link_ahead = self.stage == Stage::TRAVELLING && self.ahead() > 0;
        has_link_ahead
            .then(|| routing.gate_on(&self.traveller, self.node, window.hop(self.next)))?
    }

    /// Has a body that has come to its waypoint stop at `gate`, which is the one ahead.
    pub fn stop_at_gate(&mut self, gate: u32) {
        self.behind = gate;
        self.stage = Stage::AT_GATE;
        self.leapt = 0;
    }

    /// Passes waypoints until one is `metres` along its route from the present one, as long as each `is_on_mesh` and no
    /// gate comes. The body must then find its own way there.
    pub fn leap(
        &mut self,
        routing: &Routing,
        window: &Window,
        mut metres: f32,
        is_on_mesh: impl Fn(Vec3) -> bool,
    ) {
        self.leapt = 1;
        while metres > 0.0
            && !self.stops_at_waypoint()
            && self.landing == 0
            && !self.has_gate_ahead(routing, window)
        {
            let mut onward = *self;
            onward.pass_waypoint(routing, window, true);
            let is_by_node = onward.stage == Stage::TRAVELLING;
            if is_by_node && !routing.network().is_mesh_node(onward.node)
                || !is_by_node && !is_on_mesh(onward.waypoint)
            {
                break;
            }
            metres -= onward.waypoint.distance(self.waypoint);
            *self = onward;
        }
    }

    /// Moves on from a waypoint that a body has come to over the navmesh.
    pub fn reach_waypoint(&mut self, routing: &Routing, window: &Window) {
        self.leapt &= u8::from(self.stage != Stage::TRAVELLING);
        self.pass_waypoint(routing, window, true);
    }

    /// Whether it is in the air.
    #[inline]
    pub fn is_flying(&self) -> bool {
        matches!(self.stage, Stage::RISING | Stage::CRUISING | Stage::LANDING)
    }

    /// Flies from `position` instead of a `walk` of so many metres, if its profile does, both ends are in the open, and that
    /// walk is long, slow or closed.
    #[inline]
    pub(crate) fn take_off(&mut self, routing: &Routing, position: Vec3, walk: f32) {
        let profile = routing.profile(self.traveller.profile);
        let network = routing.network();
        let Some(flight) = profile.flight else { return };
        let height = (network
            .atlas()
            .highest(position.with_y(self.goal.y), self.goal)
            + flight.clearance)
            .max(position.y);
        let level = flat(self.goal - position).length();
        let seconds =
            (2.0 * height - position.y - self.goal.y) / flight.climb + level / flight.speed;
        let is_better = walk.is_infinite()
            || flight.beyond.map_or(
                profile.speed.is_some_and(|speed| seconds * speed < walk),
                |beyond| level > beyond,
            )
            || position.y > network.positions()[self.node as usize].y + flight.clearance / 2.0
            || routing.reaches(&self.traveller, self.node, self.goal_node) == Some(false);
        if is_better && !network.is_roofed(position) && !network.is_roofed(self.goal) {
            self.stage = Stage::RISING;
            self.waypoint = position.with_y(height);
            self.node = self.goal_node;
            self.behind = self.goal_node;
            self.leapt = 1;
        }
    }

    /// Makes the ground below `position` its goal.
    fn aim_below(&mut self, routing: &Routing, position: Vec3) {
        let node = routing.nearest(self.own_profile, position);
        self.node = node;
        self.behind = node;
        self.goal_node = node;
        self.leapt = 1;
        self.goal = position.with_y(
            routing.network().positions()[node as usize]
                .y
                .min(position.y),
        );
        self.end = self.goal;
    }

    /// Has one that stands still rise straight up. Returns false if it cannot fly, or is under a roof.
    pub fn hover_above(&mut self, routing: &Routing, position: Vec3) -> bool {
        self.aim_below(routing, position);
        self.take_off(routing, position, f32::INFINITY);
        self.is_flying()
    }

    /// Has a flight that is about to come down end where it is, and returns whether there was one.
    #[inline]
    pub fn stop_short_of_landing(&mut self) -> bool {
        let is_landing = self.stage == Stage::LANDING;
        self.stage = if is_landing {
            Stage::ARRIVED
        } else {
            self.stage
        };
        is_landing
    }

    /// Has one that is still in the air at `position` come down.
    pub fn descend(&mut self, routing: &Routing, position: Vec3) {
        self.aim_below(routing, position);
        self.stage = Stage::CRUISING;
        self.waypoint = position;
        self.fell_short = 0;
    }

    /// Makes a flight end at `point`.
    pub fn land_at(&mut self, point: Vec3) {
        self.goal = point;
        self.end = point;
        if self.stage == Stage::CRUISING {
            self.waypoint = point.with_y(self.waypoint.y);
        }
    }

    /// Begins the next part of a flight.
    pub(super) fn fly_on(&mut self) -> bool {
        (self.stage, self.waypoint) = match self.stage {
            Stage::RISING => (Stage::CRUISING, self.goal.with_y(self.waypoint.y)),
            _ => (Stage::LANDING, self.goal),
        };
        true
    }

    /// Whether it is under way, and is sure to get there.
    pub fn will_arrive(&self, routing: &Routing) -> bool {
        let is_joined =
            || routing.reaches(&self.traveller, self.node, self.goal_node) == Some(true);
        self.is_moving()
            && (self.stage != Stage::TRAVELLING
                || (self.landing == 0 && is_joined() && !self.is_hopeless()))
    }

    /// Is at its end at once, and returns where that is. It must have no open ticket.
    pub fn skip_to_end(&mut self) -> Vec3 {
        self.stage = Stage::ARRIVED;
        self.node = self.goal_node;
        self.behind = self.goal_node;
        self.leapt = 0;
        self.next = 0;
        self.len = 0;
        self.end
    }

    /// Leaves all the rest of the way to the host.
    pub fn hand_over(&mut self) {
        self.stage = Stage::HOSTED;
        self.leapt = 1;
        self.next = 0;
        self.len = 0;
    }
}
