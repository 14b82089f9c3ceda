//! Errands, takeovers, trails, and the motion of those who are not real.

use populace::{Errand, NewObject};
use populace_meta::routine::{errand, relocation};
use populace_meta::travel::{motion, trail};
use populace_meta::{Phase, Trip, takeover};

use crate::systems::fixture::*;

/// An object that has its route from the start of the street to `x`.
fn walker(x: f32) -> (Fixture, usize) {
    let mut world = world();
    let id = world.create(&NewObject::new("horse", [0.0; 3])).unwrap();
    world.send(id, &Errand::new(at(x).into())).unwrap();
    let mut f = after_some_frames(world, &[]);
    move_to_now(&mut f, id.index());
    (f, id.index())
}

/// Returns the seconds since the object arrived, if it has.
fn move_to_now(f: &mut Fixture, row: usize) -> f32 {
    let late = motion::move_to_now(&mut f.population.objects.part(), row, &f.scene.setting);
    populace_core::seconds(late)
}

fn send(f: &mut Fixture, row: usize, x: f32, run: bool) {
    let trip = Trip {
        goal: at(x),
        avoid: Default::default(),
        or_nearest: false,
        run,
    };
    run!(f, errand::send(setting, tables, row, &trip, events));
}

/// Has the host walk a body in a straight line.
fn lead(f: &mut Fixture, row: usize, to: Vec3) {
    let from = f.position(row);
    f.put(row, to);
    run!(f, trail::track(setting, objects, row, from));
}

#[test]
fn an_unseen_object_moves_at_its_own_pace() {
    let (mut f, row) = walker(100.0);
    let expected = f.position(row).x + 5.0 * f.population.objects.paces[row][0];
    f.pass(5.0);
    assert!((run!(f, motion::position_now(setting, objects, row)).x - expected).abs() < 0.1);
    move_to_now(&mut f, row);
    assert!((f.position(row).x - expected).abs() < 0.1);
}

#[test]
fn an_object_stops_at_its_goal_and_knows_how_long_ago() {
    let (mut f, row) = walker(30.0);
    let needed = (30.0 - f.position(row).x) / f.population.objects.paces[row][0];
    f.pass(needed + 3.0);
    assert!((move_to_now(&mut f, row) - 3.0).abs() < 0.1);
    assert_eq!(f.position(row), at(30.0));
    f.advance(row);
    assert_eq!(f.who(EventKind::Arrived), [f.id(row)]);
}

#[test]
fn an_errand_replaces_the_need() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.begin(diner);
    send(&mut f, diner, 300.0, false);
    assert_eq!(f.population.places.slots.held(), 0);
    assert_eq!(f.population.objects.routine[diner].phase, Phase::SENT);
    assert_eq!(f.population.objects.journey[diner].goal, at(300.0));
}

#[test]
fn the_same_errand_again_changes_only_the_gait() {
    let (mut f, row) = walker(100.0);
    send(&mut f, row, 100.04, true);
    assert!(f.population.objects.routine[row].runs());
    assert_eq!(f.population.objects.journey[row].goal, at(100.0));
}

#[test]
fn an_errand_ends_only_once() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    send(&mut f, diner, 300.0, false);
    for _ in 0..2 {
        run!(
            f,
            errand::end_errand(
                setting,
                objects,
                router,
                diner,
                EventKind::ErrandDropped,
                events
            )
        );
    }
    assert_eq!(f.who(EventKind::ErrandDropped), [f.id(diner)]);
    assert!(!f.population.objects.journey[diner].is_under_way());
}

#[test]
fn a_suspended_object_stops_where_it_is_by_now_until_it_is_resumed() {
    let (mut f, row) = walker(100.0);
    f.pass(5.0);
    let expected = run!(f, motion::position_now(setting, objects, row));
    run!(f, takeover::suspend(setting, tables, row, events));
    f.pass(5.0);
    assert_eq!(
        run!(f, motion::position_now(setting, objects, row)),
        expected
    );
    assert_eq!(f.population.objects.routine[row].phase, Phase::SUSPENDED);
    run!(f, takeover::resume(setting, tables, row, events));
    assert_eq!(f.population.objects.routine[row].phase, Phase::IDLE);
}

#[test]
fn a_teleport_ends_a_need_in_a_slot_but_not_the_way_to_one() {
    let mut f = fixture();
    let [seated, walking] = [0.0; 2].map(|x| f.object("diner", x));
    f.settle(seated);
    f.begin(walking);
    for row in [seated, walking] {
        run!(
            f,
            relocation::teleport(setting, tables, row, at(300.0), Vec3::X, events)
        );
        assert_eq!(f.position(row), at(300.0));
    }
    assert_eq!(f.who(EventKind::NeedDropped), [f.id(seated)]);
}

#[test]
fn a_body_has_a_trail_only_while_it_is_off_the_network() {
    let mut f = fixture();
    let row = f.object("horse", 300.0);
    lead(&mut f, row, at(305.0));
    assert!(!run!(f, trail::has_strayed(objects, row)));
    lead(&mut f, row, at(305.0).with_z(10.0));
    assert!(run!(f, trail::has_strayed(objects, row)));
    lead(&mut f, row, at(310.0));
    assert!(!run!(f, trail::has_strayed(objects, row)));
}

#[test]
fn a_stray_goes_back_by_the_way_that_it_came() {
    let mut f = fixture();
    let row = f.object("horse", 300.0);
    let corner = at(300.0).with_z(20.0);
    lead(&mut f, row, corner);
    lead(&mut f, row, corner + at(20.0));
    send(&mut f, row, 400.0, false);
    f.pass(10.0 / f.population.objects.paces[row][0]);
    move_to_now(&mut f, row);
    assert!(f.position(row).distance(corner + at(10.0)) < 0.1);
}
