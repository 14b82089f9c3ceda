//! One search, which can be left and taken up again.

use std::collections::BinaryHeap;

use bytemuck::{Pod, Zeroable};
use populace_core::{Damage, NONE, Restore, Restorer, State, Visitor, state};

use super::bound::Bounds;
use super::{Change, Cost, Domain, NEVER, bits};

/// The bits of an entry of the open list that number a node.
const NODE_BITS: u32 = 24;

/// How a search stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It has used its budget, and can go on.
    Unfinished,
    /// It has a cheapest plan, which costs this.
    Found(Cost),
    /// There is no plan.
    NoPlan,
    /// It has no room for more nodes, so whether there is a plan is not known.
    Full,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// What the steps from here to the goal cost, and the bound for those before.
    cost: Cost,
    rest: Cost,
    /// The node that the first of those steps leads to, and its action.
    next: u32,
    action: u32,
}

/// The memory of a search. It grows to what its problems need, and is then used again.
pub struct Search {
    capacity: usize,
    start: Vec<u64>,
    costs: Vec<Cost>,
    bounds: Bounds,
    nodes: Vec<Node>,
    /// For each node, the values that it rules out.
    ruled_out: Vec<u64>,
    /// Open addressing: for each slot, one more than a place in `nodes`.
    slots: Vec<u32>,
    open: Open,
    /// The cheapest node that the start meets, and its cost.
    best: u32,
    least: Cost,
    /// 1 if a node did not fit.
    is_full: u32,
    /// The requirements in hand.
    draft: Vec<u64>,
}

state!(Search {
    "start" = start,
    "costs" = costs,
    "bounds" = bounds,
    "nodes" = nodes,
    "ruled_out" = ruled_out,
    "slots" = slots,
    "open" = open,
    "best" = best,
    "least" = least,
    "is_full" = is_full,
});

/// The complement of an estimate, above a place in `nodes`. So the lowest comes first, and of two alike the newer.
#[derive(Default)]
struct Open(BinaryHeap<u64>);

impl State for Open {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.rows(self.0.as_slice(), self.0.capacity());
    }
}

impl Restore for Open {
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
        let mut entries = std::mem::take(&mut self.0).into_vec();
        entries.restore(from).map(|()| self.0 = entries.into())
    }
}

/// Calls a method with the number of words, as a constant if that is small.
macro_rules! by_width {
    ($words:expr, |$width:ident| $call:expr) => {
        match $words {
            1 => {
                let $width = 1;
                $call
            }
            2 => {
                let $width = 2;
                $call
            }
            $width => $call,
        }
    };
}

impl Search {
    /// The highest capacity.
    pub const MOST_NODES: usize = 1 << NODE_BITS;

