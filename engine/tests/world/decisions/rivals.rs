//! Why an option or a goal that could run does not.

use populace::*;

use crate::game::*;
use crate::shapes::*;

/// `strike` scores 20, and `rival` as much as the fact `urge`.
const FIGHTER: &str = "
facts.urge = 1
actions.strike.stand_in = '5 s'
actions.rival.stand_in = '5 s'
options.strike.score = 20
options.rival.score_by.urge = [[0, 0], [100, 100]]
types.fighter.options = ['strike', 'rival']
types.fighter.think_frames = 1
";
const CHOOSES_ALL: &str = "types.fighter.tree.choose = 'all'";

/// A fighter that has begun to strike.
fn striking(more: &str) -> (Game, ObjectId) {
    let mut game = Game::new(&format!("{FIGHTER}{more}"));
    game.plays = true;
    let npc = game.create("fighter", 0.0);
    game.play(0.5);
    assert_eq!(game.doing(npc), "strike");
    (game, npc)
}

/// The verdict on the option or the goal `rival`, and what its text says from the verdict on.
fn standing(game: &Game, npc: ObjectId) -> (Verdict, String) {
    let notes = game.world.notes(npc).unwrap();
    let is_rival = |note: &&Note| {
        matches!(note.topic, Topic::Option | Topic::Goal) && note.name == game.name("rival")
    };
    let note = notes.iter().find(is_rival).unwrap();
    (
        note.verdict,
        note.text[note.text.find(note.verdict.name()).unwrap()..].into(),
    )
}

fn with_urge(more: &str, urge: f32) -> (Verdict, String) {
    let (mut game, npc) = striking(more);
    game.set(npc, "urge", urge);
    game.play(0.2);
    standing(&game, npc)
}

fn waiting(why: &str) -> (Verdict, String) {
    (Verdict::Waiting, format!("waiting{why}"))
}

#[test]
fn an_option_is_outranked_only_by_one_that_scores_as_much() {
    let outranked = |why: &str| (Verdict::Outranked, format!("outranked by strike{why}"));
    let yields = format!("{CHOOSES_ALL}\noptions.strike.yields = true");
    assert_eq!(with_urge(CHOOSES_ALL, 10.0), outranked(""));
    assert_eq!(
        with_urge(&yields, 20.5),
        outranked(", which has +1.0 for being the last chosen")
    );
    assert_eq!(
        with_urge(&format!("{yields}\noptions.strike.stickiness = 0"), 20.0),
        outranked(", which scores the same")
    );
    assert_eq!(with_urge(&yields, 28.0).0, Verdict::Running);
}

#[test]
fn an_option_that_scores_more_says_what_it_waits_for() {
    assert_eq!(
        with_urge(CHOOSES_ALL, 28.0),
        waiting(", since strike has committed")
    );
    let interrupts = format!("{CHOOSES_ALL}\noptions.rival.interrupts = true");
    assert_eq!(
        with_urge(
            &format!("{interrupts}\nactions.strike.uninterruptible.until = '3 s'"),
            28.0
        ),
        waiting(", since strike plays an action that cannot be interrupted")
    );
    assert_eq!(
        with_urge(
            "types.fighter.tree.choose = 'blows'\noptions.strike.label = 'blows'",
            28.0
        ),
        waiting(", since the tree now chooses only options with the label blows")
    );
    let (mut game, npc) = striking(&interrupts);
    game.set(npc, "urge", 28.0);
    assert_eq!(standing(&game, npc), waiting(" for the NPC's next thought"));
    game.play(0.2);
    assert_eq!(standing(&game, npc).0, Verdict::Running);
}

#[test]
fn an_order_is_named_as_the_reason() {
    let more = "types.fighter.tree.choose = 'ordered'\noptions.strike.cooldown = '1 min'\noptions.rival.cost.urge = 1\n\
        options.pace = { score = 2, yields = true, do = { task = 'wait', time = '1 min' } }";
    let mut game = Game::new(&format!(
        "{}{more}",
        FIGHTER.replace("'rival']", "'rival', 'pace']")
    ));
    game.plays = true;
    let npc = game.create("fighter", 0.0);
    game.set(npc, "urge", 28.0);
    let mut order = Directive::new(game.name("use_ability"));
    order.option = game.name("strike");
    game.world.give_order(npc, &order).unwrap();
    game.play(1.0);
    assert_eq!(standing(&game, npc), waiting(", since strike is ordered"));
    game.play(6.0);
    assert_eq!(
        standing(&game, npc),
        waiting(", since it would hold up the option of an order, which is cooling")
    );
}

#[test]
fn a_goal_is_outranked_only_by_one_that_comes_before_it() {
    let standing_in = |tree: &str| {
        let mut game = Game::new(&format!(
            "facts = {{ won = false, calm = false, late = false }}
            actions.strike = {{ effects.won = true, stand_in = '5 s', uninterruptible.until = '5 s' }}
            actions.rest = {{ effects.calm = true, stand_in = '5 s' }}
            goals.win.wants.won = true
            goals.rival = {{ if = 'late', wants.calm = true }}
            types.fighter = {{ actions = ['strike', 'rest'], tree = {tree} }}"
        ));
        game.plays = true;
        let npc = game.create("fighter", 0.0);
        game.play(1.0);
        game.set(npc, "late", 1.0);
        game.play(0.5);
        standing(&game, npc)
    };
    assert_eq!(
        standing_in("{ plan = ['win', 'rival'] }"),
        (Verdict::Outranked, "outranked by win".into())
    );
    assert_eq!(
        standing_in("{ plan = ['rival', 'win'] }"),
        waiting(" for its turn to be planned for")
    );
    assert_eq!(
        standing_in("{ sequence = [{ plan = 'win' }, { plan = 'rival' }] }"),
        waiting(", since the `plan` node that runs does not list it")
    );
}

#[test]
fn an_option_with_no_route_to_its_target_says_so() {
    let floors = [
        floor([-5.0, -5.0], [5.0, 5.0], 0.0),
        floor([10.0, -5.0], [20.0, 5.0], 0.0),
    ];
    let level = baked(&geometry(floors))
        .build(&Host::default(), |_| {})
        .unwrap();
    let content = "actions.rival = {}\noptions.rival = { score = 10, range = 2 }\n\
        types.fighter = { faction = 'garrison', sight.angle = 360, options = ['rival'], tree.choose = 'all' }";
    let mut game = Game::in_level(&Host::default(), &level, content, &Settings::lockstep());
    let npc = game.place("fighter", 0.0, 0.0);
    game.world
        .create(&NewObject::player("player", [15.0, 0.0, 0.0]))
        .unwrap();
    game.play(10.0);
    assert_eq!(
        standing(&game, npc),
        (
            Verdict::Failed,
            "failed, with no route to its target".into()
        )
    );
}
