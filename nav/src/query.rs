//! Questions that are answered at once, for the game's own use and for tools. They allocate.
//!
//! Each is exact at any time. One that comes while a repair is pending takes a plain search.

use bumpalo::Bump;
use glam::Vec3;
use populace_core::flat_direction;
use populace_core::lanes::Simd;

use crate::detour::Detour;
use crate::{Routing, Traveller};

impl Routing {
    /// The cost of the cheapest route, and its nodes after `from`.
    pub fn route(
        &self,
        simd: Simd,
        traveller: &Traveller,
        from: u32,
        to: u32,
    ) -> Option<(u64, Vec<u32>)> {
        let arena = Bump::new();
        if self.reaches(traveller, from, to) == Some(false) {
            return None;
        } else if self.is_priced()
            && let Some((cost, nodes)) = self
                .search(traveller.profile, simd, usize::MAX, &arena)
                .route(from, to)
            && (!self.has_own_costs(traveller)
                || self
                    .prices(traveller.profile)
                    .is_plain(from, nodes, traveller))
        {
            return Some((cost.into(), nodes.to_vec()));
        }
        let mut detour = Detour::new(self);
        detour.begin(*traveller, from, to);
        detour
            .advance(self, None, simd, u32::MAX, &arena)?
            .map(|found| (found.cost, found.nodes.to_vec()))
    }

    /// Whether there is a route. It is a look-up in the usual case.
    pub fn connects(&self, simd: Simd, traveller: &Traveller, from: u32, to: u32) -> bool {
        // The components know nothing of what one traveller shuns altogether.
        let known = self
            .reaches(traveller, from, to)
            .filter(|&reaches| !reaches || traveller.avoid.factor.is_finite());
        known.unwrap_or_else(|| self.route(simd, traveller, from, to).is_some())
    }

    /// The node nearest to `goal` that `traveller` can reach from `from`.
    pub fn nearest_reachable(&self, traveller: &Traveller, from: u32, goal: Vec3) -> u32 {
        let mut detour = Detour::new(self);
        let to = self.nearest(traveller.profile, goal);
        if self.is_settled() && traveller.avoid.factor.is_finite() {
            return detour
                .nearest_reachable(self, traveller, from, to, Some(goal))
                .unwrap_or(from);
        }
        detour.begin(*traveller, from, to);
        while detour.cost(to).is_none() && detour.settle(self, None, |_| 0).is_some() {}
        let is_reached = |node| detour.cost(node).is_some();
        if is_reached(to) {
            to
        } else {
            self.network
                .nearest_floor(goal, is_reached)
                .map_or(from, |(node, _)| node)
        }
    }

    /// `to`, or else the node nearest to `goal`, if anyone of `profile` may reach it. It asks the hierarchy, for when the
    /// components are out of date.
    pub(crate) fn nearest_priced(
        &self,
        profile: u8,
        simd: Simd,
        from: u32,
        to: u32,
        goal: Option<Vec3>,
        arena: &Bump,
    ) -> Option<u32> {
        let mut search = self.search(profile, simd, 0, arena);
        let sweep = std::cell::RefCell::new(search.costs_from(from));
        let is_reached = |node| node == from || sweep.borrow_mut().cost(node).is_some();
        if self.may_overflow(profile) || is_reached(to) {
            Some(to)
        } else {
            Some(self.network.nearest_floor(goal?, is_reached)?.0)
        }
    }

    /// The cost from one node to each of `targets`, in one search.
    pub fn costs(
        &self,
        simd: Simd,
        traveller: &Traveller,
        from: u32,
        targets: &[u32],
    ) -> Vec<Option<u64>> {
        let mut wanted: Vec<u32> = targets
            .iter()
            .copied()
            .filter(|&to| self.reaches(traveller, from, to) != Some(false))
            .collect();
        if self.is_priced() && !self.has_own_costs(traveller) {
            let arena = Bump::new();
            let fronts = self.metrics[usize::from(traveller.profile)].fronts(&self.network);
            let mut search = self.search(traveller.profile, simd, 0, &arena);
            let mut sweep = search.costs_from(from);
            // In the order of the tree, each front is settled once.
            wanted.sort_unstable_by_key(|&node| (std::cmp::Reverse(fronts.rank(node)), node));
            let found: Option<std::collections::BTreeMap<_, _>> = wanted
                .iter()
                .map(|&to| Some((to, sweep.cost(to)?.into())))
                .collect();
            if let Some(found) = found {
                return targets.iter().map(|to| found.get(to).copied()).collect();
            }
        }
        wanted.sort_unstable();
        wanted.dedup();
        let mut detour = Detour::new(self);
        let mut left = wanted.len();
        detour.begin(*traveller, from, from);
        while left > 0
            && let Some(node) = detour.settle(self, None, |_| 0)
        {
            left -= usize::from(wanted.binary_search(&node).is_ok());
        }
        targets.iter().map(|&to| detour.cost(to)).collect()
    }

    /// The way ahead of one at `position` who heads along `heading`, for about `metres`, in the middle of its lanes. At
    /// each fork it takes the way that is straightest and cheapest. It ends at a dead end, or at a gate that is not open.
    pub fn road_ahead(
        &self,
        traveller: &Traveller,
        position: Vec3,
        mut heading: Vec3,
        mut metres: f32,
    ) -> Vec<Vec3> {
        let links = self.network.links();
        let positions = self.network.positions();
        let prices = self.prices(traveller.profile);
        let mut node = self.nearest(traveller.profile, position);
        let mut points = Vec::new();
        while metres > 0.0 && points.len() < positions.len() {
            // A seam has no direction, so the ways from its far end count as ways from here.
            let seams = links
                .leaving(node)
                .filter(|&link| links.class[link] == crate::Ways::ANY)
                .map(|link| links.target(link));
            let ways = std::iter::once(node)
                .chain(seams)
                .flat_map(|from| links.leaving(from).map(move |link| (from, link)));
            let merit = |(from, link): (u32, usize)| {
                let along = flat_direction(
                    positions[links.target(link) as usize] - positions[from as usize],
                )?;
                let rate = prices.cost(from, link, Some(traveller))? as f32
                    / self.network.length(from, link) as f32;
                let is_onward = along.dot(heading) > -0.5 && links.class[link] != crate::Ways::ANY;
                is_onward.then_some((
                    (1.0 + along.dot(heading)) / (rate * rate),
                    from,
                    links.target(link),
                    along,
                ))
            };
            let Some((_, from, to, along)) =
                ways.filter_map(merit).max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            let (point, None) = self.step(traveller, from, self.hop(from, to), 0.0) else {
                break;
            };
            metres -= points.last().unwrap_or(&position).distance(point);
            node = to;
            heading = along;
            points.push(point);
        }
        points
    }
}
