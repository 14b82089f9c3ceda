//! The last events of each real NPC. Keeping them costs a copy of each, and nothing depends on them.

use populace_core::{Event, ObjectId, Time};
use populace_meta::{Objects, Presence};

/// The events that are kept for each agent.
const LENGTH: usize = 48;

/// For each agent, a ring, and how many events have gone into it.
pub struct History(Vec<(Ring, usize)>);

type Ring = [Option<(Time, Event)>; LENGTH];

impl History {
    pub(crate) fn new(capacity: usize) -> Self {
        Self(vec![([None; LENGTH], 0); capacity])
    }

    /// The events of `object` that its `agent` has, oldest first.
    pub(crate) fn of(
        &self,
        object: ObjectId,
        agent: usize,
    ) -> impl Iterator<Item = (Time, Event)> + '_ {
        let ring = self.0.get(agent).into_iter().flat_map(|(ring, count)| {
            (0..LENGTH).filter_map(move |nth| ring[(count + nth) % LENGTH])
        });
        ring.filter(move |(_, event)| event.object == object)
    }
}

/// Notes a frame's `events`. An NPC that is no longer real has them noted until another takes its agent index.
pub fn remember(objects: &Objects, history: &mut History, events: &[Event], now: Time) {
    for event in events {
        let Some(row) = objects.ids.row(event.object) else {
            continue;
        };
        let Some((ring, count)) = history.0.get_mut(objects.agent[row] as usize) else {
            continue;
        };
        let was_last = || {
            ring[(*count + LENGTH - 1) % LENGTH]
                .is_some_and(|(_, last)| last.object == event.object)
        };
        if objects.presence[row] == Presence::REAL || was_last() {
            ring[*count % LENGTH] = Some((now, *event));
            *count += 1;
        }
    }
}
