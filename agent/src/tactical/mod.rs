//! Where to stand in a fight: covers, searches, volumes and zones.

pub(crate) mod positions;
pub(crate) mod post;
pub(crate) mod search;
pub(crate) mod volume;
pub(crate) mod zone;
