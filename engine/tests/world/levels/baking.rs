//! What a bake makes of triangles: the navmesh, its pieces, and its network.

use populace::*;

use crate::game::Game;
use crate::shapes::*;

fn any_point(world: &World, random: &mut fastrand::Rng) -> [f32; 3] {
    let mut point = || {
        let x = random.f32() * 70.0;
        let z = random.f32() * 70.0;
        world
            .nearest_point(&Travel::default(), [x, hill(x, z), z], 1.0)
            .unwrap()
    };
    std::iter::repeat_with(&mut point).flatten().next().unwrap()
}

#[test]
fn the_same_input_gives_the_same_bytes_on_any_threads() {
    let bytes = |threads| {
        let host = Host::with_threads(threads);
        Bake::default()
            .run(&host, &hills(1), |_| {})
            .unwrap()
            .build(&host, |_| {})
            .unwrap()
            .to_bytes()
    };
    let first = bytes(1);
    assert!(first == bytes(3) && first == Level::from_bytes(&first).unwrap().to_bytes());
}

#[test]
fn the_navmesh_follows_uneven_ground_and_has_walls_only_where_something_stands() {
    for seed in 0..3 {
        let world = survey(&baked(&hills(seed)));
        let random = &mut fastrand::Rng::with_seed(seed);
        for [x, y, z] in (0..2000).map(|_| any_point(&world, random)) {
            assert_near(y, hill(x, z), 0.25);
        }
        for polygon in world.polygons([0.0; 3], 200.0).unwrap() {
            let sides = polygon
                .corners
                .iter()
                .zip(polygon.corners.iter().cycle().skip(1));
            for [x, _, z] in sides
                .zip(&polygon.walls)
                .filter(|side| *side.1)
                .map(|((a, b), _)| [0, 1, 2].map(|axis| a[axis].midpoint(b[axis])))
            {
                let round: Vec<_> = (0..64)
                    .map(|nth| libm::sincosf(nth as f32 / 20.0))
                    .map(|(a, b)| [[x - a, 5.0, z - b], [x + a, 5.0, z + b]])
                    .collect();
                let is_by_rock = world
                    .test_lines(LineKind::Sight, &round)
                    .unwrap()
                    .contains(&false);
                let is_in_rock = !world
                    .test_lines(LineKind::Sight, &[[[x, 5.0, z], [x, 9.0, z]]])
                    .unwrap()[0];
                assert!(
                    is_by_rock || is_in_rock || x.min(z) < 1.0 || x.max(z) > 69.0,
                    "seed {seed} has a wall at {x}, {z}"
                );
            }
        }
    }
}

#[test]
fn the_network_lies_on_the_navmesh_and_agrees_with_it() {
    let mut level = baked(&hills(4));
    let travel = Travel::default();
    level.add_road(
        &[[-30.0, 0.0, 0.5], [0.5, hill(0.5, 0.5), 0.5]],
        &Way::new(&["road"], 2.0),
    );
    let world = survey(&level);
    let random = &mut fastrand::Rng::with_seed(4);
    let mut found = 0;
    for [from, to] in (0..300).map(|_| [(); 2].map(|()| any_point(&world, random))) {
        let path = world.path(&travel, from, to).unwrap();
        let route = world.route(&travel, from, to).unwrap();
        assert_eq!(path.is_some(), route.is_some(), "{from:?} to {to:?}");
        for (path, route) in path.iter().zip(&route) {
            let links = route.points.windows(2).chain(path.points.windows(2));
            links.for_each(|ends| assert!(is_on_mesh(&world, ends[0], ends[1]), "{ends:?}"));
            assert_near(
                world.path_costs(&travel, from, &[to]).unwrap()[0],
                path.cost,
                1e-3,
            );
            found += 1;
        }
    }
    assert!(found > 250);
    let long = world
        .path(&travel, [-30.0, 0.0, 0.5], any_point(&world, random))
        .unwrap()
        .unwrap();
    assert!(long.by_network && long.cost > 30.0);
}

