//! Position queries, volumes and posts.

use populace::*;

use crate::game::*;

const EAST: [f32; 3] = [1.0, 0.0, 0.0];

/// A street with covers at these places, which face east, and a soldier at 0 m.
fn range(covers: &[f32], more: &str, prepare: impl FnOnce(&mut LevelBuilder)) -> (Game, ObjectId) {
    let mut level = LevelBuilder::new();
    level.add_road(
        &(0..=50)
            .map(|nth| [2.0 * nth as f32, 0.0, 0.0])
            .collect::<Vec<_>>(),
        &Way::new(&["road"], 4.0),
    );
    covers
        .iter()
        .for_each(|&x| level.add_cover([x, 0.0, 0.0], EAST));
    prepare(&mut level);
    let content = format!("[types.sentry]\nextends = 'soldier'\nneeds = []\n{more}");
    let mut game = Game::with(level, &content, &Settings::lockstep());
    game.plays = true;
    let sentry = game.create("sentry", 0.0);
    game.play(0.5);
    (game, sentry)
}

fn fight(game: &mut Game, npc: ObjectId, x: f32, seconds: f32) -> f32 {
    let player = game.create("player", x);
    game.play(0.5);
    game.world.fix_threat(npc, player, Some(1.0)).unwrap();
    game.play(seconds);
    game.object(npc).position[0].round()
}

fn add(game: &mut Game, kind: &str, x: f32, length: f32) -> VolumeId {
    game.world
        .add_volume(
            &Volume::new(game.name(kind), [x, 0.0, 0.0], [length, 3.0, 8.0]),
            None,
        )
        .unwrap()
}

#[test]
fn a_query_lists_each_candidate_with_its_terms_or_why_it_was_dropped() {
    let (mut game, _) = range(&[4.0, 8.0, 12.0, 16.0, 22.0, 27.0], "", |level| {
        level.add_cover([10.0, 0.0, 0.0], [-1.0, 0.0, 0.0])
    });
    add(&mut game, "fire", 17.0, 3.0);
    add(&mut game, "soft_zone", 12.0, 1.0);
    let threats = [[25.0, 0.0, 0.0]];
    let points = [Position::cover([9.0, 0.0, 0.0], EAST)];
    let term = |position: &Position| {
        if position.position[0] == 9.0 {
            100.0
        } else {
            f32::NAN
        }
    };
    let mut query = PositionQuery::new(game.name("better_cover"), [0.0; 3], &threats);
    query.points = &points;
    query.term = Some(&term as _);
    let all = game.world.query_positions(&query).unwrap();
    let at = |x: f32| {
        all.iter()
            .find(|candidate| candidate.position.position[0] == x)
            .unwrap()
    };
    assert_eq!(
        all[..3]
            .iter()
            .map(|kept| (kept.position.position[0], kept.dropped))
            .collect::<Vec<_>>(),
        [9.0, 12.0, 8.0].map(|x| (x, Dropped::No))
    );
    assert_eq!(
        [4.0, 10.0, 16.0, 22.0].map(|x| at(x).dropped),
        [
            Dropped::Reach,
            Dropped::Exposed,
            Dropped::Hazard,
            Dropped::Range
        ]
    );
    assert_eq!(
        (
            at(9.0).terms.own,
            at(12.0).terms.volumes,
            at(12.0).terms.range,
            at(12.0).terms.protection
        ),
        (100.0, 15.0, -5.0, 10.0)
    );
    query.preset = game.name("fire");
    assert!(game.world.query_positions(&query).is_err());
}

#[test]
fn a_far_npc_closes_in_before_it_looks_for_cover() {
    let (mut game, sentry) = range(&[2.0, 44.0], "", |_| {});
    assert_eq!(fight(&mut game, sentry, 70.0, 15.0), 44.0);
    let (mut game, sentry) = range(
        &[2.0, 44.0],
        "[position_queries]\nfirst_cover.close_in = 99",
        |_| {},
    );
    assert_eq!(fight(&mut game, sentry, 70.0, 15.0), 2.0);
}

