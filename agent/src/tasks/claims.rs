//! Granting the tokens, covers and slots that tasks have asked for.

use populace_core::{ClaimRequest, Claims, Reason};
use populace_meta::{Objects, Places};
use populace_nav::Router;
use populace_planner::tree::{CHANNELS, Status};

use crate::squad::token;
use crate::tactical::positions;
use crate::tactical::positions::PositionQueries;
use crate::tasks::course;
use crate::tasks::task::{FIRST_COVER, Step};
use crate::{Brains, Knowledge, Scene};

/// Answers the requests for claims, whose owners are rows and channels, and sends each task to what it got.
pub fn grant(
    scene: &Scene<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    brains: &mut Brains,
    knowledge: &Knowledge,
    queries: &PositionQueries,
    claims: &mut Claims,
    requests: &mut [Vec<ClaimRequest>; 2],
) {
    let [mut things, mut slot_requests] = std::mem::take(requests);
    let place = |objects: &Objects, request: &ClaimRequest| {
        (
            objects.agent[request.owner as usize / CHANNELS] as usize,
            request.owner as usize % CHANNELS,
        )
    };
    // Two who asked at once know nothing of each other, so each position is checked against those granted before it.
    things.sort_unstable_by_key(|request| (std::cmp::Reverse(request.priority), request.owner));
    for request in &things {
        let (agent, channel) = place(objects, request);
        let row = request.owner as usize / CHANNELS;
        let gap = scene
            .definitions
            .query(brains.tasks[agent][channel].item)
            .ally_gap
            .0;
        let token = request
            .choices()
            .first()
            .map(|&thing| thing as usize)
            .filter(|&thing| thing < FIRST_COVER);
        if let Some(token) = token {
            token::note_sharers(scene, objects, brains, agent, channel, token);
            let squads = &knowledge.squads;
            if !token::has_token_left(
                scene, objects, brains, squads, claims, agent, channel, token,
            ) {
                continue;
            }
        }
        let is_roomy = |number| {
            scene.covers.get(number).is_some_and(|cover| {
                !positions::is_crowded(scene, objects, brains, row, cover.position, gap)
            })
        };
        let choice = request
            .choices()
            .iter()
            .map(|&thing| thing as usize)
            .find(|&thing| {
                claims.has_room(thing) && thing.checked_sub(FIRST_COVER).is_none_or(is_roomy)
            });
        brains.tasks[agent][channel].claim = choice
            .and_then(|thing| claims.take(thing))
            .unwrap_or_default();
    }
    let tasks = &mut brains.tasks;
    let agent_of = &objects.agent;
    places.slots.resolve(&mut slot_requests, |request, claim| {
        tasks[agent_of[request.owner as usize / CHANNELS] as usize]
            [request.owner as usize % CHANNELS]
            .slot = claim
    });
    for request in things.iter().chain(&slot_requests) {
        let (agent, channel) = place(objects, request);
        let task = &mut brains.tasks[agent][channel];
        let here = objects.position(request.owner as usize / CHANNELS);
        task.step = Step::HOLDING;
        match (task.cover(), task.slot.thing()) {
            (Some(_), _) => course::go_to_position(
                scene, objects, places, router, brains, knowledge, queries, agent, channel,
            ),
            (_, Some(slot)) => course::go(
                scene,
                objects,
                places,
                router,
                brains,
                knowledge,
                agent,
                channel,
                scene.setting.statics.approach(slot as u32, here).0,
            ),
            _ if task.claim.thing().is_some() => task.status = Status::DONE,
            // All that it found has just been taken, so it asks again.
            _ if request
                .choices()
                .first()
                .is_some_and(|&thing| thing as usize >= FIRST_COVER)
                && scene.definitions.kind(task).preset().is_some() =>
            {
                task.step = Step::DOUBTING;
                brains.unresolved[agent] = 1;
            }
            _ => task.fail(Reason::Unavailable),
        }
        brains.awake[agent] |= u8::from(brains.tasks[agent][channel].status != Status::RUNNING);
    }
    *requests = [things, slot_requests];
}
