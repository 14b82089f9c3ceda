//! What intents and actions tell an animation system.

use populace::*;

use crate::game::*;

const ACTOR: &str =
    "[facts.alarm]\ndefault = false\n[types.actor]\nneeds = ['eat']\ntree = 'actor'\n";

fn starts(game: &Game) -> Vec<&str> {
    let starts = game
        .commands
        .iter()
        .filter(|command| command.kind == CommandKind::StartAction);
    starts
        .map(|command| game.content.text(command.name))
        .collect()
}

#[test]
fn an_intent_has_the_next_corners_and_the_pose_to_stop_in() {
    let mut game = Game::new("");
    let guard = game.create("guard", 0.0);
    let _ = game.create("player", 29.0);
    game.play(0.5);
    let intent = game.intent(guard).unwrap();
    assert_eq!(
        (intent.corners.map(|corner| corner[0]), intent.corner_count),
        ([5.0, 10.0, 15.0, 15.0], 4)
    );
    assert_eq!(
        (intent.stop_position, intent.stop_facing),
        ([15.0, 0.0, 0.0], [1.0, 0.0, 0.0])
    );
    assert_eq!(
        (intent.gait, intent.stance, intent.stop_stance),
        (Gait::Run, Name::default(), game.name("crouch"))
    );
    assert_eq!(
        (intent.look, intent.aim),
        ([29.0, 1.6, 0.0], [29.0, 1.6, 0.0])
    );
    game.play(4.0);
    assert_eq!(game.intent(guard).unwrap().stance, game.name("stand"));
    game.answers_rays = false;
    game.play(2.0);
    assert_eq!(game.intent(guard).unwrap().stance, game.name("crouch"));
}

#[test]
fn a_task_gives_an_action_other_values_for_its_parameters() {
    let action = "[actions.wave]\nparameters = { times = 1, hand = 'left', smile = true }\n";
    let tree = |with: &str| format!("{ACTOR}{action}[trees.actor]\ntask = 'wave'\n{with}");
    let mut game = Game::new(&tree("hand = 'right'\ntimes = 2.5"));
    game.create("actor", 0.0);
    game.play(0.2);
    let text = |name| game.content.text(name);
    let parameters = game.commands[1]
        .parameters
        .map(|given| (text(given.name), text(given.word), given.number));
    assert_eq!(
        parameters,
        [
            ("hand", "right", 0.0),
            ("smile", "", 1.0),
            ("times", "", 2.5),
            ("", "", 0.0)
        ]
    );
    for (with, cause) in [
        ("time = 2", "did you mean `times`"),
        ("hand = 2", "is a word"),
        ("times = []", "expected a"),
    ] {
        assert!(
            content(&tree(with))
                .err()
                .unwrap()
                .to_string()
                .contains(cause),
            "{with}"
        );
    }
}

#[test]
fn an_action_is_not_interrupted_within_its_span() {
    let action = "[actions]\nvault.uninterruptible = { from = '1 s', until = '2 s' }\nduck = {}\n";
    let tree = "[trees.actor]\nselect = [{ if = 'alarm', task = 'duck' }, { task = 'vault' }]";
    for (alarm_at, ducks_at) in [(0.5, 0.5), (1.2, 2.0), (2.5, 2.5)] {
        let mut game = Game::new(&format!("{ACTOR}{action}{tree}"));
        let actor = game.create("actor", 0.0);
        game.play(alarm_at);
        game.world.set_fact(actor, game.name("alarm"), 1.0).unwrap();
        game.play(ducks_at - alarm_at);
        assert_eq!(starts(&game), ["vault"]);
        game.play(3.0 * STEP);
        assert_eq!(starts(&game), ["vault", "duck"]);
    }
}

#[test]
fn a_body_plays_its_exit_before_it_starts_another_action_or_walks_off() {
    let tree = "[trees.actor]\nselect = [{ if = 'alarm', task = 'shoot' }, { task = 'routine' }]";
    let mut game = Game::new(&format!("{ACTOR}{tree}"));
    let actor = game.create("actor", 10.0);
    game.play(3.0);
    let eat = *game.commands.last().unwrap();
    assert_eq!(
        (
            eat.entry,
            eat.exit,
            eat.loops,
            game.world.static_key(eat.place)
        ),
        (1.0, 0.5, true, Some("inn"))
    );
    game.world.set_fact(actor, game.name("alarm"), 1.0).unwrap();
    game.play(0.45);
    let cancel = *game.commands.last().unwrap();
    assert_eq!(
        (cancel.kind, cancel.id, cancel.name, cancel.exit),
        (CommandKind::CancelAction, eat.id, eat.name, 0.5)
    );
    game.play(0.1);
    assert_eq!(starts(&game), ["eat", "shoot"]);

    let mut game = Game::new("[types.diner]\nneeds = ['eat']\n[actions.eat]\nexit = '3 s'");
    game.world
        .add_static(
            &NewStatic::new("next")
                .label("table")
                .slot([40.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
        )
        .unwrap();
    let diner = game.create("diner", 10.0);
    while !game.kinds().contains(&CommandKind::CancelAction) {
        game.play(STEP);
    }
    game.play(2.9);
    assert!(game.object(diner).on_its_way && game.intent(diner).unwrap().gait == Gait::Stand);
    game.play(0.2);
    assert_eq!(game.intent(diner).unwrap().gait, Gait::Walk);
}

#[test]
fn a_looping_action_is_done_when_its_time_is_up() {
    let mut game = Game::new(&format!(
        "{ACTOR}[actions.dance]\nloops = true\ntimeout = '2 s'\n[trees.actor]\ntask = 'dance'"
    ));
    game.create("actor", 0.0);
    game.play(3.0);
    assert_eq!(
        (
            game.commands[1].remaining,
            game.count(EventKind::TaskDone),
            game.count(EventKind::TaskFailed)
        ),
        (2.0, 1, 0)
    );
}

#[test]
fn a_slot_is_entered_from_its_nearest_entry_point() {
    for (from, entry) in [(40.0, 49.0), (60.0, 51.0)] {
        let mut game = Game::new(DINER);
        let table = NewStatic::new("bench")
            .label("table")
            .slot([50.0, 0.5, 1.0], [0.0, 0.0, 1.0]);
        let place = game
            .world
            .add_static(&table.entry([49.0, 0.0, 1.0]).entry([51.0, 0.0, 1.0]))
            .unwrap();
        let diner = game.create("diner", from);
        game.play(1.0);
        let intent = game.intent(diner).unwrap();
        assert_eq!(
            (intent.stop_position, intent.stop_facing, intent.stop_stance),
            ([entry, 0.0, 1.0], [0.0, 0.0, 1.0], game.name("sit"))
        );
        game.play(12.0);
        let eat = game.commands.last().unwrap();
        assert_eq!(
            (eat.place, eat.position, eat.facing),
            (place, [50.0, 0.5, 1.0], [0.0, 0.0, 1.0])
        );
    }
}
