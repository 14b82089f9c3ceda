//! Finding out whether a node could start, without starting it.

use super::tick::Tick;
use super::walk::{Next, Walk};
use super::{Brain, Kind, LAST_TICK, Until};

/// Stands for no node.
const NOWHERE: usize = usize::MAX;

pub(super) struct Opening<'t, 'a, B> {
    tick: &'t mut Tick<'a, B>,
    is_asked: bool,
    /// The highest node above the walk that has only just become able to start. Any way to start below it counts.
    new_from: usize,
    /// A `parallel` that is not new, while the walk checks that all the children which it needs can start at all.
    checking_all: usize,
}

impl<'t, 'a, B: Brain> Opening<'t, 'a, B> {
    /// A walk from the node `top`. If that `is_new`, any way to start it counts.
    #[inline(always)]
    pub(super) fn new(tick: &'t mut Tick<'a, B>, top: usize, is_new: bool, is_asked: bool) -> Self {
        Self {
            tick,
            is_asked,
            new_from: if is_new { top } else { NOWHERE },
            checking_all: NOWHERE,
        }
    }

    fn is_new(&self, number: usize) -> bool {
        self.new_from <= number
    }

    /// Goes down to a `child`, for which any way to start counts.
    fn visit_as_new(&mut self, child: usize) -> Next<bool> {
        self.new_from = self.new_from.min(child);
        Next::Child(child)
    }

    /// One that is not new must have a new way to start its first child too.
    fn after_parallel_child(
        &mut self,
        number: usize,
        until: Until,
        child: usize,
        opens: bool,
    ) -> Next<bool> {
        let is_new = self.is_new(number);
        if !is_new && self.checking_all != number {
            return Next::Answer(opens);
        }
        if opens
            && until != Until::First
            && let Some(sibling) = self.tick.forest.next_sibling(number, child)
        {
            return self.visit_as_new(sibling);
        }
        if is_new {
            return Next::Answer(opens);
        }
        self.checking_all = NOWHERE;
        if opens {
            Next::Child(number + 1)
        } else {
            Next::Answer(false)
        }
    }
}

fn child_or_false(child: Option<usize>) -> Next<bool> {
    child.map_or(Next::Answer(false), Next::Child)
}

impl<B: Brain> Walk for Opening<'_, '_, B> {
    type Answer = bool;

    #[inline(always)]
    fn down(&mut self, number: usize) -> Next<bool> {
        let node = &self.tick.forest.nodes[number];
        if !self.tick.holds(node) {
            return Next::Answer(false);
        }
        if !self.tick.held(node) {
            self.new_from = self.new_from.min(number);
        }
        let is_new = self.is_new(number);
        match node.kind {
            _ if is_new & node.is_sure => Next::Answer(true),
            Kind::Select => child_or_false(self.tick.candidate(number + 1, node.end as usize)),
            Kind::Task(_) => Next::Answer(is_new),
            Kind::Call(call) => Next::Answer(!self.is_asked || self.tick.brain.is_ready(call)),
            Kind::Parallel(_) => {
                if !is_new {
                    self.checking_all = number;
                }
                self.visit_as_new(number + 1)
            }
            Kind::States(first) => Next::Child(number + first as usize),
            Kind::Cooldown(_) => match self.tick.cursor[node.slot as usize] {
                until if until > self.tick.now => Next::Answer(false),
                until if until > self.tick.cursor[LAST_TICK] => self.visit_as_new(number + 1),
                _ => Next::Child(number + 1),
            },
            Kind::Sequence
            | Kind::Random
            | Kind::Repeat(_)
            | Kind::Retry(_)
            | Kind::Timeout(_)
            | Kind::Pass => Next::Child(number + 1),
        }
    }

    #[inline(always)]
    fn up(&mut self, number: usize, child: usize, opens: bool) -> Next<bool> {
        if !self.is_new(number) {
            self.new_from = NOWHERE;
        }
        let forest = self.tick.forest;
        let node = &forest.nodes[number];
        match node.kind {
            Kind::Select if !opens => child_or_false(
                self.tick
                    .candidate(forest.nodes[child].end as usize, node.end as usize),
            ),
            Kind::Random if !opens => child_or_false(forest.next_sibling(number, child)),
            Kind::Parallel(until) => self.after_parallel_child(number, until, child, opens),
            _ => Next::Answer(opens),
        }
    }
}
