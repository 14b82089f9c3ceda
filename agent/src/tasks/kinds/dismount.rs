//! `dismount`: gets off what the NPC is on, and ends its bond with that mount.

use populace_core::{Reader, Reason};
use populace_meta::objects::family;
use populace_meta::{object_tables, riding};

use super::{NoKeys, Started, TaskLogic, TaskNode, TaskSyntax};
use crate::Loader;
use crate::tasks::context::TaskContext;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dismount;

impl TaskSyntax for Dismount {
    type Keys = NoKeys;

    const NAME: &str = "dismount";
    const MEANING: &str = "Gets off what it is on";

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        node.expect_no_keys(reader).map(|()| Self)
    }
}

impl TaskLogic for Dismount {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let row = context.row();
        riding::dismount(
            &context.scene.setting,
            object_tables!(context.population),
            row,
            context.events,
        );
        family::forsake_mount(&mut context.population.objects, row);
        Ok(Started::Done)
    }
}
