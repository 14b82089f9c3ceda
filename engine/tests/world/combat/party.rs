//! Parties: control, the leash, targeting, preferences and standing orders.

use populace::*;

use crate::game::*;
use crate::shapes::*;

/// One that stands and glares, and one that notices nobody.
const DUMMIES: &str = "
[types.dummy]
faction = 'predators'
sight = { range = 100, angle = 360 }
tree = { task = 'wait', time = '1 min' }
[types.sack]
faction = 'predators'
";

/// A game with a player at the origin, and one companion of this type beside that.
fn party(type_name: &str, extra: &str) -> (Game, ObjectId, ObjectId) {
    let mut game = on_field(
        &format!("{DUMMIES}{extra}"),
        [block([4.0, 8.0], [12.0, 16.0], 0.9)],
    );
    let player = game
        .world
        .create(&NewObject::player("defender", [0.0; 3]))
        .unwrap();
    game.world.hand_to_player(player).unwrap();
    let member = game.place(type_name, -3.0, 0.0);
    game.world.set_group(member, player).unwrap();
    game.play(0.2);
    (game, player, member)
}

/// Puts the body of an object there, as the host's own physics would.
fn shift(game: &mut Game, object: ObjectId, x: f32, z: f32) {
    game.bodies
        .insert(object, Pose::new(object, [x, 0.0, z], [1.0, 0.0, 0.0]));
}

fn uses(game: &Game, option: &str) -> usize {
    game.said(EventKind::OptionCommitted)
        .into_iter()
        .filter(|&it| it == option)
        .count()
}

fn last_shot_at(game: &Game) -> ObjectId {
    game.commands
        .iter()
        .rfind(|it| it.kind == CommandKind::StartAction)
        .unwrap()
        .target
}

#[test]
fn an_order_that_waits_for_its_cooldown_keeps_nobody_in_a_fire() {
    let (mut game, _, archer) = party("archer", "");
    let mut order = Directive::new(game.name("use_ability"));
    order.option = game.name("arrow_storm");
    order.target = game.place("sack", 15.0, 0.0);
    for _ in 0..2 {
        game.world.give_order(archer, &order).unwrap();
        game.play(3.0);
    }
    let place = game.world.object(archer).unwrap().position;
    game.world
        .add_volume(
            &Volume::new(
                game.name("fire"),
                [place[0], -1.0, place[2]],
                [6.0, 4.0, 6.0],
            ),
            None,
        )
        .unwrap();
    game.play(4.0);
    assert_eq!(
        (uses(&game, "arrow_storm"), game.get(archer, "in_hazard")),
        (1, 0.0)
    );
}

#[test]
fn one_who_is_off_the_navmesh_when_the_ai_takes_over_is_put_on_the_nearest_point() {
    let (mut game, _, archer) = party("archer", "");
    for (z, is_moved) in [(-15.0, false), (-26.0, true)] {
        game.world.hand_to_player(archer).unwrap();
        shift(&mut game, archer, 5.0, z);
        game.play(STEP);
        game.world.hand_to_ai(archer, 0.0).unwrap();
        game.play(STEP);
        assert_eq!(game.kinds().contains(&CommandKind::Teleport), is_moved);
        assert!(
            game.gap(archer, 5.0, z.max(-19.6)) < 0.6,
            "{:?}",
            game.object(archer).position
        );
    }
}

#[test]
fn the_ai_waits_for_what_the_player_began() {
    let (mut game, player, archer) = party("archer", "");
    game.world.hand_to_player(archer).unwrap();
    shift(&mut game, player, 15.0, 0.0);
    game.world.hand_to_ai(archer, 1.0).unwrap();
    game.play(0.9);
    assert!(game.gap(archer, -3.0, 0.0) < 0.1);
    game.play(1.0);
    assert!(game.gap(archer, -3.0, 0.0) > 2.0);
}

