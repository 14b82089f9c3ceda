//! All positions of a world: those that the host placed, those of resident tiles, and those that ride on props.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use populace_core::lanes::{MAX_WIDTH, rows_of};
use populace_core::{CircleIndex, Cuboid, Grid, flat, memory, tiles_over};
use populace_nav::mesh::Atlas;

use crate::{Cover, CoverBlock, CoverHeight, FiringPoints};

/// Metres from a prop to those who take cover behind it.
const STAND_OFF: f32 = 0.45;

/// The covers that the host placed, sorted by grid cell. They are always in memory.
pub struct Placed {
    grid: Grid,
    blocks: Vec<CoverBlock>,
}

impl Placed {
    /// Sorts `covers`.
    pub fn new(covers: &[Cover]) -> Self {
        let grid = Grid::new(covers.len(), 4, |cover| flat(covers[cover].position));
        let sorted: Vec<_> = grid
            .order()
            .iter()
            .map(|&cover| covers[cover as usize])
            .collect();
        Self {
            blocks: CoverBlock::pack(&sorted),
            grid,
        }
    }
}

/// A position is known by its number: the placed ones come first, then those of each tile, and then 16 for each prop.
#[derive(Clone)]
pub struct Covers {
    placed: Arc<Placed>,
    atlas: Arc<Atlas>,
    /// For each tile, its positions if it is resident.
    tiles: Vec<Vec<CoverBlock>>,
    /// The number of the first position of each tile that has any in memory, ascending; and that tile.
    starts: Vec<[u32; 2]>,
    /// For each prop.
    riding: Vec<CoverBlock>,
    /// The circle round each of those blocks that has any cover.
    riding_index: CircleIndex,
    /// The numbers of those that were destroyed, ascending.
    destroyed: Vec<u32>,
}

impl Covers {
    /// The `placed` ones, with no tile resident.
    pub fn new(placed: Arc<Placed>, atlas: Arc<Atlas>) -> Self {
        let tiles = vec![Vec::new(); atlas.sheets().len()];
        let starts = Vec::new();
        Self {
            placed,
            tiles,
            starts,
            atlas,
            riding: Vec::new(),
            riding_index: CircleIndex::new(CircleIndex::MOST_LISTED),
            destroyed: Vec::new(),
        }
    }

    /// Puts the positions of a tile in their place. None takes them out.
    pub fn set_tile(&mut self, tile: usize, blocks: Vec<CoverBlock>) {
        let start = [self.first_of(tile), tile as u32];
        match (self.starts.binary_search(&start), blocks.is_empty()) {
            (Ok(place), true) => _ = self.starts.remove(place),
            (Err(place), false) => self.starts.insert(place, start),
            _ => {}
        }
        self.tiles[tile] = blocks;
    }

    /// The positions of a tile.
    pub fn tile(&self, tile: usize) -> &[CoverBlock] {
        &self.tiles[tile]
    }

    /// Destroys the covers within `radius` of `centre` that are in memory, but for those on props.
    /// Returns how many those are.
    pub fn destroy(&mut self, centre: Vec3, radius: f32) -> usize {
        let is_hit = |(number, cover): &(u32, Cover)| {
            cover.height != CoverHeight::Open && !self.rides(*number as usize)
        };
        let hit: Vec<_> = self
            .within(centre, radius)
            .filter(is_hit)
            .map(|(number, _)| number)
            .collect();
        self.destroyed.extend(&hit);
        self.destroyed.sort_unstable();
        hit.len()
    }

    /// Puts covers round the prop with this index, and one more position on it, or takes them away.
    pub fn set_riding(&mut self, prop: usize, cuboid: Option<Cuboid>, own: Option<Cover>) {
        self.riding
            .resize(self.riding.len().max(prop + 1), CoverBlock::EMPTY);
        self.riding[prop] = CoverBlock::of(cuboid.into_iter().flat_map(round).chain(own));
        let block = &self.riding[prop];
        let mut places = (0..MAX_WIDTH).filter_map(|lane| Some(flat(block.get(lane)?.position)));
        let Some(first) = places.next() else {
            return self.riding_index.remove(prop);
        };
        let (low, high) = places.fold((first, first), |(low, high), place| {
            (low.min(place), high.max(place))
        });
        self.riding_index
            .insert(prop, low.midpoint(high), low.distance(high) / 2.0 + 0.05);
    }

    /// The number of the first position of a tile. Past the last tile, that of the first prop.
    #[inline]
    fn first_of(&self, tile: usize) -> u32 {
        (self.placed.blocks.len() * MAX_WIDTH) as u32
            + tile
                .checked_sub(1)
                .map_or(0, |before| self.atlas.sheets()[before].positions_end)
    }

    /// Whether the position with this number rides on a prop.
    #[inline]
    pub fn rides(&self, number: usize) -> bool {
        number as u32 >= self.first_of(self.tiles.len())
    }

    /// The position with this number, unless it is gone or its tile is not resident.
    #[inline]
    pub fn get(&self, number: usize) -> Option<Cover> {
        let (blocks, row) = if number < self.first_of(0) as usize {
            (&self.placed.blocks, number)
        } else if self.rides(number) {
            (
                &self.riding,
                number - self.first_of(self.tiles.len()) as usize,
            )
        } else {
            let [first, tile] = *self.starts[..self
                .starts
                .partition_point(|start| start[0] as usize <= number)]
                .last()?;
            (&self.tiles[tile as usize], number - first as usize)
        };
        if !self.stands(number) {
            return None;
        }
        blocks.get(row / MAX_WIDTH)?.get(row % MAX_WIDTH)
    }

