//! Where to stand in a fight: covers, searches, dodges, volumes and posts.

pub mod evade;
pub mod hazard;
pub mod positions;
pub mod post;
pub mod search;
pub mod volume;
