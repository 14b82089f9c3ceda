//! `look_at`: turns toward a subject, or away from it, for a time.

use populace_core::{Duration, Reader, Reason};
use schemars::JsonSchema;
use serde::Deserialize;

use super::wait::run_timer;
use super::{Started, TaskLogic, TaskNode, TaskSyntax, TurnTo};
use crate::Loader;
use crate::facts::subject::Subject;
use crate::facts::values::View;
use crate::locomotion::overrides::MovementOverrides;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Step, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct LookAt {
    subject: Subject,
    away: bool,
    time: Duration,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// How long it looks.
    time: Duration,
    /// Whether it looks the other way.
    away: Option<bool>,
}

impl TaskSyntax for LookAt {
    type Keys = Keys;

    const NAME: &str = "look_at";
    const MEANING: &str = "Turns toward that, or away from it";
    const TAKES_SUBJECT: bool = true;

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        Some(Self {
            subject: node.subject.unwrap_or(Subject::Interest),
            away: keys.away.unwrap_or(false),
            time: keys.time,
        })
    }
}

impl TaskLogic for LookAt {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        context.locate(self.subject).ok_or(Reason::Unavailable)?;
        Ok(Started::At(Step::WAITING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        run_timer(context.scene, task, self.time);
    }

    fn steer(self, _: &View<'_>, _: &Task, _: &mut MovementOverrides) -> Option<TurnTo> {
        Some(TurnTo {
            subject: self.subject,
            is_away: self.away,
        })
    }
}
