//! Tactical positions: covers, and places in the open.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::lanes::{Block, MAX_WIDTH};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How high a cover is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[repr(u32)]
#[non_exhaustive]
#[serde(rename_all = "snake_case")]
pub enum CoverHeight {
    /// It is no cover, but a place in the open.
    #[default]
    Open,
    /// As a desk.
    Low,
    /// From 0.95 m. Over 1.25 m, it cannot be fired over.
    Normal,
    /// From 1.75 m.
    High,
}

impl CoverHeight {
    /// Every height, in the order of their numbers.
    pub const ALL: &[Self] = &[Self::Open, Self::Low, Self::Normal, Self::High];

    /// That of something which is this many metres high, and whether one can fire over it.
    #[doc(hidden)]
    pub fn of(metres: f32) -> (Self, bool) {
        (
            Self::ALL[[0.55, 0.95, 1.75]
                .iter()
                .filter(|&&least| metres >= least)
                .count()],
            metres < 1.25,
        )
    }

    /// Its name in content.
    pub fn name(self) -> &'static str {
        ["open", "low", "normal", "high"][self as usize]
    }
}

/// A set of the six ways to fire from a cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[repr(transparent)]
pub struct FiringPoints(pub u32);

impl FiringPoints {
    /// Stepping out to the left, to aim.
    pub const LEFT: Self = Self(1);
    /// Rising, to aim.
    pub const OVER: Self = Self(2);
    /// Stepping out to the right, to aim.
    pub const RIGHT: Self = Self(4);
    /// Reaching round to the left.
    pub const LEFT_BLIND: Self = Self(8);
    /// Reaching over.
    pub const OVER_BLIND: Self = Self(16);
    /// Reaching round to the right.
    pub const RIGHT_BLIND: Self = Self(32);

    /// Whether it has any of `others`.
    #[inline]
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl std::ops::BitOr for FiringPoints {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A place to stand, behind something or in the open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cover {
    /// Where the feet go.
    pub position: Vec3,
    /// The level unit vector toward what it stands behind. It is zero in the open.
    pub facing: Vec3,
    /// How high that is.
    pub height: CoverHeight,
    /// How many metres thick it is, up to 3.
    pub depth: f32,
    /// How one can fire from it.
    pub fires: FiringPoints,
    /// Whether it protects nothing, or no NPC can reach it.
    pub player_only: bool,
}

impl Cover {
    /// Metres that one steps aside so as to aim round a cover.
    pub const STEP_OUT: f32 = 0.9;

    /// One of normal height that can be fired over.
    pub fn plain(position: Vec3, facing: Vec3) -> Self {
        let fires = FiringPoints::OVER | FiringPoints::OVER_BLIND;
        Self {
            position,
            facing,
            height: CoverHeight::Normal,
            depth: 0.5,
            fires,
            player_only: false,
        }
    }

    /// Where a muzzle is, for each way to aim from it.
    pub fn muzzles(&self) -> impl Iterator<Item = Vec3> + use<> {
        let cover = *self;
        let aside = self.facing.cross(Vec3::Y) * Self::STEP_OUT;
        let ways = [
            (FiringPoints::OVER, Vec3::ZERO),
            (FiringPoints::LEFT, -aside),
            (FiringPoints::RIGHT, aside),
        ];
        ways.into_iter()
            .filter(move |way| cover.fires.has(way.0))
            .map(move |way| cover.position + way.1 + Vec3::Y * 1.5)
    }

    /// Where the feet go so as to aim at `target`.
    #[inline]
    pub fn firing_place(&self, target: Vec3) -> Vec3 {
        let right = self.facing.cross(Vec3::Y);
        let side = match [FiringPoints::LEFT, FiringPoints::OVER, FiringPoints::RIGHT]
            .map(|point| self.fires.has(point))
        {
            [true, false, true] => 1_f32.copysign(right.dot(target - self.position)),
            [true, false, false] => -1.0,
            [false, false, true] => 1.0,
            _ => 0.0,
        };
        self.position + right * (side * Self::STEP_OUT)
    }
}

/// Sixteen positions in 22 bytes each, in the form that the scoring kernel reads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct CoverBlock {
    pub(crate) axes: [Block; 3],
    /// X and Z.
    pub(crate) facing: [Block; 2],
    /// From the lowest bit: six of firing points, two of height, one for the player only, and the depth in 5 cm.
    traits: [u16; MAX_WIDTH],
}

impl CoverBlock {
    /// Sixteen places that no query finds.
    pub(crate) const EMPTY: Self = Self {
        axes: [[f32::INFINITY; MAX_WIDTH]; 3],
        facing: [[0.0; MAX_WIDTH]; 2],
        traits: [0; MAX_WIDTH],
    };

    /// The blocks that hold `covers`.
    pub fn pack(covers: &[Cover]) -> Vec<Self> {
        covers
            .chunks(MAX_WIDTH)
            .map(|covers| Self::of(covers.iter().copied()))
            .collect()
    }

    pub(crate) fn of(covers: impl Iterator<Item = Cover>) -> Self {
        let mut block = Self::EMPTY;
        for (lane, cover) in covers.take(MAX_WIDTH).enumerate() {
            (0..3).for_each(|axis| block.axes[axis][lane] = cover.position[axis]);
            block.facing[0][lane] = cover.facing.x;
            block.facing[1][lane] = cover.facing.z;
            let depth = (cover.depth.clamp(0.0, 3.0) * 20.0 + 0.5) as u16;
            block.traits[lane] = (cover.fires.0 % 64) as u16
                | (cover.height as u16) << 6
                | u16::from(cover.player_only) << 8
                | depth << 9;
        }
        block
    }

    /// A bit for each lane whose cover lies in the square that reaches `radius` from `centre`.
    #[inline]
    pub(crate) fn lanes_near(&self, centre: glam::Vec2, radius: f32) -> u32 {
        let [xs, _, zs] = &self.axes;
        let is_near = |lane: usize| {
            ((xs[lane] - centre.x).abs() <= radius) & ((zs[lane] - centre.y).abs() <= radius)
        };
        (0..MAX_WIDTH).fold(0, |bits, lane| bits | u32::from(is_near(lane)) << lane)
    }

    /// The position in a lane, if there is one.
    #[inline]
    pub(crate) fn get(&self, lane: usize) -> Option<Cover> {
        let traits = self.traits[lane];
        self.axes[0][lane].is_finite().then(|| Cover {
            position: Vec3::new(self.axes[0][lane], self.axes[1][lane], self.axes[2][lane]),
            facing: Vec3::new(self.facing[0][lane], 0.0, self.facing[1][lane]),
            height: CoverHeight::ALL[usize::from(traits >> 6) % 4],
            depth: f32::from(traits >> 9) / 20.0,
            fires: FiringPoints(u32::from(traits % 64)),
            player_only: traits >> 8 & 1 == 1,
        })
    }
}
