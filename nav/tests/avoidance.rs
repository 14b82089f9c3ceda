//! Local avoidance on every back end, against a plain search of velocities.

use glam::Vec2;
use populace_core::Random;
use populace_core::lanes::Simd;
use populace_nav::{Avoidance, Disc, Wish};

const HORIZON: f32 = 1.5;

/// How far apart two discs stay within the horizon.
fn gap(own: &Disc, velocity: Vec2, other: &Disc, other_velocity: Vec2) -> f32 {
    let offset = other.place - own.place;
    let closing = velocity - other_velocity;
    let time = (offset.dot(closing) / closing.length_squared().max(1e-9)).clamp(0.0, HORIZON);
    (offset - closing * time).length() - own.radius - other.radius
}

fn solve(discs: &[Disc], wishes: &[Wish]) -> Vec<Vec2> {
    let run = |simd| {
        let mut velocities = vec![Vec2::NAN; wishes.len()];
        Avoidance {
            discs,
            wishes,
            horizon: HORIZON,
            parting: 0.4,
        }
        .run(simd, &mut velocities);
        velocities
    };
    assert!(Simd::available().all(|simd| run(simd) == run(Simd::PORTABLE)));
    run(Simd::PORTABLE)
}

#[test]
fn two_that_would_meet_share_the_smallest_change_that_keeps_them_apart() {
    let mut random = Random::new(1, 0);
    let mut swerved = 0;
    let mut vector =
        |most: f32| Vec2::new(random.between(-most, most), random.between(-most, most));
    let mut disc = |x: f32| Disc {
        place: vector(0.6) + Vec2::X * x,
        velocity: vector(0.7) - Vec2::X * x,
        radius: 0.35,
        yields: 1.0,
    };
    let discs: Vec<_> = (0..101).flat_map(|_| [disc(-1.0), disc(1.0)]).collect();
    let wish = |(own, disc): (&Disc, u32)| Wish {
        disc,
        velocity: own.velocity,
        speed: 9.0,
        neighbours: ([disc ^ 1; _], 1),
        ..Wish::default()
    };
    let velocities = solve(&discs, &discs.iter().zip(0..).map(wish).collect::<Vec<_>>());
    for ([a, b], [ours, theirs]) in discs.as_chunks().0.iter().zip(velocities.as_chunks().0) {
        let changes = (0..200 * 200)
            .map(|nth| Vec2::new((nth % 200) as f32, (nth / 200) as f32) / 100.0 - 1.0);
        let least = changes
            .filter(|&change| gap(a, a.velocity + change, b, b.velocity - change) >= 0.0)
            .map(Vec2::length)
            .fold(9.0, f32::min);
        assert!(gap(a, *ours, b, *theirs) > -1e-3);
        assert!(
            (ours.distance(a.velocity) - least).abs() < 0.015
                && (theirs.distance(b.velocity) - least).abs() < 0.015
        );
        swerved += usize::from(least > 0.05);
    }
    assert!(swerved > 30);
}

#[test]
fn walls_and_top_speed_hold_in_any_crush() {
    let mut random = Random::new(2, 0);
    let mut vector =
        |most: f32| Vec2::new(random.between(-most, most), random.between(-most, most));
    let discs: Vec<_> = (0..333)
        .map(|nth| Disc {
            place: vector(1.5),
            velocity: vector(2.0),
            radius: 0.3,
            yields: (nth % 3) as f32,
        })
        .collect();
    let wish = |disc: u32| Wish {
        disc,
        velocity: vector(1.0),
        speed: 1.5,
        neighbours: (
            std::array::from_fn(|nth| (disc + 1 + nth as u32) % 333),
            disc as usize % 11,
        ),
        walls: (
            std::array::from_fn(|nth| (vector(1.0).normalize(), nth as f32 * -0.2)),
            disc as usize % 5,
        ),
        ..Wish::default()
    };
    let wishes: Vec<_> = (0..333).map(wish).collect();
    for (wish, velocity) in wishes.iter().zip(solve(&discs, &wishes)) {
        assert!(
            velocity.length() < 1.501
                && wish.walls.0[..wish.walls.1]
                    .iter()
                    .all(|(normal, least)| velocity.dot(*normal) > least - 2e-3)
        );
    }
}

#[test]
fn one_that_stands_on_the_very_spot_of_another_gets_away() {
    let discs = [Disc {
        place: Vec2::new(55.0, -10.0),
        velocity: Vec2::ZERO,
        radius: 0.35,
        yields: 1.0,
    }; 2];
    let wish = Wish {
        velocity: Vec2::Y,
        speed: 2.0,
        neighbours: ([1; _], 1),
        ..Wish::default()
    };
    assert!(solve(&discs, &[wish])[0].length() > 0.9);
}
