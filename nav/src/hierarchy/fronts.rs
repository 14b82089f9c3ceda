//! The tree of fronts.
//!
//! Contracting a node joins all of its remaining neighbours with arcs. Nodes that are contracted one after another
//! and leave the same neighbours form a front: its own nodes come first, and then its boundary, the neighbours that
//! they leave. Each own node has a row, with an arc to every later place in the front. A boundary lies wholly within
//! the parent's front, so arcs need no node numbers: one small list for each front maps its boundary to places there.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::lanes::MAX_WIDTH;
use populace_core::{Jobs, NONE, state};

use super::graph::Graph;
use super::order::order;
use crate::Links;

/// The most nodes in a front. Pricing one takes time in the cube of its size.
pub(super) const MAX_FRONT: usize = 8192;
const MAX_ARCS: usize = 1 << 29;
/// What a front costs in bytes, and what an arc does, for deciding whether two fronts are smaller as one.
const FRONT_BYTES: usize = size_of::<Front>();
const ARC_BYTES: usize = 8;

/// The network is nothing like a map: it has no small separators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the network is too densely linked: the limits are {MAX_FRONT} nodes round any part of it, and {MAX_ARCS} \
     shortcuts in all"
)]
pub struct TooDense;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Front {
    /// A later front, or `NONE`.
    pub(super) parent: u32,
    first_arc: u32,
    first_boundary: u32,
    own: u16,
    size: u16,
}

impl Front {
    /// How many nodes are its own.
    #[inline]
    pub(super) fn own(&self) -> usize {
        self.own.into()
    }

    /// How many nodes it has, with its boundary.
    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size.into()
    }

    /// The arc from the own node at place `row` to the later place `column`.
    #[inline]
    pub(super) fn arc(&self, row: usize, column: usize) -> usize {
        self.first_arc as usize + row * (2 * self.size() - row - 1) / 2 + column - row - 1
    }

    /// All of its arcs.
    #[inline]
    pub(super) fn arcs(&self) -> Range<usize> {
        self.first_arc as usize..self.arc(self.own(), self.own() + 1)
    }

    #[inline]
    pub(super) fn boundary(&self) -> Range<usize> {
        self.first_boundary as usize..self.first_boundary as usize + self.size() - self.own()
    }
}

/// The front that owns a node, and its place there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C, packed(2))]
pub(super) struct Home {
    pub(super) front: u32,
    pub(super) place: u16,
}

/// The most that a climb from any front to its root passes.
#[derive(Clone, Copy, Default)]
pub(super) struct Height {
    pub(super) fronts: usize,
    pub(super) own: usize,
    /// With each front rounded up to whole vectors.
    pub(super) places: usize,
}

/// What only repairs and sweeps need to know of a front.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Kin {
    /// The rank of its first own node.
    pub(super) first_rank: u32,
    /// The first front of its subtree, of which it is the last.
    pub(super) subtree: u32,
}

/// All that the hierarchy knows without costs.
#[derive(Default)]
pub(crate) struct Fronts {
    /// Children come before their parent, and a subtree is contiguous.
    pub(super) fronts: Vec<Front>,
    pub(super) kin: Vec<Kin>,
    /// For each boundary, the places of its nodes in the parent's front, ascending.
    pub(super) boundaries: Vec<u16>,
    /// A node with no links has the front `NONE`.
    pub(super) homes: Vec<Home>,
    /// The node with each rank.
    pub(super) nodes: Vec<u32>,
    /// The end of the arcs. Their numbers start at `MAX_WIDTH`, so that a vector may begin before the first.
    pub(super) arcs: usize,
    pub(super) height: Height,
}

/// A front that has no parent yet.
struct Orphan {
    front: usize,
    /// Ranks, in any order.
    boundary: Vec<u32>,
}

