//! Errands: journeys that the host has sent an object on.

use bytemuck::Zeroable;
use populace_core::{EventKind, Events, NONE, Name};
use populace_nav::Router;

use crate::needs::ending;
use crate::objects::mortality;
use crate::travel::{SAME_GOAL, Trip};
use crate::{Objects, Phase, Places, Routine, Setting, Turns, travel};

/// Makes an object that is not suspended drop what it does, and go on the host's errand
/// instead. If it is on that errand already, only its gait can change.
pub fn send(
    setting: &Setting<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    turns: &mut Turns,
    row: usize,
    trip: &Trip,
    events: &mut Events,
) {
    let is_same = |errand: Trip| {
        errand.goal.distance(trip.goal) < SAME_GOAL
            && errand.avoid == trip.avoid
            && errand.or_nearest == trip.or_nearest
    };
    let errand = current(objects, row).map(|errand| Trip {
        avoid: errand.avoid.without_detour(),
        ..errand
    });
    if errand.is_some_and(is_same) {
        if objects.routine[row].runs() != trip.run {
            travel::catch_up(setting, objects, row);
            objects.routine[row].hurries = trip.run.into();
        }
        return;
    }
    mortality::rouse(setting, objects, places, router, turns, row, events);
    travel::catch_up(setting, objects, row);
    ending::end_need(
        setting,
        objects,
        places,
        router,
        row,
        EventKind::NeedDropped,
        events,
    );
    objects.routine[row] = Routine::zeroed();
    objects.routine[row].phase = Phase::SENT;
    objects.routine[row].hurries = trip.run.into();
    objects.routine[row].goal = trip.goal;
    travel::set_out(setting, objects, router, row, trip);
}

/// Whether an object that has made do with the nearest place could get to its goal by now.
pub(crate) fn has_way_opened(setting: &Setting<'_>, objects: &Objects, row: usize) -> bool {
    let forgone = objects.journey[row].forgone_node(setting.routing);
    objects.routine[row].has_retried == 0
        && forgone.is_some_and(|node| travel::may_visit(setting, objects, row, node))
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
