//! Directed links, grouped by the node that they leave.

use std::ops::Range;

use populace_core::state;

use crate::Ways;

/// A one-way link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The node that it leaves.
    pub from: u32,
    /// The node that it reaches.
    pub to: u32,
    /// Its length, in a network with no positions or whose links are [measured](Links::measured).
    pub length: u32,
    /// Its place in [`Ways::classes`].
    pub class: u16,
}

impl Link {
    /// A link that every profile may use.
    pub fn plain(from: u32, to: u32, length: u32) -> Self {
        Self {
            from,
            to,
            length,
            class: Ways::ANY,
        }
    }
}

/// All links of a network, each known by its number here.
///
/// Self-loops are dropped, and of parallel links of one class only the shortest is kept. A link with no twin gets one
/// that nobody may use, so that each node lists all of its neighbours.
#[derive(Default)]
pub struct Links {
    /// Where each node's links start, and then the end.
    first: Vec<u32>,
    pub(crate) to: Vec<u32>,
    pub(crate) class: Vec<u16>,
    /// Empty if lengths are the distances between the nodes.
    pub(crate) length: Vec<u32>,
}

state!(Links { "first" = first, "to" = to, "class" = class, "length" = length });

impl Links {
    /// Groups `links`, whose ends must be below `nodes`. Each is as long as it says.
    pub fn measured(nodes: usize, mut links: Vec<Link>) -> Self {
        let ends = |link: &Link| u64::from(link.from) << 32 | u64::from(link.to);
        links.retain(|link| link.from != link.to);
        links.sort_unstable_by_key(|link| (ends(link), link.class, link.length));
        links.dedup_by_key(|link| (ends(link), link.class));
        let grouped = Self::of_sorted(nodes, &links);
        let lonely = links
            .iter()
            .filter(|link| grouped.between(link.to, link.from).is_empty());
        let twins: Vec<_> = lonely
            .map(|link| Link {
                from: link.to,
                to: link.from,
                length: 0,
                class: Ways::NO_WAY,
            })
            .collect();
        if twins.is_empty() {
            return grouped;
        }
        links.extend(twins);
        links.sort_by_key(ends);
        Self::of_sorted(nodes, &links)
    }

    /// The same, but each is as long as its nodes are apart.
    pub fn straight(nodes: usize, links: Vec<Link>) -> Self {
        Self {
            length: Vec::new(),
            ..Self::measured(nodes, links)
        }
    }

    fn of_sorted(nodes: usize, links: &[Link]) -> Self {
        let mut first = vec![0; nodes + 1];
        links
            .iter()
            .for_each(|link| first[link.from as usize + 1] += 1);
        (0..nodes).for_each(|node| first[node + 1] += first[node]);
        let to = links.iter().map(|link| link.to).collect();
        let class = links.iter().map(|link| link.class).collect();
        Self {
            first,
            to,
            class,
            length: links.iter().map(|link| link.length).collect(),
        }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.first.len().saturating_sub(1)
    }

    /// The links that leave `node`, in the order of the nodes that they reach.
    #[inline]
    pub fn leaving(&self, node: u32) -> Range<usize> {
        self.first[node as usize] as usize..self.first[node as usize + 1] as usize
    }

    /// Asks for the links that leave `node`.
    #[inline]
    pub(crate) fn prefetch(&self, node: u32) {
        let first = self.first[node as usize] as usize;
        populace_core::lanes::prefetch(&self.to, first);
        populace_core::lanes::prefetch(&self.class, first);
    }

    /// The node that `link` reaches.
    #[inline]
    pub fn target(&self, link: usize) -> u32 {
        self.to[link]
    }

    /// The place of `link` in [`Ways::classes`].
    #[inline]
    pub fn class(&self, link: usize) -> u16 {
        self.class[link]
    }

    /// The links from one node to another.
    #[inline]
    pub fn between(&self, from: u32, to: u32) -> Range<usize> {
        let all = self.leaving(from);
        let start = all.start + self.to[all.clone()].partition_point(|&other| other < to);
        start
            ..start
                + self.to[start..all.end]
                    .iter()
                    .take_while(|&&other| other == to)
                    .count()
    }

    /// Whether anyone might go straight from one node to another.
    pub fn joins(&self, from: u32, to: u32) -> bool {
        self.between(from, to)
            .any(|link| self.class[link] != Ways::NO_WAY)
    }

    /// Every link, with the node that it leaves.
    pub fn iter(&self) -> impl Iterator<Item = (u32, usize)> + '_ {
        (0..self.nodes() as u32).flat_map(|node| self.leaving(node).map(move |link| (node, link)))
    }

    /// The number of linked pairs of nodes: a two-way link counts once.
    pub fn pairs(&self) -> usize {
        let is_first = |node: u32, link: usize| {
            link == self.leaving(node).start || self.to[link - 1] != self.to[link]
        };
        self.iter()
            .filter(|&(node, link)| node < self.to[link] && is_first(node, link))
            .count()
    }

    /// Whether all of its numbers are in range, for this many `classes`.
    pub(crate) fn is_valid(&self, classes: usize) -> bool {
        let count = self.to.len();
        self.first.is_sorted()
            && self.first.last() == Some(&(count as u32))
            && self.class.len() == count
            && [0, count].contains(&self.length.len())
            && self.to.iter().all(|&to| (to as usize) < self.nodes())
            && self.class.iter().all(|&class| usize::from(class) < classes)
            && self.first[0] == 0
            && (0..self.nodes() as u32).all(|node| self.to[self.leaving(node)].is_sorted())
            && self.iter().all(|(from, link)| {
                from != self.to[link] && !self.between(self.to[link], from).is_empty()
            })
    }
}
