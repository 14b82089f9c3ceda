//! Closing links, working gates and making areas costlier, for good or for a time.

mod saved;

use bytemuck::{NoUninit, Pod, Zeroable};
use glam::Vec3;
use populace_core::{AreaId, State, Time, Visitor, check_position};
use serde::{Deserialize, Serialize};

use crate::components::has_short_detour;
use crate::{GateState, Network, Routing};
pub use saved::SavedChanges;

/// The most areas at once. Each link that is priced is tested against them all.
pub const MAX_AREAS: usize = 256;
/// No link but a gate is longer than this many metres.
const LONGEST_LINK: f32 = 25.0;

/// A ball in which travel is costlier. A link that touches it costs `factor` times as much, all along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Area {
    /// Its middle.
    pub centre: Vec3,
    /// Metres.
    pub radius: f32,
    /// At least 1. Infinity closes the links.
    pub factor: f32,
}

impl Area {
    /// The factor of a place that a body keeps away from because it was stuck or blocked there. No errand's own threat has this
    /// factor by chance.
    pub const DETOUR: f32 = 997.0;

    /// Itself, or nothing if it is such a place.
    #[must_use]
    pub fn without_detour(self) -> Self {
        if self.factor == Self::DETOUR {
            Self::default()
        } else {
            self
        }
    }

    /// Whether it touches the line between two points.
    #[inline]
    pub fn meets(&self, a: Vec3, b: Vec3) -> bool {
        let along =
            ((self.centre - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0);
        (a + (b - a) * along).distance_squared(self.centre) <= self.radius * self.radius
    }

    /// The same for a link, with one answer for both of its directions.
    #[inline]
    pub(crate) fn touches(&self, network: &Network, from: u32, link: usize) -> bool {
        let to = network.links().target(link);
        self.meets(
            network.positions()[from.min(to) as usize],
            network.positions()[from.max(to) as usize],
        )
    }

    /// Whether its numbers can be used.
    pub fn is_valid(&self) -> bool {
        check_position(self.centre.into()).is_ok()
            && (0.0..=50_000.0).contains(&self.radius)
            && self.factor >= 1.0
    }
}

#[derive(Clone, Copy, NoUninit, Serialize, Deserialize)]
#[repr(C)]
struct Placed {
    id: AreaId,
    until: Time,
    area: Area,
    padding: u32,
}

/// The links from one node to another are closed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Closure {
    ends: [u32; 2],
    until: Time,
}

#[derive(Clone, Copy, PartialEq, NoUninit, Serialize, Deserialize)]
#[repr(C)]
struct Latch {
    state: GateState,
    /// What it goes back to at `until`.
    afterwards: GateState,
    until: Time,
}

/// How a network differs from what was built. A time of `Time::MAX` never comes.
pub struct Changes {
    /// In the order of their ends.
    closures: Vec<Closure>,
    /// A bit for each link, from the first closure on.
    closed: Vec<u64>,
    areas: Vec<Placed>,
    gates: Vec<Latch>,
    /// The most open that each gate can be. A ferry is shut, or locked while its water does not join its ends.
    floors: Vec<GateState>,
    /// No change runs out before this.
    next_expiry: Time,
    /// Counts changes. It is also the id of the newest area.
    pub epoch: u64,
    /// A bit for each profile whose components are out of date, and the units spent on the first of them.
    pub(crate) unlabelled: u32,
    pub(crate) labelled_units: u32,
}

impl Changes {
    pub(crate) fn new(network: &Network, ferries: impl Iterator<Item = bool>) -> Self {
        let floors = ferries
            .map(|is_ferry| {
                if is_ferry {
                    GateState::Shut
                } else {
                    GateState::Open
                }
            })
            .collect();
        let gates = network
            .ways()
            .gates
            .iter()
            .map(|gate| Latch::at(gate.state))
            .collect();
        let (closures, closed, areas) = Default::default();
        Self {
            closures,
            closed,
            areas,
            gates,
            floors,
            next_expiry: Time::MAX,
            epoch: 0,
            unlabelled: 0,
            labelled_units: 0,
        }
    }

