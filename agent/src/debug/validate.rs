//! What must hold of real NPCs between two frames.

use populace_core::validity::{Validity, are_blank, are_tame, ascend, is_point, is_tame, within};
use populace_core::{Claims, NONE, ObjectId, Time, ensure};
use populace_meta::{Objects, Presences};
use populace_nav::Corridor;
use populace_planner::tree::{CHANNELS, Status};

use crate::decision::goap::planner_slot;
use crate::perception::contact::Contact;
use crate::perception::rays;
use crate::tactical::positions;
use crate::tasks::command;
use crate::tasks::kinds::TaskKind;
use crate::tasks::task::{FIRST_COVER, Step, Task};
use crate::{Agents, Brains, Decisions, Knowledge, Scene};

/// Checks the tables of real NPCs against a population that is valid.
pub fn validate(
    scene: &Scene<'_>,
    objects: &Objects,
    slots: &Claims,
    corridors: &[Corridor],
    agents: &Agents,
    presences: &Presences,
) -> Validity {
    let brains = &agents.brains;
    let is_live = |object: ObjectId| objects.ids.row(object).is_some();
    for (agent, &row) in presences.agent_rows().iter().enumerate() {
        match row {
            NONE => within(
                format_args!("agent {agent}"),
                validate_free_agent(
                    corridors,
                    &agents.brains,
                    &agents.knowledge,
                    &agents.decisions,
                    agent,
                ),
            )?,
            row => {
                let object = objects.id(row as usize);
                within(
                    format_args!("object {object}"),
                    validate_agent(
                        scene,
                        objects,
                        &agents.brains,
                        &agents.knowledge,
                        &agents.decisions,
                        agent,
                        object,
                    ),
                )?
            }
        }
    }
    let tasks = || brains.tasks.iter().flat_map(|tasks| tasks.iter());
    let fresh = scene.definitions.claims(0);
    within(
        "tokens and covers",
        agents
            .claims
            .validate(fresh, tasks().map(|task| task.claim)),
    )?;
    populace_meta::debug::validate::validate_slots(
        &scene.setting,
        objects,
        slots,
        tasks().map(|task| task.slot),
    )?;
    within(
        "rays",
        rays::validate_rays(&agents.brains, &agents.rays, scene.now()),
    )?;
    within(
        "position queries",
        positions::validate_queries(&agents.brains, &agents.queries, scene.now()),
    )?;
    within(
        "plans",
        planner_slot::validate_planner_slots(
            scene,
            objects,
            &agents.brains,
            &agents.decisions.planner_slots,
        ),
    )?;
    within(
        "commands",
        command::validate_commands(&agents.brains, &agents.commands, scene.now()),
    )?;
    within(
        "directives",
        agents.knowledge.squads.directives.validate(scene),
    )?;
    within("volumes", agents.knowledge.volumes.validate())?;
    ensure! {
        "options, posts and parties are of live objects": ascend(&agents.decisions.grants, |it| (it.object, it.option))
            && ascend(&agents.postings, |it| it.object)
            && ascend(&agents.standings, |it| it.object)
            && agents.decisions.grants.iter().all(|it| is_live(it.object))
            && agents.postings.iter().all(|it| is_live(it.object) && are_tame(&it.facing))
            && agents.standings.iter().all(|it| is_live(it.object)),
        "each position is struck off once for a side": crate::tactical::search::are_valid(&agents.struck),
        "disturbances and barks have a place": agents.knowledge.squads.disturbances.iter().all(|it| is_point(it.place))
            && agents.knowledge.squads.spoken.iter().all(|it| is_point(it.place)),
        "rates of success are from 0 to 1": agents.decisions.learning.is_valid(),
    }
    Ok(())
}

fn validate_free_agent(
    corridors: &[Corridor],
    brains: &Brains,
    knowledge: &Knowledge,
    decisions: &Decisions,
    agent: usize,
) -> Validity {
    ensure! {
        "a free agent index has no brain": brains.is_blank(agent, &[]),
        "a free agent index runs no tree": are_blank(&decisions.cursors[agent]),
        "a free agent index remembers nothing": are_blank(&knowledge.memories[agent]),
        "a free agent index has no duty": are_blank(&knowledge.squads.duties[agent..=agent]),
        "a free agent index seeks no path": corridors[agent].ticket.is_null(),
    }
    Ok(())
}

