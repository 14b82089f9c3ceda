//! What the host says of one object's options: which it has, which the player prefers, and which the player uses.

use bytemuck::{Pod, Zeroable};
use populace_core::{Cause, Event, EventKind, Events, NONE, Name, ObjectId, Time};
use populace_meta::Population;

use crate::{Agents, Preference, Scene};

/// Where an object differs from its type, for one option.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Grant {
    pub(crate) object: ObjectId,
    pub(crate) option: Name,
    /// Zero if its type says whether it has the option, and otherwise one more than whether it does.
    owned: u16,
    preference: u16,
}

impl Grant {
    pub(crate) fn is_owned(&self) -> Option<bool> {
        self.owned.checked_sub(1).map(|flag| flag == 1)
    }

    pub(crate) fn preference(&self) -> Preference {
        Preference::numbered(self.preference)
    }
}

impl Agents {
    /// The grant of the option with this `number`, and its place among all; or else a blank one, and where it would go.
    fn grant_of(
        &self,
        scene: &Scene<'_>,
        object: ObjectId,
        number: usize,
    ) -> (Grant, Result<usize, usize>) {
        let option = scene.definitions.options[number].name;
        let place = self
            .grants
            .binary_search_by_key(&(object, option), |grant| (grant.object, grant.option));
        (
            place.map_or(
                Grant {
                    object,
                    option,
                    ..Grant::zeroed()
                },
                |place| self.grants[place],
            ),
            place,
        )
    }

    /// Works out which options the NPC `agent` has.
    pub(crate) fn deal_options(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        agent: usize,
    ) {
        let object = self.brains.object[agent];
        self.readiness[agent].iter_mut().for_each(|readiness| {
            readiness.is_owned = 0;
            readiness.preference = 0;
        });
        scene
            .agent_type(&population.objects, object.index())
            .options
            .iter()
            .for_each(|&number| self.readiness[agent][number].is_owned = 1);
        let grants =
            self.grants[self.grants.partition_point(|grant| grant.object < object)..].iter();
        for grant in grants.take_while(|grant| grant.object == object) {
            if let Some(number) = scene
                .definitions
                .options()
                .position(|name| name == grant.option)
            {
                let readiness = &mut self.readiness[agent][number];
                readiness.is_owned = grant.is_owned().map_or(readiness.is_owned, Into::into);
                readiness.preference = grant.preference;
            }
        }
    }

    /// Whether the object in `row` has the option with this `number`, and what the player wants of that.
    pub fn option_of(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        row: usize,
        number: usize,
    ) -> (bool, Preference) {
        let (grant, _) = self.grant_of(scene, population.id(row), number);
        (
            grant.is_owned().unwrap_or_else(|| {
                scene
                    .agent_type(&population.objects, row)
                    .options
                    .contains(&number)
            }),
            grant.preference(),
        )
    }

    /// Changes either of those, for an object of any presence.
    pub fn set_option(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        row: usize,
        number: usize,
        is_owned: Option<bool>,
        preference: Option<Preference>,
    ) {
        let (mut grant, place) = self.grant_of(scene, population.id(row), number);
        grant.owned = is_owned.map_or(grant.owned, |flag| 1 + u16::from(flag));
        grant.preference = preference.map_or(grant.preference, |preference| preference as u16);
        match place {
            Ok(place) => self.grants[place] = grant,
            Err(place) => self.grants.insert(place, grant),
        }
        if let Some(agent) = population.objects.agent_of(row) {
            self.deal_options(scene, population, agent);
            self.wake(agent);
        }
    }

    /// The time until the own cooldown of that option ends, for the NPC `agent`.
    pub fn cooldown(&self, scene: &Scene<'_>, agent: usize, number: usize) -> Time {
        self.readiness[agent][number]
            .ready_at
            .saturating_sub(scene.now())
    }

    /// Has the object `agent` pay for that option and start its own cooldown, if it can pay. Returns whether it could.
    pub(crate) fn pay(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        number: usize,
        target: ObjectId,
        events: &mut Events,
    ) -> bool {
        let object = self.brains.object[agent];
        let option = &scene.definitions.options[number];
        let is_affordable = option.is_affordable(
            &self
                .brains
                .view(&self.fact_context(scene, population), agent),
        );
        if is_affordable {
            let factor = scene
                .agent_type(&population.objects, object.index())
                .cooldown_factor;
            self.readiness[agent][number].ready_at =
                scene.now() + (option.cooldown as f64 * f64::from(factor)) as Time;
            self.write_all(scene, population, object.index(), option.payment, events);
            events.push(
                Event::new(
                    EventKind::OptionCommitted,
                    object,
                    option.name,
                    Cause::default(),
                )
                .with(target, NONE, 0.0),
            );
        }
        is_affordable
    }

    /// The same for a player, if the object has the option and its own cooldown is over.
    pub fn use_option(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        (agent, number): (usize, usize),
        events: &mut Events,
    ) -> bool {
        self.readiness[agent][number].is_owned == 1
            && self.cooldown(scene, agent, number) == 0
            && self.pay(scene, population, agent, number, ObjectId::NULL, events)
    }
}
