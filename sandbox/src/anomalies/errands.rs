//! Errands, orders and needs that end in the wrong place, or that do not end.

use glam::Vec3;
use populace::internal::{Floor, OpenOrder};
use populace::{Event, EventKind, ObjectId, Presence, Reason};

use super::{AnomalyKind, Finding, Sample, TOUCH};
use crate::on_map;

/// An NPC is at its goal within this many metres plus its radius on the map, and `GOAL_HEIGHT` above or below.
const GOAL_REACH: f32 = 0.75;
const GOAL_HEIGHT: f32 = 1.6;
/// A slot is entered from up to this many metres away.
const SLOT_REACH: f32 = 2.5;
/// An order to take cover is met by one that lies this many metres outside its radius, since there may be none nearer.
const COVER_REACH: f32 = 12.0;
/// A trip may take this many seconds, plus `SLOWNESS` times as long as walking the shortest way.
const GRACE_SECONDS: f32 = 30.0;
const SLOWNESS: f32 = 3.0;
/// A body that the host moves, or a hazard, excuses one that gives up within this many metres of it.
const EXCUSE_RANGE: f32 = 3.0;
/// One that makes do with the nearest place may stop this many metres farther from its goal than it had to.
const NEAREST_SLACK: f32 = 2.0;

fn is_at(position: Vec3, radius: f32, goal: Vec3) -> bool {
    on_map(position - goal).length() <= GOAL_REACH + radius
        && (position.y - goal.y).abs() <= GOAL_HEIGHT
}

/// Whether it is at `goal`, or a chain of bodies that touch leads from it to one that is.
fn has_reached(sample: &Sample<'_>, goal: Vec3) -> bool {
    let body = |id: ObjectId| {
        let object = sample.world.object(id)?;
        Some((
            Vec3::from(object.position),
            sample.world.assignment(id)?.radius,
        ))
    };
    if is_at(sample.position, sample.assignment.radius, goal) {
        return true;
    }
    let mut others: Vec<_> = sample
        .world
        .objects()
        .filter(|&id| id != sample.id)
        .filter_map(body)
        .collect();
    let mut chain = vec![(sample.position, sample.assignment.radius)];
    while let Some((position, radius)) = chain.pop() {
        if is_at(position, radius, goal) {
            return true;
        }
        chain.extend(others.extract_if(.., |other| {
            other.0.distance(position) < radius + other.1 + TOUCH
        }));
    }
    false
}

/// The time by which a trip must be over. The way is looked for only if the trip takes long.
struct Deadline {
    start: Vec3,
    started_at: f32,
    seconds: Option<f32>,
}

impl Deadline {
    fn new(sample: &Sample<'_>) -> Self {
        Self {
            start: sample.position,
            started_at: sample.time,
            seconds: None,
        }
    }

    /// The seconds that the trip to `goal` has taken, if that is too long.
    fn overrun(&mut self, sample: &Sample<'_>, goal: Vec3) -> Option<f32> {
        let taken = sample.time - self.started_at;
        if taken <= self.seconds.unwrap_or(GRACE_SECONDS) {
            return None;
        }
        // A way that has closed meanwhile may have made the trip longer.
        let lengths = [self.start, sample.position].map(|from| sample.way_length(from, goal));
        let length = lengths
            .into_iter()
            .flatten()
            .fold(self.start.distance(goal), f32::max);
        let allowed = GRACE_SECONDS + SLOWNESS * length / sample.assignment.walk_speed.max(0.01);
        if taken > allowed {
            self.seconds = Some(taken + GRACE_SECONDS / 2.0);
            return Some(taken);
        }
        self.seconds = Some(allowed);
        None
    }
}

/// The errand that an NPC was last seen on, and the slot that it was last seen making for.
#[derive(Default)]
pub(super) struct ErrandWatch {
    open: Option<(Vec3, Deadline)>,
    or_nearest: bool,
    /// The way into the slot that it last held for a need, and the place that has the slot.
    entry: Option<(Vec3, u32)>,
}

