//! The outlines of regions. They run between the corners of voxels, but in a narrow gap they follow the walls exactly, at
//! the agent's radius.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use populace_core::nearest_on_segment;
use rerecast::{BuildContoursFlags, CompactHeightfield, Contour, RegionId, RegionVertexId};

use super::gaps::{Cell, Gaps};
use super::polygons::{Corner, Ring, turn};
use super::walls::{Surroundings, Walls};
use super::{PARTS, Voxels};

/// Voxels by which an outline in a gap may stray from the line that it follows.
const GAP_ERROR: f32 = 0.3;
/// Where a gap is wider, the outline may give up this share of the width that the agent has to spare.
const SPARE_SHARE: f32 = 0.2;
/// The most voxels by which untangling an outline may bring it nearer to a wall.
const MOST_CUT: f32 = 0.7;
/// The most voxels that a corner is moved toward a wall. One that is farther off is at the end of the gap.
const MOST_GAIN: f32 = 0.55;
/// The most voxels that a corner slides along the rim of the tile.
const MOST_SLIDE: f32 = 1.3;

/// A corner of a voxel on the edge of a region.
#[derive(Clone, Copy)]
struct Point {
    /// In voxels from the corner of the tile's area.
    at: IVec2,
    layer: u16,
    /// The region across the side that ends here. At a wall there is none.
    across: RegionId,
}

/// A corner of an outline.
#[derive(Clone, Copy)]
struct Placed {
    corner: Corner,
    /// If it is measured against the walls, the voxels of floor that the outline may give up there.
    slack: Option<f32>,
}

impl Placed {
    /// In voxels.
    fn place(&self) -> Vec2 {
        self.corner.at.as_vec2() / PARTS as f32
    }
}

