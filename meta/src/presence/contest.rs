//! The contest for the places under each cap.
//!
//! An object belongs to its nearest viewer. Each viewer has an equal share of a cap, and what it cannot use goes to the
//! others. Within a share, the most important are real first, and then the nearest. A family wins or loses as one.

use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, rows_of, vectors};
use populace_core::{Jobs, NONE, SECOND, flat};

use super::STICKINESS;
use crate::objects::family;
use crate::travel::motion;
use crate::{Cells, Eye, MAX_VIEWERS, Objects, Presence, Setting};

/// Objects in range that one job tests.
const FOUND_PER_JOB: usize = 512;

/// An object in range of a viewer.
#[derive(Clone, Copy)]
struct Found {
    squared: f32,
    row: u32,
    viewer: u32,
}

/// An object that competes for a place under a cap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// Packs how unimportant the object is, the bits of its distance, and the row of its root.
    rank: u64,
    row: u32,
    viewer: u32,
}

/// The contest's scratch memory, and its result.
pub(super) struct Contest {
    found: Vec<Found>,
    candidates: Vec<Candidate>,
    counts: Vec<usize>,
    /// The rows that will be real and bulk, ascending.
    pub(super) chosen: [Vec<u32>; 2],
}

impl Contest {
    pub(super) fn new(objects: usize, real_cap: usize, bulk_cap: usize) -> Self {
        let found = Vec::with_capacity(objects);
        let candidates = Vec::with_capacity(objects);
        Self {
            found,
            candidates,
            counts: Vec::with_capacity(MAX_VIEWERS),
            chosen: [real_cap, bulk_cap].map(Vec::with_capacity),
        }
    }

    /// Fills `chosen`. The search looks at first only as far as `horizon`. Returns the next
    /// horizon.
    pub(super) fn run(
        &mut self,
        objects: &Objects,
        cells: &Cells,
        viewers: &[Eye],
        setting: &Setting<'_>,
        pinned: &[u32],
        horizon: f32,
        jobs: &mut Jobs,
    ) -> f32 {
        let rules = &setting.rules.presence;
        let viewers = if setting.is_skipping() { &[] } else { viewers };
        let now = (setting.clocks.play / SECOND) as u32;
        let caps = [rules.real_cap, rules.bulk_cap].map(usize::from);
        let range = rules.real_range.0 * rules.real_range.0;
        for share in [horizon, STICKINESS] {
            self.found.clear();
            setting.simd.run(InRange {
                objects,
                viewers,
                least: rules.real_range.0 * STICKINESS,
                share,
                found: &mut self.found,
            });
            // In a dense crowd, so many are within the horizon that only importance could make an
            // object beyond it real.
            let inner = (share * rules.bulk_range.0) * (share * rules.bulk_range.0);
            let has_enough = |found: &[Found], enough| {
                found.iter().filter(|it| it.squared <= inner).count() >= enough
            };
            let is_dense_crowd =
                share < STICKINESS && inner < range && has_enough(&self.found, 4 * caps[0]);
            let stands_out = |row: usize| {
                objects.presence[row] != Presence::VIRTUAL
                    || objects.quest[row] != 0
                    || objects.riding[row].has_kin()
                    || objects.object_type(setting.rules, row).importance > 0
            };
            let competes = |&Found { squared, row, .. }: &Found| {
                (!is_dense_crowd
                    || squared <= objects.reach[row as usize] * share * share
                    || stands_out(row as usize))
                    && is_eligible(objects, cells, viewers, row as usize)
            };
            let shares = self.found.chunks_mut(FOUND_PER_JOB);
            jobs.for_each(c"list contestants", shares, |found, _| {
                for found in found.iter_mut().filter(|found| !competes(found)) {
                    found.row = NONE;
                }
            });
            self.found.retain(|found| found.row != NONE);
            let is_full = self.found.len() >= caps[0] + caps[1]
                && (!is_dense_crowd || has_enough(&self.found, 2 * caps[0]));
            if share >= STICKINESS || is_full {
                break;
            }
        }
        let real = &mut self.chosen[0];
        real.clear();
        real.extend(
            pinned
                .iter()
                .filter(|&&row| objects.barred_until[row as usize] <= now),
        );
        for row in pinned
            .iter()
            .flat_map(|&row| family::kin(objects, row as usize))
        {
            if real.len() < caps[0]
                && !real.contains(&(row as u32))
                && objects.barred_until[row] <= now
            {
                real.push(row as u32);
            }
        }
        let fixed = real.len();
        self.nominate(objects, viewers.len(), caps[0] - fixed, |found| {
            let row = found.row as usize;
            let presence = objects.presence[found.row as usize];
            // Few objects are still virtual this near, and their stored positions are out of date.
            let exact = || {
                flat(
                    motion::position_now(setting, objects, row)
                        - viewers[found.viewer as usize].position,
                )
                .length_squared()
            };
            let squared = match presence {
                Presence::REAL => found.squared / (STICKINESS * STICKINESS),
                Presence::VIRTUAL if found.squared <= range => exact(),
                _ => found.squared,
            };
            let family = || [row].into_iter().chain(family::kin(objects, row));
            let is_allowed =
                squared <= range && family().all(|row| objects.barred_until[row] <= now);
            is_allowed.then(|| {
                (
                    family()
                        .map(|row| importance(objects, setting, row))
                        .max()
                        .unwrap_or(0),
                    squared,
                )
            })
        });
        // Those who are real already, and then newcomers by rank, of whom only so many get in at once.
        let is_new = |candidate: &Candidate| {
            objects.presence[candidate.rank as usize & ROWS] != Presence::REAL
        };
        let mut stayers = 0;
        for place in 0..self.candidates.len() {
            if !is_new(&self.candidates[place]) {
                self.candidates.swap(stayers, place);
                stayers += 1;
            }
        }
        self.candidates[stayers..].sort_unstable();
        let last = stayers + usize::from(rules.spawns_at_once.get()) - 1;
        let is_admitted = |&(place, candidate): &(usize, &Candidate)| {
            place <= last || candidate.rank == self.candidates[last].rank
        };
        self.chosen[0].extend(
            self.candidates
                .iter()
                .enumerate()
                .take_while(is_admitted)
                .map(|(_, candidate)| candidate.row),
        );
        keep_whole_families(&mut self.chosen[0], fixed, objects);

        let real = std::mem::take(&mut self.chosen[0]);
        let is_full = self.nominate(objects, viewers.len(), caps[1], |found| {
            let row = found.row as usize;
            let presence = objects.presence[found.row as usize];
            let sticks = if presence == Presence::VIRTUAL {
                1.0
            } else {
                STICKINESS * STICKINESS
            };
            let share = found.squared / (objects.reach[row] * sticks);
            // This test spares most objects the search. It makes the very comparison that admits a
            // newcomer, so rounding cannot make the two disagree.
            let may_be_real = presence == Presence::REAL || found.squared <= range;
            (share <= 1.0 && !(may_be_real && real.binary_search(&found.row).is_ok()))
                .then_some((0, share))
        });
        self.chosen[0] = real;
        self.chosen[1].clear();
        self.chosen[1].extend(self.candidates.iter().map(|candidate| candidate.row));
        keep_whole_families(&mut self.chosen[1], 0, objects);
        let farthest = self
            .candidates
            .iter()
            .map(|candidate| (candidate.rank >> 24) as u32)
            .max()
            .map_or(0.0, f32::from_bits);
        if is_full && viewers.len() == 1 {
            (farthest.sqrt() * STICKINESS * 1.02 + 0.004).min(STICKINESS)
        } else {
            STICKINESS
        }
    }

