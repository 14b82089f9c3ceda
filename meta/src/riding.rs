//! Getting on and off a parent, and whose journey then moves the family.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{EventKind, Events, ObjectId};

use crate::objects::{family, lifecycle, ring};
use crate::routine::{ending, relocation};
use crate::travel::{self, motion, trail};
use crate::{ObjectTables, Objects, Setting, density};

fn find_kin(
    objects: &Objects,
    row: usize,
    fits: impl Fn(&Objects, usize) -> bool,
) -> Option<usize> {
    family::kin(objects, row).find(|&other| fits(objects, other))
}

/// How many more riders the object in `row` could carry.
pub fn free_seats(setting: &Setting<'_>, objects: &Objects, row: usize) -> usize {
    let taken = family::kin(objects, row)
        .filter(|&other| objects.riding[other].parent == objects.id(row))
        .count();
    usize::from(objects.object_type(setting.rules, row).seats).saturating_sub(taken)
}

fn free_seat(setting: &Setting<'_>, objects: &Objects, parent: usize) -> Option<u8> {
    let is_taken = |seat| {
        family::kin(objects, parent).any(|row| {
            objects.riding[row].parent == objects.id(parent) && objects.parent_seat[row] == seat
        })
    };
    (0..objects.object_type(setting.rules, parent).seats).find(|&seat| !is_taken(seat))
}

/// Why the object in `row` cannot get on the one in `parent`, if it cannot.
pub fn why_not_mount(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    parent: usize,
    drives: bool,
) -> Option<&'static str> {
    let rider = objects.riding[parent].bond;
    Some(match () {
        () if !objects.riding[row].parent.is_null() => "it is on something already",
        () if objects.root(parent) == row => "it would carry itself",
        () if objects.health[row] == 0.0 || objects.health[parent] == 0.0 => "one of them is dead",
        () if objects.object_type(setting.rules, parent).seats == 0 => {
            "the parent's type has no `seats`"
        }
        () if free_seat(setting, objects, parent).is_none() => {
            "all of the parent's `seats` are taken"
        }
        () if drives
            && !rider.is_null()
            && objects.riding[rider.index()].parent == objects.id(parent) =>
        {
            "the parent has a driver"
        }
        () if drives && objects.drives(parent) => "the parent drives another",
        () if drives && objects.riding[row].has_kin() => "one that carries others cannot drive",
        () => return None,
    })
}

/// Puts an object on another at once. [`why_not_mount`] must have no objection.
pub fn mount(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    parent: usize,
    drives: bool,
    events: &mut Events,
) {
    let objects = &mut *tables.objects;
    let parent_mover = objects.mover(parent);
    let own_mover = objects.mover(row);
    travel::catch_up(setting, objects, parent_mover);
    travel::catch_up(setting, objects, own_mover);
    family::carry(setting, objects, &mut tables.places.cells, parent_mover);
    let place = motion::position_now(setting, objects, parent);
    let facing = objects.facing[parent];
    let seat = free_seat(setting, objects, parent).unwrap_or(0);
    let id = objects.id(parent);
    if drives {
        family::unbond(objects, row);
        family::unbond(objects, parent);
        objects.riding[parent].bond = objects.id(row);
        objects.riding[row].bond = id;
        objects.is_steed[parent] = 1;
    }
    objects.riding[row].parent = id;
    objects.parent_seat[row] = seat;
    ring::join(&mut objects.riding, |riding| &mut riding.kin, row, parent);
    if objects.routine[row].is_settled() {
        ending::end_need(setting, tables, row, EventKind::NeedDropped, events);
    }
    let objects = &mut *tables.objects;
    objects.part().set_position(row, place);
    objects.facing[row] = facing;
    objects.stray[row].crumbs = 0;
    if drives {
        objects.journey[row].own_profile = objects.journey[parent].own_profile;
        objects.paces[row] = objects.paces[parent];
        trail::copy_trail(objects, parent_mover, row);
        travel::regain(setting, objects, tables.router, row);
    }
    events.note_with(EventKind::Mounted, objects.id(row), id);
    find_mover(setting, tables, row, events);
}

