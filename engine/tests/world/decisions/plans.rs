//! NPCs that plan.

use populace::*;

use crate::game::*;

const BASE: &str = "
[types.planner]
faction = 'garrison'
sight = { angle = 360, range = 70 }
tree.select = [{ plan = ['fight', 'dine', 'idle'] }, { task = 'routine' }]
actions = ['attack', 'eat', 'yawn']
[facts]
beaten.is = 'target.health <= 0'
fed = true
rested = true
mud = 0
[items]
arrow = {}
bullet = {}
bow = { cost = 2, effects.inventory.arrow = '-1' }
gun.effects.inventory.bullet = '-1'
[statics.table]
[goals]
fight = { targets = 'hostiles', wants.beaten = true }
dine.wants.fed = true
idle.wants.rested = true
[actions]
attack = { with = ['bow', 'gun'], range = 30, effects.beaten = true, stand_in = '1 s', parameters.item = 'none', learns = {} }
eat = { at = 'table', effects.fed = true, stand_in = '1 s' }
yawn = { effects.rested = true, stand_in = '9 s' }
nap.effects.rested = true
";

/// A planner at `x`, with `more` content in a later file, on a street that has a second table at 60 m.
fn planner(more: &str, x: f32, facts: &[(&str, f32)]) -> (Game, ObjectId) {
    let mut level = street();
    level.add_static(
        NewStatic::new("cafe")
            .label("table")
            .slot([60.0, 0.0, 1.0], [0.0, 0.0, 1.0]),
    );
    level.add_cover([40.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    let mut game = Game::with(
        level,
        &format!("{BASE}{NEXT_FILE}{more}"),
        &Settings::lockstep(),
    );
    game.plays = true;
    let npc = game.create("planner", x);
    facts
        .iter()
        .for_each(|&(fact, value)| game.set(npc, fact, value));
    (game, npc)
}

fn verdicts(game: &Game, npc: ObjectId) -> Vec<Verdict> {
    game.world
        .notes(npc)
        .unwrap()
        .iter()
        .filter(|note| note.topic == Topic::Goal)
        .map(|note| note.verdict)
        .collect()
}

#[test]
fn a_goal_with_no_plan_gives_way_to_the_next_and_takes_over_once_it_has_one() {
    let (mut game, npc) = planner(
        "",
        0.0,
        &[("fed", 0.0), ("rested", 0.0), ("inventory.bow", 1.0)],
    );
    game.create("player", 20.0);
    game.play(3.0);
    assert_eq!(
        (
            game.said(EventKind::NoPlan),
            game.said(EventKind::PlanStarted)
        ),
        (vec!["fight"], vec!["dine"])
    );
    assert_eq!(
        verdicts(&game, npc),
        [Verdict::NoPlan, Verdict::Running, Verdict::Outranked]
    );
    let text = game.world.explain(npc).unwrap();
    assert!(
        text.contains("step eat at inn: on its way")
            && text.contains("no action changes inventory.gun, which is 0"),
        "{text}"
    );
    game.set(npc, "inventory.arrow", 1.0);
    game.play(1.2);
    let dropped = game.all(EventKind::PlanDropped).next().unwrap();
    assert_eq!(
        (dropped.reason, dropped.cause),
        (Reason::Outranked, game.name("fight"))
    );
    game.play(20.0);
    assert_eq!(game.said(EventKind::PlanDone), ["fight", "dine", "idle"]);
    assert_eq!((game.doing(npc), game.world.stats().claims), ("", 0));
}

#[test]
fn the_cheaper_item_is_used_until_its_ammunition_runs_out() {
    let (mut game, npc) = planner(
        "",
        0.0,
        &[
            ("inventory.bow", 1.0),
            ("inventory.gun", 1.0),
            ("inventory.arrow", 500.0),
            ("inventory.bullet", 2.0),
        ],
    );
    game.create("player", 20.0);
    game.play(4.0);
    let items: Vec<_> = game.commands[1..]
        .iter()
        .map(|command| game.content.text(command.parameters[0].word))
        .collect();
    assert_eq!(
        (items, game.get(npc, "inventory.arrow")),
        (vec!["gun", "gun", "bow", "bow"], 499.0)
    );
}

#[test]
fn a_later_action_ends_the_walk_when_the_target_comes_into_sight() {
    let (mut game, npc) = planner(
        "[actions.attack]\nrange = 30\neffects.beaten = true",
        0.0,
        &[],
    );
    game.create("player", 50.0);
    game.play(1.0);
    game.sees = false;
    game.play(5.0);
    assert!(game.doing(npc) == "approach" && game.get(npc, "target.distance") < 25.0);
    game.sees = true;
    game.play(0.3);
    assert!(game.doing(npc) == "attack" && game.get(npc, "target.distance") > 20.0);
}

#[test]
fn a_step_is_cut_short_when_the_rest_of_the_plan_works_without_it() {
    let more = "[actions.yawn]\neffects.rested = true\n[actions.eat]\nrequires.rested = true\neffects.fed = true";
    let (mut game, npc) = planner(more, 0.0, &[("fed", 0.0), ("rested", 0.0)]);
    game.play(1.0);
    game.set(npc, "rested", 1.0);
    game.play(STEP);
    let cut = game.all(EventKind::TaskInterrupted).next().unwrap();
    assert_eq!(
        (
            cut.name,
            cut.reason,
            game.doing(npc),
            game.count(EventKind::PlanStarted)
        ),
        (game.name("yawn"), Reason::Needless, "eat", 1)
    );
}

#[test]
fn a_step_that_fails_is_not_at_once_planned_in_the_same_way() {
    let (mut game, _) = planner("", 9.0, &[("fed", 0.0)]);
    game.plays = false;
    game.play(3.0);
    game.outcomes.push(Outcome::new(
        game.commands.last().unwrap().id,
        OutcomeKind::Failed,
    ));
    game.play(2.0);
    let places = |game: &Game| {
        game.all(EventKind::PlanStarted)
            .map(|event| event.place)
            .collect::<Vec<_>>()
    };
    assert_eq!(places(&game), [0, 1]);
    // The bar ends, and the review finds the inn cheaper again.
    game.play(2.0);
    assert_eq!(
        (
            places(&game),
            game.all(EventKind::PlanDropped).last().unwrap().reason
        ),
        (vec![0, 1, 0], Reason::Cheaper)
    );
}

#[test]
fn so_is_one_that_does_not_bring_about_what_it_promised() {
    let more = "[actions.yawn]\neffects.moving = true\nstand_in = '0.1 s'\n[actions.eat]\nrequires.moving = true\neffects.fed = true";
    let (mut game, npc) = planner(more, 0.0, &[("fed", 0.0)]);
    game.play(2.5);
    assert!(
        game.said(EventKind::StepStarted) == ["yawn"]
            && game
                .world
                .explain(npc)
                .unwrap()
                .contains("yawn has just failed")
    );
}

#[test]
fn only_a_cheaper_plan_replaces_an_open_ended_action() {
    let more = "[actions.eat]\ncost = 3\nremaining = 0\ncost_by.mud = [[0, 0], [10, 10]]\neffects.fed = true\nloops = true\n\
        [actions.yawn]\ncost = 5\neffects.fed = true";
    let (mut game, npc) = planner(more, 0.0, &[("fed", 0.0)]);
    for (mud, doing) in [(0.0, "eat"), (5.5, "eat"), (6.5, "yawn"), (0.0, "yawn")] {
        game.set(npc, "mud", mud);
        game.play(1.0);
        assert_eq!(game.doing(npc), doing, "{mud}");
    }
}

#[test]
fn a_goal_leaves_its_target_only_for_more_than_the_penalty() {
    for (penalty, switches) in [(1, true), (20, false)] {
        let more = format!(
            "[goals.fight]\ntargets = 'hostiles'\nwants.beaten = true\nswitch_cost = {penalty}\n[actions.attack]\nrange = 2\neffects.beaten = true"
        );
        let (mut game, npc) = planner(&more, 0.0, &[]);
        game.create("player", 60.0);
        game.play(1.0);
        let second = game.create("player", 20.0);
        game.play(1.0);
        assert_eq!(game.intent(npc).unwrap().target == second, switches);
    }
}

#[test]
fn it_turns_to_a_better_cover_that_comes_free() {
    for (reconsider, x) in [(", reconsider = '0.3 s'", 40.0), ("", 15.0)] {
        let more = format!(
            "[actions.attack]\nrequires.in_cover = true\neffects.beaten = true\n[actions.yawn]\neffects.in_cover = true\n\
            do = {{ task = 'take_cover', query = 'firing_cover'{reconsider} }}"
        );
        let (mut game, first) = planner(&more, 39.0, &[]);
        game.create("player", 65.0);
        game.play(1.0);
        let second = game.create("planner", 38.0);
        game.play(0.6);
        game.world.remove(first).unwrap();
        game.play(6.0);
        assert!(
            (game.object(second).position[0] - x).abs() < 0.5 && game.doing(second) == "attack",
            "{}",
            game.world.explain(second).unwrap()
        );
    }
}

#[test]
fn it_announces_when_it_will_arrive_and_allies_hear_of_that() {
    let (mut game, _) = planner(
        "types = { ally.faction = 'garrison', stranger = {} }",
        24.0,
        &[("fed", 0.0)],
    );
    let [ally, stranger, far] =
        [("ally", 20.0), ("stranger", 20.0), ("ally", 70.0)].map(|(name, x)| game.create(name, x));

    game.play(1.0);
    let said = game.all(EventKind::PlanStarted).next().unwrap().seconds;
    assert_eq!(
        [ally, stranger, far].map(|npc| game.get(npc, "allies.dine")),
        [1.0, 0.0, 0.0]
    );
    assert!((game.get(ally, "allies.dine.arrival") + 1.0 - said).abs() < 0.2);
    game.play(0.8 * said - 1.0);
    assert_eq!(game.said(EventKind::StepStarted), ["visit"]);
    game.play(0.4 * said);
    assert_eq!(game.said(EventKind::StepStarted), ["visit", "eat"]);
}

#[test]
fn success_rates_stay_within_bounds_and_are_saved_frozen_and_reset() {
    let (mut game, _) = planner(
        "",
        0.0,
        &[("inventory.gun", 1.0), ("inventory.bullet", 99.0)],
    );
    game.create("player", 20.0);
    game.plays = false;
    let rate = |game: &Game| {
        game.world
            .success_rates()
            .map(|rate| (rate.rate, rate.factor))
            .next()
            .unwrap()
    };
    let fail = |game: &mut Game| {
        game.play(4.5);
        game.outcomes.push(Outcome::new(
            game.commands.last().unwrap().id,
            OutcomeKind::Failed,
        ));
        game.play(STEP);
    };
    fail(&mut game);
    assert_eq!(rate(&game), (0.8, 1.25));
    game.world.freeze_learning(true);
    fail(&mut game);
    let (mut patched, _) = planner("[types.aardvark]\nextends = 'guard'", 0.0, &[]);
    patched.world.load(&game.world.save(&[])).unwrap();
    patched.plays = false;
    fail(&mut patched);
    assert_eq!(rate(&patched), (0.8, 1.25));
    game.world
        .set_success_rate(game.name("planner"), game.name("attack"), 0.0)
        .unwrap();
    assert_eq!(rate(&game), (0.0, 4.0));
    game.world.reset_learning();
    assert_eq!(rate(&game), (1.0, 1.0));
}

/// A binary counter, whose plan counts all the way up.
fn counter(bits: usize) -> String {
    let action = |n: usize| {
        let lower = |value| {
            (0..n)
                .map(|bit| format!("b{bit} = {value}, "))
                .collect::<String>()
        };
        format!(
            "facts.b{n} = false\nactions.a{n} = {{ requires = {{ {}b{n} = false }}, effects = {{ {}b{n} = true }}, do.task = 'set', do.facts = {{}} }}\n",
            lower(true),
            lower(false)
        )
    };
    let list = |item: &dyn Fn(usize) -> String| (0..bits).map(item).collect::<Vec<_>>().join(", ");
    let wants = list(&|n| format!("b{n} = true"));
    let actions = list(&|n| format!("'a{n}'"));
    (0..bits).map(action).collect::<String>()
        + &format!(
            "goals.count.wants = {{ {wants} }}\ntypes.counter = {{ tree.plan = 'count', actions = [{actions}] }}"
        )
}

#[test]
fn a_long_search_spans_frames_and_saves_and_one_with_no_room_says_so() {
    let mut settings = Settings::lockstep();
    settings.plan_budget = Budget::Units(1);
    let [mut game, mut twin] = [(); 2].map(|()| Game::with(street(), &counter(9), &settings));
    let npc = game.create("counter", 0.0);
    game.play(3.0 * STEP);
    assert_eq!(verdicts(&game, npc), [Verdict::Searching]);
    assert!(twin.world.load(&game.world.save(&[])).unwrap().exact);
    twin.bodies = game.bodies.clone();
    [&mut game, &mut twin]
        .into_iter()
        .for_each(|game| game.play(60.0));
    assert_eq!(
        (
            game.count(EventKind::StepStarted),
            verdicts(&game, npc),
            game.world.hash()
        ),
        (511, vec![Verdict::Done], twin.world.hash())
    );

    settings.plan_nodes = 100;
    let mut game = Game::with(street(), &counter(9), &settings);
    game.create("counter", 0.0);
    game.play(1.0);
    assert_eq!(
        (
            verdicts(&game, npc),
            game.all(EventKind::NoPlan).next().unwrap().reason
        ),
        (vec![Verdict::TooLarge], Reason::TooLarge)
    );
}

/// What a buyer has done after `seconds`, who starts with this much gold and has the goal `own`.
fn bought(gold: f32, goal: &str, actions: &str, seconds: f32) -> (Game, Vec<String>) {
    let more = format!("[types.buyer]\nextends = 'planner'\ntree.select = [{{ plan = 'own' }}, {{ task = 'routine' }}]\nactions = ['buy', 'craft']
        [items]\ngold = {{}}\nplank = {{}}\n[goals]\nown = {goal}\n[actions]\n{actions}
        craft = {{ cost = 99, effects.inventory.plank = '+5', stand_in = '0.1 s' }}");
    let (mut game, _) = planner(&more, 0.0, &[]);
    let buyer = game.create("buyer", 0.0);
    game.set(buyer, "inventory.gold", gold);
    game.play(seconds);
    let done = game
        .said(EventKind::TaskDone)
        .into_iter()
        .map(String::from)
        .collect();
    (game, done)
}

#[test]
fn a_plan_spends_what_the_npc_has_and_no_more() {
    let buy = |price| {
        format!(
            "buy = {{ effects.inventory = {{ gold = '-{price}', plank = '+1' }}, stand_in = '0.1 s' }}"
        )
    };
    assert_eq!(
        bought(100.0, "{ wants.inventory.plank = '>= 5' }", &buy(2), 3.0).1,
        ["buy"; 5]
    );
    assert_eq!(
        bought(12.0, "{ wants.inventory.gold = 0 }", &buy(1), 5.0).1,
        ["buy"; 12]
    );
    assert_eq!(
        bought(70.0, "{ wants.inventory.plank = '>= 1' }", &buy(100), 3.0).1,
        ["craft"]
    );
    assert_eq!(
        bought(100.0, "{ wants.inventory.plank = '>= 1' }", &buy(100), 3.0).1,
        ["buy"]
    );
    let (game, _) = bought(
        9.0,
        "{ wants.inventory.plank = 1, while = 'health < 5' }",
        &buy(1),
        3.0,
    );
    assert_eq!(game.count(EventKind::PlanStarted), 0);
}

#[test]
fn two_ways_that_fail_slowly_give_way_to_a_third() {
    let buy = "buy = { requires = [{ fed = true }, { rested = true }], effects.inventory.plank = '+1', do = { task = 'yawn', timeout = '4 s' } }";
    assert_eq!(
        bought(0.0, "{ wants.inventory.plank = '>= 1' }", buy, 10.0).1,
        ["craft"]
    );
}

#[test]
fn a_token_is_given_back_when_the_goal_changes() {
    let more = "[actions]\neat = { effects.fed = true, do = { task = 'hold_token', token = 'seat' } }\n[tokens]\nseat = 1";
    let (mut game, npc) = planner(more, 0.0, &[("fed", 0.0), ("rested", 0.0)]);
    game.play(2.0);
    assert_eq!((game.doing(npc), game.world.stats().claims), ("yawn", 0));
}

#[test]
fn a_goal_that_no_action_serves_is_refused_at_load() {
    let error = content("[facts]\nfed = false\n[goals]\ndine.wants.fed = true")
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("no action has an effect on anything that this goal wants"),
        "{error}"
    );
}

#[test]
fn a_reload_that_takes_an_action_from_a_type_ends_the_plans_that_use_it() {
    let (mut game, npc) = planner("", 30.0, &[("fed", 0.0)]);
    game.play(1.0);
    assert_eq!(game.doing(npc), "visit");
    game.reload(&BASE.replace("'attack', 'eat', 'yawn'", "'attack', 'yawn'"))
        .unwrap();
    game.play(30.0);
    assert_eq!(game.get(npc, "fed"), 0.0);
}

#[test]
fn a_step_that_does_not_bring_its_effect_lowers_its_rate() {
    let more = "[actions]\nyawn = { effects.moving = true, stand_in = '0.1 s', learns = {} }\neat = { requires.moving = true, effects.fed = true }";
    let (mut game, _) = planner(more, 0.0, &[("fed", 0.0)]);
    game.play(2.5);
    assert_eq!(
        game.world
            .success_rates()
            .find(|rate| rate.action == game.name("yawn"))
            .unwrap()
            .rate,
        0.8
    );
}
