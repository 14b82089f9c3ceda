//! Directed links, grouped by the node that they leave.

use glam::Vec3;
use populace_core::{State, Visitor};

/// A one-way link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The node that it leaves.
    pub from: u32,
    /// The node that it reaches.
    pub to: u32,
    /// What it costs to cross.
    pub cost: u32,
}

/// All links of a network. Of parallel links only the cheapest is kept, and self-loops are dropped.
pub struct Links {
    /// Where each node's links start, and then the end.
    first: Vec<u32>,
    to: Vec<u32>,
    cost: Vec<u32>,
}

impl Links {
    /// Groups `links`, whose ends must be below `nodes`.
    pub fn new(nodes: usize, mut links: Vec<Link>) -> Self {
        links.retain(|link| link.from != link.to);
        links.sort_unstable_by_key(|link| (u64::from(link.from) << 32 | u64::from(link.to), link.cost));
        links.dedup_by_key(|link| (link.from, link.to));
        let mut first = vec![0; nodes + 1];
        links.iter().for_each(|link| first[link.from as usize + 1] += 1);
        (0..nodes).for_each(|node| first[node + 1] += first[node]);
        let (to, cost) = (links.iter().map(|link| link.to).collect(), links.iter().map(|link| link.cost).collect());
        Self { first, to, cost }
    }

    /// Links between `positions` that cost their length in centimetres. None is free, so a traveller that asks again
    /// on its way always gets a route that is shorter than its last.
    pub fn by_length(positions: &[Vec3], ends: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let link = |[from, to]: [u32; 2]| {
            let metres = positions[from as usize].distance(positions[to as usize]);
            Link { from, to, cost: ((metres * 100.0 + 0.5) as u32).max(1) }
        };
        Self::new(positions.len(), ends.into_iter().map(link).collect())
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.first.len() - 1
    }

    fn span(&self, node: u32) -> std::ops::Range<usize> {
        self.first[node as usize] as usize..self.first[node as usize + 1] as usize
    }

    /// The nodes that `node` has a link to, ascending.
    pub fn targets(&self, node: u32) -> &[u32] {
        &self.to[self.span(node)]
    }

    /// The links that leave `node`.
    pub fn leaving(&self, node: u32) -> impl Iterator<Item = Link> + '_ {
        self.span(node).map(move |link| Link { from: node, to: self.to[link], cost: self.cost[link] })
    }

    /// Every link.
    pub fn iter(&self) -> impl Iterator<Item = Link> + '_ {
        (0..self.nodes() as u32).flat_map(|node| self.leaving(node))
    }

    /// The cost of the link from one node to another, if there is one.
    pub fn cost(&self, from: u32, to: u32) -> Option<u32> {
        self.targets(from).binary_search(&to).ok().map(|place| self.cost[self.span(from).start + place])
    }

    /// The number of linked pairs of nodes: a two-way link counts once.
    pub fn pairs(&self) -> usize {
        self.iter().filter(|link| link.from < link.to || self.cost(link.to, link.from).is_none()).count()
    }

    /// Whether every link has a twin that runs the other way at the same cost.
    pub(crate) fn is_symmetric(&self) -> bool {
        self.iter().all(|link| self.cost(link.to, link.from) == Some(link.cost))
    }

    /// No shortest route costs more than this.
    pub(crate) fn cost_bound(&self) -> u64 {
        let dearest = |node| self.cost[self.span(node)].iter().max().map_or(0, |&cost| u64::from(cost));
        (0..self.nodes() as u32).map(dearest).sum()
    }
}

impl State for Links {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        [&self.first, &self.to, &self.cost].into_iter().for_each(|column| column.visit(visitor));
    }
}
