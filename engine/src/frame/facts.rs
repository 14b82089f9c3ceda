//! Phase 4, Facts: what conditions read is brought up to date, a column at a time.

use populace_core::profile;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = profile::zone("Facts");
    frame.agents.update_facts(&frame.scene, frame.population, frame.jobs);
}
