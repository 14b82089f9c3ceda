//! Testing many segments at once.
//!
//! One segment alone waits on memory at every node. So a few dozen take turns: each does one node or one leaf, and has
//! the next fetched while the others work. The triangle test is that of Woop, Benthin and Wald, "Watertight ray/triangle
//! intersection" (2013): two triangles work out their shared edge to the same bits, so nothing slips between them.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use bytemuck::Pod;
use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, Simd, prefetch};
use populace_core::{TilesAlong, flat};
use populace_nav::mesh::Atlas;

use super::{LEAF, Leaf, LineKind, Node, STACK, Tree, WIDE};

/// How many segments take turns.
const TURNS: usize = 32;

/// Writes for each of `segments` whether no triangle stops it. `trees` has one for each tile of `atlas`.
pub fn test_segments(
    simd: Simd,
    atlas: &Atlas,
    trees: &[Tree],
    line: LineKind,
    segments: &[[Vec3; 2]],
    clear: &mut [bool],
) {
    simd.run_by_eight(Batch {
        atlas,
        trees,
        line,
        segments,
        clear,
    });
}

struct Batch<'a> {
    atlas: &'a Atlas,
    trees: &'a [Tree],
    line: LineKind,
    segments: &'a [[Vec3; 2]],
    clear: &'a mut [bool],
}

/// A segment, in the form that a test against boxes wants.
#[derive(Clone, Copy, Default)]
struct Segment {
    start: Vec3,
    /// One over its extent on each axis.
    rate: Vec3,
}

/// The shift that moves a float's sign to the bit `WIDE`.
const SIGN_TO_WIDE: u32 = 31 - WIDE.ilog2();

/// A segment that is being tested.
#[derive(Clone, Copy, Default)]
struct Probe<'a> {
    nodes: &'a [Node],
    leaves: &'a [Leaf],
    /// The node or the leaf that it comes to next.
    next: u32,
    /// How much of its stack is in use.
    height: u32,
    /// It, in the units of its tree and in metres.
    in_tree: Segment,
    in_metres: Segment,
    /// For each axis, the bit `WIDE` says that it meets the greater bounds first.
    back: [u8; 3],
    /// The axes, with the one last that it runs most along; its start on those; and what shears it onto the last.
    axes: [u8; 3],
    start: [f32; 3],
    shear: [f32; 3],
    number: u32,
    tiles: TilesAlong,
}

/// Each entry is the number of a node, above a bit for each child of it that is still to be visited. The first is zero.
type Stack = [u32; STACK];

