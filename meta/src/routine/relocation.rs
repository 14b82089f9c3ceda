//! An object is put somewhere else or given another profile, and then goes on with its routine.

use glam::Vec3;
use populace_core::{EventKind, Events};
use populace_nav::Router;

use crate::objects::family;
use crate::routine::ending;
use crate::travel::{self, trail};
use crate::{Objects, Places, Setting, density};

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
