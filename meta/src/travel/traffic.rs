//! Bulk vehicles keep clear of other vehicles. They slow for one that is ahead or crosses first, and pull aside for one
//! that stands or comes the other way.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::{Grid, flat};

use crate::travel::motion;
use crate::travel::pedestrians::Pedestrians;
use crate::{Objects, Presence, Setting};

/// Metres a second at which a vehicle pulls aside.
pub(super) const SWERVE: f32 = 1.5;
/// The largest share of its speed that a vehicle gives up. None stops altogether, so that no ring
/// of vehicles can lock.
const HARDEST: f32 = 0.97;
/// The units of a dodge's brake, as a share of the speed, and of its rise, in metres.
const BRAKE_UNIT: f32 = 0.005;
const RISE_UNIT: f32 = 0.04;

/// What a bulk object does to keep clear of others.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Dodge {
    /// How far the vehicle is from its lane in centimetres, and how far it wants to be in
    /// decimetres.
    offset: [i16; 2],
    wanted: [i8; 2],
    /// How much of its speed the object gives up.
    brake: u8,
    /// How much higher the floor lies at its offset than on its way.
    rise: i8,
}

impl Dodge {
    #[inline]
    pub(crate) fn offset(&self) -> Vec3 {
        let [x, z] = self.offset.map(|axis| f32::from(axis) * 0.01);
        Vec3::new(x, f32::from(self.rise) * RISE_UNIT, z)
    }

    /// The offset that the object makes for.
    #[inline]
    pub(crate) fn wanted(&self) -> Vec2 {
        Vec2::from(self.wanted.map(f32::from)) * 0.1
    }

    /// Whether the object is on its way, and wants nothing else.
    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        self.offset == [0; 2] && self.wanted == [0; 2] && self.brake == 0 && self.rise == 0
    }

    /// Has the object make for this `offset`, and give up this share of its speed.
    #[inline]
    pub(crate) fn aim(&mut self, offset: Vec2, brake: f32) {
        self.wanted = (offset * 10.0).round().to_array().map(|axis| axis as i8);
        self.brake = (brake / BRAKE_UNIT) as u8;
    }

    /// Has the object stand this many `metres` higher than its way.
    #[inline]
    pub(crate) fn set_rise(&mut self, metres: f32) {
        self.rise = (metres / RISE_UNIT).round() as i8;
    }

    /// The share of its speed that the vehicle keeps.
    #[inline]
    pub fn throttle(&self) -> f32 {
        1.0 - f32::from(self.brake) * BRAKE_UNIT
    }

    #[inline]
    pub(crate) fn ease(&mut self, seconds: f32) {
        let wanted = self.wanted.map(|axis| i16::from(axis) * 10);
        if self.offset != wanted {
            let [from, to] = [self.offset, wanted].map(|both| Vec2::from(both.map(f32::from)));
            self.offset = from
                .move_towards(to, 100.0 * SWERVE * seconds)
                .round()
                .to_array()
                .map(|axis| axis as i16);
        }
    }
}

#[derive(Clone, Copy)]
struct Vehicle {
    row: usize,
    place: Vec2,
    height: f32,
    heading: Vec2,
    speed: f32,
    /// Half of the vehicle's length.
    half: f32,
}

/// Scratch memory for working out dodges.
pub struct Traffic {
    vehicles: Vec<Vehicle>,
    grid: Grid,
    pub(crate) pedestrians: Pedestrians,
}

impl Traffic {
    /// Room for this many real and bulk objects.
    pub fn new(most: usize) -> Self {
        Self {
            vehicles: Vec::with_capacity(most),
            grid: Grid::with_capacity(most, 1),
            pedestrians: Pedestrians::new(most),
        }
    }

    /// Works out the dodge of each bulk vehicle among `rows`.
    pub(crate) fn direct(
        &mut self,
        objects: &mut Objects,
        setting: &Setting<'_>,
        rows: impl Iterator<Item = usize>,
    ) {
        let routing = setting.routing;
        let is_vehicle = |&row: &usize| {
            objects.mover(row) == row
                && routing
                    .profile(objects.journey[row].traveller.profile)
                    .turn_radius
                    .is_some()
        };
        self.vehicles.clear();
        self.vehicles.extend(rows.filter(is_vehicle).map(|row| {
            let (position, journey) = motion::standing(setting, objects, row);
            let speed = if journey.has_route() {
                journey.speed(routing, motion::own_speed(objects, row))
            } else {
                0.0
            };
            let half = objects
                .object_type(setting.rules, objects.root(row))
                .size
                .max(2.0)
                / 2.0;
            Vehicle {
                row,
                place: flat(position),
                height: position.y,
                heading: flat(objects.facing[row]),
                speed,
                half,
            }
        }));
        let vehicles = &self.vehicles;
        let longest = self
            .vehicles
            .iter()
            .fold(0.0, |most: f32, vehicle| most.max(vehicle.half));
        self.grid
            .sort(vehicles.len(), |vehicle| vehicles[vehicle].place);
        for own in vehicles
            .iter()
            .filter(|own| objects.presence[own.row] == Presence::BULK)
        {
            let near = self
                .grid
                .spans(own.place, own.look(longest))
                .flat_map(|span| &self.grid.order()[span]);
            let others = near
                .map(|&other| &vehicles[other as usize])
                .filter(|other| other.row != own.row && (other.height - own.height).abs() < 3.0);
            own.dodge(&mut objects.dodge[own.row], others);
        }
    }
}

impl Vehicle {
    /// How far this vehicle looks for another with this `half` length.
    fn look(&self, half: f32) -> f32 {
        (self.half + half) * (2.0 + self.speed / SWERVE)
    }

    fn dodge<'a>(&self, dodge: &mut Dodge, others: impl Iterator<Item = &'a Self>) {
        let right = self.heading.perp();
        let mut aside = 0.0_f32;
        let mut brake = 0.0_f32;
        for other in others.filter(|other| other.place.distance(self.place) < self.look(other.half))
        {
            // A vehicle is taken to be half as wide as it is long.
            let offset = other.place - self.place;
            let long = self.half + other.half;
            let along = offset.dot(self.heading);
            let across = (offset + flat(dodge.offset())).dot(right);
            let wide = long / 2.0 + 0.3;
            let agreement = if other.speed == 0.0 {
                -1.0
            } else {
                self.heading.dot(other.heading)
            };
            if agreement < -0.7 {
                if along > -long && across.abs() < wide + dodge.offset().length() && across > -wide
                {
                    aside = aside.max((across + wide).min(2.0 * wide));
                    let is_in_the_way = along > 0.0 && offset.dot(right).abs() < 0.9 * wide;
                    brake = brake.max(if is_in_the_way {
                        2.0 - along / long / 1.2
                    } else {
                        0.0
                    });
                }
            } else if (along, self.row) > (-offset.dot(other.heading), other.row) && along >= 0.0 {
                // Of two vehicles that cross, the one that has farther to go waits.
                let has_passed =
                    agreement < 0.7 && offset.dot(right) * other.heading.dot(right) > 0.0;
                let is_clear = (agreement >= 0.7 || has_passed) && offset.dot(right).abs() > wide;
                brake = brake.max(if is_clear { 0.0 } else { 2.2 - along / long });
            }
        }
        if self.speed > 0.0 {
            dodge.wanted = (right * aside * 10.0)
                .round()
                .to_array()
                .map(|axis| axis as i8);
        }
        dodge.brake = (brake.min(HARDEST) / BRAKE_UNIT) as u8;
    }
}
