//! The navmesh: convex polygons in tiles, for each size of agent, and what can be asked of them.

mod atlas;
mod clip;
mod cut;
mod derive;
mod drape;
mod escape;
mod funnel;
mod obstacle;
mod outline;
mod path;
mod plots;
mod search;
mod spare;
mod tile;
mod trace;
mod view;
mod weave;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use populace_core::lanes::rows_of;
use populace_core::{NONE, flat, tile_corner, tiles_over};

use crate::Area;
pub use atlas::{Atlas, MAX_TILES, Sheet};
use cut::Cutter;
pub use cut::Recut;
pub use derive::Derived;
pub(crate) use drape::drape;
pub use escape::Escape;
pub use funnel::{Corner, Portal, pull};
pub use obstacle::{Obstacle, ObstacleKey, Obstacles, SHUNNED};
pub use path::{Lost, Path};
pub(crate) use plots::PlotPoint;
pub use plots::Plots;
pub use search::Finder;
pub use tile::{Floor, Jump, MAX_POLYGONS, Polygon, PolygonId, Relief, Tile};
pub use trace::Trace;
pub use weave::{Outline, weave};

/// A point on the navmesh.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Spot {
    /// The polygon that it lies in.
    pub polygon: PolygonId,
    /// Where.
    pub point: Vec3,
}

/// Where one agent may go, and at what cost.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    /// A place in [`Atlas::radii`].
    pub size: u8,
    /// What a metre costs on each property. It is infinite where the agent may not go.
    pub costs: &'a [f32; 64],
    /// What it costs to pass a gate, if the agent can.
    pub gate: &'a (dyn Fn(u32) -> Option<f32> + Sync),
    /// Whether it takes links that leave the mesh.
    pub jumps: bool,
    /// What it keeps away from.
    pub avoid: Area,
    /// A bit for each kind of hazard that it keeps out of.
    pub shuns: u16,
    /// Whether it would enter those all the same, at a high cost.
    pub dares: bool,
}

impl Passage<'_> {
    /// What a metre of `polygon` costs.
    #[inline]
    pub(crate) fn rate(&self, polygon: &Polygon) -> f32 {
        let rate = self.costs[usize::from(polygon.property % 64)] * polygon.factor;
        if polygon.hazards() & self.shuns == 0 {
            rate
        } else {
            rate * SHUNNED
        }
    }

    /// One that may go anywhere, and pass any gate.
    pub fn free(size: u8) -> Self {
        Self {
            size,
            costs: &[1.0; 64],
            gate: &|_| Some(0.0),
            jumps: true,
            avoid: Area::default(),
            shuns: 0,
            dares: false,
        }
    }

    #[inline]
    fn may_stand(&self, polygon: &Polygon) -> bool {
        polygon.size == self.size && self.costs[usize::from(polygon.property % 64)] < f32::INFINITY
    }

    #[inline]
    fn may_enter(&self, polygon: &Polygon) -> bool {
        self.may_stand(polygon) && (polygon.gate == NONE || (self.gate)(polygon.gate).is_some())
    }

    /// Whether the agent may stay on `polygon`: no shut door, prop or hazard is there.
    #[inline]
    fn is_safe(&self, polygon: &Polygon) -> bool {
        self.may_enter(polygon) && !polygon.is_cut() && polygon.hazards() & self.shuns == 0
    }

    /// Whether a hazard keeps the agent from stepping out of one polygon into another. One that is in a hazard may cross the rest of it.
    #[inline]
    fn balks(&self, from: &Polygon, into: &Polygon) -> bool {
        into.hazards() & self.shuns & !from.hazards() != 0 && !self.dares
    }

    /// Whether the agent may step out of one polygon into another. One that is in a doorway may cross the rest of it.
    #[inline]
    fn may_step(&self, from: &Polygon, into: &Polygon) -> bool {
        (self.may_enter(into) || into.gate == from.gate && self.may_stand(into))
            && !self.balks(from, into)
    }
}

/// The polygons of a level, as obstacles have cut them.
#[derive(Clone)]
pub struct Navmesh {
    atlas: Arc<Atlas>,
    /// The outline of each tile, or none at all.
    outlines: Arc<[Tile]>,
    /// One for each sheet of the atlas. One that is not resident is its outline, or else empty.
    tiles: Vec<Tile>,
    obstacles: Obstacles,
    cutter: Cutter,
}

