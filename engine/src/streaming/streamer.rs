//! Which tiles should be in memory: the nearest to a viewer or a body, as far as the budgets go.

use glam::{IVec2, Vec2};
use populace_core::{FloatMode, TILE, hash_bytes, state, tile_of};
use populace_nav::mesh::Atlas;

use crate::level::TileParts;
use crate::persist::call::{Bytes, Call};
use crate::world::Tables;
use crate::{Error, Settings, World};

/// Tiles are wanted this many metres round each body, and this far beyond the range at which a viewer makes bodies.
const AROUND: f32 = 64.0;
/// A review remembers the cells of bodies in a square of this side, which wraps round.
const RECENT: usize = 16;

/// The tiles that are wanted.
pub(crate) struct Streamer {
    /// The most urgent first.
    pub(crate) wanted: Vec<u32>,
    /// A hash of the cells that they were worked out for.
    worked_for: u64,
    /// Scratch memory: the cell of each viewer and body with how far it wants tiles, and each tile's distance.
    anchors: Vec<[i32; 3]>,
    distances: Vec<u32>,
}

state!(Streamer { "wanted" = wanted, "worked_for" = worked_for });

impl Streamer {
    pub(crate) fn new(atlas: &Atlas, anchors: usize) -> Self {
        let tiles = atlas.sheets().len();
        Self {
            wanted: Vec::with_capacity(tiles),
            worked_for: 0,
            anchors: Vec::with_capacity(anchors),
            distances: vec![u32::MAX; tiles],
        }
    }

    /// Works out which tiles are wanted, if a viewer or a body has come to another cell. Returns false if the budgets
    /// leave out a tile next to one.
    pub(crate) fn review(
        &mut self,
        atlas: &Atlas,
        settings: &Settings,
        viewers: impl Iterator<Item = Vec2>,
        real_range: f32,
        bodies: impl Iterator<Item = Vec2>,
    ) -> bool {
        let anchor = |place: Vec2, metres: f32| {
            [
                tile_of(place).x,
                tile_of(place).y,
                (metres / TILE).ceil().min(64.0) as i32,
            ]
        };
        self.anchors.clear();
        // Bodies share few cells, so most repeats are dropped before the sort.
        let mut recent = [[IVec2::MAX; RECENT]; RECENT];
        for place in bodies {
            let cell = tile_of(place);
            let last = &mut recent[cell.y as usize % RECENT][cell.x as usize % RECENT];
            if std::mem::replace(last, cell) != cell {
                self.anchors.push(anchor(place, AROUND));
            }
        }
        self.anchors
            .extend(viewers.map(|place| anchor(place, real_range + AROUND)));
        // As one number, an anchor compares several times as fast.
        self.anchors.sort_unstable_by_key(|&[column, row, reach]| {
            (i64::from(column) << 40) + (i64::from(row) << 8) + i64::from(reach)
        });
        self.anchors.dedup();
        let hash = hash_bytes(
            bytemuck::cast_slice(&self.anchors),
            (settings.navmesh_memory ^ settings.sight_memory.rotate_left(16)) as u64,
        );
        if std::mem::replace(&mut self.worked_for, hash) == hash {
            return true;
        }

        self.wanted.clear();
        for &[column, row, reach] in &self.anchors {
            atlas.tiles_near(IVec2::new(column, row), reach, |tile, offset| {
                let squared = offset.length_squared();
                if squared <= reach * (reach + 2) {
                    let distance = &mut self.distances[tile];
                    if *distance == u32::MAX {
                        self.wanted.push(tile as u32);
                    }
                    *distance = (*distance).min(squared as u32);
                }
            });
        }
        self.wanted
            .sort_unstable_by_key(|&tile| (self.distances[tile as usize], tile));
        let mut left = [settings.navmesh_memory, settings.sight_memory];
        let mut has_nearest = true;
        self.wanted.retain(|&tile| {
            let bytes = atlas.sheets()[tile as usize].bytes;
            let distance = std::mem::replace(&mut self.distances[tile as usize], u32::MAX);
            let rest = left[0]
                .checked_sub(bytes[0] as usize)
                .zip(left[1].checked_sub(bytes[1] as usize));
            left = rest.map_or(left, Into::into);
            has_nearest = has_nearest && (rest.is_some() || distance > 2);
            rest.is_some()
        });
        has_nearest
    }
}

impl Tables {
    /// Takes in a tile, and makes room by evicting others that are not wanted. Returns how many it evicted, or `None` if
    /// there is no room, and then nothing has changed.
    pub(crate) fn take_tile(
        &mut self,
        settings: &Settings,
        number: usize,
        parts: TileParts,
    ) -> Option<u64> {
        let resident = self.environment.resident_mut();
        let wanted = &self.streamer.wanted;
        if resident.holds(number as u32) {
            return Some(0);
        }
        let sizes = |tile: usize| {
            resident.mesh.atlas().sheets()[tile]
                .bytes
                .map(|bytes| bytes as usize)
        };
        let mut bytes = [0, 1].map(|part| resident.bytes[part] + sizes(number)[part]);
        let mut spare = resident.held.iter().filter(|tile| !wanted.contains(tile));
        let mut leaving = Vec::new();
        while bytes[0] > settings.navmesh_memory || bytes[1] > settings.sight_memory {
            let tile = *spare.next()? as usize;
            bytes = [0, 1].map(|part| bytes[part] - sizes(tile)[part]);
            leaving.push(tile);
        }
        leaving
            .iter()
            .for_each(|&tile| resident.evict(tile, &mut self.population.corridors));
        resident.add(number, parts);
        Some(leaving.len() as u64)
    }

    /// Takes in one of the level's own tiles. `None` if it has no bytes of it, or there is no room.
    pub(crate) fn take_own_tile(&mut self, settings: &Settings, number: u32) -> Option<u64> {
        let (_, parts) = TileParts::read(
            self.environment.level.tile(number)?,
            self.environment.resident.mesh.atlas(),
        )
        .ok()?;
        self.take_tile(settings, number as usize, parts)
    }
}

impl World {
    /// Gives the world a tile that it has [asked for](crate::Output::tiles), in any later frame: the bytes that
    /// [`Level::tile`](crate::Level::tile) gave. Tiles that are no longer wanted make room for it. Returns false if it is not
    /// wanted now and there is no room for it. This allocates.
    pub fn add_tile(&mut self, bytes: &[u8]) -> Result<bool, Error> {
        let _mode = FloatMode::enter();
        let (number, parts) =
            TileParts::read(bytes, self.tables.environment.resident.mesh.atlas())?;
        let is_new = !self.tables.environment.resident.holds(number as u32);
        let Some(evicted) = self.tables.take_tile(&self.settings, number, parts) else {
            return Ok(false);
        };
        self.stats.tiles_loaded += u64::from(is_new);
        self.stats.tiles_evicted += evicted;
        self.recorder.note(&Call::AddTile(Bytes(bytes)));
        Ok(true)
    }
}
