//! One tile of navmesh.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::validity::is_point;
use populace_core::{Archive, Damage, NONE, TILE, Writer, flat, sides};
use serde::{Deserialize, Serialize};

/// The bits of an id that number a polygon in its tile.
const INDEX_BITS: u32 = 14;
/// The most polygons that a tile is baked with. The other ids are for the pieces that obstacles cut.
pub const MAX_POLYGONS: usize = 12_000;

/// Names a polygon of a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct PolygonId(pub(super) u32);

impl PolygonId {
    /// No polygon.
    pub const NONE: Self = Self(NONE);
    pub(super) const PER_TILE: usize = 1 << INDEX_BITS;

    /// Polygon number `index` of a tile.
    #[inline]
    pub fn new(tile: usize, index: usize) -> Self {
        Self((tile << INDEX_BITS | index) as u32)
    }

    /// The number of its tile.
    #[inline]
    pub fn tile(self) -> usize {
        (self.0 >> INDEX_BITS) as usize
    }

    /// Its number there.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize % Self::PER_TILE
    }
}

/// Where a polygon's floor is above or below its plane, on a grid of whole metres from the corner of its tile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Relief {
    /// The first column and row.
    pub low: [u8; 2],
    /// How many columns and rows there are: none, or at least two.
    pub size: [u8; 2],
    /// Centimetres, row by row.
    pub heights: Vec<i16>,
}

/// How high a polygon lies.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Floor {
    /// The height of its plane at the corner of the tile, and what that gains for each metre of X and of Z.
    pub plane: [f32; 3],
    /// Where its relief starts among the tile's.
    pub(super) first: u32,
    pub(super) low: [u8; 2],
    pub(super) size: [u8; 2],
}

impl Floor {
    /// Whether its relief, if it has any, lies within a list of `length` heights.
    pub(super) fn fits_relief(&self, length: usize) -> bool {
        let [columns, rows] = self.size.map(usize::from);
        columns == 0 || (columns.min(rows) > 1 && self.first as usize + columns * rows <= length)
    }

    /// The height at `offset` from the corner of the tile, by a `relief` that has this many heights to the metre.
    #[inline]
    pub(super) fn height(&self, relief: &[i16], density: f32, offset: Vec2) -> f32 {
        let level = self.plane[0] + self.plane[1] * offset.x + self.plane[2] * offset.y;
        if self.size[0] == 0 {
            return level;
        }
        let [low, size] = [self.low, self.size].map(|pair| Vec2::from(pair.map(f32::from)));
        let at = ((offset - low) * density).clamp(Vec2::ZERO, size - 1.001);
        let column = at.x as usize;
        let row = at.y as usize;
        let width = usize::from(self.size[0]);
        let blend = |row: usize| {
            let pair = &relief[self.first as usize + row * width + column..];
            f32::from(pair[0]) + (f32::from(pair[1]) - f32::from(pair[0])) * (at.x - column as f32)
        };
        level + (blend(row) + (blend(row + 1) - blend(row)) * (at.y - row as f32)) / 100.0
    }
}

/// A convex part of the floor.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Polygon {
    pub(super) first_edge: u32,
    pub(super) edge_count: u16,
    /// What it is, as a place among the network's properties.
    pub property: u8,
    /// The size of agent that it is for.
    pub size: u8,
    /// The door that it lies in, or `NONE`.
    pub gate: u32,
    /// How many times costlier obstacles make it.
    pub factor: f32,
    /// The polygons of its tile that stand for it while obstacles cut it, as a range. It is zeros if none does. A piece
    /// has zero, and then its [hazards](Self::hazards).
    pub(super) pieces: [u16; 2],
    /// The node of the network that stands for it.
    pub node: u32,
    /// No path leads to a polygon with another number.
    pub island: u32,
    /// How high it lies.
    pub floor: Floor,
}

impl Polygon {
    /// Whether pieces stand for it.
    #[inline]
    pub fn is_cut(&self) -> bool {
        self.pieces[0] != 0
    }

    /// The pieces that stand for it.
    #[inline]
    pub(super) fn pieces(&self) -> std::ops::Range<usize> {
        if self.is_cut() {
            self.pieces[0].into()..self.pieces[1].into()
        } else {
            0..0
        }
    }

