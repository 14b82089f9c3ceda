//! Phase 2, Presence: who becomes real, bulk or virtual.

use populace_core::{EventKind, Name};
use populace_meta::Presence;

use super::Frame;
use crate::warnings::Topic;

pub(super) fn run(frame: &mut Frame<'_>) {
    let _zone = frame.profile.zone(c"Presence");
    let Frame { scene, population, presences, agents, events, buffers, warnings, .. } = frame;
    let failed = agents.check_spawns(scene, population, presences);
    if failed > 0 {
        warnings.raise(
            Topic::SpawnFailed,
            scene.setting.clocks.frame,
            format_args!("{failed} spawns failed, or had no outcome and no pose in 2 s"),
        );
    }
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
