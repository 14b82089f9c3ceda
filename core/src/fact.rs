//! Facts: typed values about an NPC, its target or the world.

use crate::{Column, Damage, Restore, Restorer, State, Visitor};

/// What a fact holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactType {
    /// True or false, stored as 1 or 0.
    Flag,
    /// A number.
    Number,
}

/// The column of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FactId(pub usize);

/// The facts that conditions can name, in column order.
pub type FactNames<'a> = [(&'a str, FactType)];

/// A column for each fact, and a row for each NPC.
pub struct Facts {
    columns: Vec<Column<f32>>,
}

impl Facts {
    /// `rows` rows of `facts` facts, all zero.
    pub fn new(facts: usize, rows: usize) -> Self {
        Self { columns: (0..facts).map(|_| Column::zeroed(rows)).collect() }
    }

    /// `facts` facts with no rows yet, and room for `rows`.
    pub fn with_capacity(facts: usize, rows: usize) -> Self {
        Self { columns: (0..facts).map(|_| Column::with_capacity(rows)).collect() }
    }

    /// Sets one value. Rows that are missing up to `row` are added, as zeros.
    #[inline]
    pub fn set(&mut self, fact: FactId, row: usize, value: f32) {
        self.columns[fact.0].set(row, value, 0.0);
    }

    /// One value.
    #[inline]
    pub fn get(&self, fact: FactId, row: usize) -> f32 {
        self.columns[fact.0][row]
    }

    /// Makes every fact of `row` zero.
    pub fn clear(&mut self, row: usize) {
        self.columns.iter_mut().for_each(|column| column.set(row, 0.0, 0.0));
    }

    /// Every column, for writing.
    pub fn columns(&mut self) -> &mut [Column<f32>] {
        &mut self.columns
    }
}

impl State for Facts {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        self.columns.iter().for_each(|column| column.visit(visitor));
    }
}

impl Restore for Facts {
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
        self.columns.iter_mut().try_for_each(|column| column.restore(from))
    }
}
