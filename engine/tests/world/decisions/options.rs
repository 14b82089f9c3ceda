//! Utility: options, abilities, and their explanations.

use populace::*;

use crate::game::*;

const ARCHER: &str = "
[types.archer]
faction = 'garrison'
sight.angle = 360
tree.select = [{ choose = 'all' }, { task = 'routine' }]
options = ['jab', 'volley', 'potion']
inventory.arrow = 5
[items.arrow]
[facts]
marked = false
whim = 0
[actions]
jab.stand_in = '1 s'
potion.stand_in = '1 s'
[options]
jab = { score = 10, range = 2, score_if.'target.marked' = 3 }
potion = { if = 'health < 50', score_by.health = [[0, 60], [50, 35]] }
volley = { score = 30, range = 40, cost.inventory.arrow = 2, cooldown = '3 s', do.task = 'shoot' }
kick = { score = 10, score_by.whim = [[-5, -5], [5, 5]], range = 2, do.task = 'jab' }
";

fn duel(x: f32) -> (Game, ObjectId, ObjectId) {
    let mut game = Game::new(ARCHER);
    game.plays = true;
    let archer = game.create("archer", 0.0);
    let player = game.create("player", x);
    (game, archer, player)
}

#[test]
fn an_ability_is_paid_for_and_cools_down() {
    let (mut game, archer, _) = duel(1.5);
    game.play(9.0);
    assert_eq!(
        game.said(EventKind::OptionCommitted),
        [
            "volley", "jab", "jab", "jab", "volley", "jab", "jab", "jab", "jab", "jab"
        ]
    );
    assert_eq!(game.get(archer, "inventory.arrow"), 1.0);
}

#[test]
fn choice_goes_on_until_an_option_commits() {
    let (mut game, archer, _) = duel(30.0);
    game.play(0.5);
    game.set(archer, "health", 10.0);
    game.play(0.2);
    assert_eq!(game.doing(archer), "shoot");
    game.set(archer, "health", 100.0);
    game.play(0.8);
    assert_eq!(game.doing(archer), "approach");
    game.set(archer, "health", 10.0);
    game.play(STEP);
    let dropped = game.all(EventKind::OptionDropped).next().unwrap();
    assert_eq!(
        (
            game.doing(archer),
            dropped.name,
            dropped.reason,
            dropped.cause
        ),
        (
            "potion",
            game.name("jab"),
            Reason::Outranked,
            game.name("potion")
        )
    );
}

#[test]
fn options_that_score_alike_do_not_flicker_and_can_be_given_and_taken() {
    let (mut game, archer, _) = duel(39.0);
    game.moves = false;
    game.world
        .set_option(archer, game.name("kick"), true)
        .unwrap();
    game.world
        .set_option(archer, game.name("volley"), false)
        .unwrap();
    for frame in 0..60 {
        game.set(archer, "whim", if frame % 2 == 0 { 0.4 } else { -0.4 });
        game.play(STEP);
    }
    assert_eq!(game.count(EventKind::OptionChosen), 1);
    game.set(
        archer,
        "whim",
        if game.said(EventKind::OptionChosen) == ["jab"] {
            2.0
        } else {
            -2.0
        },
    );
    game.play(STEP);
    assert_eq!(game.count(EventKind::OptionChosen), 2);

    // What it was given outlasts its body, and a patch.
    game.viewers = vec![[900.0, 0.0, 0.0]];
    game.play(1.0);
    let mut patched = Game::new(&format!(
        "{ARCHER}aardvark = {{ score = 1, do.task = 'jab' }}"
    ));
    patched.world.load(&game.world.save(&[])).unwrap();
    patched.set(archer, "whim", 2.0);
    patched.play(1.0);
    assert_eq!(patched.said(EventKind::OptionChosen), ["kick"]);
    assert!(
        patched
            .world
            .set_option(archer, patched.name("whim"), true)
            .is_err()
    );
}

#[test]
fn an_option_picks_its_target_and_explains_each_score() {
    let (mut game, archer, near) = duel(10.0);
    let far = game.create("player", 20.0);
    game.set(far, "marked", 1.0);
    game.set(archer, "inventory.arrow", 1.0);
    game.play(1.0);
    assert_eq!(game.intent(archer).unwrap().target, far);
    let notes = game.world.notes(archer).unwrap();
    let options = notes
        .iter()
        .filter(|note| note.topic == Topic::Option)
        .map(|note| {
            (
                game.content.text(note.name),
                note.other,
                note.value,
                note.verdict,
            )
        });
    let expected = [
        ("jab", far, 14.0, Verdict::Running),
        ("jab", near, 10.0, Verdict::Outranked),
        ("potion", ObjectId::NULL, 35.0, Verdict::Gated),
        ("volley", far, 30.0, Verdict::Unaffordable),
        ("volley", near, 30.0, Verdict::Unaffordable),
    ];
    assert_eq!(options.collect::<Vec<_>>(), expected);
    let text = game.world.explain(archer).unwrap();
    for part in [
        "  +10.0 base\n  +3.0 if target.marked\n  +1.0 last chosen",
        "gated by health < 50",
        ">     approach",
        "task_interrupted routine: outranked choose",
    ] {
        assert!(text.contains(part), "{part}\n{text}");
    }
}

