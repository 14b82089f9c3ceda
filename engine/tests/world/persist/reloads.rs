//! Other content in a running world.

use populace::*;

use crate::game::*;

/// Moves the number of nearly everything.
const FIRST: &str = "types.aa = { profile = 'cart' }\nneeds.aa = { label = 'x', every = '1 s', lasts = '1 s' }\nfacts.aa = 1\nitems.aa = {}\n\
    tokens.aa = 1\ntrees.aa = { if = 'aa > 3', task = 'aa', cooldown = '1 s' }\nactions.aa = {}\nposition_queries.aa = {}\n\
    options.aa = { score = 1 }\nstimuli.aa = {}\n";

#[test]
fn an_npc_whose_tree_is_as_before_goes_on_with_all_that_it_holds() {
    let (mut game, guard, _) = fight();
    let diner = game.create("villager", 11.0);
    game.play(2.0);
    game.set(guard, "health", 33.0);
    let events = game.events.len();
    let claims = game.world.stats().claims;
    let shoot = game.name("shoot");
    assert_eq!(
        game.reload(&FIRST.replace("profile = 'cart'", "")).unwrap(),
        []
    );
    game.play(1.0);
    assert_eq!(
        (
            game.events.len(),
            game.world.stats().claims,
            game.name("shoot")
        ),
        (events, claims, shoot)
    );
    assert_eq!(
        (
            game.doing(guard),
            game.doing(diner),
            game.get(guard, "in_cover"),
            game.get(guard, "health")
        ),
        ("shoot", "eat", 1.0, 33.0)
    );
    assert_eq!(
        game.world
            .tokens()
            .filter(|token| token.1 > 0)
            .collect::<Vec<_>>(),
        [(game.name("combat"), 1)]
    );
}

#[test]
fn one_whose_tree_has_changed_starts_afresh_and_keeps_its_target() {
    let (mut game, guard, player) = fight();
    let lost = game
        .reload("[trees.guard]\nif = 'target.known'\ntask = 'approach'\nrange = 2")
        .unwrap();
    assert_eq!(
        lost.iter()
            .map(|one| (one.kind, one.object))
            .collect::<Vec<_>>(),
        [(AdjustmentKind::Restarted, guard)]
    );
    game.play(STEP);
    assert_eq!(
        (
            game.doing(guard),
            game.intent(guard).unwrap().target,
            game.world.stats().claims
        ),
        ("approach", player, 0)
    );
}

#[test]
fn a_reload_with_an_error_changes_nothing() {
    let (mut game, ..) = fight();
    let hash = game.world.hash();
    for text in [
        "[trees.guard]\ntask = 'shot'",
        "presence.real_cap = 3",
        "[types",
    ] {
        assert!(
            game.reload(text).is_err()
                && game.world.hash() == hash
                && game.world.content().name("real_cap").is_none()
        );
    }
}

#[test]
fn what_is_gone_is_listed_and_the_rest_is_kept_by_name() {
    let mut game = Game::new(
        "types.moth = {}\ntypes.diner = { needs = ['eat'], inventory = { cup = 2, fork = 1 } }\nitems = { cup = {}, fork = {} }\n\
        facts = { luck = 1, mood.values = ['calm', 'glad'], tip = 0 }",
    );
    let moth = game.create("moth", 0.0);
    let diner = game.create("diner", 30.0);
    game.set(diner, "mood", 1.0);
    game.set(diner, "tip", 4.0);
    game.play(1.0);
    let lost = game.reload("types.diner.needs = ['sleep']\nitems.fork = {}\nfacts = { luck = 9, mood.values = ['sad', 'calm', 'glad'] }").unwrap();
    let lost: Vec<_> = lost
        .iter()
        .map(|one| (one.kind, one.name.as_str()))
        .collect();
    use AdjustmentKind::*;
    assert_eq!(
        lost,
        [
            (Removed, "moth"),
            (NeedDropped, "eat"),
            (ValueLost, "tip"),
            (ValueLost, "cup")
        ]
    );
    game.play(1.0);
    assert_eq!(
        (
            ["luck", "mood", "inventory.fork"].map(|fact| game.get(diner, fact)),
            game.bodies.contains_key(&moth)
        ),
        ([9.0, 2.0, 1.0], false)
    );
}

#[test]
fn travellers_go_on_under_new_profiles_and_a_recording_replays_across_reloads() {
    let mut game = Game::new(DINER);
    let diners = [30.0, 150.0, 400.0].map(|x| game.create("diner", x));
    game.play(1.0);
    game.reload(&format!("{FIRST}{DINER}")).unwrap();
    game.world.start_recording(1);
    game.play(1.0);
    game.reload(&format!(
        "profiles.fast = {{ costs.'*' = 1, speed = 30 }}\n{DINER}profile = 'fast'"
    ))
    .unwrap();
    game.play(3.0);
    assert_eq!(
        (
            game.doing(diners[0]),
            game.object(diners[0]).on_its_way,
            game.object(diners[2]).profile
        ),
        ("eat", false, game.name("fast"))
    );
    let mut replay = Replay::open(game.world.take_recording().to_vec(), &Host::default()).unwrap();
    while replay.step().unwrap() {}
    assert_eq!(replay.world().hash(), game.world.hash());
}
