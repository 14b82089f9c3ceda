//! Phase 6, Act: tasks take their next step, one batch for each kind.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Act");
    frame.agents.act(
        &frame.scene,
        frame.population,
        frame.presences.taken(),
        frame.jobs,
    );
}
