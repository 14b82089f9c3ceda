//! The table of dynamic objects.

use glam::Vec3;
use populace_core::{Random, Time, code, table};
use populace_nav::{Journey, Window};

use crate::{MAX_NEEDS, Routine};

code! {
    /// How much of an object exists.
    pub struct Presence {
        /// Only Populace knows of it, and ticks it every few seconds.
        VIRTUAL = 0,
        /// Populace moves it in every frame, and the host draws it from afar.
        BULK = 1,
        /// The host has a body for it, and it runs its behaviour tree.
        REAL = 2,
    }
}

impl Presence {
    /// `virtual`, `bulk` or `real`.
    pub fn name(self) -> &'static str {
        match self {
            Self::REAL => "real",
            Self::BULK => "bulk",
            _ => "virtual",
        }
    }
}

table! {
    /// A row for each dynamic object, at the index of its id.
    pub struct Objects, ObjectsPart {
        /// X of its position. A free row has it infinite, so that no search finds it.
        x: f32,
        /// Y of its position.
        y: f32,
        /// Z of its position.
        z: f32,
        /// A level unit vector.
        facing: Vec3,
        /// When it was at that position, on the play clock. Only a virtual object is behind.
        moved_at: Time,
        /// Its type.
        kind: u16,
        /// Its presence.
        presence: Presence,
        /// 1 if the host decides for it, as for a player.
        hosted: u8,
        /// The second of play before which it is not made real, after the host refused to.
        barred_until: u32,
        /// Its row in the tables of real objects, while it is real.
        seat: u32,
        /// Its own walking speed, in metres a second.
        pace: f32,
        /// Its own random stream.
        random: Random,
        /// What it is doing about its needs.
        routine: Routine,
        /// When it last met each need of its type, in wrapping tenths of a second on that need's clock.
        met_at: [u32; MAX_NEEDS],
        /// Where it is going.
        journey: Journey,
        /// The next nodes of its route.
        window: Window,
    }
}

impl Objects {
    /// The position in `row`, as of its `moved_at`.
    #[inline]
    pub fn position(&self, row: usize) -> Vec3 {
        Vec3::new(self.x[row], self.y[row], self.z[row])
    }
}

impl ObjectsPart<'_> {
    /// The position in `row`, as of its `moved_at`.
    #[inline]
    pub fn position(&self, row: usize) -> Vec3 {
        Vec3::new(self.x[row], self.y[row], self.z[row])
    }

    /// Sets the position in `row`.
    #[inline]
    pub fn set_position(&mut self, row: usize, position: Vec3) {
        (self.x[row], self.y[row], self.z[row]) = position.into();
    }
}
