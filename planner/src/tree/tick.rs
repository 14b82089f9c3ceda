//! Running a tree for one NPC.

use populace_core::{Cause, Reason, Time};

use super::{
    Brain, Call, Forest, HAS_TESTS, HEAD, IS_QUIET, IS_RUNNING, Kind, LAST_TICK, Node, Order, Report, Status, TESTS,
    TreeId, Truths, Until,
};

/// In the slot of a task, above its channel: its `then` runs.
pub(super) const IN_THEN: u64 = 1 << 8;

pub(super) struct Tick<'a, B> {
    pub(super) forest: &'a Forest,
    pub(super) cursor: &'a mut [u64],
    pub(super) brain: &'a mut B,
    now: Time,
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
        (truths, row): (&Truths, usize),
        now: Time,
        brain: &mut impl Brain,
    ) {
        let (head, root) = (cursor[HEAD], self.tree(tree).root as usize);
        for word in 0..self.words() {
            let fresh = truths.words[word * truths.rows + row].into();
            let last = std::mem::replace(&mut cursor[TESTS + 2 * word], fresh);
            cursor[TESTS + 2 * word + 1] = if head & HAS_TESTS == 0 { fresh } else { last };
        }
        cursor[HEAD] |= IS_RUNNING | IS_QUIET | HAS_TESTS;
        let mut tick = Tick { forest: self, cursor, brain, now, has_retested: false };
        if (head & IS_RUNNING == 0 || tick.resume(root) != Status::RUNNING) && tick.enter(root) != Status::RUNNING {
            tick.cursor[HEAD] &= !(IS_RUNNING | IS_QUIET);
        }
        // The branches above have yet to see those flip.
        for word in 0..if tick.has_retested { self.words() } else { 0 } {
            cursor[TESTS + 2 * word] =
                cursor[TESTS + 2 * word] >> 32 << 32 | u64::from(truths.words[word * truths.rows + row]);
        }
        cursor[LAST_TICK] = now;
    }

    /// Cuts short all that `cursor` runs. Its cooldowns go on.
    pub fn stop(&self, tree: TreeId, cursor: &mut [u64], now: Time, brain: &mut impl Brain, cause: Cause) {
        if cursor[HEAD] & IS_RUNNING != 0 {
            Tick { forest: self, cursor, brain, now, has_retested: false }.abort(self.tree(tree).root as usize, cause);
        }
        cursor[HEAD] = 0;
    }
}

