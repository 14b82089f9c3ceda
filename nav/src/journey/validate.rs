//! What must hold of a journey.

use populace_core::ensure;
use populace_core::validity::{Validity, is_point};

use super::{Hop, Journey, Stage, WINDOW, Window};
use crate::Routing;

impl Journey {
    /// Checks it, with its `window`. The router checks its ticket.
    pub fn validate(&self, routing: &Routing, window: &Window) -> Validity {
        let nodes = routing.network().positions().len();
        let ways = routing.network().ways();
        let is_node = |node: u32| (node as usize) < nodes;
        let is_hop = |hop: &Hop| {
            is_node(hop.node())
                && hop
                    .class()
                    .is_none_or(|it| usize::from(it) < ways.classes.len())
        };
        ensure! {
            "a journey has a stage and a profile": self.stage <= Stage::HOSTED
                && usize::from(self.own_profile) < routing.profiles.len()
                && self.traveller.is_valid(routing)
                && self.complete <= 1,
            "a journey's places are finite": [self.waypoint, self.goal, self.end].into_iter().all(is_point) && self.bound.is_finite(),
            "a journey is between nodes": [self.node, self.goal_node, self.shore()].into_iter().all(is_node)
                && (self.stage != Stage::TRAVELLING || is_node(self.behind)),
            "a route is made of nodes": self.next <= self.len
                && usize::from(self.len) <= WINDOW
                && window[self.next.into()..self.len.into()].iter().all(is_hop),
            "one that is at a gate has a way through that":
                !matches!(self.stage, Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING)
                    || ((self.gate() as usize) < ways.gates.len() && self.ahead() > 0),
        }
        Ok(())
    }
}
