//! Populace is the NPC brain of an open-world game. It gets a [`Level`] and [`Content`], and in each frame a
//! [`World`] says who should exist, where they go and what they do, within a time budget.
//!
//! Units are metres and seconds. Y is up, and the axes are right-handed.
//!
//! ```
//! use populace::{Content, Input, LevelBuilder, NewObject, Settings, StaticObject, World};
//!
//! let mut level = LevelBuilder::new();
//! let (gate, square) = (level.add_node([0.0, 0.0, 0.0]), level.add_node([20.0, 0.0, 0.0]));
//! level.add_link(gate, square);
//! level.add_static(StaticObject::new("inn/table").label("table").slot([21.0, 0.0, 0.0], [1.0, 0.0, 0.0]));
//!
//! let content = Content::stock();
//! let mut world = World::new(&level.build(1, |_| {})?, &content, &Settings::default())?;
//! let villager = world.create(&NewObject::new("villager", [0.0, 0.0, 0.0]))?;
//!
//! let mut input = Input::new(1.0 / 60.0);
//! input.viewers = &[[150.0, 0.0, 0.0]];
//! for _ in 0..20 * 60 {
//!     let output = world.step(&input)?;
//!     assert_eq!(output.bulk[0].object, villager);
//! }
//! assert_eq!(content.text(world.object(villager).unwrap().doing), "eat");
//! # Ok::<(), populace::Error>(())
//! ```

mod content;
mod error;
mod frame;
#[cfg(feature = "bake")]
mod graph;
mod inspect;
mod level;
mod settings;
mod world;

pub use content::{Condition, Content};
pub use error::Error;
pub use frame::{BadRow, Input, Output, Pose};
#[cfg(feature = "bake")]
pub use graph::Graph;
pub use inspect::{Memory, Object, Stats};
pub use level::{Level, LevelBuilder, StaticObject};
pub use populace_agent::{Command, CommandKind, Gait, Intent, Outcome, OutcomeKind, Ray, RayAnswer};
#[cfg(feature = "bake")]
pub use populace_bake::GridMap;
pub use populace_core::lanes::Simd;
pub use populace_core::{Budget, CommandId, Event, EventKind, Name, ObjectId, Problem, Problems, Source, Ticket};
pub use populace_meta::Presence;
pub use settings::Settings;
pub use world::{NewObject, World};
