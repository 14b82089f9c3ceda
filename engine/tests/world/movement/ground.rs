//! Questions about the navmesh and sight, and what doors, props and areas do to those.

use populace::*;

use crate::game::Game;
use crate::shapes::*;

const WEST: [f32; 3] = [15.0, 0.0, 3.0];
const EAST: [f32; 3] = [25.0, 0.0, 3.0];
const ACROSS: [[f32; 3]; 2] = [[15.0, 1.5, 3.0], [25.0, 1.5, 3.0]];

/// Whether a look and a shot get through.
fn lines(world: &World, segment: [[f32; 3]; 2]) -> [bool; 2] {
    [LineKind::Sight, LineKind::Fire].map(|line| world.test_lines(line, &[segment]).unwrap()[0])
}

#[test]
fn each_question_keeps_to_the_right_floor() {
    let world = survey(&baked(&house()));
    let travel = &Travel::default();
    let below = [15.0, 0.0, 7.0];
    let above = [15.0, 3.0, 7.0];
    for (height, floor) in [(-0.5, 0.0), (1.0, 0.0), (2.2, 3.0), (4.5, 3.0)] {
        assert_near(
            world
                .nearest_point(travel, [15.0, height, 7.0], 2.0)
                .unwrap()
                .unwrap()[1],
            floor,
            0.1,
        );
    }
    assert_eq!(
        world.nearest_point(travel, [15.0, 9.0, 7.0], 2.0).unwrap(),
        None
    );
    let path = world.path(travel, below, above).unwrap().unwrap();
    assert!(
        path.cost > 24.0 && path.cost < 30.0 && path.points.len() > 3 && !path.portals.is_empty(),
        "{path:?}"
    );
    let costs = world
        .path_costs(travel, below, &[above, [18.0, 0.0, 3.0], [90.0, 0.0, 0.0]])
        .unwrap();
    assert_near(costs[0], path.cost, 0.3);
    assert_near(costs[1], 5.0, 0.01);
    assert_eq!(costs[2], None);

    let walk = |from, to| world.walk_line(travel, from, to).unwrap().unwrap();
    assert!(walk(below, [3.0, 0.0, 7.0]).clear && !walk(below, [16.0, 3.0, 7.0]).clear);
    let LineEnd {
        point: end,
        clear: is_clear,
        ..
    } = walk(above, [3.0, 3.0, 7.0]);
    assert!(
        !is_clear && distance(end, [10.4, 3.0, 7.0]) < 0.3,
        "{end:?}"
    );
    let points: Vec<_> = (0..200)
        .map(|seed| {
            world
                .random_point(travel, above, 3.0, seed)
                .unwrap()
                .unwrap()
        })
        .collect();
    assert!(points.iter().all(|&point| distance(point, above) <= 3.01));
    assert!((70..130).contains(&points.iter().filter(|point| point[0] < 15.0).count()));
}

#[test]
fn a_line_along_the_border_of_two_tiles_can_be_walked() {
    let world = survey(&baked(&geometry([floor([-40.0; 2], [40.0; 2], 0.0)])));
    for [x, z] in [
        [35.0, 0.0],
        [0.0, 35.0],
        [-35.0, 0.0],
        [0.0, -35.0],
        [35.0, 35.0],
        [35.0, -35.0],
    ] {
        assert!(
            world
                .walk_line(&Travel::default(), [-x, 0.0, -z], [x, 0.0, z])
                .unwrap()
                .unwrap()
                .clear,
            "{x}, {z}"
        );
    }
}

#[test]
fn a_profile_pays_for_the_floor_that_it_walks_on() {
    let mut geometry = geometry([floor([0.0; 2], [40.0, 20.0], 0.0)]);
    geometry.markers.push(Marker::new(
        "bog",
        MarkerKind::Volume,
        "mud",
        [20.0, 0.0, 0.0],
    ));
    geometry.markers[0].size = [4.0, 2.0, 16.0];
    let through = |mud: &str| {
        let content = format!("[profiles.walker]\ndefault = true\ncosts = {{ ground = 1{mud} }}");
        let mut game = Game::with(baked(&geometry), &content, &Settings::default());
        game.play(0.1);
        cost(&game.world, WEST, EAST)
    };
    assert_near(through(", mud = 1.5"), 12.0, 0.2);
    assert_near(through(", mud = 9"), 15.7, 0.4);
    assert_near(through(""), 15.7, 0.4);
}

