//! Quests. One is only a number of the host's own, under which objects are held and given goals.

use populace_core::{FloatMode, NONE, Name, ObjectId, Reason, unknown};
use populace_meta::{Behaviour, QuestDirective, object_tables};
use serde::{Deserialize, Serialize};

use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, ObjectFilter, World};

/// What a quest [has an object do](World::quest_push_goal): a need from content, with any of its target given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct QuestGoal {
    /// The need.
    pub need: Name,
    /// Where to go, stand, wander or look for a slot; or what to flee from.
    pub position: Option<[f32; 3]>,
    /// The number of the static object to use or go to.
    pub place: Option<u32>,
    /// Whom to follow or hunt, or null for the nearest that the need is after.
    pub target: ObjectId,
    /// A companion, or null.
    pub waits_for: ObjectId,
    /// How far behind that may be before the object stops to wait. Zero stands for 25 m.
    pub waits_within: f32,
    /// It comes before all goals of a lower rank, and interrupts them.
    pub rank: i32,
}

impl QuestGoal {
    /// One that finds its own target.
    pub fn new(need: Name) -> Self {
        Self {
            need,
            position: None,
            place: None,
            target: ObjectId::NULL,
            waits_for: ObjectId::NULL,
            waits_within: 0.0,
            rank: 0,
        }
    }
}

