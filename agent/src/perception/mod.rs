//! Perception: what an NPC sees and hears, how alert that makes it, and whom it takes as its target.

pub(crate) mod alert;
pub(crate) mod contact;
pub(crate) mod corpse;
pub(crate) mod rays;
pub(crate) mod rules;
pub(crate) mod sector;
pub(crate) mod sense;
pub(crate) mod stimulus;
pub(crate) mod telegraph;
