//! Restoring the references between objects after a load, a reload or a swap.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{Events, NONE, ObjectId, flat_direction, stored_position};

use crate::needs::flee::Fright;
use crate::objects::label::Given;
use crate::objects::{self, label, relation};
use crate::persist::references::{
    COHESIONS, KeptGoal, KeptSpawnSlot, KeptSpawner, PersistentReferences,
};
use crate::routine::{ending, relocation};
use crate::spawning::spawner;
use crate::spawning::spawner::{Fate, Spawner};
use crate::{
    Adjustment, AdjustmentKind, Behaviour, Inventory, ObjectTables, Objects, QuestDirective,
    Setting, Spawners, density, group, quest, riding,
};

/// Restores the references, and returns what no longer fits. Groups and families that are there
/// already stay as they are.
pub fn restore_references(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    spawners: &mut Spawners,
    references: &PersistentReferences,
    events: &mut Events,
) -> Vec<Adjustment> {
    let rules = setting.rules;
    let mut lost = Vec::new();
    let quiet = &mut Events::with_capacity(0);
    let name = |text: &str| setting.names.find(text);
    let is_valid = |point: Vec3| stored_position(point).is_some();
    density::recell(setting, tables.objects, &mut tables.places.cells);
    references
        .disabled
        .iter()
        .filter_map(|key| setting.statics.find(key))
        .for_each(|object| ending::enable_static(setting, tables, object, false, quiet));
    let objects = &mut *tables.objects;
    restore_spawners(setting, objects, spawners, references, &mut lost);
    for (pair, is_hostile) in &references.relations {
        match pair
            .each_ref()
            .map(|text| name(text).filter(|name| rules.factions.contains(name)))
        {
            [Some(own), Some(other)] => relation::set_hostile(objects, own, other, *is_hostile),
            [own, _] => lost.push((ObjectId::NULL, &pair[usize::from(own.is_some())])),
        }
    }
    for (object, text) in &references.labels {
        match (
            objects.ids.row(*object),
            name(text).filter(|label| rules.labels.contains(label)),
        ) {
            (Some(row), Some(label)) => objects.given.push(Given {
                row: row as u32,
                label,
            }),
            (Some(_), None) => lost.push((*object, text.as_str())),
            _ => {}
        }
    }
    objects.given.sort_unstable();
    label::reserve_labels(objects, spawners);
    label::find_the_sought(rules, objects);
    for &(object, leader, cohesion) in &references.groups {
        // A group whose leader is gone is no more.
        let is_new = |&row: &usize| objects.leader[row].is_null();
        if let Some(row) = objects.ids.row(object).filter(is_new)
            && let Some(leader) = objects.ids.row(leader)
            && let Some(&cohesion) = COHESIONS.get(usize::from(cohesion))
        {
            if objects.leader[leader].is_null() {
                group::relink(objects, leader, leader, cohesion);
            }
            if row != leader && objects.leader[leader].index() == leader {
                group::relink(objects, row, leader, cohesion);
            }
        }
    }
    for &[object, parent, mount] in &references.riders {
        let Some(row) = tables.objects.ids.row(object) else {
            continue;
        };
        let drives = parent == mount;
        if let Some(parent) = tables.objects.ids.row(parent).filter(|&parent| {
            riding::why_not_mount(setting, tables.objects, row, parent, drives).is_none()
        }) {
            riding::mount(setting, tables, row, parent, drives, quiet);
        } else if let Some(other) = tables.objects.living(mount).filter(|&other| {
            other != row
                && tables.objects.riding[other].bond.is_null()
                && tables.objects.riding[row].bond.is_null()
        }) {
            tables.objects.riding[row].bond = mount;
            tables.objects.riding[other].bond = object;
            tables.objects.is_steed[other] = 1;
        }
        let objects = &*tables.objects;
        let own = if objects.drives(row) {
            parent.index()
        } else {
            row
        };
        let profile = objects.object_type(rules, own).profile;
        if drives && objects.journey[row].own_profile != profile {
            relocation::set_profile(setting, tables, row, profile, quiet);
        }
        tables.objects.paces[row] = tables.objects.paces[own];
    }
    for (object, quest, text) in &references.holds {
        let Some(row) = tables.objects.ids.row(*object) else {
            continue;
        };
        let schedule = rules
            .schedules
            .iter()
            .position(|schedule| Some(schedule.name) == name(text));
        lost.extend((schedule.is_none() && !text.is_empty()).then_some((*object, text.as_str())));
        quest::acquire(setting, tables, row, *quest, quiet);
        quest::set_schedule(setting, tables, row, schedule, quiet);
    }
    for KeptGoal {
        object,
        need,
        position,
        place,
        target,
        waits,
        rank,
        left,
    } in &references.goals
    {
        if tables
            .objects
            .ids
            .row(*object)
            .is_none_or(|row| tables.objects.quest[row] == 0)
        {
            continue;
        }
        let found = place.as_ref().map_or(Some(NONE), |key| {
            setting.statics.find(key).map(|place| place as u32)
        });
        let number = name(need).and_then(|name| rules.need(name));
        let place = if position.is_none_or(is_valid) {
            found
        } else {
            None
        };
        let Some((number, place)) = number.zip(place) else {
            let event = populace_core::Event::new(
                populace_core::EventKind::QuestGoalFailed,
                *object,
                name(need).unwrap_or_default(),
                populace_core::Reason::Reload.into(),
            );
            events.push(objects::signed(tables.objects, event));
            lost.push((*object, need));
            continue;
        };
        let has_position = position.is_some().into();
        let position = position.unwrap_or_default();
        let object = *object;
        let target = *target;
        let (waits_for, waits_within) = *waits;
        let rank = *rank;
        let directive = QuestDirective {
            object,
            target,
            waits_for,
            give_up_at: 0,
            position,
            waits_within,
            place,
            rank,
            need: number as u32,
            has_position,
            left: if (0.0..1.0).contains(left) {
                *left
            } else {
                1.0
            },
            padding: 0,
        };
        ending::rethink(setting, tables, object.index(), quiet);
        tables.objects.directives.push(directive);
    }
    tables
        .objects
        .directives
        .sort_by_key(|directive| directive.object.index());
    for &(object, until, from, ref text) in references
        .frights
        .iter()
        .filter(|fright| is_valid(fright.2))
    {
        let need = name(text)
            .and_then(|name| rules.need(name))
            .filter(|&need| rules.needs[need].behaviour == Behaviour::Flee);
        if let Some((row, need)) = tables.objects.living(object).zip(need) {
            tables.objects.fright[row] = Fright::new(until, from, need);
            ending::rethink(setting, tables, row, quiet);
        }
    }
    lost.into_iter()
        .map(|(object, name)| {
            Adjustment::of(tables.objects, AdjustmentKind::ValueLost, object, name)
        })
        .collect()
}

