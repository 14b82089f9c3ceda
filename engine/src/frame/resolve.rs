//! Phase 7, Resolve, on one thread: releases, then claims, then writes to shared state.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Resolve");
    populace_agent::resolve::resolve(
        &frame.scene,
        frame.population,
        frame.agents,
        frame.presences.taken(),
        frame.events,
    );
}
