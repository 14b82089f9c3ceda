//! Which nodes are connected: strongly connected components, after Pearce, "A space-efficient algorithm for finding
//! strongly connected components" (2016), and the few links that lead from one to another.

use populace_core::NONE;

use crate::price::Prices;

/// The most components that a look-up follows before it gives up.
const FLOOD: usize = 128;

/// A link between components: a one-way one, or a gate that only some may pass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bridge {
    from: u32,
    to: u32,
    /// The kind of crossing, or `NONE`.
    kind: u32,
}

/// The components of one profile, over the links that all of its travellers may use.
pub(crate) struct Components {
    label: Vec<u32>,
    bridges: Vec<Bridge>,
}

impl Components {
    pub(crate) fn new(prices: Prices<'_>, labeller: &mut Labeller) -> Self {
        let mut components = Self {
            label: vec![0; prices.network.links().nodes()],
            bridges: Vec::new(),
        };
        labeller.restart();
        while !labeller.advance(&mut components, prices, usize::MAX) {}
        components
    }

    /// Makes room for `more` bridges.
    pub(crate) fn reserve(&mut self, more: usize) {
        self.bridges.reserve(more);
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.label[..]) + self.bridges.capacity() * size_of::<Bridge>()
    }

    #[inline]
    pub(crate) fn prefetch(&self, node: u32) {
        populace_core::lanes::prefetch(&self.label, node as usize);
    }

    /// Two nodes have the same label exactly if anyone can go from either to the other and back.
    #[inline]
    pub(crate) fn label(&self, node: u32) -> u32 {
        self.label[node as usize]
    }

    /// The components that one which `passes` these crossings can go on to from the component `label`.
    pub(crate) fn onward(&self, label: u32, passes: u32) -> impl Iterator<Item = u32> + '_ {
        let bridges =
            self.bridges[self.bridges.partition_point(|bridge| bridge.from < label)..].iter();
        let usable = move |bridge: &&Bridge| bridge.kind == NONE || passes >> bridge.kind & 1 == 1;
        bridges
            .take_while(move |bridge| bridge.from == label)
            .filter(usable)
            .map(|bridge| bridge.to)
    }

    /// Whether there is a route, unless that would take a long search.
    #[inline]
    pub(crate) fn reaches(&self, from: u32, to: u32, passes: u32) -> Option<bool> {
        let from = self.label(from);
        let to = self.label(to);
        if from == to {
            return Some(true);
        }
        // It does not stop at `to`, so that whether it gives up does not depend on how the components are numbered.
        let mut found = [from; FLOOD];
        let mut count = 1;
        let mut done = 0;
        while done < count {
            for next in self.onward(found[done], passes) {
                if !found[..count].contains(&next) {
                    *found.get_mut(count)? = next;
                    count += 1;
                }
            }
            done += 1;
        }
        Some(found[..count].contains(&to))
    }
}

/// Whether everyone can get from one node to another within a few links. If so, closing the link between them parts
/// no component.
pub(crate) fn has_short_detour(prices: Prices<'_>, from: u32, to: u32) -> bool {
    let links = prices.network.links();
    let mut found = [from; FLOOD];
    let mut count = 1;
    for done in 0..FLOOD {
        let Some(&node) = found[..count].get(done) else {
            break;
        };
        for link in links
            .leaving(node)
            .filter(|&link| prices.is_open(node, link) && prices.restriction(link) == NONE)
        {
            if links.target(link) == to {
                return true;
            } else if count < FLOOD && !found[..count].contains(&links.target(link)) {
                found[count] = links.target(link);
                count += 1;
            }
        }
    }
    false
}

/// While a node is unfinished, its label is this bit and the earliest node that it is known to reach. On the path, the
/// bit marks a node that reaches none earlier than itself.
const MARK: u32 = 1 << 31;

/// Works out [`Components`], a few steps at a time, in one word for each node.
#[derive(Default)]
pub(crate) struct Labeller {
    /// How far each of three passes over the nodes has come: clearing, searching and listing the bridges.
    passes: [usize; 3],
    clock: u32,
    /// From the front, the next link of each node on the search's path. From the back, nodes that have left the path and
    /// await their component.
    stacks: Vec<u32>,
    depth: usize,
    waiting: usize,
}

impl Labeller {
    /// Makes room for a network of `nodes`.
    pub(crate) fn reserve(&mut self, nodes: usize) {
        self.stacks.resize(nodes, 0);
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.stacks[..])
    }

    pub(crate) fn restart(&mut self) {
        self.passes = [0; 3];
        self.clock = 0;
        self.depth = 0;
        self.waiting = 0;
    }

    /// Takes about `steps` steps. Returns whether the components are then right.
    pub(crate) fn advance(
        &mut self,
        components: &mut Components,
        prices: Prices<'_>,
        steps: usize,
    ) -> bool {
        let links = prices.network.links();
        let Components { label, bridges } = components;
        for _ in 0..steps {
            if self.depth > 0 {
                self.search(label, prices);
                continue;
            }
            let Some(pass) = self.passes.iter().position(|&node| node < label.len()) else {
                bridges.sort_unstable();
                bridges.dedup();
                return true;
            };
            let node = self.passes[pass];
            self.passes[pass] += if pass == 0 { 16 } else { 1 };
            match pass {
                0 => {
                    label[node..]
                        .iter_mut()
                        .take(16)
                        .for_each(|label| *label = NONE);
                    bridges.clear();
                }
                1 if label[node] == NONE => self.enter(node as u32, label, prices),
                1 => {}
                _ => {
                    let bridge = |link| Bridge {
                        from: label[node],
                        to: label[links.target(link) as usize],
                        kind: prices.restriction(link),
                    };
                    let leaves = |&link: &usize| {
                        label[links.target(link) as usize] != label[node]
                            && prices.is_open(node as u32, link)
                    };
                    bridges.extend(links.leaving(node as u32).filter(leaves).map(bridge));
                }
            }
        }
        false
    }

    fn enter(&mut self, node: u32, label: &mut [u32], prices: Prices<'_>) {
        label[node as usize] = MARK | self.clock;
        self.stacks[self.depth] = MARK | prices.network.links().leaving(node).start as u32;
        self.clock += 1;
        self.depth += 1;
    }

    /// Looks at the next link of the last node on the path. A link to a new node stays the next until that is done.
    #[inline]
    fn search(&mut self, label: &mut [u32], prices: Prices<'_>) {
        let links = prices.network.links();
        let top = self.depth - 1;
        let node = top.checked_sub(1).map_or(self.passes[1] - 1, |parent| {
            links.target((self.stacks[parent] & !MARK) as usize) as usize
        });
        let link = (self.stacks[top] & !MARK) as usize;
        if link < links.leaving(node as u32).end {
            let reached = label[links.target(link) as usize];
            let matters = reached == NONE || (MARK..label[node]).contains(&reached);
            if matters && prices.is_open(node as u32, link) && prices.restriction(link) == NONE {
                if reached == NONE {
                    return self.enter(links.target(link), label, prices);
                }
                label[node] = reached;
                self.stacks[top] = link as u32;
            }
            self.stacks[top] += 1;
            return;
        }
        self.depth -= 1;
        if self.stacks[top] & MARK == 0 {
            self.waiting += 1;
            return self.stacks[label.len() - self.waiting] = node as u32;
        }
        while self.waiting > 0
            && label[self.stacks[label.len() - self.waiting] as usize] >= label[node]
        {
            label[self.stacks[label.len() - self.waiting] as usize] = node as u32;
            self.waiting -= 1;
        }
        label[node] = node as u32;
    }
}
