//! What blocks or prices the floor while the game runs: props, areas and hazards.

use glam::{Vec2, Vec3};
use populace_core::{CircleIndex, Cuboid, flat};

use crate::Area;

/// The most obstacles at once: every prop, area and volume.
const MOST_OBSTACLES: usize = 1024 + crate::MAX_AREAS + 1024;
/// An obstacle bars a floor that is up to this many metres below it, and up to `KERB` below its top.
const HEADROOM: f32 = 1.8;
const KERB: f32 = 0.2;
/// How many times costlier a metre is inside a hazard.
pub const SHUNNED: f32 = 30.0;

/// Names an obstacle. Obstacles are cut out of a polygon in this order, so the pieces do not depend on which came first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObstacleKey {
    /// The prop in this row.
    Prop(u32),
    /// The area with this id.
    Area(u64),
    /// The volume with this id.
    Hazard(u64),
}

/// Something that blocks or prices a part of the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// A box, with how many times costlier it makes the floor. Infinity blocks it.
    Box(Cuboid, f32),
    /// A ball.
    Ball(Area),
    /// A box that some travellers keep out of, with the one bit that stands for its kind.
    Hazard(Cuboid, u16),
}

/// The convex shape of an obstacle on the map.
pub(super) struct Footprint {
    corners: [Vec2; 8],
    count: usize,
}

impl Footprint {
    pub(super) fn corners(&self) -> &[Vec2] {
        &self.corners[..self.count]
    }
}

impl Obstacle {
    /// Its middle on the map, and how far from there it can bar an agent of `radius`.
    pub fn extent(&self, radius: f32) -> (Vec2, f32) {
        match self {
            Self::Box(cuboid, _) | Self::Hazard(cuboid, _) => {
                (flat(cuboid.base), cuboid.radius() + 1.5 * radius)
            }
            Self::Ball(area) => (flat(area.centre), (area.radius + radius) * 1.09),
        }
    }

    /// How many times costlier it makes the floor for everyone.
    pub(super) fn factor(&self) -> f32 {
        match *self {
            Self::Box(_, factor) | Self::Ball(Area { factor, .. }) => factor,
            Self::Hazard(..) => 1.0,
        }
    }

    pub(super) fn hazards(&self) -> u16 {
        match *self {
            Self::Hazard(_, kind) => kind,
            Self::Box(..) | Self::Ball(_) => 0,
        }
    }

    /// The lowest and the highest floor that it bears on.
    pub(super) fn floors(&self) -> std::ops::RangeInclusive<f32> {
        match self {
            Self::Box(cuboid, _) => {
                cuboid.base.y - HEADROOM..=cuboid.base.y + (cuboid.size.y - KERB).max(KERB)
            }
            Self::Ball(area) => {
                area.centre.y - area.radius - KERB..=area.centre.y + area.radius + KERB
            }
            Self::Hazard(cuboid, _) => {
                cuboid.base.y - Cuboid::KNEE.y..=cuboid.base.y + cuboid.size.y - Cuboid::KNEE.y
            }
        }
    }

    /// The floor that it takes from an agent of `radius`.
    pub(super) fn footprint(&self, radius: f32) -> Footprint {
        const TAN: f32 = std::f32::consts::SQRT_2 - 1.0;
        let mut corners = [Vec2::ZERO; 8];
        let count = match self {
            Self::Box(cuboid, _) | Self::Hazard(cuboid, _) => {
                corners[..4].copy_from_slice(&cuboid.corners(radius));
                4
            }
            Self::Ball(area) => {
                let half = [[1.0, -TAN], [1.0, TAN], [TAN, 1.0], [-TAN, 1.0]].map(Vec2::from);
                let all = half.into_iter().chain(half.map(|corner| -corner));
                for (corner, offset) in corners.iter_mut().zip(all) {
                    *corner = flat(area.centre) + offset * (area.radius + radius);
                }
                8
            }
        };
        Footprint { corners, count }
    }
}

/// All obstacles of a world.
#[derive(Clone)]
pub struct Obstacles {
    /// The key of each, ascending, with its slot.
    keys: Vec<(ObstacleKey, u32)>,
    slots: Vec<(ObstacleKey, Obstacle)>,
    free_slots: Vec<u32>,
    index: CircleIndex,
    /// The radius of the widest agent.
    widest: f32,
}

