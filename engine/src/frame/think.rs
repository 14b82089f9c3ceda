//! The phases in which real NPCs think. All but Resolve and the coordinator run in jobs, a chunk of NPCs at a time.

use populace_agent::decision::tree;
use populace_agent::facts::values;
use populace_agent::perception::{sense, thinkers};
use populace_agent::tasks::act;
use populace_agent::{coordinator, resolve};
use populace_core::Jobs;

use super::Frame;

/// The cones of this frame's thinkers ask for rays, and the answers so far decide whom each knows of.
pub(super) fn sense(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"Sense");
    let Frame {
        scene,
        population,
        presences,
        agents,
        ..
    } = frame;
    thinkers::pick_thinkers(
        scene,
        &population.objects,
        &population.viewers,
        &mut agents.brains,
        &agents.knowledge.squads,
        &agents.commands,
        &mut agents.thinkers,
        &mut agents.scan,
        presences.taken(),
        jobs,
    );
    let tests = sense::sense(
        scene,
        &population.objects,
        &population.places,
        &mut agents.brains,
        &agents.knowledge,
        &agents.thinkers,
        &mut agents.scan,
        jobs,
    );
    frame.stats.cone_tests += tests as u64;
}

/// The coordinator does its share, and then what conditions read is brought up to date.
pub(super) fn facts(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"Facts");
    let Frame {
        scene,
        population,
        presences,
        agents,
        events,
        ..
    } = frame;
    let zone = frame.profile.zone(c"coordinator");
    coordinator::coordinate(
        scene,
        population,
        &mut agents.brains,
        &mut agents.knowledge,
        &mut agents.rays,
        &mut agents.commands,
        presences.taken(),
        events,
        jobs,
    );
    drop(zone);
    values::update_facts(
        scene,
        &population.objects,
        &population.places,
        &agents.brains,
        &agents.knowledge,
        &mut agents.decisions.truths,
        &agents.thinkers,
        jobs,
    );
}

/// Trees run, and tasks start and end.
pub(super) fn decide(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"Decide");
    tree::decide(
        &frame.scene,
        &frame.population.objects,
        &frame.population.places,
        &mut frame.agents.brains,
        &frame.agents.knowledge,
        &mut frame.agents.decisions,
        &frame.agents.thinkers,
        jobs,
    );
}

/// Each task takes its next step.
pub(super) fn act(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"Act");
    act::act(
        &frame.scene,
        &frame.population.objects,
        &frame.population.places,
        &mut frame.agents.brains,
        &frame.agents.knowledge,
        &frame.agents.struck,
        frame.presences.taken(),
        jobs,
    );
}

/// On one thread: releases, then claims, then writes to shared state.
pub(super) fn resolve(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Resolve");
    resolve::resolve(
        &frame.scene,
        frame.population,
        frame.agents,
        frame.presences.taken(),
        frame.events,
    );
}
