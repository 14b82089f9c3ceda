//! Advancing the current need. All of this writes, so it runs on one thread.

use populace_core::{ClockKind, EventKind, Events, Reason, SECOND, Time, nanoseconds, seconds};
use populace_nav::{Router, Stage};

use crate::needs::bounds::Bounds;
use crate::needs::{choice, flee, following, mood, pause, pursuit, retry, stroll};
use crate::objects::family;
use crate::routine::{self, Motive, ending, errand, goal, obstruction};
use crate::travel::{self, motion, spacing};
use crate::{
    Ambience, Behaviour, Need, ObjectTables, Objects, Phase, Presence, Setting, density, group,
};

/// Seconds for which a wanderer stays at each spot, at the least and at the most.
const LINGERS: [f32; 2] = [2.0, 8.0];
/// How long an object that is cut off from the rest of its circuit stands, before it tries again.
const CUT_OFF_PAUSE: Time = 5 * SECOND;
/// A mount whose rider is this many metres away waits no longer.
const FORSAKEN: f32 = 500.0;

/// Advances the routine in `row` as far as it can go by now. If the object has arrived, that
/// was `late` ago. Returns how long ago it became free to do what it does next.
pub fn advance(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    late: Time,
    events: &mut Events,
) -> Time {
    let rules = setting.rules;
    let clocks = setting.clocks;
    let objects = &mut *tables.objects;
    let routine = objects.routine[row];
    let Some(need) = routine.need(rules) else {
        pass_time(
            setting,
            objects,
            &tables.places.ambiences,
            tables.router,
            row,
            events,
        );
        if routine.phase == Phase::SENT {
            obstruction::escape(setting, tables, row);
        }
        if routine.phase == Phase::SENT || routine.is_escaping() {
            make_room(setting, tables, row);
        }
        return 0;
    };
    objects.routine[row].look_at = 0;
    let now = clocks.now(routine.clock());
    let mut over = (routine.phase == Phase::USING)
        .then(|| now.checked_sub(routine.until))
        .flatten();
    if over.is_some() && density::is_passing_through(objects, &tables.places.cells, row) {
        // If the object stopped here, it might find no room to leave for.
        over = None;
        objects.routine[row].until = now + SECOND;
    }
    if over.is_some()
        || (routine.motive == Motive::FRIGHT && objects.fright[row].until() <= clocks.play)
    {
        ending::end_need(setting, tables, row, EventKind::NeedMet, events);
        return clocks.in_play(routine.clock(), over.unwrap_or(0));
    } else if mood::mood_overrules(rules, objects, &tables.places.ambiences, row) {
        ending::drop_need(setting, tables, row, Reason::Outranked, events);
        tables.objects.routine[row].until = 0;
        return 0;
    } else if objects.journey[row].stage == Stage::NO_ROUTE && need.behaviour != Behaviour::Follow {
        let reason = objects.journey[row].reason();
        if routine.motive == Motive::FRIGHT && flee::cower(setting, tables, row, need, events) {
            return 0;
        } else if !retry::try_farther(setting, tables, row, need, reason, events) {
            ending::give_up(setting, tables, row, reason, events);
            obstruction::escape(setting, tables, row);
        }
        return 0;
    }
    if routine.motive == Motive::FRIGHT {
        routine::look_in(tables.objects, row, tables.objects.fright[row].until());
        flee::flee_farther(setting, tables, row, need, events);
    }
    if pursuit::review_stretch(setting, tables, row, events) {
    } else if !routine.target.is_null() {
        following::pursue(setting, tables, row, need, events);
    } else if tables.objects.journey[row].stage == Stage::ARRIVED {
        tables.objects.journey[row].stage = Stage::STILL;
        arrive(setting, tables, row, need, late, events);
        if tables.objects.routine[row].is_on_circuit() {
            let Some(late) = pause::make_pause(setting, tables.objects, row, need, late) else {
                return 0;
            };
            go_on(setting, tables, row, need, Some(late), events);
            return late;
        }
        go_on(setting, tables, row, need, Some(late), events);
        if tables.objects.routine[row].is_still() && tables.objects.routine[row].station().is_none()
        {
            make_room(setting, tables, row);
        }
    } else if routine.phase == Phase::USING && !tables.objects.journey[row].is_under_way() {
        match routine.look_at {
            at if at > clocks.play => routine::look_in(tables.objects, row, at),

            _ => go_on(setting, tables, row, need, None, events),
        }
    } else if need.together > 0.0 && routine.phase == Phase::GOING {
        routine::look_soon(setting, tables.objects, row, 2.0, f32::INFINITY);
        group::fall_in(setting, tables, row, need.together, events);
    }
    late
}

