//! Asking about the network, the navmesh and sight, and changing those.

pub(crate) mod changes;
pub(crate) mod lines;
pub(crate) mod links;
pub(crate) mod navmesh;
pub(crate) mod routes;
