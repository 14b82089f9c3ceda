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

mod audit;
#[cfg(feature = "bake")]
mod bake;
mod brain;
mod changes;
mod charge;
mod content;
mod directive;
mod draw;
mod error;
mod frame;
#[cfg(feature = "bake")]
mod graph;
mod ground;
mod host;
mod inspect;
mod level;
mod lines;
mod links;
mod navigation;
mod observe;
mod parent;
mod party;
mod plan;
mod query;
mod quest;
mod recording;
mod reload;
mod replay;
mod resident;
mod save;
mod search;
mod settings;
mod skip;
mod space;
mod statics;
mod swap;
mod tactics;
mod tooling;
mod validate;
mod warnings;
mod world;

#[cfg(feature = "bake")]
pub use bake::{Bake, Import};
pub use changes::Errand;
pub use charge::NewObject;
pub use content::{Condition, Content};
pub use directive::Directive;
pub use draw::DrawFilter;
pub use error::Error;
pub use frame::{BadRow, Bulk, FactValue, Input, InputArray, Output, Pose, Stepping, Viewer};

pub use ground::{LineEnd, Path, Polygon};
pub use host::{Host, Log, LogLevel};
pub use inspect::{Memory, Object, Presence, Stats};
pub use level::{Direction, Gate, Level, LevelBuilder, NewStatic, Position, Way};
pub use lines::LineState;
pub use links::Link;
pub use navigation::{Area, Route, Travel};
pub use plan::Plan;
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
pub use query::{Candidate, PositionQuery};
pub use quest::QuestGoal;
pub use replay::Replay;
pub use resident::Prop;
pub use save::{Loaded, save_attachment};
pub use search::{Density, ObjectFilter};
pub use settings::Settings;
pub use space::{Axis, Space, Up};
pub use statics::StaticObject;
pub use swap::PreparedLevel;
pub use tactics::{Post, Volume};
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
    pub use populace_core::Cuboid;
    pub use populace_core::FloatMode;

    pub use crate::audit::Flaw;
    pub use crate::content::FIRST_NAMES;
    #[cfg(feature = "bake")]
    pub use crate::graph::Graph;
    pub use crate::observe::{Assignment, Floor};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/getting-started.md")]
struct GettingStarted;
