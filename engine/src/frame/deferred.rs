//! Phase 9, Deferred work: the meta tick and each queue of tickets, under its own budget.

use std::time::Instant;

use populace_core::{profile, seconds};

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = profile::zone("Deferred work");
    let Frame { scene, population, agents, ticker, jobs, events, buffers, stats, .. } = frame;
    let clocks = scene.setting.clocks;

    let start = Instant::now();
    stats.meta_ticks += ticker.tick(population, &scene.setting, &buffers.viewers, jobs, events) as u64;
    stats.meta_ms = start.elapsed().as_secs_f32() * 1e3;
    stats.oldest_update = seconds(population.oldest_update(clocks.play));

    stats.longest_route_wait = seconds(population.router.longest_wait(clocks.play + clocks.step));
    stats.routes += population.answer_routes(&scene.setting, jobs) as u64;
    stats.position_queries += agents.answer_queries(scene, &population.objects, jobs) as u64;
}
