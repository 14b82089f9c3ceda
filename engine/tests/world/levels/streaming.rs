//! Tiles that come and go.

use populace::*;

use crate::game::Game;
use crate::shapes::*;

fn road() -> Level {
    let blocks = (0..60).map(|nth| {
        block(
            [nth as f32 * 10.0, 8.0],
            [nth as f32 * 10.0 + 2.0, 10.0],
            2.0,
        )
    });
    baked(&geometry(blocks.chain([floor(
        [0.0; 2],
        [600.0, 20.0],
        0.0,
    )])))
    .build(&Host::default(), |_| {})
    .unwrap()
}

fn settings(level: &Level) -> Settings {
    let mut settings = Settings::lockstep();
    settings.navmesh_memory = World::for_tools(&Host::default(), level)
        .unwrap()
        .memory()
        .navmesh
        / 3;
    settings
}

/// Whether the tile at `x` is in memory, as its positions tell.
fn has_tile(world: &World, x: f32) -> bool {
    !world.positions([x, 0.0, 9.0], 8.0).unwrap().is_empty()
}

#[test]
fn tiles_follow_the_viewer_within_the_budget() {
    let level = road();
    let mut game = Game::in_level(&Host::default(), &level, "", &settings(&level));
    for x in (10..600).step_by(20).map(|x| x as f32) {
        game.viewers[0][0] = x;
        game.play(0.1);
        assert!(
            has_tile(&game.world, x)
                && game.world.memory().navmesh <= settings(&level).navmesh_memory
        );
    }
    assert!(
        !has_tile(&game.world, 10.0)
            && game.world.stats().tiles_evicted > 10
            && game.world.output().tiles.is_empty()
    );
    let far = game
        .world
        .path(&Travel::default(), [590.0, 0.0, 3.0], [10.0, 0.0, 3.0])
        .unwrap()
        .unwrap();
    assert!(
        !far.by_network && (580.0..581.0).contains(&far.cost),
        "{far:?}"
    );
}

#[test]
fn a_host_that_streams_late_can_save_and_replay() {
    let level = road();
    let host = Host::default();
    let bare = Level::from_bytes(&level.without_tiles().to_bytes()).unwrap();
    let begin = || Game::in_level(&host, &bare, "types.walker = {}", &settings(&level));
    let play = |game: &mut Game, walker, seconds| {
        for _ in 0..seconds {
            game.viewers[0] = game.object(walker).position;
            game.play(1.0);
            let first = game.world.output().tiles.first().copied();
            first
                .into_iter()
                .for_each(|tile| assert!(game.world.add_tile(level.tile(tile).unwrap()).unwrap()));
        }
    };
    let mut game = begin();
    game.world.start_recording(5);
    let walker = game.create("walker", 5.0);
    game.world
        .send(walker, &Errand::new([400.0, 0.0, 15.0]))
        .unwrap();
    let prop = game
        .world
        .add_prop(&Prop::new([150.0, 0.0, 4.0], [2.0; 3]))
        .unwrap();
    play(&mut game, walker, 100);
    game.world
        .move_prop(prop, [160.0, 0.0, 4.0], [1.0, 0.0, 1.0])
        .unwrap();
    game.world.destroy_covers([300.0, 0.0, 9.0], 20.0).unwrap();

    let mut resumed = begin();
    let loaded = resumed.world.load(&game.world.save(&[])).unwrap();
    loaded
        .tiles
        .iter()
        .for_each(|&tile| assert!(resumed.world.add_tile(level.tile(tile).unwrap()).unwrap()));
    resumed.bodies = game.bodies.clone();
    assert!(loaded.exact && !loaded.tiles.is_empty() && resumed.world.hash() == game.world.hash());
    [&mut game, &mut resumed]
        .into_iter()
        .for_each(|game| play(game, walker, 260));
    assert!(resumed.world.hash() == game.world.hash() && game.count(EventKind::Arrived) == 1);

    let mut replay = Replay::open(game.world.take_recording().to_vec(), &host).unwrap();
    while replay.step().unwrap() {}
    assert_eq!(replay.world().hash(), game.world.hash());
}

#[test]
fn a_damaged_tile_or_one_of_another_level_is_refused() {
    let level = road();
    let other = baked(&yard()).build(&Host::default(), |_| {}).unwrap();
    let mut game = Game::in_level(
        &Host::default(),
        &level.without_tiles(),
        "",
        &Settings::default(),
    );
    assert!(
        game.world
            .add_tile(other.tile(0).unwrap())
            .unwrap_err()
            .to_string()
            .contains("another level")
    );
    assert!(matches!(
        game.world.add_tile(&level.tile(0).unwrap()[..50]),
        Err(Error::Damaged { .. })
    ));
    assert_eq!(game.world.stats().tiles, 0);
}

/// Segments along the road at the height of its blocks, of which some pass those and some do not.
fn segments() -> Vec<[[f32; 3]; 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut segment = |_| {
        let x = random.f32() * 540.0;
        [x, x + random.f32() * 60.0].map(|x| [x, 1.0, random.f32() * 20.0])
    };
    (0..400).map(&mut segment).collect()
}

#[test]
fn lines_are_tested_against_the_tiles_of_the_level_that_are_not_in_memory() {
    let level = road();
    let expected = World::for_tools(&Host::default(), &level)
        .unwrap()
        .test_lines(LineKind::Sight, &segments())
        .unwrap();
    assert!(expected.contains(&true) && expected.contains(&false));
    let mut game = Game::in_level(&Host::default(), &level, "", &settings(&level));
    for seconds in [0.0, 0.1] {
        game.play(seconds);
        let hash = game.world.hash();
        assert_eq!(
            game.world.test_lines(LineKind::Sight, &segments()).unwrap(),
            expected
        );
        assert!(
            !game
                .world
                .classify_lines(LineKind::Sight, &segments())
                .unwrap()
                .contains(&LineState::Unknown)
        );
        assert!(game.world.hash() == hash && !has_tile(&game.world, 590.0));
    }
}

#[test]
fn a_line_over_a_tile_that_the_host_has_not_added_is_unknown_and_not_clear() {
    use LineState::{Blocked, Clear, Unknown};

    let level = road();
    let mut game = Game::in_level(
        &Host::default(),
        &level.without_tiles(),
        "",
        &Settings::lockstep(),
    );
    game.play(0.1);
    for tile in game.world.output().tiles.to_vec() {
        game.world.add_tile(level.tile(tile).unwrap()).unwrap();
    }
    let along = |from, to, z| [[from, 1.0, z], [to, 1.0, z]];
    let segments = [
        along(5.0, 25.0, 3.0),
        along(5.0, 595.0, 9.0),
        along(5.0, 595.0, 3.0),
        along(565.0, 595.0, 9.0),
        along(5.0, 595.0, 900.0),
    ];
    let states = game
        .world
        .classify_lines(LineKind::Sight, &segments)
        .unwrap();
    assert_eq!(states, [Clear, Blocked, Unknown, Unknown, Clear]);
    assert_eq!(
        game.world.test_lines(LineKind::Sight, &segments).unwrap(),
        [true, false, false, false, true]
    );
}
