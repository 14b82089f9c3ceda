//! Running a tree for one NPC.

use populace_core::{Cause, Time};

use super::abort::Aborting;
use super::enter::Entering;
use super::opens::Opening;
use super::resume::Resuming;
use super::walk::{Next, Walk};
use super::{
    Brain, Call, Forest, HAS_TESTS, HEAD, IS_QUIET, IS_RUNNING, LAST_TICK, Node, Order, Report,
    Status, TESTS, TreeId, Truths,
};

/// In the slot of a task, above its channel: its `then` runs.
pub(super) const IN_THEN: u64 = 1 << 8;

pub(super) struct Tick<'a, B> {
    pub(super) forest: &'a Forest,
    pub(super) cursor: &'a mut [u64],
    pub(super) brain: &'a mut B,
    pub(super) now: Time,
    /// Whether some tests have been made again.
    has_retested: bool,
}

impl Forest {
    /// Decides for the NPC in `row`, which runs `tree`. A tree that ends starts again.
    #[inline]
    pub fn tick(
        &self,
        tree: TreeId,
        cursor: &mut [u64],
        truths: &Truths,
        row: usize,
        now: Time,
        brain: &mut impl Brain,
    ) {
        let head = cursor[HEAD];
        let root = self.tree(tree).root as usize;
        for word in 0..self.words() {
            let fresh = truths.words[word * truths.rows + row].into();
            let last = std::mem::replace(&mut cursor[TESTS + 2 * word], fresh);
            cursor[TESTS + 2 * word + 1] = if head & HAS_TESTS == 0 { fresh } else { last };
        }
        cursor[HEAD] |= IS_RUNNING | IS_QUIET | HAS_TESTS;
        let mut tick = Tick {
            forest: self,
            cursor,
            brain,
            now,
            has_retested: false,
        };
        if (head & IS_RUNNING == 0 || tick.resume(root) != Status::RUNNING)
            && tick.enter(root) != Status::RUNNING
        {
            tick.cursor[HEAD] &= !(IS_RUNNING | IS_QUIET);
        }
        // The branches above have yet to see those flip.
        for word in 0..if tick.has_retested { self.words() } else { 0 } {
            cursor[TESTS + 2 * word] = cursor[TESTS + 2 * word] >> 32 << 32
                | u64::from(truths.words[word * truths.rows + row]);
        }
        cursor[LAST_TICK] = now;
    }

    /// Cuts short all that `cursor` runs. Its cooldowns go on.
    pub fn stop(
        &self,
        tree: TreeId,
        cursor: &mut [u64],
        now: Time,
        brain: &mut impl Brain,
        cause: Cause,
    ) {
        if cursor[HEAD] & IS_RUNNING != 0 {
            Tick {
                forest: self,
                cursor,
                brain,
                now,
                has_retested: false,
            }
            .abort(self.tree(tree).root as usize, cause);
        }
        cursor[HEAD] = 0;
    }
}

