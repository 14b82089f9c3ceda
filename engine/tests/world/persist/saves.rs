//! Saves, and levels as bytes.

use AdjustmentKind::*;
use populace::*;

use crate::game::*;

const X: [f32; 3] = [1.0, 0.0, 0.0];

#[test]
fn an_exact_load_says_how_to_fill_an_empty_scene_and_the_fight_goes_on() {
    let (mut game, guard, _) = fight();
    let shot = *game.commands.last().unwrap();
    let mut settings = Settings::lockstep();
    settings.objects = 2;
    settings.seed = 99;
    // Comments, order and capacities do not matter.
    let mut other = Game::with(street(), "# A note.\n[factions.players]", &settings);
    let loaded = other.world.load(&game.world.save(b"")).unwrap();
    assert!(
        loaded.exact && loaded.adjustments.is_empty() && other.world.hash() == game.world.hash()
    );
    let [spawn, action] = loaded.commands[..] else {
        panic!("{loaded:?}")
    };
    assert_eq!(
        (spawn.kind, spawn.object, spawn.position),
        (CommandKind::Spawn, guard, game.object(guard).position)
    );
    assert!(
        action.id == shot.id && action.name == shot.name && action.elapsed > 0.5,
        "{action:?}"
    );

    other.bodies = game.bodies.clone();
    other.answers = game.answers.clone();
    for game in [&mut game, &mut other] {
        game.outcomes.push(Outcome::new(shot.id, OutcomeKind::Done));
        game.play(2.0);
    }
    assert_eq!(other.world.hash(), game.world.hash());
}

#[test]
fn what_the_host_did_since_the_last_frame_is_saved_too() {
    let (mut game, guard, _) = fight();
    game.world.remove(guard).unwrap();
    let mut other = Game::new("");
    other.world.load(&game.world.save(b"")).unwrap();
    other.play(STEP);
    assert_eq!(
        (other.kinds(), other.count(EventKind::TaskInterrupted)),
        (vec![CommandKind::Release], 3)
    );
}

const BEFORE: &str = "[items]\ncoin = {}\nkey = {}\n[facts]\nmood.default = 0\nrank.default = 0\n\
                      war = { default = false, of = 'world' }\n[types.ghost]\n[types.diner]\nneeds = ['sleep', 'eat']\n";

/// The street with its nodes `shift` metres along, and with these tables.
fn tables(shift: f32, places: &[(&str, f32)]) -> LevelBuilder {
    let mut level = LevelBuilder::new();
    (0..=200)
        .rev()
        .for_each(|node| _ = level.add_node([node as f32 * 5.0 + shift, 0.0, 0.0]));
    (0..200).for_each(|node| level.add_link(node, node + 1));
    places.iter().for_each(|&(key, x)| {
        _ = level.add_static(NewStatic::new(key).label("table").slot([x, 0.0, 1.0], X))
    });
    level
}

/// Three diners that sit at the tables `a`, `b` and `c`, one on its way to `d`, and a ghost.
fn supper() -> (Game, [ObjectId; 5]) {
    let mut game = Game::with(
        tables(
            0.0,
            &[("a", 10.0), ("b", 110.0), ("c", 120.0), ("d", 130.0)],
        ),
        BEFORE,
        &Settings::lockstep(),
    );
    let objects = [
        ("diner", 10.0),
        ("diner", 110.0),
        ("diner", 120.0),
        ("diner", 200.0),
        ("ghost", 700.0),
    ];
    let objects = objects.map(|(name, x)| game.create(name, x));
    for (fact, value) in [
        ("health", 7.0),
        ("inventory.coin", 12.0),
        ("inventory.key", 1.0),
        ("rank", 3.0),
        ("war", 1.0),
    ] {
        game.world
            .set_fact(objects[1], game.name(fact), value)
            .unwrap();
    }
    game.world.set_user_data(objects[4], 13).unwrap();
    game.play(10.0);
    (game, objects)
}

fn adjustments(loaded: &Loaded) -> Vec<(AdjustmentKind, ObjectId, &str)> {
    loaded
        .adjustments
        .iter()
        .map(|adjustment| (adjustment.kind, adjustment.object, adjustment.name.as_str()))
        .collect()
}

