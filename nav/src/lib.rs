//! Where one can go: the AI network, exact routes over it, and following them.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod components;
mod dijkstra;
mod hierarchy;
mod journey;
mod links;
mod network;
mod router;

pub use hierarchy::{Search, TooDense};
pub use journey::{Journey, Leg, Stage, WINDOW, Window};
pub use links::{Link, Links};
pub use network::{MAX_NODES, Network};
pub use router::{Router, Urgency};
