//! Groups: members, a leader, and the facts that they share.
//!
//! Each member knows its leader, who is its own. The shared facts are kept in the leader's row, so an object in no group
//! has them to itself.

use bytemuck::{Pod, Zeroable};
use populace_core::validity::Validity;
use populace_core::{EventKind, Events, ObjectId, code, ensure};

use crate::objects::ring;
use crate::routine::{self, Motive, ending};
use crate::travel::nearby;
use crate::{ObjectTables, Objects, Phase, Rules, Setting, density};

code! {
    /// What holds a group together.
    pub struct Cohesion {
        /// The host made the group, and its members only share facts.
        LOOSE = 0,
        /// A spawner made the group. It ends with its leader.
        HARD = 1,
        /// The members met on their way. The group elects another leader when it loses one.
        SOFT = 2,
    }
}

/// One object's place in its group.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Membership {
    /// The link to the next member in the group's circle.
    next: u32,
    /// For the leader of a soft group: the static object that the group is heading for, and one
    /// more than the number of the need.
    pub(crate) place: u32,
    pub(crate) need: u16,
    pub(crate) cohesion: Cohesion,
    padding: u8,
}

pub(crate) fn validate_groups(setting: &Setting<'_>, objects: &Objects) -> Validity {
    let links = Vec::from_iter(objects.membership.iter().map(|it| it.next));
    let rows = (0..objects.ids.rows()).filter(|&row| objects.ids.id(row).is_some());
    let is_alone = |row: usize| {
        objects.membership[row].next == 0 && objects.membership[row].cohesion == Cohesion::LOOSE
    };
    let leader = |row: usize| match objects.leader[row] {
        leader if leader.is_null() => is_alone(row).then_some(row),
        leader => objects
            .ids
            .row(leader)
            .filter(|&other| objects.leader[other] == leader),
    };
    let has_aim = |it: &Membership| {
        it.need == 0
            || (usize::from(it.need) <= setting.rules.needs.len() && setting.is_place(it.place))
    };
    ensure! {
        "each group is one circle of all who have its leader, who is live": ring::are_valid(rows, &links, leader),
        "a group makes for a need": objects.membership.iter().all(|it| it.cohesion <= Cohesion::SOFT && has_aim(it)),
    }
    Ok(())
}

/// The other rows of the group of the object in `row`.
pub fn group_mates(objects: &Objects, row: usize) -> impl Iterator<Item = usize> + '_ {
    ring::others(row, |row| objects.membership[row].next)
}

/// The row of the leader that the object in `row` keeps up with.
#[inline]
pub(crate) fn followed(objects: &Objects, row: usize) -> Option<usize> {
    let leader = objects.leader[row].index();
    (objects.membership[row].cohesion != Cohesion::LOOSE
        && leader != row
        && objects.hibernates[leader] == 0)
        .then_some(leader)
}

/// Moves the object in `row` from its group to that of the object in `other`. If `other` has no
/// group, it leads a new one with this `cohesion`.
pub fn join_group(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    other: usize,
    cohesion: Cohesion,
    events: &mut Events,
) {
    let own = tables.objects.leader[row];
    let theirs = tables.objects.leader[other];
    if own.is_null() || own != theirs {
        leave_group(setting, tables, row, events);
        if theirs.is_null() {
            let leader = tables.objects.id(other);
            set_leader(setting, tables, other, leader, cohesion, events);
        }
        if row != other {
            ring::join(
                &mut tables.objects.membership,
                |membership| &mut membership.next,
                row,
                other,
            );
            let leader = tables.objects.leader[other];
            let cohesion = tables.objects.membership[other].cohesion;
            set_leader(setting, tables, row, leader, cohesion, events);
        }
    }
}

/// Joins the object in `row` to the group of `leader` during a load. This sends no event and
/// keeps every fact.
pub(crate) fn relink(objects: &mut Objects, row: usize, leader: usize, cohesion: Cohesion) {
    objects.leader[row] = objects.id(leader);
    objects.membership[row].cohesion = cohesion;
    if row != leader {
        ring::join(
            &mut objects.membership,
            |membership| &mut membership.next,
            row,
            leader,
        );
    }
}

fn set_leader(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    leader: ObjectId,
    cohesion: Cohesion,
    events: &mut Events,
) {
    tables.objects.leader[row] = leader;
    tables.objects.membership[row].cohesion = cohesion;
    events.note_with(EventKind::Regrouped, tables.objects.id(row), leader);
    let motive = tables.objects.routine[row].motive;
    if motive == Motive::GROUP || (motive == Motive::OWN && followed(tables.objects, row).is_some())
    {
        ending::rethink(setting, tables, row, events);
    }
}

