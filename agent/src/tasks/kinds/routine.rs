//! `routine`: the NPC lives by its needs, as it does when it is not real. The meta tick runs those.

use populace_core::{Reader, Reason};

use super::{NoKeys, Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::tasks::context::TaskContext;
use crate::tasks::task::Step;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Routine;

impl TaskSyntax for Routine {
    type Keys = NoKeys;

    const NAME: &str = "routine";
    const MEANING: &str = "Lives by its needs. It never ends by itself";

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        node.expect_no_keys(reader).map(|()| Self)
    }
}

impl TaskLogic for Routine {
    fn start(self, _: &mut TaskContext<'_>) -> Result<Started, Reason> {
        Ok(Started::At(Step::WAITING))
    }
}
