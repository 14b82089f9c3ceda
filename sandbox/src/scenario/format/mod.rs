//! The keys of a scenario file. Their comments are what editors and the reference show.

mod cast;
mod expect;
mod level;
mod populate;
mod script;

use std::collections::BTreeMap;

use populace::internal::Spanned;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MissileEntry, RuleEntry};
pub(crate) use cast::*;
pub(crate) use expect::*;
pub(crate) use level::*;
pub(crate) use populate::*;
pub(crate) use script::*;

/// A finite number that is not negative.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "f32")]
#[schemars(inline, description = "", extend("minimum" = 0))]
pub(crate) struct Amount(pub(crate) f32);

impl TryFrom<f32> for Amount {
    type Error = String;

    fn try_from(number: f32) -> Result<Self, String> {
        match (0.0..=1e9).contains(&number) {
            true => Ok(Self(number)),
            false => Err(format!(
                "{number} is out of range: expected a number from 0 to 1,000,000,000"
            )),
        }
    }
}

/// A scenario, as its file gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// What it shows, in a sentence.
    #[serde(default)]
    pub(crate) about: String,
    /// How long it runs.
    pub(crate) seconds: Amount,
    /// Seeds every random stream (1).
    pub(crate) seed: Option<u64>,
    /// How far the seed may move each of its objects.
    pub(crate) scatter: Option<Amount>,
    /// The time of day at the start (9).
    pub(crate) hour: Option<Spanned<f32>>,
    /// Real days that the world has run, empty, before the start.
    pub(crate) uptime: Option<Spanned<u16>>,
    /// Steps of pre-roll before the start.
    pub(crate) pre_roll: Option<Spanned<u32>>,
    /// Whether its content goes on top of the stock (true).
    pub(crate) stock: Option<bool>,
    /// Files and folders of content, beside the scenario.
    #[serde(default)]
    pub(crate) content_files: Vec<Spanned<String>>,
    /// More content.
    pub(crate) content: Option<Spanned<String>>,
    /// Where it plays.
    pub(crate) level: Spanned<LevelEntry>,
    /// How bodies follow their intents.
    #[serde(default)]
    pub(crate) bodies: BodiesEntry,
    /// The bytes for tiles of navmesh.
    pub(crate) navmesh_memory: Option<usize>,
    /// Objects to deal out over the level.
    pub(crate) populate: Option<Spanned<Populate>>,
    /// Static objects.
    #[serde(default, rename = "static")]
    pub(crate) statics: Vec<StaticEntry>,
    /// Roads.
    #[serde(default, rename = "road")]
    pub(crate) roads: Vec<RoadEntry>,
    /// Gates.
    #[serde(default, rename = "gate")]
    pub(crate) gates: Vec<GateEntry>,
    /// Doors, in a level of blocks or a mesh.
    #[serde(default, rename = "door")]
    pub(crate) doors: Vec<DoorEntry>,
    /// Pieces that a script adds.
    #[serde(default, rename = "piece")]
    pub(crate) pieces: Vec<PieceEntry>,
    /// Covers.
    #[serde(default, rename = "cover")]
    pub(crate) covers: Vec<CoverEntry>,
    /// Volumes of the level.
    #[serde(default, rename = "volume")]
    pub(crate) volumes: Vec<VolumeEntry>,
    /// Spawners.
    #[serde(default, rename = "spawner")]
    pub(crate) spawners: Vec<SpawnerEntry>,
    /// Dynamic objects.
    #[serde(default, rename = "object")]
    pub(crate) objects: Vec<ObjectEntry>,
    /// Scripted players.
    #[serde(default, rename = "player")]
    pub(crate) players: Vec<PlayerEntry>,
    /// What the game does at set times.
    #[serde(default)]
    pub(crate) script: Vec<Spanned<ScriptEntry>>,
    /// What comes of actions.
    #[serde(default, rename = "rule")]
    pub(crate) rules: Vec<RuleEntry>,
    /// Kinds of grenade and mine.
    #[serde(default)]
    pub(crate) missiles: BTreeMap<String, MissileEntry>,
    /// What must happen.
    #[serde(default, rename = "expect")]
    pub(crate) expectations: Vec<Spanned<ExpectEntry>>,
    /// What `populace check` insists on, and what it lets pass.
    #[serde(default)]
    pub(crate) check: CheckEntry,
}

/// What `populace check` should insist on, and what it should let pass.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "check", default, deny_unknown_fields)]
pub(crate) struct CheckEntry {
    /// Lists of static objects, spawners, objects and players that must all have routes to each other.
    pub(crate) connected: Vec<Vec<Spanned<String>>>,
    /// The subjects of problems that are meant.
    pub(crate) ignore: Vec<String>,
    /// The anomalies that are meant: each a kind, such as `passive`, or a kind in one presence, such as `in_body.bulk`.
    pub(crate) allow: Vec<crate::anomalies::Allowance>,
}

/// A list of just `N` items. An array would pass over any more.
pub(crate) fn exactly<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
    from: D,
) -> Result<[T; N], D::Error> {
    let wrong = |all: Vec<T>| {
        serde::de::Error::custom(format!("expected a list of {N}, found {}", all.len()))
    };
    Vec::deserialize(from)?.try_into().map_err(wrong)
}

fn some_exactly<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
    from: D,
) -> Result<Option<[T; N]>, D::Error> {
    exactly(from).map(Some)
}
