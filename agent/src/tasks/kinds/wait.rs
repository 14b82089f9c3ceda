//! `wait`: stands still for a time.

use populace_core::{Duration, Reader, Reason};
use populace_planner::tree::Status;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Step, Task};
use crate::{Loader, Scene};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wait(Duration);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// How long it waits.
    time: Duration,
}

impl TaskSyntax for Wait {
    type Keys = Keys;

    const NAME: &str = "wait";
    const MEANING: &str = "Stands still";

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        Some(Self(keys.time))
    }
}

impl TaskLogic for Wait {
    fn start(self, _: &mut TaskContext<'_>) -> Result<Started, Reason> {
        Ok(Started::At(Step::WAITING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        run_timer(context.scene, task, self.0);
    }
}

/// Ends `task` as done once it has run for `time`. Its first step comes before its start, and sets the deadline.
#[inline]
pub(super) fn run_timer(scene: &Scene<'_>, task: &mut Task, time: Duration) {
    let now = scene.setting.clocks.now(time.clock);
    if task.step == Step::NEW {
        task.deadline = now + time.length;
    } else if now >= task.deadline && task.status == Status::RUNNING {
        task.status = Status::DONE;
    }
}
