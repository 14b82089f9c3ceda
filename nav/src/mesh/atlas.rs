//! The list of a level's tiles, which is always in memory.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2, Vec3};
use populace_core::{NONE, State, TILE, TilesAlong, Visitor, WORLD_RADIUS, flat};

/// Two radii within this many metres are the same.
const SAME_RADIUS: f32 = 0.005;

/// The most tiles in a level.
pub const MAX_TILES: usize = (1 << 18) - 1;

/// What is known of a tile without loading it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sheet {
    /// That of its bytes.
    pub checksum: u64,
    /// Its column and its row.
    pub cell: IVec2,
    /// The corners of the part of it for which it has all that blocks sight.
    pub seen: [Vec2; 2],
    /// The height of its highest point.
    pub top: f32,
    /// The memory that its navmesh takes, and that its sight and positions take.
    pub bytes: [u32; 2],
    /// How many positions all earlier tiles have, and this one too.
    pub positions_end: u32,
}

/// The tiles of a level, row by row.
#[derive(Default)]
pub struct Atlas {
    sheets: Vec<Sheet>,
    radii: Vec<f32>,
    /// For each cell from `low` on, the number of its tile or `NONE`.
    numbers: Vec<u32>,
    low: IVec2,
    size: IVec2,
}

impl Atlas {
    /// Lists `sheets`, whose navmesh is for agents of these `radii`, ascending. `None` if one is out of the world.
    pub fn new(sheets: Vec<Sheet>, radii: Vec<f32>) -> Option<Self> {
        let cells = || sheets.iter().map(|sheet| sheet.cell);
        let low = cells().reduce(IVec2::min).unwrap_or_default();
        let high = cells().reduce(IVec2::max).unwrap_or_default();
        let edge = (WORLD_RADIUS / TILE) as i32 + 1;
        if low.min_element() < -edge || high.max_element() > edge || sheets.len() > MAX_TILES {
            return None;
        }
        let size = high - low + 1;
        let mut numbers = vec![NONE; (size.x * size.y) as usize];
        cells().zip(0..).for_each(|(cell, number)| {
            numbers[((cell.y - low.y) * size.x + cell.x - low.x) as usize] = number
        });
        Some(Self {
            sheets,
            radii,
            numbers,
            low,
            size,
        })
    }

    /// The tiles.
    #[inline]
    pub fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    /// The radius of each size of agent that has a navmesh.
    #[inline]
    pub fn radii(&self) -> &[f32] {
        &self.radii
    }

    /// Whether some size is wide enough for an agent of `radius`.
    pub fn fits(&self, radius: f32) -> bool {
        self.radii
            .last()
            .is_some_and(|&widest| widest >= radius - SAME_RADIUS)
    }

    /// The smallest size that an agent of `radius` fits, or else the largest.
    #[inline]
    pub fn size_for(&self, radius: f32) -> u8 {
        self.radii
            .iter()
            .take_while(|&&size| size < radius - SAME_RADIUS)
            .count()
            .min(self.radii.len().saturating_sub(1)) as u8
    }

    /// Opposite corners of a rectangle on the map that holds every tile.
    pub(super) fn bounds(&self) -> [Vec2; 2] {
        [self.low, self.low + self.size].map(populace_core::tile_corner)
    }

    /// The number of the tile at a column and a row, if there is one.
    #[inline]
    pub fn find(&self, cell: IVec2) -> Option<usize> {
        let at = cell - self.low;
        let is_inside = ((at.x as u32) < self.size.x as u32) & ((at.y as u32) < self.size.y as u32);
        let number = is_inside.then(|| self.numbers[(at.y * self.size.x + at.x) as usize])?;
        (number != NONE).then_some(number as usize)
    }

    /// Calls `visit` with each tile that is within `reach` cells of `cell` along both axes, and its offset from that.
    #[inline]
    pub fn tiles_near(&self, cell: IVec2, reach: i32, mut visit: impl FnMut(usize, IVec2)) {
        let centre = cell - self.low;
        let low = (centre - reach).clamp(IVec2::ZERO, self.size);
        let high = (centre + reach + 1).clamp(IVec2::ZERO, self.size);
        for row in low.y..high.y {
            let numbers = &self.numbers[(row * self.size.x) as usize..];
            for column in low.x..high.x {
                let number = numbers[column as usize];
                if number != NONE {
                    visit(number as usize, IVec2::new(column, row) - centre);
                }
            }
        }
    }

    /// A height from which the level line between two points meets nothing, and which is above both.
    pub fn highest(&self, from: Vec3, to: Vec3) -> f32 {
        let beside =
            |cell: IVec2| (0..9).map(move |step| cell + IVec2::new(step % 3, step / 3) - 1);
        let tiles = TilesAlong::new(flat(from), flat(to))
            .flat_map(beside)
            .filter_map(|cell| self.find(cell));
        tiles
            .map(|tile| self.sheets[tile].top)
            .fold(from.y.max(to.y), f32::max)
    }
}

impl State for Atlas {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        let parts: [&dyn State; _] = [&self.sheets, &self.radii, &self.numbers];
        parts.into_iter().for_each(|part| part.visit(visitor));
    }
}
