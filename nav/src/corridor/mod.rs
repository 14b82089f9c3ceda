//! Where a body is on the navmesh, and the polygons that lead from there to its journey's waypoint.

mod ahead;
mod mend;

pub use ahead::{Ahead, KnownCorners};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::validity::is_point;
use populace_core::{Ticket, code, flat};

use crate::mesh::{Finder, Lost, Navmesh, Passage, PolygonId, Portal, Recut, Spot};
use crate::single_file::Narrows;
use crate::{Routing, SingleFile, Traveller, WALLS};

/// How many polygons a corridor holds. It asks again when a quarter are left.
const LENGTH: usize = 32;
/// A body within this many metres of the navmesh is on it.
const FOOTING: f32 = 1.2;
/// A body that cuts a corner aims at least this many metres wide of it.
const PORTAL_INSET: f32 = 0.05;

/// Within this many metres of its end, a body goes straight there if it can. Keeping wide of the corners of polygons would
/// take it round and round an end that lies on one.
const HOME_STRAIGHT: f32 = 2.0;
/// A target that is this many metres into a locked door stands for the place in front of that.
const BY_DOOR: f32 = 0.5;
/// A way that may end this many metres from its target is for a waypoint that is only passed.
pub const PASSING_REACH: f32 = 8.0;

code! {
    /// What a [`Corridor`] knows of the way.
    pub struct Finding {
        /// Nothing.
        NOTHING = 0,
        /// It has a way.
        WAY = 1,
        /// There is none. Its `end` is as near as one gets.
        BLOCKED = 2,
        /// There is none in the tiles that are resident, or none nearby.
        UNKNOWN = 3,
    }
}

/// One body's place and way on the navmesh.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Corridor {
    /// The open request for a way.
    pub ticket: Ticket,
    /// Where the body stands, if [on the mesh](Self::is_on_mesh).
    pub at: Spot,
    /// The point that it asked for.
    pub target: Vec3,
    /// How many metres from that the way may end.
    pub reach: f32,
    /// Where the way ends.
    pub end: Vec3,
    /// Who walks.
    pub traveller: Traveller,
    /// What it knows. While a request is open, that is of an earlier target.
    pub finding: Finding,
    /// The way is `portals[next..len]`.
    next: u8,
    len: u8,
    /// 1 if that reaches `end`.
    is_whole: u8,
    /// 1 if its way is to end as near to the target as it can, when there is none to the target itself.
    pub or_nearest: u8,
    /// 1 if the body is near the end of its way, and can walk straight there.
    is_in_line: u8,
    /// 1 if its way leads into a hazard, or if it has none because of one.
    pub meets_hazard: u8,
    /// Counts the changes of its way, and of the polygon that the body is in.
    revision: u8,
    /// 1 if the body was pushed off its way where there is little room, so that the way back may be a detour.
    is_detour: u8,
    padding: [u8; 3],
    narrows: Narrows,
    portals: [Portal; LENGTH],
}

impl Default for Corridor {
    fn default() -> Self {
        Self {
            at: Spot {
                polygon: PolygonId::NONE,
                point: Vec3::ZERO,
            },
            ..Self::zeroed()
        }
    }
}

impl Corridor {
    pub(crate) fn is_valid(&self, routing: &Routing) -> bool {
        let is_portal = |portal: &Portal| portal.ends.into_iter().all(is_point);
        [self.at.point, self.target, self.end]
            .into_iter()
            .all(is_point)
            && (0.0..=1e3).contains(&self.reach)
            && self.traveller.is_valid(routing)
            && self
                .portals
                .get(self.next.into()..self.len.into())
                .is_some_and(|way| way.iter().all(is_portal))
    }

    /// Whether the body stands on the navmesh.
    #[inline]
    pub fn is_on_mesh(&self) -> bool {
        self.at.polygon != PolygonId::NONE
    }

