//! `movement`: four times a second it picks where its NPC had best be, among points round its subject or round
//! the NPC itself that can be walked to in a straight line from there.

mod around;
mod away;
mod ordered;

use glam::{Vec2, Vec3};
use populace_core::{PlayDuration, Random, Reader, Reason, SECOND, Spanned, Time, Within, flat};
use populace_meta::travel;
use populace_nav::Stage;
use populace_planner::tree::Status;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax, TurnTo};
use crate::AgentDefinitions;
use crate::Loader;
use crate::facts::subject::Subject;
use crate::facts::values::{FactContext, View};
use crate::facts::zone;
use crate::facts::zone::Zone;
use crate::locomotion::overrides::MovementOverrides;
use crate::tables::Brains;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Step, Task};

/// The time from one pick to the next.
const PERIOD: Time = SECOND / 4;
/// The directions that are tried.
const DIRECTIONS: usize = 16;
/// A goal must be this many metres from a hazard, and from the last goal to be worth a new route.
const ELBOW_ROOM: f32 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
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
    pub(crate) fn flees(&self) -> bool {
        self.style == Style::Flee
    }

    /// Its subject, unless it has no need to get near that.
    pub(crate) fn approached_subject(&self) -> Option<Subject> {
        match self.style {
            Style::KeepRange | Style::Circle | Style::Follow => Some(self.subject),
            Style::Flee | Style::Roam => None,
        }
    }
}

/// The task. It holds the place of its [`Movement`] in `AgentDefinitions::movements`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move(pub(crate) usize);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// How it moves.
    kind: Style,
    /// The least and the most distance to its subject.
    range: Spanned<[Within<0, 200>; 2]>,
    /// How far it keeps from allies (2).
    apart: Option<Within<0, 100>>,
    /// How far it keeps to the side of its subject's way (1.5 to follow, or else 0).
    lane: Option<Within<0, 100>>,
    /// The metres of walking that it is worth to be behind its subject (3 to follow, or else 0).
    flank: Option<Within<0, 1000>>,
    /// How long it stands before a step aside.
    shuffle: Option<PlayDuration>,
}

impl TaskSyntax for Move {
    type Keys = Keys;

    const NAME: &str = "movement";
    const MEANING: &str = "Keeps a range, circles, follows, flees or roams";
    const TAKES_SUBJECT: bool = true;

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        let range = keys.range.get_ref().map(|metres| metres.0);
        if range[0] > range[1] || range[1] == 0.0 {
            let cause = "expected the least and then the most metres, which are above zero";
            return reader.fail(keys.range.span(), cause);
        }
        let follows = keys.kind == Style::Follow;
        let if_following = |metres: f32| if follows { metres } else { 0.0 };
        let movements = &mut loader.definitions.movements;
        movements.push(Movement {
            style: keys.kind,
            subject: node.subject.unwrap_or(if follows {
                Subject::Leader
            } else {
                Subject::Target
            }),
            range,
            apart: keys.apart.map_or(2.0, |metres| metres.0),
            lane: keys.lane.map_or(if_following(1.5), |metres| metres.0),
            flank: keys.flank.map_or(if_following(3.0), |metres| metres.0),
            shuffle: keys.shuffle.map(|time| time.0),
        });
        node.show(
            loader
                .names
                .intern(node.keys.get_ref().get("kind")?.get_ref().as_str()?),
        );
        Some(Self(movements.len() - 1))
    }
}

impl TaskLogic for Move {
    const MOVES: bool = true;

