//! Each kind of task, in a file of its own: its keys in content, and how it starts, steps and ends.

use populace_core::{Name, Reader, Reason, Value};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use super::context::{StepContext, TaskContext};
use super::task::{Step, Task};
use crate::facts::subject::Subject;
use crate::facts::values::View;
use crate::locomotion::overrides::MovementOverrides;
use crate::{AgentDefinitions, Loader};

/// Declares [`TaskKind`], which has each kind that content names, and [`Act`] for the actions of the host.
macro_rules! task_kinds {
    ($($file:ident::$kind:ident),+ $(,)?) => {
        $(pub(crate) use $file::$kind;)+

        /// A task, with its parameters.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum TaskKind {
            Act(Act),
            $($kind($kind),)+
        }

        /// The tasks that content can name, in the order of the reference.
        pub(crate) const BUILT_IN: &[BuiltInTask] = &[$(BuiltInTask {
            name: $kind::NAME,
            meaning: $kind::MEANING,
            takes_subject: $kind::TAKES_SUBJECT,
            takes_gait: $kind::TAKES_GAIT,
            read: |loader, reader, node| $kind::read(loader, reader, node).map(TaskKind::$kind),
        }),+];

        /// The schema of the own keys of each of [`BUILT_IN`]. It is no column of that table, so that games do not link it.
        pub(crate) fn key_schemas(generator: &mut SchemaGenerator) -> Vec<Schema> {
            vec![$(<$kind as TaskSyntax>::Keys::json_schema(generator)),+]
        }

        task_kinds!(@dispatch Act $($kind)+);
    };
    (@dispatch $($kind:ident)+) => {
        /// These hand on to the [`TaskLogic`] of the kind.
        impl TaskKind {
            #[inline]
            pub(crate) fn moves(self) -> bool {
                match self { $(Self::$kind(_) => $kind::MOVES,)+ }
            }

            pub(crate) fn needs_feet(self) -> bool {
                match self { $(Self::$kind(_) => $kind::NEEDS_FEET,)+ }
            }

            pub(crate) fn shares_goal(self) -> bool {
                match self { $(Self::$kind(_) => $kind::SHARES_GOAL,)+ }
            }

            pub(crate) fn approaches(self, definitions: &AgentDefinitions) -> Option<Subject> {
                match self { $(Self::$kind(kind) => kind.approaches(definitions),)+ }
            }

            pub(crate) fn flees(self, definitions: &AgentDefinitions) -> bool {
                match self { $(Self::$kind(kind) => kind.flees(definitions),)+ }
            }

            pub(crate) fn breaks_leash(self, definitions: &AgentDefinitions) -> bool {
                match self { $(Self::$kind(kind) => kind.breaks_leash(definitions),)+ }
            }

            #[inline]
            pub(crate) fn steer(self, view: &View<'_>, task: &Task, overrides: &mut MovementOverrides) -> Option<TurnTo> {
                match self { $(Self::$kind(kind) => kind.steer(view, task, overrides),)+ }
            }

            pub(crate) fn preset(self) -> Option<usize> {
                match self { $(Self::$kind(kind) => kind.preset(),)+ }
            }

            pub(crate) fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
                match self { $(Self::$kind(kind) => kind.start(context),)+ }
            }

            #[inline]
            pub(crate) fn step(self, context: &StepContext<'_>, task: &mut Task) {
                match self { $(Self::$kind(kind) => kind.step(context, task),)+ }
            }

            pub(crate) fn resolve(self, context: &mut TaskContext<'_>) {
                match self { $(Self::$kind(kind) => kind.resolve(context),)+ }
            }
        }
    };
}

// The macro does not declare these, since rustfmt would then not find their files.
pub(crate) mod act;
pub(crate) mod approach;
mod dismount;
mod find_arc;
mod finish;
mod flee;
pub(crate) mod go_to;
mod hold_token;
mod hover;
mod keep_real;
mod look_at;
mod make;
mod mount;
pub(crate) mod movement;
mod positioning;
mod routine;
mod set;
mod signal;
mod visit;
mod wait;

pub(crate) use act::Act;
use positioning::{search, take_cover};

task_kinds! {
    routine::Routine,
    wait::Wait,
    set::Set,
    hold_token::HoldToken,
    take_cover::TakeCover,
    go_to::GoTo,
    visit::Visit,
    approach::Approach,
    look_at::LookAt,
    search::Search,
    flee::Flee,
    mount::Mount,
    dismount::Dismount,
    find_arc::FindArc,
    signal::Signal,
    make::Make,
    keep_real::KeepReal,
    finish::Finish,
    movement::Move,
    hover::Hover,
}

