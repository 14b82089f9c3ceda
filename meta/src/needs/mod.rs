//! Needs: what objects do with their day, in any presence.

pub mod choice;
pub mod conduct;
pub mod ending;
pub mod flee;
pub mod following;
pub mod mood;
pub mod need;
pub mod pursuit;
pub mod routine;
pub mod schedule;
