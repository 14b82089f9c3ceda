//! The sandbox's geometry: square cells that stop both bodies and sight.

use std::collections::{BTreeMap, VecDeque};

use glam::{IVec2, Vec2};

/// Which cells are walls. All outside the map is wall.
pub(crate) struct Walls {
    cell: f32,
    size: [usize; 2],
    bits: Vec<u64>,
}

impl Walls {
    /// An open map of `size` cells, each `cell` metres wide.
    pub(crate) fn new(size: [usize; 2], cell: f32) -> Self {
        Self {
            cell,
            size,
            bits: vec![0; (size[0] * size[1]).div_ceil(64)],
        }
    }

    pub(crate) fn block(&mut self, [column, row]: [usize; 2]) {
        let index = row * self.size[0] + column;
        self.bits[index / 64] |= 1 << (index % 64);
    }

    fn is_wall(&self, cell: Vec2) -> bool {
        let column = cell.x as usize;
        let row = cell.y as usize;
        let inside = cell.min_element() >= 0.0 && column < self.size[0] && row < self.size[1];
        !inside
            || self.bits[(row * self.size[0] + column) / 64] >> ((row * self.size[0] + column) % 64)
                & 1
                == 1
    }

    pub(crate) fn contains(&self, place: Vec2) -> bool {
        self.is_wall((place / self.cell).floor())
    }

    /// Whether a straight line meets no wall. It visits each cell on the way, after Amanatides and Woo (1987).
    pub(crate) fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let from = from / self.cell;
        let to = to / self.cell;
        let mut cell = from.floor();
        let last = to.floor();
        let step = (to - from).signum();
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

    /// The points of a way from one place to another, by the middles of open cells, if there is one within 40,000 cells.
    pub(crate) fn path(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let [start, end] = [from, to].map(|place| (place / self.cell).floor().as_ivec2());
        let mut came_from = BTreeMap::from([(end.to_array(), end)]);
        let mut open = VecDeque::from([end]);
        while !came_from.contains_key(&start.to_array()) {
            let cell = open.pop_front()?;
            if came_from.len() >= 40_000 || self.contains(to) {
                return None;
            }
            for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step) {
                if !self.is_wall(next.as_vec2()) && !came_from.contains_key(&next.to_array()) {
                    came_from.insert(next.to_array(), cell);
                    open.push_back(next);
                }
            }
        }
        let cells = std::iter::successors(Some(start), |&cell| {
            (cell != end).then(|| came_from[&cell.to_array()])
        });
        let mut points = vec![from];
        let mut last = from;
        for point in cells
            .map(|cell| (cell.as_vec2() + 0.5) * self.cell)
            .chain([to])
        {
            let anchor = points[points.len() - 1];
            let aside = (point - points[points.len() - 1])
                .perp()
                .normalize_or_zero()
                * 0.4;
            points.extend(
                [aside, -aside]
                    .into_iter()
                    .any(|aside| !self.is_clear(anchor + aside, point + aside))
                    .then_some(last),
            );
            last = point;
        }
        Some([points, vec![to]].concat())
    }

    /// Where a body ends that tries to move: it slides along a wall that it meets.
    pub(crate) fn slide(&self, from: Vec2, by: Vec2) -> Vec2 {
        let tries = [by, by * Vec2::X, by * Vec2::Y].map(|by| from + by);
        tries
            .into_iter()
            .find(|&to| to != from && self.is_clear(from, to))
            .unwrap_or(from)
    }
}