/// What a kind of task does in each phase of the frame.
///
/// A task ends when it sets its status, or when its tree interrupts it. Resolve then gives back its claims, its ticket and its
/// command, and stops the body if it [moves](Self::MOVES) that.
pub(crate) trait TaskLogic: Copy {
    /// Whether it takes the body somewhere. A passenger cannot start it.
    const MOVES: bool = false;
    /// Whether a rider must get off for it.
    const NEEDS_FEET: bool = false;
    /// Whether any number can share its goal, so that it arrives against the group that stands there.
    const SHARES_GOAL: bool = false;

    /// Starts it, on one thread, in the frame in which its tree has come to it.
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason>;

    /// Its step in each frame. This runs in a job, so it writes only `task`. To get anything else done, it sets another
    /// [`Step`], and [`Self::resolve`] is called in the same frame.
    fn step(self, _context: &StepContext<'_>, _task: &mut Task) {}

    /// Does what its [`Step`] asks for, on one thread, and leaves it at a step where it may rest. This is also called right after
    /// [`Self::start`], and when another task of the NPC has asked, so it must look at the step.
    fn resolve(self, _context: &mut TaskContext<'_>) {}

    /// The position query that it asks first, as a place in `AgentDefinitions::queries`.
    fn preset(self) -> Option<usize> {
        None
    }

    /// The subject toward which it takes the NPC. A hazard on that way is remembered.
    fn approaches(self, _definitions: &AgentDefinitions) -> Option<Subject> {
        None
    }

    /// Whether it runs from the NPC's target. The NPC then goes on fleeing when it is no longer real.
    fn flees(self, _definitions: &AgentDefinitions) -> bool {
        false
    }

    /// Whether it may take the NPC beyond the leash of its objective.
    fn breaks_leash(self, _definitions: &AgentDefinitions) -> bool {
        false
    }

    /// Says how the body moves while it runs, and returns which way that turns. This is called after each thought and each [`Self::resolve`].
    fn steer(
        self,
        _view: &View<'_>,
        _task: &Task,
        _overrides: &mut MovementOverrides,
    ) -> Option<TurnTo> {
        None
    }
}

/// Which way a task turns the body.
pub(crate) struct TurnTo {
    pub(crate) subject: Subject,
    /// Whether it turns its back on that.
    pub(crate) is_away: bool,
}

/// How a task has started.
pub(crate) enum Started {
    /// It has done all that it has to.
    Done,
    /// It goes on from this step.
    At(Step),
}

/// How content writes a kind of task.
pub(crate) trait TaskSyntax: TaskLogic {
    /// Its own keys. Editors and the reference show the comment of each field.
    type Keys: JsonSchema;

    /// Its name after `task`.
    const NAME: &str;
    /// What it does, as the reference shows that.
    const MEANING: &str;
    /// Whether it takes the key `subject`.
    const TAKES_SUBJECT: bool = false;
    /// Whether it takes the keys `run` and `strafe`.
    const TAKES_GAIT: bool = Self::MOVES;

    /// Reads its own keys. `None` means that `reader` has been told of a problem.
    fn read(
        loader: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self>;
}

/// The [`TaskSyntax`] of one kind, as a row of [`BUILT_IN`].
pub(crate) struct BuiltInTask {
    pub(crate) name: &'static str,
    pub(crate) meaning: &'static str,
    pub(crate) takes_subject: bool,
    pub(crate) takes_gait: bool,
    pub(crate) read:
        fn(&mut Loader<'_, '_>, &mut Reader<'_>, &mut TaskNode<'_>) -> Option<TaskKind>,
}

impl BuiltInTask {
    /// Which of the keys that many kinds share a built-in `task` takes. `None` stands for an action.
    pub(crate) fn shared_keys(task: Option<&Self>) -> Vec<&'static str> {
        let mut shared = vec!["bark"];
        if task.is_none_or(|task| task.takes_subject) {
            shared.push("subject");
        }
        if task.is_some_and(|task| task.takes_gait) {
            shared.extend(["run", "strafe"]);
        }
        shared
    }
}

/// The [`TaskSyntax::Keys`] of a kind that has none of its own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoKeys {}

/// A task in a tree, while it is read.
pub(crate) struct TaskNode<'a> {
    /// Its keys, less those that many kinds share.
    pub(crate) keys: &'a Value<'a>,
    pub(crate) subject: Option<Subject>,
    /// The name that explanations show after the task's own. It starts as that of the subject.
    pub(crate) about: Name,
}

impl TaskNode<'_> {
    /// Checks that it has no keys of its own.
    fn expect_no_keys(&self, reader: &mut Reader<'_>) -> Option<()> {
        reader.read::<NoKeys>(self.keys).map(|_| ())
    }

    /// Its subject, for a kind that has no default one.
    fn required_subject(&self, reader: &mut Reader<'_>) -> Option<Subject> {
        self.subject
            .or_else(|| reader.fail(self.keys.span(), "missing field `subject`"))
    }

    /// Has explanations show `name` in place of the subject, unless that is empty.
    fn show(&mut self, name: Name) {
        if name != Name::default() {
            self.about = name;
        }
    }
}
