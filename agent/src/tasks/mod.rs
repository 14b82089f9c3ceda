//! Tasks: the leaves of trees, from their start to their end, and the commands that they send to the host.

pub(crate) mod act;
pub(crate) mod action;
pub(crate) mod command;
pub(crate) mod context;
pub(crate) mod course;
pub(crate) mod evade;
pub(crate) mod kinds;
mod positioning;
pub(crate) mod resolve;
pub(crate) mod task;
