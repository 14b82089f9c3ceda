//! The leash: a member that its player has outrun, or has left with no way to follow, is moved up out of view.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use populace_core::{EventKind, Events, flat, flat_direction};
use populace_meta::routine::relocation;
use populace_meta::{Eye, ObjectTables, Objects, Places, travel};

use super::agents_with;
use crate::directive::Layer;
use crate::facts::values::FactContext;
use crate::locomotion::teleport;
use crate::tasks::command::Commands;
use crate::{Brains, Knowledge, Scene, Volumes};

/// Frames from one look at each leash to the next.
const EVERY: u64 = 6;
/// One who has no way to its player is moved if it is this many metres off.
const STRANDED: f32 = 6.0;
/// A player leaves a fight if it moves away from that at this many metres a second.
const LEAVING: f32 = 0.5;
/// The metres from the player, and the directions, that are tried.
const DISTANCES: [f32; 4] = [4.0, 7.0, 11.0, 16.0];
const DIRECTIONS: usize = 16;
/// The metres that a body is taken to reach to either side, and that it is put from any other of its party.
const ROOM: f32 = 1.5;
const HEAD: f32 = 2.0;

/// Whether a viewer that looks one way has `place` in its cone. Nothing can be done about those that see all round.
fn faces(eye: &Eye, place: Vec3) -> bool {
    let offset = flat(place - eye.position);
    eye.facing != Vec2::ZERO && offset.dot(eye.facing) + ROOM >= eye.cosine * offset.length()
}

fn is_in_view(viewers: &[Eye], place: Vec3) -> bool {
    viewers.iter().any(|eye| faces(eye, place))
}

/// Whether one at `place` is in view and not behind a baked wall.
fn is_watched(scene: &Scene<'_>, viewers: &[Eye], place: Vec3) -> bool {
    viewers.iter().filter(|eye| faces(eye, place)).any(|eye| {
        let aside = (place - eye.position).cross(Vec3::Y).normalize_or_zero() * ROOM;
        let up = Vec3::Y * HEAD;
        // A host may give the feet of its player for the viewer.
        let lines: [_; 6] = std::array::from_fn(|nth| {
            [
                eye.position + up * (nth / 3) as f32,
                place + up + aside * ((nth % 3) as f32 - 1.0),
            ]
        });
        let mut clear = [true; 6];
        if lines
            .iter()
            .all(|&[from, to]| scene.scenery.knows(from, to))
        {
            scene.test_sight(&lines, &mut clear);
        }
        clear.contains(&true)
    })
}

pub(super) fn review_leash(
    scene: &Scene<'_>,
    tables: &mut ObjectTables<'_>,
    viewers: &[Eye],
    brains: &mut Brains,
    knowledge: &Knowledge,
    commands: &mut Commands,
    agent: usize,
    events: &mut Events,
) {
    let objects = &*tables.objects;
    let places = &*tables.places;
    let row = brains.object[agent].index();
    let own = knowledge.squads.duties[agent].allegiance;
    let clocks = scene.setting.clocks;
    let is_due = (clocks.frame + agent as u64).is_multiple_of(EVERY)
        || clocks.step > populace_core::SECOND / 10;
    if !is_due || !objects.decides(row) {
        return;
    }
    let Some(player) = objects.ids.row(own.player) else {
        return;
    };
    brains.barrier[agent].follow_player(objects.position(player));
    if let Some(is_urgent) = lag_behind(
        scene, objects, places, viewers, brains, knowledge, agent, player,
    ) && let Some(place) = place_behind(
        scene,
        objects,
        viewers,
        brains,
        &knowledge.volumes,
        agent,
        player,
    ) && (is_urgent || !is_in_view(viewers, place))
    {
        let facing = flat_direction(objects.position(player) - place).unwrap_or(Vec3::X);
        if let Some(goal) = goal_of_detour(objects, brains, agent, player) {
            brains.barrier[agent].note_leash(place, goal, scene.now());
        }
        relocation::teleport(&scene.setting, tables, row, place, facing, events);
        teleport::show_teleport(scene, tables.objects, brains, commands, row);
        events.note_with(EventKind::CaughtUp, brains.object[agent], own.player);
    }
}

/// The target to which the NPC `agent` is on its way, if it is that way which has led it off from its `player`.
fn goal_of_detour(objects: &Objects, brains: &Brains, agent: usize, player: usize) -> Option<Vec3> {
    let row = brains.object[agent].index();
    let target = brains.contacts[agent][0].if_known()?.position;
    let there = objects.position(player);
    let away = objects.position(row) - there;
    let journey = &objects.journey[row];
    let player_leaves = objects.agent_of(player).is_some_and(|player| {
        brains.locomotion[player]
            .velocity
            .dot(flat(away).normalize_or_zero())
            < -LEAVING
    });
    let is_detour = journey.is_under_way()
        && journey.goal.distance(target) < STRANDED
        && (target.distance(there) < away.length() || !player_leaves)
        && brains.locomotion[agent].velocity.dot(flat(away)) > 0.0;
    is_detour.then_some(target)
}

