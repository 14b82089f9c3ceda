//! Where each node keeps its state in a cursor, and what it watches.

use super::{
    Forest, HAS_TESTS, HEAD, IS_QUIET, Kind, LAST_TICK, Node, Region, Sieve, Status, TESTS, Term,
    TreeId,
};

impl Forest {
    /// Makes it ready to run, once all trees are in.
    pub fn finish(&mut self) {
        let roots = |forest: &Self, region| -> Vec<usize> {
            forest
                .trees
                .iter()
                .filter(|tree| tree.region == region)
                .map(|tree| tree.root as usize)
                .collect()
        };
        let mut end = TESTS + 2 * self.words();
        for region in [Region::Type, Region::Option, Region::Step] {
            let start = end;
            end = roots(self, region)
                .into_iter()
                .map(|root| self.place(root, start))
                .max()
                .unwrap_or(start);
            self.regions[region as usize] = start..end;
        }
        // An NPC has one type, so the cooldowns of all types share their words. Those of other trees cannot.
        let shared = end;
        for is_type in [true, false] {
            for tree in self
                .trees
                .iter_mut()
                .filter(|tree| (tree.region == Region::Type) == is_type)
            {
                let start = if is_type { shared } else { end };
                let nodes = tree.root as usize..self.nodes[tree.root as usize].end as usize;
                tree.timers = start..start;
                for node in self.nodes[nodes]
                    .iter_mut()
                    .filter(|node| matches!(node.kind, Kind::Cooldown(_)))
                {
                    node.slot = tree.timers.end as u32;
                    tree.timers.end += 1;
                }
                end = end.max(tree.timers.end);
            }
        }
        self.cursor_length = end;
        self.set_parents();
        self.set_watches();
        self.set_sieves();
    }

    fn set_parents(&mut self) {
        for parent in 0..self.nodes.len() {
            for child in self.children(parent).collect::<Vec<_>>() {
                self.nodes[child].parent = parent as u32;
            }
        }
    }

    fn set_sieves(&mut self) {
        for number in (0..self.nodes.len()).rev() {
            let kind = self.nodes[number].kind;
            let children = self.children(number).collect::<Vec<_>>();
            let is_sure = |&child: &usize| {
                let Node { guard, is_sure, .. } = self.nodes[child];
                is_sure && (guard.care, guard.wanted, guard.and) == (0, 0, 0)
            };
            self.nodes[number].is_sure = match kind {
                Kind::Task(_) => true,
                Kind::Select => children.iter().any(is_sure),
                Kind::Sequence
                | Kind::Repeat(_)
                | Kind::Retry(_)
                | Kind::Timeout(_)
                | Kind::Pass => is_sure(&children[0]),
                _ => false,
            };
            if kind != Kind::Select {
                continue;
            }
            let mut lane = 8;
            for &child in children.iter() {
                // Of a condition with alternatives, no one term is needed.
                let guard = self.nodes[child].guard;
                let term = if guard.and == guard.more {
                    guard
                } else {
                    Term::default()
                };
                let fits = |sieve: &Sieve| lane < 8 && (term.care == 0 || sieve.word == term.word);
                if !self.sieves.last().is_some_and(fits) {
                    self.sieves.push(Sieve {
                        care: [0; 8],
                        wanted: [0; 8],
                        children: [0; 8],
                        word: term.word,
                        is_last: false,
                    });
                    lane = 0;
                }
                self.nodes[child].sieve = self.sieves.len() as u32 - 1;
                let sieve = self.sieves.last_mut().expect("there is one by now");
                sieve.care[lane] = term.care;
                sieve.wanted[lane] = term.wanted;
                sieve.children[lane] = child as u32;
                sieve.is_last = Some(&child) == children.last();
                lane += 1;
            }
        }
    }

    /// Gives slots to a node and all below it, from `slot` on. Returns the first that is left free.
    fn place(&mut self, node: usize, slot: usize) -> usize {
        let kind = self.nodes[node].kind;
        let has_slot = !matches!(kind, Kind::Pass | Kind::Cooldown(_) | Kind::Call(_));
        self.nodes[node].slot = if has_slot { slot as u32 } else { 0 };
        let first = slot + usize::from(has_slot);
        let children = self.children(node).collect::<Vec<_>>();
        children.into_iter().fold(first, |end, child| match kind {
            Kind::Parallel(_) => self.place(child, end),
            _ => end.max(self.place(child, first)),
        })
    }

    fn set_watches(&mut self) {
        /// A word for each 32 tests, and a last one that is not zero if more than tests matter.
        type Watch = Vec<u32>;
        let join = |all: &mut Watch, more: &Watch| {
            all.iter_mut()
                .zip(more)
                .for_each(|(all, more)| *all |= more)
        };
        let words = self.words();
        let read_by = |first: Term, rest: u32| {
            let mut watch = vec![0; words + 1];
            for term in [first]
                .iter()
                .chain(&self.terms[rest as usize..][..first.more.into()])
            {
                watch[usize::from(term.word)] |= term.care;
            }
            watch
        };
        let mut own: Vec<Watch> = self
            .nodes
            .iter()
            .map(|node| read_by(node.guard, node.terms))
            .collect();
        // What decides whether each node can start.
        let mut entry = own.clone();
        for (number, node) in self.nodes.iter().enumerate().rev() {
            entry[number][words] = matches!(node.kind, Kind::Cooldown(_) | Kind::Call(_)).into();
            own[number][words] = matches!(node.kind, Kind::Timeout(_) | Kind::Call(_)).into();
            let first_ones = match node.kind {
                Kind::Task(_) => 0,
                Kind::Sequence => 1,
                _ => usize::MAX,
            };
            for child in self.children(number).take(first_ones) {
                let below = entry[child].clone();
                join(&mut entry[number], &below);
            }
        }
        for (detail, own) in self.details.iter().zip(&mut own) {
            for way in detail
                .transitions
                .iter()
                .filter(|way| way.on == Status::RUNNING)
            {
                join(own, &read_by(way.guard, way.terms));
                join(own, &entry[way.to as usize]);
            }
        }
        for (parent, node) in self.nodes.iter().enumerate() {
            let mut above = own[parent].clone();
            for child in self.children(parent) {
                join(&mut own[child], &above);
                if node.kind == Kind::Select && node.interrupts {
                    join(&mut above, &entry[child]);
                }
            }
        }
        self.nodes
            .iter_mut()
            .zip(&own)
            .for_each(|(node, watch)| node.polls = watch[words] != 0);
        self.watches = own
            .iter()
            .flat_map(|watch| &watch[..words])
            .copied()
            .collect();
    }

    /// Fills an empty `cursor` from one of the `old` forest. Each of `pairs` is a tree there, and the same one here. All
    /// that the old cursor runs must be among them.
    pub fn carry(
        &self,
        cursor: &mut [u64],
        old: &Self,
        from: &[u64],
        pairs: impl Iterator<Item = [TreeId; 2]>,
    ) {
        cursor[HEAD] = from[HEAD] & !(IS_QUIET | HAS_TESTS);
        cursor[LAST_TICK] = from[LAST_TICK];
        for (own, other) in self.regions.iter().zip(&old.regions) {
            cursor[own.clone()]
                .iter_mut()
                .zip(&from[other.clone()])
                .for_each(|(word, old)| *word = *old);
        }
        for [before, now] in pairs {
            let tree = self.tree(now);
            cursor[tree.timers.clone()].copy_from_slice(&from[old.tree(before).timers.clone()]);
            if tree.region != Region::Type && tree.region.running(from) == Some(before) {
                tree.region.set_running(cursor, Some(now));
            }
        }
    }
}
