//! `hold_token`: claims one token of a kind, or fails.

use populace_core::{Reader, Reason, Spanned};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::decision::utility::choose::OptionPhase;
use crate::tasks::context::TaskContext;
use crate::tasks::task::Step;

/// Has a place in `AgentDefinitions::tokens`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HoldToken(pub(crate) usize);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// The kind of token.
    token: Spanned<String>,
}

impl TaskSyntax for HoldToken {
    type Keys = Keys;

    const NAME: &str = "hold_token";
    const MEANING: &str = "Claims a token, or fails";

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        let known = loader.definitions.tokens.iter().map(|token| token.name);
        let (token, name) = loader.find(reader, "token", &keys.token, known)?;
        node.show(name);
        Some(Self(token))
    }
}

impl TaskLogic for HoldToken {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        // One who has paid for an option comes before one who only asks whether it may.
        let has_paid = context.agents.brains.choice[context.agent].stage == OptionPhase::COMMITTED;
        context.claim(has_paid.into(), [self.0 as u32]);
        Ok(Started::At(Step::CLAIMING))
    }
}
