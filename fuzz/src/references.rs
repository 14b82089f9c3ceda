//! Routes, plans and sight against their plain references.

use glam::{DVec3, Vec3};
use populace::*;
use populace_core::{Random, hash_bytes};
use populace_planner::goap::Search;

use crate::case::Case;
use crate::model;

pub fn routes(data: &[u8]) {
    let &[nodes, density, dearest, ..] = data else {
        return;
    };
    let nodes = 1 + usize::from(nodes);
    let dearest = [1, 3, 1000, 1 << 29, 1 << 32][usize::from(dearest % 5)];
    model::check_through_changes(
        nodes,
        nodes * usize::from(density) / 48,
        dearest,
        hash_bytes(data, 0),
    );
}

pub fn plans(data: &[u8]) {
    let &[filler, slice, ..] = data else { return };
    let case = Case::new(&mut Random::new(hash_bytes(data, 0), 0));
    case.check(
        &mut Search::new(100_000),
        1 + usize::from(filler % 64),
        1 + usize::from(slice),
    );
}

/// How far inside a triangle and between its own ends a segment crosses, in metres. It is negative for a miss.
fn depth([from, to]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> f64 {
    let normal = (b - a).cross(c - a).normalize();
    let near = normal.dot(from - a);
    let far = normal.dot(to - a);
    if near * far >= 0.0 {
        return -near.abs().min(far.abs());
    }
    let hit = from.lerp(to, near / (near - far));
    let inside = |(p, q): (DVec3, DVec3)| normal.cross((q - p).normalize()).dot(hit - p);
    // At a glancing angle, a small error across the triangle is a large one along it.
    let slant = normal.dot((to - from).normalize()).abs();
    [(a, b), (b, c), (c, a)]
        .map(inside)
        .into_iter()
        .fold(near.abs().min(far.abs()), |least, it| least.min(it * slant))
}

/// The first 96 bytes are 16 segments, and the rest are triangles, some of which cross from one tile to the next.
pub fn sight(data: &[u8]) {
    /// A segment that passes nearer to an edge than this may count either way.
    const GRAZE: f64 = 0.02;
    let point = |&[x, y, z]: &[u8; 3]| {
        [
            24.0 + f32::from(x) / 16.0,
            f32::from(y) / 32.0,
            f32::from(z) / 16.0 - 8.0,
        ]
    };
    let points = Vec::from_iter(data.as_chunks().0.iter().take(200).map(point));
    let Some((ends, corners)) = points.split_at_checked(32) else {
        return;
    };
    let exact = |point: [f32; 3]| Vec3::from(point).as_dvec3();
    let has_area = |it: &&[[f32; 3]; 3]| {
        (exact(it[1]) - exact(it[0]))
            .cross(exact(it[2]) - exact(it[0]))
            .length()
            > 0.1
    };
    let triangles = Vec::from_iter(corners.as_chunks().0.iter().filter(has_area).copied());
    let numbers = (0..triangles.len() as u32).map(|nth| [0, 1, 2].map(|corner| 3 * nth + corner));
    let mut mesh = Mesh::new("soup", triangles.concat(), numbers.collect());
    mesh.add_quad([
        [24.0, -1.0, 0.0],
        [24.0, -1.0, 6.0],
        [30.0, -1.0, 6.0],
        [30.0, -1.0, 0.0],
    ]);
    let mut geometry = Geometry::default();
    let mut bake = Bake::default();
    let mut host = Host::default();
    geometry.meshes = vec![mesh];
    bake.voxel = Some(0.5);
    let Ok(parts) = bake.run(&host, &geometry, |_| {}) else {
        return;
    };
    let level = parts.build(&host, |_| {}).unwrap();
    let segments = ends.as_chunks().0;
    for simd in Simd::available() {
        host.simd = simd;
        let answers = World::for_tools(&host, &level)
            .unwrap()
            .test_lines(LineKind::Sight, segments)
            .unwrap();
        for (segment, is_clear) in segments.iter().zip(answers) {
            let deepest = triangles
                .iter()
                .map(|it| depth(segment.map(exact), it.map(exact)))
                .fold(-1.0, f64::max);
            assert!(
                deepest.abs() < GRAZE || is_clear == (deepest < 0.0),
                "{segment:?}: {deepest}"
            );
        }
    }
}
