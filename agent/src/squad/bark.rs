//! Barks: short lines that tell the player what an NPC intends. Of those who are near each other, one speaks at a time.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{
    Cause, Event, EventKind, Events, Metres, NONE, Name, ObjectId, PlayDuration, SECOND, Time,
    Within, seconds,
};
use populace_meta::Objects;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::squad::Squads;
use crate::tasks::command::Commands;
use crate::{Brains, Command, CommandKind, Scene};

/// The lines that are remembered. Past that, the one that could be said again first is forgotten.
pub(crate) const MOST_SPOKEN: usize = 128;

/// A kind of bark, as content gives it.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename = "bark", default, deny_unknown_fields)]
pub struct Bark {
    /// A higher one cuts in (0).
    priority: i32,
    /// How long it takes to say (1.5 s).
    lasts: PlayDuration,
    /// How long after it has ended nobody near says it again (6 s).
    cooldown: PlayDuration,
    /// How far off others keep quiet meanwhile (40).
    range: Metres,
}

impl Default for Bark {
    fn default() -> Self {
        Self {
            priority: 0,
            lasts: PlayDuration(3 * SECOND / 2),
            cooldown: PlayDuration(6 * SECOND),
            range: Within(40.0),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Spoken {
    until: Time,
    again_at: Time,
    pub(crate) place: Vec3,
    name: Name,
    priority: i64,
}

/// Lets those speak who may, of all who have asked in this frame. The others say nothing.
pub fn grant_barks(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    squads: &mut Squads,
    commands: &mut Commands,
    events: &mut Events,
) {
    let now = scene.now();
    squads.barks.sort_unstable_by_key(|&(agent, bark)| {
        (
            std::cmp::Reverse(scene.definitions.barks[bark].1.priority),
            agent,
            bark,
        )
    });
    for (agent, bark) in squads.barks.drain(..) {
        let (name, bark) = scene.definitions.barks[bark];
        let object = brains.object[agent];
        let place = objects.position(object.index());
        let priority = bark.priority.into();
        let until = now + bark.lasts.0;
        let is_in_the_way = |line: &Spoken| {
            ((now < line.until && line.priority >= priority)
                || (now < line.again_at && line.name == name))
                && line.place.distance(place) <= bark.range.0
        };
        if squads.spoken.iter().any(is_in_the_way) {
            continue;
        } else if let Some(oldest) = squads.spoken.iter_mut().min_by_key(|line| line.again_at) {
            *oldest = Spoken {
                until,
                again_at: until + bark.cooldown.0,
                place,
                name,
                priority,
            };
        }
        let mut command = Command::new(
            CommandKind::Bark,
            object,
            name,
            place,
            objects.facing[object.index()],
        );
        command.target = brains.contacts[agent][0]
            .if_known()
            .map_or(ObjectId::NULL, |target| target.object);
        command.remaining = seconds(bark.lasts.0);
        commands.list.push(command);
        let event = Event::new(EventKind::Barked, object, name, Cause::default());
        events.push(event.with(command.target, NONE, command.remaining));
    }
}
