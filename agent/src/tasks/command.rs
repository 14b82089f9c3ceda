//! Commands to the host, and their outcomes.

use bytemuck::{CheckedBitPattern, NoUninit};
use glam::Vec3;
use populace_core::validity::{Validity, is_point, is_tame};
use populace_core::{
    Column, CommandId, IdPool, NONE, Name, ObjectId, Time, ensure, nanoseconds, seconds, state,
};
use populace_meta::Objects;
use populace_planner::tree::CHANNELS;
use serde::{Deserialize, Serialize};

use crate::{Action, Brains, PARAMETERS, Parameter, Scene};

/// The kinds of [`Command`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(u32)]
#[non_exhaustive]
pub enum CommandKind {
    /// Make a body of the type `name`, at `position` and `facing`: a corpse, if the command says `dead`. The body's first
    /// pose counts as the outcome `Done`. After a failure, or two seconds with neither, the object is released.
    Spawn,
    /// Take the body away, with any action that it plays. This needs no outcome.
    Release,
    /// Play the action `name`, from `elapsed` seconds in.
    StartAction,
    /// Stop the action `name` that was started with this `id`, by playing its exit. This needs no outcome.
    CancelAction,
    /// Put the body at `position` and `facing` at once. This needs no outcome.
    Teleport,
    /// Take the body through the gate `place` by the action `name`, from `position` to `destination`. The outcome is
    /// `Done` when it is there. For a ferry the action is boarding, and both are the near end. It is cancelled as an action is.
    Cross,
    /// Find a way to `destination` and take the body there, at the gait of its intent. The outcome is `Done` when it is
    /// there. It is cancelled as an action is. Only a body whose profile has `host_moves` gets this.
    Move,
    /// Attach the body to that of `target`, in its seat number `place`. From now on only the pose of the root counts. This
    /// needs no outcome.
    Mount,
    /// Take the body off that of `target`, which may be gone, and stand it by `position`. This needs no outcome.
    Dismount,
    /// Say the bark `name`, for about `remaining` seconds, and cut off any that is being said near by. This needs no outcome.
    Bark,
    /// The action with this `id` is about to strike the ground within `angle` of `facing` from `position`, as far as `destination`.
    /// Its `parameters` are those of the stimulus that NPCs get. This needs no outcome.
    Telegraph,
}

/// Something that the host should do to a real object. Carry out a frame's commands in order.
#[derive(Clone, Copy, Debug, PartialEq, NoUninit, CheckedBitPattern)]
#[repr(C)]
#[non_exhaustive]
pub struct Command {
    /// What its [`Outcome`] must quote.
    pub id: CommandId,
    /// Whose body it is for.
    pub object: ObjectId,
    /// That object's user data.
    pub user_data: u64,
    /// Whom an action is aimed at, or null.
    pub target: ObjectId,
    /// What to do.
    pub kind: CommandKind,
    /// A type or an action.
    pub name: Name,
    /// Where the body is to be, or where the action is played.
    pub position: [f32; 3],
    /// Which way it faces there.
    pub facing: [f32; 3],
    /// Where a crossing or a move ends. For an action, where its subject or its target is, or where one that evades ends.
    pub destination: [f32; 3],
    /// Seconds for which the action has gone on already, when an object turns real in the middle of one.
    pub elapsed: f32,
    /// Seconds until the action is likely to be cancelled, or zero if it is for the host to end it.
    pub remaining: f32,
    /// Seconds that the action's entry takes. Skip it if `elapsed` is past that.
    pub entry: f32,
    /// Seconds that its exit takes.
    pub exit: f32,
    /// From when until when, in seconds from its start, Populace does not cancel it for a change of mind.
    pub uninterruptible: [f32; 2],
    /// The static object in whose slot it is played, or `NO_PLACE`. If there is one, `position` and `facing` are the
    /// slot's pose, and the entry should take the body there. For a crossing, it is the number of the gate.
    pub place: u32,
    /// Its parameters. Find each [by its name](Self::parameter).
    pub parameters: [Parameter; PARAMETERS],
    /// The degrees from one side of a telegraph to the other, or zero for all round.
    pub angle: f32,
    /// Whether its middle repeats until it is cancelled.
    pub loops: bool,
    /// For a spawn, whether the object is dead. Its body is then a corpse, and no event of its death need follow.
    pub dead: bool,
    padding: [u8; 2],
}