#[test]
fn a_save_outlasts_a_patch_to_content() {
    let (mut game, [real, rich, .., ghost]) = supper();
    let after = "[items]\naxe = {}\nkey = {}\n[facts]\nalarm.default = true\nrank.default = 0\nwar = { default = false, of = 'world' }\n\
                 [types.ape]\n[needs.dance]\nlabel = 'x'\nevery = '1 s'\nlasts = '1 s'\n[trees.t]\nselect = [{ task = 'routine' }]\n\
                 [types.diner]\nneeds = ['eat', 'dance', 'work']\ntree = 't'";
    let mut other = Game::with(
        tables(
            0.0,
            &[("a", 10.0), ("b", 110.0), ("c", 120.0), ("d", 130.0)],
        ),
        after,
        &Settings::lockstep(),
    );
    let loaded = other.world.load(&game.world.save(b"")).unwrap();
    assert_eq!(
        adjustments(&loaded),
        [
            (Restarted, real, ""),
            (ValueLost, rich, "coin"),
            (Removed, ghost, "ghost")
        ]
    );
    assert!(
        !loaded.exact
            && loaded.adjustments[2].user_data == 13
            && other.world.object(ghost).is_none()
    );
    let values = [
        "health",
        "inventory.axe",
        "inventory.key",
        "alarm",
        "rank",
        "war",
    ]
    .map(|fact| other.world.fact(rich, other.name(fact)).unwrap());
    assert_eq!(values, [7.0, 0.0, 1.0, 1.0, 3.0, 1.0]);

    game.events.clear();
    [&mut game, &mut other]
        .into_iter()
        .for_each(|game| game.play(5.0));
    assert!(
        other.commands[1].elapsed > 8.0 && other.count(EventKind::NeedChosen) == 0,
        "each goes on with its meal"
    );
    for id in other.world.objects() {
        let before = game.object(id);
        let after = other.object(id);
        assert!(
            (before.position[0] - after.position[0]).abs() < 0.3
                && before.on_its_way == after.on_its_way,
            "{before:?} {after:?}"
        );
        assert_eq!(other.doing(id), "eat");
    }
}

#[test]
fn a_save_outlasts_markers_that_were_added_moved_removed_and_reordered() {
    let (game, [real, moved, evicted, walker, _]) = supper();
    let mut other = Game::with(
        tables(
            0.0,
            &[("new", 900.0), ("d", 300.0), ("b", 150.0), ("a", 10.0)],
        ),
        BEFORE,
        &Settings::lockstep(),
    );
    let loaded = other.world.load(&game.world.save(b"")).unwrap();
    assert_eq!(
        adjustments(&loaded),
        [
            (Restarted, real, ""),
            (Moved, moved, "b"),
            (NeedDropped, evicted, "c")
        ]
    );
    assert_eq!(
        (other.object(moved).position, other.world.stats().claims),
        ([150.0, 0.0, 1.0], 3)
    );
    other.play(12.0);
    assert!(
        other.object(walker).position[0] > game.object(walker).position[0] + 1.0,
        "it turns round for its table"
    );
}

#[test]
fn after_a_new_bake_whoever_stood_by_a_lost_node_is_moved_onto_the_network() {
    let (game, [real, .., walker, ghost]) = supper();
    let mut other = Game::with(
        tables(
            1.0,
            &[("a", 10.0), ("b", 110.0), ("c", 120.0), ("d", 130.0)],
        ),
        BEFORE,
        &Settings::lockstep(),
    );
    let loaded = other.world.load(&game.world.save(b"")).unwrap();
    assert_eq!(
        adjustments(&loaded),
        [
            (Restarted, real, ""),
            (Moved, walker, ""),
            (Moved, ghost, "")
        ]
    );
    assert_eq!(other.object(ghost).position, [701.0, 0.0, 0.0]);
    other.play(60.0);
    assert!(
        other
            .events
            .iter()
            .any(|event| event.object == walker && event.kind == EventKind::NeedStarted)
    );
}

#[test]
fn added_static_objects_and_the_hosts_hold_outlast_a_patch() {
    let (mut game, guard, player) = fight();
    game.world.keep_real(guard, true).unwrap();
    ["camp", "inn 2"].iter().for_each(|key| {
        _ = game
            .world
            .add_static(&NewStatic::new(*key).slot([0.0; 3], X))
    });
    let mut level = street();
    level.add_static(NewStatic::new("inn 2"));
    let mut other = Game::with(level, "", &Settings::lockstep());
    let loaded = other.world.load(&game.world.save(b"")).unwrap();
    assert_eq!(
        adjustments(&loaded),
        [
            (StaticReplaced, ObjectId::NULL, "inn 2"),
            (Restarted, guard, "")
        ]
    );
    other.viewers.clear();
    other.play(1.0);
    assert_eq!(
        (
            other.world.find_static("camp"),
            other.doing(guard),
            other.object(player).suspended
        ),
        (Some(2), "shoot", true)
    );
    assert_eq!(
        other.kinds(),
        [CommandKind::Spawn, CommandKind::StartAction]
    );
}

