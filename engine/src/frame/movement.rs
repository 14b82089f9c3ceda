//! Phase 8, Move: real objects follow their routes by intents, and bulk objects are moved outright.

use populace_core::profile;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = profile::zone("Move");
    let Frame { scene, population, presences, agents, jobs, buffers, .. } = frame;
    agents.steer(scene, population, presences.real(), jobs);
    population.move_bulk(&scene.setting, presences.bulk(), &mut buffers.due, jobs);
}
