//! Routes, the navmesh, and bodies that move on those.

mod changes;
mod distant;
mod ground;
mod links;
mod obstacles;
mod patrols;
pub mod routes;
mod steering;
mod walking;
