//! Small separators by inertial flow, after Schild and Sommer, "On balanced separators in road networks" (2015).
//!
//! Nodes are sorted along a line. Those at one end are sources and those at the other sinks, and the most
//! node-disjoint paths between them give the fewest nodes that part them.

use populace_core::NONE;

use super::graph::Graph;

/// The shares of the nodes, at each end, that a cut is made to keep apart.
const SHARES: [f32; 3] = [0.2, 0.32, 0.43];

/// Nodes whose removal parts a graph.
pub(super) struct Cut {
    pub(super) nodes: Vec<u32>,
    /// Lower is better: a small cut with even sides.
    pub(super) badness: f32,
}

/// The best cut of a connected graph across the line along which `key` grows.
pub(super) fn cut(graph: &Graph, key: &[f32]) -> Cut {
    let count = graph.len();
    let mut sorted: Vec<u64> = (0..count)
        .map(|node| u64::from(sortable(key[node])) << 32 | node as u64)
        .collect();
    sorted.sort_unstable();
    let mut place = vec![0; count];
    sorted
        .iter()
        .enumerate()
        .for_each(|(index, &node)| place[node as u32 as usize] = index as u32);
    // Numbered along the line, with the neighbour nearest to the sinks first, a search heads straight for them.
    let lined = Graph::from_lists(count, |index, list| {
        let start = list.len();
        list.extend(
            graph
                .neighbours(sorted[index] as u32 as usize)
                .iter()
                .map(|&other| place[other as usize]),
        );
        list[start..].sort_unstable_by(|a, b| b.cmp(a));
    });

    let mut flow = Flow::new(&lined);
    let cuts = SHARES.map(|share| flow.cut(((count as f32 * share) as usize).max(1)));
    let mut best = least_bad(cuts);
    best.nodes
        .iter_mut()
        .for_each(|node| *node = sorted[*node as usize] as u32);
    best
}

pub(super) fn least_bad(cuts: impl IntoIterator<Item = Cut>) -> Cut {
    cuts.into_iter()
        .min_by(|a, b| a.badness.total_cmp(&b.badness))
        .expect("there is a cut to choose")
}

/// Bits that sort as `value` does.
fn sortable(value: f32) -> u32 {
    if value.is_sign_negative() {
        !value.to_bits()
    } else {
        value.to_bits() | 1 << 31
    }
}

/// Node-disjoint paths. Each node is split into an entry and an exit, with room for one path between them.
struct Flow<'a> {
    graph: &'a Graph,
    /// The node before this one on its path, or `NONE`. The first node of a path has itself.
    before: Vec<u32>,
    /// The last round that reached each node's entry and exit.
    entered: Vec<u32>,
    exited: Vec<u32>,
    round: u32,
    /// Exits on the present search path, each with the number of ways onward that it has tried.
    stack: Vec<(u32, u32)>,
}

impl<'a> Flow<'a> {
    fn new(graph: &'a Graph) -> Self {
        let entered = vec![0; graph.len()];
        let exited = vec![0; graph.len()];
        Self {
            graph,
            before: vec![NONE; graph.len()],
            entered,
            exited,
            round: 0,
            stack: Vec::new(),
        }
    }

    /// The smallest cut between the first and the last `ends` nodes. It may hold some of those.
    fn cut(&mut self, ends: usize) -> Cut {
        let count = self.graph.len();
        let graph = self.graph;
        let borders = |&node: &usize| {
            graph
                .neighbours(node)
                .first()
                .is_some_and(|&next| next as usize >= ends)
        };
        let shore: Vec<usize> = (0..ends).rev().filter(borders).collect();
        self.before.fill(NONE);
        // The searches of one round share their marks, so a round is linear and finds many paths.
        let mut grew = true;
        while std::mem::take(&mut grew) {
            self.round += 1;
            for &source in &shore {
                if self.before[source] == NONE && self.exited[source] != self.round {
                    grew |= self.augment(source, ends);
                }
            }
        }

        // The last round found nothing, so it marked all that the sources can still reach.
        let blocked = |&node: &usize| self.exited[node] != self.round;
        let entered = (ends..count).filter(|&node| self.entered[node] == self.round);
        let nodes: Vec<u32> = shore
            .iter()
            .copied()
            .chain(entered)
            .filter(blocked)
            .map(|node| node as u32)
            .collect();
        let far = (ends..count)
            .filter(|&node| self.entered[node] != self.round)
            .count();
        let near = count - far - nodes.len();
        Cut {
            badness: nodes.len() as f32 / ((near + 1) as f32 * (far + 1) as f32),
            nodes,
        }
    }

    /// The node whose entry is way number `way` out of the exit of `node`: a neighbour, or back through itself.
    #[inline]
    fn way(&self, node: u32, way: u32) -> Option<u32> {
        let neighbours = self.graph.neighbours(node as usize);
        let back = way as usize == neighbours.len() && self.before[node as usize] != NONE;
        neighbours
            .get(way as usize)
            .copied()
            .or(back.then_some(node))
    }

    /// Looks for one more path from `source`, depth first.
    fn augment(&mut self, source: usize, ends: usize) -> bool {
        self.exited[source] = self.round;
        self.stack.push((source as u32, 0));
        while let Some(&(node, tried)) = self.stack.last() {
            let Some(entry) = self.way(node, tried) else {
                self.stack.pop();
                continue;
            };
            *self.stack.last_mut().expect("it was just read") = (node, tried + 1);
            if (entry as usize) < ends
                || std::mem::replace(&mut self.entered[entry as usize], self.round) == self.round
            {
                continue;
            }
            // An entry leads to its own exit if the node is unused, and otherwise back along the path that uses it.
            let before = self.before[entry as usize];
            let exit = if before == NONE { entry } else { before };
            if std::mem::replace(&mut self.exited[exit as usize], self.round) == self.round {
                continue;
            }
            if exit as usize >= self.graph.len() - ends {
                while let Some((node, tried)) = self.stack.pop() {
                    match self.graph.neighbours(node as usize).get(tried as usize - 1) {
                        Some(&next) => self.before[next as usize] = node,
                        None => self.before[node as usize] = NONE,
                    }
                }
                self.before[source] = source as u32;
                return true;
            }
            self.stack.push((exit, 0));
        }
        false
    }
}
