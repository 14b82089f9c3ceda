//! Phase 7, Resolve, on one thread: releases, then claims, then writes to shared state.

use populace_core::profile;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = profile::zone("Resolve");
    frame.agents.resolve(&frame.scene, frame.population, frame.presences.taken(), frame.events);
}
