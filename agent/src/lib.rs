//! What a real NPC knows and does: contacts, facts, tasks, options and plans, and the commands and intents that the host
//! gets.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

pub mod coordinator;
pub mod debug;
pub mod decision;
pub mod definitions;
pub mod directive;
pub mod facts;
pub mod lifecycle;
pub mod load;
pub mod locomotion;
pub mod party;
pub mod perception;
pub mod resolve;
mod scene;
mod select;
pub mod squad;
mod tables;
pub mod tactical;
pub mod tasks;

pub use debug::audit::LabelUse;
pub use debug::glossary::Glossary;
pub use debug::note::{Note, Topic, Verdict};
pub use debug::observe::OpenOrder;
pub use decision::goap::{Obstacle, SuccessRate};
pub use decision::utility::option::Preference;
pub use definitions::{AgentDefinitions, AgentType};
pub use directive::{Brief, Layer, Needs};
pub use facts::registry::FactRegistry;
pub use lifecycle::persistent::PersistentState;
pub use load::Loader;
pub use locomotion::steer::{CORNERS, Gait, Intent};
pub use party::{PartyRules, Targeting};
pub use perception::alert::AlertLevel;
pub use perception::rays::{Ray, RayAnswer};
pub use perception::rules::Senses;
pub use perception::stimulus::Stimulus;
pub use scene::Scene;
pub use squad::bark::Bark;
pub use squad::disturbance::DisturbanceRules;
pub use squad::token::Token;
pub use tables::{Agents, Brains, Decisions, GRAIN, Knowledge};
pub use tactical::positions::{GOALS, Inquiry, Judged, PathAnswer, PathQuestion};
pub use tactical::post::{Posting, Script};
pub use tactical::volume::{MAX_VOLUMES, Volume, Volumes};
pub use tasks::action::{Action, PARAMETERS, Parameter};
pub use tasks::command::{Command, CommandKind, Outcome, OutcomeKind};

/// The tables of content that only this crate reads, for their schemas.
pub mod entries {
    pub use crate::directive::DirectiveRules;
    pub use crate::load::Node;
    pub use crate::load::facts::{FactEntry, MotiveEntry};
    pub use crate::load::goals::GoalEntry;
    pub use crate::load::options::OptionEntry;
    pub use crate::load::plans::{ItemEntry, ObjectEntry};
    pub use crate::load::squads::{RoleEntry, SubjectEntry};
    pub use crate::load::stimuli::StimulusEntry;
    pub use crate::perception::rules::{AlertEntry, SightEntry, ThreatEntry};
    pub use crate::tactical::volume::VolumeRules;
    pub use crate::tasks::action::ActionEntry;
}
