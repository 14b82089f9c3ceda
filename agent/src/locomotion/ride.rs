//! Real objects that are on others. The host moves only the body of the root, and attaches the rest to that.

use populace_core::{Name, ObjectId};
use populace_meta::{Objects, Presence};

use crate::tasks::command::Commands;
use crate::{Brains, Command, CommandKind, Gait, Intent};

/// Gives each root the motion that its driver wants. One that the host's own object drives gets no intent. Those ascend by row.
pub(crate) fn hand_over_intents(objects: &Objects, intents: &mut Vec<Intent>) {
    let mut has_driven = false;
    for place in 0..intents.len() {
        let own = intents[place];
        let row = intents[place].object.index();
        if !objects.riding[row].has_kin() {
            continue;
        }
        has_driven |= objects.is_suspended(objects.mover(row));
        if objects.mover(row) == row
            && objects.root(row) != row
            && let Ok(root) =
                intents.binary_search_by_key(&objects.root(row), |intent| intent.object.index())
        {
            let Intent {
                velocity,
                facing,
                corners,
                corner_count,
                stop_position,
                gait,
                profile,
                flying,
                ..
            } = own;
            intents[root] = Intent {
                velocity,
                facing,
                corners,
                corner_count,
                stop_position,
                gait,
                profile,
                flying,
                ..intents[root]
            };
        }
        if objects.root(row) != row {
            intents[place] = Intent {
                velocity: [0.0; 3],
                gait: Gait::Stand,
                ..own
            };
        }
    }
    if has_driven {
        let row = |intent: &Intent| intent.object.index();
        intents.retain(|intent| {
            objects.root(row(intent)) != row(intent)
                || !objects.is_suspended(objects.mover(row(intent)))
        });
    }
}

/// Tells the host of each body that has got on or off another.
pub fn show_parents(
    objects: &Objects,
    brains: &mut Brains,
    commands: &mut Commands,
    active: &[u32],
) {
    for agent in active.iter().map(|&agent| agent as usize) {
        let parent = objects.riding[brains.object[agent].index()].parent;
        let parent = if parent.is_null() || objects.presence[parent.index()] == Presence::REAL {
            parent
        } else {
            ObjectId::NULL
        };
        let shown = std::mem::replace(&mut brains.parent[agent], parent);
        for (kind, other) in [(CommandKind::Dismount, shown), (CommandKind::Mount, parent)] {
            if shown != parent && !other.is_null() {
                commands
                    .list
                    .push(about_parent(objects, brains, agent, kind, other));
            }
        }
    }
}

pub(crate) fn about_parent(
    objects: &Objects,
    brains: &Brains,
    agent: usize,
    kind: CommandKind,
    parent: ObjectId,
) -> Command {
    let object = brains.object[agent];
    let position = objects.position(object.index());
    let facing = objects.facing[object.index()];
    let mut command = Command::new(kind, object, Name::default(), position, facing);
    command.target = parent;
    command.place = objects.parent_seat[object.index()].into();
    command
}
