//! `hover`: a flier takes off, and stays in the air until the task ends.

use populace_core::{Reader, Reason};
use populace_meta::travel;

use super::go_to::end_with_journey;
use super::{NoKeys, Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Step, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hover;

impl TaskSyntax for Hover {
    type Keys = NoKeys;

    const NAME: &str = "hover";
    const MEANING: &str = "Has a flier rise, and stay in the air for as long as its `then` runs";
    const TAKES_GAIT: bool = false;

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        node.expect_no_keys(reader).map(|()| Self)
    }
}

impl TaskLogic for Hover {
    const MOVES: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let row = context.row();
        travel::halt(
            &mut context.population.objects,
            &mut context.population.router,
            row,
        );
        let objects = &mut context.population.objects;
        let here = objects.position(row);
        if !objects.journey[row].hover_above(context.scene.setting.routing, here) {
            return Err(Reason::Unavailable);
        }
        Ok(Started::At(Step::WAITING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        end_with_journey(context.journey(), task);
    }
}
