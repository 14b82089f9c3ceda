//! Quests: the hold that one has on an object, and the goals that it pushes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Cause, Event, EventKind, Events, NONE, ObjectId, Reason, Time};

use crate::needs::routine::Motive;
use crate::needs::{conduct, ending, schedule};
use crate::objects::mortality;
use crate::spawning::density;
use crate::travel::errand;
use crate::{Cohesion, ObjectTables, Objects, Setting, group};

/// A goal that is pushed from outside.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct QuestDirective {
    /// The object that has the goal.
    pub object: ObjectId,
    /// The object that the goal targets, or null.
    pub target: ObjectId,
    /// The companion who must keep up, or null.
    pub waits_for: ObjectId,
    /// When the goal fails if it has found no target by then. Zero until the object has tried.
    pub give_up_at: Time,
    /// Where the goal is, if `has_position` is 1.
    pub position: Vec3,
    /// How near `waits_for` must keep.
    pub waits_within: f32,
    /// The static object at which the goal is met, or `NONE`.
    pub place: u32,
    /// A goal of higher rank comes first.
    pub rank: i32,
    /// The goal's need, as an index into `Rules::needs`.
    pub need: u32,
    /// 1 if the goal has a `position`.
    pub has_position: u32,
    /// The share of the goal's time that is yet to be spent, from 1 down.
    pub left: f32,
    /// Zero.
    pub padding: u32,
}

fn directives_of(objects: &Objects, row: usize) -> std::ops::Range<usize> {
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

/// Lets `quest` hold an object that no other quest holds.
pub fn acquire(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    quest: u64,
    events: &mut Events,
) {
    tables.objects.quest[row] = quest;
    if tables.objects.membership[row].cohesion == Cohesion::SOFT {
        group::leave_group(setting, tables, row, events);
    }
    mortality::rouse(setting, tables, row, events);
    density::enter_grid(setting.rules, tables.objects, &mut tables.places.cells, row);
}

/// Ends a quest's hold on an object, with all goals and any schedule that came with the hold.
pub fn release(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    events: &mut Events,
) {
    fail_goals(setting, tables, row, Reason::Host, events);
    set_schedule(setting, tables, row, None, events);
    tables.objects.quest[row] = 0;
    density::enter_grid(setting.rules, tables.objects, &mut tables.places.cells, row);
}

/// Gives an object that a quest holds the schedule with this number, or its own again.
pub fn set_schedule(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    schedule: Option<usize>,
    events: &mut Events,
) {
    if usize::from(tables.objects.schedule[row]).checked_sub(1) != schedule {
        if tables.objects.routine[row].motive <= Motive::GROUP {
            ending::rethink(setting, tables, row, events);
        }
        schedule::swap_schedule(setting, tables.objects, row, schedule);
    }
}

/// Adds a goal for an object that a quest holds, after the goals of the same rank. This may
/// allocate.
pub fn push_goal(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    directive: QuestDirective,
    events: &mut Events,
) {
    let row = directive.object.index();
    let all = directives_of(tables.objects, directive.object.index());
    let before = goals(tables.objects, row).partition_point(|other| other.rank >= directive.rank);
    if before == 0 && tables.objects.routine[row].motive != Motive::FRIGHT {
        errand::end_errand(
            setting,
            tables.objects,
            tables.router,
            row,
            EventKind::ErrandDropped,
            events,
        );
        ending::rethink(setting, tables, row, events);
    }
    tables
        .objects
        .directives
        .insert(all.start + before, directive);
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
    events.push(signed(objects, event.with(target, place, 0.0)));
}

/// Ends every goal of an object as failed.
pub fn fail_goals(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    reason: Reason,
    events: &mut Events,
) {
    if tables.objects.routine[row].motive == Motive::GOAL {
        ending::rethink(setting, tables, row, events);
    }
    (0..goals(tables.objects, row).len())
        .for_each(|_| end_goal(setting, tables.objects, row, reason, events));
}

/// Notes that the first goal of an object has nothing to go to. The goal fails once that has
/// lasted a while, or if its target is gone.
pub fn goal_finds_nothing(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    events: &mut Events,
) {
    let QuestDirective { target, place, .. } = goals(tables.objects, row)[0];
    if !target.is_null() && tables.objects.living(target).is_none() {
        end_goal(setting, tables.objects, row, Reason::TargetLost, events);
    } else if !has_patience(setting, tables.objects, row) {
        end_goal(setting, tables.objects, row, Reason::Unavailable, events);
    } else if place != NONE
        && let Some(other) = (0..tables.objects.ids.rows()).find(|&other| {
            conduct::place(setting, tables.objects, other) == place
                && tables.objects.routine[other].motive < Motive::GOAL
        })
    {
        // Whoever uses the very static object that the goal names makes room.
        ending::rethink(setting, tables, row, events);
        ending::rethink(setting, tables, other, events);
    }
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

/// `event` with the user data and the quest of its object, if the object still exists.
#[inline]
pub fn signed(objects: &Objects, mut event: Event) -> Event {
    if let Some(row) = objects.ids.row(event.object) {
        event.user_data = objects.user_data[row];
        event.quest = if event.quest == 0 {
            objects.quest[row]
        } else {
            event.quest
        };
    }
    event
}
