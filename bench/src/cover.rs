//! Scoring a batch of covers, and keeping the best eight.

use std::hint::{black_box, select_unpredictable};
use std::sync::Arc;

use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Random, Within, flat_direction};

use populace_tactics::{Best, Cover, Covers, Placed, PositionQuery, Situation};

use crate::BATCH;
use crate::race::{Runner, Times, compare, race};

/// Some situations, and covers that are all in reach of each, so that the grid leaves none out.
pub struct CoverQueries {
    /// The questions.
    pub situations: Vec<Situation>,
    query: PositionQuery,
    covers: Covers,
    structs: Vec<Cover>,
}

impl Default for CoverQueries {
    fn default() -> Self {
        let mut random = Random::new(2, 0);
        let mut point = |reach: f32| {
            Vec3::new(random.between(-reach, reach), random.between(0.0, 3.0), random.between(-reach, reach))
        };
        let cover = |_| Cover::plain(point(45.0), flat_direction(point(1.0)).unwrap_or(Vec3::X));
        let covers: Vec<Cover> = (0..BATCH).map(cover).collect();
        let covers = Covers::new(Arc::new(Placed::new(&covers)), Arc::default());
        Self {
            situations: (0..256).map(|_| Situation { from: point(30.0), target: point(40.0) }).collect(),
            query: PositionQuery { reach: Within(120.0), ..PositionQuery::default() },
            structs: (0..BATCH).filter_map(|row| covers.get(row)).collect(),
            covers,
        }
    }
}

impl CoverQueries {
    /// The kernel that answers the queue of position queries.
    pub fn ours(&self, simd: Simd, situation: Situation) -> Best {
        self.query.best(simd, &self.covers, situation, |_, _| true)
    }

    /// The same score in `glam` over an array of structs. Its one branch is for a cover that gets among the best.
    #[inline(never)]
    pub fn peer(&self, Situation { from, target }: Situation) -> Best {
        let (query, least_protection, mut best) = (&self.query, self.query.least_protection(), Best::default());
        for (cover, row) in self.structs.iter().zip(0..) {
            let (travel, offset) = (cover.position.distance(from), target - cover.position);
            let range = offset.length();
            let protection = (offset.x * cover.facing.x + offset.z * cover.facing.z) / range;
            let score = protection * query.protection_weight.0
                - (range - query.best_range.0).abs() * query.range_weight.0
                - travel * query.travel_weight.0;
            let usable = (least_protection <= protection) & (query.keep_away.0 <= range) & (travel <= query.reach.0);
            if select_unpredictable(usable, score, f32::NEG_INFINITY) > best.bar() {
                best.insert(score, row);
            }
        }
        best
    }

    /// Compares the answers, and times one query over the whole batch.
    pub fn race(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        compare(&self.situations, |&situation| self.ours(simd, situation), |&situation| self.peer(situation))?;
        let all = |answer: &dyn Fn(Situation) -> Best| {
            for &situation in &self.situations {
                black_box(answer(situation));
            }
        };
        let (ours, peer) =
            (|_| all(&|situation| self.ours(simd, situation)), |_| all(&|situation| self.peer(situation)));
        Ok(race(rounds, Runner(ours, self.situations.len()), Runner(peer, self.situations.len())))
    }
}
