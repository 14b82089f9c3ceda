//! Forming the lines at narrow places, on one thread. That is done about as often as a body in a line steers.

use bytemuck::{Pod, Zeroable};
use populace_core::{Clocks, seconds};

use super::queue::{Turn, line_up};
use super::turns::{Signal, take_turns};
use super::{Crowd, LocomotionState};
use crate::locomotion::steering::{self, Steering};

/// Lines are formed anew after this many seconds.
const FORMED_EVERY: f32 = 0.07;

/// What a body was told when the lines were last formed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlaceInLine {
    pub(super) turn: Turn,
    pub(super) signal: Signal,
    padding: [u8; 3],
}

/// Whether lines are formed in this frame.
pub(crate) fn are_due(clocks: &Clocks) -> bool {
    let period = steering::period(FORMED_EVERY, seconds(clocks.step));
    clocks.frame.is_multiple_of(period.into())
}

/// Gives each body its turn at the narrow place that it is making for.
pub(super) fn form_lines(
    crowd: &mut Crowd,
    locomotion: &mut [LocomotionState],
    steering: &mut [Steering],
) {
    crowd.queue_entries.clear();
    crowd.passers.clear();
    for chunk in &crowd.chunks {
        crowd.queue_entries.extend(&chunk.queue_entries);
        crowd.passers.extend(&chunk.passers);
    }
    let discs = &mut crowd.bodies.disc;
    for (agent, turn) in line_up(&mut crowd.queue_entries) {
        // Those at the head of a line have the right of way.
        discs[agent].yields = (0.2 + 0.4 * turn.rank as f32).min(1.0);
        steering[agent].yields_in_line = discs[agent].yields;
        locomotion[agent].line.turn = turn;
    }
    let tell = |agent: usize, signal: Signal, turn: Option<Turn>| {
        if signal.is_red() {
            discs[agent].yields = 1.0;
            steering[agent].yields_in_line = 1.0;
        }
        let line = &mut locomotion[agent].line;
        line.signal = signal;
        line.turn = turn.unwrap_or(line.turn);
    };
    take_turns(&mut crowd.passers, &mut crowd.sides, tell);
}
