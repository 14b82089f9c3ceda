//! The keys of a scenario file. Their comments are what editors and the reference show.

use std::collections::BTreeMap;

use populace::internal::Spanned;
use populace::{GateState, Preference, Script};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{GunEntry, MissileEntry, Pair, RuleEntry, SkillEntry};
use crate::sites::SiteKind;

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
#[serde(rename = "populate", deny_unknown_fields)]
pub(crate) struct Populate {
    /// How many dynamic objects.
    pub(crate) dynamic: u32,
    /// How many static objects.
    #[serde(rename = "static")]
    pub(crate) statics: u32,
    /// Their types.
    pub(crate) types: Vec<TypeShare>,
    /// Their labels.
    pub(crate) labels: Vec<LabelShare>,
    /// The density cap, which scales with the population.
    pub(crate) density: Option<u32>,
    /// Spawners to deal out.
    #[serde(default)]
    pub(crate) spawners: Vec<Scatter>,
    /// Volumes to deal out.
    #[serde(default)]
    pub(crate) volumes: Vec<Scatter>,
}

/// So many spawners or volumes of one kind.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "scatter", deny_unknown_fields)]
pub(crate) struct Scatter {
    /// Their kind.
    pub(crate) what: Spanned<String>,
    /// Where.
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    /// How many.
    pub(crate) count: u16,
    /// Their length, height and width.
    #[serde(default, deserialize_with = "exactly")]
    pub(crate) size: [Amount; 3],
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
#[serde(rename = "type_share", deny_unknown_fields)]
pub(crate) struct TypeShare {
    /// A type.
    #[serde(rename = "type")]
    pub(crate) type_name: Spanned<String>,
    /// Where.
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    /// Its share.
    pub(crate) share: Amount,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "label_share", deny_unknown_fields)]
