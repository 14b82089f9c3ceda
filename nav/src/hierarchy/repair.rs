//! Pricing again only the rows that a change reaches.
//!
//! Each row that is not dirty is what its links and the rows below it make it. The lowest dirty row is worked out anew,
//! and dirties those above that took one of its old costs or can take a new one. Ties fall just as in `costs`, so the
//! result is that of pricing everything, whatever changes led to it.

use populace_core::NONE;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd};
use serde::{Deserialize, Serialize};

use super::costs::{Split, clamp, try_middle};
use super::fronts::{Front, MAX_FRONT};
use super::{Costs, DOWN, Fronts, INFINITE, UP};
use crate::Links;

/// The rows that wait for a repair, by their rank.
pub(crate) struct Dirty {
    bits: Vec<u64>,
    /// No word before this one has a bit set.
    lowest: usize,
    count: usize,
}

impl Dirty {
    pub(crate) fn new(fronts: &Fronts) -> Self {
        Self {
            bits: vec![0; fronts.nodes.len().div_ceil(64)],
            lowest: 0,
            count: 0,
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    fn has(&self, rank: usize) -> bool {
        self.bits[rank / 64] >> (rank % 64) & 1 == 1
    }

    fn mark(&mut self, rank: usize) {
        self.count += usize::from(!self.has(rank));
        self.bits[rank / 64] |= 1 << (rank % 64);
        self.lowest = self.lowest.min(rank / 64);
    }

    /// Marks the row that has the links between two nodes.
    pub(crate) fn mark_link(&mut self, fronts: &Fronts, a: u32, b: u32) {
        if let Some((a, b)) = fronts.rank(a).zip(fronts.rank(b)) {
            self.mark(a.min(b));
        }
    }

    fn pop(&mut self) -> Option<usize> {
        self.count = self.count.checked_sub(1)?;
        self.lowest += self.bits[self.lowest..]
            .iter()
            .position(|&word| word != 0)?;
        let word = &mut self.bits[self.lowest];
        let rank = self.lowest * 64 + word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(rank)
    }

    /// Each dirty row with the costs that it still has. With the links, that settles every other row.
    pub(crate) fn stale_rows(&self, fronts: &Fronts, costs: &Costs) -> Vec<StaleRow> {
        let stale = |rank: usize| {
            let (_, front, row) = fronts.row(rank);
            StaleRow {
                rank,
                arcs: [UP, DOWN].map(|way| {
                    let numbers = |arc: usize| {
                        let (first, gap) = costs.splits().get(way, arc);
                        [costs.of(way)[arc], first, gap]
                    };
                    front.row(row).flat_map(numbers).collect()
                }),
            }
        };
        (self.lowest * 64..fronts.nodes.len())
            .filter(|&rank| self.has(rank))
            .take(self.count)
            .map(stale)
            .collect()
    }
}

/// A row that was dirty when a save was made.
#[derive(Serialize, Deserialize)]
pub(crate) struct StaleRow {
    rank: usize,
    /// For each way and arc: its cost, and the two numbers of its split.
    arcs: [Vec<u32>; 2],
}

impl StaleRow {
    pub(crate) fn is_lopsided(&self) -> bool {
        self.arcs[UP] != self.arcs[DOWN]
    }

    pub(crate) fn fits(&self, fronts: &Fronts) -> bool {
        let fits = |numbers: &Vec<u32>| {
            let (_, front, row) = fronts.row(self.rank);
            let own = front.row(row);
            let is_arc = |&[cost, first, gap]: &[u32; 3]| {
                let end = if gap == 0 {
                    2 * fronts.homes.len()
                } else {
                    own.start
                };
                cost <= INFINITE
                    && (gap as usize) < MAX_FRONT
                    && first as usize + (gap as usize) < end
            };
            numbers.len() == 3 * own.len() && numbers.as_chunks().0.iter().all(is_arc)
        };
        self.rank < fronts.nodes.len() && self.arcs.iter().all(fits)
    }
}

impl Front {
    /// The arcs of a row.
    fn row(&self, row: usize) -> std::ops::Range<usize> {
        let start = self.arc(row, row + 1);
        start..start + self.size() - row - 1
    }
}

impl Fronts {
    /// The number of the front that owns the node with `rank`, that front, and the node's place.
    fn row(&self, rank: usize) -> (usize, Front, usize) {
        let home = self.homes[self.nodes[rank] as usize];
        (
            home.front as usize,
            self.fronts[home.front as usize],
            home.place.into(),
        )
    }
}

/// Scratch memory for repairs.
#[derive(Default)]
pub(crate) struct Repairer {
    /// A vector for each front on the way down from the row's own, indexed by place.
    cost: Vec<u32>,
    split: Vec<Split>,
    middles: Vec<u32>,
    path: Vec<Front>,
    /// The row as it was, each way.
    old: [Vec<u32>; 2],
    changed: Vec<usize>,
    places: Vec<u16>,
}

/// One hierarchy under repair.
pub(crate) type Patient<'a> = (&'a Fronts, &'a mut Costs, &'a mut Dirty);

impl Repairer {
    /// Makes room to repair `fronts`.
    pub(crate) fn reserve(&mut self, fronts: &Fronts) {
        let room = self
            .cost
            .len()
            .max(fronts.height.places + (fronts.height.fronts + 1) * MAX_WIDTH);
        self.cost.resize(room, 0);
        self.split.resize(room, 0);
        self.middles.resize(MAX_FRONT + MAX_WIDTH, 0);
        self.path.reserve(fronts.height.fronts);
        self.old.iter_mut().for_each(|old| old.reserve(MAX_FRONT));
        self.changed.reserve(MAX_FRONT);
        self.places.reserve(MAX_FRONT);
    }

