//! Needs whose target is another object: following, hunting and lying in wait.

use glam::Vec3;
use populace_core::{EventKind, Events, Reason, flat, seconds};
use populace_nav::Stage;
use populace_nav::mesh::Passage;

use crate::needs::pursuit::{ARM, GETS_AWAY, LOST, SLACK, STRAGGLES};
use crate::needs::{choice, conduct, pursuit, stroll};
use crate::routine::{self, Motive, Stretch, ending, goal};
use crate::travel::{self, motion, nearby};
use crate::{Behaviour, Cohesion, Need, ObjectTables, Objects, Phase, Presence, Setting, group};

/// Whether its tether or its hard zone lets the object in `row` go to `place`. Neither holds it against a quest or its leader.
fn may_go(setting: &Setting<'_>, tables: &ObjectTables<'_>, row: usize, place: Vec3) -> bool {
    let objects = &*tables.objects;
    let zone = tables.places.bounds.zone(setting.rules, objects, row);
    matches!(objects.routine[row].motive, Motive::GOAL | Motive::GROUP)
        || zone.is_none_or(|zone| zone.allows(objects.position(row), place))
}

/// Sends an object that lies in wait after any prey that is near.
pub fn lie_in_wait(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    events: &mut Events,
) {
    let is_in_bounds = |&prey: &usize| {
        let place = motion::position_now(setting, tables.objects, prey);
        may_go(setting, tables, row, place)
    };
    let nearest = nearby::nearest_labelled(
        setting,
        tables.objects,
        &tables.places.cells,
        row,
        need.target,
        tables.objects.position(row),
        [0.0, need.distance],
    );
    let Some(prey) = nearest.filter(is_in_bounds) else {
        // Prey that is near may be inside its bounds only for a moment.
        let unseen = nearest.map_or(seconds(setting.rules.presence.near_period.0), |_| 1.0);
        return routine::look_soon(setting, tables.objects, row, 0.5, unseen);
    };
    ending::leave_slot(tables.objects, tables.places, row);
    let target = tables.objects.id(prey);
    let routine = &mut tables.objects.routine[row];
    routine.phase = Phase::GOING;
    routine.target = target;
    routine.hurries = 1;
    routine::tell(
        setting,
        tables.objects,
        row,
        EventKind::NeedChosen,
        Reason::None,
        events,
    );
    pursue(setting, tables, row, need, events);
}

/// Advances a `hunt` or `follow` need by one step.
pub fn pursue(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    events: &mut Events,
) {
    let objects = &mut *tables.objects;
    let routine = objects.routine[row];
    let here = objects.position(row);
    let follows = need.behaviour == Behaviour::Follow;
    if routine.is_still() {
        return;
    }
    let Some(other) = objects
        .living(routine.target)
        .map(|other| objects.mover(other))
    else {
        return ending::give_up(setting, tables, row, Reason::TargetLost, events);
    };
    let (mut there, theirs) = motion::standing(setting, objects, other);
    let gap = there.distance(here);
    let near = if need.behaviour == Behaviour::Ambush {
        ARM
    } else {
        need.distance
    };
    let journey = objects.journey[row];
    let is_real = objects.presence[row] == Presence::REAL;
    let speed = journey
        .speed(
            setting.routing,
            objects.paces[row][usize::from(follows || need.runs)],
        )
        .max(0.1);
    if !is_real && objects.stray[other].crumbs > 0 {
        // Only a body can be taken round the walls that may lie between.
        there = setting.network.positions()
            [setting.routing.nearest(journey.own_profile, there) as usize];
    }
    let is_soft =
        routine.motive == Motive::GROUP && objects.membership[row].cohesion == Cohesion::SOFT;
    if need.behaviour == Behaviour::Ambush && gap > GETS_AWAY * need.distance {
        return ending::give_up(setting, tables, row, Reason::TargetLost, events);
    } else if gap > near && !may_go(setting, tables, row, there) {
        return ending::give_up(setting, tables, row, Reason::Zone, events);
    } else if is_soft && gap > LOST && !setting.is_skipping() {
        return group::leave_group(setting, tables, row, events);
    } else if journey.stage == Stage::NO_ROUTE {
        travel::halt(tables.objects, tables.router, row);
        routine::look_soon(setting, tables.objects, row, 2.0, f32::INFINITY);
        return match routine.motive {
            Motive::GROUP if is_soft => group::leave_group(setting, tables, row, events),
            Motive::GROUP => {}
            Motive::GOAL if goal::has_patience(setting, tables.objects, row) => {}
            _ => ending::give_up(setting, tables, row, Reason::NoRoute, events),
        };
    } else if routine.motive == Motive::GOAL
        && (journey.has_route() || gap <= near)
        && journey.ticket.is_null()
    {
        goal::goal_finds_something(tables.objects, row);
    } else if routine.motive == Motive::GROUP
        && gap > STRAGGLES
        && tables.objects.routine[other].stretch == Stretch::DIRECT
        && theirs.is_moving()
        && !setting.is_skipping()
    {
        tables.turns.wake(other, setting.clocks.play);
    }
    let is_there = || match routine.phase == Phase::USING && !journey.is_under_way() {
        true => gap <= 1.5 * near,
        false => gap <= near && is_in_touch(setting, tables.objects, row, there),
    };
    let is_under_way =
        theirs.is_under_way() && tables.objects.routine[other].phase != Phase::SUSPENDED;
    if follows && is_under_way && gap <= near + SLACK && may_go(setting, tables, row, theirs.end) {
        conduct::arrive(setting, tables, row, need, 0, events);
        return go_along(setting, tables, row, other, there, &theirs, near, events);
    } else if is_there() {
        travel::halt(tables.objects, tables.router, row);
        conduct::arrive(setting, tables, row, need, 0, events);
        let unseen = if routine.motive == Motive::GROUP {
            f32::INFINITY
        } else {
            seconds(setting.rules.presence.near_period.0)
        };
        return routine::look_soon(setting, tables.objects, row, 0.5, unseen);
    }
    // The farther off the target is, the more it may move before a new route is worthwhile.
    if !may_go(setting, tables, row, there) {
        // It is near enough, but a wall or the edge of its zone lies between.
        travel::halt(tables.objects, tables.router, row);
    } else if there.distance(routine.goal) > (0.15 * gap).max(near / 2.0)
        || (!journey.is_under_way() && there.distance(here) > near.min(1.0))
    {
        pursuit::set_off(setting, tables, row, there, events);
    } else if journey.stage == Stage::ARRIVED {
        travel::halt(tables.objects, tables.router, row);
    }
    if follows {
        tables.objects.routine[row].pace = 0.0;
        tables.objects.routine[row].hurries = (need.runs || gap > near + SLACK / 2.0).into();
    }
    let wait = (gap - near) / speed / 2.0;
    routine::look_soon(
        setting,
        tables.objects,
        row,
        wait.clamp(0.25, 2.0),
        wait.max(0.5),
    );
}