    /// Whether the host has closed the link with this number.
    #[inline]
    pub fn is_closed(&self, link: usize) -> bool {
        self.closed
            .get(link / 64)
            .is_some_and(|word| word >> (link % 64) & 1 == 1)
    }

    /// The ends of the links that the host has closed.
    #[inline]
    pub(crate) fn closed_links(&self) -> impl Iterator<Item = [u32; 2]> {
        self.closures.iter().map(|closure| closure.ends)
    }

    /// The state of a gate. `NONE` is always open.
    #[inline]
    pub fn gate(&self, gate: u32) -> GateState {
        self.gates
            .get(gate as usize)
            .map_or(GateState::Open, |latch| {
                latch.state.max(self.floors[gate as usize])
            })
    }

    /// The areas with their ids, which ascend.
    pub fn areas_by_id(&self) -> impl Iterator<Item = (AreaId, Area)> {
        self.areas.iter().map(|placed| (placed.id, placed.area))
    }

    /// The areas that are costlier or closed.
    #[inline]
    pub fn areas(&self) -> impl Iterator<Item = &Area> {
        self.areas.iter().map(|placed| &placed.area)
    }
}

impl Latch {
    fn at(state: GateState) -> Self {
        Self {
            state,
            afterwards: state,
            until: Time::MAX,
        }
    }
}

impl State for Changes {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        self.closures.visit(visitor);
        self.areas.visit(visitor);
        self.gates.visit(visitor);
        self.floors.visit(visitor);
        visitor.rows(
            &[
                self.epoch,
                self.unlabelled.into(),
                self.labelled_units.into(),
            ],
            3,
        );
        visitor.rows(&self.closed[..0], self.closed.len());
    }
}

impl Routing {
    /// Reserves what repairs need, so that a frame need not. `lopsided` is for links that will differ by direction.
    fn prepare(&mut self, lopsided: bool) {
        self.labeller.reserve(self.network.links().nodes());
        for metric in &mut self.metrics {
            self.repairer.reserve(metric.fronts(&self.network));
            metric
                .components
                .reserve(self.changes.closures.len() + 2 * self.changes.gates.len() + 1024);
            if lopsided {
                metric.costs.keep_ways_apart();
            }
        }
    }

    /// Notes that the links between two nodes have other costs now. `rewires` says whether some may have been closed or
    /// opened to anyone.
    fn touch(&mut self, a: u32, b: u32, rewires: bool) {
        let links = self.network.links();
        self.changes.epoch += 1;
        for profile in 0..self.metrics.len() {
            let prices = self.prices(profile as u8);
            let metric = &self.metrics[profile];
            if links
                .between(a, b)
                .chain(links.between(b, a))
                .all(|link| prices.toll(link).factor == f32::INFINITY)
            {
                continue;
            }
            let is_as_connected = || {
                self.changes.unlabelled >> profile & 1 == 0
                    && metric.components.label(a) == metric.components.label(b)
                    && has_short_detour(prices, a, b)
                    && has_short_detour(prices, b, a)
            };
            if rewires && !is_as_connected() {
                self.changes.unlabelled |= 1 << profile;
                self.changes.labelled_units = 0;
            }
            let (_, (fronts, _, dirty), _) =
                self.metrics[profile].split(&self.network, &self.crossings, &self.changes);
            dirty.mark_link(fronts, a, b);
        }
    }

