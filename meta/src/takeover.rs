//! The host takes an object over, and later gives it back to its routine.

use populace_core::Events;

use crate::objects::family;
use crate::routine::{ending, relocation};
use crate::{Control, ObjectTables, Setting, density, riding, travel};

/// Stops an object of any presence where it is by now, and sets its routine aside until [`resume`].
pub fn suspend(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    ending::rouse(setting, tables, row, events);
    let mover = tables.objects.mover(row);
    travel::catch_up(setting, tables.objects, mover);
    family::carry(setting, tables.objects, &mut tables.places.cells, mover);
    ending::set_suspended(setting, tables, row, true, events);
    travel::halt(tables.objects, tables.router, row);
    tables.objects.control[row].set(Control::SUSPENDED, true);
    riding::find_mover(setting, tables, row, events);
    density::enter_grid(setting.rules, tables.objects, &mut tables.places.cells, row);
}

/// Lets a suspended object go on with its routine, from wherever the host has left it.
pub fn resume(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    tables.objects.control[row].set(Control::SUSPENDED, false);
    riding::find_mover(setting, tables, row, events);
    ending::set_suspended(setting, tables, row, false, events);
    relocation::rejoin(setting, tables, row, events);
}
