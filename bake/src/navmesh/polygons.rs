//! From the contours of regions to convex polygons, in whole parts of a voxel, so that every test is exact.

use std::collections::BTreeMap;

use glam::IVec2;
use populace_core::sides;
use rerecast::RegionId;

/// The most corners that merging gives a polygon.
const MOST_CORNERS: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// In parts of a voxel, from the corner of the tile's area.
    pub(super) at: IVec2,
    pub(super) layer: u16,
}

/// The outline of a region, with the region to the positive side of each edge. One round a hole has a negative area.
pub(super) struct Ring {
    pub(super) corners: Vec<Corner>,
    pub(super) region: RegionId,
    pub(super) area: u8,
}

pub(super) struct Polygon {
    /// With the inside to the positive side of each edge.
    pub(super) corners: Vec<Corner>,
    pub(super) region: RegionId,
    pub(super) area: u8,
}

pub(super) fn turn(a: IVec2, b: IVec2, c: IVec2) -> i32 {
    (b - a).perp_dot(c - a)
}

pub(super) fn of(rings: &[Ring]) -> Vec<Polygon> {
    let area = |ring: &Ring| {
        sides(&ring.corners)
            .map(|(a, b)| i64::from(a.at.perp_dot(b.at)))
            .sum::<i64>()
    };
    let mut polygons = Vec::new();
    for contour in rings.iter().filter(|ring| area(ring) > 0) {
        let mut corners = contour.corners.clone();
        let mut holes = Vec::new();
        for hole in rings
            .iter()
            .filter(|other| other.region == contour.region && area(other) < 0)
        {
            holes.push(corners.len() as u32);
            corners.extend(&hole.corners);
        }
        let mut places = Vec::<u32>::new();
        earcut::Earcut::new().earcut(
            corners.iter().map(|corner| corner.at.as_dvec2().to_array()),
            &holes,
            &mut places,
        );
        let wound = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|place| place as usize);
            let way = turn(corners[a].at, corners[b].at, corners[c].at);
            (way != 0).then(|| {
                if way > 0 {
                    vec![a, b, c]
                } else {
                    vec![a, c, b]
                }
            })
        };
        let mut faces: Vec<_> = places.as_chunks().0.iter().filter_map(wound).collect();
        flip(&mut faces, &corners);
        merge(&mut faces, &corners);
        let polygon = |face: Vec<usize>| Polygon {
            corners: face.into_iter().map(|place| corners[place]).collect(),
            region: contour.region,
            area: contour.area,
        };
        polygons.extend(
            faces
                .into_iter()
                .filter(|face| !face.is_empty())
                .map(polygon),
        );
    }
    polygons
}

/// The face that has each directed edge.
fn owners(faces: &[Vec<usize>]) -> BTreeMap<[usize; 2], usize> {
    faces
        .iter()
        .enumerate()
        .flat_map(|(number, face)| sides(face).map(move |(&a, &b)| ([a, b], number)))
        .collect()
}

/// `face`, turned so that it starts with `first`.
fn starting(face: &[usize], first: usize) -> Vec<usize> {
    face.iter()
        .cycle()
        .skip_while(|&&corner| corner != first)
        .take(face.len())
        .copied()
        .collect()
}

/// Flips diagonals until the triangles are Delaunay's, which have the fewest slivers.
fn flip(faces: &mut [Vec<usize>], corners: &[Corner]) {
    let mut owners = owners(faces);
    let mut open: Vec<_> = owners.keys().copied().collect();
    while let Some([a, b]) = open.pop() {
        let Some(&one) = owners.get(&[a, b]) else {
            continue;
        };
        let Some(&other) = owners.get(&[b, a]) else {
            continue;
        };
        let c = starting(&faces[one], a)[2];
        let d = starting(&faces[other], b)[2];
        let [p, q, r] = [a, b, c].map(|place| corners[place].at - corners[d].at);
        let term = |lifted: IVec2, x: IVec2, y: IVec2| {
            i64::from(lifted.length_squared()) * i64::from(x.perp_dot(y))
        };
        let is_convex = turn(p, IVec2::ZERO, r) > 0 && turn(IVec2::ZERO, q, r) > 0;
        if is_convex
            && term(p, q, r) + term(q, r, p) + term(r, p, q) > 0
            && !owners.contains_key(&[c, d])
        {
            faces[one] = vec![a, d, c];
            faces[other] = vec![d, b, c];
            [[a, b], [b, a]]
                .iter()
                .for_each(|edge| _ = owners.remove(edge));
            owners.extend([
                ([a, d], one),
                ([d, c], one),
                ([c, a], one),
                ([d, b], other),
                ([b, c], other),
                ([c, d], other),
            ]);
            open.extend([[a, d], [c, a], [d, b], [b, c]]);
        }
    }
}

/// Takes out each diagonal that leaves a convex face, the longest first. A face that is gone is left empty.
fn merge(faces: &mut [Vec<usize>], corners: &[Corner]) {
    let mut owners = owners(faces);
    let mut diagonals: Vec<_> = owners.keys().copied().filter(|&[a, b]| a < b).collect();
    diagonals.sort_by_key(|&[a, b]| -corners[a].at.distance_squared(corners[b].at));
    for [a, b] in diagonals {
        let Some(&one) = owners.get(&[a, b]) else {
            continue;
        };
        let Some(&other) = owners.get(&[b, a]) else {
            continue;
        };
        if one == other || !faces[one].contains(&b) || !faces[other].contains(&a) {
            continue;
        }
        let both = [
            &starting(&faces[one], b)[..faces[one].len() - 1],
            &starting(&faces[other], a)[..faces[other].len() - 1],
        ]
        .concat();
        let is_convex = |place: usize| {
            let [a, b, c] = [0, 1, 2].map(|step| corners[both[(place + step) % both.len()]].at);
            turn(a, b, c) > 0 || (turn(a, b, c) == 0 && (b - a).dot(c - b) > 0)
        };
        if both.len() <= MOST_CORNERS && (0..both.len()).all(is_convex) {
            owners.extend(sides(&both).map(|(&a, &b)| ([a, b], one)));
            faces[one] = both;
            faces[other] = Vec::new();
        }
    }
}
