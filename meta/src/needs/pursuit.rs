//! Getting to a goal that moves, or by way of a mount, or with a companion.

use glam::Vec3;
use populace_core::Events;
use populace_nav::Stage;

use crate::needs::following;
use crate::objects::family;
use crate::routine::{self, Motive, Stretch, goal};
use crate::travel::{self, motion};
use crate::{ObjectTables, Objects, Phase, Presence, Setting, group, riding};

/// A rider fetches its mount for a goal that is more than this many metres off.
const RIDES_BEYOND: f32 = 30.0;
/// A body gets on its mount from this many metres away. An ambush has struck at the same distance.
pub(crate) const ARM: f32 = 2.5;
/// A rider leaves its mount this many metres short of a slot.
const TETHER: f32 = 3.0;
/// A leader waits for a member that is this many metres behind.
pub(crate) const STRAGGLES: f32 = 40.0;
/// Nobody waits for a member who is more than this many metres behind. If the group is soft, the
/// member leaves it.
pub(crate) const LOST: f32 = 200.0;
/// A follower goes the same way as its leader while it is no more than this many metres out of its place.
pub(crate) const SLACK: f32 = 10.0;
/// An ambush gives up prey that gets this many times as far off as it was when the ambush struck.
pub(crate) const GETS_AWAY: f32 = 3.0;

/// Sends an object to a slot, by the nearest of its entry points.
pub(crate) fn head_for(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    slot: u32,
    events: &mut Events,
) {
    tables.objects.routine[row].slot = slot;
    let (goal, node) = setting.statics.approach(slot, tables.objects.position(row));
    make_for(setting, tables, row, goal, Some(node), events);
}

/// Sends an object to a place that is not a slot.
pub(crate) fn set_off(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    goal: Vec3,
    events: &mut Events,
) {
    make_for(setting, tables, row, goal, None, events);
}

/// Starts the journey to a goal. A rider goes on horseback where it can, and fetches its mount
/// for a long way.
fn make_for(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    goal: Vec3,
    node: Option<u32>,
    events: &mut Events,
) {
    let routing = setting.routing;
    let here = tables.objects.position(row);
    let node_for = |objects: &Objects, row: usize| {
        let journey = &objects.journey[row];
        let profile = journey.own_profile;
        match node {
            None => routing.nearest(profile, goal),
            Some(node) if routing.are_joined(profile, journey.shore(), node) => node,
            Some(node) => routing.node_for_slot(profile, goal, node),
        }
    };
    let gets_there = |objects: &Objects, row: usize| {
        let from = routing.nearest(objects.journey[row].own_profile, objects.position(row));
        routing.may_visit(
            &travel::traveller(setting, objects, row),
            from,
            node_for(objects, row),
        )
    };
    tables.objects.routine[row].goal = goal;
    tables.objects.routine[row].stretch = Stretch::DIRECT;
    if node.is_none() && goal == here {
        travel::halt(tables.objects, tables.router, row);
        return tables.objects.journey[row].stage = Stage::ARRIVED;
    } else if tables.objects.drives(row) {
        let by_slot = node.is_some() && tables.objects.routine[row].roams == 0;
        let is_there = by_slot && goal.distance(here) < 2.0 * TETHER;
        if (is_there || !gets_there(tables.objects, row))
            && family::may_alight(setting, tables.objects, row)
        {
            riding::dismount(setting, tables, row, events);
        } else if by_slot {
            let node = node_for(tables.objects, row);
            tables.objects.routine[row].stretch = Stretch::RIDING;
            let stop = goal.move_towards(setting.network.positions()[node as usize], TETHER);
            return travel::go(setting, tables.objects, tables.router, row, stop, node);
        }
    } else if let Some((mount, place)) = riding::waiting_mount(setting, tables.objects, row)
        && goal.distance(here) > RIDES_BEYOND.max(place.distance(here))
        && gets_there(tables.objects, mount)
    {
        tables.objects.routine[row].stretch = Stretch::FETCHING;
        routine::look_soon(setting, tables.objects, row, 0.2, f32::INFINITY);
        let node = routing.nearest(tables.objects.journey[row].own_profile, place);
        return travel::go(setting, tables.objects, tables.router, row, place, node);
    }
    let node = node_for(tables.objects, row);
    travel::go(setting, tables.objects, tables.router, row, goal, node);
}

