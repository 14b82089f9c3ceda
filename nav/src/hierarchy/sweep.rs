//! The costs between one node and many: one climb from it, and then a descent to each of the others.
//!
//! A descent settles each front from the root down. The fronts of the last one stay on a stack, so nodes that lie
//! together share nearly all of the work.

use populace_core::NONE;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH};

use super::search::{Climb, Step};
use super::{DOWN, Fronts, INFINITE, Search, UP};

/// The costs of the fronts that a sweep has settled, for one that must hop about or be taken up again later.
#[derive(Default)]
pub(crate) struct Memo {
    by_rank: Vec<u32>,
    settled: Vec<u64>,
}

impl Memo {
    /// Makes room for `fronts`.
    pub(crate) fn reserve(&mut self, fronts: &Fronts) {
        if self.by_rank.len() < fronts.nodes.len() {
            self.by_rank = vec![0; fronts.nodes.len()];
        }
        self.settled
            .resize(self.settled.len().max(fronts.fronts.len().div_ceil(64)), 0);
    }

    pub(crate) fn forget(&mut self) {
        self.settled.fill(0);
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.by_rank[..]) + size_of_val(&self.settled[..])
    }

    fn has(&self, front: u32) -> bool {
        self.settled[front as usize / 64] >> (front % 64) & 1 == 1
    }
}

/// Gives the cheapest cost between one node and any others.
pub struct Sweep<'s, 'a> {
    search: &'s mut Search<'a>,
    node: u32,
    /// The way of the climb. The other climb's memory holds the stack, from the root down.
    way: usize,
    memo: Option<&'s mut Memo>,
}

impl<'a> Search<'a> {
    /// The costs from `node`.
    pub fn costs_from(&mut self, node: u32) -> Sweep<'_, 'a> {
        self.sweep(node, UP, None)
    }

    /// The costs to `node`. `memo` must be fresh, or from such a sweep over the same costs.
    pub(crate) fn costs_to<'s>(&'s mut self, node: u32, memo: &'s mut Memo) -> Sweep<'s, 'a> {
        self.sweep(node, DOWN, Some(memo))
    }

    fn sweep<'s>(&'s mut self, node: u32, way: usize, memo: Option<&'s mut Memo>) -> Sweep<'s, 'a> {
        self.begin([UP, DOWN].map(|other| (other == way).then_some(node)));
        self.simd.run(Ascent {
            climb: &mut self.climbs[way],
            boundaries: &self.fronts.boundaries,
        });
        Sweep {
            search: self,
            node,
            way,
            memo,
        }
    }
}

impl Sweep<'_, '_> {
    /// The cost for `other`, if there is a route below 2³¹ − 1.
    pub fn cost(&mut self, other: u32) -> Option<u32> {
        let fronts = self.search.fronts;
        let home = self.search.fronts.homes[other as usize];
        let cost = match &self.memo {
            _ if other == self.node => 0,
            _ if { home.front } == NONE => INFINITE,
            Some(memo) if memo.has(home.front) => memo.by_rank[fronts.rank(other)?],
            _ => {
                let [climb, stack] = self
                    .search
                    .climbs
                    .get_disjoint_mut([self.way, 1 - self.way])
                    .ok()?;
                self.search.simd.run(Descent {
                    fronts,
                    climb,
                    stack,
                    memo: self.memo.as_deref_mut(),
                    to: home.front,
                });
                stack.places[stack.steps[stack.len - 1].places + usize::from(home.place)]
            }
        };
        (cost < INFINITE).then_some(cost)
    }
}

struct Ascent<'s, 'a> {
    climb: &'s mut Climb<'a>,
    boundaries: &'s [u16],
}

impl Kernel for Ascent<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        for step in 0..self.climb.len {
            self.climb.relax(lanes, step, INFINITE);
            if step + 1 < self.climb.len {
                self.climb.hand_up(lanes, step, self.boundaries);
            }
        }
    }
}

/// Makes the stack end with the front `to`.
struct Descent<'s, 'a> {
    fronts: &'s Fronts,
    climb: &'s Climb<'a>,
    stack: &'s mut Climb<'a>,
    memo: Option<&'s mut Memo>,
    to: u32,
}

impl Kernel for Descent<'_, '_> {
    type Output = ();

    /// It uses no lanes by name, but is compiled with the back end's instructions.
    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self {
            fronts,
            climb,
            stack,
            mut memo,
            to,
        } = self;
        let is_above =
            |step: &Step| (fronts.kin[step.index as usize].subtree..=step.index).contains(&to);
        let kept = stack.steps[..stack.len]
            .iter()
            .take_while(|step| is_above(step))
            .count();
        let top = kept
            .checked_sub(1)
            .map_or(NONE, |last| stack.steps[last].index);
        let mut index = to;
        stack.len = kept;
        while index != top {
            let front = fronts.fronts[index as usize];
            stack.steps[stack.len] = Step {
                index,
                front,
                places: 0,
                own: 0,
            };
            stack.len += 1;
            index = front.parent;
        }
        stack.steps[kept..stack.len].reverse();

        for depth in kept..stack.len {
            let Step { index, front, .. } = stack.steps[depth];
            let parent = depth.checked_sub(1).map(|above| stack.steps[above]);
            let start = parent.map_or(0, |parent| {
                parent.places + parent.front.size().next_multiple_of(MAX_WIDTH)
            });
            stack.steps[depth].places = start;
            let (above, places) = stack.places.split_at_mut(start);
            let places = &mut places[..front.size()];
            let above = &above[parent.map_or(0, |parent| parent.places)..];
            for (cost, &place) in places[front.own()..]
                .iter_mut()
                .zip(&fronts.boundaries[front.boundary()])
            {
                *cost = above[usize::from(place)];
            }
            let ranks = fronts.kin[index as usize].first_rank as usize..;
            if let Some(memo) = memo.as_ref().filter(|memo| memo.has(index)) {
                places[..front.own()].copy_from_slice(&memo.by_rank[ranks][..front.own()]);
                continue;
            }
            let climbed = climb
                .len
                .checked_sub(depth + 1)
                .map(|step| &climb.steps[step])
                .filter(|step| step.index == index);
            for row in (0..front.own()).rev() {
                let mut least = climbed.map_or(INFINITE, |step| climb.own[step.own + row]);
                for (cost, arc) in places[row + 1..]
                    .iter()
                    .zip(&stack.arcs[front.arc(row, row + 1)..])
                {
                    least = least.min(cost.wrapping_add(*arc));
                }
                places[row] = least;
            }
            if let Some(memo) = &mut memo {
                memo.by_rank[ranks][..front.own()].copy_from_slice(&places[..front.own()]);
                memo.settled[index as usize / 64] |= 1 << (index % 64);
            }
        }
    }
}
