//! `visit`: claims a free slot of a static object, and goes to it.

use populace_core::{Metres, Reader, Reason};
use populace_meta::travel;
use schemars::JsonSchema;
use serde::Deserialize;

use super::go_to::{Destination, end_with_journey};
use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::facts::subject::Subject;
use crate::facts::values::View;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Step, Task};

/// Has a place in `AgentDefinitions::destinations`, or else goes to the slot that its plan has picked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit(pub(crate) Option<usize>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// The label of the static objects, in place of a `subject`.
    label: Option<String>,
    /// The most distance to one with that `label` (100).
    within: Option<Metres>,
}

impl TaskSyntax for Visit {
    type Keys = Keys;

    const NAME: &str = "visit";
    const MEANING: &str = "Claims the nearest free slot with that label, or one of the place of its order or objective, and goes there. An action in its `then` is played in the slot";
    const TAKES_SUBJECT: bool = true;

    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        if !matches!(
            (&keys.label, node.subject),
            (Some(_), None) | (None, Some(Subject::Directive(_)))
        ) {
            let cause = "give a `label`, or else the `subject` \"order\" or \"objective\"";
            return reader.fail(node.keys.span(), cause);
        }
        let label = keys.label.unwrap_or_default();
        node.show(loader.names.intern(&label));
        Some(Self(Some(loader.add_destination(Destination {
            label,
            subject: node.subject.unwrap_or(Subject::Interest),
            range: [0.0, keys.within.map_or(100.0, |within| within.0)],
            avoid_target: None,
            or_nearest: false,
        }))))
    }
}

impl TaskLogic for Visit {
    const MOVES: bool = true;
    const NEEDS_FEET: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let slot = match self.0 {
            None => context.task().planned_slot(),
            Some(number) => {
                let destination = &context.scene.definitions.destinations[number];
                context
                    .ask(|view| free_slot(view, destination))
                    .ok_or(Reason::Unavailable)?
            }
        };
        context.claim_slot(slot);
        Ok(Started::At(Step::CLAIMING))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        end_with_journey(context.journey(), task);
    }
}

/// The first free slot of a directive's place, or else the nearest with the destination's label.
fn free_slot(view: &View<'_>, destination: &Destination) -> Option<u32> {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let places = view.fact_context.places;
    if let Subject::Directive(layer) = destination.subject {
        let mut slots = view.directive(layer)?.slots(scene);
        return slots
            .find(|&slot| places.slots.has_room(slot))
            .map(|slot| slot as u32);
    }
    let [_, within] = destination.range;
    travel::free_slot(
        &scene.setting,
        objects,
        &places.slots,
        view.row,
        &destination.label,
        within,
        |_| true,
    )
}