    /// Closes the links from one node to another until a time, or opens them with `None`. Returns whether they were open.
    fn close_one_way(&mut self, from: u32, to: u32, until: Option<Time>) -> bool {
        let ends = [from, to];
        let changes = &mut self.changes;
        let links = self.network.links();
        let place = changes
            .closures
            .binary_search_by_key(&ends, |closure| closure.ends);
        match (place, until) {
            (Ok(place), Some(until)) => {
                changes.closures[place].until = changes.closures[place].until.max(until)
            }
            (Err(place), Some(until)) => changes.closures.insert(place, Closure { ends, until }),
            (Ok(place), None) => _ = changes.closures.remove(place),
            (Err(_), None) => return true,
        }
        changes.next_expiry = changes.next_expiry.min(until.unwrap_or(Time::MAX));
        changes.closed.resize(links.to.len().div_ceil(64), 0);
        for link in links.between(from, to) {
            changes.closed[link / 64] = changes.closed[link / 64] & !(1 << (link % 64))
                | u64::from(until.is_some()) << (link % 64);
        }
        place.is_err()
    }

    /// Closes every link from one node to another, and back if `both_ways`, until a time; or opens them with `None`.
    pub fn set_closed(&mut self, from: u32, to: u32, both_ways: bool, until: Option<Time>) {
        self.prepare(!both_ways);
        let ways = [[from, to], [to, from]]
            .into_iter()
            .take(1 + usize::from(both_ways));
        if ways
            .filter(|&[from, to]| self.close_one_way(from, to, until) == until.is_some())
            .count()
            > 0
        {
            self.touch(from, to, true);
        }
    }

    /// Puts a gate in `state`. At `until` it goes back to the last state that it was given for good.
    pub fn set_gate(&mut self, gate: usize, state: GateState, until: Time) {
        self.prepare(false);
        let afterwards = if until == Time::MAX {
            state
        } else {
            self.changes.gates[gate].afterwards
        };
        self.latch(
            gate,
            Latch {
                state,
                afterwards,
                until,
            },
        );
    }

    fn latch(&mut self, gate: usize, latch: Latch) {
        let before = std::mem::replace(&mut self.changes.gates[gate], latch).state;
        self.changes.next_expiry = self.changes.next_expiry.min(latch.until);
        if before != latch.state {
            let [a, b] = self.network.ways().gates[gate].ends;
            let locks = before.max(latch.state) == GateState::Locked;
            self.touch(a, b, locks || self.crossing(gate as u32).restricted);
        }
    }

    /// Locks or frees each ferry of `profile`, whose components are right, by whether they join its ends.
    pub(crate) fn check_ferries(&mut self, profile: u8) {
        for gate in (0..self.changes.gates.len()).rev() {
            if self.crossing(gate as u32).by == Some(profile) {
                let [a, b] = self.network.ways().gates[gate].ends;
                let links = self.network.links();
                let is_cut = |[from, to]: [u32; 2]| {
                    let components = &self.metrics[usize::from(profile)].components;
                    !links.between(from, to).is_empty()
                        && components.reaches(from, to, u32::MAX) == Some(false)
                };
                self.set_floor(
                    gate,
                    if is_cut([a, b]) || is_cut([b, a]) {
                        GateState::Locked
                    } else {
                        GateState::Shut
                    },
                );
            }
        }
    }

    fn set_floor(&mut self, gate: usize, floor: GateState) {
        if std::mem::replace(&mut self.changes.floors[gate], floor) != floor {
            self.prepare(false);
            let [a, b] = self.network.ways().gates[gate].ends;
            self.touch(a, b, true);
        }
    }

    /// The far end of a ferry of `profile` that lands at `shore`.
    pub(crate) fn other_shore(&self, shore: u32, profile: u8) -> Option<u32> {
        let gates = self.network.ways().gates.iter().zip(0..);
        let mut ferries = gates.filter(|&(_, number)| self.crossing(number).by == Some(profile));
        ferries.find_map(|(gate, _)| {
            gate.ends
                .contains(&shore)
                .then_some(gate.ends[0] ^ gate.ends[1] ^ shore)
        })
    }