pub(crate) struct LabelShare {
    /// A label.
    pub(crate) label: String,
    /// Where.
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    /// Its share.
    pub(crate) share: Amount,
    /// Slots for each.
    pub(crate) slots: Option<std::num::NonZeroU8>,
    /// Whether those are walked in a loop.
    #[serde(default)]
    pub(crate) circuit: bool,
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

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "script", deny_unknown_fields)]
pub(crate) struct ScriptEntry {
    /// Seconds from the start.
    pub(crate) at: Amount,
    /// Its period.
    pub(crate) every: Option<Amount>,
    /// When the repeats of `every` end.
    pub(crate) until: Option<Amount>,
    /// The name or the type of some objects.
    pub(crate) who: Option<Spanned<String>>,
    /// What is done.
    #[serde(rename = "do")]
    pub(crate) deed: Deed,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "deed", deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum Deed {
    /// Suspends them.
    Suspend,
    /// Resumes them.
    Resume,
    /// Removes them.
    Remove,
    /// Keeps them real, or lets them go.
    KeepReal(bool),
    /// Puts them there.
    Teleport(Spanned<Pair>),
    /// Sets a fact of each.
    Set {
        /// The name of the fact.
        fact: Spanned<String>,
        /// A number, true, false, or one of the fact's words.
        value: super::Written,
    },
    /// Adds a static object.
    AddStatic(StaticEntry),
    /// Sends them on an errand.
    Send {
        /// Where they go.
        to: Option<Spanned<Pair>>,
        /// A town or a fort, in place of `to`.
        site: Option<Spanned<usize>>,
        /// Whether they run.
        #[serde(default)]
        run: bool,
        /// Whether they go as near as they can, if there is no route.
        #[serde(default)]
        or_nearest: bool,
    },
    /// Opens, shuts or locks a gate.
    Gate {
        /// The key of the gate.
        key: String,
        /// Its new state.
        state: GateState,
        /// How long that state lasts.
        seconds: Option<Amount>,
    },
    /// Changes what it costs to travel through a circle.
    Area {
        /// Its middle.
        at: Pair,
        /// Its radius.
        radius: Amount,
        /// What costs inside are multiplied by.
        factor: f32,
        /// How long it lasts.
        seconds: Option<Amount>,
    },
    /// Adds a prop, which stops sight and bullets.
    Prop {
        /// Its name. A prop that has this name already is moved.
        name: String,
        /// Where it stands.
        at: Pair,
        /// Its length, height and width.
        #[serde(deserialize_with = "exactly")]
        size: [Amount; 3],
        /// Which way it faces.
        facing: Option<Spanned<Pair>>,
        /// What the cost of a way through it is multiplied by.
        factor: Option<f32>,
    },
    /// Causes a stimulus. With `who`, only those sense it.
    Stimulus {
        /// Its kind.
        name: Spanned<String>,
        /// Where it happens (at its `source`).
        at: Option<Pair>,
        /// How far it is sensed (as its kind says).
        radius: Option<Amount>,
        /// Who causes it.
        source: Option<Spanned<String>>,
    },
    /// Adds a volume.
    Volume {
        /// Its name.
        name: String,
        /// A kind of volume.
        kind: Spanned<String>,
        /// The middle of its bottom.
        at: Pair,
        /// Its length, height and width.
        #[serde(deserialize_with = "exactly")]
        size: [Amount; 3],
        /// How long it lasts.
        seconds: Option<Amount>,
    },
    /// Posts them to a zone, or holds them at a level of alert.
    Post {
        /// A volume's name or key.
        zone: Option<Spanned<String>>,
        /// The level of alert that they are held at.
        #[serde(default)]
        script: Script,
        /// The direction against which they take cover, for `hold`.
        facing: Option<Spanned<Pair>>,
    },
    /// Changes how much of a threat another is to them.
    Threat {
        /// Whose threat it is.
        other: Spanned<String>,
        /// What is added to that threat.
        amount: f32,
        /// Whether the threat is held at `amount` instead.
        #[serde(default)]
        fixed: bool,
    },
    /// Gives them an option, or takes it away.
    Option {
        /// The option.
        name: Spanned<String>,
        /// Whether they have it from now on.
        has: bool,
    },
    /// Puts them in the group of this object.
    Join(Spanned<String>),
    /// Has them drive this object.
    Drive(Spanned<String>),
    /// Has them ride on this object.
    Board(Spanned<String>),
    /// Has them get off what they are on.
    Dismount,
    /// Has this quest hold them.
    Acquire(u64),
    /// Has their quest let them go.
    Release,
    /// Gives them a goal of their quest.
    QuestGoal(GoalEntry),
    /// Has them live by this.
    Schedule(Spanned<String>),
    /// Gives each an order.
    Order(DirectiveEntry),
    /// Gives an objective to the group of the first of them.
    Objective(DirectiveEntry),
    /// Clears their orders.
    ClearOrders,
    /// Clears the objectives of their groups.
    ClearObjectives,
    /// Has the first player take over this object.
    Control(Spanned<String>),
    /// Sets what the player wants of one of their options.
    Prefer {
        /// The option.
        name: Spanned<String>,
        /// What the player wants of it.
        is: Preference,
    },
    /// Has them follow the target of this one.
    Follow(Spanned<String>),
    /// Has them defend this one.
    Defend(Spanned<String>),
    /// Knocks them this far.
    Push(Pair),
    /// Makes a faction hostile to another, or ends that.
    Hostile {
        /// The faction whose attitude changes.
        faction: Spanned<String>,
        /// The other faction.
        to: Spanned<String>,
        /// Whether it is hostile from now on.
        is: bool,
    },
    /// Throws a missile.
    Throw {
        /// A kind of missile.
        missile: Spanned<String>,
        /// Who throws it.
        source: Spanned<String>,
        /// Where it is thrown (at each of `who`).
        at: Option<Pair>,
    },
    /// Lands a hit on each of them.
    Shoot {
        /// Who fires.
        source: Spanned<String>,
        /// The health that the hit takes.
        damage: Amount,
    },
    /// Gives them a label, or takes it away.
    Label {
        /// The label.
        name: Spanned<String>,
        /// Whether they have it from now on.
        has: bool,
    },
    /// Enables the static object or the spawner with this key.
    Enable(String),
    /// Disables the static object or the spawner with this key.
    Disable(String),
    /// Lets so many seconds pass at once.
    Skip(Amount),
    /// Puts a camera where each is, for so many seconds.
    Scout(Amount),
    /// Saves the world, and loads that save.
    SaveAndLoad,
    /// Removes the prop with this name.
    RemoveProp(Spanned<String>),
    /// Adds the piece with this name.
    AddPiece(Spanned<String>),
    /// Removes the piece with this name.
    RemovePiece(Spanned<String>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "quest_goal", deny_unknown_fields)]
pub(crate) struct GoalEntry {
    /// The need that it pursues.
    pub(crate) need: Spanned<String>,
    /// Where to go, stand, wander or look for a slot; or what to flee from.
    pub(crate) to: Option<Spanned<Pair>>,
    /// A town or a fort, in place of `to`.
    pub(crate) site: Option<Spanned<usize>>,
    /// The key of the static object to use or go to.
    pub(crate) place: Option<Spanned<String>>,
    /// Whom to follow or hunt.
    pub(crate) target: Option<Spanned<String>>,
    /// A companion to wait for.
    pub(crate) waits_for: Option<Spanned<String>>,
    /// How far behind that companion may be (25).
    pub(crate) within: Option<Amount>,
    /// It comes before all goals of a lower rank, and interrupts them (0).
    #[serde(default)]
    pub(crate) rank: i32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "directive", deny_unknown_fields)]
