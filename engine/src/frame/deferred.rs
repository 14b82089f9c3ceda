//! Phase 9, Deferred work: the meta tick and each queue of tickets, under its own budget.

use std::time::Instant;

use populace_core::seconds;

use super::Frame;
use crate::frame::warnings::Topic;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Deferred work");
    let Frame {
        scene,
        population,
        presences,
        agents,
        ticker,
        jobs,
        events,
        buffers,
        stats,
        warnings,
        settings,
        meters: [meta, routes, queries, _, plans],
        ..
    } = frame;
    let clocks = scene.setting.clocks;

    let start = Instant::now();
    stats.meta_ticks += ticker.tick(population, &scene.setting, jobs, meta, events) as u64;
    stats.meta_ms = start.elapsed().as_secs_f32() * 1e3;
    stats.oldest_update = seconds(population.oldest_update(clocks.play));

    let period = seconds(scene.setting.rules.presence.far_period.0);
    stats.stretch = (stats.oldest_update / period).max(1.0);
    if stats.stretch > 1.25 && meta.used() > 0.5 {
        warnings.raise(
            Topic::Overloaded,
            clocks.frame,
            format_args!(
                "the meta tick takes {:.1} times its period: raise `Settings::meta_budget`",
                stats.stretch
            ),
        );
    }

    stats.longest_route_wait = seconds(population.router.longest_wait(clocks.play + clocks.step));
    let start = Instant::now();
    let [found, ways, relaxed] = population.answer_routes(&scene.setting, jobs, routes);
    stats.routes += found as u64;
    stats.paths += ways as u64;
    stats.links_relaxed += relaxed as u64;
    stats.route_ms = start.elapsed().as_secs_f32() * 1e3;
    let [answered, rays] = agents.answer_queries(
        scene,
        population,
        jobs,
        queries,
        &mut buffers.path_questions,
    );
    stats.position_queries += answered as u64;
    stats.rays += (rays + agents.look_round(scene, population, presences.taken())) as u64;
    let [ended, full, nodes] = agents.answer_plans(scene, population, jobs, plans, events);
    stats.plans += ended as u64;
    stats.plan_nodes += nodes as u64;
    if full > 0 {
        warnings.raise(
            Topic::PlanTooLarge,
            clocks.frame,
            format_args!("a search for a plan ran out of room: raise `Settings::plan_nodes`"),
        );
    }
    stats.rays += agents.cast_rays(
        scene,
        population,
        settings.rays_per_frame,
        settings.host_rays,
        jobs,
        &mut buffers.rays,
    ) as u64;
}