    /// Whether a route could cost more than the hierarchy counts to, short of being 200 km long.
    pub(crate) fn may_overflow(&self, profile: u8) -> bool {
        let tolls = self.metrics[usize::from(profile)]
            .tolls
            .iter()
            .map(|toll| toll.factor);
        let finite = |factor: &f32| factor.is_finite();
        let areas: f32 = self
            .changes
            .areas()
            .map(|area| area.factor)
            .filter(finite)
            .fold(1.0, f32::max);
        tolls.filter(finite).fold(1.0, f32::max) * areas > 100.0
    }

    /// Makes an area costlier until a time, unless there are [`MAX_AREAS`] already.
    pub fn add_area(&mut self, area: Area, until: Time) -> Option<AreaId> {
        let id = AreaId::from(self.changes.epoch + 1);
        (self.changes.areas.len() < MAX_AREAS)
            .then(|| {
                self.place(Placed {
                    id,
                    until,
                    area,
                    padding: 0,
                })
            })
            .map(|()| id)
    }

    fn place(&mut self, placed: Placed) {
        self.prepare(false);
        self.changes.areas.push(placed);
        self.changes.next_expiry = self.changes.next_expiry.min(placed.until);
        self.touch_area(placed.area);
    }

    /// Undoes [`Self::add_area`]. Returns false if there is no such area.
    pub fn remove_area(&mut self, id: AreaId) -> bool {
        let place = self.changes.areas.iter().position(|placed| placed.id == id);
        place
            .map(|place| self.changes.areas.remove(place))
            .map(|placed| self.touch_area(placed.area))
            .is_some()
    }

    fn touch_area(&mut self, area: Area) {
        let network = std::sync::Arc::clone(&self.network);
        self.changes.epoch += 1;
        let gates = network
            .ways()
            .gates
            .iter()
            .map(|gate| gate.ends[0].min(gate.ends[1]));
        for from in network
            .around(area.centre, area.radius + LONGEST_LINK)
            .chain(gates)
        {
            let upward = network
                .links()
                .leaving(from)
                .filter(|&link| from < network.links().target(link));
            for link in upward.filter(|&link| area.touches(&network, from, link)) {
                self.touch(
                    from,
                    network.links().target(link),
                    area.factor == f32::INFINITY,
                );
            }
        }
    }

    /// A ball that the links between two nodes touch, and few others do.
    pub fn spot(&self, a: u32, b: u32) -> Area {
        let [a, b] = [a, b].map(|node| self.network.positions()[node as usize]);
        Area {
            centre: (a + b) / 2.0,
            radius: 0.01,
            factor: 1.0,
        }
    }

    /// Ends the changes whose time is up. `raised` hears of each place that is costlier for that. It allocates nothing.
    pub fn expire(&mut self, now: Time, mut raised: impl FnMut(Area)) {
        if now < self.changes.next_expiry {
            return;
        }
        for place in (0..self.changes.closures.len()).rev() {
            let Closure { ends, until } = self.changes.closures[place];
            if until <= now {
                self.close_one_way(ends[0], ends[1], None);
                self.touch(ends[0], ends[1], true);
            }
        }
        while let Some(placed) = self.changes.areas.iter().find(|placed| placed.until <= now) {
            self.remove_area(placed.id);
        }
        for gate in 0..self.changes.gates.len() {
            let Latch {
                state,
                afterwards,
                until,
            } = self.changes.gates[gate];
            let [a, b] = self.network.ways().gates[gate].ends;
            if until <= now {
                self.latch(gate, Latch::at(afterwards));
                if afterwards > state {
                    raised(self.spot(a, b));
                }
            }
        }
        let Changes {
            closures,
            areas,
            gates,
            next_expiry,
            ..
        } = &mut self.changes;
        let times = closures
            .iter()
            .map(|c| c.until)
            .chain(areas.iter().map(|a| a.until))
            .chain(gates.iter().map(|g| g.until));
        *next_expiry = times.min().unwrap_or(Time::MAX);
    }
}