impl Fronts {
    pub(crate) fn build(
        links: &Links,
        positions: &[Vec3],
        jobs: &mut Jobs,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Self, TooDense> {
        let graph = Self::graph(links, |_| true);
        Self::contract(&graph, order(&graph, positions, jobs, progress)?)
    }

    /// The fronts of just the links that `keep` takes. The order of the whole network serves any part of it.
    pub(crate) fn of_part(&self, links: &Links, keep: impl Fn(usize) -> bool) -> Self {
        Self::contract(&Self::graph(links, keep), self.nodes.clone())
            .expect("a part is no denser than the whole")
    }

    fn graph(links: &Links, keep: impl Fn(usize) -> bool) -> Graph {
        let pairs: Vec<_> = links
            .iter()
            .filter(|&(_, link)| keep(link))
            .map(|(from, link)| (from, links.target(link)))
            .collect();
        Graph::from_pairs(links.nodes(), &pairs)
    }

    fn contract(graph: &Graph, mut order: Vec<u32>) -> Result<Self, TooDense> {
        order.retain(|&node| !graph.neighbours(node as usize).is_empty());
        let (order, children) = postorder(graph, &order);
        let mut rank = vec![0; graph.len()];
        order
            .iter()
            .zip(0..)
            .for_each(|(&node, place)| rank[node as usize] = place);

        let mut fronts = Vec::<Front>::new();
        let mut homes = vec![
            Home {
                front: NONE,
                place: 0
            };
            graph.len()
        ];
        // For each front: the rank of its first own node, and the ranks of its boundary once that is final.
        let mut first_ranks = Vec::new();
        let mut boundaries = Vec::<Vec<u32>>::new();
        let mut orphans = Vec::<Orphan>::new();
        let mut listed_for = vec![NONE; order.len()];
        for (&node, this) in order.iter().zip(0u32..) {
            let siblings = orphans.len() - children[this as usize] as usize;
            let linked = graph
                .neighbours(node as usize)
                .iter()
                .map(|&other| rank[other as usize]);
            let inherited = orphans[siblings..]
                .iter()
                .flat_map(|child| child.boundary.iter().copied());
            let fresh = |&other: &u32| {
                other > this && std::mem::replace(&mut listed_for[other as usize], this) != this
            };
            let boundary: Vec<u32> = inherited.chain(linked).filter(fresh).collect();

            let absorbed = orphans[siblings..].last().filter(|child| {
                let idle_arcs =
                    (boundary.len() + 1 - child.boundary.len()) * fronts[child.front].own();
                idle_arcs * ARC_BYTES <= FRONT_BYTES + child.boundary.len() * size_of::<u16>()
            });
            if absorbed.is_some() {
                orphans.pop();
            } else {
                fronts.push(Front {
                    parent: NONE,
                    ..Front::zeroed()
                });
                first_ranks.push(this);
                boundaries.push(Vec::new());
            }
            let front = fronts.len() - 1;
            for mut child in orphans.drain(siblings..) {
                fronts[child.front].parent = front as u32;
                child.boundary.sort_unstable();
                boundaries[child.front] = child.boundary;
            }
            let own = fronts[front].own;
            if usize::from(own) + 1 + boundary.len() > MAX_FRONT {
                return Err(TooDense);
            }
            homes[node as usize] = Home {
                front: front as u32,
                place: own,
            };
            fronts[front].own = own + 1;
            fronts[front].size = own + 1 + boundary.len() as u16;
            orphans.push(Orphan { front, boundary });
        }
        Self::lay_out(fronts, homes, order, &first_ranks, &boundaries)
    }

    /// Numbers the arcs, and turns each boundary from ranks into places.
    fn lay_out(
        mut fronts: Vec<Front>,
        homes: Vec<Home>,
        nodes: Vec<u32>,
        first_ranks: &[u32],
        ranks: &[Vec<u32>],
    ) -> Result<Self, TooDense> {
        let mut arcs = MAX_WIDTH;
        let mut boundaries = Vec::with_capacity(ranks.iter().map(Vec::len).sum());
        for index in 0..fronts.len() {
            fronts[index].first_arc = arcs as u32;
            fronts[index].first_boundary = boundaries.len() as u32;
            arcs = fronts[index].arcs().end;
            if arcs > MAX_ARCS {
                return Err(TooDense);
            }
            let parent = fronts[index].parent as usize;
            boundaries.extend(ranks[index].iter().map(
                |rank| match ranks[parent].binary_search(rank) {
                    Ok(place) => fronts[parent].own + place as u16,
                    Err(_) => (rank - first_ranks[parent]) as u16,
                },
            ));
        }

        let mut kin: Vec<_> = first_ranks
            .iter()
            .zip(0..)
            .map(|(&first_rank, subtree)| Kin {
                first_rank,
                subtree,
            })
            .collect();
        for (index, front) in fronts
            .iter()
            .enumerate()
            .filter(|(_, front)| front.parent != NONE)
        {
            kin[front.parent as usize].subtree =
                kin[front.parent as usize].subtree.min(kin[index].subtree);
        }
        fronts.shrink_to_fit();
        let count = homes.len();
        let mut all = Self {
            fronts,
            kin,
            boundaries,
            homes,
            nodes,
            ..Self::default()
        };
        assert!(all.measure(count), "the fronts fit together");
        Ok(all)
    }

    /// Works out the number of arcs and the height. Returns false if the parts do not fit each other, or `nodes` nodes.
    pub(crate) fn measure(&mut self, nodes: usize) -> bool {
        let mut climbs = vec![Height::default(); self.fronts.len()];
        let mut height = Height::default();
        for (index, front) in self.fronts.iter().enumerate().rev() {
            let is_valid = (1..=front.size()).contains(&front.own())
                && front.size() <= MAX_FRONT
                && front.parent as usize > index;
            if !is_valid
                || front.boundary().end > self.boundaries.len()
                || front.arcs().end > MAX_ARCS
            {
                return false;
            }
            let above = climbs
                .get(front.parent as usize)
                .copied()
                .unwrap_or_default();
            let places = above.places + front.size().next_multiple_of(MAX_WIDTH);
            climbs[index] = Height {
                fronts: above.fronts + 1,
                own: above.own + front.own(),
                places,
            };
            height.fronts = height.fronts.max(climbs[index].fronts);
            height.own = height.own.max(climbs[index].own);
            height.places = height.places.max(places);
        }
        self.arcs = self
            .fronts
            .last()
            .map_or(MAX_WIDTH, |front| front.arcs().end);
        self.height = height;
        self.homes.len() == nodes
            && self.kin.len() == self.fronts.len()
            && self.nodes.iter().all(|&node| (node as usize) < nodes)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The rank of `node`, unless it has no links.
    #[inline]
    pub(crate) fn rank(&self, node: u32) -> Option<usize> {
        let home = self.homes[node as usize];
        Some(self.kin.get(home.front as usize)?.first_rank as usize + usize::from(home.place))
    }

    /// The children of a front, from the last to the first.
    pub(super) fn children(&self, front: usize) -> impl Iterator<Item = usize> + '_ {
        let before = move |end: usize| {
            end.checked_sub(1)
                .filter(|&child| child >= self.kin[front].subtree as usize)
        };
        std::iter::successors(before(front), move |&child| {
            before(self.kin[child].subtree as usize)
        })
    }

    /// The arc between two linked nodes, and whether going from the first to the second travels it upward.
    pub(super) fn arc_between(&self, from: u32, to: u32, path: &mut Vec<Front>) -> (usize, bool) {
        let from = self.homes[from as usize];
        let to = self.homes[to as usize];
        let low = from.min(to);
        let high = from.max(to);
        path.clear();
        let mut index = low.front;
        while index != { high.front } {
            path.push(self.fronts[index as usize]);
            index = self.fronts[index as usize].parent;
        }
        let column = path
            .iter()
            .rev()
            .fold(usize::from(high.place), |place, front| {
                self.place_in_child(front, place)
                    .expect("linked nodes share the lower one's front")
            });
        (
            self.fronts[low.front as usize].arc(low.place.into(), column),
            from < to,
        )
    }

    /// Where `child` has the node that its parent has at `place`.
    #[inline]
    pub(super) fn place_in_child(&self, child: &Front, place: usize) -> Option<usize> {
        Some(
            child.own()
                + self.boundaries[child.boundary()]
                    .binary_search(&(place as u16))
                    .ok()?,
        )
    }
}

state!(Fronts {
    "fronts" = fronts,
    "kin" = kin,
    "boundaries" = boundaries,
    "homes" = homes,
    "nodes" = nodes,
});

/// An order that contracts to the same arcs as `order`, in which every subtree of the elimination tree is contiguous
/// and ends with its largest child. Also gives each node's number of children, in the new order.
fn postorder(graph: &Graph, order: &[u32]) -> (Vec<u32>, Vec<u32>) {
    // Liu's algorithm, with `top` as a compressed path toward the root so far.
    let mut parent = vec![NONE; graph.len()];
    let mut top = vec![NONE; graph.len()];
    let mut size = vec![1; graph.len()];
    let mut children = vec![0; graph.len()];
    let mut largest = vec![NONE; graph.len()];
    for &node in order {
        let this = node as usize;
        top[this] = node;
        for &neighbour in graph.neighbours(this) {
            let mut below = neighbour as usize;
            while top[below] != NONE && top[below] != node {
                let next = std::mem::replace(&mut top[below], node) as usize;
                if next == below {
                    parent[below] = node;
                    size[this] += size[below];
                    children[this] += 1;
                    if largest[this] == NONE || size[below] > size[largest[this] as usize] {
                        largest[this] = below as u32;
                    }
                }
                below = next;
            }
        }
    }

    // Parents first: each gives its children runs of its own range, and keeps the end for the largest.
    let mut place = vec![0u32; graph.len()];
    let mut next_free = vec![0; graph.len()];
    let mut next_root = 0;
    let mut new_order = vec![0; order.len()];
    let mut new_children = vec![0; order.len()];
    for &node in order.iter().rev() {
        let this = node as usize;
        let above = parent[node as usize] as usize;
        let start = if parent[this] != NONE && largest[above] == node {
            place[above] - size[this]
        } else {
            let free = next_free.get_mut(above).unwrap_or(&mut next_root);
            std::mem::replace(free, *free + size[this])
        };
        next_free[this] = start;
        place[this] = start + size[this] - 1;
        new_order[place[this] as usize] = node;
        new_children[place[this] as usize] = children[this];
    }
    (new_order, new_children)
}
