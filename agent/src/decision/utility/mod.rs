//! Utility AI: options, their scores and their cooldowns.

pub(crate) mod choose;
pub(crate) mod cooldowns;
pub(crate) mod option;
pub(crate) mod overrides;
