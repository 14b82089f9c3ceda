//! The tickets of real NPCs: rays, position queries and plans, each under its own budget.

use populace_agent::decision::goap::planner_slot;
use populace_agent::perception::rays;
use populace_agent::tactical::{positions, search};
use populace_core::Jobs;

use super::Frame;
use crate::frame::warnings::Topic;

/// Picks the rays that this frame casts, and those that the host is asked for.
pub(super) fn take_rays(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Deferred work");
    let Frame {
        scene,
        population,
        agents,
        buffers,
        settings,
        ..
    } = frame;
    let taken = rays::take_rays(
        scene,
        &population.objects,
        &mut agents.brains,
        &mut agents.rays,
        &mut agents.queries,
        &mut agents.batch,
        settings.rays_per_frame,
        settings.host_rays,
        &mut buffers.rays,
    );
    frame.stats.rays += taken as u64;
}

/// Hands out what the branches have found, in a fixed order. Position queries and plans come last, because they read the
/// objects that the meta AI has just changed.
pub(super) fn commit(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"Deferred work");
    let Frame {
        scene,
        population,
        agents,
        ..
    } = frame;
    population.router.hand_out_ways(&mut population.corridors);
    rays::answer_rays(
        scene,
        &population.objects,
        &mut agents.brains,
        &mut agents.rays,
        &mut agents.queries,
        &agents.batch,
    );
    answer_queries(frame, jobs);
    answer_plans(frame, jobs);
}

fn answer_queries(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"query waves");
    let Frame {
        scene,
        population,
        presences,
        agents,
        buffers,
        stats,
        query_meter,
        ..
    } = frame;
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
        query_meter,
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
}

fn answer_plans(frame: &mut Frame<'_>, jobs: &mut Jobs) {
    let _zone = frame.profile.zone(c"plan waves");
    let Frame {
        scene,
        population,
        agents,
        events,
        stats,
        warnings,
        plan_meter,
        ..
    } = frame;
    let [ended, full, nodes] = planner_slot::answer_plans(
        scene,
        &population.objects,
        &population.places,
        &mut agents.brains,
        &agents.knowledge,
        &mut agents.decisions,
        jobs,
        plan_meter,
        events,
    );
    stats.plans += ended as u64;
    stats.plan_nodes += nodes as u64;
    if full > 0 {
        warnings.raise(
            Topic::PlanTooLarge,
            scene.setting.clocks.frame,
            format_args!("a search for a plan ran out of room: raise `Settings::plan_nodes`"),
        );
    }
}