    /// Whether it should ask for the way to its target, having lost it, left it or nearly used it up.
    #[inline]
    pub fn runs_short(&self) -> bool {
        self.finding == Finding::NOTHING
            || self.is_detour == 1
            || (self.is_whole == 0 && usize::from(self.len - self.next) < LENGTH / 4)
    }

    /// Forgets its way.
    #[inline]
    pub fn forget(&mut self) {
        self.finding = Finding::NOTHING;
        self.revision = self.revision.wrapping_add(1);
        self.next = 0;
        self.len = 0;
        self.is_in_line = 0;
        self.is_detour = 0;
    }

    /// Forgets all that it knows of a tile that has changed or gone.
    pub fn leave_tile(&mut self, tile: usize) {
        let is_here = self.at.polygon.tile() == tile;
        if is_here
            || self.portals[self.next.into()..self.len.into()]
                .iter()
                .any(|portal| portal.into.tile() == tile)
        {
            self.forget();
        }
        if is_here {
            self.at.polygon = PolygonId::NONE;
        }
    }

    /// Follows the `recuts` of a change of obstacles. It forgets what it knows of the polygons that they have changed.
    #[inline]
    pub fn follow_recuts(&mut self, recuts: &[Recut]) {
        let renumber = |id| recuts.iter().try_fold(id, |id, recut| recut.renumber(id));
        let mut is_lost = false;
        if self.is_on_mesh() {
            self.at.polygon = renumber(self.at.polygon).unwrap_or(PolygonId::NONE);
            is_lost = !self.is_on_mesh();
        }
        for portal in &mut self.portals[self.next.into()..self.len.into()] {
            match renumber(portal.into) {
                Some(id) => portal.into = id,
                None => is_lost = true,
            }
        }
        if is_lost {
            self.forget();
        }
    }

