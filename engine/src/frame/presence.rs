//! Presence: spawners make objects, and some become real, bulk or virtual.

use populace_agent::lifecycle::{body, engage, spawn};
use populace_agent::tactical::volume;
use populace_agent::{Agents, Scene};
use populace_core::{EventKind, Events, Jobs, Name};
use populace_meta::needs::flee;
use populace_meta::routine::obstruction;
use populace_meta::spawning::upkeep;
use populace_meta::{Population, Presence, Presences, object_tables};

use super::Frame;
use crate::frame::warnings::Topic;

pub(super) fn run(frame: &mut Frame<'_>, jobs: &mut Jobs) {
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
    let failed = body::check_spawns(scene, &mut population.objects, &agents.brains, presences);
    if failed > 0 {
        warnings.raise(
            Topic::SpawnFailed,
            scene.setting.clocks.frame,
            format_args!("{failed} spawns failed, or had no outcome and no pose in 2 s"),
        );
    }
    if presences.is_due(&scene.setting) {
        engage::keep_engaged(
            scene,
            &mut population.objects,
            &population.places,
            &agents.brains,
            &mut agents.knowledge,
            presences,
            jobs,
        );
    }
    volume::review_volumes(
        scene,
        &mut population.places.ambiences,
        &mut agents.knowledge.volumes,
    );
    obstruction::heed_obstacles(
        &scene.setting,
        object_tables!(population),
        &mut population.obstacle_changes,
        &mut population.alarms.scratch,
        events,
    );
    flee::spread_alarms(
        &scene.setting,
        object_tables!(population),
        &mut population.alarms,
        events,
    );
    if !upkeep::spawn(
        &scene.setting,
        object_tables!(population),
        &population.viewers,
        &mut population.spawners,
        events,
    ) {
        warnings.raise(
            Topic::NoRoom,
            scene.setting.clocks.frame,
            format_args!("a spawner has no room: raise `Settings::objects`"),
        );
    }
    buffers.is_reviewed = review(scene, population, presences, agents, events, jobs);
    if buffers.is_reviewed {
        presences.grade(
            &mut population.objects,
            &population.viewers,
            &scene.setting,
            &mut buffers.details,
        );
        if !presences.sight(
            &population.objects,
            &population.viewers,
            &scene.setting,
            &mut buffers.sightings,
        ) {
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
    jobs: &mut Jobs,
) -> bool {
    let Some(changes) = presences.review(
        object_tables!(population),
        &population.viewers,
        &scene.setting,
        events,
        jobs,
    ) else {
        return false;
    };
    for change in changes {
        if change.from == Presence::REAL {
            spawn::leave(scene, population, agents, change.agent, events);
        }
        let kind = match change.to {
            Presence::REAL => {
                spawn::enter(
                    scene,
                    &mut population.objects,
                    &mut agents.brains,
                    &mut agents.knowledge.squads,
                    &mut agents.decisions,
                    &agents.postings,
                    &agents.standings,
                    &mut agents.commands,
                    change.row,
                    change.agent,
                );
                EventKind::Real
            }
            Presence::BULK => EventKind::Bulk,
            _ => EventKind::Virtual,
        };
        events.note(kind, population.objects.id(change.row), Name::default());
    }
    true
}
