//! Props, hazards and changes of the network, for objects in every presence.

use glam::Vec3;
use populace::*;

use crate::game::Game;
use crate::shapes::*;

const TYPES: &str = "types.walker = { faction = 'townsfolk', size = 1.8 }";
const SIDE: f32 = 96.0;

/// A field with 25 houses on it.
fn village() -> Level {
    let house = |nth: u32| {
        let corner = [nth % 5, nth / 5].map(|step| 8.0 + 18.0 * step as f32 + (nth * 7 % 5) as f32);
        block(corner, [corner[0] + 6.0, corner[1] + 4.0], 3.0)
    };
    let meshes = (0..25).map(house).chain([floor([0.0; 2], [SIDE; 2], 0.0)]);
    baked(&geometry(meshes))
        .build(&Host::default(), |_| {})
        .unwrap()
}

fn anywhere(random: &mut fastrand::Rng) -> [f32; 3] {
    [
        2.0 + random.f32() * (SIDE - 4.0),
        0.0,
        2.0 + random.f32() * (SIDE - 4.0),
    ]
}

fn on_floor(game: &Game, random: &mut fastrand::Rng) -> [f32; 3] {
    let mut spots = std::iter::repeat_with(|| anywhere(random));
    let is_free = |&spot: &[f32; 3]| {
        let floor = game
            .world
            .nearest_point(&Travel::default(), spot, 0.01)
            .unwrap();
        floor.is_some()
            && game
                .world
                .path(&Travel::default(), spot, [0.5, 0.0, 0.5])
                .unwrap()
                .is_some()
    };
    spots.find(is_free).unwrap()
}

/// Creates a walker somewhere, and sends it somewhere else.
fn send_walker(game: &mut Game, random: &mut fastrand::Rng) -> (ObjectId, [[f32; 3]; 2]) {
    let ends = [(); 2].map(|()| on_floor(game, random));
    let walker = game
        .world
        .create(&NewObject::new("walker", ends[0]))
        .unwrap();
    game.world.send(walker, &Errand::new(ends[1])).unwrap();
    (walker, ends)
}

/// Asserts that a save of `game` has the same navmesh, and goes on just as that does.
fn assert_resumes(game: &mut Game, level: &Level, settings: &Settings) {
    let mut resumed = Game::in_level(&Host::default(), level, TYPES, settings);
    assert!(resumed.world.load(&game.world.save(&[])).unwrap().exact);
    resumed.bodies = game.bodies.clone();
    resumed.viewers = game.viewers.clone();
    resumed.outcomes = game.outcomes.clone();
    let polygons = |game: &Game| game.world.polygons([0.0; 3], 1e3).unwrap();
    assert!(polygons(&resumed) == polygons(game));
    game.play(0.2);
    resumed.play(0.2);
    assert_eq!(resumed.world.hash(), game.world.hash());
}

#[test]
fn the_navmesh_depends_on_the_obstacles_that_are_there_and_not_on_how_they_came() {
    let level = village();
    let settings = Settings::lockstep();
    let mut game = Game::in_level(&Host::default(), &level, TYPES, &settings);
    game.play(0.5);
    let whole = game.world.polygons([0.0; 3], 1e3).unwrap();
    let random = &mut fastrand::Rng::with_seed(1);
    (0..30).for_each(|_| _ = send_walker(&mut game, random));
    let mut props = Vec::new();
    let mut fires = Vec::new();
    for round in 0..300 {
        let place = anywhere(random);
        let size = [0.5 + 6.0 * random.f32(), 2.0, 0.5 + 3.0 * random.f32()];
        match random.u32(0..8) {
            0..3 => props.push(game.world.add_prop(&Prop::new(place, size)).unwrap()),
            3 => fires.push(
                game.world
                    .add_volume(&Volume::new(game.name("fire"), place, size), None)
                    .unwrap(),
            ),
            4 if !fires.is_empty() => game.world.remove_volume(fires.swap_remove(0)).unwrap(),
            5 if !props.is_empty() => game.world.remove_prop(props.swap_remove(0)).unwrap(),
            _ => {
                if let Some(&prop) = random.choice(&props) {
                    game.world
                        .move_prop(prop, place, [random.f32(), 0.0, 0.5])
                        .unwrap();
                }
            }
        }
        game.play(0.05);
        if round % 50 == 49 {
            assert_resumes(&mut game, &level, &settings);
        }
    }
    assert!(game.world.polygons([0.0; 3], 1e3).unwrap().len() > whole.len() + 100);
    props
        .into_iter()
        .for_each(|prop| game.world.remove_prop(prop).unwrap());
    fires
        .into_iter()
        .for_each(|fire| game.world.remove_volume(fire).unwrap());
    assert!(game.world.polygons([0.0; 3], 1e3).unwrap() == whole);
}

#[test]
fn one_with_no_body_walks_within_a_tenth_of_the_shortest_way_and_through_no_prop() {
    let level = village();
    let random = &mut fastrand::Rng::with_seed(2);
    for (viewer, presence) in [(250.0, Presence::Bulk), (900.0, Presence::Virtual)] {
        let mut game = Game::in_level(&Host::default(), &level, TYPES, &Settings::lockstep());
        game.viewers = vec![[SIDE / 2.0, 0.0, viewer]];
        for _ in 0..40 {
            game.world
                .add_prop(&Prop::new(anywhere(random), [3.0, 2.0, 2.0]))
                .unwrap();
        }
        for _ in 0..15 {
            let (walker, [from, to]) = send_walker(&mut game, random);
            let shortest = game
                .world
                .path(&Travel::default(), from, to)
                .unwrap()
                .unwrap()
                .cost;
            let mut last = Vec3::from(from);
            let mut walked = 0.0;
            while last.distance(to.into()) > 0.01 {
                game.play(0.1);
                let here = Vec3::from(game.object(walker).position);
                walked += std::mem::replace(&mut last, here).distance(here);
                let floor = game
                    .world
                    .nearest_point(&Travel::default(), here.into(), 0.1);
                assert!(floor.unwrap().is_some(), "it is off the navmesh at {here}");
                assert!(walked < 1.1 * shortest + 0.1, "{from:?} to {to:?}");
                assert!(game.count(EventKind::NoRoute) + game.count(EventKind::ErrandDropped) == 0);
            }
            assert_eq!(game.presence(walker), presence);
            game.world.remove(walker).unwrap();
        }
    }
}

#[test]
fn routes_are_answered_and_saved_while_changes_outrun_their_repair() {
    let level = village();
    let mut settings = Settings::lockstep();
    settings.repair_budget = Budget::Units(1);
    let mut game = Game::in_level(&Host::default(), &level, TYPES, &settings);
    let random = &mut fastrand::Rng::with_seed(3);
    for round in 0..400 {
        let factor = [5.0, f32::INFINITY][round % 2];
        let area = Area::new([88.0 + 4.0 * random.f32(), 0.0, 90.0], 2.0, factor);
        game.world.add_area(area, Some(0.1)).unwrap();
        if round % 10 == 0 {
            send_walker(&mut game, random);
        }
        game.play(0.05);
        let stats = game.world.stats();
        assert!(stats.longest_route_wait < 0.5, "in round {round}");
        if round % 100 == 90 {
            assert_resumes(&mut game, &level, &settings);
        }
    }
    assert!(game.world.stats().routes >= 30 && game.count(EventKind::Arrived) > 0);
}