    /// Whether its way reaches its end.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.finding == Finding::WAY && self.is_whole == 1
    }

    /// Where its body may go. A hazard is a wall, unless its way leads into one.
    #[inline]
    pub fn passage<'a>(
        &self,
        routing: &'a Routing,
        gates: &'a (dyn Fn(u32) -> Option<f32> + Sync),
    ) -> Passage<'a> {
        Passage {
            dares: self.meets_hazard == 1 && self.finding == Finding::WAY,
            ..routing.passage(&self.traveller, self.traveller.size, gates)
        }
    }

    /// Follows the body to `position`, and keeps the way leading on from there.
    #[inline]
    pub fn follow(&mut self, mesh: &Navmesh, passage: &Passage<'_>, position: Vec3) {
        self.track(mesh, passage, position);
        // A door may have been shut since the way was found. One who stands in that may still leave it.
        let is_shut = |polygon| mesh.is_in_shut_door(passage, polygon);
        if self.next < self.len
            && is_shut(self.portals[usize::from(self.next)].into)
            && !is_shut(self.at.polygon)
        {
            self.forget();
        }
        let is_near_end = self.finding == Finding::WAY
            && self.is_whole == 1
            && self.next < self.len
            && self.is_on_mesh()
            && self.at.point.distance(self.end) < HOME_STRAIGHT;
        self.is_in_line = u8::from(
            is_near_end && {
                let end = Spot {
                    polygon: self.portals[usize::from(self.len) - 1].into,
                    point: self.end,
                };
                mesh.is_straight(passage, self.at, end)
            },
        );
    }

    #[inline]
    fn track(&mut self, mesh: &Navmesh, passage: &Passage<'_>, position: Vec3) {
        let is_level = |spot: &Spot| (spot.point.y - position.y).abs() < FOOTING;
        if self.is_on_mesh() && flat(self.at.point) == flat(position) && is_level(&self.at) {
            return;
        }
        let daring = &Passage {
            dares: true,
            ..*passage
        };
        let traced = self
            .is_on_mesh()
            .then(|| mesh.trace(daring, self.at, flat(position)))
            .filter(|trace| trace.is_clear);
        let found = traced
            .map(|trace| trace.end)
            .filter(is_level)
            .or_else(|| mesh.nearest(daring, position, FOOTING));
        let before = std::mem::replace(&mut self.at, found.unwrap_or(Self::default().at)).polygon;
        if self.at.polygon != before && self.finding == Finding::WAY {
            self.revision = self.revision.wrapping_add(1);
            if self.strays_over_hazard_edge(mesh, passage, before) {
                self.forget();
            } else {
                self.mend(mesh, passage, before);
            }
        }
    }

    /// Whether the body has strayed into, out of or within a hazard, from the polygon `before`, and its way would now lead it through that.
    fn strays_over_hazard_edge(
        &self,
        mesh: &Navmesh,
        passage: &Passage<'_>,
        before: PolygonId,
    ) -> bool {
        if passage.shuns == 0 || passage.dares {
            return false;
        }
        let is_hazard = |polygon| mesh.is_in_hazard(passage, Spot { polygon, ..self.at });
        let way = || {
            self.portals[self.next.into()..self.len.into()]
                .iter()
                .map(|portal| portal.into)
        };
        match [before, self.at.polygon].map(is_hazard) {
            [false, true] => true,
            [true, false] => {
                let passed = way().position(|id| id == self.at.polygon);
                way().skip(passed.unwrap_or(0)).any(is_hazard)
            }
            [true, true] => way().all(|id| id != self.at.polygon),
            [false, false] => false,
        }
    }

    /// Finds the way to its target.
    pub(crate) fn find(&mut self, routing: &Routing, mesh: &Navmesh, finder: &mut Finder<'_>) {
        self.forget();
        self.ticket = Ticket::NULL;
        self.meets_hazard = 0;
        if !self.is_on_mesh() {
            return;
        }
        let gates = routing.open_gates();
        let mut passage = routing.passage(&self.traveller, self.traveller.size, &gates);
        let ends_in_hazard =
            passage.shuns != 0 && mesh.obstacles().is_hazard_at(self.target, passage.shuns);
        passage.dares = ends_in_hazard && self.traveller.dares == 1 && self.reach < PASSING_REACH;
        self.search(mesh, &passage, finder);
        let is_barred = self.finding != Finding::WAY && (ends_in_hazard || finder.has_met_hazard());
        if is_barred && self.traveller.dares == 1 && !passage.dares {
            passage.dares = true;
            self.search(mesh, &passage, finder);
        }
        self.meets_hazard = u8::from(is_barred || passage.dares);
    }

    fn search(&mut self, mesh: &Navmesh, passage: &Passage<'_>, finder: &mut Finder<'_>) {
        let beside_door = || mesh.nearest_open(passage, self.target, BY_DOOR);
        let mut end = beside_door().or_else(|| mesh.nearest(passage, self.target, self.reach));
        let keeps_out =
            !passage.dares && (self.reach >= PASSING_REACH || !mesh.is_in_hazard(passage, self.at));
        if keeps_out && end.is_some_and(|end| mesh.is_in_hazard(passage, end)) {
            end = mesh.nearest_safe(passage, self.target, self.reach);
        }
        let mut end = end.ok_or(Lost::Blocked(self.target));
        if self.or_nearest == 1 {
            end = match end.and_then(|end| finder.path(passage, self.at, end).map(|_| end)) {
                Err(Lost::Blocked(nearest)) => {
                    Ok(mesh.nearest(passage, nearest, FOOTING).unwrap_or(self.at))
                }
                found => found,
            };
        }
        (self.finding, self.end) =
            match end.and_then(|end| Ok((finder.path(passage, self.at, end)?.portals, end))) {
                Ok((portals, end)) => {
                    let len = portals.len().min(LENGTH);
                    self.portals = Zeroable::zeroed();
                    self.portals[..len].copy_from_slice(&portals[..len]);
                    self.len = len as u8;
                    self.narrows = Narrows::of(mesh, passage, self.at, &portals[..len]);
                    self.is_whole = u8::from(len == portals.len());
                    (Finding::WAY, end.point)
                }
                Err(Lost::Blocked(nearest)) => (Finding::BLOCKED, nearest),
                Err(Lost::Unknown) => (Finding::UNKNOWN, self.target),
            };
    }

    /// The unit vector across the edge by which its way leaves a hazard, if it does so within a few polygons.
    pub fn way_out_of_hazard(&self, mesh: &Navmesh, passage: &Passage<'_>) -> Option<Vec2> {
        const FEW: usize = 3;
        let is_outside = |portal: &&Portal| {
            let polygon = portal.into;
            !mesh.is_in_hazard(passage, Spot { polygon, ..self.at })
        };
        let way = &self.portals[self.next.into()..self.len.into()];
        let [a, b] = way.iter().take(FEW).find(is_outside)?.ends.map(flat);
        (a - b).perp().try_normalize()
    }

    /// The next stretch of its way on which two bodies cannot pass each other.
    #[inline]
    pub fn single_file(&self) -> Option<SingleFile> {
        self.narrows
            .next(&self.portals[..self.len.into()], self.next.into())
    }

    /// `direction`, or else the nearest direction that leads through the next portal. A body that cuts a corner must not pass
    /// that corner on the wall's side.
    #[inline]
    pub fn aim_through_portal(&self, direction: Vec2) -> Vec2 {
        if self.is_in_line == 1 || self.next == self.len {
            return direction;
        }
        let ends = self.portals[usize::from(self.next)].ends;
        let [a, b] = ends.map(|end| flat(end - self.at.point));
        let is_passed = a.perp_dot(b) <= 0.0;
        let leads_through = a.perp_dot(direction) >= 0.0 && direction.perp_dot(b) >= 0.0;
        if is_passed || leads_through {
            return direction;
        }
        let inset = (b - a).clamp_length_max(PORTAL_INSET.min(a.distance(b) / 2.0));
        // One that is in front of the portal aims beyond it. Otherwise it would walk along that, the more so the nearer it is.
        let is_in_front = a.dot(inset) <= 0.0 && b.dot(inset) >= 0.0;
        let beyond = -inset.perp() * f32::from(is_in_front);
        let [a, b] = [a + inset, b - inset].map(|end| (end + beyond).normalize_or(direction));
        if a.dot(direction) > b.dot(direction) {
            a
        } else {
            b
        }
    }

    /// What keeps a body at up to `speed` from reaching a wall within `seconds`, for [`Wish::walls`](crate::Wish::walls).
    #[inline]
    pub fn walls(
        &self,
        mesh: &Navmesh,
        passage: &Passage<'_>,
        speed: f32,
        seconds: f32,
    ) -> ([(Vec2, f32); WALLS], usize) {
        let mut walls = [(Vec2::ZERO, 0.0_f32); WALLS];
        let mut count = 0;
        mesh.walls(passage, self.at, speed * seconds, |near, inward| {
            let offset = flat(self.at.point) - near;
            let distance = flat(self.at.point).distance(near);
            let wall = (
                if distance > 0.02 {
                    offset / distance
                } else {
                    -inward
                },
                -(distance - 0.02).max(0.0) / seconds,
            );
            // Of two that face the same way, or with no room for both, the nearer is kept.
            let alike = walls[..count]
                .iter()
                .position(|other| other.0.dot(wall.0) > 0.99);
            let farthest = || {
                if count != WALLS {
                    return None;
                }
                (0..WALLS).max_by_key(|&place| (-walls[place].1).to_bits())
            };
            match alike.or_else(farthest) {
                Some(place) if walls[place].1 < wall.1 => walls[place] = wall,
                Some(_) => {}
                None => {
                    walls[count] = wall;
                    count += 1;
                }
            }
        });
        (walls, count)
    }
}
