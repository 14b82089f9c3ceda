//! What outlasts a seat: the options that the host has given and taken, and what the types have learnt.

use bytemuck::{Pod, Zeroable};
use populace_core::{Name, Names, ObjectId};
use populace_meta::{Adjustment, AdjustmentKind, Population, Presence};
use serde::{Deserialize, Serialize};

use crate::{Agents, Scene};

/// An object has an option that its type has not, or lacks one that it has.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Grant {
    object: ObjectId,
    option: Name,
    is_owned: u32,
}

/// The same by name, for other content. Saves hold this, so its layout never changes.
#[derive(Serialize, Deserialize)]
pub struct Keepsakes {
    grants: Vec<(ObjectId, String, bool)>,
    /// A type, an action and its rate of success.
    rates: Vec<(String, String, f32)>,
    is_frozen: bool,
}

impl Agents {
    /// Works out which options the NPC in `seat` has.
    pub(crate) fn deal_options(&mut self, scene: &Scene<'_>, population: &Population, seat: usize) {
        let row = self.brains.object[seat].index();
        for number in 0..scene.library.options.len() {
            self.readiness[seat][number].is_owned = self.has_option(scene, population, row, number).into();
        }
    }

    /// Whether the object in `row` has the option with this number.
    pub fn has_option(&self, scene: &Scene<'_>, population: &Population, row: usize, number: usize) -> bool {
        let place =
            self.grants.binary_search_by_key(&(population.id(row), scene.library.options[number].name), |grant| {
                (grant.object, grant.option)
            });
        place.map_or_else(
            |_| scene.mind(&population.objects, row).options.contains(&number),
            |place| self.grants[place].is_owned == 1,
        )
    }

    /// Gives that option to an object of any presence, or takes it away.
    pub fn set_option(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        row: usize,
        number: usize,
        is_owned: bool,
    ) {
        let grant =
            Grant { object: population.id(row), option: scene.library.options[number].name, is_owned: is_owned.into() };
        match self.grants.binary_search_by_key(&(grant.object, grant.option), |grant| (grant.object, grant.option)) {
            Ok(place) => self.grants[place] = grant,
            Err(place) => self.grants.insert(place, grant),
        }
        let seat = population.objects.seat[row] as usize;
        if population.objects.presence[row] == Presence::REAL {
            self.readiness[seat][number].is_owned = grant.is_owned;
            self.wake(seat);
        }
    }

    /// Forgets an object that is being removed.
    pub fn forget(&mut self, object: ObjectId) {
        let first = self.grants.partition_point(|grant| grant.object < object);
        self.grants.drain(first..self.grants.partition_point(|grant| grant.object <= object));
    }

    /// All of that, by name.
    pub fn keepsakes(&self, scene: &Scene<'_>, names: &Names) -> Keepsakes {
        let (text, rates) =
            (|name| names.text(name).to_owned(), self.success_rates(scene.setting.rules, scene.library));
        Keepsakes {
            grants: self.grants.iter().map(|grant| (grant.object, text(grant.option), grant.is_owned == 1)).collect(),
            rates: rates.map(|rate| (text(rate.type_name), text(rate.action), rate.rate)).collect(),
            is_frozen: self.learning.is_frozen == 1,
        }
    }

    /// Takes what still fits of some `keepsakes`, into tables that have none.
    pub fn inherit(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        names: &Names,
        keepsakes: &Keepsakes,
    ) -> Vec<Adjustment> {
        self.freeze_learning(keepsakes.is_frozen);
        for (type_name, action, rate) in keepsakes.rates.iter().filter(|(.., rate)| (0.0..=1.0).contains(rate)) {
            let pair = [type_name, action].map(|text| names.find(text).unwrap_or_default());
            self.set_success_rate(scene.setting.rules, scene.library, pair, *rate);
        }
        let mut lost = Vec::new();
        for (object, text, is_owned) in &keepsakes.grants {
            match (population.ids.row(*object), scene.library.options().position(|name| names.text(name) == text)) {
                (Some(row), Some(number)) => self.set_option(scene, population, row, number, *is_owned),
                (Some(_), None) if *is_owned => {
                    lost.push(Adjustment::of(population, AdjustmentKind::ValueLost, *object, text))
                }
                _ => {}
            }
        }
        lost
    }
}
