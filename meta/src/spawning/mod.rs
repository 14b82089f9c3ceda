//! Spawners, and the density of the population that they keep up.

pub mod density;
pub mod kind;
pub mod spawner;
pub mod spot;
pub mod upkeep;
pub mod vanished;