/// Has an object that nobody sees, and that has just stopped, stand beside any others who are there.
fn make_room(setting: &Setting<'_>, tables: &mut ObjectTables<'_>, row: usize) {
    if tables.objects.presence[row] != Presence::REAL && tables.objects.visible[row] == 0 {
        density::enter_grid(setting.rules, tables.objects, &mut tables.places.cells, row);
        spacing::stand_clear(setting, tables.objects, &tables.places.cells, row);
    }
}

/// Advances the routine of an object that has no current need.
fn pass_time(
    setting: &Setting<'_>,
    objects: &mut Objects,
    ambiences: &[Ambience],
    router: &mut Router,
    row: usize,
    events: &mut Events,
) {
    let journey = &objects.journey[row];
    let riding = objects.riding[row];
    match (objects.routine[row].phase, journey.stage) {
        (Phase::SENT, _) => errand::advance_errand(setting, objects, router, row, events),
        (Phase::IDLE, _)
            if objects.routine[row].has_escaped(journey)
                || mood::mood_overrules(setting.rules, objects, ambiences, row) =>
        {
            objects.routine[row].until = 0
        }
        (Phase::IDLE, _)
            if objects.is_steed[row] == 1
                && motion::position_now(setting, objects, riding.bond.index())
                    .distance(objects.position(row))
                    > FORSAKEN =>
        {
            family::unbond(objects, row);
        }
        _ => {}
    }
}

/// Starts the need's timer for an object that got to its target `late` ago, unless the timer
/// runs already.
pub(crate) fn arrive(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    late: Time,
    events: &mut Events,
) {
    let clocks = setting.clocks;
    let objects = &mut *tables.objects;
    let before = objects.routine[row];
    if before.phase != Phase::GOING {
        return;
    }
    let left = match goal::goals(objects, row).first() {
        Some(goal) if before.motive == Motive::GOAL => goal.left,
        _ => 1.0,
    };
    let is_strike = need.behaviour == Behaviour::Ambush && !before.target.is_null();
    let change = || {
        if before.motive != Motive::OWN {
            return None;
        }
        routine::schedule(setting.rules, objects, row).next_change(clocks)
    };
    let (clock, length) = match need.lasts {
        // The need lasts a little longer or shorter each time, so that neighbours drift out of
        // step.
        Some(lasts) if before.motive != Motive::FRIGHT && !is_strike => (
            lasts.clock,
            Some((lasts.length as f32 * left * objects.random[row].between(0.85, 1.15)) as Time),
        ),
        _ if is_strike || matches!(need.behaviour, Behaviour::Hunt | Behaviour::GoTo) => {
            (ClockKind::Play, Some(0))
        }
        _ => (
            ClockKind::Game,
            change().map(|end| end - clocks.ago(ClockKind::Game, late)),
        ),
    };
    let routine = &mut objects.routine[row];
    routine.until = length.map_or(Time::MAX, |length| clocks.ago(clock, late) + length);
    routine.phase = Phase::USING;
    routine.length = length.map_or(0.0, seconds);
    routine.on_game_clock = (clock == ClockKind::Game).into();
    if let Some(slot) = routine.station()
        && objects.presence[row] != Presence::REAL
        && !objects.riding[row].has_kin()
    {
        // A body gets from the entry point to the slot by its action. Any other object is put there.
        objects
            .part()
            .set_position(row, setting.statics.slots()[slot].position);
    }
    if objects.routine[row].is_at_post(setting.rules) && objects.presence[row] != Presence::REAL {
        // A body turns by its intent.
        objects.facing[row] = objects.home_facing[row].into();
    }
    if before.motive == Motive::GOAL && left == 1.0 {
        routine::tell(
            setting,
            objects,
            row,
            EventKind::Arrived,
            Reason::None,
            events,
        );
    }
    routine::tell(
        setting,
        objects,
        row,
        EventKind::NeedStarted,
        Reason::None,
        events,
    );
    if before.station().is_some() {
        group::rally(setting, tables, row, events);
    }
}

