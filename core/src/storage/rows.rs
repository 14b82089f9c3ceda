//! A table whose rows are as long as content makes them.

use std::ops::{Index, IndexMut};

use bytemuck::Pod;

use crate::{Column, Parts, state};

/// Rows of one length, end to end.
pub struct Rows<T> {
    values: Column<T>,
    length: usize,
}

state!([T: Pod] Rows<T> { "values" = values });

impl<T: Pod> Rows<T> {
    /// `rows` rows of `length` zeros.
    pub fn new(rows: usize, length: usize) -> Self {
        Self {
            values: Column::zeroed(rows * length),
            length,
        }
    }

    /// Makes `row` all zeros.
    pub fn clear(&mut self, row: usize) {
        self[row].fill(T::zeroed());
    }

    /// All rows, as a part that can be split between jobs.
    pub fn part(&mut self) -> RowsPart<'_, T> {
        RowsPart {
            first: 0,
            length: self.length,
            values: &mut self.values,
        }
    }
}

impl<T: Pod> Index<usize> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.values[row * self.length..][..self.length]
    }
}

impl<T: Pod> IndexMut<usize> for Rows<T> {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.length..][..self.length]
    }
}

/// A run of [`Rows`], known by their number in the whole.
pub struct RowsPart<'a, T> {
    first: usize,
    length: usize,
    values: &'a mut [T],
}

impl<T> RowsPart<'_, T> {
    /// One row.
    #[inline]
    pub fn row(&mut self, row: usize) -> &mut [T] {
        &mut self.values[(row - self.first) * self.length..][..self.length]
    }
}

impl<T> Parts for RowsPart<'_, T> {
    fn take_before(&mut self, row: usize) -> Self {
        let (before, rest) =
            std::mem::take(&mut self.values).split_at_mut((row - self.first) * self.length);
        self.values = rest;
        RowsPart {
            first: std::mem::replace(&mut self.first, row),
            length: self.length,
            values: before,
        }
    }
}
