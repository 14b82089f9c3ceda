//! The cost of every arc, and what each is a shortcut for.
//!
//! Fronts are priced from the leaves up, each as a dense matrix. What is left of a matrix when its own nodes are
//! contracted is a matrix over its boundary, and is merged into its parent's.

use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd};
use populace_core::{NONE, State, Visitor};

use super::fronts::Front;
use super::{DOWN, Fronts, INFINITE, UP};
use crate::Links;

/// What an arc stands for: `arc << gap_bits | gap`.
///
/// A shortcut passes through a lower node. `arc` runs from that node to the shortcut's lower end, and `arc + gap`
/// from it to the higher end. With a gap of zero the arc is a link, and `arc` is the exclusive or of its two nodes,
/// which gives either from the other.
pub(super) type Split = u64;

/// The arcs as travelled one way.
#[derive(Clone)]
struct Way {
    cost: Vec<u32>,
    /// A `Split` for each arc, in `Costs::split_bytes` bytes.
    splits: Vec<u8>,
}

/// One pricing of a hierarchy.
pub(crate) struct Costs {
    /// `UP` and `DOWN`, or just one if they are the same.
    ways: Vec<Way>,
    split_bytes: usize,
    pub(super) gap_bits: u32,
}

/// Reads splits, for as long as one route takes to unpack.
#[derive(Clone, Copy)]
pub(super) struct Splits<'a> {
    pub(super) ways: [&'a [u8]; 2],
    pub(super) bytes: usize,
    gap_bits: u32,
}

impl Splits<'_> {
    /// The `arc` and `gap` of a `Split`.
    #[inline(always)]
    pub(super) fn get(&self, way: usize, arc: usize) -> (u32, u32) {
        let word = u64::from_le_bytes(
            *self.ways[way][arc * self.bytes..]
                .first_chunk()
                .expect("splits are padded"),
        );
        let split = word & (u64::MAX >> (64 - 8 * self.bytes));
        (
            (split >> self.gap_bits) as u32,
            split as u32 & ((1 << self.gap_bits) - 1),
        )
    }
}

impl Costs {
    /// Prices `fronts`, given the `cost` of each link that can be used, by the node that it leaves and its number.
    pub(crate) fn new(
        fronts: &Fronts,
        links: &Links,
        cost: impl Fn(u32, usize) -> Option<u64>,
    ) -> Self {
        let bits = |end: usize| end.next_power_of_two().trailing_zeros();
        let gap_bits = bits(fronts.fronts.iter().map(Front::size).max().unwrap_or(0));
        let split_bytes = (bits(fronts.arcs.max(links.nodes())) + gap_bits).div_ceil(8) as usize;
        let way = |_| Way {
            cost: vec![INFINITE; fronts.arcs + MAX_WIDTH],
            splits: vec![0; fronts.arcs * split_bytes + size_of::<Split>()],
        };
        let priced: Vec<u32> = links
            .iter()
            .map(|(from, link)| clamp(cost(from, link)))
            .collect();
        let least = |from, to| priced[links.between(from, to)].iter().copied().min();
        let upward = || {
            links
                .iter()
                .map(|(from, link)| (from, links.target(link)))
                .filter(|(from, to)| from < to)
        };
        let symmetric = upward().all(|(from, to)| least(from, to) == least(to, from));
        let mut costs = Self {
            ways: (0..if symmetric { 1 } else { 2 }).map(way).collect(),
            split_bytes,
            gap_bits,
        };

        let mut path = Vec::new();
        for (from, link) in links.iter().filter(|&(from, link)| {
            priced[link] < INFINITE && (!symmetric || from < links.target(link))
        }) {
            let (arc, upward) = fronts.arc_between(from, links.target(link), &mut path);
            let way = if upward || symmetric { UP } else { DOWN };
            if priced[link] < costs.of(way)[arc] {
                costs.set(
                    way,
                    arc,
                    priced[link],
                    Split::from(from ^ links.target(link)) << gap_bits,
                );
            }
        }
        Simd::best().run(Pricing {
            fronts,
            costs: &mut costs,
        });
        costs
    }

    /// How many ways are kept apart: 1 or 2.
    pub(super) fn ways(&self) -> usize {
        self.ways.len()
    }

    /// Makes room for arcs to cost more one way than the other. This may allocate.
    pub(crate) fn keep_ways_apart(&mut self) {
        if self.ways.len() == 1 {
            self.ways.push(self.ways[0].clone());
        }
    }

    /// The cost of each arc, when travelled `UP` or `DOWN`.
    #[inline]
    pub(super) fn of(&self, way: usize) -> &[u32] {
        &self.ways[way.min(self.ways.len() - 1)].cost
    }

    #[inline]
    pub(super) fn splits(&self) -> Splits<'_> {
        let ways = [
            &self.ways[0].splits[..],
            &self.ways[self.ways.len() - 1].splits,
        ];
        Splits {
            ways,
            bytes: self.split_bytes,
            gap_bits: self.gap_bits,
        }
    }

    #[inline]
    pub(super) fn set(&mut self, way: usize, arc: usize, cost: u32, split: Split) {
        let way = &mut self.ways[way];
        let bytes = self.split_bytes;
        way.cost[arc] = cost;
        way.splits[arc * bytes..][..bytes].copy_from_slice(&split.to_le_bytes()[..bytes]);
    }
}

