//! One world's view of the network: a priced hierarchy and components for each profile, kept right as things change.

use std::sync::Arc;

use bumpalo::Bump;
use glam::Vec3;
use populace_core::draw::Pen;
use populace_core::lanes::{Simd, prefetch};
use populace_core::{Jobs, NONE, memory};

use crate::components::{Components, Labeller};
use crate::hierarchy::{Costs, Dirty, Fronts, Patient, Repairer};
use crate::mesh::{Obstacles, Passage};
use crate::price::{Prices, Toll};
use crate::{Changes, Crossing, GateState, Hop, Network, Profile, Search, Traveller, Ways, draw};

/// Steps of labelling in one unit of repair. That takes about as long as a middling row.
const LABEL_STEPS: usize = 1024;

/// One profile.
pub(crate) struct Metric {
    pub(crate) tolls: Vec<Toll>,
    /// What a metre costs on each property.
    rates: [f32; 64],
    /// The least that a centimetre costs.
    pub(crate) least_factor: f32,
    /// A profile that uses less than half of the links has smaller fronts of its own.
    own_fronts: Option<Fronts>,
    pub(crate) costs: Costs,
    pub(crate) dirty: Dirty,
    pub(crate) components: Components,
}

impl Metric {
    pub(crate) fn fronts<'a>(&'a self, network: &'a Network) -> &'a Fronts {
        self.own_fronts.as_ref().unwrap_or(&network.fronts)
    }

    /// Its prices, and its hierarchy for repairing.
    pub(crate) fn split<'a>(
        &'a mut self,
        network: &'a Network,
        crossings: &'a [Crossing],
        changes: &'a Changes,
    ) -> (Prices<'a>, Patient<'a>, &'a mut Components) {
        let fronts = self.own_fronts.as_ref().unwrap_or(&network.fronts);
        (
            Prices {
                network,
                tolls: &self.tolls,
                crossings,
                changes,
            },
            (fronts, &mut self.costs, &mut self.dirty),
            &mut self.components,
        )
    }
}

/// A network with its present costs.
pub struct Routing {
    pub(crate) network: Arc<Network>,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) crossings: Vec<Crossing>,
    /// The kind of each gate.
    kinds: Vec<u32>,
    /// A bit for each kind that any gate has.
    kinds_in_use: u32,
    /// Whether any link has a width or a gate.
    has_details: bool,
    pub(crate) metrics: Vec<Metric>,
    pub(crate) changes: Changes,
    /// For each object type, a bit for each kind of hazard that it shuns. The engine keeps this up to date.
    pub shuns: Vec<u16>,
    /// Scratch memory, which is empty until the first change.
    pub(crate) repairer: Repairer,
    pub(crate) labeller: Labeller,
}

