//! Building a network from roads, templates and pieces.

use populace::*;

use crate::game::*;

fn at(x: f32, z: f32) -> [f32; 3] {
    [x, 0.0, z]
}

fn roads(lines: &[(&str, &[[f32; 3]])]) -> LevelBuilder {
    let mut level = LevelBuilder::new();
    lines
        .iter()
        .for_each(|(property, points)| level.add_road(points, &Way::new(&[property], 4.0)));
    level
}

fn cost(game: &Game, from: [f32; 3], to: [f32; 3]) -> Option<f32> {
    game.world
        .route(&Travel::default(), from, to)
        .unwrap()
        .map(|route| route.cost.round())
}

#[test]
fn roads_meet_where_they_share_a_point_and_no_link_is_over_25_metres() {
    let level = roads(&[
        ("road", &[at(0.0, 0.0), at(130.0, 0.0), at(200.0, 0.0)]),
        ("road", &[at(130.0, 0.5), at(130.0, 90.0)]),
        ("road", &[at(60.0, -20.0), at(60.0, 20.0)]),
    ]);
    let game = Game::with(level, "", &Settings::lockstep());
    let route = game
        .world
        .route(&Travel::default(), at(0.0, 0.0), at(130.0, 90.0))
        .unwrap()
        .unwrap();
    assert!(
        route.cost.round() == 220.0
            && route
                .points
                .windows(2)
                .all(|pair| (0..3).all(|axis| (pair[0][axis] - pair[1][axis]).abs() <= 25.0))
    );
    assert_eq!(
        cost(&game, at(0.0, 0.0), at(60.0, 20.0)),
        None,
        "the third only passes over the first"
    );
}

#[test]
fn a_template_is_turned_and_joined_and_its_keys_get_a_prefix() {
    let mut house = LevelBuilder::new();
    let step = house.add_node(at(0.0, 0.0));
    let hall = house.add_node(at(3.0, 0.0));
    house.add_link(step, hall);
    house.mark_seam(step);
    house.add_gate(Gate::new("door", "door", at(0.0, 0.0), at(3.0, 0.0)));
    house.add_static(
        NewStatic::new("table")
            .label("table")
            .slot(at(4.0, 1.0), at(1.0, 0.0)),
    );
    let mut level = roads(&[("road", &[at(0.0, 0.0), at(20.0, 0.0)])]);
    level.add_template(&house, "a/", at(0.0, 0.0), at(0.0, 1.0));
    level.add_template(&house, "b/", at(20.0, 0.0), at(0.0, -1.0));
    let mut game = Game::with(level.clone(), DINER, &Settings::lockstep());
    assert_eq!(
        (
            cost(&game, at(0.0, 3.0), at(20.0, -3.0)),
            game.world.gate_key(1)
        ),
        (Some(30.0), Some("b/door"))
    );
    game.world
        .set_gate("a/door", GateState::Locked, None)
        .unwrap();
    game.play(0.1);
    let diner = game.create("diner", 0.0);
    game.play(1.0);
    assert_eq!(game.intent(diner).unwrap().stop_position, at(21.0, -4.0));

    level.add_template(&house, "a/", at(9.0, 9.0), at(1.0, 0.0));
    assert!(
        level
            .build(&Host::default(), |_| {})
            .err()
            .unwrap()
            .to_string()
            .contains("gate `a/door`: another has the same key")
    );
}

