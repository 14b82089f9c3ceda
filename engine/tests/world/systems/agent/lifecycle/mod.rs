//! Turning real and ceasing to be, outcomes, and what outlasts a reload.

mod persistent_state;

use populace_agent::decision::utility::overrides;
use populace_agent::lifecycle::{body, persistent, spawn};
use populace_agent::{CommandKind, Outcome, OutcomeKind};
use populace_core::CommandId;

use crate::systems::fixture::*;

fn report(f: &mut Fixture, command: CommandId, kind: OutcomeKind) -> Result<(), Fault> {
    let outcome = Outcome::new(command, kind);
    run!(
        f,
        body::take_outcome(scene, tables, brains, commands, outcome, events)
    )
}

fn failed_spawns(f: &mut Fixture) -> usize {
    run!(f, body::check_spawns(scene, objects, brains, presences))
}

/// Gives an object the first option, which its type lacks.
fn give_option(f: &mut Fixture, row: usize) {
    run!(
        f,
        overrides::set_option(scene, objects, brains, decisions, row, 0, Some(true), None)
    );
}

fn has_option(f: &mut Fixture, row: usize) -> bool {
    run!(f, overrides::option_of(scene, objects, grants, row, 0)).0
}

#[test]
fn entering_asks_for_a_body_which_the_host_has_two_seconds_to_make() {
    let mut f = fixture();
    f.npc("guard", 0.0);
    assert_eq!(f.sent(), [CommandKind::Spawn]);
    f.pass(1.9);
    assert_eq!(failed_spawns(&mut f), 0);
    f.pass(0.2);
    assert_eq!(failed_spawns(&mut f), 1);
}

#[test]
fn a_failed_spawn_counts_at_once_and_a_done_one_never() {
    let mut f = fixture();
    for kind in [OutcomeKind::Done, OutcomeKind::Failed] {
        let guard = f.npc("guard", 0.0);
        let command = f.agents.brains.spawn[guard.agent];
        report(&mut f, command, kind).unwrap();
    }
    assert_eq!(failed_spawns(&mut f), 1);
    f.pass(9.0);
    assert_eq!(failed_spawns(&mut f), 1);
}

#[test]
fn a_second_outcome_is_refused() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let command = f.agents.brains.spawn[guard.agent];
    assert_eq!(report(&mut f, command, OutcomeKind::Done), Ok(()));
    assert_eq!(
        report(&mut f, command, OutcomeKind::Done),
        Err(Fault::NotOpen)
    );
}

#[test]
fn the_outcome_of_its_action_ends_a_need() {
    let mut f = fixture();
    let diner = f.npc("diner", 0.0);
    f.settle(diner.row);
    run!(
        f,
        body::show_needs(scene, objects, brains, commands, active)
    );
    let command = f.agents.brains.need_action[diner.agent];
    report(&mut f, command, OutcomeKind::Done).unwrap();
    assert_eq!(f.said(EventKind::NeedMet), [("eat", Reason::None)]);
}

#[test]
fn an_interruption_cancels_the_action_and_says_why() {
    let (mut f, brawler) = running("brawler");
    run!(
        f,
        spawn::interrupt(
            scene,
            population,
            agents,
            brawler.agent,
            Reason::Suspended,
            events
        )
    );
    assert_eq!(f.sent(), [CommandKind::CancelAction]);
    assert_eq!(
        f.said(EventKind::TaskInterrupted),
        [("jab", Reason::Suspended)]
    );
}

#[test]
fn leaving_sends_one_release_in_place_of_cancellations() {
    let (mut f, brawler) = running("brawler");
    run!(
        f,
        spawn::leave(scene, population, agents, brawler.agent, events)
    );
    assert_eq!(f.sent(), [CommandKind::Release]);
    assert_eq!(f.agents.queues(), [0; 4]);
}

#[test]
fn leaving_gives_back_tokens_and_the_facts_of_the_body() {
    let (mut f, flanker) = running("flanker");
    f.write(flanker, "armour", 3.0);
    assert_eq!(f.agents.claims.held(), 1);
    run!(
        f,
        spawn::leave(scene, population, agents, flanker.agent, events)
    );
    assert_eq!(f.agents.claims.held(), 0);
    assert_eq!(f.get(flanker.row, "armour"), 10.0);
}

#[test]
fn a_removed_object_alone_loses_what_the_host_gave_it() {
    let mut f = fixture();
    let [gone, other] = [0.0; 2].map(|x| f.object("guard", x));
    give_option(&mut f, gone);
    give_option(&mut f, other);
    let id = f.id(gone);
    run!(f, persistent::forget(grants, postings, standings, id));
    assert_eq!(
        [gone, other].map(|row| has_option(&mut f, row)),
        [false, true]
    );
}

#[test]
fn new_tables_inherit_options_and_volumes() {
    let mut f = fixture();
    let guard = f.object("guard", 0.0);
    give_option(&mut f, guard);
    let fire = f.add_volume("fire", 0.0);
    let names = f.scene.setting.names;
    let state = run!(
        f,
        persistent::persistent_state(scene, knowledge, decisions, postings, standings, names)
    );
    f.agents = fixture().agents;
    let lost = run!(
        f,
        persistent::inherit(
            scene, objects, brains, knowledge, decisions, postings, standings, names, &state,
            events
        )
    );
    assert!(lost.is_empty());
    assert!(has_option(&mut f, guard));
    assert_eq!(
        f.agents.knowledge.volumes.get(fire).unwrap().name,
        name("fire")
    );
}
