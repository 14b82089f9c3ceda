//! Finding the nearest of a fixed set of points.

use glam::Vec2;

use crate::lanes::{Kernel, Lanes, Simd, prefetch, rows_of, vectors};
use crate::{Column, Grid, State, Visitor};

/// A fixed set of numbered points, for finding the nearest that pass a test.
#[derive(Clone)]
pub struct PointIndex {
    /// Its order holds the points' own numbers.
    grid: Grid,
    x: Column<f32>,
    z: Column<f32>,
}

impl PointIndex {
    /// Indexes the points whose numbers are `ids`.
    pub fn new(ids: &[u32], point: impl Fn(u32) -> Vec2) -> Self {
        let mut grid = Grid::new(ids.len(), 1, |index| point(ids[index]));
        grid.renumber(ids);
        let x = grid.order().iter().map(|&id| point(id).x).collect();
        let z = grid.order().iter().map(|&id| point(id).y).collect();
        Self { grid, x, z }
    }

    /// The numbers of its points, in no order.
    pub fn ids(&self) -> &[u32] {
        self.grid.order()
    }

    /// Up to `N` accepted points whose distance from `centre` is in `range`, the nearest first. It gives at least
    /// one if there is one, but does not widen its search for the others.
    pub fn nearest<const N: usize>(
        &self,
        simd: Simd,
        centre: Vec2,
        range: [f32; 2],
        accept: impl Fn(u32) -> bool,
    ) -> impl Iterator<Item = u32> {
        self.nearest_with_notice::<N>(simd, centre, range, |_| {}, accept)
    }

    /// Like [`Self::nearest`], but `notice` hears beforehand of the points that will most likely be
    /// tested, so that it can prefetch what `accept` reads.
    pub fn nearest_with_notice<const N: usize>(
        &self,
        simd: Simd,
        centre: Vec2,
        range: [f32; 2],
        notice: impl Fn(u32),
        accept: impl Fn(u32) -> bool,
    ) -> impl Iterator<Item = u32> {
        let found: [_; N] = simd.run(Nearest {
            index: self,
            centre,
            range,
            notice,
            accept,
        });
        found
            .into_iter()
            .take_while(|(distance, _)| distance.is_finite())
            .map(|(_, id)| id)
    }
}

impl State for PointIndex {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        self.grid.visit(visitor);
        self.x.visit(visitor);
        self.z.visit(visitor);
    }
}

struct Nearest<'a, P, F, const N: usize> {
    index: &'a PointIndex,
    centre: Vec2,
    range: [f32; 2],
    notice: P,
    accept: F,
}

impl<P: Fn(u32), F: Fn(u32) -> bool, const N: usize> Kernel for Nearest<'_, P, F, N> {
    /// Squared distances and ids.
    type Output = [(f32, u32); N];

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> Self::Output {
        let Self {
            index,
            centre,
            range: [least, most],
            notice,
            accept,
        } = self;
        let centre_x = lanes.splat(centre.x);
        let centre_z = lanes.splat(centre.y);
        let mut list = Shortlist {
            best: [(f32::INFINITY, 0); N],
            untested: [0; UNTESTED],
            count: 0,
        };
        let mut hole = least;
        for radius in index.grid.radii(centre, least, most) {
            let inner = lanes.splat(hole * hole);
            let mut outer = lanes.splat(radius * radius);
            for span in index.grid.ring(centre, hole, radius) {
                prefetch(&index.x, span.start);
                prefetch(&index.z, span.start);
                prefetch(index.grid.order(), span.start);
            }
            for span in index.grid.ring(centre, hole, radius) {
                let points = vectors::<L, _>(index.x.padded(), &span)
                    .zip(vectors::<L, _>(index.z.padded(), &span));
                for (vector, (x, z)) in points.enumerate() {
                    let dx = lanes.load(x) - centre_x;
                    let dz = lanes.load(z) - centre_z;
                    let squared = dx * dx + dz * dz;
                    let inside = lanes.bits(lanes.le(inner, squared) & lanes.le(squared, outer));
                    for row in rows_of(inside, span.start + vector * L::WIDTH, span.end) {
                        let squared =
                            centre.distance_squared(Vec2::new(index.x[row], index.z[row]));
                        if list.offer(squared, row) {
                            list.test(index.grid.order(), &notice, &accept);
                            outer = lanes.splat(list.best[N - 1].0.min(radius * radius));
                        }
                    }
                }
            }
            list.test(index.grid.order(), &notice, &accept);
            if list.best[0].0.is_finite() {
                break;
            }
            hole = radius;
        }
        list.best
    }
}

/// The most points that wait for their test.
const UNTESTED: usize = 64;
/// How many tests ahead a point is noticed.
const NOTICE: usize = 8;

/// The nearest accepted points so far. A test misses the cache several times, so points gather and the nearest is tested first.
struct Shortlist<const N: usize> {
    best: [(f32, u32); N],
    /// The bits of each squared distance, above its place in the grid's order.
    untested: [u64; UNTESTED],
    count: usize,
}

impl<const N: usize> Shortlist<N> {
    /// Returns whether there is no room for another.
    #[inline(always)]
    fn offer(&mut self, squared: f32, row: usize) -> bool {
        self.untested[self.count] = u64::from(squared.to_bits()) << 32 | row as u64;
        self.count += usize::from(squared < self.best[N - 1].0);
        self.count == UNTESTED
    }

    fn test(&mut self, ids: &[u32], notice: &impl Fn(u32), accept: &impl Fn(u32) -> bool) {
        let untested = &mut self.untested[..std::mem::take(&mut self.count)];
        untested.sort_unstable();
        let id = |key: u64| ids[key as u32 as usize];
        untested
            .iter()
            .take(NOTICE)
            .for_each(|&key| notice(id(key)));
        for (nth, &key) in untested.iter().enumerate() {
            let squared = f32::from_bits((key >> 32) as u32);
            if squared >= self.best[N - 1].0 {
                break;
            }
            if let Some(&later) = untested.get(nth + NOTICE) {
                notice(id(later));
            }
            let id = id(key);
            if accept(id) {
                let place = self.best.iter().filter(|other| other.0 <= squared).count();
                self.best.copy_within(place..N - 1, place + 1);
                self.best[place] = (squared, id);
            }
        }
    }
}
