//! Claims, commands, and where a task may send a body.

mod kinds;

use populace_agent::CommandKind;
use populace_agent::lifecycle::{body, spawn};
use populace_agent::tasks::{claims, course};
use populace_core::ClaimRequest;
use populace_planner::tree::CHANNELS;

use crate::systems::fixture::*;

const TOKENS: usize = 0;
const SLOTS: usize = 1;

/// Has the first task of each NPC ask for one of `choices`, with a priority.
fn ask(f: &mut Fixture, list: usize, askers: &[(Npc, u16)], choices: &[u32]) {
    let mut requests = [Vec::new(), Vec::new()];
    for &(npc, priority) in askers {
        let owner = (npc.row * CHANNELS) as u32;
        requests[list].push(ClaimRequest::new(owner, priority, choices.iter().copied()));
    }
    run!(
        f,
        claims::grant(
            scene,
            objects,
            places,
            router,
            brains,
            knowledge,
            queries,
            claims,
            &mut requests
        )
    );
}

/// Whether a task gets to send its body to `x`.
fn sets_out(f: &mut Fixture, npc: Npc, x: f32) -> bool {
    run!(
        f,
        course::go(
            scene,
            objects,
            places,
            router,
            brains,
            knowledge,
            npc.agent,
            0,
            at(x)
        )
    );
    f.population.objects.journey[npc.row].goal == at(x)
}

#[test]
fn no_more_tokens_are_granted_than_there_are() {
    let mut f = fixture();
    let lead = f
        .scene
        .definitions
        .tokens
        .iter()
        .position(|it| it.name == name("lead"))
        .unwrap();
    let askers = [0.0; 2].map(|x| (f.npc("guard", x), 0));
    ask(&mut f, TOKENS, &askers, &[lead as u32]);
    assert_eq!(f.agents.claims.held(), 1);
}

#[test]
fn the_higher_priority_gets_a_slot_and_the_loser_goes_to_its_next_choice() {
    let mut f = fixture();
    let [low, high] = [0.0; 2].map(|x| f.npc("guard", x));
    ask(
        &mut f,
        SLOTS,
        &[(low, 0), (high, 1)],
        &[NEAR_TABLE, FAR_TABLE],
    );
    let goals = [low, high].map(|npc| f.population.objects.journey[npc.row].goal);
    assert_eq!(goals, [at(60.0), at(20.0)]);
}

#[test]
fn a_body_plays_the_action_of_its_need_until_that_ends() {
    let mut f = fixture();
    let diner = f.npc("diner", 0.0);
    f.sent();
    f.settle(diner.row);
    let sent = [0.0, 1.0, 30.0].map(|seconds| {
        f.pass(seconds);
        f.advance(diner.row);
        run!(
            f,
            body::show_needs(scene, objects, brains, commands, active)
        );
        f.sent()
    });
    assert_eq!(
        sent,
        [
            vec![CommandKind::StartAction],
            vec![],
            vec![CommandKind::CancelAction]
        ]
    );
}

#[test]
fn a_recap_has_each_body_and_how_far_its_action_has_come() {
    let (mut f, _) = running("brawler");
    f.pass(0.5);
    let recap = run!(f, spawn::recap(scene, objects, brains, commands, active));
    let kinds: Vec<_> = recap.iter().map(|it| (it.kind, text(it.name))).collect();
    assert_eq!(
        kinds,
        [
            (CommandKind::Spawn, "brawler"),
            (CommandKind::StartAction, "jab")
        ]
    );
    assert!((0.5..0.7).contains(&recap[1].elapsed));
}

#[test]
fn a_task_sends_nobody_out_of_a_hard_zone() {
    let mut f = fixture();
    let guard = f.npc("guard", 100.0);
    f.add_volume("pen", 100.0);
    assert_eq!(
        [106.0, 104.0].map(|x| sets_out(&mut f, guard, x)),
        [false, true]
    );
}

#[test]
fn a_tether_does_not_hold_an_npc_in_a_hazard() {
    let mut f = fixture();
    let dog = f.npc("dog", 100.0);
    assert!(!sets_out(&mut f, dog, 130.0));
    f.add_volume("fire", 100.0);
    assert!(sets_out(&mut f, dog, 130.0));
}
