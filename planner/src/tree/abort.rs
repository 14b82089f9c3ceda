//! Cutting short a node that runs.

use populace_core::Cause;

use super::tick::{IN_THEN, Tick};
use super::walk::{Next, Walk};
use super::{Brain, Kind, Node, Status};

pub(super) struct Aborting<'t, 'a, B> {
    pub(super) tick: &'t mut Tick<'a, B>,
    pub(super) cause: Cause,
}

impl<B: Brain> Aborting<'_, '_, B> {
    /// A task that has done its own part is still cut short, if it has a `then`.
    fn end_task(&mut self, number: usize) -> Next<()> {
        let Node { end, slot, .. } = self.tick.forest.nodes[number];
        let channel = (self.tick.cursor[slot as usize] % IN_THEN) as usize;
        let status = match self.tick.brain.status(channel) {
            Status::DONE if end as usize > number + 1 => Status::RUNNING,
            own => own,
        };
        self.tick.brain.end(channel, status, self.cause);
        Next::Answer(())
    }
}

impl<B: Brain> Walk for Aborting<'_, '_, B> {
    type Answer = ();

    #[inline(always)]
    fn down(&mut self, number: usize) -> Next<()> {
        let Node { kind, slot, .. } = self.tick.forest.nodes[number];
        let word = self.tick.cursor[slot as usize];
        match kind {
            Kind::Select | Kind::Sequence | Kind::Random | Kind::States(_) => {
                Next::Child(number + word as usize)
            }
            Kind::Repeat(_) | Kind::Retry(_) | Kind::Timeout(_) | Kind::Pass => {
                Next::Child(number + 1)
            }
            Kind::Cooldown(time) => {
                self.tick.cursor[slot as usize] = self.tick.now + time;
                Next::Child(number + 1)
            }
            Kind::Parallel(_) => self
                .tick
                .running_after(number, number)
                .map_or(Next::Answer(()), Next::Child),
            Kind::Call(call) => {
                self.tick.abort_callee(call, self.cause);
                self.tick.brain.leave(call, self.cause);
                Next::Answer(())
            }
            Kind::Task(_) if word >= IN_THEN => Next::Child(number + 1),
            Kind::Task(_) => self.end_task(number),
        }
    }

    #[inline(always)]
    fn up(&mut self, number: usize, child: usize, (): ()) -> Next<()> {
        match self.tick.forest.nodes[number].kind {
            Kind::Parallel(_) => self
                .tick
                .running_after(number, child)
                .map_or(Next::Answer(()), Next::Child),
            Kind::Task(_) => self.end_task(number),
            _ => Next::Answer(()),
        }
    }
}
