//! Phase 3, Sense: the cones of this frame's thinkers ask for rays, and the answers so far decide whom each knows of.

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Sense");
    let tests = populace_agent::perception::sense::sense(
        &frame.scene,
        &frame.population.objects,
        &frame.population.places,
        &frame.population.viewers,
        &mut frame.agents.brains,
        &frame.agents.knowledge,
        &frame.agents.commands,
        &mut frame.agents.thinkers,
        &mut frame.agents.scan,
        frame.presences.taken(),
        frame.jobs,
    );
    frame.stats.cone_tests += tests as u64;
}
