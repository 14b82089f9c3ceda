//! `set`: changes facts.

use populace_core::{Reader, Reason};

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::facts::write;
use crate::tasks::context::TaskContext;

/// Has a place in `AgentDefinitions::writes`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Set(usize);

impl TaskSyntax for Set {
    const NAME: &str = "set";
    const KEYS: &str = "`facts`";
    const MEANING: &str = "Changes facts, as in `facts.fear = \"+10\"`";

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys = node.keys.get_ref();
        reader.only(keys.as_table()?, &["facts"]);
        let facts = keys
            .get("facts")
            .or_else(|| reader.fail(node.keys.span(), "missing field `facts`"))?;
        Some(Self(loader.writes(reader, Some(facts))))
    }
}

impl TaskLogic for Set {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let row = context.row();
        write::write_all(
            context.scene,
            context.population,
            &mut context.agents.brains,
            &mut context.agents.knowledge,
            row,
            self.0,
            context.events,
        );
        Ok(Started::Done)
    }
}
