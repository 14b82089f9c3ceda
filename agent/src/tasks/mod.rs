//! Tasks: the leaves of trees, from their start to their end, and the commands that they send to the host.

pub(crate) mod act;
pub(crate) mod action;
pub(crate) mod arc;
pub(crate) mod begin;
pub(crate) mod command;
pub(crate) mod course;
pub(crate) mod evade;
pub(crate) mod make;
pub(crate) mod movement;
pub(crate) mod resolve;
pub(crate) mod task;
