//! Dynamic and static objects, and what they have: parents, labels, facts and items.

pub mod family;
pub mod label;
pub mod lifecycle;
pub mod mortality;
pub mod property;
pub mod relation;
pub mod ring;
pub mod state;
pub mod statics;
pub mod table;
