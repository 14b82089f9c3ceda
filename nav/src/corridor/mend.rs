//! Keeping a corridor's way leading on from a body that has come into another polygon.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{NONE, flat, nearest_on_segment};

use super::{Corridor, LENGTH};
use crate::mesh::{Navmesh, Passage, PolygonId, Portal};
use crate::single_file::Narrows;

/// A body that must go back to its way through a portal of less than this many metres asks for a new way.
const CRAMPED: f32 = 1.0;
/// A body that was pushed off its way tries to join it again at least this many metres on.
const JOINS_AFTER: f32 = 3.0;
/// The most polygons that it crosses to get there.
const LONGEST_SHORT_CUT: usize = 8;

impl Corridor {
    /// Makes the way start from the body's polygon, after it has left the one `before`.
    pub(super) fn mend(&mut self, mesh: &Navmesh, passage: &Passage<'_>, before: PolygonId) {
        if let Some(place) = self.place_of(self.at.polygon) {
            self.next = place as u8 + 1;
            return;
        }
        let point = self.joining_point();
        if !point.is_some_and(|point| self.cut_across(mesh, passage, point)) {
            self.go_back(mesh, before);
        }
    }

    /// The place in `portals` of the one ahead that leads into `polygon`.
    #[inline]
    fn place_of(&self, polygon: PolygonId) -> Option<usize> {
        (usize::from(self.next)..self.len.into()).find(|&place| self.portals[place].into == polygon)
    }

    /// The point at which a body that was pushed aside would like to be on its way again.
    fn joining_point(&self) -> Option<Vec3> {
        let here = flat(self.at.point);
        let way = &self.portals[self.next.into()..self.len.into()];
        let middles = way.iter().map(|it| it.ends[0].midpoint(it.ends[1]));
        let mut points = middles.chain((self.is_whole == 1).then_some(self.end));
        let last = points.clone().last();
        points
            .find(|&point| flat(point).distance(here) >= JOINS_AFTER)
            .or(last)
    }

    /// Has the way lead straight toward a later `point` of itself, over ground that costs no more. Returns whether it has changed.
    /// Open ground may be split into slivers, and a crowd would jam where all go through one.
    pub fn cut_across(&mut self, mesh: &Navmesh, passage: &Passage<'_>, point: Vec3) -> bool {
        // A way out of a hazard is not the straight one.
        if mesh.is_in_hazard(passage, self.at) {
            return false;
        }
        let mut crossed = [Portal::zeroed(); LONGEST_SHORT_CUT];
        let mut count = 0;
        mesh.trace_portals(passage, self.at, flat(point), |portal| {
            if count < LONGEST_SHORT_CUT {
                crossed[count] = portal;
                count += 1;
            }
        });
        let rate = |id| {
            let (_, polygon) = mesh.get(id)?;
            (polygon.gate == NONE).then(|| passage.rate(polygon))
        };
        let own_rate = rate(self.at.polygon);
        let is_plain = |portal: &&Portal| own_rate.is_some() && rate(portal.into) == own_rate;
        let plain = crossed[..count].iter().take_while(is_plain).count();
        let joined = |nth: usize| Some((nth + 1, self.place_of(crossed[nth].into)? + 1));
        let Some((count, rest)) = (0..plain).rev().find_map(joined) else {
            return false;
        };
        let old = self.portals[self.next.into()..rest].iter();
        let new = crossed[..count].iter();
        let is_same = old.map(|it| it.into).eq(new.map(|it| it.into));
        if is_same || (passage.avoid.factor > 1.0 && passage.avoid.meets(self.at.point, point)) {
            return false;
        }
        let kept = (usize::from(self.len) - rest).min(LENGTH - count);
        self.is_whole &= u8::from(rest + kept == usize::from(self.len));
        self.portals.copy_within(rest..rest + kept, count);
        self.portals[..count].copy_from_slice(&crossed[..count]);
        self.revision = self.revision.wrapping_add(1);
        self.next = 0;
        self.len = (count + kept) as u8;
        self.narrows = Narrows::of(mesh, passage, self.at, &self.portals[..count + kept]);
        true
    }

    /// Has the way lead back by the neighbour that is farthest along, through the nearest edge that the two share.
    fn go_back(&mut self, mesh: &Navmesh, before: PolygonId) {
        let next = usize::from(self.next);
        let len = usize::from(self.len);
        let here = flat(self.at.point);
        let distance = |portal: Portal| {
            let [a, b] = portal.ends.map(flat);
            nearest_on_segment(a, b, here).distance_squared(here)
        };
        let mut back = None;
        mesh.neighbours(self.at.polygon, |_, portal| {
            let rank = self
                .place_of(portal.into)
                .map(|place| place + 1)
                .or((portal.into == before).then_some(0));
            back = rank
                .filter(|&rank| {
                    back.is_none_or(|(best, other)| {
                        rank > best || (rank == best && distance(portal) < distance(other))
                    })
                })
                .map(|rank| (rank, portal))
                .or(back);
        });
        let place = match back {
            None => return self.forget(),
            Some((0, _)) if next == 0 => {
                self.portals.copy_within(..LENGTH - 1, 1);
                self.narrows.shift();
                self.len = LENGTH.min(len + 1) as u8;
                self.is_whole &= u8::from(len < LENGTH);
                0
            }
            Some((0, _)) => next - 1,
            Some((rank, _)) => rank - 1,
        };
        self.next = place as u8;
        self.portals[place] = back.expect("there is a way back").1;
        let [a, b] = self.portals[place].ends;
        self.is_detour = u8::from(a.distance_squared(b) < CRAMPED * CRAMPED);
        self.narrows
            .replace(mesh, self.traveller.size, place, &self.portals[place]);
    }
}
