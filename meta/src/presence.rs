//! Who is real, bulk or virtual: the nearest to any viewer come first, up to each cap.

use std::num::NonZeroU8;

use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, rows_of, vectors};
use populace_core::{Column, Metres, NONE, PlayDuration, SECOND, Within, flat, state};
use serde::Deserialize;

use crate::motion::catch_up;
use crate::schedule::NEAR;
use crate::{Control, Objects, Population, Presence, Setting};

/// Frames from one review to the next.
const REVIEW_FRAMES: u64 = 6;
/// An object keeps its presence up to this many times the range, and counts as this much nearer than it is in the
/// contest for a place. So nobody flickers at a boundary.
const STICKINESS: f32 = 1.1;
/// Seconds for which an object is not made real again, after the host refused to.
const BARRED_SECONDS: u32 = 5;

/// The `[presence]` table of content.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PresenceRules {
    /// Objects this near to a viewer are real.
    pub real_range: Metres,
    /// The most real objects.
    pub real_cap: u16,
    /// The most objects that turn real at one review.
    pub spawns_at_once: std::num::NonZeroU16,
    /// Other objects this near to a viewer are bulk.
    pub bulk_range: Metres,
    /// The most bulk objects.
    pub bulk_cap: u16,
    /// Virtual objects this near to a viewer are ticked on the near period.
    pub near_range: Metres,
    /// The time between ticks, near a viewer.
    pub near_period: PlayDuration,
    /// The time between ticks, elsewhere.
    pub far_period: PlayDuration,
    /// Real NPCs with no target that are farther than this from every viewer think less often.
    pub think_range: Metres,
    /// How many times less often.
    pub far_thinking: NonZeroU8,
    /// The same for those that the host says are unseen.
    pub unseen_thinking: NonZeroU8,
}

impl Default for PresenceRules {
    fn default() -> Self {
        Self {
            real_range: Within(80.0),
            real_cap: 200,
            spawns_at_once: const { std::num::NonZeroU16::new(24).unwrap() },
            bulk_range: Within(250.0),
            bulk_cap: 1000,
            near_range: Within(500.0),
            near_period: PlayDuration(5 * SECOND),
            far_period: PlayDuration(15 * SECOND),
            think_range: Within(40.0),
            far_thinking: const { NonZeroU8::new(2).unwrap() },
            unseen_thinking: const { NonZeroU8::new(2).unwrap() },
        }
    }
}

/// An object whose presence has just changed.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// Its row.
    pub row: usize,
    /// What it was.
    pub from: Presence,
    /// What it is.
    pub to: Presence,
    /// The seat that it took or left, if either is real.
    pub seat: usize,
}

/// An object in range: the bits of its squared distance, which sort as the number does, and then its row.
type Candidate = u64;

fn candidate(squared: f32, row: usize) -> Candidate {
    u64::from(squared.to_bits()) << 32 | row as u64
}

fn parts(candidate: Candidate) -> (f32, usize) {
    (f32::from_bits((candidate >> 32) as u32), candidate as u32 as usize)
}

/// The lists of real and bulk objects.
pub struct Presences {
    /// The row of the object in each seat, or `NONE`. A real object keeps its seat for as long as it is real.
    seats: Column<u32>,
    /// The seats that are taken, ascending.
    taken: Column<u32>,
    /// The rows of the real objects, ascending.
    real: Column<u32>,
    /// The rows of the bulk objects, ascending.
    bulk: Column<u32>,
    /// The rows of the objects that are to be real wherever they are.
    pinned: Column<u32>,
    /// How far the next review looks at first. In a crowd the caps are reached well within the range.
    horizon: f32,
    next_review: u64,
    candidates: Vec<Candidate>,
    /// The rows that will be real and bulk.
    chosen: [Vec<u32>; 2],
    changes: Vec<Change>,
}

impl Presences {
    /// Nobody real or bulk, in a population of at most `objects`.
    pub fn new(rules: &PresenceRules, objects: usize) -> Self {
        let (real, bulk) = (usize::from(rules.real_cap), usize::from(rules.bulk_cap));
        Self {
            seats: Column::filled(real, NONE),
            taken: Column::with_capacity(real),
            real: Column::with_capacity(real),
            bulk: Column::with_capacity(bulk),
            pinned: Column::with_capacity(real),
            horizon: f32::INFINITY,
            next_review: 0,
            candidates: Vec::with_capacity(objects),
            chosen: [real, bulk].map(Vec::with_capacity),
            changes: Vec::with_capacity(2 * (real + bulk)),
        }
    }

    /// The row of the object in each seat, or `NONE`.
    #[inline]
    pub fn seats(&self) -> &[u32] {
        &self.seats
    }

