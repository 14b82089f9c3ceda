//! Tasks: what content can ask for, and the state of one that runs.

use bytemuck::{Pod, Zeroable};
use populace_core::{Claim, CommandId, Duration, Metres, Name, Names, Reader, Ticket, Time, Within, code};
use populace_planner::Status;
use serde::Deserialize;
use toml::Spanned;
use toml::de::DeValue;

use crate::action::Values;
use crate::{Action, Library};

/// A task, with its parameters.
#[derive(Clone, Copy, Debug)]
pub enum TaskKind {
    /// Lives by its needs, as it does when it is not real. It never ends by itself.
    Routine,
    /// Stands still for a time.
    Wait(Duration),
    /// Claims one token of this kind, or fails.
    HoldToken(usize),
    /// Finds cover with this position query, claims it, runs there and takes this stance. It fails when that no
    /// longer protects.
    TakeCover(usize, Name),
    /// Has the host play the action at this place in [`Library::performances`].
    Act(usize),
    /// Runs to what is at this place in [`Library::destinations`]. It fails if there is no route.
    GoTo(usize),
}

/// Where a `go_to` task goes, as content gives it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Destination {
    pub(crate) label: String,
    pub(crate) beyond: Option<Metres>,
    pub(crate) avoid_target: Option<Avoidance>,
    #[serde(default)]
    pub(crate) or_nearest: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Avoidance {
    pub(crate) radius: Metres,
    pub(crate) cost: Within<1, 1000>,
}

impl TaskKind {
    pub(crate) const NAMES: [&str; 6] = ["routine", "wait", "hold_token", "take_cover", "act", "go_to"];

    /// Its place in `NAMES`.
    pub(crate) fn number(self) -> usize {
        match self {
            Self::Routine => 0,
            Self::Wait(_) => 1,
            Self::HoldToken(_) => 2,
            Self::TakeCover(..) => 3,
            Self::Act(_) => 4,
            Self::GoTo(_) => 5,
        }
    }
}

/// Reads the parameters of a task that takes exactly these.
macro_rules! parameters {
    ($reader:expr, $value:expr, { $($name:ident: $type:ty),* }) => {{
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parameters { $($name: $type),* }
        $reader.read::<Parameters>($value)?
    }};
}

impl Library {
    /// Adds a task, and returns its number.
    pub fn add_task(&mut self, names: &mut Names, kind: TaskKind) -> u32 {
        self.tasks.push((names.intern(TaskKind::NAMES[kind.number()]), kind));
        self.tasks.len() as u32 - 1
    }

    /// Reads the task `name` with the parameters in `value`, and returns its number.
    pub fn load_task(
        &mut self,
        reader: &mut Reader<'_>,
        names: &mut Names,
        name: &Spanned<String>,
        value: &Spanned<DeValue<'_>>,
    ) -> Option<u32> {
        fn texts<'a, T>(list: &'a [(Name, T)], names: &'a Names) -> impl Iterator<Item = &'a str> + Clone {
            list.iter().map(|(name, _)| names.text(*name))
        }
        let kind = match TaskKind::NAMES[reader.find("task", name, TaskKind::NAMES)?] {
            "routine" => {
                parameters!(reader, value, {});
                TaskKind::Routine
            }
            "wait" => TaskKind::Wait(parameters!(reader, value, { time: Duration }).time),
            "go_to" => {
                self.destinations.push(reader.read(value)?);
                TaskKind::GoTo(self.destinations.len() - 1)
            }
            "hold_token" => {
                let token = parameters!(reader, value, { token: Spanned<String> }).token;
                TaskKind::HoldToken(reader.find("token", &token, texts(&self.tokens, names))?)
            }
            "take_cover" => {
                let given = parameters!(reader, value, { query: Spanned<String>, stance: Option<String> });
                let query = reader.find("position query", &given.query, texts(&self.queries, names))?;
                TaskKind::TakeCover(query, given.stance.map_or(Name::default(), |stance| names.intern(&stance)))
            }
            _ => {
                let given = parameters!(reader, value, { action: Spanned<String>, with: Option<Values> });
                let (name, action) = self.actions[reader.find("action", &given.action, texts(&self.actions, names))?];
                self.performances.push((name, action.with(reader, names, &given.with.unwrap_or_default())?));
                TaskKind::Act(self.performances.len() - 1)
            }
        };
        Some(self.add_task(names, kind))
    }

    /// The action with this name.
    pub fn action(&self, name: Name) -> Option<&Action> {
        self.actions.iter().find(|(other, _)| *other == name).map(|(_, action)| action)
    }

    /// The kind of a live task.
    #[inline]
    pub(crate) fn kind(&self, task: &Task) -> TaskKind {
        self.tasks[task.number as usize].1
    }
}

code! {
    /// How far a [`Task`] has come.
    pub struct Step {
        /// The channel has no task.
        FREE = 0,
        /// The tree has started it in this frame. Resolve asks its question or sends its command.
        NEW = 1,
        /// It waits for an answer, an outcome or the clock.
        WAITING = 2,
        /// Its answer has come.
        ANSWERED = 3,
        /// It wants a claim from Resolve.
        CLAIMING = 4,
        /// It has had its answer to that.
        HOLDING = 5,
        /// Its action starts when the body is out of the last one.
        READY = 6,
        /// Its cover has moved, and Resolve sends it after that.
        FOLLOWING = 7,
    }
}

/// A task that runs, and all that it holds. Ending it gives that back.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Task {
    pub(crate) ticket: Ticket,
    pub(crate) command: CommandId,
    pub(crate) deadline: Time,
    pub(crate) claim: Claim,
    /// Its place in `Library::tasks`.
    pub(crate) number: u32,
    pub(crate) step: Step,
    pub(crate) status: Status,
    padding: [u8; 6],
}

impl Task {
    pub(crate) fn new(number: u32) -> Self {
        Self { number, step: Step::NEW, ..Self::zeroed() }
    }

    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.step != Step::FREE
    }

    /// The cover that it holds, if any. Covers come after tokens among the things to claim.
    #[inline]
    pub(crate) fn cover(&self, library: &Library) -> Option<usize> {
        self.claim.thing()?.checked_sub(library.tokens.len())
    }
}
