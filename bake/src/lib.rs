//! From files to a level: grid maps and road graphs.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod grid_map;
mod road_graph;

pub use grid_map::GridMap;
pub use road_graph::RoadGraph;
