//! The exact search: a climb from each end toward the root, with no heap and no table of nodes.
//!
//! A climb keeps the costs from its end to the nodes of one front. It relaxes each row as a min-plus over whole
//! vectors, hands the boundary's costs to the parent, and goes on. The best route passes through an own node of a
//! front that both climbs share. An unreachable goal costs no more than any other.

use bumpalo::Bump;
use bytemuck::Zeroable;
use populace_core::NONE;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd, prefetch};

use super::fronts::{Front, Home};
use super::unpack::Unpacker;
use super::{Costs, DOWN, Fronts, INFINITE, UP};

/// A front on a climb, and where its costs lie in the climb's arrays.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Step {
    pub(super) index: u32,
    pub(super) front: Front,
    pub(super) places: usize,
    pub(super) own: usize,
}

pub(super) struct Climb<'a> {
    /// The cost of each arc, in the way that this climb travels it.
    pub(super) arcs: &'a [u32],
    /// From the end's own front to its root.
    pub(super) steps: &'a mut [Step],
    pub(super) len: usize,
    /// The cost to each place of each front. Relaxing whole vectors spoils the own nodes' places as it passes them.
    pub(super) places: &'a mut [u32],
    /// The final cost to each own node.
    pub(super) own: &'a mut [u32],
    /// How many arcs it has relaxed, in all of its searches.
    relaxed: usize,
}

/// Where the climbs meet: the cost, each one's step, and the place in that front.
#[derive(Clone, Copy)]
struct Meeting {
    cost: u32,
    steps: [usize; 2],
    place: usize,
}

/// Scratch memory for finding routes, one after another.
pub struct Search<'a> {
    pub(super) fronts: &'a Fronts,
    pub(super) simd: Simd,
    /// From the start, travelling `UP`, and from the goal, whose arcs will be travelled `DOWN`.
    pub(super) climbs: [Climb<'a>; 2],
    unpacker: Unpacker<'a>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        fronts: &'a Fronts,
        costs: &'a Costs,
        simd: Simd,
        limit: usize,
        arena: &'a Bump,
    ) -> Self {
        let climbs = [UP, DOWN].map(|way| {
            let places: &mut [u32] =
                arena.alloc_slice_fill_copy(fronts.height.places + MAX_WIDTH, 0);
            let aligned = places.as_ptr().addr().wrapping_neg() / size_of::<u32>() % MAX_WIDTH;
            Climb {
                arcs: costs.of(way),
                steps: arena.alloc_slice_fill_copy(fronts.height.fronts, Step::zeroed()),
                len: 0,
                places: &mut places[aligned..],
                own: arena.alloc_slice_fill_copy(fronts.height.own, 0),
                relaxed: 0,
            }
        });
        let unpacker = Unpacker::new(costs.splits(), limit, 2 * fronts.height.own, arena);
        Self {
            fronts,
            simd,
            climbs,
            unpacker,
        }
    }

    pub(crate) fn bytes(fronts: &Fronts, limit: usize) -> usize {
        let height = fronts.height;
        let climb = (height.places + height.own + 2 * MAX_WIDTH) * size_of::<u32>()
            + height.fronts * size_of::<Step>();
        2 * climb + Unpacker::bytes(limit, 2 * height.own)
    }

    /// How many arcs it has relaxed so far.
    pub fn relaxed(&self) -> usize {
        self.climbs[UP].relaxed + self.climbs[DOWN].relaxed
    }

    /// The cost of the cheapest route, if there is one below 2³¹ − 1.
    pub fn cost(&mut self, from: u32, to: u32) -> Option<u32> {
        if from == to {
            Some(0)
        } else {
            self.meet(from, to).map(|meeting| meeting.cost)
        }
    }

    /// The cost of the cheapest route, and its nodes after `from`, as far as this search's limit.
    pub fn route(&mut self, from: u32, to: u32) -> Option<(u32, &[u32])> {
        if from == to {
            return Some((0, &[]));
        }
        let meeting = self.meet(from, to)?;
        self.unpacker.clear();
        for way in [UP, DOWN] {
            self.climbs[way].retrace(self.fronts, meeting.steps[way], meeting.place, |arc| {
                self.unpacker.push(way, arc)
            });
            if way == UP {
                self.unpacker.reverse();
            }
        }
        Some((meeting.cost, self.unpacker.nodes(from)))
    }

    /// Lays out the climb from each of `ends`, and starts it.
    pub(super) fn begin(&mut self, ends: [Option<u32>; 2]) {
        let fronts = self.fronts;
        let homes = ends.map(|node| {
            node.map_or(
                Home {
                    front: NONE,
                    place: 0,
                },
                |node| fronts.homes[node as usize],
            )
        });
        // Both walks go on at once, so that their cache misses overlap.
        let mut next = homes.map(|home| home.front);
        let mut ends = [(0, 0); 2];
        self.climbs.iter_mut().for_each(|climb| climb.len = 0);
        while next != [NONE; 2] {
            for ((climb, index), (places, own)) in
                self.climbs.iter_mut().zip(&mut next).zip(&mut ends)
            {
                let Some(&front) = fronts.fronts.get(*index as usize) else {
                    continue;
                };
                prefetch(climb.arcs, front.arcs().start);
                prefetch(&fronts.boundaries, front.boundary().start);
                climb.steps[climb.len] = Step {
                    index: *index,
                    front,
                    places: *places,
                    own: *own,
                };
                climb.len += 1;
                *places += front.size().next_multiple_of(MAX_WIDTH);
                *own += front.own();
                *index = front.parent;
            }
        }
        for (climb, home) in self
            .climbs
            .iter_mut()
            .zip(homes)
            .filter(|(climb, _)| climb.len > 0)
        {
            climb.places[..climb.steps[0].front.size()].fill(INFINITE);
            climb.places[usize::from(home.place)] = 0;
        }
    }

    fn meet(&mut self, from: u32, to: u32) -> Option<Meeting> {
        self.begin([Some(from), Some(to)]);
        let [up, down] = self
            .climbs
            .each_ref()
            .map(|climb| climb.steps[..climb.len].iter().rev());
        let shared = up.zip(down).take_while(|(a, b)| a.index == b.index).count();
        if shared == 0 {
            return None;
        }
        self.simd.run(Meet {
            boundaries: &self.fronts.boundaries,
            climbs: &mut self.climbs,
            shared,
        })
    }
}

