//! Real objects that are on others. The host moves only the body of the root, and attaches the rest to that.

use populace_core::{Name, ObjectId};
use populace_meta::{Objects, Presence};

use crate::tasks::command::Commands;
use crate::{Brains, Command, CommandKind, Gait, Intent};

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

/// The intent of a real body that is part of a family.
pub(crate) struct Rider {
    /// Its place among the intents.
    intent: usize,
    role: Role,
}

enum Role {
    /// It drives the real object with this agent index.
    Driver(usize),
    Passenger,
    /// It carries the others, and the host has taken charge of its driver.
    DrivenByHost,
}

impl Rider {
    /// The object in `row`, which has this `intent`, if its family bears on that.
    #[inline]
    pub(crate) fn of(objects: &Objects, row: usize, intent: usize) -> Option<Self> {
        if !objects.riding[row].has_kin() {
            return None;
        }
        let root = objects.root(row);
        let role = match objects.agent_of(root) {
            _ if root == row => objects
                .is_suspended(objects.mover(row))
                .then_some(Role::DrivenByHost)?,
            Some(agent) if objects.mover(row) == row => Role::Driver(agent),
            _ => Role::Passenger,
        };
        Some(Self { intent, role })
    }
}

/// Gives each driver's motion to what it drives, and has all riders stand. What the host drives gets no intent. `intent_of`
/// gives the place of an agent's intent.
pub(crate) fn hand_over_intents<'a>(
    riders: impl DoubleEndedIterator<Item = &'a Rider> + Clone,
    intent_of: impl Fn(usize) -> Option<usize>,
    intents: &mut Vec<Intent>,
) {
    for rider in riders.clone() {
        let own = intents[rider.intent];
        if let Role::Driver(agent) = rider.role
            && let Some(root) = intent_of(agent)
        {
            intents[root] = Intent {
                velocity: own.velocity,
                facing: own.facing,
                corners: own.corners,
                corner_count: own.corner_count,
                stop_position: own.stop_position,
                gait: own.gait,
                profile: own.profile,
                flying: own.flying,
                ..intents[root]
            };
        }
        if !matches!(rider.role, Role::DrivenByHost) {
            intents[rider.intent].velocity = [0.0; 3];
            intents[rider.intent].gait = Gait::Stand;
        }
    }
    for rider in riders.rev() {
        if matches!(rider.role, Role::DrivenByHost) {
            intents.remove(rider.intent);
        }
    }
}
