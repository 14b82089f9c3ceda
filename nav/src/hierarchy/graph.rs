//! The shape of a network, without directions or costs.

use populace_core::NONE;

/// An undirected graph.
#[derive(Clone)]
pub(super) struct Graph {
    first: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Graph {
    /// The graph of `pairs`, which may repeat and come either way round.
    pub(super) fn from_pairs(nodes: usize, pairs: &[(u32, u32)]) -> Self {
        let both_ways = || {
            pairs
                .iter()
                .flat_map(|&(a, b)| [(a as usize, b), (b as usize, a)])
        };
        let mut start = vec![0usize; nodes + 1];
        both_ways().for_each(|(node, _)| start[node] += 1);
        (0..nodes).for_each(|node| start[node + 1] += start[node]);
        let mut repeated = vec![0; pairs.len() * 2];
        for (node, other) in both_ways() {
            start[node] -= 1;
            repeated[start[node]] = other;
        }
        let mut listed_for = vec![NONE; nodes];
        Self::from_lists(nodes, |node, list| {
            let fresh = |&other: &u32| {
                std::mem::replace(&mut listed_for[other as usize], node as u32) != node as u32
            };
            list.extend(
                repeated[start[node]..start[node + 1]]
                    .iter()
                    .copied()
                    .filter(fresh),
            );
        })
    }

    /// The graph in which `append` adds the neighbours of each node in turn.
    pub(super) fn from_lists(nodes: usize, mut append: impl FnMut(usize, &mut Vec<u32>)) -> Self {
        let mut graph = Self {
            first: Vec::with_capacity(nodes + 1),
            neighbours: Vec::with_capacity(nodes * 4),
        };
        graph.first.push(0);
        for node in 0..nodes {
            append(node, &mut graph.neighbours);
            graph.first.push(graph.neighbours.len() as u32);
        }
        graph
    }

    pub(super) fn len(&self) -> usize {
        self.first.len() - 1
    }

    #[inline]
    pub(super) fn neighbours(&self, node: usize) -> &[u32] {
        &self.neighbours[self.first[node] as usize..self.first[node + 1] as usize]
    }

    /// Appends to `reached` the nodes that `start` reaches through those with no `hops` yet, the nearest first, and
    /// sets their `hops`.
    pub(super) fn flood(&self, start: usize, hops: &mut [u32], reached: &mut Vec<u32>) {
        let mut next = reached.len();
        hops[start] = 0;
        reached.push(start as u32);
        while let Some(&node) = reached.get(next) {
            next += 1;
            for &other in self.neighbours(node as usize) {
                if hops[other as usize] == NONE {
                    hops[other as usize] = hops[node as usize] + 1;
                    reached.push(other);
                }
            }
        }
    }
}
