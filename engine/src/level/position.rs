//! Tactical positions, as the host gives and reads them.

use populace_core::Fault;
use populace_tactics::{Cover, CoverHeight, FiringPoints};
use serde::{Deserialize, Serialize};

use super::join::Placing;
use crate::Space;

/// A place to stand in a fight: behind a cover, which is about 1 m wide, or in the open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
#[non_exhaustive]
pub struct Position {
    /// Where the feet go.
    pub position: [f32; 3],
    /// The direction of what one stands behind. In the open it is zero.
    pub facing: [f32; 3],
    /// How thick that is, up to 3 m.
    pub depth: f32,
    /// How high it is.
    pub height: CoverHeight,
    /// How one can fire from it.
    pub firing_points: FiringPoints,
    /// Whether NPCs leave it alone, because it protects nothing or they cannot reach it.
    pub player_only: bool,
}

impl Position {
    /// A cover of normal height that can be fired over, and whose depth is not known.
    pub fn cover(position: [f32; 3], facing: [f32; 3]) -> Self {
        let firing_points = FiringPoints::OVER | FiringPoints::OVER_BLIND;
        Self {
            position,
            facing,
            depth: 0.0,
            height: CoverHeight::Normal,
            firing_points,
            player_only: false,
        }
    }

    /// A place in the open.
    pub fn open(position: [f32; 3]) -> Self {
        Self {
            height: CoverHeight::Open,
            firing_points: FiringPoints(0),
            ..Self::cover(position, [0.0; 3])
        }
    }

    pub(super) fn placed(&self, placing: &Placing) -> Result<Cover, Fault> {
        let &Self {
            position,
            facing,
            depth,
            height,
            firing_points: fires,
            player_only,
        } = self;
        let facing = if height == CoverHeight::Open {
            [0.0; 3]
        } else {
            placing.placement(position, facing)?.1
        };
        let depth = Some(placing.space.length_in(depth))
            .filter(|depth| depth.is_finite())
            .ok_or(Fault::NotFinite)?;
        Ok(Cover {
            position: placing.position(position)?,
            facing: facing.into(),
            height,
            depth,
            fires,
            player_only,
        })
    }

    pub(crate) fn ours(&self, space: &Space) -> Result<Cover, Fault> {
        self.placed(&Placing::of(*space))
    }

    pub(crate) fn of(
        Cover {
            position,
            facing,
            height,
            depth,
            fires,
            player_only,
        }: Cover,
        space: &Space,
    ) -> Self {
        let position = space.position_out(position.into());
        let facing = space.facing_out(facing.into());
        Self {
            position,
            facing,
            depth: space.length_out(depth),
            height,
            firing_points: fires,
            player_only,
        }
    }
}
