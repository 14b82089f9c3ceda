//! Making, changing, finding and reading objects.

pub mod change;
pub mod quest;
pub mod search;
pub mod statics;
