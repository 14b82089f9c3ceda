//! Decisions: behaviour trees, and the utility options and GOAP plans that their nodes run.

pub mod goap;
pub mod rivalry;
pub mod tree;
pub mod utility;
