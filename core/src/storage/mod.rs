//! Tables of plain data, the ids of their rows, and the claims and tickets that refer to them.

pub(crate) mod claim;
pub(crate) mod column;
pub(crate) mod fair_queue;
pub(crate) mod id;
pub(crate) mod rows;
pub(crate) mod table;
pub(crate) mod ticket;
pub mod validity;
