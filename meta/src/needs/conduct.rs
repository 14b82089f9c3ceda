//! Taking up a need, seeing it through and ending it. All of this writes, so it runs on one thread.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{
    Cause, ClockKind, Event, EventKind, Events, NONE, Reason, SECOND, Time, flat, nanoseconds,
    seconds,
};
use populace_nav::Stage;

use crate::needs::choice::Choice;
use crate::needs::routine::Motive;
use crate::{Behaviour, Cohesion, Need, Phase, Population, Presence, Routine, Setting};

/// Seconds for which a wanderer stays at each spot, at the least and at the most.
const LINGERS: [f32; 2] = [2.0, 8.0];
/// An errand arrives only if the floor comes within this many metres of its goal.
const AT_GOAL: f32 = 0.85;
/// How long an object that is cut off from the rest of its circuit stands, before it tries again.
const CUT_OFF_PAUSE: Time = 5 * SECOND;
/// A mount whose rider is this many metres away waits no longer.
const FORSAKEN: f32 = 500.0;

/// Whether an object that stands at `end` is at `goal`, and not merely at the foot of what the goal
/// lies on.
fn is_at_goal(end: Vec3, goal: Vec3) -> bool {
    /// A goal that is this many metres beside the floor and `STEP_UP` above it lies on something else.
    const BESIDE: f32 = 0.3;
    const STEP_UP: f32 = 0.75;
    let aside = flat(end - goal).length();
    aside <= BESIDE || (aside <= AT_GOAL && (goal.y - end.y).abs() <= STEP_UP)
}

impl Population {
    /// The static object whose slot the object in `row` holds, or `NONE`.
    #[inline]
    pub fn place(&self, setting: &Setting<'_>, row: usize) -> u32 {
        self.objects.routine[row]
            .claim
            .thing()
            .map_or(NONE, |slot| setting.statics.slots()[slot].owner)
    }

    /// Sends the host an event about the current need. In a skip, only objects that a quest holds
    /// send these.
    pub(crate) fn tell(
        &self,
        setting: &Setting<'_>,
        row: usize,
        kind: EventKind,
        reason: Reason,
        events: &mut Events,
    ) {
        let routine = &self.objects.routine[row];
        let is_reported = !setting.is_skipping() || self.objects.quest[row] != 0;
        if is_reported && let Some(need) = routine.need(setting.rules) {
            events.push(
                Event::new(kind, self.id(row), need.name, Cause::from(reason)).with(
                    routine.target,
                    self.place(setting, row),
                    0.0,
                ),
            );
        }
    }

