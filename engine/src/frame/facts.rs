//! Phase 4, Facts: what conditions read is brought up to date, a column at a time.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Facts");
    frame.agents.update_facts(&frame.scene, frame.population, frame.jobs);
}
