//! The coordinator keeps up to date what NPCs have to do with each other. It runs on one thread, outside of any tree, which only
//! reads the result as facts.

use populace_core::{Events, Jobs, Tickets};
use populace_meta::{Population, object_tables};

use crate::directive::review;
use crate::facts::{reachability, subject};
use crate::perception::delivery;
use crate::perception::rays::RayQuestion;
use crate::select::select_agents;
use crate::squad::{creations, disturbance};
use crate::tasks::command::Commands;
use crate::{Brains, Knowledge, Scene, party};

/// Frames from one round of the coordinator to the next. Each of its jobs has a frame of its own.
const ROUND: u64 = 6;

/// Does this frame's share of the coordinator's work.
pub fn coordinate(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    commands: &mut Commands,
    active: &[u32],
    events: &mut Events,
    jobs: &mut Jobs,
) {
    let clocks = scene.setting.clocks;
    let is_turn = |turn| clocks.frame % ROUND == turn || clocks.step > populace_core::SECOND / 10;
    // Most NPCs have no stimulus due, and nothing to do with a party.
    let mut concerned = std::mem::take(&mut knowledge.squads.selected);
    select_agents(c"list concerned", active, &mut concerned, jobs, |agent| {
        let squads = &knowledge.squads;
        squads.duties[agent].due_at != 0
            || party::is_concerned(scene, &population.objects, brains, squads, agent)
    });
    delivery::deliver_stimuli(
        scene, population, brains, knowledge, rays, &concerned, events,
    );
    subject::seek_subjects(
        scene,
        &population.objects,
        &population.places,
        brains,
        knowledge,
        active,
        jobs,
    );
    party::review_parties(
        scene,
        object_tables!(population),
        &population.viewers,
        brains,
        knowledge,
        rays,
        commands,
        &concerned,
        events,
    );
    knowledge.squads.selected = concerned;
    if is_turn(1) {
        disturbance::hand_out_roles(
            scene,
            &population.objects,
            &population.places,
            brains,
            knowledge,
            active,
            events,
        );
    }
    if is_turn(2) {
        review::review_directives(
            scene,
            &population.objects,
            &population.places,
            brains,
            knowledge,
            rays,
            events,
        );
    }
    if is_turn(4) {
        creations::review_creations(scene, population, brains, knowledge, events);
    }
    if is_turn(5) {
        reachability::review_reach(
            scene,
            &population.objects,
            brains,
            knowledge,
            active,
            events,
        );
    }
}