/// The next slot of its circuit that the object in `row` can get to. A locked door may cut it
/// off from some slots, or from all.
fn next_stop(setting: &Setting<'_>, objects: &Objects, bounds: &Bounds, row: usize) -> Option<u32> {
    let statics = setting.statics;
    let present = objects.routine[row].slot as usize;
    let reach = travel::slot_reach(setting, objects, row);
    let zone = bounds
        .zone(setting.rules, objects, row)
        .filter(|_| objects.routine[row].motive != Motive::GOAL);
    std::iter::successors(statics.next_in_circuit(present), |&slot| {
        statics.next_in_circuit(slot)
    })
    .take_while(|&slot| slot != present)
    .map(|slot| slot as u32)
    .find(|&slot| {
        let place = statics.slots()[slot as usize].position;
        reach(slot)
            && zone.is_none_or(|zone| zone.allows(objects.position(row), place))
            && !travel::obstacles::is_barred(setting, objects, row, place)
    })
}

/// Takes the next step for an object that stands still while it meets its need. It may have got
/// there `late` ago.
fn go_on(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    late: Option<Time>,
    events: &mut Events,
) {
    let routine = tables.objects.routine[row];
    if routine.is_on_circuit() {
        tables.objects.routine[row].pause = 0;
        match next_stop(setting, tables.objects, &tables.places.bounds, row) {
            Some(slot) => {
                density::claim_room(tables.objects, &mut tables.places.cells, row, None);
                pursuit::head_for(setting, tables, row, slot, events);
            }
            None => routine::look_in(tables.objects, row, setting.clocks.play + CUT_OFF_PAUSE),
        }
    } else if need.behaviour == Behaviour::Wander {
        wander_on(setting, tables, row, need, late, events);
    } else if need.behaviour == Behaviour::Ambush {
        following::lie_in_wait(setting, tables, row, need, events);
    }
}

/// Sends a wanderer on to another spot, once it has stayed at this one for long enough. It may have got here `late` ago.
fn wander_on(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    late: Option<Time>,
    events: &mut Events,
) {
    let routine = tables.objects.routine[row];
    let stay = nanoseconds(tables.objects.random[row].between(LINGERS[0], LINGERS[1]));
    let objects = &*tables.objects;
    let cells = &tables.places.cells;
    let ambiences = &tables.places.ambiences;
    let mood = ambiences.iter().find(|ambience| {
        routine.motive == Motive::MOOD && ambience.id as u16 == objects.attended[row]
    });
    let given = goal::goals(objects, row)
        .first()
        .filter(|goal| routine.motive == Motive::GOAL && goal.has_position == 1);
    let own_centre = retry::centre(objects, row, need);
    let centre = given.map_or(own_centre, |goal| goal.position);
    let centre = mood.map_or(centre, |mood| mood.cuboid.base);
    let range = mood.map_or(need.range, |mood| [0.0, mood.cuboid.radius()]);
    let zone = tables
        .places
        .bounds
        .zone(setting.rules, objects, row)
        .filter(|_| routine.motive != Motive::GOAL);
    let (centre, range) = zone.map_or((centre, range), |zone| zone.fit(centre, range));
    let is_welcome = |spot| {
        zone.is_none_or(|zone| zone.holds(spot))
            && density::has_room(objects, cells, row, spot)
            && (routine.motive >= Motive::MOOD
                || routine.number().is_some_and(|need| {
                    mood::mood_allows(setting.rules, objects, ambiences, row, need, spot)
                }))
    };
    let is_time = late.is_none_or(|late| late >= stay);
    let spot = || {
        let random = &mut choice::lots(setting, objects, row);
        let spot = stroll::stroll(
            setting, objects, cells, row, centre, range, random, is_welcome,
        );
        if spot.is_some() || mood.is_some() {
            return spot;
        }
        stroll::stroll_near_by(
            setting, objects, cells, row, centre, range, random, is_welcome,
        )
    };
    match is_time.then(spot).flatten() {
        Some(spot) => {
            density::claim_room(tables.objects, &mut tables.places.cells, row, Some(spot));
            pursuit::set_off(setting, tables, row, spot, events);
        }
        None => routine::look_in(tables.objects, row, setting.clocks.play + stay),
    }
}
