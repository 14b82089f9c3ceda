//! Parents: a rider on a horse, or passengers on a boat.
//!
//! A family has one journey. It is that of whoever drives the root, in the root's profile and at its pace, or else the
//! root's own. So all that sends an object somewhere works on a rider as it is, and the others are only carried along.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::Validity;
use populace_core::{EventKind, Events, ObjectId, ensure};

use crate::needs::ending;
use crate::objects::{lifecycle, mortality, ring};
use crate::spawning::density;
use crate::travel::{motion, takeover, trail};
use crate::{Cells, ObjectTables, Objects, Presence, Setting, travel};

/// A rider gets off by itself only where its own network is at most this many metres farther off
/// than its mount's.
const SHORE: f32 = 5.0;

/// Whom one object rides, or carries.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Riding {
    /// The object that this one rides on, or null.
    pub parent: ObjectId,
    /// For a rider, the mount that it drives or comes back to. For that mount, its rider.
    pub(crate) bond: ObjectId,
    /// One more than the row of the object whose journey moves this one, unless it moves by its own
    /// journey.
    pub(crate) mover: u32,
    /// The link to the next member in the family's circle.
    pub(crate) kin: u32,
}

impl Riding {
    /// Whether the object rides or carries anyone.
    #[inline]
    pub fn has_kin(&self) -> bool {
        self.kin != 0
    }
}

impl crate::Objects {
    /// Whether the goals of the object in `row` move its parent.
    #[inline]
    pub fn drives(&self, row: usize) -> bool {
        let Riding { parent, bond, .. } = self.riding[row];
        !parent.is_null() && parent == bond && self.is_steed[row] == 0
    }
}

/// The other rows of the family of the object in `row`.
pub fn kin(objects: &Objects, row: usize) -> impl Iterator<Item = usize> + '_ {
    ring::others(row, |row| objects.riding[row].kin)
}

pub(crate) fn validate_families(objects: &Objects) -> Validity {
    let links = Vec::from_iter(objects.riding.iter().map(|it| it.kin));
    let rows = || (0..objects.ids.rows()).filter(|&row| objects.ids.id(row).is_some());
    let root = |mut row: usize| {
        for _ in 0..links.len() {
            match objects.riding[row].parent {
                parent if parent.is_null() => return Some(row),
                parent => row = objects.ids.row(parent)?,
            }
        }
        None
    };
    let shares_its_mover = |row: usize| {
        let mover = objects.mover(row);
        objects.ids.id(mover).is_some()
            && root(mover) == root(row)
            && objects.mover(objects.root(row)) == mover
    };
    let has_partner = |row: usize| match objects.riding[row] {
        Riding { bond, .. } if bond.is_null() => objects.is_steed[row] == 0,
        Riding { bond, .. } => objects
            .ids
            .row(bond)
            .is_some_and(|other| other != row && objects.riding[other].bond == objects.id(row)),
    };
    ensure! {
        "each family is one circle of all who are on its root, which is live": ring::are_valid(rows(), &links, root),
        "one of each family moves all of it": rows().all(shares_its_mover),
        "a rider and its mount know each other": rows().all(has_partner),
    }
    Ok(())
}

fn find_kin(
    objects: &Objects,
    row: usize,
    fits: impl Fn(&Objects, usize) -> bool,
) -> Option<usize> {
    kin(objects, row).find(|&other| fits(objects, other))
}

/// How many more riders the object in `row` could carry.
pub fn free_seats(setting: &Setting<'_>, objects: &Objects, row: usize) -> usize {
    let taken = kin(objects, row)
        .filter(|&other| objects.riding[other].parent == objects.id(row))
        .count();
    usize::from(objects.object_type(setting.rules, row).seats).saturating_sub(taken)
}

