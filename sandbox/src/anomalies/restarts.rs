//! NPCs that start the same need, option or task again and again, with no progress.

use glam::Vec3;
use populace::{Event, EventKind, Name, ObjectState, Reason};

use super::{AnomalyKind, Finding, Sample};

/// This many tries in a row are too many. For a need, each try that is not hasty counts twice.
const MOST_TRIES: u32 = 8;
/// A try that comes this many seconds after the last begins a new count.
const FORGET_SECONDS: f32 = 40.0;
/// A try that is given up within this many seconds has come to nothing, however far the body got.
const HASTY_SECONDS: f32 = 1.5;
/// An option that has run for this many seconds has done its work, as circling does, even if it ends where it began.
const USEFUL_SECONDS: f32 = 5.0;
/// A body that has come this many metres has made progress.
const PROGRESS: f32 = 3.0;

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Need,
    Option,
    Task,
}

/// The tries in a row at one need, option or task.
struct Streak {
    activity: Activity,
    name: Name,
    failures: u32,
    /// How many of those were not hasty.
    slow_failures: u32,
    /// Where it last made progress, and when the last try began.
    spot: Vec3,
    started_at: f32,
    /// Whether that try has yet to end.
    is_open: bool,
}

/// All of an NPC's streaks.
#[derive(Default)]
pub(super) struct Restarts(Vec<Streak>);

impl Restarts {
    pub(super) fn take_event(&mut self, sample: &Sample<'_>, event: &Event) -> Finding {
        match event.kind {
            EventKind::NeedChosen => self.start(sample, Activity::Need, event.name),
            // Until an option commits, it only asks whether it could be used.
            EventKind::OptionCommitted => self.start(sample, Activity::Option, event.name),
            EventKind::TaskStarted => self.start(sample, Activity::Task, event.name),
            EventKind::NeedMet => self.succeed(Activity::Need, event.name),
            EventKind::OptionDone => self.succeed(Activity::Option, event.name),
            // Between two actions, a task that fails is only a question, such as whether there is cover by now. Another
            // action that never ends is no question.
            EventKind::TaskDone if sample.world.content().stand_in(event.name).is_some() => {
                self.0.retain(|streak| {
                    let is_other_action =
                        streak.name != event.name && sample.world.is_finite_action(streak.name);
                    streak.activity != Activity::Task || is_other_action
                });
            }
            EventKind::TaskDone => self.succeed(Activity::Task, event.name),
            // A fight or the host may well call it away again and again.
            EventKind::NeedDropped
                if sample.assignment.is_on_errand || !sample.object.target.is_null() => {}
            // So may a new fright, but not from the need with which it flees.
            EventKind::NeedDropped
                if event.reason == Reason::Outranked
                    && sample.object.state == ObjectState::Fleeing
                    && sample.object.doing != event.name => {}
            EventKind::NeedDropped => return self.fail(sample, Activity::Need, event),
            // It only asks whether a throw would be safe.
            EventKind::TaskFailed if sample.text(event.name) == "find_arc" => {}
            EventKind::OptionDropped if is_setback(event.reason) => {
                return self.fail(sample, Activity::Option, event);
            }
            EventKind::TaskFailed if is_setback(event.reason) => {
                return self.fail(sample, Activity::Task, event);
            }
            // A timeout is a usual way to end a wait or a loop.
            EventKind::TaskInterrupted
                if event.reason == Reason::Timeout && sample.world.is_finite_action(event.name) =>
            {
                return self.fail(sample, Activity::Task, event);
            }
            // In a fight, tasks rightly cut each other short.
            EventKind::TaskInterrupted
                if sample.object.target.is_null()
                    && matches!(event.reason, Reason::Outranked | Reason::Condition) =>
            {
                return self.fail(sample, Activity::Task, event);
            }
            _ => {}
        }
        None
    }

    fn find(&mut self, activity: Activity, name: Name) -> Option<&mut Streak> {
        self.0
            .iter_mut()
            .find(|streak| streak.activity == activity && streak.name == name)
    }

    fn start(&mut self, sample: &Sample<'_>, activity: Activity, name: Name) {
        self.0
            .retain(|streak| sample.time - streak.started_at < FORGET_SECONDS);
        match self.find(activity, name) {
            Some(streak) => {
                streak.started_at = sample.time;
                streak.is_open = true;
            }
            None => self.0.push(Streak {
                activity,
                name,
                failures: 0,
                slow_failures: 0,
                spot: sample.position,
                started_at: sample.time,
                is_open: true,
            }),
        }
    }

    fn succeed(&mut self, activity: Activity, name: Name) {
        self.0
            .retain(|streak| streak.activity != activity || streak.name != name);
    }

    fn fail(&mut self, sample: &Sample<'_>, activity: Activity, event: &Event) -> Finding {
        let streak = self
            .find(activity, event.name)
            .filter(|streak| streak.is_open)?;
        streak.is_open = false;
        let is_hasty = sample.time - streak.started_at < HASTY_SECONDS;
        let has_moved = sample.position.distance(streak.spot) > PROGRESS;
        let is_interrupted =
            event.kind == EventKind::TaskInterrupted && event.reason != Reason::Timeout;
        let is_progress = match activity {
            Activity::Need => has_moved && !is_hasty,
            Activity::Option => {
                (has_moved && !is_hasty) || sample.time - streak.started_at > USEFUL_SECONDS
            }
            Activity::Task => has_moved || (is_interrupted && !is_hasty),
        };
        if is_progress {
            streak.spot = sample.position;
            streak.failures = 0;
            streak.slow_failures = 0;
            return None;
        }
        streak.failures += 1;
        streak.slow_failures += u32::from(activity == Activity::Need && !is_hasty);
        let what = match activity {
            Activity::Need => "need",
            Activity::Option => "option",
            Activity::Task => "task",
        };
        let detail = || {
            let name = sample.text(event.name);
            format!(
                "has started the {what} `{name}` {} times to no end ({})",
                streak.failures,
                event.reason.name()
            )
        };
        (streak.failures + streak.slow_failures >= MOST_TRIES)
            .then(|| (AnomalyKind::Restarting, detail()))
    }
}

/// Whether something was tried and went wrong. A token that is taken, or a condition that fails, is no such thing.
fn is_setback(reason: Reason) -> bool {
    matches!(
        reason,
        Reason::NoRoute
            | Reason::Blocked
            | Reason::Stuck
            | Reason::Gate
            | Reason::Hazard
            | Reason::Zone
            | Reason::Timeout
            | Reason::Host
    )
}
