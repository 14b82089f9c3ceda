//! Dynamic and static objects, and what they have: parents, labels, facts and items.

pub(crate) mod family;
pub(crate) mod label;
pub(crate) mod mortality;
pub(crate) mod property;
pub(crate) mod relation;
pub(crate) mod ring;
pub(crate) mod state;
pub(crate) mod statics;
pub(crate) mod table;