    /// Repairs the lowest dirty row, given the `cost` of each link. Returns false if there is none.
    pub(crate) fn step(
        &mut self,
        simd: Simd,
        fronts: &Fronts,
        costs: &mut Costs,
        dirty: &mut Dirty,
        links: &Links,
        cost: &impl Fn(u32, usize) -> Option<u64>,
    ) -> bool {
        let Some(rank) = dirty.pop() else {
            return false;
        };
        self.remember(fronts, costs, rank);
        self.price(simd, fronts, costs, links, cost, rank);
        self.spread(fronts, costs, dirty, rank);
        true
    }

    /// Repairs everything, but leaves each of `stale`, whose ranks ascend, dirty and with the costs that it gives.
    pub(crate) fn restore(
        &mut self,
        simd: Simd,
        fronts: &Fronts,
        costs: &mut Costs,
        dirty: &mut Dirty,
        links: &Links,
        cost: &impl Fn(u32, usize) -> Option<u64>,
        stale: &[StaleRow],
    ) {
        stale.iter().for_each(|row| dirty.mark(row.rank));
        let mut rows = stale.iter().peekable();
        while let Some(rank) = dirty.pop() {
            self.remember(fronts, costs, rank);
            match rows.next_if(|row| row.rank == rank) {
                Some(given) => {
                    let (_, front, row) = fronts.row(rank);
                    for way in 0..costs.ways() {
                        for (arc, &[cost, first, gap]) in
                            front.row(row).zip(given.arcs[way].as_chunks().0)
                        {
                            let split = Split::from(first) << costs.gap_bits | Split::from(gap);
                            costs.set(way, arc, cost, split);
                        }
                    }
                }
                None => self.price(simd, fronts, costs, links, cost, rank),
            }
            self.spread(fronts, costs, dirty, rank);
        }
        stale.iter().for_each(|row| dirty.mark(row.rank));
    }

    fn remember(&mut self, fronts: &Fronts, costs: &Costs, rank: usize) {
        let (_, front, row) = fronts.row(rank);
        [UP, DOWN]
            .into_iter()
            .for_each(|way| costs.of(way)[front.row(row)].clone_into(&mut self.old[way]));
    }

    fn price(
        &mut self,
        simd: Simd,
        fronts: &Fronts,
        costs: &mut Costs,
        links: &Links,
        cost: &impl Fn(u32, usize) -> Option<u64>,
        rank: usize,
    ) {
        let (index, front, row) = fronts.row(rank);
        let node = fronts.nodes[rank];
        for way in 0..costs.ways() {
            self.cost[..front.size()].fill(INFINITE);
            for other in links
                .leaving(node)
                .map(|link| links.target(link))
                .filter(|&other| fronts.rank(other) > Some(rank))
            {
                let (from, to) = if way == UP {
                    (node, other)
                } else {
                    (other, node)
                };
                if let Some(least) = links
                    .between(from, to)
                    .filter_map(|link| cost(from, link))
                    .min()
                {
                    let column = fronts.arc_between(node, other, &mut self.path).0
                        - front.row(row).start
                        + row
                        + 1;
                    self.cost[column] = clamp(Some(least));
                    self.split[column] = Split::from(node ^ other) << costs.gap_bits;
                }
            }
            Gathering {
                simd,
                fronts,
                costs,
                way,
                middles: &mut self.middles,
            }
            .gather(index, row, &mut self.cost, &mut self.split);
            for (arc, column) in front.row(row).zip(row + 1..) {
                // A stale shortcut may still lead over an arc that has closed, and must find no split of another there.
                let split = if self.cost[column] < INFINITE {
                    self.split[column]
                } else {
                    0
                };
                costs.set(way, arc, self.cost[column], split);
            }
        }
    }

