//! Which node a point lies by, where the nearest one may be behind a wall.
//!
//! A plot is the rough outline of a polygon of the navmesh. Plots stay in memory when their tiles do not, so an object
//! joins the network at the same node whatever is streamed in.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::lanes::prefetch_all;
use populace_core::{
    Archive, Damage, NONE, TILE, Writer, flat, nearest_in_ring, sides, state, tile_corner,
    tiles_over,
};

use super::outline::{self, TOLERANCE};
use super::tile::overlapping;
use super::{Atlas, Navmesh, PolygonId, Tile};

/// Metres in a step of a corner.
const STEP: f32 = TILE / 255.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Plot {
    node: u32,
    first_corner: u32,
    /// Its lowest and highest point, in half metres.
    heights: [i16; 2],
    corners: u16,
    /// 1 if something hangs over it.
    is_roofed: u16,
}

/// The point of a plot that is nearest to some other point.
#[derive(Clone, Copy)]
pub(crate) struct PlotPoint {
    pub(crate) node: u32,
    /// Where it is on the map.
    pub(crate) place: Vec2,
    /// The lowest and the highest that the floor may be there.
    pub(crate) heights: [f32; 2],
    /// Whether the whole plot lies within `LEVEL_WITHIN` metres of height.
    pub(crate) is_level: bool,
    /// Metres from the other point.
    pub(crate) distance: f32,
    /// Whether something hangs over the plot.
    pub(crate) is_roofed: bool,
}

impl PlotPoint {
    /// A plot is level if its heights lie within this many metres.
    pub(crate) const LEVEL_WITHIN: f32 = 0.5;
}

/// The plots of a level.
#[derive(Default)]
pub struct Plots {
    /// Where those of each tile start, and then the end.
    starts: Vec<u32>,
    plots: Vec<Plot>,
    masks: Vec<u32>,
    corners: Vec<[u8; 2]>,
    /// The outline of each tile. A level that release 0.1 has stored without its tiles has none.
    outlines: Arc<[Tile]>,
    /// For each plot, the place of its polygon in its outline.
    polygons: Vec<u16>,
}

state!(Plots { "starts" = starts, "plots" = plots, "masks" = masks, "corners" = corners });

impl Plots {
    /// The plots of a navmesh that is all resident, given which points have no clear sky above them.
    pub fn new(mesh: &Navmesh, is_roofed: impl Fn(Vec3) -> bool) -> Self {
        let mut all = Self {
            starts: vec![0],
            ..Self::default()
        };
        for (number, tile) in mesh.tiles.iter().enumerate() {
            for (index, polygon) in tile
                .polygons
                .iter()
                .enumerate()
                .filter(|(_, polygon)| polygon.node != NONE)
            {
                let id = PolygonId::new(number, index);
                let first = all.corners.len();
                let middle = mesh.middle(id).point;
                let points = || tile.corners(polygon).map(|(point, _)| point);
                let mut ring: Vec<_> = points()
                    .map(|point| ((flat(point) - tile.corner) / STEP).round())
                    .collect();
                // Rounding must not leave a dent, and corners along a side say nothing.
                let is_dent = |ring: &[Vec2], at: usize| {
                    let [a, b, c] = [0, 1, 2].map(|step| ring[(at + step) % ring.len()]);
                    (b - a).perp_dot(c - b) <= 0.0 && (b - a).dot(c - b) >= 0.0
                };
                while let Some(at) =
                    (0..ring.len()).find(|&at| ring.len() > 3 && is_dent(&ring, at))
                {
                    ring.remove((at + 1) % ring.len());
                }
                all.corners.extend(
                    ring.iter()
                        .map(|place| place.to_array().map(|axis| axis as u8)),
                );
                let heights = || points().chain([middle]).map(|point| point.y * 2.0);
                let heights = [
                    heights().fold(f32::MAX, f32::min).floor(),
                    heights().fold(f32::MIN, f32::max).ceil(),
                ]
                .map(|y| y as i16);
                let is_roofed = points()
                    .map(|point| mesh.spot(id, flat(point.midpoint(middle))).point)
                    .chain([middle])
                    .any(&is_roofed);
                all.plots.push(Plot {
                    node: polygon.node,
                    first_corner: first as u32,
                    heights,
                    corners: ring.len() as u16,
                    is_roofed: is_roofed.into(),
                });
                all.masks.push(tile.masks[index]);
            }
            all.starts.push(all.plots.len() as u32);
        }
        all.plots.shrink_to_fit();
        all.masks.shrink_to_fit();
        all.corners.shrink_to_fit();
        all.set_outlines(mesh.tiles.iter().map(Tile::outline).collect());
        all
    }

    /// The outline of each tile, or none at all.
    pub fn outlines(&self) -> &Arc<[Tile]> {
        &self.outlines
    }

    pub(crate) fn set_outlines(&mut self, outlines: Vec<Tile>) {
        self.polygons.clear();
        for tile in &outlines {
            let indices = (0..)
                .zip(&tile.polygons)
                .filter(|(_, polygon)| polygon.node != NONE);
            self.polygons
                .extend(indices.map(|(index, _): (u16, _)| index));
        }
        // The corners and the middle of a polygon tell nothing of a ridge or a ditch between them.
        let floors = outlines.iter().flat_map(|tile| {
            let with_node = tile.polygons.iter().filter(|polygon| polygon.node != NONE);
            with_node.map(move |polygon| tile.relief_heights(polygon))
        });
        for (plot, heights) in self.plots.iter_mut().zip(floors) {
            let [lowest, highest] = &mut plot.heights;
            for height in heights {
                *lowest = (*lowest).min(((height + TOLERANCE) * 2.0).floor() as i16);
                *highest = (*highest).max(((height - TOLERANCE) * 2.0).ceil() as i16);
            }
        }
        self.outlines = outlines.into();
    }