    /// The seats that are taken, ascending.
    #[inline]
    pub fn taken(&self) -> &[u32] {
        &self.taken
    }

    /// The rows of the real objects, ascending.
    pub fn real(&self) -> &[u32] {
        &self.real
    }

    /// The rows of the bulk objects, ascending.
    pub fn bulk(&self) -> &[u32] {
        &self.bulk
    }

    /// Whether there is a seat for one more object that is to be real wherever it is.
    pub fn can_pin(&self) -> bool {
        !self.pinned.is_full()
    }

    /// Gives an object another `control`, and pins or unpins it to suit. Returns false, and changes nothing, if every
    /// seat is pinned already.
    #[must_use]
    pub fn set_control(&mut self, objects: &mut Objects, row: usize, control: Control) -> bool {
        match (control.pins(objects.presence[row]), self.pinned.contains(&(row as u32))) {
            (true, false) if !self.can_pin() => return false,
            (true, false) => self.pinned.push(row as u32),
            (false, true) => self.pinned.retain(|other| other != row as u32),
            _ => {}
        }
        objects.control[row] = control;
        self.hurry();
        true
    }

    /// Has the next frame review who is what.
    pub fn hurry(&mut self) {
        self.next_review = 0;
    }

    /// Takes its body from an object that the host could not spawn, in this frame's review.
    pub fn refuse(&mut self, objects: &mut Objects, setting: &Setting<'_>, row: usize) {
        objects.barred_until[row] = (setting.clocks.play / SECOND) as u32 + BARRED_SECONDS;
        self.hurry();
    }

    /// Strikes an object that is about to be removed from every list.
    pub fn forget(&mut self, objects: &Objects, row: usize) {
        if objects.presence[row] == Presence::REAL {
            self.seats[objects.seat[row] as usize] = NONE;
            self.taken.retain(|seat| seat != objects.seat[row]);
        }
        for list in [&mut self.real, &mut self.bulk, &mut self.pinned] {
            list.retain(|other| other != row as u32);
        }
    }

    /// Every few frames, works out who should be what, and makes it so. Those who stop being real come first.
    pub fn review(&mut self, population: &mut Population, setting: &Setting<'_>, viewers: &[Vec3]) -> &[Change] {
        self.changes.clear();
        if setting.clocks.frame >= self.next_review {
            self.next_review = setting.clocks.frame + REVIEW_FRAMES;
            self.gather(&population.objects, setting, viewers);
            self.choose(&population.objects, setting);
            self.apply(population, setting);
            self.pinned
                .retain(|row| population.objects.control[row as usize].pins(population.objects.presence[row as usize]));
        }
        &self.changes
    }

    fn gather(&mut self, objects: &Objects, setting: &Setting<'_>, viewers: &[Vec3]) {
        let rules = &setting.rules.presence;
        let range = rules.real_range.0.max(rules.bulk_range.0) * STICKINESS;
        let wanted = usize::from(rules.real_cap) + usize::from(rules.bulk_cap);
        for radius in [self.horizon.min(range), range] {
            self.candidates.clear();
            setting.simd.run(InRange { objects, viewers, radius, found: &mut self.candidates });
            if radius == range || self.candidates.len() >= wanted {
                break;
            }
        }
    }

    fn choose(&mut self, objects: &Objects, setting: &Setting<'_>) {
        let rules = &setting.rules.presence;
        let [real, bulk] = &mut self.chosen;
        let now = (setting.clocks.play / SECOND) as u32;

        // Moves the nearest `cap` that may have `presence` to the front of `candidates`, and returns how many.
        let rank = |candidates: &mut [Candidate], presence: Presence, range: f32, cap: usize| {
            let key = |candidate: Candidate| {
                let (squared, row) = parts(candidate);
                let holds = objects.presence[row] >= presence;
                self::candidate(if holds { squared / (STICKINESS * STICKINESS) } else { squared }, row)
            };
            let mut count = 0;
            for place in 0..candidates.len() {
                let (squared, row) = parts(key(candidates[place]));
                if squared <= range * range && (presence != Presence::REAL || objects.barred_until[row] <= now) {
                    candidates.swap(count, place);
                    count += 1;
                }
            }
            if count > cap {
                candidates[..count].select_nth_unstable_by_key(cap, |&candidate| key(candidate));
            }
            count.min(cap)
        };

        real.clear();
        real.extend(self.pinned.iter().filter(|&&row| objects.barred_until[row as usize] <= now));
        let cap = usize::from(rules.real_cap) - real.len();
        let count = rank(&mut self.candidates, Presence::REAL, rules.real_range.0, cap);
        // Those who are real already, and then newcomers by distance, of whom only so many get in at once.
        let is_new = |candidate: Candidate| objects.presence[parts(candidate).1] != Presence::REAL;
        self.candidates[..count].sort_unstable_by_key(|&candidate| (is_new(candidate), candidate));
        let staying = self.candidates[..count].partition_point(|&candidate| !is_new(candidate));
        let (admitted, rest) =
            self.candidates.split_at_mut(count.min(staying + usize::from(rules.spawns_at_once.get())));
        real.extend(admitted.iter().map(|&candidate| candidate as u32));
        real.sort_unstable();

        let count = rank(rest, Presence::BULK, rules.bulk_range.0, rules.bulk_cap.into());
        bulk.clear();
        bulk.extend(rest[..count].iter().map(|&candidate| candidate as u32));
        bulk.sort_unstable();
        let farthest = admitted.iter().chain(&rest[..count]).max().map_or(0.0, |&candidate| parts(candidate).0.sqrt());
        self.horizon = farthest * STICKINESS + 1.0;
    }

