//! Needs: what objects do with their day, in any presence.

pub(crate) mod choice;
pub(crate) mod conduct;
pub(crate) mod flee;
pub(crate) mod mood;
pub(crate) mod need;
pub(crate) mod pursuit;
pub(crate) mod routine;
pub(crate) mod schedule;
