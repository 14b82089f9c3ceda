//! Small levels of triangles.

use glam::Vec3;
use populace::*;

/// The corners of a level rectangle from one `[x, z]` to another.
pub fn rectangle([x, z]: [f32; 2], [far_x, far_z]: [f32; 2], y: f32) -> [[f32; 3]; 4] {
    [[x, y, z], [x, y, far_z], [far_x, y, far_z], [far_x, y, z]]
}

pub fn floor(low: [f32; 2], high: [f32; 2], y: f32) -> Mesh {
    let mut mesh = Mesh::new("floor", Vec::new(), Vec::new());
    mesh.add_quad(rectangle(low, high, y));
    mesh
}

/// A block that nobody stands on.
pub fn block(low: [f32; 2], high: [f32; 2], height: f32) -> Mesh {
    let mut mesh = Mesh::new("block", Vec::new(), Vec::new());
    mesh.add_block(rectangle(low, high, 0.0), [0.0, height, 0.0]);
    mesh.surface.unwalkable = true;
    mesh
}

pub fn geometry(meshes: impl IntoIterator<Item = Mesh>) -> Geometry {
    let mut geometry = Geometry::default();
    geometry.meshes.extend(meshes);
    geometry
}

/// A yard of 40 by 20 m. A wall at X = 20 has a gap of 1.4 m at Z = 3, and one of 4 m at Z = 18.
pub fn yard() -> Geometry {
    geometry([
        floor([0.0; 2], [40.0, 20.0], 0.0),
        block([19.8, 0.0], [20.2, 2.3], 3.0),
        block([19.8, 3.7], [20.2, 16.0], 3.0),
    ])
}

/// A door that fills the narrow gap of the yard.
pub fn door() -> Marker {
    let mut door = Marker::new("door", MarkerKind::Door, "", [20.0, 0.0, 3.0]);
    door.size = [0.1, 2.2, 1.4];
    door
}

/// A hall of 20 by 10 m, with a storey at 3 m over its far half, and a ramp up to that along one side.
pub fn house() -> Geometry {
    let mut ramp = floor([10.0, 0.0], [20.0, 10.0], 3.0);
    ramp.add_quad([
        [2.0, 0.0, 0.0],
        [2.0, 0.0, 2.5],
        [10.0, 3.0, 2.5],
        [10.0, 3.0, 0.0],
    ]);
    geometry([floor([0.0; 2], [20.0, 10.0], 0.0), ramp])
}

/// Hills of 70 by 70 m, with boulders and turned walls on them.
pub fn hills(seed: u64) -> Geometry {
    let mut land = floor([0.0; 2], [0.0; 2], 0.0);
    let mut rocks = block([0.0; 2], [0.0; 2], 0.0);
    let mut random = fastrand::Rng::with_seed(seed);
    for [x, z] in (0..35 * 35).map(|nth| [nth % 35, nth / 35].map(|step| step as f32 * 2.0)) {
        land.add_quad(
            rectangle([x, z], [x + 2.0, z + 2.0], 0.0).map(|[x, _, z]| [x, hill(x, z), z]),
        );
    }
    for _ in 0..30 {
        let [x, z, dx, dz] = [70.0, 70.0, 1.0, 1.0].map(|most| most * random.f32());
        let along = Vec3::new(dx - 0.5, 0.0, dz - 0.5) * 14.0;
        let across = Vec3::new(dz - 0.5, 0.0, 0.5 - dx) * 3.0;
        let base = Vec3::new(x, -6.0, z);
        rocks.add_block(
            [base, base + along, base + along + across, base + across].map(Into::into),
            [0.0, 13.0, 0.0],
        );
    }
    geometry([land, rocks])
}

pub fn hill(x: f32, z: f32) -> f32 {
    3.0 * libm::sinf(x / 6.0) * libm::cosf(z / 7.0)
}

pub fn baked(geometry: &Geometry) -> LevelBuilder {
    Bake::default()
        .run(&Host::default(), geometry, |_| {})
        .unwrap()
}

pub fn survey(level: &LevelBuilder) -> World {
    World::for_tools(
        &Host::default(),
        &level.build(&Host::default(), |_| {}).unwrap(),
    )
    .unwrap()
}

pub fn cost(world: &World, from: [f32; 3], to: [f32; 3]) -> Option<f32> {
    world
        .path(&Travel::default(), from, to)
        .unwrap()
        .map(|path| path.cost)
}

pub fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    Vec3::from(a).distance(b.into())
}

#[track_caller]
pub fn assert_near(value: impl Into<Option<f32>>, expected: f32, slack: f32) {
    let value = value.into();
    assert!(
        value.is_some_and(|value| (value - expected).abs() <= slack),
        "{value:?} is not {expected}"
    );
}

/// Whether a straight line keeps to the navmesh, as seen from above.
pub fn is_on_mesh(world: &World, from: [f32; 3], to: [f32; 3]) -> bool {
    let steps = (distance(from, to) * 5.0).ceil().max(1.0);
    let mut height = from[1];
    (0..=steps as u32).all(|step| {
        let point = Vec3::from(from)
            .lerp(to.into(), step as f32 / steps)
            .with_y(height);
        let found = world
            .nearest_point(&Travel::default(), point.into(), 1.0)
            .unwrap()
            .map(Vec3::from);
        height = found.map_or(height, |found| found.y);
        found.is_some_and(|found| (found - point).with_y(0.0).length() < 0.05)
    })
}
