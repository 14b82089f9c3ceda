//! States with transitions, for logic that loops.

use populace_core::{Cause, Reason};

use super::tick::Tick;
use super::walk::Next;
use super::{Brain, HEAD, IS_QUIET, Status, TESTS, Term};

/// While a state is being entered, the slot of its parent has, from this bit up, how many more transitions may be taken.
const MOVES_SHIFT: u32 = 32;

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
                && forest.holds(&way.guard, way.terms, |word| {
                    self.cursor[TESTS + 2 * word] as u32
                })
                && self.opens(way.to as usize, true, false)
        };
        forest.details[state]
            .transitions
            .iter()
            .find(is_open)
            .map(|way| way.to as usize)
    }

    /// Picks a state to enter, or wherever its transitions lead at once. A ring of those is left after one round.
    pub(super) fn pick_state(&mut self, states: usize, state: usize) -> Next<Status> {
        self.follow_transitions(states, state, self.forest.children(states).count() as u64)
    }

    fn follow_transitions(
        &mut self,
        states: usize,
        mut state: usize,
        mut moves_left: u64,
    ) -> Next<Status> {
        while let Some(next) = self.way_out(state, Status::RUNNING) {
            if moves_left == 0 {
                self.cursor[HEAD] &= !IS_QUIET;
                break;
            }
            state = next;
            moves_left -= 1;
        }
        self.cursor[self.forest.nodes[states].slot as usize] =
            moves_left << MOVES_SHIFT | (state - states) as u64;
        Next::Child(state)
    }

    /// Stays in a `state` that has begun to run, or picks another if it has ended at once.
    pub(super) fn after_entering_state(
        &mut self,
        states: usize,
        state: usize,
        status: Status,
    ) -> Next<Status> {
        let slot = self.forest.nodes[states].slot as usize;
        let moves_left = self.cursor[slot] >> MOVES_SHIFT;
        self.cursor[slot] = (state - states) as u64;
        if status == Status::RUNNING {
            self.brain.enter_state(self.forest.details[state].name);
            return Next::Answer(status);
        }
        match self.way_out(state, status) {
            None => Next::Answer(status),
            Some(_) if moves_left == 0 => Next::Answer(Status::FAILED),
            Some(next) => self.follow_transitions(states, next, moves_left - 1),
        }
    }

    fn enter_state(&mut self, states: usize, state: usize) -> Status {
        let picked = self.pick_state(states, state);
        self.enter_from(states, picked)
    }

    /// Goes on with the state that runs, unless a transition leads out of it.
    pub(super) fn resume_state(&mut self, states: usize) -> Next<Status> {
        let state = states + self.cursor[self.forest.nodes[states].slot as usize] as usize;
        let Some(next) = self.way_out(state, Status::RUNNING) else {
            return Next::Child(state);
        };
        self.abort(
            state,
            Cause(Reason::Outranked, self.forest.details[next].name),
        );
        Next::Answer(self.enter_state(states, next))
    }

    /// Takes the transition for a `state` that has ended with this `status`, if there is one.
    pub(super) fn after_state_ended(
        &mut self,
        states: usize,
        state: usize,
        status: Status,
    ) -> Status {
        self.way_out(state, status)
            .map_or(status, |next| self.enter_state(states, next))
    }
}