/// Sends a follower to its leader's destination, at about the leader's pace. The follower then
/// needs no more routes and ticks than the leader.
fn go_along(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    leader: usize,
    there: Vec3,
    theirs: &populace_nav::Journey,
    near: f32,
    events: &mut Events,
) {
    let here = tables.objects.position(row);
    let end = theirs.end;
    if tables.objects.routine[row].goal.distance(end) > near
        || tables.objects.journey[row].stage == Stage::STILL
    {
        let aside = |spot: Vec3| spot.distance(end) > 1.0 && may_go(setting, tables, row, spot);
        let spot = stroll::stroll(
            setting,
            tables.objects,
            &tables.places.cells,
            row,
            end,
            [0.0, near],
            &mut choice::lots(setting, tables.objects, row),
            aside,
        );
        let goal = if here.distance(end) <= near {
            here
        } else {
            spot.unwrap_or(end)
        };
        pursuit::set_off(setting, tables, row, goal, events);
    }
    if tables.objects.journey[row].stage == Stage::ARRIVED {
        travel::halt(tables.objects, tables.router, row);
    }
    // Each follower has its own place in the line.
    let behind = flat(there - here).dot(flat(theirs.waypoint - there).normalize_or_zero())
        - near * (0.4 + 0.15 * (row % 5) as f32);
    let unseen = seconds(setting.rules.presence.far_period.0);
    let within = if tables.objects.presence[row] == Presence::VIRTUAL {
        2.0 * unseen
    } else {
        4.0
    };
    let pace = theirs.speed(setting.routing, motion::own_speed(tables.objects, leader));
    let [walks, runs] = tables.objects.paces[row];
    let pace = (pace + behind / within)
        .max(0.3 * pace)
        .min(runs.max(walks));
    tables.objects.routine[row].pace = pace;
    tables.objects.routine[row].hurries = (pace > (walks + runs) / 2.0).into();
    routine::look_soon(setting, tables.objects, row, 1.0, unseen);
}

/// Whether no wall or floor lies between the object in `row` and a place near by, as far as can be told.
pub(crate) fn is_in_touch(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    place: Vec3,
) -> bool {
    let here = objects.position(row);
    let journey = &objects.journey[row];
    let passage = &Passage::free(0);
    let is_linked = || {
        let [a, b] = [here, place].map(|point| setting.routing.nearest(journey.own_profile, point));
        a == b || setting.network.links().joins(a, b)
    };
    (journey.stage == Stage::ARRIVED && journey.goal.distance(place) < 1.0)
        || match [here, place].map(|point| setting.mesh.nearest(passage, point, 0.75)) {
            [Some(from), Some(to)] => setting.mesh.is_straight(passage, from, to),
            _ => here.distance(place) > 2.0 * ARM || is_linked(),
        }
}
