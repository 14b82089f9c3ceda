//! Whom the members of a party attack, and their leash.

use populace_agent::party::{self, control};
use populace_agent::{CommandKind, Stimulus};
use populace_meta::Cohesion;

use crate::systems::fixture::*;

/// A player and a companion, 100 m along the street.
fn form_party(f: &mut Fixture) -> [Npc; 2] {
    let [hero, squire] = ["hero", "squire"].map(|it| f.npc(it, 100.0));
    f.join(squire.row, hero.row, Cohesion::LOOSE);
    run!(
        f,
        control::set_player(objects, squads, standings, hero.id, true)
    );
    review(f);
    [hero, squire]
}

fn review(f: &mut Fixture) {
    run!(
        f,
        party::review_parties(
            scene, tables, viewers, brains, knowledge, rays, commands, active, events
        )
    );
}

fn hit(f: &mut Fixture, culprit: Npc, victim: Npc) {
    let mut hit = Stimulus::new(name("hit"), f.position(victim.row).into());
    hit.source = culprit.id;
    hit.target = victim.id;
    f.stimulate(&hit);
    review(f);
}

#[test]
fn a_member_attacks_only_once_there_is_harm() {
    let mut f = fixture();
    let [hero, squire] = form_party(&mut f);
    let bandit = f.npc("bandit", 110.0);
    f.threaten(bandit, hero, 1.0);
    review(&mut f);
    assert_eq!(f.fact(squire, "party.in_combat"), 1.0);
    assert_eq!(f.target(squire), ObjectId::NULL);
    hit(&mut f, bandit, hero);
    assert_eq!(f.target(squire), bandit.id);
}

#[test]
fn a_member_takes_up_the_players_quarrel_for_as_long_as_its_grudge() {
    let mut f = fixture();
    let [hero, squire] = form_party(&mut f);
    let deer = f.npc("deer", 110.0);
    hit(&mut f, hero, deer);
    let targets = [5.9, 0.2].map(|seconds| {
        f.pass(seconds);
        review(&mut f);
        f.target(squire)
    });
    assert_eq!(targets, [deer.id, ObjectId::NULL]);
}

#[test]
fn a_stray_hit_from_a_neutral_starts_no_quarrel() {
    let mut f = fixture();
    let [hero, squire] = form_party(&mut f);
    let guard = f.npc("guard", 110.0);
    hit(&mut f, guard, hero);
    assert_eq!(f.target(squire), ObjectId::NULL);
}

#[test]
fn a_member_beyond_its_leash_is_moved_up_behind_the_player() {
    let mut f = fixture();
    let [hero, squire] = form_party(&mut f);
    f.sent();
    f.put(squire.row, at(100.0));
    f.put(hero.row, at(129.0));
    review(&mut f);
    assert_eq!(f.position(squire.row), at(100.0));
    f.put(hero.row, at(140.0));
    review(&mut f);
    assert_eq!(f.position(squire.row), at(130.0));
    assert_eq!(f.sent(), [CommandKind::Teleport]);
}
