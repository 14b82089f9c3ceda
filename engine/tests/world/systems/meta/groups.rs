//! Groups, their leaders and their shared facts.

use populace_meta::{Cohesion, group};

use crate::systems::fixture::*;

/// A group of three, whose first leads and whose last has the highest level.
fn trio(f: &mut Fixture, cohesion: Cohesion) -> [usize; 3] {
    let rows = [0.0; 3].map(|x| f.object("diner", x));
    f.set(rows[2], "level", 5.0).unwrap();
    f.join(rows[1], rows[0], cohesion);
    f.join(rows[2], rows[0], cohesion);
    rows
}

fn leave(f: &mut Fixture, row: usize) {
    run!(f, group::leave_group(setting, tables, row, events));
}

#[test]
fn a_hard_group_ends_with_its_leader() {
    let mut f = fixture();
    let [leader, second, third] = trio(&mut f, Cohesion::HARD);
    assert_eq!(f.population.objects.leader[third], f.id(leader));
    leave(&mut f, leader);
    assert_eq!(
        [second, third].map(|row| f.population.objects.leader[row]),
        [ObjectId::NULL; 2]
    );
}

#[test]
fn a_soft_group_elects_the_highest_level() {
    let mut f = fixture();
    let [leader, second, third] = trio(&mut f, Cohesion::SOFT);
    leave(&mut f, leader);
    assert_eq!(f.population.objects.leader[second], f.id(third));
}

#[test]
fn a_loose_group_passes_to_its_next_member() {
    let mut f = fixture();
    let [leader, second, third] = trio(&mut f, Cohesion::LOOSE);
    leave(&mut f, leader);
    assert_eq!(f.population.objects.leader[third], f.id(second));
}

#[test]
fn members_share_a_fact_and_one_who_leaves_takes_a_copy() {
    let mut f = fixture();
    let [leader, second, third] = trio(&mut f, Cohesion::LOOSE);
    f.set(second, "loot", 7.0).unwrap();
    leave(&mut f, third);
    f.set(second, "loot", 9.0).unwrap();
    assert_eq!([leader, third].map(|row| f.get(row, "loot")), [9.0, 7.0]);
}

#[test]
fn members_keep_up_with_their_leader_unless_the_group_is_loose() {
    let mut f = fixture();
    let [leader, follower, _] = trio(&mut f, Cohesion::HARD);
    let [_, free, _] = trio(&mut f, Cohesion::LOOSE);
    assert_eq!(f.choose(follower).unwrap().target, f.id(leader));
    assert_eq!(f.chosen_need(free), Some("eat"));
}

#[test]
fn those_who_head_for_one_place_fall_in_when_they_are_near() {
    let mut f = fixture();
    let [first, second] = [300.0, 315.0].map(|x| f.object("pilgrim", x));
    f.set(second, "level", 2.0).unwrap();
    f.begin(first);
    f.begin(second);
    assert!(f.population.objects.leader[first].is_null());
    run!(f, group::fall_in(setting, tables, first, 20.0, events));
    assert_eq!(f.population.objects.leader[first], f.id(second));
}
