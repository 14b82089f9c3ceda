//! What a search over polygons gives: a path, or why there is none.

use glam::Vec3;

use super::{PolygonId, Portal, pull};

/// Why no path was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lost {
    /// There is none. This point came nearest.
    Blocked(Vec3),
    /// There may be one through tiles that are not resident, or past the limit of the search.
    Unknown,
}

/// A way through polygons.
pub struct Path<'a> {
    /// Each polygon after the first. A jump is two portals with no width, the first of which leads into none.
    pub portals: &'a [Portal],
    /// What it costs besides its length.
    pub extra: f32,
}

impl Path<'_> {
    /// What it costs from one point to another, straightened.
    pub fn cost(&self, from: Vec3, to: Vec3) -> f32 {
        self.corners(from, to)
            .fold((from, self.extra), |(last, cost), point| {
                (point, cost + last.distance(point))
            })
            .1
    }

    /// Its corners after `from`, with both ends of each jump.
    pub fn corners(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = Vec3> + '_ {
        let stretches = self
            .portals
            .split_inclusive(|portal| portal.into == PolygonId::NONE)
            .enumerate();
        let whole = self.portals.is_empty().then_some(to);
        whole
            .into_iter()
            .chain(stretches.flat_map(move |(nth, stretch)| {
                let landing = (nth > 0).then(|| stretch[0].ends[0]);
                let take_off = stretch
                    .last()
                    .filter(|last| last.into == PolygonId::NONE)
                    .map(|last| last.ends[0]);
                let portals = &stretch[usize::from(landing.is_some())
                    ..stretch.len() - usize::from(take_off.is_some())];
                landing.into_iter().chain(
                    pull(landing.unwrap_or(from), portals, take_off.unwrap_or(to))
                        .map(|corner| corner.point),
                )
            }))
    }
}