impl World {
    /// Lets `quest`, which is any number but zero, hold a living object that no other holds. Each event about the object
    /// then has that number. It neither vanishes nor hibernates, is exempt from the density cap, and is real before others.
    pub fn quest_acquire(&mut self, object: ObjectId, quest: u64) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        let refusal = match population.objects.quest[row] {
            _ if quest == 0 => "zero stands for no quest".into(),
            _ if population.objects.living(object).is_none() => "it is dead".into(),
            other if other != 0 && other != quest => format!("quest {other} holds it"),
            _ => {
                populace_meta::quest::acquire(
                    &environment.scene().setting,
                    object_tables!(population),
                    row,
                    quest,
                    events,
                );
                self.recorder.note(&Call::Acquire(object, quest));
                return Ok(());
            }
        };
        Err(Error::invalid(format!("object {object}"), refusal))
    }

    /// The same for the first that `filter` finds, of those that no quest holds and the host has not suspended. A spawner
    /// that it names is [woken](Self::wake_spawner) first.
    pub fn quest_acquire_any(
        &mut self,
        filter: &ObjectFilter<'_>,
        quest: u64,
    ) -> Result<Option<ObjectId>, Error> {
        let _mode = FloatMode::enter();
        (quest != 0)
            .then_some(())
            .ok_or_else(|| Error::invalid("quest", "zero stands for no quest"))?;
        self.find_objects(filter)?;
        filter
            .spawner
            .map(|key| self.wake_spawner(key))
            .transpose()?;
        let objects = &self.tables.population.objects;
        let found = self
            .find_objects(filter)?
            .into_iter()
            .find(|id| objects.quest[id.index()] == 0 && objects.decides(id.index()));
        found
            .map(|object| self.quest_acquire(object, quest).map(|()| object))
            .transpose()
    }

    /// The objects that `quest` holds.
    pub fn quest_held(&self, quest: u64) -> impl Iterator<Item = ObjectId> + '_ {
        self.objects().filter(move |id| {
            quest != 0 && self.tables.population.objects.quest[id.index()] == quest
        })
    }

    /// Ends the hold on an object, if there is one. Its goals fail, and it goes back to its own day.
    pub fn quest_release(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        self.tables.fill_user_data();
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        populace_meta::quest::release(
            &environment.scene().setting,
            object_tables!(population),
            row,
            events,
        );
        self.recorder.note(&Call::Release(object));
        Ok(())
    }

    fn held_row(&self, object: ObjectId) -> Result<usize, Error> {
        let row = self.tables.row(object)?;
        let population = &self.tables.population;
        match () {
            () if population.objects.quest[row] == 0 => Err(Error::invalid(
                format!("object {object}"),
                "no quest holds it",
            )),
            () if population.objects.living(object).is_none() => {
                Err(Error::invalid(format!("object {object}"), "it is dead"))
            }
            () => Ok(row),
        }
    }

    /// Gives an object that is held a goal, after those that it has of the same rank. It works on that in any presence,
    /// and takes it up again after a fight or a fright. `Arrived`, `QuestGoalDone` and `QuestGoalFailed` tell of it. This may allocate.
    pub fn quest_push_goal(&mut self, object: ObjectId, goal: &QuestGoal) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.held_row(object)?;
        let content = self.content();
        let invalid = |cause: &str| {
            Error::invalid(
                format!("the goal `{}`", self.content().text(goal.need)),
                cause,
            )
        };
        let needs = &content.0.rules.needs[..content.0.rules.needs.len() - 1];
        let number = needs.iter().position(|need| need.name == goal.need);
        let number = number.ok_or_else(|| {
            invalid(&unknown(
                "need",
                content.text(goal.need),
                needs.iter().map(|need| content.text(need.name)),
            ))
        })?;
        let position = goal
            .position
            .map(|point| self.point("the goal", point))
            .transpose()?;
        let waits_for = goal.waits_for;
        let within = if goal.waits_within == 0.0 {
            25.0
        } else {
            self.host.space.length_in(goal.waits_within)
        };
        [goal.target, waits_for]
            .into_iter()
            .filter(|other| !other.is_null())
            .try_for_each(|other| self.tables.row(other).map(drop))?;
        let need = &needs[number];
        let has_place = goal.position.is_some() || goal.place.is_some();
        let pursues = matches!(need.behaviour, Behaviour::Follow | Behaviour::Hunt);
        let faults = [
            (
                goal.place
                    .is_some_and(|place| self.static_object(place).is_none_or(|it| it.slots == 0)),
                "no static object with a slot has that number",
            ),
            (
                goal.target == object || waits_for == object,
                "an object cannot be its own target or companion",
            ),
            (
                within.is_nan() || within <= 0.0,
                "a companion's distance must be above zero",
            ),
            (
                pursues && goal.target.is_null() && need.target == Name::default(),
                "it needs a target",
            ),
            (
                !pursues && !goal.target.is_null(),
                "only a need that follows or hunts takes a target",
            ),
            (
                need.behaviour == Behaviour::GoTo
                    && need.label.is_empty()
                    && !need.is_around_home
                    && !has_place,
                "it needs a position or a place",
            ),
        ];
        faults
            .into_iter()
            .find(|fault| fault.0)
            .map_or(Ok(()), |(_, cause)| Err(invalid(cause)))?;
        let directive = QuestDirective {
            object,
            target: goal.target,
            waits_for,
            give_up_at: 0,
            position: position.unwrap_or_default(),
            waits_within: within,
            place: goal.place.unwrap_or(NONE),
            rank: goal.rank,
            need: number as u32,
            has_position: position.is_some().into(),
            left: 1.0,
            padding: 0,
        };
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        populace_meta::quest::push_goal(
            &environment.scene().setting,
            object_tables!(population),
            directive,
            events,
        );
        self.recorder.note(&Call::PushGoal(object, *goal));
        Ok(())
    }

    /// Has all goals of an object fail, and keeps the hold on it.
    pub fn quest_clear_goals(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        populace_meta::quest::fail_goals(
            &environment.scene().setting,
            object_tables!(population),
            row,
            Reason::Host,
            events,
        );
        self.recorder.note(&Call::ClearGoals(object));
        Ok(())
    }

    /// Has an object that is held live by a schedule from content while it has no goal, or with the empty name by its own.
    pub fn quest_set_schedule(&mut self, object: ObjectId, schedule: Name) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.held_row(object)?;
        let content = self.content();
        let all = content
            .0
            .rules
            .schedules
            .iter()
            .map(|schedule| schedule.name);
        let number = all.clone().position(|other| other == schedule);
        if number.is_none() && schedule != Name::default() {
            return Err(Error::invalid(
                "schedule",
                unknown(
                    "schedule",
                    content.text(schedule),
                    all.map(|name| content.text(name)),
                ),
            ));
        }
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        populace_meta::quest::set_schedule(
            &environment.scene().setting,
            object_tables!(population),
            row,
            number,
            events,
        );
        self.recorder.note(&Call::SetSchedule(object, schedule));
        Ok(())
    }
}
