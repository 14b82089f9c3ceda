//! When a body has arrived: at its goal, or touching the packed group of those who have arrived there.

use glam::Vec3;
use populace_core::flat;
use populace_meta::{Objects, Phase, Places};
use populace_nav::Disc;

use super::Figure;
use crate::directive::Layer;
use crate::facts::values::FactContext;
use crate::tasks::kinds::TaskKind;
use crate::{Brains, Knowledge, Scene};

/// A body is at the goal of its errand within this many metres, plus its radius.
pub(super) const AT_GOAL: f32 = 0.55;
/// Two bodies touch if the gap between them is under this many metres.
const TOUCH: f32 = 0.35;
/// Two goals within this many metres are the same, and a body that is as near to a goal stands on it.
const SAME_GOAL: f32 = 0.5;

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
        let is_on_goal =
            disc.yields == 0.0 && disc.place.distance(flat(goal)) < SAME_GOAL.max(disc.radius);
        let has_arrived = figures[other as usize]
            .arrived_at
            .is_some_and(|its| its.distance(goal) < SAME_GOAL);
        (is_on_goal || has_arrived)
            && disc.place.distance(own.place) < own.radius + disc.radius + TOUCH
    })
}

/// Whether the goal of the NPC `agent` is a place that any number can share. A slot, a cover, a character and a spot that
/// it is ordered to hold are not.
pub(super) fn can_share_goal(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    agent: usize,
) -> bool {
    let routine = &objects.routine[brains.object[agent].index()];
    if routine.phase != Phase::SUSPENDED {
        return routine.claim.thing().is_none() && routine.target.is_null();
    }
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let view = brains.view(fact_context, agent);
    view.tasks
        .iter()
        .any(|task| matches!(scene.definitions.kind(task), TaskKind::GoTo(_)))
        && !view
            .directive(Layer::Order)
            .is_some_and(|order| order.kind(scene.definitions).rules.endures)
}
