//! Phase 5, Decide: trees run, and tasks start and end.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Decide");
    frame
        .agents
        .decide(&frame.scene, frame.population, frame.jobs);
}
