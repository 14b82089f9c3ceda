//! The host's units and axes, and converting between those and ours.

use glam::{DVec3, Vec3};
use populace_core::{Fault, check_position, flat_direction};
use serde::{Deserialize, Serialize};

use crate::{Error, Intent};

/// Which axis points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Up {
    /// As in Unity, Godot and Bevy.
    Y,
    /// As in Unreal and Blender.
    Z,
}

/// A direction along one of the host's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Axis {
    /// +X.
    PlusX,
    /// -X.
    MinusX,
    /// +Y.
    PlusY,
    /// -Y.
    MinusY,
    /// +Z.
    PlusZ,
    /// -Z.
    MinusZ,
}

impl Axis {
    /// Its place in a vector.
    #[inline]
    fn index(self) -> usize {
        match self {
            Self::PlusX | Self::MinusX => 0,
            Self::PlusY | Self::MinusY => 1,
            Self::PlusZ | Self::MinusZ => 2,
        }
    }

    #[inline]
    fn is_negative(self) -> bool {
        matches!(self, Self::MinusX | Self::MinusY | Self::MinusZ)
    }

    #[inline]
    fn sign(self) -> f32 {
        if self.is_negative() { -1.0 } else { 1.0 }
    }
}

/// The host's conventions. Every position, direction and velocity that crosses the boundary is in them. Content is
/// always in metres. The default is metres, Y up and right-handed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Space {
    /// 100 for centimetres.
    pub units_per_metre: f64,
    /// Which axis points up.
    pub up: Up,
    /// Whether the axes are left-handed, as in Unreal and Unity.
    pub left_handed: bool,
    /// The middle of the world, in the host's units and axes. All must lie within 16,384 m of it.
    pub origin: [f64; 3],
    /// Where the host puts the +X, +Y and +Z of a glTF file, and so of a level that was baked from one. The second is up.
    /// With this, `up` and `left_handed` can be left alone. Without it, the two X axes are the same, which is wrong for Unity.
    #[serde(default)]
    pub axes: Option<[Axis; 3]>,
}

impl Default for Space {
    fn default() -> Self {
        Self {
            units_per_metre: 1.0,
            up: Up::Y,
            left_handed: false,
            origin: [0.0; 3],
            axes: None,
        }
    }
}

impl Space {
    /// One whose origin is the middle of the world. That of Unreal is `Space::new(100.0, Up::Z, true)`.
    pub fn new(units_per_metre: f64, up: Up, left_handed: bool) -> Self {
        Self {
            units_per_metre,
            up,
            left_handed,
            ..Self::default()
        }
    }

    /// The same, with all three [`axes`](Self::axes) named. That of Unity is
    /// `Space::with_axes(1.0, [Axis::MinusX, Axis::PlusY, Axis::PlusZ])`.
    pub fn with_axes(units_per_metre: f64, axes: [Axis; 3]) -> Self {
        Self {
            units_per_metre,
            axes: Some(axes),
            ..Self::default()
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if !(1e-6..=1e6).contains(&self.units_per_metre) {
            let cause = format!(
                "{} is out of range: expected 0.000001 to 1,000,000",
                self.units_per_metre
            );
            return Err(Error::invalid("Space::units_per_metre", cause));
        }
        if let Some(cause) = self.fault_of_axes() {
            return Err(Error::invalid("Space::axes", cause));
        }
        match self.origin.iter().all(|axis| axis.is_finite()) {
            true => Ok(()),
            false => Err(Error::invalid("Space::origin", Fault::NotFinite)),
        }
    }

    /// Why `axes` cannot be used, or contradicts the other fields.
    fn fault_of_axes(&self) -> Option<&'static str> {
        let [x, y, z] = self.axes?;
        if x.index() == y.index() || y.index() == z.index() || z.index() == x.index() {
            Some("expected each of X, Y and Z once")
        } else if y.index() == 0 {
            Some("X cannot be vertical, since objects face along it by default")
        } else if self.up == Up::Z && y != Axis::PlusZ {
            Some("`up` is Z, so the second must be +Z")
        } else if self.left_handed && !self.is_mirrored() {
            Some("`left_handed` is set, but these are right-handed")
        } else {
            None
        }
    }

    /// Where our X, Y and Z point in the host's space.
    #[inline(always)]
    fn resolved_axes(&self) -> [Axis; 3] {
        self.axes.unwrap_or(match (self.up, self.left_handed) {
            (Up::Y, false) => [Axis::PlusX, Axis::PlusY, Axis::PlusZ],
            (Up::Y, true) => [Axis::PlusX, Axis::PlusY, Axis::MinusZ],
            (Up::Z, false) => [Axis::PlusX, Axis::PlusZ, Axis::MinusY],
            (Up::Z, true) => [Axis::PlusX, Axis::PlusZ, Axis::PlusY],
        })
    }

    /// Whether the host's axes are left-handed, so that converting a triangle turns it over.
    pub(crate) fn is_mirrored(&self) -> bool {
        let [x, y, z] = self.resolved_axes();
        let is_cyclic = (x.index() + 1) % 3 == y.index();
        let has_odd_negatives = x.is_negative() ^ y.is_negative() ^ z.is_negative();
        is_cyclic == has_odd_negatives
    }

    /// The host's +X, in our space.
    pub(crate) fn host_x(&self) -> Vec3 {
        self.turn_in(DVec3::X)
    }

