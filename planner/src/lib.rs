//! How to choose: flat behaviour trees. They read facts and say which tasks start and end, and know nothing of what
//! a task does.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod explain;
mod load;
mod tick;
mod tree;

pub use tick::{Cursor, Ending, Status, TaskEvent};
pub use tree::{CHANNELS, Tree};
