//! Stimuli, contacts, and finding the dead.

use populace_agent::perception::{alert, contact, corpse, delivery, report, thinkers};
use populace_agent::{AlertLevel, Stimulus};

use crate::systems::fixture::*;

fn tell_allies(f: &mut Fixture) {
    run!(
        f,
        report::tell_allies(
            scene,
            objects,
            brains,
            squads,
            &mut report::Reports::new(8),
            active
        )
    );
}

/// Has `finder` act on a ray that has found `dead` dead.
fn find(f: &mut Fixture, finder: Npc, dead: Npc) {
    let contact = &mut f.agents.brains.contacts[finder.agent][0];
    contact.object = dead.id;
    contact.is_body = 1;
    run!(
        f,
        corpse::find_bodies(
            scene,
            population,
            brains,
            knowledge,
            rays,
            finder.agent,
            events
        )
    );
}

#[test]
fn a_stimulus_reaches_those_in_its_radius_but_for_its_source() {
    let mut f = fixture();
    let [source, near, _] = [0.0, 9.0, 12.0].map(|x| f.npc("guard", x));
    let mut rustle = Stimulus::new(name("rustle"), [0.0; 3]);
    rustle.source = source.id;
    f.stimulate(&rustle);
    assert_eq!(f.who(EventKind::Sensed), [near.id]);
}

#[test]
fn a_stimulus_for_allies_passes_others_by() {
    let mut f = fixture();
    let [source, ally, _] = ["guard", "guard", "bandit"].map(|it| f.npc(it, 0.0));
    let mut rally = Stimulus::new(name("rally"), [0.0; 3]);
    rally.source = source.id;
    f.stimulate(&rally);
    assert_eq!(f.who(EventKind::Sensed), [ally.id]);
}

#[test]
fn a_stimulus_with_a_target_sets_its_facts_in_any_presence() {
    let mut f = fixture();
    let far = f.object("guard", 900.0);
    let bystander = f.npc("guard", 0.0);
    let mut shot = Stimulus::new(name("shot"), [0.0; 3]);
    shot.target = f.id(far);
    f.stimulate(&shot);
    assert_eq!(
        [far, bystander.row].map(|row| f.get(row, "fear")),
        [30.0, 0.0]
    );
}

#[test]
fn a_staggered_stimulus_reaches_the_farther_later() {
    let mut f = fixture();
    let [far, near] = [30.0, 10.0].map(|x| f.npc("guard", x));
    f.noise("echo", 0.0);
    let sensed = [0.4, 0.2, 1.0].map(|seconds| {
        f.pass(seconds);
        run!(
            f,
            delivery::deliver_stimuli(scene, population, brains, knowledge, rays, active, events)
        );
        f.who(EventKind::Sensed)
    });
    assert_eq!(sensed, [vec![], vec![near.id], vec![near.id, far.id]]);
}

#[test]
fn only_a_stimulus_whose_cap_is_combat_starts_that() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let after = ["rustle", "rustle", "shot"].map(|kind| {
        f.noise(kind, 0.0);
        run!(f, alert::alertness(brains, guard.agent))
    });
    assert_eq!(
        after,
        [
            (60.0, AlertLevel::Investigating),
            (90.0, AlertLevel::Investigating),
            (100.0, AlertLevel::Combat)
        ]
    );
}

#[test]
fn threat_adds_up_and_only_for_a_hostile() {
    let mut f = fixture();
    let [guard, ally, bandit] = ["guard", "guard", "bandit"].map(|it| f.npc(it, 0.0));
    assert!(!f.threaten(guard, ally, 10.0));
    f.threaten(guard, bandit, 10.0);
    let before = f.fact(guard, "target.threat");
    f.threaten(guard, bandit, 5.0);
    assert_eq!(f.target(guard), bandit.id);
    assert_eq!(f.fact(guard, "target.threat"), before + 5.0);
}

#[test]
fn a_fixed_threat_takes_no_more() {
    let mut f = fixture();
    let [guard, bandit] = ["guard", "bandit"].map(|it| f.npc(it, 0.0));
    run!(
        f,
        contact::fix_threat(
            scene,
            objects,
            brains,
            squads,
            rays,
            guard.agent,
            bandit.id,
            Some(7.0)
        )
    );
    f.threaten(guard, bandit, 10.0);
    assert_eq!(f.fact(guard, "target.threat"), 7.0);
}

#[test]
fn allies_in_earshot_are_told_of_a_hostile_and_do_not_pass_that_on() {
    let mut f = fixture();
    let [witness, near, far] = [0.0, 15.0, 30.0].map(|x| f.npc("guard", x));
    let bandit = f.npc("bandit", 5.0);
    f.threaten(witness, bandit, 1.0);
    tell_allies(&mut f);
    tell_allies(&mut f);
    assert_eq!(
        [near, far].map(|npc| f.target(npc)),
        [bandit.id, ObjectId::NULL]
    );
}

#[test]
fn a_listener_takes_the_report_that_it_can_hear_though_a_farther_ally_tells_of_the_same_hostile() {
    let mut f = fixture();
    let [far, near, listener] = [0.0, 50.0, 60.0].map(|x| f.npc("guard", x));
    let bandit = f.npc("bandit", 5.0);
    f.threaten(far, bandit, 1.0);
    f.threaten(near, bandit, 1.0);
    tell_allies(&mut f);
    assert_eq!(f.target(listener), bandit.id);
}

#[test]
fn only_the_body_of_an_ally_is_sensed() {
    let mut f = fixture();
    let [guard, ally, bandit] = ["guard", "guard", "bandit"].map(|it| f.npc(it, 0.0));
    let sensed = [bandit, ally].map(|dead| {
        f.kill(dead.row);
        find(&mut f, guard, dead);
        f.fact(guard, "corpse.sensed")
    });
    assert_eq!(sensed, [0.0, 1.0]);
}

#[test]
fn a_body_is_old_news_two_seconds_after_it_was_found() {
    let mut f = fixture();
    let [guard, dead] = [0.0; 2].map(|x| f.npc("guard", x));
    f.kill(dead.row);
    f.pass(60.0);
    find(&mut f, guard, dead);
    let is_news = [1.9, 0.2].map(|seconds| {
        f.pass(seconds);
        let now = f.now();
        run!(f, corpse::is_news(objects, squads, dead.row, now))
    });
    assert_eq!(is_news, [true, false]);
}

fn pick_thinkers(f: &mut Fixture) -> Vec<u32> {
    let jobs = &mut populace_core::Jobs::new(1, 0).unwrap();
    run!(
        f,
        thinkers::pick_thinkers(
            scene, objects, viewers, brains, squads, commands, thinkers, scan, active, jobs
        )
    );
    f.agents.thinkers.clone()
}

#[test]
fn an_npc_thinks_out_of_turn_only_if_it_is_woken() {
    let mut f = fixture();
    let npc = f.npc("guard", 0.0);
    f.change_clocks(|clocks| clocks.frame = 1);
    f.agents.brains.awake[npc.agent] = 0;
    f.agents.brains.period[npc.agent] = 100;
    assert!(pick_thinkers(&mut f).is_empty());
    f.agents.brains.wake(npc.agent);
    assert_eq!(pick_thinkers(&mut f), [npc.agent as u32]);
}
