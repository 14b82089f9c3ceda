//! Each kernel against a plain scalar version, on every back end.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use populace_core::lanes::Simd;
use populace_core::{Cuboid, Random, Within};

use populace_tactics::{
    Cone, Cover, CoverHeight, Covers, Dropped, Eyes, Gaze, Lure, Placed, PositionQuery, Situation,
    Targets,
};

/// Every length up to more than two turns of the widest loop, and some on both sides of a batch.
fn counts() -> impl Iterator<Item = usize> {
    (0..=140).chain([511, 512, 513, 3000])
}

fn point(random: &mut Random, centre: f32) -> Vec3 {
    Vec3::new(
        centre + random.between(-60.0, 60.0),
        random.between(0.0, 9.0),
        random.between(-60.0, 60.0),
    )
}

fn direction(random: &mut Random) -> Vec2 {
    Vec2::from_angle(random.between(0.0, std::f32::consts::TAU))
}

fn look(targets: &Targets, simd: Simd, cone: &Gaze) -> Vec<usize> {
    let mut found = Vec::new();
    targets.look(simd, cone, |target, _| found.push(target));
    found.sort_unstable();
    found
}

#[test]
fn a_cone_finds_the_targets_within_its_angle_and_range_or_close_by() {
    let mut random = Random::new(1, 0);
    let mut seen = 0;
    for (count, centre) in counts().zip([0.0, 16_000.0].into_iter().cycle()) {
        let points: Vec<Vec3> = (0..count).map(|_| point(&mut random, centre)).collect();
        let mut targets = Targets::with_capacity(count);
        targets.set(count, |target| points[target]);
        for angle in [0.0, 20.0, 120.0, 179.9, 180.0, 180.1, 270.0, 360.0] {
            let range = random.between(0.0, 90.0);
            let close = random.between(-10.0, 20.0).max(0.0);
            let cones = [
                (range, angle),
                (random.between(0.0, 60.0), random.between(0.0, 240.0)),
            ];
            let [forward, peripheral] = cones.map(|(range, angle)| Cone::new(range, angle));
            let eyes = Eyes {
                forward,
                peripheral,
                close,
                ..Eyes::default()
            };
            let cone = Gaze {
                eye: point(&mut random, centre),
                facing: direction(&mut random),
                eyes,
            };
            // `slack` moves every boundary outward, to allow for rounding.
            let holds = |target: usize, slack: f32| {
                let offset = points[target] - cone.eye;
                let off_axis = offset
                    .angle_between(Vec3::new(cone.facing.x, 0.0, cone.facing.y))
                    .to_degrees();
                offset.length() <= close + slack
                    || cones.iter().any(|(range, angle)| {
                        offset.length() <= range + slack && off_axis <= angle / 2.0 + slack
                    })
            };
            let found = look(&targets, Simd::PORTABLE, &cone);
            assert!(found.iter().all(|&target| holds(target, 0.01)), "{cone:?}");
            assert!(
                (0..count).all(|target| !holds(target, -0.01) || found.contains(&target)),
                "{cone:?}"
            );
            assert!(Simd::available().all(|simd| look(&targets, simd, &cone) == found));
            seen += found.len();
        }
    }
    assert!(seen > 2000);
}

#[test]
fn a_cone_of_360_degrees_sees_straight_behind() {
    let mut random = Random::new(2, 0);
    for facing in (0..100).map(|_| direction(&mut random)) {
        let mut targets = Targets::with_capacity(1);
        targets.set(1, |_| Vec3::new(facing.x, 0.0, facing.y) * -17.3);
        let cone = Gaze {
            eye: Vec3::ZERO,
            facing,
            eyes: Eyes {
                forward: Cone::new(40.0, 360.0),
                ..Eyes::default()
            },
        };
        assert_eq!(look(&targets, Simd::best(), &cone), [0]);
    }
}

#[test]
fn a_position_query_keeps_the_best_eight_that_are_accepted() {
    let mut random = Random::new(3, 0);
    let mut kept = 0;
    for count in counts() {
        let cover = |nth: usize| {
            let facing = direction(&mut random);
            let place = point(&mut random, 0.0);
            let open = Cover {
                position: place,
                ..Cover::default()
            };
            if nth % 5 == 4 {
                open
            } else {
                Cover::plain(place, Vec3::new(facing.x, 0.0, facing.y))
            }
        };
        let covers = Covers::new(
            Arc::new(Placed::new(&(0..count).map(cover).collect::<Vec<_>>())),
            Arc::default(),
        );
        for round in 0..12 {
            let mut up_to = |most: f32| random.between(-most / 2.0, most).max(0.0);
            let query = PositionQuery {
                reach: Within(up_to(150.0) + 20.0),
                least_travel: Within(up_to(10.0)),
                longest_range: Within(150.0 - up_to(120.0)),
                behind: Within(up_to(90.0)),
                flank_weight: Within(up_to(30.0)),
                corner_weight: Within(up_to(5.0)),
                travel_weight: Within(up_to(2.0)),
                lowest: CoverHeight::ALL[round % 2],
                ..PositionQuery::default()
            };
            let [from, target, a, b, base] = [(); 5].map(|()| point(&mut random, 0.0));
            let cuboid = Cuboid {
                base,
                facing: Vec3::new(0.6, 0.0, 0.8),
                size: Vec3::new(30.0, 4.0, 9.0),
            };
            let lures = [Lure {
                cuboid,
                score: random.between(-30.0, 30.0),
                falloff: 20.0,
            }];
            let situation = Situation {
                others: &[a, b][..round % 3],
                lures: &lures[..round % 4 / 2],
                ..Situation::duel(from, target)
            };
            let accept =
                |row: usize| (row % 3 != 1).then_some((row % 2) as f32 * query.corner_weight.0);
            let score = |row: usize| {
                let (terms, dropped) = query.judge(&situation, &covers.get(row)?);
                Some(terms.sum() + accept(row)?).filter(|_| dropped == Dropped::No)
            };
            let mut expected: Vec<_> = (0..count).filter_map(score).collect();
            expected.sort_by(|a, b| b.total_cmp(a));
            expected.truncate(8);
            let best = |simd| query.best(simd, &covers, &situation, |row, _| accept(row));
            let found = best(Simd::PORTABLE);
            assert_eq!(found.iter().count(), expected.len(), "{query:?}");
            for ((row, ours), expected) in found.iter().zip(&expected) {
                assert!(
                    (ours - expected).abs() < 1e-3
                        && (ours - score(row as usize).unwrap()).abs() < 1e-3,
                    "{query:?}"
                );
            }
            assert!(Simd::available().all(|simd| best(simd) == found));
            kept += expected.len();
        }
    }
    assert!(kept > 4000, "{kept}");
}
