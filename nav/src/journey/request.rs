//! When a traveller asks for a route, what it does with the answer, and when a change makes it ask again.

use glam::Vec3;
use populace_core::{SECOND, Ticket, Time};

use super::{AWAITS_WAY, Bound, DOUBTFUL, Journey, Plan, Stage, TURNED_BACK, WINDOW, Window};
use crate::floor::footing;
use crate::{Area, Routing, Start};

/// With this few nodes left in its window, a traveller asks for more. One that is ticked seldom then has enough for
/// its next tick, or has used so many that it asks at every tick.
pub(super) const LOW: usize = WINDOW / 2;

/// A request that comes this soon after an answer is a repeat.
const REPEAT: Time = 2 * SECOND;

/// The radius of the first and of the last place that a traveller keeps away from, where the navmesh has no way.
const SHUNNED: [f32; 2] = [3.0, 12.0];

fn stamp(now: Time) -> u16 {
    ((now / (SECOND / 10)) as u16).wrapping_add(1)
}

impl Journey {
    /// Whether it should ask for more of its route now.
    #[inline]
    pub fn wants_route(&self) -> bool {
        self.stage == Stage::TRAVELLING
            && self.complete == 0
            && (self.ahead() < self.refill_below.max(1).into() || self.has(DOUBTFUL))
            && self.ticket.is_null()
    }

    /// Whether a request now would be a repeat: it still has some way to go on, or has only just had an answer.
    pub fn would_repeat(&self, now: Time) -> bool {
        self.ahead() > 0
            || (self.served_at != 0 && stamp(now).wrapping_sub(self.served_at) < stamp(REPEAT))
    }

    /// The nodes between which it needs a route.
    pub(crate) fn wanted(&self) -> (u32, u32) {
        (
            self.node,
            self.landing.checked_sub(1).unwrap_or(self.goal_node),
        )
    }

    /// The node at which its next route begins, if it is at `start`.
    pub(crate) fn origin(&self, routing: &Routing, start: Option<Start>) -> u32 {
        let start = start.filter(|start| !start.has_body && self.leapt == 1);
        start
            .and_then(|start| self.mesh_node(routing, start.position))
            .unwrap_or(self.node)
    }

    /// Whether it may try another route, to avoid one more place at which the navmesh has no way.
    pub(crate) fn can_shun(&self) -> bool {
        let avoid = self.traveller.avoid;
        avoid.factor <= 1.0 || (avoid.factor == Area::DETOUR && avoid.radius < SHUNNED[1])
    }

    /// Has its next route keep away from such a `place`, and farther than the last did.
    pub(crate) fn shun(&mut self, place: Vec3) {
        let avoid = self.traveller.avoid;
        let radius = if avoid.factor == Area::DETOUR {
            2.0 * avoid.radius
        } else {
            0.0
        };
        self.traveller.avoid = Area {
            centre: place,
            radius: radius.max(SHUNNED[0]),
            factor: Area::DETOUR,
        };
    }

    /// The point to get near to, if it makes do with that.
    pub(crate) fn will_settle_near(&self) -> Option<Vec3> {
        (self.or_nearest == 1 && self.landing == 0).then_some(self.goal)
    }

    /// Heads for the floor by `node` that is nearest to its goal, because it cannot reach that.
    pub(crate) fn settle_for(&mut self, routing: &Routing, node: u32) {
        self.goal_node = node;
        self.end = routing.network().floor_by(node, self.goal);
        self.fell_short = 1;
    }

    /// The node of its goal, if that is on the floor and it has settled for another node.
    pub fn forgone_node(&self, routing: &Routing) -> Option<u32> {
        if self.fell_short == 0 {
            return None;
        }
        let node = routing.nearest(self.own_profile, self.goal);
        let is_on_floor = footing(routing, self.own_profile, self.goal, node).is_some();
        (is_on_floor && node != self.goal_node).then_some(node)
    }

