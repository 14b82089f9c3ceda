//! Gathering the navmesh, sight and positions of all pieces, tile by tile.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3};
use populace_core::{
    NONE, TILE, WORLD_RADIUS, check_position, clip_ring, flat, sides, tile_corner, tile_of,
    tiles_over,
};
use populace_nav::mesh::Outline;
use populace_tactics::Patch;
use serde::{Deserialize, Serialize};

use super::LevelBuilder;
use super::join::{Joined, Placing};
use crate::Error;

/// What one bake gave, in our space.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tiling {
    /// The radius of each size of agent, ascending.
    pub(crate) radii: Vec<f32>,
    /// The most metres by which two floors that join differ.
    pub(crate) step: f32,
    /// What the numbers in its outlines stand for: properties, and the keys of doors.
    pub(crate) properties: Vec<String>,
    pub(crate) doors: Vec<String>,
    /// The keys of the gates that lead out of its bounds. Each is left out of a level that has nothing there.
    pub(crate) seam_gates: Vec<String>,
    pub(crate) patches: Vec<Patch>,
}

impl std::fmt::Debug for Tiling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} tiles", self.patches.len())
    }
}

/// The patches of a whole level, merged. Until it is finished, sizes and gates are places in its own lists.
#[derive(Default)]
pub(super) struct Tiles {
    /// By row and column.
    pub(super) patches: BTreeMap<[i32; 2], Patch>,
    pub(super) radii: Vec<f32>,
    pub(super) doors: Vec<String>,
    pub(super) seam_gates: Vec<String>,
    pub(super) step: f32,
}

impl Tiles {
    /// Whether some piece was baked at `point`.
    pub(super) fn cover(&self, point: Vec3) -> bool {
        let place = flat(point);
        let cell = tile_of(flat(point));
        self.patches.get(&[cell.y, cell.x]).is_some_and(|patch| {
            patch.seen[0].cmple(place).all() && place.cmple(patch.seen[1]).all()
        })
    }

    fn patch(&mut self, cell: IVec2) -> &mut Patch {
        let empty = || Patch {
            cell,
            seen: [Vec2::MAX, Vec2::MIN],
            top: -WORLD_RADIUS,
            outlines: Vec::new(),
            tree: Default::default(),
            covers: Vec::new(),
        };
        self.patches.entry([cell.y, cell.x]).or_insert_with(empty)
    }

    fn size(&mut self, radius: f32) -> Result<u8, String> {
        let size = self
            .radii
            .iter()
            .position(|other| (other - radius).abs() < 0.005)
            .unwrap_or(self.radii.len());
        self.radii
            .extend((size == self.radii.len()).then_some(radius));
        (size < 8 && (0.0..=50.0).contains(&radius))
            .then_some(size as u8)
            .ok_or("there can be 8 sizes of agent, with a radius of up to 50 m".into())
    }
}

impl Joined {
    /// Adds what `builder` has baked, and the host's polygons.
    pub(super) fn take_tiles(
        &mut self,
        builder: &LevelBuilder,
        placing: &Placing,
    ) -> Result<(), Error> {
        for (number, (corners, property, radius)) in builder.polygons.iter().enumerate() {
            let ring = corners
                .iter()
                .map(|&corner| placing.position(corner).map_err(|fault| fault.to_string()))
                .collect::<Result<Vec<_>, _>>();
            let added = ring.and_then(|ring| {
                self.add_polygon(&ring, property, placing.space.length_in(*radius))
            });
            added.map_err(|cause| placing.invalid(format!("polygon {number}"), cause))?;
        }
        match builder.tiling.patches.is_empty() {
            true => Ok(()),
            false if placing.is_template => Err(placing.invalid(
                "its tiles".into(),
                "what is baked cannot be moved, so add it as a piece",
            )),
            false => self
                .add_tiling(&builder.tiling)
                .map_err(|cause| placing.invalid("its tiles".into(), cause)),
        }
    }

    fn add_polygon(&mut self, ring: &[Vec3], property: &str, radius: f32) -> Result<(), String> {
        if !(3..=200).contains(&ring.len()) {
            return Err("it needs 3 to 200 corners".into());
        }
        let first = ring[0];
        let Some(whole) = Outline::flat(ring, tile_of(flat(first))) else {
            return Ok(());
        };
        let is_dent = |(&a, &b): (&Vec2, &Vec2)| {
            whole
                .corners
                .iter()
                .any(|&corner| (b - a).normalize().perp_dot(corner - a) < -0.02)
        };
        if sides(&whole.corners).any(is_dent) {
            return Err("it is not convex".into());
        }
        let property = self.property(property)? as u8;
        let size = self.tiles.size(radius)?;
        let (low, high) = ring
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(low, high), &corner| {
                (low.min(corner), high.max(corner))
            });
        self.tiles.step = self.tiles.step.max(0.9);
        for cell in tiles_over(flat(low), flat(high)) {
            let part = clip_ring(ring, tile_corner(cell), tile_corner(cell) + TILE);
            if let Some(outline) = (part.len() > 2)
                .then(|| Outline::flat(&part, cell))
                .flatten()
            {
                let patch = self.tiles.patch(cell);
                patch.outlines.push(Outline {
                    property,
                    size,
                    ..outline
                });
                patch.top = patch.top.max(high.y);
            }
        }
        Ok(())
    }

    fn add_tiling(
        &mut self,
        Tiling {
            radii,
            step,
            properties,
            doors,
            seam_gates,
            patches,
        }: &Tiling,
    ) -> Result<(), String> {
        let sizes = radii
            .iter()
            .map(|&radius| self.tiles.size(radius))
            .collect::<Result<Vec<_>, _>>()?;
        let properties = properties
            .iter()
            .map(|name| self.property(name))
            .collect::<Result<Vec<_>, _>>()?;
        let first_door = self.tiles.doors.len() as u32;
        self.tiles.doors.extend_from_slice(doors);
        self.tiles.seam_gates.extend_from_slice(seam_gates);
        self.tiles.step = self.tiles.step.max(*step);
        for patch in patches {
            let renumbered = |outline: &Outline| {
                (outline.is_valid(patch.cell)
                    && (outline.gate == NONE || (outline.gate as usize) < doors.len()))
                .then_some(())?;
                let property = *properties.get(usize::from(outline.property))? as u8;
                let size = *sizes.get(usize::from(outline.size))?;
                Some(Outline {
                    property,
                    size,
                    gate: outline.gate.saturating_add(first_door),
                    ..outline.clone()
                })
            };
            let is_valid = patch.covers.iter().all(|cover| {
                check_position(cover.position.into()).is_ok() && cover.facing.is_finite()
            });
            let outlines: Option<Vec<_>> = patch.outlines.iter().map(renumbered).collect();
            let outlines = match outlines {
                Some(outlines) if is_valid => outlines,
                _ => return Err("they are damaged".into()),
            };
            let all = self.tiles.patch(patch.cell);
            all.seen = [
                all.seen[0].min(patch.seen[0]),
                all.seen[1].max(patch.seen[1]),
            ];
            all.top = all.top.max(patch.top);
            all.outlines.extend(outlines);
            all.covers.extend(&patch.covers);
            all.tree.merge(&patch.tree);
        }
        Ok(())
    }
}
