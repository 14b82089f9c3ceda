//! The positions that a bake finds, and those on props.

use populace::*;

use crate::game::Game;
use crate::shapes::*;

/// A field with a wall at X = 20, which is 6 m long and 0.6 m thick.
fn walled(height: f32) -> Geometry {
    geometry([
        floor([0.0; 2], [60.0, 30.0], 0.0),
        block([20.0, 12.0], [20.6, 18.0], height),
    ])
}

/// The covers on the west of that, from north to south.
fn along_wall(world: &World) -> Vec<Position> {
    let mut covers = world.positions([20.0, 0.0, 15.0], 5.0).unwrap();
    covers.retain(|cover| cover.facing[0] > 0.99 && (12.0..18.0).contains(&cover.position[2]));
    covers.sort_by(|a, b| a.position[2].total_cmp(&b.position[2]));
    covers
}

#[test]
fn a_wall_gives_covers_of_its_height_with_their_firing_points() {
    let left = FiringPoints::LEFT | FiringPoints::LEFT_BLIND;
    let right = FiringPoints::RIGHT | FiringPoints::RIGHT_BLIND;
    let over = FiringPoints::OVER | FiringPoints::OVER_BLIND;
    let none = FiringPoints::default();
    for (metres, height, top) in [
        (0.75, CoverHeight::Low, over),
        (1.0, CoverHeight::Normal, over),
        (1.2, CoverHeight::Normal, over),
        (1.5, CoverHeight::Normal, none),
        (1.8, CoverHeight::High, none),
    ] {
        let covers = along_wall(&survey(&baked(&walled(metres))));
        assert!((6..=7).contains(&covers.len()), "{covers:?}");
        for cover in &covers {
            assert!(
                cover.height == height
                    && !cover.player_only
                    && (19.4..19.75).contains(&cover.position[0]),
                "{metres}: {cover:?}"
            );
            assert_near(cover.depth, 0.6, 0.05);
        }
        assert_eq!(
            [0, 2, covers.len() - 1].map(|nth| covers[nth].firing_points),
            [left | top, top, right | top],
            "{metres}: {covers:?}"
        );
    }
    assert_eq!(along_wall(&survey(&baked(&walled(0.4)))), []);
}

#[test]
fn a_cover_that_protects_nothing_or_is_out_of_reach_is_for_the_player_only() {
    let mut hedge = walled(1.1);
    let mut cut_off = walled(1.1);
    hedge.meshes[1].surface.shoot_through = true;
    cut_off
        .meshes
        .extend([floor([0.0, 31.0], [200.0, 90.0], 0.0)]);
    for geometry in [&hedge, &cut_off] {
        let covers = along_wall(&survey(&baked(geometry)));
        assert!(covers.len() > 4 && covers.iter().all(|cover| cover.player_only));
    }
    cut_off.markers.push(Marker::new(
        "camp",
        MarkerKind::Spawner,
        "guard",
        [5.0, 0.0, 5.0],
    ));
    assert!(
        along_wall(&survey(&baked(&cut_off)))
            .iter()
            .all(|cover| !cover.player_only)
    );
}

#[test]
fn open_positions_lie_on_a_turned_grid_and_two_and_a_half_million_fit_in_60_mb() {
    let world = survey(&baked(&geometry([floor([0.0; 2], [640.0; 2], 0.0)])));
    let all = world.positions([0.0; 3], 1e4).unwrap();
    let near = world.positions([99.0, 0.0, 99.0], 30.0).unwrap();
    assert_near(all.len() as f32, 640.0 * 640.0 / 16.0, 200.0);
    for (a, b) in near
        .iter()
        .flat_map(|a| near.iter().map(move |b| (a.position, b.position)))
        .filter(|&(a, b)| a != b && distance(a, b) < 5.0)
    {
        assert!(
            (distance(a, b) - 4.0).abs() < 0.01
                && (a[0] - b[0]).abs().min((a[2] - b[2]).abs()) > 1.0
        );
    }
    // Bare ground wastes the most, since a tile has few positions. One with covers has about four times as many.
    let mut town = geometry([floor([0.0; 2], [128.0; 2], 0.0)]);
    town.meshes.extend(
        (0..100)
            .map(|nth| [nth % 10, nth / 10].map(|lot| lot as f32 * 12.8))
            .map(|[x, z]| block([x, z], [x + 8.0, z + 8.0], 3.0)),
    );
    let town = survey(&baked(&town));
    let each = town.memory().positions as f32 / town.positions([0.0; 3], 1e4).unwrap().len() as f32;
    assert!(each * 2.5e6 <= 60e6, "{each} bytes each");
}

