//! `search`: goes to a position that its side has not seen. `tactical::search` strikes off those that it sees on the way.

use populace_core::{PlayDuration, Reader, Reason, SECOND, Spanned, Time, Within};
use populace_nav::Stage;
use populace_planner::tree::Status;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Loader;
use crate::facts::subject::Subject;
use crate::tactical::search::is_struck;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::kinds::{Started, TaskKind, TaskLogic, TaskNode, TaskSyntax, positioning};
use crate::tasks::task::{Step, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    query: usize,
    /// It strikes off the positions that it sees within this many metres, for the time `forget`.
    pub(crate) range: f32,
    pub(crate) forget: Time,
    pub(crate) subject: Option<Subject>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// The position query.
    query: Spanned<String>,
    /// How far it strikes positions off (12).
    range: Option<Within<0, 100>>,
    /// How long what was seen stays struck off (2 min).
    forget: Option<PlayDuration>,
}

impl TaskSyntax for Search {
    type Keys = Keys;

    const NAME: &str = "search";
    const MEANING: &str = "Goes to look at a position that its side has not seen";
    const TAKES_SUBJECT: bool = true;

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        let (query, name) = loader.preset(reader, &keys.query)?;
        node.show(name);
        Some(Self {
            query,
            range: keys.range.map_or(12.0, |range| range.0),
            forget: keys.forget.map_or(120 * SECOND, |time| time.0),
            subject: node.subject,
        })
    }
}

impl TaskLogic for Search {
    const MOVES: bool = true;
    const NEEDS_FEET: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        positioning::start(TaskKind::Search(self), context)
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        let journey = context.journey();
        match task.step {
            Step::CLOSING => positioning::close_in(TaskKind::Search(self), context, task),
            Step::ANSWERED => task.step = Step::CLAIMING,
            Step::HOLDING if task.status != Status::RUNNING => {}
            Step::HOLDING if has_been_seen(context, task) => task.status = Status::DONE,
            Step::HOLDING if journey.stage == Stage::NO_ROUTE => task.fail(journey.reason()),
            Step::HOLDING if context.scene.cover_of(task).is_none() => {
                task.fail(Reason::Unavailable)
            }
            _ => {}
        }
    }

    fn resolve(self, context: &mut TaskContext<'_>) {
        positioning::resolve(TaskKind::Search(self), context);
    }

    fn preset(self) -> Option<usize> {
        Some(self.query)
    }
}

/// Whether anyone of its side has seen the position that `task` holds.
fn has_been_seen(context: &StepContext<'_>, task: &Task) -> bool {
    let side = context.view.sort().side;
    task.cover()
        .is_some_and(|cover| is_struck(context.struck, side, cover))
}