impl Navmesh {
    /// One with no tile resident, and with these `outlines` or none.
    pub fn new(atlas: Arc<Atlas>, outlines: Arc<[Tile]>) -> Self {
        let mut tiles = outlines.to_vec();
        tiles.resize_with(atlas.sheets().len(), Tile::default);
        Self {
            obstacles: Obstacles::new(atlas.radii().last().copied().unwrap_or(0.0)),
            cutter: Cutter::new(atlas.sheets().len()),
            atlas,
            outlines,
            tiles,
        }
    }

    /// What blocks or prices it.
    #[inline]
    pub fn obstacles(&self) -> &Obstacles {
        &self.obstacles
    }

    /// The list of all tiles.
    #[inline]
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// Makes a tile resident, or with `None` no longer so. Returns whether its polygons are others now, and not only their heights.
    pub fn set_tile(&mut self, number: usize, tile: Option<Tile>) -> bool {
        if let Some(outline) = self.outlines.get(number) {
            let tile = tile.as_ref().filter(|tile| tile.whole == outline.whole);
            self.tiles[number].take_floors(tile.unwrap_or(outline));
            return false;
        }
        self.tiles[number].restore();
        self.cutter
            .spares
            .take_back(number, &mut self.tiles[number]);
        self.tiles[number] = tile.unwrap_or_default();
        self.cut_tile(number);
        true
    }

    /// The tiles, resident or not.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The same, for a level that is being built.
    pub fn tiles_mut(&mut self) -> &mut [Tile] {
        &mut self.tiles
    }

    /// A polygon with its tile, if that is resident.
    #[inline]
    pub fn get(&self, id: PolygonId) -> Option<(&Tile, &Polygon)> {
        let tile = self.tiles.get(id.tile())?;
        Some((tile, tile.polygons.get(id.index())?))
    }

    /// The point of a polygon over `place`.
    #[inline]
    pub fn spot(&self, id: PolygonId, place: Vec2) -> Spot {
        let height = self
            .get(id)
            .map_or(0.0, |(tile, polygon)| tile.height(polygon, place));
        Spot {
            polygon: id,
            point: Vec3::new(place.x, height, place.y),
        }
    }

    /// The nearest point on which `passage` may stand, within `reach` metres. A floor that is up to a step above or
    /// below counts as level.
    pub fn nearest(&self, passage: &Passage<'_>, point: Vec3, reach: f32) -> Option<Spot> {
        self.nearest_where(point, reach, |polygon, _| {
            passage.may_stand(polygon) && !polygon.is_cut()
        })
    }

    /// The same, outside the doors that may not be passed.
    pub fn nearest_open(&self, passage: &Passage<'_>, point: Vec3, reach: f32) -> Option<Spot> {
        self.nearest_where(point, reach, |polygon, _| {
            passage.may_enter(polygon) && !polygon.is_cut()
        })
    }

    /// The same, outside the hazards that it shuns too.
    pub fn nearest_safe(&self, passage: &Passage<'_>, point: Vec3, reach: f32) -> Option<Spot> {
        self.nearest_where(point, reach, |polygon, _| passage.is_safe(polygon))
    }

    /// Whether `point` lies on the polygon `id`, or within a step of that.
    pub(crate) fn is_over(&self, id: PolygonId, point: Vec3) -> bool {
        self.get(id).is_some_and(|(tile, polygon)| {
            let near = populace_core::nearest_in_ring(tile.sides(polygon), flat(point));
            self.spot(id, near).point.distance(point) < 0.5
        })
    }

    /// Whether the polygon `id` lies in a door that `passage` may not go through.
    #[inline]
    pub(crate) fn is_in_shut_door(&self, passage: &Passage<'_>, id: PolygonId) -> bool {
        self.get(id)
            .is_some_and(|(_, polygon)| polygon.gate != NONE && !passage.may_enter(polygon))
    }

    /// Whether `spot` lies in a hazard that `passage` shuns.
    pub fn is_in_hazard(&self, passage: &Passage<'_>, spot: Spot) -> bool {
        self.get(spot.polygon)
            .is_some_and(|(_, polygon)| polygon.hazards() & passage.shuns != 0)
    }

    /// The nearest point for the smallest agent, as if there were no obstacles.
    pub fn nearest_uncut(&self, passage: &Passage<'_>, point: Vec3, reach: f32) -> Option<Spot> {
        self.nearest_where(point, reach, |polygon, is_piece| {
            Passage {
                size: 0,
                ..*passage
            }
            .may_stand(polygon)
                && !is_piece
        })
    }

