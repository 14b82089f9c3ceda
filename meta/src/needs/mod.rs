//! Needs: what objects do with their day, in any presence.

pub mod bounds;
pub mod choice;
pub mod conduct;
pub mod flee;
pub mod following;
pub mod mood;
pub mod need;
pub mod pause;
pub mod pursuit;
pub(crate) mod retry;
pub mod schedule;
pub mod start;
pub mod stroll;