    /// Leaves in `candidates` the winners of `cap` places. `enter` gives the importance and the
    /// distance of each object that may have a place. Returns whether the winners fill all of the
    /// places.
    fn nominate(
        &mut self,
        objects: &Objects,
        viewers: usize,
        cap: usize,
        enter: impl Fn(&Found) -> Option<(u8, f32)>,
    ) -> bool {
        let Self {
            found,
            candidates,
            counts,
            ..
        } = self;
        candidates.clear();
        for (&Found { row, viewer, .. }, (importance, distance)) in found
            .iter()
            .filter_map(|found| Some((found, enter(found)?)))
        {
            let rank =
                u64::from(!importance) << 56 | u64::from(distance.to_bits()) << 24 | u64::from(row);
            candidates.push(Candidate { rank, row, viewer });
            candidates.extend(family::kin(objects, row as usize).map(|row| Candidate {
                rank,
                row: row as u32,
                viewer,
            }));
        }
        if candidates.len() <= cap {
            return candidates.len() == cap;
        } else if viewers > 1 {
            candidates.sort_unstable_by_key(|candidate| candidate.viewer);
        }
        counts.clear();
        counts.extend(
            candidates
                .chunk_by(|a, b| a.viewer == b.viewer)
                .map(<[_]>::len),
        );
        let used = |share: usize| counts.iter().map(|&count| count.min(share)).sum::<usize>();
        let share = (0..usize::BITS - cap.leading_zeros())
            .rev()
            .fold(0, |share, bit| {
                if used(share | 1 << bit) <= cap {
                    share | 1 << bit
                } else {
                    share
                }
            });
        let mut spare = cap - used(share);
        let mut first = 0;
        let mut kept = 0;
        for &count in &*counts {
            let own = count.min(share + usize::from(spare > 0));
            spare -= own - count.min(share);
            if own < count {
                candidates[first..first + count].select_nth_unstable(own);
            }
            candidates.copy_within(first..first + own, kept);
            first += count;
            kept += own;
        }
        candidates.truncate(kept);
        true
    }
}

