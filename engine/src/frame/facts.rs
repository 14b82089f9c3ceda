//! Phase 4, Facts: the coordinator does its share, and then what conditions read is brought up to date.

use populace_agent::coordinator;
use populace_agent::facts::values;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Facts");
    coordinator::coordinate(
        &frame.scene,
        frame.population,
        &mut frame.agents.brains,
        &mut frame.agents.knowledge,
        &mut frame.agents.rays,
        &mut frame.agents.commands,
        frame.presences.taken(),
        frame.events,
    );
    values::update_facts(
        &frame.scene,
        &frame.population.objects,
        &frame.population.places,
        &frame.agents.brains,
        &frame.agents.knowledge,
        &mut frame.agents.decisions,
        &frame.agents.thinkers,
        frame.jobs,
    );
}
