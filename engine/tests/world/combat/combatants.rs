//! The stock combatants, and the modifiers that they are made with.

use populace::*;

use crate::game::*;
use crate::shapes::*;

/// An NPC at the origin who fights a player at `x`.
fn duel(mut game: Game, type_name: &str, x: f32) -> (Game, ObjectId, ObjectId) {
    let npc = game.place(type_name, 0.0, 0.0);
    let player = game.place("player", x, 0.0);
    game.play(0.5);
    game.world.add_threat(npc, player, 1.0).unwrap();
    (game, npc, player)
}

#[test]
fn tiers_ranks_and_levels_combine() {
    let mut game = on_field(
        "types.boss = { extends = 'tank', modifiers = ['rabble', 'named'], level = 11, health = '*2' }",
        [],
    );
    let npcs = [
        "thrower_rabble",
        "thrower_rabble_elite",
        "thrower_legion",
        "boss",
    ]
    .map(|name| game.create(name, 5.0));
    let read = |game: &Game, fact| npcs.map(|npc| game.get(npc, fact));
    // It is the same before they are real.
    for _ in 0..2 {
        assert_eq!(read(&game, "wits"), [0.0, 1.0, 2.0, 2.0]);
        assert_eq!(read(&game, "toughness"), [1.0, 2.25, 1.0, 32.0]);
        assert_eq!(read(&game, "health"), [100.0, 100.0, 100.0, 600.0]);
        game.play(1.0);
    }
}

#[test]
fn a_throwers_grenade_goes_by_tier_and_rank() {
    for (name, action) in [
        ("thrower_rabble", "throw_gas"),
        ("thrower_rabble_elite", "throw_fire"),
        ("thrower_raider", "throw_fire"),
        ("thrower_zealot", "throw_frag"),
        ("thrower_mercenary", "launch_grenade"),
    ] {
        let (mut game, ..) = duel(on_field("", []), name, 20.0);
        game.play(8.0);
        let all = ["throw_gas", "throw_fire", "throw_frag", "launch_grenade"];
        assert_eq!(
            all.into_iter()
                .filter(|it| !game.starts(it).is_empty())
                .collect::<Vec<_>>(),
            [action],
            "{name}"
        );
    }
}

