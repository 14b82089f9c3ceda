//! How high a polygon's floor is: a plane, and a grid of what that misses where the floor is uneven.

use std::cell::LazyCell;
use std::collections::VecDeque;

use glam::{IVec2, Vec2, Vec3};
use populace_core::{flat, nearest_in_ring, sides, tile_corner};
use populace_nav::mesh::{Outline, Relief};
use rerecast::{CompactHeightfield, RegionId};

use super::polygons::Polygon;
use super::{PARTS, Voxels};

/// A floor that is nowhere more than this many metres from its plane is flat.
const EVEN: f32 = 0.11;

pub(super) fn fit(
    open: &CompactHeightfield,
    voxels: &Voxels,
    cell: IVec2,
    polygon: &Polygon,
) -> ([f32; 3], Relief) {
    let corner = tile_corner(cell);
    let metres = |layer: u16| voxels.floor + f32::from(layer) * voxels.layer;
    let ring: Vec<Vec3> = polygon
        .corners
        .iter()
        .map(|at| voxels.place(at.at))
        .zip(&polygon.corners)
        .map(|(place, at)| Vec3::new(place.x, metres(at.layer), place.y))
        .collect();
    let plane = plane_through(&ring, cell);
    let level = |place: Vec2| plane[0] + Vec2::new(plane[1], plane[2]).dot(place - corner);

    // Simplifying has moved the edges. A wall is a few voxels from the region, but the border with another can be far.
    let corners = || {
        polygon
            .corners
            .iter()
            .map(|corner| corner.at / PARTS + voxels.border)
    };
    let low = corners().fold(IVec2::MAX, IVec2::min) - 2;
    let high = corners().fold(IVec2::MIN, IVec2::max) + 2;
    let spread = LazyCell::new(|| spread(open, polygon.region, low, high));
    let floor = |place: Vec2| {
        let at = ((place - voxels.area[0]) / voxels.cell)
            .as_ivec2()
            .clamp(IVec2::ZERO, voxels.count - 1)
            + voxels.border;
        let square = |reach: i32| {
            (-reach..=reach).flat_map(move |row| {
                (-reach..=reach).map(move |column| at + IVec2::new(column, row))
            })
        };
        let own = |reach: i32| {
            let spans = square(reach)
                .flat_map(|at| &open.spans[open.cell_at(at.x as u16, at.y as u16).index_range()]);
            spans
                .filter(|span| span.region == polygon.region)
                .map(|span| span.y)
                .min_by_key(|&layer| (metres(layer) - level(place)).abs().to_bits())
        };
        let other = |reach: i32| {
            square(reach)
                .find_map(|at| spread[at.y as usize * usize::from(open.width) + at.x as usize])
        };
        (0..=2)
            .find_map(own)
            .or_else(|| (0..=voxels.border).find_map(other))
            .map(metres)
    };
    let off = |at: Vec2| floor(at).map_or(0.0, |height| height - level(at));
    (plane, relief(&ring, corner, off))
}

/// The plane that fits `ring`, in the tile `cell`; or a level one.
fn plane_through(ring: &[Vec3], cell: IVec2) -> [f32; 3] {
    // The corners of a sliver can give a plane of any steepness.
    let plane = Outline::flat(ring, cell)
        .map(|outline| outline.plane)
        .filter(|plane| plane[1].abs().max(plane[2].abs()) < 2.0);
    plane.unwrap_or([
        ring.iter().map(|point| point.y).sum::<f32>() / ring.len() as f32,
        0.0,
        0.0,
    ])
}

/// A grid over `ring` of how far the floor is `off` its plane, or none if it is even. `corner` is that of the tile.
fn relief(ring: &[Vec3], corner: Vec2, off: impl Fn(Vec2) -> f32) -> Relief {
    let places = || ring.iter().map(|&point| flat(point) - corner);
    let low = places()
        .fold(Vec2::MAX, Vec2::min)
        .floor()
        .max(Vec2::ZERO)
        .as_ivec2();
    let size =
        (places().fold(Vec2::MIN, Vec2::max).ceil().as_ivec2() - low + 1).max(IVec2::splat(2));
    let inside =
        |place: Vec2| nearest_in_ring(sides(ring).map(|(&a, &b)| (flat(a), flat(b))), place);
    let mut heights = Vec::new();
    let mut worst = 0.0_f32;
    for place in (0..size.y).flat_map(|row| {
        (0..size.x).map(move |column| corner + (low + IVec2::new(column, row)).as_vec2())
    }) {
        let near = inside(place);
        // What lies far outside is never read. What lies just outside carries on the slope from within.
        let outside = near.distance(place);
        let inner = inside(2.0 * near - place);
        let edge = if outside < 1.5 { off(near) } else { 0.0 };
        let slope = if outside < 1.5 && inner.distance(near) > 0.3 {
            (edge - off(inner)) / inner.distance(near)
        } else {
            0.0
        };
        worst = worst.max(edge.abs());
        heights.push(((edge + slope.clamp(-1.5, 1.5) * outside) * 100.0) as i16);
    }
    let bytes = |pair: IVec2| pair.to_array().map(|number| number as u8);
    if worst <= EVEN {
        Relief::default()
    } else {
        Relief {
            low: bytes(low),
            size: bytes(size),
            heights,
        }
    }
}

/// For each column from `low` to `high`, the layer of the floor that is the fewest steps from `region`.
fn spread(
    open: &CompactHeightfield,
    region: RegionId,
    low: IVec2,
    high: IVec2,
) -> Vec<Option<u16>> {
    let size = IVec2::new(open.width.into(), open.height.into());
    let low = low.max(IVec2::ZERO);
    let high = high.min(size - 1);
    let mut layers = vec![None; size.element_product() as usize];
    let columns = (low.y..=high.y)
        .flat_map(|row| (low.x..=high.x).map(move |column| IVec2::new(column, row)));
    let spans = columns.flat_map(|at| {
        open.cell_at(at.x as u16, at.y as u16)
            .index_range()
            .map(move |span| (at, span))
    });
    let mut front: VecDeque<_> = spans
        .filter(|&(_, span)| open.spans[span].region == region)
        .collect();
    while let Some((at, span)) = front.pop_front() {
        if let layer @ None = &mut layers[(at.y * size.x + at.x) as usize] {
            *layer = Some(open.spans[span].y);
            let steps = (0..4).filter_map(|way| {
                Some(open.con_indices(at.x, at.y, way, open.spans[span].con(way)?))
            });
            let steps = steps.map(|(column, row, span)| (IVec2::new(column, row), span));
            front.extend(
                steps.filter(|&(at, span)| at.clamp(low, high) == at && open.areas[span].0 != 0),
            );
        }
    }
    layers
}
