//! Keeping each spawner at its count: making the objects that it lacks, and replacing its dead.

use std::num::NonZeroU16;

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{EventKind, Events, seconds};

use crate::objects::lifecycle;
use crate::presence::viewer;
use crate::spawning::kind::{Member, Returns};
use crate::spawning::spawner::{
    Fate, MADE_IN_A_FRAME, REAPPEARS_WITHIN, SpawnSlot, Spawner, Spawners,
};
use crate::spawning::{spawner, spot, vanished};
use crate::{Cells, Cohesion, Eye, Far, ObjectTables, Objects, Setting, Turns, group, riding};

/// Runs the spawners whose turn it is. Returns false if the population has no room for what a
/// spawner makes.
pub fn spawn(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    viewers: &[Eye],
    spawners: &mut Spawners,
    events: &mut Events,
) -> bool {
    let count = spawners.all.len();
    let before = tables.objects.ids.live();
    let mut has_room = true;
    spawners.owed = (spawners.owed + count as f32 * seconds(setting.clocks.step)).min(count as f32);
    while spawners.owed >= 1.0
        && (setting.is_skipping() || tables.objects.ids.live() - before < MADE_IN_A_FRAME)
    {
        let spawner = spawners.next as usize % count;
        spawners.next = spawner as u32 + 1;
        spawners.owed -= 1.0;
        has_room &= tend(setting, tables, viewers, spawners, spawner, false, events);
    }
    has_room
}

/// Makes the objects that a spawner lacks, as far as its rules allow. If the spawner
/// `is_wanted`, no viewer need be near. Returns false if the population has no room.
pub fn tend(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    viewers: &[Eye],
    spawners: &mut Spawners,
    number: usize,
    is_wanted: bool,
    events: &mut Events,
) -> bool {
    let spawner = spawners.all[number];
    if spawner.is_disabled == 1
        || spawners.spawn_slots[spawner.spawn_slots()]
            .iter()
            .all(|spawn_slot| spawn_slot.fate == Fate::LIVES)
    {
        return true;
    }
    let kind = &setting.rules.spawners[spawner.kind as usize];
    let distance = viewer::distance(viewers, spawner.position);
    replace_dead(
        setting,
        tables.objects,
        spawners,
        &spawner,
        distance,
        events,
    );
    for (spawn_slot, member) in spawner.spawn_slots().zip(kind.members.iter().cycle()) {
        if !has_turn(spawners, spawn_slot, member)
            || !(is_wanted || would_stay(setting, member, distance))
        {
            continue;
        }
        if !make_member(setting, tables, spawners, &spawner, spawn_slot, events) {
            return false;
        }
        if kind.is_group {
            join_leader(setting, tables, spawners, &spawner, spawn_slot, events);
        }
    }
    true
}

/// Whether the object of a spawn slot is to be made. A mount comes with its rider, unless it has vanished by itself.
fn has_turn(spawners: &Spawners, spawn_slot: usize, member: &Member) -> bool {
    let has_vanished_alone =
        || spawners.spawn_slots[spawn_slot].fate == Fate::AWAY && !lacks(spawners, spawn_slot - 1);
    lacks(spawners, spawn_slot) && (!member.is_mount || has_vanished_alone())
}

/// Whether a member that is made `distance` metres from the nearest viewer would not vanish again.
fn would_stay(setting: &Setting<'_>, member: &Member, distance: f32) -> bool {
    let object_type = &setting.rules.object_types[usize::from(member.kind)];
    let far_range = || viewer::far_range(setting, setting.rules.presence.reach(object_type.size));
    object_type.far != Far::Vanishes || distance < REAPPEARS_WITHIN * far_range()
}

/// Makes the object of a spawn slot, on its mount if that is lacking too. Returns false if the population has no room.
fn make_member(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    spawners: &mut Spawners,
    spawner: &Spawner,
    spawn_slot: usize,
    events: &mut Events,
) -> bool {
    let objects = &mut *tables.objects;
    let cells = &mut tables.places.cells;
    let turns = &mut *tables.turns;
    let members = &setting.rules.spawners[spawner.kind as usize].members;
    let nth = spawn_slot - spawner.spawn_slots().start;
    let member = &members[nth % members.len()];
    let next = &members[(nth + 1) % members.len()];
    if objects.ids.capacity() - objects.ids.live() < 1 + usize::from(next.is_mount) {
        return false;
    }
    let lacks_mount = next.is_mount && lacks(spawners, spawn_slot + 1);
    let carrier = if lacks_mount { next } else { member };
    let is_exempt = setting.rules.object_types[usize::from(member.kind)].is_mandatory;
    let spot = spot::spot_for(
        setting,
        objects,
        cells,
        spawners,
        spawner,
        spawn_slot,
        carrier.kind,
        is_exempt,
    );
    let mut make_in = |spawn_slot, member| {
        make(
            setting, objects, cells, turns, spawners, spawner, spawn_slot, member, spot, events,
        )
    };
    let row = make_in(spawn_slot, member);
    if lacks_mount && !member.is_mount {
        let mount = make_in(spawn_slot + 1, next);
        riding::mount(setting, tables, row, mount, true, events);
    }
    true
}

