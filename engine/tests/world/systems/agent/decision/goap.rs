//! Plans: what their steps cost, how they are followed and watched, and what is learnt from them.

use populace_agent::OutcomeKind::{self, Done, Failed};
use populace_agent::decision::goap::learning;

use crate::systems::fixture::*;

/// Two ways to light a fire, of which `spark` is the cheaper.
const TWO_WAYS: &str = "spark = { cost = 2, effects.lit = true, learns.weight = 0.5 }
                        rub = { cost = 3, effects.lit = true }";
/// One way of two steps.
const TWO_STEPS: &str = "chop.effects.wood = '+2'
                         burn = { requires.rain = false, effects = { wood = '-1', lit = true } }";

/// An NPC at the start of the street, which walks 2 m/s and wants a fire by day. It has the `actions`, one to a line.
fn camper(actions: &str) -> (Fixture, Npc) {
    let names = actions
        .lines()
        .map(|line| line.trim().split([' ', '.']).next().unwrap());
    let names = Vec::from_iter(names);
    let mut f = fixture_with(&format!(
        "facts = {{ lit = false, rain = false, night = false, wood.max = 3, rich.is = 'renown > 0' }}
         statics = {{ table = {{}}, bed.within = 200, pier = {{}} }}
         items = {{ flint.cost = 2, lens.cost = 1 }}
         goals.warm = {{ wants.lit = true, while = 'not night' }}
         goals.safe = {{ wants.blessed = true, if = 'fear > 0' }}
         types.camper = {{ tree.plan = ['safe', 'warm'], actions = ['pray', {}], walk_speed = 2 }}
         [actions]
         {actions}",
        format!("{names:?}").trim_matches(['[', ']'])
    ));
    let npc = f.npc("camper", 0.0);
    (f, npc)
}

/// Runs half a second, and returns what has been said of plans meanwhile.
fn news(f: &mut Fixture) -> Vec<String> {
    let known = f.events.pending().len();
    f.think(5);
    let names = f.scene.setting.names;
    let events = f.events.pending()[known..].iter();
    let lines = events.filter_map(|event| {
        let verb = match event.kind {
            EventKind::StepStarted => "step",
            EventKind::PlanDone => "done",
            EventKind::PlanDropped => "dropped",
            EventKind::NoPlan => "no plan",
            _ => return None,
        };
        let [name, cause] = [event.name, event.cause].map(|it| names.text(it));
        let line = format!("{verb} {name} {} {cause}", event.reason.name());
        Some(Vec::from_iter(line.split_whitespace()).join(" "))
    });
    lines.collect()
}

/// The news after the running action has ended.
fn after(f: &mut Fixture, outcome: OutcomeKind) -> Vec<String> {
    f.end_action(outcome);
    news(f)
}

/// The campers' rate of success with `spark`, and the factor on its cost.
fn spark_rate(f: &mut Fixture) -> [f32; 2] {
    let spark = f.name("spark");
    let mut rates = run!(f, learning::success_rates(rules, definitions, learning));
    let rate = rates.find(|it| it.action == spark).unwrap();
    [rate.rate, rate.factor]
}

#[test]
fn a_plan_costs_the_sum_of_its_steps() {
    for (cost, first) in [(1.9, "step buy"), (2.1, "step chop")] {
        let actions = format!("{TWO_STEPS}\nbuy = {{ cost = {cost}, effects.lit = true }}");
        assert_eq!(news(&mut camper(&actions).0), [first]);
    }
}

#[test]
fn a_cost_follows_the_facts_when_the_plan_is_made() {
    for (rain, first) in [(0.0, "step spark"), (1.0, "step rub")] {
        let (mut f, npc) = camper(&TWO_WAYS.replace("cost = 2", "cost = 2, cost_if.rain = 2"));
        f.write(npc, "rain", rain);
        assert_eq!(news(&mut f), [first]);
    }
}

#[test]
fn a_walk_costs_the_seconds_that_it_takes() {
    // The table is 20 m off, and the action there costs 1.
    for (cost, first) in [(10.9, "step rub"), (11.1, "step visit")] {
        let (mut f, _) = camper(&format!(
            "borrow = {{ at = 'table', effects.lit = true }}
             rub = {{ cost = {cost}, effects.lit = true }}"
        ));
        assert_eq!(news(&mut f), [first]);
    }
}

#[test]
fn a_plan_uses_the_nearest_object_that_is_free() {
    let (mut f, first) = camper("borrow = { at = ['bed', 'table'], effects.lit = true }");
    let npcs = [Some(first), None, None].map(|npc| {
        let npc = npc.unwrap_or_else(|| f.npc("camper", 0.0));
        f.think(5);
        npc
    });
    assert_eq!(npcs.map(|npc| f.goal(npc)), [20.0, 60.0, 100.0].map(at));
}

#[test]
fn an_action_is_taken_with_the_cheapest_item_that_the_npc_has() {
    for (items, first) in [
        (&["flint", "lens"][..], "step strike lens"),
        (&["flint"], "step strike flint"),
        (&[], "no plan warm"),
    ] {
        let (mut f, npc) = camper("strike = { with = ['flint', 'lens'], effects.lit = true }");
        for item in items {
            f.write(npc, &format!("inventory.{item}"), 1.0);
        }
        assert_eq!(news(&mut f), [first]);
    }
}

