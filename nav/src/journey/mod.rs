//! Following a route. This file has the state of a journey, and how one begins and ends.

mod advance;
mod leap;
mod plan;
mod request;
mod short_cut;
mod stage;
mod window;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::{Validity, is_point};
use populace_core::{Reason, Ticket, ensure};

use crate::floor::{FURNITURE, footing};
use crate::{Area, Routing, Traveller};
pub use advance::Leg;
pub(crate) use plan::{Plan, Planner, Snag};
pub use stage::Stage;
pub use window::{Hop, WINDOW, Window};

/// Where one object is going. It has a straight, clear line to its `node`, unless it has leapt.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub struct Journey {
    /// The open request for more of the route.
    pub ticket: Ticket,
    /// The point that it is heading for.
    pub waypoint: Vec3,
    /// Where it was sent.
    pub goal: Vec3,
    /// Where it will stop: on the floor at its goal, or at the place that it makes do with.
    pub end: Vec3,
    /// The node that it is heading for, or else the last that it passed.
    pub node: u32,
    /// The node nearest to the goal.
    goal_node: u32,
    /// On a ferry, one more than the node at which it lands; or zero.
    landing: u32,
    /// The gate that it stands at, in those stages. Otherwise the node before `node`, while it could turn back there.
    behind: u32,
    /// Metres within which the rest of its route lies, counted from wherever it is on that route.
    bound: Bound,
    /// When it last got a route, in wrapping tenths of a second, plus one; or zero.
    served_at: u16,
    /// What its routes depend on. On a ferry, the profile is the ferry's.
    pub traveller: Traveller,
    /// How far it has come.
    pub stage: Stage,
    /// The nodes after `node` are the hops `next..len` of its window.
    next: u8,
    len: u8,
    /// Whether the window, or else `node`, ends at the goal's node or at the landing.
    complete: u8,
    /// Its profile when it is not on a ferry.
    pub own_profile: u8,
    /// 1 if it makes do with the nearest place that it can reach.
    pub or_nearest: u8,
    /// 1 if its `end` is not at its goal.
    pub fell_short: u8,
    /// Where in each lane it keeps, from -100 to 100.
    side: i8,
    /// 1 if it makes its own way to `node`, over the navmesh or through the air, and may be far from any link to it.
    leapt: u8,
    /// Why it failed, as a place in `Reason::ALL`. Zero stands for no route.
    reason: u8,
    /// It asks for more of its route when it holds fewer hops than this.
    refill_below: u8,
    /// [`DOUBTFUL`], [`TURNED_BACK`] and [`AWAITS_WAY`].
    flags: u8,
}

const _: () = assert!(size_of::<Journey>() == 108);

/// Set if a change may lie on the part of its route that it does not hold.
const DOUBTFUL: u8 = 1;
/// Set if its ferry could not get across, and is going back.
const TURNED_BACK: u8 = 2;
/// Set if it stands on the navmesh, with no body, and waits for a way from there.
const AWAITS_WAY: u8 = 4;

/// Metres that a route is no longer than, as the upper half of a float.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Bound(u16);

impl Bound {
    fn at_least(metres: f32) -> Self {
        Self(metres.to_bits().div_ceil(1 << 16) as u16)
    }

    #[inline]
    fn metres(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }
}

impl Journey {
    #[inline]
    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Clears a flag, and returns whether it was set.
    fn take(&mut self, flag: u8) -> bool {
        let was_set = self.has(flag);
        self.flags &= !flag;
        was_set
    }

    /// Standing by `node`. `side` is where it keeps in lanes, from -1 to 1.
    pub fn new(node: u32, profile: u8, side: f32) -> Self {
        Self {
            node,
            behind: node,
            traveller: Traveller::new(profile, 0),
            own_profile: profile,
            side: (side * 100.0) as i8,
            ..Self::zeroed()
        }
    }

    /// Stops where it is. An open ticket must be closed first.
    pub fn halt(&mut self) {
        let Self {
            node,
            landing,
            served_at,
            leapt,
            mut traveller,
            own_profile,
            side,
            ..
        } = *self;
        traveller.avoid = Area::default();
        *self = Self {
            node,
            behind: node,
            landing,
            served_at,
            leapt,
            traveller,
            own_profile,
            side,
            ..Self::zeroed()
        };
    }

