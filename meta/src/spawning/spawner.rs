//! Spawners. Each has a spawn slot for every object that it stands for, which remembers that
//! object's fate.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::{Validity, is_point};
use populace_core::{
    EventKind, Events, Marker, ObjectId, Time, code, ensure, hash_key, seconds, state,
};

use std::num::NonZeroU16;

use crate::spawning::kind::{Member, Returns};
use crate::spawning::vanished::Vanished;
use crate::{Cohesion, Far, Inventory, Population, Presence, Setting};

/// The most objects that one spawner stands for.
pub const MAX_BERTHS: usize = 65_536;
/// A frame goes on to another spawner only while it has made fewer objects than this.
const MADE_IN_A_FRAME: usize = 64;
/// A vanished object is made again when a viewer is within this share of the range at which it
/// vanishes.
const WAKES: f32 = 0.85;

code! {
    /// What has become of the object of a spawn slot.
    pub struct Fate {
        /// The object is yet to be made.
        UNMADE = 0,
        /// The object is alive.
        LIVES = 1,
        /// The object has vanished, and is made again as it was.
        AWAY = 2,
        /// The object has died, or the host has removed it.
        DEAD = 3,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SpawnSlot {
    /// The slot's object, alive or dead. Null while it does not exist.
    pub(crate) object: ObjectId,
    /// When the object died, on the play clock and on the game clock.
    pub(crate) died_at: [Time; 2],
    /// What the object had when it vanished.
    pub(crate) inventory: Inventory,
    pub(crate) health: f32,
    pub(crate) level: u16,
    pub(crate) fate: Fate,
    padding: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Spawner {
    pub(crate) key: u64,
    pub(crate) position: Vec3,
    pub(crate) facing: Vec3,
    /// The spawner's own radius, or zero for that of its kind.
    pub(crate) radius: f32,
    /// The spawner's kind, as an index into `Rules::spawners`, and how many times it makes that
    /// kind.
    pub(crate) kind: u32,
    pub(crate) count: u32,
    /// The spawner's first spawn slot, and the end of its slots.
    pub(crate) spawn_slots: [u32; 2],
    pub(crate) is_disabled: u16,
    /// 1 if the spawner is not one of the level's own.
    pub(crate) is_added: u16,
}

impl Spawner {
    pub(crate) fn spawn_slots(&self) -> std::ops::Range<usize> {
        self.spawn_slots[0] as usize..self.spawn_slots[1] as usize
    }
}

#[derive(Default)]
pub(crate) struct Spawners {
    pub(crate) all: Vec<Spawner>,
    pub(crate) spawn_slots: Vec<SpawnSlot>,
    pub(crate) vanished: Vanished,
    /// The spawner whose turn is next, and how many are owed a turn. Each gets one in every second.
    next: u32,
    pub(crate) owed: f32,
}

state!(Spawners {
    "all" = all,
    "berths" = spawn_slots,
    "vanished" = vanished,
    "next" = next,
    "owed" = owed,
});

impl Spawners {
    /// Adds a spawner that makes `what`, unless content has no such thing or the spawner would make
    /// too much.
    pub(crate) fn add(
        &mut self,
        setting: &Setting<'_>,
        what: &str,
        spawner: Spawner,
    ) -> Result<(), String> {
        let kinds = &setting.rules.spawners;
        let first = self.spawn_slots.len();
        let texts = kinds.iter().map(|kind| setting.names.text(kind.name));
        let kind = texts
            .clone()
            .position(|text| text == what)
            .ok_or_else(|| populace_core::unknown("spawner or type", what, texts))?;
        let count = kinds[kind]
            .members
            .len()
            .saturating_mul(spawner.count as usize);
        if count > MAX_BERTHS {
            return Err(format!("a spawner makes at most {MAX_BERTHS} objects"));
        }
        self.spawn_slots.resize(first + count, SpawnSlot::zeroed());
        self.vanished.resize(setting, first + count);
        self.all.push(Spawner {
            kind: kind as u32,
            spawn_slots: [first as u32, (first + count) as u32],
            ..spawner
        });
        self.owed = self.all.len() as f32;
        Ok(())
    }

    /// Adds the spawner that a marker describes.
    pub(crate) fn add_marker(
        &mut self,
        setting: &Setting<'_>,
        marker: &Marker,
        is_added: bool,
    ) -> Result<(), String> {
        let key = hash_key(&marker.key);
        let position = marker.position.into();
        let facing = marker.facing.into();
        let radius = marker.size[0] / 2.0;
        self.add(
            setting,
            &marker.what,
            Spawner {
                key,
                position,
                facing,
                radius,
                count: marker.count,
                is_added: is_added.into(),
                ..Spawner::zeroed()
            },
        )
    }
}

impl Population {
    pub(crate) fn validate_spawners(&self, setting: &Setting<'_>) -> Validity {
        let Spawners {
            all,
            spawn_slots,
            owed,
            ..
        } = &self.spawners;
        let mut end = 0;
        let mut has_spawn_slots = |it: &Spawner| {
            let size = setting
                .rules
                .spawners
                .get(it.kind as usize)
                .map(|kind| kind.size() * it.count as usize);
            size.is_some_and(|size| {
                it.spawn_slots() == (end..end + size) && {
                    end += size;
                    size <= MAX_BERTHS
                }
            })
        };
        let is_placed = |it: &Spawner| {
            is_point(it.position) && it.facing.length() < 1.1 && (0.0..=1e5).contains(&it.radius)
        };
        let is_spawn_slot = |(it, own): (&SpawnSlot, u32)| {
            let has_object = self
                .ids
                .row(it.object)
                .is_some_and(|row| self.objects.spawn_slot[row] == own);
            match it.fate {
                Fate::LIVES => has_object,
                Fate::DEAD => has_object || it.object.is_null(),
                Fate::AWAY => {
                    it.object.is_null()
                        && it.health > 0.0
                        && it.health.is_finite()
                        && it.inventory.is_valid(setting.rules)
                }
                fate => fate == Fate::UNMADE && it.object.is_null(),
            }
        };
        ensure! {
            "each spawner has a spawn slot for each member": all.iter().all(&mut has_spawn_slots) && end == spawn_slots.len(),
            "each spawner is finite": all.iter().all(is_placed) && (0.0..=all.len() as f32).contains(owed),
            "a spawn slot and its object know each other": spawn_slots.iter().zip(1..).all(is_spawn_slot)
                && self.objects.spawn_slot.iter().filter(|&&spawn_slot| spawn_slot != 0).count()
                    == spawn_slots.iter().filter(|spawn_slot| !spawn_slot.object.is_null()).count(),
        }
        self.spawners.vanished.validate(setting, spawn_slots.len())
    }

    /// The number of the spawner with this key.
    pub fn find_spawner(&self, key: &str) -> Option<usize> {
        let key = hash_key(key);
        self.spawners
            .all
            .iter()
            .position(|spawner| spawner.key == key)
    }

    /// Adds a spawner with a new key, or says why not.
    pub fn add_spawner(&mut self, setting: &Setting<'_>, marker: &Marker) -> Result<(), String> {
        self.spawners.add_marker(setting, marker, true)
    }

    /// Lets a spawner make objects, or stops it. The objects that it has made stay.
    pub fn enable_spawner(&mut self, spawner: usize, enabled: bool) {
        self.spawners.all[spawner].is_disabled = (!enabled).into();
    }

    /// The objects of a spawner that are there now, alive or dead, in the order of its members.
    pub fn spawned(&self, spawner: usize) -> impl Iterator<Item = ObjectId> + '_ {
        self.spawners.spawn_slots[self.spawners.all[spawner].spawn_slots()]
            .iter()
            .map(|spawn_slot| spawn_slot.object)
            .filter(|object| !object.is_null())
    }

    /// Records in an object's spawn slot, if it has one, that the object has died or come back to
    /// life.
    pub(crate) fn note_fate(&mut self, setting: &Setting<'_>, row: usize, is_dead: bool) {
        let spawn_slot = self
            .spawners
            .spawn_slots
            .get_mut((self.objects.spawn_slot[row] as usize).wrapping_sub(1));
        if let Some(spawn_slot) =
            spawn_slot.filter(|spawn_slot| (spawn_slot.fate == Fate::DEAD) != is_dead)
        {
            spawn_slot.fate = if is_dead { Fate::DEAD } else { Fate::LIVES };
            spawn_slot.died_at = [setting.clocks.play, setting.clocks.game];
        }
    }

    /// Detaches an object from its spawn slot, which remembers the object as it is.
    pub(crate) fn leave_spawn_slot(&mut self, row: usize) {
        let objects = &mut self.objects;
        if let Some(spawn_slot) = self
            .spawners
            .spawn_slots
            .get_mut((std::mem::take(&mut objects.spawn_slot[row]) as usize).wrapping_sub(1))
        {
            spawn_slot.object = ObjectId::NULL;
            spawn_slot.inventory = objects.inventory[row];
            spawn_slot.health = objects.health[row];
            spawn_slot.level = objects.level[row];
            spawn_slot.fate = spawn_slot.fate.max(Fate::AWAY);
        }
    }

    /// Makes an object vanish, with the mount that it was made with.
    pub(crate) fn vanish(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        let mount = self.ids.row(self.objects.riding[row].bond);
        let spawn_slot = self.objects.spawn_slot[row];
        if self.doom(row, events) {
            self.stow(setting, row);
            let is_own = |&mount: &usize| {
                spawn_slot != 0
                    && self.objects.spawn_slot[mount] == spawn_slot + 1
                    && self.may_go(mount)
            };
            if let Some(mount) = mount
                .filter(is_own)
                .filter(|&mount| self.doom(mount, events))
            {
                self.stow(setting, mount);
            }
        }
    }

    /// Stores all that a vanishing object has in its spawn slot. The dead keep nothing.
    fn stow(&mut self, setting: &Setting<'_>, row: usize) {
        if self.objects.health[row] > 0.0 {
            self.keep_traits(setting, row);
        }
        self.leave_spawn_slot(row);
    }

    /// Whether nobody would miss the object in `row`.
    fn may_go(&self, row: usize) -> bool {
        self.objects.presence[row] == Presence::VIRTUAL
            && self.objects.quest[row] == 0
            && !self.objects.is_suspended(row)
    }

    /// Runs the spawners whose turn it is. Returns false if the population has no room for what a
    /// spawner makes.
    pub fn spawn(&mut self, setting: &Setting<'_>, events: &mut Events) -> bool {
        let count = self.spawners.all.len();
        let before = self.ids.live();
        let mut has_room = true;
        self.spawners.owed =
            (self.spawners.owed + count as f32 * seconds(setting.clocks.step)).min(count as f32);
        while self.spawners.owed >= 1.0
            && (setting.is_skipping() || self.ids.live() - before < MADE_IN_A_FRAME)
        {
            let spawner = self.spawners.next as usize % count;
            self.spawners.next = spawner as u32 + 1;
            self.spawners.owed -= 1.0;
            has_room &= self.tend(setting, spawner, false, events);
        }
        has_room
    }

    /// Makes the objects that a spawner lacks, as far as its rules allow. If the spawner
    /// `is_wanted`, no viewer need be near.
    pub fn tend(
        &mut self,
        setting: &Setting<'_>,
        number: usize,
        is_wanted: bool,
        events: &mut Events,
    ) -> bool {
        let spawner = self.spawners.all[number];
        if spawner.is_disabled == 1
            || self.spawners.spawn_slots[spawner.spawn_slots()]
                .iter()
                .all(|spawn_slot| spawn_slot.fate == Fate::LIVES)
        {
            return true;
        }
        let kind = &setting.rules.spawners[spawner.kind as usize];
        let distance = self.viewer_distance(spawner.position);
        self.replace_dead(setting, &spawner, distance, events);
        for (spawn_slot, (member, next)) in spawner.spawn_slots().zip(
            kind.members
                .iter()
                .cycle()
                .zip(kind.members.iter().cycle().skip(1)),
        ) {
            let object_type = &setting.rules.object_types[usize::from(member.kind)];
            let is_near = || {
                distance
                    < WAKES
                        * Self::far_range(setting, setting.rules.presence.reach(object_type.size))
            };
            // A mount comes with its rider, unless it has vanished by itself.
            let has_turn = self.lacks(spawn_slot)
                && (!member.is_mount
                    || (self.spawners.spawn_slots[spawn_slot].fate == Fate::AWAY
                        && !self.lacks(spawn_slot - 1)));
            let is_exempt = object_type.is_mandatory;
            if !has_turn || !(object_type.far != Far::Vanishes || is_wanted || is_near()) {
                continue;
            } else if self.ids.capacity() - self.ids.live() < 1 + usize::from(next.is_mount) {
                return false;
            }
            let carrier = if next.is_mount && self.lacks(spawn_slot + 1) {
                next
            } else {
                member
            };
            let spot = self.spot_for(setting, &spawner, spawn_slot, carrier.kind, is_exempt);
            let row = self.make(setting, &spawner, spawn_slot, member, spot, events);
            if carrier.is_mount && !member.is_mount {
                let mount = self.make(setting, &spawner, spawn_slot + 1, next, spot, events);
                self.mount(setting, row, mount, true, events);
            }
            let first =
                spawn_slot - (spawn_slot - spawner.spawn_slots().start) % kind.members.len();
            if kind.is_group
                && let Some(leader) = self.living(self.spawners.spawn_slots[first].object)
            {
                for nth in (0..kind.members.len()).filter(|&nth| {
                    !kind.members[nth].is_mount
                        && (spawn_slot == first || spawn_slot == first + nth)
                }) {
                    let is_free = |&row: &usize| self.objects.leader[row].is_null();
                    if let Some(row) = self
                        .living(self.spawners.spawn_slots[first + nth].object)
                        .filter(is_free)
                    {
                        self.join_group(setting, [row, leader], Cohesion::HARD, events);
                    }
                }
            }
        }
        true
    }

    fn lacks(&self, spawn_slot: usize) -> bool {
        matches!(
            self.spawners.spawn_slots[spawn_slot].fate,
            Fate::UNMADE | Fate::AWAY
        )
    }

    /// Frees the spawn slots of those who have been dead for long enough, if no viewer is near.
    fn replace_dead(
        &mut self,
        setting: &Setting<'_>,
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
                member.is_mount || is_due(&self.spawners.spawn_slots[spawn_slot])
            })
        };
        if distance <= beyond.map_or(setting.rules.presence.bulk_range.0, |metres| metres.0)
            || (together && !are_all_due())
        {
            return;
        }
        let mut rider_returns = false;
        for (spawn_slot, member) in members() {
            let is_due = is_due(&self.spawners.spawn_slots[spawn_slot]);
            let row = self.ids.row(self.spawners.spawn_slots[spawn_slot].object);
            // A mount comes only with its rider. The old mount stays if anyone has a use for it.
            let is_spare = |row: usize| {
                self.may_go(row)
                    && !self.objects.riding[row].has_kin()
                    && self.objects.riding[row].bond.is_null()
            };
            let wants = if member.is_mount {
                rider_returns
            } else {
                is_due
            };
            let is_gone =
                wants && row.is_none_or(is_spare) && row.is_none_or(|row| self.doom(row, events));
            rider_returns = is_gone && !member.is_mount;
            if is_gone || (wants && member.is_mount) {
                if let Some(row) = row {
                    self.leave_spawn_slot(row);
                }
                self.spawners.spawn_slots[spawn_slot] = SpawnSlot::zeroed();
            }
        }
    }

    fn make(
        &mut self,
        setting: &Setting<'_>,
        spawner: &Spawner,
        place: usize,
        member: &Member,
        spot: Vec3,
        events: &mut Events,
    ) -> usize {
        let id = self
            .create(setting, member.kind, spot, spawner.facing)
            .expect("there is room");
        let row = id.index();
        let objects = &mut self.objects;
        let spawn_slot = &mut self.spawners.spawn_slots[place];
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
        self.return_traits(setting, row, place);
        events.note(
            EventKind::Created,
            id,
            self.object_type(setting.rules, row).name,
        );
        row
    }
}
