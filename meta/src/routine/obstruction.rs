//! What objects do when a prop or a hazard comes: they plan their ways again, or get out of it.

use glam::Vec3;
use populace_core::{Column, Events, Reason, SECOND};
use populace_nav::{Area, Journey, Stage};

use crate::objects::family;
use crate::routine::{Motive, ending};
use crate::travel::obstacles::{self, ObstacleChange};
use crate::travel::{self, Trip, motion};
use crate::{Control, ObjectTables, Objects, Phase, Presence, Setting, density};

/// Frames from one look at the changes to the next. A prop that moves is heeded once for all of those.
const EVERY: u64 = 6;
/// No object holds a way that leads more than this many metres from it, without planning again first.
const FARTHEST_WAY: f32 = 450.0;
/// One who gets out of an obstacle stops this many metres beyond its edge, or the second if others have kept it inside.
const CLEARANCES: [f32; 2] = [1.0, 4.0];
/// The radius in metres of the place that it then keeps away from.
const JAM_RADIUS: f32 = 1.0;

/// Every few frames, has all objects heed the obstacles that have come. `rows` is scratch memory.
pub fn heed_obstacles(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    changes: &mut Column<ObstacleChange>,
    rows: &mut Vec<u32>,
    events: &mut Events,
) {
    let clocks = setting.clocks;
    let is_due =
        clocks.frame % EVERY == EVERY - 1 || clocks.step > SECOND / 20 || setting.is_skipping();
    let Some(&ObstacleChange(first)) = changes.first().filter(|_| is_due) else {
        return;
    };
    let reach =
        |ObstacleChange(area): &ObstacleChange| area.centre.distance(first.centre) + area.radius;
    let radius = changes.iter().map(reach).fold(0.0, f32::max);
    let objects = &*tables.objects;
    let all = Area { radius, ..first };
    let near = density::around(
        objects,
        &tables.places.cells,
        first.centre,
        radius + FARTHEST_WAY,
    );
    let concerned = near.filter(|&row| is_concerned(setting, objects, row, &all, changes));
    rows.extend(concerned.map(|row| row as u32));
    changes.clear();
    rows.sort_unstable();
    for row in rows.drain(..) {
        heed(setting, tables, row as usize, events);
    }
}

/// Whether the object in `row` is in one of the `changes`, or has its goal or its way there. They lie within `all`.
fn is_concerned(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    all: &Area,
    changes: &[ObstacleChange],
) -> bool {
    let meets =
        |from, to| all.meets(from, to) && changes.iter().any(|change| change.0.meets(from, to));
    let journey = &objects.journey[row];
    let position = objects.position(row);
    if objects.mover(row) != row || objects.is_suspended(row) {
        return false;
    } else if !journey.follows_network() {
        return meets(position, position);
    }
    // A body on the navmesh has a corridor, which has heard of the change already.
    let has_corridor = objects.presence[row] == Presence::REAL && journey.has_leapt();
    let mut last = position;
    let mut corners = journey.corners(setting.routing, &objects.window[row]);
    meets(position, position)
        || meets(journey.end, journey.end)
        || (!has_corridor
            && corners.any(|corner| meets(std::mem::replace(&mut last, corner), corner)))
}

