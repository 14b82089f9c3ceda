//! The host takes charge.

use CommandKind::*;
use populace::*;

use crate::game::*;

#[test]
fn a_suspended_fighter_stops_frees_all_and_keeps_its_body_until_it_is_handed_back() {
    let (mut game, guard, _) = fight();
    game.commands.clear();
    game.world.suspend(guard).unwrap();
    game.viewers = vec![[900.0, 0.0, 0.0]];
    game.bodies.get_mut(&guard).unwrap().position[0] = 60.0;
    game.play(2.0);
    assert_eq!(
        (game.kinds(), game.intent(guard)),
        (vec![CancelAction], None)
    );
    assert_eq!(
        (
            game.world.stats().claims,
            game.world.stats().tickets,
            game.presence(guard)
        ),
        (0, 0, Presence::Real)
    );
    game.world.resume(guard).unwrap();
    game.play(20.0);
    assert_eq!(
        (game.kinds(), game.doing(guard)),
        (vec![CancelAction, Release], "eat")
    );
    assert!(
        (30.0..59.0).contains(&game.object(guard).position[0]),
        "it walks on from where it was left"
    );
}

#[test]
fn a_suspended_virtual_object_stays_where_it_was() {
    let mut game = Game::new(DINER);
    let diner = game.create("diner", 450.0);
    game.play(25.0);
    let position = game.object(diner).position;
    game.world.suspend(diner).unwrap();
    game.play(40.0);
    assert!(
        position[0] < 449.0 && game.object(diner).position == position && game.commands.is_empty()
    );
}

#[test]
fn an_adopted_body_is_not_spawned_and_is_released_like_any_other() {
    let mut game = Game::new(DINER);
    let mut new = NewObject::new("diner", [30.0, 0.0, 0.0]);
    new.own_body = true;
    new.user_data = 77;
    let diner = game.world.create(&new).unwrap();
    game.bodies
        .insert(diner, Pose::new(diner, new.position, new.facing));
    game.play(3.0);
    assert!(
        game.commands.is_empty()
            && game.intent(diner).unwrap().user_data == 77
            && game.object(diner).position[0] < 28.0
    );
    game.viewers[0][0] = 200.0;
    game.play(0.2);
    assert_eq!(
        (
            game.kinds(),
            game.commands[0].user_data,
            game.world.output().bulk[0].user_data
        ),
        (vec![Release], 77, 77)
    );
    game.viewers[0][0] = 0.0;
    game.play(0.2);
    assert_eq!(game.kinds(), [Release, Spawn]);
}

#[test]
fn one_that_is_kept_real_goes_ahead_of_the_nearest_up_to_the_cap() {
    let mut game = Game::new("[types.statue]\n[presence]\nreal_cap = 1");
    let near = game.create("statue", 5.0);
    let far = game.create("statue", 900.0);
    game.play(0.2);
    game.world.keep_real(far, true).unwrap();
    game.play(STEP);
    assert_eq!(
        [near, far].map(|object| game.presence(object)),
        [Presence::Bulk, Presence::Real]
    );
    let hash = game.world.hash();
    assert!(
        game.world
            .keep_real(near, true)
            .unwrap_err()
            .to_string()
            .contains("presence.real_cap")
    );
    assert!(
        game.world
            .create(&NewObject::player("player", [0.0; 3]))
            .is_err()
            && game.world.hash() == hash
    );
    game.world.keep_real(far, false).unwrap();
    game.play(STEP);
    assert_eq!(
        [near, far].map(|object| game.presence(object)),
        [Presence::Real, Presence::Virtual]
    );
}

