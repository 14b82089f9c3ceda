//! Parents: a rider on a horse, or passengers on a boat.
//!
//! A family has one journey. It is that of whoever drives the root, in the root's profile and at its pace, or else the
//! root's own. So all that sends an object somewhere works on a rider as it is, and the others are only carried along.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::Validity;
use populace_core::{ObjectId, ensure};

use crate::objects::ring;
use crate::{Cells, Objects, Presence, Setting, density};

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

/// The position of the nearest node of `own_profile`, unless that node is about as near to
/// `position` as a node of `parent_profile`.
pub(crate) fn shore(
    setting: &Setting<'_>,
    position: Vec3,
    own_profile: u8,
    parent_profile: u8,
) -> Option<Vec3> {
    let nearest =
        |profile| setting.network.positions()[setting.routing.nearest(profile, position) as usize];
    let own = nearest(own_profile);
    (own.distance(position) > nearest(parent_profile).distance(position) + SHORE).then_some(own)
}

/// Whether the object in `row` drives another, and is by ground on which it could go on by itself.
pub fn may_alight(setting: &Setting<'_>, objects: &Objects, row: usize) -> bool {
    let on_foot = objects.object_type(setting.rules, row).profile;
    let mounted = objects.journey[row].own_profile;
    objects.drives(row) && shore(setting, objects.position(row), on_foot, mounted).is_none()
}