/// How fit an object is to lead a soft group.
fn merit(objects: &Objects, row: usize) -> impl Ord + use<> {
    (
        objects.level[row],
        objects.health[row].to_bits(),
        std::cmp::Reverse(row),
    )
}

/// Takes an object out of its group, with a copy of the shared facts. If it was the leader, a
/// hard group ends, a soft group elects another, and a loose group is led by the first of the
/// other members.
pub fn leave_group(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    let objects = &mut *tables.objects;
    let leader = objects.leader[row];
    let was = objects.membership[row];
    let none = Default::default();
    if leader.is_null() {
        return;
    }
    let heir = match was.cohesion {
        _ if leader.index() != row => Some(leader.index()),
        Cohesion::SOFT => group_mates(objects, row).max_by_key(|&other| merit(objects, other)),
        _ => group_mates(objects, row).min(),
    };
    ring::leave(
        &mut objects.membership,
        |membership| &mut membership.next,
        row,
    );
    objects.membership[row] = Membership::zeroed();
    share_facts(setting.rules, objects, leader.index(), row);
    set_leader(setting, tables, row, ObjectId::NULL, none, events);
    if leader.index() != row {
        return;
    }
    let Some(heir) = heir else {
        return;
    };
    tables.objects.membership[heir].need = was.need;
    tables.objects.membership[heir].place = was.place;
    let mut next = Some(heir);
    let ends = was.cohesion == Cohesion::HARD;
    while let Some(member) = next {
        next = ring::after(heir, tables.objects.membership[member].next);
        share_facts(setting.rules, tables.objects, row, member);
        if ends {
            tables.objects.membership[member] = Membership::zeroed();
            set_leader(setting, tables, member, ObjectId::NULL, none, events);
        } else {
            let heir = tables.objects.id(heir);
            set_leader(setting, tables, member, heir, was.cohesion, events);
        }
    }
}

fn share_facts(rules: &Rules, objects: &mut Objects, from: usize, to: usize) {
    for fact in (0..rules.own_facts.len()).filter(|&fact| rules.own_facts[fact].is_shared) {
        objects
            .facts
            .own
            .set(fact, to, objects.facts.own.column(fact)[from]);
        objects.facts.own_times.set(
            fact,
            to,
            objects
                .facts
                .own_times
                .column(fact)
                .get(from)
                .copied()
                .unwrap_or(0),
        );
    }
}

/// Makes the followers of the object in `row` choose again, now that it has set out or arrived.
#[inline]
pub(crate) fn rally(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    let mut at = row;
    while let Some(member) = ring::after(row, tables.objects.membership[at].next)
        .filter(|&member| followed(tables.objects, member) == Some(row))
    {
        if tables.objects.routine[member].motive <= Motive::GROUP {
            ending::rethink(setting, tables, member, events);
        }
        at = member;
    }
}

/// Forms a soft group from an object that is on its way and the nearest other of its faction
/// with the same target. Each brings its followers.
pub fn fall_in(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    range: f32,
    events: &mut Events,
) {
    let rules = setting.rules;
    let objects = &*tables.objects;
    let aim = |row: usize| {
        let routine = &objects.routine[row];
        let is_free =
            objects.leader[row].is_null() || objects.membership[row].cohesion == Cohesion::SOFT;
        (routine.phase == Phase::GOING
            && routine.motive == Motive::OWN
            && is_free
            && objects.quest[row] == 0)
            .then(|| {
                (
                    routine.need,
                    objects.object_type(rules, row).faction,
                    routine.target,
                    routine::place(setting, objects, row),
                )
            })
    };
    let Some(own) = aim(row) else { return };
    let fits = |&other: &usize| {
        other != row && objects.routine[other].need == own.0 && aim(other) == Some(own)
    };
    let has_room = |other| {
        group_mates(objects, row).count() + group_mates(objects, other).count() + 2
            <= rules.groups.cap.into()
    };
    let here = objects.position(row);
    let near = density::glance(objects, &tables.places.cells, here, range).filter(fits);
    let Some(other) = nearby::nearest(setting, objects, here, [0.0, range], near, has_room) else {
        return;
    };
    let leads = merit(objects, row) > merit(objects, other);
    let leader = if leads { row } else { other };
    let loser = if leads { other } else { row };
    while let Some(member) = ring::after(loser, tables.objects.membership[loser].next) {
        join_group(setting, tables, member, leader, Cohesion::SOFT, events);
    }
    join_group(setting, tables, loser, leader, Cohesion::SOFT, events);
    tables.objects.membership[leader].need = own.0;
    tables.objects.membership[leader].place = own.3;
}
