//! `keep_real`: is done at once. `lifecycle::engage` keeps the NPC real for as long as the `then` of the task runs.

use populace_core::{Reader, Reason};

use super::{NoKeys, Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::tasks::context::TaskContext;

#[derive(Clone, Copy, Debug)]
pub(crate) struct KeepReal;

impl TaskSyntax for KeepReal {
    type Keys = NoKeys;

    const NAME: &str = "keep_real";
    const MEANING: &str = "Stays real wherever it goes, for as long as its `then` runs";

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        node.expect_no_keys(reader).map(|()| Self)
    }
}

impl TaskLogic for KeepReal {
    fn start(self, _: &mut TaskContext<'_>) -> Result<Started, Reason> {
        Ok(Started::Done)
    }
}
