//! The world out of sight: static and dynamic objects, spawners, needs, groups, quests, presence and the meta tick.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

pub mod debug;
pub mod density;
pub mod group;
pub mod mortality;
pub mod needs;
pub mod objects;
pub mod persist;
mod population;
pub mod presence;
pub mod quest;
pub mod riding;
pub mod routine;
mod rules;
pub mod scheduler;
pub mod spawning;
pub mod takeover;
pub mod travel;

pub use density::{Cells, DensityRules};
pub use group::Cohesion;
pub use needs::flee::Alarms;
pub use needs::mood::{Ambience, Mood, MoodEntry};
pub use needs::need::{Behaviour, Need, NeedEntry};
pub use needs::schedule::{MAX_NEEDS, Schedule, SpanEntry};
pub use objects::family::Riding;
pub use objects::property::{
    Declared, Drift, ITEM_KINDS, Inventory, MOST_ITEMS, Property, STRONGEST,
};
pub use objects::state::ObjectState;
pub use objects::statics::{NewStatic, Slot, Statics};
pub use objects::table::{Control, Objects, ObjectsPart, Presence};
pub use persist::adjustment::{Adjustment, AdjustmentKind};
pub use population::{ObjectTables, Places, Population, Setting};
pub use presence::viewer::{Eye, MAX_VIEWERS};
pub use presence::{Change, Detail, DetailChange, DetailRules, PresenceRules, Presences, Sighting};
pub use quest::QuestDirective;
pub use routine::{Phase, Routine};
pub use rules::{Far, GroupRules, ObjectType, Rules};
pub use scheduler::skip::Skip;
pub use scheduler::tick::Ticker;
pub use scheduler::turns::Turns;
pub use spawning::kind::{SpawnerEntry, SpawnerKind};
pub use spawning::spawner::Spawners;
pub use travel::Trip;
pub use travel::motion::Motion;
pub use travel::traffic::Traffic;
