//! Orders and objectives.

use populace::*;

use crate::game::*;

fn at(game: &Game, kind: &str, x: f32, z: f32) -> Directive {
    let mut directive = Directive::new(game.name(kind));
    directive.position = Some([x, 0.0, z]);
    directive
}

fn about(
    game: &Game,
    kind: &str,
    target: ObjectId,
    place: &str,
    seconds: Option<f32>,
) -> Directive {
    let mut directive = Directive::new(game.name(kind));
    directive.target = target;
    directive.place = game.world.find_static(place);
    directive.seconds = seconds;
    directive
}

/// How each has ended so far.
fn endings(game: &Game) -> Vec<String> {
    use EventKind::*;
    let all = game
        .events
        .iter()
        .filter(|it| [OrderDone, OrderFailed, ObjectiveDone, ObjectiveFailed].contains(&it.kind));
    all.map(|it| {
        format!("{} {}", game.content.text(it.name), it.reason.name())
            .trim()
            .into()
    })
    .collect()
}

fn squad(game: &mut Game) -> [ObjectId; 3] {
    let squad = [-2.0, 0.0, 2.0].map(|z| game.place("assault_zealot", 0.0, z));
    squad[1..]
        .iter()
        .for_each(|&member| game.world.set_group(member, squad[0]).unwrap());
    squad
}

#[test]
fn each_order_is_carried_out_in_turn() {
    let mut game = on_field("types.dummy = {}", [low_wall(40.0, 10.0)]);
    let npc = game.place("assault_zealot", 0.0, 0.0);
    let friend = game.place("dummy", 5.0, 15.0);
    let mut hold = at(&game, "hold", 10.0, 0.0);
    hold.seconds = Some(8.0);
    let mut cover = at(&game, "take_cover", 39.0, 10.0);
    cover.facing = [1.0, 0.0, 0.0];
    let follow = about(&game, "follow", friend, "", Some(12.0));
    let orders = [
        at(&game, "move", 30.0, 0.0),
        about(&game, "use", ObjectId::NULL, "pump", None),
        cover,
        follow,
        hold,
    ];
    orders
        .iter()
        .for_each(|order| game.world.give_order(npc, order).unwrap());
    let goals = [
        (30.0, 0.0, 1.0),
        (20.0, -10.0, 1.0),
        (39.5, 10.0, 2.0),
        (5.0, 15.0, 4.0),
        (10.0, 0.0, 1.5),
    ];
    for (done, (x, z, slack)) in goals.into_iter().enumerate() {
        assert_eq!(game.object(npc).order, orders[done].kind);
        (0..200).for_each(|_| {
            game.play(if endings(&game).len() == done {
                0.1
            } else {
                0.0
            })
        });
        assert!(
            game.gap(npc, x, z) < slack,
            "{}",
            game.world.explain(npc).unwrap()
        );
    }
    assert_eq!(
        endings(&game),
        ["move", "use", "take_cover", "follow", "hold"]
    );
    assert_eq!(game.starts("operate").len(), 1);
}

#[test]
fn an_order_to_attack_picks_the_target_and_ends_with_that() {
    let mut game = on_field("", []);
    let npc = game.place("assault_zealot", 0.0, 0.0);
    let [near, far] = [8.0, 35.0].map(|x| game.place("player", x, 0.0));
    game.play(0.5);
    game.world.add_threat(npc, near, 10.0).unwrap();
    game.world
        .give_order(npc, &about(&game, "attack", far, "", None))
        .unwrap();
    game.play(8.0);
    assert_eq!(game.starts("burst").last().unwrap().target, far);
    game.set(far, "health", 0.0);
    game.play(0.2);
    assert_eq!(endings(&game), ["attack"]);
}

#[test]
fn a_higher_rank_interrupts_and_each_failure_has_its_reason() {
    let mut game = on_field("types.dummy = {}", []);
    let npc = game.place("assault_zealot", 0.0, 0.0);
    let friend = game.place("dummy", 5.0, 15.0);
    let mut slow = at(&game, "move", 60.0, 0.0);
    let mut urgent = at(&game, "move", 0.0, -10.0);
    slow.seconds = Some(7.0);
    urgent.rank = 1;
    game.world.give_order(npc, &slow).unwrap();
    game.play(1.0);
    game.world.give_order(npc, &urgent).unwrap();
    game.play(7.0);
    assert_eq!(endings(&game), ["move", "move timeout"]);
    assert!(game.object(npc).position[0] > 5.0);

    game.events.clear();
    for _ in 0..2 {
        game.world
            .give_order(npc, &about(&game, "follow", friend, "", None))
            .unwrap();
    }
    game.world.clear_orders(npc).unwrap();
    game.world
        .give_order(npc, &about(&game, "follow", friend, "", None))
        .unwrap();
    game.world
        .give_order(npc, &about(&game, "use", ObjectId::NULL, "pump", None))
        .unwrap();
    game.world.give_order(npc, &slow).unwrap();
    game.world.remove(friend).unwrap();
    game.world.set_enabled("pump", false).unwrap();
    game.play(0.5);
    game.set(npc, "health", 0.0);
    game.play(0.5);
    assert_eq!(
        endings(&game),
        [
            "follow host",
            "follow host",
            "follow target_lost",
            "use unavailable",
            "move died"
        ]
    );
}

