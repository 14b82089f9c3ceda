//! Finding each body's nearest neighbours.

use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd, rows_of};
use populace_core::{Column, Grid, flat};

use crate::NEIGHBOURS;

/// A body that is this many metres higher or lower is on another floor.
const STOREY: f32 = 1.5;
/// In a dense crowd, a search first tries a circle that should hold this many bodies.
const EXPECTED: f32 = 1.6 * NEIGHBOURS as f32;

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
        // Each key is a squared distance and then a body, so keys sort by distance.
        let mut keys = [u64::MAX; NEIGHBOURS];
        let mut count = 0;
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
                    let body = order[place];
                    let square = squares[(place - first) % MAX_WIDTH];
                    let mut key = u64::from(square.to_bits()) << 32 | u64::from(body);
                    key = if body == self.own { u64::MAX } else { key };
                    count += usize::from(body != self.own);
                    // An insertion with no branch.
                    for kept in &mut keys {
                        (*kept, key) = (key.min(*kept), key.max(*kept));
                    }
                }
            }
        }
        let bodies = keys.map(|key| if key == u64::MAX { 0 } else { key as u32 });
        (bodies, count.min(NEIGHBOURS))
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
