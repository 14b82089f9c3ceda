//! Quests: the hold that one has on an object, and the goals that it pushes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Events, NONE, ObjectId, Reason, Time};

use crate::routine::{self, Motive, ending, errand, goal};
use crate::{Cohesion, ObjectTables, Objects, Setting, density, group};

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
    ending::rouse(setting, tables, row, events);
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
        swap_schedule(setting, tables.objects, row, schedule);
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
    let all = goal::directives_of(tables.objects, directive.object.index());
    let before =
        goal::goals(tables.objects, row).partition_point(|other| other.rank >= directive.rank);
    if before == 0 && tables.objects.routine[row].motive != Motive::FRIGHT {
        errand::drop_errand(setting, tables, row, events);
        ending::rethink(setting, tables, row, events);
    }
    tables
        .objects
        .directives
        .insert(all.start + before, directive);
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
    (0..goal::goals(tables.objects, row).len())
        .for_each(|_| goal::end_goal(setting, tables.objects, row, reason, events));
}

/// Notes that the first goal of an object has nothing to go to. The goal fails once that has
/// lasted a while, or if its target is gone.
pub fn goal_finds_nothing(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    events: &mut Events,
) {
    let QuestDirective { target, place, .. } = goal::goals(tables.objects, row)[0];
    if !target.is_null() && tables.objects.living(target).is_none() {
        goal::end_goal(setting, tables.objects, row, Reason::TargetLost, events);
    } else if !goal::has_patience(setting, tables.objects, row) {
        goal::end_goal(setting, tables.objects, row, Reason::Unavailable, events);
    } else if place != NONE
        && let Some(other) = (0..tables.objects.ids.rows()).find(|&other| {
            routine::place(setting, tables.objects, other) == place
                && tables.objects.routine[other].motive < Motive::GOAL
        })
    {
        // Whoever uses the very static object that the goal names makes room.
        ending::rethink(setting, tables, row, events);
        ending::rethink(setting, tables, other, events);
    }
}

/// Gives an object the schedule at this index in `Rules::schedules`, or its own again. Needs
/// that both schedules have keep their timers, and the others are due.
pub(crate) fn swap_schedule(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    index: Option<usize>,
) {
    let before = routine::schedule(setting.rules, objects, row);
    let met_at = objects.met_at[row];
    objects.schedule[row] = index.map_or(0, |place| place as u16 + 1);
    for (nth, &number) in routine::schedule(setting.rules, objects, row)
        .needs
        .iter()
        .enumerate()
    {
        let need = &setting.rules.needs[number];
        let due = need.stamp(setting.clocks).wrapping_sub(need.period());
        objects.met_at[row][nth] = before.nth(number).map_or(due, |was| met_at[was]);
    }
}
