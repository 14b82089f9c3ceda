//! The open world's waterways: a wide lattice over the sea and the lakes.

use glam::Vec2;

use super::country::has_room;
use super::land::{Land, SIZE};
use super::{Going, Terrain};

/// Metres between crossings.
const LATTICE: f32 = 72.0;
/// Metres from the middle of a waterway to its edge.
const HALF_WIDTH: f32 = 5.0;
const SIDE: usize = (SIZE / LATTICE) as usize;

pub(super) fn build(terrain: &mut Terrain, land: &Land) {
    let mut cells = vec![None; SIDE * SIDE];
    for (row, column) in (1..SIDE).flat_map(|row| (1..SIDE).map(move |column| (row, column))) {
        let place = Vec2::new(column as f32, row as f32) * LATTICE;
        let here = row * SIDE + column;
        if !land.is_water(place) {
            continue;
        }
        let node = terrain.add_node(place);
        cells[here] = Some(node);
        for other in [cells[here - 1], cells[here - SIDE]].into_iter().flatten() {
            let there = terrain.nodes[other as usize];
            // A town may reach out over the shore.
            if land.is_water(place.midpoint(there)) && has_room(terrain, place, there, HALF_WIDTH) {
                terrain.links.push(([node, other], Going::Water));
            }
        }
    }
}
