//! Spawners, and the population that they keep up.

pub mod kind;
pub mod spawner;
pub mod spot;
pub mod upkeep;
pub mod vanished;
