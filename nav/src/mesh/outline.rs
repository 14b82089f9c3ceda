//! The outline of a tile: its polygons, with a relief that is as coarse as its floor allows.
//!
//! Outlines stay in memory when their tiles do not. So walls, gaps and props hold for an object at any distance from a viewer.

use bytemuck::{bytes_of, cast_slice};
use glam::Vec2;
use populace_core::{Archive, Damage, Writer, hash_bytes, nearest_in_ring, tile_corner};

use super::tile::Floor;
use super::{Atlas, Polygon, Tile};

/// The metres by which the floor of an outline may differ from that of its tile.
pub(super) const TOLERANCE: f32 = 0.15;
/// The metres between two heights that are tried, the widest first. A tile's own relief has one for each metre.
const SPACINGS: [u8; 3] = [8, 4, 2];

/// The points of the relief of `floor`, if they are `spacing` metres apart; row by row.
fn grid(floor: &Floor, spacing: u8) -> impl Iterator<Item = Vec2> + use<> {
    let low = Vec2::from(floor.low.map(f32::from));
    let [columns, rows] = floor.size;
    let point =
        move |column: u8, row: u8| low + Vec2::new(column.into(), row.into()) * f32::from(spacing);
    (0..rows).flat_map(move |row| (0..columns).map(move |column| point(column, row)))
}

impl Tile {
    /// Its outline. Nothing may cut it.
    pub fn outline(&self) -> Self {
        let coarse = SPACINGS
            .into_iter()
            .find_map(|spacing| self.coarsened(spacing));
        let mut outline = coarse
            .or_else(|| self.coarsened(1))
            .unwrap_or_else(|| self.clone());
        outline.relief.shrink_to_fit();
        outline
    }

    /// The same tile with heights that are `spacing` metres apart, unless that takes a floor too far from where it is.
    fn coarsened(&self, spacing: u8) -> Option<Self> {
        let mut coarse = Self {
            relief: Vec::new(),
            density: 1.0 / f32::from(spacing),
            ..self.clone()
        };
        for polygon in &mut coarse.polygons {
            let fine = polygon.floor;
            let height = |at| fine.height(&self.relief, 1.0, at);
            let fits = |floor: &Floor, relief: &[i16]| {
                let error = |at| floor.height(relief, coarse.density, at) - height(at);
                grid(&fine, 1).all(|at| error(at).abs() <= TOLERANCE)
            };
            let plane = Floor {
                first: 0,
                size: [0, 0],
                ..fine
            };
            polygon.floor = plane;
            if !fits(&plane, &[]) {
                polygon.floor.first = coarse.relief.len() as u32;
                polygon.floor.size = fine.size.map(|count| (count - 1).div_ceil(spacing) + 1);
                let rise = |at| ((height(at) - plane.height(&[], 1.0, at)) * 100.0) as i16;
                coarse
                    .relief
                    .extend(grid(&polygon.floor, spacing).map(rise));
                if !fits(&polygon.floor, &coarse.relief) {
                    return None;
                }
            }
        }
        Some(coarse)
    }

    /// The height at each point of the relief of `polygon` that lies in it.
    pub(super) fn relief_heights(&self, polygon: &Polygon) -> impl Iterator<Item = f32> {
        let places =
            grid(&polygon.floor, (1.0 / self.density) as u8).map(|offset| self.corner + offset);
        let inside = places.filter(|&place| nearest_in_ring(self.sides(polygon), place) == place);
        inside.map(|place| self.height(polygon, place))
    }

    /// Takes the floors of `other`, which has the same polygons and is not cut.
    pub(super) fn take_floors(&mut self, other: &Self) {
        self.relief = other.relief.clone();
        self.density = other.density;
        for (index, model) in other.polygons.iter().enumerate().take(self.whole) {
            for index in self.polygons[index].pieces().chain([index]) {
                self.polygons[index].floor = model.floor;
            }
        }
    }
}

/// Adds `outlines` to a level's file.
pub(super) fn write(outlines: &[Tile], out: &mut Writer) {
    if outlines.is_empty() {
        return;
    }
    let densities: Vec<_> = outlines.iter().map(|tile| tile.density).collect();
    out.rows("outline_densities", &densities);
    out.value("outline_checksum", &checksum(outlines));
    outlines.iter().for_each(|tile| tile.write(out));
}

/// Reads what [`write`] wrote. A level that release 0.1 has baked has none.
pub(super) fn read(file: &Archive<'_>, atlas: &Atlas) -> Result<Vec<Tile>, Damage> {
    if !file.has("outline_densities") {
        return Ok(Vec::new());
    }
    let densities: Vec<f32> = file.rows("outline_densities")?;
    let is_valid = densities.len() == atlas.sheets().len()
        && densities
            .iter()
            .all(|density| (0.0..=1.0).contains(density));
    Damage::check(is_valid, "outline_densities")?;
    let read = |(nth, (sheet, density)): (usize, (&super::Sheet, f32))| {
        let tile = Tile::read_nth(file, nth, tile_corner(sheet.cell))?;
        Ok(Tile { density, ..tile })
    };
    let outlines = atlas
        .sheets()
        .iter()
        .zip(densities)
        .enumerate()
        .map(read)
        .collect::<Result<Vec<_>, _>>()?;
    Damage::check(
        file.value::<u64>("outline_checksum")? == checksum(&outlines),
        "outlines",
    )?;
    Ok(outlines)
}

/// Stands for outlines as the checksum in its sheet does for a tile.
fn checksum(outlines: &[Tile]) -> u64 {
    outlines.iter().fold(0, |sum, tile| {
        let parts = [
            cast_slice(&tile.polygons),
            cast_slice(&tile.edges),
            cast_slice(&tile.relief),
            cast_slice(&tile.jumps),
            bytes_of(&tile.density),
        ];
        parts
            .into_iter()
            .fold(sum, |sum, bytes| hash_bytes(bytes, sum))
    })
}