    /// Sets out for `goal`, which lies by `goal_node`. An open ticket now stands for this route. One that was on
    /// its way to that node already goes on by the route that it holds, until the new one comes. Returns whether that is so.
    pub fn begin(&mut self, routing: &Routing, position: Vec3, goal: Vec3, goal_node: u32) -> bool {
        let old_goal_node = self.goal_node;
        let could_arrive = !self.is_hopeless();
        let has_only_moved = self.goal.distance(goal) < position.distance(goal);
        self.aim_at(routing, goal, goal_node);
        if self.stage == Stage::CROSSING && has_only_moved && !self.is_hopeless() {
            // One who chases a moving goal would otherwise begin the crossing again and again.
            self.complete = 0;
            self.flags |= DOUBTFUL;
            return false;
        }
        let can_arrive = could_arrive && !self.is_hopeless();
        let is_same_way = can_arrive && self.goal_node == old_goal_node;
        let has_stepped = || {
            can_arrive
                && has_only_moved
                && routing.is_short_walk(&self.traveller, old_goal_node, self.goal_node)
        };
        if self.stage == Stage::APPROACHING && self.leapt == 1 && (is_same_way || has_stepped()) {
            // A body that is making its own way there only turns for the new point. So a chase seldom needs a route.
            self.waypoint = self.end;
            self.node = self.goal_node;
            self.behind = self.goal_node;
            return true;
        }
        let goes_on = is_same_way
            && self.stage == Stage::TRAVELLING
            && (self.ahead() > 0 || (self.leapt == 1 && self.complete == 1));
        if self.leapt == 1 && !goes_on {
            self.node = self.anchor(routing, position);
            self.leapt = 0;
            self.stage = Stage::STILL;
        }
        self.reason = 0;
        if self.stage == Stage::APPROACHING
            && let Some(node) = self.node_along_link(routing, position)
        {
            // It would else walk back to its own node, whenever a goal that it follows has moved on.
            self.behind = std::mem::replace(&mut self.node, node);
            self.waypoint = routing.network().positions()[node as usize];
        } else if self.stage != Stage::TRAVELLING || self.take(AWAITS_WAY) {
            self.waypoint = routing.network().positions()[self.node as usize];
            self.behind = self.node;
        }
        self.stage = Stage::TRAVELLING;
        if goes_on && self.ahead() > 0 {
            self.complete = 0;
            self.flags |= DOUBTFUL;
        } else if !goes_on {
            self.forget_route();
            if self.is_hopeless() {
                // The answer to its request is what ends it.
                self.complete = 0;
                return false;
            }
            // A polygon is convex, so the way across it need not pass its middle.
            let is_on_plot = |point: Vec3| routing.network().is_on_plot(self.goal_node, point);
            if self.node == self.goal_node
                && self.landing == 0
                && is_on_plot(position)
                && is_on_plot(self.end)
            {
                self.stage = Stage::APPROACHING;
                self.waypoint = self.end;
            }
            self.take_off(routing, position, position.distance(goal));
        }
        goes_on
    }

    /// Whether it crosses the navmesh by the shortest way, and not along links.
    #[inline]
    pub(crate) fn walks_mesh(&self, routing: &Routing) -> bool {
        self.landing == 0
            && routing
                .profile(self.traveller.profile)
                .turn_radius
                .is_none()
            && !routing.network().outlines().is_empty()
    }

    /// Whether its next route starts where it stands, and not at the node that it is heading for.
    #[inline]
    pub(crate) fn starts_here(&self) -> bool {
        self.has(AWAITS_WAY) || self.leapt == 1
    }

    /// The node of the navmesh on which it stands at `position`, if it walks that.
    pub(crate) fn mesh_node(&self, routing: &Routing, position: Vec3) -> Option<u32> {
        let network = routing.network();
        if !self.walks_mesh(routing) {
            return None;
        }
        let plot = network
            .plots()
            .nearest(network.atlas(), position, FURNITURE, |_| true)?;
        routing
            .has_link(self.traveller.profile, plot.node)
            .then_some(plot.node)
    }

    /// Has one with no body, that has just set out, stand at `position` until it has its way over the navmesh. Returns false if it
    /// is not on that.
    pub fn await_way(&mut self, routing: &Routing, position: Vec3) -> bool {
        let is_walking = matches!(self.stage, Stage::TRAVELLING | Stage::APPROACHING);
        let Some(node) = is_walking
            .then(|| self.mesh_node(routing, position))
            .flatten()
        else {
            return false;
        };
        self.stage = Stage::TRAVELLING;
        self.node = node;
        self.behind = node;
        self.waypoint = position;
        self.forget_route();
        self.complete = 0;
        self.leapt = 0;
        self.flags |= AWAITS_WAY;
        true
    }

    /// Takes `goal`, which lies by `goal_node`, and works out where that has it stop.
    #[inline]
    fn aim_at(&mut self, routing: &Routing, goal: Vec3, goal_node: u32) {
        let footing = footing(routing, self.own_profile, goal, goal_node);
        self.goal = goal;
        self.goal_node = goal_node;
        self.end = footing.unwrap_or(goal);
        self.fell_short = footing.is_none().into();
        if footing.is_none() && self.or_nearest == 1 {
            let nearest = routing
                .network()
                .nearest_floor(goal, |node| routing.has_link(self.own_profile, node));
            (self.goal_node, self.end) =
                nearest.unwrap_or((goal_node, routing.network().positions()[goal_node as usize]));
        }
    }

