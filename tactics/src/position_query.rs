//! Scoring covers, and keeping the best few.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd, rows_of};
use populace_core::{CHOICES, Metres, Within, flat};
use serde::Deserialize;

use crate::{Cover, CoverHeight, Covers, FiringPoints};

type Weight = Within<0, 1000>;

/// A way to choose cover, as content gives it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PositionQuery {
    /// Covers farther than this from the NPC are dropped.
    pub reach: Metres,
    /// Covers that cost more than this many metres to get to are dropped.
    pub longest_walk: Metres,
    /// Covers nearer than this to the target are dropped.
    pub keep_away: Metres,
    /// A cover protects while the target is within this many degrees of its facing. Others are dropped.
    pub protects_within: Within<0, 180>,
    /// Lower covers are dropped. With `open`, places in the open count too, as if they faced sideways.
    pub lowest: CoverHeight,
    /// Whether covers that one cannot aim from are dropped.
    pub must_aim: bool,
    /// The distance to the target that scores best.
    pub best_range: Metres,
    /// Points for facing the target squarely.
    pub protection_weight: Weight,
    /// Points off for each metre from the best range.
    pub range_weight: Weight,
    /// Points off for each metre of the way there.
    pub travel_weight: Weight,
}

impl Default for PositionQuery {
    fn default() -> Self {
        Self {
            reach: Within(30.0),
            longest_walk: Within(60.0),
            keep_away: Within(5.0),
            protects_within: Within(60.0),
            lowest: CoverHeight::Low,
            must_aim: true,
            best_range: Within(18.0),
            protection_weight: Within(10.0),
            range_weight: Within(0.5),
            travel_weight: Within(1.0),
        }
    }
}

/// Who asks, and against whom.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Situation {
    /// Where the NPC stands.
    pub from: Vec3,
    /// Where its target stands.
    pub target: Vec3,
}

/// The best covers so far, the best first. Of two that score alike, the one offered first wins.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Best {
    scores: [f32; CHOICES],
    rows: [u32; CHOICES],
}

impl Default for Best {
    fn default() -> Self {
        Self { scores: [f32::NEG_INFINITY; CHOICES], rows: [0; CHOICES] }
    }
}

impl Best {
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
            let (stays, shifts) = (old.scores[place] >= score, place > 0 && old.scores[above] < score);
            self.scores[place] = select(stays, old.scores[place], select(shifts, old.scores[above], score));
            self.rows[place] = select(stays, old.rows[place], select(shifts, old.rows[above], row));
        }
    }

    /// Each cover's row and score.
    pub fn iter(&self) -> impl Iterator<Item = (u32, f32)> {
        self.rows.into_iter().zip(self.scores).take_while(|(_, score)| score.is_finite())
    }
}

impl PositionQuery {
    /// The cosine below which a cover does not protect.
    pub fn least_protection(&self) -> f32 {
        crate::cosine(self.protects_within.0)
    }

    /// Whether a position is of the kind that it wants.
    #[inline]
    fn suits(&self, cover: &Cover) -> bool {
        let can_aim = cover.height == CoverHeight::Open
            || cover.fires.has(FiringPoints::LEFT | FiringPoints::OVER | FiringPoints::RIGHT);
        !cover.player_only && cover.height as u32 >= self.lowest as u32 && (can_aim || !self.must_aim)
    }

    /// Whether `cover` is still worth holding against `target`.
    pub fn still_holds(&self, cover: Cover, target: Vec3) -> bool {
        let offset = target - cover.position;
        let distance = offset.length();
        distance >= self.keep_away.0
            && (cover.height == CoverHeight::Open || offset.dot(cover.facing) >= self.least_protection() * distance)
    }

    /// Scores the `best` again, by what each really costs to get to. `walks` has that in metres, if there is a way.
    pub fn by_walk(&self, covers: &Covers, situation: Situation, best: &Best, walks: [Option<f32>; CHOICES]) -> Best {
        let mut again = Best::default();
        for ((row, score), walk) in best.iter().zip(walks) {
            if let Some((walk, cover)) = walk.filter(|&walk| walk <= self.longest_walk.0).zip(covers.get(row as usize))
            {
                let straight = cover.position.distance(situation.from);
                again.insert(score - (walk - straight).max(0.0) * self.travel_weight.0, row);
            }
        }
        again
    }

