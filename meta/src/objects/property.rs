//! What the host can write about an object of any presence: its health, its inventory and the facts that content
//! declares.

use bytemuck::{Pod, Zeroable};
use populace_core::{Change, Clocks, Column, Duration, FactType, Facts, Fault, Name, Rows, Time};

use crate::{Control, Objects, Rules, Setting};

/// The most kinds of item that one object carries.
pub const ITEM_KINDS: usize = 8;
/// The most of one item. Up to here an `f32` holds every whole number.
pub const MOST_ITEMS: u32 = 1 << 24;
/// The highest value of a motive. The lowest is zero.
pub const STRONGEST: f32 = 100.0;

/// A fact that content declares.
#[derive(Clone, Debug)]
pub struct Declared {
    /// The fact's name.
    pub name: Name,
    /// The type of the fact's value.
    pub kind: FactType,
    /// The fact's value until the host writes another.
    pub default: f32,
    /// Whether the members of a group have one value between them.
    pub is_shared: bool,
    /// Whether the fact is a motive, and so stays from zero to [`STRONGEST`].
    pub is_motive: bool,
    /// How the fact changes by itself, and in what time.
    pub drift: Option<(Drift, Duration)>,
    /// For a numeric fact of the body, the share of its first value that each level above 1 adds.
    pub per_level: f32,
}

/// What was last written to one fact of one body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Written {
    pub(crate) time: Time,
    pub(crate) value: f32,
    /// Until this is 1, the fact has the value that its type and level give it.
    pub(crate) is_set: u32,
}

/// How a fact changes by itself. The change is worked out when the fact is read, so it costs
/// nothing meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drift {
    /// The fact is back at its default after the drift's duration. A number gets there steadily.
    Fades,
    /// The fact rises through the whole range of a motive in the drift's duration.
    Rises,
    /// The fact falls through the whole range of a motive in the drift's duration.
    Decays,
}

impl Declared {
    /// The fact's value now, if it was set to `value` at `time` on its clock.
    #[inline]
    pub(crate) fn now(&self, value: f32, time: impl FnOnce() -> Time, clocks: &Clocks) -> f32 {
        self.drifted(value, self.default, time, clocks)
    }

    /// Like [`Self::now`], but a fading fact goes to `rest` in place of its default.
    #[inline]
    fn drifted(&self, value: f32, rest: f32, time: impl FnOnce() -> Time, clocks: &Clocks) -> f32 {
        let Some((drift, Duration { clock, length })) = self.drift else {
            return value;
        };
        let share = (clocks.now(clock).saturating_sub(time()) as f64 / length as f64) as f32;
        match drift {
            Drift::Rises => (value + STRONGEST * share).min(STRONGEST),
            Drift::Decays => (value - STRONGEST * share).max(0.0),
            Drift::Fades if share >= 1.0 => rest,
            Drift::Fades if self.kind == FactType::Number => value * (1.0 - share) + rest * share,
            Drift::Fades => value,
        }
    }

    /// What this fact holds in place of the value that was `stored` for the fact `before` at some
    /// `time`, if it can hold that value.
    pub(crate) fn inherit(
        &self,
        before: &Self,
        stored: f32,
        time: Time,
        clocks: &Clocks,
    ) -> Option<Written> {
        let goes_on = before.drift.is_some() && before.drift == self.drift;
        let value = before.kind.as_one_of(
            &self.kind,
            if goes_on {
                stored
            } else {
                before.now(stored, || time, clocks)
            },
        )?;
        let time = if goes_on { time } else { self.stamp(clocks) };
        (value.is_finite() && self.has(value)).then_some(Written {
            time,
            value,
            is_set: 1,
        })
    }

    /// The present time on the clock that the fact drifts by.
    pub(crate) fn stamp(&self, clocks: &Clocks) -> Time {
        self.drift.map_or(0, |(_, time)| clocks.now(time.clock))
    }

    pub(crate) fn has(&self, value: f32) -> bool {
        self.kind.has(value) && (!self.is_motive || (0.0..=STRONGEST).contains(&value))
    }
}

/// Where a value that the host can write is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// An object's health.
    Health,
    /// An object's level.
    Level,
    /// Whether an object has this control bit.
    Flag(Control),
    /// How many an object has of the item at this index in [`Rules::items`].
    Item(u16),
    /// An object's own or its group's value of the fact at this index in [`Rules::own_facts`].
    Own(usize),
    /// An object's value of the fact at this index in [`Rules::body_facts`].
    Body(usize),
    /// The fact at this index in [`Rules::world_facts`].
    World(usize),
}

