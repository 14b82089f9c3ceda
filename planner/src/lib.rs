//! How to choose: flat behaviour trees, and planning. Trees read facts and say which tasks start and end, and know nothing of what
//! a task does.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod explain;
pub mod goap;
mod load;
mod tick;
mod tree;

pub use tick::{Cursor, Ending, Status, TaskEvent};
pub use tree::{CHANNELS, Tree};
