//! Explaining, drawing and checking real NPCs. Nothing here changes what they do.

pub(crate) mod audit;
pub(crate) mod draw;
pub(crate) mod explain;
pub(crate) mod glossary;
pub(crate) mod history;
pub(crate) mod note;
pub(crate) mod observe;
pub(crate) mod validate;
