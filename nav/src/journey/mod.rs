//! Following a route.

mod leap;
mod short_cut;
mod validate;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Reason, SECOND, Ticket, Time, code};

use crate::{Area, Routing, Traveller};

/// How many nodes of its route a traveller holds. It asks for the next ones before they run out, so a route of any
/// length takes the same small memory, and what is far ahead is never unpacked.
pub const WINDOW: usize = 32;
/// With this few nodes left in its window, a traveller asks for more. One that is ticked seldom then has enough for
/// its next tick, or has used so many that it asks at every tick.
const LOW: usize = WINDOW / 2;

/// The next nodes of a route.
pub type Window = [Hop; WINDOW];

/// A node of a route. Its top byte has the class of the link that leads there, if that is the only link and fits:
/// looking it up at each step would miss the cache three times in a row.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Hop(u32);

impl Hop {
    #[inline]
    pub(crate) fn new(node: u32, class: Option<u16>) -> Self {
        Self(
            node | u32::from(
                class
                    .and_then(|class| u8::try_from(class).ok())
                    .unwrap_or(u8::MAX),
            ) << 24,
        )
    }

    #[inline]
    pub(crate) fn node(self) -> u32 {
        self.0 % crate::MAX_NODES as u32
    }

    #[inline]
    pub(crate) fn class(self) -> Option<u16> {
        let class = (self.0 >> 24) as u16;
        (class < u8::MAX.into()).then_some(class)
    }
}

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
        /// It has failed.
        NO_ROUTE = 4,
        /// A body has come to a gate that it must cross.
        AT_GATE = 5,
        /// It is walking to that gate's panel.
        TO_PANEL = 6,
        /// It is where the crossing begins, and waits for the host to play that.
        CROSSING = 7,
        /// A flier has taken off, and climbs.
        RISING = 8,
        /// It flies level, to above its goal.
        CRUISING = 9,
        /// It comes down.
        LANDING = 10,
        /// The host is taking a body to its goal.
        HOSTED = 11,
    }
}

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
    bound: f32,
    /// When it last got a route, in wrapping tenths of a second, plus one; or zero.
    served_at: u32,
    /// What its routes depend on. On a ferry, the profile is the ferry's.
    pub traveller: Traveller,
    /// How far it has come.
    pub stage: Stage,
    /// The nodes after `node` are `window[next..len]`.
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
    /// 1 if a change may lie on the part of its route that it does not hold.
    doubtful: u8,
    /// 1 if its ferry could not get across, and is going back.
    turned_back: u8,
    /// 1 if it makes its own way to `node`, over the navmesh or through the air, and may be far from any link to it.
    leapt: u8,
    /// Why it failed, as a place in `Reason::ALL`. Zero stands for no route.
    reason: u8,
}

/// What comes of a stretch of travel.
#[derive(Clone, Copy)]
pub struct Leg {
    /// Where it ends.
    pub position: Vec3,
    /// The seconds that were not used, because the traveller arrived or has to wait.
    pub unused: f32,
}

/// A request that comes this soon after an answer is a repeat.
const REPEAT: Time = 2 * SECOND;

fn stamp(now: Time) -> u32 {
    ((now / (SECOND / 10)) as u32).wrapping_add(1)
}