    /// Adding zero turns -0 into 0, so that the hash does not depend on the space.
    #[inline(always)]
    fn turn_in(&self, vector: DVec3) -> Vec3 {
        // A `match` keeps the vector in registers, where an index would put it on the stack.
        let along = |axis: Axis| match axis {
            Axis::PlusX => vector.x,
            Axis::MinusX => -vector.x,
            Axis::PlusY => vector.y,
            Axis::MinusY => -vector.y,
            Axis::PlusZ => vector.z,
            Axis::MinusZ => -vector.z,
        };
        let [x, y, z] = self.resolved_axes();
        DVec3::new(along(x), along(y), along(z)).as_vec3() + 0.0
    }

    #[inline]
    fn outward(&self) -> Outward {
        let axes = self.resolved_axes();
        Outward {
            indexes: axes.map(Axis::index),
            signs: axes.map(Axis::sign),
            scale: self.units_per_metre,
            origin: self.origin.into(),
            is_narrow: false,
        }
    }

    /// A position of the host's as ours.
    #[inline(always)]
    pub(crate) fn position_in(&self, position: [f32; 3]) -> Result<Vec3, Fault> {
        check_position(self.point_in(position).into())
    }

    /// A facing of the host's, of any length, as a level unit vector.
    #[inline(always)]
    pub(crate) fn facing_in(&self, facing: [f32; 3]) -> Result<Vec3, Fault> {
        match Vec3::from(facing) {
            facing if facing.is_finite() => {
                flat_direction(self.turn_in(facing.as_dvec3())).ok_or(Fault::NoDirection)
            }
            _ => Err(Fault::NotFinite),
        }
    }

    /// A length of the host's in metres.
    #[inline]
    pub(crate) fn length_in(&self, length: f32) -> f32 {
        (f64::from(length) / self.units_per_metre) as f32
    }

    #[inline]
    pub(crate) fn length_out(&self, metres: f32) -> f32 {
        (f64::from(metres) * self.units_per_metre) as f32
    }

    /// A point of the host's in our space, wherever it is.
    #[inline(always)]
    pub(crate) fn point_in(&self, point: [f32; 3]) -> Vec3 {
        self.turn_in(
            (Vec3::from(point).as_dvec3() - DVec3::from(self.origin)) / self.units_per_metre,
        )
    }

    /// A position and a facing.
    pub(crate) fn placement_in(
        &self,
        position: [f32; 3],
        facing: [f32; 3],
    ) -> Result<(Vec3, Vec3), Fault> {
        Ok((self.position_in(position)?, self.facing_in(facing)?))
    }

    #[inline]
    pub(crate) fn position_out(&self, position: [f32; 3]) -> [f32; 3] {
        self.outward().position(position)
    }

    #[inline]
    pub(crate) fn facing_out(&self, facing: [f32; 3]) -> [f32; 3] {
        self.outward().facing(facing)
    }

    /// Converts `intents` into the host's space.
    pub(crate) fn intents_out(&self, intents: &mut [Intent]) {
        let outward = self.outward();
        let is_narrow = self.origin == [0.0; 3] && f64::from(outward.scale as f32) == outward.scale;
        // The loop is quicker where the order of the axes is a constant.
        match outward.indexes {
            indexes @ [0, 1, 2] if is_narrow => Outward {
                indexes,
                is_narrow,
                ..outward
            }
            .intents(intents),
            indexes @ [0, 2, 1] if is_narrow => Outward {
                indexes,
                is_narrow,
                ..outward
            }
            .intents(intents),
            indexes @ [0, 1, 2] => Outward { indexes, ..outward }.intents(intents),
            indexes @ [0, 2, 1] => Outward { indexes, ..outward }.intents(intents),
            _ => outward.intents(intents),
        }
    }
}

/// The way from our space into the host's.
#[derive(Clone, Copy)]
struct Outward {
    /// For each of our axes, the host's, and -1 if that points the other way.
    indexes: [usize; 3],
    signs: [f32; 3],
    scale: f64,
    origin: DVec3,
    /// Whether single precision gives the same positions, because there is no origin to add.
    is_narrow: bool,
}

impl Outward {
    #[inline(always)]
    fn turn(&self, vector: [f32; 3]) -> Vec3 {
        let mut turned = Vec3::ZERO;
        for ((index, sign), value) in self.indexes.into_iter().zip(self.signs).zip(vector) {
            turned[index] = value * sign;
        }
        turned
    }

    #[inline(always)]
    fn position(&self, position: [f32; 3]) -> [f32; 3] {
        if self.is_narrow {
            return (self.turn(position) * self.scale as f32 + 0.0).into();
        }
        (self.turn(position).as_dvec3() * self.scale + self.origin)
            .as_vec3()
            .into()
    }

    #[inline(always)]
    fn facing(&self, facing: [f32; 3]) -> [f32; 3] {
        self.turn(facing).into()
    }

    #[inline(always)]
    fn intents(&self, intents: &mut [Intent]) {
        for intent in intents {
            intent.look = self.position(intent.look);
            intent.aim = self.position(intent.aim);
            intent.stop_position = self.position(intent.stop_position);
            for corner in &mut intent.corners {
                *corner = self.position(*corner);
            }
            intent.facing = self.facing(intent.facing);
            intent.stop_facing = self.facing(intent.stop_facing);
            intent.velocity = (self.turn(intent.velocity).as_dvec3() * self.scale)
                .as_vec3()
                .into();
        }
    }
}
