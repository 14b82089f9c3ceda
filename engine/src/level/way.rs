//! Ways and gates, as the host describes them.

use populace_core::FloatMode;
use populace_nav::GateState;
use serde::{Deserialize, Serialize};

/// Which way a lane is travelled, compared with the order in which its link or road was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Direction {
    /// Either way.
    Both,
    /// From the first end to the last.
    Forward,
    /// From the last end to the first.
    Backward,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Lane {
    pub(super) properties: Vec<String>,
    pub(super) offset: f32,
    pub(super) width: f32,
    pub(super) direction: Direction,
}

/// What a link is like: its lanes, with their properties. A traveller takes the lane that is cheapest for its profile,
/// and keeps to a line of its own within it. All of a lane must be clear. Widths are in the host's units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub(super) lanes: Vec<Lane>,
    pub(super) is_off_mesh: bool,
}

impl Way {
    /// A way with a lane in each direction, on which travellers keep to the right. A profile must allow all of its
    /// `properties`, such as `road` or `water`, and pays for the costliest.
    pub fn new(properties: &[&str], width: f32) -> Self {
        let _mode = FloatMode::enter();
        let half = Self::default().lane(properties, width / 4.0, width / 2.0, Direction::Forward);
        half.lane(properties, -width / 4.0, width / 2.0, Direction::Backward)
    }

    /// Keeps it off the navmesh, as a waterway is. Any other way is put on the navmesh wherever there is one.
    #[must_use]
    pub fn off_mesh(self) -> Self {
        Self {
            is_off_mesh: true,
            ..self
        }
    }

    /// Adds a lane whose middle is `offset` to the right of the link, looking forward. Each direction has at most four.
    #[must_use]
    pub fn lane(
        mut self,
        properties: &[&str],
        offset: f32,
        width: f32,
        direction: Direction,
    ) -> Self {
        let properties = properties
            .iter()
            .map(|&property| property.to_owned())
            .collect();
        self.lanes.push(Lane {
            properties,
            offset,
            width,
            direction,
        });
        self
    }
}

/// A gate, a door, a climb, a jump or a ferry: a link of any length, between two points of the navmesh, or else
/// between the nodes nearest to those. It takes the place of a plain link between them, if that is no longer than 25 m.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gate {
    /// A name or a GUID that no other gate in the level has.
    pub key: String,
    /// Its kind, among the `[crossings]` of content. That says who may pass, how, and at what cost.
    pub kind: String,
    /// Its two ends.
    pub ends: [[f32; 3]; 2],
    /// Where it is worked from on the side of each end, if not at that end. The line from there must be clear.
    pub panels: [Option<[f32; 3]>; 2],
    /// Its state at the start.
    pub state: GateState,
    /// Whether it leads only from the first end to the second, as a drop does.
    pub one_way: bool,
}

impl Gate {
    /// One that is shut, and leads both ways.
    pub fn new(
        key: impl Into<String>,
        kind: impl Into<String>,
        from: [f32; 3],
        to: [f32; 3],
    ) -> Self {
        Self {
            key: key.into(),
            kind: kind.into(),
            ends: [from, to],
            panels: [None; 2],
            state: GateState::Shut,
            one_way: false,
        }
    }
}