#[test]
fn a_piece_is_added_replaced_and_removed_in_a_running_world_and_an_older_save_still_loads() {
    let host = Host::default();
    let mut level = roads(&[
        ("road", &[at(0.0, 0.0), at(0.0, 100.0)]),
        ("road", &[at(50.0, 0.0), at(50.0, 100.0)]),
    ]);
    let mut game = Game::with(level.clone(), "[types.courier]", &Settings::lockstep());
    let courier = game.create("courier", 0.0);
    game.world
        .send(courier, &Errand::new(at(0.0, 100.0)))
        .unwrap();
    game.world
        .add_area(Area::new(at(50.0, 10.0), 1.0, 3.0), None)
        .unwrap();
    game.play(5.0);
    let before = game.world.save(b"");
    for (bridge, expected) in [
        (Some(0.0), Some(200.0)),
        (Some(100.0), Some(150.0)),
        (None, None),
        (Some(100.0), Some(150.0)),
    ] {
        level.remove_piece("bridge");
        if let Some(z) = bridge {
            level.set_piece(
                "bridge",
                LevelBuilder::from_bytes(
                    &roads(&[("road", &[at(0.0, z), at(50.0, z)])]).to_bytes(),
                )
                .unwrap(),
            );
        }
        let prepared =
            PreparedLevel::new(&host, &level.build(&host, |_| {}).unwrap(), &game.content).unwrap();
        assert_eq!(game.world.swap_level(prepared).unwrap(), []);
        game.play(0.2);
        assert_eq!(
            (
                cost(&game, at(0.0, 0.0), at(50.0, 100.0)),
                game.object(courier).moving
            ),
            (expected, true)
        );
    }
    assert_eq!(game.kinds(), [CommandKind::Spawn]);
    assert!(!game.world.load(&before).unwrap().exact);
    game.bodies.clear();
    game.play(90.0);
    assert_eq!(
        (
            game.count(EventKind::Arrived),
            cost(&game, at(50.0, 0.0), at(50.0, 100.0))
        ),
        (1, Some(150.0))
    );
}

#[test]
fn travellers_keep_to_the_lane_of_their_profile_each_on_a_line_of_its_own() {
    let mut level = LevelBuilder::new();
    let way = Way::new(&["road"], 6.0).lane(&["trail"], 4.0, 2.0, Direction::Both);
    level.add_road(
        &(0..=20)
            .map(|node| at(node as f32 * 10.0, 0.0))
            .collect::<Vec<_>>(),
        &way,
    );
    let mut game = Game::with(
        level,
        "[profiles.walker]\ndefault = true\ncosts = { trail = 1, road = 2 }\n[types.a]",
        &Settings::lockstep(),
    );
    game.viewers = vec![[100.0, 0.0, 200.0]];
    let groups = [
        ("a", 0.0, 3.0..5.0),
        ("cart", 0.0, 0.0..3.0),
        ("cart", 200.0, -3.0..0.0),
    ]
    .map(|(name, x, lane)| {
        let objects = [(); 10].map(|()| game.create(name, x));
        objects.iter().for_each(|&object| {
            game.world
                .send(object, &Errand::new(at(200.0 - x, 0.0)))
                .unwrap()
        });
        (objects, lane)
    });
    game.play(30.0);
    for (objects, lane) in groups {
        let lines = objects.map(|object| game.object(object).position[2]);
        assert!(
            lines.iter().all(|line| lane.contains(line))
                && lines.iter().any(|line| (line - lines[0]).abs() > 0.4),
            "{lines:?}"
        );
    }
}

#[test]
fn the_road_ahead_keeps_to_the_road_and_goes_straight_at_a_fork() {
    let main = [at(0.0, 0.0), at(20.0, 0.0), at(30.0, 10.0), at(40.0, 20.0)];
    let level = roads(&[
        ("road", &main),
        ("trail", &[at(20.0, 0.0), at(40.0, 0.0)]),
        ("road", &[at(30.0, 10.0), at(20.0, 20.0)]),
    ]);
    let game = Game::with(
        level,
        "[types.pony]\nprofile = 'rider'",
        &Settings::lockstep(),
    );
    let mut travel = Travel::default();
    travel.profile = game.name("rider");
    let ahead = game
        .world
        .road_ahead(&travel, at(1.0, 0.0), at(1.0, 0.0), 500.0)
        .unwrap();
    assert_eq!(
        ahead
            .iter()
            .map(|point| [point[0].round(), point[2].round()])
            .collect::<Vec<_>>(),
        [[20.0, 1.0], [29.0, 11.0], [39.0, 21.0]]
    );
    travel.profile = game.name("animal");
    assert!(
        game.world
            .nearest_node(&travel, at(0.0, 0.0))
            .unwrap_err()
            .to_string()
            .contains("no type or ferry")
    );
}
