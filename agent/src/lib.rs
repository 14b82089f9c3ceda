//! What a real NPC knows and does: contacts, facts, tasks, options and plans, and the commands and intents that the host
//! gets.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod act;
mod action;
mod alert;
mod brains;
mod choose;
mod command;
mod contact;
mod cooldowns;
mod course;
mod decide;
mod detour;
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
mod post;
mod rays;
mod resolve;
mod revise;
mod ride;
mod search;
mod seat;
mod sense;
mod senses;
mod steer;
mod stimulus;
mod task;
mod volume;
mod walk;

pub use action::{Action, PARAMETERS, Parameter};
pub use alert::AlertLevel;
pub use brains::{Agents, Scene};
pub use command::{Command, CommandKind, Outcome, OutcomeKind};
pub use explain::{Note, Topic, Verdict};
pub use fact::Catalogue;
pub use keepsakes::Keepsakes;
pub use library::{Library, Mind};
pub use load::Loader;
pub use plan::SuccessRate;
pub use positions::{GOALS, Inquiry, Judged, PathAnswer, PathQuestion};
pub use post::{Posting, Script};
pub use rays::{Ray, RayAnswer};
pub use senses::Senses;
pub use steer::{CORNERS, Gait, Intent};
pub use stimulus::Stimulus;
pub use volume::{MAX_VOLUMES, Volume, Volumes};
