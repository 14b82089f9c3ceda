//! The shortest way out of a hazard. A straightened path knows no costs, so it would cut across the hazard toward its goal.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{flat, nearest_on_segment};

use super::{Finder, Navmesh, Passage, Polygon, PolygonId, Portal, SHUNNED, Spot};

/// One who is inside an obstacle looks for free floor within these metres, in turn.
const REACHES: [f32; 3] = [4.0, 24.0, 150.0];
/// The most portals on a way out.
const MOST_PORTALS: usize = 8;
/// A way out crosses the edge within this many metres of the nearest point. Any less would count as a narrow place.
const LEEWAY: f32 = 1.6;

/// A way to the nearest edge of a hazard.
pub(super) struct Escape {
    pub(super) exit: Spot,
    portals: [Portal; MOST_PORTALS],
    count: usize,
}

impl Navmesh {
    /// The nearest spot to `point` that is in no solid prop, and in no hazard that `passage` shuns. A floor that walls shut off does not count.
    pub fn nearest_refuge(&self, passage: &Passage<'_>, point: Vec3) -> Option<Spot> {
        let floor = self.nearest_uncut(passage, point, REACHES[0]);
        let island = floor.and_then(|floor| Some(self.get(floor.polygon)?.1.island));
        let is_refuge = |polygon: &Polygon, _| {
            passage.is_safe(polygon) && island.is_none_or(|island| polygon.island == island)
        };
        REACHES
            .into_iter()
            .find_map(|reach| self.nearest_where(point, reach, is_refuge))
    }
}

impl Escape {
    /// The way out `from` a spot in a hazard, unless walls make that much longer than the straight line.
    pub(super) fn find(
        mesh: &Navmesh,
        finder: &mut Finder<'_>,
        passage: &Passage<'_>,
        from: Spot,
    ) -> Option<Self> {
        let exit = mesh.nearest_refuge(passage, from.point)?;
        let most = SHUNNED * (from.point.distance(exit.point) + LEEWAY);
        let way = finder.path_within(passage, from, exit, most)?.portals;
        if way.iter().any(|portal| portal.into == PolygonId::NONE) {
            return None;
        }
        let mut portals = [Portal::zeroed(); MOST_PORTALS];
        let own = portals.get_mut(..way.len())?;
        own.copy_from_slice(way);
        let edge = own.last_mut()?;
        let [a, b] = edge.ends;
        let nearest = nearest_on_segment(flat(a), flat(b), flat(exit.point));
        let along = nearest.distance(flat(a));
        let width = flat(b - a).length().max(1e-6);
        // The gap keeps its width where the nearest point is by an end of the edge.
        let middle = along.min(width - LEEWAY).max(LEEWAY);
        edge.ends = [-LEEWAY, LEEWAY].map(|by| a.lerp(b, ((middle + by) / width).clamp(0.0, 1.0)));
        Some(Self {
            exit,
            portals,
            count: way.len(),
        })
    }

    pub(super) fn portals(&self) -> &[Portal] {
        &self.portals[..self.count]
    }
}