pub(crate) struct DirectiveEntry {
    /// A kind of order or objective.
    pub(crate) kind: Spanned<String>,
    /// The position that it is about.
    pub(crate) to: Option<Spanned<Pair>>,
    /// The key of the static object that it is about.
    pub(crate) place: Option<Spanned<String>>,
    /// The object that it is about.
    pub(crate) target: Option<Spanned<String>>,
    /// The option to use, for a kind that needs one.
    pub(crate) option: Option<Spanned<String>>,
    /// The direction from which trouble is expected.
    pub(crate) facing: Option<Pair>,
    /// The metres round what it is about (those of its kind).
    pub(crate) radius: Option<Amount>,
    /// How long it may take, or is to last.
    pub(crate) seconds: Option<Amount>,
    /// It comes before all of a lower rank, and interrupts them (0).
    #[serde(default)]
    pub(crate) rank: i32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "expect", deny_unknown_fields)]
pub(crate) struct ExpectEntry {
    /// What is expected, in words.
    pub(crate) name: String,
    /// A name or a type.
    pub(crate) who: Option<Spanned<String>>,
    /// Counts objects with this presence.
    #[schemars(extend("enum" = ["virtual", "bulk", "real"]))]
    pub(crate) presence: Option<Spanned<String>>,
    /// Counts objects with this task or need.
    pub(crate) doing: Option<Spanned<String>>,
    /// Counts NPCs for whom this condition holds.
    #[serde(rename = "if")]
    pub(crate) condition: Option<Spanned<String>>,
    /// Counts objects near here.
    pub(crate) near: Option<Pair>,
    /// How near (1).
    pub(crate) radius: Option<Amount>,
    /// Counts objects in a wall.
    #[serde(default)]
    pub(crate) in_wall: bool,
    /// Counts objects that move, or do not.
    pub(crate) moving: Option<bool>,
    /// Counts objects that travel in this.
    pub(crate) profile: Option<Spanned<String>>,
    /// Counts objects between two corners.
    #[serde(default, deserialize_with = "some_exactly")]
    pub(crate) inside: Option<[Pair; 2]>,
    /// Counts objects off the navmesh.
    #[serde(default)]
    pub(crate) off_navmesh: bool,
    /// Counts slower bodies.
    pub(crate) slower_than: Option<Amount>,
    /// Counts bodies that go this way.
    pub(crate) going: Option<Pair>,
    /// Counts objects that face this way.
    pub(crate) facing: Option<Pair>,
    /// Counts bodies this near to another.
    pub(crate) closer_than: Option<Amount>,
    /// Counts NPCs that aim within 2 m of here.
    pub(crate) aims_at: Option<Pair>,
    /// Counts objects in this state.
    pub(crate) state: Option<Spanned<String>>,
    /// Counts objects with this label.
    pub(crate) label: Option<Spanned<String>>,
    /// Counts real objects with this level of detail.
    #[schemars(extend("enum" = ["low", "medium", "high"]))]
    pub(crate) detail: Option<Spanned<String>>,
    /// Counts objects that are on another, or are not.
    pub(crate) mounted: Option<bool>,
    /// Counts leaders, or all others.
    pub(crate) leads: Option<bool>,
    /// Counts members that do not lead, or all others.
    pub(crate) follows: Option<bool>,
    /// Counts objects within `radius` of one of these.
    pub(crate) beside: Option<Spanned<String>>,
    /// Counts objects with so many real NPCs within `radius`.
    pub(crate) company: Option<usize>,
    /// Counts objects whose place has changed faster.
    pub(crate) faster_than: Option<Amount>,
    /// Takes the count of the busiest square with this side.
    pub(crate) cell: Option<Amount>,
    /// Takes the percentage by which the time of these differs.
    pub(crate) versus: Option<Spanned<String>>,
    /// Counts only those that have fitted for so many seconds on end.
    pub(crate) lasting: Option<Amount>,
    /// Counts how often one has begun to fit.
    #[serde(default)]
    pub(crate) times: bool,
    /// Takes what this option scores, where it could be chosen.
    pub(crate) score: Option<Spanned<String>>,
    /// Counts those whom a player's camera has in view.
    #[serde(default)]
    pub(crate) in_view: bool,
    /// Counts those who are higher than this.
    pub(crate) above: Option<f32>,
    /// Takes the percentage of their time for which the living have fitted.
    #[serde(default)]
    pub(crate) share: bool,
    /// Takes the sum of this fact over them.
    pub(crate) total: Option<Spanned<String>>,
    /// Takes off the `total` over the objects with this name.
    pub(crate) minus: Option<Spanned<String>>,
    /// Counts living bodies that neither move nor play an action.
    #[serde(default)]
    pub(crate) idle: bool,
    /// Counts bodies that go straight toward here.
    pub(crate) heading_for: Option<Pair>,
    /// Counts only until one of these names has come.
    pub(crate) before: Option<Vec<Spanned<String>>>,
    /// It must hold at just that moment.
    pub(crate) at: Option<Amount>,
    /// Takes the events of the object that has the fewest.
    #[serde(default)]
    pub(crate) each: bool,
    /// Counts tiles that made room for others.
    #[serde(default)]
    pub(crate) evicted_tiles: bool,
    /// Counts only events for this reason.
    pub(crate) reason: Option<Spanned<String>>,
    /// Counts events of this kind.
    pub(crate) event: Option<Spanned<String>>,
    /// Counts only events with this name.
    pub(crate) about: Option<Spanned<String>>,
    /// Counts how many of these names have come in order.
    pub(crate) order: Option<Vec<Spanned<String>>>,
    /// Counts only events at this static object.
    pub(crate) place: Option<String>,
    /// Counts only events with this other object.
    pub(crate) other: Option<Spanned<String>>,
    /// Counts holders of this token.
    pub(crate) token: Option<Spanned<String>>,
    /// The least count.
    pub(crate) at_least: Option<usize>,
    /// The greatest count.
    pub(crate) at_most: Option<usize>,
    /// When it begins (0).
    #[serde(default)]
    pub(crate) from: Amount,
    /// It must hold at some moment up to then.
    pub(crate) by: Option<Amount>,
    /// It must hold all along up to then.
    pub(crate) until: Option<Amount>,
    /// Whether it is left out on another level or population.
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
