//! An index of circles on the map that come, move and go one at a time.

use glam::{IVec2, Vec2};

use crate::NONE;

/// The cells along one side of a level. The grid wraps round, so it covers any world.
const SIDE: i32 = 64;
/// The metres of a cell on each level. A circle lies on the first level whose cells are at least as wide as it is.
const CELLS: [f32; 4] = [8.0, 64.0, 512.0, 1e6];

#[derive(Clone, Copy)]
struct Entry {
    centre: Vec2,
    radius: f32,
    /// The next entry of its cell, or `NONE`.
    next: u32,
}

/// Finds the circles that are near a place. Each has a number. No call but [`Self::new`] allocates.
#[derive(Clone)]
pub struct CircleIndex {
    /// For each level and cell, its first entry or `NONE`.
    heads: Vec<u32>,
    /// By number. One that is not in the index has a radius below zero.
    entries: Vec<Entry>,
    counts: [u32; CELLS.len()],
}

fn level_of(radius: f32) -> usize {
    let level = CELLS.iter().position(|&cell| 2.0 * radius <= cell);
    level.unwrap_or(CELLS.len() - 1)
}

#[inline]
fn cell_at(level: usize, place: Vec2) -> IVec2 {
    // The offset keeps the coordinates above zero, where a cast rounds down.
    (place.clamp(Vec2::splat(-1e6), Vec2::splat(1e6)) / CELLS[level] + 131_072.0).as_ivec2()
}

#[inline]
fn head_of(level: usize, cell: IVec2) -> usize {
    (level * SIDE as usize + (cell.y % SIDE) as usize) * SIDE as usize + (cell.x % SIDE) as usize
}

impl CircleIndex {
    /// The most circles that [`Self::near`] can list.
    pub const MOST_LISTED: usize = 1024;

    /// An empty index for the numbers below `capacity`.
    pub fn new(capacity: usize) -> Self {
        let absent = Entry {
            centre: Vec2::ZERO,
            radius: -1.0,
            next: NONE,
        };
        Self {
            heads: vec![NONE; CELLS.len() * (SIDE * SIDE) as usize],
            entries: vec![absent; capacity],
            counts: [0; CELLS.len()],
        }
    }

    /// Puts the circle with this `number` somewhere, whether or not it was in the index.
    pub fn insert(&mut self, number: usize, centre: Vec2, radius: f32) {
        self.remove(number);
        let level = level_of(radius);
        let head = &mut self.heads[head_of(level, cell_at(level, centre))];
        self.entries[number] = Entry {
            centre,
            radius,
            next: std::mem::replace(head, number as u32),
        };
        self.counts[level] += 1;
    }

    /// Takes out the circle with this `number`, if it is in the index.
    pub fn remove(&mut self, number: usize) {
        let entry = self.entries[number];
        if entry.radius < 0.0 {
            return;
        }
        let level = level_of(entry.radius);
        let mut link = &mut self.heads[head_of(level, cell_at(level, entry.centre))];
        while *link as usize != number {
            let next = *link as usize;
            link = &mut self.entries[next].next;
        }
        *link = entry.next;
        self.entries[number].radius = -1.0;
        self.counts[level] -= 1;
    }

    /// Calls `visit` with the number of each circle that meets the rectangle from `low` to `high`. Their order depends on how they
    /// came, so no result may depend on it.
    #[inline]
    pub fn for_each_near(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(usize)) {
        for level in (0..CELLS.len()).filter(|&level| self.counts[level] > 0) {
            let first = cell_at(level, low - CELLS[level] / 2.0);
            let last = cell_at(level, high + CELLS[level] / 2.0).min(first + (SIDE - 1));
            for row in first.y..=last.y {
                for column in first.x..=last.x {
                    let mut number = self.heads[head_of(level, IVec2::new(column, row))] as usize;
                    while let Some(entry) = self.entries.get(number) {
                        let nearest = entry.centre.max(low).min(high);
                        if nearest.distance_squared(entry.centre) <= entry.radius * entry.radius {
                            visit(number);
                        }
                        number = entry.next as usize;
                    }
                }
            }
        }
    }

    /// The numbers of the circles that meet the rectangle from `low` to `high`, ascending. They must be below [`Self::MOST_LISTED`].
    #[inline]
    pub fn near(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = usize> + Clone + use<> {
        let mut words = [0_u64; Self::MOST_LISTED / 64];
        let mut used = 0_u32;
        self.for_each_near(low, high, |number| {
            words[number / 64] |= 1 << (number % 64);
            used |= 1 << (number / 64);
        });
        std::iter::from_fn(move || {
            let place = used.trailing_zeros() as usize;
            let word = words.get_mut(place)?;
            let bit = word.trailing_zeros() as usize;
            *word &= *word - 1;
            if *word == 0 {
                used &= used - 1;
            }
            Some(64 * place + bit)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn it_finds_just_what_a_scan_does_as_circles_come_move_and_go() {
        let mut random = Random::new(1, 0);
        let mut place = |spread: f32| {
            Vec2::new(
                random.between(-spread, spread),
                random.between(-spread, spread),
            )
        };
        let mut index = CircleIndex::new(200);
        let mut circles = [None; 200];
        let mut found_any = 0;
        for round in 0..4000 {
            let number = round * 7 % 200;
            let radius = place([3.0, 30.0, 400.0][round % 3]).x;
            circles[number] = (radius >= 0.0).then(|| (place(700.0), radius));
            match circles[number] {
                Some((centre, radius)) => index.insert(number, centre, radius),
                None => index.remove(number),
            }
            let low = place(700.0);
            let high = low + place([5.0, 900.0][round % 2]).abs();
            let found: Vec<_> = index.near(low, high).collect();
            let meets = |(centre, radius): (Vec2, f32)| {
                centre.clamp(low, high).distance_squared(centre) <= radius * radius
            };
            let expected = (0..200).filter(|&number| circles[number].is_some_and(meets));
            assert_eq!(found, expected.collect::<Vec<_>>());
            found_any += found.len();
        }
        assert!(found_any > 4000);
    }
}
