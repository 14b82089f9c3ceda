//! Commands to the host, and their outcomes.

use glam::Vec3;
use populace_core::{Column, CommandId, IdPool, Name, ObjectId, State, Visitor};
use populace_planner::CHANNELS;

/// The kinds of [`Command`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[non_exhaustive]
pub enum CommandKind {
    /// Make a body of the type `name`, at `position` and `facing`. The body's first pose counts as the outcome
    /// `Done`. After a failure, or two seconds with neither, the object is released.
    Spawn,
    /// Take the body away, with any action that it plays. This needs no outcome.
    Release,
    /// Play the action `name`, from `elapsed` seconds in.
    StartAction,
    /// Stop the action that was started with this `id`. This needs no outcome.
    CancelAction,
}

/// Something that the host should do to a real object. Carry out a frame's commands in order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Command {
    /// What its [`Outcome`] must quote.
    pub id: CommandId,
    /// Whose body it is for.
    pub object: ObjectId,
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
    /// Seconds for which the action has gone on already, when an object turns real in the middle of one.
    pub elapsed: f32,
    /// Seconds until the action is likely to be cancelled, or zero if it is for the host to end it.
    pub remaining: f32,
}

impl Command {
    pub(crate) fn new(kind: CommandKind, object: ObjectId, name: Name, position: Vec3, facing: Vec3) -> Self {
        let (id, target, position, facing) = (CommandId::NULL, ObjectId::NULL, position.into(), facing.into());
        Self { id, object, target, kind, name, position, facing, elapsed: 0.0, remaining: 0.0 }
    }
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// The host's report on a command, in any later frame. One that comes too late, or twice, is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// The commands of this frame, and all that still await an outcome.
pub(crate) struct Commands {
    ids: IdPool<CommandId>,
    /// The seat that waits for each.
    seats: Column<u32>,
    pub(crate) list: Vec<Command>,
}

impl Commands {
    pub(crate) fn new(seats: usize) -> Self {
        // A seat can wait for a spawn, its need's action and an action on each channel. In a frame it can cancel all
        // of those, be released, and give as many again for its next object.
        let open = seats * (CHANNELS + 2);
        Self { ids: IdPool::with_capacity(open), seats: Column::zeroed(open), list: Vec::with_capacity(3 * open) }
    }

    /// Sends a command whose outcome `seat` will wait for.
    pub(crate) fn send(&mut self, seat: usize, command: Command) -> CommandId {
        let id = self.ids.allocate().expect("there is room for every command of every seat");
        self.seats[id.index()] = seat as u32;
        self.list.push(Command { id, ..command });
        id
    }

    /// Stops waiting for `id`, and makes it null. Returns the seat that waited, unless it was stale or null.
    pub(crate) fn close(&mut self, id: &mut CommandId) -> Option<usize> {
        self.ids.release(std::mem::take(id)).map(|row| self.seats[row] as usize)
    }

    /// Tells the host to stop the action `id`, unless that is over, and makes it null.
    pub(crate) fn cancel(&mut self, object: ObjectId, id: &mut CommandId) {
        let cancel = Command::new(CommandKind::CancelAction, object, Name::default(), Vec3::ZERO, Vec3::ZERO);
        let cancel = Command { id: *id, ..cancel };
        if self.close(id).is_some() {
            self.list.push(cancel);
        }
    }

    pub(crate) fn open(&self) -> usize {
        self.ids.live()
    }
}

impl State for Commands {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        self.ids.visit(visitor);
        self.seats.visit(visitor);
    }
}
