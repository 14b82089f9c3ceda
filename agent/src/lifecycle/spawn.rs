//! Turning real, being interrupted, and ceasing to be real.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{Claims, Events, Random, Reason, SECOND, Time};
use populace_meta::needs::flee;
use populace_meta::objects::property;
use populace_meta::routine::ending;
use populace_meta::travel::{self, trail};
use populace_meta::{Control, Objects, Population, Presence, object_tables};
use populace_nav::Stage;

use crate::decision::utility::{cooldowns, overrides};
use crate::locomotion::walk::LocomotionState;
use crate::locomotion::{gate, ride};
use crate::party::{Standing, control};
use crate::squad::Squads;
use crate::tactical::positions::sight_checks;
use crate::tactical::post;
use crate::tasks::command;
use crate::tasks::command::Commands;
use crate::{Agents, Brains, Command, CommandKind, Decisions, Posting, Scene, resolve};

/// How long the host has to spawn a body.
const SPAWN_TIMEOUT: Time = 2 * SECOND;
/// A body that is this many metres from where it could have run to in one frame was put there by the host.
pub(crate) const TELEPORT: f32 = 2.0;

/// What a host that has lost its bodies must do to get them back: a spawn for each body
/// that it did not bring itself, and then each action under way.
pub fn recap(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    commands: &Commands,
    active: &[u32],
) -> Vec<Command> {
    let spawn = |agent: usize| {
        let row = brains.object[agent].index();
        let mut spawn = command::about_body(CommandKind::Spawn, scene, objects, row);
        spawn.id = brains.spawn[agent];
        (!objects.control[row].has(Control::OWN_BODY)).then_some(spawn)
    };
    let actions = commands
        .delivered(scene.now())
        .filter(|command| command.kind != CommandKind::Spawn);
    let mount = |agent: usize| {
        let parent = brains.parent[agent];
        (!parent.is_null())
            .then(|| ride::about_parent(objects, brains, agent, CommandKind::Mount, parent))
    };
    let active = active.iter().map(|&agent| agent as usize);
    let mut recap: Vec<_> = active
        .clone()
        .filter_map(spawn)
        .chain(active.filter_map(mount))
        .chain(actions)
        .collect();
    recap
        .iter_mut()
        .for_each(|command| command.user_data = objects.user_data_of(command.object));
    recap
}

/// Sets up `agent` for the object in `row`, which has just turned real.
pub fn enter(
    scene: &Scene<'_>,
    objects: &mut Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    decisions: &mut Decisions,
    postings: &[Posting],
    standings: &[Standing],
    commands: &mut Commands,
    row: usize,
    agent: usize,
) {
    property::start_body(&scene.setting, objects, row);
    brains.object[agent] = objects.id(row);
    brains.awake[agent] = 1;
    brains.locomotion[agent] = LocomotionState::at(objects.position(row));
    brains.random[agent] = Random::new({ objects.random[row] }.bits(), scene.setting.clocks.frame);
    overrides::deal_options(scene, objects, brains, decisions, agent);
    cooldowns::resume_cooldowns(scene, objects, brains, decisions, agent);
    post::take_post(brains, postings, agent);
    squads.duties[agent].allegiance.standing = control::standing(standings, objects.id(row));
    if !objects.control[row].has(Control::OWN_BODY) {
        let spawn = command::about_body(CommandKind::Spawn, scene, objects, row);
        brains.spawn[agent] = commands.send(agent, spawn, scene.now());
        brains.spawn_deadline[agent] = scene.now() + SPAWN_TIMEOUT;
    }
}

/// Makes the NPC `agent` stop and forget. Every task ends and gives back what it holds, and its tree will start
/// afresh.
pub fn interrupt(
    scene: &Scene<'_>,
    population: &mut Population,
    agents: &mut Agents,
    agent: usize,
    reason: Reason,
    events: &mut Events,
) {
    resolve::stop(scene, population, agents, agent, reason, events);
    for contact in std::mem::replace(&mut agents.brains.contacts[agent], Zeroable::zeroed()) {
        agents.rays.close(contact.ray);
    }
    sight_checks::forget_sight_checks(&mut agents.brains, &mut agents.rays, agent);
    agents
        .commands
        .cancel(&mut agents.brains.need_action[agent], scene.now());
    agents
        .commands
        .cancel(&mut agents.brains.crossing[agent], scene.now());
    agents.commands.vacate(agent);
    population.objects.journey[agents.brains.object[agent].index()]
        .traveller
        .combat = 0;
    agents.knowledge.memories.clear(agent);
    agents.brains.alert[agent] = Zeroable::zeroed();
    agents.brains.need_until[agent] = 0;
    agents.brains.overrides[agent] = Zeroable::zeroed();
}

