//! Making and removing objects, families, labels, properties, relations and death.

use populace_core::Change;
use populace_meta::objects::{family, label, property, relation, state};
use populace_meta::{ObjectState, density, mortality, riding};

use crate::systems::fixture::*;

fn mount(f: &mut Fixture, rider: usize, horse: usize, drives: bool) {
    run!(
        f,
        riding::mount(setting, tables, rider, horse, drives, events)
    );
}

fn labels(f: &mut Fixture, row: usize) -> Vec<&'static str> {
    run!(f, label::labels(rules, objects, row))
        .map(text)
        .collect()
}

fn skirmish(f: &mut Fixture, row: usize) {
    run!(
        f,
        mortality::skirmish(setting, tables, spawners, row, events)
    );
}

/// The state of an object once it has heeded this distance from the nearest viewer.
fn state_at(f: &mut Fixture, row: usize, metres: f32) -> ObjectState {
    run!(
        f,
        mortality::heed_distance(setting, tables, viewers, row, metres, events)
    );
    run!(f, state::state(objects, row))
}

#[test]
fn a_new_object_starts_as_its_type_says() {
    let mut f = fixture();
    let fencer = f.object("fencer", 30.0);
    assert_eq!(f.get(fencer, "health"), 100.0);
    assert_eq!(f.get(fencer, "inventory.coin"), 2.0);
    assert_eq!(f.population.objects.home[fencer], at(30.0));
}

#[test]
fn a_full_population_makes_no_more() {
    let mut f = fixture();
    let made = (0..40).filter_map(|_| f.try_create("deer", at(0.0)));
    assert_eq!(made.count(), 32);
}

#[test]
fn removal_frees_the_slot_and_the_cell() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.begin(diner);
    assert_eq!(f.population.places.slots.held(), 1);
    f.remove(diner);
    assert_eq!(f.population.places.slots.held(), 0);
    assert_eq!(run!(f, density::density(cells, at(0.0))), [0, 4]);
}

#[test]
fn a_driver_moves_its_mount_at_the_pace_of_that() {
    let mut f = fixture();
    let rider = f.object("diner", 0.0);
    let horse = f.object("horse", 10.0);
    mount(&mut f, rider, horse, true);
    let objects = &f.population.objects;
    assert_eq!(objects.mover(horse), rider);
    assert_eq!(objects.paces[rider], objects.paces[horse]);
    assert_eq!(objects.position(rider), at(10.0));
}

#[test]
fn a_passenger_is_carried_along() {
    let mut f = fixture();
    let rider = f.object("diner", 0.0);
    let horse = f.object("horse", 10.0);
    mount(&mut f, rider, horse, false);
    f.put(horse, at(50.0));
    run!(f, family::carry(setting, objects, cells, horse));
    assert_eq!(f.position(rider), at(50.0));
    assert_eq!(run!(f, state::state(objects, rider)), ObjectState::Carried);
}

#[test]
fn a_parent_takes_no_more_riders_than_it_has_seats() {
    let mut f = fixture();
    let [first, second, horse] = ["diner", "diner", "horse"].map(|it| f.object(it, 0.0));
    assert_eq!(
        run!(
            f,
            riding::why_not_mount(setting, objects, second, horse, false)
        ),
        None
    );
    mount(&mut f, first, horse, false);
    let refusal = run!(
        f,
        riding::why_not_mount(setting, objects, second, horse, false)
    );
    assert_eq!(refusal, Some("all of the parent's `seats` are taken"));
}

#[test]
fn a_dead_mount_drops_its_rider() {
    let mut f = fixture();
    let [rider, horse] = ["diner", "horse"].map(|it| f.object(it, 0.0));
    mount(&mut f, rider, horse, true);
    f.kill(horse);
    assert_eq!(f.population.objects.root(rider), rider);
    assert_eq!(f.who(EventKind::Dismounted), [f.id(rider)]);
}

#[test]
fn the_host_takes_away_only_labels_that_it_gave() {
    let mut f = fixture();
    let deer = f.object("deer", 0.0);
    run!(
        f,
        label::set_label(rules, objects, spawners, deer, name("wanted"), true)
    );
    assert_eq!(labels(&mut f, deer), ["prey", "wanted"]);
    for text in ["prey", "wanted"] {
        run!(
            f,
            label::set_label(rules, objects, spawners, deer, name(text), false)
        );
    }
    assert_eq!(labels(&mut f, deer), ["prey"]);
}

#[test]
fn an_object_has_the_labels_of_its_need() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    assert!(labels(&mut f, diner).is_empty());
    f.begin(diner);
    assert_eq!(labels(&mut f, diner), ["eating"]);
}

