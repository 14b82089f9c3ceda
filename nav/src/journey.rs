//! Following a route.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Ticket, code};

use crate::Network;

/// How many nodes of its route a traveller holds. It asks for the next ones before they run out, so a route of any
/// length takes the same small memory, and what is far ahead is never unpacked.
pub const WINDOW: usize = 32;
/// With this few nodes left in its window, a traveller asks for more. One that is ticked seldom then has enough for
/// its next tick, or has used so many that it asks at every tick.
const LOW: usize = WINDOW / 2;

/// The next nodes of a route.
pub type Window = [u32; WINDOW];

code! {
    /// How far a [`Journey`] has come.
    pub struct Stage {
        /// Going nowhere.
        STILL = 0,
        /// On the network, or on the way to it.
        TRAVELLING = 1,
        /// Past the last node, and heading straight for the goal.
        APPROACHING = 2,
        /// At the goal.
        ARRIVED = 3,
        /// There is no route to the goal.
        NO_ROUTE = 4,
    }
}

/// Where one object is going. It always has a straight, clear line to its `node`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Journey {
    /// The open request for more of the route.
    pub ticket: Ticket,
    /// The point that it is heading for.
    pub waypoint: Vec3,
    /// Where the journey ends.
    pub goal: Vec3,
    /// The node that it is heading for, or else the last that it passed.
    pub node: u32,
    /// The node nearest to the goal.
    goal_node: u32,
    /// How far it has come.
    pub stage: Stage,
    /// The nodes after `node` are `window[next..len]`.
    next: u8,
    len: u8,
    /// Whether the window, or else `node`, ends at `goal_node`.
    complete: u8,
    padding: [u8; 4],
}

/// What comes of a stretch of travel.
#[derive(Clone, Copy)]
pub struct Leg {
    /// Where it ends.
    pub position: Vec3,
    /// The metres that were not used, because the traveller arrived or has to wait.
    pub unused: f32,
}

impl Journey {
    /// Standing by `node`.
    pub fn at(node: u32) -> Self {
        Self { node, ..Self::zeroed() }
    }

    /// Sets out for `goal`, which lies by `goal_node`. An open ticket must be closed first.
    pub fn begin(&mut self, network: &Network, goal: Vec3, goal_node: u32) {
        let (waypoint, complete) = (network.positions()[self.node as usize], u8::from(self.node == goal_node));
        *self = Self { waypoint, goal, goal_node, complete, stage: Stage::TRAVELLING, ..Self::at(self.node) };
    }

    /// Starts again from `node`, for a body that was moved off its route. An open ticket must be closed first.
    pub fn restart(&mut self, network: &Network, node: u32) {
        self.node = node;
        if self.is_moving() || self.stage == Stage::ARRIVED {
            self.begin(network, self.goal, self.goal_node);
        }
    }

    /// Whether it has somewhere to go.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.stage == Stage::TRAVELLING || self.stage == Stage::APPROACHING
    }

    /// Whether it should ask for more of its route now.
    #[inline]
    pub fn wants_route(&self) -> bool {
        self.stage == Stage::TRAVELLING && self.complete == 0 && self.ahead() <= LOW && self.ticket.is_null()
    }

    /// Whether it can go no further than its waypoint, because that is the goal or the route has not come.
    #[inline]
    pub fn stops_at_waypoint(&self) -> bool {
        self.stage != Stage::TRAVELLING || (self.ahead() == 0 && self.complete == 0)
    }

    /// How many nodes it knows after `node`.
    #[inline]
    pub(crate) fn ahead(&self) -> usize {
        usize::from(self.len - self.next)
    }

    /// The points that it will pass, from its waypoint on, as far as it knows them.
    #[inline]
    pub fn corners<'a>(&self, network: &'a Network, window: &'a Window) -> impl Iterator<Item = Vec3> + use<'a> {
        let nodes = if self.stage == Stage::TRAVELLING { &window[self.next.into()..self.len.into()] } else { &[] };
        let goal = (self.stage == Stage::TRAVELLING && self.complete == 1).then_some(self.goal);
        let onward = nodes.iter().map(|&node| network.positions()[node as usize]);
        self.is_moving().then_some(self.waypoint).into_iter().chain(onward).chain(goal)
    }

    /// The nodes between which it needs a route.
    pub(crate) fn wanted(&self) -> (u32, u32) {
        (self.node, self.goal_node)
    }

    /// Takes the answer to its request: the `len` nodes after `node` that were written to its window, or no route.
    pub(crate) fn answer(&mut self, window: &Window, len: Option<usize>) {
        self.ticket = Ticket::NULL;
        match len {
            Some(len) => {
                let last = window[..len].last().copied().unwrap_or(self.node);
                (self.next, self.len, self.complete) = (0, len as u8, u8::from(last == self.goal_node));
            }
            None => self.stage = Stage::NO_ROUTE,
        }
    }

    /// Moves on from a waypoint that was reached. Returns false if there is no other yet, or none at all.
    #[inline]
    pub fn pass_waypoint(&mut self, network: &Network, window: &Window) -> bool {
        if self.stage == Stage::APPROACHING {
            self.stage = Stage::ARRIVED;
            return false;
        } else if self.stops_at_waypoint() {
            return false;
        }
        if self.ahead() > 0 {
            self.node = window[usize::from(self.next)];
            self.waypoint = network.positions()[self.node as usize];
            self.next += 1;
        } else {
            (self.stage, self.waypoint) = (Stage::APPROACHING, self.goal);
        }
        true
    }

    /// Travels up to `metres` from `position`, exactly along the links.
    #[inline]
    pub fn travel(&mut self, network: &Network, window: &Window, mut position: Vec3, mut metres: f32) -> Leg {
        while self.is_moving() {
            let offset = self.waypoint - position;
            let distance = offset.length();
            if distance > metres {
                return Leg { position: position + offset * (metres / distance), unused: 0.0 };
            }
            (position, metres) = (self.waypoint, metres - distance);
            if !self.pass_waypoint(network, window) {
                break;
            }
        }
        Leg { position, unused: metres }
    }
}
