//! Phase 5, Decide: trees run, and tasks start and end.

use populace_core::profile;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = profile::zone("Decide");
    frame.agents.decide(&frame.scene, &frame.population.objects, frame.jobs);
}
