//! Starting a node, and all that it starts in turn.

use super::tick::Tick;
use super::walk::{Next, Walk};
use super::{Brain, Kind, Node, Report, Status};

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
        Entering(self).run(forest, number, picked)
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

    #[inline(always)]
    fn start_task(&mut self, number: usize, task: u32) -> Status {
        let Some(channel) = self.brain.start(task) else {
            return Status::FAILED;
        };
        self.cursor[self.forest.nodes[number].slot as usize] = channel as u64;
        self.rest_at(number)
    }

    /// Picks a child of a `random`.
    fn draw(&mut self, number: usize) -> Next<Status> {
        let forest = self.forest;
        let mut total = 0.0;
        let mut drawn = None;
        for child in forest.children(number) {
            let weight = forest.details[child].weight;
            if weight > 0.0 && self.opens(child, true, false) {
                total += weight;
                if self.brain.lot() * total <= weight {
                    drawn = Some(child);
                }
            }
        }
        let Some(child) = drawn else {
            return Next::Answer(Status::FAILED);
        };
        self.cursor[forest.nodes[number].slot as usize] = (child - number) as u64;
        Next::Child(child)
    }
}

struct Entering<'t, 'a, B>(&'t mut Tick<'a, B>);

impl<B: Brain> Walk for Entering<'_, '_, B> {
    type Answer = Status;

    #[inline(always)]
    fn down(&mut self, number: usize) -> Next<Status> {
        let tick = &mut *self.0;
        let node = &tick.forest.nodes[number];
        let slot = node.slot as usize;
        match node.kind {
            _ if !tick.holds(node) => return Next::Answer(Status::FAILED),
            Kind::Task(task) => return Next::Answer(tick.start_task(number, task)),
            Kind::Select => return tick.pick_from(number, number + 1),
            Kind::Random => return tick.draw(number),
            Kind::States(first) => return tick.pick_state(number, number + first as usize),
            Kind::Call(call) => return Next::Answer(tick.obey(number, call, Report::Begins)),
            Kind::Cooldown(_) if tick.cursor[slot] > tick.now => {
                return Next::Answer(Status::FAILED);
            }
            Kind::Cooldown(_) | Kind::Pass => {}
            Kind::Sequence => tick.cursor[slot] = 1,
            Kind::Timeout(_) => tick.cursor[slot] = tick.now,
            Kind::Parallel(_) | Kind::Repeat(_) | Kind::Retry(_) => tick.cursor[slot] = 0,
        }
        Next::Child(number + 1)
    }

    /// No node is done as soon as it starts, so a sequence has nothing to do here.
    #[inline(always)]
    fn up(&mut self, number: usize, child: usize, status: Status) -> Next<Status> {
        let tick = &mut *self.0;
        let forest = tick.forest;
        match forest.nodes[number].kind {
            Kind::Select if status == Status::FAILED => {
                tick.pick_from(number, forest.nodes[child].end as usize)
            }
            Kind::States(_) => tick.after_entering_state(number, child, status),
            Kind::Parallel(until) if tick.ends_parallel(number, until, child, status) => {
                Next::Answer(status)
            }
            Kind::Parallel(_) => tick.next_in_parallel(number, forest.next_sibling(number, child)),
            _ => Next::Answer(status),
        }
    }
}
