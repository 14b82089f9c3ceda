//! Facts: typed values about an NPC, its target, its group or the world.

use std::ops::Range;

use bytemuck::Pod;
use toml::de::DeValue;

use crate::{Column, Damage, Reader, Restore, Restorer, Spanned, State, Value, Visitor};

/// What a fact holds. Every value is stored as a number.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum FactType {
    /// True or false, as 1 or 0.
    Flag,
    /// Any number.
    Number,
    /// One of these words, as its place among them.
    Choice(Vec<String>),
    /// A whole number from zero up to this.
    Count(u32),
}

/// What content does to a fact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// It gets this value.
    Set(f32),
    /// This is added, as far as its range allows.
    Add(f32),
}

impl Change {
    /// What it makes of `value`, whatever the range.
    #[inline]
    pub fn of(self, value: f32) -> f32 {
        match self {
            Self::Set(new) => new,
            Self::Add(step) => value + step,
        }
    }
}

impl FactType {
    /// The highest value that a plan tells from those above it.
    pub const HIGHEST: u32 = 63;

    /// A choice of `values` or a count up to `max`, as the table at `span` declares it.
    pub fn declared(
        reader: &mut Reader<'_>,
        span: Range<usize>,
        values: Option<Vec<Spanned<String>>>,
        max: Option<u32>,
    ) -> Option<Self> {
        match (values, max) {
            (Some(words), None) if (1..=64).contains(&words.len()) => {
                match (1..words.len()).find(|&place| words[..place].contains(&words[place])) {
                    Some(again) => reader.fail(words[again].span(), "this value is listed twice"),
                    None => Some(Self::Choice(
                        words.into_iter().map(Spanned::into_inner).collect(),
                    )),
                }
            }
            (None, Some(most @ 1..=Self::HIGHEST)) => Some(Self::Count(most)),
            _ => reader.fail(
                span,
                "give either `values`, with 1 to 64 names, or a `max` from 1 to 63",
            ),
        }
    }

    /// Its highest value, unless it is any number.
    pub fn highest(&self) -> Option<u32> {
        match self {
            Self::Flag => Some(1),
            Self::Number => None,
            Self::Choice(words) => Some(words.len() as u32 - 1),
            Self::Count(most) => Some(*most),
        }
    }

    /// Whether it can have the finite `value`.
    #[inline]
    pub fn has(&self, value: f32) -> bool {
        self.highest()
            .is_none_or(|most| (0.0..=most as f32).contains(&value) && value.fract() == 0.0)
    }

    /// What its `value` is as one of `other`. A word is known by its text.
    pub fn as_one_of(&self, other: &Self, value: f32) -> Option<f32> {
        match (self, other) {
            (Self::Choice(own), Self::Choice(words)) => words
                .iter()
                .position(|word| Some(word) == own.get(value as usize))
                .map(|place| place as f32),
            (Self::Choice(_), _) | (_, Self::Choice(_)) => None,
            _ => Some(value),
        }
    }

    /// `value`, for a person.
    pub fn text(&self, value: f32) -> String {
        match self {
            Self::Flag => (value != 0.0).to_string(),
            Self::Choice(words) => words
                .get(value as usize)
                .map_or("none", String::as_str)
                .into(),
            Self::Count(_) => value.to_string(),
            Self::Number => format!("{value:.1}"),
        }
    }