    /// Starts an idle object on its `choice`, unless another object has just got there first.
    pub(crate) fn begin(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        choice: Option<&Choice>,
        events: &mut Events,
    ) {
        let rules = setting.rules;
        let slots = setting.statics.slots();
        let before = self.objects.routine[row];
        if choice.is_none_or(|choice| choice.motive <= Motive::MOOD) {
            self.objects.attended[row] = self
                .mood_to_join(rules, row)
                .map_or(self.objects.attended[row], |(ambience, _)| {
                    ambience.id as u16
                });
        }
        let Some(&Choice {
            need: number,
            motive,
            slots: wanted,
            goal,
            target,
        }) = choice
        else {
            self.objects.routine[row] = before.over(setting.clocks, false);
            return if self.goals(row).is_empty() {
            } else {
                self.goal_finds_nothing(setting, row, events)
            };
        };
        let need = &rules.needs[number];
        let is_refusable = motive < Motive::GOAL && target.is_null();
        let is_open = |&&slot: &&u32| {
            self.slots.has_room(slot as usize)
                && (!is_refusable || self.has_room(row, slots[slot as usize].position))
        };
        let slot = wanted
            .choices()
            .iter()
            .find(is_open)
            .map(|&slot| slot as usize);
        if slot.is_none()
            && (!wanted.choices().is_empty()
                || (is_refusable && motive != Motive::MOOD && !self.has_room(row, goal)))
        {
            return;
        }
        if motive == Motive::OWN
            && self.followed(row).is_some()
            && self.objects.membership[row].cohesion == Cohesion::SOFT
        {
            self.leave_group(setting, row, events);
        }
        let is_circuit = slot.is_some_and(|slot| setting.statics.next_in_circuit(slot).is_some());
        let routine = &mut self.objects.routine[row];
        *routine = Routine::zeroed();
        routine.phase = Phase::GOING;
        routine.motive = motive;
        routine.need = number as u16 + 1;
        routine.previous = before.previous;
        routine.claim = slot
            .and_then(|slot| self.slots.take(slot))
            .unwrap_or_default();
        routine.target = target;
        routine.roams =
            (is_circuit || matches!(need.behaviour, Behaviour::Wander | Behaviour::Follow)).into();
        routine.hurries = need.runs.into();
        self.note_labels(rules, row, &need.labels);
        self.tell(setting, row, EventKind::NeedChosen, Reason::None, events);
        if motive == Motive::GOAL {
            self.goal_finds_something(row);
        } else if motive == Motive::OWN && self.objects.membership[row].cohesion == Cohesion::SOFT {
            self.objects.membership[row].place = self.place(setting, row);
            self.objects.membership[row].need = number as u16 + 1;
        }
        if target.is_null() {
            self.claim_room(row, Some(slot.map_or(goal, |slot| slots[slot].position)));
            match slot {
                Some(slot) => self.head_for(setting, row, slot as u32, events),
                None => self.set_off(setting, row, goal, events),
            }
        }
        self.rally(setting, row, events);
        if !target.is_null()
            || motive != Motive::OWN
            || need.together > 0.0
            || self.objects.journey[row].stage == Stage::ARRIVED
        {
            self.advance(setting, row, 0, events);
        }
    }

    /// Advances the routine in `row` as far as it can go by now. If the object has arrived, that
    /// was `late` ago. Returns how long ago it became free to do what it does next.
    pub(crate) fn advance(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        late: Time,
        events: &mut Events,
    ) -> Time {
        let rules = setting.rules;
        let clocks = setting.clocks;
        let routine = self.objects.routine[row];
        let Some(need) = routine.need(rules) else {
            self.pass_time(setting, row, events);
            return 0;
        };
        self.objects.routine[row].look_at = 0;
        let now = clocks.now(routine.clock());
        let mut over = (routine.phase == Phase::USING)
            .then(|| now.checked_sub(routine.until))
            .flatten();
        if over.is_some() && self.is_passing_through(row) {
            // If the object stopped here, it might find no room to leave for.
            over = None;
            self.objects.routine[row].until = now + SECOND;
        }
        if over.is_some()
            || (routine.motive == Motive::FRIGHT && self.objects.fright[row].until() <= clocks.play)
        {
            self.end_need(setting, row, EventKind::NeedMet, events);
            return clocks.in_play(routine.clock(), over.unwrap_or(0));
        } else if self.mood_overrules(rules, row) {
            self.drop_need(setting, row, Reason::Outranked, events);
            self.objects.routine[row].until = 0;
            return 0;
        } else if self.objects.journey[row].stage == Stage::NO_ROUTE
            && need.behaviour != Behaviour::Follow
        {
            self.give_up(setting, row, self.objects.journey[row].reason(), events);
            return 0;
        }
        if routine.motive == Motive::FRIGHT {
            self.look_in(row, self.objects.fright[row].until());
            self.flee_farther(setting, row, need, events);
        }
        if self.review_stretch(setting, row, events) {
        } else if !routine.target.is_null() {
            self.pursue(setting, row, need, events);
        } else if self.objects.journey[row].stage == Stage::ARRIVED {
            self.objects.journey[row].stage = Stage::STILL;
            self.arrive(setting, row, need, late, events);
            self.go_on(setting, row, need, Some(late), events);
        } else if routine.phase == Phase::USING && !self.objects.journey[row].is_under_way() {
            match routine.look_at {
                at if at > clocks.play => self.look_in(row, at),
                _ => self.go_on(setting, row, need, None, events),
            }
        } else if need.together > 0.0 && routine.phase == Phase::GOING {
            self.look_soon(setting, row, 2.0, f32::INFINITY);
            self.fall_in(setting, row, need.together, events);
        }
        late
    }

