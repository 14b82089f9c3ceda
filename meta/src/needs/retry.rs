//! Trying another place for a need, when a prop or a hazard bars the way to the nearest.
//!
//! The network knows nothing of those, so only a route that fails shows it. Until the object has chosen again, its idle routine
//! holds in `length` how far off the barred place was, and in `has_retried` how many have been barred.

use glam::Vec3;
use populace_core::{Events, Reason, flat};

use crate::needs::choice;
use crate::routine::{self, Motive, ending};
use crate::{Need, ObjectTables, Objects, Phase, Routine, Setting};

/// The most other places that are tried in a row.
const RETRIES: u8 = 4;
/// The last of those lies up to this many metres farther off, by chance. So no number of barred places hides the rest for ever.
const LAST_LEAP: f32 = 50.0;

/// From where the object in `row` counts the distance to a place for `need`.
pub(crate) fn centre(objects: &Objects, row: usize, need: &Need) -> Vec3 {
    if need.is_around_home {
        objects.home[row]
    } else {
        objects.position(row)
    }
}

/// Has the object in `row`, whose way has failed for `reason`, choose a place that is farther off. Returns whether it does.
pub(crate) fn try_farther(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    reason: Reason,
    events: &mut Events,
) -> bool {
    let before = tables.objects.routine[row];
    let may_retry = matches!(reason, Reason::Blocked | Reason::Hazard)
        && before.phase == Phase::GOING
        && before.motive == Motive::OWN
        && before.claim.thing().is_some()
        && before.has_retried < RETRIES;
    if !may_retry {
        return false;
    }
    let centre = centre(tables.objects, row, need);
    let place = routine::place(setting, tables.objects, row);
    let distance = |slot: usize| flat(setting.statics.slots()[slot].position - centre).length();
    let slots = setting.statics.slots_of(place as usize);
    let mut beyond = slots.map(distance).fold(0.0, f32::max) + 0.01;
    if before.has_retried + 1 == RETRIES {
        beyond += choice::lots(setting, tables.objects, row).between(0.0, LAST_LEAP);
    }
    ending::give_up(setting, tables, row, reason, events);
    let routine = &mut tables.objects.routine[row];
    routine.until = 0;
    routine.length = beyond;
    routine.has_retried = before.has_retried + 1;
    true
}

/// The need for which an idle `routine` looks for another place, and the metres beyond which that must lie.
pub(crate) fn pending(routine: &Routine) -> Option<(usize, f32)> {
    let need = usize::from(routine.previous).checked_sub(1)?;
    (routine.phase == Phase::IDLE && routine.length > 0.0).then_some((need, routine.length))
}
