//! Routes for which the hierarchy's is not good enough: A* over the live links, with the hierarchy's costs as its
//! heuristic, after Strasser and Zeitz, "A fast and tight heuristic for A* in road networks" (2021).
//!
//! A traveller never pays less than the shared cost, so that heuristic is consistent. It is exact beyond the last
//! place that is costlier for the traveller, so the search stops as soon as the hierarchy's route from its best node has
//! no such place. While the hierarchy awaits a repair, a search that must be exact has no heuristic, and is Dijkstra's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;

use crate::hierarchy::{INFINITE, Memo};
use crate::mesh::Obstacles;
use crate::{Routing, Traveller};

/// Nodes that one unit of work settles.
const UNIT: u32 = 64;
/// Costs take the bits below this, and the number of the search those above.
const STAMP: u32 = 56;

/// How a search ended.
pub(crate) struct Found<'a> {
    pub(crate) cost: u64,
    /// The nodes after the start.
    pub(crate) nodes: &'a [u32],
}

/// One search at a time, which can stop between units.
pub(crate) struct Detour {
    /// The cost to each node, if its stamp is this search's.
    cost: Vec<u64>,
    parent: Vec<u32>,
    stamp: u64,
    /// The estimate through each node; of equals the one that has come farthest is first.
    open: BinaryHeap<(Reverse<u64>, u64, u32)>,
    memo: Memo,
    ends: [u32; 2],
    traveller: Traveller,
    /// How many units it has had.
    pub(crate) units: u32,
    /// Whether it goes by a hierarchy that awaits a repair, and so may miss a link that has just opened.
    pub(crate) trusts_stale: bool,
}

impl Detour {
    pub(crate) fn new(routing: &Routing) -> Self {
        let nodes = routing.network.links().nodes();
        let mut memo = Memo::default();
        routing
            .metrics
            .iter()
            .for_each(|metric| memo.reserve(metric.fronts(&routing.network)));
        let open = BinaryHeap::with_capacity((4 * nodes).min(1 << 15));
        Self {
            cost: vec![0; nodes],
            parent: vec![0; nodes],
            stamp: 0,
            open,
            memo,
            ends: [0; 2],
            traveller: Traveller::default(),
            units: 0,
            trusts_stale: false,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.cost[..])
            + size_of_val(&self.parent[..])
            + 24 * self.open.capacity()
            + self.memo.bytes()
    }

    fn clear(&mut self) {
        self.stamp = self.stamp % 255 + 1;
        if self.stamp == 255 {
            self.cost.fill(0);
            self.stamp = 1;
        }
        self.open.clear();
    }

    /// The least cost to `node` so far.
    #[inline]
    pub(crate) fn cost(&self, node: u32) -> Option<u64> {
        let word = self.cost[node as usize];
        (word >> STAMP == self.stamp).then_some(word & ((1 << STAMP) - 1))
    }

    #[inline]
    fn reach(&mut self, node: u32, parent: u32, cost: u64, estimate: u64) {
        self.cost[node as usize] = self.stamp << STAMP | cost;
        self.parent[node as usize] = parent;
        self.open.push((Reverse(cost + estimate), cost, node));
    }

    /// Begins a search.
    pub(crate) fn begin(&mut self, traveller: Traveller, from: u32, to: u32) {
        self.clear();
        self.memo.forget();
        self.ends = [from, to];
        self.traveller = traveller;
        self.units = 0;
        self.reach(from, from, 0, 0);
    }

    #[inline]
    fn obstruction(
        &self,
        routing: &Routing,
        obstacles: Option<&Obstacles>,
        from: u32,
        to: u32,
    ) -> f32 {
        obstacles.map_or(1.0, |obstacles| {
            routing.obstruction(obstacles, &self.traveller, from, to)
        })
    }

