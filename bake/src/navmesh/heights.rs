//! How high a polygon's floor is: a plane, and a grid of what that misses where the floor is uneven.

use glam::{IVec2, Vec2, Vec3};
use populace_core::{flat, nearest_in_ring, sides, tile_corner};
use populace_nav::mesh::{Outline, Relief};
use rerecast::CompactHeightfield;

use super::Voxels;
use super::polygons::Polygon;

/// A floor that is nowhere more than this many metres from its plane is flat.
const EVEN: f32 = 0.11;

pub(super) fn fit(open: &CompactHeightfield, voxels: &Voxels, cell: IVec2, polygon: &Polygon) -> ([f32; 3], Relief) {
    let (corner, metres) = (tile_corner(cell), |layer: u16| voxels.floor + f32::from(layer) * voxels.layer);
    let ring: Vec<Vec3> = polygon
        .corners
        .iter()
        .map(|at| voxels.place(at.at))
        .zip(&polygon.corners)
        .map(|(place, at)| Vec3::new(place.x, metres(at.layer), place.y))
        .collect();
    // The corners of a sliver can give a plane of any steepness.
    let plane = Outline::flat(&ring, cell)
        .map(|outline| outline.plane)
        .filter(|plane| plane[1].abs().max(plane[2].abs()) < 2.0);
    let plane = plane.unwrap_or([ring.iter().map(|point| point.y).sum::<f32>() / ring.len() as f32, 0.0, 0.0]);
    let level = |place: Vec2| plane[0] + Vec2::new(plane[1], plane[2]).dot(place - corner);

    // Simplifying has moved the edges, so the nearest voxel of the region may be a few away.
    let floor = |place: Vec2| {
        let at =
            ((place - voxels.area[0]) / voxels.cell).as_ivec2().clamp(IVec2::ZERO, voxels.count - 1) + voxels.border;
        (0..=voxels.border).find_map(|reach| {
            let square =
                (-reach..=reach).flat_map(|row| (-reach..=reach).map(move |column| at + IVec2::new(column, row)));
            let spans = square.flat_map(|at| &open.spans[open.cell_at(at.x as u16, at.y as u16).index_range()]);
            spans
                .filter(|span| span.region == polygon.region)
                .map(|span| metres(span.y))
                .min_by_key(|height| (height - level(place)).abs().to_bits())
        })
    };
    let places = || ring.iter().map(|&point| flat(point) - corner);
    let low = places().fold(Vec2::MAX, Vec2::min).floor().max(Vec2::ZERO).as_ivec2();
    let size = (places().fold(Vec2::MIN, Vec2::max).ceil().as_ivec2() - low + 1).max(IVec2::splat(2));
    let (mut heights, mut worst) = (Vec::new(), 0.0_f32);
    for place in
        (0..size.y).flat_map(|row| (0..size.x).map(move |column| corner + (low + IVec2::new(column, row)).as_vec2()))
    {
        let near = nearest_in_ring(sides(&ring).map(|(&a, &b)| (flat(a), flat(b))), place);
        // What lies far outside is never read.
        let off = if near.distance(place) < 1.5 { floor(near).map_or(0.0, |height| height - level(near)) } else { 0.0 };
        worst = worst.max(off.abs());
        heights.push((off * 100.0) as i16);
    }
    let bytes = |pair: IVec2| pair.to_array().map(|number| number as u8);
    (plane, if worst <= EVEN { Relief::default() } else { Relief { low: bytes(low), size: bytes(size), heights } })
}
