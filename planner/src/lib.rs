//! How to choose: behaviour trees, utility scores and planning. They read facts, and know nothing of what a task does.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

pub mod goap;
mod score;
pub mod tree;

pub use score::{Curves, Part, PointsIf, Score};
