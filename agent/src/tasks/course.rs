//! Where a task sends a body: within its zone, round hazards, and from cover to cover.

use glam::Vec3;
use populace_core::{Reason, VolumeId};
use populace_meta::{Objects, Places, travel};
use populace_nav::Router;
use populace_planner::tree::Status;
use populace_tactics::CoverHeight;

use crate::facts::values::{FactContext, View};
use crate::facts::zone;
use crate::locomotion::walk::LocomotionState;
use crate::tactical::positions::{PositionQueries, query_context, walks};
use crate::tasks::kinds::TaskKind;
use crate::tasks::task;
use crate::tasks::task::{Step, Task};
use crate::{Brains, Gait, Intent, Knowledge, Scene};

/// The farthest that one cover on the way may be from the last, and the least that it must bring the NPC on.
const LONGEST_HOP: f32 = 12.0;
const SHORTEST_HOP: f32 = 3.0;

/// How far from a place that cannot be reached one looks for a position from which to look at it.
const VANTAGE: f32 = 10.0;

/// `place`, or if the object in `row` cannot get there, the nearest position that it can. The nearest node of the
/// network may lie much farther off.
pub(crate) fn vantage(scene: &Scene<'_>, objects: &Objects, row: usize, place: Vec3) -> Vec3 {
    let routing = scene.setting.routing;
    let traveller = travel::traveller(&scene.setting, objects, row);
    let journey = &objects.journey[row];
    let may_visit = |place: Vec3| {
        routing.may_visit(
            &traveller,
            journey.shore(),
            routing.nearest(journey.own_profile, place),
        )
    };
    if may_visit(place) {
        return place;
    }
    let mut best = (place, f32::INFINITY);
    for (_, cover) in scene.covers.within(place, VANTAGE) {
        let squared = cover.position.distance_squared(place);
        if squared < best.1 && may_visit(cover.position) {
            best = (cover.position, squared);
        }
    }
    best.0
}

/// What forbids a body to go on, wherever its path leads.
#[derive(Clone, Copy)]
pub(crate) enum Bound {
    Hazard(VolumeId),
    ZoneEdge,
}

impl Bound {
    /// The reason with which a task fails at this bound.
    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Hazard(_) => Reason::Hazard,
            Self::ZoneEdge => Reason::Zone,
        }
    }
}

/// The bound that the body would cross within a metre, at the velocity that it was last asked for.
#[inline]
pub(crate) fn bound_ahead(view: &View<'_>, locomotion: &LocomotionState) -> Option<Bound> {
    let FactContext {
        scene,
        objects,
        volumes,
        ..
    } = view.fact_context;
    if volumes.all().is_empty() {
        return None;
    }
    let here = view.position();
    let way = locomotion.asked.try_normalize()?;
    let ahead = here
        + Vec3::new(way.x, 0.0, way.y) * objects.journey[view.row].goal.distance(here).min(1.0);
    let shuns = scene
        .setting
        .routing
        .shuns
        .get(usize::from(objects.kind[view.row]));
    let shuns = shuns
        .filter(|_| locomotion.skirts_hazards == 0)
        .copied()
        .unwrap_or(0);
    match scene
        .setting
        .mesh
        .obstacles()
        .hazard_entered(here, ahead, shuns)
    {
        Some(hazard) => Some(Bound::Hazard(hazard.into())),
        None => zone::zone(view)
            .filter(|zone| !zone.is_tether && zone.holds(here) && !zone.holds(ahead))
            .map(|_| Bound::ZoneEdge),
    }
}

/// Where the subject is toward which a task of this `kind` takes the NPC.
pub(crate) fn approached_place(view: &View<'_>, kind: TaskKind) -> Option<Vec3> {
    let definitions = view.fact_context.scene.definitions;
    let subject = kind.approaches(definitions)?;
    Some(view.locate(subject)?.place)
}

/// Holds back the body of a task that is about to fail at a bound. One that tried again and again would creep over it.
pub(crate) fn keep_in_bounds(fact_context: &FactContext<'_>, brains: &Brains, intent: &mut Intent) {
    let agent = fact_context.objects.agent[intent.object.index()] as usize;
    let view = brains.view(fact_context, agent);
    if bound_ahead(&view, &brains.locomotion[agent]).is_some() {
        intent.velocity = [0.0; 3];
        intent.gait = Gait::Stand;
    }
}

