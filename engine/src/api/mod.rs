//! The calls that a game makes between frames. Each checks its input, is recorded, and hands on to the crate that has the rule.

mod arguments;
pub(crate) mod calls;
pub(crate) mod combat;
pub(crate) mod navigation;
pub(crate) mod objects;
