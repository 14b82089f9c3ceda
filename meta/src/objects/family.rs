//! Parents: a rider on a horse, or passengers on a boat.
//!
//! A family has one journey. It is that of whoever drives the root, in the root's profile and at its pace, or else the
//! root's own. So all that sends an object somewhere works on a rider as it is, and the others are only carried along.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::Validity;
use populace_core::{EventKind, Events, ObjectId, ensure};

use crate::{Objects, Population, Presence, Setting, objects::ring};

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

impl Population {
    /// The other rows of the family of the object in `row`.
    pub fn kin(&self, row: usize) -> impl Iterator<Item = usize> + '_ {
        ring::others(row, |row| self.objects.riding[row].kin)
    }

    pub(crate) fn validate_families(&self) -> Validity {
        let objects = &self.objects;
        let links = Vec::from_iter(self.objects.riding.iter().map(|it| it.kin));
        let rows = || (0..self.ids.rows()).filter(|&row| self.ids.id(row).is_some());
        let root = |mut row: usize| {
            for _ in 0..links.len() {
                match objects.riding[row].parent {
                    parent if parent.is_null() => return Some(row),
                    parent => row = self.ids.row(parent)?,
                }
            }
            None
        };
        let shares_its_mover = |row: usize| {
            let mover = objects.mover(row);
            self.ids.id(mover).is_some()
                && root(mover) == root(row)
                && objects.mover(objects.root(row)) == mover
        };
        let has_partner = |row: usize| match objects.riding[row] {
            Riding { bond, .. } if bond.is_null() => objects.is_steed[row] == 0,
            Riding { bond, .. } => self
                .ids
                .row(bond)
                .is_some_and(|other| other != row && objects.riding[other].bond == self.id(row)),
        };
        ensure! {
            "each family is one circle of all who are on its root, which is live": ring::are_valid(rows(), &links, root),
            "one of each family moves all of it": rows().all(shares_its_mover),
            "a rider and its mount know each other": rows().all(has_partner),
        }
        Ok(())
    }

    fn find_kin(&self, row: usize, fits: impl Fn(&Objects, usize) -> bool) -> Option<usize> {
        self.kin(row).find(|&other| fits(&self.objects, other))
    }

    /// How many more riders the object in `row` could carry.
    pub fn free_seats(&self, setting: &Setting<'_>, row: usize) -> usize {
        let taken = self
            .kin(row)
            .filter(|&other| self.objects.riding[other].parent == self.id(row))
            .count();
        usize::from(self.object_type(setting.rules, row).seats).saturating_sub(taken)
    }

    fn free_seat(&self, setting: &Setting<'_>, parent: usize) -> Option<u8> {
        let is_taken = |seat| {
            self.kin(parent).any(|row| {
                self.objects.riding[row].parent == self.id(parent)
                    && self.objects.parent_seat[row] == seat
            })
        };
        (0..self.object_type(setting.rules, parent).seats).find(|&seat| !is_taken(seat))
    }

    /// Why the object in `row` cannot get on the one in `parent`, if it cannot.
    pub fn why_not_mount(
        &self,
        setting: &Setting<'_>,
        row: usize,
        parent: usize,
        drives: bool,
    ) -> Option<&'static str> {
        let objects = &self.objects;
        let rider = self.objects.riding[parent].bond;
        Some(match () {
            () if !objects.riding[row].parent.is_null() => "it is on something already",
            () if objects.root(parent) == row => "it would carry itself",
            () if objects.health[row] == 0.0 || objects.health[parent] == 0.0 => {
                "one of them is dead"
            }
            () if self.object_type(setting.rules, parent).seats == 0 => {
                "the parent's type has no `seats`"
            }
            () if self.free_seat(setting, parent).is_none() => {
                "all of the parent's `seats` are taken"
            }
            () if drives
                && !rider.is_null()
                && objects.riding[rider.index()].parent == self.id(parent) =>
            {
                "the parent has a driver"
            }
            () if drives && objects.drives(parent) => "the parent drives another",
            () if drives && objects.riding[row].has_kin() => "one that carries others cannot drive",
            () => return None,
        })
    }

    /// Puts an object on another at once. [`Self::why_not_mount`] must have no objection.
    pub fn mount(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        parent: usize,
        drives: bool,
        events: &mut Events,
    ) {
        let movers = [parent, row].map(|row| self.objects.mover(row));
        for mover in movers {
            self.catch_up(setting, mover);
        }
        self.carry(setting, movers[0]);
        let place = self.position_now(setting, parent);
        let facing = self.objects.facing[parent];
        let seat = self.free_seat(setting, parent).unwrap_or(0);
        let id = self.id(parent);
        if drives {
            self.unbond(row);
            self.unbond(parent);
            self.objects.riding[parent].bond = self.id(row);
            self.objects.riding[row].bond = id;
            self.objects.is_steed[parent] = 1;
        }
        self.objects.riding[row].parent = id;
        self.objects.parent_seat[row] = seat;
        ring::join(
            &mut self.objects.riding,
            |riding| &mut riding.kin,
            row,
            parent,
        );
        if self.objects.routine[row].is_settled() {
            self.end_need(setting, row, EventKind::NeedDropped, events);
        }
        self.objects.part().set_position(row, place);
        self.objects.facing[row] = facing;
        self.objects.stray[row].crumbs = 0;
        if drives {
            self.objects.journey[row].own_profile = self.objects.journey[parent].own_profile;
            self.objects.paces[row] = self.objects.paces[parent];
            self.copy_trail(movers[0], row);
            self.regain(setting, row);
        }
        events.note_with(EventKind::Mounted, self.id(row), id);
        self.find_mover(setting, row, events);
    }

    /// Takes an object off its parent, if it is on one, with all that it carries. A driver keeps its bond.
    pub fn dismount(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        let riding = self.objects.riding[row];
        let mover = self.objects.mover(row);
        if riding.parent.is_null() {
            return;
        }
        self.catch_up(setting, mover);
        self.carry(setting, mover);
        let was_driving = self.objects.drives(row);
        self.objects.riding[row].parent = ObjectId::NULL;
        ring::leave(&mut self.objects.riding, |riding| &mut riding.kin, row);
        while let Some(child) = self.find_kin(riding.parent.index(), |objects, other| {
            objects.root(other) == row
        }) {
            ring::leave(&mut self.objects.riding, |riding| &mut riding.kin, child);
            ring::join(
                &mut self.objects.riding,
                |riding| &mut riding.kin,
                child,
                row,
            );
        }
        if was_driving {
            self.objects.journey[row].own_profile = self.object_type(setting.rules, row).profile;
            self.draw_paces(setting, row);
            self.regain(setting, row);
        }
        events.note_with(EventKind::Dismounted, self.id(row), riding.parent);
        self.find_mover(setting, row, events);
        self.find_mover(setting, riding.parent.index(), events);
    }

    /// Ends the bond between a rider and its mount. Neither may be on the other.
    pub(crate) fn unbond(&mut self, row: usize) {
        let other = self.objects.riding[row].bond;
        for row in [row]
            .into_iter()
            .chain((!other.is_null()).then(|| other.index()))
        {
            self.objects.riding[row].bond = ObjectId::NULL;
            self.objects.is_steed[row] = 0;
        }
    }

    /// Makes a rider on foot forget the mount that waits for it, if any.
    pub fn forsake_mount(&mut self, row: usize) {
        if self.objects.is_steed[row] == 0 {
            self.unbond(row);
        }
    }

    /// Takes an object off its parent, and all others off it. Those who could not go on from there are put ashore.
    pub(crate) fn leave_family(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        self.dismount(setting, row, events);
        while let Some(child) = self.find_kin(row, |objects, other| {
            objects.riding[other].parent.index() == row
        }) {
            let position = self.objects.position(child);
            let afloat = self.objects.journey[self.objects.mover(row)].own_profile;
            self.dismount(setting, child, events);
            if let Some(shore) = self.shore(
                setting,
                position,
                [self.objects.journey[child].own_profile, afloat],
            ) {
                self.teleport(
                    setting,
                    self.objects.mover(child),
                    shore,
                    self.objects.facing[child],
                    events,
                );
            }
        }
        self.unbond(row);
    }

    /// Works out whose journey moves the family of `row`, and sets the routines of the others aside. Nobody drives a root
    /// that the host has taken charge of.
    pub(crate) fn find_mover(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        let root = self.objects.root(row);
        let drives = |&other: &usize| {
            self.objects.drives(other) && self.objects.riding[other].parent.index() == root
        };
        let mover = if self.objects.is_suspended(root) {
            root
        } else {
            self.kin(root).find(drives).unwrap_or(root)
        };
        let mut next = Some(root);
        while let Some(member) = next {
            let was = std::mem::replace(
                &mut self.objects.riding[member].mover,
                if member == mover { 0 } else { mover as u32 + 1 },
            );
            self.rouse(setting, member, events);
            if member != mover {
                self.set_suspended(setting, member, true, events);
                self.halt(member);
                self.objects.dodge[member] = Zeroable::zeroed();
                self.objects.stray[member].crumbs = 0;
            } else if was != 0 {
                self.objects.moved_at[member] = setting.clocks.play;
                self.copy_trail(was as usize - 1, member);
                self.set_suspended(setting, member, false, events);
                self.regain(setting, member);
            }
            next = ring::after(root, self.objects.riding[member].kin);
        }
        self.carry(setting, mover);
        self.enter_grid(setting.rules, mover);
        self.has_regrouped = 1;
    }

    /// Moves the family of the object in `mover` to that object's position.
    #[inline]
    pub fn carry(&mut self, setting: &Setting<'_>, mover: usize) {
        let mut at = mover;
        while let Some(row) = ring::after(mover, self.objects.riding[at].kin) {
            let position = self.objects.position(mover);
            let objects = &mut self.objects;
            objects.part().set_position(row, position);
            if objects.presence[row] != Presence::REAL {
                objects.facing[row] = objects.facing[mover];
            }
            self.enter_grid(setting.rules, row);
            at = row;
        }
    }

    /// The position of the nearest node of the first profile, unless that node is about as near to
    /// `position` as a node of the second.
    fn shore(&self, setting: &Setting<'_>, position: Vec3, profiles: [u8; 2]) -> Option<Vec3> {
        let [own, other] = profiles.map(|profile| {
            setting.network.positions()[setting.routing.nearest(profile, position) as usize]
        });
        (own.distance(position) > other.distance(position) + SHORE).then_some(own)
    }

    /// Whether the object in `row` drives another, and is by ground on which it could go on by itself.
    pub fn may_alight(&self, setting: &Setting<'_>, row: usize) -> bool {
        let profiles = [
            self.object_type(setting.rules, row).profile,
            self.objects.journey[row].own_profile,
        ];
        self.objects.drives(row)
            && self
                .shore(setting, self.objects.position(row), profiles)
                .is_none()
    }

    /// The mount that waits for the object in `row`, and its position, if the object could get on
    /// it.
    pub(crate) fn waiting_mount(&self, setting: &Setting<'_>, row: usize) -> Option<(usize, Vec3)> {
        let riding = &self.objects.riding[row];
        let mount = (!riding.bond.is_null() && self.objects.is_steed[row] == 0)
            .then(|| riding.bond.index())?;
        let is_free = self.objects.decides(mount) && self.objects.riding[mount].parent.is_null();
        (is_free && self.why_not_mount(setting, row, mount, true).is_none())
            .then(|| (mount, self.position_now(setting, mount)))
    }
}