impl<B: Brain> Tick<'_, B> {
    /// Starts a node.
    #[inline(always)]
    pub(super) fn enter(&mut self, number: usize) -> Status {
        self.enter_from(number, Next::Child(number))
    }

    /// Has the node `number` start the child that it has picked, and others if that fails and its kind says so.
    #[inline(never)]
    pub(super) fn enter_from(&mut self, number: usize, picked: Next<Status>) -> Status {
        let forest = self.forest;
        Entering { tick: self }.run(forest, number, picked)
    }

    /// Goes on with a node that runs.
    pub(super) fn resume(&mut self, number: usize) -> Status {
        let forest = self.forest;
        Resuming { tick: self }.run(forest, number, Next::Child(number))
    }

    /// Cuts short a node that runs. Inner tasks end first.
    #[inline(never)]
    pub(super) fn abort(&mut self, number: usize, cause: Cause) {
        let forest = self.forest;
        Aborting { tick: self, cause }.run(forest, number, Next::Child(number));
    }

    /// Cuts short the tree that `call` runs, if there is one.
    pub(super) fn abort_callee(&mut self, call: Call, cause: Cause) {
        if let Some(tree) = call.region().running(self.cursor) {
            self.abort(self.forest.tree(tree).root as usize, cause);
            call.region().set_running(self.cursor, None);
        }
    }

    /// Whether there is a way to start `number` that there was not at the last tick, or any way if that `is_new`. A call
    /// that `is_asked` must have something to run, and is then always new.
    #[inline]
    pub(super) fn opens(&mut self, number: usize, is_new: bool, is_asked: bool) -> bool {
        let forest = self.forest;
        Opening::new(self, number, is_new, is_asked).run(forest, number, Next::Child(number))
    }

    #[inline(always)]
    pub(super) fn holds(&self, node: &Node) -> bool {
        self.forest.holds(&node.guard, node.terms, |word| {
            self.cursor[TESTS + 2 * word] as u32
        })
    }

    #[inline(always)]
    pub(super) fn held(&self, node: &Node) -> bool {
        self.forest.holds(&node.guard, node.terms, |word| {
            self.cursor[TESTS + 2 * word + 1] as u32
        })
    }

    /// Notes what could interrupt a leaf that goes on running.
    #[inline(always)]
    pub(super) fn rest_at(&mut self, leaf: usize) -> Status {
        let words = self.forest.words();
        for (word, &watched) in self.forest.watches[leaf * words..][..words]
            .iter()
            .enumerate()
        {
            self.cursor[TESTS + 2 * word] |= u64::from(watched) << 32;
        }
        self.cursor[HEAD] &= !(IS_QUIET * u64::from(self.forest.nodes[leaf].polls));
        Status::RUNNING
    }

    /// The first child of a `select` that may start, from its child `from` on and before node `end`.
    #[inline(always)]
    pub(super) fn candidate(&self, from: usize, end: usize) -> Option<usize> {
        if from >= end {
            return None;
        }
        for sieve in &self.forest.sieves[self.forest.nodes[from].sieve as usize..] {
            let lanes = sieve.sift(
                self.cursor[TESTS + 2 * usize::from(sieve.word)] as u32,
                from,
                end,
            );
            if lanes != 0 {
                return Some(sieve.children[lanes.trailing_zeros() as usize % 8] as usize);
            }
            if sieve.is_last {
                break;
            }
        }
        None
    }

    /// Picks the first child of a `select` that may start, from `from` on.
    #[inline(always)]
    pub(super) fn pick_from(&mut self, select: usize, from: usize) -> Next<Status> {
        let Node { end, slot, .. } = self.forest.nodes[select];
        let Some(child) = self.candidate(from, end as usize) else {
            return Next::Answer(Status::FAILED);
        };
        self.cursor[slot as usize] = (child - select) as u64;
        Next::Child(child)
    }

    /// Has the brain direct a call, until that rests or ends. A call cannot run inside another of its kind, so this
    /// nests at most twice.
    pub(super) fn obey(&mut self, number: usize, call: Call, mut report: Report) -> Status {
        loop {
            if let Report::Is(Status::DONE | Status::FAILED) = report {
                call.region().set_running(self.cursor, None);
            }
            let order = self.brain.direct(call, report);
            // One that is refused as it begins must leave alone the tree that another runs.
            if let Order::Pause(cause) | Order::Run(_, cause) | Order::End(_, cause) = order
                && report == Report::Is(Status::RUNNING)
            {
                self.abort_callee(call, cause);
            }
            match order {
                Order::Stay | Order::Pause(_) => return self.rest_at(number),
                Order::End(status, _) => return status,
                Order::Run(tree, _) => {
                    self.test_again(tree);
                    self.has_retested = true;
                    call.region().set_running(self.cursor, Some(tree));
                    report = Report::Is(self.enter(self.forest.tree(tree).root as usize));
                    if report == Report::Is(Status::RUNNING) {
                        return self.rest_at(number);
                    }
                }
            }
        }
    }

    /// Makes the tests again that `tree` reads as it starts.
    fn test_again(&mut self, tree: TreeId) {
        let forest = self.forest;
        let root = self.forest.tree(tree).root as usize;
        let words = self.forest.words();
        for word in 0..words {
            let read = (root..forest.nodes[root].end as usize)
                .fold(0, |all, node| all | forest.watches[node * words + word]);
            for bit in crate::goap::bits(read.into()) {
                let (test, _) = forest.tests[32 * word + bit];
                let bits = &mut self.cursor[TESTS + 2 * word];
                *bits =
                    *bits & !(1 << bit) | u64::from(test.holds(self.brain.value(test.fact))) << bit;
            }
        }
    }
}
