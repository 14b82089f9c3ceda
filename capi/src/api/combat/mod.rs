//! Steering how NPCs fight and decide.

pub mod decision;
pub mod directive;
pub mod party;
pub mod positions;
pub mod volumes;
