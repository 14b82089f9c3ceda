//! What a real NPC knows and does: contacts, facts, tasks, options and plans, and the commands and intents that the host
//! gets.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod act;
mod action;
mod brains;
mod choose;
mod command;
mod decide;
mod drive;
mod explain;
mod fact;
mod gate;
mod history;
mod keepsakes;
mod library;
mod load;
mod plan;
mod positions;
mod rays;
mod resolve;
mod revise;
mod seat;
mod sense;
mod steer;
mod stimulus;
mod task;
mod walk;

pub use action::{Action, PARAMETERS, Parameter};
pub use brains::{Agents, Scene};
pub use command::{Command, CommandKind, Outcome, OutcomeKind};
pub use explain::{Note, Topic, Verdict};
pub use fact::Catalogue;
pub use keepsakes::Keepsakes;
pub use library::{Library, Mind};
pub use load::Loader;
pub use plan::SuccessRate;
pub use positions::{GOALS, PathAnswer, PathQuestion};
pub use rays::{Ray, RayAnswer};
pub use steer::{CORNERS, Gait, Intent};
pub use stimulus::Stimulus;
