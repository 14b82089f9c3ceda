//! Scoring positions with every term, and keeping the best eight: of one batch, or of a whole world's.

use std::hint::{black_box, select_unpredictable};
use std::sync::Arc;

use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Cuboid, Grid, Random, Within, flat, flat_direction};
use populace_tactics::{Best, Cover, Covers, Lure, Placed, PositionQuery, Situation};

use crate::BATCH;
use crate::race::{Runner, Times, compare, race};

/// An NPC, its target, two other threats and a soft zone.
#[derive(Debug)]
pub struct Fight {
    from: Vec3,
    target: Vec3,
    others: [Vec3; 2],
    lures: [Lure; 1],
}

impl Fight {
    fn situation(&self) -> Situation<'_> {
        Situation {
            others: &self.others,
            lures: &self.lures,
            ..Situation::duel(self.from, self.target)
        }
    }
}

/// Some fights, and the covers that they are over.
pub struct CoverQueries {
    /// The questions.
    pub fights: Vec<Fight>,
    query: PositionQuery,
    covers: Covers,
    structs: Vec<Cover>,
    /// The grid that `covers` has, unless each query is to score every cover.
    grid: Option<Grid>,
}

impl Default for CoverQueries {
    /// One batch, which is all in reach of each fight.
    fn default() -> Self {
        Self {
            grid: None,
            ..Self::new(BATCH, [45.0, 30.0], 120.0)
        }
    }
}

impl CoverQueries {
    /// `count` covers, five to each 8 m², and queries that reach 50 m.
    pub fn world(count: usize) -> Self {
        let half = (count as f32 / 0.625).sqrt() / 2.0;
        Self::new(count, [half, half - 50.0], 50.0)
    }

    /// The covers and the fights lie in squares that reach this far from the origin.
    fn new(count: usize, [covered, fought]: [f32; 2], reach: f32) -> Self {
        let mut random = Random::new(2, 0);
        let mut point = |reach: f32| {
            Vec3::new(
                random.between(-reach, reach),
                random.between(0.0, 3.0),
                random.between(-reach, reach),
            )
        };
        let cover = |_| {
            Cover::plain(
                point(covered),
                flat_direction(point(1.0)).unwrap_or(Vec3::X),
            )
        };
        let unsorted: Vec<Cover> = (0..count).map(cover).collect();
        let covers = Covers::new(Arc::new(Placed::new(&unsorted)), Arc::default());
        let fight = |_| {
            let from = point(fought);
            let cuboid = Cuboid {
                base: from + point(15.0),
                facing: Vec3::X,
                size: Vec3::new(10.0, 3.0, 10.0),
            };
            let lures = [Lure {
                cuboid,
                score: 5.0,
                falloff: 5.0,
            }];
            Fight {
                from,
                target: from + point(35.0),
                others: [from + point(35.0), from + point(35.0)],
                lures,
            }
        };
        Self {
            fights: (0..if count > BATCH { 4096 } else { 256 })
                .map(fight)
                .collect(),
            query: PositionQuery {
                reach: Within(reach),
                flank_weight: Within(3.0),
                ..PositionQuery::default()
            },
            structs: (0..count).filter_map(|row| covers.get(row)).collect(),
            grid: Some(Grid::new(count, 4, |cover| flat(unsorted[cover].position))),
            covers,
        }
    }

    /// What answers the queue of position queries; or for one batch only its kernel, with no bound on the distance.
    pub fn ours(&self, simd: Simd, fight: &Fight) -> Best {
        let query = &self.query;
        let situation = &fight.situation();
        let accept = |_, _: &Cover| Some(0.0);
        match self.grid {
            Some(_) => query.best(simd, &self.covers, situation, accept),
            None => query.scan(
                simd,
                &self.covers,
                situation,
                [0.0, query.reach.0],
                Best::default(),
                &accept,
            ),
        }
    }

    /// The same score in `glam` over an array of structs. Like ours, it leaves out the later terms for a cover that the first
    /// three rule out. That is its one branch for nearly all covers.
    #[inline(never)]
    pub fn peer(&self, fight: &Fight) -> Best {
        let query = &self.query;
        let situation = fight.situation();
        let mut best = Best::default();
        let Situation {
            from,
            target,
            front,
            others,
            lures,
        } = situation;
        let least_protection = query.least_protection();
        let slack = lures[0].score + query.flank_weight.0 + query.others_weight.0;
        let least_frontness = query.least_frontness();
        let mut score_all = |rows: std::ops::Range<usize>| {
            for (cover, row) in self.structs[rows.clone()].iter().zip(rows) {
                let travel = cover.position.distance(from);
                let offset = target - cover.position;
                let range = offset.length();
                let protection = (offset.x * cover.facing.x + offset.z * cover.facing.z) / range;
                let mut score = protection * query.protection_weight.0
                    - (range - query.best_range.0).abs() * query.range_weight.0
                    - travel * query.travel_weight.0;
                let usable = (least_protection <= protection) & (travel <= query.reach.0);
                if select_unpredictable(usable, score + slack, f32::NEG_INFINITY) > best.bar() {
                    let way = -flat(offset) / range;
                    let toward =
                        |threat: &Vec3| (*threat - cover.position).normalize().dot(cover.facing);
                    let lured = |lure: &Lure| {
                        lure.score
                            * (1.0 - lure.cuboid.distance(cover.position) / lure.falloff).max(0.0)
                    };
                    score += front.perp_dot(way).abs() * query.flank_weight.0
                        + others.iter().map(toward).sum::<f32>() * query.others_weight.0
                            / others.len() as f32
                        + lures.iter().map(lured).sum::<f32>();
                    if score > best.bar()
                        && range >= query.keep_away.0
                        && front.dot(way) >= least_frontness
                    {
                        best.insert(score, row as u32);
                    }
                }
            }
        };
        match &self.grid {
            Some(grid) => grid.spans(flat(from), query.reach.0).for_each(score_all),
            None => score_all(0..self.structs.len()),
        }
        best
    }

    /// Compares the answers, and times one query.
    pub fn race(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        // The two add up their terms in different orders, so covers that all but tie may change places.
        let agrees = |fight: &Fight| {
            let [ours, peer] = [self.ours(simd, fight), self.peer(fight)]
                .map(|best| best.iter().collect::<Vec<_>>());
            ours.len() == peer.len()
                && ours
                    .iter()
                    .zip(&peer)
                    .all(|(ours, peer)| (ours.1 - peer.1).abs() < 0.002)
        };
        compare(&self.fights, agrees, |_| true)?;
        let all = |answer: &dyn Fn(&Fight) -> Best| {
            self.fights
                .iter()
                .for_each(|fight| _ = black_box(answer(fight)))
        };
        let ours = |_| all(&|fight| self.ours(simd, fight));
        let peer = |_| all(&|fight| self.peer(fight));
        Ok(race(
            rounds,
            Runner(ours, self.fights.len()),
            Runner(peer, self.fights.len()),
        ))
    }
}
