//! Clocks, conditions, random streams and searches by distance.

use glam::Vec2;
use populace_core::lanes::Simd;
use populace_core::{ClockKind, Clocks, Condition, Duration, FactType, PointIndex, Random, SECOND};

#[test]
fn a_day_of_24_minutes_has_a_game_hour_in_each_minute() {
    let mut clocks = Clocks::new(23.0, 24 * 60 * SECOND);
    (0..2 * 60 * 60).for_each(|_| clocks.advance(1.0 / 60.0));
    assert!((clocks.hour() - 1.0).abs() < 1e-4, "{}", clocks.hour());
    assert_eq!(clocks.in_play(ClockKind::Game, 3600 * SECOND), 60 * SECOND);
}

#[test]
fn setting_the_hour_never_turns_the_game_clock_back() {
    let mut clocks = Clocks::new(9.0, 24 * 60 * SECOND);
    let start = clocks.game;
    clocks.set_hour(8.995);
    assert_eq!(clocks.game, start);
    clocks.set_hour(8.0);
    assert_eq!((clocks.game - start, clocks.play), (23 * 3600 * SECOND, 0));
}

#[test]
fn a_duration_names_its_clock() {
    let read = |value: toml::Value| {
        Duration::try_from(value).map(|duration| (duration.clock, duration.length))
    };
    assert_eq!(read("2.5s".into()), Ok((ClockKind::Play, 5 * SECOND / 2)));
    assert_eq!(
        read(" 8 game hours".into()),
        Ok((ClockKind::Game, 8 * 3600 * SECOND))
    );
    for bad in [
        3.into(),
        "3".into(),
        "0 s".into(),
        "-1 s".into(),
        "2,5 s".into(),
        "1 week".into(),
        "nan s".into(),
    ] {
        assert!(read(bad).is_err());
    }
}

fn facts() -> [(String, FactType); 4] {
    let mood = FactType::Choice(vec!["calm".into(), "angry".into()]);
    [
        ("a", FactType::Flag),
        ("b", FactType::Flag),
        ("x.y", FactType::Number),
        ("mood", mood),
    ]
    .map(|(a, b)| (a.into(), b))
}

/// A random condition, and whether it holds for `values`.
fn any_condition(random: &mut Random, values: [f32; 3], depth: usize) -> (String, bool) {
    let [mut left, right] =
        [(); 2].map(
            |()| match (depth, random.below(3), random.below(3) as f32) {
                (0, 2, n) => {
                    let x = values[2];
                    let nth = random.below(6);
                    let holds = [x < n, x <= n, x > n, x >= n, x == n, x != n][nth];
                    (
                        format!("x.y{}{n}", ["<", " <= ", " >", ">= ", "==", "!="][nth]),
                        holds,
                    )
                }
                (0, flag, _) => (facts()[flag].0.clone(), values[flag] == 1.0),
                _ => any_condition(random, values, depth - 1),
            },
        );
    if random.chance(0.3) {
        left = (format!("not {}", left.0), !left.1);
    }
    match random.chance(0.5) {
        true => (format!("({} and {})", left.0, right.0), left.1 && right.1),
        false => (format!("({} or {})", left.0, right.0), left.1 || right.1),
    }
}

fn holds(text: &str, values: [f32; 3]) -> bool {
    Condition::compile(text, &facts())
        .unwrap()
        .holds(|fact| values[fact.0 % 3])
}

#[test]
fn a_compiled_condition_agrees_with_its_text() {
    let mut random = Random::new(1, 0);
    for _ in 0..3000 {
        let values = [2, 2, 3].map(|end| random.below(end) as f32);
        let (text, expected) = any_condition(&mut random, values, 2);
        assert_eq!(holds(&text, values), expected, "{text} for {values:?}");
    }
    assert!(
        holds("a or b and x.y > 5", [1.0, 0.0, 0.0]),
        "`and` binds tighter than `or`"
    );
    assert!(holds(
        "mood == angry and true and not (false or mood != angry)",
        [1.0, 0.0, 0.0]
    ));
}

#[test]
fn a_faulty_condition_points_at_the_fault() {
    for (text, part, cause) in [
        ("a and x.z > 1", "x.z", "did you mean `x.y`"),
        ("a && b", "&&", "expected `and` or `or`"),
        ("x.y > 1,5", "1,5", "expected a number"),
        ("a > 1", ">", "true or false"),
        ("(x.y)", ")", "is a number"),
        ("(a", "", "expected `)`"),
        ("mood == clam", "clam", "did you mean `calm`"),
        ("mood > calm", ">", "is a word"),
        (&"(".repeat(5000), "(", "nests more than"),
    ] {
        let (span, message) = Condition::compile(text, &facts()).unwrap_err();
        assert!(
            &text[span] == part && message.contains(cause),
            "{text}: {message}"
        );
    }
}

#[test]
fn random_streams_repeat_for_a_seed_and_differ_from_each_other() {
    let first = |seed, stream| Random::new(seed, stream).bits();
    assert!(first(1, 2) == first(1, 2) && first(1, 2) != first(2, 1) && first(1, 2) != first(1, 3));
    let mut random = Random::new(1, 0);
    let mut counts = [0; 10];
    (0..100_000).for_each(|_| counts[random.below(10)] += 1);
    assert!(
        counts.iter().all(|count| (9600..10_400).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn the_nearest_accepted_points_in_range_come_first() {
    let mut random = Random::new(2, 0);
    for (count, size) in [(0, 1.0), (1, 1.0), (40, 0.0), (500, 30.0), (3000, 9000.0)] {
        let mut point =
            |size: f32| Vec2::new(random.between(-size, size), random.between(0.0, size / 3.0));
        let points: Vec<Vec2> = (0..count)
            .map(|n| point(if n % 2 == 0 { size } else { size / 20.0 }))
            .collect();
        let index = PointIndex::new(&(0..count).collect::<Vec<_>>(), |id| points[id as usize]);
        for turn in 0..200 {
            let centre = point(size * 2.0 + 1.0);
            let least = (turn % 3) as f32 * size / 4.0;
            let range = [least, least + size + 5.0];
            let accept = |id: u32| id % 4 != 3;
            let distance = |id: u32| points[id as usize].distance(centre);
            let mut expected: Vec<f32> =
                (0..count).filter(|&id| accept(id)).map(distance).collect();
            expected.retain(|distance| (range[0]..=range[1]).contains(distance));
            expected.sort_by(f32::total_cmp);
            let answers: Vec<Vec<u32>> = Simd::available()
                .map(|simd| index.nearest::<4>(simd, centre, range, accept).collect())
                .collect();
            assert!(answers.iter().all(|answer| *answer == answers[0]));
            let found: Vec<f32> = answers[0].iter().copied().map(distance).collect();
            assert!(
                expected.starts_with(&found) && found.is_empty() == expected.is_empty(),
                "{found:?}"
            );
        }
    }
}
