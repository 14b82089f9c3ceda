//! Saves and recordings, and giving a running world other content or another level.

pub(crate) mod call;
pub(crate) mod recording;
pub(crate) mod reload;
pub(crate) mod replay;
pub(crate) mod save;
pub(crate) mod swap;
