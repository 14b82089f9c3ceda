//! Loading a save that was made with other content, another level or another release.
//!
//! Such a save's numbers mean nothing any more. Beside its tables it has the name of each thing in content, and the
//! key of each static object in use. From those and the few columns that are read here, each object is made anew.
//! These chunks are the lasting part of the format: their layout never changes.

use glam::Vec3;
use populace_core::{
    Archive, ClockKind, Damage, Events, Name, Names, ObjectId, Random, Writer, check_position, flat_direction,
};
use serde::{Deserialize, Serialize};

use crate::relocate::Whereabouts;
use crate::{
    Adjustment, AdjustmentKind, Control, Declared, Inventory, MAX_NEEDS, Population, Presences, Property, Routine,
    Setting,
};

/// The names that the numbers in a save stand for.
#[derive(Serialize, Deserialize)]
struct Glossary {
    types: Vec<TypeWords>,
    profiles: Vec<String>,
    items: Vec<String>,
    /// Each with its default, which is nothing to lose.
    own_facts: Vec<(String, f32)>,
    world_facts: Vec<(String, f32)>,
}

#[derive(Serialize, Deserialize)]
struct TypeWords {
    name: String,
    walk_speed: f32,
    profile: String,
    /// Each with whether its period is on the game clock.
    needs: Vec<(String, bool)>,
}

impl Population {
    /// Adds to a save what [`Self::carry_over`] needs besides the tables.
    pub fn write_names(&self, setting: &Setting<'_>, names: &Names, out: &mut Writer) {
        let (rules, text) = (setting.rules, |name: Name| names.text(name).to_owned());
        let need = |&need: &usize| (text(rules.needs[need].name), rules.needs[need].every.clock == ClockKind::Game);
        let facts = |list: &[Declared]| list.iter().map(|fact| (text(fact.name), fact.default)).collect();
        let types = rules.lifestyles.iter().map(|kind| TypeWords {
            name: text(kind.name),
            walk_speed: kind.walk_speed,
            profile: text(rules.profiles[usize::from(kind.profile)].name),
            needs: kind.needs.iter().map(need).collect(),
        });
        let profiles = rules.profiles.iter().map(|profile| text(profile.name)).collect();
        let items = rules.items.iter().copied().map(text).collect();
        let (own_facts, world_facts) = (facts(&rules.own_facts), facts(&rules.world_facts));
        out.value("glossary", &Glossary { types: types.collect(), profiles, items, own_facts, world_facts });

        let whereabouts = self.ids.iter().map(|id| self.whereabouts(setting, id.index()));
        out.value("whereabouts", &whereabouts.collect::<Vec<_>>());
    }

    /// Fills an empty population from a save, by name and by key. Every object keeps its id, and is virtual.
    pub fn carry_over(
        &mut self,
        setting: &Setting<'_>,
        names: &Names,
        presences: &mut Presences,
        save: &Archive<'_>,
    ) -> Result<Vec<Adjustment>, Damage> {
        save.restore("population.ids", &mut self.ids)?;
        save.restore("population.seed", &mut self.seed)?;
        Damage::check(self.ids.is_sound(), "population.ids")?;
        let (old, bytes) = (Old::read(save, self.ids.rows())?, save.rows::<u8>("whereabouts")?);
        let whereabouts: Vec<Whereabouts<'_>> = populace_core::decode(&mut &bytes[..], "whereabouts")?;
        Damage::check(whereabouts.len() == self.ids.live(), "whereabouts")?;

        (0..self.ids.rows()).for_each(|row| self.empty_row(row));
        let ids: Vec<ObjectId> = self.ids.iter().collect();
        let mut carrier = Carrier { population: self, setting, names, old: &old, adjustments: Vec::new() };
        carrier.world_facts();
        for (id, whereabouts) in ids.into_iter().zip(whereabouts) {
            carrier.object(id, &whereabouts)?;
        }
        // Bodies that the host has already get their seats first.
        let mut ids: Vec<ObjectId> = carrier.population.ids.iter().collect();
        ids.sort_by_key(|id| !old.control[id.index()].has(Control::OWN_BODY));
        for id in ids {
            if !presences.set_control(&mut carrier.population.objects, id.index(), old.control[id.index()]) {
                carrier.note(AdjustmentKind::NotKept, id, "");
            }
        }
        Ok(carrier.adjustments)
    }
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
    pace: Vec<f32>,
    random: Vec<Random>,
    routine: Vec<Routine>,
    met_at: Vec<[u32; MAX_NEEDS]>,
    own_facts: Vec<Vec<f32>>,
    world_facts: Vec<f32>,
}

