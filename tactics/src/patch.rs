//! What one piece of a level has in one tile.

use glam::{IVec2, Vec2};
use populace_nav::mesh::Outline;
use serde::{Deserialize, Serialize};

use crate::Cover;
use crate::sight::Tree;

/// Navmesh, sight and positions, before they are joined with those of other tiles and pieces.
#[derive(Clone, Serialize, Deserialize)]
pub struct Patch {
    /// The column and the row of its tile.
    pub cell: IVec2,
    /// The corners of the part of the tile for which it has all that blocks sight.
    pub seen: [Vec2; 2],
    /// The height of its highest point.
    pub top: f32,
    /// Their properties and gates are places in the lists of its piece.
    pub outlines: Vec<Outline>,
    /// What blocks lines.
    pub tree: Tree,
    /// Its positions.
    pub covers: Vec<Cover>,
}