#[test]
fn an_authored_link_bends_round_a_wall_and_is_refused_where_there_is_no_way() {
    let with_road = |geometry: &Geometry, end: f32| {
        let mut level = baked(geometry);
        level.add_road(
            &[[10.0, 0.0, 6.0], [end, 0.0, 6.0]],
            &Way::new(&["road"], 0.5),
        );
        level.build(&Host::default(), |_| {})
    };
    let game = crate::game::Game::in_level(
        &Host::default(),
        &with_road(&yard(), 30.0).unwrap(),
        "",
        &Settings::default(),
    );
    let mut cart = Travel::default();
    cart.profile = game.name("cart");
    let route = game
        .world
        .route(&cart, [10.0, 0.0, 6.0], [30.0, 0.0, 6.0])
        .unwrap()
        .unwrap();
    assert!(route.points.iter().any(|point| point[2] < 3.7), "{route:?}");

    let mut level = baked(&yard());
    level.add_road(
        &[[19.0, 0.0, 8.0], [23.0, 0.0, -9.0]],
        &Way::new(&["road"], 0.5),
    );
    let game = crate::game::Game::with(level, "", &Settings::default());
    let points = game
        .world
        .route(&cart, [19.0, 0.0, 8.0], [23.0, 0.0, -9.0])
        .unwrap()
        .unwrap()
        .points;
    assert!(
        points.len() > 3
            && points[..points.len() - 1].windows(2).all(|ends| is_on_mesh(
                &survey(&baked(&yard())),
                ends[0],
                ends[1]
            ))
    );

    let mut shut = yard();
    shut.meshes.push(block([19.0, 0.0], [23.0, 20.0], 1.0));
    assert!(
        with_road(&shut, 30.0)
            .err()
            .unwrap()
            .to_string()
            .contains("the link from [10.0, 0.0, 6.0]")
    );
    assert!(
        with_road(&shut, 21.0)
            .err()
            .unwrap()
            .to_string()
            .contains("the node at [21.0, 0.0, 6.0]")
    );
}

#[test]
fn each_size_of_agent_has_its_own_navmesh() {
    let mut bake = Bake::default();
    bake.agents.push(AgentSize::default());
    bake.agents[0].radius = 0.9;
    let world = survey(&bake.run(&Host::default(), &yard(), |_| {}).unwrap());
    let cost = |radius| {
        let mut travel = Travel::default();
        travel.radius = radius;
        world
            .path(&travel, [15.0, 0.0, 3.0], [25.0, 0.0, 3.0])
            .unwrap()
            .unwrap()
            .cost
    };
    assert_near(cost(0.3), 10.0, 0.05);
    assert_near(cost(0.5), 30.7, 1.0);
}

#[test]
fn an_agent_needs_headroom_and_takes_only_low_steps_and_gentle_slopes() {
    let is_passed = |mesh: Mesh, height: f32| {
        let world = survey(&baked(&geometry([floor([0.0; 2], [30.0, 6.0], 0.0), mesh])));
        world
            .path(&Travel::default(), [2.0, 0.0, 3.0], [28.0, height, 3.0])
            .unwrap()
            .is_some()
    };
    let roof = |height| {
        let mut roof = floor([10.0, 0.0], [15.0, 6.0], height);
        roof.surface.unwalkable = true;
        is_passed(roof, 0.0)
    };
    let rise = |run: f32, height: f32| {
        let mut upper = floor([10.0 + run, 0.0], [30.0, 6.0], height);
        upper.add_quad([
            [10.0, 0.0, 0.0],
            [10.0, 0.0, 6.0],
            [10.0 + run, height, 6.0],
            [10.0 + run, height, 0.0],
        ]);
        is_passed(upper, height)
    };
    assert_eq!(
        [
            roof(2.0),
            roof(1.6),
            rise(0.0, 0.5),
            rise(0.0, 0.8),
            rise(5.0, 4.0),
            rise(3.0, 4.0)
        ],
        [true, false, true, false, true, false]
    );
}

#[test]
fn pieces_that_are_baked_apart_join_at_their_seam() {
    let piece = |geometry: &Geometry, from: f32, to: f32| {
        let mut bake = Bake::default();
        bake.bounds = Some([[from, -20.0, -5.0], [to, 20.0, 75.0]]);
        LevelBuilder::from_bytes(
            &bake
                .run(&Host::default(), geometry, |_| {})
                .unwrap()
                .to_bytes(),
        )
        .unwrap()
    };
    let mut level = LevelBuilder::new();
    level.set_piece("west", piece(&hills(2), -5.0, 41.3));
    level.set_piece("east", piece(&hills(2), 41.3, 75.0));
    let whole = survey(&baked(&hills(2)));
    let joined = survey(&level);
    let random = &mut fastrand::Rng::with_seed(2);
    let pairs: Vec<_> = (0..200)
        .map(|_| [(); 2].map(|()| any_point(&whole, random)))
        .collect();
    let is_alike =
        |&&[from, to]: &&[[f32; 3]; 2]| match (cost(&whole, from, to), cost(&joined, from, to)) {
            (Some(one), Some(other)) => (one - other).abs() < 0.5 + 0.05 * one,
            (one, other) => one == other,
        };
    assert!(pairs.iter().filter(is_alike).count() >= 196);
    assert_eq!(
        joined.test_lines(LineKind::Sight, &pairs).unwrap(),
        whole.test_lines(LineKind::Sight, &pairs).unwrap()
    );

    // Each side knows only its own floor, and one is baked again alone.
    let ends = ([5.0, 0.0, 5.0], [60.0, 0.0, 5.0]);
    level.set_piece(
        "west",
        piece(&geometry([floor([0.0; 2], [41.3, 10.0], 0.0)]), -5.0, 41.3),
    );
    level.set_piece(
        "east",
        piece(
            &geometry([floor([41.3, 0.0], [70.0, 10.0], 0.0)]),
            41.3,
            75.0,
        ),
    );
    assert_near(cost(&survey(&level), ends.0, ends.1), 55.0, 0.01);
    level.set_piece(
        "east",
        piece(
            &geometry([
                floor([41.3, 0.0], [70.0, 10.0], 0.0),
                block([50.0, 0.0], [51.0, 10.0], 3.0),
            ]),
            41.3,
            75.0,
        ),
    );
    assert_eq!(cost(&survey(&level), ends.0, ends.1), None);
}