impl Old {
    fn read(save: &Archive<'_>, rows: usize) -> Result<Self, Damage> {
        fn column<T: bytemuck::Pod>(save: &Archive<'_>, name: &str, nth: usize, rows: usize) -> Result<Vec<T>, Damage> {
            let (name, values) = (format!("population.{name}"), |name: &str| save.nth_rows(name, nth));
            values(&name).and_then(|values: Vec<T>| Damage::check(values.len() == rows, &name).map(|()| values))
        }
        macro_rules! old {
            ($($field:ident),+; $($rest:tt)*) => {
                Self { $($field: column(save, concat!("objects.", stringify!($field)), 0, rows)?,)+ $($rest)* }
            };
        }
        let glossary: Glossary = save.value("glossary")?;
        let own_facts = (0..glossary.own_facts.len()).map(|fact| column(save, "own_facts", fact, rows));
        let own_facts = own_facts.collect::<Result<_, _>>()?;
        let world_facts = column(save, "world_facts", 0, glossary.world_facts.len())?;
        Ok(
            old!(kind, facing, control, user_data, health, inventory, pace, random, routine, met_at; glossary, own_facts, world_facts),
        )
    }
}

struct Carrier<'a> {
    population: &'a mut Population,
    setting: &'a Setting<'a>,
    names: &'a Names,
    old: &'a Old,
    adjustments: Vec<Adjustment>,
}