impl Routing {
    /// Prices `network` for each profile. An error is the number of a gate whose kind is not among `crossings`.
    pub fn new(
        network: Arc<Network>,
        profiles: &[Profile],
        crossings: &[Crossing],
        jobs: &mut Jobs,
    ) -> Result<Self, usize> {
        let links = network.links();
        let ways = network.ways();
        let kind_of = |(number, gate): (usize, &crate::Gate)| {
            crossings
                .iter()
                .position(|kind| kind.name == gate.kind)
                .ok_or(number)
        };
        let kinds: Vec<u32> = ways
            .gates
            .iter()
            .enumerate()
            .map(|gate| kind_of(gate).map(|kind| kind as u32))
            .collect::<Result<_, _>>()?;
        let changes = Changes::new(
            &network,
            kinds
                .iter()
                .map(|&kind| crossings[kind as usize].by.is_some()),
        );
        let mut metrics = profiles.iter().map(|_| None).collect::<Vec<_>>();
        jobs.for_each(
            c"price",
            metrics.iter_mut().enumerate(),
            |(number, metric), _| {
                let tolls = Toll::all(&network, &profiles[number], number, crossings, &kinds);
                let prices = Prices {
                    network: &network,
                    tolls: &tolls,
                    crossings,
                    changes: &changes,
                };
                let may_use = |link| prices.toll(link).factor < f32::INFINITY;
                let is_sparse =
                    (0..links.to.len()).filter(|&link| may_use(link)).count() < links.to.len() / 2;
                let own_fronts = is_sparse.then(|| network.fronts.of_part(links, may_use));
                let fronts = own_fronts.as_ref().unwrap_or(&network.fronts);
                let mut labeller = Labeller::default();
                labeller.reserve(links.nodes());
                let mut costs =
                    Costs::new(fronts, links, |from, link| prices.cost(from, link, None));
                let dirty = Dirty::new(fronts);
                if !ways
                    .gates
                    .iter()
                    .all(|gate| prices.are_even(gate.ends[0], gate.ends[1]))
                {
                    costs.keep_ways_apart();
                }
                let components = Components::new(prices, &mut labeller);
                let least_factor = tolls.iter().map(|toll| toll.factor).fold(1.0, f32::min);
                *metric = Some(Metric {
                    tolls,
                    rates: profiles[number].rates(&ways.properties),
                    least_factor,
                    own_fronts,
                    costs,
                    dirty,
                    components,
                });
            },
        );
        let has_width = ways
            .classes
            .iter()
            .flat_map(|class| &class.lanes)
            .any(|lane| lane.width != 0.0 || lane.offset != 0.0);
        let mut routing = Self {
            profiles: profiles.to_vec(),
            crossings: crossings.to_vec(),
            kinds_in_use: kinds.iter().fold(0, |all, kind| all | 1 << kind),
            has_details: has_width || !kinds.is_empty(),
            kinds,
            metrics: metrics.into_iter().flatten().collect(),
            changes,
            shuns: Vec::new(),
            repairer: Repairer::default(),
            labeller: Labeller::default(),
            network,
        };
        (0..profiles.len()).for_each(|profile| routing.check_ferries(profile as u8));
        routing.repair(Simd::PORTABLE, usize::MAX);
        Ok(routing)
    }

    /// The network.
    #[inline]
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The profile with this number.
    #[inline]
    pub fn profile(&self, number: u8) -> &Profile {
        &self.profiles[usize::from(number)]
    }

    /// The kind of a gate.
    pub fn crossing(&self, gate: u32) -> &Crossing {
        &self.crossings[self.kinds[gate as usize] as usize]
    }

