//! Who senses a stimulus, when, and what that does to its alertness, its threats and its facts.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{
    Cause, Cuboid, Event, EventKind, Events, Fault, NONE, ObjectId, Tickets, Time,
};
use populace_meta::needs::flee;
use populace_meta::{Objects, Places, Population, object_tables};

use crate::facts::values::FactContext;
use crate::facts::{bias, write};
use crate::perception::alert::FULL;
use crate::perception::contact;
use crate::perception::contact::Contact;
use crate::perception::rays::RayQuestion;
use crate::perception::sector::Sector;
use crate::perception::stimulus::{Memory, Reaches, Stimulus, StimulusKind};
use crate::squad::Squads;
use crate::{AlertLevel, Brains, Knowledge, Scene, Volume};

/// Lets a stimulus bear on the alertness of the NPC `agent`, and in combat on what that knows of its `source`.
fn take_alarm(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    kind: &StimulusKind,
    memory: &Memory,
) {
    let source = memory.source;
    let vigilance =
        bias::vigilance(&brains.view(&FactContext::new(scene, objects, places, knowledge), agent));
    let row = brains.object[agent].index();
    let alert = &mut brains.alert[agent];
    if kind.alertness > 0.0 {
        if brains.contacts[agent][0].known == 0 {
            alert.attend_to(source, memory.position, scene.now());
        }
        // What starts a fight by itself does so however lax the NPC is.
        let amount = if kind.alertness < FULL {
            kind.alertness * vigilance
        } else {
            FULL
        };
        alert.raise(
            &scene.agent_type(objects, row).senses.temper,
            amount,
            kind.cap,
            scene.now(),
        );
    }
    let is_news =
        alert.level() == AlertLevel::Combat && (kind.alertness > 0.0 || kind.threat != 0.0);
    if is_news && let Some(other) = scene.hostile(objects, row, source) {
        let place = if kind.reveals {
            objects.position(other)
        } else {
            memory.position
        };
        let threat = kind.threat * kind.threat_by.map_or(1.0, |nth| memory.parameters[nth]);
        contact::make_room(
            brains,
            &knowledge.squads,
            rays,
            agent,
            source,
            if kind.reveals { f32::INFINITY } else { threat },
        );
        if let Some(contact) = contact::learn_of(
            scene,
            objects,
            brains,
            &knowledge.squads,
            agent,
            other,
            place,
        )
        .filter(|contact| contact.is_fixed == 0)
        {
            contact.threat = (contact.threat + threat).clamp(-1e9, 1e9);
        }
    }
    if kind.tells
        && let Some(source_row) = objects.ids.row(source)
        && let Some(teller) = objects.agent_of(source_row)
    {
        for contact in brains.contacts[teller] {
            if contact.known == 1 && scene.hostile(objects, row, contact.object).is_some() {
                contact::learn(
                    scene,
                    brains,
                    &knowledge.squads,
                    agent,
                    &Contact {
                        is_first_hand: 0,
                        ..contact
                    },
                );
            }
        }
    }
}

/// Has the object in `row` sense a stimulus of the kind with this `number` now.
fn sense_stimulus(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    row: usize,
    number: usize,
    memory: Memory,
    events: &mut Events,
) {
    let kind = &scene.definitions.stimuli[number];
    if let Some(agent) = population.objects.agent_of(row) {
        knowledge.memories[agent][number] = memory;
        brains.awake[agent] |= u8::from(kind.is_urgent);
        if population.objects.decides(row) {
            take_alarm(
                scene,
                &population.objects,
                &population.places,
                brains,
                knowledge,
                rays,
                agent,
                kind,
                &memory,
            );
        }
    }
    let event = Event::new(
        EventKind::Sensed,
        population.objects.id(row),
        kind.name,
        Cause::default(),
    );
    events.push(event.with(memory.source, NONE, 0.0));
    write::write_all(
        scene,
        population,
        brains,
        knowledge,
        row,
        kind.writes,
        events,
    );
}

/// Delivers a stimulus to the NPC `agent`. The first of a run comes later the farther off that is.
pub(crate) fn deliver_staggered(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    number: usize,
    memory: Memory,
    events: &mut Events,
) {
    let kind = &scene.definitions.stimuli[number];
    let row = brains.object[agent].index();
    let last = &mut knowledge.memories[agent][number];
    if kind.stagger == 0 || last.if_fresh(kind, scene.now()).is_some() {
        return sense_stimulus(
            scene, population, brains, knowledge, rays, row, number, memory, events,
        );
    }
    let share =
        population.objects.position(row).distance(memory.position) / memory.area.radius.max(1e-3);
    let at = scene.now() + 1 + (kind.stagger as f32 * share.min(1.0)) as Time;
    let at = if last.state == Memory::PUT_OFF {
        last.at.min(at)
    } else {
        at
    };
    let due_at = &mut knowledge.squads.duties[agent].due_at;
    *last = Memory {
        at,
        state: Memory::PUT_OFF,
        ..memory
    };
    *due_at = if *due_at == 0 { at } else { at.min(*due_at) };
}

