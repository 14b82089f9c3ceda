//! The keys of `[[script]]`.

use populace::internal::Spanned;
use populace::{GateState, Preference, Script};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Amount, StaticEntry, exactly};
use crate::scenario::{Pair, Written};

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
        value: Written,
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