    /// Whether its goal is off the floor, and it does not make do with less.
    #[inline]
    fn is_hopeless(&self) -> bool {
        self.fell_short == 1 && self.or_nearest == 0
    }

    /// Starts again from `position` in its own profile, for one that was moved off its route or changed its profile, or
    /// whose network is another. An open ticket must be closed first.
    pub fn restart(&mut self, routing: &Routing, position: Vec3) {
        self.landing = 0;
        self.traveller.profile = self.own_profile;
        self.node = routing.nearest(self.own_profile, position);
        self.behind = self.node;
        self.flags &= !TURNED_BACK;
        self.leapt = 0;
        self.flags &= !AWAITS_WAY;
        if self.is_under_way() || self.stage == Stage::ARRIVED {
            self.stage = Stage::STILL;
            self.begin(
                routing,
                position,
                self.goal,
                routing.nearest(self.own_profile, self.goal),
            );
        }
    }

    /// The same within one network. One that is still nearer to its ferry's links than to its own stays aboard.
    pub fn rejoin(&mut self, routing: &Routing, position: Vec3) {
        let landing = self.landing;
        let profile = self.traveller.profile;
        self.restart(routing, position);
        let distance = |node: u32| routing.network().positions()[node as usize].distance(position);
        if landing != 0 && distance(routing.nearest(profile, position)) < distance(self.node) {
            self.embark(routing, position, profile, landing - 1);
        }
    }

    /// Whether it has somewhere to walk to.
    #[inline]
    pub fn is_moving(&self) -> bool {
        matches!(
            self.stage,
            Stage::TRAVELLING | Stage::APPROACHING | Stage::TO_PANEL
        ) || self.is_flying()
    }

    /// Whether it is moving, or at a gate.
    #[inline]
    pub fn is_under_way(&self) -> bool {
        self.is_moving() || matches!(self.stage, Stage::AT_GATE | Stage::CROSSING | Stage::HOSTED)
    }

    /// Whether it is under way along links.
    #[inline]
    pub fn follows_network(&self) -> bool {
        self.is_under_way() && !self.is_flying() && self.stage != Stage::HOSTED
    }

    /// Ends it in failure.
    pub fn fail(&mut self, reason: Reason) {
        self.stage = Stage::NO_ROUTE;
        self.reason = reason as u8;
    }

    /// Why it has failed or fallen short, if it has.
    pub fn reason(&self) -> Reason {
        match (self.stage, self.fell_short) {
            (Stage::NO_ROUTE, _) | (Stage::ARRIVED, 1) => {
                Reason::ALL[usize::from(self.reason).clamp(1, Reason::ALL.len() - 1)]
            }
            _ => Reason::None,
        }
    }

    /// Whether it is moving, and is not waiting for a route.
    pub fn has_route(&self) -> bool {
        self.stage == Stage::HOSTED
            || (self.is_moving()
                && (self.stage != Stage::TRAVELLING
                    || !self.stops_at_waypoint()
                    || self.leapt == 1))
    }

    /// Whether it can go no further than its waypoint, because that is the goal or the route has not come.
    #[inline]
    pub fn stops_at_waypoint(&self) -> bool {
        self.stage != Stage::TRAVELLING || (self.ahead() == 0 && self.complete == 0)
    }

    /// How many nodes it knows after `node`.
    #[inline]
    pub fn ahead(&self) -> usize {
        usize::from(self.len - self.next)
    }

    /// Has a body make its own way toward its `end` for as far as the navmesh lets it.
    pub fn make_do(&mut self) {
        self.stage = Stage::APPROACHING;
        self.waypoint = self.end;
        self.next = self.len;
        self.node = self.goal_node;
        self.behind = self.goal_node;
        self.fell_short = 1;
        self.leapt = 1;
    }

    /// Checks it, with its `window`. The router checks its ticket.
    pub fn validate(&self, routing: &Routing, window: &Window) -> Validity {
        let nodes = routing.network().positions().len();
        let ways = routing.network().ways();
        let is_node = |node: u32| (node as usize) < nodes;
        let is_hop = |hop: Hop| {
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
            "a journey's places are finite": [self.waypoint, self.goal, self.end].into_iter().all(is_point) && self.bound.metres().is_finite(),
            "a journey is between nodes": [self.node, self.goal_node, self.shore()].into_iter().all(is_node)
                && (self.stage != Stage::TRAVELLING || is_node(self.behind)),
            "a route is made of nodes": self.next <= self.len
                && usize::from(self.len) <= WINDOW
                && window.hops(self.next..self.len).all(is_hop),
            "one that is at a gate has a way through that":
                !matches!(self.stage, Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING)
                    || ((self.gate() as usize) < ways.gates.len() && self.ahead() > 0),
        }
        Ok(())
    }
}
