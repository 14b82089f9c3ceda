//! `set`: changes facts.

use populace_core::schema::{ByFact, ByHand, FactValue};
use populace_core::{Reader, Reason, keys_of};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::facts::write;
use crate::tasks::context::TaskContext;

/// Has a place in `AgentDefinitions::writes`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Set(usize);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub(crate) struct Keys {
    /// The changes, by fact.
    #[schemars(required)]
    facts: ByHand<ByFact<FactValue>>,
}

impl TaskSyntax for Set {
    type Keys = Keys;

    const NAME: &str = "set";
    const MEANING: &str = "Changes facts, as in `facts.fear = \"+10\"`";

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys = node.keys.get_ref();
        reader.only(keys.as_table()?, keys_of::<Keys>());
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
