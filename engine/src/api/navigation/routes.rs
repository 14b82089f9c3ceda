//! What the host can ask of the network.

use populace_core::{Fault, FloatMode, Name, ObjectId};
use populace_nav::GateState;
use serde::{Deserialize, Serialize};

use crate::{Error, World};

/// A ball in which travel is costlier. Each link that touches it costs `factor` times as much.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Area {
    /// Its middle.
    pub centre: [f32; 3],
    /// In the host's units.
    pub radius: f32,
    /// At least 1. Infinity closes the links.
    pub factor: f32,
}

impl Area {
    /// The ball round `centre`.
    pub fn new(centre: [f32; 3], radius: f32, factor: f32) -> Self {
        Self {
            centre,
            radius,
            factor,
        }
    }
}

/// Who travels, in a question about routes. The default is one of the default profile who may pass every gate that is
/// not locked.
#[derive(Clone, Copy, Debug, PartialEq, Default)]
#[non_exhaustive]
pub struct Travel {
    /// An object whose profile, faction, items and state count, or null.
    pub object: ObjectId,
    /// Another profile, or the empty name. Some type or ferry must use it.
    pub profile: Name,
    /// What to keep away from.
    pub avoid: Option<Area>,
    /// Whether a route makes do with the nearest place that can be reached.
    pub or_nearest: bool,
    /// The radius by which a size of navmesh is picked. Zero stands for that of the object, or else for the smallest.
    pub radius: f32,
}

/// A route, for a guide line on the map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// Each node on it.
    pub points: Vec<[f32; 3]>,
    /// What it costs, in the host's units of plain going.
    pub cost: f32,
    /// Whether it ends at the nearest place that can be reached, and not at the goal.
    pub fell_short: bool,
}

/// Questions. Each is answered at once and exactly, and allocates; NPCs use a queue instead. One that comes while a
/// repair is pending takes a plain search, which is slow over a long way. A point stands for its nearest node.
impl World {
    fn distance_out(&self, centimetres: u64) -> f32 {
        (centimetres as f64 / 100.0 * self.host.space.units_per_metre) as f32
    }

    /// The number of the node nearest to `point` that has a link for the profile of `travel`.
    pub fn nearest_node(&self, travel: &Travel, point: [f32; 3]) -> Result<u32, Error> {
        let _mode = FloatMode::enter();
        Ok(self.routing().nearest(
            self.traveller(travel)?.profile,
            self.point("the point", point)?,
        ))
    }

    /// Where a node is, if there is one with that number.
    pub fn node_position(&self, node: u32) -> Option<[f32; 3]> {
        let _mode = FloatMode::enter();
        Some(
            self.host
                .space
                .position_out((*self.routing().network().positions().get(node as usize)?).into()),
        )
    }

    /// Whether there is a route. That is a look-up in the usual case.
    pub fn connected(&self, travel: &Travel, from: [f32; 3], to: [f32; 3]) -> Result<bool, Error> {
        let _mode = FloatMode::enter();
        let traveller = self.traveller(travel)?;
        let from = self.nearest_node(travel, from)?;
        let to = self.nearest_node(travel, to)?;
        Ok(self
            .routing()
            .connects(self.host.simd, &traveller, from, to))
    }

    /// The cheapest route, if there is one.
    pub fn route(
        &self,
        travel: &Travel,
        from: [f32; 3],
        to: [f32; 3],
    ) -> Result<Option<Route>, Error> {
        let _mode = FloatMode::enter();
        let traveller = self.traveller(travel)?;
        let routing = self.routing();
        let goal = self.point("to", to)?;
        let from = routing.nearest(traveller.profile, self.point("from", from)?);
        let route = |to, fell_short| {
            let (cost, nodes) = routing.route(self.host.simd, &traveller, from, to)?;
            let points = [from]
                .into_iter()
                .chain(nodes)
                .filter_map(|node| self.node_position(node))
                .collect();
            Some(Route {
                points,
                cost: self.distance_out(cost),
                fell_short,
            })
        };
        let nearest = || {
            route(
                travel
                    .or_nearest
                    .then(|| routing.nearest_reachable(&traveller, from, goal))?,
                true,
            )
        };
        Ok(route(routing.nearest(traveller.profile, goal), false).or_else(nearest))
    }

    /// What it costs to get from one point to each of many, in one search. `None` means that there is no route.
    pub fn travel_costs(
        &self,
        travel: &Travel,
        from: [f32; 3],
        targets: &[[f32; 3]],
    ) -> Result<Vec<Option<f32>>, Error> {
        let _mode = FloatMode::enter();
        let targets = targets
            .iter()
            .map(|&target| self.nearest_node(travel, target))
            .collect::<Result<Vec<_>, _>>()?;
        let costs = self.routing().costs(
            self.host.simd,
            &self.traveller(travel)?,
            self.nearest_node(travel, from)?,
            &targets,
        );
        Ok(costs
            .into_iter()
            .map(|cost| cost.map(|cost| self.distance_out(cost)))
            .collect())
    }

    /// The place among `targets` of the one that costs least to get to, with that cost.
    pub fn nearest_by_travel(
        &self,
        travel: &Travel,
        from: [f32; 3],
        targets: &[[f32; 3]],
    ) -> Result<Option<(usize, f32)>, Error> {
        let _mode = FloatMode::enter();
        let reachable = self
            .travel_costs(travel, from, targets)?
            .into_iter()
            .enumerate()
            .filter_map(|(place, cost)| Some((place, cost?)));
        Ok(reachable.min_by(|a, b| a.1.total_cmp(&b.1)))
    }

    /// The road ahead, for a mount that follows it by itself: points along the middle of its lanes, for about `distance`.
    /// At each fork it takes the way that is straightest and cheapest. It ends at a dead end, or a gate that is not open.
    pub fn road_ahead(
        &self,
        travel: &Travel,
        position: [f32; 3],
        heading: [f32; 3],
        distance: f32,
    ) -> Result<Vec<[f32; 3]>, Error> {
        let _mode = FloatMode::enter();
        let (position, heading) = self
            .host
            .space
            .placement_in(position, heading)
            .map_err(|fault| Error::invalid("the mount", fault))?;
        let metres = Some(f64::from(distance) / self.host.space.units_per_metre)
            .filter(|metres| metres.is_finite());
        let metres = metres.ok_or_else(|| Error::invalid("the distance", Fault::NotFinite))? as f32;
        let points = self
            .routing()
            .road_ahead(&self.traveller(travel)?, position, heading, metres);
        Ok(points
            .into_iter()
            .map(|point| self.host.space.position_out(point.into()))
            .collect())
    }

    /// The key of the gate with the number that a command gives, if there is one.
    pub fn gate_key(&self, gate: u32) -> Option<&str> {
        Some(
            &self
                .routing()
                .network()
                .ways()
                .gates
                .get(gate as usize)?
                .key,
        )
    }

    pub(crate) fn gate(&self, key: &str) -> Result<usize, Error> {
        let ways = self.routing().network().ways();
        let keys = || ways.gates.iter().map(|gate| gate.key.as_str());
        ways.find_gate(key)
            .ok_or_else(|| Error::invalid("the gate", populace_core::unknown("gate", key, keys())))
    }

    /// The state of the gate with this key.
    pub fn gate_state(&self, key: &str) -> Result<GateState, Error> {
        let _mode = FloatMode::enter();
        Ok(self.routing().changes().gate(self.gate(key)? as u32))
    }
}
