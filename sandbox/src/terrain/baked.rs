//! The terrain of a level that was baked already.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use populace::{CoverHeight, Host, Level, Position, Travel, World};

use super::Terrain;
use crate::{Error, any_index, on_map, sites};

impl Terrain {
    /// Its sites lie where covers are, in the part of it that has the most of those.
    pub(crate) fn of_level(level: &Level, seed: u64) -> Result<Self, Error> {
        let survey = World::for_tools(&Host::default(), level)?;
        let random = &mut Rng::with_seed(seed);
        let mut places: Vec<Position> = survey
            .positions([0.0; 3], f32::MAX)?
            .into_iter()
            .filter(|place| !place.player_only)
            .collect();
        if places.len() < 8 {
            let nodes = (0..level.nodes() as u32).filter_map(|node| survey.node_position(node));
            places.extend(nodes.map(|node| Position::cover(node, [1.0, 0.0, 0.0])));
        }
        let is_joined = |a: &Position, b: &Position| {
            [[a, b], [b, a]].iter().all(|[a, b]| {
                survey
                    .connected(&Travel::default(), a.position, b.position)
                    .unwrap_or(false)
            })
        };
        let mut sample: Vec<_> = (0..2000)
            .map(|_| places[any_index(random, places.len())])
            .collect();
        sample.sort_by_key(|place| place.height == CoverHeight::Open);
        sample.truncate(
            sample
                .iter()
                .filter(|place| place.height != CoverHeight::Open)
                .count()
                .clamp(1, 100),
        );
        let hub = sample
            .iter()
            .max_by_key(|hub| sample.iter().filter(|other| is_joined(hub, other)).count())
            .expect("there is a sample");
        places.retain(|place| is_joined(hub, place));

        let (open, covers): (Vec<&Position>, Vec<_>) = places
            .iter()
            .partition(|place| place.height == CoverHeight::Open);
        let [open, covers] = [open, covers].map(|list| {
            list.iter()
                .map(|place| Vec3::from(place.position))
                .collect::<Vec<_>>()
        });
        let spots = if open.len() < 8 {
            [&open[..], &covers].concat()
        } else {
            open.clone()
        };
        let hubs = if covers.is_empty() { &open } else { &covers };
        let middle = hubs
            .iter()
            .map(|&hub| on_map(hub) / hubs.len() as f32)
            .sum::<Vec2>();
        let mut terrain = Self {
            survey: Some(survey),
            ..Self::field(0.0)
        };
        terrain.settle(
            sites::plan(random, middle, |random, _| {
                on_map(hubs[any_index(random, hubs.len())])
            }),
            &spots,
        );
        Ok(terrain)
    }

    /// How many people its sites have room for.
    pub(crate) fn room(&self) -> usize {
        let spots: BTreeSet<_> = self
            .sites
            .iter()
            .flat_map(|site| &site.spots)
            .map(|spot| spot.to_array().map(f32::to_bits))
            .collect();
        (spots.len() / 2).clamp(1, 2000)
    }
}
