//! Phase 9, Deferred work: the meta tick and each queue of tickets, under its own budget.

use std::time::Instant;

use populace_agent::decision::goap::planner_slot;
use populace_agent::perception::rays;
use populace_agent::tactical::{positions, search};
use populace_core::seconds;
use populace_meta::travel;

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
    stats.meta_ticks += ticker.tick(
        &mut population.objects,
        &mut population.places,
        &population.viewers,
        &mut population.router,
        &mut population.turns,
        &mut population.spawners,
        &scene.setting,
        jobs,
        meta,
        events,
    ) as u64;
    stats.meta_ms = start.elapsed().as_secs_f32() * 1e3;
    stats.oldest_update = seconds(population.turns.oldest(clocks.play));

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
    let [found, ways, relaxed] = travel::answer_routes(
        &scene.setting,
        &mut population.objects,
        &mut population.router,
        &mut population.turns,
        jobs,
        routes,
    );
    stats.routes += found as u64;
    stats.paths += ways as u64;
    stats.links_relaxed += relaxed as u64;
    stats.route_ms = start.elapsed().as_secs_f32() * 1e3;
    let [answered, rays] = positions::answer_queries(
        scene,
        &population.objects,
        &population.places,
        &mut agents.brains,
        &agents.knowledge,
        &agents.struck,
        &mut agents.rays,
        &mut agents.queries,
        &agents.claims,
        jobs,
        queries,
        &mut buffers.path_questions,
    );
    stats.position_queries += answered as u64;
    stats.rays += (rays
        + search::look_round(
            scene,
            &population.objects,
            &population.places,
            &agents.brains,
            &agents.knowledge,
            &mut agents.struck,
            presences.taken(),
        )) as u64;
    let [ended, full, nodes] = planner_slot::answer_plans(
        scene,
        &population.objects,
        &population.places,
        &mut agents.brains,
        &agents.knowledge,
        &mut agents.decisions,
        jobs,
        plans,
        events,
    );
    stats.plans += ended as u64;
    stats.plan_nodes += nodes as u64;
    if full > 0 {
        warnings.raise(
            Topic::PlanTooLarge,
            clocks.frame,
            format_args!("a search for a plan ran out of room: raise `Settings::plan_nodes`"),
        );
    }
    stats.rays += rays::cast_rays(
        scene,
        &population.objects,
        &mut agents.brains,
        &mut agents.rays,
        &mut agents.queries,
        &mut agents.batch,
        settings.rays_per_frame,
        settings.host_rays,
        jobs,
        &mut buffers.rays,
    ) as u64;
}
