//! Viewers: the points round which the world is there to be seen.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::{Column, flat};

use crate::{Objects, Setting, Spawners};

/// The most viewers.
pub const MAX_VIEWERS: usize = 1024;
/// A viewer that moves this many metres in a frame has travelled fast.
const JUMP: f32 = 100.0;
/// What lies this many metres outside a view counts as in it, since the view turns between reviews.
const MARGIN: f32 = 3.0;

/// One viewer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Eye {
    /// The host's own number for the viewer, if the host wants a list of who is in its range; or
    /// zero.
    pub id: u64,
    /// Where the viewer is.
    pub position: Vec3,
    /// The unit vector on the map along which the viewer looks, or zero if it looks all round.
    pub facing: Vec2,
    /// The cosine of half of the viewer's field of view.
    pub cosine: f32,
}

impl Eye {
    /// Whether something of this `size` is in the viewer's view.
    #[inline]
    pub(crate) fn sees(&self, position: Vec3, size: f32) -> bool {
        let offset = flat(position - self.position);
        self.facing == Vec2::ZERO
            || offset.dot(self.facing) + size + MARGIN >= self.cosine * offset.length()
    }
}

/// The metres on the map from `position` to the nearest of `viewers`.
#[inline]
pub(crate) fn distance(viewers: &[Eye], position: Vec3) -> f32 {
    viewers
        .iter()
        .map(|eye| flat(eye.position - position).length_squared())
        .fold(f32::INFINITY, f32::min)
        .sqrt()
}

/// Takes this frame's viewers. If a viewer is new or has jumped, all round it is brought up to
/// date without delay.
pub fn set_viewers(
    objects: &mut Objects,
    viewers: &mut Column<Eye>,
    spawners: &mut Spawners,
    eyes: &[Eye],
) {
    let stays = |(old, new): (&Eye, &Eye)| old.position.distance(new.position) < JUMP;
    if eyes.len() > viewers.len() || !viewers.iter().zip(eyes).all(stays) {
        spawners.owed = spawners.all.len() as f32;
        objects.has_regrouped = 1;
    }
    viewers.replace(eyes.iter().copied());
}

/// The metres from all viewers beyond which an object is far. `reach` is the square of its bulk
/// range.
#[inline]
pub(crate) fn far_range(setting: &Setting<'_>, reach: f32) -> f32 {
    setting.rules.presence.far_range.0.max(1.5 * reach.sqrt())
}
