//! The geometry that sight and the navmesh are timed on, and baking it.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use populace_bake::{AgentSize, Mesh, Plan};
use populace_core::{Jobs, Random};
use populace_nav::mesh::{Atlas, Navmesh, Sheet, weave};
use populace_tactics::sight::Tree;

/// Metres from the middle of one lot to that of the next.
const LOT: f32 = 25.0;

/// How high the ground of the city is.
pub fn ground(place: Vec2) -> f32 {
    3.0 * libm::sinf(place.x / 47.0) * libm::cosf(place.y / 61.0)
        + 0.4 * libm::sinf((place.x + place.y) / 9.0)
}

/// A square city on rolling ground, with a million triangles for each square kilometre. A lot has a house with sills and
/// balconies, or else trees; and crates stand in the streets.
pub fn city(side: f32) -> Vec<Mesh> {
    city_on(side, ground)
}

/// The same city as [`city`], on ground whose height is given by `ground`.
pub fn city_on(side: f32, ground: fn(Vec2) -> f32) -> Vec<Mesh> {
    let [mut land, mut things] =
        ["land", "things"].map(|name| Mesh::new(name, Vec::new(), Vec::new()));
    let squares = |width: f32| {
        let count = (side / width) as u32;
        (0..count * count)
            .map(move |nth| Vec2::new((nth % count) as f32, (nth / count) as f32) * width)
    };
    let square = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
    for low in squares(2.5) {
        land.add_quad(
            square
                .map(|corner| low + corner * 2.5)
                .map(|at| [at.x, ground(at), at.y]),
        );
    }
    let random = &mut Random::new(5, 0);
    for middle in squares(LOT).map(|low| low + LOT / 2.0) {
        let turn = Vec2::from_angle(random.between(-0.4, 0.4));
        let floor = ground(middle);
        let mut block = |at: Vec2, size: Vec2, from: f32, to: f32| {
            let corners = square.map(|corner| middle + turn.rotate(at + (corner - 0.5) * size));
            things.add_block(
                corners.map(|at| [at.x, floor + from, at.y]),
                [0.0, to - from, 0.0],
            );
        };
        let mut spot =
            |reach: f32| Vec2::new(random.between(-reach, reach), random.between(-reach, reach));
        let size = spot(3.0) + 13.0;
        let choice = spot(1.0);
        if choice.x < 0.5 {
            block(Vec2::ZERO, size, -3.0, 13.0 + 3.0 * choice.y);
            for nth in 0..40 {
                let out = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][nth % 4];
                let storey = 4.0 + (nth / 20) as f32 * 3.0;
                let at = (out + out.perp() * ((nth / 4 % 5) as f32 - 2.0) * 0.35) * size / 2.0;
                block(
                    at,
                    Vec2::splat(1.2),
                    storey,
                    storey + if nth % 3 == 0 { 1.0 } else { 0.2 },
                );
            }
        } else {
            for tree in [(); 6].map(|()| spot(9.0)) {
                block(tree, Vec2::splat(0.5), -2.0, 4.0);
                (0..6).for_each(|nth| {
                    block(
                        tree + spot(1.5),
                        Vec2::ONE,
                        3.5 + nth as f32 * 0.5,
                        4.5 + nth as f32 * 0.5,
                    )
                });
            }
        }
        [Vec2::X, Vec2::Y]
            .into_iter()
            .for_each(|out| block(out * 11.0 + spot(1.0), Vec2::new(1.8, 0.9), -2.0, 1.4));
    }
    things.surface.unwalkable = true;
    vec![land, things]
}

/// The corners of each triangle of `meshes`, and whether it may be walked on.
pub fn triangles(meshes: &[Mesh]) -> Vec<([Vec3; 3], bool)> {
    let triangles = meshes.iter().flat_map(|mesh| {
        mesh.triangles.iter().map(|corners| {
            (
                corners.map(|corner| mesh.vertices[corner as usize].into()),
                !mesh.surface.unwalkable,
            )
        })
    });
    triangles.collect()
}

/// Meshes, and what a world has in memory of them when every tile is resident.
pub struct Scene {
    /// The corners of each triangle, and whether it may be walked on.
    pub triangles: Vec<([Vec3; 3], bool)>,
    /// Its navmesh, for a person.
    pub mesh: Navmesh,
    /// Its sight.
    pub trees: Vec<Tree>,
}

impl Scene {
    /// Bakes `meshes` with the default settings.
    pub fn bake(meshes: &[Mesh]) -> Self {
        let size = AgentSize::default();
        let jobs = &mut Jobs::new(2, 0).expect("a thread can be started");
        let plan = Plan {
            sizes: vec![size],
            cell: size.radius / 2.0,
            bounds: None,
            volumes: Vec::new(),
            doors: Vec::new(),
        };
        let patches = populace_bake::bake(meshes, &plan, jobs, &mut |_| {})
            .expect("the meshes are sound")
            .patches;
        let sheet = |cell| Sheet {
            cell,
            ..bytemuck::Zeroable::zeroed()
        };
        let atlas = Atlas::new(
            patches.iter().map(|patch| sheet(patch.cell)).collect(),
            vec![size.radius],
        );
        let mut mesh = Navmesh::new(
            Arc::new(atlas.expect("the meshes are within the world")),
            Arc::default(),
        );
        // A world reads each tile into memory of just its size.
        let trees = patches.iter().map(|patch| patch.tree.clone()).collect();
        let cells: Vec<_> = patches
            .into_iter()
            .map(|patch| (patch.cell, patch.outlines))
            .collect();
        weave(&cells, size.height / 2.0)
            .into_iter()
            .enumerate()
            .for_each(|(number, tile)| _ = mesh.set_tile(number, Some(tile)));
        mesh.find_islands();
        Self {
            triangles: triangles(meshes),
            mesh,
            trees,
        }
    }
}