    /// Advances the routine of an object that has no current need.
    fn pass_time(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        let journey = &self.objects.journey[row];
        let riding = self.objects.riding[row];
        match (self.objects.routine[row].phase, journey.stage) {
            (Phase::SENT, Stage::ARRIVED)
                if journey.fell_short == 0 && is_at_goal(journey.end, journey.goal) =>
            {
                self.end_errand(setting, row, EventKind::Arrived, events)
            }
            (Phase::SENT, Stage::ARRIVED) if self.has_way_opened(setting, row) => {
                self.resume_errand(setting, row)
            }
            (Phase::SENT, Stage::ARRIVED) => {
                self.objects.journey[row].fell_short = 1;
                self.end_errand(setting, row, EventKind::NoRoute, events);
            }
            (Phase::SENT, Stage::NO_ROUTE) if journey.reason() == Reason::NoRoute => {
                self.end_errand(setting, row, EventKind::NoRoute, events)
            }
            (Phase::SENT, Stage::NO_ROUTE) => {
                self.end_errand(setting, row, EventKind::ErrandDropped, events)
            }
            (Phase::IDLE, _) if self.mood_overrules(setting.rules, row) => {
                self.objects.routine[row].until = 0
            }
            (Phase::IDLE, _)
                if self.objects.is_steed[row] == 1
                    && self
                        .position_now(setting, riding.bond.index())
                        .distance(self.objects.position(row))
                        > FORSAKEN =>
            {
                self.unbond(row);
            }
            _ => {}
        }
    }

    /// Schedules the object's next look round for no later than `at`.
    pub(crate) fn look_in(&mut self, row: usize, at: Time) {
        let look_at = &mut self.objects.routine[row].look_at;
        *look_at = at.max(1).min(look_at.wrapping_sub(1).saturating_add(1));
    }

    /// Schedules the object's next look round within `unseen` seconds if it is virtual, or else
    /// within `seen` seconds.
    pub(crate) fn look_soon(&mut self, setting: &Setting<'_>, row: usize, seen: f32, unseen: f32) {
        let wait = if self.objects.presence[row] == Presence::VIRTUAL {
            unseen
        } else {
            seen
        };
        self.look_in(
            row,
            setting.clocks.play + nanoseconds(wait.min(3600.0)).max(SECOND / 8),
        );
    }

    /// Starts the need's timer for an object that got to its target `late` ago, unless the timer
    /// runs already.
    pub(crate) fn arrive(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        need: &Need,
        late: Time,
        events: &mut Events,
    ) {
        let clocks = setting.clocks;
        let before = self.objects.routine[row];
        if before.phase != Phase::GOING {
            return;
        }
        let left = match self.goals(row).first() {
            Some(goal) if before.motive == Motive::GOAL => goal.left,
            _ => 1.0,
        };
        let is_strike = need.behaviour == Behaviour::Ambush && !before.target.is_null();
        let change = || {
            if before.motive != Motive::OWN {
                return None;
            }
            self.schedule(setting.rules, row).next_change(clocks)
        };
        let (clock, length) = match need.lasts {
            // The need lasts a little longer or shorter each time, so that neighbours drift out of
            // step.
            Some(lasts) if before.motive != Motive::FRIGHT && !is_strike => (
                lasts.clock,
                Some(
                    (lasts.length as f32 * left * self.objects.random[row].between(0.85, 1.15))
                        as Time,
                ),
            ),
            _ if is_strike || matches!(need.behaviour, Behaviour::Hunt | Behaviour::GoTo) => {
                (ClockKind::Play, Some(0))
            }
            _ => (
                ClockKind::Game,
                change().map(|end| end - clocks.ago(ClockKind::Game, late)),
            ),
        };
        let routine = &mut self.objects.routine[row];
        routine.until = length.map_or(Time::MAX, |length| clocks.ago(clock, late) + length);
        routine.phase = Phase::USING;
        routine.length = length.map_or(0.0, seconds);
        routine.on_game_clock = (clock == ClockKind::Game).into();
        if let Some(slot) = routine.station()
            && self.objects.presence[row] != Presence::REAL
            && !self.objects.riding[row].has_kin()
        {
            // A body gets from the entry point to the slot by its action. Any other object is put there.
            self.objects
                .part()
                .set_position(row, setting.statics.slots()[slot].position);
        }
        if self.objects.routine[row].is_at_post(setting.rules)
            && self.objects.presence[row] != Presence::REAL
        {
            // A body turns by its intent.
            self.objects.facing[row] = self.objects.home_facing[row].into();
        }
        if before.motive == Motive::GOAL && left == 1.0 {
            self.tell(setting, row, EventKind::Arrived, Reason::None, events);
        }
        self.tell(setting, row, EventKind::NeedStarted, Reason::None, events);
        if before.station().is_some() {
            self.rally(setting, row, events);
        }
    }

