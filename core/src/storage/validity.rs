//! The words in which each table states what must hold of it between two frames.

use std::fmt::Display;

use bytemuck::NoUninit;
use glam::Vec3;

/// No id or count that only ever goes up gets this far.
pub const MOST_COUNT: u64 = 1 << 62;

/// A rule that a table breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The table, and the row of it.
    pub place: String,
    /// What should hold.
    pub rule: &'static str,
}

/// The first rule that is broken, if any is.
pub type Validity = Result<(), Breach>;

/// Returns the [`Breach`] of the first rule that does not hold. So each may count on those before it.
#[macro_export]
macro_rules! ensure {
    ($($rule:literal: $holds:expr),+ $(,)?) => {$(
        let holds: bool = $holds;
        if !holds {
            return Err($crate::validity::Breach { place: String::new(), rule: $rule });
        }
    )+};
}

/// Says that a breach lies within `place`.
pub fn within(place: impl Display, validity: Validity) -> Validity {
    validity.map_err(|Breach { place: inner, rule }| Breach {
        place: if inner.is_empty() {
            place.to_string()
        } else {
            format!("{place}, {inner}")
        },
        rule,
    })
}

/// Whether `point` could lie in a level, or as far from one as any distance in content leads.
pub fn is_point(point: Vec3) -> bool {
    point.to_array().iter().all(|axis| axis.abs() <= 2e5)
}

/// Whether `number` is finite, and small enough to square.
pub fn is_tame(number: f32) -> bool {
    number.abs() <= 1e15
}

/// Whether each four bytes of `value` are within ten million of zero, as a float. So is any count up to a billion.
pub fn are_tame<T: NoUninit>(value: &T) -> bool {
    bytemuck::bytes_of(value)
        .as_chunks()
        .0
        .iter()
        .all(|&word| f32::from_le_bytes(word).abs() <= 1e7)
}

/// Whether `values` are all zeros.
pub fn are_blank<T: NoUninit>(values: &[T]) -> bool {
    // With no early exit, this is done in SIMD.
    let bytes = bytemuck::cast_slice::<T, u8>(values);
    bytes.iter().fold(0, |bits, byte| bits | byte) == 0
}

/// Whether the `key` of each of `items` is greater than the one before.
pub fn ascend<T, K: PartialOrd>(items: &[T], key: impl Fn(&T) -> K) -> bool {
    items.is_sorted_by(|a, b| key(a) < key(b))
}
