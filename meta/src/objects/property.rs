//! What the host can write about an object of any presence: its health, its inventory and the facts that content
//! declares.

use bytemuck::{Pod, Zeroable};
use populace_core::{Change, Clocks, Duration, FactType, Fault, Name, Time};

use crate::{Control, Population, Rules, Setting};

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

impl Population {
    /// The value of `property` for the object in `row`. A fact of the world takes any row.
    #[inline]
    pub fn property(&self, setting: &Setting<'_>, row: usize, property: Property) -> f32 {
        match property {
            Property::Health => self.objects.health[row],
            Property::Level => self.objects.level[row].into(),
            Property::Flag(bit) => self.objects.control[row].has(bit).into(),
            Property::Item(item) => self.objects.inventory[row]
                .iter()
                .find(|held| held.0 == item)
                .map_or(0.0, |(_, count)| count as f32),
            Property::Own(fact) => {
                let declared = &setting.rules.own_facts[fact];
                let row = self.keeper(setting.rules, row, fact);
                declared.now(
                    self.own_facts.column(fact)[row],
                    || self.own_times.column(fact)[row],
                    setting.clocks,
                )
            }
            Property::Body(fact) => {
                let declared = &setting.rules.body_facts[fact];
                let start = self.object_type(setting.rules, row).body[fact]
                    * (1.0
                        + declared.per_level
                            * f32::from(self.objects.level[row].saturating_sub(1)));
                let written = self
                    .objects
                    .agent_of(row)
                    .map(|agent| &self.body_facts[agent][fact]);
                written
                    .filter(|written| written.is_set == 1)
                    .map_or(start, |written| {
                        declared.drifted(written.value, start, || written.time, setting.clocks)
                    })
            }
            Property::World(fact) => setting.rules.world_facts[fact].now(
                self.world_facts[fact],
                || self.world_times[fact],
                setting.clocks,
            ),
        }
    }

    /// Sets `property`, if `value` is one that it can have.
    pub fn set_property(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        property: Property,
        value: f32,
    ) -> Result<(), Fault> {
        // Adding zero turns -0 into 0.
        let rules = setting.rules;
        let value = value + 0.0;
        match property {
            _ if !value.is_finite() => return Err(Fault::NotFinite),
            Property::Health if value >= 0.0 => self.objects.health[row] = value,
            Property::Level if value >= 1.0 && FactType::Count(u16::MAX.into()).has(value) => {
                self.objects.level[row] = value as u16
            }
            Property::Flag(bit) if FactType::Flag.has(value) => {
                self.objects.control[row].set(bit, value == 1.0)
            }
            Property::Item(item) if FactType::Count(MOST_ITEMS).has(value) => {
                self.objects.inventory[row].set(item, value as u32)?;
            }
            Property::Own(fact) if rules.own_facts[fact].has(value) => {
                let row = self.keeper(rules, row, fact);
                self.own_facts.set(fact, row, value);
                self.own_times
                    .set(fact, row, rules.own_facts[fact].stamp(setting.clocks));
            }
            Property::Body(fact) if rules.body_facts[fact].has(value) => {
                let agent = self.objects.agent_of(row);
                let time = rules.body_facts[fact].stamp(setting.clocks);
                self.body_facts[agent.ok_or(Fault::NotReal)?][fact] = Written {
                    time,
                    value,
                    is_set: 1,
                };
            }
            Property::World(fact) if rules.world_facts[fact].has(value) => {
                self.world_facts[fact] = value;
                self.world_times[fact] = rules.world_facts[fact].stamp(setting.clocks);
            }
            _ => return Err(Fault::OutOfRange),
        }
        Ok(())
    }

    /// Starts the drift of the body's facts, for an object that has just turned real.
    pub fn start_body(&mut self, setting: &Setting<'_>, row: usize) {
        for (fact, declared) in setting.rules.body_facts.iter().enumerate() {
            let value = self.property(setting, row, Property::Body(fact));
            let moves = matches!(declared.drift, Some((Drift::Rises, _)))
                || (matches!(declared.drift, Some((Drift::Decays, _))) && value > 0.0);
            if moves {
                _ = self.set_property(setting, row, Property::Body(fact), value);
            }
        }
    }

    /// Forgets the facts of the body of `agent`.
    pub fn end_body(&mut self, agent: usize) {
        self.body_facts.clear(agent);
    }

    /// The value of `property` after a `change` that content asks for, as far as its range allows.
    pub fn changed(
        &self,
        setting: &Setting<'_>,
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
            .of(self.property(setting, row, property))
            .clamp(least, most)
    }
}
