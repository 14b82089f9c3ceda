//! Dealing triangles out to tiles, and baking those side by side.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3};
use populace_core::{Cuboid, Jobs, TILE, check_position, clip_ring, flat, tile_corner, tiles_over};
use populace_nav::mesh::{MAX_POLYGONS, MAX_TILES};
use populace_tactics::Patch;
use populace_tactics::sight::{Occluder, Tree};

use crate::navmesh::Site;
use crate::{Mesh, Refusal, advice, covers, islands};

/// The most square kilometres that one bake takes on.
const MOST_AREA: usize = 64;
/// Metres round a tile in which triangles bear on its covers.
const SURROUND: f32 = 4.0;

/// A size of agent to bake a navmesh for, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentSize {
    /// How far it keeps from walls.
    pub radius: f32,
    /// The headroom that it needs.
    pub height: f32,
    /// The highest step that it takes.
    pub climb: f32,
    /// The steepest floor that it walks on, in degrees.
    pub slope: f32,
}

impl Default for AgentSize {
    /// A person.
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            climb: 0.6,
            slope: 45.0,
        }
    }
}

/// All that a bake takes besides meshes, in metres with Y up.
pub struct Plan {
    /// By radius, ascending.
    pub sizes: Vec<AgentSize>,
    /// The side of a voxel.
    pub cell: f32,
    /// The corners of what is baked. The navmesh runs right up to them, so that it joins that of the next piece.
    pub bounds: Option<[Vec3; 2]>,
    /// Boxes in which the floor has a property.
    pub volumes: Vec<(Cuboid, String)>,
    /// The stretches of floor that doors stand on.
    pub doors: Vec<Cuboid>,
}

/// What comes of a bake.
pub struct Baked {
    /// Row by row.
    pub patches: Vec<Patch>,
    /// The properties that outlines refer to.
    pub properties: Vec<String>,
    /// What is likely wrong, if little can be walked on.
    pub warning: Option<String>,
}

pub(crate) struct Triangle {
    pub(crate) corners: [Vec3; 3],
    /// A place among the properties, unless it is unwalkable.
    pub(crate) property: Option<u8>,
    pub(crate) stops: [bool; 2],
}

impl Triangle {
    /// It is twice as long as the area is large.
    pub(crate) fn normal(&self) -> Vec3 {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }

    pub(crate) fn bounds(&self) -> [Vec3; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

/// Bakes `meshes`. `progress` hears of the share that is done.
pub fn bake(
    meshes: &[Mesh],
    plan: &Plan,
    jobs: &mut Jobs,
    progress: &mut dyn FnMut(f32),
) -> Result<Baked, Refusal> {
    let mut properties = Vec::<String>::new();
    let mut triangles = Vec::new();
    for mesh in meshes.iter().filter(|mesh| !mesh.surface.ignored) {
        add_triangles(mesh, &mut properties, &mut triangles)?;
    }
    let volumes = plan
        .volumes
        .iter()
        .map(|(cuboid, name)| Ok((*cuboid, property_number(&mut properties, name, "a volume")?)))
        .collect::<Result<Vec<_>, _>>()?;
    let own = triangles
        .iter()
        .map(Triangle::bounds)
        .reduce(|[low, high], other| [low.min(other[0]), high.max(other[1])]);
    let own = own.ok_or_else(|| Refusal::new("the level", "it has no triangles"))?;
    let bounds = plan.bounds.unwrap_or([own[0] - 0.5, own[1] + 0.5]);

    let sites = deal(&triangles, bounds, plan)?;
    let mut patches: Vec<Option<Result<Patch, Refusal>>> = sites.iter().map(|_| None).collect();
    let waves = sites.len().div_ceil(32);
    for (done, (sites, patches)) in sites.chunks(32).zip(patches.chunks_mut(32)).enumerate() {
        jobs.for_each(
            c"bake",
            sites.iter().zip(patches),
            |((cell, area, own), patch), _| {
                let triangles: Vec<_> = own
                    .iter()
                    .map(|&triangle| &triangles[triangle as usize])
                    .collect();
                let site = Site {
                    cell: *cell,
                    area: *area,
                    heights: [bounds[0].y, bounds[1].y],
                    triangles: &triangles,
                    volumes: &volumes,
                    plan,
                };
                *patch = Some(bake_tile(&site));
            },
        );
        progress((done + 1) as f32 / waves as f32);
    }
    let patches: Vec<Patch> = patches.into_iter().flatten().collect::<Result<_, _>>()?;

    let walkable = islands::measure(&patches, plan.sizes[0].height);
    if plan.bounds.is_some() {
        triangles = clip_triangles(&triangles, bounds.map(flat));
    }
    match advice::diagnose(&triangles, &plan.sizes[0], walkable) {
        _ if triangles.is_empty() => Err(Refusal::new(
            "the bounds",
            format!(
                "nothing lies within them: the level reaches from {:.1} to {:.1}",
                own[0], own[1]
            ),
        )),
        Some(cause) if walkable.total < 1.0 => Err(Refusal::new("the level", cause)),
        warning => Ok(Baked {
            patches,
            properties,
            warning,
        }),
    }
}

/// The place of `name` among the `properties`, to which it is added if it is new. A refusal names `place`.
fn property_number(properties: &mut Vec<String>, name: &str, place: &str) -> Result<u8, Refusal> {
    let name = if name.is_empty() { "ground" } else { name };
    let number = properties
        .iter()
        .position(|other| other == name)
        .unwrap_or(properties.len());
    properties.extend((number == properties.len()).then(|| name.into()));
    (number < 64)
        .then_some(number as u8)
        .ok_or_else(|| Refusal::new(place, "the limit is 64 different properties"))
}

/// Checks the triangles of `mesh`, and adds those that have an area.
fn add_triangles(
    mesh: &Mesh,
    properties: &mut Vec<String>,
    triangles: &mut Vec<Triangle>,
) -> Result<(), Refusal> {
    let place = format!("object `{}`", mesh.name);
    let surface = &mesh.surface;
    let property = property_number(properties, &surface.property, &place)?;
    let property = (!surface.unwalkable).then_some(property);
    let stops = [!surface.see_through, !surface.shoot_through];
    for (number, corners) in mesh.triangles.iter().enumerate() {
        let corner = |vertex: u32| {
            let missing = || {
                Refusal::new(
                    &place,
                    format!(
                        "triangle {number} uses vertex {vertex}, but there are {}",
                        mesh.vertices.len()
                    ),
                )
            };
            let point = *mesh.vertices.get(vertex as usize).ok_or_else(missing)?;
            check_position(point)
                .map_err(|_| Refusal::new(&place, advice::stray(vertex as usize, point.into())))
        };
        let triangle = Triangle {
            corners: [
                corner(corners[0])?,
                corner(corners[1])?,
                corner(corners[2])?,
            ],
            property,
            stops,
        };
        triangles.extend((triangle.normal() != Vec3::ZERO).then_some(triangle));
    }
    Ok(())
}

/// The parts of `triangles` that lie over a rectangle on the map.
fn clip_triangles(triangles: &[Triangle], rectangle: [Vec2; 2]) -> Vec<Triangle> {
    let inside = |triangle: &Triangle| {
        let ring = clip_ring(&triangle.corners, rectangle[0], rectangle[1]);
        (2..ring.len())
            .map(|last| Triangle {
                corners: [ring[0], ring[last - 1], ring[last]],
                ..*triangle
            })
            .collect::<Vec<_>>()
    };
    triangles.iter().flat_map(inside).collect()
}

/// A tile, the part of it that is within the bounds, and the triangles that bear on it.
type Dealt = (IVec2, [Vec2; 2], Vec<u32>);

fn deal(triangles: &[Triangle], bounds: [Vec3; 2], plan: &Plan) -> Result<Vec<Dealt>, Refusal> {
    let [low, high] = bounds.map(flat);
    let mut tiles = BTreeMap::<[i32; 2], (bool, Vec<u32>)>::new();
    let margin = SURROUND.max(plan.sizes[plan.sizes.len() - 1].radius + 5.0 * plan.cell);
    let area = |cell: IVec2| {
        [
            tile_corner(cell).max(low),
            (tile_corner(cell) + TILE).min(high),
        ]
    };
    for (triangle, number) in triangles.iter().zip(0..) {
        let [from, to] = triangle.bounds().map(flat);
        for cell in tiles_over((from - margin).max(low), (to + margin).min(high)) {
            let [low, high] = area(cell);
            let touches = |margin: f32| {
                let is_within = from.cmpge(low - margin).all() && to.cmple(high + margin).all();
                is_within || !clip_ring(&triangle.corners, low - margin, high + margin).is_empty()
            };
            if (high - low).min_element() > 0.01 && touches(margin) {
                let (is_own, list) = tiles.entry([cell.y, cell.x]).or_default();
                *is_own = *is_own || touches(0.05);
                list.push(number);
            }
            if tiles.len() > (MOST_AREA * 1000).min(MAX_TILES) {
                let size = high.max(flat(bounds[1])) - flat(bounds[0]);
                let cause = format!(
                    "it is {:.0} by {:.0} m, and the limit is {MOST_AREA} km² in one bake: lower its scale, or give bounds",
                    size.x, size.y
                );
                return Err(Refusal::new("the level", cause));
            }
        }
    }
    let own = tiles.into_iter().filter(|(_, (is_own, _))| *is_own);
    Ok(own
        .map(|([row, column], (_, list))| {
            (IVec2::new(column, row), area(IVec2::new(column, row)), list)
        })
        .collect())
}

fn bake_tile(site: &Site<'_>) -> Result<Patch, Refusal> {
    let refusal = |cause: String| {
        Refusal::new(
            format!("the tile from {:.0} to {:.0}", site.area[0], site.area[1]),
            cause,
        )
    };
    let mut outlines = Vec::new();
    for size in 0..site.plan.sizes.len() {
        outlines.extend(site.outlines(size).map_err(refusal)?);
    }
    if outlines.len() > MAX_POLYGONS {
        return Err(refusal(format!(
            "the limit is {MAX_POLYGONS} polygons in a tile: use larger voxels"
        )));
    }
    let over = [site.area[0] - 0.05, site.area[1] + 0.05];
    let occluders: Vec<_> = site
        .triangles
        .iter()
        .map(|triangle| Occluder {
            corners: triangle.corners,
            stops: triangle.stops,
        })
        .collect();
    let top = site
        .triangles
        .iter()
        .flat_map(|triangle| clip_ring(&triangle.corners, over[0], over[1]))
        .map(|point| point.y)
        .fold(-populace_core::WORLD_RADIUS, f32::max);
    Ok(Patch {
        cell: site.cell,
        seen: site.area,
        top,
        covers: covers::generate(site, &outlines),
        outlines,
        tree: Tree::new(&occluders, over),
    })
}
