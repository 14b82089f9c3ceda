//! Spawners. Each has a spawn slot for every object that it stands for, which remembers that
//! object's fate.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::{Validity, is_point};
use populace_core::{
    Event, EventKind, Events, Marker, MarkerKind, Name, ObjectId, Time, code, ensure, hash_key,
    state,
};

use crate::spawning::vanished;
use crate::spawning::vanished::Vanished;
use crate::{Inventory, Objects, Presence, Setting, objects};

/// The most objects that one spawner stands for.
pub const MAX_SPAWN_SLOTS: usize = 65_536;
/// A frame goes on to another spawner only while it has made fewer objects than this.
pub(crate) const MADE_IN_A_FRAME: usize = 64;
/// A vanished object is made again when a viewer is within this share of the range at which it
/// vanishes.
pub(crate) const REAPPEARS_WITHIN: f32 = 0.85;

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
    pub(crate) padding: u8,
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

/// The spawners of a world, with what each has made.
#[derive(Default)]
pub struct Spawners {
    pub(crate) all: Vec<Spawner>,
    pub(crate) spawn_slots: Vec<SpawnSlot>,
    pub(crate) vanished: Vanished,
    /// The spawner whose turn is next, and how many are owed a turn. Each gets one in every second.
    pub(crate) next: u32,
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
        if count > MAX_SPAWN_SLOTS {
            return Err(format!("a spawner makes at most {MAX_SPAWN_SLOTS} objects"));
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

/// The spawners of the level. `refused` hears of each marker that content has no use for, and
/// why.
pub(crate) fn spawners_of(
    setting: &Setting<'_>,
    mut refused: impl FnMut(&Marker, String),
) -> Spawners {
    let mut spawners = Spawners::default();
    for marker in setting
        .markers
        .iter()
        .filter(|marker| marker.kind == MarkerKind::Spawner)
    {
        spawners
            .add_marker(setting, marker, false)
            .unwrap_or_else(|cause| refused(marker, cause));
    }
    spawners
}

/// Says what is wrong with each spawner of the level that makes nothing.
pub fn check_spawners(setting: &Setting<'_>, refused: impl FnMut(&Marker, String)) {
    spawners_of(setting, refused);
}

pub(crate) fn validate_spawners(
    setting: &Setting<'_>,
    objects: &Objects,
    spawners: &Spawners,
) -> Validity {
    let Spawners {
        all,
        spawn_slots,
        owed,
        ..
    } = spawners;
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
                size <= MAX_SPAWN_SLOTS
            }
        })
    };
    let is_placed = |it: &Spawner| {
        is_point(it.position) && it.facing.length() < 1.1 && (0.0..=1e5).contains(&it.radius)
    };
    let is_spawn_slot = |(it, own): (&SpawnSlot, u32)| {
        let has_object = objects
            .ids
            .row(it.object)
            .is_some_and(|row| objects.spawn_slot[row] == own);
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
            && objects.spawn_slot.iter().filter(|&&spawn_slot| spawn_slot != 0).count()
                == spawn_slots.iter().filter(|spawn_slot| !spawn_slot.object.is_null()).count(),
    }
    spawners.vanished.validate(setting, spawn_slots.len())
}

/// The number of the spawner with this key.
pub fn find_spawner(spawners: &Spawners, key: &str) -> Option<usize> {
    let key = hash_key(key);
    spawners.all.iter().position(|spawner| spawner.key == key)
}

/// Adds a spawner with a new key, or says why not.
pub fn add_spawner(
    setting: &Setting<'_>,
    spawners: &mut Spawners,
    marker: &Marker,
) -> Result<(), String> {
    spawners.add_marker(setting, marker, true)
}

/// Lets a spawner make objects, or stops it. The objects that it has made stay.
pub fn enable_spawner(spawners: &mut Spawners, spawner: usize, enabled: bool) {
    spawners.all[spawner].is_disabled = (!enabled).into();
}

/// The objects of a spawner that are there now, alive or dead, in the order of its members.
pub fn spawned(spawners: &Spawners, spawner: usize) -> impl Iterator<Item = ObjectId> + '_ {
    spawners.spawn_slots[spawners.all[spawner].spawn_slots()]
        .iter()
        .map(|spawn_slot| spawn_slot.object)
        .filter(|object| !object.is_null())
}

/// Records in an object's spawn slot, if it has one, that the object has died or come back to
/// life.
pub(crate) fn note_fate(
    setting: &Setting<'_>,
    objects: &Objects,
    spawners: &mut Spawners,
    row: usize,
    is_dead: bool,
) {
    let spawn_slot = spawners
        .spawn_slots
        .get_mut((objects.spawn_slot[row] as usize).wrapping_sub(1));
    if let Some(spawn_slot) =
        spawn_slot.filter(|spawn_slot| (spawn_slot.fate == Fate::DEAD) != is_dead)
    {
        spawn_slot.fate = if is_dead { Fate::DEAD } else { Fate::LIVES };
        spawn_slot.died_at = [setting.clocks.play, setting.clocks.game];
    }
}

/// Detaches an object from its spawn slot, which remembers the object as it is.
pub(crate) fn leave_spawn_slot(objects: &mut Objects, spawners: &mut Spawners, row: usize) {
    if let Some(spawn_slot) = spawners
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
pub fn vanish(
    setting: &Setting<'_>,
    objects: &mut Objects,
    spawners: &mut Spawners,
    row: usize,
    events: &mut Events,
) {
    let mount = objects.ids.row(objects.riding[row].bond);
    let spawn_slot = objects.spawn_slot[row];
    if doom(objects, row, events) {
        stow(setting, objects, spawners, row);
        let is_own = |&mount: &usize| {
            spawn_slot != 0 && objects.spawn_slot[mount] == spawn_slot + 1 && may_go(objects, mount)
        };
        if let Some(mount) = mount
            .filter(is_own)
            .filter(|&mount| doom(objects, mount, events))
        {
            stow(setting, objects, spawners, mount);
        }
    }
}

/// Stores all that a vanishing object has in its spawn slot. The dead keep nothing.
fn stow(setting: &Setting<'_>, objects: &mut Objects, spawners: &mut Spawners, row: usize) {
    if objects.health[row] > 0.0 {
        vanished::keep_traits(setting, objects, spawners, row);
    }
    leave_spawn_slot(objects, spawners, row);
}

/// Whether nobody would miss the object in `row`.
pub(crate) fn may_go(objects: &Objects, row: usize) -> bool {
    objects.presence[row] == Presence::VIRTUAL
        && objects.quest[row] == 0
        && !objects.is_suspended(row)
}

/// Lists a virtual object for the engine to remove. Returns false if the list has no room.
pub(crate) fn doom(objects: &mut Objects, row: usize, events: &mut Events) -> bool {
    let id = objects.id(row);
    let has_room = objects.doomed.len() < objects.doomed.capacity();
    if has_room && !objects.doomed.contains(&id) {
        events.push(objects::signed(
            objects,
            Event::new(EventKind::Removed, id, Name::default(), Default::default()),
        ));
        objects.doomed.push(id);
    }
    has_room
}