    /// Takes the answer to its request: a route, or that there is none.
    pub(crate) fn answer(
        &mut self,
        routing: &Routing,
        window: &mut Window,
        route: Option<&Plan>,
        now: Time,
    ) {
        self.ticket = Ticket::NULL;
        self.served_at = stamp(now);
        self.flags &= !DOUBTFUL;
        match route {
            // It has come to a gate or to the end meanwhile, and asks again afterwards if it must.
            _ if self.stage != Stage::TRAVELLING => {}
            Some(_) if self.is_hopeless() => self.stage = Stage::NO_ROUTE,
            Some(plan) => self.take_plan(routing, window, plan),
            None => match routing.other_shore(self.shore(), self.traveller.profile) {
                Some(shore) if self.landing != 0 && !self.has(TURNED_BACK) => {
                    self.landing = shore + 1;
                    self.flags |= TURNED_BACK;
                    self.forget_route();
                }
                _ => {
                    self.stage = Stage::NO_ROUTE;
                    self.flags &= !TURNED_BACK;
                }
            },
        }
    }

    fn take_plan(&mut self, routing: &Routing, window: &mut Window, plan: &Plan) {
        *window = plan.window;
        self.complete = plan.is_complete.into();
        self.next = 0;
        self.len = plan.len as u8;
        self.refill_below = plan.refill_below as u8;
        self.bound = Bound::at_least(
            plan.cost as f32 * 0.0101
                / routing.metrics[usize::from(self.traveller.profile)].least_factor,
        );
        self.end = plan.stop.unwrap_or(self.end);
        let has_awaited = self.take(AWAITS_WAY);
        if plan.starts_here {
            self.node = plan.origin;
            self.behind = plan.origin;
            self.leapt = 1;
            self.pass_waypoint(routing, window, false);
        } else if has_awaited || plan.origin != self.node {
            self.node = plan.origin;
            self.leapt = 0;
            self.leave_gate(routing);
        }
    }

    pub(super) fn forget_route(&mut self) {
        self.complete = u8::from(self.node == self.wanted().1);
        self.next = 0;
        self.len = 0;
        self.flags &= !DOUBTFUL;
        self.refill_below = 0;
    }

    /// Whether its route might touch `area`. Every route that does is such a one.
    #[inline]
    pub fn may_cross(&self, routing: &Routing, area: &Area) -> bool {
        let through = |node: u32| {
            routing.network().positions()[node as usize].distance(area.centre) - area.radius
        };
        // The first test is looser, and needs no look-up.
        self.stage != Stage::APPROACHING
            && self.follows_network()
            && self.waypoint.distance(area.centre) - area.radius <= self.bound.metres() + 50.0
            && (through(self.node) + through(self.wanted().1) <= self.bound.metres()
                || self.is_on_link_through(routing, area))
    }

    fn is_on_link_through(&self, routing: &Routing, area: &Area) -> bool {
        let position = |node: u32| routing.network().positions()[node as usize];
        self.stage == Stage::TRAVELLING && area.meets(position(self.behind), position(self.node))
    }

    /// Gives up the part of its route from where that touches `area`. If it holds no such part, but may come to one, it
    /// asks again while it goes on. One that is `here`, short of the middle of a link that has closed, turns back.
    pub fn heed(&mut self, routing: &Routing, window: &Window, here: Vec3, area: &Area) {
        let distance = |node: u32| routing.network().positions()[node as usize].distance(here);
        if self.stage == Stage::TRAVELLING
            && distance(self.behind) < distance(self.node)
            && routing
                .link_cost(&self.traveller, self.behind, self.node)
                .is_none()
        {
            self.node = self.behind;
            self.leave_gate(routing);
            return self.forget_route();
        }

        let position = |node: &u32| routing.network().positions()[*node as usize];
        let first_touched = self
            .links(window.hops(self.next..self.len))
            .position(|(from, hop)| area.meets(position(&from), position(&hop.node())));
        match first_touched {
            Some(valid) => {
                self.len = self.next + valid as u8;
                self.complete = 0;
                self.flags |= DOUBTFUL;
                if valid == 0 && self.stage != Stage::TRAVELLING {
                    self.leave_gate(routing);
                }
            }
            None if self.complete == 0 => self.flags |= DOUBTFUL,
            None => {}
        }
    }
}
