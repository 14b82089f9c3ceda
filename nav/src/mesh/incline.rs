//! How high the floor of each plot lies. This stays in memory when the tiles do not, so its relief is as coarse as the floor
//! allows: a smooth hill keeps few heights, and a polygon that spans a ramp and a landing keeps many.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use populace_core::{Archive, Damage, Writer};

use super::tile::Floor;

/// The metres by which a coarse relief may differ from that of the tile.
pub(super) const TOLERANCE: f32 = 0.15;
/// The metres between two heights that are tried, the widest first. The last is that of a tile's own relief.
const SPACINGS: [u8; 5] = [16, 8, 4, 2, 1];

/// The floor of one plot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Incline {
    floor: Floor,
    /// Heights of its relief to the metre.
    density: f32,
}

impl Incline {
    #[inline]
    fn height(&self, relief: &[i16], offset: Vec2) -> f32 {
        self.floor.height_on_grid(relief, self.density, offset)
    }
}

/// The floors of a level's plots, in their order.
#[derive(Default)]
pub(super) struct Inclines {
    inclines: Vec<Incline>,
    /// Centimetres above the plane of a floor.
    relief: Vec<i16>,
}

/// The points of a grid that starts at `low` and has `size` columns and rows, `spacing` metres apart; row by row.
fn grid(low: [u8; 2], size: [u8; 2], spacing: u8) -> impl Iterator<Item = Vec2> {
    let low = Vec2::from(low.map(f32::from));
    let point =
        move |column: u8, row: u8| low + Vec2::new(column.into(), row.into()) * f32::from(spacing);
    (0..size[1]).flat_map(move |row| (0..size[0]).map(move |column| point(column, row)))
}

impl Inclines {
    /// Adds the next plot, whose polygon has this `floor` on a tile with this `relief`.
    pub(super) fn add(&mut self, floor: &Floor, relief: &[i16]) {
        let first = self.relief.len();
        let plane = Floor {
            size: [0, 0],
            ..*floor
        };
        let mut incline = Incline {
            floor: plane,
            density: 1.0,
        };
        for spacing in SPACINGS {
            let error = |at| incline.height(&self.relief, at) - floor.height(relief, at);
            if grid(floor.low, floor.size, 1).all(|at| error(at).abs() <= TOLERANCE) {
                break;
            }
            incline.density = 1.0 / f32::from(spacing);
            incline.floor.first = first as u32;
            incline.floor.size = floor.size.map(|count| (count - 1).div_ceil(spacing) + 1);
            let rise = |at| ((floor.height(relief, at) - plane.height(&[], at)) * 100.0) as i16;
            self.relief.truncate(first);
            self.relief
                .extend(grid(floor.low, incline.floor.size, spacing).map(rise));
        }
        self.inclines.push(incline);
    }

    /// The height of the floor of `plot` at `offset` from the corner of its tile. A level that release 0.1 has baked does not say.
    #[inline]
    pub(super) fn height(&self, plot: usize, offset: Vec2) -> Option<f32> {
        Some(self.inclines.get(plot)?.height(&self.relief, offset))
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.inclines.shrink_to_fit();
        self.relief.shrink_to_fit();
    }

    /// Whether each relief lies within the list of heights.
    pub(super) fn is_valid(&self) -> bool {
        let fits = |incline: &Incline| incline.floor.fits_relief(self.relief.len());
        self.inclines.iter().all(fits)
    }

    /// Adds them to a level's file.
    pub(super) fn write(&self, out: &mut Writer) {
        if !self.inclines.is_empty() {
            out.rows("inclines", &self.inclines);
            out.rows("incline_relief", &self.relief);
        }
    }

    /// Reads what [`Self::write`] wrote.
    pub(super) fn read(file: &Archive<'_>) -> Result<Self, Damage> {
        if !file.has("inclines") {
            return Ok(Self::default());
        }
        Ok(Self {
            inclines: file.rows("inclines")?,
            relief: file.rows("incline_relief")?,
        })
    }
}