#[test]
fn an_option_that_fails_gives_way_to_the_next_for_a_while() {
    let (mut game, archer, _) = duel(1.5);
    game.plays = false;
    game.set(archer, "health", 10.0);
    game.play(0.5);
    game.outcomes.push(Outcome::new(
        game.commands.last().unwrap().id,
        OutcomeKind::Failed,
    ));
    game.play(0.2);
    assert_eq!(
        (
            game.said(EventKind::OptionChosen),
            game.all(EventKind::OptionDropped).next().unwrap().reason
        ),
        (vec!["potion", "volley"], Reason::Host)
    );
}

/// Archers at 0 m with other `options`, a player 1.5 m from them, and another at 43 m.
fn among_two(count: usize, more: &str) -> (Game, Vec<ObjectId>, [ObjectId; 2]) {
    let mut game = Game::new(&format!(
        "{ARCHER}{NEXT_FILE}[types.other]\nextends = 'archer'\nsight.range = 60\noptions = ['own']\n{more}"
    ));
    game.plays = true;
    let archers = (0..count).map(|_| game.create("other", 0.0)).collect();
    let players = [1.5, 43.0].map(|x| game.create("player", x));
    (game, archers, players)
}

#[test]
fn a_committed_option_ends_with_its_target() {
    let (mut game, _, [near, _]) = among_two(
        1,
        "[options]\nown = { score = 1, range = 2, do.repeat.task = 'jab' }",
    );
    game.play(0.5);
    game.set(near, "health", 0.0);
    game.play(1.0);
    assert_eq!(
        game.all(EventKind::OptionDropped)
            .map(|event| event.reason)
            .collect::<Vec<_>>(),
        [Reason::TargetLost]
    );
    assert_eq!(
        (
            game.said(EventKind::TaskStarted),
            game.said(EventKind::TaskDone)
        ),
        (vec!["routine", "jab", "approach"], vec!["jab"])
    );
}

#[test]
fn an_option_pays_only_for_what_starts_and_a_shared_amount_is_spent_once() {
    let (mut game, archers, _) = among_two(
        1,
        "[options]\nown = { score = 1, cost.inventory.arrow = 1, do.sequence = [{ if = 'marked', task = 'jab' }] }",
    );
    game.play(3.0);
    assert_eq!(
        (
            game.get(archers[0], "inventory.arrow"),
            game.count(EventKind::OptionCommitted)
        ),
        (5.0, 0)
    );

    let (mut game, ..) = among_two(
        1,
        "[options]\nown = { score = 1, do = { if = 'marked', task = 'jab' } }",
    );
    game.play(3.0);
    assert_eq!(game.said(EventKind::TaskStarted), ["routine"]);

    let (mut game, ..) = among_two(
        8,
        "[facts]\nbombs = { of = 'world', max = 9, default = 1 }\n[options]\nown = { score = 1, cost.bombs = 1, do.task = 'jab' }",
    );
    game.play(3.0);
    assert_eq!(
        (
            game.count(EventKind::OptionCommitted),
            game.said(EventKind::TaskDone)
        ),
        (1, vec!["jab"])
    );
}

#[test]
fn an_option_that_fails_against_one_target_is_tried_against_the_next() {
    let (mut game, _, [_, far]) = among_two(
        1,
        "[options]\nown = { score = 1, targets = 'hostiles', do.sequence = [{ if = 'target.distance > 9', task = 'jab' }] }",
    );
    game.play(3.0);
    assert_eq!(game.all(EventKind::OptionDone).next().unwrap().other, far);
}

#[test]
fn cooldowns_go_on_while_an_npc_is_not_real() {
    let more = "tree.select = [{ choose = 'all' }, { task = 'potion', cooldown = '5 min' }, { task = 'routine' }]
        [options]\nown = { score = 1, cooldown = '5 min', do.task = 'jab' }";
    let (mut game, archers, _) = among_two(1, more);
    game.play(3.0);
    let viewers = std::mem::take(&mut game.viewers);
    game.play(15.0);
    assert_ne!(game.presence(archers[0]), Presence::Real);
    game.viewers = viewers;
    game.play(9.0);
    assert_eq!(
        (game.presence(archers[0]), game.said(EventKind::TaskDone)),
        (Presence::Real, vec!["jab", "potion"])
    );
}

#[test]
fn two_choices_at_once_are_refused_at_load() {
    for (more, why) in [
        (
            "tree.parallel = [{ choose = 'all' }, { choose = 'all' }]",
            "two branches of a `parallel` would each run a `choose`",
        ),
        (
            "options = ['own']\nactions = ['pick']\n[options]\nown = { score = 1, do.plan = 'mark' }\n[goals]\nmark.wants.marked = true\n\
            [actions]\npick = { effects.marked = true, do.choose = 'all' }",
            "through `own`, through `pick`, it would run a `choose` inside",
        ),
    ] {
        let error = content(&format!(
            "{ARCHER}{NEXT_FILE}[types.other]\nextends = 'archer'\n{more}"
        ))
        .err()
        .unwrap()
        .to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn an_ability_whose_target_gets_away_during_its_preparation_closes_in_again() {
    let more = "[options]\nown = { score = 1, range = 2, stickiness = 9, prepare = { task = 'wait', time = '1 s' }, do.task = 'jab' }";
    let (mut game, archers, [near, _]) = among_two(1, more);
    game.play(0.6);
    game.world
        .teleport(near, [30.0, 0.0, 0.0], [1.0, 0.0, 0.0])
        .unwrap();
    game.play(1.5);
    assert_eq!(
        (
            game.doing(archers[0]),
            game.count(EventKind::OptionCommitted)
        ),
        ("approach", 0)
    );
}
