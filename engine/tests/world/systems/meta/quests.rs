//! The hold of a quest, and its goals.

use populace_meta::routine::{self, goal};
use populace_meta::{QuestDirective, density, quest};

use crate::systems::fixture::*;

/// A diner that a quest holds.
fn held(f: &mut Fixture) -> usize {
    let row = f.object("diner", 0.0);
    run!(f, quest::acquire(setting, tables, row, 7, events));
    row
}

fn push(f: &mut Fixture, row: usize, need: &str, rank: i32) {
    let goal = QuestDirective {
        object: f.id(row),
        need: f.scene.setting.rules.need(name(need)).unwrap() as u32,
        rank,
        place: NONE,
        left: 1.0,
        ..bytemuck::Zeroable::zeroed()
    };
    run!(f, quest::push_goal(setting, tables, goal, events));
}

#[test]
fn a_held_object_takes_no_room_until_it_is_released() {
    let mut f = fixture();
    let row = held(&mut f);
    assert_eq!(run!(f, density::density(cells, at(0.0))), [0, 4]);
    run!(f, quest::release(setting, tables, row, events));
    assert_eq!(run!(f, density::density(cells, at(0.0))), [1, 4]);
}

#[test]
fn a_goal_interrupts_the_objects_own_need() {
    let mut f = fixture();
    let row = held(&mut f);
    f.begin(row);
    push(&mut f, row, "sleep", 0);
    assert_eq!(f.said(EventKind::NeedDropped), [("eat", Reason::Outranked)]);
    f.begin(row);
    assert_eq!(run!(f, routine::place(setting, objects, row)), BED);
}

#[test]
fn release_fails_the_goals_by_rank_and_then_by_age() {
    let mut f = fixture();
    let row = held(&mut f);
    for (need, rank) in [("eat", 0), ("sleep", 0), ("stay", 1)] {
        push(&mut f, row, need, rank);
    }
    run!(f, quest::release(setting, tables, row, events));
    assert_eq!(
        f.said(EventKind::QuestGoalFailed),
        ["stay", "eat", "sleep"].map(|need| (need, Reason::Host))
    );
}

#[test]
fn a_goal_that_finds_nothing_fails_after_a_minute() {
    let mut f = fixture();
    let row = held(&mut f);
    push(&mut f, row, "fish", 0);
    let goals_left = [0.0, 59.0, 2.0].map(|seconds| {
        f.pass(seconds);
        run!(f, quest::goal_finds_nothing(setting, tables, row, events));
        run!(f, goal::goals(objects, row)).len()
    });
    assert_eq!(goals_left, [1, 1, 0]);
    assert_eq!(
        f.said(EventKind::QuestGoalFailed),
        [("fish", Reason::Unavailable)]
    );
}