#[test]
fn an_object_with_no_route_gives_no_plan_and_that_is_said_once() {
    let (mut f, _) = camper("borrow = { at = 'pier', effects.lit = true }");
    assert_eq!(news(&mut f), ["no plan warm"]);
    f.pass(5.0);
    assert_eq!(news(&mut f), [""; 0]);
}

#[test]
fn steps_run_in_turn_and_each_has_its_effects_when_it_is_done() {
    let (mut f, npc) = camper(TWO_STEPS);
    let facts = |f: &mut Fixture| ["wood", "lit"].map(|it| f.fact(npc, it));
    assert_eq!(news(&mut f), ["step chop"]);
    assert_eq!(facts(&mut f), [0.0, 0.0]);
    assert_eq!(after(&mut f, Done), ["step burn"]);
    assert_eq!(facts(&mut f), [2.0, 0.0]);
    assert_eq!(after(&mut f, Done), ["done warm"]);
    assert_eq!(facts(&mut f), [1.0, 1.0]);
}

#[test]
fn an_action_at_an_object_starts_when_the_walk_has_ended() {
    let (mut f, npc) = camper("borrow = { at = 'table', effects.lit = true }");
    assert_eq!(news(&mut f), ["step visit"]);
    f.population.objects.journey[npc.row].stage = populace_nav::Stage::ARRIVED;
    assert_eq!(news(&mut f), ["step borrow"]);
}

#[test]
fn a_step_that_fails_has_no_effect_and_is_barred_for_three_seconds() {
    let (mut f, npc) = camper("rub.effects.lit = true");
    f.think(5);
    assert_eq!(after(&mut f, Failed), ["dropped warm host", "no plan warm"]);
    assert_eq!(f.fact(npc, "lit"), 0.0);
    f.pass(1.5);
    assert_eq!(news(&mut f), [""; 0]);
    f.pass(1.0);
    assert_eq!(news(&mut f), ["step rub"]);
}

#[test]
fn a_change_of_facts_ends_a_running_step_that_it_makes_needless_or_useless() {
    for (fact, expected) in [
        ("lit", &["done warm"][..]),
        ("wood", &["step burn"]),
        ("night", &["dropped warm condition warm"]),
        ("rain", &["dropped warm condition rain", "no plan warm"]),
        ("fear", &["dropped warm outranked safe", "step pray"]),
        ("renown", &[]),
    ] {
        let (mut f, npc) = camper(TWO_STEPS);
        f.think(5);
        f.write(npc, fact, if fact == "fear" { 50.0 } else { 1.0 });
        assert_eq!(news(&mut f), expected, "{fact}");
        let is_cancelled = f
            .sent()
            .contains(&populace_agent::CommandKind::CancelAction);
        assert_eq!(is_cancelled, !expected.is_empty(), "{fact}");
    }
}

#[test]
fn a_step_that_breaks_its_promise_drops_the_plan_and_is_barred() {
    let (mut f, _) = camper(
        "beg.effects.rich = true
         buy = { requires.rich = true, effects.lit = true }
         rub = { cost = 9, effects.lit = true }",
    );
    assert_eq!(news(&mut f), ["step beg"]);
    assert_eq!(
        after(&mut f, Done),
        ["dropped warm condition rich", "step rub"]
    );
}

#[test]
fn a_cheaper_plan_replaces_a_walk_only_if_it_saves_the_switch_cost() {
    for (cost, expected) in [
        (9.5, &["dropped warm cheaper", "step catch"][..]),
        (10.5, &[]),
    ] {
        let (mut f, npc) = camper(&format!(
            "borrow = {{ at = 'table', effects.lit = true }}
             catch = {{ cost = {cost}, requires.rain = true, effects.lit = true }}"
        ));
        assert_eq!(news(&mut f), ["step visit"]);
        f.write(npc, "rain", 1.0);
        f.pass(0.5);
        assert_eq!(news(&mut f), expected, "{cost}");
    }
}

#[test]
fn each_outcome_makes_up_its_weight_of_the_rate_of_success() {
    let (mut f, _) = camper(TWO_WAYS.lines().next().unwrap());
    let rates = [Failed, Failed, Done].map(|outcome| {
        f.pass(9.0);
        f.think(5);
        after(&mut f, outcome);
        spark_rate(&mut f)
    });
    assert_eq!(rates, [[0.5, 2.0], [0.25, 4.0], [0.625, 1.6]]);
}

#[test]
fn what_one_npc_learns_changes_the_plans_of_its_whole_type() {
    let (mut f, _) = camper(TWO_WAYS);
    assert_eq!(news(&mut f), ["step spark"]);
    after(&mut f, Failed);
    f.npc("camper", 0.0);
    assert_eq!(news(&mut f), ["step rub"]);
}

#[test]
fn a_step_that_is_cut_short_teaches_nothing() {
    let (mut f, npc) = camper(TWO_WAYS);
    f.think(5);
    f.write(npc, "night", 1.0);
    assert_eq!(news(&mut f), ["dropped warm condition warm"]);
    assert_eq!(spark_rate(&mut f), [1.0, 1.0]);
}
