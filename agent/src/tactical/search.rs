//! Area searches: searchers strike off the positions that they see, for all of their side.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Name, Time};
use populace_meta::{Objects, Places};
use populace_nav::Stage;

use crate::facts::sight;
use crate::facts::values::{FactContext, View};
use crate::tasks::kinds::{Search, TaskKind};
use crate::{Brains, Knowledge, Scene};

/// The most positions that are struck off at once. Past that, the oldest is searched again sooner.
pub(crate) const MOST_STRUCK: usize = 16_384;
/// Frames from one look of a searcher to its next.
const LOOKS_EVERY: u64 = 12;
/// A position this many metres from a searcher needs no look.
const AT_HAND: f32 = 1.5;
const BATCH: usize = 64;

/// A position that one side has seen.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Struck {
    number: u32,
    side: Name,
    until: Time,
}

/// Whether `side` has seen the position with this number, of `all`, which ascend.
pub(crate) fn is_struck(all: &[Struck], side: Name, number: usize) -> bool {
    all.binary_search_by_key(&(number as u32, side), |struck| {
        (struck.number, struck.side)
    })
    .is_ok()
}

pub(crate) fn are_valid(all: &[Struck]) -> bool {
    all.len() <= MOST_STRUCK
        && populace_core::validity::ascend(all, |struck| (struck.number, struck.side))
}

fn strike(all: &mut Vec<Struck>, struck: Struck) {
    if all.len() == MOST_STRUCK {
        all.remove(
            (0..all.len())
                .min_by_key(|&place| all[place].until)
                .unwrap_or(0),
        );
    }
    if let Err(place) = all.binary_search_by_key(&(struck.number, struck.side), |other| {
        (other.number, other.side)
    }) {
        all.insert(place, struck);
    }
}

/// Has each searcher whose turn it is strike off what it sees. Returns how many rays that took.
pub fn look_round(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    struck: &mut Vec<Struck>,
    active: &[u32],
) -> usize {
    let frame = scene.setting.clocks.frame;
    let mut rays = 0;
    if frame.is_multiple_of(LOOKS_EVERY) {
        struck.retain(|it| it.until > scene.now());
    }
    for agent in active
        .iter()
        .filter(|&&agent| (frame + u64::from(agent)).is_multiple_of(LOOKS_EVERY))
        .map(|&agent| agent as usize)
    {
        let row = brains.object[agent].index();
        let tasks = &brains.tasks[agent];
        let searching = |task| {
            if let TaskKind::Search(Search { range, forget, .. }) = scene.definitions.kind(task) {
                Some((task, range, forget))
            } else {
                None
            }
        };
        let Some((task, range, forget)) = tasks.iter().find_map(searching) else {
            continue;
        };
        let agent_type = scene.agent_type(objects, row);
        let place = objects.position(row);
        let gaze = agent_type.senses.sight.as_ref().map(|sight| {
            sight::gaze(
                scene,
                objects,
                row,
                sight,
                brains.alert[agent].level(),
                tasks,
            )
        });
        let seen = |number: u32| Struck {
            number,
            side: agent_type.side,
            until: scene.now() + forget,
        };
        if let Some(own) = task.cover()
            && objects.journey[row].stage == Stage::ARRIVED
        {
            strike(struck, seen(own as u32));
        }
        let mut positions = scene.covers.within(place, range).peekable();
        while positions.peek().is_some() {
            let mut numbers = [0; BATCH];
            let mut segments = [[Vec3::ZERO; 2]; BATCH];
            let mut clear = [false; BATCH];
            let mut count = 0;
            while let Some((number, cover)) = positions.next_if(|_| count < BATCH) {
                let segment = [scene.eye(objects, row), cover.position + Vec3::Y * 0.8];
                let is_in_view = cover.position.distance(place) < AT_HAND
                    || gaze
                        .zip(agent_type.senses.sight.as_ref())
                        .is_some_and(|(gaze, sight)| {
                            let fact_context = &FactContext::new(scene, objects, places, knowledge);
                            gaze.zone(
                                segment[1],
                                sight::clarity(
                                    &View {
                                        target: None,
                                        ..brains.view(fact_context, agent)
                                    },
                                    sight,
                                    segment[0],
                                    segment[1],
                                ),
                            )
                            .is_some()
                        });
                if is_in_view
                    && !is_struck(struck, agent_type.side, number as usize)
                    && scene.scenery.knows(segment[0], segment[1])
                {
                    numbers[count] = number;
                    segments[count] = segment;
                    count += 1;
                }
            }
            scene.test_sight(&segments[..count], &mut clear[..count]);
            (0..count)
                .filter(|&nth| clear[nth])
                .for_each(|nth| strike(struck, seen(numbers[nth])));
            rays += count;
        }
    }
    rays
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_room_for_another_position_the_oldest_is_searched_again() {
        let mut all = Vec::new();
        let side = Name::default();
        let mut strike_and_count = |numbers: std::ops::Range<u32>| {
            numbers.for_each(|number| {
                strike(
                    &mut all,
                    Struck {
                        number,
                        side,
                        until: number.into(),
                    },
                )
            });
            (all.len(), is_struck(&all, side, 0))
        };
        assert_eq!(
            [0..16_384, 16_384..16_385].map(&mut strike_and_count),
            [(16_384, true), (16_384, false)]
        );
    }
}