    #[inline]
    pub(crate) fn stands(&self, number: usize) -> bool {
        self.destroyed.binary_search(&(number as u32)).is_err()
    }

    /// Lists that hold every position within `radius` of `centre`, and some others. Each comes with the number of its
    /// first position, and the rows of it that count.
    #[inline]
    pub(crate) fn near(
        &self,
        centre: Vec2,
        radius: f32,
    ) -> impl Iterator<Item = (&[CoverBlock], u32, Range<usize>)> {
        let placed = self
            .placed
            .grid
            .spans(centre, radius)
            .map(|span| (&self.placed.blocks[..], 0, span));
        let radius = radius.min(2.0 * populace_core::WORLD_RADIUS);
        let first_riding = self.first_of(self.tiles.len());
        let riding = self
            .riding_index
            .near(centre - radius, centre + radius)
            .map(move |prop| {
                (
                    &self.riding[..],
                    first_riding,
                    prop * MAX_WIDTH..(prop + 1) * MAX_WIDTH,
                )
            });
        let radius = if self.tiles.is_empty() { 0.0 } else { radius };
        let tiles = tiles_over(centre - radius, centre + radius)
            .filter_map(|cell| self.atlas.find(cell))
            .map(|tile| {
                let blocks = &self.tiles[tile][..];
                (blocks, self.first_of(tile), 0..blocks.len() * MAX_WIDTH)
            });
        placed.chain(tiles).chain(riding)
    }

    /// Each position within `radius` of `centre`, with its number.
    pub fn within(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = (u32, Cover)> + '_ {
        let all = self
            .near(flat(centre), radius)
            .flat_map(move |(blocks, first, rows)| {
                let own_blocks = rows.start / MAX_WIDTH..rows.end.div_ceil(MAX_WIDTH);
                own_blocks
                    .flat_map(move |nth| {
                        let lanes = blocks[nth].lanes_near(flat(centre), radius);
                        rows_of(lanes, nth * MAX_WIDTH, rows.end)
                    })
                    .filter(move |&row| row >= rows.start)
                    .filter_map(move |row| {
                        let cover = blocks[row / MAX_WIDTH].get(row % MAX_WIDTH)?;
                        Some((first + row as u32, cover))
                    })
            });
        all.filter(move |(number, cover)| {
            cover.position.distance(centre) <= radius && self.stands(*number as usize)
        })
    }

    /// Whether a cover lies at the end of what it stands behind, or where two walls meet.
    pub fn is_corner(&self, cover: &Cover) -> bool {
        let is_across = |(_, other): (u32, Cover)| {
            other.height != CoverHeight::Open && other.facing.dot(cover.facing).abs() < 0.5
        };
        cover.height != CoverHeight::Open
            && (cover.fires.has(FiringPoints::LEFT | FiringPoints::RIGHT)
                || self.within(cover.position, 1.2).any(is_across))
    }

    /// Where one who stands at `place` would show, to a viewer at `from`: just over or beside its cover, if it has one.
    pub fn peek_point(&self, place: Vec3, from: Vec3) -> Option<Vec3> {
        let covers = self
            .within(place, 1.5)
            .map(|(_, cover)| cover)
            .filter(|cover| cover.facing.dot((from - place).normalize_or_zero()) > 0.3);
        let cover = covers.min_by_key(|cover| cover.position.distance_squared(place).to_bits())?;
        match cover.height {
            CoverHeight::Low => Some(place + Vec3::Y),
            _ if cover.fires.has(FiringPoints::OVER) => Some(place + Vec3::Y * 1.45),
            _ => cover
                .fires
                .has(FiringPoints::LEFT | FiringPoints::RIGHT)
                .then(|| cover.firing_place(from) + Vec3::Y * 1.45),
        }
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        let lists = self.tiles.iter().chain([&self.placed.blocks, &self.riding]);
        lists
            .map(|blocks| size_of_val(blocks) + size_of_val(&blocks[..]))
            .sum::<usize>()
            + memory(&self.placed.grid)
    }
}

/// Up to five covers along each long side of a box, and three along each short one.
fn round(cuboid: Cuboid) -> impl Iterator<Item = Cover> {
    let (height, is_low) = CoverHeight::of(cuboid.size.y);
    let size = cuboid.size;
    let right = cuboid.facing.cross(Vec3::Y);
    let faces = [
        (cuboid.facing, size.x, size.z),
        (-cuboid.facing, size.x, size.z),
        (right, size.z, size.x),
        (-right, size.z, size.x),
    ];
    faces
        .into_iter()
        .filter(move |&(_, _, width)| height != CoverHeight::Open && width >= 0.6)
        .flat_map(move |(facing, depth, width)| {
            let count = (width as usize).clamp(1, if width > depth { 5 } else { 3 });
            (0..count).map(move |nth| {
                let aside = if count == 1 {
                    0.0
                } else {
                    (nth as f32 / (count - 1) as f32 - 0.5) * (width - 1.0)
                };
                let clears = |side: f32| side * aside + Cover::STEP_OUT > width / 2.0;
                let aimed =
                    u32::from(clears(-1.0)) | u32::from(is_low) << 1 | u32::from(clears(1.0)) << 2;
                let position = cuboid.base - facing * (depth / 2.0 + STAND_OFF)
                    + facing.cross(Vec3::Y) * aside;
                Cover {
                    position,
                    facing,
                    height,
                    depth,
                    fires: FiringPoints(aimed | aimed << 3),
                    player_only: false,
                }
            })
        })
}
