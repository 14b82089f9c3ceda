//! `go_to`: goes to a subject, or to the nearest slot with a label. It fails if there is no route.

use glam::Vec3;
use populace_core::schema::allow_parameters;
use populace_core::{Metres, Reader, Reason, Within};
use populace_meta::{Trip, travel};
use populace_nav::{Area, Journey, Stage};
use populace_planner::tree::Status;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::facts::subject::Subject;
use crate::facts::values::View;
use crate::facts::zone;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::course;
use crate::tasks::task::{Step, Task};

/// Has a place in `AgentDefinitions::destinations`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GoTo(pub(crate) usize);

/// Where a task goes: to a slot with a label, or else to a subject.
#[derive(Clone, Debug)]
pub(crate) struct Destination {
    pub(crate) label: String,
    pub(crate) subject: Subject,
    /// The least and the most distance to a slot.
    pub(crate) range: [f32; 2],
    /// How far round its target the way is costlier, and how many times.
    pub(crate) avoid_target: Option<[f32; 2]>,
    pub(crate) or_nearest: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "avoid_target", deny_unknown_fields)]
#[schemars(transform = allow_parameters)]
struct Avoidance {
    /// How far round its target the way is costlier.
    radius: Metres,
    /// What the cost is multiplied by there.
    factor: Within<1, 1000>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// The label of the static objects, in place of a `subject`.
    label: Option<String>,
    /// The least distance (0).
    beyond: Option<Metres>,
    /// Makes the way past its target costlier.
    avoid_target: Option<Avoidance>,
    /// Whether it gets as near as it can.
    or_nearest: Option<bool>,
}

impl TaskSyntax for GoTo {
    type Keys = Keys;

    const NAME: &str = "go_to";
    const MEANING: &str = "Goes to the nearest slot with that label, or to that subject. `avoid_target = { radius = 8, factor = 20 }` makes the way past its target costlier";
    const TAKES_SUBJECT: bool = true;

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        if let Some(label) = &keys.label {
            if node.subject.is_some() {
                return reader.fail(node.keys.span(), "give `label` or `subject`, and not both");
            }
            node.show(loader.names.intern(label));
        }
        Some(Self(
            loader.add_destination(Destination {
                label: keys.label.unwrap_or_default(),
                subject: node.subject.unwrap_or(Subject::Interest),
                range: [keys.beyond.map_or(0.0, |beyond| beyond.0), f32::INFINITY],
                avoid_target: keys
                    .avoid_target
                    .map(|avoid| [avoid.radius.0, avoid.factor.0]),
                or_nearest: keys.or_nearest.unwrap_or(false),
            }),
        ))
    }
}

impl TaskLogic for GoTo {
    const MOVES: bool = true;
    const SHARES_GOAL: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let destination = &context.scene.definitions.destinations[self.0];
        let trip = context.ask(|view| destination.trip(view))?;
        let row = context.row();
        let runs = context.task().runs == 1;
        context.population.objects.routine[row].set_gait(runs);
        travel::set_out(
            &context.scene.setting,
            &mut context.population.objects,
            &mut context.population.router,
            row,
            &trip,
        );
        Ok(Started::At(Step::WAITING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        end_with_journey(context.journey(), task);
    }
}

impl Destination {
    /// The trip there for the NPC of `view`.
    fn trip(&self, view: &View<'_>) -> Result<Trip, Reason> {
        let here = view.position();
        let goal = self.goal(view).ok_or(Reason::Unavailable)?;
        if zone::zone(view).is_some_and(|zone| !zone.allows(here, goal)) {
            return Err(Reason::Zone);
        }
        let avoid = match self.avoid_target.zip(view.target) {
            Some(([radius, factor], target)) => Area {
                centre: target.position,
                radius,
                factor,
            },
            None => Area::default(),
        };
        Ok(Trip {
            goal,
            avoid,
            or_nearest: self.or_nearest,
            run: true,
        })
    }

    fn goal(&self, view: &View<'_>) -> Option<Vec3> {
        let scene = view.fact_context.scene;
        let objects = view.fact_context.objects;
        let places = view.fact_context.places;
        if !self.label.is_empty() {
            return travel::find_labelled(
                &scene.setting,
                objects,
                &places.slots,
                view.row,
                &self.label,
                self.range,
            );
        }
        let place = view.locate(self.subject)?.place;
        Some(if self.or_nearest {
            course::vantage(scene, objects, view.row, place)
        } else {
            place
        })
    }
}

/// Ends `task` as its journey ends: done on arrival, and otherwise with the journey's reason.
#[inline]
pub(super) fn end_with_journey(journey: &Journey, task: &mut Task) {
    match journey.stage {
        _ if !matches!(task.step, Step::WAITING | Step::HOLDING)
            || task.status != Status::RUNNING => {}
        Stage::ARRIVED if journey.fell_short == 0 => task.status = Status::DONE,
        Stage::ARRIVED => task.fail(Reason::NoRoute),
        Stage::NO_ROUTE | Stage::STILL => task.fail(journey.reason()),
        _ => {}
    }
}
