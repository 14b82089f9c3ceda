//! Movement behaviours. Four times a second each picks where its NPC had best be, among points round its subject or round
//! the NPC itself that can be walked to in a straight line from there.

mod around;
mod away;
mod ordered;

use glam::{Vec2, Vec3};
use populace_core::{Random, Reason, SECOND, Time, flat};
use populace_meta::Population;
use populace_nav::Stage;
use populace_planner::tree::Status;
use serde::Deserialize;

use crate::facts::subject::Subject;
use crate::facts::values::{FactContext, View};
use crate::tactical::zone::Zone;
use crate::tasks::task::{Step, Task};
use crate::{Agents, Scene};

/// The time from one pick to the next.
const PERIOD: Time = SECOND / 4;
/// The directions that are tried.
const WAYS: usize = 16;
/// A goal must be this many metres from a hazard, and from the last goal to be worth a new route.
const ELBOW_ROOM: f32 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Style {
    KeepRange,
    Circle,
    Follow,
    Flee,
    Roam,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Movement {
    pub(crate) style: Style,
    pub(crate) subject: Subject,
    /// The least and the most metres from its subject, or for `Flee` and `Roam` from where it stands.
    pub(crate) range: [f32; 2],
    /// The metres that it keeps from its allies, and to either side of its subject's way.
    pub(crate) apart: f32,
    pub(crate) lane: f32,
    /// How many metres of walking it is worth to be behind its subject, and not in front.
    pub(crate) flank: f32,
    /// How long it stands still, over any tasks, before it takes a step aside.
    pub(crate) shuffle: Option<Time>,
}

impl Movement {
    /// Its subject, unless it has no need to get near that.
    pub(crate) fn approached_subject(&self) -> Option<Subject> {
        match self.style {
            Style::KeepRange | Style::Circle | Style::Follow => Some(self.subject),
            Style::Flee | Style::Roam => None,
        }
    }
}

/// One pick.
struct Picker<'a> {
    agents: &'a Agents,
    view: View<'a>,
    movement: &'a Movement,
    zone: Option<Zone>,
    /// Whether it circles the other way round.
    is_reversed: bool,
    random: Random,
    /// The metres a second at which it is to go, unless that is zero.
    speed: f32,
}

/// `direction` turned by some `radians`, as a level vector.
fn turned(direction: Vec2, radians: f32) -> Vec3 {
    let (sine, cosine) = libm::sincosf(radians);
    let way = direction.rotate(Vec2::new(cosine, sine));
    Vec3::new(way.x, 0.0, way.y)
}

/// The point that costs least. Of two alike, the first wins.
fn cheapest(points: impl Iterator<Item = (Vec3, f32)>) -> Option<(Vec3, f32)> {
    points.min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Picker<'_> {
    /// Where a straight walk from a point by each of some `offsets` ends, unless that point is off the navmesh.
    fn rays(
        &self,
        from: Vec3,
        offsets: impl Iterator<Item = Vec3>,
    ) -> Option<impl Iterator<Item = Vec3>> {
        let scene = self.view.fact_context.scene;
        let population = self.view.fact_context.population;
        let routing = scene.setting.routing;
        let mesh = scene.setting.mesh;
        let traveller = &population.objects.journey[self.view.row].traveller;
        let gates = routing.open_gates();
        let size = population.router.corridors[self.view.agent].size;
        let start = mesh.nearest_open(&routing.passage(traveller, size, &gates), from, 2.0)?;
        Some(offsets.map(move |by| {
            mesh.trace(
                &routing.passage(traveller, size, &gates),
                start,
                flat(from + by),
            )
            .end
            .point
        }))
    }

    /// Whether its zone and the hazards let it set out for `place`.
    fn may_stand(&self, place: Vec3) -> bool {
        let mut hazards = self
            .view
            .fact_context
            .volumes
            .hazards(self.view.fact_context.scene.definitions, self.view.sort());
        self.zone
            .is_none_or(|zone| zone.allows(self.view.position(), place))
            && hazards.all(|hazard| hazard.distance(place) > ELBOW_ROOM)
    }

    /// Whether a straight walk to `place` leads into a hazard.
    fn crosses_hazard(&self, place: Vec3) -> bool {
        let FactContext { scene, volumes, .. } = self.view.fact_context;
        let mut hazards = volumes.hazards(scene.definitions, self.view.sort());
        hazards.any(|hazard| hazard.is_entered(self.view.position(), place))
    }

    /// Where to go, or `None` to stand.
    fn pick(&mut self, active: &[u32]) -> Result<Option<Vec3>, Reason> {
        match self.movement.style {
            Style::Roam => self.roam().map(Some),
            Style::Flee => self.flee().map(Some),
            _ => self.go_round(active),
        }
    }
}

/// Act's part: it asks Resolve for the next pick when that is due.
pub(crate) fn act(view: &View<'_>, task: &mut Task, movement: &Movement) {
    let journey = &view.fact_context.population.objects.journey[view.row];
    match journey.stage {
        _ if task.step != Step::WAITING || task.status != Status::RUNNING => {}
        Stage::NO_ROUTE => task.fail(journey.reason()),
        Stage::ARRIVED | Stage::STILL if movement.style == Style::Roam => {
            task.status = Status::DONE
        }
        _ if movement.style != Style::Roam && view.fact_context.scene.now() >= task.deadline => {
            task.step = Step::FOLLOWING
        }
        _ => {}
    }
}

impl Agents {
    /// Has a `movement` task pick its place, and go there.
    pub(crate) fn reposition(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        channel: usize,
        movement: &Movement,
        active: &[u32],
    ) {
        let fact_context = &self.fact_context(scene, population);
        let view = self.brains.view(fact_context, agent);
        let random = self.brains.random[agent];
        let row = view.row;
        let is_reversed = view.tasks[channel].aim == 1;
        let mut picker = Picker {
            agents: self,
            view,
            movement,
            zone: view.zone(),
            is_reversed,
            random,
            speed: 0.0,
        };
        let goal = picker.pick(active);
        let Picker {
            is_reversed,
            random,
            speed,
            ..
        } = picker;

        let ending = ordered::ending(
            &view,
            &self.brains.choice[agent],
            movement,
            goal == Ok(None),
        );
        let task = &mut self.brains.tasks[agent][channel];
        let journey = &population.objects.journey[row];
        task.step = Step::WAITING;
        task.deadline = scene.now() + PERIOD;
        task.aim = is_reversed.into();
        self.brains.random[agent] = random;
        self.squads.duties[agent].speed = speed;
        if journey.is_under_way() || matches!(goal, Ok(Some(_))) {
            self.squads.duties[agent].moved_at = scene.now();
        }
        match ending.map_or(goal, |ending| ending.map(|()| None)) {
            Ok(None) if ending.is_some() => {
                self.brains.tasks[agent][channel].status = Status::DONE;
                self.wake(agent);
            }
            Ok(Some(goal))
                if journey.is_under_way() && journey.goal.distance(goal) < ELBOW_ROOM => {}
            Ok(Some(goal)) => self.go(scene, population, agent, channel, goal),
            Ok(None) => population.halt(row),
            Err(reason) => self.fail_task(agent, channel, reason),
        }
    }
}
