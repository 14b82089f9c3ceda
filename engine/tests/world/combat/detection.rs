//! Alertness, what NPCs know, and threat.

use populace::*;

use crate::game::*;

/// A soldier at 0 m who faces along the street, and stays where it is.
fn watch(more: &str) -> (Game, ObjectId) {
    let mut game = Game::new(&format!(
        "[types.sentry]\nextends = 'soldier'\nneeds = []\n{more}"
    ));
    game.moves = false;
    game.plays = true;
    let sentry = game.create("sentry", 0.0);
    game.play(0.5);
    (game, sentry)
}

fn alert(game: &Game, npc: ObjectId) -> AlertLevel {
    game.intent(npc).unwrap().alert
}

fn sound(game: &mut Game, name: &str, x: f32, source: ObjectId) {
    let mut stimulus = Stimulus::new(game.name(name), [x, 0.0, 0.0]);
    stimulus.source = source;
    game.stimuli.push(stimulus);
    game.play(0.3);
}

/// The mean seconds from when a player steps out at `x` until combat, over moments all through a second.
fn time_to_combat(more: &str, step: f32, x: f32) -> f32 {
    let once = |nth: usize| {
        let (mut game, sentry) = watch(more);
        let player = game.create("player", 60.0);
        game.step = step;
        game.play(1.0 + nth as f32 / 15.0);
        game.bodies
            .insert(player, Pose::new(player, [x, 0.0, 0.0], [1.0, 0.0, 0.0]));
        let frames = (1..(9.0 / step) as usize).find(|_| {
            game.play(step);
            alert(&game, sentry) == AlertLevel::Combat
        });
        frames.map_or(f32::INFINITY, |frames| frames as f32 * step)
    };
    (0..15).map(once).sum::<f32>() / 15.0
}

#[test]
fn how_fast_one_is_noticed_depends_on_distance_and_on_no_rate() {
    for (frames, step) in [
        (1, 1.0 / 240.0),
        (4, 1.0 / 60.0),
        (20, 1.0 / 60.0),
        (4, 1.0 / 15.0),
    ] {
        let seconds = time_to_combat(&format!("think_frames = {frames}"), step, 20.0);
        assert!(
            (seconds - 2.4).abs() < 0.1,
            "{seconds} s with {frames} frames of {step} s"
        );
    }
    assert!(time_to_combat("", STEP, 29.0) > 3.5);
    assert!(time_to_combat("", STEP, 5.0) < 0.15);
    assert_eq!(time_to_combat("", STEP, 31.0), f32::INFINITY);
}

#[test]
fn smoke_shortens_sight_and_combat_lengthens_it() {
    let (mut game, sentry) = watch("");
    game.world
        .add_volume(
            &Volume::new(game.name("smoke"), [10.0, 0.0, 0.0], [4.0; 3]),
            Some(5.0),
        )
        .unwrap();
    let player = game.create("player", 20.0);
    game.play(4.9);
    assert_eq!(game.intent(sentry).unwrap().alertness, 0.0);
    game.play(1.5);
    assert_eq!(
        (alert(&game, sentry), game.intent(sentry).unwrap().attention),
        (AlertLevel::Investigating, player)
    );

    let (mut game, sentry) = watch("");
    let player = game.create("player", 39.0);
    game.play(2.0);
    assert_eq!(alert(&game, sentry), AlertLevel::Idle);
    sound(&mut game, "shot", 39.0, player);
    // A shot from so far off is sensed after most of its `stagger`.
    game.play(0.6);
    assert_eq!(game.get(sentry, "target.visible"), 1.0);
}

#[test]
fn two_near_misses_start_combat_which_ends_in_a_search_and_then_in_calm() {
    let (mut game, sentry) = watch("");
    game.sees = false;
    let player = game.create("player", 70.0);
    game.play(1.0);
    sound(&mut game, "near_miss", 1.0, player);
    assert_eq!(
        (alert(&game, sentry), game.intent(sentry).unwrap().target),
        (AlertLevel::Investigating, ObjectId::NULL)
    );
    sound(&mut game, "near_miss", 1.0, player);
    assert_eq!(game.intent(sentry).unwrap().target, player);
    game.world
        .teleport(player, [50.0, 0.0, 0.0], [1.0, 0.0, 0.0])
        .unwrap();
    game.play(5.0);
    assert_eq!(game.intent(sentry).unwrap().aim[0], 70.0);
    game.play(31.0);
    assert_eq!(
        game.said(EventKind::AlertChanged),
        ["investigating", "combat", "searching", "idle"]
    );
}

