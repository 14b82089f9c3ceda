//! The hierarchy that makes routes fast and keeps them exact.
//!
//! It is a customisable contraction hierarchy (Dibbelt, Strasser and Wagner, 2016), stored the way that multifrontal
//! solvers store a sparse matrix (Duff and Reid, 1983). `docs/routing.md` has the picture.
//!
//! 1. `order` ranks the nodes by nested dissection, with separators from `cut`.
//! 2. `fronts` groups them into a tree of dense blocks. Neither step depends on costs.
//! 3. `costs` prices every arc of every block.
//! 4. `search` climbs the tree from both ends, and `unpack` turns the arcs that it chose into links.
//! 5. `sweep` gives the costs between one node and many, and `repair` prices again only the rows that a change reaches.

mod costs;
mod cut;
mod fronts;
mod graph;
mod order;
mod repair;
mod search;
mod sweep;
mod unpack;
mod validate;

pub(crate) use costs::Costs;
pub(crate) use fronts::Fronts;
pub use fronts::TooDense;
pub(crate) use repair::{Dirty, Patient, Repairer, StaleRow};
pub use search::Search;
pub(crate) use sweep::Memo;
pub use sweep::Sweep;

/// The cost of an arc that cannot be travelled. Two of them still add up within a `u32`.
pub(crate) const INFINITE: u32 = u32::MAX / 2;

/// Indexes what differs between travelling an arc toward its higher node, and toward its lower one.
const UP: usize = 0;
const DOWN: usize = 1;
