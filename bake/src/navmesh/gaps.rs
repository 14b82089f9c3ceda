//! Keeping narrow gaps open.
//!
//! Voxels make a wall up to a diagonal thicker than it is, so eroding them shuts a doorway that a body fits through. Where
//! two walls face each other closely, the floor is measured against their triangles instead.

use glam::{IVec2, Vec2};
use populace_core::NONE;
use rerecast::{AreaType, CompactHeightfield};

use super::walls::{Surroundings, Walls, are_opposed};
use super::{PARTS, STEPS, Voxels};

/// A gap is narrow if the voxels show it as no more than this many wider than the agent.
const NARROW: f32 = 3.3;
/// The most voxels that the two sides of a gap are taken to have grown by, together.
const THICKENING: f32 = 2.5;
/// A gap must be this many voxels wider than the agent, so that its navmesh has a width.
const LEAST_SPARE: f32 = 0.6;
/// The middle of a voxel may be this much nearer to a wall than the agent's radius, so that the voxels of a slanting gap
/// share sides. The contour is moved back out to the radius afterwards.
const LEEWAY: f32 = 0.25;

/// A span of the heightfield, with its column.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) column: IVec2,
    pub(super) span: usize,
}

impl Cell {
    pub(super) fn middle(self) -> Vec2 {
        self.column.as_vec2() + 0.5
    }

    /// The cells that one step leads to.
    pub(super) fn neighbours(self, open: &CompactHeightfield) -> impl Iterator<Item = Self> {
        (0..4).filter_map(move |way| {
            let (x, z, span) = open.con_indices(
                self.column.x,
                self.column.y,
                way,
                open.spans[self.span].con(way)?,
            );
            Some(Self {
                column: IVec2::new(x, z),
                span,
            })
        })
    }
}

/// The floor in and round the narrow gaps of a tile.
pub(super) struct Gaps {
    pub(super) cells: Vec<Cell>,
    /// For each span, whether it is among the cells.
    pub(super) has_span: Vec<bool>,
}

impl Gaps {
    /// Finds the gaps for an agent whose `radius` is in voxels.
    pub(super) fn find(open: &CompactHeightfield, walls: &mut Walls<'_>, radius: f32) -> Self {
        let widths = 2.0 * radius - THICKENING..=2.0 * radius.ceil() + NARROW;
        let edges = NearestEdges::new(open, widths.end() / 2.0);
        let mut gaps = Self {
            cells: Vec::new(),
            has_span: vec![false; open.spans.len()],
        };
        for &(cell, near) in &edges.reached {
            // A cell is reached again when a nearer edge is found.
            if edges.of_span[cell.span] != near {
                continue;
            }
            let near = edges.all[near as usize];
            let is_midway = cell.neighbours(open).any(|other| {
                let Some(&far) = edges.all.get(edges.of_span[other.span] as usize) else {
                    return false;
                };
                let middle = cell.middle().midpoint(other.middle());
                widths.contains(&near.middle.distance(far.middle))
                    && are_opposed(near.middle - middle, far.middle - middle)
                    && [near, far]
                        .iter()
                        .all(|edge| walls.bars(open, edge.cell, edge.way))
            });
            if is_midway
                && has_room(
                    &walls.around(open, cell.middle(), open.spans[cell.span].y),
                    cell.middle(),
                    radius,
                )
            {
                gaps.add(cell);
            }
        }

        // The mouth of a gap belongs to it, as far as where eroding leaves a good width.
        let mut done = 0;
        for _ in 0..radius.ceil() as usize + 2 {
            let front = done..gaps.cells.len();
            done = front.end;
            for nth in front {
                gaps.cells[nth]
                    .neighbours(open)
                    .for_each(|cell| gaps.add(cell));
            }
        }
        gaps
    }

    fn add(&mut self, cell: Cell) {
        if !self.has_span[cell.span] {
            self.has_span[cell.span] = true;
            self.cells.push(cell);
        }
    }

