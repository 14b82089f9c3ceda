//! Phase 8, Move: real objects follow their routes by intents and avoid each other, and bulk objects are moved outright.

use populace_agent::locomotion::{steer, walk};
use populace_meta::travel::motion;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Move");
    let Frame {
        scene,
        population,
        presences,
        agents,
        jobs,
        buffers,
        ..
    } = frame;
    walk::walk(
        scene,
        &mut population.objects,
        &population.places,
        &mut population.router,
        &mut agents.brains,
        &agents.knowledge,
        &agents.commands,
        &mut agents.crowd,
        presences.taken(),
        jobs,
    );
    steer::steer(
        scene,
        &mut population.objects,
        &population.places,
        &mut population.turns,
        &mut agents.brains,
        &agents.knowledge,
        &agents.commands,
        &mut agents.crowd,
        presences.real(),
        &mut buffers.intents,
        jobs,
    );
    presences.look_after(
        &mut population.objects,
        &mut population.places,
        &mut population.turns,
        &scene.setting,
    );
    motion::move_bulk(
        &scene.setting,
        &mut population.objects,
        &mut population.places.cells,
        &mut population.turns,
        presences.bulk(),
        &mut buffers.motions,
        jobs,
    );
}
