//! Each kernel against a plain scalar version, on every back end.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use populace_core::lanes::Simd;
use populace_core::{Random, Within};

use populace_tactics::{Cone, Cover, Covers, Placed, PositionQuery, Sight, Situation, Targets};

/// Lengths on both sides of each vector width, and of a batch.
const COUNTS: [usize; 12] = [0, 1, 3, 4, 9, 15, 16, 17, 63, 65, 513, 3000];

fn point(random: &mut Random, centre: f32) -> Vec3 {
    Vec3::new(centre + random.between(-60.0, 60.0), random.between(0.0, 9.0), random.between(-60.0, 60.0))
}

fn direction(random: &mut Random) -> Vec2 {
    Vec2::from_angle(random.between(0.0, std::f32::consts::TAU))
}

fn look(targets: &Targets, simd: Simd, cone: &Cone) -> Vec<usize> {
    let mut found = Vec::new();
    targets.look(simd, cone, |target, _| found.push(target));
    found.sort_unstable();
    found
}

#[test]
fn a_cone_finds_the_targets_within_its_angle_and_range_or_close_by() {
    let (mut random, mut seen) = (Random::new(1, 0), 0);
    for (count, centre) in COUNTS.into_iter().zip([0.0, 16_000.0].into_iter().cycle()) {
        let points: Vec<Vec3> = (0..count).map(|_| point(&mut random, centre)).collect();
        let mut targets = Targets::with_capacity(count);
        targets.set(count, |target| points[target]);
        for angle in [0.0, 20.0, 120.0, 179.9, 180.0, 180.1, 270.0, 360.0] {
            let (range, close) = (random.between(0.0, 90.0), random.between(-10.0, 20.0).max(0.0));
            let sight = Sight { range: Within(range), angle: Within(angle), close: Within(close), ..Sight::default() };
            let cone = Cone { eye: point(&mut random, centre), facing: direction(&mut random), ..sight.cone() };
            // `slack` moves every boundary outward, to allow for rounding.
            let holds = |target: usize, slack: f32| {
                let offset = points[target] - cone.eye;
                let off_axis = offset.angle_between(Vec3::new(cone.facing.x, 0.0, cone.facing.y)).to_degrees();
                offset.length() <= close + slack || offset.length() <= range + slack && off_axis <= angle / 2.0 + slack
            };
            let found = look(&targets, Simd::PORTABLE, &cone);
            assert!(found.iter().all(|&target| holds(target, 0.01)), "{cone:?}");
            assert!((0..count).all(|target| !holds(target, -0.01) || found.contains(&target)), "{cone:?}");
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
        let cone = Cone { facing, ..Sight { angle: Within(360.0), ..Sight::default() }.cone() };
        assert_eq!(look(&targets, Simd::best(), &cone), [0]);
    }
}

fn plain_score(query: &PositionQuery, cover: Cover, Situation { from, target }: Situation) -> Option<f32> {
    let (travel, range) = (cover.position.distance(from), cover.position.distance(target));
    let protection = (target - cover.position).dot(cover.facing) / range;
    let usable = travel <= query.reach.0 && range >= query.keep_away.0 && protection >= query.least_protection();
    let penalty = (range - query.best_range.0).abs() * query.range_weight.0;
    usable.then_some(protection * query.protection_weight.0 - penalty - travel * query.travel_weight.0)
}

#[test]
fn a_position_query_keeps_the_best_eight_that_are_accepted() {
    let (mut random, mut kept) = (Random::new(3, 0), 0);
    for count in COUNTS {
        let cover = |_| {
            let facing = direction(&mut random);
            Cover::plain(point(&mut random, 0.0), Vec3::new(facing.x, 0.0, facing.y))
        };
        let covers = Covers::new(Arc::new(Placed::new(&(0..count).map(cover).collect::<Vec<_>>())), Arc::default());
        for _ in 0..20 {
            let query = PositionQuery { reach: Within(random.between(0.0, 150.0)), ..PositionQuery::default() };
            let situation = Situation { from: point(&mut random, 0.0), target: point(&mut random, 0.0) };
            let accept = |row: usize| row % 3 != 1;
            let scored = |row: usize| Some((row as u32, plain_score(&query, covers.get(row)?, situation)?));
            let mut expected: Vec<_> = (0..count).filter(|&row| accept(row)).filter_map(scored).collect();
            expected.sort_by(|a, b| b.1.total_cmp(&a.1));
            expected.truncate(8);
            for simd in Simd::available() {
                assert_eq!(
                    query.best(simd, &covers, situation, |row, _| accept(row)).iter().collect::<Vec<_>>(),
                    expected
                );
            }
            kept += expected.len();
        }
    }
    assert!(kept > 400);
}
