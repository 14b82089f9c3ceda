//! Building a tile's tree, from the top down by the surface area heuristic.
//!
//! A leaf costs the same to test however few triangles it has, so a split is priced by the leaves that it will need.

use glam::{Vec2, Vec3};

use super::{LEAF, Leaf, Node, Occluder, Tree, WIDE};

/// Metres by which each box is grown, so that rounding cannot make a segment miss it and meet its triangle.
const PADDING: f32 = 0.004;
/// From this depth on, sets are halved, which bounds the depth whatever the triangles.
const DEEP: usize = 8;
const BINS: usize = 32;
/// Lines of sight are nearly level, so they meet the top of a box this much less often than a side of the same area.
const STEEPNESS: f32 = 0.1;
/// They are about this many metres long, so some begin inside a box.
const LENGTH: f32 = 20.0;

#[derive(Clone, Copy)]
struct Bounds([Vec3; 2]);

impl Bounds {
    const EMPTY: Self = Self([Vec3::splat(1e30), Vec3::splat(-1e30)]);

    fn with(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    fn of(items: &[Item]) -> Self {
        items
            .iter()
            .fold(Self::EMPTY, |all, item| all.with(item.bounds))
    }

    /// What `count` triangles within it are likely to cost.
    fn cost(self, count: usize) -> f32 {
        let size = (self.0[1] - self.0[0]).max(Vec3::ZERO);
        (size.y * (size.x + size.z) + (STEEPNESS + size.y / LENGTH) * size.z * size.x)
            * count.div_ceil(WIDE) as f32
    }
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    corners: [Vec3; 3],
}

impl Item {
    /// How likely a line is to meet it, in the units of [`Bounds::cost`].
    fn odds(&self) -> f32 {
        let normal = (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0]);
        ((populace_core::flat(normal).length() + STEEPNESS * normal.y.abs()) / 2.0)
            .min(self.bounds.cost(1))
    }

    fn middle(&self, axis: usize) -> f32 {
        self.bounds.0[0][axis] + self.bounds.0[1][axis]
    }
}

impl Tree {
    /// The tree of `occluders`, for segments over a rectangle of the map.
    pub fn new(occluders: &[Occluder], over: [Vec2; 2]) -> Self {
        let mut tree = Draft::default();
        for stops in [[true, true], [true, false], [false, true]] {
            let item = |&Occluder { corners, .. }: &Occluder| {
                let part = populace_core::clip_ring(&corners, over[0], over[1]);
                let bounds = part.iter().fold(Bounds::EMPTY, |all, &point| {
                    all.with(Bounds([point - PADDING, point + PADDING]))
                });
                (!part.is_empty()).then_some(Item { bounds, corners })
            };
            let mut items: Vec<_> = occluders
                .iter()
                .filter(|occluder| occluder.stops == stops)
                .filter_map(item)
                .collect();
            if !items.is_empty() {
                let root = tree.add_node(&mut items, 0) + 1;
                tree.add_roots(stops.map(|stops| if stops { root } else { 0 }));
            }
        }
        tree.finish()
    }

    /// Takes in the tree of another piece.
    pub fn merge(&mut self, other: &Self) {
        if self.nodes.is_empty() {
            return self.clone_from(other);
        }
        let mut both = Draft::default();
        both.take(self);
        both.take(other);
        *self = both.finish();
    }
}

/// A tree whose bounds are still in metres.
#[derive(Default)]
struct Draft {
    nodes: Vec<Vec<(Bounds, u32)>>,
    leaves: Vec<Leaf>,
    roots: [u32; 2],
}

impl Draft {
    fn take(&mut self, tree: &Tree) {
        let nodes = self.nodes.len() as u32;
        let leaves = self.leaves.len() as u32;
        let child = |node: &Node, lane: usize| {
            let corners =
                [0, 1].map(|side| Vec3::from(node.bounds.map(|axis| f32::from(axis[side][lane]))));
            let child = node.children[lane].wrapping_add(if node.children[lane] >= LEAF {
                leaves
            } else {
                nodes
            });
            (lane == 0 || corners[0].x <= corners[1].x).then(|| {
                (
                    Bounds(corners.map(|corner| corner / tree.density + tree.origin)),
                    child,
                )
            })
        };
        self.nodes.extend(
            tree.nodes
                .iter()
                .map(|node| (0..WIDE).filter_map(|lane| child(node, lane)).collect()),
        );
        self.leaves.extend(&tree.leaves);
        self.add_roots(
            tree.roots
                .map(|root| if root == 0 { 0 } else { root + nodes }),
        );
    }

