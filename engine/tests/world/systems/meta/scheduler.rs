//! Whose turn it is to be ticked.

use populace_meta::scheduler::turns::{FAR, NEAR};

use crate::systems::fixture::*;

fn book(f: &mut Fixture, class: usize, due: u64) -> usize {
    let row = f.object("deer", 0.0);
    let now = f.now();
    f.population.turns.book(row, class, now, due);
    row
}

/// The rows that are due after some more `seconds`, in their order.
fn due_after(f: &mut Fixture, seconds: f32) -> Vec<usize> {
    f.pass(seconds);
    let now = f.now();
    std::iter::from_fn(|| f.population.turns.take(now)).collect()
}

#[test]
fn near_objects_are_due_after_5_seconds_and_far_ones_after_15() {
    let mut f = fixture();
    let [far, near] = [FAR, NEAR].map(|class| book(&mut f, class, u64::MAX));
    assert_eq!(due_after(&mut f, 4.9), [0; 0]);
    assert_eq!(due_after(&mut f, 0.2), [near]);
    assert_eq!(due_after(&mut f, 10.0), [far]);
}

#[test]
fn what_falls_due_sooner_is_not_left_for_the_period() {
    let mut f = fixture();
    let due = f.now() + 2 * SECOND;
    let row = book(&mut f, FAR, due);
    assert_eq!(due_after(&mut f, 1.9), [0; 0]);
    assert_eq!(due_after(&mut f, 0.2), [row]);
}

#[test]
fn the_woken_go_first_and_then_the_most_overdue() {
    let mut f = fixture();
    let [far, near, woken] = [FAR, NEAR, FAR].map(|class| book(&mut f, class, u64::MAX));
    f.pass(20.0);
    let now = f.now();
    f.population.turns.wake(woken, now);
    assert_eq!(due_after(&mut f, 0.0), [woken, near, far]);
}

#[test]
fn objects_that_joined_together_are_spread_over_the_period() {
    let mut f = fixture();
    for _ in 0..30 {
        book(&mut f, FAR, u64::MAX);
    }
    f.population.turns.begin_frame(f.scene.setting.clocks);
    assert_eq!(due_after(&mut f, 0.0).len(), 2);
}
