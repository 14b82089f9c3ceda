//! `make`: makes what the NPC's type `makes`, such as a turret.

use populace_core::{Reader, Reason};

use super::{NoKeys, Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::squad::creations;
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
        creations::make(
            context.scene,
            &mut context.population.objects,
            &mut context.population.places.cells,
            &mut context.population.turns,
            &context.agents.brains,
            &mut context.agents.knowledge.squads,
            context.agent,
            context.events,
        )?;
        Ok(Started::Done)
    }
}
