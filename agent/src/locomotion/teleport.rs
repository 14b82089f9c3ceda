//! Telling the host of a teleport. `party/leash.rs` decides when a companion catches up.

use populace_core::Reason;
use populace_meta::{Objects, Presence};
use populace_planner::tree::Status;

use crate::tasks::command;
use crate::tasks::command::Commands;
use crate::{Brains, CommandKind, Scene};

/// Tells the host that the object in `row`, which has a body, has been put somewhere else.
pub fn teleport_body(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    commands: &mut Commands,
    row: usize,
) {
    show_teleport(scene, objects, brains, commands, row);
    // The frame must still have room for its own.
    commands.list.reserve(Commands::most(brains.object.len()));
}

/// Sends the command for a teleport during a frame, without allocating.
pub(crate) fn show_teleport(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    commands: &mut Commands,
    row: usize,
) {
    commands.list.push(command::about_body(
        CommandKind::Teleport,
        scene,
        objects,
        row,
    ));
    if objects.presence[row] == Presence::REAL {
        lose_place(brains, objects.agent[row] as usize);
    }
}

/// Fails each task that holds a cover, or is in a slot, for a body that is no longer where it was.
pub(crate) fn lose_place(brains: &mut Brains, agent: usize) {
    for channel in brains.tasks[agent].channels() {
        let task = &mut brains.tasks[agent][channel];
        if task.cover().is_some() || (task.slot.thing().is_some() && task.status == Status::DONE) {
            task.fail(Reason::Host);
            brains.wake(agent);
        }
    }
}
