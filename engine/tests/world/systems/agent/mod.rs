//! The systems of `agent`, with a module for each feature.

mod decision;
mod directives;
mod facts;
mod lifecycle;
mod locomotion;
mod party;
mod perception;
mod squad;
mod tactical;
mod tasks;
