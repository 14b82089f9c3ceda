//! Goal-oriented action planning: A* from the goal backward, over facts that are packed into words.
//!
//! Each value of each fact has one bit. A state sets one bit of each fact. A requirement, and so each node of the search,
//! sets the bits of the values that it rules out. Flags, choices and counts are then all handled by the same few masks.

mod bound;
mod build;
mod load;
mod search;

pub use build::Requirement;
pub use load::{Problem, Requirements, read_requirements};
pub use search::{Progress, Search};

/// Thousandths of a unit of cost. Whole numbers add up the same in any order.
pub type Cost = u64;
/// What one unit is.
pub const UNIT: Cost = 1000;
/// The most that one action costs, in units. It takes hundreds of such steps to reach what a search can count.
pub const DEAREST: f32 = 1e6;
/// The cost of what cannot be done. Any plan costs less, and the sum of two such does not overflow.
pub const NEVER: Cost = 1 << 39;

/// Where the values of one fact lie. That is always within one word.
#[derive(Clone, Copy, Debug)]
struct Field {
    word: usize,
    shift: u32,
    /// Its bits in that word.
    mask: u64,
}

impl Field {
    /// The number of the bit of its first value, over all words.
    #[inline]
    fn first(&self) -> usize {
        self.word * 64 + self.shift as usize
    }

    /// The values of a count from which adding `step` leads to one of `values`, or below zero. It stops at its highest.
    #[inline]
    fn before(&self, values: u64, step: i32) -> u64 {
        let all = self.mask >> self.shift;
        let values = (values & self.mask) >> self.shift;
        let before = match step.unsigned_abs() {
            down if step < 0 => values << down | ((1 << down) - 1),
            up => values >> up | if values > all >> 1 { !(all >> up) } else { 0 },
        };
        (before & all) << self.shift
    }
}

/// What an operator does to one fact.
#[derive(Clone, Copy, Debug)]
struct Effect {
    field: Field,
    change: Change,
}

#[derive(Clone, Copy, Debug)]
enum Change {
    /// It gets the value with this number.
    Set(u32),
    Add(i32),
}

/// An action with one of its sets of requirements.
struct Operator {
    action: usize,
    effects: Vec<Effect>,
    adds: bool,
}

/// Facts and actions.
#[derive(Default)]
pub struct Domain {
    /// The words in a state.
    words: usize,
    facts: Vec<Field>,
    /// For each bit, the bits of its fact in its word.
    fields: Vec<u64>,
    /// For each word, the lowest bit of each fact, and the highest.
    ends: Vec<[u64; 2]>,
    operators: Vec<Operator>,
    /// For each operator, `words` of each: the values that it requires not to hold, the values that it sets, and all values
    /// of the facts that it sets.
    ruled_out: Vec<u64>,
    sets: Vec<u64>,
    overwrites: Vec<u64>,
    /// All values of the facts that it changes in any way.
    touches: Vec<u64>,
}

/// The number of each bit that is set.
#[inline]
pub(crate) fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