#[test]
fn allies_in_earshot_hear_of_a_target_and_of_a_death() {
    let deaf = "[types.deaf]\nfaction = 'garrison'";
    let (mut game, sentry) = watch(deaf);
    let [near, far, player] =
        [("deaf", 15.0), ("deaf", 30.0), ("player", 5.0)].map(|(kind, x)| game.create(kind, x));
    game.play(2.0);
    assert_eq!(
        [sentry, near, far].map(|npc| game.intent(npc).unwrap().target),
        [player, player, ObjectId::NULL]
    );
    game.set(near, "health", 0.0);
    game.play(0.2);
    assert_eq!(
        (alert(&game, far), game.intent(far).unwrap().target),
        (AlertLevel::Combat, ObjectId::NULL)
    );
}

#[test]
fn threat_from_actions_decays_and_a_script_can_fix_it() {
    let (mut game, sentry) = watch("threat = { stickiness = 5, dwell = '1 s' }");
    let [near, far] = [5.0, 25.0].map(|x| game.create("player", x));
    let target_after = |game: &mut Game, seconds| {
        game.play(seconds);
        game.intent(sentry).unwrap().target
    };
    assert_eq!(target_after(&mut game, 2.0), near);
    sound(&mut game, "taunt", 15.0, far);
    assert_eq!(
        [0.1, 9.0, 12.0].map(|seconds| target_after(&mut game, seconds)),
        [far, far, near]
    );
    game.world.fix_threat(sentry, far, Some(500.0)).unwrap();
    assert_eq!(target_after(&mut game, 60.0), far);
    game.world.fix_threat(sentry, far, None).unwrap();
    assert_eq!(target_after(&mut game, 2.0), near);

    // Two who take turns to be a little the worse do not make it flicker.
    let before = game.count(EventKind::TargetChosen);
    game.world
        .teleport(far, [5.5, 0.0, 0.0], [1.0, 0.0, 0.0])
        .unwrap();
    for other in [far, near].repeat(10) {
        game.world.add_threat(sentry, other, 4.0).unwrap();
        game.play(0.5);
    }
    assert_eq!(game.count(EventKind::TargetChosen), before);
    assert!(
        game.world.add_threat(sentry, sentry, 1.0).is_err()
            && game.world.add_threat(sentry, far, f32::NAN).is_err()
    );
}

#[test]
fn a_fifth_hostile_gets_a_place_by_a_taunt_or_a_script() {
    let (mut game, sentry) = watch("");
    let players = [9.0, 10.0, 11.0, 12.0, 60.0, 65.0].map(|x| game.create("player", x));
    game.play(1.0);
    players[..4]
        .iter()
        .for_each(|&player| sound(&mut game, "shot", 10.0, player));
    sound(&mut game, "taunt", 7.0, players[4]);
    game.play(3.0);
    assert_eq!(game.intent(sentry).unwrap().target, players[4]);
    game.world
        .fix_threat(sentry, players[5], Some(1000.0))
        .unwrap();
    game.play(3.5);
    assert_eq!(game.intent(sentry).unwrap().target, players[5]);
}

#[test]
fn one_who_only_hears_its_target_stops_shooting_and_a_new_sound_turns_one_who_investigates() {
    let (mut game, sentry) = watch("");
    game.sees = false;
    let player = game.create("player", 25.0);
    game.play(1.0);
    sound(&mut game, "vault", 3.0, player);
    game.play(2.0);
    assert_eq!(game.doing(sentry), "go_to");
    sound(&mut game, "vault", 11.0, player);
    game.play(1.0);
    assert_eq!(game.intent(sentry).unwrap().stop_position[0], 11.0);
    (0..30).for_each(|_| sound(&mut game, "shot", 25.0, player));
    assert!(game.get(sentry, "target.unseen_seconds") > 8.0 && game.doing(sentry) != "shoot");
}

#[test]
fn the_peripheral_cone_is_slower_darkness_shortens_sight_and_aiming_lengthens_it() {
    let alertness = |place: [f32; 3], darkness| {
        let (mut game, sentry) = watch("");
        game.set(sentry, "darkness", darkness);
        game.world
            .create(&NewObject::player("player", place))
            .unwrap();
        game.play(1.0);
        game.intent(sentry).unwrap().alertness
    };
    let ahead = alertness([10.0, 0.0, 0.0], 0.0);
    let aside = alertness([2.8, 0.0, 9.6], 0.0);
    assert!(
        ahead > 20.0 && (ahead / aside - 3.0).abs() < 0.1,
        "{ahead} and {aside}"
    );
    assert_eq!(
        [
            alertness([-10.0, 0.0, 0.0], 0.0),
            alertness([20.0, 0.0, 0.0], 1.0)
        ],
        [0.0; 2]
    );

    for (task, visible) in [
        ("task = 'shoot'", 1.0),
        ("task = 'wait', time = '1 s'", 0.0),
    ] {
        let (mut game, sentry) = watch(&format!("tree = {{ {task} }}"));
        let player = game.create("player", 60.0);
        game.play(0.5);
        game.world.add_threat(sentry, player, 1.0).unwrap();
        game.play(1.0);
        assert_eq!(game.get(sentry, "target.visible"), visible, "{task}");
    }
}
