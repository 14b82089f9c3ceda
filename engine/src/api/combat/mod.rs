//! Steering how NPCs fight and decide.

pub(crate) mod decision;
pub(crate) mod directive;
pub(crate) mod party;
pub(crate) mod positions;
pub(crate) mod volumes;
