//! Finding the few agents that a step on one thread must visit.

use std::ffi::CStr;

use populace_core::{Jobs, NONE};

use crate::GRAIN;

/// How many agents one job takes, of work that is light for each. It depends on their number alone, never on the threads.
pub(crate) fn light_grain(agents: usize) -> usize {
    /// More jobs than this would cost more to deal out than they gain.
    const MOST_JOBS: usize = 16;
    agents.div_ceil(MOST_JOBS).max(GRAIN)
}

/// Lists in `selected` those of `active` that pass `test`, in order. The test runs in jobs, which keeps the scan of every agent's rows off
/// the frame's longest chain.
pub(crate) fn select_agents(
    name: &'static CStr,
    active: &[u32],
    selected: &mut Vec<u32>,
    jobs: &mut Jobs,
    test: impl Fn(usize) -> bool + Sync,
) {
    selected.clear();
    selected.extend(active);
    let grain = light_grain(active.len()).max(2 * GRAIN);
    jobs.for_each(name, selected.chunks_mut(grain), |agents, _| {
        for agent in agents {
            if !test(*agent as usize) {
                *agent = NONE;
            }
        }
    });
    selected.retain(|&agent| agent != NONE);
}