    /// The nearest spot to `point` that is in no solid prop, and in no hazard that `passage` shuns. A floor that walls shut off does not count.
    pub fn nearest_refuge(&self, passage: &Passage<'_>, point: Vec3) -> Option<Spot> {
        /// One who is inside an obstacle looks for free floor within these metres, in turn.
        const REACHES: [f32; 3] = [4.0, 24.0, 150.0];
        let floor = self.nearest_uncut(passage, point, REACHES[0]);
        let island = floor.and_then(|floor| Some(self.get(floor.polygon)?.1.island));
        let is_refuge = |polygon: &Polygon, _| {
            passage.is_safe(polygon) && island.is_none_or(|island| polygon.island == island)
        };
        REACHES
            .into_iter()
            .find_map(|reach| self.nearest_where(point, reach, is_refuge))
    }

    /// The nearest point of the smallest size that is in no door and on an `island` that will do, in a navmesh that nothing cuts.
    pub fn nearest_with_node(
        &self,
        point: Vec3,
        reach: f32,
        island: impl Fn(u32) -> bool,
    ) -> Option<Spot> {
        self.nearest_where(point, reach, |polygon, _| {
            polygon.size == 0 && polygon.gate == NONE && island(polygon.island)
        })
    }

    #[inline]
    fn nearest_where(
        &self,
        point: Vec3,
        reach: f32,
        accept: impl Fn(&Polygon, bool) -> bool,
    ) -> Option<Spot> {
        const STEP: f32 = 0.3;
        let place = flat(point);
        let mut best = reach * reach;
        let mut found = None;
        // Most points are on the mesh, and one look at the polygons right there settles it.
        'search: for radius in [0.0, reach] {
            for cell in tiles_over(place - radius, place + radius) {
                let Some(number) = self.atlas.find(cell) else {
                    continue;
                };
                let tile = &self.tiles[number];
                let mask = tile::mask(tile_corner(cell), place - radius, place + radius);
                for index in tile::overlapping(&tile.masks, mask) {
                    let polygon = &tile.polygons[index];
                    if !accept(polygon, index >= tile.whole) {
                        continue;
                    }
                    let near = populace_core::nearest_in_ring(tile.sides(polygon), place);
                    if near.distance_squared(place) < best {
                        let rise = ((tile.height(polygon, near) - point.y).abs() - STEP).max(0.0);
                        if near.distance_squared(place) + rise * rise < best {
                            best = near.distance_squared(place) + rise * rise;
                            found = Some((PolygonId::new(number, index), near));
                            if best == 0.0 {
                                break 'search;
                            }
                        }
                    }
                }
            }
        }
        let (id, mut near) = found?;
        if near != place {
            // Just inside, so that a line from here starts in the polygon whatever the rounding.
            let (tile, polygon) = self.get(id)?;
            near += (tile.middle(polygon) - near).clamp_length_max(0.01);
        }
        Some(self.spot(id, near))
    }

    /// Calls `visit` with each resident polygon that can be stepped into from `polygon`, and the stretch of edge between.
    #[inline]
    pub(crate) fn neighbours<'a>(
        &'a self,
        id: PolygonId,
        visit: impl FnMut(Option<&'a Polygon>, Portal),
    ) {
        self.neighbours_but(id, PolygonId::NONE, visit);
    }

    /// The same, but for the polygon `behind`.
    #[inline(always)]
    pub(crate) fn neighbours_but<'a>(
        &'a self,
        id: PolygonId,
        behind: PolygonId,
        mut visit: impl FnMut(Option<&'a Polygon>, Portal),
    ) {
        let Some((tile, polygon)) = self.get(id) else {
            return;
        };
        let edges = tile.edges(polygon);
        let Some(last) = edges.len().checked_sub(1) else {
            return;
        };
        // Which sides are walls cannot be predicted, so eight at a time are sifted with no branch.
        for first in (0..edges.len()).step_by(8) {
            let leads_on = |next: usize| {
                let into = edges[next.wrapping_sub(1).min(last)].across;
                (into != PolygonId::NONE) & (into != behind)
            };
            let bits = (0..8).fold(0, |bits, nth| {
                bits | u32::from(leads_on(first + nth)) << nth
            });
            for next in rows_of(bits, first, edges.len()) {
                let edge = &edges[next.wrapping_sub(1).min(last)];
                let portal = || Portal {
                    into: edge.across,
                    ends: [edge.start, edges[next].start],
                };
                match self.get(edge.across) {
                    Some((_, other)) if other.is_cut() => {
                        self.pieces_along(id, portal(), &mut |piece, portal: Portal| {
                            if portal.into != behind {
                                visit(piece, portal)
                            }
                        })
                    }
                    other => visit(other.map(|(_, other)| other), portal()),
                }
            }
        }
    }
}