impl Carrier<'_> {
    fn note(&mut self, kind: AdjustmentKind, object: ObjectId, name: &str) {
        let user_data = if object.is_null() { 0 } else { self.old.user_data[object.index()] };
        self.adjustments.push(Adjustment { object, user_data, ..Adjustment::of_world(kind, name) });
    }

    /// The place of `text` among some names of the new content.
    fn find(&self, text: &str, mut among: impl Iterator<Item = Name>) -> Option<usize> {
        self.names.find(text).and_then(|name| among.position(|other| other == name))
    }

    fn keep(&mut self, id: ObjectId, name: &str, property: Option<Property>, value: f32, default: f32) {
        let set = |property| self.population.set_property(self.setting.rules, id.index(), property, value).ok();
        if property.and_then(set).is_none() && value != default {
            self.note(AdjustmentKind::ValueLost, id, name);
        }
    }

    fn world_facts(&mut self) {
        for ((name, default), &value) in self.old.glossary.world_facts.iter().zip(&self.old.world_facts) {
            let fact = self.find(name, self.setting.rules.world_facts.iter().map(|fact| fact.name));
            self.keep(ObjectId::NULL, name, fact.map(Property::World), value, *default);
        }
    }

    fn object(&mut self, id: ObjectId, at: &Whereabouts<'_>) -> Result<(), Damage> {
        let (row, old, setting) = (id.index(), self.old, self.setting);
        let broken = || Damage::new(format!("object {id} makes no sense"));
        let words = old.glossary.types.get(usize::from(old.kind[row])).ok_or_else(broken)?;
        let Some(kind) = self.find(&words.name, setting.rules.lifestyles.iter().map(|kind| kind.name)) else {
            self.population.ids.release(id);
            self.note(AdjustmentKind::Removed, id, &words.name);
            return Ok(());
        };
        let position = check_position(at.position.into()).map_err(|_| broken())?;
        let facing = flat_direction(old.facing[row]).filter(|_| at.is_sound()).ok_or_else(broken)?;
        self.population.fill_row(setting, id, kind as u16, position, facing);

        let objects = &mut self.population.objects;
        (objects.user_data[row], objects.random[row]) = (old.user_data[row], old.random[row]);
        if words.walk_speed == setting.rules.lifestyles[kind].walk_speed && (0.0..1e3).contains(&old.pace[row]) {
            objects.pace[row] = old.pace[row];
        }
        if let Some(name) = old.glossary.profiles.get(usize::from(at.profile)).filter(|name| **name != words.profile) {
            match self.find(name, setting.rules.profiles.iter().map(|profile| profile.name)) {
                Some(profile) => self.population.objects.journey[row].own_profile = profile as u8,
                None => self.note(AdjustmentKind::ValueLost, id, name),
            }
        }
        self.properties(id)?;

        let (mut routine, mut at) = (old.routine[row], *at);
        match self.needs(row, words) {
            Some(need) => routine.need = need,
            None if at.place.take().is_some() => {
                let name = words.needs.get(usize::from(routine.need)).map_or("", |(name, _)| name);
                self.note(AdjustmentKind::NeedDropped, id, name);
            }
            None => {}
        }
        let is_suspended = old.control[row].has(Control::SUSPENDED);
        if let Some((shore, _)) = at.ferry.take().filter(|_| !is_suspended) {
            // Its ferry may be gone, so it is put ashore.
            self.population.objects.part().set_position(row, shore);
            at.anchor = shore;
            self.note(AdjustmentKind::Moved, id, "");
        }
        self.adjustments.extend(self.population.settle(setting, row, &at, routine, !is_suspended));
        if is_suspended {
            self.population.suspend(setting, row, &mut Events::with_capacity(0));
        } else if at.has_body {
            self.note(AdjustmentKind::Restarted, id, "");
        }
        Ok(())
    }

    fn properties(&mut self, id: ObjectId) -> Result<(), Damage> {
        let (row, old, rules) = (id.index(), self.old, self.setting.rules);
        self.keep(id, "health", Some(Property::Health), old.health[row], f32::NAN);
        self.population.objects.inventory[row] = Inventory::default();
        for (item, count) in old.inventory[row].iter() {
            let name = old.glossary.items.get(usize::from(item)).ok_or(Damage::new("an item makes no sense"))?;
            let item = self.find(name, rules.items.iter().copied());
            self.keep(id, name, item.map(|item| Property::Item(item as u16)), count as f32, 0.0);
        }
        for ((name, default), values) in old.glossary.own_facts.iter().zip(&old.own_facts) {
            let fact = self.find(name, rules.own_facts.iter().map(|fact| fact.name));
            self.keep(id, name, fact.map(Property::Own), values[row], *default);
        }
        Ok(())
    }

    /// Keeps when each need was last met. Returns the new number of the need in hand.
    fn needs(&mut self, row: usize, words: &TypeWords) -> Option<u8> {
        let (rules, mut in_hand) = (self.setting.rules, None);
        let needs = &rules.lifestyles[usize::from(self.population.objects.kind[row])].needs;
        for (((name, on_game_clock), met_at), was) in words.needs.iter().zip(self.old.met_at[row]).zip(0..) {
            let Some(nth) = self.find(name, needs.iter().map(|&need| rules.needs[need].name)) else { continue };
            if (rules.needs[needs[nth]].every.clock == ClockKind::Game) == *on_game_clock {
                self.population.objects.met_at[row][nth] = met_at;
            }
            in_hand = in_hand.or((was == self.old.routine[row].need).then_some(nth as u8));
        }
        in_hand
    }
}
