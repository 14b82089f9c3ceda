//! Spawners, hard groups, and what becomes of objects far from all viewers.

use populace::*;

use crate::game::*;

const CAMP: &str = "[items.gold]\n[types]\nraider = { far = 'vanishes', inventory.gold = 5 }\nboss.far = 'hibernates'\nstatue = {}\n";

pub fn spawner(key: &str, what: &str, x: f32) -> Marker {
    Marker::new(key, MarkerKind::Spawner, what, [x, 0.0, 0.0])
}

pub fn spawned(game: &Game, key: &str) -> Vec<ObjectId> {
    let mut search = ObjectFilter::default();
    search.spawner = Some(key);
    game.world.find_objects(&search).unwrap()
}

fn camp(rules: &str) -> Game {
    let mut level = street();
    level.add_marker(spawner("camp", "den", 50.0));
    let mut game = Game::with(level, &format!("{CAMP}{rules}"), &Settings::lockstep());
    game.step = 0.05;
    game.play(1.0);
    game
}

#[test]
fn a_spawner_spreads_its_members_and_gives_them_their_level() {
    let game = camp(
        "[spawners.den]\nmembers = [{ type = 'boss', level = 7 }, { type = 'raider', count = 5 }]\nradius = 20",
    );
    let all: Vec<_> = spawned(&game, "camp")
        .into_iter()
        .map(|id| game.object(id))
        .collect();
    assert_eq!(
        all.iter().map(|object| object.level).collect::<Vec<_>>(),
        [7, 1, 1, 1, 1, 1]
    );
    let mut places: Vec<_> = all.iter().map(|object| object.position[0]).collect();
    places.sort_by(f32::total_cmp);
    assert!(
        places[0] >= 30.0
            && places[5] <= 70.0
            && places.windows(2).all(|pair| pair[1] - pair[0] > 1.5),
        "{places:?}"
    );
}

#[test]
fn the_dead_return_after_their_time_when_no_viewer_is_near_and_alone_or_together() {
    for (together, expected) in [(false, 2), (true, 1)] {
        let mut game = camp(&format!(
            "[spawners.den]\nmembers = [{{ type = 'statue', count = 2 }}]\nreturns = {{ after = '1 game hour', together = {together} }}"
        ));
        let [first, second] = spawned(&game, "camp")[..] else {
            panic!()
        };
        game.set(first, "health", 0.0);
        game.viewers[0][0] = 900.0;
        game.play(58.0);
        game.viewers[0][0] = 0.0;
        game.play(30.0);
        assert_eq!(spawned(&game, "camp"), [second]);
        game.viewers[0][0] = 900.0;
        game.play(2.0);
        assert_eq!(
            (
                spawned(&game, "camp").len(),
                game.world.object(first).is_some()
            ),
            (expected, together)
        );
        game.world.remove(second).unwrap();
        game.world.set_enabled("camp", false).unwrap();
        game.play(70.0);
        assert_eq!(spawned(&game, "camp").len(), expected - 1);
        game.world.set_enabled("camp", true).unwrap();
        game.play(2.0);
        assert_eq!(
            (spawned(&game, "camp").len(), game.world.stats().dynamic),
            (2, 2)
        );
    }
}

#[test]
fn what_has_vanished_is_remembered_through_a_reload_and_a_patch() {
    let den = |members: &str| format!("[spawners.den]\nmembers = [{members}]");
    let mut game = camp(&den("{ type = 'boss' }, { type = 'raider', count = 3 }"));
    let [boss, dead, robbed, _] = spawned(&game, "camp")[..] else {
        panic!()
    };
    game.set(dead, "health", 0.0);
    game.set(robbed, "inventory.gold", 1.0);
    game.viewers[0][0] = 900.0;
    game.play(20.0);
    assert_eq!(
        (
            game.world.objects().collect::<Vec<_>>(),
            game.object(boss).state
        ),
        (vec![boss], ObjectState::Hibernating)
    );
    game.reload(&format!(
        "[items.axe]\n{CAMP}{}",
        den("{ type = 'raider', count = 3 }, { type = 'boss' }")
    ))
    .unwrap();
    let mut other = camp(&format!(
        "[items.ale]\n{}",
        den("{ type = 'statue' }, { type = 'boss' }, { type = 'raider', count = 3 }")
    ));
    assert!(!other.world.load(&game.world.save(&[])).unwrap().exact);
    other.bodies.clear();
    other.play(2.0);
    let gold: Vec<_> = spawned(&other, "camp")
        .into_iter()
        .map(|id| other.get(id, "inventory.gold"))
        .collect();
    assert_eq!(
        (gold, other.object(boss).state),
        (vec![0.0, 0.0, 1.0, 5.0], ObjectState::Idle)
    );
}