    /// Rounds each bound outward to 16 bits, which puts a node in two cache lines.
    fn finish(self) -> Tree {
        let Bounds([origin, far]) = self
            .nodes
            .iter()
            .flatten()
            .fold(Bounds::EMPTY, |all, child| all.with(child.0));
        let density = 65_000.0 / (far - origin).max_element().max(32.0);
        let node = |children: &Vec<(Bounds, u32)>| {
            let mut node = Node {
                bounds: [[[u16::MAX; WIDE], [0; WIDE]]; 3],
                children: [children[0].1; WIDE],
            };
            for (lane, &(Bounds([low, high]), child)) in children.iter().enumerate() {
                node.children[lane] = child;
                for (axis, [least, greatest]) in node.bounds.iter_mut().enumerate() {
                    least[lane] = ((low - origin)[axis] * density) as u16;
                    greatest[lane] = ((high - origin)[axis] * density + 1.0) as u16;
                }
            }
            node
        };
        Tree {
            nodes: self.nodes.iter().map(node).collect(),
            leaves: self.leaves.into(),
            roots: self.roots,
            origin,
            density,
        }
    }

    fn add_roots(&mut self, roots: [u32; 2]) {
        for (line, root) in roots.into_iter().enumerate().filter(|&(_, root)| root != 0) {
            let whole = |root: u32| {
                (
                    self.nodes[root as usize - 1]
                        .iter()
                        .fold(Bounds::EMPTY, |all, child| all.with(child.0)),
                    root - 1,
                )
            };
            self.roots[line] = match self.roots[line] {
                0 => root,
                old => self.push_node([old, root].map(whole).into()) + 1,
            };
        }
    }

    fn push_node(&mut self, children: Vec<(Bounds, u32)>) -> u32 {
        self.nodes.push(children);
        self.nodes.len() as u32 - 1
    }

    fn add_node(&mut self, items: &mut [Item], depth: usize) -> u32 {
        let mut sets = vec![(Bounds::of(items), items)];
        let weight = |(bounds, set): &(Bounds, &mut [Item])| {
            if depth < DEEP {
                bounds.cost(1)
            } else {
                set.len() as f32
            }
        };
        while sets.len() < WIDE
            && let Some(costliest) = (0..sets.len())
                .filter(|&set| sets[set].1.len() > WIDE)
                .max_by(|&a, &b| weight(&sets[a]).total_cmp(&weight(&sets[b])))
        {
            let (_, set) = sets.swap_remove(costliest);
            let middle = split(set, depth >= DEEP);
            let (before, after) = set.split_at_mut(middle);
            sets.extend([before, after].map(|set| (Bounds::of(set), set)));
        }
        // The child that is most likely to end the search is visited first.
        sets.sort_by_cached_key(|(bounds, set)| {
            !(set.iter().map(Item::odds).sum::<f32>() / bounds.cost(1)).to_bits()
        });
        let mut add = |(bounds, set): (Bounds, &mut [Item])| {
            (
                bounds,
                if set.len() > WIDE {
                    self.add_node(set, depth + 1)
                } else {
                    self.add_leaf(set)
                },
            )
        };
        let children: Vec<_> = sets.into_iter().map(&mut add).collect();
        self.push_node(children)
    }

    fn add_leaf(&mut self, items: &[Item]) -> u32 {
        let lanes = |axis: usize, corner: usize| {
            std::array::from_fn(|lane| {
                items
                    .get(lane)
                    .map_or(0.0, |item| item.corners[corner][axis])
            })
        };
        self.leaves.push(Leaf {
            corners: std::array::from_fn(|axis| std::array::from_fn(|corner| lanes(axis, corner))),
        });
        LEAF | (self.leaves.len() as u32 - 1)
    }
}

/// Orders `items` so that the cheapest split of them is at the place that it gives.
fn split(items: &mut [Item], halves: bool) -> usize {
    let count = items.len();
    // A large set is tried at a few places only, each of which leaves full leaves before it.
    let stride = if count <= 8 * WIDE {
        1
    } else {
        (count / BINS).next_multiple_of(WIDE)
    };
    let mut best = (f32::INFINITY, 0, count / 2);
    let mut order = Vec::new();
    let sort = |order: &mut Vec<(f32, u32)>, items: &[Item], axis: usize| {
        *order = items
            .iter()
            .zip(0..)
            .map(|(item, place)| (item.middle(axis), place))
            .collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    };
    for axis in 0..3 {
        sort(&mut order, items, axis);
        let runs: Vec<_> = order
            .chunks(stride)
            .map(|run| {
                run.iter().fold(Bounds::EMPTY, |all, &(_, at)| {
                    all.with(items[at as usize].bounds)
                })
            })
            .collect();
        let mut after = runs.clone();
        (1..after.len())
            .rev()
            .for_each(|run| after[run - 1] = after[run - 1].with(after[run]));
        let mut before = Bounds::EMPTY;
        for run in 1..runs.len() {
            before = before.with(runs[run - 1]);
            let cost = before.cost(run * stride) + after[run].cost(count - run * stride);
            let is_better =
                (cost, (run * stride).abs_diff(count / 2)) < (best.0, best.2.abs_diff(count / 2));
            if is_better && (!halves || run == runs.len() / 2) {
                best = (cost, axis, run * stride);
            }
        }
    }
    sort(&mut order, items, best.1);
    let sorted: Vec<_> = order
        .iter()
        .map(|&(_, place)| items[place as usize])
        .collect();
    items.copy_from_slice(&sorted);
    best.2
}