impl Journey {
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
            self.doubtful = 1;
            return false;
        }
        let is_same_way = could_arrive && !self.is_hopeless() && self.goal_node == old_goal_node;
        if is_same_way && self.stage == Stage::APPROACHING && self.leapt == 1 {
            // A body that is making its own way there only turns for the new point.
            self.waypoint = self.end;
            return true;
        }
        let goes_on = is_same_way
            && self.stage == Stage::TRAVELLING
            && (self.ahead() > 0 || (self.leapt, self.complete) == (1, 1));
        if self.leapt == 1 && !goes_on {
            self.node = self.anchor(routing, position);
            self.leapt = 0;
            self.stage = Stage::STILL;
        }
        self.reason = 0;
        if self.stage != Stage::TRAVELLING {
            self.waypoint = routing.network().positions()[self.node as usize];
            self.behind = self.node;
        }
        self.stage = Stage::TRAVELLING;
        if goes_on && self.ahead() > 0 {
            self.complete = 0;
            self.doubtful = 1;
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

    /// Takes `goal`, which lies by `goal_node`, and works out where that has it stop.
    #[inline]
    fn aim_at(&mut self, routing: &Routing, goal: Vec3, goal_node: u32) {
        let footing = routing.footing(self.own_profile, goal, goal_node);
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

    /// Asks for the positions of the nodes that it would pass next.
    #[inline]
    pub fn prefetch(&self, routing: &Routing, window: &Window) {
        if !self.is_moving() {
            return;
        }
        let ahead = window
            .iter()
            .skip(self.next.into())
            .take(self.ahead().min(6))
            .map(|hop| hop.node());
        for node in ahead.chain([self.node]) {
            populace_core::lanes::prefetch(routing.network().positions(), node as usize);
        }
    }

    /// The gate that it stands at, in those stages.
    pub fn gate(&self) -> u32 {
        self.behind
    }

    /// Heads for its node again, from the gate that it stands at or from that gate's panel.
    pub fn leave_gate(&mut self, routing: &Routing) {
        self.stage = Stage::TRAVELLING;
        self.waypoint = routing.network().positions()[self.node as usize];
        self.behind = self.node;
    }

    fn forget_route(&mut self) {
        self.complete = u8::from(self.node == self.wanted().1);
        self.next = 0;
        self.len = 0;
        self.doubtful = 0;
    }

    /// Starts again from `position` in its own profile, for one that was moved off its route or changed its profile, or
    /// whose network is another. An open ticket must be closed first.
    pub fn restart(&mut self, routing: &Routing, position: Vec3) {
        self.landing = 0;
        self.traveller.profile = self.own_profile;
        self.node = routing.nearest(self.own_profile, position);
        self.behind = self.node;
        self.turned_back = 0;
        self.leapt = 0;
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

    /// The node from which it goes on in its own profile: where its ferry lands, or else its own.
    #[inline]
    pub fn shore(&self) -> u32 {
        self.landing.checked_sub(1).unwrap_or(self.node)
    }

    /// Puts it back on a ferry to `shore`, in `profile`, near `position`.
    pub fn embark(&mut self, routing: &Routing, position: Vec3, profile: u8, shore: u32) {
        self.landing = shore + 1;
        self.traveller.profile = profile;
        self.node = routing.nearest(profile, position);
        self.waypoint = routing.network().positions()[self.node as usize];
        self.behind = self.node;
        self.forget_route();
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

    /// Whether it should ask for more of its route now.
    #[inline]
    pub fn wants_route(&self) -> bool {
        self.stage == Stage::TRAVELLING
            && self.complete == 0
            && (self.ahead() <= LOW || self.doubtful == 1)
            && self.ticket.is_null()
    }

    /// Whether a request now would be a repeat: it still has some way to go on, or has only just had an answer.
    pub fn would_repeat(&self, now: Time) -> bool {
        self.ahead() > 0
            || (self.served_at != 0 && stamp(now).wrapping_sub(self.served_at) < stamp(REPEAT))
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

    /// Metres a second, for one whose own speed is `own`.
    #[inline]
    pub fn speed(&self, routing: &Routing, own: f32) -> f32 {
        let profile = routing.profile(self.traveller.profile);
        match (profile.flight, self.stage) {
            (Some(flight), Stage::RISING | Stage::LANDING) => flight.climb,
            (Some(flight), Stage::CRUISING) => flight.speed,
            _ => profile.speed.unwrap_or(own),
        }
    }

    fn side(&self) -> f32 {
        // Short of the very edge.
        f32::from(self.side) * 0.004
    }

    /// The points that it will pass, from its waypoint on, as far as it knows them and up to any gate.
    #[inline]
    pub fn corners<'a>(
        &'a self,
        routing: &'a Routing,
        window: &'a Window,
    ) -> impl Iterator<Item = Vec3> + 'a {
        let nodes = if self.stage == Stage::TRAVELLING {
            &window[self.next.into()..self.len.into()]
        } else {
            &[]
        };
        let goal = (self.stage == Stage::TRAVELLING && self.complete == 1 && self.landing == 0)
            .then_some((self.end, None));
        let steps = self
            .links(nodes)
            .map(|(from, hop)| routing.step(&self.traveller, from, hop, self.side()));
        self.is_moving().then_some(self.waypoint).into_iter().chain(
            steps
                .chain(goal)
                .map_while(|(point, gate)| gate.is_none().then_some(point)),
        )
    }

    /// Each of `hops`, which follow its node, with the node before.
    #[inline]
    fn links<'a>(&self, hops: &'a [Hop]) -> impl Iterator<Item = (u32, Hop)> + use<'a> {
        hops.iter().scan(self.node, |from, &hop| {
            Some((std::mem::replace(from, hop.node()), hop))
        })
    }

    /// The nodes between which it needs a route.
    pub(crate) fn wanted(&self) -> (u32, u32) {
        (
            self.node,
            self.landing.checked_sub(1).unwrap_or(self.goal_node),
        )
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
        let is_on_floor = routing.footing(self.own_profile, self.goal, node).is_some();
        (is_on_floor && node != self.goal_node).then_some(node)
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

    /// Takes the answer to its request: the cost of the route and its nodes after `node`, or that there is none.
    pub(crate) fn answer(
        &mut self,
        routing: &Routing,
        window: &mut Window,
        route: Option<(u64, &[u32])>,
        now: Time,
    ) {
        self.ticket = Ticket::NULL;
        self.served_at = stamp(now);
        self.doubtful = 0;
        match route {
            // It has come to a gate or to the end meanwhile, and asks again afterwards if it must.
            _ if self.stage != Stage::TRAVELLING => {}
            Some(_) if self.is_hopeless() => self.stage = Stage::NO_ROUTE,
            Some((cost, nodes)) => {
                let nodes = &nodes[..nodes.len().min(WINDOW)];
                *window = Window::default();
                for (hop, (&from, &to)) in window
                    .iter_mut()
                    .zip(std::iter::once(&self.node).chain(nodes).zip(nodes))
                {
                    *hop = routing.hop(from, to);
                }
                self.complete = u8::from(*nodes.last().unwrap_or(&self.node) == self.wanted().1);
                self.next = 0;
                self.len = nodes.len() as u8;
                self.bound = cost as f32 * 0.0101
                    / routing.metrics[usize::from(self.traveller.profile)].least_factor;
            }
            None => match routing.other_shore(self.shore(), self.traveller.profile) {
                Some(shore) if self.landing != 0 && self.turned_back == 0 => {
                    self.landing = shore + 1;
                    self.turned_back = 1;
                    self.forget_route();
                }
                _ => {
                    self.stage = Stage::NO_ROUTE;
                    self.turned_back = 0;
                }
            },
        }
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
            && self.waypoint.distance(area.centre) - area.radius <= self.bound + 50.0
            && (through(self.node) + through(self.wanted().1) <= self.bound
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
        let nodes = &window[self.next.into()..self.len.into()];
        let position = |node: &u32| routing.network().positions()[*node as usize];
        match self
            .links(nodes)
            .position(|(from, hop)| area.meets(position(&from), position(&hop.node())))
        {
            Some(valid) => {
                self.len = self.next + valid as u8;
                self.complete = 0;
                self.doubtful = 1;
                if valid == 0 && self.stage != Stage::TRAVELLING {
                    self.leave_gate(routing);
                }
            }
            None => self.doubtful |= 1 - self.complete,
        }
    }

    /// Moves on from a waypoint that was reached. Returns false if there is no other yet, or none at all. One that
    /// `has_body` stops at a gate; any other is through at once.
    #[inline]
    pub fn pass_waypoint(&mut self, routing: &Routing, window: &Window, has_body: bool) -> bool {
        match self.stage {
            Stage::APPROACHING | Stage::LANDING => self.stage = Stage::ARRIVED,
            Stage::RISING | Stage::CRUISING => return self.fly_on(),
            Stage::TO_PANEL => self.stage = Stage::CROSSING,
            _ if self.landing == self.node + 1 => {
                self.landing = 0;
                self.turned_back = 0;
                self.traveller.profile = self.own_profile;
                self.behind = self.node;
                self.forget_route();
                return true;
            }
            _ if self.stops_at_waypoint() => {}
            _ if self.ahead() == 0 => {
                self.stage = Stage::APPROACHING;
                self.waypoint = self.end;
                return true;
            }
            // Its goal comes before its last node.
            _ if self.ahead() == 1
                && (self.complete, self.landing, self.fell_short, self.leapt) == (1, 0, 0, 0)
                && self.passes(routing, window[usize::from(self.next)], self.end) =>
            {
                self.stage = Stage::APPROACHING;
                self.waypoint = self.end;
                self.next = self.len;
                return true;
            }
            _ => match routing.step(
                &self.traveller,
                self.node,
                window[usize::from(self.next)],
                self.side(),
            ) {
                (point, None) => {
                    let far_node = self.far_node(window);
                    self.behind = self.node;
                    self.node = far_node;
                    self.waypoint = point;
                    self.next += 1;
                    return true;
                }
                (_, Some(gate)) => {
                    self.behind = gate;
                    self.stage = Stage::AT_GATE;
                    if !has_body {
                        self.cross(routing, window);
                        return true;
                    }
                }
            },
        }
        false
    }

    /// The next node of its window. At a gate, that is the far end.
    #[inline]
    pub fn far_node(&self, window: &Window) -> u32 {
        window[usize::from(self.next)].node()
    }

    /// Goes on beyond the gate that it stands at, or boards the ferry.
    pub fn cross(&mut self, routing: &Routing, window: &Window) {
        match routing.crossing(self.gate()).by {
            Some(profile) if self.landing == 0 => {
                self.landing = self.far_node(window) + 1;
                self.traveller.profile = profile;
                self.forget_route();
            }
            _ => {
                self.node = self.far_node(window);
                self.next += 1;
            }
        }
        self.leave_gate(routing);
    }

    /// Travels for up to `seconds` from `position`, exactly along its lanes, if its own speed is `pace`.
    #[inline]
    pub fn travel(
        &mut self,
        routing: &Routing,
        window: &Window,
        mut position: Vec3,
        pace: f32,
        mut seconds: f32,
    ) -> Leg {
        while self.is_moving() {
            let offset = self.waypoint - position;
            let speed = self.speed(routing, pace);
            let distance = offset.length();
            let metres = speed * seconds;
            if distance > metres {
                return Leg {
                    position: position + offset * (metres / distance),
                    unused: 0.0,
                };
            }
            position = self.waypoint;
            seconds = if distance > 0.0 {
                (metres - distance) / speed
            } else {
                seconds
            };
            if !self.pass_waypoint(routing, window, false) {
                break;
            }
        }
        Leg {
            position,
            unused: seconds,
        }
    }
}