    /// The memory that the outlines take.
    pub(crate) fn outline_bytes(&self) -> usize {
        size_of_val(&self.polygons[..]) + self.outlines.iter().map(Tile::bytes).sum::<usize>()
    }

    /// Adds them to a level's file.
    pub(crate) fn write(&self, out: &mut Writer) {
        out.state_at("plots", self);
        outline::write(&self.outlines, out);
    }

    /// Reads what [`Self::write`] wrote.
    pub(crate) fn read(file: &Archive<'_>, atlas: &Atlas) -> Result<Self, Damage> {
        let mut all = Self::default();
        file.restore("plots", &mut all)?;
        all.set_outlines(outline::read(file, atlas)?);
        Ok(all)
    }

    /// Whether they fit a level with this many tiles and nodes.
    pub(crate) fn is_valid(&self, tiles: usize, nodes: usize) -> bool {
        let fits = |plot: &Plot| {
            (plot.node as usize) < nodes
                && plot.first_corner as usize + usize::from(plot.corners) <= self.corners.len()
        };
        (tiles == 0 || self.starts.len() == tiles + 1)
            && self.starts.is_sorted()
            && self
                .starts
                .last()
                .is_none_or(|&end| end as usize == self.plots.len())
            && self.masks.len() == self.plots.len()
            && self.plots.iter().all(fits)
            && self
                .outlines
                .iter()
                .zip(self.starts.windows(2))
                .all(|(tile, span)| {
                    let with_node = tile.polygons.iter().filter(|polygon| polygon.node != NONE);
                    with_node
                        .map(|polygon| polygon.node)
                        .eq(self.plots[span[0] as usize..span[1] as usize]
                            .iter()
                            .map(|plot| plot.node))
                })
    }

    /// Prefetches the masks of the plots in the tile with this `number`.
    #[inline]
    pub(crate) fn prefetch_tile(&self, number: usize) {
        prefetch_all(self.masks_of(number));
    }

    #[inline]
    fn masks_of(&self, tile: usize) -> &[u32] {
        &self.masks[self.starts[tile] as usize..self.starts[tile + 1] as usize]
    }

    /// The plot nearest to `point` within `reach` metres, of those whose nodes `accept` takes.
    #[inline]
    pub(crate) fn nearest(
        &self,
        atlas: &Atlas,
        point: Vec3,
        reach: f32,
        accept: impl Fn(u32) -> bool,
    ) -> Option<PlotPoint> {
        // Most points are on a plot, and one look at those right there settles it.
        let here = self.nearest_in(atlas, point, reach, flat(point), 0.0, &accept);
        match here {
            Some(PlotPoint { distance: 0.0, .. }) => here,
            _ => self.nearest_in(atlas, point, reach, flat(point), reach, accept),
        }
    }

    /// Like [`Self::nearest`], but only among the plots within `radius` of `centre` on the map.
    #[inline]
    pub(crate) fn nearest_in(
        &self,
        atlas: &Atlas,
        point: Vec3,
        reach: f32,
        centre: Vec2,
        radius: f32,
        accept: impl Fn(u32) -> bool,
    ) -> Option<PlotPoint> {
        let low = centre - radius;
        let high = centre + radius;
        let mut best = None::<PlotPoint>;
        for (cell, number) in
            tiles_over(low, high).filter_map(|cell| Some((cell, atlas.find(cell)?)))
        {
            let corner = tile_corner(cell);
            let first = self.starts[number] as usize;
            let masks = self.masks_of(number);
            for at in overlapping(masks, super::tile::mask(corner, low, high)) {
                let near = self.point_of(number, first + at, corner, point);
                if near.distance < best.map_or(reach, |best| best.distance) && accept(near.node) {
                    best = Some(near);
                }
            }
        }
        best
    }

    /// The point nearest to `point` of the plot with this `index`. Its tile has this `number` and `corner`.
    #[inline]
    fn point_of(&self, number: usize, index: usize, corner: Vec2, point: Vec3) -> PlotPoint {
        let plot = &self.plots[index];
        let ring = &self.corners[plot.first_corner as usize..][..plot.corners.into()];
        let at = |corner: &[u8; 2]| Vec2::from(corner.map(f32::from));
        let local = (flat(point) - corner) / STEP;
        let aside =
            (nearest_in_ring(sides(ring).map(|(a, b)| (at(a), at(b))), local) - local) * STEP;
        let place = flat(point) + aside;
        let mut heights = [plot.heights[0], plot.heights[1].max(plot.heights[0])]
            .map(|halves| f32::from(halves) / 2.0);
        let is_level = heights[1] - heights[0] <= PlotPoint::LEVEL_WITHIN;
        if !is_level && let Some(tile) = self.outlines.get(number) {
            let height = tile.height(&tile.polygons[usize::from(self.polygons[index])], place);
            let lowest = (height - TOLERANCE).max(heights[0]).min(heights[1]);
            let highest = (height + TOLERANCE).min(heights[1]).max(lowest);
            heights = [lowest, highest];
        }
        let rise = point.y - point.y.clamp(heights[0], heights[1]);
        PlotPoint {
            node: plot.node,
            place,
            heights,
            is_level,
            distance: (aside.length_squared() + rise * rise).sqrt(),
            is_roofed: plot.is_roofed == 1,
        }
    }
}
