//! Who is real, bulk or virtual, and in what detail.

use populace_meta::{Detail, Presence, Presences};

use crate::systems::fixture::*;

/// An object's presence after a review, with a viewer at `x`.
fn seen_from(f: &mut Fixture, row: usize, x: f32) -> Presence {
    f.view_from(x);
    f.review();
    f.population.objects.presence[row]
}

/// Returns how many changes of detail the host is told of.
fn grade(f: &mut Fixture) -> usize {
    let mut changes = Vec::new();
    run!(
        f,
        Presences::grade(presences, objects, viewers, setting, &mut changes)
    );
    changes.len()
}

#[test]
fn presence_rises_as_a_viewer_comes_nearer() {
    let mut f = fixture();
    let deer = f.object("deer", 0.0);
    let seen = [260.0, 240.0, 85.0, 75.0].map(|x| seen_from(&mut f, deer, x));
    assert_eq!(
        seen,
        [
            Presence::VIRTUAL,
            Presence::BULK,
            Presence::BULK,
            Presence::REAL
        ]
    );
}

#[test]
fn an_object_stays_real_a_tenth_beyond_the_range() {
    let mut f = fixture();
    let deer = f.object("deer", 0.0);
    let seen = [75.0, 85.0, 90.0].map(|x| seen_from(&mut f, deer, x));
    assert_eq!(seen, [Presence::REAL, Presence::REAL, Presence::BULK]);
}

#[test]
fn over_the_cap_the_farthest_is_bulk() {
    let mut f = fixture();
    let farthest = f.object("deer", 70.0);
    for _ in 0..6 {
        f.object("deer", 10.0);
    }
    assert_eq!(seen_from(&mut f, farthest, 0.0), Presence::BULK);
    assert_eq!(f.presences.real().len(), 6);
}

#[test]
fn an_object_that_the_host_refused_is_not_real_for_five_seconds() {
    let mut f = fixture();
    let deer = f.object("deer", 0.0);
    run!(f, Presences::refuse(presences, objects, setting, deer));
    f.pass(4.0);
    assert_ne!(seen_from(&mut f, deer, 0.0), Presence::REAL);
    f.pass(1.0);
    assert_eq!(seen_from(&mut f, deer, 0.0), Presence::REAL);
}

#[test]
fn detail_goes_by_distance_and_by_its_cap() {
    let mut f = fixture();
    let rows = [10.0, 5.0, 60.0].map(|x| f.object("deer", x));
    f.view_from(0.0);
    f.review();
    grade(&mut f);
    assert_eq!(
        rows.map(|row| f.population.objects.detail_of(row)),
        [Detail::Medium, Detail::High, Detail::Low]
    );
}

#[test]
fn the_host_hears_only_of_changes_of_detail() {
    let mut f = fixture();
    let deer = f.object("deer", 0.0);
    seen_from(&mut f, deer, 10.0);
    let told = [10.0, 21.0, 23.0].map(|x| {
        f.view_from(x);
        grade(&mut f)
    });
    assert_eq!(told, [1, 0, 1]);
}
