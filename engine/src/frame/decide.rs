//! Phase 5, Decide: trees run, and tasks start and end.

use populace_agent::decision::tree;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Decide");
    tree::decide(
        &frame.scene,
        &frame.population.objects,
        &frame.population.places,
        &mut frame.agents.brains,
        &frame.agents.knowledge,
        &mut frame.agents.decisions,
        &frame.agents.thinkers,
        frame.jobs,
    );
}
