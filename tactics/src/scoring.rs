//! The kernel that scores positions, and keeps the best few.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd, prefetch_all, rows_of};
use populace_core::{CHOICES, flat};

use crate::{Cover, CoverHeight, Covers, PositionQuery, Situation};

/// A query looks this many metres round the NPC first.
const NEARBY: f32 = 14.0;
/// Stands for no distance at all, where one divides.
const TINY: f32 = 1e-6;

/// The best covers so far, the best first. Of two that score alike, the one offered first wins.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Best {
    scores: [f32; CHOICES],
    rows: [u32; CHOICES],
}

impl Default for Best {
    fn default() -> Self {
        Self {
            scores: [f32::NEG_INFINITY; CHOICES],
            rows: [0; CHOICES],
        }
    }
}

impl Best {
    /// Whether each score is a number, or stands for no cover.
    pub fn is_valid(&self) -> bool {
        self.scores.iter().all(|&score| score < f32::INFINITY)
    }

    /// The score that a cover must beat to get in.
    #[inline(always)]
    pub fn bar(&self) -> f32 {
        self.scores[CHOICES - 1]
    }

    /// Adds a cover that beats the bar. Where it goes cannot be predicted, so nothing branches on that.
    #[inline(always)]
    pub fn insert(&mut self, score: f32, row: u32) {
        use std::hint::select_unpredictable as select;
        let old = *self;
        for place in 0..CHOICES {
            let above = place.saturating_sub(1);
            let stays = old.scores[place] >= score;
            let shifts = place > 0 && old.scores[above] < score;
            self.scores[place] = select(
                stays,
                old.scores[place],
                select(shifts, old.scores[above], score),
            );
            self.rows[place] = select(stays, old.rows[place], select(shifts, old.rows[above], row));
        }
    }

    /// Each cover's row and score.
    pub fn iter(&self) -> impl Iterator<Item = (u32, f32)> {
        self.rows
            .into_iter()
            .zip(self.scores)
            .take_while(|(_, score)| score.is_finite())
    }
}

impl PositionQuery {
    /// The best positions in reach. `accept` is asked only about those that could get in, and gives what it adds to a
    /// score, which is at most the weight of a corner.
    ///
    /// Each metre of travel costs points, so the best that are nearby bound how far off a better one can lie.
    pub fn best(
        &self,
        simd: Simd,
        covers: &Covers,
        situation: &Situation<'_>,
        accept: impl Fn(usize, &Cover) -> Option<f32>,
    ) -> Best {
        let near = if self.travel_weight.0 > 0.0 {
            NEARBY + self.least_travel.0
        } else {
            self.reach.0
        }
        .min(self.reach.0);
        let best = self.scan(
            simd,
            covers,
            situation,
            [self.least_travel.0, near],
            Best::default(),
            &accept,
        );
        let lured = situation
            .lures
            .iter()
            .map(|lure| lure.score.max(0.0))
            .sum::<f32>()
            * self.volume_weight.0;
        let others = if situation.others.is_empty() {
            0.0
        } else {
            self.others_weight.0
        };
        let most = self.protection_weight.0
            + others
            + self.flank_weight.0
            + self.corner_weight.0
            + lured
            + 0.01;
        match ((most - best.bar()) / self.travel_weight.0).min(self.reach.0) {
            far if far > near => self.scan(
                simd,
                covers,
                situation,
                [near.next_up(), far],
                best,
                &accept,
            ),
            _ => best,
        }
    }

    /// Adds to `best` from every position whose distance from the NPC lies in `band`.
    pub fn scan(
        &self,
        simd: Simd,
        covers: &Covers,
        situation: &Situation<'_>,
        band: [f32; 2],
        best: Best,
        accept: &impl Fn(usize, &Cover) -> Option<f32>,
    ) -> Best {
        simd.run(Scoring {
            query: self,
            covers,
            situation,
            band,
            best,
            accept,
        })
    }
}

struct Scoring<'a, F> {
    query: &'a PositionQuery,
    covers: &'a Covers,
    situation: &'a Situation<'a>,
    band: [f32; 2],
    best: Best,
    accept: &'a F,
}

/// The offset from each of some points to `point`, and its length.
#[inline(always)]
fn toward<L: Lanes>(lanes: L, [x, y, z]: [L::F32; 3], point: Vec3) -> (L::F32, L::F32, L::F32) {
    let x = lanes.splat(point.x) - x;
    let y = lanes.splat(point.y) - y;
    let z = lanes.splat(point.z) - z;
    (x, z, lanes.sqrt(x * x + y * y + z * z))
}

