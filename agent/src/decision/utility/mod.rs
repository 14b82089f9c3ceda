//! Utility AI: options, their scores and their cooldowns.

pub mod choose;
pub mod cooldowns;
pub mod option;
pub mod overrides;
