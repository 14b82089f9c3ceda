//! An object is put somewhere else or given another profile, and then goes on with its routine.

use glam::Vec3;
use populace_core::{EventKind, Events};

use crate::objects::family;
use crate::routine::ending;
use crate::travel::{self, trail};
use crate::{ObjectTables, Setting, density};

/// Joins an object to the network again, after the host has put it somewhere else.
pub fn rejoin(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    if tables.objects.routine[row].is_settled() {
        ending::end_need(setting, tables, row, EventKind::NeedDropped, events);
    }
    travel::regain(setting, tables.objects, tables.router, row);
}

/// Puts an object of any presence that is its own mover somewhere else, with its family. It goes on from there with what it was doing.
pub fn teleport(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    position: Vec3,
    facing: Vec3,
    events: &mut Events,
) {
    if tables.objects.routine[row].is_still() {
        ending::end_need(setting, tables, row, EventKind::NeedDropped, events);
    }
    tables.objects.part().set_position(row, position);
    tables.objects.facing[row] = facing;
    tables.objects.moved_at[row] = setting.clocks.play;
    trail::drop_trail(tables.objects, row);
    rejoin(setting, tables, row, events);
    family::carry(setting, tables.objects, &mut tables.places.cells, row);
    density::enter_grid(setting.rules, tables.objects, &mut tables.places.cells, row);
}

/// Gives an object another profile, with which it goes on from where it is.
pub fn set_profile(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    profile: u8,
    events: &mut Events,
) {
    travel::catch_up(setting, tables.objects, row);
    tables.objects.journey[row].own_profile = profile;
    rejoin(setting, tables, row, events);
}