impl<F: Fn(usize, &Cover) -> Option<f32>> Kernel for Scoring<'_, F> {
    type Output = Best;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> Best {
        let Self {
            query,
            covers,
            situation:
                &Situation {
                    from,
                    target,
                    front,
                    others,
                    lures,
                },
            band,
            mut best,
            accept,
        } = self;
        let least_protection = lanes.splat(query.least_protection());
        let most_behind = lanes.splat(-query.least_frontness());
        let zero = lanes.splat(0.0);
        let one = lanes.splat(1.0);
        let tiny = lanes.splat(TINY);
        let others_weight = lanes.splat(query.others_weight.0 / others.len().max(1) as f32);
        // Only a place in the open gives exactly no protection, but for a cover that is exactly side on.
        let open_ground = lanes.splat(if query.lowest == CoverHeight::Open {
            0.0
        } else {
            -1.0
        });
        // The most that the terms after the first three can add.
        let lured =
            lures.iter().map(|lure| lure.score.max(0.0)).sum::<f32>() * query.volume_weight.0;
        let slack = lured
            + query.flank_weight.0
            + if others.is_empty() {
                0.0
            } else {
                query.others_weight.0
            }
            + 0.01;
        let mut scores = [0.0; MAX_WIDTH];
        let mut lists = covers.near(flat(from), band[1]).peekable();
        while let Some((blocks, number, span)) = lists.next() {
            let skipped = span.start / MAX_WIDTH;
            // Each list lies elsewhere in memory, so the next is fetched while this one is scored.
            let later = lists.peek().map(|(blocks, _, span)| {
                &blocks[span.start / MAX_WIDTH..span.end.div_ceil(MAX_WIDTH)]
            });
            let mut later = later.unwrap_or_default().iter();
            for (nth, block) in (skipped..).zip(&blocks[skipped..span.end.div_ceil(MAX_WIDTH)]) {
                if let Some(later) = later.next() {
                    prefetch_all(bytemuck::bytes_of(later));
                }
                let [x, y, z] = &block.axes;
                let [facing_x, facing_z] = &block.facing;
                let bar = best.bar() - query.corner_weight.0;
                let mut contenders = 0;
                for lane in (0..MAX_WIDTH / L::WIDTH).map(|vector| vector * L::WIDTH) {
                    let place = [
                        lanes.load(&x[lane..]),
                        lanes.load(&y[lane..]),
                        lanes.load(&z[lane..]),
                    ];
                    let facing_x = lanes.load(&facing_x[lane..]);
                    let facing_z = lanes.load(&facing_z[lane..]);
                    let (.., travel) = toward(lanes, place, from);
                    let (dx, dz, range) = toward(lanes, place, target);
                    let per_metre = one / lanes.max(range, tiny);
                    let protection = (dx * facing_x + dz * facing_z) * per_metre;
                    let mut score = protection * lanes.splat(query.protection_weight.0)
                        - lanes.abs(range - lanes.splat(query.best_range.0))
                            * lanes.splat(query.range_weight.0)
                        - travel * lanes.splat(query.travel_weight.0);
                    let usable = (lanes.le(least_protection, protection)
                        | lanes.le(lanes.abs(protection), open_ground))
                        & lanes.le(travel, lanes.splat(band[1]))
                        & lanes.lt(lanes.splat(bar - slack), score);
                    if lanes.bits(usable) == 0 {
                        continue;
                    }

                    let front_x = lanes.splat(front.x);
                    let front_z = lanes.splat(front.y);
                    let usable = usable
                        & lanes.le(lanes.splat(band[0]), travel)
                        & lanes.le(lanes.splat(query.keep_away.0), range)
                        & lanes.le(range, lanes.splat(query.longest_range.0))
                        & lanes.le((dx * front_x + dz * front_z) * per_metre, most_behind);
                    score = score
                        + lanes.abs(front_x * dz - front_z * dx)
                            * per_metre
                            * lanes.splat(query.flank_weight.0);
                    for &other in others {
                        let (dx, dz, range) = toward(lanes, place, other);
                        score = score
                            + (dx * facing_x + dz * facing_z) / lanes.max(range, tiny)
                                * others_weight;
                    }
                    for lure in lures {
                        let middle = lure.cuboid.base + Vec3::Y * lure.cuboid.size.y / 2.0;
                        let half = lure.cuboid.size / 2.0;
                        let dx = place[0] - lanes.splat(middle.x);
                        let dy = place[1] - lanes.splat(middle.y);
                        let dz = place[2] - lanes.splat(middle.z);
                        let along_x = lanes.splat(lure.cuboid.facing.x);
                        let along_z = lanes.splat(lure.cuboid.facing.z);
                        let x = lanes.max(
                            lanes.abs(dx * along_x + dz * along_z) - lanes.splat(half.x),
                            zero,
                        );
                        let y = lanes.max(lanes.abs(dy) - lanes.splat(half.y), zero);
                        let z = lanes.max(
                            lanes.abs(dz * along_x - dx * along_z) - lanes.splat(half.z),
                            zero,
                        );
                        let share = lanes.max(
                            one - lanes.sqrt(x * x + y * y + z * z)
                                * lanes.splat(1.0 / lure.falloff),
                            zero,
                        );
                        score = score + share * lanes.splat(lure.score * query.volume_weight.0);
                    }
                    lanes.store(score, &mut scores[lane..]);
                    contenders |= lanes.bits(usable & lanes.lt(lanes.splat(bar), score)) << lane;
                }
                let first = nth * MAX_WIDTH;
                for row in rows_of(contenders, first, span.end).filter(|&row| row >= span.start) {
                    let score = scores[row - first];
                    let number = number as usize + row;
                    if score + query.corner_weight.0 > best.bar()
                        && let Some(cover) = block
                            .get(row - first)
                            .filter(|cover| query.suits(cover) && covers.stands(number))
                        && let Some(score) = accept(number, &cover)
                            .map(|more| score + more)
                            .filter(|&score| score > best.bar())
                    {
                        best.insert(score, number as u32);
                    }
                }
            }
        }
        best
    }
}