impl State for Costs {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        for way in &self.ways {
            way.cost.visit(visitor);
            way.splits.visit(visitor);
        }
    }
}

/// The cost of a link as that of an arc.
pub(super) fn clamp(cost: Option<u64>) -> u32 {
    cost.map_or(INFINITE, |cost| cost.min(INFINITE.into()) as u32)
}

struct Pricing<'a> {
    fronts: &'a Fronts,
    costs: &'a mut Costs,
}

/// The arcs of one front, one way: a row for each place, of which only the later columns count.
#[derive(Default)]
struct Matrix {
    cost: Vec<u32>,
    split: Vec<Split>,
}

impl Kernel for Pricing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { fronts, costs } = self;
        let ways = costs.ways.len();
        let mut matrices = [Matrix::default(), Matrix::default()];
        let mut row_costs = Vec::new();
        let mut middles = Vec::new();
        // Fronts that await their parent, and their boundaries' matrices, stacked.
        let mut orphans = Vec::<(Front, usize)>::new();
        let mut remains = Vec::<(u32, Split)>::new();
        for (index, front) in fronts.fronts.iter().enumerate() {
            let size = front.size();
            let own = front.own();
            let stride = front.size().next_multiple_of(L::WIDTH);
            for matrix in &mut matrices[..ways] {
                matrix.cost.clear();
                matrix.cost.resize(size * stride, INFINITE);
                matrix
                    .split
                    .resize(matrix.split.len().max(size * stride), 0);
            }
            for (way, matrix) in matrices[..ways].iter_mut().enumerate() {
                for row in 0..own {
                    let links = &costs.of(way)[front.arc(row, row + 1)..][..size - row - 1];
                    matrix.cost[row * stride + row + 1..][..links.len()].copy_from_slice(links);
                }
            }
            while let Some((child, start)) =
                orphans.pop_if(|(child, _)| child.parent as usize == index)
            {
                let mut remainder = remains.drain(start..);
                let places = &fronts.boundaries[child.boundary()];
                for matrix in &mut matrices[..ways] {
                    for (nth, &row) in places.iter().enumerate() {
                        for (&column, (cost, split)) in places[nth + 1..].iter().zip(&mut remainder)
                        {
                            let cell = usize::from(row) * stride + usize::from(column);
                            if cost < matrix.cost[cell] {
                                matrix.cost[cell] = cost;
                                matrix.split[cell] = split;
                            }
                        }
                    }
                }
            }

            if front.parent != NONE {
                orphans.push((*front, remains.len()));
            }
            // Row by row, try every earlier own node as the middle of a shortcut. Those rows are final by then.
            for row in 1..size {
                let start = (row + 1) / L::WIDTH * L::WIDTH;
                for way in 0..ways {
                    row_costs.clear();
                    row_costs.extend_from_slice(&matrices[way].cost[row * stride..][start..stride]);
                    middles.clear();
                    middles.resize(stride - start, NONE);
                    for middle in 0..row.min(own) {
                        // One half of the shortcut is travelled the same way as the whole, and one the other way.
                        let first_half = matrices[ways - 1 - way].cost[middle * stride + row];
                        if first_half < INFINITE {
                            let halves = &matrices[way].cost[middle * stride..][start..stride];
                            try_middle(
                                lanes,
                                middle as u32,
                                first_half,
                                halves,
                                &mut row_costs,
                                &mut middles,
                            );
                        }
                    }
                    for column in (row + 1..size).filter(|column| middles[column - start] != NONE) {
                        let arc = front.arc(middles[column - start] as usize, row);
                        matrices[way].cost[row * stride + column] = row_costs[column - start];
                        matrices[way].split[row * stride + column] =
                            (arc << costs.gap_bits | (column - row)) as Split;
                    }
                }
            }

            for (way, matrix) in matrices[..ways].iter().enumerate() {
                for row in 0..size {
                    for column in row + 1..size {
                        let cost = matrix.cost[row * stride + column];
                        let split = matrix.split[row * stride + column];
                        if row >= own {
                            remains.push((cost, split));
                        } else if cost < costs.of(way)[front.arc(row, column)] {
                            costs.set(way, front.arc(row, column), cost, split);
                        }
                    }
                }
            }
        }
    }
}

/// Lowers each of `costs` to `first` plus its second half, where that is less, and notes the middle there.
#[inline(always)]
pub(super) fn try_middle<L: Lanes>(
    lanes: L,
    middle: u32,
    first: u32,
    halves: &[u32],
    costs: &mut [u32],
    middles: &mut [u32],
) {
    let middle = lanes.splat_u32(middle);
    let first = lanes.splat_u32(first);
    let best = costs
        .chunks_exact_mut(L::WIDTH)
        .zip(middles.chunks_exact_mut(L::WIDTH));
    for ((costs, middles), halves) in best.zip(halves.chunks_exact(L::WIDTH)) {
        let through = first + lanes.load_u32(halves);
        let so_far = lanes.load_u32(costs);
        let better = lanes.lt_u32(through, so_far);
        lanes.store_u32(lanes.select_u32(better, through, so_far), costs);
        lanes.store_u32(
            lanes.select_u32(better, middle, lanes.load_u32(middles)),
            middles,
        );
    }
}