#[test]
fn a_door_bars_the_way_and_the_view_as_its_state_says() {
    let mut geometry = yard();
    geometry.markers.push(door());
    let mut game = Game::with(baked(&geometry), "", &Settings::default());
    for (state, metres) in [
        (GateState::Shut, 12.0),
        (GateState::Locked, 29.0),
        (GateState::Open, 10.0),
    ] {
        game.world.set_gate("door", state, None).unwrap();
        game.play(0.1);
        assert_near(cost(&game.world, WEST, EAST), metres, 0.5);
        let is_clear = game
            .world
            .walk_line(&Travel::default(), WEST, EAST)
            .unwrap()
            .unwrap()
            .clear;
        assert!(
            [is_clear; 2] == lines(&game.world, ACROSS) && is_clear == (state == GateState::Open)
        );
    }
}

#[test]
fn a_jump_leads_off_the_mesh_one_way() {
    let mut geometry = geometry([
        floor([0.0; 2], [10.0; 2], 4.0),
        floor([12.0, 0.0], [22.0, 10.0], 0.0),
    ]);
    geometry
        .markers
        .push(Marker::new("drop", MarkerKind::Jump, "", [9.0, 4.0, 5.0]));
    geometry.markers[0].points = vec![[12.0, 0.0, 5.0]];
    geometry.markers[0].one_way = true;
    let world = survey(&baked(&geometry));
    let high = [2.0, 4.0, 5.0];
    let low = [20.0, 0.0, 5.0];
    assert_eq!(
        world
            .path(&Travel::default(), high, low)
            .unwrap()
            .unwrap()
            .points
            .len(),
        4
    );
    assert_near(cost(&world, high, low), 20.0, 0.5);
    assert_eq!(cost(&world, low, high), None);

    geometry.markers[0].points[0][1] = 2.0;
    geometry.markers[0].points[0][0] = 15.0;
    assert!(
        baked(&geometry)
            .build(&Host::default(), |_| {})
            .err()
            .unwrap()
            .to_string()
            .contains("gate `drop`")
    );
}

#[test]
fn a_crate_or_a_fire_blocks_or_prices_an_area_until_it_is_removed() {
    let mut world = survey(&baked(&yard()));
    let whole = world.polygons([0.0; 3], 99.0).unwrap();
    let crate_ = world
        .add_prop(&Prop::new([20.0, 0.0, 3.0], [1.0, 2.0, 1.0]))
        .unwrap();
    assert_near(cost(&world, WEST, EAST), 29.0, 0.5);
    assert_eq!(lines(&world, ACROSS), [false; 2]);
    world
        .move_prop(crate_, [17.0, 0.0, 3.0], [1.0, 0.0, 1.0])
        .unwrap();
    assert_near(cost(&world, WEST, EAST), 10.5, 0.3);
    world.remove_prop(crate_).unwrap();
    assert!(
        world.polygons([0.0; 3], 99.0).unwrap() == whole
            && lines(&world, ACROSS) == [true; 2]
            && world.remove_prop(crate_).is_err()
    );

    let mut smoke = Prop::new([20.0, 0.0, 3.0], [1.4, 2.0, 4.0]);
    smoke.factor = 3.0;
    smoke.shoot_through = true;
    let smoke = world.add_prop(&smoke).unwrap();
    assert_near(cost(&world, WEST, EAST), 14.0, 0.1);
    assert_eq!(lines(&world, ACROSS), [false, true]);
    world.remove_prop(smoke).unwrap();

    world
        .add_area(Area::new([20.0, 0.0, 3.0], 1.0, f32::INFINITY), Some(1.0))
        .unwrap();
    assert_near(cost(&world, WEST, EAST), 29.0, 0.5);
    (0..3).for_each(|_| _ = world.step(&Input::new(0.6)).unwrap());
    assert_eq!(world.polygons([0.0; 3], 99.0).unwrap(), whole);
}