    /// One that can hold this many nodes.
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity: capacity.min(Self::MOST_NODES),
            start: Vec::new(),
            costs: Vec::new(),
            bounds: Bounds::default(),
            nodes: Vec::new(),
            ruled_out: Vec::new(),
            slots: Vec::new(),
            open: Open::default(),
            best: NONE,
            least: NEVER,
            is_full: 0,
            draft: Vec::new(),
        }
    }

    /// Takes all the memory that a search of `domain` can need, with this many `actions`.
    pub fn reserve(&mut self, domain: &Domain, actions: usize) {
        self.start.reserve_exact(domain.words);
        self.draft.reserve_exact(domain.words);
        self.costs.reserve_exact(actions);
        self.bounds.values.reserve_exact(domain.fields.len());
        self.nodes.reserve_exact(self.capacity);
        self.ruled_out.reserve_exact(self.capacity * domain.words);
        self.slots.reserve_exact(8 * self.capacity.max(16));
        // A node is opened again each time that a cheaper way to it is found.
        self.open.0.reserve_exact(2 * self.capacity);
    }

    /// Forgets its problem.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.ruled_out.clear();
        self.open.0.clear();
        self.slots.clear();
        self.best = NONE;
        self.least = NEVER;
        self.is_full = 0;
    }

    /// Sets out to find the cheapest way from `start` to any one of `goals`, with these `costs` for the actions.
    pub fn begin(&mut self, domain: &Domain, costs: &[Cost], start: &[u64], goals: &[u64]) {
        start.clone_into(&mut self.start);
        self.draft.resize(domain.words, 0);
        costs.clone_into(&mut self.costs);
        self.clear();
        self.slots.resize(128, 0);
        by_width!(domain.words, |words| self.bounds.measure(
            domain,
            &start[..words],
            costs
        ));
        for goal in goals.chunks_exact(domain.words) {
            self.draft.copy_from_slice(goal);
            self.offer(
                domain,
                domain.words,
                Node {
                    cost: 0,
                    rest: 0,
                    next: NONE,
                    action: NONE,
                },
            );
        }
    }

    /// Goes on for up to `budget` nodes.
    pub fn run(&mut self, domain: &Domain, budget: usize) -> Progress {
        self.draft.resize(domain.words, 0);
        for _ in 0..budget {
            let entry = self.open.0.pop().map(|entry| !entry);
            let Some(entry) =
                entry.filter(|entry| entry >> NODE_BITS < self.least && self.is_full == 0)
            else {
                self.open.0.clear();
                return match self.best {
                    _ if self.is_full == 1 => Progress::Full,
                    NONE => Progress::NoPlan,
                    _ => Progress::Found(self.least),
                };
            };
            let number = !entry as usize % Self::MOST_NODES;
            // An entry is stale if a cheaper way to its node was found since.
            if self.nodes[number].cost + self.nodes[number].rest == entry >> NODE_BITS {
                by_width!(domain.words, |words| self.expand(domain, words, number));
            }
        }
        Progress::Unfinished
    }

    /// The actions of the plan that was found, in order.
    pub fn steps(&self) -> impl Iterator<Item = usize> + '_ {
        let nodes = std::iter::successors(self.nodes.get(self.best as usize), |node| {
            self.nodes.get(node.next as usize)
        });
        nodes
            .filter(|node| node.next != NONE)
            .map(|node| node.action as usize)
    }

    /// Whether it is a search of `domain` with this many `actions`, which can go on.
    pub fn is_valid(&self, domain: &Domain, actions: usize) -> bool {
        let words = domain.words;
        let count = self.nodes.len();
        let is_node = |number: u32| number == NONE || (number as usize) < count;
        let has_values = |(word, &values): (usize, &u64)| {
            bits(values).all(|bit| {
                domain
                    .fields
                    .get(word % words * 64 + bit)
                    .is_some_and(|&field| field != 0)
            })
        };
        let is_step = |node: &Node| {
            node.cost.max(node.rest) < NEVER
                && is_node(node.next)
                && (node.next == NONE || (node.action as usize) < actions)
        };
        (self.start.len(), self.costs.len(), self.ruled_out.len())
            == (words, actions, count * words)
            && self
                .start
                .iter()
                .chain(&self.ruled_out)
                .enumerate()
                .all(has_values)
            && self.bounds.values.len() == domain.fields.len()
            && self
                .costs
                .iter()
                .chain(self.bounds.values.as_flattened())
                .chain([&self.least])
                .all(|&it| it <= NEVER)
            && self.nodes.iter().all(is_step)
            && is_node(self.best)
            && self.slots.len().is_power_of_two()
            && self.slots.len() >= (2 * count).max(128)
            && self.slots.iter().all(|&slot| slot as usize <= count)
            && self.slots.iter().filter(|&&slot| slot != 0).count() <= count
            && self
                .open
                .0
                .iter()
                .all(|&entry| entry as usize % Self::MOST_NODES < count)
    }

    /// How many nodes it has made.
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// Offers what must hold before each operator that could come last before a node.
    #[inline(always)]
    fn expand(&mut self, domain: &Domain, words: usize, next: usize) {
        let so_far = self.nodes[next].cost;
        let own = next * words..(next + 1) * words;
        for first in (0..domain.operators.len()).step_by(64) {
            // It must change a fact that matters, and set no value that is ruled out. That need not be a fact that the start
            // lacks: a later step may use up what the start has.
            let after = &self.ruled_out[own.clone()];
            let rows = first * words..(first + 64).min(domain.operators.len()) * words;
            let meets = |masks: &[u64]| {
                masks
                    .iter()
                    .zip(after)
                    .fold(0, |all, (mask, after)| all | mask & after)
                    != 0
            };
            let both = domain.touches[rows.clone()]
                .chunks_exact(words)
                .zip(domain.sets[rows].chunks_exact(words));
            for number in bits(both.rev().fold(0, |all, (touches, sets)| {
                all << 1 | u64::from(meets(touches) & !meets(sets))
            })) {
                let operator = &domain.operators[first + number];
                let row = (first + number) * words;
                let after = &self.ruled_out[own.clone()];
                let before = &mut self.draft[..words];
                (0..words)
                    .for_each(|word| before[word] = after[word] & !domain.overwrites[row + word]);
                if operator.adds {
                    for effect in operator.effects.iter() {
                        if let Change::Add(step) = effect.change {
                            let word = &mut before[effect.field.word];
                            *word = *word & !effect.field.mask | effect.field.before(*word, step);
                        }
                    }
                }
                let mut freed = 0;
                let mut emptied = 0;
                for word in 0..words {
                    before[word] |= domain.ruled_out[row + word];
                    // The carry reaches the highest bit of a fact only if all below that are set.
                    let [lowest, highest] = domain.ends[word];
                    freed |= after[word] & !before[word];
                    emptied |= ((before[word] & !highest) + lowest) & before[word] & highest;
                }
                if freed != 0 && emptied == 0 && self.costs[operator.action] < NEVER {
                    let cost = so_far + self.costs[operator.action];
                    self.offer(
                        domain,
                        words,
                        Node {
                            cost,
                            rest: 0,
                            next: next as u32,
                            action: operator.action as u32,
                        },
                    );
                }
            }
        }
    }

    /// Opens a node for the draft, unless that is hopeless or is known at a lower cost.
    #[inline(always)]
    fn offer(&mut self, domain: &Domain, words: usize, mut node: Node) {
        let draft = &self.draft[..words];
        let start = &self.start[..words];
        node.rest = self
            .bounds
            .of(domain, start, draft)
            .into_iter()
            .fold(0, Cost::max);
        if node.cost + node.rest >= self.least {
            return;
        } else if self.open.0.len() >= 2 * self.capacity {
            return self.is_full = 1;
        }
        let slot = slot(&self.slots, &self.ruled_out, draft);
        let number = match (self.slots[slot] as usize).checked_sub(1) {
            Some(known) if self.nodes[known].cost <= node.cost => return,
            Some(known) => {
                self.nodes[known] = node;
                known
            }
            None if self.nodes.len() >= self.capacity => return self.is_full = 1,
            None => {
                self.nodes.push(node);
                self.ruled_out.extend_from_slice(draft);
                self.slots[slot] = self.nodes.len() as u32;
                self.nodes.len() - 1
            }
        };
        if draft
            .iter()
            .zip(start)
            .all(|(ruled_out, start)| ruled_out & start == 0)
        {
            self.best = number as u32;
            self.least = node.cost;
        } else {
            self.open.0.push(
                !((node.cost + node.rest) << NODE_BITS | (!number % Self::MOST_NODES) as u64),
            );
        }
        if 2 * self.nodes.len() > self.slots.len() {
            self.grow(words);
        }
    }

    #[cold]
    fn grow(&mut self, words: usize) {
        let size = 4 * self.slots.len();
        self.slots.clear();
        self.slots.resize(size, 0);
        for (ruled_out, number) in self.ruled_out.chunks_exact(words).zip(1..) {
            let slot = slot(&self.slots, &self.ruled_out, ruled_out);
            self.slots[slot] = number;
        }
    }
}

/// The slot that has the node of `wanted`, or else the free one that it would take.
#[inline(always)]
fn slot(slots: &[u32], all: &[u64], wanted: &[u64]) -> usize {
    let hash = wanted.iter().fold(0_u64, |hash, word| {
        (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    });
    let mut slot = (hash >> (64 - slots.len().trailing_zeros())) as usize;
    while (slots[slot] as usize).checked_sub(1).is_some_and(|node| {
        all[node * wanted.len()..]
            .iter()
            .zip(wanted)
            .any(|(a, b)| a != b)
    }) {
        slot = (slot + 1) & (slots.len() - 1);
    }
    slot
}
