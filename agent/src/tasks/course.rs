//! Where a task sends a body: within its zone, round hazards, and from cover to cover.

use glam::{Vec2, Vec3};
use populace_core::{Reason, VolumeId, flat};
use populace_meta::Population;
use populace_planner::tree::Status;
use populace_tactics::CoverHeight;

use crate::facts::values::{FactContext, View};
use crate::tasks::kinds::{Approach, Move, TaskKind};
use crate::tasks::task::Step;
use crate::{Agents, Gait, Intent, Scene};

/// The farthest that one cover on the way may be from the last, and the least that it must bring the NPC on.
const LONGEST_HOP: f32 = 12.0;
const SHORTEST_HOP: f32 = 3.0;

/// How far from a place that cannot be reached one looks for a position from which to look at it.
const VANTAGE: f32 = 10.0;

impl Scene<'_> {
    /// `place`, or if the object in `row` cannot get there, the nearest position that it can. The nearest node of the
    /// network may lie much farther off.
    pub(crate) fn vantage(&self, population: &Population, row: usize, place: Vec3) -> Vec3 {
        let routing = self.setting.routing;
        let traveller = population.traveller(&self.setting, row);
        let journey = &population.objects.journey[row];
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
        let near = self
            .covers
            .within(place, VANTAGE)
            .map(|(_, cover)| cover.position)
            .filter(|&other| may_visit(other));
        near.min_by_key(|other| other.distance_squared(place).to_bits())
            .unwrap_or(place)
    }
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

impl View<'_> {
    /// The bound that the body would cross within a metre at this `velocity`.
    #[inline]
    pub(crate) fn bound_ahead(&self, velocity: Vec2) -> Option<Bound> {
        let FactContext {
            scene,
            population,
            volumes,
            ..
        } = self.fact_context;
        if volumes.all().is_empty() {
            return None;
        }
        let here = self.position();
        let way = velocity.try_normalize()?;
        let ahead = here
            + Vec3::new(way.x, 0.0, way.y)
                * population.objects.journey[self.row]
                    .goal
                    .distance(here)
                    .min(1.0);
        let mut hazards = volumes.hazards(scene.definitions, self.sort());
        match hazards.find(|hazard| hazard.is_entered(here, ahead)) {
            Some(hazard) => Some(Bound::Hazard(hazard.id)),
            None => self
                .zone()
                .filter(|zone| !zone.is_tether && zone.holds(here) && !zone.holds(ahead))
                .map(|_| Bound::ZoneEdge),
        }
    }

    /// Where the subject is toward which a task of this `kind` takes the NPC.
    pub(crate) fn approached_place(&self, kind: TaskKind) -> Option<Vec3> {
        let definitions = self.fact_context.scene.definitions;
        let subject = match kind {
            TaskKind::Approach(Approach { subject, .. }) => subject,
            TaskKind::Move(Move(number)) => definitions.movements[number].approached_subject()?,
            _ => return None,
        };
        Some(self.locate(subject)?.place)
    }
}

impl Agents {
    /// Turns each body of a task round a hazard that is ahead, or holds it back if that task is about to fail at a bound.
    /// One that tried again and again would creep over it.
    pub(crate) fn keep_in_bounds(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        intents: &mut [Intent],
    ) {
        let count = if self.volumes.all().is_empty() {
            0
        } else {
            intents.len()
        };
        for intent in intents[..count]
            .iter_mut()
            .filter(|intent| intent.velocity != [0.0; 3])
        {
            let fact_context = &self.fact_context(scene, population);
            let agent = population.objects.agent[intent.object.index()] as usize;
            let view = self.brains.view(fact_context, agent);
            let routing = scene.setting.routing;
            let mut velocity = flat(intent.velocity.into());
            if !view
                .tasks
                .iter()
                .any(|task| task.status != Status::DONE && scene.definitions.kind(task).moves())
            {
                continue;
            }
            let here = view.position();
            let sort = view.sort();
            let gates = routing.open_gates();
            let passage = routing.passage(
                &population.objects.journey[view.row].traveller,
                population.router.corridors[agent].size,
                &gates,
            );
            let is_outside = |corner: &Vec3| {
                self.volumes
                    .hazards(scene.definitions, sort)
                    .all(|hazard| hazard.distance(*corner) > 0.0)
            };
            let next = intent.corners.map(Vec3::from).into_iter().find(is_outside);
            if let Some((turn, _)) =
                next.and_then(|next| self.volumes.detour(scene, sort, &passage, [here, next]))
            {
                let way = flat(turn - here).normalize_or(velocity.normalize_or_zero());
                velocity = way * velocity.length();
                intent.velocity = [velocity.x, 0.0, velocity.y];
                intent.facing = [way.x, 0.0, way.y];
                intent.corners.rotate_right(1);
                intent.corner_count = (intent.corner_count + 1).min(intent.corners.len() as u32);
                intent.corners[0] = turn.with_y(here.y).into();
            }
            if view.bound_ahead(velocity).is_some() {
                intent.velocity = [0.0; 3];
                intent.gait = Gait::Stand;
            }
            self.brains.locomotion[agent].asked = velocity;
        }
    }

    /// Sends the body of a task to `goal`, or fails the task if its zone forbids that.
    pub(crate) fn go(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        channel: usize,
        goal: Vec3,
    ) {
        let fact_context = &self.fact_context(scene, population);
        let task = &self.brains.tasks[agent][channel];
        let view = self.brains.view(fact_context, agent);
        let kind = scene.definitions.kind(task);
        let row = view.row;
        let from = view.position();
        let runs = task.runs == 1;
        if view.zone().is_some_and(|zone| !zone.allows(from, goal)) {
            return self.fail_task(agent, channel, Reason::Zone);
        }
        let danger = task
            .cover()
            .and_then(|_| view.danger(kind))
            .map(|[place, _]| (place, scene.definitions.query(task.item).clearance.0));
        let avoid = self
            .volumes
            .to_avoid(scene, view.sort(), [from, goal], danger);
        population.objects.routine[row].set_gait(runs);
        // A character may stand on a crate or be in the air, and can still be in range of the floor below.
        let or_nearest = matches!(kind, TaskKind::Approach(..) | TaskKind::Move(_))
            && !scene.setting.network.is_by_floor(goal);
        population.set_out(
            &scene.setting,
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
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        channel: usize,
    ) {
        self.brains.tasks[agent][channel].step = Step::HOLDING;
        let fact_context = &self.fact_context(scene, population);
        let task = &self.brains.tasks[agent][channel];
        let view = self.brains.view(fact_context, agent);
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
            && let Some([target, aim]) = view.danger(kind)
        {
            let cache = &self.queries.cache;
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
                    && view
                        .zone()
                        .is_none_or(|zone| zone.allows(from, stop.position))
                    && self
                        .volumes
                        .hazards(scene.definitions, sort)
                        .all(|hazard| hazard.distance(stop.position) > 0.0)
                    && cache.sees(scene, from + 3.0 * knee, stop.position + 3.0 * knee)
                    && !cache.sees(scene, stop.position + knee, aim)
                {
                    best = (length, stop.position);
                }
            }
        }
        self.go(scene, population, agent, channel, best.1);
    }
}
