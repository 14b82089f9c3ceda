//! Perception: what an NPC sees and hears, how alert that makes it, and whom it takes as its target.

pub mod alert;
pub mod contact;
pub mod corpse;
pub mod delivery;
pub mod rays;
pub mod report;
pub mod rules;
pub mod sector;
pub mod sense;
pub mod stimulus;
pub mod telegraph;
pub mod thinkers;
