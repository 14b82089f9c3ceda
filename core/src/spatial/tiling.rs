//! The square tiles in which navmesh, sight and positions are baked and streamed.

use glam::{IVec2, Vec2};

/// The side of a tile, in metres.
pub const TILE: f32 = 32.0;

/// The column and the row of the tile that has `place`.
#[inline]
pub fn tile_of(place: Vec2) -> IVec2 {
    // The offset leaves the whole part in the upper half of the bits, which saves both `floor` and a saturating cast.
    const OFFSET: f64 = 1_572_864.0;
    let whole = |axis: f32| {
        ((f64::from(axis.clamp(-1e6, 1e6) / TILE) + OFFSET).to_bits() >> 32) as i32
            - (OFFSET.to_bits() >> 32) as i32
    };
    IVec2::new(whole(place.x), whole(place.y))
}

/// The corner of a tile with the least X and Z.
#[inline]
pub fn tile_corner(tile: IVec2) -> Vec2 {
    tile.as_vec2() * TILE
}

/// The tiles that a rectangle touches, row by row.
#[inline]
pub fn tiles_over(low: Vec2, high: Vec2) -> impl Iterator<Item = IVec2> + Clone {
    let low = tile_of(low);
    let high = tile_of(high);
    (low.y..=high.y)
        .flat_map(move |row| (low.x..=high.x).map(move |column| IVec2::new(column, row)))
}

/// The tiles that a line passes through, in order, after Amanatides and Woo (1987).
#[derive(Clone, Copy, Default)]
pub struct TilesAlong {
    tile: IVec2,
    last: IVec2,
    /// How far along the line the next column and the next row begin, and how far each is from the one after.
    next: Vec2,
    stride: Vec2,
    left: u32,
}

impl TilesAlong {
    /// Those from one place to another.
    #[inline]
    pub fn new(from: Vec2, to: Vec2) -> Self {
        let tile = tile_of(from);
        let last = tile_of(to);
        let rate = Vec2::ONE / (to - from).abs().max(Vec2::splat(1e-9));
        let next =
            (tile_corner(tile + (last - tile).clamp(IVec2::ZERO, IVec2::ONE)) - from).abs() * rate;
        Self {
            tile,
            last,
            next,
            stride: rate * TILE,
            left: (last - tile).abs().element_sum() as u32 + 1,
        }
    }

    /// Leaves out the rest if `ends`, without a branch.
    #[inline]
    pub fn end_if(&mut self, ends: bool) {
        self.left = std::hint::select_unpredictable(ends, 0, self.left);
    }

    /// Whether there are no more.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.left == 0
    }
}

impl Iterator for TilesAlong {
    type Item = IVec2;

    #[inline]
    fn next(&mut self) -> Option<IVec2> {
        self.left = self.left.checked_sub(1)?;
        let tile = self.tile;
        let rest = self.last - self.tile;
        let goes_down = (rest.x == 0) | ((rest.y != 0) & (self.next.y < self.next.x));
        let step = IVec2::new((!goes_down).into(), goes_down.into());
        self.tile += step * rest.signum();
        self.next += step.as_vec2() * self.stride;
        Some(tile)
    }
}
