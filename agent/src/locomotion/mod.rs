//! Locomotion: from where a task sends a body to the intent that the host gets.

pub(crate) mod detour;
pub(crate) mod drive;
pub(crate) mod gate;
pub(crate) mod overrides;
pub(crate) mod ride;
pub(crate) mod steer;
pub(crate) mod walk;
