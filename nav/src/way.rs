//! What a link is like: its lanes, their properties, and any gate on it.

use glam::Vec3;
use populace_core::{Cuboid, NONE};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most lanes in one direction of a link.
pub const LANES: usize = 4;

/// A strip along a link, in the link's own direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    /// Bit `n` stands for `Ways::properties[n]`. A profile must allow them all.
    pub properties: u64,
    /// Metres from the link to its middle, to the right.
    pub offset: f32,
    /// Metres.
    pub width: f32,
}

/// What many links have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    /// A traveller takes the one that is cheapest for its profile.
    pub lanes: Vec<Lane>,
    /// A place in [`Ways::gates`], or `NONE`.
    pub gate: u32,
}

/// Whether a gate can be passed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    bytemuck::NoUninit,
)]
#[repr(u32)]
#[non_exhaustive]
#[serde(rename_all = "snake_case")]
pub enum GateState {
    /// Anyone walks through, at no extra cost.
    Open,
    /// Those who may pass cross it in the manner of its kind. A ferry is never more open than this.
    Shut,
    /// Nobody passes.
    Locked,
}

/// A gate, a door, a climb, a jump or a ferry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gate {
    /// The name by which everything outside the level knows it.
    pub key: String,
    /// Its kind of crossing in content.
    pub kind: String,
    /// The nodes that it joins.
    pub ends: [u32; 2],
    /// Where it is worked from, on the side of each end.
    pub panels: [Vec3; 2],
    /// Its state at the start.
    pub state: GateState,
    /// For a door on the navmesh, what it fills when it is not open.
    pub doorway: Option<Cuboid>,
}

/// All that a network says of its links, besides their ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ways {
    /// Such as `road` and `water`. At most 64.
    pub properties: Vec<String>,
    /// The first two are [`Self::NO_WAY`] and [`Self::ANY`].
    pub classes: Vec<Class>,
    /// In the order of their keys.
    pub gates: Vec<Gate>,
}

impl Ways {
    /// The most metres from the middle of a door to its corners.
    pub const WIDEST_DOOR: f32 = 200.0;
    /// The class with no lanes.
    pub const NO_WAY: u16 = 0;
    /// The class that every profile may use at its plain length.
    pub const ANY: u16 = 1;

    /// The number of the gate with this key.
    pub fn find_gate(&self, key: &str) -> Option<usize> {
        self.gates
            .binary_search_by(|gate| gate.key.as_str().cmp(key))
            .ok()
    }
}

impl Ways {
    /// Whether all its numbers can be used, in a network of this many `nodes`.
    pub(crate) fn is_valid(&self, nodes: usize) -> bool {
        let is_lane =
            |lane: &Lane| lane.offset.abs() <= 50.0 && (0.0..=100.0).contains(&lane.width);
        let is_class = |class: &Class| {
            (class.gate == NONE || (class.gate as usize) < self.gates.len())
                && class.lanes.iter().all(is_lane)
        };
        let is_gate = |gate: &Gate| {
            gate.ends.iter().all(|&end| (end as usize) < nodes)
                && gate
                    .panels
                    .into_iter()
                    .all(populace_core::validity::is_point)
                && gate.doorway.is_none_or(|doorway| {
                    doorway.is_valid() && doorway.radius() <= Self::WIDEST_DOOR
                })
        };
        self.classes.starts_with(&Self::default().classes)
            && self.classes.iter().all(is_class)
            && self.gates.iter().all(is_gate)
            && self.gates.is_sorted_by(|a, b| a.key < b.key)
    }
}

impl Default for Ways {
    fn default() -> Self {
        let any = vec![Lane {
            properties: 0,
            offset: 0.0,
            width: 0.0,
        }];
        Self {
            properties: Vec::new(),
            classes: [Vec::new(), any]
                .map(|lanes| Class { lanes, gate: NONE })
                .into(),
            gates: Vec::new(),
        }
    }
}
