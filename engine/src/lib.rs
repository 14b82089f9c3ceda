//! Populace is the NPC brain of an open-world game. It gets a [`Level`] and [`Content`], and in each frame a
//! [`World`] says who should exist, where they go and what they do, within a time budget.
//!
//! Times are seconds. Positions are in the host's [`Space`], which by default is metres, Y up and right-handed.
//!
//! A program that is written against one release builds with every later one. Structs and enums may grow, so make values with
//! their constructors, and give each `match` a last arm. Of the forms that `serde` gives, only those of ids are
//! stable. The traits of `bytemuck` are no part of that promise.
//!
//! ```
//! use populace::{Content, Host, Input, LevelBuilder, NewObject, Settings, NewStatic, Viewer, World};
//!
//! let mut level = LevelBuilder::new();
//! let (gate, square) = (level.add_node([0.0, 0.0, 0.0]), level.add_node([20.0, 0.0, 0.0]));
//! level.add_link(gate, square);
//! level.add_static(NewStatic::new("inn/table").label("table").slot([21.0, 0.0, 0.0], [1.0, 0.0, 0.0]));
//!
//! let (host, content) = (Host::default(), Content::stock());
//! let mut world = World::new(&host, &level.build(&host, |_| {})?, &content, &Settings::default())?;
//! let villager = world.create(&NewObject::new("villager", [0.0, 0.0, 0.0]))?;
//!
//! let (mut input, viewers) = (Input::new(1.0 / 60.0), [Viewer::new([150.0, 0.0, 0.0])]);
//! input.viewers = &viewers;
//! for _ in 0..20 * 60 {
//!     let output = world.step(&input)?;
//!     assert_eq!(output.bulk[0].object, villager);
//! }
//! assert_eq!(content.text(world.object(villager).unwrap().doing), "eat");
//! # Ok::<(), populace::Error>(())
//! ```

mod api;
mod content;
mod error;
mod frame;
mod host;
mod level;
mod persist;
mod streaming;
mod tools;
mod world;

pub use api::combat::directive::Directive;
pub use api::combat::positions::{Candidate, PositionQuery};
pub use api::combat::volumes::{Post, Volume};
pub use api::navigation::changes::Errand;
pub use api::navigation::lines::LineState;
pub use api::navigation::links::Link;
pub use api::navigation::navmesh::{LineEnd, Path, Polygon};
pub use api::navigation::routes::{Area, Route, Travel};
pub use api::objects::change::NewObject;
pub use api::objects::inspect::{Object, Presence};
pub use api::objects::quest::QuestGoal;
pub use api::objects::search::{Density, ObjectFilter};
pub use api::objects::statics::StaticObject;
pub use content::{Condition, Content};
pub use error::Error;
pub use frame::{BadRow, Bulk, FactValue, Input, InputArray, Output, Pose, Stepping, Viewer};
pub use host::settings::Settings;
pub use host::space::{Axis, Space, Up};
pub use host::{Host, Log, LogLevel};
#[cfg(feature = "bake")]
pub use level::bake::{Bake, Import};
pub use level::{Direction, Gate, Level, LevelBuilder, NewStatic, Position, Way};
pub use persist::replay::Replay;
pub use persist::save::{Loaded, save_attachment};
pub use persist::swap::PreparedLevel;
pub use populace_agent::{
    AlertLevel, Command, CommandKind, Gait, Intent, Note, Outcome, OutcomeKind, Parameter,
    PathAnswer, PathQuestion, Preference, Ray, RayAnswer, Script, Stimulus, SuccessRate, Targeting,
    Topic, Verdict,
};
#[cfg(feature = "bake")]
pub use populace_bake::{AgentSize, Geometry, Mesh, Surface};
pub use populace_core::draw::{
    DrawCategory, Drawing, DrawnLabel, DrawnLine, DrawnShape, ShapeKind,
};
pub use populace_core::lanes::Simd;
pub use populace_core::profile::Profiler;
pub use populace_core::{
    AreaId, Budget, CommandId, Event, EventKind, Executor, Fault, Job, Marker, MarkerKind, Name,
    ObjectId, Problem, Problems, PropId, Reason, Source, Ticket, VolumeId,
};
pub use populace_meta::{Adjustment, AdjustmentKind, Detail, DetailChange, ObjectState, Sighting};
pub use populace_nav::GateState;
pub use populace_tactics::sight::LineKind;
pub use populace_tactics::{CoverHeight, Dropped, FiringPoints, Terms};
pub use streaming::Prop;
pub use tools::draw::DrawFilter;
pub use tools::plan::Plan;
pub use tools::stats::{Memory, Stats};
pub use world::World;

/// Stands for no static object, where a `place` is a plain number.
pub const NO_PLACE: u32 = u32::MAX;

macro_rules! opaque {
    ($($type:ident $(<$life:lifetime>)?),+) => {$(
        impl std::fmt::Debug for $type $(<$life>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($type)).finish_non_exhaustive()
            }
        }
    )+};
}
opaque!(
    Content,
    Host,
    Level,
    PositionQuery<'_>,
    PreparedLevel,
    Replay,
    Stepping,
    World
);

/// What only the `populace` command and the sandbox need, for importing and checking. This, and each method that the documentation hides, may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use populace_agent::{Glossary, OpenOrder};
    #[cfg(feature = "bake")]
    pub use populace_bake::GridMap;
    pub use populace_core::schema::FactValue;
    pub use populace_core::{Cuboid, FloatMode, Spanned};

    pub use crate::content::{ContentFile, FIRST_NAMES};
    pub use crate::tools::audit::Flaw;
    #[cfg(feature = "bake")]
    pub use crate::tools::graph::Graph;
    pub use crate::tools::observe::{Assignment, Floor};
    pub use crate::tools::tables::BorrowedTables;
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/getting-started.md")]
struct GettingStarted;