/// Whether a task moves the NPC where there are volumes, so that [`keep_in_bounds`] has a say.
#[inline]
pub(crate) fn has_course(view: &View<'_>) -> bool {
    let FactContext { scene, volumes, .. } = view.fact_context;
    let moves = |task: &Task| task.status != Status::DONE && scene.definitions.kind(task).moves();
    !volumes.all().is_empty() && view.tasks.iter().any(moves)
}

/// Sends the body of a task to `goal`, or fails the task if its zone forbids that.
pub fn go(
    scene: &Scene<'_>,
    objects: &mut Objects,
    places: &Places,
    router: &mut Router,
    brains: &mut Brains,
    knowledge: &Knowledge,
    agent: usize,
    channel: usize,
    goal: Vec3,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let task = &brains.tasks[agent][channel];
    let view = brains.view(fact_context, agent);
    let kind = scene.definitions.kind(task);
    let row = view.row;
    let from = view.position();
    let runs = task.runs == 1;
    if zone::zone(&view).is_some_and(|zone| !zone.allows(from, goal)) {
        return task::fail_task(brains, agent, channel, Reason::Zone);
    }
    let danger = task
        .cover()
        .and_then(|_| query_context::danger(&view, kind))
        .map(|[place, _]| (place, scene.definitions.query(task.item).clearance.0));
    let avoid = walks::to_avoid(from, goal, danger);
    objects.routine[row].set_gait(runs);
    // A character may stand on a crate or be in the air, and can still be in range of the floor below.
    let or_nearest = matches!(kind, TaskKind::Approach(..) | TaskKind::Move(_))
        && !scene.setting.network.is_by_floor(goal);
    travel::set_out(
        &scene.setting,
        objects,
        router,
        row,
        &populace_meta::Trip {
            goal,
            avoid,
            or_nearest,
            run: runs,
        },
    );
}

/// Sends it on toward the position that the task holds: straight there, or to the next cover on the way.
pub(crate) fn go_to_position(
    scene: &Scene<'_>,
    objects: &mut Objects,
    places: &Places,
    router: &mut Router,
    brains: &mut Brains,
    knowledge: &Knowledge,
    queries: &PositionQueries,
    agent: usize,
    channel: usize,
) {
    brains.tasks[agent][channel].step = Step::HOLDING;
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let task = &brains.tasks[agent][channel];
    let view = brains.view(fact_context, agent);
    let query = scene.definitions.query(task.item);
    let Some(cover) = scene.cover_of(task) else {
        return;
    };
    let from = view.position();
    let goal = cover.position;
    let sort = view.sort();
    let kind = scene.definitions.kind(task);
    let mut best = (1.5 * from.distance(goal), goal);
    if query.hops
        && matches!(kind, TaskKind::TakeCover(_))
        && let Some([target, aim]) = query_context::danger(&view, kind)
    {
        let cache = &queries.cache;
        let knee = Vec3::Y * 0.5;
        for (_, stop) in scene.covers.within(from, LONGEST_HOP).filter(|(_, stop)| {
            stop.height != CoverHeight::Open && query.still_holds(*stop, target)
        }) {
            let there = from.distance(stop.position);
            let on = stop.position.distance(goal);
            // Of two that are as far round, the nearer leaves less open ground to cross.
            let length = 1.1 * there + on;
            if length < best.0
                && (SHORTEST_HOP..from.distance(goal) - SHORTEST_HOP).contains(&on)
                && zone::zone(&view).is_none_or(|zone| zone.allows(from, stop.position))
                && knowledge
                    .volumes
                    .hazard_within(scene.definitions, sort, stop.position, 0.0)
                    .is_none()
                && cache.sees(scene, from + 3.0 * knee, stop.position + 3.0 * knee)
                && !cache.sees(scene, stop.position + knee, aim)
            {
                best = (length, stop.position);
            }
        }
    }
    go(
        scene, objects, places, router, brains, knowledge, agent, channel, best.1,
    );
}
