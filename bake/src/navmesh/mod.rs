//! The navmesh of one tile.
//!
//! `rerecast` turns voxels into regions and contours. The other stages are ours: its rasteriser overruns a buffer when
//! vertices lie on the lines between voxels, and its polygons fail on a region with a hole in it.

mod contours;
mod gaps;
mod heights;
mod polygons;
mod regions;
mod solid;
mod walls;

use glam::{IVec2, Vec2, Vec3};
use populace_core::{Cuboid, NONE, clip_ring, flat, ring_area};
use populace_nav::mesh::Outline;
use rerecast::{
    Aabb3d, AreaType, CompactHeightfield, ConvexVolume, Heightfield, HeightfieldBuilder, Span,
};

use crate::tiles::{AgentSize, Plan, Triangle};
use contours::Tracer;
use gaps::Gaps;
use solid::{BARRED, Filler};
use walls::Walls;

/// The areas of voxels: one more than a property, or else this and the number of a door among the tile's.
const FIRST_DOOR: usize = 65;
/// An island of fewer square metres than this is dropped, and a region of fewer than `SMALL` joins its neighbour.
const SPECK: f32 = 1.5;
const SMALL: f32 = 36.0;
/// The corners of polygons lie on a grid with this many parts to the side of a voxel.
const PARTS: i32 = 16;
/// The step from one column to the next, for each of the directions that `rerecast` numbers.
const STEPS: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// A convex ring. If it is level, it has a property, unless it is unwalkable.
type Face = (Vec<Vec3>, Option<Option<u8>>);

/// One tile, with all that bears on it.
pub(crate) struct Site<'a> {
    pub(crate) cell: IVec2,
    /// The corners of the part of it that is baked.
    pub(crate) area: [Vec2; 2],
    /// The lowest and the highest that a floor may be.
    pub(crate) heights: [f32; 2],
    pub(crate) triangles: &'a [&'a Triangle],
    pub(crate) volumes: &'a [(Cuboid, u8)],
    pub(crate) plan: &'a Plan,
}

/// How a tile is cut into voxels. They are counted from the corner of its area, and a border lies round that.
#[derive(Clone, Copy)]
struct Voxels {
    area: [Vec2; 2],
    count: IVec2,
    border: i32,
    cell: f32,
    /// The height of one, and that of the top of layer zero.
    layer: f32,
    floor: f32,
}

impl Voxels {
    /// The far corner of the area, in parts of a voxel.
    fn rim(&self) -> IVec2 {
        ((self.area[1] - self.area[0]) / self.cell * PARTS as f32)
            .round()
            .as_ivec2()
    }

    /// The corner of a voxel, in parts of one. The last voxels are stretched to the rim.
    fn in_parts(&self, corner: IVec2) -> IVec2 {
        IVec2::select(corner.cmpge(self.count), self.rim(), corner * PARTS)
    }

    /// The place in metres of one in parts of a voxel. The rim is exactly where the next tile begins.
    fn place(&self, at: IVec2) -> Vec2 {
        Vec2::select(
            at.cmpge(self.rim()),
            self.area[1],
            self.area[0] + at.as_vec2() / PARTS as f32 * self.cell,
        )
    }

    /// A point in voxels and layers, from the corner of the border.
    fn in_field(&self, point: Vec3) -> Vec3 {
        // Half a layer down, so that a level floor is not on the line between two.
        let origin = Vec3::new(
            self.area[0].x,
            self.floor + self.layer / 2.0,
            self.area[0].y,
        );
        let margin = Vec3::new(self.border as f32, 0.0, self.border as f32);
        (point - origin) / Vec3::new(self.cell, self.layer, self.cell) + margin
    }
}

