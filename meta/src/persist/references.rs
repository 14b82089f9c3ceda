//! The references from objects to content, to the level and to each other, by name and by key. A
//! reload, a swap of the level and a load after a patch each write the references down, and restore
//! them afterwards.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{Claims, Events, Name, ObjectId, Time};
use serde::{Deserialize, Serialize};

use crate::routine::{self, Motive, Stretch, ending, goal};
use crate::spawning::spawner::{Fate, SpawnSlot, Spawner};
use crate::spawning::vanished::KeptTraits;
use crate::{Cohesion, ObjectTables, Objects, QuestDirective, Setting, Spawners, quest};

/// All references, by name and by key. Saves hold this, so its layout never changes.
#[derive(Serialize, Deserialize)]
pub struct PersistentReferences {
    /// The keys of the static objects that are disabled.
    pub(crate) disabled: Vec<String>,
    pub(crate) spawners: Vec<KeptSpawner>,
    pub(crate) labels: Vec<(ObjectId, String)>,
    /// Each object that a quest holds, with that quest and any schedule from it.
    pub(crate) holds: Vec<(ObjectId, u64, String)>,
    pub(crate) goals: Vec<KeptGoal>,
    /// Each member with its leader, and 1 if the group is hard or 2 if it is soft.
    pub(crate) groups: Vec<(ObjectId, ObjectId, u8)>,
    /// Each rider with its parent or null, and the mount that it has a bond with or null; by seat.
    pub(crate) riders: Vec<[ObjectId; 3]>,
    /// Each frightened object, with the fright's end, place and need.
    pub(crate) frights: Vec<(ObjectId, Time, Vec3, String)>,
    /// Two factions, and whether the host has made the first hostile to the second.
    pub(crate) relations: Vec<([String; 2], bool)>,
    /// The traits kept for each spawn slot whose object has vanished, in order. A save has these in
    /// a chunk of their own.
    #[serde(skip)]
    pub(crate) vanished: Vec<KeptTraits>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct KeptSpawner {
    pub(crate) key: u64,
    pub(crate) is_disabled: bool,
    /// For a spawner that is not the level's own: what it makes, its position, facing, radius and
    /// count.
    pub(crate) added: Option<(String, Vec3, Vec3, f32, u32)>,
    /// The type of each member of the spawner's kind.
    pub(crate) members: Vec<String>,
    pub(crate) spawn_slots: Vec<KeptSpawnSlot>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum KeptSpawnSlot {
    Unmade,
    Lives(ObjectId),
    /// The object has vanished, with this health, level and items.
    Away(f32, u16, Vec<(String, u32)>),
    Dead(ObjectId, [Time; 2]),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct KeptGoal {
    pub(crate) object: ObjectId,
    pub(crate) need: String,
    pub(crate) position: Option<Vec3>,
    pub(crate) place: Option<String>,
    pub(crate) target: ObjectId,
    pub(crate) waits: (ObjectId, f32),
    pub(crate) rank: i32,
    /// The share of the goal's time that is yet to be spent.
    pub(crate) left: f32,
}

pub(crate) const COHESIONS: [Cohesion; 3] = [Cohesion::LOOSE, Cohesion::HARD, Cohesion::SOFT];

/// Whether the object in `row` has a slot for a need of its own type. Any other need is chosen again after a change.
pub(crate) fn keeps_need(objects: &Objects, row: usize) -> bool {
    let routine = &objects.routine[row];
    routine.claim.thing().is_some()
        && routine.motive == Motive::OWN
        && routine.stretch == Stretch::DIRECT
        && objects.schedule[row] == 0
}

/// Writes down the references by name and by key.
pub fn references(
    setting: &Setting<'_>,
    objects: &Objects,
    slots: &Claims,
    spawners: &Spawners,
) -> PersistentReferences {
    let rules = setting.rules;
    let text = |name: Name| setting.names.text(name).to_owned();
    let key = |object: usize| setting.statics.key(object).map(str::to_owned);
    let rows = || objects.ids.iter().map(|id| (id, id.index()));
    let closed = (0..setting.statics.slots().len()).filter(|&slot| slots.is_closed(slot));
    let mut disabled: Vec<_> = closed
        .filter_map(|slot| key(setting.statics.slots()[slot].owner as usize))
        .collect();
    disabled.dedup();
    let spawn_slot = |spawn_slot: &SpawnSlot| match spawn_slot.fate {
        Fate::LIVES => KeptSpawnSlot::Lives(spawn_slot.object),
        Fate::AWAY => KeptSpawnSlot::Away(
            spawn_slot.health,
            spawn_slot.level,
            spawn_slot
                .inventory
                .iter()
                .map(|(item, count)| (text(rules.items[usize::from(item)]), count))
                .collect(),
        ),
        Fate::DEAD => KeptSpawnSlot::Dead(spawn_slot.object, spawn_slot.died_at),
        _ => KeptSpawnSlot::Unmade,
    };
    let spawner = |it: &Spawner| KeptSpawner {
        key: it.key,
        is_disabled: it.is_disabled == 1,
        added: (it.is_added == 1).then(|| {
            (
                text(rules.spawners[it.kind as usize].name),
                it.position,
                it.facing,
                it.radius,
                it.count,
            )
        }),
        members: rules.spawners[it.kind as usize]
            .members
            .iter()
            .map(|member| text(rules.object_types[usize::from(member.kind)].name))
            .collect(),
        spawn_slots: spawners.spawn_slots[it.spawn_slots()]
            .iter()
            .map(spawn_slot)
            .collect(),
    };
    let goal = |it: &QuestDirective| KeptGoal {
        object: it.object,
        need: text(rules.needs[it.need as usize].name),
        position: (it.has_position == 1).then_some(it.position),
        place: key(it.place as usize),
        target: it.target,
        waits: (it.waits_for, it.waits_within),
        rank: it.rank,
        left: match objects.routine[it.object.index()] {
            routine
                if routine.motive == Motive::GOAL
                    && std::ptr::eq(it, &goal::goals(objects, it.object.index())[0]) =>
            {
                it.left * routine.left(setting.clocks)
            }
            _ => it.left,
        },
    };
    let schedule = |row| {
        if objects.schedule[row] == 0 {
            String::new()
        } else {
            text(routine::schedule(rules, objects, row).name)
        }
    };
    let cohesion = |row: usize| {
        COHESIONS
            .iter()
            .position(|&other| other == objects.membership[row].cohesion)
            .unwrap_or(0) as u8
    };
    let rider = |(id, row): (ObjectId, usize)| {
        let riding = &objects.riding[row];
        Some([
            id,
            riding.parent,
            if objects.is_steed[row] == 1 {
                ObjectId::NULL
            } else {
                riding.bond
            },
        ])
        .filter(|all| all[1..] != [ObjectId::NULL; 2])
    };
    let mut riders: Vec<_> = rows().filter_map(rider).collect();
    riders.sort_by_key(|rider| objects.parent_seat[rider[0].index()]);
    let fright = |(id, row): (ObjectId, usize)| {
        let it = objects.fright[row];
        (it.until() > setting.clocks.play).then(|| {
            (
                id,
                it.until(),
                it.place(Vec3::ZERO),
                text(rules.needs[it.need as usize].name),
            )
        })
    };
    let away = spawners
        .spawn_slots
        .iter()
        .enumerate()
        .filter(|(_, spawn_slot)| spawn_slot.fate == Fate::AWAY);
    PersistentReferences {
        vanished: away
            .map(|(spawn_slot, _)| spawners.vanished.by_name(setting, spawn_slot))
            .collect(),
        disabled,
        spawners: spawners.all.iter().map(spawner).collect(),
        labels: objects
            .given
            .iter()
            .map(|given| (objects.id(given.row as usize), text(given.label)))
            .collect(),
        holds: rows()
            .filter(|&(_, row)| objects.quest[row] != 0)
            .map(|(id, row)| (id, objects.quest[row], schedule(row)))
            .collect(),
        goals: objects.directives.iter().map(goal).collect(),
        groups: rows()
            .filter(|&(_, row)| !objects.leader[row].is_null())
            .map(|(id, row)| (id, objects.leader[row], cohesion(row)))
            .collect(),
        riders,
        frights: rows().filter_map(fright).collect(),
        relations: objects
            .relations
            .iter()
            .map(|it| (it.pair.map(text), it.is_hostile == 1))
            .collect(),
    }
}

/// Writes down the references, and cuts those that go by a number in content or in the level.
pub fn cut_references(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    spawners: &Spawners,
    events: &mut Events,
) -> PersistentReferences {
    let references = references(setting, tables.objects, &tables.places.slots, spawners);
    for row in 0..tables.objects.ids.rows() {
        if tables.objects.routine[row].need != 0 && !keeps_need(tables.objects, row) {
            ending::rethink(setting, tables, row, events);
        }
        if tables.objects.schedule[row] != 0 {
            quest::swap_schedule(setting, tables.objects, row, None);
        }
        tables.objects.fright[row] = Zeroable::zeroed();
        tables.objects.membership[row].need = 0;
        tables.objects.routine[row].previous = 0;
        tables.objects.spawn_slot[row] = 0;
    }
    tables.objects.directives.clear();
    tables.objects.given.clear();
    tables.objects.relations.clear();
    references
}
