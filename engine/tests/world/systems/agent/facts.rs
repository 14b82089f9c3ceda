//! The values of facts, writing them, subjects, tethers and reachability.

use populace_agent::facts::reachability;
use populace_meta::Cohesion;

use crate::systems::fixture::*;

/// Runs a whole round of reviews, in which each NPC has one turn.
fn review_reach(f: &mut Fixture) {
    for _ in 0..4 {
        f.change_clocks(|clocks| clocks.frame += 6);
        run!(
            f,
            reachability::review_reach(scene, objects, brains, knowledge, active, events)
        );
    }
}

#[test]
fn the_distance_to_a_target_is_to_its_last_known_place() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let bandit = f.npc("bandit", 30.0);
    assert_eq!(f.fact(guard, "target.distance"), f32::INFINITY);
    f.threaten(guard, bandit, 1.0);
    f.put(bandit.row, at(70.0));
    assert_eq!(f.fact(guard, "target.distance"), 30.0);
}

#[test]
fn a_derived_fact_follows_its_condition() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let hurt = [50.0, 49.0].map(|health| {
        f.write(guard, "health", health);
        f.fact(guard, "hurt")
    });
    assert_eq!(hurt, [0.0, 1.0]);
}

#[test]
fn a_stimulus_is_a_fact_for_as_long_as_its_memory() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    f.noise("rustle", 4.0);
    f.pass(1.5);
    assert_eq!(f.fact(guard, "rustle.seconds"), 1.5);
    assert_eq!(f.fact(guard, "rustle.distance"), 4.0);
    f.pass(0.5);
    assert_eq!(f.fact(guard, "rustle.sensed"), 0.0);
}

#[test]
fn the_leader_is_a_subject_of_its_members_while_it_lives() {
    let mut f = fixture();
    let leader = f.npc("guard", 25.0);
    let member = f.npc("guard", 0.0);
    f.join(member.row, leader.row, Cohesion::LOOSE);
    assert_eq!(f.fact(member, "leader.distance"), 25.0);
    assert_eq!(f.fact(leader, "leader.known"), 0.0);
    f.kill(leader.row);
    assert_eq!(f.fact(member, "leader.known"), 0.0);
}

#[test]
fn only_a_write_that_changes_a_fact_wakes_its_npc() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let awake = [3.0, 3.0].map(|value| {
        f.agents.brains.awake[guard.agent] = 0;
        f.write(guard, "renown", value);
        f.agents.brains.awake[guard.agent]
    });
    assert_eq!(awake, [1, 0]);
}

#[test]
fn a_death_puts_allies_in_earshot_in_combat() {
    let mut f = fixture();
    let [victim, near, far] = [0.0, 15.0, 25.0].map(|x| f.npc("guard", x));
    let bandit = f.npc("bandit", 5.0);
    f.write(victim, "health", 0.0);
    assert_eq!(
        [near, far, bandit].map(|npc| f.fact(npc, "alertness")),
        [100.0, 0.0, 0.0]
    );
}

#[test]
fn two_deaths_in_one_place_close_that_ground_to_their_side() {
    let mut f = fixture();
    let [first, second, third] = [0.0, 4.0, 2.0].map(|x| f.npc("guard", x));
    let bandit = f.npc("bandit", 2.0);
    f.write(first, "health", 0.0);
    assert_eq!(f.fact(third, "in_hazard"), 0.0);
    f.write(second, "health", 0.0);
    assert_eq!(
        [third, bandit].map(|npc| f.fact(npc, "in_hazard")),
        [1.0, 0.0]
    );
}

#[test]
fn the_tether_of_a_type_lies_round_its_home() {
    let mut f = fixture();
    let dog = f.npc("dog", 100.0);
    let inside = [119.0, 121.0].map(|x| {
        f.put(dog.row, at(x));
        f.fact(dog, "in_tether")
    });
    assert_eq!(inside, [1.0, 0.0]);
}

#[test]
fn the_host_hears_once_that_a_target_is_out_of_reach_and_once_that_it_is_back() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let bandit = f.npc("bandit", 10.0);
    for (place, reachable) in [(ISLAND, 0.0), (at(10.0), 1.0)] {
        f.pass(1.0);
        f.put(bandit.row, place);
        f.threaten(guard, bandit, 1.0);
        review_reach(&mut f);
        review_reach(&mut f);
        assert_eq!(f.fact(guard, "target.reachable"), reachable);
    }
    assert_eq!(f.who(EventKind::TargetUnreachable), [guard.id]);
    assert_eq!(f.who(EventKind::TargetReachable), [guard.id]);
}
