//! The machinery of Populace, and the words that all of its crates share.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod archive;
mod bounded;
mod budget;
mod claim;
mod clock;
mod column;
mod condition;
mod cuboid;
pub mod draw;
mod event;
mod fact;
mod fair_queue;
mod fault;
mod float_mode;
mod grid;
mod id;
mod jobs;
pub mod lanes;
mod marker;
mod name;
mod point_index;
mod points;
pub mod profile;
mod random;
mod reader;
mod ring;
mod rows;
pub mod soundness;
mod source;
mod space;
mod state;
mod sync;
mod table;
mod ticket;
mod tiling;

pub use archive::{Archive, Damage, Format, Restorer, Writer, decode, encode};
pub use bounded::{Metres, Within};
pub use budget::{Budget, Meter, Tape};
pub use claim::{CHOICES, Claim, ClaimRequest, Claims};
pub use clock::{
    ClockKind, Clocks, DAY, Duration, PlayDuration, SECOND, Time, nanoseconds, seconds,
};
pub use column::{Column, Part, Parts};
pub use condition::{Condition, Test};
pub use cuboid::Cuboid;
pub use event::{Cause, Event, EventKind, Events, Reason};
pub use fact::{Change, FactId, FactNames, FactType, Facts};
pub use fair_queue::FairQueue;
pub use fault::Fault;
pub use float_mode::FloatMode;
pub use grid::Grid;
pub use id::{AreaId, CommandId, IdPool, ObjectId, PropId, Ticket, VolumeId};
pub use jobs::{Crew, Errand, Executor, Job, Jobs};
pub use marker::{Marker, MarkerKind};
pub use name::{Name, Names, Renamed, fill_form, is_letter};
pub use point_index::PointIndex;
pub use points::Points;
pub use random::Random;
pub use reader::{Reader, Value, hash_value, moved, one_or_more, without};
pub use ring::{clip_ring, nearest_in_ring, nearest_on_segment, ring_area, sides};
pub use rows::{Rows, RowsPart};
pub use source::{Problem, Problems, Source, unknown};
pub use space::{Heading, WORLD_RADIUS, check_position, flat, flat_direction, stored_position};
pub use state::{
    Piece, Restore, State, Visitor, hash, hash_bytes, hash_key, hash_layout, hash_tables, memory,
    walk,
};
pub use ticket::Tickets;
pub use tiling::{TILE, TilesAlong, tile_corner, tile_of, tiles_over};

/// Stands for "no row" wherever a `u32` refers to one.
pub const NONE: u32 = u32::MAX;
