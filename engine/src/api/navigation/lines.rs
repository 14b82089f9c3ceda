//! Lines of sight and of fire, as the host asks for them.

use std::collections::BTreeMap;

use glam::Vec3;
use populace_core::{FloatMode, TilesAlong, flat};
use populace_nav::GateState;
use populace_tactics::sight::{LineKind, Tree, test_segments};

use crate::level::TileParts;
use crate::{Error, World};

/// What is known of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum LineState {
    /// Something stops it.
    Blocked,
    /// Nothing in the level stops it, and no prop does.
    Clear,
    /// Nothing in memory stops it, but it crosses a tile that the host streams and has not added.
    Unknown,
}

/// Both calls are answered at once, and allocate. Give many segments in one call: they are tested side by side.
impl World {
    /// Whether each segment is [known to be clear](Self::classify_lines). One that may be blocked by a tile that the
    /// host has not added counts as blocked.
    pub fn test_lines(
        &self,
        line: LineKind,
        segments: &[[[f32; 3]; 2]],
    ) -> Result<Vec<bool>, Error> {
        let _mode = FloatMode::enter();
        let states = self.classify_lines(line, segments)?;
        Ok(states
            .into_iter()
            .map(|state| state == LineState::Clear)
            .collect())
    }

    /// Tests each segment against what was baked, props, and doors that are not open. A tile that is not in memory is
    /// unpacked from the level for this call, if the level has its bytes.
    pub fn classify_lines(
        &self,
        line: LineKind,
        segments: &[[[f32; 3]; 2]],
    ) -> Result<Vec<LineState>, Error> {
        let _mode = FloatMode::enter();
        let segments = self.segments_in(segments)?;
        let is_shut = |gate| self.routing().changes().gate(gate) != GateState::Open;
        let mut clear = vec![false; segments.len()];
        self.tables.environment.resident.scenery.test(
            self.host.simd,
            line,
            is_shut,
            &segments,
            &mut clear,
        );

        let mut states: Vec<_> = clear
            .into_iter()
            .map(|is_clear| {
                if is_clear {
                    LineState::Clear
                } else {
                    LineState::Blocked
                }
            })
            .collect();
        self.test_absent_tiles(line, &segments, &mut states)?;
        Ok(states)
    }

    fn segments_in(&self, segments: &[[[f32; 3]; 2]]) -> Result<Vec<[Vec3; 2]>, Error> {
        let convert = |(number, ends): (usize, &[[f32; 3]; 2])| match ends
            .map(|end| self.host.space.position_in(end))
        {
            [Ok(from), Ok(to)] => Ok([from, to]),
            [Err(fault), _] | [_, Err(fault)] => {
                Err(Error::invalid(format!("segment {number}"), fault))
            }
        };
        segments.iter().enumerate().map(convert).collect()
    }

    /// For each tile that is not in memory, the numbers of the clear segments that cross it.
    fn absent_tiles(
        &self,
        segments: &[[Vec3; 2]],
        states: &[LineState],
    ) -> BTreeMap<usize, Vec<usize>> {
        let resident = &self.tables.environment.resident;
        let mut crossings = BTreeMap::<_, Vec<_>>::new();
        for (number, &[from, to]) in segments.iter().enumerate() {
            if states[number] != LineState::Clear {
                continue;
            }
            let tiles = TilesAlong::new(flat(from), flat(to))
                .filter_map(|cell| resident.mesh.atlas().find(cell));
            for tile in tiles.filter(|&tile| !resident.holds(tile as u32)) {
                crossings.entry(tile).or_default().push(number);
            }
        }
        crossings
    }

    /// Revises the `states` of the segments that cross tiles which are not in memory. One tile is unpacked at a time.
    fn test_absent_tiles(
        &self,
        line: LineKind,
        segments: &[[Vec3; 2]],
        states: &mut [LineState],
    ) -> Result<(), Error> {
        let level = &self.tables.environment.level;
        let atlas = level.0.network.atlas();
        let mut trees = Vec::new();
        for (tile, mut numbers) in self.absent_tiles(segments, states) {
            numbers.retain(|&number| states[number] == LineState::Clear);
            if numbers.is_empty() {
                continue;
            }
            let Some(file) = level.tile(tile as u32) else {
                numbers
                    .iter()
                    .for_each(|&number| states[number] = LineState::Unknown);
                continue;
            };
            trees.resize_with(level.tiles(), Tree::default);
            trees[tile] = TileParts::read_tree(file)?;
            let crossing: Vec<_> = numbers.iter().map(|&number| segments[number]).collect();
            let mut clear = vec![false; numbers.len()];
            test_segments(self.host.simd, atlas, &trees, line, &crossing, &mut clear);
            trees[tile] = Tree::default();
            for (number, is_clear) in numbers.into_iter().zip(clear) {
                if !is_clear {
                    states[number] = LineState::Blocked;
                }
            }
        }
        Ok(())
    }
}
