//! Facts: the values that conditions and scores read, and the subjects that they are about.

pub(crate) mod built_in;
pub(crate) mod reachability;
pub(crate) mod registry;
pub(crate) mod subject;
pub(crate) mod values;
