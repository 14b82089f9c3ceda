//! The keys of a scenario file. `docs/scenarios.md` says what each means.

use std::collections::BTreeMap;

use populace::{GateState, Preference, Script};
use serde::Deserialize;
use toml::Spanned;

use super::Pair;

use super::{GunEntry, MissileEntry, RuleEntry, SkillEntry};
use crate::sites::SiteKind;

/// A finite number that is not negative.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "f32")]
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    #[serde(default)]
    pub(crate) about: String,
    pub(crate) seconds: Amount,
    pub(crate) seed: Option<u64>,
    pub(crate) scatter: Option<Amount>,
    pub(crate) hour: Option<Spanned<f32>>,
    pub(crate) uptime: Option<Spanned<u16>>,
    pub(crate) pre_roll: Option<Spanned<u32>>,
    pub(crate) stock: Option<bool>,
    #[serde(default)]
    pub(crate) content_files: Vec<Spanned<String>>,
    pub(crate) content: Option<Spanned<String>>,
    pub(crate) level: Spanned<LevelEntry>,
    #[serde(default)]
    pub(crate) bodies: BodiesEntry,
    pub(crate) navmesh_memory: Option<usize>,
    pub(crate) populate: Option<Spanned<Populate>>,
    #[serde(default, rename = "static")]
    pub(crate) statics: Vec<StaticEntry>,
    #[serde(default, rename = "road")]
    pub(crate) roads: Vec<RoadEntry>,
    #[serde(default, rename = "gate")]
    pub(crate) gates: Vec<GateEntry>,
    #[serde(default, rename = "door")]
    pub(crate) doors: Vec<DoorEntry>,
    #[serde(default, rename = "piece")]
    pub(crate) pieces: Vec<PieceEntry>,
    #[serde(default, rename = "cover")]
    pub(crate) covers: Vec<CoverEntry>,
    #[serde(default, rename = "volume")]
    pub(crate) volumes: Vec<VolumeEntry>,
    #[serde(default, rename = "spawner")]
    pub(crate) spawners: Vec<SpawnerEntry>,
    #[serde(default, rename = "object")]
    pub(crate) objects: Vec<ObjectEntry>,
    #[serde(default, rename = "player")]
    pub(crate) players: Vec<PlayerEntry>,
    #[serde(default)]
    pub(crate) script: Vec<Spanned<ScriptEntry>>,
    #[serde(default, rename = "rule")]
    pub(crate) rules: Vec<RuleEntry>,
    #[serde(default)]
    pub(crate) missiles: BTreeMap<String, MissileEntry>,
    #[serde(default, rename = "expect")]
    pub(crate) expectations: Vec<Spanned<ExpectEntry>>,
    #[serde(default)]
    pub(crate) check: CheckEntry,
}

/// What `populace check` should insist on, and what it should let pass.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CheckEntry {
    pub(crate) connected: Vec<Vec<Spanned<String>>>,
    pub(crate) ignore: Vec<String>,
    /// The anomalies that are meant.
    pub(crate) allow: Vec<crate::anomalies::Allowance>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LevelEntry {
    #[serde(default)]
    pub(crate) generate: bool,
    pub(crate) map: Option<Spanned<String>>,
    pub(crate) rows: Option<Spanned<String>>,
    pub(crate) cell_size: Option<Amount>,
    pub(crate) field: Option<Amount>,
    pub(crate) lattice: Option<Amount>,
    pub(crate) network: Option<bool>,
    pub(crate) file: Option<Spanned<String>>,
    #[serde(default)]
    pub(crate) blocks: Vec<Spanned<BlockEntry>>,
    pub(crate) repeat: Option<std::num::NonZeroU8>,
    pub(crate) apart: Option<Amount>,
    #[serde(default)]
    pub(crate) navmesh: Navmesh,
}

/// A box between two corners, or a ramp that rises from the one to the other.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlockEntry {
    pub(crate) from: Pair,
    pub(crate) to: Pair,
    pub(crate) rises_along: Option<Axis>,
    /// How many there are along X and Z, and how far apart.
    #[serde(default, deserialize_with = "some_exactly")]
    pub(crate) grid: Option<[std::num::NonZeroU8; 2]>,
    pub(crate) apart: Option<Pair>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Axis {
    X,
    Z,
}

