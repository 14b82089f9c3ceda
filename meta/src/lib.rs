//! The world out of sight: static and dynamic objects, spawners, needs, groups, quests, presence and the meta tick.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod adjustment;
mod carry_over;
mod cells;
mod choice;
mod conduct;
mod draw;
mod explain;
mod family;
mod fate;
mod flight;
mod group;
mod label;
mod mood;
mod motion;
mod need;
mod objects;
mod population;
mod presence;
mod property;
mod pursuit;
mod quest;
mod relation;
mod relocate;
mod revise;
mod ring;
mod routine;
mod rules;
mod schedule;
mod skip;
mod spawner;
mod spawner_kind;
mod state;
mod statics;
mod tick;
mod ties;
mod traffic;
mod trail;
mod travel;
mod turns;
mod validate;
mod viewer;

pub use adjustment::{Adjustment, AdjustmentKind};
pub use cells::DensityRules;
pub use family::Riding;
pub use group::Cohesion;
pub use mood::{Ambience, Mood, MoodEntry};
pub use motion::Motion;
pub use need::{Behaviour, Need, NeedEntry};
pub use objects::{Control, Objects, ObjectsPart, Presence};
pub use population::{Population, Setting};
pub use presence::{Change, Detail, DetailChange, DetailRules, PresenceRules, Presences, Sighting};
pub use property::{Declared, Drift, ITEM_KINDS, Inventory, MOST_ITEMS, Property, STRONGEST};
pub use quest::Directive;
pub use routine::{Phase, Routine};
pub use rules::{Far, GroupRules, Lifestyle, Rules};
pub use schedule::{MAX_NEEDS, Schedule};
pub use skip::Skip;

pub use spawner_kind::SpawnerKind;
pub use state::ObjectState;
pub use statics::{NewStatic, Slot, Statics};
pub use tick::Ticker;
pub use travel::Trip;
pub use viewer::{Eye, MAX_VIEWERS};