    /// What has changed.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    #[inline]
    pub(crate) fn prices(&self, profile: u8) -> Prices<'_> {
        let tolls = &self.metrics[usize::from(profile)].tolls;
        Prices {
            network: &self.network,
            tolls,
            crossings: &self.crossings,
            changes: &self.changes,
        }
    }

    /// Where `traveller` may go on the navmesh of this `size`, without leaving it.
    #[inline]
    pub fn passage<'a>(
        &'a self,
        traveller: &Traveller,
        size: u8,
        gate: &'a (dyn Fn(u32) -> Option<f32> + Sync),
    ) -> Passage<'a> {
        Passage {
            size,
            costs: &self.metrics[usize::from(traveller.profile)].rates,
            gate,
            jumps: false,
            avoid: traveller.avoid,
            shuns: self.shuns_of(traveller),
            dares: false,
        }
    }

    /// A bit for each kind of hazard that `traveller` shuns.
    #[inline]
    pub fn shuns_of(&self, traveller: &Traveller) -> u16 {
        let kind = usize::from(traveller.kind).wrapping_sub(1);
        self.shuns.get(kind).copied().unwrap_or(0)
    }

    /// How many times costlier props and hazards make the link between two nodes for `traveller`. On the navmesh, a walker goes round
    /// those instead.
    #[inline]
    pub(crate) fn obstruction(
        &self,
        obstacles: &Obstacles,
        traveller: &Traveller,
        from: u32,
        to: u32,
    ) -> f32 {
        let is_walked = || {
            self.profile(traveller.profile).turn_radius.is_none()
                && self.network.is_mesh_node(from)
                && self.network.is_mesh_node(to)
        };
        if obstacles.is_empty() || is_walked() {
            return 1.0;
        }
        let [from, to] = [from, to].map(|node| self.network.positions()[node as usize]);
        obstacles.factor_along(from, to, self.shuns_of(traveller), traveller.dares == 1)
    }

    /// Notes that an obstacle has changed, so that a search which is under way begins again.
    pub fn note_obstacle(&mut self) {
        self.changes.epoch += 1;
    }

    /// For a [`Passage`] that leaves every gate that needs crossing to the network.
    #[inline]
    pub fn open_gates(&self) -> impl Fn(u32) -> Option<f32> + Sync + '_ {
        |gate| (self.changes.gate(gate) == GateState::Open).then_some(0.0)
    }

    /// For a [`Passage`] that crosses each gate that `traveller` may, but for ferries.
    pub fn gate_tolls(&self, traveller: Traveller) -> impl Fn(u32) -> Option<f32> + Sync + '_ {
        move |gate| {
            let kind = self.kinds[gate as usize];
            let crossing = self.crossing(gate);
            match self.changes.gate(gate) {
                _ if crossing.profiles >> traveller.profile & 1 == 0 || crossing.by.is_some() => {
                    None
                }
                GateState::Open => Some(0.0),
                GateState::Shut if traveller.passes >> kind & 1 == 1 => {
                    Some(crossing.manners[usize::from(traveller.combat)].cost as f32 / 100.0)
                }
                _ => None,
            }
        }
    }

    /// The gate, open or not, on the link that `traveller` takes from `from` on `hop`.
    #[inline]
    pub(crate) fn gate_on(&self, traveller: &Traveller, from: u32, hop: Hop) -> Option<u32> {
        let gate = self.toll(traveller, from, hop).gate;
        (gate != NONE).then_some(gate)
    }

    #[inline]
    fn toll(&self, traveller: &Traveller, from: u32, hop: Hop) -> &Toll {
        let prices = self.prices(traveller.profile);
        let look_up = || {
            prices
                .cheapest(from, hop.node(), Some(traveller))
                .map_or(Ways::ANY, |(_, link)| self.network.links().class[link])
        };
        &prices.tolls[usize::from(hop.class().unwrap_or_else(look_up))]
    }

    /// What the cheapest link from one node to another costs `traveller`, if it may use one.
    pub fn link_cost(&self, traveller: &Traveller, from: u32, to: u32) -> Option<u64> {
        self.prices(traveller.profile)
            .cheapest(from, to, Some(traveller))
            .map(|(cost, _)| cost)
    }

    /// Whether the whole route that a hierarchy gives at this `cost` suits `traveller`: it can go that way now, and pays no more.
    ///
    /// A hierarchy that awaits a repair has each link at its old cost or its new one. So a route that passes this test is the cheapest, but
    /// for links that have just opened or got cheaper.
    pub fn suits(&self, traveller: &Traveller, from: u32, cost: u32, nodes: &[u32]) -> bool {
        let prices = self.prices(traveller.profile);
        if self.is_priced() {
            prices.is_plain(from, nodes, traveller)
        } else {
            prices
                .route_cost(from, nodes, traveller)
                .is_some_and(|live| live <= cost.into())
        }
    }

    /// Whether `link` is one of those of `profile`, closed or not.
    #[inline]
    pub(crate) fn may_use(&self, profile: u8, link: usize) -> bool {
        let toll = *self.prices(profile).toll(link);
        // Every profile may use a seam, and most a gate, so for a profile that has few links those say nothing.
        let is_plain = self.network.links().class[link] != Ways::ANY && toll.gate == NONE;
        toll.factor < f32::INFINITY
            && (self.metrics[usize::from(profile)].own_fronts.is_none() || is_plain)
    }

    /// Whether any of those leads to or from `node`.
    #[inline]
    pub(crate) fn has_link(&self, profile: u8, node: u32) -> bool {
        let metric = &self.metrics[usize::from(profile)];
        let links = self.network.links();
        let may_use = |link| self.may_use(profile, link);
        match metric.fronts(&self.network).rank(node) {
            Some(_) => links
                .leaving(node)
                .any(|link| may_use(link) || links.between(links.target(link), node).any(may_use)),
            // A node with no links at all is an island for everyone.
            None => metric.own_fronts.is_none(),
        }
    }

    /// The node nearest to `point` that has a link for `profile`, closed or not; or any, if there is none such.
    pub fn nearest(&self, profile: u8, point: Vec3) -> u32 {
        let metric = &self.metrics[usize::from(profile)];
        let is_empty = metric
            .own_fronts
            .as_ref()
            .is_some_and(|fronts| fronts.is_empty());
        let nearest = (!is_empty)
            .then(|| {
                self.network
                    .node_by(point, |node| self.has_link(profile, node))
            })
            .flatten()
            .or_else(|| self.network.nearest(point));
        nearest.expect("the network has nodes")
    }

    /// Whether `traveller` can walk over the navmesh from one node to another by two links at most, and through no gate.
    pub(crate) fn is_short_walk(&self, traveller: &Traveller, from: u32, to: u32) -> bool {
        let links = self.network.links();
        let is_plain = |from: u32, to: u32| {
            self.network.is_mesh_node(to)
                && self.link_cost(traveller, from, to).is_some()
                && self.gate_on(traveller, from, self.hop(from, to)).is_none()
        };
        let leads_on = |via: u32| (via == to || is_plain(via, to)) && is_plain(from, via);
        self.network.is_mesh_node(from)
            && links.leaving(from).any(|link| leads_on(links.target(link)))
    }

    /// The hop from one node to the next.
    #[inline]
    pub(crate) fn hop(&self, from: u32, to: u32) -> Hop {
        let links = if self.has_details {
            self.network.links().between(from, to)
        } else {
            return Hop::new(to, Some(Ways::ANY));
        };
        Hop::new(
            to,
            (links.len() == 1).then(|| self.network.links().class[links.start]),
        )
    }

    /// The point that `traveller` heads for from `from` on `hop`, at `side` of its lane, from -0.5 to 0.5. With the gate
    /// on that hop, if one must be crossed.
    #[inline]
    pub(crate) fn step(
        &self,
        traveller: &Traveller,
        from: u32,
        hop: Hop,
        side: f32,
    ) -> (Vec3, Option<u32>) {
        if hop.is_corner() {
            return (hop.point(&self.network), None);
        }
        let positions = self.network.positions();
        let toll = self.toll(traveller, from, hop);
        let to = hop.node();
        let along =
            populace_core::flat_direction(positions[to as usize] - positions[from as usize])
                .unwrap_or_default();
        let point = positions[to as usize]
            + Vec3::new(-along.z, 0.0, along.x) * (toll.offset + toll.width * side);
        (
            point,
            (toll.gate != NONE && self.changes.gate(toll.gate) != GateState::Open)
                .then_some(toll.gate),
        )
    }

    /// Whether `traveller` might pay more than the shared cost anywhere.
    pub(crate) fn has_own_costs(&self, traveller: &Traveller) -> bool {
        let differs = |(kind, crossing): (usize, &Crossing)| {
            let [own, other] = [traveller.combat, 1 - traveller.combat]
                .map(|state| crossing.manners[usize::from(state)].cost);
            self.kinds_in_use >> kind & 1 == 1 && (traveller.passes >> kind & 1 == 0 || own > other)
        };
        traveller.avoid.factor > 1.0 || self.crossings.iter().enumerate().any(differs)
    }

    /// Whether every hierarchy is right, so that routes can be found.
    pub fn is_priced(&self) -> bool {
        self.metrics.iter().all(|metric| metric.dirty.count() == 0)
    }

    /// Whether the components are right too.
    pub fn is_settled(&self) -> bool {
        self.is_priced() && self.changes.unlabelled == 0
    }

    #[inline]
    pub(crate) fn is_labelled(&self, profile: u8) -> bool {
        self.changes.unlabelled >> profile & 1 == 0
    }

    /// Whether `traveller` has a route, by a look-up. There is no answer while the components await a repair, or if very
    /// many lie beyond one-way links and gates.
    #[inline]
    pub fn reaches(&self, traveller: &Traveller, from: u32, to: u32) -> Option<bool> {
        self.is_labelled(traveller.profile).then(|| {
            self.metrics[usize::from(traveller.profile)]
                .components
                .reaches(from, to, traveller.passes)
        })?
    }

    /// True only if anyone of `profile` can go between two distinct nodes both ways, and so has a link at each.
    #[inline]
    pub fn are_joined(&self, profile: u8, from: u32, to: u32) -> bool {
        let metric = &self.metrics[usize::from(profile)];
        // For a profile that has few links, a seam or a gate is no link of its own.
        from != to
            && metric.own_fronts.is_none()
            && self.is_labelled(profile)
            && metric.components.label(from) == metric.components.label(to)
    }

    /// False only if `traveller` surely cannot go from one node to the other and back.
    #[inline]
    pub fn may_visit(&self, traveller: &Traveller, from: u32, to: u32) -> bool {
        (self.reaches(traveller, from, to) != Some(false)
            && self.reaches(traveller, to, from) != Some(false))
            || self.profile(traveller.profile).flight.is_some()
    }

    /// Scratch memory for any number of routes at the costs that a profile shares, each of which gives at most `limit`
    /// nodes. They are right while the routing [is priced](Self::is_priced).
    pub fn search<'a>(
        &'a self,
        profile: u8,
        simd: Simd,
        limit: usize,
        arena: &'a Bump,
    ) -> Search<'a> {
        let metric = &self.metrics[usize::from(profile)];
        Search::new(
            metric.fronts(&self.network),
            &metric.costs,
            simd,
            limit,
            arena,
        )
    }

    /// Asks for what a search between two nodes reads first. Those of a whole job then come side by side.
    #[inline]
    pub(crate) fn prefetch_ends(&self, profile: u8, from: u32, to: u32) {
        let metric = &self.metrics[usize::from(profile)];
        for node in [from, to] {
            metric.components.prefetch(node);
            metric.fronts(&self.network).prefetch(node);
            prefetch(self.network.positions(), node as usize);
        }
    }

    /// The same for the links that leave the nodes of a route.
    #[inline]
    pub(crate) fn prefetch_nodes(&self, nodes: &[u32]) {
        nodes
            .iter()
            .for_each(|&node| self.network.links().prefetch(node));
    }

    /// The arena in which two searches never allocate, unless a route has over 10,000 nodes.
    pub fn arena_bytes(&self) -> usize {
        let bytes = self
            .metrics
            .iter()
            .map(|metric| Search::bytes(metric.fronts(&self.network), usize::MAX));
        2 * bytes.max().unwrap_or(0) + (1 << 20)
    }

    /// Does up to `units` of the repairs that changes have left, and returns how many it did. A unit is one row of a
    /// hierarchy, or a stretch of working out components.
    pub fn repair(&mut self, simd: Simd, units: usize) -> usize {
        let mut done = 0;
        let links = self.network.links();
        for metric in &mut self.metrics {
            let (prices, (fronts, costs, dirty), _) =
                metric.split(&self.network, &self.crossings, &self.changes);
            let cost = |from, link| prices.cost(from, link, None);
            while done < units && self.repairer.step(simd, fronts, costs, dirty, links, &cost) {
                done += 1;
            }
        }
        done += (done..units).take_while(|_| self.label()).count();
        // Labelling can cut off a ferry.
        if done < units && !self.is_priced() {
            done + self.repair(simd, units - done)
        } else {
            done
        }
    }

    /// Does one unit of labelling, if any is left.
    pub(crate) fn label(&mut self) -> bool {
        let Some(metric) = self
            .metrics
            .get_mut(self.changes.unlabelled.trailing_zeros() as usize)
        else {
            return false;
        };
        if self.changes.labelled_units == 0 {
            self.labeller.restart();
        }
        let (prices, _, components) = metric.split(&self.network, &self.crossings, &self.changes);
        let is_done = self.labeller.advance(components, prices, LABEL_STEPS);
        self.changes.labelled_units += 1;
        if is_done {
            let profile = self.changes.unlabelled.trailing_zeros() as u8;
            self.changes.unlabelled &= self.changes.unlabelled - 1;
            self.changes.labelled_units = 0;
            self.check_ferries(profile);
        }
        true
    }

    /// Draws the links, each pair once, and the gates.
    pub fn draw(&self, pen: &mut Pen<'_>) {
        draw::links(&self.network, pen);
        draw::gates(&self.network, &self.changes, pen);
    }

    /// The bytes that it has reserved, with the network's.
    pub fn bytes(&self) -> usize {
        let own = |metric: &Metric| {
            memory(&metric.costs)
                + metric
                    .own_fronts
                    .as_ref()
                    .map_or(0, |fronts| memory(fronts))
                + metric.components.bytes()
        };
        memory(&*self.network)
            + self.metrics.iter().map(own).sum::<usize>()
            + memory(&self.changes)
            + self.labeller.bytes()
            // A world has a copy of the outlines, which obstacles cut.
            + 2 * self.network.plots().outline_bytes()
    }
}
