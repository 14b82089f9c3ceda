//! Setting facts, and what follows when health drops or runs out.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{Cuboid, Events, Fault, ObjectId};
use populace_meta::objects::property;
use populace_meta::{Objects, Population, Presence, Property, mortality, object_tables};

use crate::facts::sight;
use crate::party::Allegiance;
use crate::squad::Squads;
use crate::tactical::volume::{Death, Volume, Volumes};
use crate::{Brains, Knowledge, Scene};

/// Sets a fact of an object of any presence. A real one whose own fact changes thinks at once, and one whose health
/// runs out dies.
pub fn write(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    row: usize,
    property: Property,
    value: f32,
    events: &mut Events,
) -> Result<(), Fault> {
    let before = property::value_of(&scene.setting, &population.objects, row, property);
    property::set_property(
        &scene.setting,
        &mut population.objects,
        row,
        property,
        value,
    )?;
    if property == Property::Health && value < before {
        note_harm(
            scene,
            &population.objects,
            &mut knowledge.squads,
            row,
            ObjectId::NULL,
        );
    }
    if property == Property::Health && (before == 0.0) != (value == 0.0) {
        mortality::heed_health(
            &scene.setting,
            object_tables!(population),
            &mut population.spawners,
            row,
            ObjectId::NULL,
            events,
        );
        if value == 0.0 && population.objects.presence[row] == Presence::REAL {
            mourn(
                scene,
                &mut population.objects,
                brains,
                &mut knowledge.volumes,
                row,
            );
        }
    }
    if before != value
        && !matches!(property, Property::World(_))
        && population.objects.presence[row] == Presence::REAL
    {
        brains.wake(population.objects.agent[row] as usize);
    }
    Ok(())
}

/// Makes the changes at the place `list` in `AgentDefinitions::writes`, as far as each range allows. An item for which an
/// inventory has no room is not gained.
pub(crate) fn write_all(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    row: usize,
    list: usize,
    events: &mut Events,
) {
    for &(property, change) in &scene.definitions.writes[list] {
        let value = property::changed(&scene.setting, &population.objects, row, property, change);
        let agent = population.objects.agent_of(row);
        let was_awake = agent.map(|agent| brains.awake[agent]);
        _ = write(
            scene, population, brains, knowledge, row, property, value, events,
        );
        // What caused the change says whether that is urgent.
        if property != Property::Health
            && let Some((agent, was_awake)) = agent.zip(was_awake)
        {
            brains.awake[agent] = was_awake;
        }
    }
}

/// Notes that the object in the row `victim` has taken damage, from a `culprit` or from null.
pub(crate) fn note_harm(
    scene: &Scene<'_>,
    objects: &Objects,
    squads: &mut Squads,
    victim: usize,
    culprit: ObjectId,
) {
    let now = scene.now().max(1);
    let own = objects.agent_of(victim);
    let theirs = objects
        .ids
        .row(culprit)
        .and_then(|row| objects.agent_of(row));
    own.into_iter()
        .chain(theirs)
        .for_each(|agent| allegiance(squads, agent).harmed_at = now);
    let Some((own, theirs)) = own.zip(theirs) else {
        return;
    };
    if allegiance(squads, theirs).standing.is_player == 0 {
        // One blow may hit several, and a bystander must not take the place of one of a party.
        let harmed = allegiance(squads, own);
        if harmed.is_member == 1 || harmed.standing.is_player == 1 {
            allegiance(squads, theirs).victim = objects.id(victim);
            allegiance(squads, theirs).struck_at = now;
        }
    } else {
        allegiance(squads, own).marked_by = culprit;
        allegiance(squads, own).marked_at = now;
        allegiance(squads, theirs).mark = objects.id(victim);
    }
}

/// Has the allies in earshot of the real object in `row`, which has just died, take up the fight, unless the host had taken charge of it. Where another of its
/// side has died lately, that ground is closed to them.
pub(crate) fn mourn(
    scene: &Scene<'_>,
    objects: &mut Objects,
    brains: &mut Brains,
    volumes: &mut Volumes,
    row: usize,
) {
    let mut is_heard = false;
    let now = scene.now();
    let agent_type = scene.agent_type(objects, row);
    let place = objects.position(row);
    for (&object, alert) in brains
        .object
        .iter()
        .zip(brains.alert.iter_mut())
        .filter(|(object, _)| !object.is_null())
    {
        if !objects.is_suspended(row)
            && objects.decides(object.index())
            && sight::is_in_earshot(scene, objects, row, object.index())
        {
            is_heard = true;
            if alert.level() != crate::AlertLevel::Combat {
                alert.attend_to(objects.id(row), place, now);
            }
            alert.fight(now, now);
        }
    }
    brains.alert[objects.agent[row] as usize] = Zeroable::zeroed();
    objects.control[row].set(populace_meta::Control::FOUND, is_heard);

    let temper = &agent_type.senses.temper;
    let deaths = &mut volumes.deaths;
    let death = Death {
        until: now + temper.closes_for,
        place,
        side: agent_type.side,
    };
    let is_near = |other: &&Death| {
        other.side == death.side
            && other.until > now
            && other.place.distance(place) < temper.deaths_within
    };
    let other = deaths
        .iter()
        .filter(is_near)
        .max_by_key(|other| other.until)
        .map(|other| other.place);
    deaths
        .iter_mut()
        .min_by_key(|other| other.until)
        .into_iter()
        .for_each(|oldest| *oldest = death);
    if let Some(other) = other
        && agent_type.faction.is_some()
    {
        let span = (other - place).abs();
        let margin = temper.deaths_within;
        let base = ((other + place) / 2.0).with_y(other.y.min(place.y) - 1.0);
        let cuboid = Cuboid {
            base,
            facing: Vec3::X,
            size: span + Vec3::new(margin, 3.0, margin),
        };
        volumes.add(Volume {
            until: death.until,
            cuboid,
            name: death.side,
            is_closed_ground: 1,
            ..Volume::zeroed()
        });
    }
}

pub(crate) fn allegiance(squads: &mut Squads, agent: usize) -> &mut Allegiance {
    &mut squads.duties[agent].allegiance
}