/// What an object carries. An entry with a count of zero is free.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Inventory {
    counts: [u32; ITEM_KINDS],
    items: [u16; ITEM_KINDS],
}

impl Inventory {
    /// Each item in the inventory, with its count.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u16, u32)> + use<> {
        self.items
            .into_iter()
            .zip(self.counts)
            .filter(|&(_, count)| count > 0)
    }

    pub(crate) fn is_valid(&self, rules: &Rules) -> bool {
        self.iter()
            .all(|(item, count)| usize::from(item) < rules.items.len() && count <= MOST_ITEMS)
    }

    /// Sets the count of `item`.
    pub fn set(&mut self, item: u16, count: u32) -> Result<(), Fault> {
        let held =
            (0..ITEM_KINDS).find(|&place| self.items[place] == item && self.counts[place] > 0);
        match held.or_else(|| self.counts.iter().position(|&count| count == 0)) {
            Some(place) => {
                self.items[place] = item;
                self.counts[place] = count;
            }
            None if count > 0 => return Err(Fault::InventoryFull),
            None => {}
        }
        Ok(())
    }
}

impl Rules {
    /// The declaration of `property` in content, unless the property is built in.
    pub fn declared(&self, property: Property) -> Option<&Declared> {
        match property {
            Property::Own(fact) => Some(&self.own_facts[fact]),
            Property::Body(fact) => Some(&self.body_facts[fact]),
            Property::World(fact) => Some(&self.world_facts[fact]),
            _ => None,
        }
    }
}

/// The values of the facts that content declares.
pub(crate) struct FactValues {
    /// Each object's own, and when it was set, for the facts that drift.
    pub(crate) own: Facts,
    pub(crate) own_times: Facts<Time>,
    /// Those of each body, in a row for each agent.
    pub(crate) body: Rows<Written>,
    /// Those of the world, and when each was set.
    pub(crate) world: Column<f32>,
    pub(crate) world_times: Column<Time>,
}

impl FactValues {
    /// Room for `capacity` objects, with the world's facts at their defaults.
    pub(crate) fn new(setting: &Setting<'_>, capacity: usize) -> Self {
        let rules = setting.rules;
        let own = rules.own_facts.iter();
        let world = rules.world_facts.iter();
        Self {
            own: Facts::with_capacities(own.clone().map(|_| capacity)),
            own_times: Facts::with_capacities(own.map(|fact| fact.drift.map_or(0, |_| capacity))),
            body: Rows::new(rules.presence.real_cap.into(), rules.body_facts.len()),
            world: world.clone().map(|fact| fact.default).collect(),
            world_times: world.map(|fact| fact.stamp(setting.clocks)).collect(),
        }
    }

    /// Gives `row` the facts that the type `kind` starts with.
    pub(crate) fn reset(&mut self, setting: &Setting<'_>, row: usize, kind: u16) {
        for (fact, declared) in setting.rules.own_facts.iter().enumerate() {
            self.own.set(fact, row, declared.default);
            self.own_times
                .set(fact, row, declared.stamp(setting.clocks));
        }
        for &(fact, value) in &setting.rules.object_types[usize::from(kind)].facts {
            self.own.set(fact, row, value);
        }
    }

    pub(crate) fn clear(&mut self, row: usize) {
        self.own.clear(row);
        self.own_times.clear(row);
    }
}

/// The value of `property` for the object in `row`. A fact of the world takes any row.
#[inline]
pub fn value_of(setting: &Setting<'_>, objects: &Objects, row: usize, property: Property) -> f32 {
    match property {
        Property::Health => objects.health[row],
        Property::Level => objects.level[row].into(),
        Property::Flag(bit) => objects.control[row].has(bit).into(),
        Property::Item(item) => objects.inventory[row]
            .iter()
            .find(|held| held.0 == item)
            .map_or(0.0, |(_, count)| count as f32),
        Property::Own(fact) => {
            let declared = &setting.rules.own_facts[fact];
            let row = keeper(setting.rules, objects, row, fact);
            declared.now(
                objects.facts.own.column(fact)[row],
                || objects.facts.own_times.column(fact)[row],
                setting.clocks,
            )
        }
        Property::Body(fact) => {
            let declared = &setting.rules.body_facts[fact];
            let start = objects.object_type(setting.rules, row).body[fact]
                * (1.0 + declared.per_level * f32::from(objects.level[row].saturating_sub(1)));
            let written = objects
                .agent_of(row)
                .map(|agent| &objects.facts.body[agent][fact]);
            written
                .filter(|written| written.is_set == 1)
                .map_or(start, |written| {
                    declared.drifted(written.value, start, || written.time, setting.clocks)
                })
        }
        Property::World(fact) => setting.rules.world_facts[fact].now(
            objects.facts.world[fact],
            || objects.facts.world_times[fact],
            setting.clocks,
        ),
    }
}

