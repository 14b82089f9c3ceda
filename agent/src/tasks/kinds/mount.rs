//! `mount`: approaches a subject, and gets on it: as its driver, if it has none.

use populace_core::{Reader, Reason};
use populace_meta::{object_tables, riding};

use super::{Approach, NoKeys, Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::facts::subject::Subject;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Reach, Step, Task};

/// How near one must be to get on something.
const BESIDE: Reach = Reach {
    metres: 2.5,
    in_sight: false,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount(pub(crate) Subject);

impl TaskSyntax for Mount {
    type Keys = NoKeys;

    const NAME: &str = "mount";
    const MEANING: &str = "Goes to that and gets on, as its driver if it has none";
    const TAKES_SUBJECT: bool = true;

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let subject = node.required_subject(reader)?;
        node.expect_no_keys(reader).map(|()| Self(subject))
    }
}

impl TaskLogic for Mount {
    const MOVES: bool = true;
    const NEEDS_FEET: bool = true;

    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        self.approach().start(context)
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        self.approach().step(context, task);
    }

    fn resolve(self, context: &mut TaskContext<'_>) {
        let is_beside = context.task().step == Step::READY;
        self.approach().resolve(context);
        if is_beside && self.get_on(context).is_none() {
            context.fail(Reason::Unavailable);
        }
    }
}

impl Mount {
    #[inline]
    fn approach(self) -> Approach {
        Approach {
            reach: BESIDE,
            subject: self.0,
        }
    }

    /// Gets on as the driver, or else as a passenger. `None` if it can be neither.
    fn get_on(self, context: &mut TaskContext<'_>) -> Option<()> {
        let setting = &context.scene.setting;
        let row = context.row();
        let parent = context
            .population
            .objects
            .ids
            .row(context.locate(self.0)?.object)?;
        let may_mount = |&drives: &bool| {
            riding::why_not_mount(setting, &context.population.objects, row, parent, drives)
                .is_none()
        };
        let drives = [true, false].into_iter().find(may_mount)?;
        riding::mount(
            setting,
            object_tables!(context.population),
            row,
            parent,
            drives,
            context.events,
        );
        Some(())
    }
}
