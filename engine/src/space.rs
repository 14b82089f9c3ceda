//! The host's units and axes, and converting between those and ours.

use glam::{DVec3, Vec3};
use populace_core::{Fault, check_position, flat_direction};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Which axis points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Up {
    /// As in Unity, Godot and Bevy.
    Y,
    /// As in Unreal and Blender.
    Z,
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
}

impl Default for Space {
    fn default() -> Self {
        Self { units_per_metre: 1.0, up: Up::Y, left_handed: false, origin: [0.0; 3] }
    }
}

impl Space {
    /// One whose origin is the middle of the world. That of Unreal is `Space::new(100.0, Up::Z, true)`.
    pub fn new(units_per_metre: f64, up: Up, left_handed: bool) -> Self {
        Self { units_per_metre, up, left_handed, origin: [0.0; 3] }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if !(1e-6..=1e6).contains(&self.units_per_metre) {
            let cause = format!("{} is out of range: expected 0.000001 to 1,000,000", self.units_per_metre);
            return Err(Error::invalid("Space::units_per_metre", cause));
        }
        match self.origin.iter().all(|axis| axis.is_finite()) {
            true => Ok(()),
            false => Err(Error::invalid("Space::origin", Fault::NotFinite)),
        }
    }

    /// Which way our Z runs along the host's axis for it. Swapping Y and Z changes the hand by itself.
    fn z_sign(&self) -> f64 {
        if self.left_handed == (self.up == Up::Z) { 1.0 } else { -1.0 }
    }

    /// Adding zero turns -0 into 0, so that the hash does not depend on the space.
    #[inline]
    fn turn_in(&self, DVec3 { x, y, z }: DVec3) -> Vec3 {
        let (up, depth) = if self.up == Up::Y { (y, z) } else { (z, y) };
        DVec3::new(x, up, depth * self.z_sign()).as_vec3() + 0.0
    }

    #[inline]
    fn turn_out(&self, [x, y, z]: [f32; 3]) -> DVec3 {
        let (x, up, depth) = (f64::from(x), f64::from(y), f64::from(z) * self.z_sign());
        if self.up == Up::Y { DVec3::new(x, up, depth) } else { DVec3::new(x, depth, up) }
    }

    /// A position of the host's as ours.
    #[inline]
    pub(crate) fn position_in(&self, position: [f32; 3]) -> Result<Vec3, Fault> {
        check_position(self.point_in(position).into())
    }

    /// A facing of the host's, of any length, as a level unit vector.
    #[inline]
    pub(crate) fn facing_in(&self, facing: [f32; 3]) -> Result<Vec3, Fault> {
        match Vec3::from(facing) {
            facing if facing.is_finite() => flat_direction(self.turn_in(facing.as_dvec3())).ok_or(Fault::NoDirection),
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
    #[inline]
    pub(crate) fn point_in(&self, point: [f32; 3]) -> Vec3 {
        self.turn_in((Vec3::from(point).as_dvec3() - DVec3::from(self.origin)) / self.units_per_metre)
    }

    /// A position and a facing.
    pub(crate) fn placement_in(&self, (position, facing): ([f32; 3], [f32; 3])) -> Result<(Vec3, Vec3), Fault> {
        Ok((self.position_in(position)?, self.facing_in(facing)?))
    }

    #[inline]
    pub(crate) fn position_out(&self, position: [f32; 3]) -> [f32; 3] {
        (self.turn_out(position) * self.units_per_metre + DVec3::from(self.origin)).as_vec3().into()
    }

    #[inline]
    pub(crate) fn velocity_out(&self, velocity: [f32; 3]) -> [f32; 3] {
        (self.turn_out(velocity) * self.units_per_metre).as_vec3().into()
    }

    #[inline]
    pub(crate) fn facing_out(&self, facing: [f32; 3]) -> [f32; 3] {
        self.turn_out(facing).as_vec3().into()
    }
}
