//! The sandbox's geometry: square cells that stop both bodies and sight.

use glam::Vec2;

/// Which cells are walls. All outside the map is wall.
pub(crate) struct Walls {
    cell: f32,
    size: [usize; 2],
    bits: Vec<u64>,
}

impl Walls {
    /// An open map of `size` cells, each `cell` metres wide.
    pub(crate) fn new(size: [usize; 2], cell: f32) -> Self {
        Self { cell, size, bits: vec![0; (size[0] * size[1]).div_ceil(64)] }
    }

    pub(crate) fn block(&mut self, [column, row]: [usize; 2]) {
        let index = row * self.size[0] + column;
        self.bits[index / 64] |= 1 << (index % 64);
    }

    fn is_wall(&self, cell: Vec2) -> bool {
        let (column, row) = (cell.x as usize, cell.y as usize);
        let inside = cell.min_element() >= 0.0 && column < self.size[0] && row < self.size[1];
        !inside || self.bits[(row * self.size[0] + column) / 64] >> ((row * self.size[0] + column) % 64) & 1 == 1
    }

    pub(crate) fn contains(&self, place: Vec2) -> bool {
        self.is_wall((place / self.cell).floor())
    }

    /// Whether a straight line meets no wall. It visits each cell on the way, after Amanatides and Woo (1987).
    pub(crate) fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (from, to) = (from / self.cell, to / self.cell);
        let (mut cell, last, step) = (from.floor(), to.floor(), (to - from).signum());
        // How far along the line the next column and the next row begin, and how far each is from the one after.
        let stride = Vec2::ONE / (to - from).abs().max(Vec2::splat(1e-9));
        let mut next = (cell + step.max(Vec2::ZERO) - from).abs() * stride;
        while !self.is_wall(cell) {
            if cell == last {
                return true;
            }
            let axis = usize::from(cell.x == last.x || (cell.y != last.y && next.y < next.x));
            cell[axis] += step[axis];
            next[axis] += stride[axis];
        }
        false
    }

    /// Where a body ends that tries to move: it slides along a wall that it meets.
    pub(crate) fn slide(&self, from: Vec2, by: Vec2) -> Vec2 {
        let tries = [by, by * Vec2::X, by * Vec2::Y].map(|by| from + by);
        tries.into_iter().find(|&to| to != from && self.is_clear(from, to)).unwrap_or(from)
    }
}