/// Has each stimulus be sensed that was put off until now.
pub fn deliver_stimuli(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    active: &[u32],
    events: &mut Events,
) {
    for agent in active.iter().map(|&agent| agent as usize) {
        if !(1..=scene.now()).contains(&knowledge.squads.duties[agent].due_at) {
            continue;
        }
        let row = brains.object[agent].index();
        let mut next = None::<Time>;
        for number in 0..scene.definitions.stimuli.len() {
            match knowledge.memories[agent][number] {
                memory if memory.state != Memory::PUT_OFF => {}
                memory if memory.at > scene.now() => {
                    next = next.into_iter().chain([memory.at]).min()
                }
                memory => {
                    let memory = Memory {
                        at: scene.now(),
                        state: Memory::SENSED,
                        ..memory
                    };
                    sense_stimulus(
                        scene, population, brains, knowledge, rays, row, number, memory, events,
                    );
                }
            }
        }
        knowledge.squads.duties[agent].due_at = next.unwrap_or(0);
    }
}

/// Has those sense a `stimulus`, which is in our space, whom it reaches.
pub fn take_stimulus(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    active: &[u32],
    stimulus: &Stimulus,
    events: &mut Events,
) -> Result<(), Fault> {
    let number = scene
        .definitions
        .stimuli
        .iter()
        .position(|kind| kind.name == stimulus.name)
        .ok_or(Fault::NoStimulus)?;
    let kind = &scene.definitions.stimuli[number];
    let mut memory = kind.memory(scene.now(), stimulus.position.into(), stimulus.source);
    for (nth, (_, kind, default)) in kind.parameters.iter().enumerate() {
        memory.parameters[nth] = match stimulus.parameters.map_or(*default, |given| given[nth]) {
            value if value.is_nan() => *default,
            value if !value.is_finite() => return Err(Fault::NotFinite),
            value if !kind.has(value) => return Err(Fault::OutOfRange),
            value => value + 0.0,
        };
    }
    let radius = match stimulus.radius {
        0.0 => kind.radius,
        radius if !radius.is_finite() => return Err(Fault::NotFinite),
        // That covers any level from anywhere in it.
        radius if radius > 0.0 => radius.min(60_000.0),
        _ => return Err(Fault::OutOfRange),
    };
    if !(0.0..=360.0).contains(&stimulus.angle) {
        return Err(Fault::OutOfRange);
    }
    memory.area = Sector::new(radius, stimulus.facing.into(), stimulus.angle);
    if !stimulus.target.is_null() {
        let row = population
            .objects
            .ids
            .row(stimulus.target)
            .ok_or(Fault::NoObject)?;
        if kind.harms {
            write::note_harm(
                scene,
                &population.objects,
                &mut knowledge.squads,
                row,
                stimulus.source,
            );
        }
        sense_stimulus(
            scene, population, brains, knowledge, rays, row, number, memory, events,
        );
        if let Some(need) =
            flee::reaction_to(scene.setting.rules, &population.objects, row, kind.name)
        {
            flee::frighten(
                &scene.setting,
                object_tables!(population),
                row,
                need,
                memory.position,
                events,
            );
        }
        if kind.threat > 0.0 {
            avenge(
                scene,
                &population.objects,
                brains,
                &knowledge.squads,
                rays,
                stimulus.target,
                stimulus.source,
            );
        }
        return Ok(());
    }
    let source = population.objects.ids.row(stimulus.source);
    for agent in active.iter().map(|&agent| agent as usize) {
        let row = brains.object[agent].index();
        let objects = &population.objects;
        let is_meant = || match kind.reaches {
            Reaches::All => source != Some(row),
            Reaches::Allies => {
                source.is_some_and(|source| scene.are_allies(&population.objects, row, source))
            }
            Reaches::Foes => {
                source.is_some_and(|source| scene.is_hostile(&population.objects, row, source))
            }
        };
        if memory.area.covers(
            objects.position(row) - memory.position,
            scene.radius(objects, row),
        ) && objects.decides(row)
            && is_meant()
        {
            deliver_staggered(
                scene, population, brains, knowledge, rays, agent, number, memory, events,
            );
        }
    }
    flee::spread_fright(
        &scene.setting,
        object_tables!(population),
        &mut population.alarms,
        kind.name,
        memory.position,
        radius,
        stimulus.source,
        events,
    );
    if let Some((name, lasts)) = kind.leaves {
        let radius = radius.min(25_000.0);
        let until = scene.now() + scene.setting.clocks.in_play(lasts.clock, lasts.length);
        let cuboid = Cuboid {
            base: memory.position - Vec3::Y * radius,
            facing: Vec3::X,
            size: Vec3::splat(2.0 * radius),
        };
        knowledge
            .volumes
            .add(Volume {
                until,
                cuboid,
                name,
                ..Volume::zeroed()
            })
            .ok_or(Fault::OutOfRange)?;
    }
    Ok(())
}

/// Turns those who guard `victim`, as a target or as their worker, on the one who has done it harm.
pub(crate) fn avenge(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &Squads,
    rays: &mut Tickets<RayQuestion>,
    victim: ObjectId,
    culprit: ObjectId,
) {
    for place in 0..squads.directives.all.len() {
        let directive = squads.directives.all[place];
        let threat = directive.kind(scene.definitions).rules.avenges.0;
        if threat > 0.0 && [directive.worker, directive.brief.target].contains(&victim) {
            contact::point_out(
                scene, objects, brains, squads, rays, &directive, culprit, threat,
            );
        }
    }
}