#[test]
fn a_fault_in_a_modifier_or_a_variant_names_its_line() {
    for (text, cause) in [
        ("modifiers.odd.run_sped = 1", "did you mean `run_speed`"),
        ("modifiers.odd.extends = 'guard'", "a key of types"),
        (
            "types.odd = { extends = 'tank', modifiers = ['eleet'] }",
            "did you mean `elite`",
        ),
        (
            "variants.odd = { types = ['tnak'], modifiers = [['elite']] }",
            "did you mean `tank`",
        ),
        (
            "types.odd = { extends = 'tank', run_speed = '*1000' }",
            "200",
        ),
        (
            "facts.odd = { default = 1, per_level = 1 }",
            "can grow with the level",
        ),
        ("orders.none = {}", "choose another name"),
    ] {
        let error = content(text).err().unwrap().to_string();
        assert!(
            error.contains("extra.toml:1:") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn aim_builds_up_on_target_and_falls_under_fire() {
    let (mut game, npc, player) = duel(
        on_field(
            "types.post = { extends = 'turret_zealot', facts.reflexes = 'heavy', with.archetype.tree = 'sweep' }",
            [],
        ),
        "post",
        18.0,
    );
    game.play(6.0);
    let accuracy = |game: &Game| {
        game.starts("burst")
            .iter()
            .map(|burst| burst.parameters[0].number)
            .collect::<Vec<_>>()
    };
    let calm = accuracy(&game);
    assert!(calm.is_sorted() && calm[0] < 0.3, "{calm:?}");
    assert_near(calm.last().copied(), 0.6 * 0.85, 0.01);
    for _ in 0..12 {
        game.afflict(npc, "near_miss", player);
        game.play(0.3);
    }
    assert!(*accuracy(&game).last().unwrap() < 0.3);
}

#[test]
fn suppression_pins_one_down_unless_a_leader_is_near() {
    for has_leader in [false, true] {
        let (mut game, npc, player) =
            duel(on_field("", [low_wall(1.0, 0.0)]), "assault_raider", 19.0);
        has_leader.then(|| game.place("leader_raider", -3.0, 5.0));
        game.play(3.0);
        game.set(npc, "suppression", 100.0);
        game.play(1.5);
        game.commands.clear();
        for _ in 0..30 {
            game.afflict(npc, "near_miss", player);
            game.play(0.3);
        }
        let fired = ["burst", "blind_fire"]
            .map(|action| game.starts(action).iter().any(|it| it.object == npc));
        assert_eq!(fired, [has_leader, !has_leader]);
    }
}

#[test]
fn hits_stagger_all_but_the_heavy_and_each_status_effect_takes_over() {
    for (name, flinches) in [("assault_raider", 1), ("heavy_gunner_raider", 0)] {
        let (mut game, npc, player) = duel(on_field("", []), name, 18.0);
        for _ in 0..2 {
            game.play(0.1);
            game.afflict(npc, "hit", player);
        }
        game.play(3.0);
        assert_eq!(game.starts("flinch").len(), flinches);
    }
    let (mut game, npc, player) = duel(on_field("", []), "assault_raider", 18.0);
    for (status, action) in [
        ("burning", "writhe"),
        ("gassed", "cough"),
        ("shocked", "convulse"),
    ] {
        game.afflict(npc, status, player);
        game.play(0.1);
        assert_eq!(game.doing(npc), action);
        game.play(3.1);
        assert_ne!(game.doing(npc), action);
    }
}

#[test]
fn at_arms_length_it_makes_a_last_stand() {
    let (mut game, npc, _) = duel(on_field("", []), "assault_zealot", 2.0);
    game.play(3.0);
    assert!(game.starts("last_stand").len() >= 3 && game.gap(npc, 0.0, 0.0) < 0.5);
}

#[test]
fn one_who_is_hurt_calls_for_help_from_beyond_earshot() {
    let (mut game, npc, player) = duel(
        on_field("", [block([40.0, -20.0], [41.0, 12.0], 4.0)]),
        "assault_zealot",
        18.0,
    );
    let [friend, stranger] =
        ["assault_zealot", "assault_raider"].map(|name| game.place(name, 55.0, -10.0));
    game.play(5.0);
    assert_eq!(game.get(friend, "target.known"), 0.0);
    game.set(npc, "health", 50.0);
    game.play(12.0);
    assert_eq!(
        (
            game.intent(friend).unwrap().attention,
            game.get(stranger, "target.known")
        ),
        (player, 0.0),
        "{}",
        game.world.explain(npc).unwrap()
    );
    game.play(5.0);
    assert!(game.gap(friend, 55.0, -10.0) > 5.0);
}

#[test]
fn an_arc_clears_a_wall_and_spares_allies() {
    let lobber = "[types.lobber]\nfaction = 'raiders'\ntree = { if = 'target.known', sequence = [{ task = 'find_arc', spares = 5 }, { task = 'throw_frag' }] }";
    for (wall, ally, height) in [
        (0.5, 40.0, Some(1.0)),
        (6.0, 40.0, Some(7.0)),
        (14.0, 40.0, None),
        (0.5, 23.0, None),
    ] {
        let mut game = on_field(lobber, [block([10.0, -5.0], [11.0, 5.0], wall)]);
        game.place("lobber", ally, 0.0);
        let (mut game, ..) = duel(game, "lobber", 20.0);
        game.play(0.3);
        assert_eq!(
            game.starts("throw_frag")
                .first()
                .map(|it| it.parameters[0].number),
            height,
            "{wall} {ally}"
        );
    }
}

#[test]
fn a_civilian_fires_at_most_once() {
    let mut game = on_field("density.cap = 99", []);
    (0..40).for_each(|nth| _ = game.place("civilian", (nth / 8 * 2) as f32, (nth % 8 * 2) as f32));
    let player = game.place("player", 15.0, 0.0);
    game.play(2.0);
    for _ in 0..3 {
        let mut shot = Stimulus::new(game.name("shot"), [15.0, 0.0, 0.0]);
        shot.source = player;
        shot.radius = 100.0;
        game.stimuli.push(shot);
        game.play(12.0);
    }
    let shots = game.starts("potshot");
    let shooters: std::collections::BTreeSet<_> = shots.iter().map(|shot| shot.object).collect();
    assert!(
        (3..25).contains(&shots.len())
            && shooters.len() == shots.len()
            && shots[0].target == player
    );
}

#[test]
fn when_is_asked_only_at_the_start_and_a_select_can_forbid_interruptions() {
    for (keys, gate, doing) in [
        ("", "if", ["bow", "wave"]),
        ("", "when", ["bow", "bow"]),
        ("interrupts = false", "if", ["wave", "wave"]),
    ] {
        let mut game = Game::new(&format!(
            "facts.asked = false\nactions = {{ bow = {{}}, wave = {{}} }}
            [types.mime.tree]\n{keys}\nselect = [{{ {gate} = 'asked', task = 'bow' }}, {{ task = 'wave' }}]"
        ));
        let npc = game.create("mime", 0.0);
        game.play(0.5);
        for (asked, expected) in [1.0, 0.0].into_iter().zip(doing) {
            game.set(npc, "asked", asked);
            game.play(0.5);
            assert_eq!(game.doing(npc), expected, "{keys} {gate}");
        }
    }
}
