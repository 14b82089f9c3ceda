//! Where to stand in a fight: covers, searches, volumes and zones.

pub mod evade;
pub mod positions;
pub mod post;
pub mod search;
pub mod volume;
