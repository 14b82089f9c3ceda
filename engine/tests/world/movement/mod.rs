//! Routes, the navmesh, and bodies that move on those.

mod changes;
mod ground;
mod links;
mod obstacles;
pub mod routes;
mod walking;
