//! Starting a node, and all that it starts in turn.

use super::tick::Tick;
use super::walk::{Next, Walk};
use super::{Brain, Kind, Report, Status};

pub(super) struct Entering<'t, 'a, B> {
    pub(super) tick: &'t mut Tick<'a, B>,
}

impl<B: Brain> Entering<'_, '_, B> {
    #[inline(always)]
    fn start_task(&mut self, number: usize, task: u32) -> Status {
        let Some(channel) = self.tick.brain.start(task) else {
            return Status::FAILED;
        };
        self.tick.cursor[self.tick.forest.nodes[number].slot as usize] = channel as u64;
        self.tick.rest_at(number)
    }

    /// Picks a child of a `random`.
    fn draw(&mut self, number: usize) -> Next<Status> {
        let forest = self.tick.forest;
        let mut total = 0.0;
        let mut drawn = None;
        for child in forest.children(number) {
            let weight = forest.details[child].weight;
            if weight > 0.0 && self.tick.opens(child, true, false) {
                total += weight;
                if self.tick.brain.lot() * total <= weight {
                    drawn = Some(child);
                }
            }
        }
        let Some(child) = drawn else {
            return Next::Answer(Status::FAILED);
        };
        self.tick.cursor[forest.nodes[number].slot as usize] = (child - number) as u64;
        Next::Child(child)
    }
}

impl<B: Brain> Walk for Entering<'_, '_, B> {
    type Answer = Status;

    #[inline(always)]
    fn down(&mut self, number: usize) -> Next<Status> {
        let tick = &mut *self.tick;
        let node = &tick.forest.nodes[number];
        let slot = node.slot as usize;
        match node.kind {
            _ if !tick.holds(node) => return Next::Answer(Status::FAILED),
            Kind::Task(task) => return Next::Answer(self.start_task(number, task)),
            Kind::Select => return tick.pick_from(number, number + 1),
            Kind::Random => return self.draw(number),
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
        let tick = &mut *self.tick;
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