/// Makes the rings of a tile.
pub(super) struct Tracer<'a> {
    open: &'a CompactHeightfield,
    voxels: &'a Voxels,
    /// Voxels by which an outline may stray from them, outside gaps.
    error: f32,
    /// For each corner that is moved, its layers and its place on each. Regions that meet there must agree on it.
    moved: BTreeMap<[i32; 2], Vec<Placed>>,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(open: &'a CompactHeightfield, voxels: &'a Voxels) -> Self {
        Self {
            open,
            voxels,
            error: (0.2 / voxels.cell).clamp(0.9, 1.3),
            moved: BTreeMap::new(),
        }
    }

    /// The ring of each region and of each hole, for an agent whose `radius` is in voxels.
    pub(super) fn rings(mut self, gaps: &Gaps, walls: &mut Walls<'_>, radius: f32) -> Vec<Ring> {
        let mut contours = self
            .open
            .build_contours(self.error, 0, BuildContoursFlags::TESSELLATE_AREA_EDGES)
            .contours;
        contours.extend(
            gaps.cells
                .iter()
                .filter_map(|&cell| self.lone_contour(cell)),
        );
        for points in contours.iter().map(points) {
            for (point, next) in populace_core::sides(&points) {
                let is_by_wall = point.across == RegionId::NONE || next.across == RegionId::NONE;
                if is_by_wall && self.is_in(gaps, point) && self.moved_corner(point).is_none() {
                    self.move_corner(point, walls, radius);
                }
            }
        }
        let ring = |contour: &Contour| Ring {
            corners: self.simplify(contour),
            region: contour.region,
            area: contour.area.0,
        };
        contours.iter().map(ring).collect()
    }

    /// The contour of a region that is just this `cell`, which `rerecast` leaves out. A gap that passes the corner of a
    /// tile may depend on one.
    fn lone_contour(&self, Cell { column, span }: Cell) -> Option<Contour> {
        let own = &self.open.spans[span];
        let across = [0, 1, 2, 3].map(|way| {
            let other = own
                .con(way)
                .map(|con| self.open.con_indices(column.x, column.y, way, con).2);
            other.map_or(RegionId::NONE, |other| self.open.spans[other].region)
        });
        if own.region == RegionId::NONE
            || own.region.contains(RegionId::BORDER_REGION)
            || across.contains(&own.region)
        {
            return None;
        }
        let corners = [IVec2::Y, IVec2::ONE, IVec2::X, IVec2::ZERO].map(|corner| {
            let at = column + corner - self.voxels.border;
            [at.x as u16, own.y, at.y as u16].into()
        });
        // A neighbour runs straight between the corners at which it meets another, so only those are sure to be kept.
        let meetings = (0..4).filter(|&nth| across[nth] != across[(nth + 1) % 4]);
        Some(Contour {
            vertices: meetings.map(|nth| (corners[nth], 0)).collect(),
            raw_vertices: corners
                .into_iter()
                .zip(across.map(RegionVertexId::from))
                .collect(),
            region: own.region,
            area: self.open.areas[span],
        })
    }

    /// Whether a voxel with this corner is in one of the `gaps`.
    fn is_in(&self, gaps: &Gaps, point: &Point) -> bool {
        let columns = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|back| point.at + self.voxels.border - back);
        let mut spans = columns
            .iter()
            .flat_map(|at| self.open.cell_at(at.x as u16, at.y as u16).index_range());
        spans.any(|span| {
            gaps.has_span[span] && self.is_one_storey(self.open.spans[span].y, point.layer)
        })
    }

    fn is_one_storey(&self, layer: u16, other: u16) -> bool {
        layer.abs_diff(other) < self.open.walkable_height
    }

    fn moved_corner(&self, point: &Point) -> Option<Placed> {
        let storeys = self.moved.get(&point.at.to_array())?;
        storeys
            .iter()
            .copied()
            .find(|moved| self.is_one_storey(moved.corner.layer, point.layer))
    }

    fn placed(&self, point: &Point) -> Placed {
        let corner = Corner {
            at: self.voxels.in_parts(point.at),
            layer: point.layer,
        };
        self.moved_corner(point).unwrap_or(Placed {
            corner,
            slack: None,
        })
    }

    /// Puts a corner at `radius` from the nearest wall, unless that is far.
    fn move_corner(&mut self, point: &Point, walls: &mut Walls<'_>, radius: f32) {
        let border = self.voxels.border as f32;
        let start = self.voxels.in_parts(point.at).as_vec2() / PARTS as f32 + border;
        let around = walls.around(self.open, start, point.layer);
        if !around.has_wall(start, radius + MOST_GAIN) {
            return;
        }
        let is_on_rim = point.at.cmpeq(IVec2::ZERO) | point.at.cmpeq(self.voxels.count);
        // A corner on the rim stays there if it can, so that the next tile still meets it.
        let along_rim = Vec2::select(is_on_rim, Vec2::ZERO, Vec2::ONE);
        let slid = at_radius(&around, start, radius, along_rim)
            .filter(|end| end.distance(start) <= MOST_SLIDE);
        let is_clear = around
            .clearance(start)
            .is_some_and(|offset| offset.length() >= radius);
        let freed = || {
            if is_clear {
                None
            } else {
                at_radius(&around, start, radius, Vec2::ONE)
            }
        };
        let end = slid.or_else(freed).unwrap_or(start);
        let at = ((end - border) * PARTS as f32)
            .round()
            .as_ivec2()
            .clamp(IVec2::ZERO, self.voxels.rim());
        let slack = (SPARE_SHARE * (around.width(end) - 2.0 * radius)).clamp(GAP_ERROR, self.error);
        let placed = Placed {
            corner: Corner {
                at,
                layer: point.layer,
            },
            slack: Some(slack),
        };
        self.moved
            .entry(point.at.to_array())
            .or_default()
            .push(placed);
    }

    /// The corners that a contour needs, with its inside to the positive side of each edge.
    fn simplify(&self, contour: &Contour) -> Vec<Corner> {
        let points = points(contour);
        let placed: Vec<Placed> = points.iter().map(|point| self.placed(point)).collect();
        let mut corners = Vec::new();
        if placed.iter().any(|placed| placed.slack.is_some()) {
            let mut is_kept = self.fixed_points(contour, &points, &placed);
            self.refine(&points, &placed, &mut is_kept);
            let mut kept: Vec<usize> = (0..points.len()).filter(|&nth| is_kept[nth]).collect();
            self.untangle(&mut kept, &points, &placed);
            corners.extend(kept.into_iter().map(|nth| placed[nth].corner));
        } else {
            let corner = |at: IVec2, layer| Corner {
                at: self.voxels.in_parts(at),
                layer,
            };
            corners.extend(
                contour
                    .vertices
                    .iter()
                    .map(|(at, _)| corner(IVec2::new(at.x.into(), at.z.into()), at.y)),
            );
        }
        corners.dedup_by_key(|corner| corner.at);
        corners.reverse();
        corners
    }

    /// For each point, whether the outline must pass through it: where it meets another region or the rim of the tile,
    /// and at the corners that `rerecast` chose outside gaps.
    fn fixed_points(&self, contour: &Contour, points: &[Point], placed: &[Placed]) -> Vec<bool> {
        let is_exact = |nth: usize| placed[nth].slack.is_some();
        let rims = |nth: usize| {
            let at = placed[nth].corner.at;
            at.cmpeq(IVec2::ZERO).bitmask() | at.cmpeq(self.voxels.rim()).bitmask() << 2
        };
        let is_fixed = |nth: usize| {
            let before = (nth + points.len() - 1) % points.len();
            let after = (nth + 1) % points.len();
            let is_near_gap = is_exact(before) || is_exact(nth) || is_exact(after);
            let leaves_rim = rims(nth) & !(rims(before) & rims(after)) != 0;
            let is_chosen = contour
                .vertices
                .iter()
                .any(|vertex| vertex.0 == contour.raw_vertices[nth].0);
            points[nth].across != points[after].across
                || (is_near_gap && leaves_rim)
                || (is_chosen && !is_exact(nth))
        };
        let mut is_fixed: Vec<bool> = (0..points.len()).map(is_fixed).collect();
        if !is_fixed.contains(&true) {
            is_fixed[0] = true;
        }
        is_fixed
    }

    /// Takes corners out of `kept` until the outline does not cross itself, which a triangulation cannot cope with. Moving
    /// the corners of voxels to a wall can swap their order along it, or push them over the edge of another region.
    fn untangle(&self, kept: &mut Vec<usize>, points: &[Point], placed: &[Placed]) {
        let meets_nothing = |nth: usize| {
            let at = placed[nth].corner.at;
            let is_on_rim = at.cmpeq(IVec2::ZERO).any() || at.cmpeq(self.voxels.rim()).any();
            let is_free = |across: RegionId| {
                across == RegionId::NONE || (across.contains(RegionId::BORDER_REGION) && !is_on_rim)
            };
            is_free(points[nth].across) && is_free(points[(nth + 1) % points.len()].across)
        };
        while kept.len() > 3 {
            let count = kept.len();
            let at = |nth: usize| placed[kept[nth % count]].corner.at;
            let is_moved = |nth: usize| placed[kept[nth % count]].slack.is_some();
            let area_at = |nth: usize| turn(at(nth + count - 1), at(nth), at(nth + 1)).abs();
            let keeps_off_walls = |nth: usize| {
                let [before, own, after] = [nth + count - 1, nth, nth + 1].map(at);
                let longest = (own
                    .distance_squared(before)
                    .max(own.distance_squared(after)) as f32)
                    .sqrt();
                turn(before, own, after) as f32 <= MOST_CUT * PARTS as f32 * longest
            };
            let is_portal = |edge: usize| {
                let across = points[kept[(edge + 1) % count]].across;
                across != RegionId::NONE && !across.contains(RegionId::BORDER_REGION)
            };
            let to_remove = |(one, other): (usize, usize)| {
                // A crossed portal shuts the gap, so it is cleared at any cost.
                let is_needed = is_portal(one) || is_portal(other);
                let ends = [one, one + 1, other, other + 1].map(|nth| nth % count);
                ends.into_iter()
                    .filter(|&nth| meets_nothing(kept[nth]) && (is_needed || keeps_off_walls(nth)))
                    .min_by_key(|&nth| area_at(nth))
            };
            let moved_edges = (0..count).filter(|&nth| is_moved(nth) || is_moved(nth + 1));
            let pairs = moved_edges.flat_map(|one| (0..count).map(move |other| (one, other)));
            let mut crossings =
                pairs.filter(|&(one, other)| cross(at(one), at(one + 1), at(other), at(other + 1)));
            let Some(nth) = crossings.find_map(to_remove) else {
                break;
            };
            kept.remove(nth);
        }
    }

    /// Keeps more points of the walls, until none is too far from the outline. After Douglas and Peucker (1973).
    fn refine(&self, points: &[Point], placed: &[Placed], is_kept: &mut [bool]) {
        let count = points.len();
        let place = |nth: usize| placed[nth % count].place();
        let kept: Vec<usize> = (0..count).filter(|&nth| is_kept[nth]).collect();
        let stretch =
            |(&from, &to): (&usize, &usize)| (from, if to > from { to } else { to + count });
        let mut stretches: Vec<_> = populace_core::sides(&kept).map(stretch).collect();
        stretches.retain(|&(_, to)| points[to % count].across == RegionId::NONE);
        while let Some((from, to)) = stretches.pop() {
            let excess = |nth: usize| {
                let distance =
                    nearest_on_segment(place(from), place(to), place(nth)).distance(place(nth));
                let Some(slack) = placed[nth % count].slack else {
                    return distance / self.error;
                };
                // The floor is to the negative side, so the outline is nearer to the wall than a point on that side.
                let toward_wall = -(place(to) - place(from))
                    .normalize_or_zero()
                    .perp_dot(place(nth) - place(from));
                (distance / slack).max(toward_wall / GAP_ERROR)
            };
            let worst = (from + 1..to).max_by(|&a, &b| excess(a).total_cmp(&excess(b)));
            if let Some(worst) = worst.filter(|&worst| excess(worst) > 1.0) {
                is_kept[worst % count] = true;
                stretches.extend([(from, worst), (worst, to)]);
            }
        }
    }
}

