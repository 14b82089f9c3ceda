//! Paths between random points of a navmesh: snapping both ends, searching, and straightening.

use glam::Vec3;
use populace_core::Random;
use populace_nav::mesh::{Finder, Navmesh, Passage, PolygonId};

/// How many metres from the navmesh a point may be.
pub const REACH: f32 = 2.0;

/// The most polygons that a search may look at. Detour clears its table of nodes for each search, so that must be no larger
/// than the level needs.
pub fn limit(mesh: &Navmesh) -> usize {
    mesh.tiles()
        .iter()
        .map(|tile| tile.polygons().len())
        .sum::<usize>()
        .next_power_of_two()
        .min(65_535)
}

/// Pairs of points that have a path, each a little above the middle of a polygon.
pub fn pairs(mesh: &Navmesh, count: usize) -> Vec<[Vec3; 2]> {
    let ids = mesh.tiles().iter().enumerate().flat_map(|(number, tile)| {
        tile.polygons()
            .iter()
            .enumerate()
            .map(move |(index, polygon)| (PolygonId::new(number, index), polygon.island))
    });
    let ids: Vec<_> = ids.collect();
    let mut random = Random::new(7, 0);
    let pairs = std::iter::repeat_with(|| [(); 2].map(|()| ids[random.below(ids.len())]));
    let joined = pairs.filter(|[a, b]| a.1 == b.1 && a.0 != b.0);
    joined
        .map(|pair| pair.map(|(id, _)| mesh.middle(id).point + Vec3::Y * 0.1))
        .take(count)
        .collect()
}

/// What a corridor does. It leaves the corners of the path in `points`, or none.
pub fn ours(mesh: &Navmesh, finder: &mut Finder<'_>, ends: [Vec3; 2], points: &mut Vec<Vec3>) {
    let passage = Passage::free(0);
    points.clear();
    if let [Some(from), Some(to)] = ends.map(|end| mesh.nearest(&passage, end, REACH))
        && let Ok(path) = finder.path(&passage, from, to)
    {
        points.push(from.point);
        points.extend(path.corners(from.point, to.point));
    }
}
