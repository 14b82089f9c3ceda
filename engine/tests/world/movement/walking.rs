//! Real NPCs on the navmesh, on wheels and in the air.

use glam::Vec3;
use populace::*;

use crate::game::Game;
use crate::shapes::*;

const TYPES: &str = "types = { walker = {}, bird.profile = 'bird', hosted.profile = 'hosted' }\n\
                     profiles.hosted = { costs = { ground = 1 }, host_moves = true }";

fn begin(level: LevelBuilder) -> Game {
    Game::with(level, TYPES, &Settings::lockstep())
}

fn send(game: &mut Game, type_name: &str, from: [f32; 3], to: [f32; 3]) -> ObjectId {
    let object = game.world.create(&NewObject::new(type_name, from)).unwrap();
    game.world.keep_real(object, true).unwrap();
    game.play(game.step.max(0.1) * 3.0);
    game.world.send(object, &Errand::new(to)).unwrap();
    object
}

/// Plays until the errand of `object` ends. Returns where it was in each frame, and that event.
fn track(game: &mut Game, object: ObjectId, seconds: f32) -> (Vec<Vec3>, Event) {
    let mut points = Vec::new();
    let ends = [
        EventKind::Arrived,
        EventKind::NoRoute,
        EventKind::ErrandDropped,
    ];
    while (points.len() as f32) < seconds / game.step {
        points.push(game.bodies[&object].position.into());
        game.play(game.step);
        if let Some(place) = game
            .events
            .iter()
            .position(|event| event.object == object && ends.contains(&event.kind))
        {
            points.push(game.bodies[&object].position.into());
            return (points, game.events.remove(place));
        }
    }
    panic!(
        "it is still under way:\n{}",
        game.world.explain(object).unwrap()
    );
}

fn length(points: &[Vec3]) -> f32 {
    points
        .windows(2)
        .map(|pair| pair[0].distance(pair[1]))
        .sum()
}

fn assert_on_mesh(game: &Game, points: &[Vec3]) {
    for &point in points {
        let near = game
            .world
            .nearest_point(&Travel::default(), point.into(), 1.0)
            .unwrap()
            .map(Vec3::from);
        assert!(
            near.is_some_and(
                |near| (near - point).with_y(0.0).length() < 0.1 && (near - point).y.abs() < 0.4
            ),
            "{point}"
        );
    }
}

#[test]
fn a_walker_takes_a_short_smooth_way_and_stops_at_its_goal_at_any_time_step() {
    let from = [15.0, 0.0, 7.0];
    let to = [15.0, 3.0, 7.0];
    for step in [1.0 / 240.0, 1.0 / 60.0, 0.1, 0.5, 2.0] {
        let mut game = begin(baked(&house()));
        game.step = step;
        let walker = send(&mut game, "walker", from, to);
        let (points, end) = track(&mut game, walker, 90.0);
        assert_eq!(end.kind, EventKind::Arrived, "{step}");
        assert_on_mesh(&game, &points);
        assert!(
            length(&points) < 1.12 * cost(&game.world, from, to).unwrap(),
            "{step}: {}",
            length(&points)
        );
        let left: Vec<_> = points
            .iter()
            .map(|point| point.distance(to.into()))
            .skip_while(|&left| left > 2.5)
            .collect();
        assert!(
            left.is_sorted_by(|a, b| a + 0.01 >= *b) && left[left.len() - 1] < 0.2,
            "{step}: {left:?}"
        );
        let moves: Vec<_> = points
            .windows(2)
            .filter_map(|pair| (pair[1] - pair[0]).with_y(0.0).try_normalize())
            .collect();
        let sharpest = moves
            .windows(2)
            .map(|pair| pair[0].angle_between(pair[1]))
            .fold(0.0, f32::max);
        assert!(
            step > 0.02 || sharpest < 0.35,
            "{step}: it turns by {sharpest}"
        );
    }
}

