//! Becoming real and ceasing to be, and what outlasts that, a reload or a save.

pub(crate) mod creations;
pub(crate) mod engage;
pub(crate) mod persistent;
pub(crate) mod reload;
pub(crate) mod spawn;
