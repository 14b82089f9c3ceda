//! NPCs that are stuck, or that pace to and fro.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};
use populace::{Event, EventKind};

use super::{AnomalyKind, Finding, Sample};
use crate::on_map;

/// One that has been under way for this many seconds within `STUCK_RADIUS` metres of one spot is stuck.
const STUCK_SECONDS: f32 = 15.0;
const STUCK_RADIUS: f32 = 1.0;

/// A turn about counts when the NPC has come back this many metres from the farthest point of a leg.
const SHORTEST_LEG: f32 = 1.0;
/// Two turns are at the same place if they lie within this share of the leg between them.
const SAME_PLACE: f32 = 0.35;
/// This many turns in a row, each at the place of the last but one, are pacing: on the way to one goal at any speed, or
/// else within `HASTY_SECONDS` and out of combat.
const TURNS_TO_ONE_GOAL: usize = 4;
const HASTY_TURNS: usize = 8;
const HASTY_SECONDS: f32 = 20.0;
/// One that takes up another goal within this many metres of the last has got to that one.
const GOAL_REACH: f32 = 2.0;

/// How long an NPC has been under way without leaving one spot.
#[derive(Default)]
pub(super) struct Headway {
    spot: Vec3,
    seconds: f32,
    /// For how many of those it has touched another body, or waited its turn.
    hemmed_in: f32,
    last_look: f32,
    /// When it was last under way.
    last_try: f32,
}

impl Headway {
    /// One that is sent again and again to where it stands, or to what it can get no nearer, is not stuck.
    pub(super) fn take_event(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Arrived | EventKind::NoRoute) {
            self.seconds = 0.0;
            self.hemmed_in = 0.0;
        }
    }

    pub(super) fn look(&mut self, sample: &Sample<'_>) -> Finding {
        let elapsed = sample.time - std::mem::replace(&mut self.last_look, sample.time);
        let radius = STUCK_RADIUS.min(sample.assignment.walk_speed * STUCK_SECONDS / 4.0);
        // A task may keep a body shuffling near its goal, but an errand or a need must get there.
        let must_arrive = sample.assignment.is_on_errand || sample.object.on_its_way;
        let is_far = |goal: &Vec3| goal.distance(sample.position) > 2.0 * STUCK_RADIUS;
        let goal = sample
            .assignment
            .destination
            .filter(|goal| must_arrive || is_far(goal));
        let has_rested = sample.time - self.last_try > STUCK_SECONDS;
        if goal.is_some() {
            self.last_try = sample.time;
        }
        if sample.position.distance(self.spot) >= radius || has_rested || is_acting(sample) {
            self.spot = sample.position;
            self.seconds = 0.0;
            self.hemmed_in = 0.0;
            return None;
        }
        let goal = goal?;
        self.seconds += elapsed;
        // Looking for neighbours is costly, and most NPCs get on at once.
        let is_hemmed_in = || self.seconds > STUCK_SECONDS / 5.0 && sample.obstructor().is_some();
        if sample.assignment.waits_its_turn || is_hemmed_in() {
            self.hemmed_in += elapsed;
        }
        if self.seconds < STUCK_SECONDS {
            return None;
        }
        let detail = format!(
            "has made no headway toward {goal:.1} for {:.0} s",
            self.seconds
        );
        Some(match sample.obstructor() {
            Some(other) => {
                let kind = other.text(other.object.type_name);
                (
                    AnomalyKind::HeldUp,
                    format!("{detail}, behind {kind} {}", other.id),
                )
            }
            None if self.hemmed_in > self.seconds / 2.0 => {
                (AnomalyKind::HeldUp, format!("{detail}, among others"))
            }
            None => (AnomalyKind::Stuck, detail),
        })
    }
}

/// Whether its body plays an action, for which it may well stand still.
fn is_acting(sample: &Sample<'_>) -> bool {
    sample
        .world
        .content()
        .stand_in(sample.object.doing)
        .is_some()
}

