//! An anomaly, and its kinds.

use std::fmt;

use populace::{ObjectId, Presence};
use schemars::JsonSchema;

macro_rules! kinds {
    ($($(#[$doc:meta])+ $variant:ident = $word:literal,)+) => {
        /// The kinds of [`Anomaly`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum AnomalyKind {
            $($(#[$doc])+ $variant,)+
        }

        impl AnomalyKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its name in the output and in scenarios.
            pub fn name(self) -> &'static str {
                [$($word),+][self as usize]
            }
        }
    };
}

kinds! {
    /// It has somewhere to go, and does not leave the spot.
    Stuck = "stuck",
    /// It is stuck, or passive, because it cannot get past another NPC.
    HeldUp = "held_up",
    /// It goes to and fro.
    Pacing = "pacing",
    /// It starts the same need, option or task again and again, with no progress.
    Restarting = "restarting",
    /// It reports an arrival away from its goal.
    FalseArrival = "false_arrival",
    /// It gives up an errand or a need, though its way is free.
    GaveUp = "gave_up",
    /// Its errand does not end.
    EndlessErrand = "endless_errand",
    /// Its order is neither carried out nor reported as failed.
    EndlessOrder = "endless_order",
    /// It stands inside another body.
    InBody = "in_body",
    /// It stands inside a wall.
    InWall = "in_wall",
    /// It stands inside a prop.
    InProp = "in_prop",
    /// It stands inside a hazard.
    InHazard = "in_hazard",
    /// It is above the floor, below it or beyond its edge.
    OffFloor = "off_floor",
    /// It has needs and free places, and does nothing.
    Idle = "idle",
    /// An enemy in plain view shoots it, and it does nothing.
    Passive = "passive",
}

/// Something that an NPC has done, and that no designer would want.
#[derive(Clone, Debug, PartialEq)]
pub struct Anomaly {
    /// What kind of thing.
    pub kind: AnomalyKind,
    /// When it was found, in seconds from the start.
    pub time: f32,
    /// The NPC.
    pub object: ObjectId,
    /// The NPC's type.
    pub type_name: String,
    /// What the scenario calls the NPC.
    pub name: Option<String>,
    /// The NPC's presence at that time.
    pub presence: Presence,
    /// Where the NPC was, in metres with Y up.
    pub position: [f32; 3],
    /// A clause that says what it did.
    pub detail: String,
}

impl fmt::Display for Anomaly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            time,
            object,
            detail,
            position: [x, y, z],
            ..
        } = self;
        let who = self.name.as_ref().unwrap_or(&self.type_name);
        let presence = self.presence.name();
        let kind = self.kind.name();
        write!(
            f,
            "{kind} at {time:.1} s: {who} {object} ({presence}, at [{x:.1}, {y:.1}, {z:.1}]) {detail}"
        )
    }
}

/// A kind of anomaly that a scenario lets pass, in one presence or in all: `in_body`, or `in_body.bulk`.
#[derive(Clone, Copy, serde::Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(!try_from, with = "String", inline, description = "")]
pub(crate) struct Allowance {
    kind: AnomalyKind,
    presence: Option<Presence>,
}

impl Allowance {
    pub(super) fn covers(self, kind: AnomalyKind, presence: Presence) -> bool {
        self.kind == kind && self.presence.is_none_or(|own| own == presence)
    }
}

impl TryFrom<String> for Allowance {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (kind, presence) = text
            .split_once('.')
            .map_or((&*text, None), |(kind, presence)| (kind, Some(presence)));
        let kind = named("kind of anomaly", kind, AnomalyKind::ALL, AnomalyKind::name)?;
        let presence = presence
            .map(|word| named("presence", word, Presence::ALL, Presence::name))
            .transpose()?;
        Ok(Self { kind, presence })
    }
}

fn named<T: Copy>(
    what: &str,
    word: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let unknown = || {
        let names: Vec<_> = all.iter().map(|&value| name(value)).collect();
        format!("unknown {what} `{word}`; there are: {}", names.join(", "))
    };
    all.iter()
        .copied()
        .find(|&value| name(value) == word)
        .ok_or_else(unknown)
}
