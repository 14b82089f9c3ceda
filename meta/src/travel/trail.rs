//! Breadcrumbs. The host can take a body far from the network, where no navmesh tells of the walls. Once it is no longer
//! real, it goes back by the way that it came.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::validity::{Validity, is_point};
use populace_core::{Column, ensure, flat, nearest_on_segment};

use crate::{Objects, Presence, Setting};

/// The most corners in a trail.
const CRUMBS: usize = 64;
/// Metres by which a trail may stray from where the body went, to the side and in height.
const ASIDE: f32 = 0.1;
const ABOVE: f32 = 0.25;
/// A body that comes this near to a link, or to its own trail, needs no trail up to there.
const SAME_PLACE: f32 = 0.4;

/// The trail that one object has, if it has any `crumbs` left.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Stray {
    trail: u16,
    pub(crate) crumbs: u16,
}

/// Where one body has been. The first crumb has a clear line to the network, and the last to the body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trail {
    crumbs: [Vec3; CRUMBS],
    owner: u32,
    /// The directions and the slopes between which a line from the last crumb passes near all that has come since, and
    /// how far off the farthest of that is.
    sides: [Vec2; 2],
    slopes: [f32; 2],
    farthest: f32,
}

impl Trail {
    /// Room for a trail for each agent, and for half as many objects that are no longer real.
    pub(crate) fn pool(real_cap: usize) -> Column<Self> {
        Column::with_capacity((real_cap + real_cap / 2 + 1).min(1 << 16))
    }

    /// Extends the last straight stretch to a place `offset` from the last crumb, unless no
    /// straight line leads there.
    fn stretch(&mut self, offset: Vec3) -> bool {
        let way = flat(offset);
        let length = flat(offset).length();
        let is_between = self.sides[0].perp_dot(way) >= 0.0 && way.perp_dot(self.sides[1]) >= 0.0;
        if self.farthest > 0.0
            && (length < self.farthest - ASIDE
                || !is_between
                || !(self.slopes[0]..=self.slopes[1]).contains(&(offset.y / length)))
        {
            return false;
        } else if length > 2.0 * ASIDE {
            let aside = way.perp() * (ASIDE / length);
            let sides = [way - aside, way + aside];
            let slopes = [(offset.y - ABOVE) / length, (offset.y + ABOVE) / length];
            if self.farthest == 0.0 {
                self.sides = sides;
                self.slopes = slopes;
            }
            self.sides[0] = if self.sides[0].perp_dot(sides[0]) > 0.0 {
                sides[0]
            } else {
                self.sides[0]
            };
            self.sides[1] = if sides[1].perp_dot(self.sides[1]) > 0.0 {
                sides[1]
            } else {
                self.sides[1]
            };
            self.slopes = [
                if slopes[0] > self.slopes[0] {
                    slopes[0]
                } else {
                    self.slopes[0]
                },
                if slopes[1] < self.slopes[1] {
                    slopes[1]
                } else {
                    self.slopes[1]
                },
            ];
            self.farthest = self.farthest.max(length);
        }
        true
    }

    /// Adds a crumb to the first `count`, and returns how many there are then. A loop is cut out. If there is no room, the
    /// corner that matters least goes.
    fn drop_crumb(&mut self, mut count: usize, crumb: Vec3) -> usize {
        let passes = |pair: &[Vec3]| {
            nearest_on_segment(flat(pair[0]), flat(pair[1]), flat(crumb)).distance(flat(crumb))
                < SAME_PLACE
                && (pair[0].y.min(pair[1].y) - 1.0..pair[0].y.max(pair[1].y) + 1.0)
                    .contains(&crumb.y)
        };
        if let Some(first) = self.crumbs[..count.saturating_sub(1)]
            .windows(2)
            .position(passes)
        {
            let a = self.crumbs[first];
            let b = self.crumbs[first + 1];
            let share = nearest_on_segment(flat(a), flat(b), flat(crumb)).distance(flat(a))
                / flat(b - a).length().max(1e-3);
            self.crumbs[first + 1] = a.lerp(b, share);
            count = first + 2;
        } else if count == CRUMBS {
            let detour = |at: usize| {
                let [a, b, c] = [at - 1, at, at + 1].map(|at| self.crumbs[at]);
                (a.distance(b) + b.distance(c) - a.distance(c))
                    .max(0.0)
                    .to_bits()
            };
            let least = (1..CRUMBS - 1).min_by_key(|&at| detour(at)).unwrap_or(1);
            self.crumbs.copy_within(least + 1.., least);
            count -= 1;
        }
        self.crumbs[count] = crumb;
        self.farthest = 0.0;
        count + 1
    }
}