#[test]
fn a_level_is_baked_and_asked_about_in_the_space_of_the_host() {
    let mut host = Host::default();
    let mut geometry = yard();
    host.space.up = Up::Z;
    host.space.left_handed = true;
    host.space.units_per_metre = 100.0;
    let theirs = |[x, y, z]: [f32; 3]| [x * 100.0, z * 100.0, y * 100.0];
    geometry
        .meshes
        .iter_mut()
        .flat_map(|mesh| &mut mesh.vertices)
        .for_each(|vertex| *vertex = theirs(*vertex));
    geometry.flip();
    let world = World::for_tools(
        &host,
        &Bake::default()
            .run(&host, &geometry, |_| {})
            .unwrap()
            .build(&host, |_| {})
            .unwrap(),
    )
    .unwrap();
    let path = world
        .path(
            &Travel::default(),
            theirs([15.0, 0.0, 8.0]),
            theirs([25.0, 0.0, 8.0]),
        )
        .unwrap()
        .unwrap();
    assert_near(path.cost, 1410.0, 40.0);
    assert_near(
        distance(path.points[1], theirs([19.45, 0.0, 3.45])),
        0.0,
        25.0,
    );
}

#[test]
fn a_spiral_of_many_turns_in_one_tile_can_be_climbed() {
    for (turns, inner, outer, middle) in [
        (3, 2.0, 5.0, 16.0),
        (6, 2.0, 5.0, 14.3),
        (4, 1.0, 2.5, 12.1),
        (5, 4.0, 8.0, 17.7),
    ] {
        let at = |radius: f32, step: u32| {
            let (sine, cosine) = libm::sincosf(step as f32 / 24.0 * std::f32::consts::TAU);
            [
                middle + radius * cosine,
                step as f32 / 8.0,
                middle + radius * sine,
            ]
        };
        let mut ramp = floor([2.0; 2], [30.0; 2], 0.0);
        (0..turns * 24).for_each(|step| {
            ramp.add_quad([
                at(inner, step),
                at(inner, step + 1),
                at(outer, step + 1),
                at(outer, step),
            ])
        });
        let world = survey(&baked(&geometry([ramp])));
        let goal = at(inner.midpoint(outer), turns * 24 - 6);
        let path = world
            .path(&Travel::default(), [3.0, 0.0, 3.0], goal)
            .unwrap()
            .unwrap();
        assert!(
            distance(path.points[path.points.len() - 1], goal) < 0.3
                && world
                    .connected(&Travel::default(), [3.0, 0.0, 3.0], goal)
                    .unwrap()
        );
    }
}

#[test]
fn any_heap_of_triangles_on_the_lines_between_voxels_bakes() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..6 {
        let mut heap = floor([0.0; 2], [9.0; 2], 0.0);
        for first in (4..4000).step_by(3) {
            let corner = [120, 40, 120].map(|most| random.i32(0..most));
            heap.vertices.extend(
                [(); 3].map(|()| corner.map(|axis| (axis + random.i32(-6..6)) as f32 * 0.075)),
            );
            heap.triangles.push([first, first + 1, first + 2]);
        }
        assert!(
            cost(
                &survey(&baked(&geometry([heap, floor([-9.0; 2], [-1.0; 2], 0.0)]))),
                [-8.0, 0.0, -8.0],
                [-2.0, 0.0, -2.0]
            )
            .is_some()
        );
    }
}

