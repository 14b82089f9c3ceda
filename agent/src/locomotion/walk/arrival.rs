//! When a body has arrived: at its goal, or touching the packed group of those who have arrived there.

use glam::Vec3;
use populace_core::flat;
use populace_meta::Phase;
use populace_nav::Disc;

use super::figure::Figure;
use super::pack::{GoalKind, TOUCH};
use crate::directive::Layer;
use crate::facts::values::View;

/// A body is at the goal of its errand within this many metres, plus its radius.
pub(super) const AT_GOAL: f32 = 0.55;
/// Two goals within this many metres are the same, and a body that is as near to a goal stands on it.
const SAME_GOAL: f32 = 0.5;

/// A body stops short of a loose goal within these metres, when others have barred its way for some seconds. One in a
/// hazard does so sooner, and then looks for another way out.
const NEAR_ENOUGH: f32 = 10.0;
const BARRED_SECONDS: f32 = 5.0;
const HAZARD_SECONDS: f32 = 3.0;

/// Whether a body that has been kept on the spot for `pinned_seconds`, with some metres `left` to a loose goal, gives up the rest of its way.
#[inline]
pub(super) fn stops_short(pinned_seconds: f32, left: f32, is_in_hazard: bool) -> bool {
    (is_in_hazard && pinned_seconds > HAZARD_SECONDS)
        || (pinned_seconds > BARRED_SECONDS && left < NEAR_ENOUGH)
}

/// Whether the body `own` touches one of its `neighbours` that stands on `goal`, or that has arrived there.
#[inline]
pub(super) fn touches_arrivals(
    discs: &[Disc],
    figures: &[Figure],
    own: usize,
    neighbours: &[u32],
    goal: Vec3,
) -> bool {
    let own = &discs[own];
    neighbours.iter().any(|&other| {
        let disc = &discs[other as usize];
        let is_on_goal = figures[other as usize].is_still()
            && disc.place.distance(flat(goal)) < SAME_GOAL.max(disc.radius);
        let has_arrived = figures[other as usize]
            .arrived_at()
            .is_some_and(|its| its.distance(goal) < SAME_GOAL);
        (is_on_goal || has_arrived)
            && disc.place.distance(own.place) < own.radius + disc.radius + TOUCH
    })
}

/// Whether an NPC holds a slot or a cover, which it stands in or is making for.
#[inline]
pub(crate) fn has_own_spot(view: &View<'_>) -> bool {
    view.fact_context.objects.routine[view.row]
        .station()
        .is_some()
        || view
            .tasks
            .iter()
            .any(|task| task.slot.thing().is_some() || task.cover().is_some())
}

/// What kind of goal an NPC is making for.
pub(crate) fn goal_kind(view: &View<'_>) -> GoalKind {
    let phase = view.fact_context.objects.routine[view.row].phase;
    if has_own_spot(view) {
        GoalKind::Own
    } else if matches!(phase, Phase::SENT | Phase::SUSPENDED) && can_share_goal(view) {
        GoalKind::Exact
    } else {
        GoalKind::Loose
    }
}

/// Whether the goal of an NPC is a place that any number can share. A slot, a cover, a character and a spot that
/// it is ordered to hold are not.
pub(crate) fn can_share_goal(view: &View<'_>) -> bool {
    let scene = view.fact_context.scene;
    let routine = &view.fact_context.objects.routine[view.row];
    if routine.phase != Phase::SUSPENDED {
        return routine.claim.thing().is_none() && routine.target.is_null();
    }
    view.tasks
        .iter()
        .any(|task| scene.definitions.kind(task).shares_goal())
        && !view
            .directive(Layer::Order)
            .is_some_and(|order| order.kind(scene.definitions).rules.endures)
}
