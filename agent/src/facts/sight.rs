//! What an NPC could see: its cones, and what weather, smoke and cover leave of them.

use glam::Vec3;
use populace_core::flat;
use populace_meta::{Control, Objects};
use populace_planner::tree::Status;
use populace_tactics::{CoverHeight, Gaze};

use crate::Scene;
use crate::facts::values::View;
use crate::perception::alert::AlertLevel;
use crate::perception::rules::Sight;
use crate::tasks::kinds::{Act, TaskKind};
use crate::tasks::task::Tasks;

/// How high the cover is that the object in `row` is down behind, with these `tasks`.
pub(crate) fn shelter(
    scene: &Scene<'_>,
    objects: &Objects,
    row: usize,
    tasks: &Tasks,
) -> CoverHeight {
    let held = || {
        tasks
            .iter()
            .filter(|task| task.status == Status::DONE)
            .find_map(|task| scene.cover_of(task))
    };
    if objects.control[row].has(Control::IN_LOW_COVER) {
        CoverHeight::Low
    } else {
        held().map_or(CoverHeight::Open, |cover| cover.height)
    }
}

/// What the NPC in `row` could see, in its present state of mind.
pub(crate) fn gaze(
    scene: &Scene<'_>,
    objects: &Objects,
    row: usize,
    sight: &Sight,
    level: AlertLevel,
    tasks: &Tasks,
) -> Gaze {
    let aims = tasks.iter().any(
            |task| matches!(scene.definitions.kind(task), TaskKind::Act(Act(action)) if scene.definitions.performances[action].aims),
        );
    let eyes = sight.eyes[if aims {
        2
    } else {
        usize::from(level >= AlertLevel::Combat)
    }];
    Gaze {
        eye: scene.eye(objects, row),
        facing: flat(objects.facing[row]),
        eyes,
    }
}

/// What the weather and smoke multiply its ranges by, between `from` and `to`.
pub(crate) fn clarity(view: &View<'_>, sight: &Sight, from: Vec3, to: Vec3) -> f32 {
    sight
        .scale
        .parts(|fact| view.value(fact))
        .map(|(_, factor)| factor.clamp(0.0, 1.0))
        .product::<f32>()
        * view
            .fact_context
            .volumes
            .clarity(view.fact_context.scene.definitions, from, to)
}

/// Whether the object in the row `other` is in a zone that it fears.
#[inline]
pub(crate) fn is_blind_to(view: &View<'_>, other: usize) -> bool {
    view.fact_context.volumes.is_feared(
        view.fact_context.scene.definitions,
        view.sort(),
        view.fact_context.objects.position(other),
    )
}

/// Whether the object in `other` is an ally that hears the one in `row`.
#[inline(always)]
pub(crate) fn is_in_earshot(
    scene: &Scene<'_>,
    objects: &Objects,
    row: usize,
    other: usize,
) -> bool {
    let earshot = scene.agent_type(objects, row).senses.temper.earshot;
    objects
        .position(row)
        .distance_squared(objects.position(other))
        < earshot * earshot
        && scene.are_allies(objects, row, other)
}
