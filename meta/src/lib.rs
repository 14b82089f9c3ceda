//! The world out of sight: static and dynamic objects, needs, presence and the meta tick.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod adjustment;
mod carry_over;
mod explain;
mod group;
mod motion;
mod need;
mod objects;
mod population;
mod presence;
mod property;
mod relocate;
mod revise;
mod routine;
mod schedule;
mod statics;
mod tick;
mod travel;

pub use adjustment::{Adjustment, AdjustmentKind};
pub use need::{Lifestyle, MAX_NEEDS, Need, NeedEntry, Rules};
pub use objects::{Control, Objects, ObjectsPart, Presence};
pub use population::{Population, Setting};
pub use presence::{Change, PresenceRules, Presences};
pub use property::{Declared, Drift, ITEM_KINDS, Inventory, MOST_ITEMS, Property, STRONGEST};
pub use routine::{Phase, Routine};
pub use statics::{Slot, StaticObject, Statics};
pub use tick::Ticker;
pub use travel::Trip;