/// Sets `property`, if `value` is one that it can have.
pub fn set_property(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    property: Property,
    value: f32,
) -> Result<(), Fault> {
    // Adding zero turns -0 into 0.
    let rules = setting.rules;
    let value = value + 0.0;
    match property {
        _ if !value.is_finite() => return Err(Fault::NotFinite),
        Property::Health if value >= 0.0 => objects.health[row] = value,
        Property::Level if value >= 1.0 && FactType::Count(u16::MAX.into()).has(value) => {
            objects.level[row] = value as u16
        }
        Property::Flag(bit) if FactType::Flag.has(value) => {
            objects.control[row].set(bit, value == 1.0)
        }
        Property::Item(item) if FactType::Count(MOST_ITEMS).has(value) => {
            objects.inventory[row].set(item, value as u32)?;
        }
        Property::Own(fact) if rules.own_facts[fact].has(value) => {
            let row = keeper(rules, objects, row, fact);
            objects.facts.own.set(fact, row, value);
            objects
                .facts
                .own_times
                .set(fact, row, rules.own_facts[fact].stamp(setting.clocks));
        }
        Property::Body(fact) if rules.body_facts[fact].has(value) => {
            let agent = objects.agent_of(row);
            let time = rules.body_facts[fact].stamp(setting.clocks);
            objects.facts.body[agent.ok_or(Fault::NotReal)?][fact] = Written {
                time,
                value,
                is_set: 1,
            };
        }
        Property::World(fact) if rules.world_facts[fact].has(value) => {
            objects.facts.world[fact] = value;
            objects.facts.world_times[fact] = rules.world_facts[fact].stamp(setting.clocks);
        }
        _ => return Err(Fault::OutOfRange),
    }
    Ok(())
}

/// Starts the drift of the body's facts, for an object that has just turned real.
pub fn start_body(setting: &Setting<'_>, objects: &mut Objects, row: usize) {
    for (fact, declared) in setting.rules.body_facts.iter().enumerate() {
        let value = value_of(setting, objects, row, Property::Body(fact));
        let moves = matches!(declared.drift, Some((Drift::Rises, _)))
            || (matches!(declared.drift, Some((Drift::Decays, _))) && value > 0.0);
        if moves {
            _ = set_property(setting, objects, row, Property::Body(fact), value);
        }
    }
}

/// Forgets the facts of the body of `agent`.
pub fn end_body(objects: &mut Objects, agent: usize) {
    objects.facts.body.clear(agent);
}

/// The value of `property` after a `change` that content asks for, as far as its range allows.
pub fn changed(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    property: Property,
    change: Change,
) -> f32 {
    let (least, most) = match (property, setting.rules.declared(property)) {
        (
            _,
            Some(Declared {
                is_motive: true, ..
            }),
        ) => (0.0, STRONGEST),
        (_, Some(declared)) => declared
            .kind
            .highest()
            .map_or((f32::MIN, f32::MAX), |most| (0.0, most as f32)),
        (Property::Level, _) => (1.0, u16::MAX.into()),
        (Property::Item(_), _) => (0.0, MOST_ITEMS as f32),
        _ => (0.0, f32::MAX),
    };
    change
        .of(value_of(setting, objects, row, property))
        .clamp(least, most)
}

/// The row that keeps the value of an own `fact` for the object in `row`.
#[inline]
pub(crate) fn keeper(rules: &Rules, objects: &Objects, row: usize, fact: usize) -> usize {
    let leader = objects.leader[row];
    if rules.own_facts[fact].is_shared && !leader.is_null() {
        leader.index()
    } else {
        row
    }
}