/// Where the navmesh of a map comes from.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Navmesh {
    #[default]
    None,
    Baked,
    Host,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BodiesEntry {
    /// Seconds in which a body takes up most of a change of velocity.
    pub(crate) lag: Amount,
    /// Radians a second.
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RoadEntry {
    pub(crate) points: Spanned<Vec<Spanned<Pair>>>,
    pub(crate) properties: Vec<String>,
    #[serde(default)]
    pub(crate) width: Amount,
    #[serde(default)]
    pub(crate) one_way: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GateEntry {
    pub(crate) key: String,
    pub(crate) kind: String,
    pub(crate) from: Spanned<Pair>,
    pub(crate) to: Spanned<Pair>,
    pub(crate) panel: Option<Spanned<Pair>>,
    pub(crate) state: Option<GateState>,
    #[serde(default)]
    pub(crate) one_way: bool,
}

/// A door in a doorway of a level that is baked from blocks or a mesh.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DoorEntry {
    pub(crate) key: Spanned<String>,
    #[serde(default)]
    pub(crate) kind: String,
    pub(crate) at: Pair,
    pub(crate) facing: Option<Spanned<Pair>>,
    pub(crate) width: Amount,
}

/// A piece that is not in the level until a script adds it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PieceEntry {
    pub(crate) name: String,
    #[serde(default, rename = "road")]
    pub(crate) roads: Vec<RoadEntry>,
    #[serde(default, rename = "gate")]
    pub(crate) gates: Vec<GateEntry>,
    #[serde(default, rename = "static")]
    pub(crate) statics: Vec<StaticEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Populate {
    pub(crate) dynamic: u32,
    #[serde(rename = "static")]
    pub(crate) statics: u32,
    pub(crate) types: Vec<TypeShare>,
    pub(crate) labels: Vec<LabelShare>,
    pub(crate) density: Option<u32>,
    #[serde(default)]
    pub(crate) spawners: Vec<Scatter>,
    #[serde(default)]
    pub(crate) volumes: Vec<Scatter>,
}

/// So many spawners or volumes of one kind.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scatter {
    pub(crate) what: Spanned<String>,
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    pub(crate) count: u16,
    #[serde(default, deserialize_with = "exactly")]
    pub(crate) size: [Amount; 3],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VolumeEntry {
    pub(crate) key: String,
    pub(crate) kind: Spanned<String>,
    pub(crate) at: Pair,
    #[serde(deserialize_with = "exactly")]
    pub(crate) size: [Amount; 3],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SpawnerEntry {
    pub(crate) key: Spanned<String>,
    pub(crate) what: Spanned<String>,
    pub(crate) at: Spanned<Pair>,
    pub(crate) count: Option<u16>,
    #[serde(default)]
    pub(crate) radius: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TypeShare {
    #[serde(rename = "type")]
    pub(crate) type_name: Spanned<String>,
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    pub(crate) share: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LabelShare {
    pub(crate) label: String,
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    pub(crate) share: Amount,
    pub(crate) slots: Option<std::num::NonZeroU8>,
    #[serde(default)]
    pub(crate) circuit: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StaticEntry {
    pub(crate) key: Spanned<String>,
    pub(crate) labels: Vec<String>,
    pub(crate) slots: Vec<Spanned<Pair>>,
    #[serde(default)]
    pub(crate) entries: Vec<Spanned<Pair>>,
    pub(crate) facing: Option<Spanned<Pair>>,
    #[serde(default)]
    pub(crate) circuit: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoverEntry {
    pub(crate) at: Spanned<Pair>,
    pub(crate) facing: Spanned<Pair>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ObjectEntry {
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) type_name: Spanned<String>,
    pub(crate) at: Option<Spanned<Pair>>,
    pub(crate) site: Option<Spanned<usize>>,
    pub(crate) facing: Option<Spanned<Pair>>,
    pub(crate) count: Option<u16>,
    pub(crate) spacing: Option<Amount>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlayerEntry {
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) type_name: Spanned<String>,
    pub(crate) at: Option<Spanned<Pair>>,
    pub(crate) speed: Option<Amount>,
    pub(crate) angle: Option<Amount>,
    pub(crate) camera: Option<Amount>,
    pub(crate) counters: Option<Spanned<String>>,
    pub(crate) gun: Option<GunEntry>,
    pub(crate) skill: Option<SkillEntry>,
    pub(crate) count: Option<u16>,
    pub(crate) spacing: Option<Amount>,
    #[serde(default)]
    pub(crate) steps: Vec<Spanned<StepEntry>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum StepEntry {
    Go(Spanned<Pair>),
    Jump(Spanned<Pair>),
    Leap(Spanned<Pair>),
    Wait(Amount),
    Hide(Amount),
    Speed(Amount),
    Tour { town: Amount, fort: Amount },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScriptEntry {
    pub(crate) at: Amount,
    pub(crate) every: Option<Amount>,
    pub(crate) until: Option<Amount>,
    pub(crate) who: Option<Spanned<String>>,
    #[serde(rename = "do")]
    pub(crate) deed: Deed,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum Deed {
    Suspend,
    Resume,
    Remove,
    KeepReal(bool),
    Teleport(Spanned<Pair>),
    Set {
        fact: Spanned<String>,
        value: super::Written,
    },
    AddStatic(StaticEntry),
    Send {
        to: Option<Spanned<Pair>>,
        site: Option<Spanned<usize>>,
        #[serde(default)]
        run: bool,
        #[serde(default)]
        or_nearest: bool,
    },
    Gate {
        key: String,
        state: GateState,
        seconds: Option<Amount>,
    },
    Area {
        at: Pair,
        radius: Amount,
        factor: f32,
        seconds: Option<Amount>,
    },
    Prop {
        name: String,
        at: Pair,
        #[serde(deserialize_with = "exactly")]
        size: [Amount; 3],
        facing: Option<Spanned<Pair>>,
        factor: Option<f32>,
    },
    Stimulus {
        name: Spanned<String>,
        at: Option<Pair>,
        radius: Option<Amount>,
        source: Option<Spanned<String>>,
    },
    Volume {
        name: String,
        kind: Spanned<String>,
        at: Pair,
        #[serde(deserialize_with = "exactly")]
        size: [Amount; 3],
        seconds: Option<Amount>,
    },
    Post {
        zone: Option<Spanned<String>>,
        #[serde(default)]
        script: Script,
        facing: Option<Spanned<Pair>>,
    },
    Threat {
        other: Spanned<String>,
        amount: f32,
        #[serde(default)]
        fixed: bool,
    },
    Option {
        name: Spanned<String>,
        has: bool,
    },
    Join(Spanned<String>),
    Drive(Spanned<String>),
    Board(Spanned<String>),
    Dismount,
    Acquire(u64),
    Release,
    QuestGoal(GoalEntry),
    Schedule(Spanned<String>),
    Order(DirectiveEntry),
    Objective(DirectiveEntry),
    ClearOrders,
    ClearObjectives,
    Control(Spanned<String>),
    Prefer {
        name: Spanned<String>,
        is: Preference,
    },
    Follow(Spanned<String>),
    Defend(Spanned<String>),
    Push(Pair),
    Hostile {
        faction: Spanned<String>,
        to: Spanned<String>,
        is: bool,
    },
    Throw {
        missile: Spanned<String>,
        source: Spanned<String>,
        at: Option<Pair>,
    },
    Shoot {
        source: Spanned<String>,
        damage: Amount,
    },
    Label {
        name: Spanned<String>,
        has: bool,
    },
    Enable(String),
    Disable(String),
    Skip(Amount),
    Scout(Amount),
    SaveAndLoad,
    RemoveProp(Spanned<String>),
    AddPiece(Spanned<String>),
    RemovePiece(Spanned<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GoalEntry {
    pub(crate) need: Spanned<String>,
    pub(crate) to: Option<Spanned<Pair>>,
    pub(crate) site: Option<Spanned<usize>>,
    pub(crate) place: Option<Spanned<String>>,
    pub(crate) target: Option<Spanned<String>>,
    pub(crate) waits_for: Option<Spanned<String>>,
    pub(crate) within: Option<Amount>,
    #[serde(default)]
    pub(crate) rank: i32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DirectiveEntry {
    pub(crate) kind: Spanned<String>,
    pub(crate) to: Option<Spanned<Pair>>,
    pub(crate) place: Option<Spanned<String>>,
    pub(crate) target: Option<Spanned<String>>,
    pub(crate) option: Option<Spanned<String>>,
    pub(crate) facing: Option<Pair>,
    pub(crate) radius: Option<Amount>,
    pub(crate) seconds: Option<Amount>,
    #[serde(default)]
    pub(crate) rank: i32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExpectEntry {
    pub(crate) name: String,
    pub(crate) who: Option<Spanned<String>>,
    pub(crate) presence: Option<Spanned<String>>,
    pub(crate) doing: Option<Spanned<String>>,
    #[serde(rename = "if")]
    pub(crate) condition: Option<Spanned<String>>,
    pub(crate) near: Option<Pair>,
    pub(crate) radius: Option<Amount>,
    #[serde(default)]
    pub(crate) in_wall: bool,
    pub(crate) moving: Option<bool>,
    pub(crate) profile: Option<Spanned<String>>,
    #[serde(default, deserialize_with = "some_exactly")]
    pub(crate) inside: Option<[Pair; 2]>,
    #[serde(default)]
    pub(crate) off_navmesh: bool,
    pub(crate) slower_than: Option<Amount>,
    pub(crate) going: Option<Pair>,
    pub(crate) facing: Option<Pair>,
    pub(crate) closer_than: Option<Amount>,
    pub(crate) aims_at: Option<Pair>,
    pub(crate) state: Option<Spanned<String>>,
    pub(crate) label: Option<Spanned<String>>,
    pub(crate) detail: Option<Spanned<String>>,
    pub(crate) mounted: Option<bool>,
    pub(crate) leads: Option<bool>,
    pub(crate) follows: Option<bool>,
    pub(crate) beside: Option<Spanned<String>>,
    pub(crate) company: Option<usize>,
    pub(crate) faster_than: Option<Amount>,
    pub(crate) cell: Option<Amount>,
    pub(crate) versus: Option<Spanned<String>>,
    pub(crate) lasting: Option<Amount>,
    #[serde(default)]
    pub(crate) times: bool,
    pub(crate) score: Option<Spanned<String>>,
    #[serde(default)]
    pub(crate) in_view: bool,
    pub(crate) above: Option<f32>,
    #[serde(default)]
    pub(crate) share: bool,
    pub(crate) total: Option<Spanned<String>>,
    pub(crate) minus: Option<Spanned<String>>,
    #[serde(default)]
    pub(crate) idle: bool,
    pub(crate) heading_for: Option<Pair>,
    pub(crate) before: Option<Vec<Spanned<String>>>,
    pub(crate) at: Option<Amount>,
    #[serde(default)]
    pub(crate) each: bool,
    #[serde(default)]
    pub(crate) evicted_tiles: bool,
    pub(crate) reason: Option<Spanned<String>>,
    pub(crate) event: Option<Spanned<String>>,
    pub(crate) about: Option<Spanned<String>>,
    pub(crate) order: Option<Vec<Spanned<String>>>,
    pub(crate) place: Option<String>,
    pub(crate) other: Option<Spanned<String>>,
    pub(crate) token: Option<Spanned<String>>,
    pub(crate) at_least: Option<usize>,
    pub(crate) at_most: Option<usize>,
    #[serde(default)]
    pub(crate) from: Amount,
    pub(crate) by: Option<Amount>,
    pub(crate) until: Option<Amount>,
    #[serde(default)]
    pub(crate) as_written: bool,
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
