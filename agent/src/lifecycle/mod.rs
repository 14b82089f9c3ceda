//! Becoming real and ceasing to be, and what outlasts that, a reload or a save.

pub mod body;
pub mod engage;
pub mod persistent;
pub mod reload;
pub mod spawn;
