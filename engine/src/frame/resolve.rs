//! Phase 7, Resolve, on one thread: releases, then claims, then writes to shared state.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Resolve");
    frame.agents.resolve(
        &frame.scene,
        frame.population,
        frame.presences.taken(),
        frame.events,
    );
}
