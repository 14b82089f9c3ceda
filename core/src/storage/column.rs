//! One column of a structure-of-arrays table.

#![expect(
    unsafe_code,
    reason = "a second check at each access keeps small functions from being inlined"
)]

use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Aligned, MAX_WIDTH};
use crate::{Damage, Restore, Restorer, State, Visitor};

/// Plain data with a fixed capacity. It starts on a cache line, and is followed by padding, so that a kernel can
/// load a whole vector from any row and needs no scalar tail.
#[derive(Clone)]
pub struct Column<T> {
    /// Holds `capacity + MAX_WIDTH` values.
    memory: Aligned<T>,
    /// At most `capacity`.
    len: usize,
}

impl<T: Pod> Column<T> {
    /// An empty column with room for `capacity` rows.
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            memory: Aligned::zeroed(capacity.strict_add(MAX_WIDTH)),
            len: 0,
        }
    }

    /// A full column of `len` copies of `value`.
    pub fn filled(len: usize, value: T) -> Self {
        let mut column = Self::zeroed(len);
        column.fill(value);
        column
    }

    /// A full column of `len` zeros.
    pub fn zeroed(len: usize) -> Self {
        Self {
            len,
            ..Self::with_capacity(len)
        }
    }

    /// The most rows that it can hold.
    pub fn capacity(&self) -> usize {
        self.memory.len() - MAX_WIDTH
    }

    /// Whether another `push` would fail.
    pub fn is_full(&self) -> bool {
        self.len == self.capacity()
    }

    /// Adds a row.
    ///
    /// # Panics
    /// If the column is full: it never grows.
    #[inline]
    pub fn push(&mut self, value: T) {
        assert!(!self.is_full(), "a column of {} rows is full", self.len);
        self.memory[self.len] = value;
        self.len += 1;
    }

    /// Sets `row`. Rows that are missing up to there are added, as `filler`.
    #[inline]
    pub fn set(&mut self, row: usize, value: T, filler: T) {
        while self.len <= row {
            self.push(filler);
        }
        self.memory[row] = value;
    }

    /// Takes off the last row.
    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.len -= 1;
        Some(last)
    }

    /// Drops every row.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Replaces the rows with `values`, which must fit.
    pub fn replace(&mut self, values: impl IntoIterator<Item = T>) {
        self.clear();
        values.into_iter().for_each(|value| self.push(value));
    }

    /// Drops the rows that `keep` refuses, and keeps the order of the rest.
    pub fn retain(&mut self, keep: impl Fn(T) -> bool) {
        for row in 0..std::mem::take(&mut self.len) {
            if keep(self.memory[row]) {
                self.push(self.memory[row]);
            }
        }
    }

    /// Makes it `len` rows of zeros.
    pub fn reset(&mut self, len: usize) {
        assert!(
            len <= self.capacity(),
            "a column of {} rows cannot hold {len}",
            self.capacity()
        );
        self.len = len;
        self.fill(Zeroable::zeroed());
    }

    /// The rows and the padding after them. What the padding holds is unspecified: kernels mask it out.
    #[inline]
    pub fn padded(&self) -> &[T] {
        &self.memory[..self.len + MAX_WIDTH]
    }

    /// All rows, as a part that can be split between jobs.
    pub fn part(&mut self) -> Part<'_, T> {
        Part {
            first: 0,
            rows: self,
        }
    }
}

impl<T: Pod> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let values: Vec<T> = values.into_iter().collect();
        let mut column = Self::zeroed(values.len());
        column.copy_from_slice(&values);
        column
    }
}

impl<T: Pod> Deref for Column<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: whatever raises `len` has checked it against the capacity.
        unsafe { self.memory.get_unchecked(..self.len) }
    }
}

impl<T: Pod> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { self.memory.get_unchecked_mut(..self.len) }
    }
}

impl<T: Pod> State for Column<T> {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.rows(self, self.capacity());
    }
}

impl<T: Pod> Restore for Column<T> {
    /// A column that was made full must be full again. Any other takes as many rows as fit.
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
        from.fill(|rows| {
            let fits = if self.is_full() {
                rows == self.len
            } else {
                rows <= self.capacity()
            };
            fits.then(|| {
                self.len = rows;
                &mut self[..]
            })
        })
    }
}

/// Rows that can be dealt out to jobs, so that each job can write its own rows and no others.
pub trait Parts: Sized {
    /// Splits off the rows before `row`, and keeps the rest.
    fn take_before(&mut self, row: usize) -> Self;

    /// Cuts `rows`, which must ascend, into runs of `grain`, and pairs each run with the part that holds it.
    fn deal(mut self, rows: &[u32], grain: usize) -> impl Iterator<Item = (&[u32], Self)> {
        rows.chunks(grain)
            .map(move |run| (run, self.take_before(run[run.len() - 1] as usize + 1)))
    }
}

/// A run of a column's rows, indexed by their row in the whole column.
pub struct Part<'a, T> {
    first: usize,
    rows: &'a mut [T],
}

impl<T> Parts for Part<'_, T> {
    fn take_before(&mut self, row: usize) -> Self {
        let (before, rest) = std::mem::take(&mut self.rows).split_at_mut(row - self.first);
        let first = std::mem::replace(&mut self.first, row);
        self.rows = rest;
        Part {
            first,
            rows: before,
        }
    }
}

impl<T> Index<usize> for Part<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, row: usize) -> &T {
        &self.rows[row.wrapping_sub(self.first)]
    }
}

impl<T> IndexMut<usize> for Part<'_, T> {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut T {
        &mut self.rows[row.wrapping_sub(self.first)]
    }
}
