//! Exactly where the walls are that voxels show only roughly. Everything here is measured in voxels and layers, from the
//! corner of the heightfield.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use populace_core::{clip_ring, flat, nearest_on_segment, sides};
use rerecast::CompactHeightfield;

use super::gaps::Cell;
use super::{Face, STEPS, Voxels};

/// The side of the squares by which faces are looked up, in voxels.
const BUCKET: i32 = 8;
/// Voxels by which rounding may put a face outside the column that it fills, or off its own plane.
const ROUNDING: f32 = 0.01;

type Segment = [Vec2; 2];

/// Finds the nearest walls to a point. It works out the shape of a wall when that is first needed.
pub(super) struct Walls<'a> {
    faces: &'a [Face],
    voxels: &'a Voxels,
    /// The lowest and the highest corner of the box of each face.
    boxes: Vec<[Vec3; 2]>,
    /// For each square, the faces that may lie in it or in the columns round it.
    buckets: BTreeMap<[i32; 2], Vec<usize>>,
    /// What a body would meet of some face, seen from above: a convex ring, or a segment if the face is upright.
    footprints: Vec<Vec<Vec2>>,
    /// For a face and the layer of a floor, the number of its footprint.
    footprint_of: BTreeMap<(usize, u16), usize>,
    /// For a column that cannot be stepped into from the floor at some layer, the footprints that are in the way.
    obstacles: BTreeMap<([i32; 2], u16), Vec<usize>>,
    /// The first and the last column within the bounds of the piece. Those beyond may be copies of these.
    own_columns: [IVec2; 2],
    /// The farthest that a wall is looked for.
    reach: i32,
}

impl<'a> Walls<'a> {
    pub(super) fn new(
        faces: &'a [Face],
        voxels: &'a Voxels,
        own_columns: [IVec2; 2],
        reach: i32,
    ) -> Self {
        let bounds = |(ring, _): &Face| {
            let grown = |[low, high]: [Vec3; 2], &corner| [low.min(corner), high.max(corner)];
            ring.iter()
                .fold([Vec3::MAX, Vec3::MIN], grown)
                .map(|corner| voxels.in_field(corner))
        };
        Self {
            faces,
            voxels,
            boxes: faces.iter().map(bounds).collect(),
            buckets: BTreeMap::new(),
            footprints: Vec::new(),
            footprint_of: BTreeMap::new(),
            obstacles: BTreeMap::new(),
            own_columns,
            reach,
        }
    }

    /// The walls and ledges that are within reach of `place`, on the storey of `layer`.
    pub(super) fn around(
        &mut self,
        open: &CompactHeightfield,
        place: Vec2,
        layer: u16,
    ) -> Surroundings {
        let last = IVec2::new(open.width.into(), open.height.into()) - 1;
        let low = (place.as_ivec2() - self.reach).max(IVec2::ZERO);
        let high = (place.as_ivec2() + self.reach).min(last);
        let mut footprints = Vec::<usize>::with_capacity(128);
        let mut ledges = Vec::new();
        for z in low.y..=high.y {
            for x in low.x..=high.x {
                for span in open.cell_at(x as u16, z as u16).index_range() {
                    let floor = &open.spans[span];
                    if floor.y.abs_diff(layer) >= open.walkable_height {
                        continue;
                    }
                    let cell = Cell {
                        column: IVec2::new(x, z),
                        span,
                    };
                    for way in (0..4).filter(|&way| floor.con(way).is_none()) {
                        let known = footprints.len();
                        self.add_obstacle(open, cell, way, &mut footprints);
                        if footprints.len() == known {
                            let step = STEPS[usize::from(way)].as_vec2() / 2.0;
                            ledges.push([
                                cell.middle() + step - step.perp(),
                                cell.middle() + step + step.perp(),
                            ]);
                        }
                    }
                }
            }
        }
        footprints.sort_unstable();
        footprints.dedup();
        let mut walls = Vec::with_capacity(2 * footprints.len());
        for footprint in footprints {
            match self.footprints[footprint][..] {
                [a, b] => walls.push([a, b]),
                ref ring => walls.extend(sides(ring).map(|(&a, &b)| [a, b])),
            }
        }
        Surroundings { walls, ledges }
    }

