//! Moving along a route: waypoints, gates and ferries.

use glam::Vec3;

use super::{Hop, Journey, Stage, TURNED_BACK, Window};
use crate::Routing;

/// What comes of a stretch of travel.
#[derive(Clone, Copy)]
pub struct Leg {
    /// Where it ends.
    pub position: Vec3,
    /// The seconds that were not used, because the traveller arrived or has to wait.
    pub unused: f32,
}

impl Journey {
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
                self.flags &= !TURNED_BACK;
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
                && self.complete == 1
                && self.landing == 0
                && self.fell_short == 0
                && self.leapt == 0
                && self.passes(routing, window.hop(self.next), self.end) =>
            {
                self.stage = Stage::APPROACHING;
                self.waypoint = self.end;
                self.next = self.len;
                return true;
            }
            _ => match routing.step(
                &self.traveller,
                self.node,
                window.hop(self.next),
                self.side(),
            ) {
                (point, None) => {
                    let far_node = self.far_node(window);
                    let is_corner = window.hop(self.next).is_corner();
                    self.leapt = u8::from(is_corner || (has_body && self.leapt == 1));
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
                        self.leapt = 0;
                        self.cross(routing, window);
                        return true;
                    }
                }
            },
        }
        false
    }

    /// Asks for the positions of the nodes that it would pass next.
    #[inline]
    pub fn prefetch(&self, routing: &Routing, window: &Window) {
        if !self.is_moving() {
            return;
        }
        let ahead = window
            .hops(self.next..self.len)
            .take(6)
            .map(|hop| hop.node());
        for node in ahead.chain([self.node]) {
            populace_core::lanes::prefetch(routing.network().positions(), node as usize);
        }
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

    /// Whether it is on a link whose lane has a width, in which it keeps to a line of its own.
    pub fn is_in_lane(&self, routing: &Routing) -> bool {
        let prices = routing.prices(self.traveller.profile);
        let link = || prices.cheapest(self.behind, self.node, None);
        self.stage == Stage::TRAVELLING
            && self.leapt == 0
            && link().is_some_and(|(_, link)| prices.toll(link).width > 0.0)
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
        let last = if self.stage == Stage::TRAVELLING {
            self.len
        } else {
            self.next
        };
        let goal = (self.stage == Stage::TRAVELLING && self.complete == 1 && self.landing == 0)
            .then_some((self.end, None));
        let steps = self
            .links(window.hops(self.next..last))
            .map(|(from, hop)| routing.step(&self.traveller, from, hop, self.side()));
        self.is_moving().then_some(self.waypoint).into_iter().chain(
            steps
                .chain(goal)
                .map_while(|(point, gate)| gate.is_none().then_some(point)),
        )
    }

    /// Each of `hops`, which follow its node, with the node before.
    #[inline]
    pub(super) fn links<H: Iterator<Item = Hop>>(
        &self,
        hops: H,
    ) -> impl Iterator<Item = (u32, Hop)> + use<H> {
        hops.scan(self.node, |from, hop| {
            Some((std::mem::replace(from, hop.node()), hop))
        })
    }

    /// The next node of its window. At a gate, that is the far end.
    #[inline]
    pub fn far_node(&self, window: &Window) -> u32 {
        window.hop(self.next).node()
    }

    /// The gate that it stands at, in those stages.
    pub fn gate(&self) -> u32 {
        self.behind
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

    /// Heads for its node again, from the gate that it stands at or from that gate's panel.
    pub fn leave_gate(&mut self, routing: &Routing) {
        self.stage = Stage::TRAVELLING;
        self.waypoint = routing.network().positions()[self.node as usize];
        self.behind = self.node;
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
}
