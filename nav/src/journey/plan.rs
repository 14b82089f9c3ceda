//! From a route to the hops that a traveller holds.
//!
//! A body finds its own way over the navmesh. One that has none gets that way here, as corners, so it goes round the same props and
//! hazards, fits the same gaps, and takes as long.

use glam::Vec3;
use populace_core::{NONE, Reason, flat};

use super::request::LOW;
use super::window::MOST_CORNERS;
use super::{Hop, Journey, WINDOW, Window};
use crate::floor::{BESIDE_FLOOR, FURNITURE};
use crate::mesh::{Finder, Lost, Navmesh, Passage, PolygonId, Portal, Spot, drape};
use crate::{GateState, Routing, Start};

/// A way may begin, or pass a node, this many metres from where it should, because an obstacle lies there.
const ASIDE: f32 = 8.0;
/// One that makes do with the nearest place looks for floor this many metres round its goal.
const MAKING_DO: f32 = 32.0;
/// A way that is longer than this many metres is planned again on the way, so a change farther ahead need not be heeded at once.
const FARTHEST_PLAN: f32 = 300.0;
/// Two points within this many metres are the same.
const SAME_POINT: f32 = 0.05;
/// A corner within this many metres of the end is left out.
const AT_END: f32 = 0.25;

/// A route, as a traveller takes it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Plan {
    pub(super) origin: u32,
    pub(crate) cost: u64,
    pub(super) window: Window,
    pub(super) len: usize,
    /// How many of its hops are corners.
    corners: usize,
    pub(super) is_complete: bool,
    /// The traveller asks for more when it has fewer hops left.
    pub(super) refill_below: usize,
    /// Whether it begins with corners, and whether those lead from where the traveller stands.
    pub(crate) has_corners: bool,
    pub(super) starts_here: bool,
    /// Whether no link may follow those corners.
    is_cut_off: bool,
    /// Where it must stop, because it cannot stand at its end.
    pub(super) stop: Option<Vec3>,
}

/// Why a route cannot be taken.
#[derive(Clone, Copy)]
pub(crate) enum Snag {
    /// An obstacle lies on one of its links.
    OnLink,
    /// The navmesh has no way along it. Another route may avoid this place, if there is one.
    OnMesh(Option<Vec3>, Reason),
}

/// What planning one route reads.
pub(crate) struct Planner<'a> {
    pub(crate) routing: &'a Routing,
    pub(crate) mesh: &'a Navmesh,
    pub(crate) journey: &'a Journey,
    pub(crate) start: Option<Start>,
    pub(crate) origin: u32,
    /// Whether the search for the route has reckoned with obstacles.
    pub(crate) is_searched: bool,
}

impl Plan {
    fn push(&mut self, hop: Hop) -> bool {
        let has_room = self.window.put(self.len, self.corners, hop);
        self.len += usize::from(has_room);
        self.corners += usize::from(has_room && hop.is_corner());
        has_room
    }
}