    /// Settles the next node, and gives it.
    #[inline]
    pub(crate) fn settle(
        &mut self,
        routing: &Routing,
        obstacles: Option<&Obstacles>,
        mut estimate: impl FnMut(u32) -> u64,
    ) -> Option<u32> {
        let prices = routing.prices(self.traveller.profile);
        let links = routing.network.links();
        let (cost, node) = std::iter::from_fn(|| self.open.pop())
            .map(|(_, cost, node)| (cost, node))
            .find(|&(cost, node)| self.cost[node as usize] == self.stamp << STAMP | cost)?;
        for link in links.leaving(node) {
            let factor = self.obstruction(routing, obstacles, node, links.target(link));
            let step = prices.cost(node, link, Some(&self.traveller));
            let Some(step) = step.filter(|_| factor.is_finite()) else {
                continue;
            };
            let onward = cost
                + (step as f64 * f64::from(factor))
                    .min(u32::MAX.into())
                    .max(step as f64) as u64;
            if self
                .cost(links.target(link))
                .is_none_or(|known| onward < known)
            {
                self.reach(
                    links.target(link),
                    node,
                    onward,
                    estimate(links.target(link)),
                );
            }
        }
        Some(node)
    }

    /// Does up to `units` of work. Gives `Some` if the search ended, with the route if there is one.
    pub(crate) fn advance<'a>(
        &mut self,
        routing: &Routing,
        obstacles: Option<&Obstacles>,
        simd: Simd,
        units: u32,
        arena: &'a Bump,
    ) -> Option<Option<Found<'a>>> {
        let [from, to] = self.ends;
        let traveller = self.traveller;
        let is_priced = routing.is_priced() || self.trusts_stale;
        let [mut sweeper, mut finisher] =
            [0, usize::MAX].map(|limit| routing.search(traveller.profile, simd, limit, arena));
        let mut memo = std::mem::take(&mut self.memo);
        let mut sweep = is_priced.then(|| sweeper.costs_to(to, &mut memo));
        let mut estimate = |node| {
            sweep
                .as_mut()
                .map_or(0, |sweep| sweep.cost(node).unwrap_or(INFINITE).into())
        };
        let mut work = || {
            self.units += 1;
            let mut node = from;
            for _ in 0..UNIT {
                let Some(settled) = self.settle(routing, obstacles, &mut estimate) else {
                    return Some(None);
                };
                node = settled;
                if node == to {
                    break;
                }
            }
            // Trying to finish costs a few units, so a search that drags on tries less often.
            let tries =
                node == to || (is_priced && (self.units <= 4 || self.units.is_multiple_of(8)));
            let (rest, onward) = tries.then(|| finisher.route(node, to))??;
            let mut links = std::iter::once(&node).chain(onward).zip(onward);
            if !routing.suits(&traveller, node, rest, onward)
                || links.any(|(&from, &to)| self.obstruction(routing, obstacles, from, to) > 1.0)
            {
                return None;
            }
            let back = std::iter::successors(Some(node), |&node| Some(self.parent[node as usize]))
                .take_while(|&node| node != from);
            let mut nodes = bumpalo::collections::Vec::from_iter_in(back, arena);
            nodes.reverse();
            nodes.extend_from_slice(onward);
            Some(Some(Found {
                cost: self.cost(node)? + u64::from(rest),
                nodes: nodes.into_bump_slice(),
            }))
        };
        let ending = (0..units).find_map(|_| work());
        self.memo = memo;
        ending
    }

    /// The node nearest to `goal` that `traveller` can reach, which is `to` if it can reach that. The components must be
    /// right. It ends any search.
    pub(crate) fn nearest_reachable(
        &mut self,
        routing: &Routing,
        traveller: &Traveller,
        from: u32,
        to: u32,
        goal: Option<Vec3>,
    ) -> Option<u32> {
        let components = &routing.metrics[usize::from(traveller.profile)].components;
        self.clear();
        self.reach(components.label(from), 0, 0, 0);
        while let Some((.., label)) = self.open.pop() {
            for next in components.onward(label, traveller.passes) {
                if self.cost(next).is_none() {
                    self.reach(next, 0, 0, 0);
                }
            }
        }
        let is_reached = |node| self.cost(components.label(node)).is_some();
        if is_reached(to) {
            Some(to)
        } else {
            Some(routing.network.nearest_floor(goal?, is_reached)?.0)
        }
    }
}