impl<'a> Probe<'a> {
    #[inline(always)]
    fn begin(&mut self, number: usize, from: Vec3, to: Vec3) {
        let extent = Vec3::select(
            (to - from).abs().cmplt(Vec3::splat(1e-12)),
            Vec3::splat(1e-12),
            to - from,
        );
        let size = extent.abs();
        let rate = Vec3::ONE / extent;
        // `last` is the axis that it runs most along. Both 2 and 3 mean Z, and each `% 4` saves a bounds check.
        let last = (usize::from(size.y > size.x)
            | usize::from((size.z > size.x) & (size.z > size.y)) << 1)
            % 4;
        self.number = number as u32;
        self.in_metres = Segment { start: from, rate };
        self.axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2], [0, 1, 2]][last];
        let turned = |vector: Vec3| {
            self.axes
                .map(|axis| vector.extend(0.0).to_array()[usize::from(axis) % 4])
        };
        let [across, up, _] = turned(extent);
        let [.., along] = turned(rate);
        self.start = turned(from);
        self.shear = [across * along, up * along, along];
        self.back = extent
            .to_array()
            .map(|axis| (axis.to_bits() >> SIGN_TO_WIDE) as u8);
        self.tiles = TilesAlong::new(flat(from), flat(to));
    }

    /// Starts at `root`.
    #[inline(always)]
    fn enter(&mut self, tree: &'a Tree, root: u32) {
        self.nodes = &tree.nodes;
        self.leaves = &tree.leaves;
        self.next = root;
        self.height = 1;
        self.in_tree = Segment {
            start: (self.in_metres.start - tree.origin) * tree.density,
            rate: self.in_metres.rate * (1.0 / tree.density),
        };
    }

    /// A bit for each child of `node` that it meets.
    #[inline(always)]
    fn meets<L: Lanes>(&self, lanes: L, node: &Node) -> u32 {
        let mut bits = 0;
        for lane in (0..WIDE / L::WIDTH).map(|vector| vector * L::WIDTH) {
            let mut enters = lanes.splat(0.0);
            let mut exits = lanes.splat(1.0);
            for axis in 0..3 {
                let from = lanes.splat(self.in_tree.start[axis]);
                let rate = lanes.splat(self.in_tree.rate[axis]);
                let rows = node.bounds[axis].as_flattened();
                let near = usize::from(self.back[axis]) & WIDE;
                let far = &rows[near ^ WIDE..][..WIDE];
                let near = &rows[near..][..WIDE];
                enters = lanes.max(enters, (lanes.load_u16(&near[lane..]) - from) * rate);
                exits = lanes.min(exits, (lanes.load_u16(&far[lane..]) - from) * rate);
            }
            bits |= lanes.bits(lanes.le(enters, exits)) << lane;
        }
        bits
    }

    /// Whether a triangle of `leaf` stops it.
    #[inline(always)]
    fn hits<L: Lanes>(&self, lanes: L, leaf: &Leaf) -> bool {
        let zero = lanes.splat(0.0);
        let mut bits = 0;
        let rows = self.axes.map(|axis| &leaf.corners[usize::from(axis)]);
        for lane in (0..WIDE / L::WIDTH).map(|vector| vector * L::WIDTH) {
            let mut x = [zero; 3];
            let mut y = [zero; 3];
            let mut z = [zero; 3];
            for corner in 0..3 {
                z[corner] = lanes.load(&rows[2][corner][lane..]) - lanes.splat(self.start[2]);
                x[corner] = lanes.load(&rows[0][corner][lane..])
                    - lanes.splat(self.start[0])
                    - lanes.splat(self.shear[0]) * z[corner];
                y[corner] = lanes.load(&rows[1][corner][lane..])
                    - lanes.splat(self.start[1])
                    - lanes.splat(self.shear[1]) * z[corner];
            }
            let u = x[2] * y[1] - y[2] * x[1];
            let v = x[0] * y[2] - y[0] * x[2];
            let w = x[1] * y[0] - y[1] * x[0];
            let is_within = lanes.le(zero, lanes.min(u, lanes.min(v, w)))
                | lanes.le(lanes.max(u, lanes.max(v, w)), zero);
            // The share of the segment is `depth / area`. Both are multiplied by `area`, which saves dividing.
            let area = u + v + w;
            let depth = (u * z[0] + v * z[1] + w * z[2]) * lanes.splat(self.shear[2]);
            bits |= lanes.bits(
                is_within
                    & lanes.lt(zero, depth * area)
                    & lanes.lt(lanes.abs(depth), lanes.abs(area)),
            );
        }
        bits != 0
    }

    /// Moves on to one of the children of its node that it has `met`, or else to one that is waiting, or else to the next tile.
    #[inline(always)]
    fn descend(&mut self, stack: &mut Stack, met: u32, queues: &mut [Queue<'_>; 3], turn: usize) {
        let below = self.height.wrapping_sub(1);
        let (entry, height) = select(
            met == 0,
            (stack[below as usize % STACK], below),
            (self.next << WIDE | met, self.height),
        );
        let rest = entry & entry.wrapping_sub(1);
        stack[height as usize % STACK] = rest;
        self.height = height + u32::from(rest as u8 != 0);
        // With none left it reads the root, which is in the cache.
        let root = self.nodes.len() as u32 - 1;
        self.next = self.nodes[select(entry == 0, root, entry >> WIDE) as usize].children
            [entry.trailing_zeros() as usize % WIDE];
        let is_done = entry == 0;
        let is_node = (entry != 0) & (self.next < LEAF);

        queues[TILES].add_if(is_done, turn);
        queues[NODES].add_if(is_node, turn);
        queues[LEAVES].add_if(!is_done & !is_node, turn);
    }
}

/// Has some cache lines of a row fetched.
#[inline(always)]
fn fetch<T: Pod>(rows: &[T], row: u32, lines: Range<usize>) {
    lines.for_each(|line| {
        prefetch(
            bytemuck::cast_slice::<_, u8>(rows),
            row as usize * size_of::<T>() + 64 * line,
        )
    });
}