impl Fronts {
    #[inline]
    pub(crate) fn prefetch(&self, node: u32) {
        prefetch(&self.homes, node as usize);
    }
}

struct Meet<'s, 'a> {
    boundaries: &'s [u16],
    climbs: &'s mut [Climb<'a>; 2],
    /// How many fronts at the top the climbs have in common.
    shared: usize,
}

impl Kernel for Meet<'_, '_> {
    type Output = Option<Meeting>;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> Option<Meeting> {
        let Self {
            boundaries,
            climbs,
            shared,
        } = self;
        // The least cost that each climb carries into its present front.
        let mut least = [0; 2];
        for way in [UP, DOWN] {
            let climb = &mut climbs[way];
            for step in 0..climb.len - shared {
                climb.relax(lanes, step, INFINITE);
                least[way] = climb.hand_up(lanes, step, boundaries);
            }
        }

        let mut best = Meeting {
            cost: INFINITE,
            steps: [0; 2],
            place: 0,
        };
        for left in (1..=shared).rev() {
            let steps = [climbs[UP].len - left, climbs[DOWN].len - left];
            let front = climbs[UP].steps[steps[UP]].front;
            // Any place that both have reached gives a route, and no row need be relaxed that cannot match it.
            let [up, down] =
                [UP, DOWN].map(|way| &climbs[way].places[climbs[way].steps[steps[way]].places..]);
            let known = up[..front.size()]
                .iter()
                .zip(down)
                .fold(best.cost, |known, (up, down)| known.min(up + down));
            for way in [UP, DOWN] {
                climbs[way].relax(
                    lanes,
                    steps[way],
                    (known + 1).saturating_sub(least[1 - way]).min(INFINITE),
                );
            }
            let [up, down] =
                [UP, DOWN].map(|way| &climbs[way].own[climbs[way].steps[steps[way]].own..]);
            for (place, (up, down)) in up[..front.own()].iter().zip(down).enumerate() {
                if up + down < best.cost {
                    best = Meeting {
                        cost: up + down,
                        steps,
                        place,
                    };
                }
            }
            if left == 1 {
                break;
            }
            for way in [UP, DOWN] {
                least[way] = climbs[way].hand_up(lanes, steps[way], boundaries);
            }
            if least[UP] + least[DOWN] >= best.cost {
                break;
            }
        }
        (best.cost < INFINITE).then_some(best)
    }
}