#[test]
fn one_that_hibernates_holds_nothing_and_stays_put_until_a_viewer_comes() {
    let mut game = Game::new("[types.diner]\nneeds = ['eat']\nfar = 'hibernates'");
    let diner = game.create("diner", 200.0);
    game.play(2.0);
    game.viewers[0][0] = 990.0;
    game.play(20.0);
    let place = game.object(diner).position;
    game.play(60.0);
    assert_eq!(
        (
            game.object(diner).position,
            game.world.stats().claims,
            game.count(EventKind::Hibernated)
        ),
        (place, 0, 1)
    );
    game.viewers[0][0] = 600.0;
    game.play(20.0);
    assert!(game.count(EventKind::Woke) == 1 && game.object(diner).moving);
}

#[test]
fn a_hard_group_follows_its_leader_shares_its_need_and_ends_with_its_death() {
    for viewer in [400.0, 9000.0] {
        let mut level = street();
        let slots = (0..3).fold(NewStatic::new("hall").label("pew"), |hall, nth| {
            hall.slot([500.0 + nth as f32, 0.0, 1.0], [1.0, 0.0, 0.0])
        });
        level.add_static(slots);
        let content = "[types]\nabbot.needs = ['kneel']\nnovice.needs = ['loiter']\n[needs.kneel]\nlabel = 'pew'\nlasts = '1 h'\n\
            [spawners.order]\nmembers = [{ type = 'abbot' }, { type = 'novice', count = 2 }]\ngroup = true";
        let mut game = Game::with(level, content, &Settings::lockstep());
        game.viewers[0][0] = viewer;
        game.step = 0.05;
        game.world
            .add_spawner(&spawner("order", "order", 330.0))
            .unwrap();
        game.play(30.0);
        let [abbot, first, second] = spawned(&game, "order")[..] else {
            panic!()
        };
        for _ in 0..80 {
            game.play(1.0);
            let gap = |id| (game.object(id).position[0] - game.object(abbot).position[0]).abs();
            assert!(
                gap(first) < 9.0 && gap(second) < 9.0 && game.object(first).leader == abbot,
                "{viewer}: {}",
                gap(first)
            );
        }
        game.play(60.0);
        assert_eq!(
            [abbot, first, second].map(|id| game.doing(id)),
            ["kneel"; 3]
        );
        game.set(abbot, "health", 0.0);
        game.play(1.0);
        assert_eq!(
            [first, second].map(|id| (game.object(id).leader, game.doing(id))),
            [(ObjectId::NULL, "loiter"); 2]
        );
    }
}

