//! Drawing the network, its gates and the navmesh.

use glam::Vec3;
use populace_core::draw::{DrawCategory, Pen, colours};
use populace_core::{Cuboid, flat, flat_direction, tiles_over};

use crate::mesh::Navmesh;
use crate::{Changes, GateState, Network};

/// A link is drawn if either end lies within this many metres of the pen's circle.
const MARGIN: f32 = 50.0;

/// Draws the links, each pair once.
pub(crate) fn links(network: &Network, pen: &mut Pen<'_>) {
    if !pen.turn_to(DrawCategory::Network) {
        return;
    }
    let centre = pen.centre;
    let reach = pen.radius + MARGIN;
    let links = network.links();
    let place = |node: u32| network.positions()[node as usize];
    let is_near = |node: u32| flat(place(node) - centre).length() <= reach;
    for from in network.around(centre, reach).filter(|&node| is_near(node)) {
        for to in links
            .leaving(from)
            .map(|link| links.target(link))
            .filter(|&to| to > from || !is_near(to))
        {
            pen.line(colours::GREY, place(from), place(to));
        }
    }
}

/// Draws the gates, each in the colour of its state.
pub(crate) fn gates(network: &Network, changes: &Changes, pen: &mut Pen<'_>) {
    if !pen.turn_to(DrawCategory::Gates) {
        return;
    }
    let place = |node: u32| network.positions()[node as usize];
    for (gate, number) in network.ways().gates.iter().zip(0..) {
        let colour = match changes.gate(number) {
            GateState::Open => colours::GREEN,
            GateState::Shut => colours::ORANGE,
            GateState::Locked => colours::RED,
        };
        let [from, to] = gate.ends.map(place);
        let between = Cuboid {
            base: from.midpoint(to),
            facing: flat_direction(to - from).unwrap_or(Vec3::X),
            size: Vec3::new(flat(to - from).length(), 2.0, 1.0),
        };
        let cuboid = gate.doorway.unwrap_or(between);
        pen.cuboid(colour, cuboid);
        pen.label(colour, cuboid.base, format_args!("{}", gate.key));
    }
}

impl Navmesh {
    /// Draws the edges of the polygons for the smallest size, with walls in white.
    pub fn draw(&self, pen: &mut Pen<'_>) {
        if !pen.turn_to(DrawCategory::Navmesh) || self.tiles().is_empty() {
            return;
        }
        let centre = flat(pen.centre);
        let size = self.atlas().size_for(0.0);
        for tile in tiles_over(centre - pen.radius, centre + pen.radius)
            .filter_map(|cell| self.atlas().find(cell))
        {
            let tile = &self.tiles()[tile];
            for polygon in tile
                .polygons()
                .iter()
                .filter(|polygon| polygon.size == size && !polygon.is_cut())
            {
                let ends = tile
                    .corners(polygon)
                    .skip(1)
                    .chain(tile.corners(polygon).take(1));
                for ((from, is_wall), (to, _)) in tile.corners(polygon).zip(ends) {
                    pen.line(
                        if is_wall {
                            colours::WHITE
                        } else {
                            colours::GREY
                        },
                        from,
                        to,
                    );
                }
            }
        }
    }
}