#[test]
fn a_teleported_object_keeps_its_goal_in_any_presence_and_its_old_pose_is_not_taken() {
    for (from, to) in [(30.0, 60.0), (30.0, 400.0), (400.0, 30.0), (450.0, 350.0)] {
        let mut game = Game::new(DINER);
        let diner = game.create("diner", from);
        game.play(if from > 100.0 { 16.0 } else { 1.0 });
        game.world
            .teleport(diner, [to, 0.0, 0.0], [0.0, 0.0, 1.0])
            .unwrap();
        game.play(2.0 * STEP);
        assert!(
            (game.object(diner).position[0] - to).abs() < 0.2
                && game.kinds().contains(&Teleport) == (from < 100.0)
        );
        game.play(10.0);
        assert!(
            (10.0..18.0).contains(&(to - game.object(diner).position[0])),
            "{from} to {to}"
        );
        assert_eq!(game.count(EventKind::NeedChosen), 1);
    }
}

#[test]
fn all_that_is_said_of_a_removed_object_has_its_user_data() {
    let (mut game, guard, _) = fight();
    game.world.set_user_data(guard, u64::MAX).unwrap();
    game.play(0.1);
    assert!(game.commands.iter().any(|command| command.user_data == 0));
    game.world.remove(guard).unwrap();
    game.create("villager", 900.0);
    game.play(STEP);
    let output = game.world.output();
    assert!(output.commands[0].user_data == u64::MAX && output.events[0].user_data == u64::MAX);
}

#[test]
fn health_inventory_and_facts_outlast_a_change_of_presence_and_refuse_what_they_cannot_hold() {
    let items = (0..9)
        .map(|item| format!("i{item} = {{}}\n"))
        .collect::<String>();
    let facts = "[facts]\nrank.default = 3\nwanted.default = false\n[types.a]\nhealth = 40\ninventory = { i0 = 5 }";
    let mut game = Game::new(&format!("[items]\n{items}{facts}"));
    let object = game.create("a", 900.0);
    let names = ["health", "inventory.i0", "rank", "wanted"].map(|text| game.name(text));
    assert_eq!(
        names.map(|name| game.world.fact(object, name).unwrap()),
        [40.0, 5.0, 3.0, 0.0]
    );
    names
        .iter()
        .for_each(|&name| game.world.set_fact(object, name, 1.0).unwrap());
    game.viewers[0][0] = 900.0;
    game.play(0.2);
    let condition = game
        .content
        .condition("health == 1 and inventory.i0 == 1 and rank == 1 and wanted")
        .unwrap();
    assert_eq!(game.world.holds(object, &condition), Some(true));

    (1..8).for_each(|item| {
        game.world
            .set_fact(object, game.name(&format!("inventory.i{item}")), 1.0)
            .unwrap()
    });
    let hash = game.world.hash();
    for (fact, value, cause) in [
        ("health", -1.0, "out of range"),
        ("inventory.i0", 0.5, "out of range"),
        ("wanted", 2.0, "out of range"),
        ("rank", f32::NAN, "not finite"),
        ("inventory.i8", 1.0, "8 kinds"),
        ("moving", 1.0, "cannot be written"),
        ("guard", 1.0, "no such fact"),
    ] {
        assert!(
            game.world
                .set_fact(object, game.name(fact), value)
                .unwrap_err()
                .to_string()
                .contains(cause),
            "{fact}"
        );
    }
    assert_eq!(game.world.hash(), hash);
}

#[test]
fn a_static_object_is_added_to_one_world_alone() {
    let host = Host::default();
    let content = content(DINER).unwrap();
    let level = street().build(&host, |_| {}).unwrap();
    let [mut one, other] =
        [(); 2].map(|()| World::new(&host, &level, &content, &Settings::default()).unwrap());
    let bed = NewStatic::new("camp")
        .label("bed")
        .slot([500.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    assert_eq!(
        (
            one.add_static(&bed).unwrap(),
            one.find_static("camp"),
            other.find_static("camp")
        ),
        (1, Some(1), None)
    );
    assert!(
        one.add_static(&bed)
            .unwrap_err()
            .to_string()
            .contains("same key")
            && one.hash() != other.hash()
    );
    assert_eq!(one.find_static("inn"), Some(0));
}