#[test]
fn paths_keep_out_of_any_heap_of_props() {
    let mut world = survey(&baked(&geometry([floor([0.0; 2], [70.0; 2], 0.0)])));
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || [random.f32() * 30.0 + 20.0, 0.0, random.f32() * 30.0 + 20.0];
    for _ in 0..40 {
        let mut prop = Prop::new(point(), [3.0, 2.0, 1.0]);
        prop.facing = point().map(|axis| axis - 35.0);
        prop.facing[1] = 0.0;
        world.add_prop(&prop).unwrap();
    }
    let paths: Vec<_> = (0..300)
        .filter_map(|_| world.path(&Travel::default(), point(), point()).unwrap())
        .collect();
    let segments: Vec<_> = paths
        .iter()
        .flat_map(|path| path.points.windows(2))
        .map(|ends| [0, 1].map(|end| [ends[end][0], 1.0, ends[end][2]]))
        .collect();
    assert!(
        paths.len() > 280
            && segments.len() > 600
            && !world
                .test_lines(LineKind::Sight, &segments)
                .unwrap()
                .contains(&false)
    );
}

#[test]
fn glass_stops_only_bullets_and_a_bush_only_sight() {
    let mut geometry = yard();
    geometry.meshes[1].surface.see_through = true;
    geometry.meshes[2].surface.shoot_through = true;
    geometry.meshes.push(block([19.0, 17.0], [21.0, 19.0], 3.0));
    geometry.meshes[3].surface.ignored = true;
    let world = survey(&baked(&geometry));
    let found = [1.0, 8.0, 18.0].map(|z| lines(&world, [[15.0, 1.0, z], [25.0, 1.0, z]]));
    assert_eq!(found, [[true, false], [false, true], [true, true]]);
}

/// Segments go straight through the vertices and edges of a sheet that spans several tiles, far from the origin.
#[test]
fn no_line_slips_between_two_triangles_on_any_back_end() {
    let mut geometry = hills(0);
    let mut random = fastrand::Rng::with_seed(3);
    geometry.meshes.truncate(1);
    geometry.meshes[0]
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex[0] += 9000.0);
    let sheet = &geometry.meshes[0];
    let level = baked(&geometry).build(&Host::default(), |_| {}).unwrap();
    let mut segments = Vec::new();
    for corners in &sheet.triangles {
        let [a, b] =
            [0, 1].map(|corner| glam::Vec3::from(sheet.vertices[corners[corner] as usize]));
        for point in [a, a.midpoint(b), a.lerp(b, random.f32())]
            .into_iter()
            .filter(|at| (1.0..69.0).contains(&at.z) && (9001.0..9069.0).contains(&at.x))
        {
            let slant = glam::Vec3::new(random.f32() - 0.5, 2.0, random.f32() - 0.5);
            segments.extend(
                [slant, glam::Vec3::Y].map(|half| [(point + half).into(), (point - half).into()]),
            );
        }
    }
    for simd in Simd::available() {
        let mut host = Host::default();
        host.simd = simd;
        assert!(
            segments.len() > 10_000
                && !World::for_tools(&host, &level)
                    .unwrap()
                    .test_lines(LineKind::Sight, &segments)
                    .unwrap()
                    .contains(&true)
        );
    }
}

#[test]
fn sight_agrees_with_a_test_of_every_triangle() {
    let geometry = hills(5);
    let mut random = fastrand::Rng::with_seed(5);
    let segments: Vec<[[f32; 3]; 2]> = (0..1500)
        .map(|_| [(); 2].map(|()| [90.0, 12.0, 90.0].map(|most| most * (random.f32() - 0.1))))
        .collect();
    let is_clear = |ends: &[[f32; 3]; 2]| {
        let [from, to] = ends.map(|end| glam::Vec3::from(end).as_dvec3());
        let mut triangles = geometry.meshes.iter().flat_map(|mesh| {
            mesh.triangles.iter().map(|corners| {
                corners.map(|corner| glam::Vec3::from(mesh.vertices[corner as usize]).as_dvec3())
            })
        });
        !triangles.any(|[a, b, c]| {
            let normal = (b - a).cross(c - a);
            let turns = [(a, b), (b, c), (c, a)]
                .map(|(p, q)| (p - from).cross(q - from).dot(to - from) > 0.0);
            normal.dot(from - a) * normal.dot(to - a) < 0.0
                && turns[0] == turns[1]
                && turns[1] == turns[2]
        })
    };
    let expected: Vec<_> = segments.iter().map(is_clear).collect();
    let level = baked(&geometry).build(&Host::default(), |_| {}).unwrap();
    assert!((200..1300).contains(&expected.iter().filter(|&&clear| clear).count()));
    for simd in Simd::available() {
        let mut host = Host::default();
        host.simd = simd;
        assert!(
            World::for_tools(&host, &level)
                .unwrap()
                .test_lines(LineKind::Sight, &segments)
                .unwrap()
                == expected
        );
    }
}