    /// Gives the eroded cells that have room for the agent their `areas` back. It spreads from the floor that was left and
    /// from the border round the tile, so that the hollow of a thick wall gains none.
    pub(super) fn reopen(
        &self,
        open: &mut CompactHeightfield,
        areas: &[AreaType],
        walls: &mut Walls<'_>,
        radius: f32,
        voxels: &Voxels,
    ) {
        let border = voxels.border;
        let last = voxels.count + border - 1;
        let stretch = voxels.rim().as_vec2() / PARTS as f32 - voxels.count.as_vec2();
        let is_on_rim = |cell: &Cell| {
            cell.column.cmpeq(IVec2::splat(border)).any() || cell.column.cmpeq(last).any()
        };
        let is_by_floor = |cell: &Cell| {
            cell.neighbours(open)
                .any(|other| open.areas[other.span].is_walkable())
        };
        let mut front: Vec<Cell> = self
            .cells
            .iter()
            .copied()
            .filter(|cell| is_on_rim(cell) || is_by_floor(cell))
            .collect();
        let mut is_untried = self.has_span.clone();
        while let Some(cell) = front.pop() {
            if !std::mem::take(&mut is_untried[cell.span]) || open.areas[cell.span].is_walkable() {
                continue;
            }
            let around = walls.around(open, cell.middle(), open.spans[cell.span].y);
            // The last voxels are stretched to the rim, so a gap may pass through their far part only.
            let far_part =
                cell.middle() + Vec2::select(cell.column.cmpeq(last), stretch, Vec2::ZERO);
            if has_room(&around, cell.middle(), radius)
                || (is_on_rim(&cell) && has_room(&around, far_part, radius))
            {
                open.areas[cell.span] = areas[cell.span];
                front.extend(cell.neighbours(open));
            }
        }
    }
}

/// Whether `place` is clear of the walls `around` it, in a gap that an agent of this `radius` fits.
fn has_room(around: &Surroundings, place: Vec2, radius: f32) -> bool {
    let clearance = around.clearance(place).map_or(f32::INFINITY, Vec2::length);
    clearance >= radius - LEEWAY && around.width(place) >= 2.0 * radius + LEAST_SPARE
}

/// A side of a voxel that cannot be stepped over.
#[derive(Clone, Copy)]
struct Edge {
    cell: Cell,
    way: u8,
    middle: Vec2,
}

/// Where the floor ends, for the cells that are near its end.
struct NearestEdges {
    all: Vec<Edge>,
    /// Each cell that an edge has spread to, with the number of that edge.
    reached: Vec<(Cell, u32)>,
    /// For each span, the number of the nearest edge, or `NONE`.
    of_span: Vec<u32>,
}

impl NearestEdges {
    /// Spreads from each edge of the floor, for `reach` voxels.
    fn new(open: &CompactHeightfield, reach: f32) -> Self {
        let mut edges = Self {
            all: Vec::new(),
            reached: Vec::new(),
            of_span: vec![NONE; open.spans.len()],
        };
        // The outermost floor ends only because the heightfield does.
        for z in 2..open.height - 2 {
            for x in 2..open.width - 2 {
                for span in open.cell_at(x, z).index_range() {
                    if let Some(way) = (0..4).find(|&way| open.spans[span].con(way).is_none()) {
                        let cell = Cell {
                            column: IVec2::new(x.into(), z.into()),
                            span,
                        };
                        let middle = cell.middle() + STEPS[usize::from(way)].as_vec2() / 2.0;
                        edges.all.push(Edge { cell, way, middle });
                        edges.offer(cell, edges.all.len() as u32 - 1, reach);
                    }
                }
            }
        }
        let mut done = 0;
        while let Some(&(cell, edge)) = edges.reached.get(done) {
            if edges.of_span[cell.span] == edge {
                cell.neighbours(open)
                    .for_each(|other| edges.offer(other, edge, reach));
            }
            done += 1;
        }
        edges
    }

    /// Makes `edge` the nearest to `cell`, if it is within `reach` and nearer than any so far.
    fn offer(&mut self, cell: Cell, edge: u32, reach: f32) {
        let distance = |edge: &Edge| cell.middle().distance_squared(edge.middle);
        let known = self
            .all
            .get(self.of_span[cell.span] as usize)
            .map_or(reach * reach, distance);
        if distance(&self.all[edge as usize]) < known {
            self.of_span[cell.span] = edge;
            self.reached.push((cell, edge));
        }
    }
}
