//! One search, which can be left and taken up again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use populace_core::NONE;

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

#[derive(Clone, Copy)]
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
    /// An estimate, above the complement of a place in `nodes`. So of two that are alike, the newer comes first.
    open: BinaryHeap<Reverse<u64>>,
    /// The cheapest node that the start meets, with its cost.
    best: (u32, Cost),
    is_full: bool,
    /// The requirements in hand.
    draft: Vec<u64>,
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
            open: BinaryHeap::new(),
            best: (NONE, NEVER),
            is_full: false,
            draft: Vec::new(),
        }
    }

    /// Sets out to find the cheapest way from `start` to any one of `goals`, with these `costs` for the actions.
    pub fn begin(&mut self, domain: &Domain, costs: &[Cost], start: &[u64], goals: &[u64]) {
        start.clone_into(&mut self.start);
        start.clone_into(&mut self.draft);
        costs.clone_into(&mut self.costs);
        self.nodes.clear();
        self.ruled_out.clear();
        self.open.clear();
        self.slots.clear();
        self.slots.resize(128, 0);
        (self.best, self.is_full) = ((NONE, NEVER), false);
        by_width!(domain.words, |words| self.bounds.measure(domain, &start[..words], costs));
        for goal in goals.chunks_exact(domain.words) {
            self.draft.copy_from_slice(goal);
            self.offer(domain, domain.words, Node { cost: 0, rest: 0, next: NONE, action: NONE });
        }
    }

    /// Goes on for up to `budget` nodes.
    pub fn run(&mut self, domain: &Domain, budget: usize) -> Progress {
        for _ in 0..budget {
            let Some(Reverse(entry)) =
                self.open.pop().filter(|entry| entry.0 >> NODE_BITS < self.best.1 && !self.is_full)
            else {
                self.open.clear();
                return match self.best {
                    _ if self.is_full => Progress::Full,
                    (NONE, _) => Progress::NoPlan,
                    (_, cost) => Progress::Found(cost),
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
        let nodes =
            std::iter::successors(self.nodes.get(self.best.0 as usize), |node| self.nodes.get(node.next as usize));
        nodes.filter(|node| node.next != NONE).map(|node| node.action as usize)
    }

    /// How many nodes it has made.
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// Offers what must hold before each operator that could come last before a node.
    #[inline(always)]
    fn expand(&mut self, domain: &Domain, words: usize, next: usize) {
        let (so_far, own) = (self.nodes[next].cost, next * words..(next + 1) * words);
        for first in (0..domain.operators.len()).step_by(64) {
            // It must change a fact that matters, and set no value that is ruled out. That need not be a fact that the start
            // lacks: a later step may use up what the start has.
            let (after, rows) =
                (&self.ruled_out[own.clone()], first * words..(first + 64).min(domain.operators.len()) * words);
            let meets = |masks: &[u64]| masks.iter().zip(after).fold(0, |all, (mask, after)| all | mask & after) != 0;
            let both = domain.touches[rows.clone()].chunks_exact(words).zip(domain.sets[rows].chunks_exact(words));
            for number in
                bits(both.rev().fold(0, |all, (touches, sets)| all << 1 | u64::from(meets(touches) & !meets(sets))))
            {
                let (operator, row) = (&domain.operators[first + number], (first + number) * words);
                let (after, before) = (&self.ruled_out[own.clone()], &mut self.draft[..words]);
                (0..words).for_each(|word| before[word] = after[word] & !domain.overwrites[row + word]);
                for effect in operator.effects.iter().take_while(|_| operator.adds) {
                    if let (Change::Add(step), word) = (effect.change, &mut before[effect.field.word]) {
                        *word = *word & !effect.field.mask | effect.field.before(*word, step);
                    }
                }
                let (mut freed, mut emptied) = (0, 0);
                for word in 0..words {
                    before[word] |= domain.ruled_out[row + word];
                    // The carry reaches the highest bit of a fact only if all below that are set.
                    let [lowest, highest] = domain.ends[word];
                    (freed, emptied) = (
                        freed | after[word] & !before[word],
                        emptied | ((before[word] & !highest) + lowest) & before[word] & highest,
                    );
                }
                if freed != 0 && emptied == 0 {
                    let cost = so_far + self.costs[operator.action];
                    self.offer(
                        domain,
                        words,
                        Node { cost, rest: 0, next: next as u32, action: operator.action as u32 },
                    );
                }
            }
        }
    }

    /// Opens a node for the draft, unless that is hopeless or is known at a lower cost.
    #[inline(always)]
    fn offer(&mut self, domain: &Domain, words: usize, mut node: Node) {
        let (draft, start) = (&self.draft[..words], &self.start[..words]);
        node.rest = self.bounds.of(domain, start, draft).into_iter().fold(0, Cost::max);
        if node.cost + node.rest >= self.best.1 {
            return;
        }
        let slot = slot(&self.slots, &self.ruled_out, draft);
        let number = match (self.slots[slot] as usize).checked_sub(1) {
            Some(known) if self.nodes[known].cost <= node.cost => return,
            Some(known) => {
                self.nodes[known] = node;
                known
            }
            None if self.nodes.len() == self.capacity => return self.is_full = true,
            None => {
                self.nodes.push(node);
                self.ruled_out.extend_from_slice(draft);
                self.slots[slot] = self.nodes.len() as u32;
                self.nodes.len() - 1
            }
        };
        if draft.iter().zip(start).all(|(ruled_out, start)| ruled_out & start == 0) {
            self.best = (number as u32, node.cost);
        } else {
            self.open.push(Reverse((node.cost + node.rest) << NODE_BITS | (!number % Self::MOST_NODES) as u64));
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
    let hash =
        wanted.iter().fold(0_u64, |hash, word| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut slot = (hash >> (64 - slots.len().trailing_zeros())) as usize;
    while (slots[slot] as usize)
        .checked_sub(1)
        .is_some_and(|node| all[node * wanted.len()..].iter().zip(wanted).any(|(a, b)| a != b))
    {
        slot = (slot + 1) & (slots.len() - 1);
    }
    slot
}
