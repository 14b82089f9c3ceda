//! Where one can go: the AI network, exact routes over it while it changes, the navmesh, and following them.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod avoid;
mod change;
mod components;
mod corridor;
mod detour;
mod draw;
mod floor;
mod hierarchy;
mod journey;
mod links;
pub mod mesh;
mod network;
mod price;
mod proximity;
mod query;
mod router;
mod routing;
mod single_file;
mod spot;
mod way;

pub use avoid::{Avoidance, Disc, NEIGHBOURS, WALLS, Wish};
pub use change::{Area, Changes, MAX_AREAS, SavedChanges};
pub use corridor::{Ahead, Corridor, Finding, KnownCorners, PASSING_REACH};
pub use hierarchy::{Search, Sweep, TooDense};
pub use journey::{Hop, Journey, Leg, Stage, WINDOW, Window};
pub use links::{Link, Links};
pub use network::{MAX_NODES, Network};
pub use price::{Crossing, Flight, MAX_CROSSINGS, MAX_PROFILES, Manner, Profile, Traveller};
pub use proximity::ProximityGrid;
pub use router::{Answered, Clients, Rank, RouteBatch, Router, Start};
pub use routing::Routing;
pub use single_file::SingleFile;
pub use way::{Class, Gate, GateState, LANES, Lane, Ways};