#[test]
fn a_walker_does_not_bear_right_for_one_who_stands_beyond_its_goal() {
    let mut game = crate::game::on_field(TYPES, []);
    let stander = game.place("walker", 12.0, 0.0);
    game.world.keep_real(stander, true).unwrap();
    let walker = send(&mut game, "walker", [7.0, 0.0, 0.0], [9.5, 0.0, 0.0]);
    let (points, end) = track(&mut game, walker, 10.0);
    assert!(
        end.kind == EventKind::Arrived && points.iter().all(|point| point.z.abs() < 0.005),
        "{points:?}"
    );
}

#[test]
fn walkers_cross_any_hills() {
    let mut game = begin(baked(&hills(6)));
    let mut random = fastrand::Rng::with_seed(6);
    game.play(0.1);
    for _ in 0..12 {
        let [from, to] = [(); 2].map(|()| {
            game.world
                .random_point(
                    &Travel::default(),
                    [35.0, hill(35.0, 35.0), 35.0],
                    50.0,
                    random.u64(..),
                )
                .unwrap()
                .unwrap()
        });
        let walker = send(&mut game, "walker", from, to);
        let (points, end) = track(&mut game, walker, 150.0);
        let flat: Vec<_> = points.iter().map(|point| point.with_y(0.0)).collect();
        assert!(
            end.kind == EventKind::Arrived
                && length(&flat) < 1.2 * cost(&game.world, from, to).unwrap() + 1.0,
            "{from:?} to {to:?}"
        );
        assert_on_mesh(&game, &points);
        game.world.remove(walker).unwrap();
    }
}

#[test]
fn a_walker_goes_round_the_player_and_another_but_heeds_nobody_on_another_floor() {
    let pass = |height: f32, is_player: bool| {
        let mut game = begin(baked(&house()));
        let other = match is_player {
            true => game
                .world
                .create(&NewObject::player("player", [15.0, height, 6.0]))
                .unwrap(),
            false => send(
                &mut game,
                "walker",
                [19.0, height, 6.0],
                [11.0, height, 6.0],
            ),
        };
        let walker = send(&mut game, "walker", [11.0, 0.0, 6.0], [19.0, 0.0, 6.0]);
        let mut nearest = f32::MAX;
        for _ in 0..600 {
            game.play(game.step);
            let offset =
                Vec3::from(game.object(walker).position) - Vec3::from(game.object(other).position);
            nearest = nearest.min(offset.with_y(0.0).length());
        }
        assert_near(
            distance(game.object(walker).position, [19.0, 0.0, 6.0]),
            0.0,
            0.2,
        );
        nearest
    };
    for is_player in [true, false] {
        assert!(pass(0.0, is_player) > 0.55 && pass(3.0, is_player) < 0.05);
    }
}

#[test]
fn a_walker_turns_from_a_crate_that_is_dropped_in_its_way_and_fails_when_there_is_no_other() {
    let mut game = begin(baked(&yard()));
    let goal = [30.0, 0.0, 3.0];
    let walker = send(&mut game, "walker", [5.0, 0.0, 3.0], goal);
    game.play(4.0);
    game.world
        .add_prop(&Prop::new([20.0, 0.0, 3.0], [1.0; 3]))
        .unwrap();
    let (points, end) = track(&mut game, walker, 60.0);
    assert!(end.kind == EventKind::Arrived && points.iter().any(|point| point.z > 16.0));

    game.world
        .add_prop(&Prop::new([20.0, 0.0, 18.0], [1.0, 1.0, 4.0]))
        .unwrap();
    game.world
        .send(walker, &Errand::new([5.0, 0.0, 3.0]))
        .unwrap();
    let (points, end) = track(&mut game, walker, 60.0);
    assert!(
        end.reason == Reason::Blocked && points.iter().all(|point| point.x > 20.0),
        "{end:?}"
    );
}

