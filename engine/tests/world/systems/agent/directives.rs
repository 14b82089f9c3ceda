//! Orders and objectives: their queues, their ends, and how they bend threat.

use populace_agent::directive::{queue, review};
use populace_agent::{Brief, Layer};
use populace_meta::Cohesion;

use crate::systems::fixture::*;

/// A directive that has only its kind, at the start of the street.
fn brief(f: &Fixture, layer: Layer, kind: &str) -> Brief {
    let mut kinds = f.scene.definitions.directives(layer);
    Brief {
        kind: kinds.position(|it| it.0 == f.name(kind)).unwrap() as u32,
        place: NONE,
        ..bytemuck::Zeroable::zeroed()
    }
}

fn show(f: &mut Fixture, npc: Npc) {
    run!(
        f,
        queue::show_directives(objects, brains, squads, npc.agent)
    );
}

pub fn order(f: &mut Fixture, npc: Npc, kind: &str, change: impl FnOnce(&mut Brief)) {
    let mut brief = brief(f, Layer::Order, kind);
    change(&mut brief);
    run!(
        f,
        queue::direct(
            scene,
            objects,
            brains,
            squads,
            npc.row,
            Layer::Order,
            brief,
            events
        )
    );
    show(f, npc);
}

pub fn in_hand(f: &mut Fixture, npc: Npc) -> Option<&'static str> {
    run!(
        f,
        queue::directive_of(definitions, squads, npc.id, Layer::Order)
    )
    .map(text)
}

pub fn review(f: &mut Fixture) {
    run!(
        f,
        review::review_directives(scene, objects, places, brains, knowledge, rays, events)
    );
}

#[test]
fn only_a_higher_rank_interrupts_an_order() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let first = [("move", 0), ("hold", 0), ("hold", 1)].map(|(kind, rank)| {
        order(&mut f, guard, kind, |it| it.rank = rank);
        in_hand(&mut f, guard).unwrap()
    });
    assert_eq!(first, ["move", "move", "hold"]);
}

#[test]
fn clearing_fails_every_order() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    order(&mut f, guard, "move", |_| {});
    order(&mut f, guard, "move", |_| {});
    run!(
        f,
        queue::clear_directives(
            scene,
            objects,
            brains,
            squads,
            guard.id,
            Layer::Order,
            events
        )
    );
    assert_eq!(f.said(EventKind::OrderFailed), [("move", Reason::Host); 2]);
    assert_eq!(in_hand(&mut f, guard), None);
}

#[test]
fn ten_tenths_finish_an_order() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    order(&mut f, guard, "move", |_| {});
    for _ in 0..10 {
        assert!(run!(
            f,
            queue::advance_directive(
                scene,
                objects,
                brains,
                squads,
                guard.agent,
                Layer::Order,
                0.1,
                Reason::None,
                events
            )
        ));
    }
    assert_eq!(f.said(EventKind::OrderDone), [("move", Reason::None)]);
}

#[test]
fn when_its_time_is_up_an_order_fails_unless_it_endures() {
    let mut f = fixture();
    for kind in ["move", "hold"] {
        let guard = f.npc("guard", 0.0);
        order(&mut f, guard, kind, |it| it.time = 5 * SECOND);
    }
    review(&mut f);
    f.pass(4.9);
    review(&mut f);
    assert_eq!(f.who(EventKind::OrderFailed), []);
    f.pass(0.2);
    review(&mut f);
    assert_eq!(f.said(EventKind::OrderFailed), [("move", Reason::Timeout)]);
    assert_eq!(f.said(EventKind::OrderDone), [("hold", Reason::None)]);
}

#[test]
fn an_attack_reveals_its_target_and_is_done_when_that_dies() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let bandit = f.npc("bandit", 300.0);
    order(&mut f, guard, "attack", |it| it.target = bandit.id);
    review(&mut f);
    assert_eq!(f.target(guard), bandit.id);
    f.kill(bandit.row);
    review(&mut f);
    assert_eq!(f.said(EventKind::OrderDone), [("attack", Reason::None)]);
}

#[test]
fn an_order_adds_its_threat_to_its_target() {
    let mut f = fixture();
    let [guard, bandit] = ["guard", "bandit"].map(|it| f.npc(it, 0.0));
    f.threaten(guard, bandit, 1.0);
    let before = f.fact(guard, "target.threat");
    order(&mut f, guard, "attack", |it| it.target = bandit.id);
    assert_eq!(f.fact(guard, "target.threat"), before + 1000.0);
}

#[test]
fn an_objective_is_done_once_when_all_of_the_group_have_met_it() {
    let mut f = fixture();
    let [leader, straggler] = [0.0, 30.0].map(|x| f.npc("guard", x));
    f.join(straggler.row, leader.row, Cohesion::LOOSE);
    let muster = brief(&f, Layer::Objective, "muster");
    run!(
        f,
        queue::direct(
            scene,
            objects,
            brains,
            squads,
            leader.row,
            Layer::Objective,
            muster,
            events
        )
    );
    show(&mut f, leader);
    show(&mut f, straggler);
    review(&mut f);
    assert_eq!(f.who(EventKind::ObjectiveDone), []);
    f.put(straggler.row, at(4.0));
    review(&mut f);
    assert_eq!(f.who(EventKind::ObjectiveDone), [leader.id]);
}