#[test]
fn a_spawner_that_cannot_work_says_why() {
    let mut game = Game::new("");
    let mut many = spawner("many", "guard", 0.0);
    many.count = 70_000;
    game.world
        .add_spawner(&spawner("one", "guard", 0.0))
        .unwrap();
    for (marker, cause) in [
        (spawner("a", "gaurd", 0.0), "did you mean `guard`"),
        (spawner("one", "guard", 0.0), "same key"),
        (many, "at most 65536"),
    ] {
        assert!(
            game.world
                .add_spawner(&marker)
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
}

#[test]
fn a_full_cell_keeps_out_no_member_and_a_mount_that_vanished_alone_comes_back() {
    let mut game = camp(
        "[types.king]\nmandatory = true\n[types.pony]\nseats = 1\nfar = 'vanishes'\n\
        [spawners.den]\nmembers = [{ type = 'statue', count = 20 }, { type = 'king', rides = 'pony' }]",
    );
    let [.., king, pony] = spawned(&game, "camp")[..] else {
        panic!()
    };
    assert_eq!(
        (spawned(&game, "camp").len(), game.object(king).parent),
        (22, pony)
    );
    game.world.dismount(king).unwrap();
    game.world
        .teleport(pony, [0.0; 3], [1.0, 0.0, 0.0])
        .unwrap();
    game.viewers[0][0] = 900.0;
    game.play(20.0);
    assert_eq!(game.world.object(pony), None);
    game.world.remove(spawned(&game, "camp")[0]).unwrap();
    game.world.remove(spawned(&game, "camp")[0]).unwrap();
    game.world.wake_spawner("camp").unwrap();
    assert_eq!(
        game.object(*spawned(&game, "camp").last().unwrap())
            .type_name,
        game.name("pony")
    );
}

#[test]
fn a_group_keeps_together_through_a_skip_and_its_leader_waits_for_one_that_cannot_catch_up() {
    let mut level = street();
    level.add_static(
        NewStatic::new("far")
            .label("shrine")
            .slot([990.0, 0.0, 1.0], [1.0, 0.0, 0.0]),
    );
    let content = "[types]\nabbot.needs = ['pray']\nslow = { walk_speed = 1, run_speed = 1 }\n\
        [spawners.order]\nmembers = [{ type = 'abbot' }, { type = 'slow' }]\ngroup = true";
    let mut game = Game::with(level, content, &Settings::lockstep());
    game.viewers[0][0] = 9000.0;
    game.step = 0.1;
    game.world
        .add_spawner(&spawner("order", "order", 50.0))
        .unwrap();
    game.play(300.0);
    let places = |game: &Game| {
        spawned(game, "order")
            .into_iter()
            .map(|id| game.object(id).position[0])
            .collect::<Vec<_>>()
    };
    assert!(
        matches!(places(&game)[..], [a, b] if a > 300.0 && a - b < 60.0),
        "{:?}",
        places(&game)
    );
    game.world.skip(300.0).unwrap();
    assert!(
        matches!(places(&game)[..], [a, b] if a > 700.0 && a - b < 10.0),
        "{:?}",
        places(&game)
    );
}

#[test]
fn a_member_leaves_a_soft_group_for_a_need_of_its_own_and_does_not_wait_on_a_leader_that_hibernates()
 {
    for (keys, own) in [("", "'pray', 'nap'"), ("far = 'hibernates'", "'pray'")] {
        let mut level = street();
        for x in [100.0, 450.0] {
            let shrine = NewStatic::new(x.to_string()).label("shrine").label("bed");
            level.add_static((0..3).fold(shrine, |shrine, nth| {
                shrine.slot([x + nth as f32, 0.0, 1.0], [1.0, 0.0, 0.0])
            }));
        }
        let content = format!(
            "[needs.nap]\nlabel = 'bed'\nevery = '10 min'\nlasts = '5 s'\n[types.monk]\nneeds = [{own}]\n\
            [types.abbot]\nneeds = ['pray']\nlevel = 5\n{keys}\n[needs.pray]\nlabel = 'shrine'\nevery = '1 s'\nlasts = '9 s'\nbeyond = 200\ntogether = 30"
        );
        let mut game = Game::with(level, &content, &Settings::lockstep());
        game.step = 0.1;
        let [abbot, monk] = ["abbot", "monk"].map(|name| game.create(name, 20.0));
        game.play(30.0);
        assert_eq!(game.object(monk).leader, abbot);
        game.viewers[0][0] = 9000.0;
        game.events = Vec::new();
        game.play(1800.0);
        let last = game.name(if keys.is_empty() { "nap" } else { "pray" });
        assert!(
            game.all(EventKind::NeedMet)
                .any(|event| (event.object, event.name) == (monk, last)),
            "{keys}"
        );
    }
}