/// If it is to be moved up, whether that is so urgent that it may be seen to appear.
fn lag_behind(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    viewers: &[Eye],
    brains: &Brains,
    knowledge: &Knowledge,
    agent: usize,
    player: usize,
) -> Option<bool> {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let routing = scene.setting.routing;
    let view = brains.view(fact_context, agent);
    let there = objects.position(player);
    let rules = scene.agent_type(objects, view.row).party?;
    let here = view.position();
    let length = if knowledge.squads.duties[agent].allegiance.is_in_combat == 1 {
        rules.combat_leash.0.max(rules.leash.0)
    } else {
        rules.leash.0
    };
    let leash = length
        * knowledge
            .volumes
            .leash_factor(scene.definitions, view.sort(), [here, there]);
    let is_ordered_away = view
        .directive(Layer::Order)
        .is_some_and(|order| order.kind(scene.definitions).rules.takes_away());
    if is_ordered_away || !leash.is_finite() || objects.riding[view.row].has_kin() {
        return None;
    }
    let journey = &objects.journey[view.row];
    let distance = here.distance(there);
    let is_stranded = || {
        let from = journey.anchor(routing, here);
        let to = routing.nearest(journey.own_profile, there);
        routing.reaches(
            &travel::traveller(&scene.setting, objects, view.row),
            from,
            to,
        ) == Some(false)
    };
    // It does not vanish while it is watched, unless it is a long way off.
    let is_behind = distance > leash || (distance > STRANDED && is_stranded());
    (distance > 2.0 * leash || (is_behind && !is_watched(scene, viewers, here)))
        .then_some(distance > leash)
}

/// A place from which it can walk to the `player`: behind the camera, or failing that behind the direction of travel.
fn place_behind(
    scene: &Scene<'_>,
    objects: &Objects,
    viewers: &[Eye],
    brains: &Brains,
    volumes: &Volumes,
    agent: usize,
    player: usize,
) -> Option<Vec3> {
    let routing = scene.setting.routing;
    let mesh = scene.setting.mesh;
    let row = brains.object[agent].index();
    let there = objects.position(player);
    let traveller = travel::traveller(&scene.setting, objects, row);
    let gates = routing.open_gates();
    let passage = routing.passage(
        &traveller,
        mesh.atlas().size_for(scene.radius(objects, row)),
        &gates,
    );
    let start = mesh.nearest(&passage, there, 2.0);
    let node = routing.nearest(traveller.profile, there);
    let velocity = objects
        .agent_of(player)
        .map(|agent| brains.locomotion[agent].velocity)
        .filter(|it| it.length() > 0.5);
    let travel = velocity.map_or(flat(objects.facing[player]), Vec2::normalize);
    let camera = viewers
        .iter()
        .min_by_key(|eye| eye.position.distance_squared(there).to_bits())
        .filter(|eye| eye.facing != Vec2::ZERO);

    let reached = |(distance, nth): (f32, usize)| {
        let (sine, cosine) = libm::sincosf(TAU * nth as f32 / DIRECTIONS as f32);
        let by = travel.rotate(Vec2::new(cosine, sine)) * -distance;
        let by_network = || {
            let other = routing.nearest(traveller.profile, there + Vec3::new(by.x, 0.0, by.y));
            routing
                .may_visit(&traveller, other, node)
                .then(|| routing.network().positions()[other as usize])
        };
        start
            .map(|start| mesh.trace(&passage, start, flat(there) + by).end.point)
            .or_else(by_network)
    };
    let sort = scene.sort(objects, row);
    let is_free = |&place: &Vec3| {
        let mut party =
            agents_with(objects, row).map(|other| objects.position(brains.object[other].index()));
        place.distance(there) < objects.position(row).distance(there).max(DISTANCES[3])
            && party.all(|it| flat(it - place).length() > ROOM)
            && volumes
                .hazard_within(scene.definitions, sort, place, ROOM)
                .is_none()
    };
    let rank = |place: Vec3| {
        let is_behind_camera =
            camera.is_some_and(|eye| flat(place - eye.position).dot(eye.facing) < 0.0);
        let offset = flat(place - there);
        let is_seen = is_in_view(viewers, place);
        let detour = offset.length() + 3.0 * (1.0 + offset.normalize_or_zero().dot(travel));
        (is_behind_camera || offset.dot(travel) < 0.0).then_some((
            is_seen,
            !is_behind_camera,
            detour.to_bits(),
        ))
    };
    let places = DISTANCES
        .into_iter()
        .flat_map(|distance| (0..DIRECTIONS).map(move |nth| (distance, nth)))
        .filter_map(reached);
    places
        .filter(is_free)
        .filter_map(|place| Some((rank(place)?, place)))
        .min_by_key(|it| it.0)
        .map(|it| it.1)
}
