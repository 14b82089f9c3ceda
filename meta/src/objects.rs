//! The table of dynamic objects.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{ObjectId, Random, Time, code, table};
use populace_nav::{Journey, Window};

use crate::{Inventory, MAX_NEEDS, Routine};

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

/// What the host has taken over of an object: a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Control(u8);

impl Control {
    /// Populace decides nothing for it.
    pub const SUSPENDED: Self = Self(1);
    /// It was real when it was suspended, and stays so until it is handed back.
    pub const HELD: Self = Self(2);
    /// The host wants it real wherever it is.
    pub const KEPT: Self = Self(4);
    /// Its body is one that the host had already, and that was never spawned.
    pub const OWN_BODY: Self = Self(8);
    /// The host says that no viewer sees it.
    pub const UNSEEN: Self = Self(16);
    /// The host says that it is down behind low cover.
    pub const IN_LOW_COVER: Self = Self(32);

    /// Whether it has `bit`.
    #[inline]
    pub fn has(self, bit: Self) -> bool {
        self.0 & bit.0 != 0
    }

    /// Sets or clears `bit`.
    pub fn set(&mut self, bit: Self, on: bool) {
        self.0 = if on { self.0 | bit.0 } else { self.0 & !bit.0 };
    }

    /// Whether an object with this control and `presence` is to be real wherever it is. One that brought its own body
    /// is so until it has a seat.
    #[inline]
    pub fn pins(self, presence: Presence) -> bool {
        self.has(Self::HELD) || self.has(Self::KEPT) || (self.has(Self::OWN_BODY) && presence != Presence::REAL)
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
        /// What the host has taken over.
        control: Control,
        /// The host's own 64 bits.
        user_data: u64,
        /// Its health. At zero it is dead.
        health: f32,
        /// What it carries.
        inventory: Inventory,
        /// The leader of its group, or null.
        leader: ObjectId,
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
    /// Whether the host has a body for the object in `row`, or has been asked for one.
    #[inline]
    pub fn has_body(&self, row: usize) -> bool {
        self.presence[row] == Presence::REAL || self.control[row].has(Control::OWN_BODY)
    }

    /// Whether the host has taken charge of the object in `row`.
    #[inline]
    pub fn is_suspended(&self, row: usize) -> bool {
        self.control[row].has(Control::SUSPENDED)
    }

    /// Whether the object in `row` decides for itself: it is alive, and not suspended.
    #[inline]
    pub fn decides(&self, row: usize) -> bool {
        !self.is_suspended(row) && self.health[row] > 0.0
    }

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