#[test]
fn the_leash_is_longer_in_combat_and_a_volume_widens_it_or_turns_it_off() {
    let is_moved_up = |x: f32, foe: bool, volume: Option<&str>| {
        let (mut game, player, _) = party("archer", "");
        foe.then(|| game.place("dummy", 20.0, 15.0));
        let volume =
            volume.map(|kind| Volume::new(game.name(kind), [30.0, -1.0, 0.0], [90.0, 9.0, 50.0]));
        volume.map(|volume| game.world.add_volume(&volume, None).unwrap());
        game.play(3.0);
        shift(&mut game, player, x, 0.0);
        game.play(0.2);
        game.count(EventKind::CaughtUp) > 0
    };
    assert!(!is_moved_up(25.0, false, None) && is_moved_up(40.0, false, None));
    assert!(!is_moved_up(40.0, true, None) && is_moved_up(65.0, true, None));
    assert!(
        !is_moved_up(65.0, false, Some("long_leash"))
            && !is_moved_up(65.0, false, Some("no_leash"))
    );
}

#[test]
fn one_is_moved_up_behind_the_camera_or_failing_that_behind_the_player() {
    // The player faces along X, and the camera looks back at it. Behind the second camera there is no ground.
    for (x, is_ahead) in [(45.0, true), (69.0, false)] {
        let (mut game, player, archer) = party("archer", "");
        let mut camera = Viewer::new([x + 3.0, 2.0, 0.0]);
        camera.facing = [-1.0, 0.0, 0.0];
        game.viewers = Vec::new();
        game.cameras = vec![camera];
        shift(&mut game, archer, -9.0, 0.0);
        game.reload(&format!(
            "{DUMMIES}[types.companion]\nparty.leash = 20\n[types.archer]\nextends = 'companion'"
        ))
        .unwrap();
        shift(&mut game, player, x, 0.0);
        game.play(0.2);
        let place = game
            .commands
            .iter()
            .find(|it| it.kind == CommandKind::Teleport)
            .unwrap()
            .position;
        assert!(
            if is_ahead {
                place[0] > x + 3.0
            } else {
                place[0] < x
            },
            "{place:?}"
        );
        assert!(
            is_on_mesh(&game.world, place, [x, 0.0, 0.0]) && distance(place, [x, 0.0, 0.0]) < 17.0
        );
    }
}

#[test]
fn a_preferred_area_attack_wants_two_targets_and_not_three() {
    for (count, preference, is_used) in [
        (2, Preference::Enabled, false),
        (3, Preference::Enabled, true),
        (2, Preference::Preferred, true),
    ] {
        let (mut game, player, mage) = party("mage", "");
        game.world
            .set_preference(mage, game.name("fireburst"), preference)
            .unwrap();
        let foes: Vec<_> = (0..count)
            .map(|nth| game.place("dummy", 12.0, nth as f32))
            .collect();
        game.play(2.0);
        game.afflict(player, "hit", foes[0]);
        game.play(4.0);
        assert_eq!(
            uses(&game, "fireburst") > 0,
            is_used,
            "{}",
            game.world.explain(mage).unwrap()
        );
    }
}

#[test]
fn one_whose_movement_is_preferred_still_attacks() {
    let (mut game, player, mage) = party("mage", "");
    game.world
        .set_preference(mage, game.name("stay_at_range"), Preference::Preferred)
        .unwrap();
    let foe = game.place("dummy", 12.0, 0.0);
    game.play(2.0);
    game.afflict(player, "hit", foe);
    game.play(4.0);
    assert_eq!(game.object(mage).target, foe);
    assert!(
        uses(&game, "bolt") > 0,
        "{}",
        game.world.explain(mage).unwrap()
    );
}

#[test]
fn targeting_follows_a_character_or_defends_one() {
    let (mut game, player, archer) = party("archer", "");
    let ward = game.place("companion", 0.0, -4.0);
    game.world.set_group(ward, player).unwrap();
    let marked = game.place("sack", 8.0, 0.0);
    let menace = game.place("dummy", 14.0, -8.0);
    game.play(0.5);
    game.world.fix_threat(menace, ward, Some(900.0)).unwrap();
    game.afflict(marked, "hit", player);
    game.play(3.0);
    assert_eq!(last_shot_at(&game), marked);
    game.world
        .set_targeting(archer, Targeting::Defend(ward))
        .unwrap();
    game.afflict(marked, "hit", player);
    game.play(3.0);
    assert_eq!(last_shot_at(&game), menace);
}

#[test]
fn an_ability_for_allies_goes_to_the_one_who_needs_it_most() {
    let (mut game, player, mage) = party("mage", "");
    let other = game.place("archer", 0.0, -4.0);
    game.world.set_group(other, player).unwrap();
    game.play(1.0);
    assert_eq!(uses(&game, "mend_wounds"), 0);
    [(player, 170.0), (other, 85.0), (mage, 190.0)]
        .into_iter()
        .for_each(|(it, health)| game.set(it, "health", health));
    game.play(1.0);
    assert_eq!(
        game.starts("mend_wounds")
            .iter()
            .map(|it| it.target)
            .collect::<Vec<_>>(),
        [other]
    );
}

