//! Testing many segments at once.
//!
//! One segment alone waits on memory at every node. So a few dozen take turns: each does one node or one leaf, and has
//! the next fetched while the others work. The triangle test is that of Woop, Benthin and Wald, "Watertight ray/triangle
//! intersection" (2013): two triangles work out their shared edge to the same bits, so nothing slips between them.

use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, Simd, prefetch};
use populace_core::{TilesAlong, flat};
use populace_nav::mesh::Atlas;

use super::{LEAF, Leaf, Line, Node, STACK, Tree, WIDE};

/// How many segments take turns.
const TURNS: usize = 32;

/// Writes for each of `segments` whether no triangle stops it. `trees` has one for each tile of `atlas`.
pub fn test_segments(
    simd: Simd,
    atlas: &Atlas,
    trees: &[Tree],
    line: Line,
    segments: &[[Vec3; 2]],
    clear: &mut [bool],
) {
    simd.run_by_eight(Batch { atlas, trees, line, segments, clear });
}

struct Batch<'a> {
    atlas: &'a Atlas,
    trees: &'a [Tree],
    line: Line,
    segments: &'a [[Vec3; 2]],
    clear: &'a mut [bool],
}

/// A segment that is being tested.
#[derive(Clone, Copy, Default)]
struct Probe<'a> {
    number: usize,
    from: [f32; 3],
    /// One over its extent on each axis.
    rate: [f32; 3],
    /// For each axis, the row of a node's bounds that it meets first, and the other.
    near: [u8; 3],
    far: [u8; 3],
    /// The axes, with the one last that it runs most along; its start on those; and what shears it onto the last.
    axes: [u8; 3],
    start: [f32; 3],
    shear: [f32; 3],
    tiles: TilesAlong,
    nodes: &'a [Node],
    leaves: &'a [Leaf],
    /// How much of its stack is in use.
    height: usize,
}

impl Probe<'_> {
    #[inline(always)]
    fn new(number: usize, [from, to]: [Vec3; 2]) -> Self {
        let extent = Vec3::select((to - from).abs().cmplt(Vec3::splat(1e-12)), Vec3::splat(1e-12), to - from);
        let (size, rate) = (extent.abs(), (Vec3::ONE / extent).to_array());
        let last = std::hint::select_unpredictable(size.z > size.x.max(size.y), 2, usize::from(size.y > size.x));
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][last];
        let (extent, from_axes) = (extent.to_array(), from.to_array());
        let back = |axis: usize| 3 * u8::from(extent[axis] < 0.0);
        Self {
            number,
            from: from_axes,
            rate,
            near: [back(0), 1 + back(1), 2 + back(2)],
            far: [3 - back(0), 4 - back(1), 5 - back(2)],
            axes: [axes[0] as u8, axes[1] as u8, axes[2] as u8],
            start: [from_axes[axes[0]], from_axes[axes[1]], from_axes[last]],
            shear: [extent[axes[0]] * rate[last], extent[axes[1]] * rate[last], rate[last]],
            tiles: TilesAlong::new(flat(from), flat(to)),
            ..Self::default()
        }
    }

    /// A bit for each child of `node` that it meets.
    #[inline(always)]
    fn meets<L: Lanes>(&self, lanes: L, node: &Node) -> u32 {
        let mut bits = 0;
        for lane in (0..WIDE / L::WIDTH).map(|vector| vector * L::WIDTH) {
            let (mut enters, mut leaves) = (lanes.splat(0.0), lanes.splat(1.0));
            for axis in 0..3 {
                let (from, rate) = (lanes.splat(self.from[axis]), lanes.splat(self.rate[axis]));
                enters =
                    lanes.max(enters, (lanes.load(&node.bounds[usize::from(self.near[axis])][lane..]) - from) * rate);
                leaves =
                    lanes.min(leaves, (lanes.load(&node.bounds[usize::from(self.far[axis])][lane..]) - from) * rate);
            }
            bits |= lanes.bits(lanes.le(enters, leaves)) << lane;
        }
        bits
    }

    /// Whether a triangle of `leaf` stops it.
    #[inline(always)]
    fn hits<L: Lanes>(&self, lanes: L, leaf: &Leaf) -> bool {
        let (zero, mut bits) = (lanes.splat(0.0), 0);
        let rows = [
            &leaf.corners[usize::from(self.axes[0])],
            &leaf.corners[usize::from(self.axes[1])],
            &leaf.corners[usize::from(self.axes[2])],
        ];
        for lane in (0..WIDE / L::WIDTH).map(|vector| vector * L::WIDTH) {
            let (mut x, mut y, mut z) = ([zero; 3], [zero; 3], [zero; 3]);
            for corner in 0..3 {
                z[corner] = lanes.load(&rows[2][corner][lane..]) - lanes.splat(self.start[2]);
                x[corner] = lanes.load(&rows[0][corner][lane..])
                    - lanes.splat(self.start[0])
                    - lanes.splat(self.shear[0]) * z[corner];
                y[corner] = lanes.load(&rows[1][corner][lane..])
                    - lanes.splat(self.start[1])
                    - lanes.splat(self.shear[1]) * z[corner];
            }
            let (u, v, w) = (x[2] * y[1] - y[2] * x[1], x[0] * y[2] - y[0] * x[2], x[1] * y[0] - y[1] * x[0]);
            let is_within =
                lanes.le(zero, lanes.min(u, lanes.min(v, w))) | lanes.le(lanes.max(u, lanes.max(v, w)), zero);
            // The share of the segment is `depth / area`. Both are multiplied by `area`, which saves dividing.
            let (area, depth) = (u + v + w, (u * z[0] + v * z[1] + w * z[2]) * lanes.splat(self.shear[2]));
            bits |= lanes.bits(is_within & lanes.lt(zero, depth * area) & lanes.lt(lanes.abs(depth), lanes.abs(area)));
        }
        bits != 0
    }
}

