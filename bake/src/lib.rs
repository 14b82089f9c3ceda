//! From files and triangles to a level: import, navmesh, sight and positions.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod advice;
mod covers;
mod geometry;
mod grid_map;
mod import;
mod islands;
mod navmesh;
mod road_graph;
mod tiles;

pub use geometry::{Geometry, Mesh, Refusal, Surface};
pub use grid_map::GridMap;
pub use import::{read_gltf, read_markers, read_obj};
pub use road_graph::RoadGraph;
pub use tiles::{AgentSize, Baked, Plan, bake};
