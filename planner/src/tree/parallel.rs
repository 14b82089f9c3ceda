//! Children that run side by side. The slot of a `parallel` has a bit for each child that runs.

use populace_core::{Cause, Reason};

use super::tick::Tick;
use super::walk::Next;
use super::{Brain, Status, Until};

impl<B: Brain> Tick<'_, B> {
    /// The first child of the `parallel` that runs, of those after node `after`.
    pub(super) fn running_after(&self, parallel: usize, after: usize) -> Option<usize> {
        let bits = self.cursor[self.forest.nodes[parallel].slot as usize];
        let mut children = self.forest.children(parallel).enumerate();
        children
            .find(|&(nth, child)| child > after && bits >> nth & 1 == 1)
            .map(|(_, child)| child)
    }

    /// Notes the `status` of a `child`. If that ends the `parallel`, it cuts the other children short and returns true.
    pub(super) fn ends_parallel(
        &mut self,
        parallel: usize,
        until: Until,
        child: usize,
        status: Status,
    ) -> bool {
        let forest = self.forest;
        let slot = forest.nodes[parallel].slot as usize;
        let nth = forest
            .children(parallel)
            .take_while(|&other| other < child)
            .count();
        self.cursor[slot] =
            self.cursor[slot] & !(1 << nth) | u64::from(status == Status::RUNNING) << nth;
        let decides = match until {
            Until::All => status == Status::FAILED,
            Until::Any => status != Status::RUNNING,
            Until::First => status != Status::RUNNING && nth == 0,
        };
        if decides {
            self.abort(parallel, Cause(Reason::Ended, forest.details[child].name));
        }
        decides
    }

    /// Goes to the next `child`. After the last, the `parallel` is done if none of them runs.
    pub(super) fn next_in_parallel(&self, parallel: usize, child: Option<usize>) -> Next<Status> {
        match child {
            Some(child) => Next::Child(child),
            None if self.cursor[self.forest.nodes[parallel].slot as usize] == 0 => {
                Next::Answer(Status::DONE)
            }
            None => Next::Answer(Status::RUNNING),
        }
    }
}