/// The nth object of a type at a spawner gets the spawn slot of the nth of that type now.
fn restore_spawners<'a>(
    setting: &Setting<'_>,
    objects: &mut Objects,
    spawners: &mut Spawners,
    references: &'a PersistentReferences,
    lost: &mut Vec<(ObjectId, &'a str)>,
) {
    let rules = setting.rules;
    let name = |text: &str| setting.names.find(text);
    *spawners = spawner::spawners_of(setting, |_, _| {});
    let mut numbers: std::collections::BTreeMap<_, _> = spawners
        .all
        .iter()
        .map(|spawner| spawner.key)
        .zip(0..)
        .collect();
    let mut vanished = references.vanished.iter();
    for KeptSpawner {
        key,
        is_disabled,
        added,
        members,
        spawn_slots,
    } in &references.spawners
    {
        let mut traits_of = |kept: &KeptSpawnSlot| {
            if matches!(kept, KeptSpawnSlot::Away(..)) {
                vanished.next()
            } else {
                None
            }
        };
        let traits: Vec<_> = spawn_slots.iter().map(&mut traits_of).collect();
        if let Some((ref what, position, facing, radius, count)) = *added
            && !numbers.contains_key(key)
        {
            let is_valid = stored_position(position).is_some() && (0.0..=1e5).contains(&radius);
            let spawner = |facing| Spawner {
                key: *key,
                position,
                facing,
                radius,
                count,
                is_added: 1,
                ..Spawner::zeroed()
            };
            if is_valid
                && let Some(facing) = flat_direction(facing)
                && spawners.add(setting, what, spawner(facing)).is_ok()
            {
                numbers.insert(*key, spawners.all.len() - 1);
            } else {
                lost.push((ObjectId::NULL, what));
            }
        }
        let Some(spawner) = numbers.get(key).map(|&number| &mut spawners.all[number]) else {
            continue;
        };
        spawner.is_disabled = (*is_disabled).into();
        let mut free = std::collections::BTreeMap::<_, std::collections::VecDeque<_>>::new();
        for (place, member) in spawner
            .spawn_slots()
            .zip(rules.spawners[spawner.kind as usize].members.iter().cycle())
        {
            free.entry(Some(rules.object_types[usize::from(member.kind)].name))
                .or_default()
                .push_back(place);
        }
        for ((kept, text), traits) in spawn_slots.iter().zip(members.iter().cycle()).zip(traits) {
            let Some(place) = free
                .get_mut(&name(text))
                .and_then(|places| places.pop_front())
            else {
                continue;
            };
            let spawn_slot = &mut spawners.spawn_slots[place];
            match kept {
                KeptSpawnSlot::Lives(object) if objects.ids.row(*object).is_some() => {
                    spawn_slot.fate = Fate::LIVES;
                    spawn_slot.object = *object;
                }
                KeptSpawnSlot::Dead(object, died_at) => {
                    spawn_slot.fate = Fate::DEAD;
                    spawn_slot.died_at = *died_at;
                    spawn_slot.object =
                        objects.ids.row(*object).map_or(ObjectId::NULL, |_| *object);
                }
                KeptSpawnSlot::Away(health, level, items)
                    if *health > 0.0 && health.is_finite() =>
                {
                    spawn_slot.fate = Fate::AWAY;
                    spawn_slot.health = *health;
                    spawn_slot.level = *level.max(&1);
                    spawn_slot.inventory = Inventory::default();
                    if let Some(traits) = traits {
                        spawners.vanished.restore(setting, place, traits, lost);
                    }
                    for (text, count) in items {
                        let item = rules
                            .items
                            .iter()
                            .position(|&item| Some(item) == name(text));
                        lost.extend(
                            item.and_then(|item| {
                                spawn_slot.inventory.set(item as u16, *count).ok()
                            })
                            .is_none()
                            .then_some((ObjectId::NULL, text.as_str())),
                        );
                    }
                }
                _ => {}
            }
            if !spawn_slot.object.is_null() {
                objects.spawn_slot[spawn_slot.object.index()] = place as u32 + 1;
            }
        }
    }
}
