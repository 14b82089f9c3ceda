//! `flee`: gets farther from a subject.

use populace_core::{Reader, Reason, Within};
use schemars::JsonSchema;
use serde::Deserialize;

use super::go_to::end_with_journey;
use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::AgentDefinitions;
use crate::Loader;
use crate::facts::subject::Subject;
use crate::tactical::evade;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Step, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flee {
    subject: Subject,
    metres: f32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// How much farther it gets.
    distance: Within<1, 200>,
}

impl TaskSyntax for Flee {
    type Keys = Keys;

    const NAME: &str = "flee";
    const MEANING: &str = "Gets that much farther from it";
    const TAKES_SUBJECT: bool = true;

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        Some(Self {
            subject: node.subject.unwrap_or(Subject::Target),
            metres: keys.distance.0,
        })
    }
}

impl TaskLogic for Flee {
    const MOVES: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let danger = context
            .locate(self.subject)
            .ok_or(Reason::Unavailable)?
            .place;
        let row = context.row();
        let goal = context
            .ask(|view| evade::way_out(view, danger, self.metres, None))
            .or_else(|| {
                let distance =
                    danger.distance(context.population.objects.position(row)) + self.metres;
                let random = &mut context.agents.brains.random[context.agent];
                populace_meta::needs::flee::refuge(
                    &context.scene.setting,
                    &context.population.objects,
                    row,
                    danger,
                    distance,
                    None,
                    random,
                )
            });
        context.go(goal.ok_or(Reason::NoRoute)?);
        Ok(Started::At(Step::WAITING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        end_with_journey(context.journey(), task);
    }

    fn flees(self, _: &AgentDefinitions) -> bool {
        true
    }

    fn breaks_leash(self, _: &AgentDefinitions) -> bool {
        true
    }
}
