//! A tree as one flat array, shared by every NPC that runs it.

use populace_core::{Condition, NONE, Test};

/// The most tasks that one NPC runs at once: a task, one in its `then`, and so on.
pub const CHANNELS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Runs the first child that does not fail. An earlier one that becomes able to start interrupts it.
    Select,
    /// Runs each child in turn, until one fails.
    Sequence,
    /// Runs its child again and again, until it fails.
    Repeat,
    /// Runs the task with this number. If it has a child, the task goes on while the child runs.
    Task(u32),
}

/// Nodes lie in preorder, so the first child follows its parent, and each next one starts at the `end` of the last.
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) parent: u32,
    /// One past its last descendant.
    pub(crate) end: u32,
    /// How many tasks enclose it.
    pub(crate) channel: u8,
    /// Must hold for it to start, and for as long as it runs. With its text.
    pub(crate) condition: Option<(Condition, String)>,
    /// The tests whose flipping could interrupt it.
    pub(crate) watched: u128,
}

/// A behaviour tree.
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) tests: Vec<Test>,
}

impl Tree {
    /// A tree that only runs one task.
    pub fn of_task(task: u32) -> Self {
        let node = Node { kind: Kind::Task(task), parent: NONE, end: 1, channel: 0, condition: None, watched: 0 };
        Self { nodes: vec![node], tests: Vec::new() }
    }

    pub(crate) fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let inside = move |child: usize| Some(child).filter(|&child| child < self.nodes[node].end as usize);
        std::iter::successors(inside(node + 1), move |&child| inside(self.nodes[child].end as usize))
    }

    pub(crate) fn parent(&self, node: usize) -> Option<usize> {
        Some(self.nodes[node].parent).filter(|&parent| parent != NONE).map(|parent| parent as usize)
    }

    /// `node`, and then each of its ancestors.
    pub(crate) fn path(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// The earlier children of a `select`, which outrank `node`.
    pub(crate) fn rivals(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let select = self.parent(node).filter(|&parent| self.nodes[parent].kind == Kind::Select);
        select.into_iter().flat_map(|parent| self.children(parent)).take_while(move |&child| child != node)
    }

    pub(crate) fn holds(&self, node: usize, truths: u128) -> bool {
        self.nodes[node].condition.as_ref().is_none_or(|(condition, _)| condition.holds(truths))
    }

    /// Whether entering `node` would start a task.
    pub(crate) fn can_start(&self, node: usize, truths: u128) -> bool {
        self.holds(node, truths)
            && match self.nodes[node].kind {
                Kind::Select => self.children(node).any(|child| self.can_start(child, truths)),
                Kind::Sequence | Kind::Repeat => self.can_start(node + 1, truths),
                Kind::Task(_) => true,
            }
    }

    /// Works out what each node watches.
    pub(crate) fn set_watches(&mut self) {
        let own = |node: &Node| node.condition.as_ref().map_or(0, |(condition, _)| condition.watched());
        // The tests that `can_start` reads.
        let mut entry = vec![0; self.nodes.len()];
        for node in (0..self.nodes.len()).rev() {
            entry[node] = own(&self.nodes[node])
                | match self.nodes[node].kind {
                    Kind::Select => self.children(node).fold(0, |all, child| all | entry[child]),
                    Kind::Sequence | Kind::Repeat => entry[node + 1],
                    Kind::Task(_) => 0,
                };
        }
        self.nodes[0].watched = own(&self.nodes[0]);
        for parent in 0..self.nodes.len() {
            let mut watched = self.nodes[parent].watched;
            for child in self.children(parent).collect::<Vec<_>>() {
                self.nodes[child].watched = watched | own(&self.nodes[child]);
                if self.nodes[parent].kind == Kind::Select {
                    watched |= entry[child];
                }
            }
        }
    }
}
