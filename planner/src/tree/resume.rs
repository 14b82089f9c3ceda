//! Going on with a node that runs.

use populace_core::{Cause, Reason};

use super::tick::{IN_THEN, Tick};
use super::walk::{Next, Walk};
use super::{Brain, Kind, Node, Report, Status};

pub(super) struct Resuming<'t, 'a, B> {
    pub(super) tick: &'t mut Tick<'a, B>,
}

impl<B: Brain> Resuming<'_, '_, B> {
    /// Goes on with the running child of a `select`, unless an earlier one interrupts that.
    #[inline(always)]
    fn resume_select(&mut self, number: usize) -> Next<Status> {
        let forest = self.tick.forest;
        let node = &forest.nodes[number];
        let child = number + self.tick.cursor[node.slot as usize] as usize;
        let rivals_end = if node.interrupts { child } else { number };
        let mut from = number + 1;
        while let Some(rival) = self.tick.candidate(from, rivals_end) {
            if self.tick.opens(rival, false, true) {
                self.tick
                    .abort(child, Cause(Reason::Outranked, forest.details[rival].name));
                return Next::Answer(self.select_from(number, rival));
            }
            from = forest.nodes[rival].end as usize;
        }
        Next::Child(child)
    }

    /// Enters the children of a `select` from `from` on, until one does not fail.
    #[inline(always)]
    fn select_from(&mut self, select: usize, from: usize) -> Status {
        let picked = self.tick.pick_from(select, from);
        self.tick.enter_from(select, picked)
    }

    /// Enters the `child` of a sequence, which is done if there is none.
    #[inline(always)]
    fn go_through(&mut self, sequence: usize, child: usize) -> Status {
        let Node { end, slot, .. } = self.tick.forest.nodes[sequence];
        self.tick.cursor[slot as usize] = (child - sequence) as u64;
        if child < end as usize {
            self.tick.enter(child)
        } else {
            Status::DONE
        }
    }

    /// Goes on with a task, and its `then`.
    #[inline(always)]
    fn resume_task(&mut self, number: usize) -> Next<Status> {
        let Node { end, slot, .. } = self.tick.forest.nodes[number];
        let word = self.tick.cursor[slot as usize];
        let status = match self.tick.brain.status((word % IN_THEN) as usize) {
            Status::FAILED => {
                self.tick.abort(number, Reason::Ended.into());
                return Next::Answer(Status::FAILED);
            }
            _ if word >= IN_THEN => return Next::Child(number + 1),
            Status::RUNNING => return Next::Answer(self.tick.rest_at(number)),
            _ if end as usize > number + 1 => self.tick.enter(number + 1),
            own => own,
        };
        Next::Answer(self.settle_task(number, status))
    }

    /// Ends a task that has done its own part, unless `status`, which is that of its `then`, says that it goes on.
    #[inline(always)]
    fn settle_task(&mut self, number: usize, status: Status) -> Status {
        let slot = self.tick.forest.nodes[number].slot as usize;
        let channel = (self.tick.cursor[slot] % IN_THEN) as usize;
        match status {
            Status::RUNNING => self.tick.cursor[slot] |= IN_THEN,
            Status::DONE => self.tick.brain.end(channel, status, Cause::default()),
            _ => self
                .tick
                .brain
                .end(channel, Status::RUNNING, Reason::Ended.into()),
        }
        status
    }
}

impl<B: Brain> Walk for Resuming<'_, '_, B> {
    type Answer = Status;

    #[inline(always)]
    fn down(&mut self, number: usize) -> Next<Status> {
        let tick = &mut *self.tick;
        let forest = tick.forest;
        let node = &forest.nodes[number];
        if !tick.holds(node) && !node.is_latched {
            tick.abort(
                number,
                Cause(Reason::Condition, forest.details[number].condition),
            );
            return Next::Answer(Status::FAILED);
        }
        match node.kind {
            Kind::Select => self.resume_select(number),
            Kind::Sequence | Kind::Random => {
                Next::Child(number + tick.cursor[node.slot as usize] as usize)
            }
            Kind::Task(_) => self.resume_task(number),
            Kind::Parallel(_) => tick.next_in_parallel(number, tick.running_after(number, number)),
            Kind::States(_) => tick.resume_state(number),
            Kind::Call(call) => {
                let report = match call.region().running(tick.cursor) {
                    Some(tree) => Report::Is(tick.resume(forest.tree(tree).root as usize)),
                    None => Report::Idle,
                };
                Next::Answer(tick.obey(number, call, report))
            }
            Kind::Pass
            | Kind::Repeat(_)
            | Kind::Retry(_)
            | Kind::Timeout(_)
            | Kind::Cooldown(_) => Next::Child(number + 1),
        }
    }

    #[inline(always)]
    fn up(&mut self, number: usize, child: usize, status: Status) -> Next<Status> {
        let tick = &mut *self.tick;
        let forest = tick.forest;
        let node = &forest.nodes[number];
        let slot = node.slot as usize;
        Next::Answer(match node.kind {
            Kind::Task(_) => self.settle_task(number, status),
            Kind::Parallel(until) if tick.ends_parallel(number, until, child, status) => status,
            Kind::Parallel(_) => {
                return tick.next_in_parallel(number, tick.running_after(number, child));
            }
            Kind::Timeout(limit)
                if status == Status::RUNNING && tick.now - tick.cursor[slot] >= limit =>
            {
                tick.abort(child, Reason::Timeout.into());
                Status::FAILED
            }
            _ if status == Status::RUNNING => status,
            Kind::Select if status == Status::FAILED => {
                self.select_from(number, forest.nodes[child].end as usize)
            }
            Kind::Sequence if status == Status::DONE => {
                self.go_through(number, forest.nodes[child].end as usize)
            }
            Kind::States(_) => tick.after_state_ended(number, child, status),
            Kind::Repeat(times) => {
                tick.cursor[slot] += 1;
                let again = status == Status::DONE && tick.cursor[slot] != u64::from(times);
                if again { tick.enter(child) } else { status }
            }
            Kind::Retry(times) => {
                tick.cursor[slot] += 1;
                let again = status == Status::FAILED && tick.cursor[slot] <= times.into();
                if again { tick.enter(child) } else { status }
            }
            Kind::Cooldown(time) => {
                tick.cursor[slot] = tick.now + time;
                status
            }
            Kind::Select
            | Kind::Sequence
            | Kind::Random
            | Kind::Timeout(_)
            | Kind::Pass
            | Kind::Call(_) => status,
        })
    }
}
