//! Tasks: the leaves of trees, from their start to their end, and the commands that they send to the host.

pub mod act;
pub mod action;
pub mod claims;
pub mod command;
pub mod context;
pub mod course;
pub mod kinds;
pub mod task;
