//! Phase 6, Act: tasks take their next step, one batch for each kind.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Act");
    populace_agent::tasks::act::act(
        &frame.scene,
        &frame.population.objects,
        &frame.population.places,
        &mut frame.agents.brains,
        &frame.agents.knowledge,
        &frame.agents.struck,
        frame.presences.taken(),
        frame.jobs,
    );
}
