//! Hashing and saving state.

pub(crate) mod archive;
pub(crate) mod state;
