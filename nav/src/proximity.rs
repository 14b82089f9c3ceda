//! Finding each body's nearest neighbours.

use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd, rows_of};
use populace_core::{Column, Grid, flat};

use crate::NEIGHBOURS;

/// A body that is this many metres higher or lower is on another floor.
const STOREY: f32 = 1.5;
/// In a dense crowd, a search first tries a circle that should hold this many bodies.
const EXPECTED: f32 = 1.6 * NEIGHBOURS as f32;
/// The most bodies that a search holds before it drops the farther ones.
const CANDIDATES: usize = 2 * MAX_WIDTH;

/// Bodies behind a grid, with their coordinates in its order.
pub struct ProximityGrid {
    grid: Grid,
    /// X, Y and Z.
    coordinates: [Column<f32>; 3],
}

impl ProximityGrid {
    /// An empty one, for up to `capacity` bodies.
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            grid: Grid::with_capacity(capacity, 1),
            coordinates: [(); 3].map(|()| Column::with_capacity(capacity)),
        }
    }

    /// Holds the `bodies` that have these indexes into `positions`. One at an infinite height is nobody's neighbour.
    pub fn set(&mut self, bodies: &[u32], positions: &[Vec3]) {
        self.grid
            .sort(bodies.len(), |nth| flat(positions[bodies[nth] as usize]));
        self.grid.renumber(bodies);
        for column in &mut self.coordinates {
            column.reset(bodies.len());
        }
        let [xs, ys, zs] = &mut self.coordinates;
        let columns = xs.iter_mut().zip(ys.iter_mut()).zip(zs.iter_mut());
        for (((x, y), z), &body) in columns.zip(self.grid.order()) {
            (*x, *y, *z) = positions[body as usize].into();
        }
    }

    /// The bodies on the same floor and within `range` of the body `own` at `position`, the nearest first, and how many there are.
    pub fn neighbours(
        &self,
        simd: Simd,
        own: u32,
        position: Vec3,
        range: f32,
    ) -> ([u32; NEIGHBOURS], usize) {
        let search = |range| {
            simd.run(Search {
                bodies: self,
                own,
                position,
                range,
            })
        };
        let crowded_range = self.grid.radius_of(flat(position), EXPECTED);
        if crowded_range < 0.7 * range {
            let found = search(crowded_range);
            if found.1 == NEIGHBOURS {
                return found;
            }
        }
        search(range)
    }
}

struct Search<'a> {
    bodies: &'a ProximityGrid,
    own: u32,
    position: Vec3,
    range: f32,
}

impl Kernel for Search<'_> {
    type Output = ([u32; NEIGHBOURS], usize);

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> Self::Output {
        let grid = &self.bodies.grid;
        let order = grid.order();
        let [xs, ys, zs] = self.bodies.coordinates.each_ref().map(Column::padded);
        let mut candidates = Candidates::default();
        let mut squares = [0.0; MAX_WIDTH];
        for span in grid.spans(flat(self.position), self.range) {
            for first in span.clone().step_by(L::WIDTH) {
                let x = lanes.load(&xs[first..]) - lanes.splat(self.position.x);
                let y = lanes.load(&ys[first..]) - lanes.splat(self.position.y);
                let z = lanes.load(&zs[first..]) - lanes.splat(self.position.z);
                let square = x * x + z * z;
                let is_near = lanes.lt(square, lanes.splat(self.range * self.range))
                    & lanes.lt(lanes.abs(y), lanes.splat(STOREY));
                lanes.store(square, &mut squares);
                for place in rows_of(lanes.bits(is_near), first, span.end) {
                    if candidates.count == CANDIDATES {
                        candidates.keep_nearest(lanes);
                    }
                    let body = order[place];
                    candidates.bodies[candidates.count] = body;
                    candidates.squares[candidates.count] = squares[(place - first) % MAX_WIDTH];
                    candidates.count += usize::from(body != self.own);
                }
            }
        }
        candidates.keep_nearest(lanes);
        let bodies = std::array::from_fn(|nth| candidates.bodies[nth]);
        (bodies, candidates.count)
    }
}

/// The bodies that a search has found in range, each with the square of its distance.
struct Candidates {
    bodies: [u32; CANDIDATES],
    squares: [f32; CANDIDATES],
    count: usize,
}

impl Default for Candidates {
    #[inline(always)]
    fn default() -> Self {
        Self {
            bodies: [0; CANDIDATES],
            squares: [0.0; CANDIDATES],
            count: 0,
        }
    }
}

impl Candidates {
    /// Keeps the nearest, in order. The place of each is the number of those before it, which takes no branch to count.
    #[inline(always)]
    fn keep_nearest<L: Lanes>(&mut self, lanes: L) {
        let mut kept = Self::default();
        let present = (1_u64 << self.count) - 1;
        for nth in 0..self.count {
            let own = lanes.splat(self.squares[nth]);
            let mut nearer = 0;
            let mut farther = 0;
            for first in (0..self.count).step_by(L::WIDTH) {
                let others = lanes.load(&self.squares[first..]);
                nearer |= u64::from(lanes.bits(lanes.lt(others, own))) << first;
                farther |= u64::from(lanes.bits(lanes.lt(own, others))) << first;
            }
            // Of two that are as near, the one that was found first comes first.
            let earlier = (1 << nth) - 1;
            let rank = ((nearer & present) | (earlier & !farther)).count_ones() as usize;
            kept.bodies[rank] = self.bodies[nth];
            kept.squares[rank] = self.squares[nth];
        }
        kept.count = self.count.min(NEIGHBOURS);
        *self = kept;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_sorting_all_bodies_finds() {
        let mut random = populace_core::Random::new(7, 0);
        // A thin crowd on two floors, with a dense one in its middle.
        let positions: Vec<_> = (0..600)
            .map(|nth| {
                let size = if nth < 300 { 80.0 } else { 10.0 };
                let [x, z] = [(); 2].map(|()| random.between(-0.5, 0.5) * size);
                Vec3::new(x, (nth % 2) as f32 * 3.0, z)
            })
            .collect();
        let bodies: Vec<u32> = (0..600).filter(|body| body % 7 != 0).collect();
        let mut grid = ProximityGrid::with_capacity(600);
        grid.set(&bodies, &positions);
        for &own in &bodies {
            let position = positions[own as usize];
            let square = |body: u32| flat(positions[body as usize] - position).length_squared();
            let mut expected = bodies.clone();
            expected.retain(|&body| body != own && body % 2 == own % 2 && square(body) < 64.0);
            expected.sort_by_key(|&body| square(body).to_bits());
            expected.truncate(NEIGHBOURS);
            for simd in Simd::available() {
                let (found, count) = grid.neighbours(simd, own, position, 8.0);
                assert_eq!(found[..count], expected);
            }
        }
    }
}