impl<B: Brain> Tick<'_, B> {
    #[inline(always)]
    fn holds(&self, node: &Node) -> bool {
        self.forest.holds(&node.guard, node.terms, |word| self.cursor[TESTS + 2 * word] as u32)
    }

    #[inline(always)]
    fn held(&self, node: &Node) -> bool {
        self.forest.holds(&node.guard, node.terms, |word| self.cursor[TESTS + 2 * word + 1] as u32)
    }

    /// Notes what could interrupt a leaf that goes on running.
    #[inline(always)]
    fn rest_at(&mut self, leaf: usize) -> Status {
        let words = self.forest.words();
        for (word, &watched) in self.forest.watches[leaf * words..][..words].iter().enumerate() {
            self.cursor[TESTS + 2 * word] |= u64::from(watched) << 32;
        }
        self.cursor[HEAD] &= !(IS_QUIET * u64::from(self.forest.nodes[leaf].polls));
        Status::RUNNING
    }

    /// Whether there is a way to start `number` that there was not at the last tick, or any way if that `is_new`. A call
    /// that `is_asked` must have something to run, and is then always new.
    #[inline(always)]
    pub(super) fn opens(&mut self, number: usize, is_new: bool, is_asked: bool) -> bool {
        self.holds(&self.forest.nodes[number]) && self.opens_within(number, is_new, is_asked)
    }

    fn opens_within(&mut self, number: usize, is_new: bool, is_asked: bool) -> bool {
        let (forest, node) = (self.forest, &self.forest.nodes[number]);
        let is_new = is_new | !self.held(node);
        match node.kind {
            _ if is_new & node.is_sure => true,
            Kind::Select => self
                .find_child(number, number + 1, node.end as usize, |tick, child| {
                    tick.opens(child, is_new, is_asked).then_some(())
                })
                .is_some(),
            Kind::Task(_) => is_new,
            Kind::Call(call) => !is_asked || self.brain.is_ready(call),
            Kind::Random => forest.children(number).any(|child| self.opens(child, is_new, is_asked)),
            Kind::Parallel(until) => {
                let mut needed = forest.children(number).take(if until == Until::First { 1 } else { usize::MAX });
                needed.all(|child| self.opens(child, true, is_asked))
                    && (is_new || self.opens(number + 1, false, is_asked))
            }
            Kind::States(first) => self.opens(number + first as usize, is_new, is_asked),
            Kind::Cooldown(_) => {
                let until = self.cursor[node.slot as usize];
                until <= self.now && self.opens(number + 1, is_new || until > self.cursor[LAST_TICK], is_asked)
            }
            _ => self.opens(number + 1, is_new, is_asked),
        }
    }

    /// The first answer that `attempt` gives for a child of the `select` that may start, from `from` on and before `end`.
    #[inline(always)]
    fn find_child<T>(
        &mut self,
        select: usize,
        from: usize,
        end: usize,
        mut attempt: impl FnMut(&mut Self, usize) -> Option<T>,
    ) -> Option<T> {
        let forest = self.forest;
        for sieve in &forest.sieves[forest.nodes[select].sieves as usize..] {
            for lane in
                crate::goap::bits(sieve.sift(self.cursor[TESTS + 2 * usize::from(sieve.word)] as u32, from, end))
            {
                if let Some(answer) = attempt(self, sieve.children[lane % 8] as usize) {
                    return Some(answer);
                }
            }
            if sieve.is_last {
                break;
            }
        }
        None
    }

    /// Enters the children of a `select` from `from` on, until one does not fail.
    #[inline(always)]
    fn select_from(&mut self, select: usize, from: usize) -> Status {
        let Node { end, slot, .. } = self.forest.nodes[select];
        let attempt = |tick: &mut Self, child: usize| {
            tick.cursor[slot as usize] = (child - select) as u64;
            Some(tick.enter(child)).filter(|&status| status != Status::FAILED)
        };
        self.find_child(select, from, end as usize, attempt).unwrap_or(Status::FAILED)
    }

    /// Starts a node.
    #[inline(always)]
    pub(super) fn enter(&mut self, number: usize) -> Status {
        let node = &self.forest.nodes[number];
        match node.kind {
            _ if !self.holds(node) => Status::FAILED,
            Kind::Task(task) => self.start(number, task),
            _ => self.begin(number),
        }
    }

    #[inline(always)]
    fn start(&mut self, number: usize, task: u32) -> Status {
        let Some(channel) = self.brain.start(task) else { return Status::FAILED };
        self.cursor[self.forest.nodes[number].slot as usize] = channel as u64;
        self.rest_at(number)
    }

    fn begin(&mut self, number: usize) -> Status {
        let node = &self.forest.nodes[number];
        let slot = node.slot as usize;
        match node.kind {
            Kind::Select => self.select_from(number, number + 1),
            Kind::Sequence => self.go_through(number, number + 1),
            Kind::Task(task) => self.start(number, task),
            Kind::Parallel(until) => self.side_by_side(number, until, true),
            Kind::Random => self.draw(number),
            Kind::States(first) => self.enter_state(number, number + first as usize),
            Kind::Call(call) => self.obey(number, call, Report::Begins),
            Kind::Cooldown(_) if self.cursor[slot] > self.now => Status::FAILED,
            Kind::Cooldown(_) | Kind::Pass => self.enter(number + 1),
            Kind::Repeat(_) | Kind::Retry(_) | Kind::Timeout(_) => {
                self.cursor[slot] = if let Kind::Timeout(_) = node.kind { self.now } else { 0 };
                self.enter(number + 1)
            }
        }
    }

    /// Enters the `child` of a sequence, which is done if there is none. No node is done as soon as it starts.
    fn go_through(&mut self, sequence: usize, child: usize) -> Status {
        let Node { end, slot, .. } = self.forest.nodes[sequence];
        self.cursor[slot as usize] = (child - sequence) as u64;
        if child < end as usize { self.enter(child) } else { Status::DONE }
    }

    /// Goes on with a node that runs.
    pub(super) fn resume(&mut self, number: usize) -> Status {
        let (forest, node) = (self.forest, &self.forest.nodes[number]);
        if !self.holds(node) && !node.is_latched {
            self.abort(number, Cause(Reason::Condition, forest.details[number].condition));
            return Status::FAILED;
        }
        let slot = node.slot as usize;
        match node.kind {
            Kind::Select => {
                let child = number + self.cursor[slot] as usize;
                let rivals_end = if node.interrupts { child } else { number };
                let next = match self.find_child(number, number + 1, rivals_end, |tick, rival| {
                    tick.opens(rival, false, true).then_some(rival)
                }) {
                    Some(rival) => {
                        self.abort(child, Cause(Reason::Outranked, forest.details[rival].name));
                        rival
                    }
                    None => match self.resume(child) {
                        Status::FAILED => forest.nodes[child].end as usize,
                        status => return status,
                    },
                };
                self.select_from(number, next)
            }
            Kind::Sequence => {
                let child = number + self.cursor[slot] as usize;
                match self.resume(child) {
                    Status::DONE => self.go_through(number, forest.nodes[child].end as usize),
                    status => status,
                }
            }
            Kind::Task(_) => self.go_on(number),
            Kind::Parallel(until) => self.side_by_side(number, until, false),
            Kind::Random => self.resume(number + self.cursor[slot] as usize),
            Kind::States(_) => self.resume_state(number),
            Kind::Call(call) => {
                let running = call.region().running(self.cursor);
                let report =
                    running.map_or(Report::Idle, |tree| Report::Is(self.resume(forest.tree(tree).root as usize)));
                self.obey(number, call, report)
            }
            Kind::Pass => self.resume(number + 1),
            Kind::Repeat(_) | Kind::Retry(_) => {
                let status = self.resume(number + 1);
                self.cursor[slot] += u64::from(status != Status::RUNNING);
                let again = match node.kind {
                    Kind::Repeat(times) => status == Status::DONE && self.cursor[slot] != times.into(),
                    Kind::Retry(times) => status == Status::FAILED && self.cursor[slot] <= times.into(),
                    _ => false,
                };
                if again { self.enter(number + 1) } else { status }
            }
            Kind::Timeout(limit) => match self.resume(number + 1) {
                Status::RUNNING if self.now - self.cursor[slot] >= limit => {
                    self.abort(number + 1, Reason::Timeout.into());
                    Status::FAILED
                }
                status => status,
            },
            Kind::Cooldown(time) => {
                let status = self.resume(number + 1);
                if status != Status::RUNNING {
                    self.cursor[slot] = self.now + time;
                }
                status
            }
        }
    }

    /// Goes on with a task, and its `then`.
    #[inline(always)]
    fn go_on(&mut self, number: usize) -> Status {
        let Node { end, slot, .. } = self.forest.nodes[number];
        let word = self.cursor[slot as usize];
        let (channel, own) = ((word % IN_THEN) as usize, self.brain.status((word % IN_THEN) as usize));
        let status = match own {
            Status::FAILED => {
                self.abort(number, Reason::Ended.into());
                return own;
            }
            _ if word >= IN_THEN => self.resume(number + 1),
            Status::RUNNING => return self.rest_at(number),
            _ if end as usize > number + 1 => self.enter(number + 1),
            _ => own,
        };
        match status {
            Status::RUNNING => self.cursor[slot as usize] |= IN_THEN,
            Status::DONE => self.brain.end(channel, status, Cause::default()),
            _ => self.brain.end(channel, Status::RUNNING, Reason::Ended.into()),
        }
        status
    }

    /// Starts or goes on with the children of a `parallel`. Its slot has a bit for each that runs.
    fn side_by_side(&mut self, number: usize, until: Until, is_new: bool) -> Status {
        let (forest, slot) = (self.forest, self.forest.nodes[number].slot as usize);
        if is_new {
            self.cursor[slot] = 0;
        }
        for (nth, child) in forest.children(number).enumerate() {
            let status = match is_new {
                true => self.enter(child),
                false if self.cursor[slot] >> nth & 1 == 1 => self.resume(child),
                false => continue,
            };
            self.cursor[slot] = self.cursor[slot] & !(1 << nth) | u64::from(status == Status::RUNNING) << nth;
            let decides = match until {
                Until::All => status == Status::FAILED,
                Until::Any => status != Status::RUNNING,
                Until::First => status != Status::RUNNING && nth == 0,
            };
            if decides {
                self.abort(number, Cause(Reason::Ended, forest.details[child].name));
                return status;
            }
        }
        if self.cursor[slot] == 0 { Status::DONE } else { Status::RUNNING }
    }

    fn draw(&mut self, number: usize) -> Status {
        let (forest, mut total, mut drawn) = (self.forest, 0.0, None);
        for child in forest.children(number) {
            let weight = forest.details[child].weight;
            if weight > 0.0 && self.opens(child, true, false) {
                total += weight;
                drawn = Some(child).filter(|_| self.brain.lot() * total <= weight).or(drawn);
            }
        }
        let Some(child) = drawn else { return Status::FAILED };
        self.cursor[forest.nodes[number].slot as usize] = (child - number) as u64;
        self.enter(child)
    }

    /// Has the brain direct a call, until that rests or ends.
    fn obey(&mut self, number: usize, call: Call, mut report: Report) -> Status {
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
        let (forest, root, words) = (self.forest, self.forest.tree(tree).root as usize, self.forest.words());
        for word in 0..words {
            let read =
                (root..forest.nodes[root].end as usize).fold(0, |all, node| all | forest.watches[node * words + word]);
            for bit in crate::goap::bits(read.into()) {
                let (test, _) = forest.tests[32 * word + bit];
                let bits = &mut self.cursor[TESTS + 2 * word];
                *bits = *bits & !(1 << bit) | u64::from(test.holds(self.brain.value(test.fact))) << bit;
            }
        }
    }

    fn abort_callee(&mut self, call: Call, cause: Cause) {
        if let Some(tree) = call.region().running(self.cursor) {
            self.abort(self.forest.tree(tree).root as usize, cause);
            call.region().set_running(self.cursor, None);
        }
    }

    /// Cuts short a node that runs.
    pub(super) fn abort(&mut self, mut number: usize, cause: Cause) {
        let forest = self.forest;
        loop {
            let Node { kind, end, slot, .. } = forest.nodes[number];
            let word = self.cursor[slot as usize];
            number += match kind {
                Kind::Select | Kind::Sequence | Kind::Random | Kind::States(_) => word as usize,
                Kind::Repeat(_) | Kind::Retry(_) | Kind::Timeout(_) | Kind::Pass => 1,
                Kind::Cooldown(time) => {
                    self.cursor[slot as usize] = self.now + time;
                    1
                }
                Kind::Parallel(_) => {
                    let running = forest.children(number).enumerate().filter(|(nth, _)| word >> nth & 1 == 1);
                    return running.for_each(|(_, child)| self.abort(child, cause));
                }
                Kind::Call(call) => {
                    self.abort_callee(call, cause);
                    return self.brain.leave(call, cause);
                }
                Kind::Task(_) => {
                    if word >= IN_THEN {
                        self.abort(number + 1, cause);
                    }
                    let (channel, has_then) = ((word % IN_THEN) as usize, end as usize > number + 1);
                    let status = Some(self.brain.status(channel)).filter(|&own| own != Status::DONE || !has_then);
                    return self.brain.end(channel, status.unwrap_or(Status::RUNNING), cause);
                }
            };
        }
    }
}
