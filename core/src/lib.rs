//! The machinery of Populace, and the words that all of its crates share.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod budget;
mod clock;
mod content;
mod debug;
mod event;
mod fault;
mod float_mode;
mod jobs;
pub mod lanes;
mod persist;
mod random;
mod spatial;
mod storage;
mod sync;

pub use budget::{Budget, Meter, Tape};
pub use clock::{
    ClockKind, Clocks, DAY, Duration, PlayDuration, SECOND, Time, nanoseconds, seconds,
};
pub use content::bounded::{Metres, Within};
pub use content::condition::{Condition, Test};
pub use content::deserializer::keys_of;
pub use content::fact::{Change, FactId, FactNames, FactType, Facts};
pub use content::marker::{Marker, MarkerKind};
pub use content::name::{Name, Names, Renamed, fill_form, is_letter};
pub use content::reader::{Reader, Value, hash_value, moved, one_or_more, without};
pub use content::schema;
pub use content::source::{Problem, Problems, Source, unknown};
pub use content::spanned::Spanned;
pub use debug::{draw, profile};
pub use event::{Cause, Event, EventKind, Events, Reason};
pub use fault::Fault;
pub use float_mode::FloatMode;
pub use jobs::{Awake, BackgroundTask, Crew, Executor, Job, Jobs, Timing};
pub use persist::archive::{Archive, Damage, Format, Restorer, Writer, decode, encode};
pub use persist::state::{
    Piece, Restore, State, Visitor, hash, hash_bytes, hash_key, hash_layout, hash_tables, memory,
    walk,
};
pub use random::Random;
pub use spatial::circle_index::CircleIndex;
pub use spatial::cuboid::Cuboid;
pub use spatial::grid::Grid;
pub use spatial::point_index::PointIndex;
pub use spatial::points::Points;
pub use spatial::ring::{clip_ring, nearest_in_ring, nearest_on_segment, ring_area, sides};
pub use spatial::space::{
    Heading, WORLD_RADIUS, check_position, flat, flat_direction, stored_position,
};
pub use spatial::tiling::{TILE, TilesAlong, tile_corner, tile_of, tiles_over};
pub use storage::claim::{CHOICES, Claim, ClaimRequest, Claims};
pub use storage::column::{Column, Part, Parts};
pub use storage::fair_queue::FairQueue;
pub use storage::id::{AreaId, CommandId, IdPool, ObjectId, PropId, Ticket, VolumeId};
pub use storage::rows::{Rows, RowsPart};
pub use storage::ticket::Tickets;
pub use storage::validity;

/// Stands for "no row" wherever a `u32` refers to one.
pub const NONE: u32 = u32::MAX;