    /// The next slot of its circuit that the object in `row` can get to. A locked door may cut it
    /// off from some slots, or from all.
    fn next_stop(&self, setting: &Setting<'_>, row: usize) -> Option<u32> {
        let statics = setting.statics;
        let present = self.objects.routine[row].slot as usize;
        let reach = self.reach(setting, row);
        std::iter::successors(statics.next_in_circuit(present), |&slot| {
            statics.next_in_circuit(slot)
        })
        .take_while(|&slot| slot != present)
        .map(|slot| slot as u32)
        .find(|&slot| reach(&|profile| statics.node_for(setting.routing, profile, slot)))
    }

    /// Takes the next step for an object that stands still while it meets its need. It may have got
    /// there `late` ago.
    fn go_on(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        need: &Need,
        late: Option<Time>,
        events: &mut Events,
    ) {
        let routine = self.objects.routine[row];
        let here = self.objects.position(row);
        if routine.claim.thing().is_some() && routine.roams == 1 {
            match self.next_stop(setting, row) {
                Some(slot) => {
                    self.claim_room(row, None);
                    self.head_for(setting, row, slot, events);
                }
                None => self.look_in(row, setting.clocks.play + CUT_OFF_PAUSE),
            }
        } else if need.behaviour == Behaviour::Wander {
            let stay = nanoseconds(self.objects.random[row].between(LINGERS[0], LINGERS[1]));
            let mood = self.ambiences.iter().find(|ambience| {
                routine.motive == Motive::MOOD && ambience.id as u16 == self.objects.attended[row]
            });
            let given = self
                .goals(row)
                .first()
                .filter(|goal| routine.motive == Motive::GOAL && goal.has_position == 1);
            let centre = given.map_or(
                if need.is_around_home {
                    self.objects.home[row]
                } else {
                    here
                },
                |goal| goal.position,
            );
            let centre = mood.map_or(centre, |mood| mood.cuboid.base);
            let range = mood.map_or(need.range, |mood| [0.0, mood.cuboid.radius()]);
            let is_welcome = |spot| {
                self.has_room(row, spot)
                    && (routine.motive >= Motive::MOOD
                        || routine
                            .number()
                            .is_some_and(|need| self.mood_allows(setting.rules, row, need, spot)))
            };
            let is_time = late.is_none_or(|late| late >= stay);
            let spot = || {
                let random = &mut self.lots(setting, row);
                let spot = self.stroll(setting, row, centre, range, random, is_welcome);
                if spot.is_some() || mood.is_some() {
                    return spot;
                }
                self.stroll_near_by(setting, row, centre, range, random, is_welcome)
            };
            match is_time.then(spot).flatten() {
                Some(spot) => {
                    self.claim_room(row, Some(spot));
                    self.set_off(setting, row, spot, events);
                }
                None => self.look_in(row, setting.clocks.play + stay),
            }
        } else if need.behaviour == Behaviour::Ambush {
            self.lie_in_wait(setting, row, need, events);
        }
    }

    /// Ends the current need, if there is one, and gives back its slot. `why` is `NeedMet` or
    /// `NeedDropped`.
    pub fn end_need(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        why: EventKind,
        events: &mut Events,
    ) {
        let routine = self.objects.routine[row];
        if why != EventKind::NeedMet || routine.need == 0 {
            return self.drop_need(setting, row, self.objects.journey[row].reason(), events);
        }
        self.tell(setting, row, why, Reason::None, events);
        self.put_behind(setting, row, Reason::None, events);
        self.put_down(setting, row, true);
    }

