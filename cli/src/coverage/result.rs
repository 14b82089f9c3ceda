//! What `populace coverage` finds, as it is stored, and what got worse between two such.

use std::collections::BTreeMap;
use std::path::Path;

use populace_sandbox::{Error, read};
use serde::{Deserialize, Serialize};

use crate::files::in_file;

pub(super) const FORMAT: u32 = 1;
/// Spots over one square are on the same floor if their heights differ by less than this many metres.
const SAME_FLOOR: f32 = 1.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Coverage {
    pub(super) format: u32,
    pub(super) step: f32,
    pub(super) range: f32,
    pub(super) entrances: Vec<Entrance>,
    pub(super) spots: Vec<Spot>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entrance {
    pub(super) key: String,
    pub(super) position: [f32; 3],
    pub(super) covers: u32,
}

/// A position, and how many covers can fire on that.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Spot(pub(super) [f32; 3], pub(super) u32);

/// An entrance, or else a stretch of ground at its worst spot, that fewer covers can fire on than before.
#[derive(Serialize)]
pub(super) struct Regression {
    pub(super) entrance: Option<String>,
    pub(super) position: [f32; 3],
    /// Square metres.
    pub(super) area: f32,
    pub(super) before: u32,
    pub(super) now: u32,
}

impl Coverage {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let refusal = |cause: String| {
            in_file(path)(format!(
                "this is not a result of `populace coverage -o`: {cause}"
            ))
        };
        let result: Self =
            serde_json::from_str(read(path)?.text()).map_err(|error| refusal(error.to_string()))?;
        match result.format {
            FORMAT => Ok(result),
            other => Err(in_file(path)(format!(
                "its format is {other}, and this release reads {FORMAT}"
            ))),
        }
    }

    fn square(&self, [x, _, z]: [f32; 3]) -> [i64; 2] {
        [x, z].map(|axis| i64::from((axis / self.step).floor() as i32))
    }

    /// For each spot, what `earlier` counted there, if that had the spot.
    pub(super) fn counts_in(&self, earlier: &Self) -> Vec<Option<u32>> {
        let mut squares = BTreeMap::<_, Vec<Spot>>::new();
        earlier
            .spots
            .iter()
            .for_each(|&spot| squares.entry(self.square(spot.0)).or_default().push(spot));
        let before = |Spot(place, _): &Spot| {
            squares
                .get(&self.square(*place))?
                .iter()
                .find(|old| (old.0[1] - place[1]).abs() < SAME_FLOOR)
                .map(|old| old.1)
        };
        self.spots.iter().map(before).collect()
    }

    /// The entrances that got worse, and then the stretches of ground, largest first. Having `enough` is never worse.
    pub(super) fn regressions(&self, earlier: &Self, enough: u32) -> Vec<Regression> {
        let is_worse = |now: u32, before: u32| now < before.min(enough);
        let entrances = self.entrances.iter().filter_map(
            |Entrance {
                 key,
                 position,
                 covers,
             }| {
                let before = earlier
                    .entrances
                    .iter()
                    .find(|old| old.key == *key)
                    .filter(|old| is_worse(*covers, old.covers))?
                    .covers;
                Some(Regression {
                    entrance: Some(key.clone()),
                    position: *position,
                    area: 0.0,
                    before,
                    now: *covers,
                })
            },
        );
        let mut worse = BTreeMap::<_, Vec<_>>::new();
        let mut stretches = Vec::new();
        for (&spot, before) in self.spots.iter().zip(self.counts_in(earlier)) {
            if let Some(before) = before.filter(|&before| is_worse(spot.1, before)) {
                worse
                    .entry(self.square(spot.0))
                    .or_default()
                    .push((spot, before));
            }
        }
        while let Some((_, floors)) = worse.pop_first() {
            for first in floors {
                let mut stretch = vec![first];
                let mut next = 0;
                while let Some(&(Spot(place, _), _)) = stretch.get(next) {
                    let [column, row] = self.square(place);
                    for square in (0..9).map(|nth| [column + nth % 3 - 1, row + nth / 3 - 1]) {
                        let floors = worse.get_mut(&square).into_iter();
                        stretch.extend(floors.flat_map(|all| {
                            all.extract_if(.., |it| {
                                (it.0.0[1] - place[1]).abs() < SAME_FLOOR.max(self.step)
                            })
                        }));
                    }
                    next += 1;
                }
                let area = stretch.len() as f32 * self.step * self.step;
                let (Spot(position, now), before) = stretch
                    .into_iter()
                    .min_by_key(|it| (it.0.1, u32::MAX - it.1))
                    .unwrap_or(first);
                stretches.push(Regression {
                    entrance: None,
                    position,
                    area,
                    before,
                    now,
                });
            }
        }
        stretches.sort_by(|a, b| b.area.total_cmp(&a.area));
        entrances.chain(stretches).collect()
    }
}

impl Regression {
    pub(super) fn text(&self) -> String {
        let Self {
            entrance,
            position,
            area,
            before,
            now,
        } = self;
        let what = entrance
            .clone()
            .unwrap_or_else(|| format!("{area:.0} m² of ground"));
        format!("{what}: covered by {now}, down from {before}, at {position:.1?}")
    }
}
