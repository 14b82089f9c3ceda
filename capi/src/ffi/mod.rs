//! What every call needs at the boundary with C.

pub mod pointer;
pub mod process;
pub mod status;
