//! The keys that place objects, spawners and players, and say how bodies move.

use populace::internal::Spanned;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Amount;
use crate::scenario::{GunEntry, Pair, SkillEntry};

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "object", deny_unknown_fields)]
pub(crate) struct ObjectEntry {
    /// What scripts and expectations call it.
    pub(crate) name: Option<String>,
    /// Its type.
    #[serde(rename = "type")]
    pub(crate) type_name: Spanned<String>,
    /// Where it stands: `[x, z]` or `[x, y, z]`.
    pub(crate) at: Option<Spanned<Pair>>,
    /// A town or a fort.
    pub(crate) site: Option<Spanned<usize>>,
    /// Which way it faces.
    pub(crate) facing: Option<Spanned<Pair>>,
    /// How many.
    pub(crate) count: Option<u16>,
    /// Metres between them.
    pub(crate) spacing: Option<Amount>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "spawner", deny_unknown_fields)]
pub(crate) struct SpawnerEntry {
    /// Its name, and that of what it makes.
    pub(crate) key: Spanned<String>,
    /// A spawner or a type.
    pub(crate) what: Spanned<String>,
    /// Where it is.
    pub(crate) at: Spanned<Pair>,
    /// How many times it makes that (1).
    pub(crate) count: Option<u16>,
    /// The metres over which it spreads them.
    #[serde(default)]
    pub(crate) radius: Amount,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "player", deny_unknown_fields)]
pub(crate) struct PlayerEntry {
    /// What scripts and expectations call it.
    pub(crate) name: Option<String>,
    /// Its type.
    #[serde(rename = "type")]
    pub(crate) type_name: Spanned<String>,
    /// Where it starts: `[x, z]` or `[x, y, z]`.
    pub(crate) at: Option<Spanned<Pair>>,
    /// Metres a second (4).
    pub(crate) speed: Option<Amount>,
    /// The degrees of its view (all round).
    pub(crate) angle: Option<Amount>,
    /// How far behind it its viewer is (0).
    pub(crate) camera: Option<Amount>,
    /// The option that it uses against each blow that this works on.
    pub(crate) counters: Option<Spanned<String>>,
    /// Has it fire at the nearest hostile that shows.
    pub(crate) gun: Option<GunEntry>,
    /// Has it throw a missile at the nearest hostile.
    pub(crate) skill: Option<SkillEntry>,
    /// How many.
    pub(crate) count: Option<u16>,
    /// Metres between them.
    pub(crate) spacing: Option<Amount>,
    /// What it does.
    #[serde(default)]
    pub(crate) steps: Vec<Spanned<StepEntry>>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename = "move", deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum StepEntry {
    /// Walks there.
    Go(Spanned<Pair>),
    /// Is there at once.
    Jump(Spanned<Pair>),
    /// Goes straight there, floor or no floor.
    Leap(Spanned<Pair>),
    /// Waits for so many seconds.
    Wait(Amount),
    /// Stays down and holds its fire for so many seconds.
    Hide(Amount),
    /// Its speed from then on.
    Speed(Amount),
    /// Visits every site, and stays for a time at each.
    Tour {
        /// The seconds that it stays in each town.
        town: Amount,
        /// The seconds that it stays in each fort.
        fort: Amount,
    },
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename = "bodies", default, deny_unknown_fields)]
pub(crate) struct BodiesEntry {
    /// Seconds in which a body takes up most of a change of velocity (0.1).
    pub(crate) lag: Amount,
    /// How fast a body turns, in degrees a second (450).
    pub(crate) turn_rate: Amount,
    /// Whether a body moves only the way that it faces.
    pub(crate) root_motion: bool,
}

impl Default for BodiesEntry {
    fn default() -> Self {
        Self {
            lag: Amount(0.1),
            turn_rate: Amount(450.0),
            root_motion: false,
        }
    }
}
