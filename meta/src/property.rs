//! What the host can write about an object of any presence: its health, its inventory and the facts that content
//! declares.

use bytemuck::{Pod, Zeroable};
use populace_core::{FactId, FactType, Fault, Name};

use crate::{Population, Rules};

/// The most kinds of item that one object carries.
pub const ITEM_KINDS: usize = 8;
/// The most of one item. Up to here an `f32` holds every whole number.
const MOST_ITEMS: f32 = 16_777_216.0;

/// A fact that content declares.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    /// Its name.
    pub name: Name,
    /// What it holds.
    pub kind: FactType,
    /// Its value until the host writes another.
    pub default: f32,
}

/// Where a value that the host can write is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// An object's health.
    Health,
    /// How many it has of the item at this place in [`Rules::items`].
    Item(u16),
    /// Its value of the fact at this place in [`Rules::own_facts`].
    Own(usize),
    /// The fact at this place in [`Rules::world_facts`].
    World(usize),
}

/// What an object carries. A place with a count of zero is free.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Inventory {
    counts: [u32; ITEM_KINDS],
    items: [u16; ITEM_KINDS],
}

impl Inventory {
    /// Each item that it has, and how many.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u16, u32)> + use<> {
        self.items.into_iter().zip(self.counts).filter(|&(_, count)| count > 0)
    }

    /// Makes it have `count` of `item`.
    pub fn set(&mut self, item: u16, count: u32) -> Result<(), Fault> {
        let held = (0..ITEM_KINDS).find(|&place| self.items[place] == item && self.counts[place] > 0);
        match held.or_else(|| self.counts.iter().position(|&count| count == 0)) {
            Some(place) => (self.items[place], self.counts[place]) = (item, count),
            None if count > 0 => return Err(Fault::InventoryFull),
            None => {}
        }
        Ok(())
    }
}

impl Population {
    /// The value of `property` for the object in `row`. A fact of the world takes any row.
    #[inline]
    pub fn property(&self, row: usize, property: Property) -> f32 {
        match property {
            Property::Health => self.objects.health[row],
            Property::Item(item) => {
                self.objects.inventory[row].iter().find(|held| held.0 == item).map_or(0.0, |(_, count)| count as f32)
            }
            Property::Own(fact) => self.own_facts.get(FactId(fact), row),
            Property::World(fact) => self.world_facts[fact],
        }
    }

    /// Sets `property`, if `value` is one that it can have.
    pub fn set_property(&mut self, rules: &Rules, row: usize, property: Property, value: f32) -> Result<(), Fault> {
        let suits = |fact: Declared| fact.kind == FactType::Number || value == 0.0 || value == 1.0;
        // Adding zero turns -0 into 0.
        let value = value + 0.0;
        match property {
            _ if !value.is_finite() => return Err(Fault::NotFinite),
            Property::Health if value >= 0.0 => self.objects.health[row] = value,
            Property::Item(item) if (0.0..=MOST_ITEMS).contains(&value) && value.fract() == 0.0 => {
                self.objects.inventory[row].set(item, value as u32)?;
            }
            Property::Own(fact) if suits(rules.own_facts[fact]) => self.own_facts.set(FactId(fact), row, value),
            Property::World(fact) if suits(rules.world_facts[fact]) => self.world_facts[fact] = value,
            _ => return Err(Fault::OutOfRange),
        }
        Ok(())
    }
}
