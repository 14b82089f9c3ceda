//! Phase 4, Facts: the coordinator does its share, and then what conditions read is brought up to date.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Facts");
    frame.agents.coordinate(
        &frame.scene,
        frame.population,
        frame.presences.taken(),
        frame.events,
    );
    frame
        .agents
        .update_facts(&frame.scene, frame.population, frame.jobs);
}