    /// Whether it is a wall, and no ledge, that keeps one from stepping this `way` from `cell`.
    pub(super) fn bars(&mut self, open: &CompactHeightfield, cell: Cell, way: u8) -> bool {
        let mut footprints = Vec::new();
        self.add_obstacle(open, cell, way, &mut footprints);
        !footprints.is_empty()
    }

    /// Adds the `footprints` that bar a step this `way` from `cell`.
    fn add_obstacle(
        &mut self,
        open: &CompactHeightfield,
        cell: Cell,
        way: u8,
        footprints: &mut Vec<usize>,
    ) {
        let blocked = cell.column + STEPS[usize::from(way)];
        let layer = open.spans[cell.span].y;
        let key = (blocked.to_array(), layer);
        if let Some(obstacle) = self.obstacles.get(&key) {
            return footprints.extend(obstacle);
        }
        let mut obstacle = self.footprints_in(open, blocked, layer);
        let original = blocked.clamp(self.own_columns[0], self.own_columns[1]);
        if obstacle.is_empty() && original != blocked {
            let originals = self.footprints_in(open, original, layer);
            obstacle.extend(
                originals
                    .into_iter()
                    .map(|footprint| self.copy(footprint, original, blocked)),
            );
        }
        footprints.extend(&obstacle);
        self.obstacles.insert(key, obstacle);
    }

    /// Makes a footprint of the part of another that is round the column `from`, moved `to` another.
    fn copy(&mut self, footprint: usize, from: IVec2, to: IVec2) -> usize {
        let ring: Vec<Vec3> = self.footprints[footprint]
            .iter()
            .map(|point| point.extend(0.0).xzy())
            .collect();
        let [low, high] = square(from, 1.0);
        let part = clip_ring(&ring, low, high);
        self.footprints.push(
            part.into_iter()
                .map(|point| flat(point) + (to - from).as_vec2())
                .collect(),
        );
        self.footprints.len() - 1
    }

    /// What a body on the floor at `layer` would meet in `column`. If there is any, those of the next columns count too,
    /// since a slanting wall also runs through some that touch the floor only at a corner.
    fn footprints_in(
        &mut self,
        open: &CompactHeightfield,
        column: IVec2,
        layer: u16,
    ) -> Vec<usize> {
        let boxes = &self.boxes;
        let overlaps = |face: usize, [low, high]: [Vec2; 2]| {
            flat(boxes[face][0]).cmple(high).all() && flat(boxes[face][1]).cmpge(low).all()
        };
        let bucket = column.div_euclid(IVec2::splat(BUCKET));
        let nearby = self.buckets.entry(bucket.to_array()).or_insert_with(|| {
            let square = [
                (bucket * BUCKET - 1).as_vec2(),
                ((bucket + 1) * BUCKET + 1).as_vec2(),
            ];
            (0..boxes.len())
                .filter(|&face| overlaps(face, square))
                .collect()
        });
        let floor = f32::from(layer);
        let head = floor + f32::from(open.walkable_height);
        let mut found = Vec::new();
        for &face in nearby
            .iter()
            .filter(|&&face| overlaps(face, square(column, 1.0)))
        {
            let (ring, property) = &self.faces[face];
            // A level face that is unwalkable is in the way however low it is.
            let foot = if *property == Some(None) {
                floor - 1.0
            } else {
                floor + f32::from(open.walkable_climb)
            };
            if boxes[face][1].y < foot || boxes[face][0].y >= head {
                continue;
            }
            let footprint = *self.footprint_of.entry((face, layer)).or_insert_with(|| {
                let ring: Vec<Vec3> = ring
                    .iter()
                    .map(|&corner| self.voxels.in_field(corner))
                    .collect();
                self.footprints
                    .push(from_above(&between_heights(&ring, foot, head)));
                self.footprints.len() - 1
            });
            if touches(&self.footprints[footprint], square(column, 1.0)) {
                found.push(footprint);
            }
        }
        let is_filled = found
            .iter()
            .any(|&footprint| touches(&self.footprints[footprint], square(column, ROUNDING)));
        if is_filled { found } else { Vec::new() }
    }
}