    /// A bit for each kind of hazard that it lies in.
    #[inline]
    pub fn hazards(&self) -> u16 {
        if self.is_cut() { 0 } else { self.pieces[1] }
    }

    /// Whether its floor is a plane.
    #[inline]
    pub(super) fn is_plane(&self) -> bool {
        self.floor.size[0] == 0
    }
}

/// A side of a polygon, which runs to the start of the next. Sides are split so that each has at most one neighbour.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edge {
    pub(super) start: Vec3,
    pub(super) across: PolygonId,
}

/// A gate that leaves the mesh, in one direction.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Jump {
    /// Where it starts and ends.
    pub ends: [super::Spot; 2],
    /// Its number in the network.
    pub gate: u32,
}

/// The navmesh of one tile, for all sizes of agent.
#[derive(Clone)]
pub struct Tile {
    pub(super) corner: Vec2,
    /// Those that were baked, and then the pieces that obstacles have cut from them.
    pub(super) polygons: Vec<Polygon>,
    /// How many were baked.
    pub(super) whole: usize,
    /// The [`mask`] of each.
    pub(super) masks: Vec<u32>,
    pub(super) edges: Vec<Edge>,
    pub(super) relief: Vec<i16>,
    /// Heights of its relief to the metre. Only an outline has fewer than one.
    pub(super) density: f32,
    /// Those that start here.
    pub jumps: Vec<Jump>,
}

impl Default for Tile {
    fn default() -> Self {
        Self {
            corner: Vec2::ZERO,
            polygons: Vec::new(),
            whole: 0,
            masks: Vec::new(),
            edges: Vec::new(),
            relief: Vec::new(),
            density: 1.0,
            jumps: Vec::new(),
        }
    }
}

/// A bit for each of the 16 columns and the 16 rows of a tile that a rectangle touches.
#[inline]
pub(super) fn mask(corner: Vec2, low: Vec2, high: Vec2) -> u32 {
    let [low, high] = [low, high].map(|place| {
        ((place - corner) * (16.0 / TILE))
            .clamp(Vec2::ZERO, Vec2::splat(15.0))
            .as_ivec2()
    });
    ((2_u32 << high.x) - (1 << low.x)) | ((2 << high.y) - (1 << low.y)) << 16
}

/// The places of the `masks` whose rectangles may overlap that of `mask`.
#[inline]
pub(super) fn overlapping(masks: &[u32], mask: u32) -> impl Iterator<Item = usize> + '_ {
    masks
        .chunks(32)
        .enumerate()
        .flat_map(move |(chunk, masks)| {
            let meets = |other: u32| (other & mask & 0xffff != 0) & (other & mask > 0xffff);
            let bits = masks
                .iter()
                .rev()
                .fold(0, |bits, &other| bits << 1 | u32::from(meets(other)));
            populace_core::lanes::rows_of(bits, chunk * 32, usize::MAX)
        })
}

impl Tile {
    /// Its polygons.
    pub fn polygons(&self) -> &[Polygon] {
        &self.polygons
    }

    #[inline]
    pub(super) fn edges(&self, polygon: &Polygon) -> &[Edge] {
        &self.edges[polygon.first_edge as usize..][..polygon.edge_count.into()]
    }