impl Command {
    /// The parameter with this name, if its action has it.
    pub fn parameter(&self, name: Name) -> Option<Parameter> {
        self.parameters
            .into_iter()
            .find(|parameter| parameter.name == name && !name.is_empty())
    }

    pub(crate) fn new(
        kind: CommandKind,
        object: ObjectId,
        name: Name,
        position: Vec3,
        facing: Vec3,
    ) -> Self {
        let id = CommandId::NULL;
        let target = ObjectId::NULL;
        let position = position.into();
        let facing = facing.into();
        Self {
            id,
            object,
            user_data: 0,
            target,
            kind,
            name,
            position,
            facing,
            destination: position,
            elapsed: 0.0,
            remaining: 0.0,
            entry: 0.0,
            exit: 0.0,
            uninterruptible: [0.0; 2],
            place: NONE,
            parameters: Default::default(),
            loops: false,
            angle: 0.0,
            dead: false,
            padding: [0; 2],
        }
    }

    fn is_valid(&self) -> bool {
        let times = [
            self.elapsed,
            self.remaining,
            self.entry,
            self.exit,
            self.uninterruptible[0],
            self.uninterruptible[1],
        ];
        [self.position, self.facing, self.destination]
            .map(Vec3::from)
            .into_iter()
            .all(is_point)
            && times.into_iter().chain([self.angle]).all(is_tame)
            && self
                .parameters
                .iter()
                .all(|parameter| parameter.number.is_finite())
    }

    pub(crate) fn start(
        object: ObjectId,
        name: Name,
        action: &Action,
        position: Vec3,
        facing: Vec3,
    ) -> Self {
        Self {
            entry: seconds(action.entry),
            exit: seconds(action.exit),
            uninterruptible: action.uninterruptible.map(seconds),
            parameters: action.parameters,
            loops: action.loops,
            ..Self::new(CommandKind::StartAction, object, name, position, facing)
        }
    }
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u32)]
#[non_exhaustive]
pub enum OutcomeKind {
    /// It was carried out.
    Done,
    /// It could not be.
    Failed,
    /// Something in the game cut it short.
    Interrupted,
}

/// The host's report on a command, in any later frame. One that comes too late, or twice, is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
#[non_exhaustive]
pub struct Outcome {
    /// The command.
    pub command: CommandId,
    /// How it ended.
    pub kind: OutcomeKind,
}

impl Outcome {
    /// The outcome of `command`.
    pub fn new(command: CommandId, kind: OutcomeKind) -> Self {
        Self { command, kind }
    }
}

/// A command that awaits its outcome.
#[derive(Clone, Copy, NoUninit, CheckedBitPattern)]
#[repr(C)]
struct Open {
    command: Command,
    sent_at: Time,
    /// The agent that waits for it.
    agent: u64,
}

/// The commands that the host has yet to get, and all that await an outcome.
pub struct Commands {
    ids: IdPool<CommandId>,
    open: Vec<Open>,
    /// For each agent, the span in which its action cannot be interrupted.
    committed: Column<[Time; 2]>,
    /// For each agent, when its body will be out of the action that was cancelled last.
    free_at: Column<Time>,
    /// The commands that the host has not been given yet.
    pub list: Vec<Command>,
}

state!(Commands {
    "ids" = ids,
    "open" = open,
    "committed" = committed,
    "free_at" = free_at,
    "list" = list,
});

impl Commands {
    /// The most commands in a frame. An agent can wait for a spawn, a crossing, its need's action and an action on each channel. In
    /// a frame it can cancel all of those, be released, and give as many again for its next object. Each task can bark or telegraph too.
    pub(crate) fn most(capacity: usize) -> usize {
        capacity * (3 * (CHANNELS + 4) + CHANNELS)
    }

    pub(crate) fn new(capacity: usize) -> Self {
        let open = capacity * (CHANNELS + 3);
        Self {
            ids: IdPool::with_capacity(open),
            open: Vec::with_capacity(open),
            committed: Column::zeroed(capacity),
            free_at: Column::zeroed(capacity),
            list: Vec::with_capacity(Self::most(capacity)),
        }
    }

    /// Sends a command whose outcome `agent` will wait for.
    pub(crate) fn send(&mut self, agent: usize, mut command: Command, now: Time) -> CommandId {
        command.id = self
            .ids
            .allocate()
            .expect("there is room for every command of every agent");
        let open = Open {
            command,
            sent_at: now,
            agent: agent as u64,
        };
        match self.open.get_mut(command.id.index()) {
            Some(row) => *row = open,
            None => self.open.push(open),
        }
        if command.kind != CommandKind::Spawn {
            self.committed[agent] = command
                .uninterruptible
                .map(|time| now + nanoseconds(time - command.elapsed));
        }
        self.list.push(command);
        command.id
    }

