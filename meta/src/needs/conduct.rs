//! Starting a need and advancing it. All of this writes, so it runs on one thread.

use bytemuck::Zeroable;
use populace_core::{
    Cause, ClockKind, Event, EventKind, Events, NONE, Reason, SECOND, Time, nanoseconds, seconds,
};
use populace_nav::{Router, Stage};

use crate::needs::choice::Choice;
use crate::needs::routine::Motive;
use crate::needs::{choice, ending, flee, following, mood, pursuit, schedule};
use crate::objects::{family, label};
use crate::spawning::density;
use crate::travel::{errand, motion};
use crate::{
    Ambience, Behaviour, Cohesion, Need, ObjectTables, Objects, Phase, Presence, Routine, Setting,
    group, quest, travel,
};

/// Seconds for which a wanderer stays at each spot, at the least and at the most.
const LINGERS: [f32; 2] = [2.0, 8.0];
/// An errand arrives only if the floor comes within this many metres of its goal.
pub(crate) const AT_GOAL: f32 = 0.85;
/// How long an object that is cut off from the rest of its circuit stands, before it tries again.
const CUT_OFF_PAUSE: Time = 5 * SECOND;
/// A mount whose rider is this many metres away waits no longer.
const FORSAKEN: f32 = 500.0;

/// The static object whose slot the object in `row` holds, or `NONE`.
#[inline]
pub fn place(setting: &Setting<'_>, objects: &Objects, row: usize) -> u32 {
    objects.routine[row]
        .claim
        .thing()
        .map_or(NONE, |slot| setting.statics.slots()[slot].owner)
}

/// Sends the host an event about the current need. In a skip, only objects that a quest holds
/// send these.
pub(crate) fn tell(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    kind: EventKind,
    reason: Reason,
    events: &mut Events,
) {
    let routine = &objects.routine[row];
    let is_reported = !setting.is_skipping() || objects.quest[row] != 0;
    if is_reported && let Some(need) = routine.need(setting.rules) {
        events.push(
            Event::new(kind, objects.id(row), need.name, Cause::from(reason)).with(
                routine.target,
                place(setting, objects, row),
                0.0,
            ),
        );
    }
}