fn validate_agent(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    knowledge: &Knowledge,
    decisions: &Decisions,
    agent: usize,
    object: ObjectId,
) -> Validity {
    let now = scene.now();
    let duty = &knowledge.squads.duties[agent];
    let is_cover = |thing: u32| (FIRST_COVER as u32..NONE).contains(&thing);
    ensure! {
        "it has its own agent index": brains.object[agent] == object,
        "what it knows of hostiles is finite, and of the past": brains.contacts[agent].iter().all(|it| is_contact(it, now)),
        "what it has sensed is finite, and of the past": knowledge.memories[agent].iter().all(|it| it.is_valid(now)),
        "its alertness is from 0 to 100, and of the past": brains.alert[agent].is_valid(now),
        "its motion is finite": brains.locomotion[agent].is_valid()
            && brains.steering[agent].is_valid()
            && brains.figure[agent].is_valid()
            && brains.overrides[agent].is_valid()
            && are_tame(&brains.post[agent].facing)
            && brains.barrier[agent].is_valid()
            && are_tame(&[duty.arc, duty.speed]),
        "its part in a squad is of the past": duty.found_at.max(duty.moved_at) <= now
            && duty.allegiance.is_valid(now)
            && duty.disturbance as usize <= knowledge.squads.disturbances.len(),
        "it chooses among covers": brains.covers[agent].is_valid(is_cover) && brains.shortlist[agent].is_valid(),
    }
    let tree = scene.agent_type(objects, object.index()).tree;
    let running = scene
        .definitions
        .forest
        .running(tree, &decisions.cursors[agent], now);
    let tasks = &brains.tasks[agent];
    ensure! { "it has a place in its tree": running.is_some() && tasks.is_valid() }
    let running = running.unwrap_or_default();
    let own = |channel: usize| {
        (tasks.channels().any(|it| it == channel) && tasks.kept >> channel & 1 == 0)
            .then(|| tasks[channel].number)
    };
    ensure! {
        "its tasks are those that its tree runs": (0..CHANNELS).all(|channel| own(channel) == running.tasks[channel])
            && [brains.choice[agent].is_open == 1, brains.agenda[agent].is_open == 1] == running.calls,
        "each task holds what its kind can": tasks.iter().all(|task| is_task(scene, task)),
    }
    brains.agenda[agent].validate(scene)
}

fn is_contact(it: &Contact, now: Time) -> bool {
    (it.known | it.in_cone | it.visible) <= 1
        && it.wants_ray == 0
        && it.seen_at.max(it.sighted_at) <= now
        && is_point(it.position)
        && is_point(it.aim)
        && [it.rank, it.threat, it.steady].into_iter().all(is_tame)
        && (is_tame(it.rate) || it.rate == f32::INFINITY)
        && (!it.object.is_null() || (it.ray.is_null() && it.known == 0))
}

fn is_task(scene: &Scene<'_>, task: &Task) -> bool {
    let Some(entry) = scene.definitions.tasks.get(task.number as usize) else {
        return false;
    };
    let asks = entry.kind.preset().is_some();
    let acts = matches!(entry.kind, TaskKind::Act(_));
    let has_step = match task.step {
        Step::WAITING | Step::HOLDING => asks || task.ticket.is_null(),
        Step::ANSWERED | Step::DOUBTING | Step::CLOSING => asks && task.ticket.is_null(),
        Step::READY => acts && task.ticket.is_null() && task.command.is_null(),
        _ => false,
    };
    has_step
        && task.status <= Status::FAILED
        && task
            .claim
            .thing()
            .is_none_or(|thing| thing < scene.definitions.tokens.len() || thing >= FIRST_COVER)
        && task
            .slot
            .thing()
            .is_none_or(|slot| slot < scene.setting.statics.slots().len())
}