/// A place at which an NPC turned about.
struct Turn {
    place: Vec2,
    time: f32,
    destination: Option<Vec3>,
    /// Whether it had someone or something to keep its place by.
    has_reason: bool,
}

/// The latest turns of an NPC.
#[derive(Default)]
pub(super) struct Pacing {
    /// Where its present leg began, and the farthest that it has come from there.
    leg: Option<[Vec2; 2]>,
    turns: VecDeque<Turn>,
    /// Where it was last seen under way to.
    goal: Option<Vec3>,
}

impl Pacing {
    /// Going to and fro is no anomaly if something gets done at the ends.
    pub(super) fn take_event(&mut self, sample: &Sample<'_>, event: &Event) {
        use EventKind::{Arrived, NeedMet, NeedStarted, OptionDone, OrderDone, PlanDone};
        // Between shots, it is a peek from cover.
        let has_attacked = event.kind == EventKind::TaskDone
            && !sample.object.target.is_null()
            && sample.world.content().stand_in(event.name).is_some();
        if has_attacked
            || matches!(
                event.kind,
                Arrived | NeedMet | NeedStarted | OptionDone | OrderDone | PlanDone
            )
        {
            self.turns.clear();
        }
    }

    /// The stops of a patrol raise no event, yet each ends a trip: its turns are not on the way to the next goal. An errand
    /// ends a trip too, since it is the host that turns the NPC about.
    fn note_goal(&mut self, sample: &Sample<'_>) {
        let Some(goal) = sample.assignment.destination else {
            return;
        };
        if let Some(last) = self.goal.replace(goal)
            && last != goal
            && (last.distance(sample.position) < GOAL_REACH || sample.assignment.is_on_errand)
        {
            for turn in &mut self.turns {
                turn.destination = None;
            }
        }
    }

    pub(super) fn look(&mut self, sample: &Sample<'_>) -> Finding {
        self.note_goal(sample);
        let here = on_map(sample.position);
        let [start, farthest] = self.leg.get_or_insert([here; 2]);
        let progress = here.distance(*start) - farthest.distance(*start);
        if progress >= 0.0 {
            *farthest = here;
        }
        if progress > -SHORTEST_LEG {
            return None;
        }
        let turn = Turn {
            place: *farthest,
            time: sample.time,
            destination: sample.assignment.destination,
            has_reason: !sample.object.target.is_null()
                || !sample.object.need_target.is_null()
                || !sample.object.leader.is_null()
                || sample.assignment.slot.is_some(),
        };
        let leg_length = farthest.distance(*start);
        self.leg = Some([turn.place, here]);
        let last_but_one = self
            .turns
            .len()
            .checked_sub(2)
            .map(|nth| self.turns[nth].place);
        if last_but_one.is_some_and(|place| place.distance(turn.place) > SAME_PLACE * leg_length) {
            self.turns.drain(..self.turns.len() - 1);
        }
        self.turns.push_back(turn);
        if self.turns.len() > HASTY_TURNS {
            self.turns.pop_front();
        }
        self.judge(sample)
    }

    fn judge(&self, sample: &Sample<'_>) -> Finding {
        let goal = sample.assignment.destination;
        let to_one_goal = self
            .turns
            .iter()
            .rev()
            .take_while(|turn| goal.is_some() && turn.destination == goal)
            .count();
        let is_hasty = self.turns.len() == HASTY_TURNS
            && sample.time - self.turns[0].time < HASTY_SECONDS
            && !self.turns.iter().any(|turn| turn.has_reason);
        if to_one_goal < TURNS_TO_ONE_GOAL && !is_hasty {
            return None;
        }
        let [a, b] = [1, 2].map(|back| self.turns[self.turns.len() - back].place);
        Some((
            AnomalyKind::Pacing,
            format!("goes to and fro between {a:.1} and {b:.1}"),
        ))
    }
}