#[test]
fn nobody_steps_onto_a_low_mesh_that_is_unwalkable_unless_a_plank_lies_over_it() {
    let mut pond = geometry([
        floor([0.0; 2], [20.0, 6.0], 0.0),
        block([8.0, 0.0], [12.0, 6.0], 0.1),
    ]);
    assert_eq!(
        cost(&survey(&baked(&pond)), [2.0, 0.0, 3.0], [18.0, 0.0, 3.0]),
        None
    );
    pond.meshes.push(floor([7.0, 2.0], [13.0, 4.0], 0.2));
    assert_near(
        cost(&survey(&baked(&pond)), [2.0, 0.0, 3.0], [18.0, 0.0, 3.0]),
        16.0,
        0.1,
    );
}

#[test]
fn a_marker_belongs_to_the_piece_that_it_stands_in_and_a_door_may_lie_on_the_seam() {
    let mut geometry = yard();
    let mut level = LevelBuilder::new();
    geometry.markers.extend([
        door(),
        Marker::new("camp", MarkerKind::Spawner, "guard", [5.0, 0.0, 5.0]),
    ]);
    for (name, from, markers) in [("west", 0.0, 1), ("east", 20.0, 0)] {
        let mut bake = Bake::default();
        bake.bounds = Some([[from, -5.0, 0.0], [from + 20.0, 5.0, 20.0]]);
        let piece = bake.run(&Host::default(), &geometry, |_| {}).unwrap();
        assert!(
            survey(&piece).markers().len() == markers && survey(&piece).gate_state("door").is_err()
        );
        level.set_piece(name, piece);
    }
    let mut world = survey(&level);
    assert_near(cost(&world, [15.0, 0.0, 3.0], [25.0, 0.0, 3.0]), 10.0, 0.1);
    world.set_gate("door", GateState::Locked, None).unwrap();
    assert_near(cost(&world, [15.0, 0.0, 3.0], [25.0, 0.0, 3.0]), 29.0, 0.5);
}

#[test]
fn a_slot_in_its_furniture_is_entered_from_the_floor_and_what_is_out_of_reach_is_logged() {
    let mut geometry = yard();
    let mut host = Host::default();
    let lines = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    geometry.meshes.push(block([8.0, 8.0], [11.0, 10.5], 0.7));
    geometry.meshes[3].surface.unwalkable = false;
    let walled_up = Marker::new("cellar", MarkerKind::Door, "", [20.0, 0.0, 9.0]);
    geometry.markers.extend([
        Marker::new("inn", MarkerKind::Station, "table", [9.5, 0.0, 9.2]),
        walled_up,
    ]);
    geometry.markers.extend([Marker::new(
        "nest",
        MarkerKind::Spawner,
        "guard",
        [5.0, 9.0, 5.0],
    )]);
    geometry.markers[1].size = door().size;
    let log = std::sync::Arc::clone(&lines);
    host.log = Some(std::sync::Arc::new(move |_, line: &str| {
        log.lock().unwrap().push(line.to_owned())
    }));
    let level = baked(&geometry).build(&host, |_| {}).unwrap();
    let lines = lines.lock().unwrap().clone();
    assert!(
        lines.len() == 2 && lines[0].contains("`nest`") && lines[1].contains("`cellar`"),
        "{lines:?}"
    );

    let mut game = crate::game::Game::in_level(
        &Host::default(),
        &level,
        crate::game::DINER,
        &Settings::lockstep(),
    );
    game.world
        .create(&NewObject::new("diner", [2.0, 0.0, 2.0]))
        .unwrap();
    game.play(12.0);
    assert_eq!(game.count(EventKind::NeedStarted), 1);
}

#[test]
fn one_out_of_sight_cuts_no_corner_on_its_way_to_a_slot() {
    // A corridor leads into a hall, and the slot is just round the corner.
    let mut level = LevelBuilder::new();
    level.add_polygon(&rectangle([8.0, 970.0], [16.0, 971.0], 0.0), "ground", 0.0);
    level.add_polygon(&rectangle([16.0, 967.0], [26.0, 974.0], 0.0), "ground", 0.0);
    level.add_static(
        NewStatic::new("spot")
            .label("spot")
            .slot([16.2, 0.0, 971.35], [1.0, 0.0, 0.0]),
    );
    let content = r#"
        types.idler.needs = ["visit"]
        needs.visit = { label = "spot", every = "1 s", lasts = "1 min" }"#;
    let mut game = Game::with(level, content, &Settings::lockstep());
    let idler = game
        .world
        .create(&NewObject::new("idler", [9.0, 0.0, 970.5]))
        .unwrap();
    for _ in 0..200 {
        game.play(0.2);
        let [x, _, z] = game.object(idler).position;
        assert!(x >= 16.0 || z <= 971.0, "it is in the wall at {x}, {z}");
    }
    assert_eq!(game.count(EventKind::NeedStarted), 1);
}
