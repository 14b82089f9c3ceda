//! Finding the few agents that a step on one thread must visit.

use std::ffi::CStr;

use populace_core::{Jobs, NONE};

use crate::GRAIN;

/// How many agents one job takes, of work that is light for each. No result of such work may depend on that.
pub(crate) fn light_grain(agents: usize, jobs: &Jobs) -> usize {
    /// More jobs than this would cost more to deal out than they gain.
    const MOST_JOBS: usize = 16;
    let count = if jobs.is_undivided() { 1 } else { MOST_JOBS };
    agents.div_ceil(count).max(GRAIN)
}

/// Thinkers are shared among this many jobs, unless those would then have fewer than `FEWEST_THINKERS` or more than `GRAIN` each.
const THINKER_JOBS: usize = 8;
/// The tests of a tree are worked out for this many thinkers at once.
const FEWEST_THINKERS: usize = 16;

/// How many of a frame's `thinkers` one job takes. A fighter's thought costs many times a stroller's, so large jobs would be uneven.
pub(crate) fn thinker_grain(thinkers: usize, jobs: &Jobs) -> usize {
    if jobs.is_undivided() {
        GRAIN
    } else {
        shared_grain(thinkers)
    }
}

fn shared_grain(thinkers: usize) -> usize {
    let even = thinkers.div_ceil(THINKER_JOBS).max(1);
    even.next_multiple_of(FEWEST_THINKERS).min(GRAIN)
}

/// The most jobs that the thinkers among this many `agents` can make.
pub(crate) fn most_thinker_jobs(agents: usize) -> usize {
    let small_jobs = agents.div_ceil(FEWEST_THINKERS).clamp(1, THINKER_JOBS);
    small_jobs.max(agents.div_ceil(GRAIN))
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
    let grain = light_grain(active.len(), jobs).max(2 * GRAIN);
    jobs.for_each(name, selected.chunks_mut(grain), |agents, _| {
        for agent in agents {
            if !test(*agent as usize) {
                *agent = NONE;
            }
        }
    });
    selected.retain(|&agent| agent != NONE);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_thinkers_fits_the_jobs_that_were_made_room_for() {
        for thinkers in 0..3000_usize {
            let jobs = thinkers.div_ceil(shared_grain(thinkers));
            assert!(jobs <= most_thinker_jobs(thinkers), "{thinkers}");
            assert!(most_thinker_jobs(thinkers) <= most_thinker_jobs(thinkers + 1));
        }
    }
}