fn fight(geometry: &Geometry) -> (Game, ObjectId) {
    let mut game = Game::with(baked(geometry), "", &Settings::lockstep());
    game.world
        .create(&NewObject::player("player", [40.0, 0.0, 15.0]))
        .unwrap();
    let guard = game
        .world
        .create(&NewObject::new("guard", [14.0, 0.0, 9.0]))
        .unwrap();
    game.answers_rays = false;
    game.play(5.0);
    (game, guard)
}

fn in_cover(game: &Game, guard: ObjectId) -> bool {
    game.world.fact(guard, game.name("in_cover")).unwrap() == 1.0
}

#[test]
fn a_guard_sees_by_the_baked_level_and_holds_a_baked_cover_until_that_is_destroyed() {
    let (mut game, guard) = fight(&walled(1.1));
    let intent = game.intent(guard).unwrap();
    assert!(
        in_cover(&game, guard)
            && intent.cover_height == CoverHeight::Normal
            && intent.firing_points.has(FiringPoints::OVER)
    );
    assert!(
        distance(game.object(guard).position, [19.6, 0.0, 15.0]) < 3.0
            && game.doing(guard) == "shoot"
    );

    game.world.destroy_covers([20.0, 0.0, 15.0], 6.0).unwrap();
    game.play(1.0);
    assert!(!in_cover(&game, guard) && along_wall(&game.world).is_empty());
    game.world.load(&game.world.save(&[])).unwrap();
    assert_eq!(along_wall(&game.world), []);

    let mut hidden = walled(1.1);
    hidden.meshes.push(block([30.0, 0.0], [31.0, 30.0], 3.0));
    assert_eq!(fight(&hidden).0.count(EventKind::TargetChosen), 0);
}

#[test]
fn a_cover_appears_with_a_prop_and_rides_on_it() {
    let (mut game, guard) = fight(&walled(0.1));
    assert!(!in_cover(&game, guard));
    let table = game
        .world
        .add_prop(&Prop::new([18.0, 0.0, 12.0], [0.8, 1.0, 2.0]))
        .unwrap();
    game.play(9.0);
    assert!(in_cover(&game, guard));
    let before = game.object(guard).position;
    for step in 1..=240 {
        game.world
            .move_prop(
                table,
                [18.0 + step as f32 / 60.0, 0.0, 12.0],
                [1.0, 0.0, 0.0],
            )
            .unwrap();
        game.play(1.0 / 60.0);
    }
    game.play(1.0);
    assert_near(game.object(guard).position[0] - before[0], 4.0, 0.5);
    assert!(in_cover(&game, guard));
    game.world.remove_prop(table).unwrap();
    game.play(1.0);
    assert!(!in_cover(&game, guard));
}

#[test]
fn what_a_query_knows_of_sight_lasts_only_until_the_world_changes() {
    let mut game = Game::with(baked(&walled(1.0)), "", &Settings::lockstep());
    game.viewers = vec![[20.0, 0.0, 15.0]];
    game.play(1.0);
    let best = |game: &Game| {
        let query = PositionQuery::new(
            game.name("neighbouring_cover"),
            [16.0, 0.0, 15.0],
            &[[40.0, 0.0, 15.0]],
        );
        let all = game.world.query_positions(&query).unwrap();
        [Dropped::No, Dropped::NoSight]
            .map(|why| all.iter().any(|candidate| candidate.dropped == why))
    };
    assert_eq!(best(&game), [true, false]);
    let screen = game
        .world
        .add_prop(&Prop::new([30.0, 0.0, 15.0], [1.0, 4.0, 20.0]))
        .unwrap();
    game.play(0.1);
    assert_eq!(best(&game), [false, true]);
    game.world.remove_prop(screen).unwrap();
    game.play(0.1);
    assert_eq!(best(&game), [true, false]);
}

#[test]
fn a_path_in_the_targets_sight_costs_more_and_a_turret_stands_in_the_open() {
    let presets = "[position_queries]\nbold = {}\nshy.exposure_weight = 1";
    let mut game = Game::with(baked(&walled(2.0)), presets, &Settings::lockstep());
    game.viewers = vec![[20.0, 0.0, 15.0]];
    game.play(1.0);
    let best = |preset| {
        let query = PositionQuery::new(game.name(preset), [18.0, 0.0, 2.0], &[[40.0, 0.0, 15.0]]);
        game.world.query_positions(&query).unwrap()[0]
    };
    assert!(best("bold").terms.path > -1.0 && best("shy").terms.path < -6.0);
    assert_eq!(
        (best("turret").dropped, best("turret").position.height),
        (Dropped::No, CoverHeight::Open)
    );
}
