//! Tethers and hard zones, for the routine: an object that one binds meets its needs inside it.

use glam::Vec3;
use populace_core::{Cuboid, Name, ObjectId, VolumeId, flat};

use crate::{Objects, Rules};

/// The most volumes that are tethers or hard zones.
const MOST_ZONES: usize = 1024;

/// What bounds where an object goes.
#[derive(Clone, Copy)]
pub struct Zone {
    /// Its box.
    pub cuboid: Cuboid,
    /// Whether it is the circle that fits in that, at any height.
    pub is_round: bool,
    /// A tether bounds only where its object sets out for, and not the way there.
    pub is_tether: bool,
}

impl Zone {
    /// A round tether.
    pub fn circle(centre: Vec3, radius: f32) -> Self {
        let cuboid = Cuboid {
            base: centre,
            facing: Vec3::X,
            size: Vec3::splat(2.0 * radius),
        };
        Self {
            cuboid,
            is_round: true,
            is_tether: true,
        }
    }

    /// That of a volume with this `cuboid`.
    pub fn of(cuboid: Cuboid, is_tether: bool) -> Self {
        Self {
            cuboid,
            is_round: false,
            is_tether,
        }
    }

    /// How far one who stands at `place` is from it.
    #[inline]
    pub fn distance(&self, place: Vec3) -> f32 {
        if self.is_round {
            (flat(place - self.cuboid.base).length() - self.cuboid.size.x / 2.0).max(0.0)
        } else {
            self.cuboid.distance(place + Cuboid::KNEE)
        }
    }

    /// Whether one who stands at `place` is in it.
    #[inline]
    pub fn holds(&self, place: Vec3) -> bool {
        self.distance(place) == 0.0
    }

    /// Whether it lets one set out from one place for another. Those outside a hard zone may also just come closer.
    pub fn allows(&self, from: Vec3, to: Vec3) -> bool {
        self.holds(to) || (!self.is_tether && self.distance(to) < self.distance(from))
    }

    /// Its middle, at the height of `place` if it reaches that.
    pub(crate) fn middle(&self, place: Vec3) -> Vec3 {
        let base = self.cuboid.base;
        if self.is_round {
            return base;
        }
        base.with_y(place.y.max(base.y).min(base.y + self.cuboid.size.y))
    }

    /// The middle and the range of a stroll round `centre`, made to fit inside it.
    pub(crate) fn fit(&self, centre: Vec3, range: [f32; 2]) -> (Vec3, [f32; 2]) {
        let radius = if self.is_round {
            self.cuboid.size.x / 2.0
        } else {
            self.cuboid.radius()
        };
        if range[1] <= radius && self.holds(centre) {
            (centre, range)
        } else {
            (self.middle(centre), [0.0, radius])
        }
    }
}

/// A volume that is a tether or a hard zone.
#[derive(Clone, Copy)]
pub struct ZoneVolume {
    /// Its id.
    pub id: VolumeId,
    /// Its kind.
    pub name: Name,
    /// Its box.
    pub cuboid: Cuboid,
    /// Whether it is the tether of those who are posted to it.
    pub is_tether: bool,
}

/// The tethers and the hard zones of a world. The engine keeps these lists up to date.
pub struct Bounds {
    /// In the order of their ids.
    pub zones: Vec<ZoneVolume>,
    /// Each object that is posted to a volume, ascending, with that volume.
    pub posts: Vec<(ObjectId, VolumeId)>,
}

impl Bounds {
    pub(crate) fn new() -> Self {
        Self {
            zones: Vec::with_capacity(MOST_ZONES),
            posts: Vec::new(),
        }
    }

    /// The tether of the object in `row`, or else the hard zone that binds it: the one that it is posted to, or one that it is in.
    #[inline]
    pub fn zone(&self, rules: &Rules, objects: &Objects, row: usize) -> Option<Zone> {
        let object_type = objects.object_type(rules, row);
        let own = || Some(Zone::circle(objects.home[row], object_type.tether?));
        if self.zones.is_empty() {
            return own();
        }
        let post = self
            .posts
            .binary_search_by_key(&objects.id(row), |post| post.0)
            .ok();
        let posted =
            post.and_then(|post| self.zones.iter().find(|zone| zone.id == self.posts[post].1));
        let is_hard = |zone: &&ZoneVolume| object_type.hard_zones.contains(&zone.name);
        let hard = || {
            let is_inside = |zone: &&ZoneVolume| zone.cuboid.holds(objects.position(row));
            posted
                .filter(is_hard)
                .or_else(|| self.zones.iter().filter(is_inside).find(is_hard))
        };
        let tether = posted
            .filter(|zone| zone.is_tether)
            .map(|zone| Zone::of(zone.cuboid, true));
        tether
            .or_else(own)
            .or_else(|| Some(Zone::of(hard()?.cuboid, false)))
    }
}
