//! The level in a page: network, navmesh, covers, static objects and zones.

use std::collections::{BTreeMap, BTreeSet};

use populace::{DrawCategory, DrawFilter, Drawing, Host, Level, Polygon, ShapeKind, World};
use populace_sandbox::Error;
use serde_json::{Value, json};

use super::page::{Page, angle, colour, parts, short};

/// The most rows of each layer. Beyond that, only one in so many is kept.
const MOST_LINKS: usize = 1_500_000;
const MOST_STATICS: usize = 200_000;
const MOST_ZONES: usize = 20_000;

/// All that `world` draws in some categories.
pub(crate) fn drawn(world: &World, filter: &DrawFilter) -> Result<Drawing, Error> {
    let mut drawing = Drawing::default();
    world.draw(filter, &mut drawing)?;
    Ok(drawing)
}

/// The polygons in memory for the smallest size.
pub(crate) fn floor_of(world: &World) -> Result<Vec<Polygon>, Error> {
    let mut polygons = world.polygons([0.0; 3], f32::MAX)?;
    let radius = polygons
        .iter()
        .map(|polygon| polygon.radius)
        .fold(f32::MAX, f32::min);
    polygons.retain(|polygon| polygon.radius == radius);
    Ok(polygons)
}

/// What has been seen of a level so far.
#[derive(Default)]
pub(crate) struct Scenery {
    /// The corners of each tile's polygons, as that was when it first came into memory.
    tiles: BTreeMap<[i32; 2], Vec<[i32; 4]>>,
    covers: BTreeSet<[i32; 5]>,
    tiles_loaded: Option<u64>,
    zones: Vec<Value>,
    /// The places in `zones` of those that are there now, by what they look like.
    standing: BTreeMap<String, usize>,
}

impl Scenery {
    /// With every tile of `level`.
    pub(crate) fn of(level: &Level) -> Result<Self, Error> {
        let mut scenery = Self::default();
        if level.tile(0).is_some() {
            scenery.take_tiles(&World::for_tools(&Host::default(), level)?)?;
        }
        Ok(Self {
            tiles_loaded: None,
            ..scenery
        })
    }

    fn take_tiles(&mut self, world: &World) -> Result<(), Error> {
        let mut tiles = BTreeMap::<_, Vec<_>>::new();
        for Polygon {
            corners,
            walls,
            is_door,
            ..
        } in floor_of(world)?
        {
            let middle = |axis: usize| {
                corners.iter().map(|corner| corner[axis]).sum::<f32>() / corners.len() as f32
            };
            let rows = corners
                .iter()
                .zip(walls)
                .enumerate()
                .map(|(nth, (&corner, is_wall))| {
                    let [x, y, z] = parts(corner);
                    [
                        x,
                        y,
                        z,
                        i32::from(nth == 0) | i32::from(is_wall) << 1 | i32::from(is_door) << 2,
                    ]
                });
            tiles
                .entry([0, 2].map(|axis| (middle(axis) / World::TILE).floor() as i32))
                .or_default()
                .extend(rows);
        }
        tiles
            .into_iter()
            .for_each(|(cell, rows)| _ = self.tiles.entry(cell).or_insert(rows));
        for cover in world
            .positions([0.0; 3], f32::MAX)?
            .into_iter()
            .filter(|cover| !cover.player_only)
        {
            let [x, y, z] = parts(cover.position);
            self.covers
                .insert([x, y, z, angle(cover.facing), cover.height as i32]);
        }
        Ok(())
    }

    /// Takes in the tiles, volumes, props and gates that `world` has at this `time`.
    pub(crate) fn look(&mut self, world: &World, time: i32) -> Result<(), Error> {
        let loaded = Some(world.stats().tiles_loaded);
        if std::mem::replace(&mut self.tiles_loaded, loaded) != loaded {
            self.take_tiles(world)?;
        }
        let drawing = drawn(
            world,
            &DrawFilter::new(&[DrawCategory::Volumes, DrawCategory::Gates]),
        )?;
        let mut before = std::mem::take(&mut self.standing);
        for (shape, label) in drawing
            .shapes
            .iter()
            .filter(|shape| shape.kind == ShapeKind::Box)
            .zip(&drawing.labels)
        {
            let name = drawing.text_of(label);
            let [position, facing, size] =
                [shape.position, shape.facing, shape.size].map(|all| all.map(short));
            let look = format!(
                "{name} {:?}",
                (
                    shape.colour,
                    parts(shape.position),
                    angle(shape.facing),
                    parts(shape.size)
                )
            );
            let zone = before
                .remove(&look)
                .or(self.standing.get(&look).copied())
                .unwrap_or(self.zones.len());
            if zone == self.zones.len() && zone < MOST_ZONES {
                self.zones.push(json!({
                    "name": name, "colour": colour(shape.colour), "position": position, "facing": facing, "size": size,
                    "from": time, "to": i32::MAX,
                }));
            }
            self.standing
                .extend((zone < MOST_ZONES).then_some((look, zone)));
        }
        before
            .into_values()
            .for_each(|zone| self.zones[zone]["to"] = (time - 1).into());
        Ok(())
    }

    /// Puts all that into `page`, with the network and the static objects of `world`.
    pub(crate) fn finish(self, world: &World, page: &mut Page) -> Result<(), Error> {
        let drawing = drawn(
            world,
            &DrawFilter::new(&[DrawCategory::Network, DrawCategory::Statics]),
        )?;
        let mut one_in = |what: &str, count: usize, most: usize| {
            let step = count.div_ceil(most).max(1);
            if step > 1 {
                page.omit(format!("Only one in {step} {what} is drawn."), "");
            }
            step
        };
        let steps = [
            one_in("links", drawing.lines.len(), MOST_LINKS),
            one_in("slots", drawing.labels.len(), MOST_STATICS),
        ];
        let links = drawing.lines.iter().step_by(steps[0]).map(|line| {
            let [[x, y, z], to] = [line.from, line.to].map(parts);
            [x, y, z, to[0] - x, to[2] - z]
        });
        page.table("links", &links.collect::<Vec<_>>());
        let statics = drawing.labels.iter().step_by(steps[1]).map(|label| {
            let [x, y, z] = parts(label.position);
            [x, y, z, page.name(drawing.text_of(label))]
        });
        let statics: Vec<_> = statics.collect();
        page.table("statics", &statics);
        page.table(
            "corners",
            &self.tiles.into_values().flatten().collect::<Vec<_>>(),
        );
        page.table("covers", &self.covers.into_iter().collect::<Vec<_>>());
        if self.zones.len() == MOST_ZONES {
            page.omit(
                format!("Only the first {MOST_ZONES} states of zones, props and gates are drawn."),
                "",
            );
        }
        page.set("zones", self.zones);
        Ok(())
    }
}
