//! What the host says of one object's options: which it has, which the player prefers, and which the player uses.

use bytemuck::{Pod, Zeroable};
use populace_core::{Cause, Event, EventKind, Events, NONE, Name, ObjectId, Rows, Time};
use populace_meta::{Objects, Population};

use crate::decision::utility::option::Readiness;
use crate::facts::values::FactContext;
use crate::facts::write;
use crate::{Brains, Decisions, Knowledge, Preference, Scene};

/// Where an object differs from its type, for one option.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Grant {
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

/// The grant of the option with this `number`, and its place among all; or else a blank one, and where it would go.
fn grant_of(
    scene: &Scene<'_>,
    grants: &[Grant],
    object: ObjectId,
    number: usize,
) -> (Grant, Result<usize, usize>) {
    let option = scene.definitions.options[number].name;
    let place =
        grants.binary_search_by_key(&(object, option), |grant| (grant.object, grant.option));
    (
        place.map_or(
            Grant {
                object,
                option,
                ..Grant::zeroed()
            },
            |place| grants[place],
        ),
        place,
    )
}

/// Works out which options the NPC `agent` has.
pub(crate) fn deal_options(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    decisions: &mut Decisions,
    agent: usize,
) {
    let object = brains.object[agent];
    decisions.readiness[agent].iter_mut().for_each(|readiness| {
        readiness.is_owned = 0;
        readiness.preference = 0;
    });
    scene
        .agent_type(objects, object.index())
        .options
        .iter()
        .for_each(|&number| decisions.readiness[agent][number].is_owned = 1);
    let grants = decisions.grants[decisions
        .grants
        .partition_point(|grant| grant.object < object)..]
        .iter();
    for grant in grants.take_while(|grant| grant.object == object) {
        if let Some(number) = scene
            .definitions
            .options()
            .position(|name| name == grant.option)
        {
            let readiness = &mut decisions.readiness[agent][number];
            readiness.is_owned = grant.is_owned().map_or(readiness.is_owned, Into::into);
            readiness.preference = grant.preference;
        }
    }
}

/// Whether the object in `row` has the option with this `number`, and what the player wants of that.
pub fn option_of(
    scene: &Scene<'_>,
    objects: &Objects,
    grants: &[Grant],
    row: usize,
    number: usize,
) -> (bool, Preference) {
    let (grant, _) = grant_of(scene, grants, objects.id(row), number);
    (
        grant
            .is_owned()
            .unwrap_or_else(|| scene.agent_type(objects, row).options.contains(&number)),
        grant.preference(),
    )
}

/// Changes either of those, for an object of any presence.
pub fn set_option(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    decisions: &mut Decisions,
    row: usize,
    number: usize,
    is_owned: Option<bool>,
    preference: Option<Preference>,
) {
    let (mut grant, place) = grant_of(scene, &decisions.grants, objects.id(row), number);
    grant.owned = is_owned.map_or(grant.owned, |flag| 1 + u16::from(flag));
    grant.preference = preference.map_or(grant.preference, |preference| preference as u16);
    match place {
        Ok(place) => decisions.grants[place] = grant,
        Err(place) => decisions.grants.insert(place, grant),
    }
    if let Some(agent) = objects.agent_of(row) {
        deal_options(scene, objects, brains, decisions, agent);
        brains.wake(agent);
    }
}

/// The time until the own cooldown of that option ends, for the NPC `agent`.
pub fn cooldown(
    scene: &Scene<'_>,
    readiness: &Rows<Readiness>,
    agent: usize,
    number: usize,
) -> Time {
    readiness[agent][number]
        .ready_at
        .saturating_sub(scene.now())
}

/// Has the object `agent` pay for that option and start its own cooldown, if it can pay. Returns whether it could.
pub(crate) fn pay(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    readiness: &mut Rows<Readiness>,
    agent: usize,
    number: usize,
    target: ObjectId,
    events: &mut Events,
) -> bool {
    let object = brains.object[agent];
    let option = &scene.definitions.options[number];
    let is_affordable = option.is_affordable(&brains.view(
        &FactContext::new(scene, &population.objects, &population.places, knowledge),
        agent,
    ));
    if is_affordable {
        let factor = scene
            .agent_type(&population.objects, object.index())
            .cooldown_factor;
        readiness[agent][number].ready_at =
            scene.now() + (option.cooldown as f64 * f64::from(factor)) as Time;
        write::write_all(
            scene,
            population,
            brains,
            knowledge,
            object.index(),
            option.payment,
            events,
        );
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
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    readiness: &mut Rows<Readiness>,
    agent: usize,
    number: usize,
    events: &mut Events,
) -> bool {
    readiness[agent][number].is_owned == 1
        && cooldown(scene, readiness, agent, number) == 0
        && pay(
            scene,
            population,
            brains,
            knowledge,
            readiness,
            agent,
            number,
            ObjectId::NULL,
            events,
        )
}