/// The corners of a column, with a `margin` round it.
fn square(column: IVec2, margin: f32) -> [Vec2; 2] {
    [column.as_vec2() - margin, column.as_vec2() + 1.0 + margin]
}

/// Whether a convex `ring` meets a square: no axis of either parts them.
fn touches(ring: &[Vec2], [low, high]: [Vec2; 2]) -> bool {
    let middle = low.midpoint(high);
    let mut axes = [Vec2::X, Vec2::Y]
        .into_iter()
        .chain(sides(ring).map(|(&a, &b)| (b - a).perp()));
    axes.all(|axis| {
        let half = axis.abs().dot(high - middle);
        let distances = || ring.iter().map(|&corner| axis.dot(corner - middle));
        distances().any(|distance| distance <= half)
            && distances().any(|distance| distance >= -half)
    })
}

/// A convex ring as it is seen from above. An upright one is only its two ends.
fn from_above(ring: &[Vec3]) -> Vec<Vec2> {
    let points: Vec<Vec2> = ring.iter().copied().map(flat).collect();
    let farthest = |from: Vec2| {
        points.iter().copied().fold(from, |best, it| {
            if it.distance(from) > best.distance(from) {
                it
            } else {
                best
            }
        })
    };
    let Some(start) = points.first().copied().map(farthest) else {
        return points;
    };
    let end = farthest(start);
    let is_upright = points
        .iter()
        .all(|&point| nearest_on_segment(start, end, point).distance(point) < ROUNDING);
    if is_upright { vec![start, end] } else { points }
}

/// The part of a convex ring from one height to another.
fn between_heights(ring: &[Vec3], low: f32, high: f32) -> Vec<Vec3> {
    const FAR: f32 = 1e6;
    let on_its_side: Vec<Vec3> = ring.iter().map(|point| point.xzy()).collect();
    clip_ring(&on_its_side, Vec2::new(-FAR, low), Vec2::new(FAR, high))
        .iter()
        .map(|point| point.xzy())
        .collect()
}

/// The walls round one place.
pub(super) struct Surroundings {
    walls: Vec<Segment>,
    /// The sides of voxels at which the floor ends with no wall.
    ledges: Vec<Segment>,
}

impl Surroundings {
    /// For each wall, the vector from its nearest point to `place`.
    fn offsets(&self, place: Vec2) -> impl Iterator<Item = Vec2> {
        self.walls
            .iter()
            .chain(&self.ledges)
            .map(move |&[a, b]| place - nearest_on_segment(a, b, place))
    }

    /// Whether a wall, and not just a ledge, is within `reach` of `place`.
    pub(super) fn has_wall(&self, place: Vec2, reach: f32) -> bool {
        self.offsets(place)
            .take(self.walls.len())
            .any(|offset| offset.length() <= reach)
    }

    /// The vector to `place` from the nearest wall, if there is any.
    pub(super) fn clearance(&self, place: Vec2) -> Option<Vec2> {
        self.offsets(place)
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }

    /// The distance from the nearest wall to `place`, and on from there to the nearest on its other side.
    pub(super) fn width(&self, place: Vec2) -> f32 {
        let Some(nearest) = self.clearance(place) else {
            return f32::INFINITY;
        };
        let opposite = self
            .offsets(place)
            .filter(|&offset| are_opposed(offset, nearest));
        nearest.length() + opposite.map(Vec2::length).fold(f32::INFINITY, f32::min)
    }
}

/// Whether two vectors are more than 120° apart.
pub(super) fn are_opposed(a: Vec2, b: Vec2) -> bool {
    a.dot(b) < -0.5 * a.length() * b.length()
}
