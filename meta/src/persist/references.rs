//! The references from objects to content, to the level and to each other, by name and by key. A
//! reload, a swap of the level and a load after a patch each write the references down, and restore
//! them afterwards.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{Events, NONE, Name, ObjectId, Time, flat_direction, stored_position};
use serde::{Deserialize, Serialize};

use crate::needs::flee::Fright;
use crate::needs::routine::{Motive, Stretch};
use crate::objects::label::Given;
use crate::spawning::spawner::{Fate, SpawnSlot, Spawner};
use crate::spawning::vanished::KeptTraits;
use crate::{
    Adjustment, AdjustmentKind, Behaviour, Cohesion, Inventory, Population, QuestDirective, Setting,
};

/// All references, by name and by key. Saves hold this, so its layout never changes.
#[derive(Serialize, Deserialize)]
pub struct PersistentReferences {
    /// The keys of the static objects that are disabled.
    disabled: Vec<String>,
    spawners: Vec<KeptSpawner>,
    labels: Vec<(ObjectId, String)>,
    /// Each object that a quest holds, with that quest and any schedule from it.
    holds: Vec<(ObjectId, u64, String)>,
    goals: Vec<KeptGoal>,
    /// Each member with its leader, and 1 if the group is hard or 2 if it is soft.
    groups: Vec<(ObjectId, ObjectId, u8)>,
    /// Each rider with its parent or null, and the mount that it has a bond with or null; by seat.
    riders: Vec<[ObjectId; 3]>,
    /// Each frightened object, with the fright's end, place and need.
    frights: Vec<(ObjectId, Time, Vec3, String)>,
    /// Two factions, and whether the host has made the first hostile to the second.
    relations: Vec<([String; 2], bool)>,
    /// The traits kept for each spawn slot whose object has vanished, in order. A save has these in
    /// a chunk of their own.
    #[serde(skip)]
    pub(crate) vanished: Vec<KeptTraits>,
}

#[derive(Serialize, Deserialize)]
struct KeptSpawner {
    key: u64,
    is_disabled: bool,
    /// For a spawner that is not the level's own: what it makes, its position, facing, radius and
    /// count.
    added: Option<(String, Vec3, Vec3, f32, u32)>,
    /// The type of each member of the spawner's kind.
    members: Vec<String>,
    spawn_slots: Vec<KeptSpawnSlot>,
}

#[derive(Serialize, Deserialize)]
enum KeptSpawnSlot {
    Unmade,
    Lives(ObjectId),
    /// The object has vanished, with this health, level and items.
    Away(f32, u16, Vec<(String, u32)>),
    Dead(ObjectId, [Time; 2]),
}

#[derive(Serialize, Deserialize)]
struct KeptGoal {
    object: ObjectId,
    need: String,
    position: Option<Vec3>,
    place: Option<String>,
    target: ObjectId,
    waits: (ObjectId, f32),
    rank: i32,
    /// The share of the goal's time that is yet to be spent.
    left: f32,
}

const COHESIONS: [Cohesion; 3] = [Cohesion::LOOSE, Cohesion::HARD, Cohesion::SOFT];

impl Population {
    /// Whether the object in `row` has a slot for a need of its own type. Any other need is chosen again after a change.
    pub(crate) fn keeps_need(&self, row: usize) -> bool {
        let routine = &self.objects.routine[row];
        routine.claim.thing().is_some()
            && routine.motive == Motive::OWN
            && routine.stretch == Stretch::DIRECT
            && self.objects.schedule[row] == 0
    }

    /// Writes down the references by name and by key.
    pub fn references(&self, setting: &Setting<'_>) -> PersistentReferences {
        let objects = &self.objects;
        let rules = setting.rules;
        let text = |name: Name| setting.names.text(name).to_owned();
        let key = |object: usize| setting.statics.key(object).map(str::to_owned);
        let rows = || self.ids.iter().map(|id| (id, id.index()));
        let closed = (0..setting.statics.slots().len()).filter(|&slot| self.slots.is_closed(slot));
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
            spawn_slots: self.spawners.spawn_slots[it.spawn_slots()]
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
                        && std::ptr::eq(it, &self.goals(it.object.index())[0]) =>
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
                text(self.schedule(rules, row).name)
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
        let away = self
            .spawners
            .spawn_slots
            .iter()
            .enumerate()
            .filter(|(_, spawn_slot)| spawn_slot.fate == Fate::AWAY);
        PersistentReferences {
            vanished: away
                .map(|(spawn_slot, _)| self.spawners.vanished.by_name(setting, spawn_slot))
                .collect(),
            disabled,
            spawners: self.spawners.all.iter().map(spawner).collect(),
            labels: self
                .given
                .iter()
                .map(|given| (self.id(given.row as usize), text(given.label)))
                .collect(),
            holds: rows()
                .filter(|&(_, row)| objects.quest[row] != 0)
                .map(|(id, row)| (id, objects.quest[row], schedule(row)))
                .collect(),
            goals: self.directives.iter().map(goal).collect(),
            groups: rows()
                .filter(|&(_, row)| !objects.leader[row].is_null())
                .map(|(id, row)| (id, objects.leader[row], cohesion(row)))
                .collect(),
            riders,
            frights: rows().filter_map(fright).collect(),
            relations: self
                .relations
                .iter()
                .map(|it| (it.pair.map(text), it.is_hostile == 1))
                .collect(),
        }
    }