/// Puts the object of a spawn slot into the group of its leader. If it is the leader, each member who has no group joins it.
fn join_leader(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    spawners: &Spawners,
    spawner: &Spawner,
    spawn_slot: usize,
    events: &mut Events,
) {
    let members = &setting.rules.spawners[spawner.kind as usize].members;
    let first = spawn_slot - (spawn_slot - spawner.spawn_slots().start) % members.len();
    let Some(leader) = tables.objects.living(spawners.spawn_slots[first].object) else {
        return;
    };
    for (other, member) in (first..).zip(members) {
        if !member.is_mount
            && (spawn_slot == first || spawn_slot == other)
            && let Some(row) = tables.objects.living(spawners.spawn_slots[other].object)
            && tables.objects.leader[row].is_null()
        {
            group::join_group(setting, tables, row, leader, Cohesion::HARD, events);
        }
    }
}

fn lacks(spawners: &Spawners, spawn_slot: usize) -> bool {
    matches!(
        spawners.spawn_slots[spawn_slot].fate,
        Fate::UNMADE | Fate::AWAY
    )
}

/// Frees the spawn slots of those who have been dead for long enough, if no viewer is near.
fn replace_dead(
    setting: &Setting<'_>,
    objects: &mut Objects,
    spawners: &mut Spawners,
    spawner: &Spawner,
    distance: f32,
    events: &mut Events,
) {
    let kind = &setting.rules.spawners[spawner.kind as usize];
    let Some(Returns {
        after,
        beyond,
        together,
    }) = kind.returns
    else {
        return;
    };
    let is_due = |spawn_slot: &SpawnSlot| {
        spawn_slot.fate == Fate::DEAD
            && spawn_slot.died_at[after.clock as usize].saturating_add(after.length)
                <= setting.clocks.now(after.clock)
    };
    let members = || spawner.spawn_slots().zip(kind.members.iter().cycle());
    let are_all_due = || {
        members().all(|(spawn_slot, member)| {
            member.is_mount || is_due(&spawners.spawn_slots[spawn_slot])
        })
    };
    if distance <= beyond.map_or(setting.rules.presence.bulk_range.0, |metres| metres.0)
        || (together && !are_all_due())
    {
        return;
    }
    let mut rider_returns = false;
    for (spawn_slot, member) in members() {
        let is_due = is_due(&spawners.spawn_slots[spawn_slot]);
        let row = objects.ids.row(spawners.spawn_slots[spawn_slot].object);
        // A mount comes only with its rider. The old mount stays if anyone has a use for it.
        let is_spare = |row: usize| {
            spawner::may_go(objects, row)
                && !objects.riding[row].has_kin()
                && objects.riding[row].bond.is_null()
        };
        let wants = if member.is_mount {
            rider_returns
        } else {
            is_due
        };
        let is_gone = wants
            && row.is_none_or(is_spare)
            && row.is_none_or(|row| spawner::doom(objects, row, events));
        rider_returns = is_gone && !member.is_mount;
        if is_gone || (wants && member.is_mount) {
            if let Some(row) = row {
                spawner::leave_spawn_slot(objects, spawners, row);
            }
            spawners.spawn_slots[spawn_slot] = SpawnSlot::zeroed();
        }
    }
}

fn make(
    setting: &Setting<'_>,
    objects: &mut Objects,
    cells: &mut Cells,
    turns: &mut Turns,
    spawners: &mut Spawners,
    spawner: &Spawner,
    place: usize,
    member: &Member,
    spot: Vec3,
    events: &mut Events,
) -> usize {
    let id = lifecycle::create(
        setting,
        objects,
        cells,
        turns,
        member.kind,
        spot,
        spawner.facing,
    )
    .expect("there is room");
    let row = id.index();
    let spawn_slot = &mut spawners.spawn_slots[place];
    objects.home[row] = spawner.position;
    objects.spawn_slot[row] = place as u32 + 1;
    objects.level[row] = member.level.map_or(objects.level[row], NonZeroU16::get);
    if spawn_slot.fate == Fate::AWAY {
        objects.inventory[row] = spawn_slot.inventory;
        objects.health[row] = spawn_slot.health;
        objects.level[row] = spawn_slot.level;
    }
    *spawn_slot = SpawnSlot {
        object: id,
        fate: Fate::LIVES,
        ..SpawnSlot::zeroed()
    };
    vanished::return_traits(setting, objects, spawners, row, place);
    events.note(
        EventKind::Created,
        id,
        objects.object_type(setting.rules, row).name,
    );
    row
}
