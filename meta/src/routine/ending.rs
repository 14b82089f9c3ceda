//! Ending a need: because it is met, has fallen through or is outranked. Making an object choose again.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{EventKind, Events, Name, Reason};

use crate::routine::{self, Motive, errand, goal};
use crate::{ObjectTables, Objects, Phase, Places, Presence, Routine, Setting, density, travel};

/// Ends the current need, if there is one, and gives back its slot. `why` is `NeedMet` or
/// `NeedDropped`.
pub fn end_need(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    why: EventKind,
    events: &mut Events,
) {
    let routine = tables.objects.routine[row];
    if why != EventKind::NeedMet || routine.need == 0 {
        let reason = tables.objects.journey[row].reason();
        return drop_need(setting, tables, row, reason, events);
    }
    routine::tell(setting, tables.objects, row, why, Reason::None, events);
    put_behind(setting, tables.objects, row, Reason::None, events);
    put_down(setting, tables, row, true);
}

/// Drops the current need for `reason`. The need may be taken up again, and is less urgent by
/// the share of it that was met. Otherwise a need that is always interrupted would starve the
/// others.
pub fn drop_need(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    reason: Reason,
    events: &mut Events,
) {
    let objects = &mut *tables.objects;
    let routine = objects.routine[row];
    let clocks = setting.clocks;
    let Some(number) = routine.number() else {
        return;
    };
    let left = routine.left(clocks);
    if routine.motive == Motive::GOAL {
        goal::shorten_goal(objects, row, left);
    } else if left < 1.0
        && let Some(nth) = routine::schedule(setting.rules, objects, row).nth(number)
    {
        let now = setting.rules.needs[number].stamp(clocks);
        let met_at = &mut objects.met_at[row][nth];
        *met_at = now.wrapping_sub((now.wrapping_sub(*met_at) as f32 * left) as u32);
    }
    routine::tell(
        setting,
        objects,
        row,
        EventKind::NeedDropped,
        reason,
        events,
    );
    put_down(setting, tables, row, false);
}

/// Drops the current need for good.
pub fn give_up(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    reason: Reason,
    events: &mut Events,
) {
    let objects = &mut *tables.objects;
    routine::tell(
        setting,
        objects,
        row,
        EventKind::NeedDropped,
        reason,
        events,
    );
    put_behind(setting, objects, row, reason, events);
    put_down(setting, tables, row, false);
}

/// Ends whatever asks for the current need. Otherwise a need that has failed would stay the
/// most urgent, and starve the others.
fn put_behind(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    reason: Reason,
    events: &mut Events,
) {
    let routine = objects.routine[row];
    let rules = setting.rules;
    let Some(number) = routine.number() else {
        return;
    };
    if let Some(nth) = routine::schedule(rules, objects, row).nth(number) {
        objects.met_at[row][nth] = rules.needs[number].stamp(setting.clocks);
    }
    match routine.motive {
        Motive::GOAL => goal::end_goal(setting, objects, row, reason, events),
        Motive::FRIGHT => objects.fright[row] = Zeroable::zeroed(),
        Motive::OWN => objects.membership[row].need = 0,
        _ => {}
    }
}

fn put_down(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    chooses_at_once: bool,
) {
    leave_slot(tables.objects, tables.places, row);
    tables.objects.routine[row] = tables.objects.routine[row].over(setting.clocks, chooses_at_once);
    travel::halt(tables.objects, tables.router, row);
}

/// Gives back the slot and the room that an object holds.
pub(crate) fn leave_slot(objects: &mut Objects, places: &mut Places, row: usize) {
    if objects.routine[row].is_settled() && objects.presence[row] != Presence::REAL {
        // The object leaves by the entry point through which it came.
        let entry: Vec3 = objects.journey[row].goal;
        objects.part().set_position(row, entry);
    }
    places.slots.release(&mut objects.routine[row].claim);
    density::claim_room(objects, &mut places.cells, row, None);
}

/// Makes an object of any presence drop its need and choose again in this frame, unless its
/// routine is set aside.
pub(crate) fn rethink(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    if tables.objects.routine[row].phase < Phase::SUSPENDED {
        travel::catch_up(setting, tables.objects, row);
        drop_need(setting, tables, row, Reason::Outranked, events);
        tables.objects.routine[row].until = 0;
        tables.turns.wake(row, setting.clocks.play);
    }
}

/// Sets the object's routine aside, or takes it up again. Repeating either call does nothing.
#[inline]
pub fn set_suspended(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    suspended: bool,
    events: &mut Events,
) {
    if suspended == (tables.objects.routine[row].phase == Phase::SUSPENDED) {
    } else if suspended {
        errand::drop_errand(setting, tables, row, events);
        end_need(setting, tables, row, EventKind::NeedDropped, events);
        tables.objects.routine[row].phase = Phase::SUSPENDED;
        tables.objects.routine[row].hurries = 1;
    } else if tables.objects.decides(row) && tables.objects.mover(row) == row {
        tables.objects.routine[row] = Routine::zeroed();
        travel::halt(tables.objects, tables.router, row);
    }
}

/// Lets the slots of a static object be claimed, or not. Disabling it drops the need of each
/// object that holds one of its slots.
pub fn enable_static(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    object: usize,
    enabled: bool,
    events: &mut Events,
) {
    setting
        .statics
        .slots_of(object)
        .for_each(|slot| tables.places.slots.set_closed(slot, !enabled));
    if enabled {
        return;
    }
    for row in 0..tables.objects.ids.rows() {
        if routine::place(setting, tables.objects, row) as usize == object {
            travel::catch_up(setting, tables.objects, row);
            drop_need(setting, tables, row, Reason::Unavailable, events);
            rethink(setting, tables, row, events);
        }
    }
}

/// Wakes an object, if it hibernates.
#[inline]
pub(crate) fn rouse(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    if std::mem::take(&mut tables.objects.hibernates[row]) == 1 {
        events.note(EventKind::Woke, tables.objects.id(row), Name::default());
        rethink(setting, tables, row, events);
    }
}
