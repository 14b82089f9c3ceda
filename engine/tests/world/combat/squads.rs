//! Relations, tokens, barks and what NPCs make.

use populace::*;

use crate::game::*;

#[test]
fn a_relation_changes_one_way_and_outlasts_a_patch() {
    let mut game = on_field(
        "types.lookout = { extends = 'assault_raider', sight.angle = 360 }",
        [],
    );
    let raider = game.place("lookout", 0.0, 0.0);
    let zealot = game.place("assault_zealot", 10.0, 0.0);
    let [raiders, zealots] = ["raiders", "zealots"].map(|text| game.name(text));
    game.play(5.0);
    assert_eq!(game.count(EventKind::TargetChosen), 0);
    game.world.set_hostile(raiders, zealots, true).unwrap();
    game.play(5.0);
    assert_eq!(
        [raider, zealot].map(|npc| game.get(npc, "target.known")),
        [1.0, 0.0]
    );

    let mut patched = on_field(
        "types.lookout.extends = 'assault_raider'\nfactions.abbots = {}",
        [],
    );
    patched.world.load(&game.world.save(&[])).unwrap();
    assert!(
        patched
            .world
            .is_hostile(patched.name("raiders"), patched.name("zealots"))
            .unwrap()
    );
    game.world.set_hostile(raiders, zealots, false).unwrap();
    game.play(0.2);
    assert_eq!(game.get(raider, "target.known"), 0.0);
    assert!(
        game.world
            .set_hostile(raiders, game.name("burst"), true)
            .unwrap_err()
            .to_string()
            .contains("unknown faction")
    );
}

#[test]
fn a_token_is_shared_by_the_world_a_faction_or_those_with_one_target() {
    for (per, holders) in [("world", 1), ("faction", 2), ("target", 4)] {
        let mut game = on_field(
            &format!(
                "tokens.turn = {{ count = 1, per = '{per}' }}
                [types]
                taker = {{ faction = 'raiders', tree = {{ if = 'target.known', task = 'hold_token', token = 'turn', then.task = 'routine' }} }}
                rival = {{ extends = 'taker', faction = 'zealots' }}"
            ),
            [],
        );
        let players = [30.0, 40.0].map(|x| game.place("player", x, 0.0));
        let npcs: Vec<_> = (0..8)
            .map(|nth| game.place(["taker", "rival"][nth / 4], nth as f32, 0.0))
            .collect();
        game.play(1.0);
        npcs.iter()
            .enumerate()
            .for_each(|(nth, &npc)| game.world.add_threat(npc, players[nth % 2], 1.0).unwrap());
        game.play(1.0);
        assert_eq!(
            game.world.tokens().map(|token| token.1).sum::<usize>(),
            holders,
            "{per}"
        );
    }
}

#[test]
fn forty_fight_and_the_rest_wait_for_a_place() {
    let mut game = on_field("density.cap = 99", []);
    let npcs: Vec<_> = (0..45)
        .map(|nth| game.place("assault_zealot", (nth / 9 * 2) as f32, (nth % 9 * 2) as f32))
        .collect();
    let player = game.place("player", 30.0, 0.0);
    game.play(2.0);
    npcs.iter()
        .for_each(|&npc| game.world.add_threat(npc, player, 1.0).unwrap());
    let fighting = |game: &Game| {
        game.world
            .tokens()
            .find(|token| token.0 == game.name("combat"))
            .unwrap()
            .1
    };
    game.play(3.0);
    assert_eq!(fighting(&game), 40);
    npcs[..8]
        .iter()
        .for_each(|&npc| game.set(npc, "health", 0.0));
    game.play(8.0);
    assert_eq!(fighting(&game), 37);
}

#[test]
fn of_those_who_are_near_one_speaks_at_a_time_unless_another_has_more_to_say() {
    let mut game = on_field(
        "facts.panics = false
        [barks]
        gossip = { lasts = '2 s', cooldown = '1 s', range = 20 }
        help = { priority = 1, cooldown = '1 min' }
        [types.talker]
        tree.select = [{ if = 'panics', task = 'wait', time = '1 min', bark = 'help' }, { task = 'wait', time = '0.1 s', bark = 'gossip' }]",
        [],
    );
    let npcs = [0.0, 2.0, 4.0, 50.0].map(|x| game.place("talker", x, 0.0));
    game.play(10.0);
    let spoken = |game: &Game, who: &[ObjectId]| {
        game.commands
            .iter()
            .filter(|it| it.kind == CommandKind::Bark && who.contains(&it.object))
            .count()
    };
    assert_eq!(
        [spoken(&game, &npcs[..3]), spoken(&game, &npcs[3..])],
        [4, 4]
    );
    game.events.clear();
    npcs[..2]
        .iter()
        .for_each(|&npc| game.set(npc, "panics", 1.0));
    game.play(0.5);
    assert_eq!(game.said(EventKind::Barked), ["help"]);
}

#[test]
fn the_nearest_react_first() {
    let mut game = on_field("", []);
    let npcs = [35.0, 5.0, 20.0].map(|x| game.place("villager", x, 0.0));
    game.play(1.0);
    game.stimuli
        .push(Stimulus::new(game.name("shot"), [0.0; 3]));
    for count in 1..=3 {
        game.play(0.2);
        assert_eq!(game.count(EventKind::Sensed), count);
    }
    assert_eq!(
        game.all(EventKind::Sensed)
            .map(|event| event.object)
            .collect::<Vec<_>>(),
        [npcs[1], npcs[2], npcs[0]]
    );
}

#[test]
fn a_turret_is_of_its_makers_tier_and_level_and_dies_with_it_after_a_load() {
    let mut game = on_field("", []);
    let maker = game.place("controller_legion_elite", 0.0, 0.0);
    let player = game.place("player", 25.0, 0.0);
    game.set(maker, "level", 7.0);
    game.play(1.0);
    game.world.add_threat(maker, player, 1.0).unwrap();
    game.play(12.0);
    let turret = game
        .all(EventKind::Created)
        .find(|event| event.other == maker)
        .unwrap()
        .object;
    assert_eq!(
        (game.object(turret).type_name, game.get(turret, "level")),
        (game.name("turret_legion_elite"), 7.0)
    );
    let mut patched = on_field("types.other = {}", []);
    patched.world.load(&game.world.save(&[])).unwrap();
    patched.set(maker, "health", 0.0);
    patched.play(0.2);
    assert_eq!(patched.object(turret).health, 0.0);
}