/// The cache lines of a node, and those of a leaf, which are fetched in two goes.
const NODE_LINES: Range<usize> = 0..2;
const START_OF_LEAF: Range<usize> = 0..1;
const REST_OF_LEAF: Range<usize> = 1..5;

const TILES: usize = 0;
const NODES: usize = 1;
const LEAVES: usize = 2;

/// The probes that wait for a tile, for a node or for a leaf. Sorting them so leaves nothing to mispredict.
struct Queue<'a> {
    turns: &'a mut [u8; TURNS],
    count: usize,
}

impl Queue<'_> {
    #[inline(always)]
    fn add_if(&mut self, is_added: bool, turn: usize) {
        self.turns[self.count % TURNS] = turn as u8;
        self.count += usize::from(is_added);
    }

    #[inline(always)]
    fn turns(&self) -> impl Iterator<Item = usize> {
        self.turns[..self.count]
            .iter()
            .map(|&turn| usize::from(turn) % TURNS)
    }
}

impl Kernel for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self {
            atlas,
            trees,
            line,
            segments,
            clear,
        } = self;
        let mut probes = [Probe::default(); TURNS];
        let mut stacks = [[0; STACK]; TURNS];
        let mut waiting = segments.iter().enumerate();

        let mut turns = [std::array::from_fn::<_, TURNS, _>(|turn| turn as u8); 3];
        let mut counts = [TURNS.min(segments.len()), 0, 0];
        let mut entering = [(0, 0); TURNS];
        clear.fill(true);
        while counts != [0; 3] {
            let before = turns;
            let those = |kind: usize| {
                before[kind][..counts[kind]]
                    .iter()
                    .map(|&turn| usize::from(turn) % TURNS)
            };
            let mut queues = turns.each_mut().map(|turns| Queue { turns, count: 0 });
            let mut count = 0;
            for turn in those(TILES) {
                let probe = &mut probes[turn];
                if probe.tiles.is_done() {
                    let Some((number, &segment)) = waiting.next() else {
                        continue;
                    };
                    probe.begin(number, segment[0], segment[1]);
                }
                entering[count % TURNS] = (
                    turn,
                    probe
                        .tiles
                        .next()
                        .and_then(|cell| atlas.find(cell))
                        .unwrap_or(trees.len()),
                );
                prefetch(trees, entering[count % TURNS].1);
                count += 1;
            }
            for &(turn, tile) in &entering[..count] {
                let probe = &mut probes[turn % TURNS];
                let tree = trees
                    .get(tile)
                    .filter(|tree| tree.roots[line as usize] != 0);
                if let Some(tree) = tree {
                    // A root is stored plus one, so that zero means none.
                    probe.enter(tree, tree.roots[line as usize] - 1);
                }
                queues[NODES].add_if(tree.is_some(), turn);
                queues[TILES].add_if(tree.is_none(), turn);
            }

            those(LEAVES).for_each(|turn| {
                fetch(probes[turn].leaves, probes[turn].next & !LEAF, REST_OF_LEAF)
            });
            for turn in those(NODES) {
                let probe = &mut probes[turn];
                let met = probe.meets(lanes, &probe.nodes[probe.next as usize]);
                probe.descend(&mut stacks[turn], met, &mut queues, turn);
            }
            for turn in those(LEAVES) {
                let probe = &mut probes[turn];
                let hits = probe.hits(lanes, &probe.leaves[(probe.next & !LEAF) as usize]);
                probe.height = select(hits, 1, probe.height);
                clear[probe.number as usize] = !hits;
                probe.tiles.end_if(hits);
                probe.descend(&mut stacks[turn], 0, &mut queues, turn);
            }
            // A page that is not in the TLB stalls its prefetch. In a row, several such stalls overlap.
            queues[NODES]
                .turns()
                .for_each(|turn| fetch(probes[turn].nodes, probes[turn].next, NODE_LINES));
            queues[LEAVES].turns().for_each(|turn| {
                fetch(
                    probes[turn].leaves,
                    probes[turn].next & !LEAF,
                    START_OF_LEAF,
                )
            });
            counts = queues.map(|queue| queue.count);
        }
    }
}