fn heed(setting: &Setting<'_>, tables: &mut ObjectTables<'_>, row: usize, events: &mut Events) {
    travel::catch_up(setting, tables.objects, row);
    let routine = tables.objects.routine[row];
    if routine.station().is_some() && obstacles::is_buried(setting, routine.slot, routine.goal) {
        ending::drop_need(setting, tables, row, Reason::Blocked, events);
        ending::rethink(setting, tables, row, events);
    }
    if tables.objects.presence[row] != Presence::REAL {
        motion::take_shown_place(setting, tables.objects, row);
        step_out_of_prop(setting, tables, row);
    }
    let objects = &*tables.objects;
    let routine = objects.routine[row];
    let journey = &objects.journey[row];
    let is_hazard = |place| obstacles::is_in_hazard(setting, objects, row, place);
    let is_endangered = is_hazard(motion::shown(objects, row))
        || (journey.is_under_way() && is_hazard(journey.end));
    let has_own_goal = matches!(routine.phase, Phase::GOING | Phase::USING)
        && routine.target.is_null()
        && routine.motive != Motive::GOAL;
    if objects.decides(row) && is_endangered {
        if has_own_goal {
            ending::drop_need(setting, tables, row, Reason::Hazard, events);
        }
        if tables.objects.routine[row].phase == Phase::IDLE {
            tables.objects.routine[row].until = 0;
            ending::rouse(setting, tables, row, events);
            return tables.turns.wake(row, setting.clocks.play);
        }
    }
    let journey = &tables.objects.journey[row];
    let has_corridor = tables.objects.presence[row] == Presence::REAL && journey.has_leapt();
    if journey.follows_network() && journey.is_moving() && !has_corridor {
        travel::regain(setting, tables.objects, tables.router, row);
    }
}

/// Whether the object in `row` stands in a hazard, and has not just failed to find a way out.
#[inline]
pub(crate) fn must_escape(setting: &Setting<'_>, objects: &Objects, row: usize) -> bool {
    obstacles::is_in_hazard(setting, objects, row, objects.position(row))
        && objects.journey[row].stage != Stage::NO_ROUTE
}

/// Has an object that is idle run out of the hazard or the solid prop that it stands in.
pub(crate) fn escape(setting: &Setting<'_>, tables: &mut ObjectTables<'_>, row: usize) {
    let objects = &mut *tables.objects;
    let here = objects.position(row);
    let is_barred = |place| obstacles::is_barred(setting, objects, row, place);
    if objects.routine[row].phase != Phase::IDLE || objects.mover(row) != row || !is_barred(here) {
        return;
    }
    let journey = &objects.journey[row];
    if !journey.is_under_way() || is_barred(journey.end) {
        let clearance = CLEARANCES[usize::from(journey.stage == Stage::ARRIVED)];
        let way_out = |place| obstacles::way_out(setting, objects, row, place, false);
        let by_straight_line = || {
            let edge = way_out(here)?;
            way_out(edge + (edge - here).with_y(0.0).normalize_or_zero() * clearance)
        };
        let avoid = jam_ahead(journey, here);
        let exit = obstacles::exit_from_hazard(setting, objects, row, clearance, avoid);
        let Some(goal) = exit.or_else(by_straight_line) else {
            return;
        };
        let trip = Trip {
            goal,
            avoid,
            or_nearest: false,
            run: true,
        };
        travel::catch_up(setting, objects, row);
        travel::set_out(setting, objects, tables.router, row, &trip);
    }
    objects.routine[row].hurries = 1;
}

/// The ball in front of one whom others have stopped `here`, short of the end of its `journey`, or else nothing.
fn jam_ahead(journey: &Journey, here: Vec3) -> Area {
    if journey.stage != Stage::ARRIVED || here.distance(journey.end) < JAM_RADIUS {
        return Area::default();
    }
    Area {
        centre: here + (journey.end - here).normalize() * 1.1 * JAM_RADIUS,
        radius: JAM_RADIUS,
        factor: Area::DETOUR,
    }
}

/// Puts an object that has no body yet beside the solid prop that it stands in, unless that is the furniture of its slot.
pub(crate) fn step_out_of_prop(setting: &Setting<'_>, tables: &mut ObjectTables<'_>, row: usize) {
    let objects = &mut *tables.objects;
    let position = objects.position(row);
    let is_inside = setting.mesh.obstacles().bar(position, 0)
        && !objects.control[row].has(Control::OWN_BODY)
        && objects.mover(row) == row
        && !objects.routine[row].is_settled()
        && !objects.journey[row].is_flying();
    if is_inside && let Some(place) = obstacles::way_out(setting, objects, row, position, true) {
        objects.part().set_position(row, place);
        travel::regain(setting, objects, tables.router, row);
        family::carry(setting, objects, &mut tables.places.cells, row);
    }
}
