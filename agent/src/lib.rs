//! What a real NPC knows and does: contacts, facts, tasks, and the commands and intents that the host gets.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod act;
mod action;
mod brains;
mod command;
mod decide;
mod drive;
mod explain;
mod fact;
mod gate;
mod library;
mod positions;
mod rays;
mod resolve;
mod seat;
mod sense;
mod steer;
mod task;
mod walk;

pub use action::{Action, ActionEntry, PARAMETERS, Parameter};
pub use brains::{Agents, Scene};
pub use command::{Command, CommandKind, Outcome, OutcomeKind};
pub use fact::Catalogue;
pub use library::{Library, Mind};
pub use positions::{GOALS, PathAnswer, PathQuestion};
pub use rays::{Ray, RayAnswer};
pub use steer::{CORNERS, Gait, Intent};
pub use task::{Destination, TaskKind};