/// Takes an object off its parent, if it is on one, with all that it carries. A driver keeps its bond.
pub fn dismount(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    let objects = &mut *tables.objects;
    let riding = objects.riding[row];
    let mover = objects.mover(row);
    if riding.parent.is_null() {
        return;
    }
    travel::catch_up(setting, objects, mover);
    family::carry(setting, objects, &mut tables.places.cells, mover);
    let was_driving = objects.drives(row);
    objects.riding[row].parent = ObjectId::NULL;
    ring::leave(&mut objects.riding, |riding| &mut riding.kin, row);
    while let Some(child) = find_kin(objects, riding.parent.index(), |objects, other| {
        objects.root(other) == row
    }) {
        ring::leave(&mut objects.riding, |riding| &mut riding.kin, child);
        ring::join(&mut objects.riding, |riding| &mut riding.kin, child, row);
    }
    if was_driving {
        objects.journey[row].own_profile = objects.object_type(setting.rules, row).profile;
        lifecycle::draw_paces(setting, objects, row);
        travel::regain(setting, objects, tables.router, row);
    }
    events.note_with(EventKind::Dismounted, objects.id(row), riding.parent);
    find_mover(setting, tables, row, events);
    find_mover(setting, tables, riding.parent.index(), events);
}

/// Takes an object off its parent, and all others off it. Those who could not go on from there are put ashore.
pub(crate) fn leave_family(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    dismount(setting, tables, row, events);
    while let Some(child) = find_kin(tables.objects, row, |objects, other| {
        objects.riding[other].parent.index() == row
    }) {
        let position = tables.objects.position(child);
        let afloat = tables.objects.journey[tables.objects.mover(row)].own_profile;
        dismount(setting, tables, child, events);
        let on_foot = tables.objects.journey[child].own_profile;
        if let Some(shore) = family::shore(setting, position, on_foot, afloat) {
            let mover = tables.objects.mover(child);
            let facing = tables.objects.facing[child];
            relocation::teleport(setting, tables, mover, shore, facing, events);
        }
    }
    family::unbond(tables.objects, row);
}

/// Works out whose journey moves the family of `row`, and sets the routines of the others aside. Nobody drives a root
/// that the host has taken charge of.
pub(crate) fn find_mover(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    let objects = &*tables.objects;
    let root = objects.root(row);
    let drives =
        |&other: &usize| objects.drives(other) && objects.riding[other].parent.index() == root;
    let mover = if objects.is_suspended(root) {
        root
    } else {
        family::kin(objects, root).find(drives).unwrap_or(root)
    };
    let mut next = Some(root);
    while let Some(member) = next {
        let was = std::mem::replace(
            &mut tables.objects.riding[member].mover,
            if member == mover { 0 } else { mover as u32 + 1 },
        );
        ending::rouse(setting, tables, member, events);
        if member != mover {
            ending::set_suspended(setting, tables, member, true, events);
            travel::halt(tables.objects, tables.router, member);
            tables.objects.dodge[member] = Zeroable::zeroed();
            tables.objects.stray[member].crumbs = 0;
        } else if was != 0 {
            tables.objects.moved_at[member] = setting.clocks.play;
            trail::copy_trail(tables.objects, was as usize - 1, member);
            ending::set_suspended(setting, tables, member, false, events);
            travel::regain(setting, tables.objects, tables.router, member);
        }
        next = ring::after(root, tables.objects.riding[member].kin);
    }
    family::carry(setting, tables.objects, &mut tables.places.cells, mover);
    density::enter_grid(
        setting.rules,
        tables.objects,
        &mut tables.places.cells,
        mover,
    );
    tables.objects.has_regrouped = 1;
}

/// The mount that waits for the object in `row`, and its position, if the object could get on
/// it.
pub(crate) fn waiting_mount(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
) -> Option<(usize, Vec3)> {
    let riding = &objects.riding[row];
    let mount =
        (!riding.bond.is_null() && objects.is_steed[row] == 0).then(|| riding.bond.index())?;
    let is_free = objects.decides(mount) && objects.riding[mount].parent.is_null();
    (is_free && why_not_mount(setting, objects, row, mount, true).is_none())
        .then(|| (mount, motion::position_now(setting, objects, mount)))
}