impl Climb<'_> {
    /// Settles the own nodes of a front in turn, and relaxes the rows of those that cost less than `bound`.
    #[inline(always)]
    pub(super) fn relax<L: Lanes>(&mut self, lanes: L, step: usize, bound: u32) {
        let Step {
            front, places, own, ..
        } = self.steps[step];
        let places = &mut self.places[places..][..front.size().next_multiple_of(L::WIDTH)];
        // Where the row would start in `arcs`, if it had a column for every place.
        let mut origin = front.arcs().start - 1;
        let mut relaxed = 0;
        for (row, own) in self.own[own..][..front.own()].iter_mut().enumerate() {
            *own = places[row];
            if *own < bound {
                relaxed += front.size() - row - 1;
                let start = (row + 1) / L::WIDTH * L::WIDTH;
                let cost = lanes.splat_u32(*own);
                let arcs = self.arcs[origin + start..origin + places.len()].chunks_exact(L::WIDTH);
                for (places, arcs) in places[start..].chunks_exact_mut(L::WIDTH).zip(arcs) {
                    lanes.store_u32(
                        lanes.min_u32(lanes.load_u32(places), cost + lanes.load_u32(arcs)),
                        places,
                    );
                }
            }
            origin = (origin + front.size()).wrapping_sub(row + 2);
        }
        self.relaxed += relaxed;
    }

    /// Starts the parent's front with the costs of this one's boundary. Returns the least of them.
    #[inline(always)]
    pub(super) fn hand_up<L: Lanes>(&mut self, lanes: L, step: usize, boundaries: &[u16]) -> u32 {
        let child = self.steps[step];
        let parent = self.steps[step + 1];
        let (below, above) = self.places.split_at_mut(parent.places);
        let above = &mut above[..parent.front.size().next_multiple_of(L::WIDTH)];
        for places in above.chunks_exact_mut(L::WIDTH) {
            lanes.store_u32(lanes.splat_u32(INFINITE), places);
        }
        let mut least = INFINITE;
        for (&place, &cost) in boundaries[child.front.boundary()]
            .iter()
            .zip(&below[child.places + child.front.own()..])
        {
            above[usize::from(place)] = cost;
            least = least.min(cost);
        }
        least
    }

    /// Gives the arcs from an own node of a front back down to this climb's end, the highest first. No parents were
    /// noted on the way up: a cost came either from the child unchanged, or from a row that adds up to it.
    fn retrace(
        &self,
        fronts: &Fronts,
        mut step: usize,
        mut place: usize,
        mut found: impl FnMut(usize),
    ) {
        let mut cost = self.own[self.steps[step].own + place];
        loop {
            let below = step.checked_sub(1).map(|step| &self.steps[step]);
            if let Some(child) = below
                && let Some(there) = fronts.place_in_child(&child.front, place)
                && self.places[child.places + there] == cost
            {
                step -= 1;
                place = there;
                continue;
            }
            let Step { front, own, .. } = self.steps[step];
            let rows = &self.own[own..][..place.min(front.own())];
            let Some(row) =
                (0..rows.len()).find(|&row| rows[row] + self.arcs[front.arc(row, place)] == cost)
            else {
                debug_assert!(step == 0 && cost == 0);
                return;
            };
            found(front.arc(row, place));
            place = row;
            cost = rows[row];
        }
    }
}
