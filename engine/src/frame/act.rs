//! Phase 6, Act: tasks take their next step, one batch for each kind.

use populace_core::profile;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = profile::zone("Act");
    frame.agents.act(&frame.scene, &frame.population.objects, frame.presences.taken(), frame.jobs);
}
