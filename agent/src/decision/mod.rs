//! Decisions: behaviour trees, and the utility options and GOAP plans that their nodes run.

pub(crate) mod goap;
pub(crate) mod rivalry;
pub(crate) mod tree;
pub(crate) mod utility;