#[test]
fn a_damaged_or_newer_save_is_refused_and_the_world_is_as_it_was() {
    let (mut game, ..) = fight();
    let save = game.world.save(b"chapter 2");
    assert_eq!(save_attachment(&save).unwrap(), b"chapter 2");
    game.play(0.1);
    let hash = game.world.hash();
    for place in 0..save.len() {
        let mut flipped = save.clone();
        flipped[place] ^= 1 << (place % 8);
        assert!(game.world.load(&flipped).is_err(), "byte {place}");
        assert!(
            game.world
                .load(&save[..place])
                .unwrap_err()
                .to_string()
                .contains("cut short"),
            "{place} bytes"
        );
    }
    let newer = [&save[..8], &[9], &save[9..]].concat();
    assert!(matches!(
        game.world.load(&newer),
        Err(Error::Newer { version: 9, .. })
    ));
    assert_eq!(game.world.hash(), hash);

    let mut settings = Settings::default();
    settings.objects = 1;
    assert!(
        Game::with(street(), "", &settings)
            .world
            .load(&save)
            .unwrap_err()
            .to_string()
            .contains("raise `Settings::objects`")
    );
}

#[test]
fn a_level_comes_back_from_its_bytes_as_the_same_level() {
    let game = fight().0;
    let host = Host::default();
    let bytes = street().build(&host, |_| {}).unwrap().to_bytes();
    let level = Level::from_bytes(&bytes).unwrap();
    let mut world = World::new(&host, &level, &game.content, &Settings::lockstep()).unwrap();
    assert!(world.load(&game.world.save(b"")).unwrap().exact && level.to_bytes() == bytes);
    let refusal = Level::from_bytes(&game.world.save(b"")).err().unwrap();
    assert!(
        refusal
            .to_string()
            .contains("does not begin as a Populace level")
    );
}

#[test]
fn a_save_outlasts_two_patches_after_its_last_object_was_removed() {
    let (mut game, objects) = supper();
    game.world.remove(objects[4]).unwrap();
    for patch in ["[types.a]", "[types.b]"] {
        let mut other = Game::new(&format!("{BEFORE}{patch}"));
        other.world.load(&game.world.save(b"")).unwrap();
        game = other;
    }
    assert_eq!(game.world.fact(objects[1], game.name("rank")).unwrap(), 3.0);
}

#[test]
fn the_player_stays_real_when_a_patch_leaves_too_few() {
    let mut game = Game::new("");
    let [kept, player] = ["villager", "player"].map(|name| game.create(name, 0.0));
    game.world.keep_real(kept, true).unwrap();
    let mut other = Game::new("[presence]\nreal_cap = 1");
    assert_eq!(
        adjustments(&other.world.load(&game.world.save(b"")).unwrap()),
        [(NotKept, kept, "")]
    );
    assert!(other.object(player).own_body);
}

#[test]
fn the_spawn_of_a_corpse_says_that_it_is_dead() {
    let spawns = |commands: &[Command]| {
        let spawns = commands
            .iter()
            .filter(|command| command.kind == CommandKind::Spawn);
        spawns
            .map(|spawn| (spawn.object, spawn.dead))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    let mut game = Game::new("");
    let victim = game.create("villager", 5.0);
    let witness = game.create("villager", 20.0);
    game.play(1.0);
    assert_eq!(
        spawns(&game.commands),
        [(victim, false), (witness, false)].into()
    );
    game.set(victim, "health", 0.0);
    game.play(1.0);
    let save = game.world.save(&[]);
    let expected = [(victim, true), (witness, false)].into();

    let loaded = Game::new("").world.load(&save).unwrap();
    assert!(loaded.exact);
    assert_eq!(spawns(&loaded.commands), expected);

    let mut patched = Game::new(DINER);
    assert!(!patched.world.load(&save).unwrap().exact);
    patched.play(1.0);
    assert_eq!(spawns(&patched.commands), expected);

    game.commands.clear();
    for x in [900.0, 0.0] {
        game.viewers[0][0] = x;
        game.play(8.0);
    }
    assert_eq!(spawns(&game.commands), expected);
}