#[test]
fn one_that_is_stuck_tries_other_ways_and_then_gives_up() {
    let mut game = begin(baked(&yard()));
    let walker = send(&mut game, "walker", [5.0, 0.0, 10.0], [15.0, 0.0, 10.0]);
    let mut sides = [false; 2];
    game.moves = false;
    while !game
        .world
        .explain(walker)
        .unwrap()
        .contains("stuck 3 times")
    {
        game.play(0.1);
        let aside = game.intent(walker).unwrap().velocity[2];
        sides[usize::from(aside > 0.0)] |= aside.abs() > 0.5;
        assert!(game.world.stats().frames < 3600);
    }
    assert_eq!(
        (sides, track(&mut game, walker, 30.0).1.reason),
        ([true; 2], Reason::Stuck)
    );
}

#[test]
fn a_walker_gets_round_something_that_only_the_host_knows_of() {
    let mut game = begin(baked(&yard()));
    let walker = send(&mut game, "walker", [5.0, 0.0, 10.0], [15.0, 0.0, 10.0]);
    for _ in 0..40 * 60 {
        let before = game.bodies[&walker];
        game.play(game.step);
        let [x, _, z] = game.bodies[&walker].position;
        if (10.0..11.0).contains(&x) && (9.2..10.8).contains(&z) {
            game.bodies.insert(walker, before);
        }
    }
    assert_eq!(game.count(EventKind::Arrived), 1);
}

#[test]
fn a_walker_has_the_host_take_it_through_a_door() {
    let mut geometry = yard();
    geometry.markers.push(door());
    let mut game = begin(baked(&geometry));
    let walker = send(&mut game, "walker", [15.0, 0.0, 5.0], [25.0, 0.0, 1.0]);
    game.play(5.0);
    let cross = *game
        .commands
        .iter()
        .find(|command| command.kind == CommandKind::Cross)
        .unwrap();
    assert!(
        distance(game.object(walker).position, [19.2, 0.0, 3.0]) < 0.45
            && cross.destination[0] > 20.5,
        "{cross:?} {}",
        game.world.explain(walker).unwrap()
    );
    game.bodies.get_mut(&walker).unwrap().position = cross.destination;
    game.outcomes
        .push(Outcome::new(cross.id, OutcomeKind::Done));
    assert_eq!(track(&mut game, walker, 6.0).1.kind, EventKind::Arrived);
}

#[test]
fn a_vehicle_keeps_to_its_lane_and_its_turning_circle() {
    let mut level = LevelBuilder::new();
    level.add_road(
        &[[0.0; 3], [40.0, 0.0, 0.0], [40.0, 0.0, 40.0]],
        &Way::new(&["road"], 6.0),
    );
    let mut game = Game::with(
        level,
        "types.wagon = { profile = 'cart', walk_speed = 3 }",
        &Settings::lockstep(),
    );
    let wagon = send(&mut game, "wagon", [0.0; 3], [40.0, 0.0, 40.0]);
    for goal in [[40.0, 0.0, 40.0], [0.0; 3]] {
        game.world.send(wagon, &Errand::new(goal)).unwrap();
        let (points, end) = track(&mut game, wagon, 60.0);
        let moves: Vec<_> = points
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .filter(|by| by.length() > 0.01)
            .collect();
        assert!(moves.windows(2).all(
            |pair| pair[0].normalize().cross(pair[1].normalize()).length()
                <= pair[1].length() / 2.5 + 2e-3
        ));
        assert!(
            end.kind == EventKind::Arrived
                && points
                    .iter()
                    .all(|point| point.z.abs().min((point.x - 40.0).abs()) < 3.0)
        );
        let side = if goal[0] > 0.0 { 1.0 } else { -1.0 };
        assert!(
            points
                .iter()
                .filter(|point| (22.0..28.0).contains(&point.x))
                .all(|point| point.z * side > 0.2)
        );
    }
}

