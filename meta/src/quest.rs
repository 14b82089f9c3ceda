//! Quests: the hold that one has on an object, and the goals that it pushes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Cause, Event, EventKind, Events, NONE, ObjectId, Reason, Time};

use crate::needs::routine::Motive;
use crate::{Cohesion, Population, Setting};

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

impl Population {
    fn directives_of(&self, row: usize) -> std::ops::Range<usize> {
        let end = |row: usize| {
            self.directives
                .partition_point(|directive| directive.object.index() < row)
        };
        if self.objects.quest[row] == 0 {
            0..0
        } else {
            end(row)..end(row + 1)
        }
    }

    /// The goals of the object in `row`. It works on the first.
    #[inline]
    pub fn goals(&self, row: usize) -> &[QuestDirective] {
        &self.directives[self.directives_of(row)]
    }

    /// Lets `quest` hold an object that no other quest holds.
    pub fn acquire(&mut self, setting: &Setting<'_>, row: usize, quest: u64, events: &mut Events) {
        self.objects.quest[row] = quest;
        if self.objects.membership[row].cohesion == Cohesion::SOFT {
            self.leave_group(setting, row, events);
        }
        self.rouse(setting, row, events);
        self.enter_grid(setting.rules, row);
    }

    /// Ends a quest's hold on an object, with all goals and any schedule that came with the hold.
    pub fn release(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        self.fail_goals(setting, row, Reason::Host, events);
        self.set_schedule(setting, row, None, events);
        self.objects.quest[row] = 0;
        self.enter_grid(setting.rules, row);
    }

    /// Gives an object that a quest holds the schedule with this number, or its own again.
    pub fn set_schedule(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        schedule: Option<usize>,
        events: &mut Events,
    ) {
        if usize::from(self.objects.schedule[row]).checked_sub(1) != schedule {
            if self.objects.routine[row].motive <= Motive::GROUP {
                self.rethink(setting, row, events);
            }
            self.swap_schedule(setting, row, schedule);
        }
    }

    /// Adds a goal for an object that a quest holds, after the goals of the same rank. This may
    /// allocate.
    pub fn push_goal(
        &mut self,
        setting: &Setting<'_>,
        directive: QuestDirective,
        events: &mut Events,
    ) {
        let row = directive.object.index();
        let all = self.directives_of(directive.object.index());
        let before = self
            .goals(row)
            .partition_point(|other| other.rank >= directive.rank);
        if before == 0 && self.objects.routine[row].motive != Motive::FRIGHT {
            self.end_errand(setting, row, EventKind::ErrandDropped, events);
            self.rethink(setting, row, events);
        }
        self.directives.insert(all.start + before, directive);
    }

    /// Ends the first goal of an object. The goal counts as done unless there is a `reason`.
    pub(crate) fn end_goal(
        &mut self,
        setting: &Setting<'_>,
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
        } = self.directives.remove(self.directives_of(row).start);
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
        events.push(self.signed(event.with(target, place, 0.0)));
    }

    /// Ends every goal of an object as failed.
    pub fn fail_goals(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        reason: Reason,
        events: &mut Events,
    ) {
        if self.objects.routine[row].motive == Motive::GOAL {
            self.rethink(setting, row, events);
        }
        (0..self.goals(row).len()).for_each(|_| self.end_goal(setting, row, reason, events));
    }

    /// Notes that the first goal of an object has nothing to go to. The goal fails once that has
    /// lasted a while, or if its target is gone.
    pub(crate) fn goal_finds_nothing(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        events: &mut Events,
    ) {
        let QuestDirective { target, place, .. } = self.goals(row)[0];
        if !target.is_null() && self.living(target).is_none() {
            self.end_goal(setting, row, Reason::TargetLost, events);
        } else if !self.has_patience(setting, row) {
            self.end_goal(setting, row, Reason::Unavailable, events);
        } else if place != NONE
            && let Some(other) = (0..self.ids.rows()).find(|&other| {
                self.place(setting, other) == place
                    && self.objects.routine[other].motive < Motive::GOAL
            })
        {
            // Whoever uses the very static object that the goal names makes room.
            self.rethink(setting, row, events);
            self.rethink(setting, other, events);
        }
    }

    /// Whether the object's first goal may go on getting nowhere. The first call starts the goal's
    /// timer.
    pub(crate) fn has_patience(&mut self, setting: &Setting<'_>, row: usize) -> bool {
        let first = self.directives_of(row).start;
        let now = setting.clocks.play;
        let give_up_at = &mut self.directives[first].give_up_at;
        *give_up_at = if *give_up_at == 0 {
            now + setting.rules.presence.goal_patience.0
        } else {
            *give_up_at
        };
        now < *give_up_at
    }

    /// Cuts the remaining time of the object's first goal to this `share` of what it was.
    pub(crate) fn shorten_goal(&mut self, row: usize, share: f32) {
        let first = self.directives_of(row).start;
        self.directives[first].left *= share;
    }

    /// Notes that the object's first goal has something to go to.
    pub(crate) fn goal_finds_something(&mut self, row: usize) {
        let first = self.directives_of(row).start;
        self.directives[first].give_up_at = 0;
    }

    /// `event` with the user data and the quest of its object, if the object still exists.
    #[inline]
    pub fn signed(&self, mut event: Event) -> Event {
        if let Some(row) = self.ids.row(event.object) {
            event.user_data = self.objects.user_data[row];
            event.quest = if event.quest == 0 {
                self.objects.quest[row]
            } else {
                event.quest
            };
        }
        event
    }
}
