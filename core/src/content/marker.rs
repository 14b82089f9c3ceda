//! What a designer places in a level.

use serde::{Deserialize, Serialize};

/// The kinds of [`Marker`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u32)]
#[non_exhaustive]
#[serde(rename_all = "snake_case")]
pub enum MarkerKind {
    /// A static object with one slot, whose label is `what`. Its `points` are entry points.
    Station,
    /// A static object whose `points` are walked in a loop. Its label is `what`, or else `patrol`.
    Patrol,
    /// Makes what `what` names, `count` times: a spawner or else a type in content. Half of its length is the radius
    /// over which it spreads them, if it has a size.
    Spawner,
    /// A box that the game can read. In a bake, its floor gets the property `what`, if that is given.
    Volume,
    /// A gate that fills a box, and is passed along its facing. Its kind of crossing is `what`, or else `door`.
    Door,
    /// A gate that leaves the navmesh, and leads to its one point. Its kind of crossing is `what`, or else `jump`.
    Jump,
    /// A cover of normal height.
    Cover,
}

impl MarkerKind {
    /// Every kind, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::Station,
        Self::Patrol,
        Self::Spawner,
        Self::Volume,
        Self::Door,
        Self::Jump,
        Self::Cover,
    ];

    /// Its name in files.
    pub fn name(self) -> &'static str {
        [
            "station", "patrol", "spawner", "volume", "door", "jump", "cover",
        ][self as usize]
    }
}

/// Something that a designer placed. Its kind says which fields count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marker {
    /// A name or a GUID that no other marker has.
    pub key: String,
    /// What it is.
    pub kind: MarkerKind,
    /// A label, a type, a property or a kind of crossing. It may be empty.
    pub what: String,
    /// Where it stands. For a box, the middle of its bottom.
    pub position: [f32; 3],
    /// Which way it faces.
    pub facing: [f32; 3],
    /// A box's length along its facing, its height and its width.
    pub size: [f32; 3],
    /// Its other points.
    pub points: Vec<[f32; 3]>,
    /// How many objects a spawner stands for.
    pub count: u32,
    /// Whether a jump leads only from its position, as a drop does.
    pub one_way: bool,
}

impl Marker {
    /// One that faces along X, with no size and no other points.
    pub fn new(
        key: impl Into<String>,
        kind: MarkerKind,
        what: impl Into<String>,
        position: [f32; 3],
    ) -> Self {
        Self {
            key: key.into(),
            kind,
            what: what.into(),
            position,
            facing: [1.0, 0.0, 0.0],
            size: [0.0; 3],
            points: Vec::new(),
            count: 1,
            one_way: false,
        }
    }

    /// What it lacks, if anything.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<&'static str> {
        match self.kind {
            _ if self.key.is_empty() => Some("it needs a key"),
            _ if !self
                .size
                .iter()
                .all(|side| side.is_finite() && *side >= 0.0) =>
            {
                Some("its size must be finite, and not below zero")
            }
            MarkerKind::Station if self.what.is_empty() => Some("a station needs a label"),
            MarkerKind::Spawner if self.what.is_empty() => Some("a spawner needs a type"),
            MarkerKind::Patrol if self.points.len() < 2 => {
                Some("a patrol needs at least two points")
            }
            MarkerKind::Jump if self.points.len() != 1 => {
                Some("a jump needs one point at which it ends")
            }
            MarkerKind::Volume if self.size.contains(&0.0) => Some("a volume needs a size"),
            MarkerKind::Door if self.size[1..].contains(&0.0) => {
                Some("a door needs a height and a width")
            }
            _ => None,
        }
    }
}
