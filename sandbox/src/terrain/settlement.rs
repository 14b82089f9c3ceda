//! The streets of a town and the yard of a fort: a dense mesh between buildings, turned to a random angle. Each fort, and
//! the heart of each town, has triangles too.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{IVec2, Vec2};
use populace::{Geometry, Mesh};

use super::{Going, Terrain};
use crate::sites::{Site, SiteKind};
use crate::{any_direction, on_ground};

/// Metres between nodes.
pub(super) const SPACING: f32 = 4.0;

/// The side of a voxel. Buildings are plain, so it can be as large as a person's radius.
pub(super) const VOXEL: f32 = 1.0 / 3.0;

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
        Self {
            reach,
            bands,
            kind: site.kind,
            seed: random.u64(..),
        }
    }

    fn cell(&self, at: IVec2) -> Cell {
        let distance = at.as_vec2().length();
        let reach = self.reach as f32;
        // A fort has a round wall with four gates, and a bare yard. A town has a square at its heart.
        let (edge, clearing, share_built) = match self.kind {
            SiteKind::Fort
                if distance > reach - 1.5 && distance <= reach && at.abs().min_element() > 1 =>
            {
                return Cell::Built;
            }
            SiteKind::Fort => (3.5, 5.0, 0.3),
            _ => (2.0, 6.0, 0.88),
        };
        if distance > reach {
            return Cell::Outside;
        }
        let block = self.bands[0][(at.x + self.reach) as usize]
            .zip(self.bands[1][(at.y + self.reach) as usize]);
        let is_built = |(x, y): (u32, u32)| {
            Rng::with_seed(self.seed ^ u64::from(x << 16 | y)).f32() < share_built
        };
        if (clearing..reach - edge).contains(&distance) && block.is_some_and(is_built) {
            Cell::Built
        } else {
            Cell::Open
        }
    }
}

/// The ground, the buildings and the crates of a site, within `half` metres of its centre along X and Z.
fn geometry(plan: &Plan, site: &Site, turn: Vec2, half: f32) -> Geometry {
    let [mut ground, mut buildings, mut crates] =
        ["ground", "buildings", "crates"].map(|name| Mesh::new(name, Vec::new(), Vec::new()));
    let corners = |low: Vec2, high: Vec2| {
        [
            low,
            Vec2::new(low.x, high.y),
            high,
            Vec2::new(high.x, low.y),
        ]
        .map(|at| on_ground(site.centre + turn.rotate(at * SPACING)))
    };
    let reach = (half * 1.42 / SPACING) as i32 + 2;
    let mut random = Rng::with_seed(plan.seed);
    // Runs of cells that are alike, each with the row from which it has been the same.
    let mut begun = BTreeMap::<(i32, i32, bool), i32>::new();
    for row in -reach..=reach + 1 {
        let cell = |column| (column, plan.cell(IVec2::new(column, row)) == Cell::Built);
        // The row after the last has no cells, so it ends every run.
        let cells: Vec<_> = if row <= reach {
            (-reach..=reach).map(cell).collect()
        } else {
            Vec::new()
        };
        let runs = cells
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| (run[0].0, run[0].0 + run.len() as i32, run[0].1));
        let going_on = runs
            .map(|run| (run, begun.remove(&run).unwrap_or(row)))
            .collect();
        for ((left, right, is_built), first) in std::mem::replace(&mut begun, going_on) {
            let shape = corners(
                IVec2::new(left, first).as_vec2() - 0.5,
                IVec2::new(right, row).as_vec2() - 0.5,
            );
            if is_built {
                buildings.add_block(shape, [0.0, 3.5 + 5.0 * random.f32(), 0.0])
            } else {
                ground.add_quad(shape)
            }
        }
        // A crate stands where four open cells meet, clear of their middles.
        for at in (-reach..reach).map(|column| IVec2::new(column, row)) {
            let is_open = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
                .iter()
                .all(|&step| plan.cell(at + step) == Cell::Open);
            if is_open
                && random.f32()
                    < if site.kind == SiteKind::Fort {
                        0.3
                    } else {
                        0.03
                    }
            {
                let size = if random.bool() {
                    Vec2::new(0.22, 0.1)
                } else {
                    Vec2::new(0.1, 0.22)
                };
                crates.add_block(
                    corners(at.as_vec2() + 0.5 - size, at.as_vec2() + 0.5 + size),
                    [0.0, if random.bool() { 1.1 } else { 0.8 }, 0.0],
                );
            }
        }
    }
    ground.surface.property = "street".into();
    buildings.surface.unwalkable = true;
    crates.surface.unwalkable = true;
    let mut geometry = Geometry::default();
    geometry.meshes = vec![ground, buildings, crates];
    geometry
}

/// Builds a site. Returns the nodes on its rim, from which roads and paths can leave.
pub(super) fn build(terrain: &mut Terrain, site: &Site, random: &mut Rng) -> Vec<u32> {
    let plan = Plan::new(site, random);
    let turn = any_direction(random);
    let side = 2 * plan.reach + 3;
    let mut rim = Vec::new();
    let half = if site.kind == SiteKind::Fort {
        site.radius + 6.0
    } else {
        (site.radius * 0.6 - 58.0).max(64.0)
    };
    let mut nodes = vec![None; (side * side) as usize];
    let index = |at: IVec2| ((at.y + plan.reach + 1) * side + at.x + plan.reach + 1) as usize;
    let cells = (-plan.reach..=plan.reach)
        .flat_map(|y| (-plan.reach..=plan.reach).map(move |x| IVec2::new(x, y)));
    for at in cells.filter(|&at| plan.cell(at) == Cell::Open) {
        let place = at.as_vec2() * SPACING + Vec2::new(random.f32(), random.f32()) * 0.8 - 0.4;
        let node = terrain.add_node(site.centre + turn.rotate(place));
        nodes[index(at)] = Some(node);
        let [west, north, corner] =
            [IVec2::X, IVec2::Y, IVec2::ONE].map(|back| nodes[index(at - back)]);
        terrain.links.extend(
            [west, north]
                .into_iter()
                .flatten()
                .map(|other| ([other, node], Going::Street)),
        );
        // Where there are triangles, a crate may stand on the diagonal.
        let has_diagonal =
            random.f32() < 0.15 && turn.rotate(place).abs().max_element() > half + 2.0 * SPACING;
        if has_diagonal
            && let Some(west) = west
            && let Some(north) = north
            && let Some(corner) = corner
        {
            terrain.links.push((
                if random.bool() {
                    [corner, node]
                } else {
                    [west, north]
                },
                Going::Street,
            ));
        }
        if [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y]
            .iter()
            .any(|&step| plan.cell(at + step) == Cell::Outside)
        {
            rim.push(node);
        }
    }

    let low = site.centre - site.radius - SPACING;
    let high = site.centre + site.radius + SPACING;
    for row in low.y as usize..=high.y as usize {
        for column in low.x as usize..=high.x as usize {
            let is_built = |corner: Vec2| {
                let at = Vec2::new(turn.x, -turn.y)
                    .rotate(Vec2::new(column as f32, row as f32) + corner - site.centre)
                    / SPACING;
                // Adding the reach first makes the cast round to the nearest cell.
                plan.cell((at + side as f32 + 0.5).as_ivec2() - side) == Cell::Built
            };
            // The walls lie wholly within the buildings, so that they are never in the way of the navmesh.
            if [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
                .into_iter()
                .all(is_built)
            {
                terrain.walls.block([column, row]);
            }
        }
    }
    terrain.pieces.push((
        geometry(&plan, site, turn, half),
        [site.centre - half, site.centre + half],
    ));
    rim
}
