//! A uniform grid over the map, in front of every search by distance.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::{Column, State, Visitor, flat};

/// Metres by which a search errs on the safe side, which covers rounding in the caller's test of distance.
const MARGIN: f32 = 0.01;

/// Points sorted by cell. The cells of a grid row are adjacent in that order, so a query is a few long spans, which
/// suits kernels. Its user keeps the points' columns, in the order of [`Grid::order`].
#[derive(Clone)]
pub struct Grid {
    origin: Vec2,
    cell: f32,
    width: usize,
    height: usize,
    /// Where each cell starts in `order`, and then the end.
    starts: Column<u32>,
    order: Column<u32>,
    points_per_cell: usize,
}

impl Grid {
    /// An empty grid for up to `capacity` points, with about one cell for every `points_per_cell`.
    pub fn with_capacity(capacity: usize, points_per_cell: usize) -> Self {
        let starts = Column::with_capacity(capacity / points_per_cell + 2);
        let order = Column::with_capacity(capacity);
        Self {
            origin: Vec2::ZERO,
            cell: 1.0,
            width: 0,
            height: 0,
            starts,
            order,
            points_per_cell,
        }
    }

    /// A grid of `count` points.
    pub fn new(count: usize, points_per_cell: usize, point: impl Fn(usize) -> Vec2) -> Self {
        let mut grid = Self::with_capacity(count, points_per_cell);
        grid.sort(count, point);
        grid
    }

    /// Replaces the points. It does not allocate.
    pub fn sort(&mut self, count: usize, point: impl Fn(usize) -> Vec2) {
        let first = if count == 0 { Vec2::ZERO } else { point(0) };
        let (low, high) = (0..count)
            .map(&point)
            .fold((first, first), |(low, high), p| (low.min(p), high.max(p)));
        let size = high - low;
        let cells = count / self.points_per_cell + 1;
        self.origin = low;
        self.cell = (size.x * size.y / cells as f32).sqrt().max(1.0);
        loop {
            self.width = (size.x / self.cell) as usize + 1;
            self.height = (size.y / self.cell) as usize + 1;
            if self.width * self.height <= cells {
                break;
            }
            self.cell *= 1.125;
        }

        // A counting sort, filled from the back so that each cell's end becomes its start.
        self.starts.reset(self.width * self.height + 1);
        self.order.reset(count);
        for index in 0..count {
            let cell = self.cell_of(point(index));
            self.starts[cell] += 1;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        for index in (0..count).rev() {
            let cell = self.cell_of(point(index));
            self.starts[cell] -= 1;
            self.order[self.starts[cell] as usize] = index as u32;
        }
    }

    #[inline]
    fn coordinates(&self, point: Vec2) -> (usize, usize) {
        let at = (point - self.origin) * (1.0 / self.cell);
        (
            (at.x as u32 as usize).min(self.width - 1),
            (at.y as u32 as usize).min(self.height - 1),
        )
    }

    #[inline]
    fn cell_of(&self, point: Vec2) -> usize {
        let (x, y) = self.coordinates(point);
        y * self.width + x
    }

    /// Opposite corners of a rectangle that holds every point.
    pub fn bounds(&self) -> [Vec2; 2] {
        [
            self.origin,
            self.origin + Vec2::new(self.width as f32, self.height as f32) * self.cell,
        ]
    }

    /// For each place in the sorted order, the point that is there.
    #[inline]
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Has [`Self::order`] give `ids[n]` for the nth point.
    pub fn renumber(&mut self, ids: &[u32]) {
        self.order
            .iter_mut()
            .for_each(|index| *index = ids[*index as usize]);
    }

    /// The radius of a circle that would hold `count` points, if they lay as densely as in the cell of `centre`.
    #[inline]
    pub fn radius_of(&self, centre: Vec2, count: f32) -> f32 {
        let cell = self.cell_of(centre);
        let in_cell = self.starts[cell + 1] - self.starts[cell];
        self.cell * (count / (std::f32::consts::PI * in_cell as f32)).sqrt()
    }

    /// Spans of the sorted order that hold every point within `radius` of `centre`, and some others.
    #[inline]
    pub fn spans(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = Range<usize>> + '_ {
        let (rows, columns) = self.square(centre, radius);
        rows.map(move |row| self.span(row, columns.clone()))
            .filter(|span| !span.is_empty())
    }

    /// As [`Self::spans`], but without the cells that lie wholly within `hole` of `centre`.
    #[inline]
    pub(crate) fn ring(
        &self,
        centre: Vec2,
        hole: f32,
        radius: f32,
    ) -> impl Iterator<Item = Range<usize>> + '_ {
        let (rows, columns) = self.square(centre, radius);
        let centre = (centre - self.origin) / self.cell;
        let hole = (hole - MARGIN).max(0.0) / self.cell;
        let both_sides = move |row: usize| {
            let farthest = (centre.y - row as f32 - 0.5).abs() + 0.5;
            let half = (hole * hole - farthest * farthest).max(0.0).sqrt();
            let start =
                (((centre.x - half + 1.0).max(0.0)) as usize).clamp(columns.start, columns.end);
            let end = ((centre.x + half) as usize).clamp(start, columns.end);
            let (start, end) = if start == end {
                (columns.end, columns.end)
            } else {
                (start, end)
            };
            [
                self.span(row, columns.start..start),
                self.span(row, end..columns.end),
            ]
        };
        rows.flat_map(both_sides).filter(|span| !span.is_empty())
    }

    /// The rows and the columns of the cells round a circle.
    #[inline]
    fn square(&self, centre: Vec2, radius: f32) -> (Range<usize>, Range<usize>) {
        if self.order.is_empty() {
            return (0..0, 0..0);
        }
        let reach = radius + MARGIN;
        let (left, top) = self.coordinates(centre - reach);
        let (right, bottom) = self.coordinates(centre + reach);
        (top..bottom + 1, left..right + 1)
    }

    #[inline]
    fn span(&self, row: usize, columns: Range<usize>) -> Range<usize> {
        let starts = &self.starts[row * self.width..];
        starts[columns.start] as usize..starts[columns.end] as usize
    }

    /// The point nearest to `centre` in space, of those that `accept` takes. Of two as near, the lower number wins.
    pub fn nearest(
        &self,
        centre: Vec3,
        point: impl Fn(u32) -> Vec3,
        accept: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let mut best = (f32::INFINITY, 0);
        let mut hole = 0.0;
        for radius in self.radii(flat(centre), 0.0, f32::INFINITY) {
            for span in self.ring(flat(centre), hole, radius) {
                for &index in &self.order[span] {
                    let candidate = (point(index).distance_squared(centre), index);
                    if candidate < best && accept(index) {
                        best = candidate;
                    }
                }
            }
            if best.0 <= radius * radius {
                break;
            }
            hole = radius;
        }
        best.0.is_finite().then_some(best.1)
    }

    /// Radii for a search that widens from just over `least` until it finds something. The last is `most`, or covers
    /// every point.
    pub fn radii(&self, centre: Vec2, least: f32, most: f32) -> impl Iterator<Item = f32> + use<> {
        let [_, far_corner] = self.bounds();
        let most = most.min(
            (centre - self.origin)
                .abs()
                .max((centre - far_corner).abs())
                .length()
                + 1.0,
        );
        let first = (least + self.cell * 0.25).min(most);
        std::iter::successors(Some(first), move |&radius| {
            (radius < most).then(|| (least + (radius - least) * 2.5).min(most))
        })
    }
}

impl State for Grid {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        self.starts.visit(visitor);
        self.order.visit(visitor);
    }
}
