//! Each viewer's own list of who has entered and left its range, for a server to replicate by.

use bytemuck::{Pod, Zeroable};
use populace_core::{ObjectId, flat};

use super::{Presences, STICKINESS};
use crate::{Eye, Objects, Setting};

/// An object that has entered or left the range of a viewer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Sighting {
    /// The viewer's id.
    pub viewer: u64,
    /// The object, which may have been removed.
    pub object: ObjectId,
    /// The object's user data.
    pub user_data: u64,
    /// Whether the object is now real or bulk, and within its range of the viewer.
    pub entered: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    viewer: u64,
    object: ObjectId,
    user_data: u64,
}

impl Pair {
    pub(super) fn key(&self) -> (u64, ObjectId) {
        (self.viewer, self.object)
    }
}

impl Presences {
    /// Lists what has changed, viewer by viewer. A viewer that is gone is told nothing more.
    /// Returns false if some pairs do not fit.
    pub fn sight(
        &mut self,
        objects: &Objects,
        viewers: &[Eye],
        setting: &Setting<'_>,
        sightings: &mut Vec<Sighting>,
    ) -> bool {
        let mut fits = true;
        self.ranks.clear();
        self.ranks
            .extend((0..viewers.len() as u64).filter(|&number| viewers[number as usize].id != 0));
        self.ranks
            .sort_unstable_by_key(|&number| (viewers[number as usize].id, number));
        self.next_pairs.clear();
        let mut rest = &self.pairs[..];
        let least = setting.rules.presence.real_range.0 * setting.rules.presence.real_range.0;
        // Viewers that share an id share a list, as a player and its scouting camera may.
        for eyes in self
            .ranks
            .chunk_by(|&a, &b| viewers[a as usize].id == viewers[b as usize].id)
        {
            let viewer = viewers[eyes[0] as usize].id;
            let first = self.next_pairs.len();
            rest = &rest[rest.partition_point(|pair| pair.viewer < viewer)..];
            let old;
            (old, rest) = rest.split_at(rest.partition_point(|pair| pair.viewer == viewer));
            let has = |pairs: &[Pair], object| {
                pairs
                    .binary_search_by_key(&object, |pair| pair.object)
                    .is_ok()
            };
            for row in self
                .real
                .iter()
                .chain(self.bulk.iter())
                .map(|&row| row as usize)
            {
                let place = flat(objects.position(row));
                let reach = objects.reach[objects.root(row)].max(least);
                let squared = eyes
                    .iter()
                    .map(|&eye| flat(viewers[eye as usize].position).distance_squared(place))
                    .fold(f32::INFINITY, f32::min);
                if squared <= reach
                    || (squared <= reach * STICKINESS * STICKINESS && has(old, objects.id(row)))
                {
                    fits &= self.next_pairs.len() < self.next_pairs.capacity();
                    self.next_pairs.extend(fits.then(|| Pair {
                        viewer,
                        object: objects.id(row),
                        user_data: objects.user_data[row],
                    }));
                }
            }
            let new = &mut self.next_pairs[first..];
            new.sort_unstable_by_key(|pair| pair.object);
            for (pairs, others, entered) in [(old, &*new, false), (&*new, old, true)] {
                let changed = pairs.iter().filter(|pair| !has(others, pair.object));
                sightings.extend(changed.map(
                    |&Pair {
                         object, user_data, ..
                     }| Sighting {
                        viewer,
                        object,
                        user_data,
                        entered,
                    },
                ));
            }
        }
        std::mem::swap(&mut self.pairs, &mut self.next_pairs);
        fits
    }
}
