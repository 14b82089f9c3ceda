//! The goals that a quest has pushed on an object, and how far it has got with the first.

use populace_core::{Cause, Event, EventKind, Events, Reason};

use crate::quest::QuestDirective;
use crate::{Objects, Setting, objects};

pub(crate) fn directives_of(objects: &Objects, row: usize) -> std::ops::Range<usize> {
    let end = |row: usize| {
        objects
            .directives
            .partition_point(|directive| directive.object.index() < row)
    };
    if objects.quest[row] == 0 {
        0..0
    } else {
        end(row)..end(row + 1)
    }
}

/// The goals of the object in `row`. It works on the first.
#[inline]
pub fn goals(objects: &Objects, row: usize) -> &[QuestDirective] {
    &objects.directives[directives_of(objects, row)]
}

/// Ends the first goal of an object. The goal counts as done unless there is a `reason`.
pub(crate) fn end_goal(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    reason: Reason,
    events: &mut Events,
) {
    let QuestDirective {
        object,
        target,
        place,
        need,
        ..
    } = objects.directives.remove(directives_of(objects, row).start);
    let kind = if reason == Reason::None {
        EventKind::QuestGoalDone
    } else {
        EventKind::QuestGoalFailed
    };
    let event = Event::new(
        kind,
        object,
        setting.rules.needs[need as usize].name,
        Cause::from(reason),
    );
    events.push(objects::signed(objects, event.with(target, place, 0.0)));
}

/// Whether the object's first goal may go on getting nowhere. The first call starts the goal's
/// timer.
pub(crate) fn has_patience(setting: &Setting<'_>, objects: &mut Objects, row: usize) -> bool {
    let first = directives_of(objects, row).start;
    let now = setting.clocks.play;
    let give_up_at = &mut objects.directives[first].give_up_at;
    *give_up_at = if *give_up_at == 0 {
        now + setting.rules.presence.goal_patience.0
    } else {
        *give_up_at
    };
    now < *give_up_at
}

/// Cuts the remaining time of the object's first goal to this `share` of what it was.
pub(crate) fn shorten_goal(objects: &mut Objects, row: usize, share: f32) {
    let first = directives_of(objects, row).start;
    objects.directives[first].left *= share;
}

/// Notes that the object's first goal has something to go to.
pub(crate) fn goal_finds_something(objects: &mut Objects, row: usize) {
    let first = directives_of(objects, row).start;
    objects.directives[first].give_up_at = 0;
}
