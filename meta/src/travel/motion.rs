//! How virtual and bulk objects move: exactly along their links, at their own pace.

use glam::Vec3;
use populace_core::{Jobs, Parts, SECOND, Time, flat_direction, nanoseconds, seconds};
use populace_nav::{Journey, Leg, Stage, Window};

use crate::objects::family;
use crate::travel::trail::{Stray, Trail, retrace};
use crate::{Cells, Objects, ObjectsPart, Presence, Setting, Turns};

/// Bulk objects in one job.
const GRAIN: usize = 2048;
/// In a skip, a route is taken to be this many times as long as the straight line.
const WINDING: f32 = 1.3;

/// What has come of a bulk object in one frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// It was not the object's turn to move.
    None,
    /// The object has been moved.
    Moved,
    /// The object has been moved, and there is more to do: its family must be carried along, or its
    /// routine is due.
    Due,
}

/// Travels for `seconds` from `position`: back along a trail, and then along links.
#[inline]
fn travel(
    setting: &Setting<'_>,
    trails: &[Trail],
    journey: &mut Journey,
    window: &Window,
    stray: &mut Stray,
    mut position: Vec3,
    pace: f32,
    mut seconds: f32,
) -> Leg {
    if stray.crumbs > 0 && journey.is_moving() {
        let speed = journey.speed(setting.routing, pace).max(1e-6);
        seconds = retrace(trails, stray, &mut position, speed * seconds) / speed;
        if stray.crumbs > 0 {
            return Leg {
                position,
                unused: 0.0,
            };
        }
    }
    journey.travel(setting.routing, window, position, pace, seconds)
}

/// Moves an object on to where it is by now. Returns how long ago it arrived, if it has. A virtual
/// object that has come to the end of the route that it holds keeps the time that is left, up to a
/// period, so that it is no slower for being unseen.
#[inline]
pub fn move_to_now(objects: &mut ObjectsPart<'_>, row: usize, setting: &Setting<'_>) -> Time {
    let elapsed =
        setting.clocks.play - std::mem::replace(&mut objects.moved_at[row], setting.clocks.play);
    if !objects.journey[row].is_moving() {
        return 0;
    }
    let from = objects.position(row);
    let routine = objects.routine[row];
    let had_route = objects.journey[row].has_route();
    let journey = &mut objects.journey[row];
    let pace = routine.speed(objects.paces[row]);
    let leg = if journey.ticket.is_null() && setting.leaps(journey, &routine, objects.quest[row]) {
        let needed = (WINDING * from.distance(journey.goal)
            / journey.speed(setting.routing, pace).max(1e-6))
        .max(1.0);
        if needed > seconds(elapsed) {
            objects.moved_at[row] -= elapsed;
            return 0;
        }
        objects.stray[row].crumbs = 0;
        Leg {
            position: journey.skip_to_end(),
            unused: seconds(elapsed) - needed,
        }
    } else {
        let time = seconds(elapsed) * objects.dodge[row].throttle();
        travel(
            setting,
            objects.trails,
            journey,
            &objects.window[row],
            &mut objects.stray[row],
            from,
            pace,
            time,
        )
    };
    objects.set_position(row, leg.position);
    let ahead = if objects.stray[row].crumbs > 0 {
        leg.position - from
    } else {
        objects.journey[row].waypoint - leg.position
    };
    if objects.journey[row].stage == Stage::ARRIVED && routine.station().is_some() {
        objects.facing[row] = setting.statics.slots()[routine.slot as usize].facing();
    } else if let Some(heading) = flat_direction(ahead) {
        objects.facing[row] = heading;
    }
    let unused = nanoseconds(leg.unused).min(elapsed);
    if objects.journey[row].is_moving() && objects.presence[row] == Presence::VIRTUAL {
        objects.moved_at[row] -= if setting.is_skipping() {
            unused
        } else {
            unused.min(setting.rules.presence.far_period.0) * Time::from(had_route)
        };
    }
    unused
}

