//! `signal`: causes a stimulus where the NPC stands.

use populace_core::{Reader, Reason, Spanned};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::perception::delivery;
use crate::tasks::context::TaskContext;
use crate::{Loader, Stimulus};

/// Has a place in `AgentDefinitions::stimuli`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signal(usize);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// The kind of stimulus.
    stimulus: Spanned<String>,
}

impl TaskSyntax for Signal {
    type Keys = Keys;

    const NAME: &str = "signal";
    const MEANING: &str = "Causes one";

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        let known = loader.definitions.stimuli.iter().map(|kind| kind.name);
        let (kind, name) = loader.find(reader, "stimulus", &keys.stimulus, known)?;
        node.show(name);
        Some(Self(kind))
    }
}

impl TaskLogic for Signal {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let name = context.scene.definitions.stimuli[self.0].name;
        let position = context.population.objects.position(context.row());
        let stimulus = Stimulus {
            source: context.object(),
            ..Stimulus::new(name, position.into())
        };
        delivery::take_stimulus(
            context.scene,
            context.population,
            &mut context.agents.brains,
            &mut context.agents.knowledge,
            &mut context.agents.rays,
            context.active,
            &stimulus,
            context.events,
        )
        .map_err(|_| Reason::Unavailable)?;
        Ok(Started::Done)
    }
}
