//! Asking about the network, the navmesh and sight, and changing those.

pub mod changes;
pub mod navmesh;
pub mod routes;
