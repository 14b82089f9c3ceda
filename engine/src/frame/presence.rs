//! Phase 2, Presence: who becomes real, bulk or virtual.

use populace_core::{EventKind, Name, profile};
use populace_meta::Presence;

use super::Frame;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = profile::zone("Presence");
    let Frame { scene, population, presences, agents, events, buffers, .. } = frame;
    agents.check_spawns(scene, population, presences);
    for change in presences.review(population, &scene.setting, &buffers.viewers) {
        if change.from == Presence::REAL {
            agents.leave(scene, population, change.seat, events);
        }
        let kind = match change.to {
            Presence::REAL => {
                agents.enter(scene, population, change.row, change.seat);
                EventKind::Real
            }
            Presence::BULK => EventKind::Bulk,
            _ => EventKind::Virtual,
        };
        events.note(kind, population.id(change.row), Name::default());
    }
}
