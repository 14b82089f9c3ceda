//! What a link costs: by profile, by what has changed, and by who is travelling.
//!
//! The hierarchy has the cost that all travellers of a profile share. What one traveller pays is never less.

use bytemuck::{Pod, Zeroable};
use populace_core::{NONE, Name};

use crate::{Area, Changes, GateState, Network};

/// The most profiles that are in use.
pub const MAX_PROFILES: usize = 32;
/// The most kinds of crossing.
pub const MAX_CROSSINGS: usize = 32;
/// No link costs more, however many areas it lies in. So no route overflows 56 bits.
const DEAREST: f64 = u32::MAX as f64;

/// A way of getting about, such as on foot or by boat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// Its name in content.
    pub name: Name,
    /// Each property that it may use, with what a metre of that costs. `*` stands for all others.
    pub costs: Vec<(String, f32)>,
    /// Metres a second, if that is not the traveller's own.
    pub speed: Option<f32>,
    /// For a vehicle, the radius of its turning circle in metres. It keeps to the network's lanes.
    pub turn_radius: Option<f32>,
    /// For a flier, how it flies.
    pub flight: Option<Flight>,
    /// Whether the host finds the ways of its bodies, and moves them.
    pub host_moves: bool,
}

impl Profile {
    /// What a metre costs on each of `properties`.
    pub(crate) fn rates(&self, properties: &[String]) -> [f32; 64] {
        let listed = |name: &str| {
            self.costs
                .iter()
                .find(|(other, _)| other == name)
                .map(|cost| cost.1)
        };
        std::array::from_fn(|bit| {
            properties
                .get(bit)
                .and_then(|name| listed(name).or(listed("*")))
                .unwrap_or(f32::INFINITY)
        })
    }
}

/// How a profile flies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flight {
    /// Metres a second.
    pub speed: f32,
    /// Metres above the highest thing on its way.
    pub clearance: f32,
    /// Metres a second straight up or down.
    pub climb: f32,
    /// It walks to a goal that is nearer than this many metres, if it can. Without this, it flies if that is quicker than
    /// walking at the speed of its profile.
    pub beyond: Option<f32>,
}

/// How a gate is crossed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Manner {
    /// What the host plays.
    pub action: Name,
    /// What it adds to a route.
    pub cost: u32,
    /// Whether the traveller first walks to the gate's panel.
    pub at_panel: bool,
}

/// A kind of gate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crossing {
    /// Its name in content.
    pub name: String,
    /// A bit for each profile that fits through.
    pub profiles: u32,
    /// Whether only some travellers of those may pass.
    pub restricted: bool,
    /// When calm, and in combat.
    pub manners: [Manner; 2],
    /// For a ferry, the profile in which the way to the far end is travelled.
    pub by: Option<u8>,
}

/// All about one traveller that its route depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Traveller {
    /// What it keeps away from. With a factor of zero, nothing.
    pub avoid: Area,
    /// A bit for each kind of crossing that it may pass.
    pub passes: u32,
    /// Its profile.
    pub profile: u8,
    /// 1 if it is in combat.
    pub combat: u8,
    /// One more than the number of its object type, which says what hazards it shuns; or zero.
    pub kind: u16,
    /// Its size of navmesh.
    pub size: u8,
    /// 1 if it goes up to a hazard that it finds no way round, because a task then stops it.
    pub dares: u8,
    padding: [u8; 2],
}

impl Traveller {
    /// A calm one that may pass these kinds of crossing.
    pub fn new(profile: u8, passes: u32) -> Self {
        Self {
            profile,
            passes,
            ..Self::default()
        }
    }

    /// Whether `routing` can price it.
    pub(crate) fn is_valid(&self, routing: &crate::Routing) -> bool {
        let Area {
            centre,
            radius,
            factor,
        } = self.avoid;
        let has_area = populace_core::validity::is_point(centre)
            && (0.0..=2e5).contains(&radius)
            && factor >= 0.0;
        usize::from(self.profile) < routing.profiles.len() && self.combat <= 1 && has_area
    }
}

/// What one class of link is to one profile.
#[derive(Clone, Copy)]
pub(crate) struct Toll {
    /// Infinite if the profile may not use it.
    pub(crate) factor: f32,
    /// Of the lane that it takes.
    pub(crate) offset: f32,
    pub(crate) width: f32,
    /// The gate's number and its kind's, or `NONE`.
    pub(crate) gate: u32,
    pub(crate) kind: u32,
}

impl Toll {
    /// One for each class of `network`. `kinds` has the kind of each gate.
    pub(crate) fn all(
        network: &Network,
        profile: &Profile,
        number: usize,
        crossings: &[Crossing],
        kinds: &[u32],
    ) -> Vec<Self> {
        let costs = profile.rates(&network.ways().properties);
        let factor = |bits: u64| {
            (0..costs.len())
                .filter(|bit| bits >> bit & 1 == 1)
                .map(|bit| costs[bit])
                .reduce(f32::max)
                .unwrap_or(1.0)
        };
        let toll = |class: &crate::Class| {
            let kind = kinds.get(class.gate as usize).copied().unwrap_or(NONE);
            let fits = crossings
                .get(kind as usize)
                .is_none_or(|crossing| crossing.profiles >> number & 1 == 1);
            let lanes: &[_] = if fits { &class.lanes } else { &[] };
            let best = lanes
                .iter()
                .min_by(|a, b| factor(a.properties).total_cmp(&factor(b.properties)));
            let (factor, offset, width) = best.map_or((f32::INFINITY, 0.0, 0.0), |lane| {
                (factor(lane.properties), lane.offset, lane.width)
            });
            Self {
                factor,
                offset,
                width,
                gate: class.gate,
                kind,
            }
        };
        network.ways().classes.iter().map(toll).collect()
    }
}