    fn apply(&mut self, population: &mut Population, setting: &Setting<'_>) {
        let [real, bulk] = &self.chosen;
        let mut change = |row: u32, to: Presence| {
            let (row, objects) = (row as usize, &mut population.objects);
            let from = std::mem::replace(&mut objects.presence[row], to);
            match from {
                _ if from == to => return,
                Presence::REAL => {
                    self.seats[objects.seat[row] as usize] = NONE;
                    objects.moved_at[row] = setting.clocks.play;
                }
                Presence::VIRTUAL => {
                    catch_up(&mut objects.part(), row, setting);
                    population.schedule.remove(row);
                }
                _ => {}
            }
            match to {
                Presence::REAL => {
                    let seat = self.seats.iter().position(|&seat| seat == NONE).expect("the cap leaves a seat");
                    (self.seats[seat], objects.seat[row]) = (row as u32, seat as u32);
                }
                Presence::VIRTUAL => population.schedule.book(row, NEAR, setting.clocks.play),
                _ => {}
            }
            self.changes.push(Change { row, from, to, seat: objects.seat[row] as usize });
        };
        for row in without(&self.real, real) {
            change(row, if bulk.binary_search(&row).is_ok() { Presence::BULK } else { Presence::VIRTUAL });
        }
        without(real, &self.real).for_each(|row| change(row, Presence::REAL));
        without(&self.bulk, bulk)
            .filter(|row| real.binary_search(row).is_err())
            .for_each(|row| change(row, Presence::VIRTUAL));
        without(bulk, &self.bulk).for_each(|row| change(row, Presence::BULK));

        self.real.replace(real.iter().copied());
        self.bulk.replace(bulk.iter().copied());
        self.taken.replace((0..self.seats.len() as u32).filter(|&seat| self.seats[seat as usize] != NONE));
    }
}

/// The items of `all` that are not in `others`. Both ascend.
fn without<'a>(all: &'a [u32], others: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    let mut others = others.iter().peekable();
    all.iter().copied().filter(move |item| {
        while others.next_if(|&other| other < item).is_some() {}
        others.peek() != Some(&item)
    })
}

state!(Presences { seats, taken, real, bulk, pinned, horizon, next_review });

/// Finds the objects within `radius` of any viewer on the map, but for those that are pinned.
struct InRange<'a> {
    objects: &'a Objects,
    viewers: &'a [Vec3],
    radius: f32,
    found: &'a mut Vec<Candidate>,
}

impl Kernel for InRange<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { objects, viewers, radius, found } = self;
        let (all, limit) = (0..objects.x.len(), lanes.splat(radius * radius));
        let mut squared = [0.0; populace_core::lanes::MAX_WIDTH];
        let places = vectors::<L, _>(objects.x.padded(), &all).zip(vectors::<L, _>(objects.z.padded(), &all));
        for (vector, (x, z)) in places.enumerate() {
            let (x, z, mut nearest) = (lanes.load(x), lanes.load(z), lanes.splat(f32::INFINITY));
            for &viewer in viewers {
                let (dx, dz) = (x - lanes.splat(flat(viewer).x), z - lanes.splat(flat(viewer).y));
                let to_viewer = dx * dx + dz * dz;
                nearest = lanes.select(lanes.lt(to_viewer, nearest), to_viewer, nearest);
            }
            let inside = lanes.bits(lanes.le(nearest, limit));
            if inside != 0 {
                lanes.store(nearest, &mut squared);
                let rows = rows_of(inside, vector * L::WIDTH, all.end)
                    .filter(|&row| !objects.control[row].pins(objects.presence[row]));
                found.extend(rows.map(|row| candidate(squared[row % L::WIDTH], row)));
            }
        }
    }
}
