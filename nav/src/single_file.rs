//! The stretches of a way that are too narrow for two bodies to pass each other.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::flat;

use crate::mesh::{Navmesh, Passage, PolygonId, Portal, Spot};

/// Two bodies can pass where the navmesh is this many times as wide as their radius, which leaves some room between them. The navmesh
/// keeps a radius from each wall itself.
const PASSING: f32 = 2.5;
/// The width at a portal is measured this many metres beyond it.
const BEYOND: f32 = 0.01;

/// The next such stretch of a way.
#[derive(Clone, Copy)]
pub struct SingleFile {
    /// The ends of the portal by which it is entered, unless the body is in it.
    pub entry: Option<[Vec3; 2]>,
    /// Those of the portal by which it is left.
    pub exit: [Vec3; 2],
}

/// A bit for each portal of a way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Narrows {
    /// Whether the portal is too narrow, and whether the polygon before it is.
    portals: u32,
    polygons: u32,
}

/// The metres of navmesh that two bodies of this `size` need, to pass each other.
fn passing_width(mesh: &Navmesh, size: u8) -> f32 {
    PASSING * mesh.atlas().radii().get(usize::from(size)).unwrap_or(&0.0)
}

impl Narrows {
    /// Those of the way from `start` through up to 32 `portals`.
    pub(crate) fn of(
        mesh: &Navmesh,
        passage: &Passage<'_>,
        start: Spot,
        portals: &[Portal],
    ) -> Self {
        let least = passing_width(mesh, passage.size);
        let is_narrow = |polygon: PolygonId, place: Vec2, across: Vec2| {
            let spot = mesh.spot(polygon, place);
            let room = |side: Vec2| {
                let trace = mesh.trace(passage, spot, place + side * least);
                flat(trace.end.point).distance(place)
            };
            room(across) + room(-across) < least
        };
        let mut narrows = Self::zeroed();
        let mut polygon = start.polygon;
        let mut last = flat(start.point);
        let mut is_inside = false;
        for (nth, portal) in portals.iter().enumerate() {
            let [a, b] = portal.ends.map(flat);
            let middle = a.midpoint(b);
            let is_gap = a.distance_squared(b) < least * least && {
                let across = (b - a).normalize_or(Vec2::X);
                is_narrow(portal.into, middle - across.perp() * BEYOND, across)
            };
            let is_thin = (is_inside || (nth == 0 && is_gap))
                && is_narrow(
                    polygon,
                    last.midpoint(middle),
                    (middle - last).perp().normalize_or(Vec2::X),
                );
            narrows.portals |= u32::from(is_gap) << nth;
            narrows.polygons |= u32::from(is_thin) << nth;
            is_inside = is_gap || is_thin;
            polygon = portal.into;
            last = middle;
        }
        narrows
    }

    /// Notes that `portal` has taken the place of the `nth`, for a body of this `size`. A wide one is part of no stretch.
    pub(crate) fn replace(&mut self, mesh: &Navmesh, size: u8, nth: usize, portal: &Portal) {
        if flat(portal.ends[1] - portal.ends[0]).length() >= passing_width(mesh, size) {
            self.portals &= !(1 << nth);
            self.polygons &= !(1 << nth);
        }
    }

    /// Makes room for a portal before the first.
    pub(crate) fn shift(&mut self) {
        self.portals <<= 1;
        self.polygons <<= 1;
    }

    /// The first stretch of `portals` from the `next` on.
    #[inline]
    pub(crate) fn next(&self, portals: &[Portal], next: usize) -> Option<SingleFile> {
        let gaps = u64::from(self.portals) >> next;
        let thin = u64::from(self.polygons) >> next;
        if gaps == 0 {
            return None;
        }
        let is_inside = thin & 1 == 1;
        let first = if is_inside { 0 } else { gaps.trailing_zeros() };
        let last = first + (thin >> (first + 1)).trailing_ones();
        let exit = (gaps & ((2 << last) - 1)).checked_ilog2()?;
        let ends = |nth: u32| Some(portals.get(next + nth as usize)?.ends);
        Some(SingleFile {
            entry: if is_inside { None } else { Some(ends(first)?) },
            exit: ends(exit)?,
        })
    }
}
