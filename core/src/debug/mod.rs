//! Debug drawing and profiling.

pub mod draw;
pub mod profile;