    /// The corners of a polygon, each with whether the side that follows it is a wall.
    pub fn corners(&self, polygon: &Polygon) -> impl Iterator<Item = (Vec3, bool)> + '_ {
        self.edges(polygon)
            .iter()
            .map(|edge| (edge.start, edge.across == PolygonId::NONE))
    }

    #[inline]
    pub(super) fn sides(&self, polygon: &Polygon) -> impl Iterator<Item = (Vec2, Vec2)> + '_ {
        let edges = self.edges(polygon);
        edges
            .iter()
            .scan(flat(edges[edges.len() - 1].start), |last, edge| {
                Some((std::mem::replace(last, flat(edge.start)), *last))
            })
    }

    /// The centre of a polygon's area.
    pub fn middle(&self, polygon: &Polygon) -> Vec2 {
        let first = flat(self.edges(polygon)[0].start);
        let mut sum = Vec2::ZERO;
        let mut area = 0.0;
        for (a, b) in self.sides(polygon).map(|(a, b)| (a - first, b - first)) {
            sum += (a + b) * a.perp_dot(b).abs();
            area += a.perp_dot(b).abs();
        }
        first + sum / (3.0 * area).max(1e-12)
    }

    /// How high a polygon is at `place`.
    #[inline]
    pub fn height(&self, polygon: &Polygon, place: Vec2) -> f32 {
        polygon
            .floor
            .height(&self.relief, self.density, place - self.corner)
    }

    /// Adds a polygon like `model`, with these edges.
    pub(super) fn push(&mut self, model: Polygon, edges: &[Edge]) {
        self.polygons.push(Polygon {
            first_edge: self.edges.len() as u32,
            edge_count: edges.len() as u16,
            ..model
        });
        self.masks.push(self.mask_of(edges));
        self.edges.extend_from_slice(edges);
    }

    pub(super) fn mask_of(&self, edges: &[Edge]) -> u32 {
        let places = || edges.iter().map(|edge| flat(edge.start));
        mask(
            self.corner,
            places().fold(Vec2::MAX, Vec2::min),
            places().fold(Vec2::MIN, Vec2::max),
        )
    }

    /// Each pair of polygons that share an edge, from one of this tile, which has this `number`.
    pub(super) fn borders(
        &self,
        number: usize,
    ) -> impl Iterator<Item = (PolygonId, super::Portal)> + '_ {
        self.polygons
            .iter()
            .enumerate()
            .flat_map(move |(index, polygon)| {
                let shared =
                    sides(self.edges(polygon)).filter(|(edge, _)| edge.across != PolygonId::NONE);
                shared.map(move |(edge, next)| {
                    (
                        PolygonId::new(number, index),
                        super::Portal {
                            into: edge.across,
                            ends: [edge.start, next.start],
                        },
                    )
                })
            })
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.polygons[..])
            + size_of_val(&self.masks[..])
            + size_of_val(&self.edges[..]);
        lists + size_of_val(&self.relief[..]) + size_of_val(&self.jumps[..])
    }

    /// Adds it to a tile's file. Nothing may cut it.
    pub fn write(&self, out: &mut Writer) {
        out.rows("polygons", &self.polygons);
        out.rows("edges", &self.edges);
        out.rows("relief", &self.relief);
        out.rows("jumps", &self.jumps);
    }

    /// Reads what [`Self::write`] wrote of the tile with this `corner`.
    pub fn read(file: &Archive<'_>, corner: Vec2) -> Result<Self, Damage> {
        Self::read_nth(file, 0, corner)
    }

    /// The same for the `nth` of several tiles in one file.
    pub(super) fn read_nth(file: &Archive<'_>, nth: usize, corner: Vec2) -> Result<Self, Damage> {
        let polygons: Vec<Polygon> = file.nth_rows("polygons", nth)?;
        let edges: Vec<Edge> = file.nth_rows("edges", nth)?;
        let relief: Vec<i16> = file.nth_rows("relief", nth)?;
        let is_valid = |&Polygon {
                            first_edge,
                            edge_count,
                            pieces,
                            floor,
                            ..
                        }: &Polygon| {
            edge_count > 2
                && first_edge as usize + usize::from(edge_count) <= edges.len()
                && pieces == [0; 2]
                && floor.plane.iter().all(|number| number.is_finite())
                && floor.fits_relief(relief.len())
        };
        Damage::check(
            polygons.len() <= MAX_POLYGONS
                && polygons.iter().all(is_valid)
                && edges.iter().all(|edge| is_point(edge.start)),
            "polygons",
        )?;
        let mut tile = Self {
            corner,
            whole: polygons.len(),
            polygons,
            masks: Vec::new(),
            edges,
            relief,
            density: 1.0,
            jumps: file.nth_rows("jumps", nth)?,
        };
        tile.masks = tile
            .polygons
            .iter()
            .map(|polygon| tile.mask_of(tile.edges(polygon)))
            .collect();
        Ok(tile)
    }
}