    /// Drops the current need for `reason`. The need may be taken up again, and is less urgent by
    /// the share of it that was met. Otherwise a need that is always interrupted would starve the
    /// others.
    pub(crate) fn drop_need(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        reason: Reason,
        events: &mut Events,
    ) {
        let routine = self.objects.routine[row];
        let clocks = setting.clocks;
        let Some(number) = routine.number() else {
            return;
        };
        let left = routine.left(clocks);
        if routine.motive == Motive::GOAL {
            self.shorten_goal(row, left);
        } else if left < 1.0
            && let Some(nth) = self.schedule(setting.rules, row).nth(number)
        {
            let now = setting.rules.needs[number].stamp(clocks);
            let met_at = &mut self.objects.met_at[row][nth];
            *met_at = now.wrapping_sub((now.wrapping_sub(*met_at) as f32 * left) as u32);
        }
        self.tell(setting, row, EventKind::NeedDropped, reason, events);
        self.put_down(setting, row, false);
    }

    /// Drops the current need for good.
    pub(crate) fn give_up(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        reason: Reason,
        events: &mut Events,
    ) {
        self.tell(setting, row, EventKind::NeedDropped, reason, events);
        self.put_behind(setting, row, reason, events);
        self.put_down(setting, row, false);
    }

    /// Ends whatever asks for the current need. Otherwise a need that has failed would stay the
    /// most urgent, and starve the others.
    fn put_behind(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        reason: Reason,
        events: &mut Events,
    ) {
        let routine = self.objects.routine[row];
        let rules = setting.rules;
        let Some(number) = routine.number() else {
            return;
        };
        if let Some(nth) = self.schedule(rules, row).nth(number) {
            self.objects.met_at[row][nth] = rules.needs[number].stamp(setting.clocks);
        }
        match routine.motive {
            Motive::GOAL => self.end_goal(setting, row, reason, events),
            Motive::FRIGHT => self.objects.fright[row] = Zeroable::zeroed(),
            Motive::OWN => self.objects.membership[row].need = 0,
            _ => {}
        }
    }

    fn put_down(&mut self, setting: &Setting<'_>, row: usize, chooses_at_once: bool) {
        self.leave_slot(row);
        self.objects.routine[row] = self.objects.routine[row].over(setting.clocks, chooses_at_once);
        self.halt(row);
    }

    /// Gives back the slot and the room that an object holds.
    pub(crate) fn leave_slot(&mut self, row: usize) {
        if self.objects.routine[row].is_settled() && self.objects.presence[row] != Presence::REAL {
            // The object leaves by the entry point through which it came.
            let entry: Vec3 = self.objects.journey[row].goal;
            self.objects.part().set_position(row, entry);
        }
        self.slots.release(&mut self.objects.routine[row].claim);
        self.claim_room(row, None);
    }

    /// Makes an object of any presence drop its need and choose again in this frame, unless its
    /// routine is set aside.
    pub(crate) fn rethink(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        if self.objects.routine[row].phase < Phase::SUSPENDED {
            self.catch_up(setting, row);
            self.drop_need(setting, row, Reason::Outranked, events);
            self.objects.routine[row].until = 0;
            self.wake(row, setting.clocks.play);
        }
    }

    /// Sets the object's routine aside, or takes it up again. Repeating either call does nothing.
    #[inline]
    pub fn set_suspended(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        suspended: bool,
        events: &mut Events,
    ) {
        if suspended == (self.objects.routine[row].phase == Phase::SUSPENDED) {
        } else if suspended {
            self.end_errand(setting, row, EventKind::ErrandDropped, events);
            self.end_need(setting, row, EventKind::NeedDropped, events);
            self.objects.routine[row].phase = Phase::SUSPENDED;
            self.objects.routine[row].hurries = 1;
        } else if self.objects.decides(row) && self.objects.mover(row) == row {
            self.objects.routine[row] = Routine::zeroed();
            self.halt(row);
        }
    }
}
