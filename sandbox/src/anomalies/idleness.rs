//! NPCs that have needs and free places, and do nothing.

use glam::Vec3;
use populace::ObjectState;

use super::{AnomalyKind, Finding, Sample, Spell, is_shown};

/// Seconds for which one may do nothing while a place is free. A virtual one chooses only at its ticks.
const IDLE_SECONDS: f32 = 20.0;
const UNSEEN_IDLE_SECONDS: f32 = 60.0;
/// Seconds from one search for a free place to the next.
const SEARCH_EVERY: f32 = 2.5;

/// How long an NPC has done nothing, and for how long a place has been free meanwhile.
#[derive(Default)]
pub(super) struct Idleness {
    idle: Spell,
    neglect: Spell,
    next_search: f32,
}

impl Idleness {
    pub(super) fn look(&mut self, sample: &Sample<'_>) -> Finding {
        let object = &sample.object;
        let has_need = object.on_its_way || !object.need_target.is_null();
        if self.idle.update(
            (object.state == ObjectState::Idle && !has_need) || only_waits(sample),
            sample.time,
        ) < SEARCH_EVERY
        {
            self.neglect = Spell::default();
            return None;
        } else if sample.time < self.next_search {
            return None;
        }
        self.next_search = sample.time + SEARCH_EVERY;
        let free = sample
            .world
            .free_places(sample.id)
            .into_iter()
            .find(|&(_, place)| can_visit(sample, place));
        let seconds = self.neglect.update(free.is_some(), sample.time);
        let (need, place) = free?;
        let detail = || {
            format!(
                "has done nothing for {seconds:.0} s, though it could `{}` at {place:.1}",
                sample.text(need)
            )
        };
        let patience = if is_shown(object.presence) {
            IDLE_SECONDS
        } else {
            UNSEEN_IDLE_SECONDS
        };
        (seconds >= patience).then(|| (AnomalyKind::Idle, detail()))
    }
}

/// Whether its tree has it wait, though it is calm and nobody has told it to.
fn only_waits(sample: &Sample<'_>) -> bool {
    let is_zero = |fact: &str| {
        let fact = sample.world.content().name(fact);
        fact.is_none_or(|fact| {
            sample
                .world
                .fact(sample.id, fact)
                .is_ok_and(|value| value == 0.0)
        })
    };
    sample.object.state == ObjectState::Busy
        && sample.text(sample.object.doing) == "wait"
        && sample.assignment.slot.is_none()
        && ["alert", "order", "objective", "role", "in_cover"]
            .into_iter()
            .all(is_zero)
}

/// Whether it has a way there and back that ends near `place`.
fn can_visit(sample: &Sample<'_>, place: Vec3) -> bool {
    /// The longest link, in metres.
    const LAST_STRETCH: f32 = 25.0;
    let world = sample.world;
    let travel = sample.travel();
    let node = world
        .nearest_node(&travel, place.into())
        .ok()
        .and_then(|node| world.node_position(node));
    let is_joined = |from: Vec3, to: Vec3| {
        world
            .connected(&travel, from.into(), to.into())
            .unwrap_or(false)
    };
    node.is_some_and(|node| place.distance(node.into()) <= LAST_STRETCH)
        && is_joined(sample.position, place)
        && is_joined(place, sample.position)
}
