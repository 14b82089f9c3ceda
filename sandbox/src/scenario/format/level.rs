//! The keys that say what the level is, and what is built into it.

use populace::GateState;
use populace::internal::Spanned;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Amount, exactly, some_exactly};
use crate::scenario::Pair;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "level", deny_unknown_fields)]
pub(crate) struct LevelEntry {
    /// The open world.
    #[serde(default)]
    pub(crate) generate: bool,
    /// A .map file.
    pub(crate) map: Option<Spanned<String>>,
    /// A map: . is open, and @ a wall.
    pub(crate) rows: Option<Spanned<String>>,
    /// Metres for a cell of a map (4).
    pub(crate) cell_size: Option<Amount>,
    /// The side of open ground.
    pub(crate) field: Option<Amount>,
    /// Gives the `field` a network, with nodes this far apart.
    pub(crate) lattice: Option<Amount>,
    /// Whether the cells of a map are nodes (true).
    pub(crate) network: Option<bool>,
    /// A baked level or a mesh.
    pub(crate) file: Option<Spanned<String>>,
    /// Floors, boxes and ramps to bake.
    #[serde(default)]
    pub(crate) blocks: Vec<Spanned<BlockEntry>>,
    /// How often a map or the blocks repeat along X.
    pub(crate) repeat: Option<std::num::NonZeroU8>,
    /// The metres from one copy of the blocks to the next.
    pub(crate) apart: Option<Amount>,
    /// Where the navmesh of a map comes from.
    #[serde(default)]
    pub(crate) navmesh: Navmesh,
}

/// A box between two corners, or a ramp that rises from the one to the other.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "block", deny_unknown_fields)]
pub(crate) struct BlockEntry {
    /// A corner.
    pub(crate) from: Pair,
    /// The opposite corner.
    pub(crate) to: Pair,
    /// Makes it a ramp.
    pub(crate) rises_along: Option<Axis>,
    /// How many there are along X and Z.
    #[serde(default, deserialize_with = "some_exactly")]
    pub(crate) grid: Option<[std::num::NonZeroU8; 2]>,
    /// How far apart the blocks of its `grid` are.
    pub(crate) apart: Option<Pair>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Axis {
    X,
    Z,
}

/// Where the navmesh of a map comes from.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Navmesh {
    #[default]
    None,
    Baked,
    Host,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "road", deny_unknown_fields)]
pub(crate) struct RoadEntry {
    /// Its course.
    pub(crate) points: Spanned<Vec<Spanned<Pair>>>,
    /// What profiles price it by.
    pub(crate) properties: Vec<String>,
    /// Its width in metres.
    #[serde(default)]
    pub(crate) width: Amount,
    /// Whether it runs one way.
    #[serde(default)]
    pub(crate) one_way: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "gate", deny_unknown_fields)]
pub(crate) struct GateEntry {
    /// Its name.
    pub(crate) key: String,
    /// A crossing.
    pub(crate) kind: String,
    /// One end.
    pub(crate) from: Spanned<Pair>,
    /// The other end.
    pub(crate) to: Spanned<Pair>,
    /// Where it is worked from.
    pub(crate) panel: Option<Spanned<Pair>>,
    /// How it starts.
    pub(crate) state: Option<GateState>,
    /// Whether it is passed one way.
    #[serde(default)]
    pub(crate) one_way: bool,
}

/// A door in a doorway of a level that is baked from blocks or a mesh.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "door", deny_unknown_fields)]
pub(crate) struct DoorEntry {
    /// Its name.
    pub(crate) key: Spanned<String>,
    /// A crossing (`door`).
    #[serde(default)]
    pub(crate) kind: String,
    /// The middle of its threshold.
    pub(crate) at: Pair,
    /// The direction in which it is passed.
    pub(crate) facing: Option<Spanned<Pair>>,
    /// Its width in metres.
    pub(crate) width: Amount,
}

/// A piece that is not in the level until a script adds it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "piece", deny_unknown_fields)]
pub(crate) struct PieceEntry {
    /// Its name.
    pub(crate) name: String,
    /// Roads.
    #[serde(default, rename = "road")]
    pub(crate) roads: Vec<RoadEntry>,
    /// Gates.
    #[serde(default, rename = "gate")]
    pub(crate) gates: Vec<GateEntry>,
    /// Static objects.
    #[serde(default, rename = "static")]
    pub(crate) statics: Vec<StaticEntry>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "static", deny_unknown_fields)]
pub(crate) struct StaticEntry {
    /// Its name.
    pub(crate) key: Spanned<String>,
    /// What it is good for.
    pub(crate) labels: Vec<String>,
    /// Where its users stand.
    pub(crate) slots: Vec<Spanned<Pair>>,
    /// Entry points for each slot.
    #[serde(default)]
    pub(crate) entries: Vec<Spanned<Pair>>,
    /// Which way its users face.
    pub(crate) facing: Option<Spanned<Pair>>,
    /// Whether its slots are walked in a loop.
    #[serde(default)]
    pub(crate) circuit: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "cover", deny_unknown_fields)]
pub(crate) struct CoverEntry {
    /// Where one stands.
    pub(crate) at: Spanned<Pair>,
    /// The direction of what one stands behind.
    pub(crate) facing: Spanned<Pair>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "volume", deny_unknown_fields)]
pub(crate) struct VolumeEntry {
    /// Its name.
    pub(crate) key: String,
    /// A kind of volume or interior.
    pub(crate) kind: Spanned<String>,
    /// The middle of its bottom.
    pub(crate) at: Pair,
    /// Its length, height and width.
    #[serde(deserialize_with = "exactly")]
    pub(crate) size: [Amount; 3],
}
