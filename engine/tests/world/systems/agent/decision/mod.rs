//! Options, their costs and cooldowns, and what types learn.

mod goap;

use populace_agent::debug::explain;
use populace_agent::decision::goap::learning;
use populace_agent::decision::utility::overrides;
use populace_agent::lifecycle::spawn;
use populace_agent::{Preference, Topic, Verdict};

use crate::systems::fixture::*;

pub fn option(f: &Fixture, text: &str) -> usize {
    f.scene
        .definitions
        .options()
        .position(|it| it == f.name(text))
        .unwrap()
}

fn use_option(f: &mut Fixture, npc: Npc, text: &str) -> bool {
    let number = option(f, text);
    run!(
        f,
        overrides::use_option(
            scene, population, brains, knowledge, readiness, npc.agent, number, events
        )
    )
}

fn set_option(
    f: &mut Fixture,
    row: usize,
    text: &str,
    has: Option<bool>,
    preference: Option<Preference>,
) {
    let number = option(f, text);
    run!(
        f,
        overrides::set_option(
            scene, objects, brains, decisions, row, number, has, preference
        )
    );
}

/// How an option is weighed as of now, and its score.
fn weigh(f: &mut Fixture, npc: Npc, text: &str) -> (Verdict, f32) {
    let names = f.scene.setting.names;
    let mut notes = Vec::new();
    run!(
        f,
        explain::explain(
            scene, objects, places, corridors, brains, knowledge, decisions, commands, names,
            npc.agent, &mut notes
        )
    );
    let note = notes
        .iter()
        .find(|note| note.topic == Topic::Option && note.name == name(text))
        .unwrap();
    (note.verdict, note.value)
}

/// Has the priests learn from a failed prayer, and returns its rate of success and the factor on its cost.
pub fn fail_prayer(f: &mut Fixture) -> (f32, f32) {
    let types = &f.scene.setting.rules.object_types;
    let priest = types
        .iter()
        .position(|it| it.name == name("priest"))
        .unwrap();
    let pray = f.scene.definitions.agent_types[priest].actions[0];
    f.agents
        .decisions
        .learning
        .learn(f.scene.definitions, priest as u16, pray, false);
    let rate = run!(f, learning::success_rates(rules, definitions, learning))
        .next()
        .unwrap();
    (rate.rate, rate.factor)
}

#[test]
fn an_option_takes_its_cost_and_then_cools_down() {
    let mut f = fixture();
    let fencer = f.npc("fencer", 0.0);
    let used = [0.0, 4.9, 0.2, 9.0].map(|seconds| {
        f.pass(seconds);
        (
            use_option(&mut f, fencer, "swing"),
            f.fact(fencer, "inventory.coin"),
        )
    });
    assert_eq!(used, [(true, 1.0), (false, 1.0), (true, 0.0), (false, 0.0)]);
}

#[test]
fn the_host_gives_and_takes_options_in_any_presence() {
    let mut f = fixture();
    let row = f.object("fencer", 0.0);
    set_option(&mut f, row, "jab", Some(true), None);
    set_option(&mut f, row, "swing", Some(false), None);
    let fencer = f.make_real(row);
    assert_eq!(
        ["jab", "swing"].map(|it| use_option(&mut f, fencer, it)),
        [true, false]
    );
}

#[test]
fn a_cooldown_runs_on_while_its_npc_is_not_real() {
    let mut f = fixture();
    let fencer = f.npc("fencer", 0.0);
    let swing = option(&f, "swing");
    use_option(&mut f, fencer, "swing");
    run!(
        f,
        spawn::leave(scene, population, agents, fencer.agent, events)
    );
    f.pass(2.0);
    f.enter(fencer);
    assert_eq!(
        run!(
            f,
            overrides::cooldown(scene, readiness, fencer.agent, swing)
        ),
        3 * SECOND
    );
}

#[test]
fn an_option_is_weighed_only_while_its_condition_holds() {
    let mut f = fixture();
    let fencer = f.npc("fencer", 0.0);
    assert_eq!(weigh(&mut f, fencer, "bandage").0, Verdict::Gated);
    f.write(fencer, "health", 10.0);
    assert_eq!(weigh(&mut f, fencer, "bandage"), (Verdict::Waiting, 20.0));
}

#[test]
fn an_option_that_cools_or_costs_too_much_is_not_chosen() {
    let mut f = fixture();
    let fencer = f.npc("fencer", 0.0);
    f.write(fencer, "inventory.coin", 1.0);
    use_option(&mut f, fencer, "swing");
    assert_eq!(weigh(&mut f, fencer, "swing").0, Verdict::Cooling);
    f.pass(5.0);
    assert_eq!(weigh(&mut f, fencer, "swing").0, Verdict::Unaffordable);
}

#[test]
fn the_player_can_prefer_an_option_or_turn_it_off() {
    let mut f = fixture();
    let fencer = f.npc("fencer", 0.0);
    set_option(
        &mut f,
        fencer.row,
        "swing",
        None,
        Some(Preference::Preferred),
    );
    assert!(weigh(&mut f, fencer, "swing").1 > 10.0);
    set_option(
        &mut f,
        fencer.row,
        "swing",
        None,
        Some(Preference::Disabled),
    );
    assert_eq!(weigh(&mut f, fencer, "swing").0, Verdict::Disabled);
}

#[test]
fn failures_make_an_action_up_to_four_times_costlier() {
    let mut f = fixture();
    let after = [(); 10].map(|()| fail_prayer(&mut f));
    assert_eq!(after[0], (0.8, 1.25));
    assert_eq!(after[9].1, 4.0);
}

#[test]
fn frozen_rates_stay_frozen_through_a_reset() {
    let mut f = fixture();
    fail_prayer(&mut f);
    run!(f, learning::freeze_learning(learning, true));
    assert_eq!(fail_prayer(&mut f).0, 0.8);
    run!(f, learning::reset_learning(definitions, learning));
    assert_eq!(fail_prayer(&mut f).0, 1.0);
}