/// Whether two edges cross, or one ends within the other.
fn cross(a: IVec2, b: IVec2, c: IVec2, d: IVec2) -> bool {
    let side = |from, to, point| turn(from, to, point).signum();
    let parts_second = side(a, b, c) != side(a, b, d);
    let parts_first = side(c, d, a) != side(c, d, b);
    parts_second && parts_first && ![c, d].contains(&a) && ![c, d].contains(&b)
}

fn points(contour: &Contour) -> Vec<Point> {
    let raw = contour.raw_vertices.iter();
    raw.map(|&(at, across)| Point {
        at: IVec2::new(at.x.into(), at.z.into()),
        layer: at.y,
        across: across.into(),
    })
    .collect()
}

/// A place near `start` that is `radius` from the nearest wall, moving only on the axes for which `freedom` is one.
fn at_radius(around: &Surroundings, start: Vec2, radius: f32, freedom: Vec2) -> Option<Vec2> {
    /// Each move may bring another wall nearer, as in a corner.
    const MOST_MOVES: usize = 5;
    /// In voxels.
    const NEAR_ENOUGH: f32 = 0.04;
    /// Of the way out from the wall, the least squared share that must be free.
    const LEAST_FREEDOM: f32 = 0.01;
    let mut place = start;
    for _ in 0..MOST_MOVES {
        let (outward, distance) = around.clearance(place)?.normalize_and_length();
        let along = outward * freedom;
        if (radius - distance).abs() <= NEAR_ENOUGH {
            return Some(place);
        } else if along.length_squared() < LEAST_FREEDOM {
            return None;
        }
        place += along * (radius - distance) / along.length_squared();
    }
    None
}
