//! Facts: the values that conditions and scores read, and the subjects that they are about.

pub mod bias;
pub mod built_in;
pub mod reachability;
pub mod registry;
pub mod sight;
pub mod subject;
pub mod values;
pub mod write;
pub mod zone;