/// Moves the bulk objects, whose `rows` ascend: those in view in every second frame, and others
/// once a second. Wakes those that have something to decide. `motions` gets the outcome for each
/// object.
pub fn move_bulk(
    setting: &Setting<'_>,
    objects: &mut Objects,
    cells: &mut Cells,
    turns: &mut Turns,
    rows: &[u32],
    motions: &mut [Motion],
    jobs: &mut Jobs,
) {
    let clocks = setting.clocks;
    for (row, motion) in rows.iter().map(|&row| row as usize).zip(&mut *motions) {
        // Each object has its own turn, so that no frame gets them all.
        let second = |time: Time| (time + row as Time * (SECOND / 61)) / SECOND;
        let moves = if objects.visible[row] == 1 {
            (clocks.frame as usize + row).is_multiple_of(2)
        } else {
            second(clocks.play) != second(objects.moved_at[row])
        };
        *motion = if moves { Motion::Moved } else { Motion::None };
        if moves {
            objects.prefetch_motion(row);
        }
    }
    let runs = objects
        .part()
        .deal(rows, GRAIN)
        .zip(motions.chunks_mut(GRAIN));
    jobs.for_each(c"bulk motion", runs, |((rows, mut objects), motions), _| {
        for (&row, motion) in rows
            .iter()
            .zip(motions)
            .filter(|(_, motion)| **motion == Motion::Moved)
        {
            let elapsed = clocks.play - objects.moved_at[row as usize];
            let row = row as usize;
            move_to_now(&mut objects, row, setting);
            objects.dodge[row].ease(seconds(elapsed));
            if objects.riding[row].has_kin()
                || objects.routine[row].is_due(&objects.journey[row], clocks)
            {
                *motion = Motion::Due;
            }
        }
    });
    for row in rows
        .iter()
        .zip(motions)
        .filter(|(_, motion)| **motion == Motion::Due)
        .map(|(&row, _)| row as usize)
    {
        if objects.riding[row].has_kin() && objects.mover(row) == row {
            family::carry(setting, objects, cells, row);
        }
        if objects.routine[row].is_due(&objects.journey[row], clocks) {
            turns.wake(row, clocks.play);
        }
    }
}

/// Where an object is now, however long ago it was last moved.
#[inline]
pub fn position_now(setting: &Setting<'_>, objects: &Objects, row: usize) -> Vec3 {
    let mover = objects.mover(row);
    if objects.journey[mover].is_moving() {
        standing(setting, objects, mover).0
    } else {
        shown(objects, mover)
    }
}

/// Where an object was when it was last moved, with the offset of its dodge.
#[inline]
pub fn shown(objects: &Objects, row: usize) -> Vec3 {
    objects.position(row) + objects.dodge[row].offset()
}

/// Has an object that has stepped aside on the navmesh set out from where it is shown.
pub(crate) fn take_shown_place(setting: &Setting<'_>, objects: &mut Objects, row: usize) {
    let place = shown(objects, row);
    if !objects.dodge[row].is_zero()
        && setting.network.is_on_mesh(place)
        && !objects.riding[row].has_kin()
    {
        objects.dodge[row] = bytemuck::Zeroable::zeroed();
        objects.part().set_position(row, place);
    }
}

/// Where an object is now, with the journey that moves it, advanced to now.
#[inline]
pub fn standing(setting: &Setting<'_>, objects: &Objects, row: usize) -> (Vec3, Journey) {
    let row = objects.mover(row);
    let position = objects.position(row);
    let mut journey = objects.journey[row];
    let dodge = objects.dodge[row];
    if objects.presence[row] == Presence::REAL {
        return (position, journey);
    }
    let elapsed = seconds(setting.clocks.play - objects.moved_at[row]) * dodge.throttle();
    let mut stray = objects.stray[row];
    (
        travel(
            setting,
            &objects.trails,
            &mut journey,
            &objects.window[row],
            &mut stray,
            position,
            own_speed(objects, row),
            elapsed,
        )
        .position
            + dodge.offset(),
        journey,
    )
}

/// Metres a second at which an object goes when it moves, unless its profile says otherwise.
#[inline]
pub fn own_speed(objects: &Objects, row: usize) -> f32 {
    objects.routine[row].speed(objects.paces[row])
}