impl Obstacles {
    pub(super) fn new(widest: f32) -> Self {
        Self {
            keys: Vec::with_capacity(MOST_OBSTACLES),
            slots: Vec::with_capacity(MOST_OBSTACLES),
            free_slots: Vec::with_capacity(MOST_OBSTACLES),
            index: CircleIndex::new(MOST_OBSTACLES),
            widest,
        }
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// How many have a lower key.
    pub fn place_of(&self, key: ObstacleKey) -> usize {
        self.keys.partition_point(|&(other, _)| other < key)
    }

    /// The one at this `place`, in the order of their keys.
    pub fn nth(&self, place: usize) -> Option<(ObstacleKey, Obstacle)> {
        Some(self.slots[self.keys.get(place)?.1 as usize])
    }

    /// The middle of `obstacle` on the map, and how far from there it can bar anyone.
    pub(super) fn extent(&self, obstacle: &Obstacle) -> (Vec2, f32) {
        obstacle.extent(self.widest)
    }

    /// Puts `obstacle` in the place of the one with this `key`, and returns that.
    pub(super) fn replace(
        &mut self,
        key: ObstacleKey,
        obstacle: Option<Obstacle>,
    ) -> Option<Obstacle> {
        let place = self.place_of(key);
        let mut before = None;
        if let Some(&(other, slot)) = self.keys.get(place)
            && other == key
        {
            before = Some(self.slots[slot as usize].1);
            self.keys.remove(place);
            self.index.remove(slot as usize);
            self.free_slots.push(slot);
        }
        if let Some(obstacle) = obstacle {
            let slot = self.free_slots.pop().unwrap_or(self.slots.len() as u32);
            match self.slots.get_mut(slot as usize) {
                Some(old) => *old = (key, obstacle),
                None => self.slots.push((key, obstacle)),
            }
            self.keys.insert(place, (key, slot));
            let (centre, radius) = self.extent(&obstacle);
            self.index.insert(slot as usize, centre, radius);
        }
        before
    }

    /// Calls `visit` with each that may bear on the rectangle from `low` to `high`, in no fixed order.
    #[inline]
    pub fn for_each_near(
        &self,
        low: Vec2,
        high: Vec2,
        mut visit: impl FnMut(ObstacleKey, &Obstacle),
    ) {
        self.index.for_each_near(low, high, |slot| {
            let (key, obstacle) = &self.slots[slot];
            visit(*key, obstacle);
        });
    }

    /// Whether one who stands at `place` is in a solid prop, or in one of the hazards that it `shuns`.
    #[inline]
    pub fn bar(&self, place: Vec3, shuns: u16) -> bool {
        self.any_at(place, |obstacle| {
            obstacle.factor() == f32::INFINITY || obstacle.hazards() & shuns != 0
        })
    }

    /// The same for hazards alone.
    #[inline]
    pub fn is_hazard_at(&self, place: Vec3, shuns: u16) -> bool {
        self.any_at(place, |obstacle| obstacle.hazards() & shuns != 0)
    }

    /// Whether one who stands at `place` is in a box that passes `test`.
    #[inline]
    fn any_at(&self, place: Vec3, test: impl Fn(&Obstacle) -> bool) -> bool {
        let mut is_found = false;
        self.for_each_near(flat(place), flat(place), |_, obstacle| {
            if let Obstacle::Box(cuboid, _) | Obstacle::Hazard(cuboid, _) = obstacle {
                is_found |= test(obstacle) && cuboid.holds(place);
            }
        });
        is_found
    }

    /// Whether a straight walk leads from outside into one of the hazards that the walker `shuns`.
    #[inline]
    pub fn enters_hazard(&self, from: Vec3, to: Vec3, shuns: u16) -> bool {
        self.hazard_entered(from, to, shuns).is_some()
    }

    /// The id of the volume of that hazard; the lowest, of several.
    #[inline]
    pub fn hazard_entered(&self, from: Vec3, to: Vec3, shuns: u16) -> Option<u64> {
        let mut found = None::<u64>;
        let [a, b] = [from, to].map(flat);
        self.for_each_near(a.min(b), a.max(b), |key, obstacle| {
            if let (ObstacleKey::Hazard(id), Obstacle::Hazard(cuboid, kind)) = (key, obstacle)
                && kind & shuns != 0
                && !cuboid.holds(from)
                && cuboid.stops(from + Cuboid::KNEE, to + Cuboid::KNEE)
            {
                found = Some(found.map_or(id, |other| other.min(id)));
            }
        });
        found
    }

    /// How many times costlier props and hazards make a straight walk, for one who `shuns` these hazards. It is infinite if the walk
    /// leads into a solid prop, or into a hazard unless the walker `dares` that.
    #[inline]
    pub(crate) fn factor_along(&self, from: Vec3, to: Vec3, shuns: u16, dares: bool) -> f32 {
        let mut most = 1.0_f32;
        let [a, b] = [from, to].map(flat);
        self.for_each_near(a.min(b), a.max(b), |_, obstacle| {
            let (cuboid, factor) = match *obstacle {
                Obstacle::Box(cuboid, factor) => (cuboid, factor),
                Obstacle::Hazard(cuboid, kind) if kind & shuns != 0 => {
                    (cuboid, if dares { SHUNNED } else { f32::INFINITY })
                }
                Obstacle::Hazard(..) | Obstacle::Ball(_) => return,
            };
            if cuboid.holds(from) {
                // One who is inside can always get out.
                most = most.max(factor.min(SHUNNED));
            } else if cuboid.stops(from + Cuboid::KNEE, to + Cuboid::KNEE) {
                most = most.max(factor);
            }
        });
        most
    }
}