/// The costs of links for one profile, as they are now.
#[derive(Clone, Copy)]
pub(crate) struct Prices<'a> {
    pub(crate) network: &'a Network,
    pub(crate) tolls: &'a [Toll],
    pub(crate) crossings: &'a [Crossing],
    pub(crate) changes: &'a Changes,
}

impl Prices<'_> {
    #[inline]
    pub(crate) fn toll(&self, link: usize) -> &Toll {
        &self.tolls[usize::from(self.network.links().class[link])]
    }

    /// What `link`, which leaves `from`, costs for `traveller`; or with none, the least that it costs anyone.
    #[inline]
    pub(crate) fn cost(
        &self,
        from: u32,
        link: usize,
        traveller: Option<&Traveller>,
    ) -> Option<u64> {
        let toll = self.toll(link);
        if toll.factor == f32::INFINITY || self.changes.is_closed(link) {
            return None;
        }
        let extra = match (
            self.changes.gate(toll.gate),
            self.crossings.get(toll.kind as usize),
            traveller,
        ) {
            (GateState::Locked, ..) => return None,
            (GateState::Shut, Some(_), Some(traveller))
                if traveller.passes >> toll.kind & 1 == 0 =>
            {
                return None;
            }
            (GateState::Shut, Some(crossing), Some(traveller)) => {
                crossing.manners[usize::from(traveller.combat)].cost
            }
            (GateState::Shut, Some(crossing), None) => {
                crossing.manners[0].cost.min(crossing.manners[1].cost)
            }
            _ => 0,
        };
        let mut factor = f64::from(toll.factor);
        let avoided = traveller
            .map(|traveller| &traveller.avoid)
            .filter(|area| area.factor > 1.0);
        for area in self
            .changes
            .areas()
            .chain(avoided)
            .filter(|area| area.touches(self.network, from, link))
        {
            if area.factor == f32::INFINITY {
                return None;
            }
            factor *= f64::from(area.factor);
        }
        let length = self.network.length(from, link);
        let cost = if factor == 1.0 {
            length.into()
        } else {
            (f64::from(length) * factor).min(DEAREST).ceil() as u64
        };
        Some(if length == 0 { 0 } else { cost } + u64::from(extra))
    }

    /// Whether the links between two nodes cost the same each way, whatever the states of their gates. That they do now is no
    /// proof: a drop that is locked is closed both ways.
    pub(crate) fn are_even(&self, a: u32, b: u32) -> bool {
        let usable = |from: u32, to: u32| {
            let all = self
                .network
                .links()
                .between(from, to)
                .map(move |link| (self.toll(link), self.network.length(from, link)));
            all.filter(|(toll, _)| toll.factor < f32::INFINITY)
                .map(|(toll, length)| (toll.gate, toll.factor, length))
        };
        [[a, b], [b, a]].into_iter().all(|[from, to]| {
            usable(from, to).all(|link| usable(to, from).any(|twin| twin == link))
        })
    }

    /// The cheapest link from one node to another, with its cost.
    #[inline]
    pub(crate) fn cheapest(
        &self,
        from: u32,
        to: u32,
        traveller: Option<&Traveller>,
    ) -> Option<(u64, usize)> {
        self.network
            .links()
            .between(from, to)
            .filter_map(|link| Some((self.cost(from, link, traveller)?, link)))
            .min()
    }

    /// The kind of crossing that keeps some travellers off `link` now, or `NONE`.
    #[inline]
    pub(crate) fn restriction(&self, link: usize) -> u32 {
        let toll = self.toll(link);
        let restricts = self.changes.gate(toll.gate) == GateState::Shut
            && self.crossings[toll.kind as usize].restricted;
        if restricts { toll.kind } else { NONE }
    }

    /// Whether the shared cost is anything but closed. It is quicker than asking for that.
    #[inline]
    pub(crate) fn is_open(&self, from: u32, link: usize) -> bool {
        let toll = self.toll(link);
        let mut walls = self
            .changes
            .areas()
            .filter(|area| area.factor == f32::INFINITY);
        toll.factor < f32::INFINITY
            && !self.changes.is_closed(link)
            && self.changes.gate(toll.gate) != GateState::Locked
            && !walls.any(|area| area.touches(self.network, from, link))
    }

    /// What `traveller` pays from `from` through `nodes`, if it can go that way now.
    pub(crate) fn route_cost(
        &self,
        from: u32,
        nodes: &[u32],
        traveller: &Traveller,
    ) -> Option<u64> {
        let mut links = std::iter::once(&from).chain(nodes).zip(nodes);
        links.try_fold(0, |sum, (&from, &to)| {
            Some(sum + self.cheapest(from, to, Some(traveller))?.0)
        })
    }

    /// Whether `traveller` pays only the shared cost from `from` through `nodes`.
    pub(crate) fn is_plain(&self, from: u32, nodes: &[u32], traveller: &Traveller) -> bool {
        let cost = |from, to, traveller| self.cheapest(from, to, traveller).map(|(cost, _)| cost);
        std::iter::once(&from)
            .chain(nodes)
            .zip(nodes)
            .all(|(&from, &to)| cost(from, to, Some(traveller)) == cost(from, to, None))
    }
}
