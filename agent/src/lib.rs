//! What a real NPC knows and does: contacts, facts, tasks, and the commands and intents that the host gets.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod act;
mod action;
mod brains;
mod command;
mod decide;
mod explain;
mod fact;
mod gate;
mod library;
mod positions;
mod resolve;
mod seat;
mod sense;
mod steer;
mod task;

pub use action::{Action, ActionEntry, PARAMETERS, Parameter};
pub use brains::{Agents, Scene};
pub use command::{Command, CommandKind, Outcome, OutcomeKind};
pub use fact::Catalogue;
pub use library::{Library, Mind};
pub use sense::{Ray, RayAnswer};
pub use steer::{CORNERS, Gait, Intent};
pub use task::{Destination, TaskKind};