    /// Stops waiting for `id`, and makes it null. Returns the agent that waited, unless it was stale or null.
    pub(crate) fn close(&mut self, id: &mut CommandId) -> Option<usize> {
        let Open { command, agent, .. } = self.open[self.ids.release(std::mem::take(id))?];
        if command.kind != CommandKind::Spawn {
            self.committed[agent as usize] = [0; 2];
        }
        Some(agent as usize)
    }

    /// Tells the host to stop the action `id`, unless that is over, and makes it null.
    pub(crate) fn cancel(&mut self, id: &mut CommandId, now: Time) {
        let row = id.index();
        if let Some(agent) = self.close(id) {
            let command = self.open[row].command;
            self.free_at[agent] = now + nanoseconds(command.exit);
            self.list.push(Command {
                kind: CommandKind::CancelAction,
                elapsed: 0.0,
                remaining: 0.0,
                ..command
            });
        }
    }

    /// Whether `id` is a move that awaits its outcome.
    #[inline]
    pub(crate) fn is_move(&self, id: CommandId) -> bool {
        self.ids
            .row(id)
            .is_some_and(|row| self.open[row].command.kind == CommandKind::Move)
    }

    /// Notes that the body of `agent` plays something of the host's own for this `span`.
    pub(crate) fn occupy(&mut self, agent: usize, span: [Time; 2]) {
        self.committed[agent] = span;
        self.free_at[agent] = span[1];
    }

    /// Forgets what the body of `agent` was playing.
    pub(crate) fn vacate(&mut self, agent: usize) {
        self.committed[agent] = [0; 2];
        self.free_at[agent] = 0;
    }

    /// Whether the action of `agent` cannot be interrupted now.
    #[inline]
    pub(crate) fn is_committed(&self, agent: usize, now: Time) -> bool {
        (self.committed[agent][0]..self.committed[agent][1]).contains(&now)
    }

    /// Whether the body of `agent` is still getting out of an action.
    #[inline]
    pub(crate) fn is_exiting(&self, agent: usize, now: Time) -> bool {
        now < self.free_at[agent]
    }

    /// The commands that the host has had and that await an outcome, with their times as of `now`.
    pub(crate) fn delivered(&self, now: Time) -> impl Iterator<Item = Command> + '_ {
        self.ids.iter().map(move |id| {
            let Open {
                command, sent_at, ..
            } = self.open[id.index()];
            let since = seconds(now - sent_at);
            Command {
                elapsed: command.elapsed + since,
                remaining: (command.remaining - since).max(0.0),
                ..command
            }
        })
    }

    pub(crate) fn open(&self) -> usize {
        self.ids.live()
    }
}

pub(crate) fn validate_commands(brains: &Brains, commands: &Commands, now: Time) -> Validity {
    let Commands {
        ids, open, list, ..
    } = commands;
    let is_awaited = |id: CommandId| {
        let Open {
            command, sent_at, ..
        } = open[id.index()];
        let agent = open[id.index()].agent as usize;
        (command.id == id && sent_at <= now && agent < brains.object.len())
            && ([
                brains.spawn[agent],
                brains.crossing[agent],
                brains.need_action[agent],
            ]
            .contains(&id)
                || brains.tasks[agent].iter().any(|task| task.command == id))
    };
    ensure! {
        "each open command has a live owner": ids.is_valid() && ids.rows() == open.len() && ids.iter().all(is_awaited),
        "each command is finite": open.iter().map(|it| &it.command).chain(list).all(Command::is_valid),
    }
    Ok(())
}

/// The most commands in one frame.
pub fn most_commands(brains: &Brains) -> usize {
    Commands::most(brains.object.len())
}

/// A command about the whole body of the object in `row`, where that is now.
pub(crate) fn about_body(
    kind: CommandKind,
    scene: &Scene<'_>,
    objects: &Objects,
    row: usize,
) -> Command {
    let name = scene.setting.rules.object_types[usize::from(objects.kind[row])].name;
    Command::new(
        kind,
        objects.id(row),
        name,
        objects.position(row),
        objects.facing[row],
    )
}