/// Frees an agent index. The object goes on with its routine.
pub fn leave(
    scene: &Scene<'_>,
    population: &mut Population,
    agents: &mut Agents,
    agent: usize,
    events: &mut Events,
) {
    let row = agents.brains.object[agent].index();
    let danger = fled_from(scene, &agents.brains, agent);
    let sent = agents.commands.list.len();
    interrupt(scene, population, agents, agent, Reason::Presence, events);
    // The release stands for every cancellation.
    agents.commands.list.truncate(sent);
    if population.objects.journey[row].stage != Stage::HOSTED {
        gate::end_crossing(
            scene,
            &mut population.objects,
            &mut agents.brains,
            agent,
            true,
        );
    }
    let tables = object_tables!(population);
    ending::set_suspended(&scene.setting, tables, row, false, events);
    population
        .router
        .withdraw(population.corridors[agent].ticket);
    population.corridors[agent] = Default::default();
    let journey = &population.objects.journey[row];
    if (journey.has_leapt() && journey.is_under_way() && !journey.is_flying())
        || trail::has_strayed(&population.objects, row)
    {
        travel::regain(
            &scene.setting,
            &mut population.objects,
            &mut population.router,
            row,
        );
    } else if travel::await_way(&scene.setting, &mut population.objects, row) {
        // Its body had yet to set out, so the route that it holds has no way over the navmesh.
        travel::ask_route(
            &scene.setting,
            &mut population.objects,
            &mut population.router,
            row,
        );
    }
    agents.commands.close(&mut agents.brains.spawn[agent]);
    release_body(scene, &mut population.objects, &mut agents.commands, row);
    cooldowns::shelve_cooldowns(
        scene,
        &population.objects,
        &agents.brains,
        &mut agents.decisions,
        agent,
    );
    agents.brains.zero_row(agent);
    agents.decisions.cursors.clear(agent);
    agents.decisions.readiness.clear(agent);
    agents.decisions.rests.clear(agent);
    agents.knowledge.squads.vacate(agent);
    property::end_body(&mut population.objects, agent);
    if let Some(danger) = danger {
        flee_on(scene, population, row, danger, events);
    }
}

/// Where the target is that the NPC `agent` is running from, if it is.
fn fled_from(scene: &Scene<'_>, brains: &Brains, agent: usize) -> Option<Vec3> {
    let flees = |task| scene.definitions.kind(task).flees(scene.definitions);
    let target = brains.contacts[agent][0].if_known()?;
    brains.tasks[agent]
        .iter()
        .any(flees)
        .then_some(target.position)
}

/// Has one who has run out of the real range go on fleeing, by the first of its reactions. Its routine would lead it straight back.
fn flee_on(
    scene: &Scene<'_>,
    population: &mut Population,
    row: usize,
    danger: Vec3,
    events: &mut Events,
) {
    let objects = &population.objects;
    let reactions = &objects.object_type(scene.setting.rules, row).reactions;
    if let Some(&need) = reactions.first()
        && objects.presence[row] != Presence::REAL
    {
        flee::frighten(
            &scene.setting,
            object_tables!(population),
            row,
            need,
            danger,
            events,
        );
    }
}

/// Tells the host to take away the body of the object in `row`.
pub fn release_body(scene: &Scene<'_>, objects: &mut Objects, commands: &mut Commands, row: usize) {
    objects.control[row].set(Control::OWN_BODY, false);
    commands.list.push(command::about_body(
        CommandKind::Release,
        scene,
        objects,
        row,
    ));
}

/// Fails each task that holds a slot of a static object that is disabled.
pub fn heed_closed_slots(slots: &Claims, brains: &mut Brains, active: &[u32]) {
    for agent in active.iter().map(|&agent| agent as usize) {
        for channel in brains.tasks[agent].channels() {
            let task = &mut brains.tasks[agent][channel];
            if task.slot.thing().is_some_and(|slot| slots.is_closed(slot)) {
                task.fail(Reason::Unavailable);
                brains.wake(agent);
            }
        }
    }
}