/// The probes that wait for a tile, for a node and for a leaf. Sorting them so leaves nothing to mispredict.
struct Lines {
    turns: [[u8; TURNS]; 4],
    counts: [usize; 4],
}

const TILE: usize = 0;
const NODE: usize = 1;

impl Lines {
    #[inline(always)]
    fn add(&mut self, line: usize, turn: usize) {
        self.turns[line % 4][self.counts[line % 4] % TURNS] = turn as u8;
        self.counts[line % 4] += 1;
    }

    #[inline(always)]
    fn take(&mut self, line: usize) -> impl Iterator<Item = usize> + use<> {
        let (turns, count) = (self.turns[line], std::mem::take(&mut self.counts[line]));
        (0..count).map(move |place| usize::from(turns[place % TURNS]) % TURNS)
    }

    /// Puts a probe in line for the top of its stack, and fetches that.
    #[inline(always)]
    fn queue(&mut self, turn: usize, probe: &Probe<'_>, stack: &[u32; STACK + WIDE]) {
        use std::hint::select_unpredictable as select;
        let top = stack[probe.height.saturating_sub(1) % stack.len()];
        let is_leaf = top >= LEAF;
        let (bytes, size) = select(
            is_leaf,
            (bytemuck::cast_slice::<_, u8>(probe.leaves), size_of::<Leaf>()),
            (bytemuck::cast_slice(probe.nodes), size_of::<Node>()),
        );
        let start = (top & !LEAF) as usize * size;
        for offset in [0, 64, 128, 192, size - 1] {
            prefetch(bytes, start + offset);
        }
        self.add(select(probe.height == 0, TILE, NODE + usize::from(is_leaf)), turn);
    }
}

/// For each set of children, their lanes in order, one in each byte.
static LANES_OF: [u64; 256] = {
    let (mut table, mut bits) = ([0; 256], 1_usize);
    while bits < 256 {
        table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros() as u64;
        bits += 1;
    }
    table
};

impl Kernel for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { atlas, trees, line, segments, clear } = self;
        let (mut probes, mut stacks) = ([Probe::default(); TURNS], [[0; STACK + WIDE]; TURNS]);
        let (mut lines, mut waiting) = (Lines { turns: [[0; TURNS]; 4], counts: [0; 4] }, segments.iter().enumerate());
        (0..TURNS.min(segments.len())).for_each(|turn| lines.add(TILE, turn));
        clear.fill(true);
        while lines.counts != [0; 4] {
            for turn in lines.take(TILE) {
                let probe = &mut probes[turn];
                let Some(cell) = probe.tiles.next().or_else(|| {
                    *probe = waiting.next().map(|(number, &segment)| Probe::new(number, segment))?;
                    probe.tiles.next()
                }) else {
                    continue;
                };
                if let Some(tree) = atlas.find(cell).map(|tile| &trees[tile]) {
                    let root = tree.roots[line as usize];
                    (probe.nodes, probe.leaves, probe.height) = (&tree.nodes, &tree.leaves, usize::from(root != 0));
                    stacks[turn][0] = root.wrapping_sub(1);
                }
                lines.queue(turn, probe, &stacks[turn]);
            }
            for turn in lines.take(NODE) {
                let (probe, stack) = (&mut probes[turn], &mut stacks[turn]);
                let node = &probe.nodes[stack[probe.height - 1] as usize];
                let bits = probe.meets(lanes, node);
                let (order, room) = (LANES_OF[bits as usize % 256], &mut stack[probe.height - 1..][..WIDE]);
                for (place, child) in room.iter_mut().enumerate().take(4) {
                    *child = node.children[(order >> (8 * place)) as usize % WIDE];
                }
                if order >> 32 != 0 {
                    (4..WIDE).for_each(|place| room[place] = node.children[(order >> (8 * place)) as usize % WIDE]);
                }
                probe.height = probe.height - 1 + bits.count_ones() as usize;
                lines.queue(turn, probe, stack);
            }
            for turn in lines.take(NODE + 1) {
                let (probe, stack) = (&mut probes[turn], &stacks[turn]);
                let hits = probe.hits(lanes, &probe.leaves[(stack[probe.height - 1] & !LEAF) as usize]);
                probe.height = std::hint::select_unpredictable(hits, 0, probe.height - 1);
                probe.tiles.end_if(hits);
                clear[probe.number] = !hits;
                lines.queue(turn, probe, stack);
            }
        }
    }
}
