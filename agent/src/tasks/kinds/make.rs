//! `make`: makes what the NPC's type `makes`, such as a turret.

use populace_core::{Reader, Reason};

use super::{NoKeys, Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::tasks::context::TaskContext;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Make;

impl TaskSyntax for Make {
    type Keys = NoKeys;

    const NAME: &str = "make";
    const MEANING: &str = "Makes what its type `makes`, just ahead";

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        node.expect_no_keys(reader).map(|()| Self)
    }
}

impl TaskLogic for Make {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        context.agents.make(
            context.scene,
            context.population,
            context.agent,
            context.events,
        )?;
        Ok(Started::Done)
    }
}
