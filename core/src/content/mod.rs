//! Reading what designers write, and the names, facts and conditions in it.

pub(crate) mod bounded;
pub(crate) mod condition;
pub(crate) mod deserializer;
pub(crate) mod fact;
pub(crate) mod marker;
pub(crate) mod name;
pub(crate) mod reader;
pub mod schema;
pub(crate) mod source;
pub(crate) mod spanned;
