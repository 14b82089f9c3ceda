//! Putting objects on others.

use populace_core::{FloatMode, ObjectId};
use populace_meta::objects::family;
use populace_meta::{object_tables, riding};

use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, World};

impl World {
    /// Puts an object on a `parent` at once, whatever the presence of each. The parent's type needs a free seat. From the
    /// next frame they have one presence.
    ///
    /// If it `drives`, its own goals move the parent. It gets off by itself to use a slot or take cover, and fetches the
    /// parent again for a long way. Otherwise it is a passenger, and stays aboard.
    pub fn mount(&mut self, object: ObjectId, parent: ObjectId, drives: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let theirs = self.tables.row(parent)?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        let setting = &environment.scene().setting;
        if let Some(cause) =
            riding::why_not_mount(setting, &population.objects, row, theirs, drives)
        {
            return Err(Error::invalid(
                format!("object {object} on {parent}"),
                cause,
            ));
        }
        riding::mount(
            setting,
            object_tables!(population),
            row,
            theirs,
            drives,
            events,
        );
        self.recorder.note(&Call::Mount(object, parent, drives));
        Ok(())
    }

    /// Takes an object off its parent, where that is, if it is on one. It does not come back to that by itself.
    pub fn dismount(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        riding::dismount(
            &environment.scene().setting,
            object_tables!(population),
            row,
            events,
        );
        family::forsake_mount(&mut population.objects, row);
        self.recorder.note(&Call::Dismount(object));
        Ok(())
    }
}
