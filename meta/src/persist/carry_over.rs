//! Loading a save that was made with other content, another level or another release.
//!
//! Such a save's numbers mean nothing any more. Beside its tables it has the name of each thing in content, and the
//! key of each static object in use. From those and the few columns that are read here, each object is made anew.
//! These chunks are the lasting part of the format: a change to their layout needs a new version, and its migration goes here.

use glam::Vec3;
use populace_core::{
    Archive, ClockKind, Damage, Events, Heading, Name, Names, ObjectId, Random, flat_direction,
    stored_position,
};

use crate::objects::{lifecycle, property};
use crate::persist::glossary::{FactWords, Glossary, TypeWords};
use crate::persist::relocate::Whereabouts;
use crate::persist::{reconnect, reload, relocate};
use crate::{
    Adjustment, AdjustmentKind, Control, Inventory, MAX_NEEDS, ObjectTables, Presences, Property,
    Routine, Setting, Spawners, mortality, takeover,
};

/// Fills an empty population from a save, by name and by key. Every object keeps its id, and is virtual.
pub fn carry_over(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    spawners: &mut Spawners,
    names: &Names,
    presences: &mut Presences,
    save: &Archive<'_>,
    events: &mut Events,
) -> Result<Vec<Adjustment>, Damage> {
    let objects = &mut *tables.objects;
    save.restore("population.ids", &mut objects.ids)?;
    save.restore("population.seed", &mut objects.seed)?;
    Damage::check(objects.ids.is_valid(), "population.ids")?;
    let old = Old::read(save, objects.ids.rows())?;
    let bytes = save.rows::<u8>("whereabouts")?;
    let whereabouts: Vec<Whereabouts<'_>> = populace_core::decode(&mut &bytes[..], "whereabouts")?;
    Damage::check(whereabouts.len() == objects.ids.live(), "whereabouts")?;

    (0..objects.ids.rows()).for_each(|row| lifecycle::empty_row(objects, tables.turns, row));
    let ids: Vec<ObjectId> = objects.ids.iter().collect();
    let mut carrier = Carrier {
        tables,
        spawners,
        setting,
        names,
        old: &old,
        adjustments: Vec::new(),
    };
    carrier.world_facts();
    for (id, whereabouts) in ids.into_iter().zip(whereabouts) {
        carrier.object(id, &whereabouts)?;
    }
    // Bodies that the host has already get their agent indices first.
    let mut ids: Vec<ObjectId> = carrier.tables.objects.ids.iter().collect();
    ids.sort_by_key(|id| !old.control[id.index()].has(Control::OWN_BODY));
    for id in ids {
        if !presences.set_control(carrier.tables.objects, id.index(), old.control[id.index()]) {
            carrier.note(AdjustmentKind::NotKept, id, "");
        }
    }
    let mut adjustments = carrier.adjustments;
    let mut references: crate::persist::references::PersistentReferences = save.value("ties")?;
    if save.has("vanished") {
        references.vanished = save.value("vanished")?;
    }
    adjustments.extend(reconnect::restore_references(
        setting,
        tables,
        spawners,
        &references,
        events,
    ));
    Ok(adjustments)
}

/// The columns of a save that are carried over.
struct Old {
    glossary: Glossary,
    kind: Vec<u16>,
    facing: Vec<Vec3>,
    control: Vec<Control>,
    user_data: Vec<u64>,
    health: Vec<f32>,
    inventory: Vec<Inventory>,
    paces: Vec<[f32; 2]>,
    random: Vec<Random>,
    routine: Vec<Routine>,
    met_at: Vec<[u32; MAX_NEEDS]>,
    level: Vec<u16>,
    home: Vec<Vec3>,
    home_facing: Vec<Heading>,
    schedule: Vec<u16>,
    own_facts: Vec<Vec<f32>>,
    own_times: Vec<Vec<u64>>,
    world_facts: Vec<f32>,
    world_times: Vec<u64>,
}

