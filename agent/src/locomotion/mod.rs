//! Locomotion: from where a task sends a body to the intent that the host gets.

pub mod drive;
pub mod gate;
pub mod lead;
pub mod overrides;
mod pace;
pub mod ride;
pub mod steer;
pub mod steering;
pub mod teleport;
pub mod walk;
mod walker;