impl ErrandWatch {
    pub(super) fn look(&mut self, sample: &Sample<'_>) -> Finding {
        self.entry = sample
            .assignment
            .slot
            .map(|[_, entry]| (entry, sample.object.place));
        if !sample.assignment.is_on_errand {
            self.open = None;
            return None;
        }
        let goal = sample.assignment.errand_goal?;
        self.open.take_if(|(known, _)| *known != goal);
        self.or_nearest = sample.assignment.or_nearest;
        let taken = self
            .open
            .get_or_insert_with(|| (goal, Deadline::new(sample)))
            .1
            .overrun(sample, goal)?;
        Some((
            AnomalyKind::EndlessErrand,
            format!("has been on its errand to {goal:.1} for {taken:.0} s"),
        ))
    }

    pub(super) fn take_event(&mut self, sample: &Sample<'_>, event: &Event) -> Finding {
        if event.kind == EventKind::NeedDropped {
            return self.judge_dropped_need(sample, event);
        }
        // A need may have begun in the frame in which the errand ended.
        let last_seen = self.open.as_ref().map(|(goal, _)| *goal);
        let goal = sample.assignment.errand_goal.or(last_seen)?;
        let distance = sample.position.distance(goal);
        match event.kind {
            // An arrival with a name is that of a quest's goal.
            EventKind::Arrived if event.name == populace::Name::default() => {
                self.open = None;
                let detail = || format!("reports arrival {distance:.1} m from its goal {goal:.1}");
                (!has_reached(sample, goal)).then(|| (AnomalyKind::FalseArrival, detail()))
            }
            EventKind::NoRoute | EventKind::ErrandDropped if event.reason != Reason::None => {
                let was_seen = self.open.take().is_some_and(|(known, _)| known == goal);
                let reason = event.reason.name();
                if event.reason == Reason::Gate || has_excuse(sample) {
                    None
                } else if is_reachable(sample, goal) {
                    let detail = format!(
                        "gives up ({reason}) {distance:.1} m from {goal:.1}, to which it has a way"
                    );
                    Some((kind_of_giving_up(sample, event), detail))
                } else if was_seen && self.or_nearest {
                    let nearer = nearer_place(sample, goal)?;
                    if sample.touching().next().is_some() {
                        return None;
                    }
                    let detail = format!(
                        "makes do {distance:.1} m from {goal:.1}, though it could get to {nearer:.1}"
                    );
                    Some((AnomalyKind::GaveUp, detail))
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    fn judge_dropped_need(&mut self, sample: &Sample<'_>, event: &Event) -> Finding {
        if !matches!(
            event.reason,
            Reason::NoRoute | Reason::Blocked | Reason::Stuck
        ) {
            return None;
        }
        // It may have chosen another place, and dropped that, since the last look.
        let (entry, _) = self
            .entry
            .take()
            .filter(|&(_, place)| place == event.place)?;
        let need = sample.text(event.name);
        let reason = event.reason.name();
        let detail =
            || format!("gives up `{need}` ({reason}) at {entry:.1}, to which it has a way");
        (!has_excuse(sample) && is_reachable(sample, entry))
            .then(|| (kind_of_giving_up(sample, event), detail()))
    }
}

/// One that gives up as stuck against another NPC is held up by that.
fn kind_of_giving_up(sample: &Sample<'_>, event: &Event) -> AnomalyKind {
    if event.reason == Reason::Stuck && sample.touched_npc().is_some() {
        AnomalyKind::HeldUp
    } else {
        AnomalyKind::GaveUp
    }
}

/// Whether it has a way over the navmesh to `goal` itself.
fn is_reachable(sample: &Sample<'_>, goal: Vec3) -> bool {
    let path = sample
        .world
        .path(&sample.travel(), sample.position.into(), goal.into())
        .ok()
        .flatten();
    let end = path
        .filter(|path| !path.by_network)
        .and_then(|path| path.points.last().copied());
    end.is_some_and(|end| Vec3::from(end).distance(goal) < 0.3)
}

/// A place on the straight line to `goal` that it can walk to, and that is clearly nearer.
fn nearer_place(sample: &Sample<'_>, goal: Vec3) -> Option<Vec3> {
    let end = sample
        .world
        .walk_line(&sample.travel(), sample.position.into(), goal.into())
        .ok()??
        .point
        .into();
    let is_on_floor = matches!(sample.world.floor_near(sample.position), Floor::At(_));
    (is_on_floor && goal.distance(end) + NEAREST_SLACK < goal.distance(sample.position))
        .then_some(end)
}

/// Whether something that Populace cannot move is in its way.
fn has_excuse(sample: &Sample<'_>) -> bool {
    let is_near = |id: ObjectId| {
        let other = sample.world.object(id).filter(|other| other.suspended);
        other.is_some_and(|other| sample.position.distance(other.position.into()) < EXCUSE_RANGE)
    };
    sample.world.objects().any(is_near)
        || sample
            .world
            .hazards_of(sample.id)
            .iter()
            .any(|hazard| hazard.distance(sample.position) < EXCUSE_RANGE)
}

/// One that begins to meet a need in a slot must be there.
pub(super) fn judge_start_of_need(sample: &Sample<'_>, event: &Event) -> Finding {
    let is_at_slot = event.kind == EventKind::NeedStarted && event.place == sample.object.place;
    if !is_at_slot || sample.assignment.destination.is_some() {
        return None;
    }
    let points = sample.assignment.slot?;
    let distance = points
        .map(|point| point.distance(sample.position))
        .into_iter()
        .fold(f32::MAX, f32::min);
    let detail = || {
        format!(
            "begins `{}` {distance:.1} m from its slot",
            sample.text(event.name)
        )
    };
    (distance > SLOT_REACH + sample.assignment.radius)
        .then(|| (AnomalyKind::FalseArrival, detail()))
}

/// The order that an NPC was last seen with.
#[derive(Default)]
pub(super) struct OrderWatch {
    open: Option<(OpenOrder, Deadline)>,
    /// Where it last got into a cover.
    cover: Option<Vec3>,
    /// Whether it was real at the last look.
    was_real: bool,
}

impl OrderWatch {
    pub(super) fn look(&mut self, sample: &Sample<'_>) -> Finding {
        let now = sample.assignment.order;
        self.open
            .take_if(|(known, _)| now.is_none_or(|order| order.id != known.id));
        let order = now?;
        let is_real = sample.object.presence == Presence::Real;
        let was_real = std::mem::replace(&mut self.was_real, is_real);
        let (known, deadline) = self
            .open
            .get_or_insert_with(|| (order, Deadline::new(sample)));
        *known = order;
        let goal = order.place.unwrap_or(sample.position);
        let is_obeying = match order.place {
            Some(_) => sample.holds_ordered_place(),
            None => {
                order.is_timed
                    || sample
                        .world
                        .cooldown(sample.id, order.option)
                        .is_ok_and(|seconds| seconds > 0.0)
            }
        };
        // A delay from before it turned real has been judged in the presence that it had then.
        if is_obeying || (is_real && !was_real) {
            *deadline = Deadline::new(sample);
        }
        let taken = deadline.overrun(sample, goal)?;
        let kind = sample.text(sample.object.order);
        Some((
            AnomalyKind::EndlessOrder,
            format!("has neither carried out nor given up `{kind}` in {taken:.0} s"),
        ))
    }

    pub(super) fn take_event(&mut self, sample: &Sample<'_>, event: &Event) -> Finding {
        if event.kind == EventKind::TaskDone && sample.text(event.name) == "take_cover" {
            self.cover = Some(sample.position);
        }
        if !matches!(event.kind, EventKind::OrderDone | EventKind::OrderFailed) {
            return None;
        }
        // A standing order may end while another is carried out.
        let (order, _) = self.open.take_if(|(order, _)| order.kind == event.name)?;
        let distance = order.place?.distance(sample.position);
        let is_in_cover = self
            .cover
            .is_some_and(|cover| cover.distance(sample.position) < GOAL_REACH);
        let reach = if is_in_cover { COVER_REACH } else { SLOT_REACH };
        let is_away =
            event.kind == EventKind::OrderDone && !order.endures && distance > order.radius + reach;
        let detail = || {
            format!(
                "reports `{}` as done {distance:.1} m from its place",
                sample.text(event.name)
            )
        };
        is_away.then(|| (AnomalyKind::FalseArrival, detail()))
    }
}