    /// Reads one of its values.
    pub fn read(&self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<f32> {
        match self {
            Self::Flag => reader.read::<bool>(value).map(f32::from),
            Self::Choice(words) => {
                let word = reader.read(value)?;
                reader
                    .find("value", &word, words.iter().map(String::as_str))
                    .map(|place| place as f32)
            }
            _ => {
                let number = reader.read::<f32>(value)?;
                if number.is_finite() && self.has(number) {
                    return Some(number);
                }
                let count = self
                    .highest()
                    .map(|most| format!("expected a count from 0 to {most}"));
                reader.fail(
                    value.span(),
                    count.unwrap_or("expected a finite number".into()),
                )
            }
        }
    }

    /// Reads a value, or a step such as `"-1"`.
    pub fn read_change(&self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<Change> {
        let (Self::Count(_) | Self::Number, DeValue::String(text)) = (self, value.get_ref()) else {
            return self.read(reader, value).map(Change::Set);
        };
        let is_step = |step: &f32| {
            text.trim().starts_with(['+', '-']) && step.is_normal() && self.has(step.abs())
        };
        text.replace(' ', "")
            .parse()
            .ok()
            .filter(is_step)
            .map(Change::Add)
            .or_else(|| {
                let count = self.highest().map(|most| {
                    format!("expected a count, or a step from \"-{most}\" to \"+{most}\"")
                });
                reader.fail(
                    value.span(),
                    count.unwrap_or("expected a number, or a step such as \"+2.5\"".into()),
                )
            })
    }

    /// Reads a requirement, as a bit for each value that meets it. The last bit stands for all higher counts too.
    pub fn read_requirement(&self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u64> {
        let Some(most) = self.highest() else {
            let remedy =
                "declare a flag such as `low = { is = \"health < 20\" }`, and require that";
            return reader.fail(
                value.span(),
                format!("a plan cannot reason about a number: {remedy}"),
            );
        };
        let bit = |reader: &mut Reader<'_>, value: &Value<'_>, count: u32| match most {
            ..=Self::HIGHEST => Some(1_u64 << count.min(most)),
            _ if count < Self::HIGHEST => Some(1 << count),
            _ => reader.fail(value.span(), "a plan tells counts apart only up to 62"),
        };
        let one = |reader: &mut Reader<'_>, value: &Value<'_>| {
            self.read(reader, value)
                .and_then(|count| bit(reader, value, count as u32))
        };
        match (self, value.get_ref()) {
            (_, DeValue::Array(list)) if list.is_empty() => {
                reader.fail(value.span(), "no value can meet an empty list")
            }
            (_, DeValue::Array(list)) => Some(
                list.iter()
                    .filter_map(|item| one(reader, item))
                    .fold(0, |a, b| a | b),
            ),
            (Self::Count(_), DeValue::String(text)) => {
                let text = text.trim();
                let (sign, number) =
                    text.split_at(text.find(|letter| !"<>=!".contains(letter)).unwrap_or(0));
                let is_sign = ["<", "<=", ">", ">=", "!="].contains(&sign);
                let number = match number.trim().parse::<u32>() {
                    Ok(number) if is_sign => number,
                    _ => {
                        let cause = "expected a count, or a comparison such as \">= 2\"";
                        return reader.fail(value.span(), cause);
                    }
                };
                bit(reader, value, number)?;
                let holds = |&count: &u32| match count.cmp(&number) {
                    std::cmp::Ordering::Less => sign.starts_with(['<', '!']),
                    std::cmp::Ordering::Equal => sign == "<=" || sign == ">=",
                    std::cmp::Ordering::Greater => sign.starts_with(['>', '!']),
                };
                let allowed = (0..=most.min(Self::HIGHEST))
                    .filter(holds)
                    .map(|count| 1 << count)
                    .reduce(|a, b| a | b);
                allowed.or_else(|| {
                    reader.fail(
                        value.span(),
                        format!("no count from 0 to {most} meets this"),
                    )
                })
            }
            _ => one(reader, value),
        }
    }
}

/// The number of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FactId(pub usize);

/// The facts that content can name, in the order of their numbers.
pub type FactNames = [(String, FactType)];

/// A column for each of some facts, and a row for each object.
pub struct Facts<T = f32> {
    columns: Vec<Column<T>>,
}

impl<T: Pod> Facts<T> {
    /// `rows` rows of `facts` facts, all zero.
    pub fn new(facts: usize, rows: usize) -> Self {
        Self {
            columns: (0..facts).map(|_| Column::zeroed(rows)).collect(),
        }
    }

    /// Columns with no rows yet, and room for these many.
    pub fn with_capacities(rows: impl Iterator<Item = usize>) -> Self {
        Self {
            columns: rows.map(Column::with_capacity).collect(),
        }
    }

    /// Sets one value, unless its column has no room at all. Rows that are missing up to `row` are added, as zeros.
    #[inline]
    pub fn set(&mut self, column: usize, row: usize, value: T) {
        if self.columns[column].capacity() > 0 {
            self.columns[column].set(row, value, T::zeroed());
        }
    }

    /// One column.
    #[inline]
    pub fn column(&self, column: usize) -> &Column<T> {
        &self.columns[column]
    }

    /// Makes every fact of `row` zero.
    pub fn clear(&mut self, row: usize) {
        (0..self.columns.len()).for_each(|column| self.set(column, row, T::zeroed()));
    }

    /// Every column, for writing.
    pub fn columns(&mut self) -> &mut [Column<T>] {
        &mut self.columns
    }
}

impl<T: Pod> State for Facts<T> {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        self.columns.iter().for_each(|column| column.visit(visitor));
    }
}

impl<T: Pod> Restore for Facts<T> {
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
        self.columns
            .iter_mut()
            .try_for_each(|column| column.restore(from))
    }
}