    fn start(self, _: &mut TaskContext<'_>) -> Result<Started, Reason> {
        // At this step, `resolve` picks a place.
        Ok(Started::At(Step::FOLLOWING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        let journey = context.journey();
        let roams = context.scene.definitions.movements[self.0].style == Style::Roam;
        match journey.stage {
            _ if task.step != Step::WAITING || task.status != Status::RUNNING => {}
            Stage::NO_ROUTE => task.fail(journey.reason()),
            Stage::ARRIVED | Stage::STILL if roams => task.status = Status::DONE,
            _ if !roams && context.scene.now() >= task.deadline => task.step = Step::FOLLOWING,
            _ => {}
        }
    }

    fn resolve(self, context: &mut TaskContext<'_>) {
        if context.task().step == Step::FOLLOWING {
            reposition(context, &context.scene.definitions.movements[self.0]);
        }
    }

    fn approaches(self, definitions: &AgentDefinitions) -> Option<Subject> {
        definitions.movements[self.0].approached_subject()
    }

    fn flees(self, definitions: &AgentDefinitions) -> bool {
        definitions.movements[self.0].flees()
    }

    fn steer(self, view: &View<'_>, _: &Task, overrides: &mut MovementOverrides) -> Option<TurnTo> {
        overrides.speed = view.fact_context.squads.duties[view.agent].speed;
        None
    }
}

/// Picks the next place, and goes there.
fn reposition(context: &mut TaskContext<'_>, movement: &Movement) {
    let agent = context.agent;
    let row = context.row();
    let now = context.scene.now();
    let agents = &*context.agents;
    let fact_context = &FactContext::new(
        context.scene,
        &context.population.objects,
        &context.population.places,
        &agents.knowledge,
    );
    let view = agents.brains.view(fact_context, agent);
    let mut picker = Picker {
        brains: &agents.brains,
        view,
        movement,
        zone: zone::zone(&view),
        is_reversed: view.tasks[context.channel].circles_back(),
        random: agents.brains.random[agent],
        speed: 0.0,
    };
    let goal = picker.pick(context.active);
    let Picker {
        is_reversed,
        random,
        speed,
        ..
    } = picker;
    let ending = ordered::ending(
        &view,
        &agents.brains.choice[agent],
        movement,
        goal == Ok(None),
    );

    let task = context.task();
    task.step = Step::WAITING;
    task.deadline = now + PERIOD;
    task.set_circles_back(is_reversed);
    context.agents.brains.random[agent] = random;
    let journey = &context.population.objects.journey[row];
    let duty = &mut context.agents.knowledge.squads.duties[agent];
    duty.speed = speed;
    if journey.is_under_way() || matches!(goal, Ok(Some(_))) {
        duty.moved_at = now;
    }
    match (ending, goal) {
        (Some(Ok(())), _) => {
            context.task().status = Status::DONE;
            context.agents.brains.wake(agent);
        }
        (Some(Err(reason)), _) | (None, Err(reason)) => context.fail(reason),
        (None, Ok(Some(goal)))
            if journey.is_under_way() && journey.goal.distance(goal) < ELBOW_ROOM => {}
        (None, Ok(Some(goal))) => context.go(goal),
        (None, Ok(None)) => travel::halt(
            &mut context.population.objects,
            &mut context.population.router,
            row,
        ),
    }
}

/// One pick.
struct Picker<'a> {
    brains: &'a Brains,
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
    fn trace_ends(
        &self,
        from: Vec3,
        offsets: impl Iterator<Item = Vec3>,
    ) -> Option<impl Iterator<Item = Vec3>> {
        let scene = self.view.fact_context.scene;
        let objects = self.view.fact_context.objects;
        let routing = scene.setting.routing;
        let mesh = scene.setting.mesh;
        let traveller = &objects.journey[self.view.row].traveller;
        let gates = routing.open_gates();
        let size = self.view.mesh_size();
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
        let FactContext { scene, volumes, .. } = self.view.fact_context;
        self.zone
            .is_none_or(|zone| zone.allows(self.view.position(), place))
            && volumes
                .hazard_within(scene.definitions, self.view.sort(), place, ELBOW_ROOM)
                .is_none()
    }

    /// Whether a straight walk to `place` leads into a hazard.
    fn crosses_hazard(&self, place: Vec3) -> bool {
        let FactContext { scene, volumes, .. } = self.view.fact_context;
        volumes.leads_into_hazard(
            scene.definitions,
            self.view.sort(),
            self.view.position(),
            place,
        )
    }

    /// Whether it has stood for long enough to take a step aside.
    fn is_restless(&self) -> bool {
        let FactContext {
            scene,
            objects,
            squads,
            ..
        } = self.view.fact_context;
        let stood = scene.now() - squads.duties[self.view.agent].moved_at;
        !objects.journey[self.view.row].is_under_way()
            && self.movement.shuffle.is_some_and(|time| stood >= time)
    }

    /// Where to go, or `None` to stand.
    fn pick(&mut self, active: &[u32]) -> Result<Option<Vec3>, Reason> {
        match self.movement.style {
            Style::Roam => self.roam().map(Some),
            Style::Flee => self.flee(),
            _ => self.go_round(active),
        }
    }
}