#[test]
fn one_that_makes_no_sense_is_refused() {
    let mut game = on_field("", []);
    let npc = game.place("assault", 0.0, 0.0);
    let mut endless = at(&game, "move", 1.0, 1.0);
    endless.seconds = Some(f32::NAN);
    for (order, cause) in [
        (Directive::new(game.name("move")), "it needs a position"),
        (at(&game, "follow", 1.0, 1.0), "it needs a target"),
        (at(&game, "use", 1.0, 1.0), "it needs a place"),
        (at(&game, "defend", 1.0, 1.0), "unknown order `defend`"),
        (about(&game, "follow", npc, "", None), "its own target"),
        (at(&game, "move", f32::NAN, 1.0), "finite"),
        (endless, "expected seconds"),
    ] {
        let error = game.world.give_order(npc, &order).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(game.object(npc).order, Name::default());
}

#[test]
fn a_group_goes_patrols_searches_and_works_and_each_end_is_told_once() {
    let mut game = on_field("", [low_wall(50.0, 5.0), low_wall(55.0, -5.0)]);
    let squad = squad(&mut game);
    let place = |kind, key| about(&game, kind, ObjectId::NULL, key, None);
    let all = [
        at(&game, "go_to", 40.0, 0.0),
        place("patrol", "beat"),
        at(&game, "search", 52.0, 0.0),
        place("interact", "pump"),
    ];
    all.iter()
        .for_each(|objective| game.world.give_objective(squad[1], objective).unwrap());
    for (done, (x, z, slack)) in [
        (40.0, 0.0, 6.5),
        (30.0, -12.0, 5.5),
        (52.0, 0.0, 25.0),
        (20.0, -10.0, 15.0),
    ]
    .into_iter()
    .enumerate()
    {
        (0..1200).for_each(|_| {
            game.play(if endings(&game).len() == done {
                0.1
            } else {
                0.0
            })
        });
        assert!(
            squad.iter().all(|&npc| game.gap(npc, x, z) < slack),
            "{done}: {}",
            game.world.explain(squad[0]).unwrap()
        );
    }
    assert_eq!(endings(&game), ["go_to", "patrol", "search", "interact"]);
    assert!(
        game.said(EventKind::TaskDone).contains(&"search") && game.starts("operate").len() == 20
    );
}

#[test]
fn a_group_defends_escorts_and_attacks() {
    let mut game = on_field("types.dummy = {}", []);
    let squad = squad(&mut game);
    let ward = game.place("dummy", 0.0, 5.0);
    let mut defend = at(&game, "defend", 30.0, 0.0);
    defend.seconds = Some(10.0);
    for objective in [defend, about(&game, "escort", ward, "", None)] {
        game.world.give_objective(squad[0], &objective).unwrap();
    }
    game.play(9.9);
    assert!(squad.iter().all(|&npc| game.gap(npc, 30.0, 0.0) < 12.0) && endings(&game).is_empty());
    game.world
        .send(ward, &Errand::new([10.0, 0.0, -15.0]))
        .unwrap();
    game.play(22.0);
    assert!(squad.iter().all(|&npc| game.gap(npc, 10.0, -15.0) < 6.0));

    // They turn on whoever harms it, though none has seen that one.
    let player = game.place("player", 69.0, 19.0);
    game.play(0.5);
    assert_eq!(game.get(squad[0], "target.known"), 0.0);
    game.afflict(ward, "hit", player);
    game.play(0.2);
    assert!(
        squad
            .iter()
            .all(|&npc| game.intent(npc).unwrap().attention == player)
    );
    game.set(ward, "health", 0.0);
    game.world
        .give_objective(squad[0], &about(&game, "attack", player, "", None))
        .unwrap();
    game.play(30.0);
    assert!(squad.iter().all(|&npc| game.gap(npc, 69.0, 19.0) < 35.0));
    game.set(player, "health", 0.0);
    game.play(0.2);
    assert_eq!(endings(&game), ["defend", "escort target_lost", "attack"]);
}

#[test]
fn they_outlast_a_patch_a_reload_and_a_time_far_away() {
    let mut game = on_field("orders.dance = {}", []);
    let npc = game.place("assault_zealot", 0.0, 0.0);
    for order in [at(&game, "move", 60.0, 0.0), at(&game, "dance", 0.0, 0.0)] {
        game.world.give_order(npc, &order).unwrap();
    }
    game.play(2.0);
    let mut patched = on_field("orders.bow = {}", []);
    let loaded = patched.world.load(&game.world.save(&[])).unwrap();
    assert!(
        loaded
            .adjustments
            .iter()
            .any(|it| it.kind == AdjustmentKind::ValueLost && it.object == npc)
    );
    patched.play(2.0);
    patched.reload("orders.amble = {}").unwrap();
    patched.viewers = vec![[5000.0, 0.0, 0.0]];
    patched.play(5.0);
    assert!(
        patched.presence(npc) != Presence::Real
            && patched.object(npc).order == patched.name("move")
    );
    patched.viewers = vec![[30.0, 0.0, 0.0]];
    patched.play(20.0);
    assert_eq!(endings(&patched), ["reload", "move"]);
}
