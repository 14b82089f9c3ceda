//! `approach`: closes in on a subject, which may move.

use populace_core::{Metres, Reader, Reason};
use populace_meta::travel;
use populace_nav::Stage;
use populace_planner::tree::Status;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::AgentDefinitions;
use crate::Loader;
use crate::facts::subject::Subject;
use crate::facts::values::View;
use crate::facts::zone;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Reach, Step, Task};

/// One who is this many metres out of range looks for its subject only once in `LOOKS_EVERY` frames.
const FAR: f32 = 4.0;
const LOOKS_EVERY: u64 = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    pub(crate) reach: Reach,
    pub(crate) subject: Subject,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// How near it gets.
    range: Metres,
    /// Whether the target must be visible too (true).
    in_sight: Option<bool>,
}

impl TaskSyntax for Approach {
    type Keys = Keys;

    const NAME: &str = "approach";
    const MEANING: &str = "Closes in on that";
    const TAKES_SUBJECT: bool = true;

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        Some(Self {
            reach: Reach::new(keys.range, keys.in_sight),
            subject: node.subject.unwrap_or(Subject::Target),
        })
    }
}

impl TaskLogic for Approach {
    const MOVES: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        context.locate(self.subject).ok_or(Reason::TargetLost)?;
        Ok(Started::At(Step::FOLLOWING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        if task.step != Step::WAITING || task.status != Status::RUNNING {
            return;
        }
        let view = &context.view;
        let journey = context.journey();
        let metres = self.reach.metres + FAR;
        let is_far = journey.goal.distance_squared(view.position()) > metres * metres;
        if is_far && journey.is_moving() && !context.is_turn(LOOKS_EVERY) {
            return;
        }
        let Some(place) = view.locate(self.subject).map(|spot| spot.place) else {
            // One whose tether is taken away, as between two orders, is no longer outside it.
            return if self.subject == Subject::Tether {
                arrive(task)
            } else {
                task.fail(Reason::TargetLost)
            };
        };
        let reach = self.reach_inside_subject(view);
        let distance = place.distance(view.position());
        let is_there = match view.target {
            Some(target) if self.subject == Subject::Target && view.helped().is_none() => {
                reach.takes_in(target, view.position())
            }
            _ => distance <= reach.metres,
        };
        // The farther off it is, the more its subject may move before that is worth a new route.
        let tolerance = (0.2 * distance).max(0.5 * reach.metres.min(1.0));
        match journey.stage {
            _ if is_there => arrive(task),
            _ if place.distance(journey.goal) > tolerance => task.step = Step::FOLLOWING,
            Stage::NO_ROUTE => task.fail(journey.reason()),
            Stage::ARRIVED if journey.fell_short == 1 => task.fail(Reason::NoRoute),
            Stage::ARRIVED | Stage::STILL => task.fail(Reason::TargetLost),
            _ => {}
        }
    }

    fn resolve(self, context: &mut TaskContext<'_>) {
        match context.task().step {
            Step::FOLLOWING => {
                context.task().step = Step::WAITING;
                if let Some(spot) = context.locate(self.subject) {
                    context.go(spot.place);
                }
            }
            // It is near enough, and must not walk on while a `then` runs.
            Step::READY => {
                context.task().step = Step::WAITING;
                let row = context.row();
                travel::halt(
                    &mut context.population.objects,
                    &mut context.population.router,
                    row,
                );
            }
            _ => {}
        }
    }

    fn approaches(self, _: &AgentDefinitions) -> Option<Subject> {
        Some(self.subject)
    }
}

impl Approach {
    /// Its reach, shortened so that it comes well inside a subject that has a radius, however small that is.
    #[inline]
    fn reach_inside_subject(self, view: &View<'_>) -> Reach {
        let definitions = view.fact_context.scene.definitions;
        let radius = match self.subject {
            Subject::Directive(layer) => view.directive(layer).map(|it| it.radius(definitions)),
            Subject::Tether => {
                zone::tether(view).map(|it| it.cuboid.size.x.min(it.cuboid.size.z) / 2.0)
            }
            _ => None,
        };
        let metres = self.reach.metres;
        Reach {
            metres: radius.map_or(metres, |radius| metres.min(0.7 * radius)),
            ..self.reach
        }
    }
}

#[inline]
fn arrive(task: &mut Task) {
    task.status = Status::DONE;
    task.step = Step::READY;
}