/// Starts an idle object on its `choice`, unless another object has just got there first.
pub fn begin(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    choice: Option<&Choice>,
    events: &mut Events,
) {
    let rules = setting.rules;
    let slots = setting.statics.slots();
    let before = tables.objects.routine[row];
    if choice.is_none_or(|choice| choice.motive <= Motive::MOOD) {
        tables.objects.attended[row] =
            mood::mood_to_join(rules, tables.objects, &tables.places.ambiences, row)
                .map_or(tables.objects.attended[row], |(ambience, _)| {
                    ambience.id as u16
                });
    }
    let Some(&Choice {
        need: number,
        motive,
        slots: wanted,
        goal,
        target,
    }) = choice
    else {
        tables.objects.routine[row] = before.over(setting.clocks, false);
        return if quest::goals(tables.objects, row).is_empty() {
        } else {
            quest::goal_finds_nothing(setting, tables, row, events)
        };
    };
    let need = &rules.needs[number];
    let is_refusable = motive < Motive::GOAL && target.is_null();
    let is_open = |&&slot: &&u32| {
        tables.places.slots.has_room(slot as usize)
            && (!is_refusable
                || density::has_room(
                    tables.objects,
                    &tables.places.cells,
                    row,
                    slots[slot as usize].position,
                ))
    };
    let slot = wanted
        .choices()
        .iter()
        .find(is_open)
        .map(|&slot| slot as usize);
    if slot.is_none()
        && (!wanted.choices().is_empty()
            || (is_refusable
                && motive != Motive::MOOD
                && !density::has_room(tables.objects, &tables.places.cells, row, goal)))
    {
        return;
    }
    if motive == Motive::OWN
        && group::followed(tables.objects, row).is_some()
        && tables.objects.membership[row].cohesion == Cohesion::SOFT
    {
        group::leave_group(setting, tables, row, events);
    }
    let is_circuit = slot.is_some_and(|slot| setting.statics.next_in_circuit(slot).is_some());
    let routine = &mut tables.objects.routine[row];
    *routine = Routine::zeroed();
    routine.phase = Phase::GOING;
    routine.motive = motive;
    routine.need = number as u16 + 1;
    routine.previous = before.previous;
    routine.claim = slot
        .and_then(|slot| tables.places.slots.take(slot))
        .unwrap_or_default();
    routine.target = target;
    routine.roams =
        (is_circuit || matches!(need.behaviour, Behaviour::Wander | Behaviour::Follow)).into();
    routine.hurries = need.runs.into();
    label::note_labels(rules, tables.objects, row, &need.labels);
    tell(
        setting,
        tables.objects,
        row,
        EventKind::NeedChosen,
        Reason::None,
        events,
    );
    if motive == Motive::GOAL {
        quest::goal_finds_something(tables.objects, row);
    } else if motive == Motive::OWN && tables.objects.membership[row].cohesion == Cohesion::SOFT {
        tables.objects.membership[row].place = place(setting, tables.objects, row);
        tables.objects.membership[row].need = number as u16 + 1;
    }
    if target.is_null() {
        density::claim_room(
            tables.objects,
            &mut tables.places.cells,
            row,
            Some(slot.map_or(goal, |slot| slots[slot].position)),
        );
        match slot {
            Some(slot) => pursuit::head_for(setting, tables, row, slot as u32, events),
            None => pursuit::set_off(setting, tables, row, goal, events),
        }
    }
    group::rally(setting, tables, row, events);
    if !target.is_null()
        || motive != Motive::OWN
        || need.together > 0.0
        || tables.objects.journey[row].stage == Stage::ARRIVED
    {
        advance(setting, tables, row, 0, events);
    }
}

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
    let routine = tables.objects.routine[row];
    let Some(need) = routine.need(rules) else {
        pass_time(
            setting,
            tables.objects,
            &tables.places.ambiences,
            tables.router,
            row,
            events,
        );
        return 0;
    };
    tables.objects.routine[row].look_at = 0;
    let now = clocks.now(routine.clock());
    let mut over = (routine.phase == Phase::USING)
        .then(|| now.checked_sub(routine.until))
        .flatten();
    if over.is_some() && density::is_passing_through(tables.objects, &tables.places.cells, row) {
        // If the object stopped here, it might find no room to leave for.
        over = None;
        tables.objects.routine[row].until = now + SECOND;
    }
    if over.is_some()
        || (routine.motive == Motive::FRIGHT && tables.objects.fright[row].until() <= clocks.play)
    {
        ending::end_need(
            setting,
            tables.objects,
            tables.places,
            tables.router,
            row,
            EventKind::NeedMet,
            events,
        );
        return clocks.in_play(routine.clock(), over.unwrap_or(0));
    } else if mood::mood_overrules(rules, tables.objects, &tables.places.ambiences, row) {
        ending::drop_need(
            setting,
            tables.objects,
            tables.places,
            tables.router,
            row,
            Reason::Outranked,
            events,
        );
        tables.objects.routine[row].until = 0;
        return 0;
    } else if tables.objects.journey[row].stage == Stage::NO_ROUTE
        && need.behaviour != Behaviour::Follow
    {
        ending::give_up(
            setting,
            tables.objects,
            tables.places,
            tables.router,
            row,
            tables.objects.journey[row].reason(),
            events,
        );
        return 0;
    }
    if routine.motive == Motive::FRIGHT {
        look_in(tables.objects, row, tables.objects.fright[row].until());
        flee::flee_farther(setting, tables, row, need, events);
    }
    if pursuit::review_stretch(setting, tables, row, events) {
    } else if !routine.target.is_null() {
        following::pursue(setting, tables, row, need, events);
    } else if tables.objects.journey[row].stage == Stage::ARRIVED {
        tables.objects.journey[row].stage = Stage::STILL;
        arrive(setting, tables, row, need, late, events);
        go_on(setting, tables, row, need, Some(late), events);
    } else if routine.phase == Phase::USING && !tables.objects.journey[row].is_under_way() {
        match routine.look_at {
            at if at > clocks.play => look_in(tables.objects, row, at),
            _ => go_on(setting, tables, row, need, None, events),
        }
    } else if need.together > 0.0 && routine.phase == Phase::GOING {
        look_soon(setting, tables.objects, row, 2.0, f32::INFINITY);
        group::fall_in(setting, tables, row, need.together, events);
    }
    late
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
        (Phase::IDLE, _) if mood::mood_overrules(setting.rules, objects, ambiences, row) => {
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

/// Schedules the object's next look round for no later than `at`.
pub(crate) fn look_in(objects: &mut Objects, row: usize, at: Time) {
    let look_at = &mut objects.routine[row].look_at;
    *look_at = at.max(1).min(look_at.wrapping_sub(1).saturating_add(1));
}

/// Schedules the object's next look round within `unseen` seconds if it is virtual, or else
/// within `seen` seconds.
pub(crate) fn look_soon(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    seen: f32,
    unseen: f32,
) {
    let wait = if objects.presence[row] == Presence::VIRTUAL {
        unseen
    } else {
        seen
    };
    look_in(
        objects,
        row,
        setting.clocks.play + nanoseconds(wait.min(3600.0)).max(SECOND / 8),
    );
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
    let before = tables.objects.routine[row];
    if before.phase != Phase::GOING {
        return;
    }
    let left = match quest::goals(tables.objects, row).first() {
        Some(goal) if before.motive == Motive::GOAL => goal.left,
        _ => 1.0,
    };
    let is_strike = need.behaviour == Behaviour::Ambush && !before.target.is_null();
    let change = || {
        if before.motive != Motive::OWN {
            return None;
        }
        schedule::schedule(setting.rules, tables.objects, row).next_change(clocks)
    };
    let (clock, length) = match need.lasts {
        // The need lasts a little longer or shorter each time, so that neighbours drift out of
        // step.
        Some(lasts) if before.motive != Motive::FRIGHT && !is_strike => (
            lasts.clock,
            Some(
                (lasts.length as f32 * left * tables.objects.random[row].between(0.85, 1.15))
                    as Time,
            ),
        ),
        _ if is_strike || matches!(need.behaviour, Behaviour::Hunt | Behaviour::GoTo) => {
            (ClockKind::Play, Some(0))
        }
        _ => (
            ClockKind::Game,
            change().map(|end| end - clocks.ago(ClockKind::Game, late)),
        ),
    };
    let routine = &mut tables.objects.routine[row];
    routine.until = length.map_or(Time::MAX, |length| clocks.ago(clock, late) + length);
    routine.phase = Phase::USING;
    routine.length = length.map_or(0.0, seconds);
    routine.on_game_clock = (clock == ClockKind::Game).into();
    if let Some(slot) = routine.station()
        && tables.objects.presence[row] != Presence::REAL
        && !tables.objects.riding[row].has_kin()
    {
        // A body gets from the entry point to the slot by its action. Any other object is put there.
        tables
            .objects
            .part()
            .set_position(row, setting.statics.slots()[slot].position);
    }
    if tables.objects.routine[row].is_at_post(setting.rules)
        && tables.objects.presence[row] != Presence::REAL
    {
        // A body turns by its intent.
        tables.objects.facing[row] = tables.objects.home_facing[row].into();
    }
    if before.motive == Motive::GOAL && left == 1.0 {
        tell(
            setting,
            tables.objects,
            row,
            EventKind::Arrived,
            Reason::None,
            events,
        );
    }
    tell(
        setting,
        tables.objects,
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
fn next_stop(setting: &Setting<'_>, objects: &Objects, row: usize) -> Option<u32> {
    let statics = setting.statics;
    let present = objects.routine[row].slot as usize;
    let reach = travel::reach(setting, objects, row);
    std::iter::successors(statics.next_in_circuit(present), |&slot| {
        statics.next_in_circuit(slot)
    })
    .take_while(|&slot| slot != present)
    .map(|slot| slot as u32)
    .find(|&slot| reach(&|profile| statics.node_for(setting.routing, profile, slot)))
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
    let here = tables.objects.position(row);
    if routine.claim.thing().is_some() && routine.roams == 1 {
        match next_stop(setting, tables.objects, row) {
            Some(slot) => {
                density::claim_room(tables.objects, &mut tables.places.cells, row, None);
                pursuit::head_for(setting, tables, row, slot, events);
            }
            None => look_in(tables.objects, row, setting.clocks.play + CUT_OFF_PAUSE),
        }
    } else if need.behaviour == Behaviour::Wander {
        let stay = nanoseconds(tables.objects.random[row].between(LINGERS[0], LINGERS[1]));
        let mood = tables.places.ambiences.iter().find(|ambience| {
            routine.motive == Motive::MOOD && ambience.id as u16 == tables.objects.attended[row]
        });
        let given = quest::goals(tables.objects, row)
            .first()
            .filter(|goal| routine.motive == Motive::GOAL && goal.has_position == 1);
        let centre = given.map_or(
            if need.is_around_home {
                tables.objects.home[row]
            } else {
                here
            },
            |goal| goal.position,
        );
        let centre = mood.map_or(centre, |mood| mood.cuboid.base);
        let range = mood.map_or(need.range, |mood| [0.0, mood.cuboid.radius()]);
        let is_welcome = |spot| {
            density::has_room(tables.objects, &tables.places.cells, row, spot)
                && (routine.motive >= Motive::MOOD
                    || routine.number().is_some_and(|need| {
                        mood::mood_allows(
                            setting.rules,
                            tables.objects,
                            &tables.places.ambiences,
                            row,
                            need,
                            spot,
                        )
                    }))
        };
        let is_time = late.is_none_or(|late| late >= stay);
        let spot = || {
            let random = &mut choice::lots(setting, tables.objects, row);
            let spot = choice::stroll(
                setting,
                tables.objects,
                &tables.places.cells,
                row,
                centre,
                range,
                random,
                is_welcome,
            );
            if spot.is_some() || mood.is_some() {
                return spot;
            }
            choice::stroll_near_by(
                setting,
                tables.objects,
                &tables.places.cells,
                row,
                centre,
                range,
                random,
                is_welcome,
            )
        };
        match is_time.then(spot).flatten() {
            Some(spot) => {
                density::claim_room(tables.objects, &mut tables.places.cells, row, Some(spot));
                pursuit::set_off(setting, tables, row, spot, events);
            }
            None => look_in(tables.objects, row, setting.clocks.play + stay),
        }
    } else if need.behaviour == Behaviour::Ambush {
        following::lie_in_wait(setting, tables, row, need, events);
    }
}
