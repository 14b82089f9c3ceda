//! `finish`: does a share of an order or an objective, or gives that up; or ends a disturbance.

use populace_core::{Reader, Reason, Within};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::directive::{Layer, queue};
use crate::facts::subject::Subject;
use crate::squad::disturbance;
use crate::tasks::context::TaskContext;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Finish {
    subject: Subject,
    share: f32,
    pub(crate) fails: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// How much is done (1).
    share: Option<Within<0, 1>>,
    /// Whether it is given up.
    failed: Option<bool>,
}

impl TaskSyntax for Finish {
    type Keys = Keys;

    const NAME: &str = "finish";
    const MEANING: &str =
        "Does a share of its `order` or `objective`, or gives that up; or ends its `disturbance`";
    const TAKES_SUBJECT: bool = true;

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        let subject = node.required_subject(reader)?;
        if !matches!(subject, Subject::Directive(_) | Subject::Disturbance) {
            let cause = "only an order, an objective or a disturbance can be finished";
            return reader.fail(node.keys.span(), cause);
        }
        Some(Self {
            subject,
            share: keys.share.map_or(1.0, |share| share.0),
            fails: keys.failed.unwrap_or(false),
        })
    }
}

impl TaskLogic for Finish {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        match self.subject {
            Subject::Directive(layer) => self.advance_directive(context, layer)?,
            _ => close_disturbance(context)?,
        }
        Ok(Started::Done)
    }
}

impl Finish {
    fn advance_directive(self, context: &mut TaskContext<'_>, layer: Layer) -> Result<(), Reason> {
        // The tree has left in this task the reason for which the one before it failed.
        let task = context.task();
        let reason = match task.reason() {
            Reason::None if self.fails => Reason::Condition,
            reason => reason,
        };
        task.recall(Reason::None);
        let has_directive = queue::advance_directive(
            context.scene,
            &context.population.objects,
            &mut context.agents.brains,
            &mut context.agents.knowledge.squads,
            context.agent,
            layer,
            self.share,
            reason,
            context.events,
        );
        if has_directive {
            Ok(())
        } else {
            Err(Reason::Unavailable)
        }
    }
}

fn close_disturbance(context: &mut TaskContext<'_>) -> Result<(), Reason> {
    let duty = &context.agents.knowledge.squads.duties[context.agent];
    let number = duty.disturbance.checked_sub(1).ok_or(Reason::Unavailable)?;
    disturbance::close_disturbance(
        &mut context.agents.brains,
        &mut context.agents.knowledge.squads,
        number as usize,
        context.scene.now(),
    );
    Ok(())
}