    /// Writes down the references, and cuts those that go by a number in content or in the level.
    pub fn cut_references(
        &mut self,
        setting: &Setting<'_>,
        events: &mut Events,
    ) -> PersistentReferences {
        let references = self.references(setting);
        for row in 0..self.ids.rows() {
            if self.objects.routine[row].need != 0 && !self.keeps_need(row) {
                self.rethink(setting, row, events);
            }
            if self.objects.schedule[row] != 0 {
                self.swap_schedule(setting, row, None);
            }
            let objects = &mut self.objects;
            objects.fright[row] = Zeroable::zeroed();
            objects.membership[row].need = 0;
            objects.routine[row].previous = 0;
            objects.spawn_slot[row] = 0;
        }
        self.directives.clear();
        self.given.clear();
        self.relations.clear();
        references
    }

    /// Restores the references, and returns what no longer fits. Groups and families that are there
    /// already stay as they are.
    pub fn retie(
        &mut self,
        setting: &Setting<'_>,
        references: &PersistentReferences,
        events: &mut Events,
    ) -> Vec<Adjustment> {
        let rules = setting.rules;
        let mut lost = Vec::new();
        let quiet = &mut Events::with_capacity(0);
        let name = |text: &str| setting.names.find(text);
        let is_valid = |point: Vec3| stored_position(point).is_some();
        self.recell(setting);
        references
            .disabled
            .iter()
            .filter_map(|key| setting.statics.find(key))
            .for_each(|object| self.enable_static(setting, object, false, quiet));
        self.retie_spawners(setting, references, &mut lost);
        for (pair, is_hostile) in &references.relations {
            match pair
                .each_ref()
                .map(|text| name(text).filter(|name| rules.factions.contains(name)))
            {
                [Some(own), Some(other)] => self.set_hostile([own, other], *is_hostile),
                [own, _] => lost.push((ObjectId::NULL, &pair[usize::from(own.is_some())])),
            }
        }
        for (object, text) in &references.labels {
            match (
                self.ids.row(*object),
                name(text).filter(|label| rules.labels.contains(label)),
            ) {
                (Some(row), Some(label)) => self.given.push(Given {
                    row: row as u32,
                    label,
                }),
                (Some(_), None) => lost.push((*object, text.as_str())),
                _ => {}
            }
        }
        self.given.sort_unstable();
        self.reserve_labels();
        self.find_the_sought(rules);
        for &(object, leader, cohesion) in &references.groups {
            // A group whose leader is gone is no more.
            let is_new = |&row: &usize| self.objects.leader[row].is_null();
            if let Some(row) = self.ids.row(object).filter(is_new)
                && let Some(leader) = self.ids.row(leader)
                && let Some(&cohesion) = COHESIONS.get(usize::from(cohesion))
            {
                if self.objects.leader[leader].is_null() {
                    self.relink(leader, leader, cohesion);
                }
                if row != leader && self.objects.leader[leader].index() == leader {
                    self.relink(row, leader, cohesion);
                }
            }
        }
        for &[object, parent, mount] in &references.riders {
            let Some(row) = self.ids.row(object) else {
                continue;
            };
            let drives = parent == mount;
            if let Some(parent) = self
                .ids
                .row(parent)
                .filter(|&parent| self.why_not_mount(setting, row, parent, drives).is_none())
            {
                self.mount(setting, row, parent, drives, quiet);
            } else if let Some(other) = self.living(mount).filter(|&other| {
                other != row
                    && self.objects.riding[other].bond.is_null()
                    && self.objects.riding[row].bond.is_null()
            }) {
                self.objects.riding[row].bond = mount;
                self.objects.riding[other].bond = object;
                self.objects.is_steed[other] = 1;
            }
            let own = if self.objects.drives(row) {
                parent.index()
            } else {
                row
            };
            if drives
                && self.objects.journey[row].own_profile != self.object_type(rules, own).profile
            {
                self.set_profile(setting, row, self.object_type(rules, own).profile, quiet);
            }
            self.objects.paces[row] = self.objects.paces[own];
        }
        for (object, quest, text) in &references.holds {
            let Some(row) = self.ids.row(*object) else {
                continue;
            };
            let schedule = rules
                .schedules
                .iter()
                .position(|schedule| Some(schedule.name) == name(text));
            lost.extend(
                (schedule.is_none() && !text.is_empty()).then_some((*object, text.as_str())),
            );
            self.acquire(setting, row, *quest, quiet);
            self.set_schedule(setting, row, schedule, quiet);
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
            if self
                .ids
                .row(*object)
                .is_none_or(|row| self.objects.quest[row] == 0)
            {
                continue;
            }
            let found = place.as_ref().map_or(Some(NONE), |key| {
                setting.statics.find(key).map(|place| place as u32)
            });
            let (Some(number), Some(place), true) = (
                name(need).and_then(|name| rules.need(name)),
                found,
                position.is_none_or(is_valid),
            ) else {
                let event = populace_core::Event::new(
                    populace_core::EventKind::QuestGoalFailed,
                    *object,
                    name(need).unwrap_or_default(),
                    populace_core::Reason::Reload.into(),
                );
                events.push(self.signed(event));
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
            self.rethink(setting, object.index(), quiet);
            self.directives.push(directive);
        }
        self.directives
            .sort_by_key(|directive| directive.object.index());
        for &(object, until, from, ref text) in references
            .frights
            .iter()
            .filter(|fright| is_valid(fright.2))
        {
            let need = name(text)
                .and_then(|name| rules.need(name))
                .filter(|&need| rules.needs[need].behaviour == Behaviour::Flee);
            if let Some((row, need)) = self.living(object).zip(need) {
                self.objects.fright[row] = Fright::new(until, from, need);
                self.rethink(setting, row, quiet);
            }
        }
        lost.into_iter()
            .map(|(object, name)| Adjustment::of(self, AdjustmentKind::ValueLost, object, name))
            .collect()
    }

    /// The nth object of a type at a spawner gets the spawn slot of the nth of that type now.
    fn retie_spawners<'a>(
        &mut self,
        setting: &Setting<'_>,
        references: &'a PersistentReferences,
        lost: &mut Vec<(ObjectId, &'a str)>,
    ) {
        let rules = setting.rules;
        let name = |text: &str| setting.names.find(text);
        self.spawners = Self::spawners_of(setting, |_, _| {});
        let mut numbers: std::collections::BTreeMap<_, _> = self
            .spawners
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
                    && self.spawners.add(setting, what, spawner(facing)).is_ok()
                {
                    numbers.insert(*key, self.spawners.all.len() - 1);
                } else {
                    lost.push((ObjectId::NULL, what));
                }
            }
            let Some(spawner) = numbers
                .get(key)
                .map(|&number| &mut self.spawners.all[number])
            else {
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
            for ((kept, text), traits) in spawn_slots.iter().zip(members.iter().cycle()).zip(traits)
            {
                let Some(place) = free
                    .get_mut(&name(text))
                    .and_then(|places| places.pop_front())
                else {
                    continue;
                };
                let spawn_slot = &mut self.spawners.spawn_slots[place];
                match kept {
                    KeptSpawnSlot::Lives(object) if self.ids.row(*object).is_some() => {
                        spawn_slot.fate = Fate::LIVES;
                        spawn_slot.object = *object;
                    }
                    KeptSpawnSlot::Dead(object, died_at) => {
                        spawn_slot.fate = Fate::DEAD;
                        spawn_slot.died_at = *died_at;
                        spawn_slot.object =
                            self.ids.row(*object).map_or(ObjectId::NULL, |_| *object);
                    }
                    KeptSpawnSlot::Away(health, level, items)
                        if *health > 0.0 && health.is_finite() =>
                    {
                        spawn_slot.fate = Fate::AWAY;
                        spawn_slot.health = *health;
                        spawn_slot.level = *level.max(&1);
                        spawn_slot.inventory = Inventory::default();
                        if let Some(traits) = traits {
                            self.spawners.vanished.restore(setting, place, traits, lost);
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
                    self.objects.spawn_slot[spawn_slot.object.index()] = place as u32 + 1;
                }
            }
        }
    }
}