impl Old {
    fn read(save: &Archive<'_>, rows: usize) -> Result<Self, Damage> {
        fn column<T: bytemuck::Pod>(
            save: &Archive<'_>,
            name: &str,
            nth: usize,
            rows: usize,
        ) -> Result<Vec<T>, Damage> {
            let name = format!("population.{name}");
            let values: Vec<T> = save.nth_rows(&name, nth)?;
            Damage::check(values.len() == rows, &name)?;
            Ok(values)
        }
        macro_rules! old {
            ($($field:ident),+; $($rest:tt)*) => {
                Self { $($field: column(save, concat!("objects.", stringify!($field)), 0, rows)?,)+ $($rest)* }
            };
        }
        let glossary: Glossary = save.value("glossary")?;
        let own_facts =
            (0..glossary.own_facts.len()).map(|fact| column(save, "own_facts", fact, rows));
        let own_facts = own_facts.collect::<Result<_, _>>()?;
        let times = |(nth, fact): (_, &FactWords)| {
            column(save, "own_times", nth, fact.drift.map_or(0, |_| rows))
        };
        let own_times = glossary
            .own_facts
            .iter()
            .enumerate()
            .map(times)
            .collect::<Result<_, _>>()?;
        let world_times = column(save, "world_times", 0, glossary.world_facts.len())?;
        let world_facts = column(save, "world_facts", 0, glossary.world_facts.len())?;
        // In a save of release 0.1, the way that each object faces stands in for the way that it was placed.
        let home_facing = if save.has("population.objects.home_facing") {
            column(save, "objects.home_facing", 0, rows)?
        } else {
            column::<Vec3>(save, "objects.facing", 0, rows)?
                .into_iter()
                .map(Heading::from)
                .collect()
        };
        Ok(
            old!(kind, facing, control, user_data, health, inventory, paces, random, routine, met_at, level, home, schedule; home_facing, glossary, own_facts, own_times, world_facts, world_times),
        )
    }
}

struct Carrier<'a, 't> {
    tables: &'a mut ObjectTables<'t>,
    spawners: &'a mut Spawners,
    setting: &'a Setting<'a>,
    names: &'a Names,
    old: &'a Old,
    adjustments: Vec<Adjustment>,
}

impl Carrier<'_, '_> {
    fn note(&mut self, kind: AdjustmentKind, object: ObjectId, name: &str) {
        let user_data = if object.is_null() {
            0
        } else {
            self.old.user_data[object.index()]
        };
        self.adjustments.push(Adjustment {
            object,
            user_data,
            ..Adjustment::of_world(kind, name)
        });
    }

    /// The place of `text` among some names of the new content.
    fn find(&self, text: &str, mut among: impl Iterator<Item = Name>) -> Option<usize> {
        self.names
            .find(text)
            .and_then(|name| among.position(|other| other == name))
    }

    fn keep(&mut self, id: ObjectId, name: &str, property: Option<Property>, value: f32) {
        let set = |property| {
            property::set_property(
                self.setting,
                self.tables.objects,
                id.index(),
                property,
                value,
            )
            .ok()
        };
        if property.and_then(set).is_none() {
            self.note(AdjustmentKind::ValueLost, id, name);
        }
    }

    fn world_facts(&mut self) {
        for (nth, words) in self.old.glossary.world_facts.iter().enumerate() {
            let fact = self.find(
                &words.name,
                self.setting.rules.world_facts.iter().map(|fact| fact.name),
            );
            self.keep_fact(
                ObjectId::NULL,
                words,
                fact.map(Property::World),
                self.old.world_facts[nth],
                self.old.world_times[nth],
            );
        }
    }

    fn keep_fact(
        &mut self,
        id: ObjectId,
        words: &FactWords,
        property: Option<Property>,
        stored: f32,
        time: u64,
    ) {
        if !reload::inherit(
            self.setting,
            self.tables.objects,
            id.index(),
            &words.declared(),
            words.default,
            stored,
            time,
            property,
        ) {
            self.note(AdjustmentKind::ValueLost, id, &words.name);
        }
    }