impl Site<'_> {
    /// The polygons for the size of agent with this number.
    pub(crate) fn outlines(&self, size: usize) -> Result<Vec<Outline>, String> {
        let agent = self.plan.sizes[size];
        let cell = self.plan.cell;
        let radius = (agent.radius / cell - 0.02).ceil() as i32;
        let count = ((self.area[1] - self.area[0]) / cell)
            .round()
            .as_ivec2()
            .max(IVec2::ONE);
        let around = [
            self.area[0] - (radius + 3) as f32 * cell,
            self.area[0] + (count + radius + 3).as_vec2() * cell,
        ];
        let rings = self.faces(agent, around);
        let near = |cuboid: &Cuboid| {
            flat(cuboid.base)
                .clamp(around[0], around[1])
                .distance(flat(cuboid.base))
                <= cuboid.radius()
        };
        let doors: Vec<_> = (0..self.plan.doors.len())
            .filter(|&door| near(&self.plan.doors[door]))
            .collect();
        let volumes: Vec<_> = self
            .volumes
            .iter()
            .filter(|volume| near(&volume.0))
            .map(|&(cuboid, property)| (cuboid, usize::from(property) + 1))
            .collect();
        let floors = || {
            rings
                .iter()
                .filter(|ring| ring.1.flatten().is_some())
                .flat_map(|ring| &ring.0)
                .map(|point| point.y)
        };
        let low = floors().fold(f32::MAX, f32::min).max(self.heights[0]);
        let high = floors().fold(f32::MIN, f32::max).min(self.heights[1]);
        if low > high {
            return Ok(Vec::new());
        } else if doors.is_empty()
            && volumes.is_empty()
            && let Some(plain) = self.plain(&rings, around)
        {
            return Ok(vec![Outline {
                size: size as u8,
                ..plain
            }]);
        } else if doors.len() > 255 - FIRST_DOOR {
            return Err(format!("the limit is {} doors in a tile", 255 - FIRST_DOOR));
        }

        let layer = (agent.climb / 4.0)
            .clamp(0.02, 0.1)
            .max(agent.height / 200.0)
            .max((high - low + agent.height + 2.0) / 60_000.0);
        let voxels = Voxels {
            area: self.area,
            count,
            border: radius + 3,
            cell,
            layer,
            floor: ((low / layer).floor() - 2.0) * layer,
        };
        let mut open = self.open_space(agent, &voxels, &rings, high)?;
        let areas = open.areas.clone();
        open.erode_walkable_area(radius as u16);
        let exact_radius = agent.radius / cell;
        let mut walls = Walls::new(&rings, &voxels, self.own_columns(&voxels), radius + 2);
        let gaps = Gaps::find(&open, &mut walls, exact_radius);
        gaps.reopen(&mut open, &areas, &mut walls, exact_radius, &voxels);
        let marks = volumes.into_iter().chain(
            doors
                .iter()
                .enumerate()
                .map(|(nth, &door)| (self.plan.doors[door], FIRST_DOOR + nth)),
        );
        marks.for_each(|(cuboid, area)| mark(&mut open, &voxels, cuboid, area));
        build_regions(&mut open, &voxels)?;
        regions::cover(&mut open, &gaps.cells);
        let contours = Tracer::new(&open, &voxels).rings(&gaps, &mut walls, exact_radius);

        let outline = |polygon| self.outline(&open, &voxels, &polygon, &doors, size);
        Ok(polygons::of(&contours).into_iter().map(outline).collect())
    }

    /// The triangles that bear on the rectangle `around`, clipped to it.
    fn faces(&self, agent: AgentSize, around: [Vec2; 2]) -> Vec<Face> {
        let level = libm::cosf(agent.slope.to_radians());
        // Clipping first keeps the numbers of a huge triangle small.
        let clipped = |triangle: &&'_ Triangle| {
            let [low, high] = triangle.bounds();
            let is_within =
                flat(low).cmpge(around[0] - 1.0).all() && flat(high).cmple(around[1] + 1.0).all();
            let ring = if is_within {
                triangle.corners.to_vec()
            } else {
                clip_ring(&triangle.corners, around[0] - 1.0, around[1] + 1.0)
            };
            let is_level = triangle.normal().y >= level * triangle.normal().length();
            (ring.len() > 2 && high.y >= self.heights[0] && low.y <= self.heights[1] + agent.height)
                .then(|| (ring, is_level.then_some(triangle.property)))
        };
        self.triangles.iter().filter_map(clipped).collect()
    }

    /// The voxels on which `agent` has room to stand. No floor is above `high`.
    fn open_space(
        &self,
        agent: AgentSize,
        voxels: &Voxels,
        rings: &[Face],
        high: f32,
    ) -> Result<CompactHeightfield, String> {
        let height = (agent.height / voxels.layer - 0.01).ceil() as u16;
        let climb = (agent.climb / voxels.layer + 0.01) as u16;
        let mut solid = self.rasterise(voxels, rings, high + agent.height + 1.0, climb)?;
        solid.filter_low_hanging_walkable_obstacles(climb);
        solid
            .allocated_spans
            .values_mut()
            .filter(|span| span.area.0 == BARRED)
            .for_each(|span| span.area.0 = 0);
        solid.filter_ledge_spans(height, climb);
        solid.filter_walkable_low_height_spans(height);
        solid
            .into_compact(height, climb)
            .map_err(|error| error.to_string())
    }

    /// `polygon` in metres, with its heights. `doors` has the number of each door in this tile.
    fn outline(
        &self,
        open: &CompactHeightfield,
        voxels: &Voxels,
        polygon: &polygons::Polygon,
        doors: &[usize],
        size: usize,
    ) -> Outline {
        let (plane, relief) = heights::fit(open, voxels, self.cell, polygon);
        let door = usize::from(polygon.area)
            .checked_sub(FIRST_DOOR)
            .map(|nth| doors[nth] as u32);
        let corners = polygon
            .corners
            .iter()
            .map(|corner| voxels.place(corner.at))
            .collect();
        Outline {
            corners,
            plane,
            relief,
            property: if door.is_some() { 0 } else { polygon.area - 1 },
            size: size as u8,
            gate: door.unwrap_or(NONE),
        }
    }

    /// One polygon for the whole area, if there is nothing but one level floor all `around` it.
    fn plain(&self, rings: &[Face], around: [Vec2; 2]) -> Option<Outline> {
        let height = rings.first()?.0[0].y;
        let property = rings[0].1??;
        let is_one_floor = rings.iter().all(|(ring, other)| {
            *other == Some(Some(property))
                && ring.iter().all(|point| (point.y - height).abs() < 0.005)
        });
        if !is_one_floor {
            return None;
        }
        let covered: f32 = rings
            .iter()
            .map(|(ring, _)| clip_ring(ring, around[0], around[1]))
            .filter(|ring| ring.len() > 2)
            .map(|ring| ring_area(&ring).abs())
            .sum();
        let is_covered = (covered - (around[1] - around[0]).element_product()).abs() < 0.05;
        if !is_covered {
            return None;
        }
        let [low, high] = self.area;
        let ring = [
            low,
            Vec2::new(high.x, low.y),
            high,
            Vec2::new(low.x, high.y),
        ]
        .map(|corner| Vec3::new(corner.x, height, corner.y));
        Some(Outline {
            property,
            ..Outline::flat(&ring, self.cell)?
        })
    }

    /// The first and the last column, border included, that are within the bounds of the piece.
    fn own_columns(
        &self,
        &Voxels {
            area,
            count,
            border,
            ..
        }: &Voxels,
    ) -> [IVec2; 2] {
        let [low, high] = self
            .plan
            .bounds
            .map_or([Vec2::MIN, Vec2::MAX], |bounds| bounds.map(flat));
        let first = IVec2::select(area[0].cmple(low), IVec2::splat(border), IVec2::ZERO);
        let last = IVec2::select(
            area[1].cmpge(high),
            count + border - 1,
            count + 2 * border - 1,
        );
        [first, last]
    }

    /// The solid voxels up to `top`, placed as if the corner of the area were the origin.
    fn rasterise(
        &self,
        voxels: &Voxels,
        rings: &[Face],
        top: f32,
        climb: u16,
    ) -> Result<Heightfield, String> {
        let &Voxels {
            count,
            border,
            cell,
            layer,
            floor,
            ..
        } = voxels;
        let far = (count + border).as_vec2() * cell;
        let aabb = Aabb3d {
            min: [-border as f32 * cell, 0.0, -border as f32 * cell].into(),
            max: [far.x, top - floor, far.y].into(),
        };
        let solid = HeightfieldBuilder {
            aabb,
            cell_size: cell,
            cell_height: layer,
        }
        .build()
        .map_err(|error| error.to_string())?;
        let mut filler = Filler::new(solid, climb, (top - floor) / layer);
        let mut corners = Vec::new();
        for (ring, property) in rings {
            corners.clear();
            corners.extend(ring.iter().map(|&corner| voxels.in_field(corner)));
            filler.add(
                &corners,
                property.map_or(0, |property| {
                    property.map_or(BARRED, |property| property + 1)
                }),
            );
        }
        let mut solid = filler.solid;
        // Past the bounds of a piece, the floor counts as going on where there is nothing else.
        if self.plan.bounds.is_none() {
            return Ok(solid);
        }
        let [first, last] = self.own_columns(voxels);
        let index = |at: IVec2| (at.y * (count.x + 2 * border) + at.x) as usize;
        for at in (0..count.y + 2 * border)
            .flat_map(|row| (0..count.x + 2 * border).map(move |column| IVec2::new(column, row)))
        {
            if solid.spans[index(at)].is_some() {
                continue;
            }
            let inside = solid.spans[index(at.clamp(first, last))];
            let column: Vec<_> =
                std::iter::successors(inside, |&key| solid.span(key).next).collect();
            for &key in column.iter().rev() {
                let copy = Span {
                    next: solid.spans[index(at)],
                    ..solid.span(key).clone()
                };
                solid.spans[index(at)] = Some(solid.allocated_spans.insert(copy));
            }
        }
        Ok(solid)
    }
}

/// Gives the floor in a box another area.
fn mark(open: &mut CompactHeightfield, voxels: &Voxels, cuboid: Cuboid, area: usize) {
    let vertices = cuboid
        .corners(0.0)
        .iter()
        .map(|corner| (*corner - voxels.area[0]).to_array().into())
        .collect();
    let bottom = cuboid.base.y - voxels.floor;
    open.mark_convex_poly_area(&ConvexVolume {
        vertices,
        min_y: bottom - 0.5,
        max_y: bottom + cuboid.size.y,
        area: AreaType(area as u8),
    });
}

/// Divides the floor into regions.
fn build_regions(open: &mut CompactHeightfield, voxels: &Voxels) -> Result<(), String> {
    open.build_distance_field();
    // The watershed makes no region at all in a tile whose floor is nowhere more than two voxels wide.
    open.max_distance = open.max_distance.max(2);
    let cells = |area: f32| (area / (voxels.cell * voxels.cell)) as u16;
    open.build_regions(voxels.border as u16, cells(SPECK), cells(SMALL))
        .map_err(|error| error.to_string())?;
    regions::unwind(open);
    Ok(())
}
