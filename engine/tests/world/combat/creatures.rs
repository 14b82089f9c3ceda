//! Tethers, fear and telegraphs.

use populace::*;

use crate::game::*;
use crate::shapes::*;

#[test]
fn any_target_inside_the_tether_beats_any_outside() {
    let mut game = on_field(
        "types.cub = { extends = 'bear', tether = 10, sight.angle = 360 }",
        [],
    );
    let bear = game.place("cub", 20.0, 0.0);
    let [outside, inside] = [33.0, 12.0].map(|x| game.place("player", x, 0.0));
    game.play(1.0);
    game.world.add_threat(bear, outside, 200.0).unwrap();
    game.play(6.0);
    let blows: Vec<_> = ["swipe", "maul"]
        .into_iter()
        .flat_map(|it| game.starts(it))
        .map(|it| it.target)
        .collect();
    assert!(
        blows.len() >= 2 && blows.iter().all(|&it| it == inside),
        "{}",
        game.world.explain(bear).unwrap()
    );
}

#[test]
fn a_wolf_with_no_room_to_circle_closes_in() {
    let mut game = on_field(
        "",
        [
            block([-10.0, 2.0], [70.0, 20.0], 3.0),
            block([-10.0, -20.0], [70.0, -2.0], 3.0),
        ],
    );
    let wolf = game.place("wolf", 10.0, 0.0);
    game.place("player", 24.0, 0.0);
    game.play(20.0);
    assert!(
        !game.starts("snap").is_empty(),
        "{}",
        game.world.explain(wolf).unwrap()
    );
}

#[test]
fn a_creature_whose_lair_is_in_a_fear_zone_leaves_once() {
    let mut game = on_field("types.cub = { extends = 'bear', tether = 6 }", []);
    game.place("cub", 20.0, 0.0);
    game.world
        .add_volume(
            &Volume::new(game.name("campfire"), [20.0, -1.0, 0.0], [22.0, 4.0, 22.0]),
            None,
        )
        .unwrap();
    game.play(40.0);
    assert_eq!(
        game.said(EventKind::OptionChosen)
            .iter()
            .filter(|&&it| it == "get_out")
            .count(),
        1
    );
}

#[test]
fn a_fear_zone_hides_those_inside_only_from_those_who_fear_it() {
    let mut game = on_field(
        "types.cub = { extends = 'bear', tether = 10, sight.angle = 360 }",
        [],
    );
    let [bear, guard] = ["cub", "assault_zealot"].map(|it| game.place(it, 10.0, 0.0));
    game.place("player", 25.0, 0.0);
    let camp = Volume::new(game.name("campfire"), [25.0, -1.0, 0.0], [8.0, 4.0, 8.0]);
    game.world.add_volume(&camp, Some(3.0)).unwrap();
    game.play(2.9);
    assert_eq!(
        [bear, guard].map(|it| game.get(it, "target.known")),
        [0.0, 1.0]
    );
    game.play(2.0);
    assert_eq!(
        game.get(bear, "target.known"),
        1.0,
        "{}",
        game.world.explain(bear).unwrap()
    );
}

#[test]
fn each_stock_blow_is_announced_10_to_15_frames_ahead() {
    for blow in [
        "sword_cut",
        "shield_bash",
        "whirl",
        "fireburst",
        "snap",
        "swipe",
        "maul",
    ] {
        let brute = format!(
            "[types.brute]\nextends = 'bear'\ntree = {{ if = 'target.known', task = '{blow}' }}"
        );
        let mut game = on_field(&brute, []);
        let mut frames = 0;
        game.place("brute", 0.0, 0.0);
        game.place("player", 2.0, 0.0);
        for _ in 0..300 {
            game.play(if game.outcomes.is_empty() { STEP } else { 0.0 });
            frames += u32::from(
                game.outcomes.is_empty() && game.kinds().contains(&CommandKind::Telegraph),
            );
        }
        let telegraph = game
            .commands
            .iter()
            .find(|it| it.kind == CommandKind::Telegraph)
            .unwrap();
        assert!((10..=15).contains(&frames), "{blow}: {frames}");
        assert!(telegraph.id == game.starts(blow)[0].id && telegraph.facing[0] > 0.99);
    }
}

#[test]
fn the_games_own_telegraph_reaches_those_in_its_slice_and_is_met_face_on() {
    let mut game = on_field(
        "types.wall = { extends = 'defender', think_frames = 60 }",
        [],
    );
    let [inside, beside] = [(1.5, 0.0), (0.0, 1.9)].map(|(x, z)| game.place("wall", x, z));
    let ogre = game.place("elk", 0.0, 0.0);
    game.world.suspend(ogre).unwrap();
    game.play(0.5);
    for (x, counter) in [(0.0, "dodge"), (3.0, "block")] {
        let mut blow = Stimulus::new(game.name("telegraph"), [x, 0.0, 0.0]);
        blow.source = ogre;
        blow.facing = [1.5 - x, 0.0, 0.0];
        blow.angle = 60.0;
        blow.parameters = Some([1.0, 1.0, 0.0, 0.0]);
        game.bodies
            .insert(inside, Pose::new(inside, [1.5, 0.0, 0.0], [1.0, 0.0, 0.0]));
        game.stimuli.push(blow);
        game.play(2.0 * STEP);
        assert_eq!(
            [inside, beside].map(|it| game.doing(it) == counter),
            [true, false],
            "{counter}"
        );
        game.play(2.5);
    }
}

#[test]
fn a_fault_in_an_ability_names_its_cause() {
    for (text, cause) in [
        (
            "trees.t = { task = 'movement', kind = 'orbit', range = [1, 2] }",
            "orbit",
        ),
        (
            "trees.t = { task = 'movement', kind = 'circle', range = [5, 2] }",
            "least",
        ),
        (
            "actions.a.telegraph = { stimulus = 'telegraf', at = '1 s' }",
            "did you mean `telegraph`",
        ),
        (
            "actions.a.telegraph = { stimulus = 'telegraph', at = '1 s', parameters.parri = true }",
            "did you mean `parry`",
        ),
        (
            "options.o = { score = 1, shared_cooldown = '2 s', do.task = 'routine' }",
            "label",
        ),
        ("types.t.party.leash = 3", "10"),
        (
            "actions.a = { stand_in = '1 s', telegraph = { stimulus = 'telegraph', at = '2 s' } }",
            "never come",
        ),
    ] {
        let error = content(text).map(drop).unwrap_err().to_string();
        assert!(
            error.contains("extra.toml:1:") && error.contains(cause),
            "{error}"
        );
    }
}