#[test]
fn a_motive_decays_by_the_clock() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.set(diner, "fear", 80.0).unwrap();
    f.pass(5.0);
    assert_eq!(f.get(diner, "fear"), 30.0);
    f.pass(5.0);
    assert_eq!(f.get(diner, "fear"), 0.0);
}

#[test]
fn a_value_out_of_range_is_refused() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    assert_eq!(f.set(diner, "fear", 101.0), Err(Fault::OutOfRange));
    assert_eq!(f.set(diner, "health", -1.0), Err(Fault::OutOfRange));
    assert_eq!(f.set(diner, "renown", f32::NAN), Err(Fault::NotFinite));
}

#[test]
fn a_change_by_content_stops_at_the_end_of_the_range() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    let fear = f.property("fear");
    let after = [150.0, -5.0].map(|by| {
        run!(
            f,
            property::changed(setting, objects, diner, fear, Change::Add(by))
        )
    });
    assert_eq!(after, [100.0, 0.0]);
}

#[test]
fn a_fact_of_the_body_grows_with_level_and_needs_a_body_to_be_set() {
    let mut f = fixture();
    let guard = f.object("guard", 0.0);
    f.set(guard, "level", 3.0).unwrap();
    assert_eq!(f.get(guard, "armour"), 20.0);
    assert_eq!(f.set(guard, "armour", 5.0), Err(Fault::NotReal));
}

#[test]
fn the_host_changes_hostility_one_way() {
    let f = fixture();
    let pair = ["watch", "bandits"].map(name);
    let factions = &f.scene.setting.rules.factions;
    let [watch, bandits] = pair.map(|name| factions.iter().position(|&it| it == name).unwrap());
    assert!(run!(
        f,
        relation::is_hostile(rules, objects, watch, bandits)
    ));
    run!(f, relation::set_hostile(objects, pair[0], pair[1], false));
    assert!(!run!(
        f,
        relation::is_hostile(rules, objects, watch, bandits)
    ));
    assert!(run!(
        f,
        relation::is_hostile(rules, objects, bandits, watch)
    ));
}

#[test]
fn death_drops_the_need_and_is_announced() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.begin(diner);
    f.kill(diner);
    assert_eq!(f.who(EventKind::Died), [f.id(diner)]);
    assert_eq!(f.population.places.slots.held(), 0);
    assert_eq!(run!(f, state::state(objects, diner)), ObjectState::Dead);
}

#[test]
fn the_higher_level_wins_a_fight_out_of_sight_and_is_hurt() {
    let mut f = fixture();
    let [guard, bandit] = ["guard", "bandit"].map(|it| f.object(it, 0.0));
    f.set(guard, "level", 4.0).unwrap();
    skirmish(&mut f, guard);
    assert_eq!(f.who(EventKind::Died), [f.id(bandit)]);
    assert!((55.0..90.0).contains(&f.get(guard, "health")));
}

#[test]
fn mandatory_types_and_distant_foes_do_not_fight_out_of_sight() {
    let mut f = fixture();
    let mayor = f.object("mayor", 0.0);
    let guard = f.object("guard", 31.0);
    f.object("bandit", 0.0);
    skirmish(&mut f, mayor);
    skirmish(&mut f, guard);
    assert_eq!(f.who(EventKind::Died), []);
}

#[test]
fn peace_ends_fights_out_of_sight() {
    let mut f = fixture();
    let [guard, _] = ["guard", "bandit"].map(|it| f.object(it, 0.0));
    run!(
        f,
        relation::set_hostile(objects, name("watch"), name("bandits"), false)
    );
    skirmish(&mut f, guard);
    assert_eq!(f.who(EventKind::Died), []);
}

#[test]
fn a_far_object_hibernates_until_a_viewer_is_clearly_nearer() {
    let mut f = fixture();
    let deer = f.object("deer", 0.0);
    f.view_from(0.0);
    assert_eq!(state_at(&mut f, deer, 590.0), ObjectState::Idle);
    assert_eq!(state_at(&mut f, deer, 610.0), ObjectState::Hibernating);
    assert_eq!(state_at(&mut f, deer, 590.0), ObjectState::Hibernating);
    assert_eq!(state_at(&mut f, deer, 530.0), ObjectState::Idle);
}

#[test]
fn nothing_is_far_while_there_are_no_viewers() {
    let mut f = fixture();
    let deer = f.object("deer", 0.0);
    assert_eq!(state_at(&mut f, deer, f32::INFINITY), ObjectState::Idle);
}