#[test]
fn a_flier_takes_off_crosses_in_clear_air_and_lands_on_the_mesh() {
    let mut game = begin(baked(&geometry([
        floor([0.0; 2], [120.0, 20.0], 0.0),
        block([50.0, 0.0], [60.0, 20.0], 25.0),
    ])));
    let bird = send(&mut game, "bird", [5.0, 0.0, 10.0], [110.0, 0.0, 10.0]);
    let (points, end) = track(&mut game, bird, 60.0);
    let moves: Vec<_> = points
        .windows(2)
        .map(|pair| [pair[0], pair[1]].map(|point| (point + Vec3::Y * 0.3).into()))
        .collect();
    assert!(
        end.kind == EventKind::Arrived
            && !game
                .world
                .test_lines(LineKind::Sight, &moves)
                .unwrap()
                .contains(&false)
    );
    assert!(
        points[points.len() - 1].distance(Vec3::new(110.0, 0.0, 10.0)) < 0.3
            && !game.intent(bird).unwrap().flying
    );
}

#[test]
fn a_host_that_moves_bodies_itself_gets_a_destination_and_can_refuse_it() {
    let mut game = begin(baked(&yard()));
    let hosted = send(&mut game, "hosted", [5.0, 0.0, 10.0], [30.0, 0.0, 10.0]);
    game.play(0.5);
    let command = *game.commands.last().unwrap();
    assert_eq!(
        (
            command.kind,
            command.destination,
            game.intent(hosted).unwrap().velocity
        ),
        (CommandKind::Move, [30.0, 0.0, 10.0], [0.0; 3])
    );
    game.outcomes
        .push(Outcome::new(command.id, OutcomeKind::Failed));
    assert_eq!(track(&mut game, hosted, 1.0).1.reason, Reason::Blocked);
}

#[test]
fn one_that_is_not_real_goes_straight_across_a_polygon_and_takes_diagonals_over_open_ground() {
    let mut game = begin(baked(&geometry([floor([0.0; 2], [130.0; 2], 0.0)])));
    let goals = [[38.0, 0.0, 35.0], [112.0, 0.0, 112.0]];
    game.viewers[0] = [-50.0, 0.0, 70.0];
    let walker = game
        .world
        .create(&NewObject::new("walker", [35.0, 0.0, 35.0]))
        .unwrap();
    for (goal, seconds) in goals.into_iter().zip([3.0, 95.0]) {
        game.world.send(walker, &Errand::new(goal)).unwrap();
        game.play(seconds);
        assert_eq!(
            (game.presence(walker), game.object(walker).position),
            (Presence::Bulk, goal)
        );
    }
}

#[test]
fn lines_at_gaps_that_lie_one_above_the_other_do_not_wait_for_each_other() {
    let seconds = |floors: &[f32]| {
        let mut storeys = geometry(floors.iter().map(|&y| floor([0.0; 2], [30.0, 12.0], y)));
        storeys.meshes.extend([
            block([14.0, 0.0], [15.0, 5.0], 9.0),
            block([14.0, 7.0], [15.0, 12.0], 9.0),
        ]);
        let mut game = begin(baked(&storeys));
        for (&y, nth) in floors.iter().flat_map(|y| (0..24).map(move |nth| (y, nth))) {
            let x = [5.0, 21.0][nth % 2] + (nth / 8) as f32;
            let z = 4.5 + (nth / 2 % 4) as f32;
            let walker = game
                .world
                .create(&NewObject::new("walker", [x, y, z]))
                .unwrap();
            game.world
                .send(walker, &Errand::new([30.0 - x, y, z]))
                .unwrap();
        }
        (1..90).find(|_| {
            game.play(1.0);
            game.count(EventKind::Arrived) == 24 * floors.len()
        })
    };
    assert!(seconds(&[0.0, 3.0, 6.0]).unwrap() * 2 < seconds(&[0.0]).unwrap() * 3);
}
