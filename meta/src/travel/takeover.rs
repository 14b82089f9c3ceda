//! The host takes an object over, moves it or changes how it travels, and the object then rejoins the network.

use glam::Vec3;
use populace_core::{EventKind, Events};
use populace_nav::Router;

use crate::needs::ending;
use crate::objects::{family, mortality};
use crate::spawning::density;
use crate::travel::trail;
use crate::{Control, ObjectTables, Objects, Places, Setting, travel};

/// Joins an object to the network again, after the host has put it somewhere else.
pub fn rejoin(
    setting: &Setting<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    row: usize,
    events: &mut Events,
) {
    if objects.routine[row].is_settled() {
        ending::end_need(
            setting,
            objects,
            places,
            router,
            row,
            EventKind::NeedDropped,
            events,
        );
    }
    travel::regain(setting, objects, router, row);
}

/// Puts an object of any presence that is its own mover somewhere else, with its family. It goes on from there with what it was doing.
pub fn teleport(
    setting: &Setting<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    row: usize,
    position: Vec3,
    facing: Vec3,
    events: &mut Events,
) {
    if objects.routine[row].is_still() {
        ending::end_need(
            setting,
            objects,
            places,
            router,
            row,
            EventKind::NeedDropped,
            events,
        );
    }
    objects.part().set_position(row, position);
    objects.facing[row] = facing;
    objects.moved_at[row] = setting.clocks.play;
    trail::drop_trail(objects, row);
    rejoin(setting, objects, places, router, row, events);
    family::carry(setting, objects, &mut places.cells, row);
    density::enter_grid(setting.rules, objects, &mut places.cells, row);
}

/// Gives an object another profile, with which it goes on from where it is.
pub fn set_profile(
    setting: &Setting<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    row: usize,
    profile: u8,
    events: &mut Events,
) {
    travel::catch_up(setting, objects, row);
    objects.journey[row].own_profile = profile;
    rejoin(setting, objects, places, router, row, events);
}

/// Stops an object of any presence where it is by now, and sets its routine aside until [`resume`].
pub fn suspend(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    events: &mut Events,
) {
    mortality::rouse(setting, tables, row, events);
    travel::catch_up(setting, tables.objects, tables.objects.mover(row));
    family::carry(
        setting,
        tables.objects,
        &mut tables.places.cells,
        tables.objects.mover(row),
    );
    ending::set_suspended(
        setting,
        tables.objects,
        tables.places,
        tables.router,
        row,
        true,
        events,
    );
    travel::halt(tables.objects, tables.router, row);
    tables.objects.control[row].set(Control::SUSPENDED, true);
    family::find_mover(setting, tables, row, events);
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
    family::find_mover(setting, tables, row, events);
    ending::set_suspended(
        setting,
        tables.objects,
        tables.places,
        tables.router,
        row,
        false,
        events,
    );
    rejoin(
        setting,
        tables.objects,
        tables.places,
        tables.router,
        row,
        events,
    );
}
