//! Errands: journeys that the host has sent an object on.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{EventKind, Events, NONE, Name, Reason, flat};
use populace_nav::{Router, Stage};

use crate::routine::ending;
use crate::travel::{self, SAME_GOAL, Trip, obstacles};
use crate::{ObjectTables, Objects, Phase, Routine, Setting};

/// Makes an object that is not suspended drop what it does, and go on the host's errand
/// instead. If it is on that errand already, only its gait can change.
pub fn send(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    trip: &Trip,
    events: &mut Events,
) {
    let is_same = |errand: Trip| {
        errand.goal.distance(trip.goal) < SAME_GOAL
            && errand.avoid == trip.avoid
            && errand.or_nearest == trip.or_nearest
    };
    let errand = current(tables.objects, row).map(|errand| Trip {
        avoid: errand.avoid.without_detour(),
        ..errand
    });
    if errand.is_some_and(is_same) {
        if tables.objects.routine[row].runs() != trip.run {
            travel::catch_up(setting, tables.objects, row);
            tables.objects.routine[row].hurries = trip.run.into();
        }
        return;
    }
    ending::rouse(setting, tables, row, events);
    travel::catch_up(setting, tables.objects, row);
    ending::end_need(setting, tables, row, EventKind::NeedDropped, events);
    tables.objects.routine[row] = Routine::zeroed();
    tables.objects.routine[row].phase = Phase::SENT;
    tables.objects.routine[row].hurries = trip.run.into();
    tables.objects.routine[row].goal = trip.goal;
    travel::set_out(setting, tables.objects, tables.router, row, trip);
}

/// Whether an object that has made do with the nearest place, or stopped at a prop or a hazard, could get to its goal by now.
fn has_way_opened(setting: &Setting<'_>, objects: &Objects, row: usize) -> bool {
    let journey = &objects.journey[row];
    let is_open = match journey.forgone_node(setting.routing) {
        Some(node) => travel::may_visit(setting, objects, row, node),
        None => {
            journey.fell_short == 0
                && !is_at_goal(journey.end, journey.goal)
                && !obstacles::is_barred(setting, objects, row, journey.goal)
        }
    };
    objects.routine[row].has_retried == 0 && is_open
}

/// Sends an object to the goal of its errand again, once.
pub(crate) fn resume_errand(
    setting: &Setting<'_>,
    objects: &mut Objects,
    router: &mut Router,
    row: usize,
) {
    if let Some(trip) = current(objects, row) {
        objects.routine[row].has_retried = 1;
        travel::set_out(setting, objects, router, row, &trip);
    }
}

/// Drops the errand that an object is on, if any, because something else comes first.
pub fn drop_errand(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    let why = EventKind::ErrandDropped;
    end_errand(setting, tables.objects, tables.router, row, why, events);
}

/// Ends the errand that an object is on, if any, and says `why`.
pub fn end_errand(
    setting: &Setting<'_>,
    objects: &mut Objects,
    router: &mut Router,
    row: usize,
    why: EventKind,
    events: &mut Events,
) {
    if objects.routine[row].phase == Phase::SENT {
        travel::catch_up(setting, objects, row);
        let errand = objects.routine[row];
        objects.routine[row] = errand.over(setting.clocks, false);
        objects.routine[row].goal = errand.goal;
        events.note_end(
            why,
            objects.id(row),
            Name::default(),
            NONE,
            objects.journey[row].reason(),
        );
        travel::halt(objects, router, row);
    }
}

/// The errand that an object is on.
pub(crate) fn current(objects: &Objects, row: usize) -> Option<Trip> {
    let routine = objects.routine[row];
    let journey = &objects.journey[row];
    let goal = routine.goal;
    let avoid = journey.traveller.avoid;
    let or_nearest = journey.or_nearest == 1;
    (routine.phase == Phase::SENT).then_some(Trip {
        goal,
        avoid,
        or_nearest,
        run: routine.runs(),
    })
}

/// Ends the errand of the object in `row` if its journey has ended: as arrived only at the goal, and otherwise with the reason.
pub(crate) fn advance_errand(
    setting: &Setting<'_>,
    objects: &mut Objects,
    router: &mut Router,
    row: usize,
    events: &mut Events,
) {
    let journey = &objects.journey[row];
    let ending = match journey.stage {
        Stage::ARRIVED if journey.fell_short == 0 && is_at_goal(journey.end, journey.goal) => {
            EventKind::Arrived
        }
        Stage::ARRIVED if has_way_opened(setting, objects, row) => {
            return resume_errand(setting, objects, router, row);
        }
        Stage::ARRIVED => {
            objects.journey[row].fell_short = 1;
            EventKind::NoRoute
        }
        Stage::NO_ROUTE if journey.reason() == Reason::NoRoute => EventKind::NoRoute,
        Stage::NO_ROUTE => EventKind::ErrandDropped,
        _ => return,
    };
    end_errand(setting, objects, router, row, ending, events);
}

/// Whether an object that stands at `end` is at `goal`, and not merely at the foot of what the goal
/// lies on.
fn is_at_goal(end: Vec3, goal: Vec3) -> bool {
    /// A goal that is this many metres beside the floor and `STEP_UP` above it lies on something else.
    const BESIDE: f32 = 0.3;
    const STEP_UP: f32 = 0.75;
    let aside = flat(end - goal).length();
    aside <= BESIDE || (aside <= AT_GOAL && (goal.y - end.y).abs() <= STEP_UP)
}

/// An errand arrives only if the floor comes within this many metres of its goal.
pub(crate) const AT_GOAL: f32 = 0.85;
