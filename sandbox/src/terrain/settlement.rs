//! The streets of a town and the yard of a fort: a dense mesh between buildings, turned to a random angle.

use fastrand::Rng;
use glam::{IVec2, Vec2};

use super::{Going, Terrain};
use crate::any_direction;
use crate::sites::{Site, SiteKind};

/// Metres between nodes.
pub(super) const SPACING: f32 = 4.0;

/// A square of cells round a site's centre, which is cell zero.
struct Plan {
    reach: i32,
    /// For each column and for each row: the block that it runs through, or `None` for a street.
    bands: [Vec<Option<u32>>; 2],
    kind: SiteKind,
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Outside,
    Open,
    Built,
}

impl Plan {
    fn new(site: &Site, random: &mut Rng) -> Self {
        let reach = (site.radius / SPACING) as i32;
        let bands = [(); 2].map(|()| {
            let mut band = Vec::new();
            while band.len() <= 2 * reach as usize {
                band.extend(vec![Some(band.len() as u32); random.u32(3..=6) as usize]);
                band.extend(vec![None; random.u32(2..=3) as usize]);
            }
            band
        });
        Self { reach, bands, kind: site.kind, seed: random.u64(..) }
    }

    fn cell(&self, at: IVec2) -> Cell {
        let (distance, reach) = (at.as_vec2().length(), self.reach as f32);
        // A fort has a round wall with four gates, and a bare yard. A town has a square at its heart.
        let (edge, clearing, share_built) = match self.kind {
            SiteKind::Fort if distance > reach - 1.5 && distance <= reach && at.abs().min_element() > 1 => {
                return Cell::Built;
            }
            SiteKind::Fort => (3.5, 5.0, 0.3),
            _ => (2.0, 6.0, 0.88),
        };
        if distance > reach {
            return Cell::Outside;
        }
        let block = self.bands[0][(at.x + self.reach) as usize].zip(self.bands[1][(at.y + self.reach) as usize]);
        let is_built = |(x, y): (u32, u32)| Rng::with_seed(self.seed ^ u64::from(x << 16 | y)).f32() < share_built;
        if (clearing..reach - edge).contains(&distance) && block.is_some_and(is_built) {
            Cell::Built
        } else {
            Cell::Open
        }
    }
}

/// Builds a site. Returns the nodes on its rim, from which roads and paths can leave.
pub(super) fn build(terrain: &mut Terrain, site: &Site, random: &mut Rng) -> Vec<u32> {
    let (plan, turn) = (Plan::new(site, random), any_direction(random));
    let (side, mut rim) = (2 * plan.reach + 3, Vec::new());
    let mut nodes = vec![None; (side * side) as usize];
    let index = |at: IVec2| ((at.y + plan.reach + 1) * side + at.x + plan.reach + 1) as usize;
    let cells = (-plan.reach..=plan.reach).flat_map(|y| (-plan.reach..=plan.reach).map(move |x| IVec2::new(x, y)));
    for at in cells.filter(|&at| plan.cell(at) == Cell::Open) {
        let place = at.as_vec2() * SPACING + Vec2::new(random.f32(), random.f32()) * 0.8 - 0.4;
        let node = terrain.add_node(site.centre + turn.rotate(place));
        nodes[index(at)] = Some(node);
        let [west, north, corner] = [IVec2::X, IVec2::Y, IVec2::ONE].map(|back| nodes[index(at - back)]);
        terrain.links.extend([west, north].into_iter().flatten().map(|other| ([other, node], Going::Street)));
        if let (Some(west), Some(north), Some(corner), true) = (west, north, corner, random.f32() < 0.15) {
            terrain.links.push((if random.bool() { [corner, node] } else { [west, north] }, Going::Street));
        }
        if [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].iter().any(|&step| plan.cell(at + step) == Cell::Outside) {
            rim.push(node);
        }
    }

    let (low, high) = (site.centre - site.radius - SPACING, site.centre + site.radius + SPACING);
    for row in low.y as usize..=high.y as usize {
        for column in low.x as usize..=high.x as usize {
            let offset = Vec2::new(column as f32, row as f32) + 0.5 - site.centre;
            let at = Vec2::new(turn.x, -turn.y).rotate(offset) / SPACING;
            // Adding the reach first makes the cast round to the nearest cell.
            if plan.cell((at + side as f32 + 0.5).as_ivec2() - side) == Cell::Built {
                terrain.walls.block([column, row]);
            }
        }
    }
    rim
}