#[test]
fn orders_and_control_work_while_the_game_is_paused() {
    let (mut game, _, archer) = party("archer", "");
    let mut order = Directive::new(game.name("move"));
    order.position = Some([20.0, 0.0, -10.0]);
    game.world.hand_to_player(archer).unwrap();
    game.world.hand_to_ai(archer, 0.0).unwrap();
    game.world.give_order(archer, &order).unwrap();
    (0..5).for_each(|_| _ = game.world.step(&Input::new(0.0)).unwrap());
    assert!(game.object(archer).order == order.kind && game.gap(archer, -3.0, 0.0) < 0.1);
    game.play(6.0);
    assert_eq!(game.said(EventKind::OrderDone), ["move"]);
}

#[test]
fn what_a_player_uses_is_paid_for_and_still_cooling_for_the_ai() {
    let (mut game, _, archer) = party("archer", "");
    let [storm, shot, cut] = ["arrow_storm", "long_shot", "sword_cut"].map(|it| game.name(it));
    game.world.hand_to_player(archer).unwrap();
    let used = [storm, storm, shot, cut].map(|it| game.world.use_option(archer, it).unwrap());
    assert_eq!(
        (used, game.get(archer, "stamina")),
        ([true, false, true, false], 60.0)
    );
    game.world.hand_to_ai(archer, 0.0).unwrap();
    game.play(1.0);
    assert_near(game.world.cooldown(archer, storm).unwrap(), 39.0, 0.05);
}

#[test]
fn what_the_player_has_set_outlasts_a_patch_and_a_reload_and_replays() {
    let (mut game, player, archer) = party("archer", "");
    let caltrops = game.name("caltrops");
    let shot = game.name("long_shot");
    game.world.start_recording(1);
    game.world
        .set_preference(archer, caltrops, Preference::Preferred)
        .unwrap();
    let before = game.world.hash();
    game.world
        .set_targeting(archer, Targeting::Defend(player))
        .unwrap();
    assert_ne!(game.world.hash(), before);
    game.world.hand_to_player(archer).unwrap();
    game.world.use_option(archer, shot).unwrap();
    game.world.hand_to_ai(player, 0.5).unwrap();
    game.play(1.0);
    let mut replay = Replay::open(game.world.take_recording().to_vec(), &Host::default()).unwrap();
    while replay.step().unwrap() {}
    assert_eq!(replay.world().hash(), game.world.hash());

    let mut patched = on_field(
        "options.bow = { score = 1, do = { task = 'wait', time = '1 s' } }",
        [],
    );
    assert!(!patched.world.load(&game.world.save(&[])).unwrap().exact);
    patched.reload("").unwrap();
    assert_eq!(
        patched
            .world
            .preference(archer, patched.name("caltrops"))
            .unwrap(),
        Preference::Preferred
    );
    assert!(
        patched.world.hand_to_ai(player, 0.0).is_err()
            && patched.world.hand_to_ai(archer, 0.0).is_ok()
    );
}

#[test]
fn a_call_that_makes_no_sense_is_refused_with_its_cause() {
    let (mut game, player, archer) = party("archer", "");
    let far = game.place("archer", 60.0, 0.0);
    let gone = game.place("sack", 0.0, 5.0);
    game.world.remove(gone).unwrap();
    let mut order = Directive::new(game.name("use_ability"));
    let health = game.name("health");
    let shot = game.name("long_shot");
    order.option = game.name("fireburst");
    for (result, cause) in [
        (game.world.hand_to_player(far), "it has no body"),
        (game.world.hand_to_ai(archer, 0.0), "no player controls it"),
        (
            game.world.hand_to_ai(player, f32::NAN),
            "from 0 to 60 seconds",
        ),
        (
            game.world.set_targeting(archer, Targeting::Follow(gone)),
            &gone.to_string(),
        ),
        (
            game.world
                .set_preference(archer, health, Preference::Disabled),
            "`health`",
        ),
        (game.world.use_option(far, shot).map(drop), "not real"),
        (
            game.world.give_order(archer, &order),
            "an option that the object has",
        ),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
