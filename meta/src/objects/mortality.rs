//! What can befall an object apart from its day: death, a fight out of sight, and being far from all viewers.

use bytemuck::Zeroable;
use populace_core::{Event, EventKind, Events, Name, ObjectId, Reason};

use crate::{Cohesion, Far, Phase, Population, Presence, Setting};

impl Population {
    /// Sets the routine of an object of any presence aside if the object has died, and takes it up
    /// again if the object lives. `killer` may be null.
    pub fn heed_health(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        killer: ObjectId,
        events: &mut Events,
    ) {
        let is_dead = self.objects.health[row] == 0.0;
        self.catch_up(setting, row);
        self.set_suspended(setting, row, is_dead, events);
        self.halt(row);
        if is_dead {
            events.note_with(EventKind::Died, self.id(row), killer);
            self.fail_goals(setting, row, Reason::Died, events);
            self.leave_family(setting, row, events);
            if self.objects.membership[row].cohesion != Cohesion::LOOSE {
                self.leave_group(setting, row, events);
            }
            self.objects.fright[row] = Zeroable::zeroed();
            self.objects.hibernates[row] = 0;
        }
        self.objects.control[row].set(crate::Control::FOUND, false);
        self.note_fate(setting, row, is_dead);
        self.enter_grid(setting.rules, row);
    }

    /// Settles a fight between a virtual object and the nearest virtual foe, if one is near. Each takes the other's health
    /// at its own rate, give or take a quarter, until one is dead.
    pub(crate) fn skirmish(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        let rules = setting.rules;
        let objects = &self.objects;
        let may_fight = |row: usize| {
            objects.presence[row] == Presence::VIRTUAL
                && objects.decides(row)
                && objects.hibernates[row] == 0
                && !self.object_type(rules, row).is_mandatory
        };
        let foes = &self.object_type(rules, row).foes;
        let fits = |&other: &usize| {
            let [own, theirs] = [row, other].map(|row| self.object_type(rules, row).faction);
            other != row
                && foes.contains(&theirs)
                && may_fight(other)
                && !self.are_at_peace(own, theirs)
        };
        let can_meet = |other: usize| {
            let there = self.position_now(setting, other);
            (there.y - objects.y[row]).abs() < rules.presence.fight_range.0
                && self.may_visit(
                    setting,
                    objects.mover(row),
                    self.standing(setting, other).1.shore(),
                )
        };
        if !may_fight(row) {
            return;
        }
        let here = objects.position(row);
        let range = rules.presence.fight_range.0;
        let candidates = self.glance(here, range).filter(fits);
        let Some(other) = self.nearest(setting, here, [0.0, range], candidates, can_meet) else {
            return;
        };
        let sides = [row, other].map(|row| {
            let rate = self.object_type(rules, row).strength * f32::from(self.objects.level[row]);
            (
                row,
                self.objects.health[row],
                rate * self.objects.random[row].between(0.75, 1.25),
            )
        });
        let [winner, loser] = if sides[0].1 * sides[0].2 >= sides[1].1 * sides[1].2 {
            sides
        } else {
            [sides[1], sides[0]]
        };
        if winner.2 > 0.0 {
            self.objects.health[winner.0] =
                (winner.1 - loser.2 * (loser.1 / winner.2)).max(winner.1.min(1.0));
            self.objects.health[loser.0] = 0.0;
            self.heed_health(setting, loser.0, self.id(winner.0), events);
        }
    }

    /// The metres from all viewers beyond which an object is far. `reach` is the square of its bulk
    /// range.
    #[inline]
    pub(crate) fn far_range(setting: &Setting<'_>, reach: f32) -> f32 {
        setting.rules.presence.far_range.0.max(1.5 * reach.sqrt())
    }

    /// Hibernates or wakes a virtual object that is this many metres from the nearest viewer, as
    /// its type says. Returns true if it is to vanish instead.
    #[inline]
    pub(crate) fn heed_distance(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        distance: f32,
        events: &mut Events,
    ) -> bool {
        let objects = &self.objects;
        let far = self.object_type(setting.rules, row).far;
        if far == Far::Lives && objects.hibernates[row] == 0 {
            return false;
        }
        let range = Self::far_range(setting, objects.reach[row]);
        let is_wanted = objects.quest[row] != 0
            || objects.is_suspended(row)
            || objects.routine[row].phase == Phase::SENT;
        let is_far = distance
            > range
                * if objects.hibernates[row] == 1 {
                    0.9
                } else {
                    1.0
                }
            && !is_wanted
            && !self.viewers.is_empty();
        // Only a spawner could bring an object back, so an object with no spawner hibernates
        // instead.
        let may_vanish =
            far == Far::Vanishes && (objects.spawn_slot[row] != 0 || objects.health[row] == 0.0);
        if !is_far || far == Far::Lives {
            self.rouse(setting, row, events);
        } else if may_vanish {
            // Near home, the object's spawner would only make it again. A mount goes with its
            // rider.
            let is_at_home =
                objects.spawn_slot[row] != 0 && self.viewer_distance(objects.home[row]) <= range;
            let is_needed = objects.is_steed[row] == 1
                || self
                    .kin(row)
                    .any(|other| other != objects.riding[row].bond.index());
            return !is_at_home && !is_needed;
        } else if objects.hibernates[row] == 0 && objects.decides(row) && objects.mover(row) == row
        {
            if self.objects.membership[row].cohesion == Cohesion::SOFT {
                self.leave_group(setting, row, events);
            }
            self.rally(setting, row, events);
            self.drop_need(setting, row, Reason::Presence, events);
            self.objects.hibernates[row] = 1;
            events.note(EventKind::Hibernated, self.id(row), Name::default());
        }
        false
    }

    /// Wakes an object, if it hibernates.
    #[inline]
    pub(crate) fn rouse(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        if std::mem::take(&mut self.objects.hibernates[row]) == 1 {
            events.note(EventKind::Woke, self.id(row), Name::default());
            self.rethink(setting, row, events);
        }
    }

    /// Lists a virtual object for the engine to remove. Returns false if the list has no room.
    pub(crate) fn doom(&mut self, row: usize, events: &mut Events) -> bool {
        let id = self.id(row);
        let has_room = self.doomed.len() < self.doomed.capacity();
        if has_room && !self.doomed.contains(&id) {
            events.push(self.signed(Event::new(
                EventKind::Removed,
                id,
                Name::default(),
                Default::default(),
            )));
            self.doomed.push(id);
        }
        has_room
    }
}
