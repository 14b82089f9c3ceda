//! `take_cover`: finds a position with a query, claims it, runs there and takes a stance. It fails when that no longer protects.

use glam::Vec3;
use populace_core::{Metres, Name, PlayDuration, Reader, Reason, Spanned, Time};
use populace_nav::Stage;
use populace_planner::tree::Status;
use populace_tactics::Cover;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Loader;
use crate::facts::subject::Subject;
use crate::tactical::positions::query_context;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::kinds::{Started, TaskKind, TaskLogic, TaskNode, TaskSyntax, positioning};
use crate::tasks::task::{Step, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct TakeCover {
    query: usize,
    pub(crate) stance: Name,
    /// How often it asks for a better position on the way.
    reconsider: Option<Time>,
    /// What it takes cover against, if that is not its target.
    pub(crate) subject: Option<Subject>,
    /// The best range, in place of the query's.
    pub(crate) range: Option<f32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// The position query.
    query: Spanned<String>,
    /// A word for the intent.
    stance: Option<String>,
    /// How often it looks for a better position on the way.
    reconsider: Option<PlayDuration>,
    /// The best range (that of the query).
    range: Option<Metres>,
}

impl TaskSyntax for TakeCover {
    type Keys = Keys;

    const NAME: &str = "take_cover";
    const MEANING: &str = "Finds a position against that, with `range` as its best range, claims it, goes there and takes the stance. It fails when that no longer protects. With `reconsider = \"1 s\"` it looks for a better one on the way";
    const TAKES_SUBJECT: bool = true;

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        let (query, name) = loader.preset(reader, &keys.query)?;
        node.show(name);
        let stance = keys.stance.map(|stance| loader.names.intern(&stance));
        Some(Self {
            query,
            stance: stance.unwrap_or_default(),
            reconsider: keys.reconsider.map(|time| time.0),
            subject: node.subject,
            range: keys.range.map(|range| range.0),
        })
    }
}

impl TaskLogic for TakeCover {
    const MOVES: bool = true;
    const NEEDS_FEET: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        positioning::start(TaskKind::TakeCover(self), context)
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        let kind = TaskKind::TakeCover(self);
        if task.step == Step::CLOSING {
            return positioning::close_in(kind, context, task);
        }
        let Some([danger, _]) = query_context::danger(&context.view, kind) else {
            return task.fail(Reason::TargetLost);
        };
        let journey = context.journey();
        match task.step {
            Step::ANSWERED => task.step = Step::CLAIMING,
            Step::HOLDING if journey.stage == Stage::NO_ROUTE => task.fail(journey.reason()),
            Step::HOLDING => match context.scene.cover_of(task) {
                Some(cover) if protects(context, task, cover, danger) => {
                    self.hold(context, task, cover)
                }
                _ => task.fail(Reason::Unavailable),
            },
            _ => {}
        }
    }

    fn resolve(self, context: &mut TaskContext<'_>) {
        positioning::resolve(TaskKind::TakeCover(self), context);
    }

    fn preset(self) -> Option<usize> {
        Some(self.query)
    }
}

impl TakeCover {
    /// The step of a task that holds a `cover` which still protects.
    #[inline]
    fn hold(self, context: &StepContext<'_>, task: &mut Task, cover: Cover) {
        let scene = context.scene;
        let journey = context.journey();
        let is_running = task.status == Status::RUNNING;
        let has_arrived = is_running && journey.stage == Stage::ARRIVED;
        // It has come to a cover on the way, or its own has moved.
        let must_go_on = has_arrived
            || task.cover().is_some_and(|cover| {
                scene.covers.rides(cover) && !scene.definitions.query(task.item).hops
            });
        if must_go_on && cover.position.distance(journey.goal) > 0.5 {
            task.step = Step::FOLLOWING;
        } else if has_arrived {
            task.status = Status::DONE;
        } else if is_running
            && let Some(period) = self.reconsider
            && task.ticket.is_null()
            && scene.now() >= task.deadline
        {
            if task.deadline != 0 {
                task.step = Step::DOUBTING;
            }
            task.deadline = scene.now() + period;
        }
    }
}

/// Whether `cover` still suits the query that found it against `danger`, and lies in no hazard.
#[inline]
fn protects(context: &StepContext<'_>, task: &Task, cover: Cover, danger: Vec3) -> bool {
    let definitions = context.scene.definitions;
    let view = &context.view;
    let volumes = view.fact_context.volumes;
    definitions.query(task.item).still_holds(cover, danger)
        && volumes
            .hazard_within(definitions, view.sort(), cover.position, 0.0)
            .is_none()
}