/// Goes back along a trail from `position` for up to `metres`, and returns the metres that are
/// left.
pub(crate) fn retrace(
    trails: &[Trail],
    stray: &mut Stray,
    position: &mut Vec3,
    mut metres: f32,
) -> f32 {
    while stray.crumbs > 0 {
        let crumb = trails[stray.trail as usize].crumbs[stray.crumbs as usize - 1];
        let distance = position.distance(crumb);
        if distance > metres {
            *position = position.move_towards(crumb, metres);
            return 0.0;
        }
        *position = crumb;
        metres -= distance;
        stray.crumbs -= 1;
    }
    metres
}

/// From where the object in `row` joins the network.
#[inline]
pub(crate) fn foothold(objects: &Objects, row: usize) -> Vec3 {
    let Stray { trail, crumbs } = objects.stray[row];
    if crumbs > 0 {
        objects.trails[trail as usize].crumbs[0]
    } else {
        objects.position(row)
    }
}

pub(crate) fn validate_trails(objects: &Objects) -> Validity {
    let is_trail = |trail: &Trail| {
        (trail.owner as usize) < objects.ids.rows() && trail.crumbs.into_iter().all(is_point)
    };
    let has_own = |(row, &Stray { trail, crumbs }): (usize, &Stray)| {
        if crumbs == 0 {
            return true;
        }
        let trail = objects.trails.get(usize::from(trail));
        usize::from(crumbs) <= CRUMBS && trail.is_some_and(|trail| trail.owner as usize == row)
    };
    ensure! {
        "each trail is finite": objects.trails.iter().all(is_trail),
        "one that has strayed has a trail of its own": objects.stray.iter().enumerate().all(has_own),
    }
    Ok(())
}

/// Whether the object has a trail to go back by.
#[inline]
pub fn has_strayed(objects: &Objects, row: usize) -> bool {
    objects.stray[row].crumbs > 0
}

/// Makes the object forget its trail.
#[inline]
pub fn drop_trail(objects: &mut Objects, row: usize) {
    objects.stray[row] = Stray::zeroed();
}

/// A trail that nobody uses. If there is none, an object that is not real is put back where its
/// own trail began, which frees that trail.
fn free_trail(objects: &mut Objects) -> usize {
    let user = |place: usize| {
        let owner = objects.trails[place].owner as usize;
        (has_strayed(objects, owner) && objects.stray[owner].trail as usize == place)
            .then_some(owner)
    };
    let place = (0..objects.trails.len())
        .min_by_key(|&place| user(place).map(|owner| objects.presence[owner]));
    match place.map(|place| (place, user(place))) {
        Some((place, None)) => place,
        Some((place, Some(owner))) if objects.trails.is_full() => {
            debug_assert!(
                objects.presence[owner] != Presence::REAL,
                "there are more trails than agents"
            );
            let start = foothold(objects, owner);
            objects.part().set_position(owner, start);
            drop_trail(objects, owner);
            place
        }
        _ => {
            objects.trails.push(Trail::zeroed());
            objects.trails.len() - 1
        }
    }
}

/// Gives the object in `to` the trail of the one in `from`.
pub(crate) fn copy_trail(objects: &mut Objects, from: usize, to: usize) {
    let stray = objects.stray[from];
    drop_trail(objects, to);
    if stray.crumbs > 0 {
        let trail = objects.trails[stray.trail as usize];
        let place = free_trail(objects);
        objects.trails[place] = Trail {
            owner: to as u32,
            ..trail
        };
        objects.stray[to] = Stray {
            trail: place as u16,
            ..stray
        };
    }
}

/// Takes up the trail of an object that has turned real on its way back.
pub(crate) fn resume_trail(objects: &mut Objects, row: usize) {
    if let Stray {
        trail,
        crumbs: crumbs @ 1..,
    } = objects.stray[row]
    {
        let position = objects.position(row);
        let trail = &mut objects.trails[trail as usize];
        trail.farthest = 0.0;
        trail.stretch(position - trail.crumbs[crumbs as usize - 1]);
    }
}

/// Notes that a body has come `from` there to where it is, by no link and no navmesh.
pub fn track(setting: &Setting<'_>, objects: &mut Objects, row: usize, from: Vec3) {
    let to = objects.position(row);
    if from == to || !setting.rules.presence.retrace {
        return;
    } else if setting
        .routing
        .is_on_link(objects.journey[row].own_profile, to, SAME_PLACE)
    {
        return drop_trail(objects, row);
    } else if !has_strayed(objects, row) {
        objects.stray[row].trail = free_trail(objects) as u16;
    }
    let Stray { trail, crumbs } = &mut objects.stray[row];
    let trail = &mut objects.trails[*trail as usize];
    if *crumbs == 0 || !trail.stretch(to - trail.crumbs[*crumbs as usize - 1]) {
        *crumbs = trail.drop_crumb(*crumbs as usize, from) as u16;
        trail.owner = row as u32;
        trail.stretch(to - from);
    }
}
