//! Phase 8, Move: real objects follow their routes by intents and avoid each other, and bulk objects are moved outright.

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
    agents.walk(scene, population, presences.taken(), jobs);
    agents.steer(
        scene,
        population,
        presences.real(),
        &mut buffers.intents,
        jobs,
    );
    presences.look_after(population, &scene.setting);
    population.move_bulk(&scene.setting, presences.bulk(), &mut buffers.motions, jobs);
}