    /// Dirties each row above that has an arc with a triangle through this one, if the triangle's cost has changed and
    /// was or is the least.
    fn spread(&mut self, fronts: &Fronts, costs: &mut Costs, dirty: &mut Dirty, rank: usize) {
        let (mut index, mut front, row) = fronts.row(rank);
        let old = &self.old;
        let new = [UP, DOWN].map(|way| &costs.of(way)[front.row(row)]);
        let differs = |&column: &usize| {
            old[UP][column] != new[UP][column] || old[DOWN][column] != new[DOWN][column]
        };
        self.changed.clear();
        self.changed.extend((0..new[UP].len()).filter(differs));
        self.places.clear();
        self.places.extend(row as u16 + 1..front.size() as u16);
        for low in 0..self.changed.last().map_or(0, |last| last + 1) {
            while usize::from(self.places[low]) >= front.own() {
                let boundary = &fronts.boundaries[front.boundary()];
                self.places[low..]
                    .iter_mut()
                    .for_each(|place| *place = boundary[usize::from(*place) - front.own()]);
                index = front.parent as usize;
                front = fronts.fronts[index];
            }
            let place = usize::from(self.places[low]);
            let is_reached = |high: usize| {
                (0..costs.ways()).any(|way| {
                    let was = old[1 - way][low] + old[way][high];
                    let is = new[1 - way][low] + new[way][high];
                    was != is
                        && was.min(is)
                            <= costs.of(way)[front.arc(place, self.places[high].into())]
                                .min(INFINITE - 1)
                })
            };
            let above = fronts.kin[index].first_rank as usize + place;
            let later = self.changed.partition_point(|&high| high <= low);
            let is_hit = || match differs(&low) {
                true => (low + 1..self.places.len()).any(is_reached),
                false => self.changed[later..].iter().copied().any(is_reached),
            };
            if !dirty.has(above) && is_hit() {
                dirty.mark(above);
            }
        }
    }
}

/// Finds the cheapest shortcuts from one node to all above it.
struct Gathering<'a> {
    simd: Simd,
    fronts: &'a Fronts,
    costs: &'a Costs,
    way: usize,
    middles: &'a mut [u32],
}

impl Gathering<'_> {
    /// Lowers the cost to each place after `place` in a front, by the shortcuts through its subtree. What lies past
    /// that front's places in `cost` and `split` is room for its children's.
    fn gather(&mut self, index: usize, place: usize, cost: &mut [u32], split: &mut [Split]) {
        let fronts = self.fronts;
        let front = self.fronts.fronts[index];
        let (cost, below) = cost.split_at_mut(front.size() + MAX_WIDTH);
        let (split, splits_below) = split.split_at_mut(front.size() + MAX_WIDTH);
        for child_index in fronts.children(index) {
            let child = &fronts.fronts[child_index];
            let Some(there) = fronts
                .place_in_child(child, place)
                .filter(|there| there + 1 < child.size())
            else {
                continue;
            };
            below[there + 1..child.size()].fill(INFINITE);
            self.gather(child_index, there, below, splits_below);
            for (column, &here) in (there + 1..child.size())
                .zip(&fronts.boundaries[child.boundary()][there + 1 - child.own()..])
            {
                if below[column] < cost[usize::from(here)] {
                    cost[usize::from(here)] = below[column];
                    split[usize::from(here)] = splits_below[column];
                }
            }
        }
        self.try_own_nodes(front, place, cost, split);
    }

    /// The same by the front's own nodes. It is kept out of line, so that each level of `gather` takes little stack.
    #[inline(never)]
    fn try_own_nodes(&mut self, front: Front, place: usize, cost: &mut [u32], split: &mut [Split]) {
        let count = front.size() - place - 1;
        let middles = &mut self.middles[..count.next_multiple_of(MAX_WIDTH)];
        middles.fill(NONE);
        let first = self.costs.of(1 - self.way);
        let second = self.costs.of(self.way);
        self.simd.run(Middles {
            front,
            place,
            halves: [first, second],
            cost: &mut cost[place + 1..][..middles.len()],
            middles,
        });
        for (gap, &middle) in (1..)
            .zip(&middles[..count])
            .filter(|(_, middle)| **middle != NONE)
        {
            split[place + gap] =
                (front.arc(middle as usize, place) << self.costs.gap_bits | gap) as Split;
        }
    }
}

/// Tries each own node before `place` as the middle of the shortcuts from there.
struct Middles<'a> {
    front: Front,
    place: usize,
    halves: [&'a [u32]; 2],
    cost: &'a mut [u32],
    middles: &'a mut [u32],
}

impl Kernel for Middles<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self {
            front,
            place,
            halves: [first, second],
            cost,
            middles,
        } = self;
        for middle in 0..place.min(front.own()) {
            let arc = front.arc(middle, place);
            if first[arc] < INFINITE {
                try_middle(
                    lanes,
                    middle as u32,
                    first[arc],
                    &second[arc + 1..][..cost.len()],
                    cost,
                    middles,
                );
            }
        }
    }
}
