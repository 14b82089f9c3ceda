//! Move, for real NPCs: each follows its route by intents, and avoids the others.

use populace_agent::locomotion::lead;
use populace_core::Jobs;

use super::Frame;

/// Moves each journey on, and drafts the intents.
pub(super) fn lead(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"Move");
    let Frame {
        scene,
        population,
        presences,
        agents,
        buffers,
        ..
    } = frame;
    lead::lead(
        scene,
        &population.objects,
        &population.places,
        &mut population.corridors,
        &mut agents.brains,
        &agents.knowledge,
        &agents.commands,
        &mut agents.crowd,
        presences.taken(),
        &mut buffers.intents,
        jobs,
    );
    lead::commit_journeys(
        scene,
        &mut population.objects,
        &mut population.router,
        &mut population.corridors,
        &mut population.turns,
        &mut agents.crowd,
    );
}

/// Has the last word on the intents, once local avoidance has finished them.
pub(super) fn amend(frame: &mut Frame<'_>) {
    if !frame.agents.crowd.has_amendments() {
        return;
    }
    let _zone = frame.profile.zone(c"Move");
    let Frame {
        scene,
        population,
        agents,
        buffers,
        ..
    } = frame;
    lead::amend_intents(
        scene,
        &population.objects,
        &population.places,
        &agents.brains,
        &agents.knowledge,
        &agents.crowd,
        &mut buffers.intents,
    );
}