/// The bits of a rank that are a row.
const ROWS: usize = (1 << 24) - 1;

fn importance(objects: &Objects, setting: &Setting<'_>, row: usize) -> u8 {
    let rules = &setting.rules.presence;
    let own = if objects.health[row] > 0.0 {
        objects.object_type(setting.rules, row).importance
    } else {
        0
    };
    own.saturating_add(rules.quest_importance * u8::from(objects.quest[row] != 0))
        .saturating_add(rules.combat_importance * (objects.journey[row].traveller.combat & 1))
}

/// Whether the object in `row` is a root, of a family that is not pinned, and is not hidden in an interior.
#[inline]
fn is_eligible(objects: &Objects, cells: &Cells, viewers: &[Eye], row: usize) -> bool {
    let is_pinned = |row: usize| objects.control[row].pins(objects.presence[row]);
    if is_pinned(row)
        || !objects.riding[row].parent.is_null()
        || family::kin(objects, row).any(is_pinned)
    {
        return false;
    }
    let Some(number) = cells.interior(objects.position(row)) else {
        return true;
    };
    let interior = &cells.interiors[number];
    let journey = &objects.journey[objects.mover(row)];
    let is_there = objects.presence[row] != Presence::VIRTUAL;
    let range = interior.seen_from * if is_there { STICKINESS } else { 1.0 } + f32::from(is_there);
    // An object that goes in or comes out does so through the door.
    (journey.is_under_way() && (is_there || !interior.cuboid.holds(journey.goal)))
        || viewers
            .iter()
            .any(|eye| interior.cuboid.distance(eye.position) <= range)
}

/// Sorts `rows`, and drops each family that is not all there. The first `fixed` stay in any case.
fn keep_whole_families(rows: &mut Vec<u32>, fixed: usize, objects: &Objects) {
    rows[fixed..].sort_unstable();
    let mut place = fixed;
    while let Some(&row) = rows.get(place) {
        if family::kin(objects, row as usize)
            .all(|other| rows[fixed..].binary_search(&(other as u32)).is_ok())
        {
            place += 1;
        } else {
            rows.remove(place);
        }
    }
    rows.sort_unstable();
}

/// Finds the objects on the map that are within `least` metres of a viewer, or within this `share` of their bulk range.
struct InRange<'a> {
    objects: &'a Objects,
    viewers: &'a [Eye],
    least: f32,
    share: f32,
    found: &'a mut Vec<Found>,
}

impl Kernel for InRange<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self {
            objects,
            viewers,
            least,
            share,
            found,
        } = self;
        let all = 0..objects.x.len();
        let least = lanes.splat(least * least);
        let share = lanes.splat(share * share);
        let mut squared = [0.0; MAX_WIDTH];
        let mut numbers = [0.0; MAX_WIDTH];
        let places = vectors::<L, _>(objects.x.padded(), &all)
            .zip(vectors::<L, _>(objects.z.padded(), &all));
        for (vector, ((x, z), reach)) in places
            .zip(vectors::<L, _>(objects.reach.padded(), &all))
            .enumerate()
        {
            let x = lanes.load(x);
            let z = lanes.load(z);
            let mut nearest = lanes.splat(f32::INFINITY);
            let mut which = lanes.splat(0.0);
            for (number, eye) in viewers.iter().enumerate() {
                let dx = x - lanes.splat(eye.position.x);
                let dz = z - lanes.splat(eye.position.z);
                let to_viewer = dx * dx + dz * dz;
                let is_nearer = lanes.lt(to_viewer, nearest);
                nearest = lanes.select(is_nearer, to_viewer, nearest);
                which = lanes.select(is_nearer, lanes.splat(number as f32), which);
            }
            let inside = lanes.bits(lanes.le(nearest, least))
                | lanes.bits(lanes.le(nearest, lanes.load(reach) * share));
            if inside != 0 {
                lanes.store(nearest, &mut squared);
                lanes.store(which, &mut numbers);
                let each = |row: usize| Found {
                    squared: squared[row % L::WIDTH],
                    row: row as u32,
                    viewer: numbers[row % L::WIDTH] as u32,
                };
                objects.prefetch_presence(vector * L::WIDTH + inside.trailing_zeros() as usize);
                found.extend(rows_of(inside, vector * L::WIDTH, all.end).map(each));
            }
        }
    }
}
