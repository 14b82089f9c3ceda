//! Starting and ending in the middle of a link, and not by way of the node at its far end.

use glam::Vec3;
use populace_core::{flat, nearest_on_segment};

use super::{Hop, Journey, Stage, Window};
use crate::floor::LAST_STRETCH;
use crate::{Routing, Start};

/// Three points are in line if the one between lies no more than this many metres aside, and this share of their span.
const LANE: f32 = 1.6;
const SHARE: f32 = 0.1;
/// The metres for a link on a navmesh, which may pass a corner as closely as a body can.
const CLEARANCE: f32 = 0.3;

/// Whether `point` lies along the way from `a` to `b`, no more than `aside` from it.
#[inline]
fn lies_between(a: Vec3, point: Vec3, b: Vec3, aside: f32) -> bool {
    let way = b - a;
    let offset = point - a;
    let length = way.length();
    let along = offset.dot(way);
    along >= 0.0
        && along <= length * length
        && offset.cross(way).length() <= aside.min(SHARE * length) * length
}

impl Journey {
    /// Whether `point` lies along the link from its node to that of `hop`, and no gate is on that.
    #[inline]
    pub(super) fn passes(&self, routing: &Routing, hop: Hop, point: Vec3) -> bool {
        let [from, to] =
            [self.node, hop.node()].map(|node| routing.network().positions()[node as usize]);
        !hop.is_corner()
            && lies_between(from, point, to, LANE)
            && (lies_between(from, point, to, CLEARANCE) || !routing.network().is_on_mesh(point))
            && routing.gate_on(&self.traveller, self.node, hop).is_none()
    }

    /// The far end of the link that it is on at `position`, off the navmesh, if its goal lies that way and it could come back.
    pub(super) fn node_along_link(&self, routing: &Routing, position: Vec3) -> Option<u32> {
        if self.landing != 0 || routing.network().is_on_mesh(position) {
            return None;
        }
        let positions = routing.network().positions();
        let links = routing.network().links();
        let leads_on = |&other: &u32| {
            let [from, to] = [self.node, other].map(|node| positions[node as usize]);
            let nearest = nearest_on_segment(flat(from), flat(to), flat(position));
            let hop = routing.hop(self.node, other);
            nearest != flat(from)
                && nearest.distance(flat(position)) < Routing::BY_LINK
                && (to - from).dot(self.end - position) > 0.0
                && !self.passes(routing, hop, self.end)
                && routing.gate_on(&self.traveller, self.node, hop).is_none()
                && routing
                    .link_cost(&self.traveller, self.node, other)
                    .is_some()
                && routing
                    .link_cost(&self.traveller, other, self.node)
                    .is_some()
        };
        let mut others = links.leaving(self.node).map(|link| links.target(link));
        others.find(leads_on)
    }

    /// Leaves out its node, where that would be a detour from `start` to its new route.
    pub(crate) fn turn_about(&mut self, routing: &Routing, window: &Window, start: Start) {
        let position = start.position;
        let is_plain =
            self.stage == Stage::TRAVELLING && self.leapt == 0 && self.landing != self.node + 1;
        if !is_plain || position.distance(self.waypoint) <= LANE {
            return;
        } else if self.ahead() > 0 && self.passes(routing, window.hop(self.next), position) {
            self.pass_waypoint(routing, window, false);
            return;
        }
        // A polygon is convex, so any point of it is in a straight line from any other.
        let is_on_plot = |point: Vec3| routing.network().is_on_plot(self.node, point);
        if self.behind != self.node || self.landing != 0 || !is_on_plot(position) {
            return;
        }
        if self.ahead() > 0 {
            if start.has_body {
                return;
            }
            let middle = routing.network().positions()[self.node as usize];
            let way = routing.network().positions()[self.far_node(window) as usize] - middle;
            // It joins the link as far along as that stays in the polygon.
            let mut on_link = [1.0, 0.75, 0.5, 0.375, 0.25, 0.125]
                .into_iter()
                .map(|share| middle + way * share);
            let is_inside = |point: &Vec3| routing.network().is_inside_plot(self.node, *point);
            self.waypoint = on_link.find(is_inside).unwrap_or(self.waypoint);
        } else if self.complete == 1 && self.node == self.goal_node && is_on_plot(self.end) {
            self.stage = Stage::APPROACHING;
            self.waypoint = self.end;
        }
    }

    /// Heads straight for its goal from `position`, if both lie along one link. Returns whether it does. An open ticket must
    /// then be closed.
    pub fn cut_short(&mut self, routing: &Routing, position: Vec3) -> bool {
        let links = routing.network().links();
        let goal = self.end;
        let is_shared = |link| {
            let other = links.target(link);
            let hop = routing.hop(self.node, other);
            [self.node, other].contains(&self.goal_node)
                && self.passes(routing, hop, position)
                && self.passes(routing, hop, goal)
                && routing
                    .link_cost(&self.traveller, self.node, other)
                    .is_some()
        };
        let is_plain = self.stage == Stage::TRAVELLING
            && self.landing == 0
            && self.leapt == 0
            && self.fell_short == 0
            && position.distance(goal) <= LAST_STRETCH;
        let is_short = is_plain && links.leaving(self.node).any(is_shared);
        if is_short {
            self.stage = Stage::APPROACHING;
            self.waypoint = goal;
            self.next = 0;
            self.len = 0;
        }
        is_short
    }
}
