//! Spawners, and the density of the population that they keep up.

pub(crate) mod density;
pub(crate) mod kind;
pub(crate) mod spawner;
pub(crate) mod spot;
pub(crate) mod vanished;