    fn object(&mut self, id: ObjectId, at: &Whereabouts<'_>) -> Result<(), Damage> {
        let row = id.index();
        let old = self.old;
        let setting = self.setting;
        let broken = || Damage::new(format!("object {id} makes no sense"));
        let words = old
            .glossary
            .types
            .get(usize::from(old.kind[row]))
            .ok_or_else(broken)?;
        let Some(kind) = self.find(
            &words.name,
            setting.rules.object_types.iter().map(|kind| kind.name),
        ) else {
            self.tables.objects.ids.release(id);
            self.note(AdjustmentKind::Removed, id, &words.name);
            return Ok(());
        };
        let position = stored_position(at.position).ok_or_else(broken)?;
        let facing = flat_direction(old.facing[row]).ok_or_else(broken)?;
        if !at.is_valid() {
            return Err(broken());
        }
        lifecycle::fill_row(
            setting,
            self.tables.objects,
            self.tables.turns,
            id,
            kind as u16,
            position,
            facing,
        );

        let objects = &mut *self.tables.objects;
        objects.user_data[row] = old.user_data[row];
        objects.random[row] = old.random[row];
        if words.walk_speed == setting.rules.object_types[kind].walk_speed
            && (0.0..1e3).contains(&old.paces[row][0])
        {
            objects.paces[row][0] = old.paces[row][0];
        }
        objects.level[row] = old.level[row].max(1);
        objects.home[row] = stored_position(old.home[row]).ok_or_else(broken)?;
        objects.home_facing[row] = old.home_facing[row];
        if let Some(name) = old
            .glossary
            .profiles
            .get(usize::from(at.profile))
            .filter(|name| **name != words.profile)
        {
            match self.find(
                name,
                setting.rules.profiles.iter().map(|profile| profile.name),
            ) {
                Some(profile) => self.tables.objects.journey[row].own_profile = profile as u8,
                None => self.note(AdjustmentKind::ValueLost, id, name),
            }
        }
        self.properties(id)?;

        let mut routine = old.routine[row];
        let mut at = *at;
        match self.needs(row, words) {
            Some(need) => routine.need = need,
            None if at.place.take().is_some() => {
                let name = routine
                    .number()
                    .and_then(|need| old.glossary.needs.get(need))
                    .map_or("", |name| name);
                self.note(AdjustmentKind::NeedDropped, id, name);
            }
            None => {}
        }
        let is_suspended = old.control[row].has(Control::SUSPENDED);
        if let Some((shore, _)) = at.ferry.take()
            && !is_suspended
        {
            // The object's ferry may be gone, so the object is put ashore.
            self.tables.objects.part().set_position(row, shore);
            at.anchor = shore;
            self.note(AdjustmentKind::Moved, id, "");
        }
        self.adjustments.extend(relocate::settle(
            setting,
            self.tables,
            row,
            &at,
            routine,
            !is_suspended,
        ));
        if is_suspended {
            takeover::suspend(setting, self.tables, row, &mut Events::with_capacity(0));
        } else if old.health[row] == 0.0 {
            mortality::heed_health(
                setting,
                self.tables,
                self.spawners,
                row,
                ObjectId::NULL,
                &mut Events::with_capacity(0),
            );
        } else if at.has_body {
            self.note(AdjustmentKind::Restarted, id, "");
        }
        Ok(())
    }

    fn properties(&mut self, id: ObjectId) -> Result<(), Damage> {
        let row = id.index();
        let old = self.old;
        let rules = self.setting.rules;
        self.keep(id, "health", Some(Property::Health), old.health[row]);
        self.tables.objects.inventory[row] = Inventory::default();
        for (item, count) in old.inventory[row].iter() {
            let name = old
                .glossary
                .items
                .get(usize::from(item))
                .ok_or(Damage::new("an item makes no sense"))?;
            let item = self.find(name, rules.items.iter().copied());
            self.keep(
                id,
                name,
                item.map(|item| Property::Item(item as u16)),
                count as f32,
            );
        }
        for (nth, words) in old.glossary.own_facts.iter().enumerate() {
            let fact = self.find(&words.name, rules.own_facts.iter().map(|fact| fact.name));
            let stored = old.own_facts[nth][row];
            let time = old.own_times[nth].get(row).copied().unwrap_or(0);
            self.keep_fact(id, words, fact.map(Property::Own), stored, time);
        }
        Ok(())
    }

    /// Keeps when each need was last met. Returns one more than the new number of the current need.
    fn needs(&mut self, row: usize, words: &TypeWords) -> Option<u16> {
        let rules = self.setting.rules;
        let old = self.old;
        let needs = &self.tables.objects.object_type(rules, row).schedule.needs;
        let nth_of = |name: &str| self.find(name, needs.iter().map(|&need| rules.needs[need].name));
        let in_hand = old.routine[row]
            .number()
            .and_then(|need| nth_of(old.glossary.needs.get(need)?))
            .map(|nth| needs[nth] as u16 + 1);
        if old.schedule[row] != 0 {
            return in_hand;
        }
        let timers = words.needs.iter().zip(old.met_at[row]);
        let kept = timers.filter_map(|((name, on_game_clock), met_at)| {
            nth_of(name)
                .filter(|&nth| {
                    (rules.needs[needs[nth]].clock() == ClockKind::Game) == *on_game_clock
                })
                .zip(Some(met_at))
        });
        for (nth, met_at) in kept.collect::<Vec<_>>() {
            self.tables.objects.met_at[row][nth] = met_at;
        }
        in_hand
    }
}