    /// The best covers in reach that `accept` takes. It is asked only about those that would get in.
    pub fn best(
        &self,
        simd: Simd,
        covers: &Covers,
        situation: Situation,
        accept: impl Fn(usize, &Cover) -> bool,
    ) -> Best {
        simd.run(Scoring { query: self, covers, situation, accept })
    }
}

struct Scoring<'a, F> {
    query: &'a PositionQuery,
    covers: &'a Covers,
    situation: Situation,
    accept: F,
}

impl<F: Fn(usize, &Cover) -> bool> Kernel for Scoring<'_, F> {
    type Output = Best;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> Best {
        let Self { query, covers, situation: Situation { from, target }, accept } = self;
        let (from_x, from_y, from_z) = (lanes.splat(from.x), lanes.splat(from.y), lanes.splat(from.z));
        let (target_x, target_y, target_z) = (lanes.splat(target.x), lanes.splat(target.y), lanes.splat(target.z));
        let (reach, keep_away) = (lanes.splat(query.reach.0), lanes.splat(query.keep_away.0));
        let (least_protection, best_range) = (lanes.splat(query.least_protection()), lanes.splat(query.best_range.0));
        let protection_weight = lanes.splat(query.protection_weight.0);
        let (range_weight, travel_weight) = (lanes.splat(query.range_weight.0), lanes.splat(query.travel_weight.0));

        // Only a place in the open gives exactly no protection, but for a cover that is exactly side on.
        let open_ground = lanes.splat(if query.lowest == CoverHeight::Open { 0.0 } else { -1.0 });
        let (mut best, mut scores) = (Best::default(), [0.0; MAX_WIDTH]);
        for (blocks, number, span) in covers.near(flat(from), query.reach.0) {
            let skipped = span.start / MAX_WIDTH;
            for (nth, block) in (skipped..).zip(&blocks[skipped..span.end.div_ceil(MAX_WIDTH)]) {
                let ([x, y, z], [facing_x, facing_z]) = (&block.axes, &block.facing);
                let (bar, mut contenders) = (lanes.splat(best.bar()), 0);
                for lane in (0..MAX_WIDTH / L::WIDTH).map(|vector| vector * L::WIDTH) {
                    let (x, y, z) = (lanes.load(&x[lane..]), lanes.load(&y[lane..]), lanes.load(&z[lane..]));
                    let (dx, dy, dz) = (x - from_x, y - from_y, z - from_z);
                    let travel = lanes.sqrt(dx * dx + dy * dy + dz * dz);
                    let (dx, dy, dz) = (target_x - x, target_y - y, target_z - z);
                    let range = lanes.sqrt(dx * dx + dy * dy + dz * dz);
                    // A target on the very spot gives a NaN, which fails each comparison.
                    let protection = (dx * lanes.load(&facing_x[lane..]) + dz * lanes.load(&facing_z[lane..])) / range;
                    let score = protection * protection_weight
                        - lanes.abs(range - best_range) * range_weight
                        - travel * travel_weight;
                    let usable = (lanes.le(least_protection, protection)
                        | lanes.le(lanes.abs(protection), open_ground))
                        & lanes.le(keep_away, range)
                        & lanes.le(travel, reach);
                    lanes.store(score, &mut scores[lane..]);
                    contenders |= lanes.bits(usable & lanes.lt(bar, score)) << lane;
                }
                let first = nth * MAX_WIDTH;
                for row in rows_of(contenders, first, span.end).filter(|&row| row >= span.start) {
                    let (score, number) = (scores[row - first], number as usize + row);
                    let is_wanted =
                        |cover: Cover| query.suits(&cover) && covers.stands(number) && accept(number, &cover);
                    if score > best.bar() && block.get(row - first).is_some_and(is_wanted) {
                        best.insert(score, number as u32);
                    }
                }
            }
        }
        best
    }
}
