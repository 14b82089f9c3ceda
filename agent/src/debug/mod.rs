//! Explaining, drawing and checking real NPCs. Nothing here changes what they do.

pub mod audit;
pub mod decisions;
pub mod draw;
pub mod explain;
pub mod glossary;
pub mod history;
pub mod note;
pub mod observe;
pub mod validate;