impl Planner<'_> {
    /// Plans the route that has this `cost` and these `nodes` after the origin. `finder` is called only if a search is needed.
    pub(crate) fn plan<'f, 'm: 'f>(
        &self,
        cost: u64,
        nodes: &[u32],
        finder: impl FnOnce() -> &'f mut Finder<'m>,
    ) -> Result<Plan, Snag> {
        let nodes = &nodes[..nodes.len().min(WINDOW)];
        let mut links = [Hop::default(); WINDOW];
        let froms = std::iter::once(&self.origin).chain(nodes);
        for (hop, (&from, &to)) in links.iter_mut().zip(froms.zip(nodes)) {
            *hop = self.routing.hop(from, to);
        }
        let links = &links[..nodes.len()];
        let mut plan = Plan {
            origin: self.origin,
            cost,
            is_complete: *nodes.last().unwrap_or(&self.origin) == self.journey.wanted().1,
            refill_below: LOW + 1,
            ..Plan::default()
        };
        let has_body = self.start.is_some_and(|start| start.has_body);
        let needs_corners =
            !has_body && self.journey.walks_mesh(self.routing) && !self.journey.is_hopeless();
        let mut done = 0;
        if needs_corners && self.routing.network().is_mesh_node(self.origin) {
            let count = (0..links.len())
                .take_while(|&nth| self.is_on_mesh(links, nth))
                .count();
            if let Some(way) = self.with_corners(&plan, links, count, finder())? {
                plan = way;
                done = count;
            }
        }
        if !plan.is_cut_off {
            self.add_links(&mut plan, links, done, needs_corners)?;
        }
        Ok(plan)
    }

    fn node_before(&self, links: &[Hop], nth: usize) -> u32 {
        nth.checked_sub(1)
            .map_or(self.origin, |last| links[last].node())
    }

    fn position(&self, node: u32) -> Vec3 {
        self.routing.network().positions()[node as usize]
    }

    /// Whether the `nth` of `links` can be walked on the navmesh.
    fn is_on_mesh(&self, links: &[Hop], nth: usize) -> bool {
        let network = self.routing.network();
        let from = self.node_before(links, nth);
        let is_open_door = |gate: u32| {
            self.routing.changes().gate(gate) == GateState::Open
                && network.ways().gates[gate as usize].doorway.is_some()
        };
        network.is_mesh_node(from)
            && network.is_mesh_node(links[nth].node())
            && self
                .routing
                .gate_on(&self.journey.traveller, from, links[nth])
                .is_none_or(is_open_door)
    }

    /// Adds `links` from the `first` on. One that `needs_corners` holds them only up to where it is back on the navmesh.
    fn add_links(
        &self,
        plan: &mut Plan,
        links: &[Hop],
        first: usize,
        needs_corners: bool,
    ) -> Result<(), Snag> {
        let corners = plan.len;
        let traveller = &self.journey.traveller;
        for (nth, &hop) in links.iter().enumerate().skip(first) {
            let from = self.node_before(links, nth);
            if !self.is_searched
                && self
                    .routing
                    .obstruction(self.mesh.obstacles(), traveller, from, hop.node())
                    > 1.0
            {
                return Err(Snag::OnLink);
            }
            let has_room = plan.push(hop);
            let is_back_on_mesh = needs_corners
                && self.routing.network().is_mesh_node(hop.node())
                && !self.is_on_mesh(links, nth);
            if !has_room || is_back_on_mesh {
                plan.is_complete = false;
                plan.refill_below = 0;
                return Ok(());
            }
        }
        if plan.has_corners {
            plan.refill_below = (plan.len - corners) / 2;
        }
        Ok(())
    }

    /// `plan`, with the corners of the way along the first `count` of `links`. `None` if the traveller must keep to those links.
    fn with_corners(
        &self,
        plan: &Plan,
        links: &[Hop],
        count: usize,
        finder: &mut Finder<'_>,
    ) -> Result<Option<Plan>, Snag> {
        let traveller = &self.journey.traveller;
        let gates = self.routing.open_gates();
        let passage = &self.routing.passage(traveller, traveller.size, &gates);
        let Some(start) = self.mesh.nearest_open(passage, self.first_point(), ASIDE) else {
            return Ok(None);
        };
        let is_to_end = count == links.len() && plan.is_complete;
        let target = self.target(passage, start, links, count, is_to_end)?;
        let lost = match finder.path(passage, start, target.spot) {
            Ok(path) => return Ok(self.with_way(plan, start, path.portals, &target)),
            Err(lost) => lost,
        };
        if traveller.size == 0 && !finder.has_met_obstacle() && !finder.has_met_hazard() {
            // The level's author has linked what the navmesh does not.
            return Ok(None);
        }
        if let Lost::Blocked(nearest) = lost
            && self.journey.or_nearest == 1
            && !self.journey.can_shun()
            && let Some(spot) = self.mesh.nearest_safe(passage, nearest, BESIDE_FLOOR)
            && let Ok(path) = finder.path(passage, start, spot)
        {
            let target = Target {
                spot,
                aim: Aim::Stop,
            };
            return Ok(self.with_way(plan, start, path.portals, &target));
        }
        let reason = if finder.has_met_hazard() {
            Reason::Hazard
        } else {
            Reason::Blocked
        };
        Err(Snag::OnMesh(
            self.first_barred(passage, start, &links[..count], finder),
            reason,
        ))
    }

    /// The middle of the first of `links` that leads where the last search of `finder` has not come.
    fn first_barred(
        &self,
        passage: &Passage<'_>,
        start: Spot,
        links: &[Hop],
        finder: &Finder<'_>,
    ) -> Option<Vec3> {
        let is_beyond = |hop: &Hop| {
            let spot = self
                .mesh
                .nearest_safe(passage, self.position(hop.node()), BESIDE_FLOOR);
            spot.is_some_and(|spot| !finder.has_reached(start, spot))
        };
        let nth = links
            .iter()
            .position(is_beyond)
            .or(links.len().checked_sub(1))?;
        Some(
            self.position(self.node_before(links, nth))
                .midpoint(self.position(links[nth].node())),
        )
    }

    /// Where the way along the first `count` of `links` leads.
    fn target(
        &self,
        passage: &Passage<'_>,
        start: Spot,
        links: &[Hop],
        count: usize,
        is_to_end: bool,
    ) -> Result<Target, Snag> {
        let mesh = self.mesh;
        let end = self.journey.end;
        if is_to_end && let Some(floor) = mesh.nearest_uncut(passage, end, FURNITURE) {
            return self.end_target(passage, start, floor);
        }
        let last = self.node_before(links, count);
        if is_to_end || count < links.len() {
            // It leaves the navmesh from that very node.
            let point = self.position(last);
            let radius = mesh.atlas().radii().get(usize::from(passage.size));
            let spot = mesh.nearest_safe(passage, point, BESIDE_FLOOR + radius.unwrap_or(&0.0));
            let spot = spot.ok_or(Snag::OnMesh(Some(point), self.reason_at(passage, point)))?;
            return Ok(Target {
                spot,
                aim: Aim::Node(last),
            });
        }
        // On open ground, the route's last node may lie far from the straight line.
        if let Some(floor) = mesh.nearest_uncut(passage, end, SAME_POINT)
            && !self.routing.has_own_costs(&self.journey.traveller)
            && mesh.is_straight(passage, start, floor)
            && let Ok(target) = self.end_target(passage, start, floor)
        {
            return Ok(target);
        }
        let near = |hop: &Hop| mesh.nearest_safe(passage, self.position(hop.node()), ASIDE);
        let spot = links[count / 2..].iter().rev().find_map(near);
        let point = self.position(last);
        let spot = spot.ok_or(Snag::OnMesh(Some(point), self.reason_at(passage, point)))?;
        Ok(Target {
            spot,
            aim: Aim::Onward,
        })
    }

    /// Where the traveller can stand by the end of its journey, which lies by `floor`.
    fn end_target(&self, passage: &Passage<'_>, start: Spot, floor: Spot) -> Result<Target, Snag> {
        let mesh = self.mesh;
        let radius = mesh
            .atlas()
            .radii()
            .get(usize::from(passage.size))
            .copied()
            .unwrap_or(0.0);
        let makes_do = self.journey.or_nearest == 1;
        let reach = if makes_do {
            MAKING_DO
        } else {
            BESIDE_FLOOR + radius
        };
        let stays_in_hazard = mesh.is_in_hazard(passage, start)
            && mesh.obstacles().is_hazard_at(floor.point, passage.shuns);
        let spot = if stays_in_hazard {
            mesh.nearest_open(passage, floor.point, reach)
        } else {
            mesh.nearest_safe(passage, floor.point, reach)
        };
        let spot = spot.ok_or(Snag::OnMesh(None, self.reason_at(passage, floor.point)))?;
        let is_displaced = flat(spot.point - floor.point).length() > SAME_POINT;
        Ok(Target {
            spot,
            aim: if is_displaced { Aim::Stop } else { Aim::End },
        })
    }

    /// Why the traveller cannot stand at `point`.
    fn reason_at(&self, passage: &Passage<'_>, point: Vec3) -> Reason {
        let is_hazard = self.mesh.obstacles().is_hazard_at(point, passage.shuns);
        if is_hazard {
            Reason::Hazard
        } else {
            Reason::Blocked
        }
    }

    /// `plan`, with the corners of the way from `start` through `portals`. `None` if the traveller cannot take that way.
    fn with_way(
        &self,
        plan: &Plan,
        start: Spot,
        portals: &[Portal],
        target: &Target,
    ) -> Option<Plan> {
        let polygons =
            || std::iter::once(start.polygon).chain(portals.iter().map(|portal| portal.into));
        let mut closed = self.routing.changes().closed_links();
        if closed.any(|ends| self.leads_along(ends, polygons())) {
            return None;
        }
        let mut spots = [start; MOST_CORNERS];
        // One that stands in furniture or in a prop first steps onto the floor.
        let mut count = usize::from(flat(start.point - self.first_point()).length() > SAME_POINT);
        drape(self.mesh, start, portals, target.spot.point, |spot| {
            if count < MOST_CORNERS {
                spots[count] = spot;
                count += 1;
            }
        });
        let spots = &spots[..count];
        let stretches = std::iter::once(&start).chain(spots).zip(spots);
        let length: f32 = stretches.map(|(a, b)| a.point.distance(b.point)).sum();
        let plans_again = count >= MOST_CORNERS || length > FARTHEST_PLAN;
        let aim = if plans_again { Aim::Onward } else { target.aim };

        let mut way = *plan;
        way.has_corners = true;
        way.starts_here = self.here().is_some();
        let refill_at = (aim == Aim::Onward).then_some((length / 2.0).min(FARTHEST_PLAN));
        self.push_corners(&mut way, start.point, spots, refill_at)?;
        let network = self.routing.network();
        match aim {
            Aim::Onward => way.is_complete = false,
            Aim::Node(node) => _ = way.push(Hop::corner(network, node, self.position(node))?),
            Aim::End | Aim::Stop => {
                way.is_complete = true;
                way.stop = (aim == Aim::Stop).then_some(target.spot.point);
                // It goes to its very end in any case.
                let end = way.stop.unwrap_or(self.journey.end);
                way.len -= usize::from(
                    spots
                        .last()
                        .is_some_and(|last| last.point.distance(end) < AT_END),
                );
            }
        }
        way.is_cut_off = !matches!(aim, Aim::Node(_));
        Some(way)
    }

    /// Adds `spots`, which lead on `from` a point. The traveller is to ask for more when it has come `refill_at` metres.
    fn push_corners(
        &self,
        plan: &mut Plan,
        mut from: Vec3,
        spots: &[Spot],
        refill_at: Option<f32>,
    ) -> Option<()> {
        let corner =
            |spot, point| Hop::corner(self.routing.network(), self.node_at(spot, point), point);
        let mut until_refill = refill_at.unwrap_or(f32::INFINITY);
        let mut before_refill = 0;
        for &spot in spots {
            let metres = from.distance(spot.point);
            if (0.0..metres).contains(&until_refill) {
                plan.push(corner(None, from.lerp(spot.point, until_refill / metres))?);
                before_refill = plan.len;
            }
            until_refill -= metres;
            from = spot.point;
            plan.push(corner(Some(spot), spot.point)?);
        }
        plan.refill_below = plan.len - before_refill;
        Some(())
    }

    /// Where the traveller stands, if its way starts there.
    fn here(&self) -> Option<Vec3> {
        let start = self.start?;
        self.journey.starts_here().then_some(start.position)
    }

    fn first_point(&self) -> Vec3 {
        self.here().unwrap_or(self.position(self.origin))
    }

    /// The node by which `point` lies. Its `spot` saves a search.
    fn node_at(&self, spot: Option<Spot>, point: Vec3) -> u32 {
        let own = spot
            .and_then(|spot| self.mesh.get(spot.polygon))
            .map(|(_, polygon)| polygon.node);
        own.filter(|&node| node != NONE)
            .unwrap_or_else(|| self.routing.nearest(self.journey.traveller.profile, point))
    }

    /// Whether a way through these `polygons` comes by both `ends` of a link, in their order.
    fn leads_along(&self, ends: [u32; 2], polygons: impl Iterator<Item = PolygonId>) -> bool {
        let network = self.routing.network();
        if !ends.into_iter().all(|end| network.is_mesh_node(end)) {
            return false;
        }
        let mut polygons = polygons.peekable();
        ends.into_iter().all(|end| {
            let point = self.position(end);
            while polygons
                .next_if(|&id| !self.mesh.is_over(id, point))
                .is_some()
            {}
            polygons.peek().is_some()
        })
    }
}

/// Where a way over the navmesh leads.
struct Target {
    spot: Spot,
    aim: Aim,
}

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// To the end of the journey.
    End,
    /// To where the journey must stop, short of its end.
    Stop,
    /// To the node at which the route leaves the navmesh.
    Node(u32),
    /// Some way along the route. The traveller plans again before it is there.
    Onward,
}