#[test]
fn presets_are_tried_from_strict_to_lenient_over_the_games_own_points_too() {
    let (mut game, sentry) = range(&[], "", |_| {});
    game.world
        .add_position(&Position::open([6.0, 0.0, 0.0]))
        .unwrap();
    assert_eq!(fight(&mut game, sentry, 25.0, 5.0), 6.0);
}

#[test]
fn one_whose_cover_catches_fire_leaves_it() {
    let (mut game, sentry) = range(&[4.0, 12.0], "", |_| {});
    assert_eq!(fight(&mut game, sentry, 25.0, 3.0), 4.0);
    add(&mut game, "fire", 4.0, 3.0);
    game.play(5.0);
    assert_eq!(game.object(sentry).position[0].round(), 12.0);
}

#[test]
fn one_who_is_posted_to_a_zone_of_the_level_only_comes_closer_to_it() {
    let mut marker = Marker::new("yard", MarkerKind::Volume, "hard_zone", [2.0, 0.0, 0.0]);
    marker.size = [4.0, 3.0, 8.0];
    for (is_posted, end) in [(false, 18.0), (true, 8.0)] {
        let (mut game, sentry) = range(&[8.0, 18.0], "", |level| level.add_marker(marker.clone()));
        game.world.teleport(sentry, [16.0, 0.0, 0.0], EAST).unwrap();
        let mut post = Post::default();
        if is_posted {
            post.zone = game.world.find_volume("yard").unwrap();
        }
        game.world.post(sentry, &post).unwrap();
        assert_eq!(fight(&mut game, sentry, 35.0, 6.0), end);
    }
}

#[test]
fn a_scripted_hold_takes_cover_facing_that_way_and_lasts_through_a_load() {
    let (mut game, sentry) = range(&[8.0], "", |level| {
        level.add_cover([2.0, 0.0, 0.0], [-1.0, 0.0, 0.0])
    });
    let mut post = Post::default();
    post.script = Script::Hold;
    post.facing = EAST;
    game.world.post(sentry, &post).unwrap();
    game.play(5.0);
    let save = game.world.save(&[]);
    game.world.load(&save).unwrap();
    game.play(90.0);
    let changes: Vec<_> = game
        .all(EventKind::AlertChanged)
        .map(|event| (event.name, event.reason))
        .collect();
    assert_eq!(
        (game.object(sentry).position[0].round(), changes),
        (8.0, vec![(game.name("combat"), Reason::Host)])
    );
    game.world.post(sentry, &Post::default()).unwrap();
    game.play(40.0);
    assert_eq!(game.intent(sentry).unwrap().alert, AlertLevel::Idle);
}

#[test]
fn one_who_flees_never_closes_in_and_open_ground_is_no_cover() {
    let tree = "tree = { if = 'target.known', task = 'take_cover', query = 'flee', then = { task = 'wait', time = '1 min' } }";
    let (mut game, sentry) = range(&[], tree, |_| {});
    game.world.teleport(sentry, [20.0, 0.0, 0.0], EAST).unwrap();
    [2.0, 38.0].into_iter().for_each(|x| {
        _ = game
            .world
            .add_position(&Position::open([x, 0.0, 0.0]))
            .unwrap()
    });
    assert_eq!(
        (
            fight(&mut game, sentry, 75.0, 5.0),
            game.get(sentry, "in_cover")
        ),
        (2.0, 0.0)
    );
}

#[test]
fn a_scripted_post_brings_one_to_its_zone_and_a_fire_drives_it_out() {
    let (mut game, sentry) = range(&[3.0, 60.0], "", |_| {});
    let mut post = Post::default();
    post.zone = add(&mut game, "hard_zone", 60.0, 6.0);
    post.script = Script::Hold;
    post.facing = EAST;
    game.world.post(sentry, &post).unwrap();
    game.play(16.0);
    assert_eq!(game.object(sentry).position[0].round(), 60.0);
    game.world
        .add_position(&Position::open([50.0, 0.0, 0.0]))
        .unwrap();
    add(&mut game, "fire", 60.0, 8.0);
    game.play(9.0);
    assert!(game.object(sentry).position[0] < 56.0);
}