fn free_seat(setting: &Setting<'_>, objects: &Objects, parent: usize) -> Option<u8> {
    let is_taken = |seat| {
        kin(objects, parent).any(|row| {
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
    let movers = [parent, row].map(|row| tables.objects.mover(row));
    for mover in movers {
        travel::catch_up(setting, tables.objects, mover);
    }
    carry(setting, tables.objects, &mut tables.places.cells, movers[0]);
    let place = motion::position_now(setting, tables.objects, parent);
    let facing = tables.objects.facing[parent];
    let seat = free_seat(setting, tables.objects, parent).unwrap_or(0);
    let id = tables.objects.id(parent);
    if drives {
        unbond(tables.objects, row);
        unbond(tables.objects, parent);
        tables.objects.riding[parent].bond = tables.objects.id(row);
        tables.objects.riding[row].bond = id;
        tables.objects.is_steed[parent] = 1;
    }
    tables.objects.riding[row].parent = id;
    tables.objects.parent_seat[row] = seat;
    ring::join(
        &mut tables.objects.riding,
        |riding| &mut riding.kin,
        row,
        parent,
    );
    if tables.objects.routine[row].is_settled() {
        ending::end_need(
            setting,
            tables.objects,
            tables.places,
            tables.router,
            row,
            EventKind::NeedDropped,
            events,
        );
    }
    tables.objects.part().set_position(row, place);
    tables.objects.facing[row] = facing;
    tables.objects.stray[row].crumbs = 0;
    if drives {
        tables.objects.journey[row].own_profile = tables.objects.journey[parent].own_profile;
        tables.objects.paces[row] = tables.objects.paces[parent];
        trail::copy_trail(tables.objects, movers[0], row);
        travel::regain(setting, tables.objects, tables.router, row);
    }
    events.note_with(EventKind::Mounted, tables.objects.id(row), id);
    find_mover(setting, tables, row, events);
}

/// Takes an object off its parent, if it is on one, with all that it carries. A driver keeps its bond.
pub fn dismount(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    events: &mut Events,
) {
    let riding = tables.objects.riding[row];
    let mover = tables.objects.mover(row);
    if riding.parent.is_null() {
        return;
    }
    travel::catch_up(setting, tables.objects, mover);
    carry(setting, tables.objects, &mut tables.places.cells, mover);
    let was_driving = tables.objects.drives(row);
    tables.objects.riding[row].parent = ObjectId::NULL;
    ring::leave(&mut tables.objects.riding, |riding| &mut riding.kin, row);
    while let Some(child) = find_kin(tables.objects, riding.parent.index(), |objects, other| {
        objects.root(other) == row
    }) {
        ring::leave(&mut tables.objects.riding, |riding| &mut riding.kin, child);
        ring::join(
            &mut tables.objects.riding,
            |riding| &mut riding.kin,
            child,
            row,
        );
    }
    if was_driving {
        tables.objects.journey[row].own_profile =
            tables.objects.object_type(setting.rules, row).profile;
        lifecycle::draw_paces(setting, tables.objects, row);
        travel::regain(setting, tables.objects, tables.router, row);
    }
    events.note_with(EventKind::Dismounted, tables.objects.id(row), riding.parent);
    find_mover(setting, tables, row, events);
    find_mover(setting, tables, riding.parent.index(), events);
}

/// Ends the bond between a rider and its mount. Neither may be on the other.
pub(crate) fn unbond(objects: &mut Objects, row: usize) {
    let other = objects.riding[row].bond;
    for row in [row]
        .into_iter()
        .chain((!other.is_null()).then(|| other.index()))
    {
        objects.riding[row].bond = ObjectId::NULL;
        objects.is_steed[row] = 0;
    }
}

/// Makes a rider on foot forget the mount that waits for it, if any.
pub fn forsake_mount(objects: &mut Objects, row: usize) {
    if objects.is_steed[row] == 0 {
        unbond(objects, row);
    }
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
        if let Some(shore) = shore(
            setting,
            position,
            [tables.objects.journey[child].own_profile, afloat],
        ) {
            takeover::teleport(
                setting,
                tables.objects,
                tables.places,
                tables.router,
                tables.objects.mover(child),
                shore,
                tables.objects.facing[child],
                events,
            );
        }
    }
    unbond(tables.objects, row);
}

/// Works out whose journey moves the family of `row`, and sets the routines of the others aside. Nobody drives a root
/// that the host has taken charge of.
pub(crate) fn find_mover(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    events: &mut Events,
) {
    let root = tables.objects.root(row);
    let drives = |&other: &usize| {
        tables.objects.drives(other) && tables.objects.riding[other].parent.index() == root
    };
    let mover = if tables.objects.is_suspended(root) {
        root
    } else {
        kin(tables.objects, root).find(drives).unwrap_or(root)
    };
    let mut next = Some(root);
    while let Some(member) = next {
        let was = std::mem::replace(
            &mut tables.objects.riding[member].mover,
            if member == mover { 0 } else { mover as u32 + 1 },
        );
        mortality::rouse(setting, tables, member, events);
        if member != mover {
            ending::set_suspended(
                setting,
                tables.objects,
                tables.places,
                tables.router,
                member,
                true,
                events,
            );
            travel::halt(tables.objects, tables.router, member);
            tables.objects.dodge[member] = Zeroable::zeroed();
            tables.objects.stray[member].crumbs = 0;
        } else if was != 0 {
            tables.objects.moved_at[member] = setting.clocks.play;
            trail::copy_trail(tables.objects, was as usize - 1, member);
            ending::set_suspended(
                setting,
                tables.objects,
                tables.places,
                tables.router,
                member,
                false,
                events,
            );
            travel::regain(setting, tables.objects, tables.router, member);
        }
        next = ring::after(root, tables.objects.riding[member].kin);
    }
    carry(setting, tables.objects, &mut tables.places.cells, mover);
    density::enter_grid(
        setting.rules,
        tables.objects,
        &mut tables.places.cells,
        mover,
    );
    tables.objects.has_regrouped = 1;
}

/// Moves the family of the object in `mover` to that object's position.
#[inline]
pub fn carry(setting: &Setting<'_>, objects: &mut Objects, cells: &mut Cells, mover: usize) {
    let mut at = mover;
    while let Some(row) = ring::after(mover, objects.riding[at].kin) {
        let position = objects.position(mover);
        objects.part().set_position(row, position);
        if objects.presence[row] != Presence::REAL {
            objects.facing[row] = objects.facing[mover];
        }
        density::enter_grid(setting.rules, objects, cells, row);
        at = row;
    }
}

/// The position of the nearest node of the first profile, unless that node is about as near to
/// `position` as a node of the second.
fn shore(setting: &Setting<'_>, position: Vec3, profiles: [u8; 2]) -> Option<Vec3> {
    let [own, other] = profiles.map(|profile| {
        setting.network.positions()[setting.routing.nearest(profile, position) as usize]
    });
    (own.distance(position) > other.distance(position) + SHORE).then_some(own)
}

/// Whether the object in `row` drives another, and is by ground on which it could go on by itself.
pub fn may_alight(setting: &Setting<'_>, objects: &Objects, row: usize) -> bool {
    let profiles = [
        objects.object_type(setting.rules, row).profile,
        objects.journey[row].own_profile,
    ];
    objects.drives(row) && shore(setting, objects.position(row), profiles).is_none()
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
