//! Lines of sight and of fire: a tree of triangles in each tile, and many segments tested together.

mod batch;
mod build;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Archive, Damage, Writer};
use serde::{Deserialize, Serialize};

pub use batch::test_segments;

/// The children of a node, and the triangles of a leaf.
const WIDE: usize = 8;
/// The bit of a child that makes the rest the number of a leaf.
const LEAF: u32 = 1 << 31;
/// No tree is as deep as this.
const STACK: usize = 32;

/// What a segment stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum LineKind {
    /// A look, which passes through glass.
    Sight,
    /// A shot, which passes through a bush.
    Fire,
}

/// A triangle, which blocks from both sides.
#[derive(Clone, Copy, Debug)]
pub struct Occluder {
    /// Its corners.
    pub corners: [Vec3; 3],
    /// Whether it stops each kind of [`LineKind`].
    pub stops: [bool; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(128))]
struct Node {
    /// For each axis, the least of each child and then the greatest, in the units of the tree. A place that is not used
    /// has those the wrong way round, and repeats the first child.
    bounds: [[[u16; WIDE]; 2]; 3],
    children: [u32; WIDE],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Leaf {
    /// By axis and then by corner. A place that is not used has all three corners at one point.
    corners: [[[f32; WIDE]; 3]; 3],
}

/// All that blocks lines in one tile. A child that is a node has a lower number than its parent.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "Encoded", try_from = "Encoded")]
#[repr(align(64))]
pub struct Tree {
    nodes: Box<[Node]>,
    leaves: Box<[Leaf]>,
    /// For each kind of line, one more than the node to start from, or zero if nothing stops it.
    roots: [u32; 2],
    /// Where bounds are counted from, and their units in a metre.
    origin: Vec3,
    density: f32,
}

/// The words of its nodes, those of its leaves, and the rest.
#[derive(Serialize, Deserialize)]
struct Encoded(Vec<u32>, Vec<f32>, ([u32; 2], Vec3, f32));

impl From<Tree> for Encoded {
    fn from(tree: Tree) -> Self {
        Self(
            bytemuck::cast_slice(&tree.nodes).to_vec(),
            bytemuck::cast_slice(&tree.leaves).to_vec(),
            (tree.roots, tree.origin, tree.density),
        )
    }
}

impl TryFrom<Encoded> for Tree {
    type Error = &'static str;

    fn try_from(
        Encoded(nodes, leaves, (roots, origin, density)): Encoded,
    ) -> Result<Self, Self::Error> {
        fn rows<T: Pod>(bytes: &[u8]) -> Box<[T]> {
            bytes
                .chunks_exact(size_of::<T>())
                .map(bytemuck::pod_read_unaligned)
                .collect()
        }
        let tree = Self {
            nodes: rows(bytemuck::cast_slice(&nodes)),
            leaves: rows(bytemuck::cast_slice(&leaves)),
            roots,
            origin,
            density,
        };
        tree.is_valid()
            .then_some(tree)
            .ok_or("the tree makes no sense")
    }
}

impl Tree {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.leaves[..])
    }

    /// Adds it to a tile's file.
    pub fn write(&self, out: &mut Writer) {
        out.rows("nodes", &self.nodes);
        out.rows("leaves", &self.leaves);
        out.value("roots", &(self.roots, self.origin, self.density));
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(file: &Archive<'_>) -> Result<Self, Damage> {
        let (roots, origin, density) = file.value("roots")?;
        let tree = Self {
            nodes: file.rows("nodes")?.into(),
            leaves: file.rows("leaves")?.into(),
            roots,
            origin,
            density,
        };
        Damage::check(tree.is_valid(), "nodes").map(|()| tree)
    }

    /// Whether each child exists, and no search can overflow its stack.
    pub fn is_valid(&self) -> bool {
        let mut depths = Vec::<usize>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let depth = |child: u32| match child.checked_sub(LEAF) {
                Some(leaf) => ((leaf as usize) < self.leaves.len()).then_some(1),
                None => depths.get(child as usize).copied(),
            };
            match node
                .children
                .into_iter()
                .try_fold(0, |most, child| Some(most.max(1 + depth(child)?)))
            {
                Some(depth @ ..STACK) => depths.push(depth),
                _ => return false,
            }
        }
        self.nodes.len() < 1 << (32 - WIDE)
            && self
                .roots
                .iter()
                .all(|&root| root as usize <= self.nodes.len())
    }
}
