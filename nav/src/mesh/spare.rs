//! Room for the pieces of tiles that obstacles cut, so that a cut need not allocate.

use super::tile::Edge;
use super::{Polygon, Tile};

/// The tiles that can be cut at once, and the polygons and edges that each has room for. Past those, a cut allocates.
const TILES: usize = 16;
const POLYGONS: usize = 1024;
const EDGES: usize = 6 * POLYGONS;

/// Roomy lists for one tile; or while a tile has those, that tile's own.
#[derive(Clone, Default)]
struct Lists {
    polygons: Vec<Polygon>,
    masks: Vec<u32>,
    edges: Vec<Edge>,
    lent_to: Option<usize>,
}

/// Lists that are lent to tiles while those are cut.
#[derive(Clone)]
pub(super) struct Spares(Vec<Lists>);

/// Copies `own` into `spare`, and swaps the two.
fn trade<T: Copy>(own: &mut Vec<T>, spare: &mut Vec<T>) {
    spare.clear();
    spare.extend_from_slice(own);
    std::mem::swap(own, spare);
}

impl Lists {
    fn trade_with(&mut self, tile: &mut Tile) {
        trade(&mut tile.polygons, &mut self.polygons);
        trade(&mut tile.masks, &mut self.masks);
        trade(&mut tile.edges, &mut self.edges);
    }
}

impl Spares {
    /// Enough for a level of this many `tiles`.
    pub(super) fn new(tiles: usize) -> Self {
        let lists = |_| Lists {
            polygons: Vec::with_capacity(POLYGONS),
            masks: Vec::with_capacity(POLYGONS),
            edges: Vec::with_capacity(EDGES),
            lent_to: None,
        };
        Self((0..tiles.min(TILES)).map(lists).collect())
    }

    /// Lends lists to the `tile` with this `number`, unless it has some or none are left.
    pub(super) fn lend(&mut self, number: usize, tile: &mut Tile) {
        if self.0.iter().all(|lists| lists.lent_to != Some(number))
            && let Some(lists) = self.0.iter_mut().find(|lists| lists.lent_to.is_none())
        {
            lists.trade_with(tile);
            lists.lent_to = Some(number);
        }
    }

    /// Takes back the lists of that tile, if nothing cuts it.
    pub(super) fn take_back(&mut self, number: usize, tile: &mut Tile) {
        if tile.polygons.len() == tile.whole
            && let Some(lists) = self
                .0
                .iter_mut()
                .find(|lists| lists.lent_to == Some(number))
        {
            lists.trade_with(tile);
            lists.lent_to = None;
        }
    }
}