/// Sends an object to its present goal again.
fn carry_on(setting: &Setting<'_>, tables: &mut ObjectTables<'_>, row: usize, events: &mut Events) {
    match tables.objects.routine[row] {
        routine if routine.claim.thing().is_some() => {
            head_for(setting, tables, row, routine.slot, events)
        }
        routine => set_off(setting, tables, row, routine.goal, events),
    }
}

/// Handles fetching or leaving a mount, and waiting for a companion. Returns true if the
/// present journey is not yet for the goal itself.
pub(crate) fn review_stretch(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) -> bool {
    let routine = tables.objects.routine[row];
    let here = tables.objects.position(row);
    let stage = tables.objects.journey[row].stage;
    match routine.stretch {
        Stretch::FETCHING => {
            let mount = riding::waiting_mount(setting, tables.objects, row);
            let reach = if stage == Stage::ARRIVED || tables.objects.presence[row] == Presence::REAL
            {
                ARM
            } else {
                0.0
            };
            match mount.filter(|&(_, place)| {
                place.distance(here) <= reach
                    && following::is_in_touch(setting, tables.objects, row, place)
            }) {
                Some((mount, _)) => riding::mount(setting, tables, row, mount, true, events),
                None if mount.is_some() && tables.objects.journey[row].is_under_way() => {
                    routine::look_soon(setting, tables.objects, row, 0.2, f32::INFINITY);
                    return true;
                }
                None => family::unbond(tables.objects, row),
            }
            carry_on(setting, tables, row, events);
        }
        Stretch::RIDING if stage == Stage::ARRIVED => {
            if family::may_alight(setting, tables.objects, row) {
                riding::dismount(setting, tables, row, events);
            }
            let (goal, node) = setting.statics.approach(routine.slot, here);
            tables.objects.routine[row].stretch = Stretch::DIRECT;
            let node =
                setting
                    .routing
                    .node_for_slot(tables.objects.journey[row].own_profile, goal, node);
            travel::go(setting, tables.objects, tables.router, row, goal, node);
        }
        _ => {}
    }
    let objects = &mut *tables.objects;
    let companion = if routine.motive == Motive::GOAL
        && !routine.is_still()
        && let Some(goal) = goal::goals(objects, row).first()
        && let Some(companion) = objects.living(goal.waits_for)
    {
        Some((companion, goal.waits_within))
    } else {
        None
    };
    // No companion could keep up with a leap in a skip.
    let stays = companion.is_some() && setting.is_skipping();
    let companion =
        companion.or_else(|| straggler(setting, objects, row).map(|member| (member, STRAGGLES)));
    let is_waiting = routine.stretch == Stretch::WAITING;
    let lags = stays
        || companion.is_some_and(|(other, within)| {
            let end = objects
                .living(routine.target)
                .map_or(routine.goal, |target| match &objects.routine[target] {
                    theirs if theirs.phase == Phase::GOING => theirs.goal,
                    _ => motion::position_now(setting, objects, target),
                });
            let there = motion::position_now(setting, objects, other);
            there.distance(here) > within * if is_waiting { 0.6 } else { 1.0 }
                && there.distance(end) > here.distance(end)
        });
    if companion.is_some() {
        routine::look_soon(setting, objects, row, 0.5, 2.0);
    }
    if lags && (is_waiting || tables.objects.journey[row].is_moving()) {
        tables.objects.routine[row].stretch = Stretch::WAITING;
        travel::halt(tables.objects, tables.router, row);
    } else if is_waiting {
        carry_on(setting, tables, row, events);
    }
    tables.objects.routine[row].stretch != Stretch::DIRECT
}

/// The member farthest behind the leader in `row`, among the members who are on their way to
/// that leader.
fn straggler(setting: &Setting<'_>, objects: &Objects, row: usize) -> Option<usize> {
    if objects.leader[row].index() != row || setting.is_skipping() {
        return None;
    }
    let is_coming = |&member: &usize| {
        objects.routine[member].motive == Motive::GROUP
            && objects.routine[member].roams == 1
            && objects.journey[member].is_under_way()
    };
    let gap = |&member: &usize| {
        motion::position_now(setting, objects, member)
            .distance(objects.position(row))
            .to_bits()
    };
    group::group_mates(objects, row)
        .filter(is_coming)
        .filter(|member| f32::from_bits(gap(member)) < LOST)
        .max_by_key(gap)
        .filter(|member| f32::from_bits(gap(member)) > STRAGGLES / 2.0)
}
