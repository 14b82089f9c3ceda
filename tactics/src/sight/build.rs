//! Building a tile's tree, from the top down by the surface area heuristic.
//!
//! A leaf costs the same to test however few triangles it has, so a split is priced by the leaves that it will need.

use glam::{Vec2, Vec3};

use super::{LEAF, Leaf, Node, Occluder, Tree, WIDE};

/// The least X of a child that is not there. Its greatest is the opposite, so nothing meets it.
pub(super) const NOWHERE: f32 = 1e30;
/// Metres by which each box is grown, so that rounding cannot make a segment miss it and meet its triangle.
const PADDING: f32 = 0.004;
/// From this depth on, sets are halved, which bounds the depth whatever the triangles.
const DEEP: usize = 8;
const BINS: usize = 32;

#[derive(Clone, Copy)]
struct Bounds([Vec3; 2]);

impl Bounds {
    const EMPTY: Self = Self([Vec3::splat(NOWHERE), Vec3::splat(-NOWHERE)]);

    fn with(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    fn of(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.with(item.bounds))
    }

    /// What `count` triangles within it are likely to cost.
    fn cost(self, count: usize) -> f32 {
        let size = (self.0[1] - self.0[0]).max(Vec3::ZERO);
        (size.x * size.y + size.y * size.z + size.z * size.x) * count.div_ceil(WIDE) as f32
    }
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    corners: [Vec3; 3],
}

impl Item {
    fn middle(&self, axis: usize) -> f32 {
        self.bounds.0[0][axis] + self.bounds.0[1][axis]
    }
}

impl Tree {
    /// The tree of `occluders`, for segments over a rectangle of the map.
    pub fn new(occluders: &[Occluder], over: [Vec2; 2]) -> Self {
        let mut tree = Self::default();
        for stops in [[true, true], [true, false], [false, true]] {
            let item = |&Occluder { corners, .. }: &Occluder| {
                let part = populace_core::clip_ring(&corners, over);
                let bounds =
                    part.iter().fold(Bounds::EMPTY, |all, &point| all.with(Bounds([point - PADDING, point + PADDING])));
                (!part.is_empty()).then_some(Item { bounds, corners })
            };
            let mut items: Vec<_> =
                occluders.iter().filter(|occluder| occluder.stops == stops).filter_map(item).collect();
            if !items.is_empty() {
                let root = tree.add_node(&mut items, 0) + 1;
                tree.add_roots(stops.map(|stops| if stops { root } else { 0 }));
            }
        }
        tree
    }

    /// Takes in the tree of another piece.
    pub fn merge(&mut self, other: &Self) {
        let (nodes, leaves) = (self.nodes.len() as u32, self.leaves.len() as u32);
        let shift = |child: u32| child.wrapping_add(if child >= LEAF { leaves } else { nodes });
        self.nodes.extend(other.nodes.iter().map(|node| Node { children: node.children.map(shift), ..*node }));
        self.leaves.extend(&other.leaves);
        self.add_roots(other.roots.map(|root| if root == 0 { 0 } else { root + nodes }));
    }

    fn add_roots(&mut self, roots: [u32; 2]) {
        for (line, root) in roots.into_iter().enumerate().filter(|&(_, root)| root != 0) {
            let everywhere = Bounds([Vec3::splat(-1e6), Vec3::splat(1e6)]);
            self.roots[line] = match self.roots[line] {
                0 => root,
                old => self.push_node(&[(everywhere, old - 1), (everywhere, root - 1)]) + 1,
            };
        }
    }

    fn push_node(&mut self, children: &[(Bounds, u32)]) -> u32 {
        let child = |lane: usize| children.get(lane).copied().unwrap_or((Bounds::EMPTY, 0));
        let bounds = std::array::from_fn(|row| std::array::from_fn(|lane| child(lane).0.0[row / 3][row % 3]));
        self.nodes.push(Node { bounds, children: std::array::from_fn(|lane| child(lane).1) });
        self.nodes.len() as u32 - 1
    }

    fn add_node(&mut self, items: &mut [Item], depth: usize) -> u32 {
        let mut sets = vec![(Bounds::of(items), items)];
        let weight = |(bounds, set): &(Bounds, &mut [Item])| {
            if depth < DEEP { bounds.cost(set.len()) } else { set.len() as f32 }
        };
        while sets.len() < WIDE
            && let Some(dearest) = (0..sets.len())
                .filter(|&set| sets[set].1.len() > WIDE)
                .max_by(|&a, &b| weight(&sets[a]).total_cmp(&weight(&sets[b])))
        {
            let (_, set) = sets.swap_remove(dearest);
            let middle = split(set, depth >= DEEP);
            let (before, after) = set.split_at_mut(middle);
            sets.extend([before, after].map(|set| (Bounds::of(set), set)));
        }
        // The last child is visited first, and the largest is the most likely to end the search.
        sets.sort_by(|a, b| a.0.cost(1).total_cmp(&b.0.cost(1)));
        let mut add = |(bounds, set): (Bounds, &mut [Item])| {
            (bounds, if set.len() > WIDE { self.add_node(set, depth + 1) } else { self.add_leaf(set) })
        };
        let children: Vec<_> = sets.into_iter().map(&mut add).collect();
        self.push_node(&children)
    }

    fn add_leaf(&mut self, items: &[Item]) -> u32 {
        let lanes = |axis: usize, corner: usize| {
            std::array::from_fn(|lane| items.get(lane).map_or(0.0, |item| item.corners[corner][axis]))
        };
        self.leaves
            .push(Leaf { corners: std::array::from_fn(|axis| std::array::from_fn(|corner| lanes(axis, corner))) });
        LEAF | (self.leaves.len() as u32 - 1)
    }
}

/// Orders `items` so that the cheapest split of them is at the place that it gives.
fn split(items: &mut [Item], halves: bool) -> usize {
    let count = items.len();
    // A large set is tried at a few places only, each of which leaves full leaves before it.
    let stride = if count <= 8 * WIDE { 1 } else { (count / BINS).next_multiple_of(WIDE) };
    let (mut best, mut order) = ((f32::INFINITY, 0, count / 2), Vec::new());
    let sort = |order: &mut Vec<(f32, u32)>, items: &[Item], axis: usize| {
        *order = items.iter().zip(0..).map(|(item, place)| (item.middle(axis), place)).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    };
    for axis in 0..3 {
        sort(&mut order, items, axis);
        let runs: Vec<_> = order
            .chunks(stride)
            .map(|run| run.iter().fold(Bounds::EMPTY, |all, &(_, at)| all.with(items[at as usize].bounds)))
            .collect();
        let mut after = runs.clone();
        (1..after.len()).rev().for_each(|run| after[run - 1] = after[run - 1].with(after[run]));
        let mut before = Bounds::EMPTY;
        for run in 1..runs.len() {
            before = before.with(runs[run - 1]);
            let cost = before.cost(run * stride) + after[run].cost(count - run * stride);
            let is_better = (cost, (run * stride).abs_diff(count / 2)) < (best.0, best.2.abs_diff(count / 2));
            if is_better && (!halves || run == runs.len() / 2) {
                best = (cost, axis, run * stride);
            }
        }
    }
    sort(&mut order, items, best.1);
    let sorted: Vec<_> = order.iter().map(|&(_, place)| items[place as usize]).collect();
    items.copy_from_slice(&sorted);
    best.2
}
