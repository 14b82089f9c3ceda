//! States with transitions, for logic that loops.

use populace_core::{Cause, Reason};

use super::tick::Tick;
use super::{Brain, HEAD, IS_QUIET, Status, TESTS, Term};

/// A way from one state to another.
#[derive(Clone, Copy)]
pub(super) struct Transition {
    /// How the state must have ended. With `RUNNING`, it is taken as soon as its condition holds.
    pub(super) on: Status,
    pub(super) guard: Term,
    pub(super) terms: u32,
    /// A node.
    pub(super) to: u32,
}

impl<B: Brain> Tick<'_, B> {
    /// Where the first transition leads that `state` takes with this `status`. None leads to a state that cannot start.
    fn way_out(&mut self, state: usize, status: Status) -> Option<usize> {
        let forest = self.forest;
        let is_open = |way: &&Transition| {
            way.on == status
                && forest.holds(&way.guard, way.terms, |word| self.cursor[TESTS + 2 * word] as u32)
                && self.opens(way.to as usize, true, false)
        };
        forest.details[state].transitions.iter().find(is_open).map(|way| way.to as usize)
    }

    /// Enters a state, or wherever its transitions lead at once. A ring of those is left after one round.
    pub(super) fn enter_state(&mut self, states: usize, mut state: usize) -> Status {
        let forest = self.forest;
        for moves_left in (0..=forest.children(states).count()).rev() {
            match self.way_out(state, Status::RUNNING) {
                Some(next) if moves_left > 0 => {
                    state = next;
                    continue;
                }
                Some(_) => self.cursor[HEAD] &= !IS_QUIET,
                None => {}
            }
            self.cursor[forest.nodes[states].slot as usize] = (state - states) as u64;
            let status = self.enter(state);
            if status == Status::RUNNING {
                self.brain.enter_state(forest.details[state].name);
                return status;
            }
            let Some(next) = self.way_out(state, status) else { return status };
            state = next;
        }
        Status::FAILED
    }

    pub(super) fn resume_state(&mut self, states: usize) -> Status {
        let state = states + self.cursor[self.forest.nodes[states].slot as usize] as usize;
        if let Some(next) = self.way_out(state, Status::RUNNING) {
            self.abort(state, Cause(Reason::Outranked, self.forest.details[next].name));
            return self.enter_state(states, next);
        }
        match self.resume(state) {
            Status::RUNNING => Status::RUNNING,
            status => self.way_out(state, status).map_or(status, |next| self.enter_state(states, next)),
        }
    }
}
