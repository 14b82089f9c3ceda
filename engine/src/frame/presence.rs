//! Phase 2, Presence: spawners make objects, and some become real, bulk or virtual.

use populace_agent::{Agents, Scene};
use populace_core::{EventKind, Events, Name};
use populace_meta::{Population, Presence, Presences};

use super::Frame;
use crate::frame::warnings::Topic;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Presence");
    let Frame {
        scene,
        population,
        presences,
        agents,
        events,
        buffers,
        warnings,
        ..
    } = frame;
    let failed = agents.check_spawns(scene, population, presences);
    if failed > 0 {
        warnings.raise(
            Topic::SpawnFailed,
            scene.setting.clocks.frame,
            format_args!("{failed} spawns failed, or had no outcome and no pose in 2 s"),
        );
    }
    if presences.is_due(&scene.setting) {
        agents.keep_engaged(scene, population, presences);
    }
    agents.review_volumes(scene, population);
    population.spread_alarms(&scene.setting, events);
    if !population.spawn(&scene.setting, events) {
        warnings.raise(
            Topic::NoRoom,
            scene.setting.clocks.frame,
            format_args!("a spawner has no room: raise `Settings::objects`"),
        );
    }
    buffers.is_reviewed = review(scene, population, presences, agents, events);
    if buffers.is_reviewed {
        presences.grade(population, &scene.setting, &mut buffers.details);
        if !presences.sight(population, &scene.setting, &mut buffers.sightings) {
            warnings.raise(
                Topic::SightingsDropped,
                scene.setting.clocks.frame,
                format_args!("the lists of viewers are full: raise `Settings::sightings`"),
            );
        }
    }
}

/// Makes the changes of presence, if it is time. Returns whether it was.
pub(crate) fn review(
    scene: &Scene<'_>,
    population: &mut Population,
    presences: &mut Presences,
    agents: &mut Agents,
    events: &mut Events,
) -> bool {
    let Some(changes) = presences.review(population, &scene.setting, events) else {
        return false;
    };
    for change in changes {
        if change.from == Presence::REAL {
            agents.leave(scene, population, change.agent, events);
        }
        let kind = match change.to {
            Presence::REAL => {
                agents.enter(scene, population, change.row, change.agent);
                EventKind::Real
            }
            Presence::BULK => EventKind::Bulk,
            _ => EventKind::Virtual,
        };
        events.note(kind, population.id(change.row), Name::default());
    }
    true
}
